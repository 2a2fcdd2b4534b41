#include "monitor/learn/mining/tree.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

namespace gtc::learn {
namespace {

using TreeKind = Tree::Kind;

Tree node_over(TreeKind kind, Tree part) {
  Tree tree{.kind = kind};
  tree.parts.push_back(std::move(part));
  return tree;
}

/// Joins the parts with an associative operator, whose unit is `nothing`.
Tree flat_node(TreeKind kind, std::vector<Tree> parts) {
  Tree tree{.kind = kind};
  for (Tree& part : parts) {
    if (part.kind == kind) {
      llvm::move(part.parts, std::back_inserter(tree.parts));
    } else if (part.kind != TreeKind::nothing) {
      tree.parts.push_back(std::move(part));
    }
  }
  if (tree.parts.empty()) return {};
  return tree.parts.size() == 1 ? std::move(tree.parts.front()) : std::move(tree);
}

ActivitySet set_of_leaves(const Tree& tree) {
  ActivitySet set;
  for (const Activity each : leaves_of(tree)) set[each] = true;
  return set;
}

/// Whether a trace of the tree can consist of a trace of this part alone.
bool is_exposed(const Tree& tree, const Tree& part) {
  if (tree.kind == TreeKind::loop) return &part == &tree.parts.front() || can_skip(tree.parts[0]);
  return tree.kind != TreeKind::sequence || llvm::all_of(tree.parts, [&](const Tree& other) {
           return &other == &part || can_skip(other);
         });
}

/// As a branch of a fork, whether the tree makes that fork reopen.
bool reopens(const Tree& tree) {
  if (can_skip(tree) || tree.kind == TreeKind::repeat) return true;
  return llvm::any_of(tree.parts,
                      [&](const Tree& part) { return is_exposed(tree, part) && reopens(part); });
}

/// Replaces the exposed forks that reopen by flowers. No part changes whether it can be skipped.
void widen_exposed_forks(Tree& tree) {
  if (tree.kind != TreeKind::fork) {
    for (Tree& part : tree.parts) {
      if (is_exposed(tree, part)) widen_exposed_forks(part);
    }
  } else if (reopens(tree)) {
    Tree flower = flower_of(set_of_leaves(tree));
    tree = can_skip(tree) ? option_of(std::move(flower)) : std::move(flower);
  }
}

/// The plainest tree whose star is that of this one: `(a? . b*)*` is `(a + b)*`.
Tree plain_round(Tree tree) {
  if (tree.kind == TreeKind::option || tree.kind == TreeKind::repeat)
    return plain_round(std::move(tree.parts.front()));
  const bool is_ordered = tree.kind == TreeKind::sequence || tree.kind == TreeKind::loop;
  if (tree.kind != TreeKind::choice && !(is_ordered && can_skip(tree))) return tree;
  for (Tree& part : tree.parts) part = plain_round(std::move(part));
  return choice_of(std::move(tree.parts));
}

bool is_leaf(const Tree& tree) { return tree.kind == TreeKind::leaf; }

/// Whether the tree is a flower that can be skipped, and so has one state.
bool is_open_flower(const Tree& tree) {
  if (!is_star(tree)) return false;
  const Tree& round = tree.parts.front().parts.front();
  return is_leaf(round) || (round.kind == TreeKind::choice && llvm::all_of(round.parts, is_leaf));
}

double states_of_fork(const std::vector<Tree>& branches);

/// An estimate of the states that the tree has besides its start.
double later_states(const Tree& tree) {
  if (is_leaf(tree)) return 1;
  if (tree.kind == TreeKind::fork) return states_of_fork(tree.parts);
  const bool shares_end = tree.kind == TreeKind::choice;
  double states = shares_end && llvm::any_of(tree.parts, is_leaf) ? 1 : 0;
  for (const Tree& part : tree.parts)
    states += shares_end && is_leaf(part) ? 0 : later_states(part);
  return states;
}

double states_of_fork(const std::vector<Tree>& branches) {
  double states = 1;
  for (const Tree& branch : branches)
    states *= is_open_flower(branch) ? 1 : 1 + later_states(branch);
  return states;
}

void add_leaves(const Tree& tree, ActivityList& leaves) {
  if (is_leaf(tree)) leaves.push_back(tree.activity);
  for (const Tree& part : tree.parts) add_leaves(part, leaves);
}

}  // namespace

Tree leaf_of(Activity activity) { return {.kind = TreeKind::leaf, .activity = activity}; }

Tree sequence_of(std::vector<Tree> parts) {
  return flat_node(TreeKind::sequence, std::move(parts));
}

Tree choice_of(std::vector<Tree> parts) {
  bool is_optional = false;
  for (Tree& part : parts) {
    is_optional |= part.kind == TreeKind::nothing || part.kind == TreeKind::option;
    if (part.kind == TreeKind::option) part = Tree(std::move(part.parts.front()));
  }
  Tree choice = flat_node(TreeKind::choice, std::move(parts));
  return is_optional ? option_of(std::move(choice)) : std::move(choice);
}

Tree fork_of(std::vector<Tree> parts) {
  Tree fork = flat_node(TreeKind::fork, std::move(parts));
  if (fork.kind != TreeKind::fork) return fork;
  std::vector<Tree>& branches = fork.parts;
  ActivitySet free;
  for (const Tree& branch : branches) {
    if (is_open_flower(branch)) free |= set_of_leaves(branch);
  }
  std::erase_if(branches, is_open_flower);
  while (states_of_fork(branches) > max_fork_states) {
    // A branch loses least if it has few activities, and need not happen.
    const auto loosest = std::ranges::min_element(branches, {}, [](const Tree& branch) {
      return std::pair(leaves_of(branch).size(), !can_skip(branch));
    });
    free |= set_of_leaves(*loosest);
    branches.erase(loosest);
  }
  if (free.any()) branches.push_back(option_of(flower_of(free)));
  return flat_node(TreeKind::fork, std::move(branches));
}

Tree option_of(Tree part) {
  return can_skip(part) ? std::move(part) : node_over(TreeKind::option, std::move(part));
}

Tree repeat_of(Tree part) {
  const bool is_optional = can_skip(part);
  Tree round = plain_round(std::move(part));
  if (round.kind == TreeKind::nothing) return round;
  if (round.kind == TreeKind::fork && reopens(round)) {
    for (Tree& branch : round.parts) branch = repeat_of(std::move(branch));
    round = fork_of(std::move(round.parts));
  } else {
    widen_exposed_forks(round);
    round = node_over(TreeKind::repeat, plain_round(std::move(round)));
  }
  return is_optional ? option_of(std::move(round)) : std::move(round);
}

Tree loop_of(Tree body, Tree redo) {
  if (redo.kind == TreeKind::nothing) return repeat_of(std::move(body));
  if (body.kind == TreeKind::nothing) return option_of(repeat_of(std::move(redo)));
  Tree loop = node_over(TreeKind::loop, std::move(body));
  loop.parts.push_back(std::move(redo));
  if (llvm::all_of(loop.parts, can_skip)) return repeat_of(std::move(loop));
  // If one part can be skipped, the other can follow itself.
  if (can_skip(loop.parts[0])) widen_exposed_forks(loop.parts[1]);
  if (can_skip(loop.parts[1])) widen_exposed_forks(loop.parts[0]);
  return loop;
}

Tree flower_of(const ActivitySet& activities) {
  std::vector<Tree> leaves;
  llvm::transform(members_of(activities), std::back_inserter(leaves), leaf_of);
  return repeat_of(choice_of(std::move(leaves)));
}

bool can_skip(const Tree& tree) {
  if (tree.kind == TreeKind::option) return true;
  if (is_leaf(tree)) return false;
  if (tree.kind == TreeKind::choice) return llvm::any_of(tree.parts, can_skip);
  if (tree.kind == TreeKind::loop) return can_skip(tree.parts.front());
  return llvm::all_of(tree.parts, can_skip);
}

bool is_star(const Tree& tree) {
  return tree.kind == TreeKind::option && tree.parts.front().kind == TreeKind::repeat;
}

bool exposes_reopening_fork(const Tree& tree) {
  if (tree.kind == TreeKind::fork) return reopens(tree);
  return llvm::any_of(tree.parts, [&](const Tree& part) {
    return is_exposed(tree, part) && exposes_reopening_fork(part);
  });
}

ActivityList leaves_of(const Tree& tree) {
  ActivityList leaves;
  add_leaves(tree, leaves);
  return leaves;
}

}  // namespace gtc::learn
