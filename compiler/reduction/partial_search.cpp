#include "compiler/reduction/partial_search.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "compiler/checks/assertions.h"
#include "compiler/checks/by_branches.h"
#include "compiler/checks/data_checks.h"
#include "compiler/checks/deadlock.h"
#include "compiler/checks/determinism.h"
#include "compiler/checks/recursion.h"
#include "compiler/checks/warnings.h"
#include "compiler/model/structure.h"
#include "compiler/reduction/known_steps.h"
#include "compiler/reduction/reduced_system.h"
#include "compiler/reduction/unrolled.h"

namespace gtc {
namespace {

constexpr const char* shorter_trace_note = "there may be a shorter trace";

/// See Note [Partial searches].
class PartialSearch {
 public:
  PartialSearch(PackedSystem& system, std::optional<MessageId> cut, const Budget& budget,
                Diagnostics& diagnostics)
      : system_(system),
        facts_(system),
        steps_(system, cut),
        work_(8 * std::clamp(budget.max_states, max_quick_states / 20, max_quick_states)),
        diagnostics_(diagnostics) {
    budget_.max_effort = budget.max_effort;
  }

  std::optional<Fault> run(const std::set<Code>& checks) {
    if (std::ranges::all_of(checks, [](Code code) { return code == Code::dead; }))
      return std::nullopt;
    std::optional<Fault> fault = system_.has_data() ? check_short_runs() : std::nullopt;
    if (fault) return fault;
    const Part nearest = explore_part(system_, work_);
    if (checks.contains(Code::nondeterministic)) fault = find_conflict_from(nearest);
    if (fault || system_.has_data()) return fault;
    if (checks.contains(Code::deadlock)) {
      fault = find_deadlock_in(nearest);
      if (!fault)
        search_aimed({Messages()}, [&](const Part& part) {
          fault = find_deadlock_in(part);
          return fault.has_value();
        });
      if (fault) return fault;
    }
    if (checks.contains(Code::bypass))
      warn_of_bypasses(system_, nearest.explored, budget_, diagnostics_);
    return checks.contains(Code::assertion) ? refute_assertions_from(nearest) : std::nullopt;
  }

 private:
  /// The result of explore_part(). Its first `expanded` states were expanded before the work ran
  /// out, and only among them does a lack of edges mean anything.
  struct Part {
    Exploration explored;
    std::size_t expanded;
    std::size_t work;
  };

  /// A trace after which a label seems to have several targets.
  struct Candidate {
    Trace trace;
    LabelId label;
  };

  /// The most traces that one part may suggest.
  static constexpr std::size_t most_suggestions = 100;

  /// Runs the checks for data on all the runs of up to `length` events. Throws TooLarge past
  /// `most_work`, or on meeting the cut of an unrolled protocol.
  ///
  /// A state is one of the protocol's, followed by a word for the length of the run so far. All
  /// targets of one state are thus cut off after equally many events, so any difference between
  /// them is also one in the whole protocol.
  std::optional<Fault> check_runs_up_to(std::size_t length, std::size_t most_work) {
    std::size_t work = 0;
    Successors all;
    std::vector<Word> longer;
    const auto expand = [&](Words state, Successors& out) {
      if (state.back() == length) return GuardId::never;
      const Words own = state.first(system_.width());
      all.clear();
      const GuardId finality = system_.expand(own, all);
      work += (1 + all.entries().size()) * (1 + (state.size() / 8));
      if (work > most_work || steps_.offers_cut(own))
        throw TooLarge("the runs of this length cannot all be listed", system_.remedy());
      for (const Successors::Entry& entry : all.entries()) {
        const Words target = all.target(entry);
        longer.assign(target.begin(), target.end());
        longer.push_back(state.back() + 1);
        out.add(entry.label, Words(longer));
      }
      return finality;
    };
    std::vector<Word> start = system_.initial();
    start.push_back(0);
    FunctionSystem runs({start.size(), start, system_.remedy()}, expand);
    return check_data_in_part(system_, runs, budget_, diagnostics_);
  }

