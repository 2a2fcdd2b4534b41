#include "compiler/instance/checks/blocking.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/checks/replay.h"
#include "compiler/data/cone_of_influence.h"
#include "compiler/instance/checks/later_values.h"
#include "compiler/instance/checks/run_text.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// What is next in one copy and those within it, or without a copy in the whole state. The others
/// have no part in it.
Front front_within(FiniteInstance& instance, Words state, const RunningCopy* copy) {
  const Copies& copies = instance.copies();
  Front front = instance.system().front(state);
  const auto is_elsewhere = [&](const auto& next) {
    const Origin origin = copies.origins[next.occurrence];
    return origin.kind == CopyKind::others ||
           (copy != nullptr && !copies.lies_within(origin.copy, copy->id));
  };
  std::erase_if(front.offers, is_elsewhere);
  std::erase_if(front.guards, is_elsewhere);
  if (copy == nullptr) return front;
  front.ending = ending_of(*copy, instance.system(), state);
  if (front.ending == ExprId::no && front.guards.empty()) front.ending.reset();
  return front;
}

/// `deadlock` if no values could unblock what has this front, and otherwise `stuck`.
Code code_for(const FiniteInstance& instance, const Front& front) {
  const bool is_open =
      front.ending || llvm::any_of(front.offers, [&](const Offer& offer) {
        return !offer.is_locked && !instance.copies().alphabet.symbols_of[offer.message].empty();
      });
  return is_open ? Code::stuck : Code::deadlock;
}

std::string why_blocked(FiniteInstance& instance, const InstanceRun& run, Words state,
                        const Offer& offer) {
  if (instance.system().store().is_unarmed(state, offer.message)) return "it is not armed";
  if (offer.is_locked) return "it is locked";
  const Action& action = instance.expressions()[instance.copies().as_written(offer.action)];
  const auto text = [&](ExprId id) { return ticked(to_text(instance.protocol(), id)); };
  for (const ExprId conjunct : instance.expressions().conjuncts(action.guard)) {
    if (!run.holds(conjunct)) return text(conjunct) + " does not hold";
  }
  return action.where == ExprId::yes ? "no event matches it"
                                     : "no event meets " + text(action.where);
}

/// Marks what is next, once for each place in the source. Returns the leaves that it reads.
std::set<ExprId> mark_front(FiniteInstance& instance, const InstanceRun& run, Words state,
                            Front front, std::vector<Mark>& marks) {
  constexpr std::size_t most_marks = 8;
  Expressions& expressions = instance.expressions();
  std::set<ExprId> leaves = expressions.leaves(front.ending.value_or(ExprId::no));
  const auto add = [&](Mark mark) {
    const auto is_there = [&](const Mark& each) { return each.span == mark.span; };
    if (marks.size() < most_marks && llvm::none_of(marks, is_there))
      marks.push_back(std::move(mark));
  };
  std::ranges::stable_sort(front.offers, {}, [&](const Offer& offer) {
    return instance.protocol().terms[offer.occurrence].span;
  });
  std::vector<Mark> locks;
  for (const Offer& offer : front.offers) {
    expressions.add_leaves(expressions.condition(instance.copies().as_written(offer.action)),
                           leaves);
    if (marks.size() == most_marks) continue;
    add({run.source_of(offer.occurrence).span,
         concat(instance.protocol().messages[offer.message].name, " is next, but ",
                why_blocked(instance, run, state, offer))});
    if (offer.is_locked)
      llvm::append_range(locks, lock_marks(instance.system().store(), state, offer.message));
  }
  for (const PendingGuard& guard : front.guards) {
    if (front.ending && run.holds(expressions.condition(guard.approach)) &&
        !run.holds(expressions.condition(guard.action)))
      add({run.source_of(guard.occurrence).span, "this does not hold"});
  }
  std::ranges::for_each(locks, add);
  return leaves;
}

