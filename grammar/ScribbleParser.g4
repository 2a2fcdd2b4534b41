// The grammar of the global protocols of Scribble and of nuScr. docs/reference/scribble.md says
// what they mean. When a form that is missing here causes a syntax error, the front end names it.
parser grammar ScribbleParser;

options { tokenVocab = ScribbleLexer; }

file : (module | importing | payloadType | protocol)* EOF ;

module      : MODULE path SEMICOLON ;
importing   : IMPORT path (AS name)? SEMICOLON ;
payloadType : (DATA | TYPE | SIG) LESS name GREATER STRING (FROM STRING)? AS name SEMICOLON ;

protocol
  : AUX? (GLOBAL PROTOCOL? | PROTOCOL) own=name (LESS parameter (COMMA parameter)* GREATER)?
    OPEN ROLE roles+=name (COMMA ROLE roles+=name)* CLOSE block
  ;
parameter : (DATA | TYPE | SIG) name ;

block     : OPEN_BRACE statements+=statement* CLOSE_BRACE ;
statement : message | choice | recursion | continuing | call ;

message
  : signature FROM sender=name TO receivers+=name (COMMA receivers+=name)* SEMICOLON
    (AT_SIGN annotation=(STRING | QUOTED))?
  ;
choice    : CHOICE AT name block (OR block)* ;
recursion : REC name (OPEN_BRACKET (variable (COMMA variable)*)? CLOSE_BRACKET)? block ;
variable
  : own=name LESS roles+=name (COMMA roles+=name)* GREATER COLON (item | OPEN item CLOSE)
    EQUAL expression
  ;
continuing
  : CONTINUE name (OPEN_BRACKET (expression (COMMA expression)*)? CLOSE_BRACKET)? SEMICOLON
  ;
call
  : DO path (LESS signature (COMMA signature)* GREATER)? OPEN roles+=name (COMMA roles+=name)* CLOSE
    SEMICOLON
  ;

signature : path payload? | payload ;
payload   : OPEN (item (COMMA item)*)? CLOSE ;
item      : (name COLON)? path (OPEN_BRACE expression CLOSE_BRACE)? ;

// The text between the quotes of an annotation is parsed on its own, from this rule.
annotated : expression EOF ;

// The two spellings of a refinement give the operators different precedences, so the front end
// groups them. That also keeps the parser from recursing on anything but parentheses.
expression
  : operands+=operand
    ( operators+=(BOTH | EITHER | EQUAL | SAME | UNEQUAL | LESS | AT_MOST | GREATER | AT_LEAST
                  | PLUS | MINUS | TIMES)
      operands+=operand
    )*
  ;
operand
  : prefixes+=(NOT | BANG | MINUS)*
    ( word=(NAME | DATA | IMPORT | MODULE | SIG | TYPE)
      (OPEN arguments+=expression (COMMA arguments+=expression)* CLOSE)?
    | quoted=(STRING | QUOTED)
    | OPEN inner=expression CLOSE
    )
  ;

path : name (DOT name)* ;
name : NAME | DATA | IMPORT | MODULE | NOT | SIG | TYPE ;