  /// Runs the checks for data on ever longer runs, until those are too many or the solver gives up.
  std::optional<Fault> check_short_runs() try {
    constexpr std::size_t longest = 32;
    // Runs of two events can show a conflict at the start, and may use all the work. Longer runs
    // get less, since the solver's time grows with their length.
    constexpr std::size_t work_of_longer = 20'000;
    for (std::size_t length = 1; length <= longest;
         length += std::max<std::size_t>(length / 2, 1)) {
      const std::size_t most_work = length <= 2 ? work_ : std::min(work_, work_of_longer);
      if (std::optional<Fault> fault = check_runs_up_to(length, most_work)) return fault;
    }
    return std::nullopt;
  } catch (const TooLarge&) {
    return std::nullopt;
  } catch (const Undecided&) {
    return std::nullopt;
  }

  /// Explores the beginning of `whole`. It keeps only the certain steps, each under the plain label
  /// of its symbol. Once `work` is spent, the remaining states get no successors.
  Part explore_part(TransitionSystem& whole, std::size_t work) const {
    std::size_t left = work;
    std::size_t expanded = 0;
    Successors all;
    const auto expand = [&](Words state, Successors& out) {
      if (left == 0) return GuardId::never;
      try {
        all.clear();
        const GuardId finality = whole.expand(state, all);
        for (const Successors::Entry& entry : all.entries()) {
          const Label label = system_.labels()[entry.label];
          if (is_certain(system_, label))
            out.add(PackedSystem::label_of(label.symbol), all.target(entry));
        }
        // A reduced system has few successors, but it looks at every branch to choose them.
        left -= std::min(left, std::max(all.entries().size() * (1 + (state.size() / 8)),
                                        system_.tables().branches.size()));
        ++expanded;
        return finality;
      } catch (const TooLarge&) {
        left = 0;
        return GuardId::never;
      }
    };
    FunctionSystem truncated({whole.width(), whole.initial(), whole.remedy()}, expand);
    Exploration explored = explore(truncated, budget_);
    return {std::move(explored), expanded, work - left};
  }

  /// Explores a reduced system for each set of goals, until `is_done(part)`. The parts share one
  /// limit on work. An empty set of goals searches for dead ends.
  void search_aimed(const std::vector<Messages>& goals,
                    llvm::function_ref<bool(const Part&)> is_done) const {
    const BranchFacts facts(system_);  // new facts, to get a new limit on work
    ReducedSystem reduced(facts);
    std::size_t left = 5 * work_;
    for (std::size_t i = 0; i < goals.size() && left > 0; ++i) {
      reduced.aim_at(goals[i]);
      const Part part = explore_part(reduced, std::max(left / (goals.size() - i), work_ / 10));
      if (is_done(part)) return;
      left -= std::min(left, part.work);
    }
  }

  Fault report(Diagnostic error, const Trace& trace, std::size_t events_before) {
    if (events_before > 0) add_note(error, shorter_trace_note);
    diagnostics_.report(error);
    Fault fault = fault_with_trace(std::move(error), trace);
    // With data, a counterexample would need inputs that meet the assumptions, and none are known.
    if (system_.has_data()) fault.counterexample.reset();
    return fault;
  }

