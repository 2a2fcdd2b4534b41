#include "compiler/checks/assertions.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>
#include <utility>

#include "compiler/automata/explore.h"
#include "compiler/branches/describe.h"
#include "compiler/checks/observer.h"
#include "compiler/checks/recursion.h"
#include "compiler/checks/replay.h"
#include "compiler/checks/unlocked.h"
#include "compiler/data/backward_reachability.h"
#include "compiler/data/cone_of_influence.h"
#include "compiler/model/matching.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

// Note [Assertions]
//
// Every assertion is checked by a search. An Observer runs beside the protocol's automaton, and the
// search looks for a state in which the observer accepts and a goal holds. For `possible`, such a
// state proves the assertion. For `never` and `before`, it is the counterexample.
//
// The other three kinds say that something stays reachable: the answer to a request, a given
// message, or the end. Their counterexample is a trap: a state from which that target is out of
// reach. Backward reachability gives the values with which each state can reach the target, and the
// search looks for a run that ends outside them.
//
// With data, backward reachability may never finish: before a counter's bound, each round adds one
// more value. So the check does not wait for it, but alternates a few rounds with a search. If no
// run ends outside the values found so far, the assertion holds. If one does, a forward search from
// its end decides whether it is really trapped. If it is not, the check goes on with twice as many
// rounds.
//
// It starts from the states that are bound to reach the target: every path from them does. If no
// run gets stuck, their values do not matter. So a long sequence needs no round at all.

/// Returns an observer for each of these patterns of `never` assertions.
std::map<TermId, Observer> pattern_observers(const PackedSystem& system,
                                             const std::vector<TermId>& patterns,
                                             const Budget& budget) {
  if (patterns.empty()) return {};
  Protocol unlocked = without_locks(system.protocol());
  std::map<TermId, Observer> observers;
  for (const TermId pattern : patterns) {
    unlocked.main = pattern;
    PackedSystem own(unlocked, system.alphabet(), budget);
    observers.emplace(pattern, Observer::matching(own, budget));
  }
  // The observers refer to expressions that were added to the copy. Existing ids are unchanged.
  system.protocol().expressions = std::move(unlocked.expressions);
  return observers;
}

/// Checks assertions against one graph. See Note [Assertions].
class AssertionChecker {
 public:
  AssertionChecker(Conditions& conditions, std::map<TermId, Observer> patterns,
                   const Automaton& graph, ExprId known, const Budget& budget,
                   const AssertionView* view = nullptr)
      : patterns_(std::move(patterns)),
        conditions_(conditions),
        system_(conditions.system),
        protocol_(conditions.protocol),
        view_(view),
        graph_(graph),
        known_(known),
        budget_(budget) {}

  /// Returns the fault if the assertion fails. Throws Undecided.
  std::optional<Fault> check(const Assertion& assertion) {
    conditions_.solver.renew();
    first_ = occurrences_of(system_, assertion.first);
    second_ = occurrences_of(system_, assertion.second);
    needs_solver_ = system_.has_data() ||
                    llvm::any_of(llvm::concat<const MessageId>(assertion.first, assertion.second),
                                 [&](MessageId id) { return has_where(protocol_, id); });
    const std::string a = shortened(any_of_text(protocol_, assertion.first), 80);
    const std::string b = shortened(any_of_text(protocol_, assertion.second), 80);
    switch (assertion.kind) {
      case Assertion::Kind::possible:
        return check_possible(a);
      case Assertion::Kind::never:
        return check_never(assertion.pattern.value());
      case Assertion::Kind::before:
        return check_before(a, b);
      case Assertion::Kind::leads_to:
        return check_leads_to(a, b);
      case Assertion::Kind::always_possible:
        return check_always_possible(a);
      case Assertion::Kind::terminates:
        break;
    }
    return check_terminates();
  }

 private:
  using Goal = ObservedSystem::Goal;

