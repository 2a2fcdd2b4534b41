// The finished automaton of a spec in any notation: what back ends print, and what `compare` and
// `project` work on.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "compiler/dfa/vocabulary.h"
#include "compiler/support/limits.h"

namespace gtc {

/// A minimal deterministic automaton, with the vocabulary that gives its labels their meaning. It
/// never changes, and does not depend on the spec that it was built from staying alive.
class Dfa : public Vocabulary {
 public:
  Dfa(Vocabulary vocabulary, Automaton automaton, ExprId invariants = ExprId::yes)
      : Vocabulary(std::move(vocabulary)),
        automaton_(std::move(automaton)),
        invariants_(invariants) {}

  const Automaton& automaton() const { return automaton_; }
  /// The spec's invariants if they were proved, and otherwise `yes`. The automaton relies on them.
  ExprId invariants() const { return invariants_; }

  /// Where the spec's text takes an event of `symbol` after `trace`. For a global type, which must
  /// have no data, that is the term that the trace leads to. Otherwise it is the symbol's message.
  std::optional<Span> place_of(const Trace& trace, SymbolId symbol, const Budget& budget) const;

 private:
  Automaton automaton_;
  ExprId invariants_;
};

/// The first key with an `each` that the protocol's source has, or else its first collection. The
/// label says which: "key" or "collection".
std::optional<Mark> first_key_or_collection(const Protocol& protocol);

}  // namespace gtc
