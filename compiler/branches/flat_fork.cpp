#include "compiler/branches/flat_fork.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <cassert>
#include <utility>

namespace gtc {
namespace {

constexpr std::size_t most_commands_per_branch = 12;

bool is_worth_flattening(const Point& fork, const BranchTables& tables, const Alphabet& alphabet) {
  std::size_t commands = 0;
  for (const ForkBranch inner : fork.fork) {
    const Branch& branch = tables.branches[inner.branch];
    if (branch.bits > branch.point_bits || branch.points.size() > word_bits) return false;
    for (const Point& point : branch.points) {
      for (const Move& move : point.steps.moves)
        commands += alphabet.symbols_of[move.message].size();
    }
  }
  return commands <= most_commands_per_branch * fork.fork.size();
}

}  // namespace

std::optional<FlatFork> FlatFork::of(const Point& point, std::uint32_t offset,
                                     const BranchTables& tables, const ConstraintStore& store,
                                     const Alphabet& alphabet) {
  if (!is_worth_flattening(point, tables, alphabet)) return std::nullopt;
  FlatFork flat(store);
  std::vector<std::pair<Guard, Command>> moves;
  const auto add = [&](Guard place, Word target, MessageId message, SymbolId symbol) {
    // What an event does to all ones and to all zeros shows what it does to any word.
    std::array results{~place.mask | target, target};
    for (Word& result : results) {
      store.fire(std::span<Word, 1>(&result, 1), message);
      store.arm(std::span<Word, 1>(&result, 1), symbol);
    }
    const Word required = store.required_in_first_word(message);
    moves.push_back({{place.mask | required, place.bits | required},
                     {results[0], results[1], symbol, message, store.has_or(message)}});
  };

  bool can_finish = true;
  for (const ForkBranch inner : point.fork) {
    const Branch& branch = tables.branches[inner.branch];
    const std::uint32_t shift = offset + inner.offset;
    assert(shift + branch.bits <= word_bits && "the whole fork lies in the first word");
    Ends& ends = flat.ends_.emplace_back(Ends{shift, low_bits(branch.bits), 0});
    const Word mask = ends.mask << shift;
    for (Word at = 0; at < branch.points.size(); ++at) {
      if (branch.points[at].can_end) ends.points |= Word{1} << at;
      for (const Move& move : branch.points[at].steps.moves) {
        for (const SymbolId symbol : alphabet.symbols_of[move.message])
          add({mask, at << shift}, Word{move.target} << shift, move.message, symbol);
      }
    }
    can_finish = can_finish && branch.finished != Branch::never_finished;
    flat.finished_.mask |= mask;
    flat.finished_.bits |= Word{branch.finished} << shift;
  }
  if (!can_finish) flat.finished_ = {.mask = 0, .bits = 1};
  if (llvm::any_of(flat.ends_, [](const Ends& ends) { return ends.points == 0; }))
    flat.ends_ = {Ends{}};

  std::ranges::stable_sort(moves, {}, [](const auto& move) { return move.second.symbol; });
  llvm::append_range(flat.guards_, llvm::make_first_range(moves));
  llvm::append_range(flat.commands_, llvm::make_second_range(moves));
  return flat;
}

bool FlatFork::is_unlocked(Word state, MessageId message) const {
  return store_->is_unlocked(std::span<const Word, 1>(&state, 1), message);
}

}  // namespace gtc