  /// A run that a search found.
  struct FoundRun {
    /// The run, in the labels and states of the graph. The error has no message yet.
    Fault fault;
    /// The values of the variables at the end of the run.
    Literals values = {};
  };

  static ExprId anywhere(StateId /*state*/) { return ExprId::yes; }
  ExprId ending(StateId state) const { return system_.ending(graph_.finality(state)); }

  /// Whether the graph has data, and is that of the protocol itself.
  bool has_plain_data() const { return view_ == nullptr && system_.has_data(); }
  /// All the assertions share what this finds out about the graph.
  Reachability& reachability() {
    return reachability_ ? *reachability_ : reachability_.emplace(conditions_, graph_, known_);
  }

  bool holds(ExprId condition, const FoundRun& at) const {
    return Evaluator(protocol_.expressions, to_values(at.values)).holds(condition);
  }

  std::optional<Fault> check_possible(const std::string& a) {
    const auto counts = [&](StateId state) {
      return protocol_.expressions.literal(view_ == nullptr || view_->counts(state));
    };
    const auto can_take_it = [&](StateId state) { return can_take(state, &first_); };
    if (has_plain_data() ? reachability().can_reach(can_take_it)
                         : can_reach(viewed(Observer::awaiting(first_)), counts))
      return std::nullopt;
    return Fault{{.code = Code::assertion,
                  .message = concat("no allowed trace contains ", a),
                  .help = "see whether `main` has it, and whether a lock, a condition or an "
                          "endless loop stands before it"}};
  }

  std::optional<Fault> check_never(TermId pattern) {
    return explain(
        find(patterns_.at(pattern), anywhere),
        concat("there has been a match of ", ticked(TypeWriter(protocol_, 60).term(pattern).text)),
        "this completes it", "its events need not be adjacent, so look at the whole trace");
  }

  std::optional<Fault> check_before(const std::string& a, const std::string& b) {
    return explain(find(Observer::awaiting(second_, first_), anywhere),
                   concat(b, " has come with no ", a, " before it"), "it comes here",
                   "put the two in sequence, or make one wait for the other with a `constraint`");
  }

  std::optional<Fault> check_leads_to(const std::string& a, const std::string& b) {
    std::optional<FoundRun> found =
        find_trap(Observer::awaiting(first_, Occurrences(), second_), &second_, anywhere,
                  [&](StateId state) { return ending(state); });
    if (found && holds(ending(*found->fault.state), *found)) {
      return explain(std::move(found), concat("the protocol can end with no ", b, " since ", a),
                     "it can end after this",
                     "add the answer to this path, or name with `or` what else may settle it");
    }
    return explain_trap(std::move(found), concat(b, " can no longer follow ", a));
  }

  std::optional<Fault> check_always_possible(const std::string& a) {
    return explain_trap(find_trap(Observer::idle(), &first_,
                                  [&](StateId state) { return can_take(state, nullptr); }),
                        concat(a, " can no longer happen, though the protocol goes on"));
  }

  std::optional<Fault> check_terminates() {
    return explain_trap(find_trap(Observer::idle(), nullptr, anywhere),
                        "the protocol can no longer end");
  }

  /// The condition under which `state` can take one of `events`, or any event if that is null.
  ExprId can_take(StateId state, const Occurrences* events) {
    llvm::SmallVector<ExprId> ways;
    for (const Edge edge : graph_.edges(state)) {
      const Label label = conditions_.label(edge.label);
      ExprId match = events != nullptr ? events->lookup(index(label.symbol)) : ExprId::yes;
      if (match == ExprId::no) continue;
      if (view_ != nullptr) match = view_->on_event(match, state);
      if (!needs_solver_) return ExprId::yes;
      const ExprId both = protocol_.expressions.all({conditions_.of(label), match});
      ways.push_back(system_.has_data()
                         ? conditions_.for_some_event(both)
                         : protocol_.expressions.literal(conditions_.solver.is_satisfiable(both)));
    }
    return ways.empty() ? ExprId::no : protocol_.expressions.any(ways);
  }