  /// Returns the places in a part where a contested symbol has several targets. One choice in a
  /// branch recurs with every state of the other branches, so it keeps only a few of the candidates
  /// whose targets differ in the same bits.
  static std::vector<Candidate> candidates_in(const Exploration& explored,
                                              const std::vector<SymbolId>& contested) {
    constexpr int most_alike = 2;
    std::vector<Candidate> candidates;
    std::map<std::vector<Word>, int> seen;
    for (const StateId state : explored.candidate_conflicts) {
      const Edges edges = explored.graph.edges(state);
      for (std::ptrdiff_t i = 1; i < std::ssize(edges) && candidates.size() < most_suggestions;
           ++i) {
        const LabelId label = edges[i].label;
        if (label != edges[i - 1].label ||
            !std::ranges::binary_search(contested, id_at<SymbolId>(index(label))))
          continue;
        std::vector<Word> choice{index(label)};
        for (const auto [first, second] : llvm::zip(explored.states[index(edges[i - 1].target)],
                                                    explored.states[index(edges[i].target)]))
          choice.insert(choice.end(), {first & ~second, second & ~first});
        if (++seen[choice] <= most_alike)
          candidates.push_back({trace_to(explored.graph, state), label});
      }
    }
    return candidates;
  }

  /// Follows a candidate in the whole system, and returns the conflict if it is certainly one.
  std::optional<Ambiguity> confirm(const Candidate& candidate, std::size_t most_pairs,
                                   std::size_t most_work) {
    using Strategy = KnownSteps::Strategy;
    for (const std::vector<Word>& source : steps_.follow(candidate.trace).states) {
      const StateSet all = steps_.next({source}, candidate.label).targets[candidate.label];
      const std::vector<std::vector<Word>> targets(all.begin(), all.end());
      for (std::size_t i = 1; i < targets.size() && steps_.work() <= most_work; ++i) {
        for (const Strategy strategy : {Strategy::nearest_in_branches, Strategy::deep}) {
          // Give each search half of the remaining work, so that a fruitless one leaves some.
          const std::size_t limit = std::midpoint(steps_.work(), most_work);
          if (std::optional<Difference> difference = steps_.find_difference(
                  facts_, targets[i - 1], targets[i], strategy, most_pairs, limit))
            return Ambiguity{steps_.labels_to(candidate.trace, source),
                             candidate.label,
                             source,
                             {targets[i - 1], targets[i]},
                             difference};
        }
      }
    }
    return std::nullopt;
  }

  std::optional<Fault> confirm_any(const std::vector<Candidate>& candidates, std::size_t most_pairs,
                                   std::size_t work) {
    const std::size_t most_work = steps_.work() + work;
    for (const Candidate& candidate : candidates) {
      if (steps_.work() > most_work) break;
      if (const std::optional<Ambiguity> found = confirm(candidate, most_pairs, most_work)) {
        Trace trace = candidate.trace;
        trace.push_back(candidate.label);
        return report(explain_ambiguity(system_, *found, budget_), trace, candidate.trace.size());
      }
    }
    return std::nullopt;
  }

  /// Looks for a conflict in `nearest`, and then in parts aimed at each contested symbol. Most
  /// differences show within a few events. So every candidate gets a brief search before any gets a
  /// long one, in which two equivalent targets could use up all the work.
  std::optional<Fault> find_conflict_from(const Part& nearest) {
    constexpr std::size_t few_pairs = 20;
    constexpr std::size_t many_pairs = 1000;
    const std::vector<SymbolId> contested = contested_symbols(system_);
    std::vector<Candidate> near = candidates_in(nearest.explored, contested);
    if (std::optional<Fault> fault = confirm_any(near, few_pairs, work_)) return fault;

    std::vector<Messages> goals;
    goals.reserve(contested.size());
    for (const SymbolId symbol : contested)
      goals.push_back(system_.alphabet().symbols[symbol].messages);
    std::vector<Candidate> aimed;
    if (nearest.expanded < nearest.explored.graph.state_count()) {
      search_aimed(goals, [&](const Part& part) {
        llvm::append_range(aimed, candidates_in(part.explored, contested));
        return aimed.size() >= 10 * most_suggestions;
      });
    }
    if (std::optional<Fault> fault = confirm_any(aimed, few_pairs, work_)) return fault;
    llvm::append_range(near, aimed);
    return confirm_any(near, many_pairs, 2 * work_);
  }

