// The .gt language. docs/reference/language.md says what it means.
//
// The front end parses one `declaration` at a time, so that an error costs only that one. For the
// same reason the two ends of a `for` are declarations, which the front end pairs up. Lists are
// loops and never recursion, so that only brackets deepen the parser's stack.
grammar Gt;

declaration
  : ( protocol | importing | constant | roles | allow | message | timeout | deadline | constraint
    | key | variable | claim | assertion | definition ) SEMICOLON
  | FOR range OPEN_BRACE
  | CLOSE_BRACE
  ;

protocol   : PROTOCOL word ;
importing  : IMPORT STRING ;
constant   : CONST setting ;
setting    : name EQUALS sum ;
roles      : ROLES role (COMMA role)* ;
key        : KEY own=name (COLON kind=name)? ;
allow      : ALLOW code (COMMA code)* ;
code       : name (MINUS (name | END))* ;
definition : member (OPEN parameter (COMMA parameter)* CLOSE)? EQUALS type ;
parameter  : kind=name own=name ;

message
  : MESSAGE member (EQUALS labels)? fields? (FROM role)? (TO receivers)? (AS word)? (EXCEPT members)?
    where? effects?
  ;
labels    : label (OR label)* ;
label     : ANY | PREFIX STRING | word ;
fields    : OPEN (field (COMMA field)*)? CLOSE ;
field     : word (QUESTION? (COLON name (elements GREATER)? | EQUALS literal (OR literal)*))? ;
literal   : STRING | MINUS? DECIMAL | sum ;
receivers : role | OPEN_BRACE role (COMMA role)* CLOSE_BRACE ;
role      : word index? ;

timeout  : TIMEOUT member EQUALS terms AFTER either ;
deadline : DEADLINE answers=either WITHIN terms AFTER starts=either ;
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
           | kind=TERMINATES
           | kind=(ALLOWS | COMPLETES | REFUSES) (event (COMMA event)*)? )
  ;
event  : called (AMPERSAND called)* (OPEN (given (COMMA given)*)? CLOSE)? ;
// Reports call an inline message by its label, such as `tools/call`, or else by its whole text.
called : member | piece ((SLASH | DOT | MINUS) piece)* | labels fields? route ;
piece  : word | INTEGER | END ;
given
  : (word | quoted) EQUALS (literal | OPEN_BRACKET items CLOSE_BRACKET | OPEN_BRACE items CLOSE_BRACE)
  | NAME OPEN (word | quoted) CLOSE EQUALS literal
  ;
items  : (literal (COMMA literal)*)? ;

// In `set<int>= {}`, the lexer makes one token of `>=`.
variable
  : VAR member COLON name (elements (GREATER (EQUALS formula)? | AT_LEAST formula) | EQUALS formula)?
  ;
elements : LESS element (COMMA element)* ;
element  : name | OPEN name (COMMA name)* CLOSE ;
claim    : (ASSUME | INVARIANT) formula ;
where    : WHERE formula ;
effects  : DO effect (COMMA effect)* ;
effect
  : reference kind=(EQUALS | PLUS_EQUALS | MINUS_EQUALS) formula
  | kind=(POP_FIRST | POP_LAST) OPEN reference CLOSE
  | kind=FOR visit where? OPEN_BRACE effect (COMMA effect)* CLOSE_BRACE
  ;

// A condition or a value. A chain of comparisons, and `=` for `==`, parse so that the front end can
// say what to write instead. No collection starts with `(`, so `in (` always belongs to a `let`.
formula  : conjunct (operators+=OR conjunct)* ;
conjunct : negation (operators+=AND negation)* ;
negation : NOT* comparison ;
comparison
  : masked (NOT? IN collection | (operators+=(RELATION | LESS | GREATER | AT_LEAST | EQUALS) masked)*)
  ;