  Observer viewed(Observer observer) const {
    if (view_ == nullptr) return observer;
    for (Observer::State& state : observer.states) {
      for (Observer::Move& move : state.moves)
        move.condition = view_->on_event(move.condition, Automaton::initial);
      for (auto& [symbol, condition] : state.forbidden)
        condition = view_->on_event(condition, Automaton::initial);
      state.ending = view_->at_end(state.ending);
    }
    return observer;
  }

  std::optional<FoundRun> find_in_view(const Observer& observer, Goal goal) {
    const auto counting = [&](StateId state) {
      return view_->counts(state) ? goal(state) : ExprId::no;
    };
    ObservedSystem observed(system_, graph_, observer, counting);
    const Exploration product =
        explore(observed, {std::max(budget_.max_states, default_max_states)});
    const auto accepts = [&](StateId state) {
      return system_.ending(product.graph.finality(state));
    };
    if (is_out_of_reach(conditions_, product.graph, known_, accepts)) return std::nullopt;
    if (!view_->fault_after)
      return FoundRun{{{.code = Code::assertion, .trace = std::vector<std::string>()}}};
    std::optional<Run> run = Reachability(conditions_, product.graph, known_).find(accepts);
    if (!run) return std::nullopt;
    for (auto& [edge, parts] : run->steps) {
      edge = {observed.original_label(edge.label),
              ObservedSystem::state_of_graph(product.states[index(edge.target)])};
    }
    FoundRun result{view_->fault_after(*run), run->end};
    result.fault.state = run->last();
    return result;
  }

  /// Returns a run after which the observer accepts and `goal` holds.
  std::optional<FoundRun> find(const Observer& observer, Goal goal) {
    if (view_ != nullptr) return find_in_view(viewed(observer), goal);
    ObservedSystem observed(system_, graph_, observer, goal);
    if (!needs_solver_) {
      const std::optional<Found> found = search(observed, budget_);
      if (!found) return std::nullopt;
      FoundRun result{{{.code = Code::assertion, .trace = describe_trace(system_, found->trace)},
                       found->trace,
                       ObservedSystem::state_of_graph(found->state)}};
      add_events(found->trace, result.fault.counterexample.emplace());
      return result;
    }
    observed.prune_by(
        [&](Label label) { return conditions_.solver.is_satisfiable(conditions_.of(label)); });
    const Exploration product = explore(observed, budget_);
    const std::optional<Run> run =
        Reachability(conditions_, product.graph, known_).find([&](StateId state) {
          return system_.ending(product.graph.finality(state));
        });
    if (!run) return std::nullopt;
    FoundRun result{fault_after(conditions_, Code::assertion, *run), run->end};
    for (LabelId& label : result.fault.trace) label = observed.original_label(label);
    result.fault.state = ObservedSystem::state_of_graph(product.states[index(run->last())]);
    return result;
  }

  /// Whether find() would succeed. With `from`, the search starts at the end of that run.
  bool can_reach(const Observer& observer, Goal goal, const FoundRun* from = nullptr) {
    ObservedSystem observed(system_, graph_, observer, goal,
                            from != nullptr ? *from->fault.state : Automaton::initial);
    if (!needs_solver_) return search(observed, budget_).has_value();
    const Automaton product = explore(observed, budget_).graph;
    return Reachability(
               conditions_, product, known_,
               from != nullptr ? std::optional(has_values(protocol_, from->values)) : std::nullopt)
        .can_reach([&](StateId state) { return system_.ending(product.finality(state)); });
  }

