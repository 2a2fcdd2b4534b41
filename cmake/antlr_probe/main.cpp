#include "ProbeLexer.h"
#include "ProbeParser.h"

int main() {
  antlr4::ANTLRInputStream input(std::string("λ"));
  ProbeLexer lexer(&input);
  antlr4::CommonTokenStream tokens(&lexer);
  ProbeParser parser(&tokens);
  parser.start();
  return parser.getNumberOfSyntaxErrors() == 0 ? 0 : 1;
}
