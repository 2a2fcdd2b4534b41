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

message    : signature FROM sender=name TO receivers+=name (COMMA receivers+=name)* SEMICOLON ;
choice     : CHOICE AT name block (OR block)* ;
recursion  : REC name block ;
continuing : CONTINUE name SEMICOLON ;
call
  : DO path (LESS signature (COMMA signature)* GREATER)? OPEN roles+=name (COMMA roles+=name)* CLOSE
    SEMICOLON
  ;

signature : path payload? | payload ;
payload   : OPEN (item (COMMA item)*)? CLOSE ;
item      : (name COLON)? path ;

path : name (DOT name)* ;
name : NAME | DATA | IMPORT | MODULE | SIG | TYPE ;