  /// The states that reach `wanted` by steps that all values allow. The copies of a branch make
  /// many such states, and finding them first saves the solver most of its work.
  IdVector<StateId, bool> surely_leading_to(Goal wanted) {
    if (view_ == nullptr) return IdVector<StateId, bool>(graph_.state_count());
    IdVector<LabelId, std::optional<bool>> is_free(system_.labels().size());
    return Predecessors(graph_,
                        [&](Edge edge) {
                          std::optional<bool>& own = is_free[edge.label];
                          if (!own)
                            own = conditions_.enabled(conditions_.label(edge.label)) == ExprId::yes;
                          return *own;
                        })
        .leading_to([&](StateId state) { return wanted(state) == ExprId::yes; });
  }

  /// Whether no run comes to a state in which it can neither go on nor end, as far as is proved.
  bool is_never_stuck() {
    if (is_never_stuck_) return *is_never_stuck_;
    Expressions& expressions = protocol_.expressions;
    is_never_stuck_ = false;
    conditions_.solver.try_within_half([&] {
      is_never_stuck_ = !reachability().can_reach([&](StateId state) {
        return expressions.negation(expressions.any({ending(state), can_take(state, nullptr)}));
      });
    });
    conditions_.solver.renew();
    return *is_never_stuck_;
  }

  /// The states from which a run must come to an event of `target`, or if that is null, to its end.
  IdVector<StateId, bool> bound_to_reach(const Occurrences* target) {
    IdVector<StateId, bool> is_bound(graph_.state_count());
    if (!is_never_stuck()) return is_bound;
    const auto may_miss = [&](Edge edge) {
      const Label label = conditions_.label(edge.label);
      const ExprId match = target != nullptr ? target->lookup(index(label.symbol)) : ExprId::no;
      return match == ExprId::no || !conditions_.solver.entails(conditions_.of(label), match);
    };
    // For each state, its ways that are not yet known to lead there.
    IdVector<StateId, std::ptrdiff_t> in_doubt;
    std::vector<StateId> work;
    for (const StateId state : graph_.states()) {
      const bool may_end_short = target != nullptr && graph_.is_final(state);
      in_doubt.add(llvm::count_if(graph_.edges(state), may_miss) + (may_end_short ? 1 : 0));
      if (in_doubt[state] == 0) work.push_back(state);
    }
    for (const Predecessors sources(graph_, may_miss); !work.empty();) {
      const StateId state = work.back();
      work.pop_back();
      is_bound[state] = true;
      for (const StateId source : sources.of(state)) {
        if (--in_doubt[source] == 0) work.push_back(source);
      }
    }
    return is_bound;
  }

  /// Returns a run after which the observer accepts, and either `fails` holds, or `matters` holds
  /// and the `target` is out of reach. A null target stands for the end.
  std::optional<FoundRun> find_trap(const Observer& observer, const Occurrences* target,
                                    Goal matters, Goal fails = nullptr) {
    Expressions& expressions = protocol_.expressions;
    if (!predecessors_) predecessors_.emplace(graph_);
    const auto wanted = [&](StateId state) {
      return target != nullptr ? can_take(state, target) : ending(state);
    };
    IdVector<StateId, bool> is_sure = surely_leading_to(wanted);
    if (has_plain_data()) {
      const IdVector<StateId, bool> is_bound = bound_to_reach(target);
      for (const StateId state : graph_.states())
        is_sure[state] = is_sure[state] || is_bound[state];
    }
    BackwardReachability reaching(conditions_, graph_, *predecessors_, known_, [&](StateId state) {
      return is_sure[state] ? ExprId::yes : wanted(state);
    });
    const auto failure = [&](StateId state) { return fails ? fails(state) : ExprId::no; };
    const auto is_suspect = [&](StateId state) {
      if (reaching.of(state) == ExprId::yes) return failure(state);
      return expressions.any(
          {failure(state),
           expressions.all({matters(state), expressions.negation(reaching.of(state))})});
    };
    for (std::size_t rounds = 4;; rounds *= 2) {
      for (std::size_t round = 0; round < rounds && !reaching.is_settled(); ++round)
        reaching.grow();
      std::optional<FoundRun> found = find(observer, is_suspect);
      if (!found || reaching.is_settled() || holds(failure(*found->fault.state), *found) ||
          !can_reach(Observer::idle(), wanted, &*found))
        return found;
    }
  }

