// The grammar of BSPL and Splee. docs/reference/bspl.md says what they mean. The front end parses
// one protocol at a time, so that an error in one does not hide the next.
grammar Bspl;

protocol
  : PROTOCOL? title OPEN_BRACE
    ( ROLES roles+=name (COMMA roles+=name)* PARAMETERS publics+=item (COMMA publics+=item)*
    | PUBLIC publics+=item (COMMA publics+=item)*
    )
    (PRIVATE privates+=item (COMMA privates+=item)*)?
    references+=reference* CLOSE_BRACE
  ;

item      : adornment? name qualifier* ;
adornment : IN | OUT | NIL | ANY | OPT ;
qualifier : KEY | ROLE | SET | SUBROLE name | MAP OPEN name (COMMA name)* CLOSE ;

reference : message | call ;
message
  : sender=name ARROW receivers+=receiver (COMMA receivers+=receiver)* COLON? label=name
    (OPEN_BRACKET (uses+=use (COMMA uses+=use)*)? CLOSE_BRACKET)? QUERY?
  ;
call     : title OPEN arguments+=item ((COMMA | BAR) arguments+=item)* CLOSE ;
receiver : flow? name ;
use      : flow name KEY? ;
flow     : IN | OUT | NIL ;

// No word is reserved. Where one can be read both ways, it is the keyword.
title : name+ ;
name
  : NAME | ANY | IN | KEY | MAP | NIL | OPT | OUT | PARAMETERS | PRIVATE | PROTOCOL | PUBLIC | ROLE
  | ROLES | SET | SUBROLE
  ;

ANY        : 'any' ;
IN         : 'in' ;
KEY        : 'key' ;
MAP        : 'map' ;
NIL        : 'nil' ;
OPT        : 'opt' ;
OUT        : 'out' ;
PARAMETERS : 'parameters' ;
PRIVATE    : 'private' ;
PROTOCOL   : 'protocol' ;
PUBLIC     : 'public' ;
ROLE       : 'role' ;
ROLES      : 'roles' ;
SET        : 'set' ;
SUBROLE    : 'subrole' ;

ARROW         : '->' | '\u2192' | '\u21A6' ;
BAR           : '|' ;
COLON         : ':' ;
COMMA         : ',' ;
OPEN          : '(' ;
CLOSE         : ')' ;
OPEN_BRACE    : '{' ;
CLOSE_BRACE   : '}' ;
OPEN_BRACKET  : '[' ;
CLOSE_BRACKET : ']' ;

// A name cannot end in a hyphen, which would take the first half of the arrow in `A->B`.
NAME : '-'* LETTER ('-'* LETTER | '>')* ;
// A query cannot hold a bare brace, so one that lacks its semicolon does not take in the next
// protocol.
QUERY : '::' (QUOTED | SQL_COMMENT | '-' | '/' | ~[;'"{}/-])* ';' ;

BLANK         : [ \t\n\f\u00A0]+ -> skip ;
LINE_COMMENT  : '//' ~'\n'* -> channel(HIDDEN) ;
BLOCK_COMMENT : '/*' COMMENT_TEXT '*'+ '/' -> channel(HIDDEN) ;

// No rule takes these. They make the lexer total, so that every error is the parser's to report.
UNCLOSED_QUERY   : '::' ;
UNCLOSED_COMMENT : '/*' COMMENT_TEXT '*'* ;
STRAY            : . ;

// Letters are given as whole Unicode blocks, much as XML does for its names. The exact class of
// letters would make a table that every run of gtc had to unpack.
fragment LETTER
  : [@A-Za-z0-9_\u00AA\u00B5\u00BA\u00C0-\u00D6\u00D8-\u00F6\u00F8-\u1FFF\u2C00-\u2DFF\u3005-\uD7FF]
  | [\uF900-\uFDCF\u{10000}-\u{1EFFF}\u{20000}-\u{3FFFF}]
  ;
fragment QUOTED       : '\'' ~['\n]* '\'' | '"' ~["\n]* '"' ;
fragment SQL_COMMENT  : ('--' | '//') ~'\n'* '\n' | '/*' COMMENT_TEXT '*'+ '/' ;
fragment COMMENT_TEXT : (~'*' | '*'+ ~[*/])* ;
