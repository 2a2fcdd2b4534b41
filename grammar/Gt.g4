// The .gt language. docs/language.md says what it means.
//
// The front end calls `declaration` once for each, so that an error costs only that one. Lists are
// loops and never recursion, so that only parentheses deepen the parser's stack.
grammar Gt;

declaration : (protocol | roles | allow | message | constraint | definition) SEMICOLON ;

protocol   : PROTOCOL word ;
roles      : ROLES word (COMMA word)* ;
allow      : ALLOW code (COMMA code)* ;
code       : name (MINUS name)* ;
definition : name EQUALS type ;

message
  : MESSAGE name (EQUALS label (OR label)*)? (OPEN (field (COMMA field)*)? CLOSE)?
    (FROM sender=word)? (TO receivers)? (AS performative=word)? (EXCEPT names)?
  ;
label     : ANY | PREFIX STRING | word ;
field     : word (COLON name | EQUALS literal) ;
literal   : STRING | MINUS? (INTEGER | DECIMAL) | YES | NO ;
receivers : word | OPEN_BRACE word (COMMA word)* CLOSE_BRACE ;

constraint  : CONSTRAINT name AFTER disjunction (SINCE names)? (INITIALLY UNLOCKED)? ;
disjunction : conjunction (OR conjunction)* ;
conjunction : awaited (AND awaited)* ;
awaited     : name | OPEN disjunction CLOSE ;

// `+` and `|` parse alike. The front end refuses a mixture, and can then show both readings.
type     : sequence (operators+=(PLUS | BAR) sequence)* ;
sequence : repeated ((COLON | DOT) repeated)* ;
repeated : atom postfix* ;
atom     : END | name | OPEN type CLOSE ;
postfix  : STAR | QUESTION | OPEN_BRACE least=INTEGER (COMMA most=INTEGER?)? CLOSE_BRACE ;

names : name (COMMA name)* ;
word  : name | STRING ;
name
  : NAME | AFTER | ALLOW | AND | AS | CONSTRAINT | EXCEPT | FROM | INITIALLY | MESSAGE | NO | OR
  | PREFIX | PROTOCOL | ROLES | SINCE | TO | UNLOCKED | YES
  ;

AFTER      : 'after' ;
ALLOW      : 'allow' ;
AND        : 'and' ;
AS         : 'as' ;
CONSTRAINT : 'constraint' ;
END        : 'end' | 'λ' ;
EXCEPT     : 'except' ;
FROM       : 'from' ;
INITIALLY  : 'initially' ;
MESSAGE    : 'message' ;
NO         : 'false' ;
OR         : 'or' ;
PREFIX     : 'prefix' ;
PROTOCOL   : 'protocol' ;
ROLES      : 'roles' ;
SINCE      : 'since' ;
TO         : 'to' ;
UNLOCKED   : 'unlocked' ;
YES        : 'true' ;

ANY         : '_' ;
BAR         : '|' ;
COLON       : ':' ;
COMMA       : ',' ;
DOT         : '.' | '·' ;
EQUALS      : '=' ;
MINUS       : '-' ;
PLUS        : '+' ;
QUESTION    : '?' ;
STAR        : '*' ;
OPEN        : '(' ;
CLOSE       : ')' ;
OPEN_BRACE  : '{' ;
CLOSE_BRACE : '}' ;
SEMICOLON   : ';' ;

NAME    : [A-Za-z_] [A-Za-z_0-9]* ;
INTEGER : [0-9]+ ;
DECIMAL : [0-9]+ ('.' [0-9]+)? ([eE] [+-]? [0-9]+)? ;
STRING  : '"' CHARACTER* '"' ;

BLANK         : [ \t\n\f]+ -> skip ;
LINE_COMMENT  : '//' ~'\n'* -> skip ;
BLOCK_COMMENT : '/*' COMMENT_TEXT '*'+ '/' -> skip ;

// No rule takes these. They make the lexer total, so that every error is the parser's to report.
UNCLOSED_STRING  : '"' CHARACTER* ;
UNCLOSED_COMMENT : '/*' COMMENT_TEXT '*'* ;
STRAY            : . ;

fragment CHARACTER    : ~["\\\n] | '\\' ~'\n' ;
fragment COMMENT_TEXT : (~'*' | '*'+ ~[*/])* ;
