// The trial of Note [Comparing with data].
#include <llvm/ADT/STLExtras.h>

#include <deque>
#include <set>

#include "compiler/compare/pairing.h"
#include "compiler/dfa/trial_events.h"

namespace gtc {
namespace {

/// For each million of the solver's effort: the steps of a search in all orders, and of repeating.
constexpr std::size_t steps_for_each_effort = 30'000;
/// A first round of repeating is short, so that one endless event does not take all the steps.
constexpr std::array<std::int64_t, 2> most_repeats{130, 70'000};

class Trial {
 public:
  Trial(const Pairing& pairing, std::size_t size, const Budget& budget)
      : pairing_(pairing),
        specs_{ConcreteSpec(pairing.spec(0), ConcreteSpec::Deadlines::followed),
               ConcreteSpec(pairing.spec(1), ConcreteSpec::Deadlines::followed)},
        events_(pairing.specs(), pairing.joint(), size),
        most_steps_(steps_for_each_effort * budget.max_effort) {
    const auto first = specs_[0].start(inputs_, budget);
    const auto second = specs_[1].start(inputs_, budget);
    if (first && second) nodes_.push_back({{*first, *second}});
  }

  /// Tries the events in all orders, shortest first.
  std::optional<PairedRun> search() {
    WordTable seen(WordTable::any_width);
    if (!nodes_.empty()) test_state(0, nodes_[0], {});
    for (std::size_t at = 0; at < nodes_.size() && steps_ < most_steps_ && !found_; ++at) {
      for (const TrialEvent& event : events_.all()) {
        Node next{nodes_[at].states, at, &event, nodes_[at].has_waited};
        if (found_ || !step(at, next, {&event, 1})) continue;
        std::vector<Word> key{next.has_waited ? 1U : 0U};
        for (const std::size_t side : {0U, 1U}) specs_.at(side).encode(next.states.at(side), key);
        const std::size_t known = seen.size();
        if (seen.intern(Words(key)) == known) nodes_.push_back(std::move(next));
      }
    }
    return found_;
  }

  /// From the first few states that `search` has reached, repeats each event with new keys.
  std::optional<PairedRun> repeat() {
    for (const std::int64_t most : most_repeats) {
      std::set<std::tuple<StateId, StateId, const TrialEvent*>> tried;
      steps_ = 0;
      for (std::size_t at = 0; at < nodes_.size() && steps_ < most_steps_; ++at) {
        for (const TrialEvent& event : events_.all()) {
          const std::tuple key(nodes_[at].states[0].control, nodes_[at].states[1].control, &event);
          if (!found_ && steps_ < most_steps_ && !tried.contains(key) && repeat(at, event, most))
            tried.insert(key);
        }
      }
    }
    return found_;
  }

 private:
  using Result = ConcreteSpec::Result;

  struct Node {
    std::array<ConcreteSpec::State, 2> states;
    std::size_t parent = 0;
    const TrialEvent* event = nullptr;
    /// Whether a timeout has fired, so that the time is no longer 0.
    bool has_waited = false;
  };

  /// Returns whether both specs took the event more than once.
  bool repeat(std::size_t from, const TrialEvent& event, std::int64_t most) {
    Node node = nodes_[from];
    std::vector<TrialEvent> taken;
    for (std::int64_t number = 0; number < most; ++number) {
      std::optional<TrialEvent> next = events_.with_further_values(event, number);
      if (!next) break;
      taken.push_back(std::move(*next));
      const Literals variables = node.states[0].variables;
      if (!step(from, node, taken) || found_) break;
      const bool has_stood_still = variables == node.states[0].variables &&
                                   !node.states[0].collections && !node.states[1].collections;
      if (has_stood_still && number > 2) break;
    }
    return taken.size() > 2;
  }

  /// Steps `node` by the last of the events that follow the node `from`. Returns whether both specs
  /// take it, and notes any difference.
  bool step(std::size_t from, Node& node, llvm::ArrayRef<TrialEvent> events) {
    ++steps_;
    const TrialEvent& event = events.back();
    std::array results{Result::refused, Result::refused};
    const std::array before{node.states[0].control, node.states[1].control};
    for (const std::size_t side : {0U, 1U}) {
      if (event.samples[side])
        results.at(side) = specs_.at(side).step(node.states.at(side), *event.samples[side]);
    }
    const bool is_timeout =
        timer_of(pairing_.joint().protocol(), pairing_.joint().alphabet().symbols[event.symbol])
            .has_value();
    node.has_waited |= is_timeout;
    for (const std::size_t side : {0U, 1U}) {
      if (results.at(side) != Result::taken || results.at(1 - side) != Result::refused) continue;
      const bool is_own = side == pairing_.own;
      if (is_timeout || (is_own && pairing_.chooses(side, event.symbol)))
        note({is_own ? ExtraTrace::Kind::event : ExtraTrace::Kind::waiting,
              {},
              inputs_,
              before.at(1 - side)},
             side, from, events);
    }
    if (results != std::array{Result::taken, Result::taken}) return false;
    test_state(from, node, events);
    return true;
  }

  void test_state(std::size_t from, const Node& node, llvm::ArrayRef<TrialEvent> events) {
    Expressions& expressions = pairing_.spec(0).protocol().expressions;
    std::array<ExprId, 2> can_end{};
    std::array<ExprId, 2> may_choose{};
    bool may_time_out = node.has_waited;
    for (const std::size_t side : {0U, 1U}) {
      const ConcreteSpec::State& state = node.states.at(side);
      can_end.at(side) = expressions.literal(specs_.at(side).can_end(state));
      for (const Edge edge : pairing_.spec(side).automaton().edges(state.control)) {
        const bool is_timeout = pairing_.timeout_of(side, edge.label).has_value();
        const bool is_chosen =
            pairing_.keeps_role() &&
            pairing_.chooses_some(side, pairing_.spec(side).labels()[edge.label].symbol);
        if ((!is_timeout && !is_chosen) || !specs_.at(side).may_take(state, edge.label)) continue;
        may_time_out |= is_timeout;
        may_choose.at(side) = ExprId::yes;
      }
    }
    PairedRun run{ExtraTrace::Kind::ending, {}, inputs_, node.states.at(pairing_.other).control};
    if (pairing_.ending_differs(expressions, can_end, may_choose) == ExprId::no) {
      const std::optional<TimerId> missed = may_time_out ? std::nullopt : missed_first(node);
      if (!missed) return;
      run.kind = ExtraTrace::Kind::delay;
      run.missed = *missed;
    }
    note(std::move(run), pairing_.own, from, events);
  }

  /// A deadline that `own` must meet, and that runs out before all of its own.
  std::optional<TimerId> missed_first(const Node& node) const {
    ConcreteSpec::Tick first = gt::detail::unarmed;
    std::optional<TimerId> missed;
    for (const std::size_t side : {pairing_.own, pairing_.other}) {
      const auto& timers = pairing_.spec(side).protocol().timers;
      for (const TimerId id : timers.ids()) {
        if (timers[id].timeout || (side == pairing_.other && !pairing_.must_meet(timers[id])))
          continue;
        const ConcreteSpec::Tick due = specs_.at(side).due(node.states.at(side), id);
        if (due < first && side == pairing_.other) missed = id;
        first = std::min(first, due);
      }
    }
    return missed;
  }

  /// Keeps the first difference, with the labels that `side` has for its events.
  void note(PairedRun run, std::size_t side, std::size_t from, llvm::ArrayRef<TrialEvent> events) {
    if (found_) return;
    std::deque<const TrialEvent*> all;
    for (; from != 0; from = nodes_[from].parent) all.push_front(nodes_[from].event);
    for (const TrialEvent& each : events) all.push_back(&each);
    ConcreteSpec::State state = nodes_[0].states.at(side);
    for (const TrialEvent* event : all)
      specs_.at(side).step(state, event->samples[side].value(),
                           &run.steps.emplace_back(PairedRun::Step{event->example, {}}).label);
    found_ = std::move(run);
  }

  const Pairing& pairing_;
  std::array<ConcreteSpec, 2> specs_;
  TrialEvents events_;
  std::size_t most_steps_;
  InputValues inputs_;
  std::deque<Node> nodes_;
  std::size_t steps_ = 0;
  std::optional<PairedRun> found_;
};

}  // namespace

std::optional<PairedRun> search_by_trial(const Pairing& pairing, const Budget& budget) {
  for (std::size_t size = 1; size <= budget.set_size; ++size) {
    Trial trial(pairing, size, budget);
    std::optional<PairedRun> run = trial.search();
    if (!run && size == 1) run = trial.repeat();
    if (run) return run;
  }
  return std::nullopt;
}

}  // namespace gtc
