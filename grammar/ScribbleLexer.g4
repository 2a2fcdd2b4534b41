// The tokens of Scribble and of nuScr. The lexer has a file of its own because comments that nest
// need a lexer mode. Such a comment comes as several adjacent tokens, one for each `*)`.
lexer grammar ScribbleLexer;

AS       : 'as' ;
AT       : 'at' ;
AUX      : 'aux' ;
CHOICE   : 'choice' ;
CONTINUE : 'continue' ;
DATA     : 'data' ;
DO       : 'do' ;
FROM     : 'from' ;
GLOBAL   : 'global' ;
IMPORT   : 'import' ;
MODULE   : 'module' ;
NOT      : 'not' ;
OR       : 'or' ;
PROTOCOL : 'protocol' ;
REC      : 'rec' ;
ROLE     : 'role' ;
SIG      : 'sig' ;
TO       : 'to' ;
TYPE     : 'type' ;

AT_SIGN       : '@' ;
COLON         : ':' ;
COMMA         : ',' ;
DOT           : '.' ;
OPEN          : '(' ;
CLOSE         : ')' ;
OPEN_BRACE    : '{' ;
CLOSE_BRACE   : '}' ;
OPEN_BRACKET  : '[' ;
CLOSE_BRACKET : ']' ;
SEMICOLON     : ';' ;

BANG     : '!' ;
BOTH     : '&&' ;
EITHER   : '||' ;
EQUAL    : '=' ;
SAME     : '==' ;
UNEQUAL  : '<>' | '!=' ;
LESS     : '<' ;
AT_MOST  : '<=' ;
GREATER  : '>' ;
AT_LEAST : '>=' ;
PLUS     : '+' ;
MINUS    : '-' ;
TIMES    : '*' ;

NAME   : [A-Za-z_0-9] [A-Za-z_0-9']* ;
STRING : '"' ~'"'* '"' ;
QUOTED : '\'' ~['\n]* '\'' ;

BLANK         : [ \t\n\f]+ -> skip ;
LINE_COMMENT  : ('//' | '(*)') ~'\n'* -> channel(HIDDEN) ;
BLOCK_COMMENT : '/*' COMMENT_TEXT '*'+ '/' -> channel(HIDDEN) ;
// A nuScr pragma is read as a comment too. The front end looks for it among the comments.
OPEN_COMMENT  : '(*' -> more, pushMode(NESTING) ;

// No rule takes these. They make the lexer total, so that every error is the parser's to report.
UNCLOSED_COMMENT : '/*' COMMENT_TEXT '*'* ;
STRAY            : . ;

fragment COMMENT_TEXT : (~'*' | '*'+ ~[*/])* ;

mode NESTING;

INNER_COMMENT : '(*' -> more, pushMode(NESTING) ;
CLOSE_COMMENT : '*)' -> channel(HIDDEN), popMode ;
INNER_TEXT    : ('(*)' | .) -> more ;