  void add_events(const Trace& trace, Counterexample& run) const {
    for (const LabelId label : trace) run.events.push_back({conditions_.label(label).symbol});
  }

  /// Completes the error of a run, if one was found. `last` labels the place of its last event.
  std::optional<Fault> explain(std::optional<FoundRun> found, const std::string& what,
                               const char* last, const char* help) const {
    if (!found) return std::nullopt;
    Fault fault = std::move(found->fault);
    fault.error.message = concat(moment(*fault.error.trace), ", ", what);
    fault.error.help = help;
    if (fault.trace.empty()) return fault;
    if (const std::optional<Span> place =
            place_of(system_, {fault.trace.begin(), fault.trace.end() - 1},
                     conditions_.label(fault.trace.back()).symbol, budget_))
      fault.error.marks.push_back({*place, last});
    return fault;
  }

  std::optional<Fault> explain_trap(std::optional<FoundRun> found, const std::string& what) {
    std::optional<Fault> fault =
        explain(std::move(found), what, "there is no way back after this",
                "add a way out of what follows, or keep the protocol from getting there");
    if (fault && !system_.has_data()) add_lasso(*fault);
    return fault;
  }

  /// Returns a shortest trace between two states. There must be one.
  Trace shortest_trace(StateId from, StateId to) {
    const Observer idle = Observer::idle();
    const auto is_there = [&](StateId state) { return state == to ? ExprId::yes : ExprId::no; };
    ObservedSystem observed(system_, graph_, idle, is_there, from);
    return search(observed, budget_).value().trace;
  }

  /// Extends the fault by a path to a cycle and one turn of it, to show how the protocol goes on
  /// for ever. Every state after a trap is a trap too, so any walk will do. Adds nothing if the
  /// walk comes to a state without edges.
  void add_lasso(Fault& fault) {
    IdVector<StateId, bool> seen(graph_.state_count());
    StateId on_cycle = *fault.state;
    for (; !seen[on_cycle]; on_cycle = graph_.edges(on_cycle).front().target) {
      if (graph_.edges(on_cycle).empty()) return;
      seen[on_cycle] = true;
    }
    const Edge first_edge = graph_.edges(on_cycle).front();
    Trace cycle = shortest_trace(first_edge.target, on_cycle);
    cycle.insert(cycle.begin(), first_edge.label);
    fault.lasso = shortest_trace(*fault.state, on_cycle);
    fault.error.lead_in = describe_trace(system_, fault.lasso);
    fault.error.cycle = describe_trace(system_, cycle);
    llvm::append_range(fault.lasso, cycle);
    add_events(fault.lasso, *fault.counterexample);
  }

  std::map<TermId, Observer> patterns_;
  Conditions& conditions_;
  PackedSystem& system_;
  const Protocol& protocol_;
  const AssertionView* view_;
  const Automaton& graph_;
  ExprId known_;
  const Budget& budget_;
  std::optional<Predecessors> predecessors_;
  std::optional<Reachability> reachability_;
  std::optional<bool> is_never_stuck_;
  /// The events of the two sets of messages that the current assertion names.
  Occurrences first_;
  Occurrences second_;
  /// True if the protocol has data, or the current assertion names a message with a `where`. The
  /// second can be so without the first, if no type uses that message.
  bool needs_solver_ = false;
};

}  // namespace

void check_pattern_recursion(const Protocol& protocol, Diagnostics& diagnostics) {
  const std::vector<TermId> patterns = patterns_of(protocol);
  if (patterns.empty()) return;
  Protocol watched = protocol;
  watched.main = watched.terms.add({Term::Kind::choice, {}, {patterns.begin(), patterns.end()}});
  if (check_contractive(watched, diagnostics).empty()) check_bounded(watched, diagnostics);
}

