// The .gt language. docs/reference/language.md says what it means.
//
// The front end parses one `declaration` at a time, so that an error costs only that one. For the
// same reason the two ends of a `for` are declarations, which the front end pairs up. Lists are
// loops and never recursion, so that only brackets deepen the parser's stack.
grammar Gt;

declaration
  : ( protocol | importing | constant | roles | allow | message | timeout | deadline | constraint
    | variable | claim | assertion | definition ) SEMICOLON
  | FOR range OPEN_BRACE
  | CLOSE_BRACE
  ;

protocol   : PROTOCOL word ;
importing  : IMPORT STRING ;
constant   : CONST setting ;
setting    : name EQUALS sum ;
roles      : ROLES role (COMMA role)* ;
allow      : ALLOW code (COMMA code)* ;
code       : name (MINUS name)* ;
definition : member (OPEN parameter (COMMA parameter)* CLOSE)? EQUALS type ;
parameter  : kind=name own=name ;

message
  : MESSAGE member (EQUALS labels)? fields? (FROM role)? (TO receivers)? (AS word)? (EXCEPT members)?
    where? effects?
  ;
labels    : label (OR label)* ;
label     : ANY | PREFIX STRING | word ;
fields    : OPEN (field (COMMA field)*)? CLOSE ;
field     : word (COLON name | EQUALS literal) ;
literal   : STRING | MINUS? DECIMAL | sum ;
receivers : role | OPEN_BRACE role (COMMA role)* CLOSE_BRACE ;
role      : word index? ;

timeout  : TIMEOUT member EQUALS sum AFTER either ;
deadline : DEADLINE answers=either WITHIN sum AFTER starts=either ;
either   : member (OR member)* ;

constraint  : CONSTRAINT member AFTER disjunction (SINCE members)? (INITIALLY UNLOCKED)? ;
disjunction : conjunction (OR conjunction)* ;
conjunction : awaited (AND awaited)* ;
awaited
  : member
  | OPEN disjunction CLOSE
  | quantifier=(ALL | SOME) range OPEN_BRACE disjunction CLOSE_BRACE
  ;

assertion
  : ASSERT ( either (kind=BEFORE | kind=LEADS TO) either
           | (kind=ALWAYS POSSIBLE | kind=POSSIBLE) either
           | kind=NEVER type
           | kind=TERMINATES )
  ;

variable   : VAR member COLON name (EQUALS formula)? ;
claim      : (ASSUME | INVARIANT) formula ;
where      : WHERE formula ;
effects    : DO assignment (COMMA assignment)* ;
assignment : member EQUALS formula ;

// A condition or a value. A chain of comparisons, and `=` for `==`, parse so that the front end can
// say what to write instead.
formula    : conjunct (operators+=OR conjunct)* ;
conjunct   : negation (operators+=AND negation)* ;
negation   : NOT* comparison ;
comparison : terms (operators+=(RELATION | EQUALS) terms)* ;
terms      : scaled (operators+=(PLUS | MINUS) scaled)* ;
scaled     : negated (operators+=(STAR | SLASH | PERCENT) negated)* ;
negated    : MINUS? operand ;
operand
  : INTEGER | DECIMAL | STRING
  | FIELD OPEN STRING CLOSE
  | quantifier=(ALL | SOME) range OPEN_BRACE formula CLOSE_BRACE
  | member
  | OPEN formula CLOSE
  ;

// `+`, `|` and `catch` parse alike. The front end refuses a mixture, and can then show both readings.
type     : chain (operators+=(PLUS | BAR | CATCH) chain)* ;
chain    : repeated ((COLON | DOT) repeated)* ;
repeated : atom postfix* ;
atom
  : END
  | member (OPEN argument (COMMA argument)* CLOSE)?
  | inlined
  | OPEN type CLOSE
  | quantifier=(FORK | CHOICE | SEQUENCE) range OPEN_BRACE type CLOSE_BRACE
  | OPEN_BRACKET formula CLOSE_BRACKET
  | local
  ;
local    : LET own=name COLON kind=name EQUALS formula IN OPEN type CLOSE ;
inlined  : labels fields? (FROM role (TO receivers)? | TO receivers) (AS word)? where? effects? ;
postfix  : STAR | QUESTION | OPEN_BRACE least=sum (COMMA most=sum?)? CLOSE_BRACE ;
// `a` may be a type, a role or a number. It parses as the first, and the parameter decides.
argument : type | sum | role ;

