#include "compiler/reduction/known_steps.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>

namespace gtc {
namespace {

/// Adds the labels of each branch that is at different points in the two states. Recurses as deep
/// as forks nest.
void add_differing_labels(const BranchFacts& facts, Words first, Words second, ForkBranch at,
                          std::set<LabelId>& labels) {
  const Point& point = PackedSystem::point_at(facts[at.branch], first, at.offset);
  if (&point == &PackedSystem::point_at(facts[at.branch], second, at.offset)) {
    for (const ForkBranch inner : point.fork)
      add_differing_labels(facts, first, second, {inner.branch, at.offset + inner.offset}, labels);
    return;
  }
  for (const SymbolId symbol : facts.system().alphabet().symbols_of_any(facts.messages(at.branch)))
    labels.insert(PackedSystem::label_of(symbol));
}

/// Returns an event or an ending that one side certainly allows and the other certainly does not.
/// The caller fills in the trace.
std::optional<Difference> immediate_difference(const KnownSteps::Next& first,
                                               const KnownSteps::Next& second) {
  for (const bool first_allows : {true, false}) {
    const KnownSteps::Next& own = first_allows ? first : second;
    const KnownSteps::Next& other = first_allows ? second : first;
    if (other.is_cut) continue;
    for (const auto& [label, targets] : own.targets) {
      if (!other.targets.contains(label) && !other.doubtful.contains(label))
        return Difference{{}, label, first_allows};
    }
    if (own.can_end && !other.may_end) return Difference{{}, std::nullopt, first_allows};
  }
  return std::nullopt;
}

/// The frontier of find_difference(). Each entry is the pair of sets to which one trace leads from
/// the two states, and the strategy decides which is taken next.
class PairQueue {
 public:
  using Sets = std::pair<StateSet, StateSet>;

  PairQueue(Sets start, KnownSteps::Strategy strategy, std::set<LabelId> near_labels)
      : strategy_(strategy), near_labels_(std::move(near_labels)) {
    nodes_.push_back({&*seen_.insert(std::move(start)).first});
    waiting_.emplace(0, 0, 0);
  }

  bool empty() const { return waiting_.empty(); }

  const Sets& take() {
    current_ = std::get<2>(waiting_.top());
    waiting_.pop();
    if (current_ != 0) ++uses_[nodes_[current_].label];
    return *nodes_[current_].sets;
  }

  /// Adds a successor of the pair that was last taken, unless it has been seen or its sets are
  /// equal.
  void add(LabelId label, Sets sets) {
    if (sets.first == sets.second) return;
    const auto [entry, is_new] = seen_.insert(std::move(sets));
    if (!is_new) return;
    const Node node{&*entry, current_, label, nodes_[current_].depth + 1,
                    nodes_[current_].far_steps + (near_labels_.contains(label) ? 0 : 1)};
    if (strategy_ == KnownSteps::Strategy::deep) {
      waiting_.emplace(-node.depth, uses_[label], nodes_.size());
    } else {
      waiting_.emplace(node.far_steps, node.depth, nodes_.size());
    }
    nodes_.push_back(node);
  }

  /// The trace to the pair that was last taken.
  Trace trace() const {
    Trace labels;
    for (std::size_t at = current_; at != 0; at = nodes_[at].parent)
      labels.push_back(nodes_[at].label);
    std::ranges::reverse(labels);
    return labels;
  }

 private:
  struct Node {
    const Sets* sets;
    std::size_t parent = 0;
    LabelId label{};
    int depth = 0;
    /// The steps of the trace whose labels are not in `near_labels_`.
    int far_steps = 0;
  };
  /// Two sort keys and the number of a node. The least entry is taken first.
  using Waiting = std::tuple<int, int, std::size_t>;