void warn_of_vacuous_assertions(const Protocol& protocol, const Alphabet& alphabet,
                                Diagnostics& diagnostics) {
  if (protocol.assertions.empty()) return;
  const IdVector<MessageId, bool> reached = reached_messages(protocol);
  std::set<MessageId> seen;
  const auto check = [&](MessageId message, Span use) {
    const auto can_happen = [&](SymbolId symbol) {
      return llvm::any_of(alphabet.symbols[symbol].messages,
                          [&](MessageId each) { return reached[each]; });
    };
    if (!seen.insert(message).second || llvm::any_of(alphabet.symbols_of[message], can_happen))
      return;
    diagnostics.report(
        {.code = Code::unused,
         .message = concat("no event of `main` matches ", protocol.messages[message].name,
                           ", so asserting of it says little"),
         .marks = {{use}},
         .note = "it is " + describe_message(protocol, message),
         .help = "check its label and its roles"});
  };
  for (const Assertion& assertion : protocol.assertions) {
    for (const MessageId message : llvm::concat<const MessageId>(assertion.first, assertion.second))
      check(message, assertion.span);
  }
  const IdVector<TermId, bool> watched = reached_terms(protocol, patterns_of(protocol));
  for (const TermId id : protocol.terms.ids()) {
    if (watched[id] && protocol.terms[id].kind == Term::Kind::message)
      check(protocol.terms[id].message, protocol.terms[id].span);
  }
}

std::optional<Fault> check_assertions(PackedSystem& system, const Automaton& automaton,
                                      ExprId known, const Budget& budget,
                                      Diagnostics& diagnostics) {
  auto patterns = pattern_observers(system, patterns_of(system.protocol()), budget);
  Conditions conditions(system, budget);
  AssertionChecker checker(conditions, std::move(patterns), automaton, known, budget);
  std::optional<Fault> first;
  for (const Assertion& assertion : system.protocol().assertions) {
    try {
      std::optional<Fault> fault = checker.check(assertion);
      if (!fault) continue;
      fault->error.marks.insert(fault->error.marks.begin(), {assertion.span});
      diagnostics.report(fault->error);
      if (!first && fault->counterexample) first = std::move(fault);
    } catch (const Undecided& why) {
      diagnostics.report(why.explain("this assertion", assertion.span));
    } catch (const TooLarge& limit) {
      throw TooLarge(limit.what(), limit.diagnostic().help, {{assertion.span}});
    }
  }
  return first;
}

std::optional<Fault> check_assertion(Conditions& conditions, const Automaton& graph, ExprId known,
                                     const Assertion& assertion, const AssertionView& view,
                                     const Budget& budget) {
  std::map<TermId, Observer> patterns;
  if (assertion.pattern)
    patterns = pattern_observers(conditions.system, {*assertion.pattern}, budget);
  return AssertionChecker(conditions, std::move(patterns), graph, known, budget, &view)
      .check(assertion);
}

std::optional<Fault> refute_assertion(PackedSystem& system, const Automaton& part,
                                      const Budget& budget) try {
  auto patterns = pattern_observers(system, patterns_of(system.protocol()), budget);
  Conditions conditions(system, budget);
  AssertionChecker checker(conditions, std::move(patterns), part, ExprId::yes, budget);
  for (const Assertion& assertion : system.protocol().assertions) {
    if (assertion.kind != Assertion::Kind::never && assertion.kind != Assertion::Kind::before)
      continue;
    if (std::optional<Fault> fault = checker.check(assertion)) {
      fault->error.marks.insert(fault->error.marks.begin(), {assertion.span});
      return fault;
    }
  }
  return std::nullopt;
} catch (const Undecided&) {
  return std::nullopt;
}

}  // namespace gtc