range   : name IN first=sum DOTS last=sum ;
index   : OPEN_BRACKET sum CLOSE_BRACKET ;
sum     : product (operators+=(PLUS | MINUS) product)* ;
product : factor (operators+=(STAR | SLASH | PERCENT) factor)* ;
factor  : MINUS? (INTEGER | DURATION | name | OPEN sum CLOSE) ;

members : member (COMMA member)* ;
member  : name index* ;
word    : name | STRING ;
name
  : NAME | AFTER | ALL | ALLOW | ALWAYS | AND | AS | ASSERT | ASSUME | BEFORE | CATCH | CHOICE
  | CONST | CONSTRAINT | DEADLINE | DO | EXCEPT | FIELD | FOR | FORK | FROM | IMPORT | IN
  | INITIALLY | INVARIANT | LEADS | LET | MESSAGE | NEVER | NOT | OR | POSSIBLE | PREFIX | PROTOCOL
  | ROLES | SEQUENCE | SINCE | SOME | TERMINATES | TIMEOUT | TO | UNLOCKED | VAR | WHERE | WITHIN
  ;

AFTER      : 'after' ;
ALL        : 'all' ;
ALLOW      : 'allow' ;
ALWAYS     : 'always' ;
AND        : 'and' ;
AS         : 'as' ;
ASSERT     : 'assert' ;
ASSUME     : 'assume' ;
BEFORE     : 'before' ;
CATCH      : 'catch' ;
CHOICE     : 'choice' ;
CONST      : 'const' ;
CONSTRAINT : 'constraint' ;
DEADLINE   : 'deadline' ;
DO         : 'do' ;
END        : 'end' | 'λ' ;
EXCEPT     : 'except' ;
FIELD      : 'field' ;
FOR        : 'for' ;
FORK       : 'fork' ;
FROM       : 'from' ;
IMPORT     : 'import' ;
IN         : 'in' ;
INITIALLY  : 'initially' ;
INVARIANT  : 'invariant' ;
LEADS      : 'leads' ;
LET        : 'let' ;
MESSAGE    : 'message' ;
NEVER      : 'never' ;
NOT        : 'not' ;
OR         : 'or' ;
POSSIBLE   : 'possible' ;
PREFIX     : 'prefix' ;
PROTOCOL   : 'protocol' ;
ROLES      : 'roles' ;
SEQUENCE   : 'sequence' ;
SINCE      : 'since' ;
SOME       : 'any' ;
TERMINATES : 'terminates' ;
TIMEOUT    : 'timeout' ;
TO         : 'to' ;
UNLOCKED   : 'unlocked' ;
VAR        : 'var' ;
WHERE      : 'where' ;
WITHIN     : 'within' ;

ANY           : '_' ;
BAR           : '|' ;
COLON         : ':' ;
COMMA         : ',' ;
DOT           : '.' | '·' ;
DOTS          : '..' ;
EQUALS        : '=' ;
MINUS         : '-' ;
PERCENT       : '%' ;
PLUS          : '+' ;
QUESTION      : '?' ;
RELATION      : '==' | '!=' | '<' | '<=' | '>' | '>=' ;
SLASH         : '/' ;
STAR          : '*' ;
OPEN          : '(' ;
CLOSE         : ')' ;
OPEN_BRACE    : '{' ;
CLOSE_BRACE   : '}' ;
OPEN_BRACKET  : '[' ;
CLOSE_BRACKET : ']' ;
SEMICOLON     : ';' ;

NAME     : [A-Za-z_] [A-Za-z_0-9]* ;
INTEGER  : [0-9]+ ;
DECIMAL  : [0-9]+ ('.' [0-9]+)? ([eE] [+-]? [0-9]+)? ;
DURATION : [0-9]+ ('.' [0-9]+)? [A-Za-z]+ ;
STRING   : '"' CHARACTER* '"' ;

BLANK         : [ \t\n\f]+ -> skip ;
LINE_COMMENT  : '//' ~'\n'* -> channel(HIDDEN) ;
BLOCK_COMMENT : '/*' COMMENT_TEXT '*'+ '/' -> channel(HIDDEN) ;

// No rule takes these. They make the lexer total, so that every error is the parser's to report.
UNCLOSED_STRING  : '"' CHARACTER* ;
UNCLOSED_COMMENT : '/*' COMMENT_TEXT '*'* ;
STRAY            : . ;

fragment CHARACTER    : ~["\\\n] | '\\' ~'\n' ;
fragment COMMENT_TEXT : (~'*' | '*'+ ~[*/])* ;
