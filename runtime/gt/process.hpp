// The trees in which the lazy engine holds what is left of a global type.
#ifndef GT_V2_PROCESS_HPP
#define GT_V2_PROCESS_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "runtime/gt/invariant.hpp"
#include "runtime/gt/lazy_tables.hpp"

namespace gt {
inline namespace v2 {
namespace detail {

// Note [Processes]
//
// A *process* is what is left of a global type. It is a point of the tables, a fork of processes, a
// sequence (one process, then the rest) or a `catch`. The nodes of this tree are shared between
// states, so a step builds only the path to the branch that moved, however long the rest is. A node
// is never changed while it is shared.
//
// Equal parts are counted, not repeated. So a million calls that all return to the same place, or a
// million requests that each await a reply, take one node. A finished branch leaves its fork, and
// a fork directly within a fork merges with it. That gives equal behaviour the same form, and keeps
// the sets of states small.

struct ProcessNode;

struct Process {
  /// Without a node, the process is this point. With one, this is the point of the node's first
  /// part, and only serves to order the branches of a fork.
  std::uint32_t point = 0;
  std::shared_ptr<ProcessNode> node = {};

  bool is_finished() const { return point == 0; }
};

/// `count` copies of a process.
struct ProcessPart {
  Process process;
  std::uint64_t count;
};

struct ProcessNode {
  enum Form : std::uint8_t { sequence, fork, catching };

  ProcessNode() = default;
  ProcessNode(const ProcessNode&) = delete;
  ProcessNode& operator=(const ProcessNode&) = delete;

  /// Frees the rest in a loop. It can be as long as the input, so recursion could overflow the
  /// stack.
  ~ProcessNode() {
    while (rest.node.use_count() == 1) rest = Process(rest.node->rest);
  }

  /// The branches of a fork, the first part of a sequence, or the body of a `catch`.
  std::vector<ProcessPart> parts;
  /// What follows the parts: nothing for a fork, and a point for a `catch`.
  Process rest;
  std::uint64_t hash = 0;
  /// How deeply forks and catches are nested, from this node down.
  std::uint32_t depth = 0;
  /// For a `catch`, its `LazyFork::handler`.
  std::uint32_t handler = 0;
  Form form = sequence;
  bool can_end = true;
};

constexpr std::uint64_t mix_hash(std::uint64_t hash, std::uint64_t word) {
  const std::uint64_t product = ((hash ^ word) + 1) * 0x9E3779B97F4A7C15U;
  return product ^ (product >> 29U);
}

inline std::uint64_t hash_of(const Process& process) {
  return process.node ? process.node->hash : process.point;
}
/// A node adds up the hashes of its parts, so that `move_in_place` can replace one of them.
inline std::uint64_t hash_of(const ProcessPart& part) {
  return mix_hash(mix_hash(0, hash_of(part.process)), part.count);
}
inline std::uint32_t depth_of(const Process& process) {
  return process.node ? process.node->depth : 0;
}
inline bool is_sequence(const Process& process) {
  return process.node && process.node->form == ProcessNode::sequence;
}
inline bool is_fork(const Process& process) {
  return process.node && process.node->form == ProcessNode::fork;
}

/// Whether the type can end here, if its guards hold.
inline bool can_end(const LazyTables& tables, const Process& process) {
  return process.node ? process.node->can_end : tables.points[process.point].can_end;
}

/// Whether `test(point)` is true of a point that is running or still to run. Handlers do not count.
template <class Test>
bool any_point(const Process& process, const Test& test) {
  const Process* last = &process;
  for (; last->node; last = &last->node->rest) {
    for (const ProcessPart& part : last->node->parts) {
      if (any_point(part.process, test)) return true;
    }
  }
  return test(last->point);
}

inline bool operator==(const Process& first, const Process& second) {
  const auto same_part = [](const ProcessPart& a, const ProcessPart& b) {
    return a.count == b.count && a.process == b.process;
  };
  for (const Process *a = &first, *b = &second;; a = &a->node->rest, b = &b->node->rest) {
    if (a->node == b->node) return a->point == b->point;
    if (!a->node || !b->node || a->node->hash != b->node->hash || a->node->form != b->node->form ||
        a->node->handler != b->node->handler ||
        !std::equal(a->node->parts.begin(), a->node->parts.end(), b->node->parts.begin(),
                    b->node->parts.end(), same_part)) {
      return false;
    }
  }
}

/// The order of the branches of a fork.
inline bool precedes(const ProcessPart& a, const ProcessPart& b) {
  if (a.process.point != b.process.point) return a.process.point < b.process.point;
  return hash_of(a.process) < hash_of(b.process);
}

inline Process make_node(const LazyTables& tables, ProcessNode::Form form,
                         std::vector<ProcessPart> parts, Process rest, std::uint32_t handler = 0) {
  GT_V2_ASSERT((form == ProcessNode::fork ? !parts.empty() : parts.size() == 1) &&
               "only a fork has several parts");
  GT_V2_ASSERT(std::is_sorted(parts.begin(), parts.end(), precedes) && "branches are sorted");
  auto node = std::make_shared<ProcessNode>();
  node->form = form;
  node->handler = handler;
  node->hash = mix_hash(
      hash_of(rest), form == ProcessNode::fork ? ~std::uint64_t{0} : std::uint64_t{handler} << 32U);
  node->depth = depth_of(rest);
  node->can_end = can_end(tables, rest);
  for (const ProcessPart& part : parts) {
    GT_V2_ASSERT(!part.process.is_finished() && "a finished part is dropped");
    GT_V2_ASSERT(
        (form == ProcessNode::catching || !part.process.node || part.process.node->form != form) &&
        "a fork in a fork, or a sequence in a sequence, is merged with it");
    node->hash += hash_of(part);
    node->depth =
        std::max(node->depth, depth_of(part.process) + (form == ProcessNode::sequence ? 0U : 1U));
    node->can_end = node->can_end && can_end(tables, part.process);
  }
  node->parts = std::move(parts);
  node->rest = std::move(rest);
  return {node->parts.front().process.point, std::move(node)};
}

/// The sequence of the copies in `first`, which is neither finished nor a sequence, and `rest`.
inline Process prepend(const LazyTables& tables, ProcessPart first, Process rest) {
  if (is_sequence(rest) && rest.node->parts.front().process == first.process) {
    first.count += rest.node->parts.front().count;
    rest = Process(rest.node->rest);
  } else if (rest == first.process) {
    ++first.count;
    rest = {};
  }
  if (first.count == 1 && rest.is_finished()) return std::move(first.process);
  return make_node(tables, ProcessNode::sequence, {std::move(first)}, std::move(rest));
}

/// The sequence of `first` and `rest`. It shares `rest`, so its cost is the length of `first`.
inline Process make_sequence(const LazyTables& tables, const Process& first, Process rest) {
  if (rest.is_finished()) return first;
  std::vector<const ProcessPart*> parts;
  const Process* last = &first;
  for (; is_sequence(*last); last = &last->node->rest) parts.push_back(last->node->parts.data());
  if (!last->is_finished()) rest = prepend(tables, {*last, 1}, std::move(rest));
  for (; !parts.empty(); parts.pop_back()) rest = prepend(tables, *parts.back(), std::move(rest));
  return rest;
}

/// A `catch` around `body`, which must not be finished.
inline Process make_catch(const LazyTables& tables, Process body, std::uint32_t handler,
                          std::uint32_t after) {
  return make_node(tables, ProcessNode::catching, {{std::move(body), 1}}, {after}, handler);
}

/// The fork of `parts` in its normal form, which is no fork if at most one branch is left.
inline Process make_fork(const LazyTables& tables, std::vector<ProcessPart> parts) {
  for (std::size_t i = 0, given = parts.size(); i < given; ++i) {
    if (!is_fork(parts[i].process)) continue;
    const ProcessPart inner = std::exchange(parts[i], ProcessPart{{}, 0});
    for (const ProcessPart& part : inner.process.node->parts)
      parts.push_back({part.process, part.count * inner.count});
  }
  // An insertion sort: a step displaces one or two parts, and std::sort would move them all.
  for (auto next = parts.begin(); next != parts.end(); ++next) {
    if (next != parts.begin() && precedes(*next, next[-1])) {
      std::rotate(std::upper_bound(parts.begin(), next, *next, precedes), next, next + 1);
    }
  }
  std::size_t kept = 0;
  for (ProcessPart& part : parts) {
    if (part.count == 0 || part.process.is_finished()) continue;
    if (kept > 0 && parts[kept - 1].process == part.process) {
      parts[kept - 1].count += part.count;
    } else {
      std::swap(parts[kept++], part);
    }
  }
  parts.resize(kept);
  if (parts.empty()) return {};
  if (parts.size() == 1 && parts.front().count == 1) return std::move(parts.front().process);
  return make_node(tables, ProcessNode::fork, std::move(parts), {});
}

/// Takes `move` by changing `process`, without allocating. It handles only the common case: the
/// process starts with a fork or a `catch`, the branch that has the move is a point and stays one
/// or finishes, and no other process shares the nodes on the way. Otherwise it returns false and
/// changes nothing.
inline bool move_in_place(const LazyTables& tables, Process& process, const LazyMove& move) {
  // Another thread may just have released the node. Dropping a copy of the pointer synchronizes
  // with that thread, and reading `use_count` alone would not.
  if (std::shared_ptr<ProcessNode>(process.node).use_count() != 2) return false;
  ProcessNode& node = *process.node;
  auto part = node.parts.begin();
  const auto number = static_cast<std::uint32_t>(&move - tables.moves);
  // A binary search among a fork's branches, with no branch on the data to mispredict.
  for (auto count = is_fork(process) ? node.parts.end() - part : 1; count > 1; count -= count / 2)
    part += tables.points[part[count / 2].process.point].first_move <= number ? count / 2 : 0;
  if (part->count > 1) return false;
  const std::uint64_t old_hash = hash_of(*part);
  const std::uint32_t target = move.target;
  if (is_sequence(process) || (!is_fork(process) && part->process.node)) {
    if (!move_in_place(tables, part->process, move)) return false;
  } else {
    const bool has_move = !part->process.node &&
                          tables.points[part->process.point].first_move <= number &&
                          number < tables.points[part->process.point + 1].first_move;
    const bool keeps_order = (part == node.parts.begin() || part[-1].process.point < target) &&
                             (part + 1 == node.parts.end() || target < part[1].process.point);
    if (!has_move || tables.points[target].is_fork ||
        !(target == 0 ? node.parts.size() > 2 : keeps_order))
      return false;
    part->process.point = target;
  }
  node.hash += (part->process.is_finished() ? 0 : hash_of(*part)) - old_hash;
  if (part->process.is_finished()) node.parts.erase(part);
  node.can_end = can_end(tables, node.rest) &&
                 std::all_of(node.parts.begin(), node.parts.end(), [&](const ProcessPart& each) {
                   return can_end(tables, each.process);
                 });
  process.point = node.parts.front().process.point;
  GT_V2_ASSERT((node.parts.size() > 4 ||  // the check would be slow for wide forks
                process == make_node(tables, node.form, node.parts, node.rest, node.handler)) &&
               "a node that is changed in place equals one that is built anew");
  return true;
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
