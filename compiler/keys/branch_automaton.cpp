#include "compiler/keys/branch_automaton.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "compiler/automata/explore.h"
#include "compiler/automata/minimize.h"
#include "compiler/branches/describe.h"
#include "compiler/branches/packed_system.h"
#include "compiler/support/digraph.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

class BranchAutomatonBuilder {
 public:
  BranchAutomatonBuilder(const Protocol& protocol, const Alphabet& alphabet, const Budget& budget)
      : system_(protocol, alphabet, budget) {}

  std::vector<BranchState> build() && {
    const Exploration packed = explore_packed();
    const Exploration subsets = explore_subsets(packed.graph);
    const Partition classes = equivalent_states(subsets.graph);
    if (classes.class_count * labels_.size() > max_branch_table) refuse();

    std::vector<BranchState> states;
    for (const StateId id : subsets.graph.states()) {
      if (index(classes.class_of[id]) < states.size()) continue;
      BranchState& state =
          states.emplace_back(BranchState{text_of(subsets.states[index(id)], packed),
                                          system_.ending(subsets.graph.finality(id)),
                                          {}});
      for (const Edge edge : subsets.graph.edges(id)) {
        const auto [message, action] = labels_[sorted_[index(edge.label)]];
        state.transitions.push_back({message, action, index(classes.class_of[edge.target])});
      }
    }
    return states;
  }

 private:
  using Step = std::pair<MessageId, ActionId>;

  [[noreturn]] static void refuse() {
    throw TooLarge(
        concat("a branch of this `each` has more than ", with_commas(max_branch_states),
               " states, or its states times its distinct steps exceed ",
               with_commas(max_branch_table)),
        "count with a `let` instead of a repetition, or put fewer branches in its forks");
  }

  static Exploration explore_within_limit(TransitionSystem& system) try {
    return explore(system, Budget{max_branch_states});
  } catch (const TooLarge&) {
    refuse();
  }

  GuardId finality_of(ExprId ending) {
    return ending == ExprId::no ? GuardId::never : system_.finality_of(ending);
  }

  /// Explores the type's own states, and numbers the labels as it meets them.
  Exploration explore_packed() {
    std::map<Step, LabelId> numbers;
    const auto expand = [&](Words state, Successors& out) {
      const Front front = system_.front(state);
      for (const Offer& offer : front.offers) {
        const auto [entry, is_new] =
            numbers.try_emplace({offer.message, offer.action}, id_at<LabelId>(labels_.size()));
        if (is_new) labels_.push_back(entry->first);
        out.add(entry->second, Words(offer.target));
      }
      return finality_of(front.ending.value_or(ExprId::no));
    };
    FunctionSystem labelled({system_.width(), system_.initial(), "", {}, system_.least_states()},
                            expand);
    return explore_within_limit(labelled);
  }

  /// The subset construction. Equal labels have equal effects, so the members of a subset agree on
  /// the variables. A label of the result is a position in `sorted_`.
  Exploration explore_subsets(const Automaton& graph) {
    sorted_.resize(labels_.size());
    std::iota(sorted_.begin(), sorted_.end(), 0U);
    std::ranges::stable_sort(sorted_, {},
                             [&](std::uint32_t label) { return labels_[label].first; });
    std::vector<LabelId> position(sorted_.size());
    for (std::size_t i = 0; i < sorted_.size(); ++i) position[sorted_[i]] = id_at<LabelId>(i);

    std::size_t edges_read = 0;
    const auto expand = [&](Words members, Successors& out) {
      std::map<LabelId, std::vector<Word>> targets;
      std::vector<ExprId> endings;
      for (const Word member : members) {
        endings.push_back(system_.ending(graph.finality(id_at<StateId>(member))));
        for (const Edge edge : graph.edges(id_at<StateId>(member))) {
          if (++edges_read > 4 * max_branch_table) refuse();
          targets[position[index(edge.label)]].push_back(index(edge.target));
        }
      }
      for (auto& [label, set] : targets) out.add(label, Words(sorted_set(std::move(set))));
      return finality_of(system_.protocol().expressions.any(sorted_set(std::move(endings))));
    };
    FunctionSystem subsets({WordTable::any_width, {0}, ""}, expand);
    return explore_within_limit(subsets);
  }

  std::string text_of(Words members, const Exploration& packed) const {
    constexpr std::size_t length = 200;
    std::string text;
    for (const Word member : members) {
      if (text.size() > length) return text + " + ...";
      const std::string own =
          describe_type(system_, packed.states[static_cast<std::uint32_t>(member)], length);
      text += concat(text.empty() ? "" : " + ", members.size() > 1 ? concat("(", own, ")") : own);
    }
    return text;
  }

  PackedSystem system_;
  std::vector<Step> labels_;
  /// The positions in `labels_`, in the order of their messages.
  std::vector<std::uint32_t> sorted_;
};

}  // namespace

std::vector<BranchState> build_branch_automaton(const Protocol& protocol, const Alphabet& alphabet,
                                                const Budget& budget) {
  return BranchAutomatonBuilder(protocol, alphabet, budget).build();
}

std::vector<bool> live_states(const Expressions& expressions,
                              const std::vector<BranchState>& states, ExprId variable) {
  std::map<ActionId, bool> reads;
  Digraph kept_from(states.size());
  std::vector<std::uint32_t> readers;
  for (std::uint32_t from = 0; from < states.size(); ++from) {
    if (expressions.leaves(states[from].ending).contains(variable)) readers.push_back(from);
    for (const BranchState::Transition& step : states[from].transitions) {
      const auto [entry, is_new] = reads.try_emplace(step.action);
      if (is_new) entry->second = expressions.leaves(step.action).contains(variable);
      if (entry->second) readers.push_back(from);
      if (!std::ranges::binary_search(expressions[step.action].assignments,
                                      id_at<VariableId>(expressions[variable].number), {},
                                      &Assignment::variable))
        kept_from[step.target].push_back(from);
    }
  }
  return reached_nodes(kept_from, std::move(readers));
}

}  // namespace gtc
