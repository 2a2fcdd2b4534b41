#include "compiler/dfa/dfa.h"

#include <llvm/ADT/STLExtras.h>

#include <cassert>

#include "compiler/checks/replay.h"
#include "compiler/model/lowering.h"
#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {

std::optional<Span> Dfa::place_of(const Trace& trace, SymbolId symbol, const Budget& budget) const {
  if (!has_type()) return protocol().messages[alphabet().symbols[symbol].messages.front()].span;
  assert(!has_data() && "a new system numbers its labels as this Dfa does");
  const PackedSystem system(protocol(), alphabet(), budget);
  return gtc::place_of(system, trace, symbol, budget);
}

std::optional<Mark> first_key_or_collection(const Protocol& protocol) {
  const Protocol& source = source_of(protocol);
  const IdVector<TermId, bool> reached = reached_terms(source);
  for (const TermId id : source.terms.ids()) {
    if (reached[id] && source.terms[id].kind == Term::Kind::each)
      return Mark{source.keys[source.terms[id].key].span, "key"};
  }
  if (source.expressions.collection_count() == 0) return std::nullopt;
  return Mark{source.expressions[CollectionId()].span, "collection"};
}

void refuse_data(const Protocol& protocol, std::string_view verb) {
  const auto refuse_at = [&](std::string_view what, Span span) {
    throw Failure(Code::unsupported,
                  concat("cannot ", verb, " a protocol with data, such as this ", what), {{span}},
                  "write the choices that the data decides as plain ones, in a spec of its own");
  };
  if (protocol.terms.empty()) return;
  if (const std::optional<Mark> first = first_key_or_collection(protocol)) {
    throw Failure(
        Code::unsupported,
        concat("cannot ", verb, " a protocol with data, such as this ", first->label),
        {{first->span}},
        first->label == "key"
            ? "write one exchange, or a fork of a few, in a spec of its own"
            : "write the choices that the data decides as plain ones, in a spec of its own");
  }
  if (!protocol.variables.empty()) refuse_at("variable", protocol.variables.begin()->span);
  for (const Term& term : protocol.terms) {
    if (term.kind == Term::Kind::guard) refuse_at("guard", term.span);
    if (term.action == ActionId::none) continue;
    const Message& message = protocol.messages[term.message];
    refuse_at("`where`", message.action == term.action ? message.action_span : term.span);
  }
  for (const Claim& claim : llvm::concat<const Claim>(protocol.assumptions, protocol.invariants))
    refuse_at("condition", claim.span);
  for (const Timer& timer : protocol.timers) {
    if (timer.computed_duration) refuse_at("computed duration", timer.span);
    for (const MessageId id : llvm::concat<const MessageId>(timer.starts, timer.answers)) {
      if (!has_where(protocol, id)) continue;
      throw Failure(
          Code::unsupported,
          concat("cannot ", verb, " a protocol in which a timer depends on a `where`"),
          {{protocol.messages[id].action_span}},
          "leave that timer out, or let it name a message with fixed values and no `where`");
    }
  }
}

}  // namespace gtc
