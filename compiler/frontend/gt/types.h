// Types, from parse trees to the model's terms.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "compiler/frontend/gt/scope.h"

namespace gtc::gt_frontend {

/// Expands `A{n,m}` and drops a literal `end` from sequences and forks. Simplifies nothing else,
/// because the checks are defined on what is left. Throws TooLarge past `max_expansion`.
class TypeReader {
 public:
  TypeReader(const Syntax& syntax, Scope& scope, Protocol& protocol, Diagnostics& diagnostics)
      : syntax_(syntax), scope_(scope), protocol_(protocol), diagnostics_(diagnostics) {}

  TermId read(GtParser::TypeContext* node);
  TermId reference(DefinitionId definition, Span span);

 private:
  TermId sequence(GtParser::SequenceContext* node);
  TermId repeated(GtParser::RepeatedContext* node);
  TermId atom(GtParser::AtomContext* node);
  TermId bounded(TermId body, Span span, GtParser::PostfixContext* bounds);
  std::size_t bound(const antlr4::Token* digits) const;

  void check_one_operator(GtParser::TypeContext* node);
  void check_postfix_plus(GtParser::TypeContext* node);

  TermId add(Term term);
  TermId add(Term::Kind kind, Span span, std::vector<TermId> operands);

  const Syntax& syntax_;
  Scope& scope_;
  Protocol& protocol_;
  Diagnostics& diagnostics_;
  /// The leaves of each term, were its repetitions written out.
  IdVector<TermId, std::size_t> sizes_;
  std::size_t copies_ = 0;
};

}  // namespace gtc::gt_frontend
