// Translates types from syntax trees to the model's terms.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "compiler/frontend/gt/messages.h"
#include "compiler/frontend/gt/micro_protocols.h"

namespace gtc::gt_frontend {

/// Reads types in the current frame. It expands `A{n,m}`, ranges and families, and drops a literal
/// `end` from sequences and forks. It simplifies nothing else, because the checks are defined on
/// what is left. An unknown type becomes `end`. Throws TooLarge past `max_expansion`.
class TypeReader : Reader {
 public:
  TypeReader(const Reader& base, FormulaReader& formulas, MessageReader& messages,
             MicroProtocols& micro_protocols)
      : Reader(base),
        formulas_(formulas),
        messages_(messages),
        micro_protocols_(micro_protocols),
        sizes_(protocol_.terms.size(), 1) {}

  TermId read(const tree::Type& type);
  TermId reference(DefinitionId definition, Span span);

 private:
  TermId combination(const tree::Type::Combination& written, Span span);
  TermId local(const tree::Type::Local& written, Span span);
  TermId each(const tree::Type::Each& written, Span span);
  TermId guard(ExprId condition, Span span);
  TermId repetition(const tree::Type::Repetition& written, Span span);
  TermId bounded(TermId body, Span span, const tree::Postfix& bounds);
  std::optional<std::size_t> bound(const tree::Expression& expression);

  TermId named(const tree::Type::Reference& written, Span span);
  TermId parameter(TypeArgument argument, const tree::Member& member, Span span);
  TermId any_of(const llvm::SmallVector<Scope::Entity, 1>& entities, Span span);
  TermId call(MicroProtocolId id, const std::vector<tree::Argument>& arguments, Span span);
  Binding bind(const tree::Parameter& parameter, const tree::Argument& argument);
  std::string_view family_named_by(const tree::Type& type);

  TermId add(Term term);
  TermId add(Term::Kind kind, Span span, std::vector<TermId> operands);
  TermId nothing(Span span) { return add({Term::Kind::end, span}); }

  FormulaReader& formulas_;
  MessageReader& messages_;
  MicroProtocols& micro_protocols_;
  /// How many leaves each term would have with nothing shared. The count stops just past
  /// `max_expansion`.
  IdVector<TermId, std::size_t> sizes_;
  std::size_t copies_ = 0;
};

}  // namespace gtc::gt_frontend