  KnownSteps::Strategy strategy_;
  std::set<LabelId> near_labels_;
  std::set<Sets> seen_;
  std::vector<Node> nodes_;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
  std::map<LabelId, int> uses_;
  std::size_t current_ = 0;
};

}  // namespace

bool is_certain(const PackedSystem& system, Label label) {
  const Action& action = system.protocol().expressions[label.action];
  return action.guard == ExprId::yes && action.where == ExprId::yes;
}

bool KnownSteps::offers_cut(Words state) const {
  return cut_ && std::ranges::count(system_.offers(state), *cut_, &Offer::message) > 0;
}

KnownSteps::Next KnownSteps::next(const StateSet& states, std::optional<LabelId> only) {
  Next found;
  for (const std::vector<Word>& state : states) {
    successors_.clear();
    const GuardId finality = system_.expand(state, successors_);
    work_ += (1 + successors_.entries().size()) * (1 + (state.size() / 8));
    found.can_end |= finality == GuardId::always;
    found.may_end |= finality != GuardId::never;
    found.is_cut |= offers_cut(state);
    for (const Successors::Entry& entry : successors_.entries()) {
      const Label own = system_.labels()[entry.label];
      const LabelId label = PackedSystem::label_of(own.symbol);
      if (!is_certain(system_, own)) {
        found.doubtful.insert(label);
      } else if (only.value_or(label) == label) {
        const Words target = successors_.target(entry);
        found.targets[label].emplace(target.begin(), target.end());
      }
    }
  }
  return found;
}

void KnownSteps::advance(Reached& reached, LabelId label) {
  // Ambiguous events can double the set at each step, so its size is capped.
  constexpr std::size_t most_states = 256;
  Next step = next(reached.states, label);
  reached.states = std::move(step.targets[label]);
  reached.is_all &=
      !step.is_cut && !step.doubtful.contains(label) && reached.states.size() <= most_states;
  while (reached.states.size() > most_states) reached.states.erase(reached.states.begin());
}

KnownSteps::Reached KnownSteps::follow(const Trace& trace) {
  Reached reached{{system_.initial()}};
  for (const LabelId label : trace) advance(reached, label);
  return reached;
}

Trace KnownSteps::labels_to(const Trace& trace, std::vector<Word> end) {
  if (!system_.has_data()) return trace;
  std::vector<StateSet> sources;
  Reached reached{{system_.initial()}};
  for (const LabelId label : trace) {
    sources.push_back(reached.states);
    advance(reached, label);
  }
  Trace labels = trace;
  for (std::size_t i = trace.size(); i-- > 0;) {
    const auto leads_to_end = [&](const Successors::Entry& entry) {
      const Label own = system_.labels()[entry.label];
      return PackedSystem::label_of(own.symbol) == trace[i] && is_certain(system_, own) &&
             std::ranges::equal(successors_.target(entry), end);
    };
    for (const std::vector<Word>& source : sources[i]) {
      successors_.clear();
      system_.expand(source, successors_);
      const auto& entries = successors_.entries();
      const auto step = llvm::find_if(entries, leads_to_end);
      if (step == entries.end()) continue;
      labels[i] = step->label;
      end = source;
      break;
    }
  }
  assert(end == system_.initial() && "the path leads back to the initial state");
  return labels;
}

std::optional<Difference> KnownSteps::find_difference(const BranchFacts& facts, Words first,
                                                      Words second, Strategy strategy,
                                                      std::size_t most_pairs,
                                                      std::size_t most_work) {
  std::set<LabelId> near_labels;
  add_differing_labels(facts, first, second, {BranchTables::main, 0}, near_labels);
  PairQueue pairs({StateSet{std::vector(first.begin(), first.end())},
                   StateSet{std::vector(second.begin(), second.end())}},
                  strategy, std::move(near_labels));
  for (std::size_t done = 0; !pairs.empty() && done < most_pairs && work_ <= most_work; ++done) {
    const PairQueue::Sets& sets = pairs.take();
    Next left = next(sets.first);
    Next right = next(sets.second);
    if (std::optional<Difference> difference = immediate_difference(left, right)) {
      difference->trace = pairs.trace();
      return difference;
    }
    // A later difference is certain only if neither set lacks a state that the trace can lead to.
    if (left.is_cut || right.is_cut) continue;
    for (auto& [label, targets] : left.targets) {
      if (!left.doubtful.contains(label) && !right.doubtful.contains(label))
        pairs.add(label, {std::move(targets), std::move(right.targets[label])});
    }
  }
  return std::nullopt;
}

}  // namespace gtc