Fault explain_blocked(FiniteInstance& instance, const InstanceGraph& graph, const Run& run,
                      const RunningCopy* copy) {
  const InstanceRun source_run(instance, graph, run);
  const Words state = graph.words_of(run.last());
  const Front front = front_within(instance, state, copy);
  Fault fault = source_run.fault(code_for(instance, front));
  Diagnostic& error = fault.error;
  const std::string held =
      source_run.describe(mark_front(instance, source_run, state, front, error.marks));
  const Protocol& source = instance.source();
  if (error.marks.empty()) {
    error.marks = {
        {source.terms[copy != nullptr ? instance.copies().copies[copy->id].each : source.main]
             .span}};
  }
  const std::string who =
      concat(moment(*error.trace), ", the ",
             copy != nullptr ? "branch for " + source_run.describe(copy->id) : "protocol");
  if (error.code == Code::deadlock) {
    error.message = who + " can neither continue nor end";
    error.help = "make what it waits for happen on this path too";
  } else {
    error.message = concat(who, " is stuck", held.empty() ? "" : " with ", held,
                           ": it cannot end, and no event meets a condition");
    error.help = concat("widen a condition, or add a branch for these values",
                        error.inputs.empty() ? "" : ", or rule these inputs out with `assume`");
  }
  if (copy != nullptr) add_note(error, "other keys may go on, but nothing can unblock this one");
  error.help += concat("; `allow ", name(error.code), ";` accepts it as it is");
  return fault;
}

/// The condition that no label can be taken and `ending` fails. The simplest are tried first, since
/// one that is always enabled saves eliminating the event from the rest.
ExprId takes_none(FiniteInstance& instance, std::vector<LabelId> labels, ExprId ending) {
  Conditions& conditions = instance.conditions();
  Expressions& expressions = instance.expressions();
  if (ending == ExprId::yes) return ExprId::no;
  std::ranges::sort(labels, {}, [&](LabelId id) {
    const Action& action = expressions[conditions.label(id).action];
    return std::pair(expressions[action.guard].size + expressions[action.where].size, id);
  });
  llvm::SmallVector<ExprId> ways{ending};
  for (const LabelId label : labels) {
    if (ways.back() != ExprId::yes) ways.push_back(conditions.enabled(conditions.label(label)));
  }
  return expressions.negation(expressions.any(ways));
}

/// A condition that holds if some real state that this one stands for is blocked.
///
/// Such a state has a branch that cannot end, which we may take to be tracked, or else all its
/// branches can end. Either way it has the steps of the tracked copies. It also has those of the
/// spare, unless conditions can use up the key's values.
ExprId may_be_blocked(FiniteInstance& instance, Words state, Code code) {
  Expressions& expressions = instance.expressions();
  const Front front = front_within(instance, state, nullptr);
  const bool has_read_key = llvm::is_contained(instance.facts().is_read, true);
  std::vector<LabelId> sure;
  if (code == Code::deadlock) return expressions.literal(code_for(instance, front) == code);
  for (const FiniteInstance::Step& step : instance.steps(front)) {
    if (has_read_key && instance.kind_of(step.occurrence) == CopyKind::spare) continue;
    const auto [symbol, action] = instance.conditions().label(step.label);
    const ExprId condition = expressions.condition(action);
    if (!reads_contents(expressions, condition))
      sure.push_back(instance.without_effects(symbol, condition));
  }
  const ExprId ending = front.ending.value_or(ExprId::no);
  return takes_none(
      instance, std::move(sure),
      reads_contents(expressions, ending) ? ExprId::no : instance.slots().scalar(ending));
}

std::optional<Fault> blocked_protocol_in(FiniteInstance& instance, Code code) {
  const InstanceGraph& graph = instance.graph(GraphKind::bounded);
  IdVector<StateId, ExprId> goals;
  for (const StateId state : graph.graph.states()) {
    std::vector<LabelId> labels;
    for (const Edge edge : graph.graph.edges(state)) labels.push_back(edge.label);
    const bool is_out = !graph.is_exact(state) || (code == Code::deadlock && !labels.empty());
    const ExprId ending =
        is_out ? ExprId::yes : instance.system().ending(graph.graph.finality(state));
    goals.add(takes_none(instance, std::move(labels), ending));
    if (goals[state] != ExprId::no &&
        code_for(instance, front_within(instance, graph.words_of(state), nullptr)) != code)
      goals[state] = ExprId::no;
  }
  const std::optional<Run> run =
      find_run(instance, graph, [&](StateId state) { return goals[state]; });
  if (!run) return std::nullopt;
  return explain_blocked(instance, graph, *run, nullptr);
}

