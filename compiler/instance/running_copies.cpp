#include "compiler/instance/running_copies.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <numeric>

namespace gtc {
namespace {

using CopyBits = llvm::SmallVector<Word, 1>;
constexpr std::uint32_t bits_at_once = 32;

CopyBits bits_of(const RunningCopy& copy, Words state) {
  CopyBits bits;
  for (std::uint32_t done = 0; done < copy.branch->bits; done += bits_at_once) {
    bits.push_back(
        read_bits(state, copy.offset + done, std::min(bits_at_once, copy.branch->bits - done)));
  }
  return bits;
}

void put_bits(const RunningCopy& copy, const CopyBits& bits, std::span<Word> state) {
  for (std::uint32_t done = 0; done < copy.branch->bits; done += bits_at_once) {
    write_bits(state, copy.offset + done, std::min(bits_at_once, copy.branch->bits - done),
               bits[done / bits_at_once]);
  }
}

/// Calls `visit` with the copies of each fork that stands for an `each`, the inner forks first.
void visit_forks(const Copies& copies, const BranchTables& tables, Words state,
                 const Branch& branch, std::uint32_t offset,
                 llvm::function_ref<void(llvm::ArrayRef<RunningCopy>)> visit) {
  const Point& point = PackedSystem::point_at(branch, state, offset);
  if (point.fork.empty()) return;
  const auto fork = copies.forks.find(tables.stacks[point.stack].top);
  llvm::SmallVector<RunningCopy, 8> running;
  for (const ForkBranch inner : point.fork) {
    const Branch& own = tables.branches[inner.branch];
    visit_forks(copies, tables, state, own, offset + inner.offset, visit);
    if (fork != copies.forks.end())
      running.push_back({fork->second[running.size()], &own, offset + inner.offset});
  }
  if (!running.empty()) visit(running);
}

/// `fork` has all the operands. The last two, the spare and the others, stay where they are.
void sort_fork(llvm::ArrayRef<RunningCopy> fork, std::size_t copy_count, std::span<Word> state,
               CopyMoves& moves) {
  llvm::SmallVector<CopyBits, 4> bits;
  for (const RunningCopy& copy : fork.drop_back(2)) {
    assert(copy.branch->bits == fork.front().branch->bits && "copies are laid out alike");
    bits.push_back(bits_of(copy, state));
  }
  const auto goes_first = [](const CopyBits& a, const CopyBits& b) { return b < a; };
  if (std::ranges::is_sorted(bits, goes_first)) return;
  llvm::SmallVector<std::size_t, 4> order(bits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, goes_first,
                           [&](std::size_t i) -> const CopyBits& { return bits[i]; });
  while (moves.size() < copy_count) moves.push_back(id_at<CopyId>(moves.size()));
  const CopyMoves before = moves;
  const std::size_t with_inner = index(fork[1].id) - index(fork[0].id);
  for (std::size_t place = 0; place < order.size(); ++place) {
    put_bits(fork[place], bits[order[place]], state);
    std::copy_n(&before[index(fork[order[place]].id)], with_inner, &moves[index(fork[place].id)]);
  }
}

}  // namespace

std::vector<RunningCopy> running_copies(const Copies& copies, const PackedSystem& system,
                                        Words state) {
  std::vector<RunningCopy> found;
  visit_forks(copies, system.tables(), state, system.tables().branches[BranchTables::main], 0,
              [&](llvm::ArrayRef<RunningCopy> fork) { llvm::append_range(found, fork); });
  return found;
}

bool has_started(const RunningCopy& copy, Words state) {
  return llvm::any_of(bits_of(copy, state), [](Word bits) { return bits != 0; });
}

ExprId ending_of(const RunningCopy& copy, const PackedSystem& system, Words state) {
  const Point& point = PackedSystem::point_at(*copy.branch, state, copy.offset);
  llvm::SmallVector<ExprId> conditions{point.can_end ? point.ending : ExprId::no};
  for (const ForkBranch inner : point.fork) {
    conditions.push_back(
        ending_of({copy.id, &system.tables().branches[inner.branch], copy.offset + inner.offset},
                  system, state));
  }
  return system.protocol().expressions.all(conditions);
}

CopyMoves sort_copies(const Copies& copies, const PackedSystem& system, std::span<Word> state) {
  CopyMoves moves;
  visit_forks(copies, system.tables(), state, system.tables().branches[BranchTables::main], 0,
              [&](llvm::ArrayRef<RunningCopy> fork) {
                if (copies.copies[fork.front().id].is_symmetric)
                  sort_fork(fork, copies.copies.size(), state, moves);
              });
  return moves;
}

Assignments with_moves(const Copies& copies, const Assignments& first, const CopyMoves& moves) {
  const Protocol& protocol = copies.protocol;
  std::map<VariableId, ExprId> values;
  for (const auto [variable, value] : first) values[variable] = value;
  for (const CopyId place : IdRange<CopyId>(moves.size())) {
    for (const auto& [to, from] :
         llvm::zip(copies.copies[place].variables, copies.copies[moves[index(place)]].variables))
      values[to] = protocol.expressions.after(first, protocol.expression_of(from));
  }
  Assignments both;
  for (const auto& [variable, value] : values) both.push_back({variable, value});
  return both;
}

}  // namespace gtc