masked   : terms (operators+=AMPERSAND terms)* ;
terms    : scaled (operators+=(PLUS | MINUS) scaled)* ;
scaled   : negated (operators+=(STAR | SLASH | PERCENT) negated)* ;
negated  : MINUS? operand ;
operand
  : INTEGER | DECIMAL | DURATION | STRING
  | quoted
  | quantifier=(ALL | SOME) range OPEN_BRACE formula CLOSE_BRACE
  | quantifier=(ALL | SOME | COUNT) visit OPEN_BRACE formula CLOSE_BRACE
  | NAME OPEN formula (COMMA formula)* CLOSE
  | reference
  | OPEN formula (COMMA formula)* CLOSE
  | OPEN_BRACE CLOSE_BRACE
  ;
quoted     : FIELD OPEN STRING CLOSE ;
// A subscript is an index in a family or the key of a map, and the declaration decides which.
reference  : name subscript* ;
subscript  : OPEN_BRACKET formula (COMMA formula)* CLOSE_BRACKET ;
collection : quoted | reference ;
visit      : (binder | OPEN binder (COMMA binder)* CLOSE) IN collection ;
binder     : name | ANY ;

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
  | EACH name (COMMA name)* OPEN_BRACE type CLOSE_BRACE
  ;
local    : LET own=name COLON kind=name EQUALS formula IN OPEN type CLOSE ;
inlined  : labels fields? route where? effects? ;
route    : (FROM role (TO receivers)? | TO receivers) (AS word)? ;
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
  : NAME | AFTER | ALL | ALLOW | ALLOWS | ALWAYS | AND | AS | ASSERT | ASSUME | BEFORE | CATCH
  | CHOICE | COMPLETES | CONST | CONSTRAINT | COUNT | DEADLINE | DO | EACH | EXCEPT | FIELD | FOR
  | FORK | FROM | IMPORT | IN | INITIALLY | INVARIANT | KEY | LEADS | LET | MESSAGE | NEVER | NOT
  | OR | POP_FIRST | POP_LAST | POSSIBLE | PREFIX | PROTOCOL | REFUSES | ROLES | SEQUENCE | SINCE
  | SOME | TERMINATES | TIMEOUT | TO | UNLOCKED | VAR | WHERE | WITHIN
  ;

AFTER      : 'after' ;
ALL        : 'all' ;
ALLOW      : 'allow' ;
ALLOWS     : 'allows' ;
ALWAYS     : 'always' ;
AND        : 'and' ;
AS         : 'as' ;
ASSERT     : 'assert' ;
ASSUME     : 'assume' ;
BEFORE     : 'before' ;
CATCH      : 'catch' ;
CHOICE     : 'choice' ;
COMPLETES  : 'completes' ;
CONST      : 'const' ;
CONSTRAINT : 'constraint' ;
COUNT      : 'count' ;
DEADLINE   : 'deadline' ;
DO         : 'do' ;
EACH       : 'each' ;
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
KEY        : 'key' ;
LEADS      : 'leads' ;
LET        : 'let' ;
MESSAGE    : 'message' ;
NEVER      : 'never' ;
NOT        : 'not' ;
OR         : 'or' ;
POP_FIRST  : 'pop_first' ;
POP_LAST   : 'pop_last' ;
POSSIBLE   : 'possible' ;
PREFIX     : 'prefix' ;
PROTOCOL   : 'protocol' ;
REFUSES    : 'refuses' ;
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

AMPERSAND     : '&' ;
ANY           : '_' ;
AT_LEAST      : '>=' ;
BAR           : '|' ;
COLON         : ':' ;
COMMA         : ',' ;
DOT           : '.' | '·' ;
DOTS          : '..' ;
EQUALS        : '=' ;
GREATER       : '>' ;
LESS          : '<' ;
MINUS         : '-' ;
MINUS_EQUALS  : '-=' ;
PERCENT       : '%' ;
PLUS          : '+' ;
PLUS_EQUALS   : '+=' ;
QUESTION      : '?' ;
RELATION      : '==' | '!=' | '<=' ;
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
INTEGER  : [0-9]+ | '0' [xX] [0-9A-Fa-f]+ ;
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