/// Finds the branches of one instance that are blocked for good.
class BlockedBranches {
 public:
  BlockedBranches(FiniteInstance& instance, Code code)
      : instance_(instance),
        copies_(instance.copies()),
        expressions_(instance.expressions()),
        code_(code),
        later_(instance) {
    const IdVector<TermId, bool> reached = reached_terms(copies_.protocol);
    for (const TermId id : copies_.protocol.terms.ids()) {
      const Term& term = copies_.protocol.terms[id];
      if (reached[id] && term.kind == Term::Kind::message)
        takers_[term.message].insert(copies_.origins[id].copy);
    }
    std::vector<TermId> bodies;
    for (const Term& term : instance.source().terms) {
      if (term.kind == Term::Kind::catching) bodies.push_back(term.operands.front());
    }
    can_be_abandoned_ = reached_terms(instance.source(), std::move(bodies));
  }

  /// For each copy that can be blocked in the graph, the condition for that in each such state.
  std::map<CopyId, std::map<StateId, ExprId>> goals_in(const InstanceGraph& graph) {
    std::map<CopyId, std::map<StateId, ExprId>> goals;
    for (const StateId state : graph.graph.states()) {
      if (graph.level(state) == InstanceGraph::Level::out_of_bounds) continue;
      const Words words = graph.words_of(state);
      for (const RunningCopy& copy : running_copies(copies_, instance_.system(), words)) {
        if (copies_.copies[copy.id].kind != CopyKind::tracked || !has_started(copy, words))
          continue;
        if (const ExprId goal = is_blocked(copy, words); goal != ExprId::no)
          goals[copy.id][state] = goal;
      }
    }
    return goals;
  }

 private:
  ExprId is_blocked(const RunningCopy& copy, Words state) {
    if (can_be_abandoned_[copies_.copies[copy.id].each] ||
        ending_of(copy, instance_.system(), state) == ExprId::yes)
      return ExprId::no;
    const Front front = front_within(instance_, state, &copy);
    if (code_for(instance_, front) != code_) return ExprId::no;
    llvm::SmallVector<ExprId> ways{
        later_.may_come_to_hold(front.ending.value_or(ExprId::no), copy.id)};
    for (const Offer& offer : front.offers) {
      if (offer.is_locked && is_locked_for_good(offer.message, copy.id, state)) continue;
      for (const SymbolId symbol : copies_.alphabet.symbols_of[offer.message]) {
        if (ways.back() == ExprId::yes) return ExprId::no;
        ways.push_back(
            later_.may_come_to_hold(instance_.conditions().of({symbol, offer.action}), copy.id));
      }
    }
    return expressions_.negation(expressions_.any(ways));
  }

  bool is_locked_for_good(MessageId message, CopyId copy, Words state) {
    const Protocol& protocol = copies_.protocol;
    const ConstraintStore& store = instance_.system().store();
    const auto is_own = [&](MessageId id) {
      return llvm::all_of(takers_[id],
                          [&](CopyId each) { return copies_.lies_within(each, copy); });
    };
    if (store.is_unarmed(state, message) &&
        llvm::all_of(protocol.timers[*protocol.messages[message].timer].starts,
                     [&](MessageId start) { return is_armed_only_within(start, copy); }))
      return true;
    return llvm::any_of(store.constraints_on(message), [&](ConstraintId id) {
      const Constraint& constraint = protocol.constraints[id];
      return !store.holds(state, id, constraint.condition) &&
             llvm::all_of(constraint.awaited, is_own);
    });
  }

