// A spec with keys or collections as automata that a reader can follow, with nothing of the
// lowering in them: one for `main`, and one for the branches of every `each`.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/check.h"

namespace gtc {

struct Outline {
  /// The automaton of `main`, or of one branch of an `each`. To it, all the events of an `each`
  /// directly inside are one more symbol, and that all its branches can end is one more condition.
  struct Level {
    /// "each id". Empty for `main`.
    std::string title = {};
    /// The text of the `each`.
    std::string text = {};
    /// The keys of the `each` around this one, outermost first, and then its own.
    std::vector<KeyId> keys = {};
    /// The levels directly inside. Their symbols follow the spec's own, in this order.
    std::vector<std::size_t> inner = {};
    /// The messages of this level and of those inside it, sorted.
    std::vector<MessageId> messages = {};
    /// The control automaton, or the graph of the (type, DCS) states.
    std::shared_ptr<const Dfa> graph = {};
    /// For such states, the lines that describe each.
    std::vector<std::vector<std::string>> raw_states = {};
    /// The condition, in the outer level, that every branch can end. `yes` if that always holds.
    ExprId can_end = ExprId::yes;
  };

  /// The level that a symbol of `level` stands for, unless it is one of the spec's own.
  std::optional<std::size_t> box_of(const Level& level, SymbolId symbol) const {
    if (index(symbol) < symbol_count) return std::nullopt;
    return level.inner[index(symbol) - symbol_count];
  }

  std::shared_ptr<const Protocol> source;
  /// The number of the spec's own symbols.
  std::size_t symbol_count;
  /// `main` comes first, and each level is directly followed by all those inside it.
  std::vector<Level> levels = {};
  /// The constraints and timeouts that join several levels, which no automaton can show.
  std::vector<std::string> rules = {};
};

/// Whether the result is of a spec with keys or collections. Its own Dfa is then not for readers.
bool is_outlined(const driver::CheckResult& result);

struct OutlineOptions {
  bool raw = false;
  /// With `raw`, each level is explored only this far from its start.
  std::optional<std::size_t> depth = {};
};

/// `result` must be that of `spec`, and be outlined. Throws TooLarge.
Outline make_outline(const driver::Spec& spec, const driver::CheckResult& result,
                     const OutlineOptions& options, const Budget& budget);
/// The same for any global type whose recursion is bounded, given its lowered vocabulary.
Outline make_outline(const driver::GlobalType& type, const Vocabulary& lowered,
                     const Budget& budget);
/// The outline whose only level is a Dfa.
Outline outline_of(std::shared_ptr<const Dfa> dfa);

}  // namespace gtc
