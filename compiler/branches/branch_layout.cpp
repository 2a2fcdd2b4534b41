// Decides where each branch's bits lie in a packed state. See Note [Branches and points].
#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

#include "compiler/automata/bits.h"
#include "compiler/branches/branch_tables.h"
#include "compiler/support/digraph.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// An upper bound on the cost of walking one state of a branch.
struct Cost {
  std::size_t depth = 0;
  /// The number of branches visited and moves offered.
  std::size_t steps = 0;
};

/// Orders the branches so that each comes after the branches of its forks.
std::vector<BranchId> innermost_first(const BranchTables& tables) {
  Digraph nesting;
  for (const Branch& branch : tables.branches) {
    nesting.emplace_back();
    for (const Point& point : branch.points) {
      for (const ForkBranch inner : point.fork) nesting.back().push_back(index(inner.branch));
    }
  }
  std::vector<BranchId> order;
  for (const std::uint32_t branch : successors_first(nesting))
    order.push_back(id_at<BranchId>(branch));
  return order;
}

void check(const Cost& cost, std::size_t bits, Span fork) {
  if (cost.depth > max_nesting) {
    throw TooLarge(concat("forks and `catch` nest more than ", max_nesting, " deep"),
                   "write branches side by side in one fork, and handlers as one choice", {{fork}});
  }
  if (cost.steps * ((bits / word_bits) + 1) > max_successor_words) {
    throw TooLarge("this fork has too many branches once its definitions are written out",
                   "check fewer of them at a time", {{fork}});
  }
}

}  // namespace

BranchTables laid_out(BranchTables tables, const Protocol& protocol) {
  IdVector<BranchId, Cost> costs(tables.branches.size());
  tables.innermost_first = innermost_first(tables);
  for (const BranchId id : tables.innermost_first) {
    Branch& branch = tables.branches[id];
    branch.point_bits = static_cast<std::uint32_t>(std::bit_width((branch.points.size() - 1) | 1U));
    branch.bits = branch.point_bits;
    const auto place = [&](const Point& point) {
      return protocol.terms[tables.stacks[point.stack].top].span;
    };

    std::vector<Cost> forks;
    for (Point& point : branch.points) {
      Cost& fork = forks.emplace_back();
      std::uint32_t offset = branch.point_bits;
      for (ForkBranch& inner : point.fork) {
        assert(tables.branches[inner.branch].bits > 0 &&
               "a bounded protocol's branches nest without a cycle, so this one is laid out");
        inner.offset = std::exchange(offset, offset + tables.branches[inner.branch].bits);
        fork = {std::max(fork.depth, costs[inner.branch].depth + 1),
                fork.steps + costs[inner.branch].steps};
        check(fork, offset, place(point));
      }
      branch.bits = std::max(branch.bits, offset);
    }

    for (std::size_t i = 0; i < branch.points.size(); ++i) {
      const Point& point = branch.points[i];
      std::size_t steps = 1 + forks[i].steps;
      for (const Steps* each : {&point.steps, &point.escapes}) {
        steps += each->moves.size();
        for (const PointIndex entry : each->entries) steps += forks[entry].steps;
      }
      costs[id] = {std::max(costs[id].depth, forks[i].depth), std::max(costs[id].steps, steps)};
      check(costs[id], branch.bits, place(point));
    }
  }
  return tables;
}

}  // namespace gtc