  /// Whether only this copy takes the events of `start` that have its values of the keys.
  bool is_armed_only_within(MessageId start, CopyId copy) const {
    const auto& symbols_of = copies_.alphabet.symbols_of;
    const TermId each = copies_.copies[copy].each;
    const auto is_in_same_each = [&](CopyId id) {
      while (id != CopyId::outside && copies_.copies[id].each != each)
        id = copies_.copies[id].outer;
      return id != CopyId::outside;
    };
    const Message& arming = copies_.protocol.messages[start];
    const auto has_same_places = [&](MessageId id) {
      return llvm::all_of(copies_.numbers_of(copy), [&](const auto& entry) {
        const Mention* own = mention_of(arming, entry.first);
        const Mention* other = mention_of(copies_.protocol.messages[id], entry.first);
        return own && other && own->place == other->place && own->field == other->field;
      });
    };
    return llvm::all_of(takers_, [&](const auto& entry) {
      const auto is_shared = [&](SymbolId id) { return llvm::is_contained(symbols_of[start], id); };
      return llvm::none_of(symbols_of[entry.first], is_shared) ||
             (has_same_places(entry.first) && llvm::all_of(entry.second, is_in_same_each));
    });
  }

  FiniteInstance& instance_;
  const Copies& copies_;
  Expressions& expressions_;
  Code code_;
  LaterValues later_;
  /// The copies that have a term for each message.
  std::map<MessageId, std::set<CopyId>> takers_;
  /// The terms of the source that lie in the body of a `catch`.
  IdVector<TermId, bool> can_be_abandoned_;
};

ExprId goal_at(const std::map<StateId, ExprId>& goals, StateId state) {
  const auto found = goals.find(state);
  return found == goals.end() ? ExprId::no : found->second;
}

std::optional<Fault> blocked_branch_in(FiniteInstance& instance, Code code) {
  const InstanceGraph& graph = instance.graph(GraphKind::bounded);
  for (const auto& entry : BlockedBranches(instance, code).goals_in(graph)) {
    const std::optional<Run> run =
        find_run(instance, graph, [&](StateId state) { return goal_at(entry.second, state); });
    if (!run) continue;
    const std::vector<RunningCopy> running =
        running_copies(instance.copies(), instance.system(), graph.words_of(run->last()));
    return explain_blocked(instance, graph, *run,
                           &*std::ranges::find(running, entry.first, &RunningCopy::id));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Fault> find_blocked_protocol(InstanceSearch& search, Code code) {
  // Where two `each` in a fork cannot end, the unbounded graph would let the untracked one go on.
  FiniteInstance& smallest = search.facts().has_sequel_in_fork
                                 ? search.instance(search.one_per_each(0))
                                 : search.smallest();
  const InstanceGraph& graph = smallest.graph(GraphKind::unbounded);
  if (is_out_of_reach(smallest.conditions(), graph.graph, graph.known, [&](StateId state) {
        return may_be_blocked(smallest, graph.words_of(state), code);
      }))
    return std::nullopt;
  const InstanceSearch::Extent extent = search.extent_of_traps(0);
  std::optional<Fault> fault = search.run(
      extent, [&](FiniteInstance& instance) { return blocked_protocol_in(instance, code); });
  search.rely_on(extent);
  return fault;
}

std::optional<Fault> find_blocked_branch(InstanceSearch& search, Code code) {
  if (!has_each(search.source())) return std::nullopt;
  FiniteInstance& smallest = search.smallest();
  const InstanceGraph& graph = smallest.graph(GraphKind::unbounded);
  if (llvm::all_of(BlockedBranches(smallest, code).goals_in(graph), [&](const auto& entry) {
        return is_out_of_reach(smallest.conditions(), graph.graph, graph.known,
                               [&](StateId state) { return goal_at(entry.second, state); });
      }))
    return std::nullopt;
  const InstanceSearch::Extent extent = search.extent_for(search.one_per_key());
  std::optional<Fault> fault = search.run(
      extent, [&](FiniteInstance& instance) { return blocked_branch_in(instance, code); });
  search.rely_on(extent);
  return fault;
}

}  // namespace gtc
