#include "compiler/branches/timeout_liveness.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>

#include <cassert>
#include <map>
#include <utility>

#include "compiler/branches/lazy_system.h"
#include "compiler/model/matching.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

TimeoutUse in_sequence(TimeoutUse first, TimeoutUse second) {
  return {first.live | (second.live & ~first.rearmed), first.rearmed | second.rearmed};
}
TimeoutUse in_choice(TimeoutUse a, TimeoutUse b) {
  return {a.live | b.live, a.rearmed & b.rearmed};
}
TimeoutUse in_fork(TimeoutUse a, TimeoutUse b) { return {a.live | b.live, a.rearmed | b.rearmed}; }

/// The bits of the timeouts, for each word of the DCS that has any. Empty if the analysis, which
/// keeps a result for each term and word, would take more than a few hundred megabytes.
std::map<std::uint32_t, Word> timeouts_by_word(const ConstraintStore& store) {
  constexpr std::size_t most_results = 8'000'000;
  const Protocol& protocol = store.protocol();
  std::map<std::uint32_t, Word> words;
  if (protocol.timers.size() / word_bits * protocol.terms.size() > most_results) return words;
  for (const Timer& timer : protocol.timers) {
    if (const auto bit = timer.timeout ? store.armed_bit(*timer.timeout) : std::nullopt)
      words[*bit / word_bits] |= Word{1} << (*bit % word_bits);
  }
  return words;
}

/// Computes the TimeoutUse of every term and stack, for one word of the DCS at a time.
class TimeoutAnalysis {
 public:
  TimeoutAnalysis(const ConstraintStore& store, const Alphabet& alphabet,
                  const IdVector<StackId, Stack>& stacks)
      : protocol_(store.protocol()),
        store_(store),
        alphabet_(alphabet),
        stacks_(stacks),
        order_(successors_first(part_graph(protocol_))),
        users_(order_.size()) {
    for (std::uint32_t rank = 0; rank < order_.size(); ++rank) {
      for (const TermId part : parts(protocol_, id_at<TermId>(order_[rank])))
        users_[part].push_back(rank);
    }
  }

  void analyse(std::uint32_t word) {
    const std::size_t count = order_.size();
    terms_ = IdVector<TermId, TimeoutUse>(count, {0, ~Word{0}});
    mentioned_ = IdVector<TermId, Word>(count);
    for (const TermId id : protocol_.terms.ids()) {
      if (protocol_.terms[id].kind != Term::Kind::message) continue;
      terms_[id] = of_message(protocol_.terms[id], word);
      mentioned_[id] = terms_[id].live | terms_[id].rearmed;
    }
    solve([&](TermId id) {
      const Word before = mentioned_[id];
      for (const TermId part : parts(protocol_, id)) mentioned_[id] |= mentioned_[part];
      return mentioned_[id] != before;
    });
    // A type that never ends would vacuously rearm every timeout. `rearmed` is limited to those
    // that the type mentions, so that a fork can skip the branches that mention none.
    solve([&](TermId id) {
      TimeoutUse use = from_parts(id);
      use.rearmed &= mentioned_[id];
      assert((terms_[id].live & ~use.live) == 0 && (use.rearmed & ~terms_[id].rearmed) == 0 &&
             "`live` only grows and `rearmed` only shrinks, so the iteration ends");
      return std::exchange(terms_[id], use) != use;
    });

    of_stacks_ = IdVector<StackId, TimeoutUse>(stacks_.size());
    for (const StackId id : stacks_.ids()) {
      if (id != StackId::empty)
        of_stacks_[id] = in_sequence(terms_[stacks_[id].top], of_stacks_[stacks_[id].rest]);
    }
  }

  TimeoutUse of(StackId id) const { return of_stacks_[id]; }

  /// The use by the handler of the `catch` that the stack starts with.
  TimeoutUse of_handler(StackId id) const {
    return terms_[protocol_.terms[stacks_[id].top].operands.back()];
  }

  /// Whether a stack has one of the word's timeouts, or surely arms one anywhere.
  bool mentions_any(StackId id) const {
    for (; id != StackId::empty; id = stacks_[id].rest) {
      if (mentioned_[stacks_[id].top] != 0) return true;
    }
    return false;
  }

 private:
  /// Calls `update` on each term, parts first, and again whenever one of its parts has changed.
  void solve(llvm::function_ref<bool(TermId)> update) const {
    llvm::BitVector pending(static_cast<unsigned>(order_.size()), true);
    while (pending.any()) {
      for (const unsigned rank : pending.set_bits()) {
        pending.reset(rank);
        const auto id = id_at<TermId>(order_[rank]);
        if (!update(id)) continue;
        for (const std::uint32_t user : users_[id]) pending.set(user);
      }
    }
  }

  TimeoutUse of_message(const Term& term, std::uint32_t word) const {
    if (const std::optional<std::uint32_t> bit = store_.armed_bit(term.message))
      return {*bit / word_bits == word ? Word{1} << (*bit % word_bits) : 0, 0};
    Word armed = alphabet_.symbols_of[term.message].empty() ? 0 : ~Word{0};
    for (const SymbolId symbol : alphabet_.symbols_of[term.message]) {
      armed &= surely_armed(symbol, term.action, word);
      if (armed == 0) break;
    }
    return {0, armed};
  }