  /// Reports a dead end of `part` whose trace leads to nothing but dead ends in the whole system.
  std::optional<Fault> find_deadlock_in(const Part& part) {
    const Automaton& graph = part.explored.graph;
    const std::size_t most_work = steps_.work() + work_;
    std::size_t tries = 0;
    for (const StateId state : IdRange<StateId>(part.expanded)) {
      if (!graph.edges(state).empty() || graph.is_final(state)) continue;
      if (++tries > most_suggestions || steps_.work() > most_work) break;
      const Trace trace = trace_to(graph, state);
      const KnownSteps::Reached reached = steps_.follow(trace);
      const KnownSteps::Next next = steps_.next(reached.states);
      if (reached.is_all && next.targets.empty() && !next.may_end && !next.is_cut)
        return report(explain_deadlock(system_, trace, budget_), trace, trace.size());
    }
    return std::nullopt;
  }

  /// Returns, for each `never` and `before` assertion, the messages that can take the events which
  /// would break it.
  std::vector<Messages> assertion_goals() const {
    const Protocol& protocol = system_.protocol();
    std::vector<Messages> goals;
    for (const Assertion& assertion : protocol.assertions) {
      Messages named = assertion.kind == Assertion::Kind::before ? assertion.second : Messages();
      if (assertion.pattern) {
        const IdVector<TermId, bool> reached = reached_terms(protocol, {*assertion.pattern});
        for (const TermId id : protocol.terms.ids()) {
          if (reached[id] && protocol.terms[id].kind == Term::Kind::message)
            named.push_back(protocol.terms[id].message);
        }
      }
      Messages takers;
      for (const SymbolId symbol : system_.alphabet().symbols_of_any(named))
        llvm::append_range(takers, system_.alphabet().symbols[symbol].messages);
      if (!takers.empty()) goals.push_back(std::move(takers));
    }
    return goals;
  }

  std::optional<Fault> refute_assertions_from(const Part& nearest) {
    std::optional<Fault> fault;
    const auto refutes = [&](const Part& part) {
      fault = refute_assertion(system_, part.explored.graph, budget_);
      return fault.has_value();
    };
    if (!refutes(nearest)) search_aimed(assertion_goals(), refutes);
    if (!fault) return std::nullopt;
    if (fault->trace.size() > 1) add_note(fault->error, shorter_trace_note);
    diagnostics_.report(fault->error);
    return fault;
  }

  PackedSystem& system_;
  BranchFacts facts_;
  KnownSteps steps_;
  /// The work that one stage of the search may do, in successors. A low `--max-states` lowers it.
  std::size_t work_;
  /// The default budget with the user's `--max-effort`. The size of a part is limited by `work_`.
  Budget budget_;
  Diagnostics& diagnostics_;
};

}  // namespace

Fault fault_with_trace(Diagnostic error, const Trace& trace) {
  Counterexample run;
  for (const LabelId label : trace) run.events.push_back({id_at<SymbolId>(index(label))});
  return {.error = std::move(error), .trace = trace, .counterexample = std::move(run)};
}

std::optional<Fault> search_parts(PackedSystem& system, const std::set<Code>& checks,
                                  const Budget& budget, Diagnostics& diagnostics) try {
  return PartialSearch(system, std::nullopt, budget, diagnostics).run(checks);
} catch (const TooLarge&) {
  return std::nullopt;
}

std::optional<Fault> search_unrolled(const Protocol& protocol, const Alphabet& alphabet,
                                     const std::set<Code>& checks, const Budget& budget,
                                     Diagnostics& diagnostics) try {
  const Unrolled unrolled = unroll(protocol, alphabet);
  if (Diagnostics ignored; !check_bounded(unrolled.protocol, ignored).empty()) return std::nullopt;
  PackedSystem system(unrolled.protocol, unrolled.alphabet, budget);
  return PartialSearch(system, unrolled.cut, budget, diagnostics).run(checks);
} catch (const TooLarge&) {
  return std::nullopt;
}

}  // namespace gtc