  Word surely_armed(SymbolId symbol, ActionId action, std::uint32_t word) const {
    Expressions& expressions = protocol_.expressions;
    Word armed = 0;
    for (const ConstraintStore::Effect effect : store_.effects(symbol)) {
      if (effect.word == word) armed = effect.set;
    }
    const auto holds = [&](ExprId where) {
      return surely_implies(expressions, expressions.condition(action), where);
    };
    for (const auto& [bit, wheres] : store_.conditional_armings(symbol)) {
      if (bit / word_bits == word && llvm::none_of(wheres, holds))
        armed &= ~(Word{1} << (bit % word_bits));
    }
    return armed;
  }

  TimeoutUse from_parts(TermId id) const {
    const Term::Kind kind = protocol_.terms[id].kind;
    if (kind == Term::Kind::message) return terms_[id];
    const bool is_choice = kind == Term::Kind::choice || kind == Term::Kind::catching;
    TimeoutUse use{0, is_choice ? ~Word{0} : 0};
    for (const TermId part : parts(protocol_, id)) {
      if (is_choice) {
        use = in_choice(use, terms_[part]);
      } else {
        use =
            kind == Term::Kind::fork ? in_fork(use, terms_[part]) : in_sequence(use, terms_[part]);
      }
    }
    if (kind == Term::Kind::option || kind == Term::Kind::star) use.rearmed = 0;
    return use;
  }

  const Protocol& protocol_;
  const ConstraintStore& store_;
  const Alphabet& alphabet_;
  const IdVector<StackId, Stack>& stacks_;
  std::vector<std::uint32_t> order_;
  /// For each term, the positions in `order_` of the terms that it is a part of.
  IdVector<TermId, llvm::SmallVector<std::uint32_t, 1>> users_;
  IdVector<TermId, TimeoutUse> terms_;
  IdVector<TermId, Word> mentioned_;
  IdVector<StackId, TimeoutUse> of_stacks_;
};

}  // namespace

PackedLiveness::PackedLiveness(const BranchTables& tables, const ConstraintStore& store,
                               const Alphabet& alphabet)
    : tables_(tables) {
  for (const auto& [position, timeouts] : timeouts_by_word(store))
    words_.push_back({position, timeouts});
  if (words_.empty()) return;
  TimeoutAnalysis analysis(store, alphabet, tables.stacks);
  const auto use_of = [&](const Point& point) {
    PointUse use{analysis.of(point.fork.empty() ? point.stack : tables.stacks[point.stack].rest)};
    if (!point.escapes.empty()) use.handler = analysis.of_handler(point.stack);
    for (const ForkBranch inner : point.fork) {
      if (analysis.mentions_any(tables.branches[inner.branch].points.front().folded))
        use.fork.push_back(inner);
    }
    return use;
  };
  for (WordUse& word : words_) {
    analysis.analyse(word.position);
    for (const Branch& branch : tables.branches) {
      const auto uses = llvm::map_range(branch.points, use_of);
      word.points.add({uses.begin(), uses.end()});
    }
  }
}

/// Recurses as deep as forks nest.
TimeoutUse PackedLiveness::use_in(Words state, const WordUse& word, BranchId branch,
                                  std::uint32_t offset) const {
  const PointUse& point =
      word.points[branch][read_bits(state, offset, tables_.branches[branch].point_bits)];
  TimeoutUse fork;
  for (const ForkBranch inner : point.fork)
    fork = in_fork(fork, use_in(state, word, inner.branch, offset + inner.offset));
  return in_sequence(in_choice(fork, point.handler), point.after_fork);
}

void PackedLiveness::clear_dead_bits(std::span<Word> state) const {
  for (const WordUse& word : words_) {
    if ((state[word.position] & word.timeouts) != 0)
      state[word.position] &= ~word.timeouts | use_in(state, word, BranchTables::main, 0).live;
  }
}

LazyLiveness::LazyLiveness(const LazySystem& system, const Alphabet& alphabet) {
  for (const auto& [position, timeouts] : timeouts_by_word(system.store))
    words_.push_back({position, timeouts});
  if (words_.empty()) return;
  TimeoutAnalysis analysis(system.store, alphabet, system.stacks);
  for (WordUse& word : words_) {
    analysis.analyse(word.position);
    for (const StackId type : system.point_types) word.points.push_back(analysis.of(type));
    // A handler's point has the type of its whole `catch`, of which only the handler counts.
    for (const gt::detail::LazyFork& fork : system.forks) {
      if (fork.handler != 0)
        word.points[fork.handler] = analysis.of_handler(system.point_types[fork.handler]);
    }
  }
}

/// Recurses as deep as forks nest.
TimeoutUse LazyLiveness::use_in(const gt::detail::Process& process, const WordUse& word,
                                std::size_t& parts_left) {
  TimeoutUse use;
  const gt::detail::Process* last = &process;
  for (; last->node; last = &last->node->rest) {
    const gt::detail::ProcessNode& node = *last->node;
    if (node.parts.size() > parts_left) return in_sequence(use, {~Word{0}, 0});
    parts_left -= node.parts.size();
    TimeoutUse first;
    for (const gt::detail::ProcessPart& part : node.parts)
      first = in_fork(first, use_in(part.process, word, parts_left));
    use = in_sequence(use, node.handler == 0 ? first : in_choice(first, word.points[node.handler]));
  }
  return in_sequence(use, word.points[last->point]);
}

void LazyLiveness::clear_dead_bits(gt::detail::Alternative& state) const {
  constexpr std::size_t most_parts = 256;
  for (const WordUse& word : words_) {
    std::size_t parts_left = most_parts;
    if (Word& bits = state.store[word.position]; (bits & word.timeouts) != 0)
      bits &= ~word.timeouts | use_in(state.type, word, parts_left).live;
  }
}

}  // namespace gtc
