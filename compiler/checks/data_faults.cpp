#include "compiler/checks/data_faults.h"

#include <llvm/ADT/STLExtras.h>

#include <cassert>
#include <set>
#include <utility>

#include "compiler/branches/describe.h"
#include "compiler/checks/deadlock.h"
#include "compiler/checks/replay.h"
#include "compiler/data/unmet_condition.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Returns the place of the `where` and `do` in the declaration of a term's message, if it has any.
std::optional<Span> declared_action(const Protocol& protocol, TermId occurrence) {
  const Message& message = protocol.messages[protocol.terms[occurrence].message];
  return message.action == ActionId::none ? std::nullopt : std::optional(message.action_span);
}

/// Returns the state to which `offer` leads under `label`, or nothing if it cannot have that label.
std::optional<std::vector<Word>> target_by(const PackedSystem& system, const Offer& offer,
                                           Label label) {
  if (offer.is_locked || !matches(system.alphabet(), offer, label.symbol)) return std::nullopt;
  for (OfferCase& each : system.cases(offer, label.symbol)) {
    if (each.action == label.action) return std::move(each.target);
  }
  return std::nullopt;
}

}  // namespace

/// Returns a trace to `state` in the explored graph. That is `hint` if it leads there, which it may
/// not if the subset construction gave it new labels.
Trace FaultExplainer::way_to(StateId state, const Trace& hint) const {
  std::vector states{Automaton::initial};
  for (const LabelId label : hint) states = follow(explored_.graph, states, label);
  return llvm::is_contained(states, state) ? hint : trace_to(explored_.graph, state);
}

std::optional<Diagnostic> find_contradiction(const Protocol& protocol, Solver& solver) {
  if (protocol.assumptions.empty() || solver.is_satisfiable(start_condition(protocol)))
    return std::nullopt;
  // Take assumptions in order until they contradict each other. Then drop each earlier one that the
  // contradiction does not need.
  const std::vector<Claim>& all = protocol.assumptions;
  const ExprId first_values = initial_values(protocol);
  const auto can_hold = [&](const std::vector<Claim>& claims) {
    return solver.is_satisfiable(
        protocol.expressions.all({first_values, all_of(protocol, claims)}));
  };
  std::vector<Claim> core;
  while (can_hold(core)) core.push_back(all[core.size()]);
  for (std::size_t i = core.size() - 1; i-- > 0;) {
    std::vector<Claim> fewer = core;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (!can_hold(fewer)) core = std::move(fewer);
  }

  Diagnostic error{.code = Code::assume,
                   .message = core.size() == 1 ? "no values satisfy this assumption"
                                               : "no values satisfy these assumptions together",
                   .help = "weaken it: with no inputs to start from, every check would pass"};
  for (const Claim& claim : llvm::reverse(core))
    error.marks.push_back({claim.span, error.marks.empty() ? "" : "it contradicts this"});
  for (const ExprId leaf : protocol.expressions.leaves(all_of(protocol, core))) {
    const Variable& variable =
        protocol.variables[id_at<VariableId>(protocol.expressions[leaf].number)];
    if (variable.initial && error.marks.size() < 6)
      error.marks.push_back(
          {variable.span, concat("this starts as ", to_text(protocol, *variable.initial))});
  }
  return error;
}

Fault FaultExplainer::broken_invariant(const Run& run) {
  Fault fault = fault_after(conditions_, Code::invariant, run);
  fault.state = run.last();
  const Values values = to_values(run.end);
  const auto broken = llvm::find_if(protocol_.invariants, [&](const Claim& claim) {
    return !Evaluator(conditions_.expressions, values).holds(claim.condition);
  });
  const Claim& claim =
      broken != protocol_.invariants.end() ? *broken : protocol_.invariants.front();
  const std::set<ExprId> leaves = conditions_.expressions.leaves(claim.condition);
  Diagnostic& error = fault.error;
  error.message = concat(moment(*error.trace), ", the invariant ",
                         ticked(to_text(protocol_, claim.condition)), " does not hold");
  error.marks = {{claim.span, describe_values(protocol_, leaves, values)}};
  if (run.steps.empty()) {
    error.help = "change the first values, or `assume` what the inputs must meet";
    return fault;
  }

  const Label last = conditions_.label(fault.trace.back());
  const Trace before(fault.trace.begin(), fault.trace.end() - 1);
  const Replay replay(conditions_.system, before, budget_);
  const StateId source =
      before.empty() ? Automaton::initial : run.steps[before.size() - 1].edge.target;
  for (const Offer& offer : replay.system().offers(replay.state_like(words_of(source)))) {
    if (!target_by(replay.system(), offer, last)) continue;
    error.marks.push_back({declared_action(protocol_, offer.occurrence)
                               .value_or(protocol_.terms[offer.occurrence].span),
                           "this breaks it"});
    break;
  }
  error.help = concat("narrow the condition of ", error.trace->back(),
                      " so that its effects keep the invariant");
  return fault;
}

void FaultExplainer::mark_conflict(const Overlap& overlap, Fault& fault) const {
  const Replay replay(conditions_.system, way_to(overlap.source, fault.trace), budget_);
  const std::vector<Offer> offers =
      replay.system().offers(replay.state_like(words_of(overlap.source)));
  std::array<const Offer*, 2> ways{};
  for (std::size_t side = 0; side < 2; ++side) {
    const Edge edge = overlap.edges.at(side);
    const Label label = conditions_.label(edge.label);
    const auto way = llvm::find_if(offers, [&](const Offer& offer) {
      const std::optional<std::vector<Word>> target = target_by(replay.system(), offer, label);
      return target && replay.is_like(*target, words_of(edge.target));
    });
    assert(way != offers.end() && "each edge of the graph comes from an offer");
    ways.at(side) = &*way;
  }
  std::ranges::sort(ways);
  for (const Offer* way : ways) {
    const std::string action = shortened(to_text(protocol_, way->action), 80);
    std::string label =
        concat(way == ways[0] ? "here" : "or here", action.empty() ? "" : ", ", action);
    if (!overlap.assignments_differ)
      label += ", and then " + ticked(describe_type(replay.system(), way->target, 40));
    fault.error.marks.push_back({protocol_.terms[way->occurrence].span, std::move(label)});
  }
}

Fault FaultExplainer::conflict(const Overlap& overlap, const std::optional<Run>& run,
                               const Trace& trace, ExprId known) {
  const SymbolId symbol = conditions_.label(overlap.edges[0].label).symbol;
  const Values reached = run ? to_values(run->end) : Values();
  const ExprId condition = conditions_.expressions.all({known, overlap.condition});
  std::optional<Solution> example = conditions_.solver.solve(condition, reached);
  if (!example) example = conditions_.solver.solve(condition);  // the run's values were rounded
  const Sample event{symbol, example.value().parts};

  Fault fault{{.code = Code::nondeterministic, .trace = describe_trace(conditions_.system, trace)},
              trace};
  if (run) fault = fault_after(conditions_, Code::nondeterministic, *run);
  fault.state = overlap.source;
  fault.edges = {overlap.edges.begin(), overlap.edges.end()};
  mark_conflict(overlap, fault);

  Diagnostic& error = fault.error;
  // This name may belong to just one of the two messages, so the text uses the event's own label.
  const std::string name = conditions_.system.name_of(conditions_.label(overlap.edges[0].label));
  const std::string text = conditions_.examples.describe(event, name);
  const std::string event_text =
      conditions_.examples.has(symbol)
          ? name_or_string(conditions_.examples.event(symbol, event.parts).label) +
                text.substr(name.size())
          : text;
  error.message =
      concat(moment(*error.trace), ", the event ", event_text, " can continue in two ways");
  error.trace->push_back(name);
  if (run) {
    error.run.push_back(text);
    fault.counterexample->events.push_back(event);
  }
  const std::string values = describe_values(
      protocol_, conditions_.expressions.leaves(overlap.condition), to_values(example->variables));
  if (!values.empty()) add_note(error, "that is so with " + values);
  if (overlap.assignments_differ)
    add_note(error, "the two leave different values in the variables");
  error.help =
      concat("make the conditions exclude each other, or write `allow nondeterministic;`",
             overlap.assignments_differ ? " and use `--engine lazy`" : "", " to track both");
  if (!run) {
    add_note(error, "those values meet the invariants, but no run is known to reach them");
    error.help = "if none can, say so in an `invariant`; or " + error.help;
  }
  return fault;
}

Fault FaultExplainer::deadlock(const Run& run, StateId state) {
  Fault fault = fault_after(conditions_, Code::deadlock, run);
  Diagnostic error =
      explain_deadlock(conditions_.system, way_to(state, fault.trace), budget_, words_of(state));
  error.trace = std::move(fault.error.trace);
  error.run = std::move(fault.error.run);
  error.inputs = std::move(fault.error.inputs);
  fault.error = std::move(error);
  return fault;
}

std::string FaultExplainer::why_not(const Offer& offer, const Values& values) const {
  if (offer.is_locked) return "it is locked";
  if (const std::optional<UnmetCondition> unmet =
          find_unmet_condition(protocol_, offer.action, values))
    return unmet->text + " does not hold";
  const ExprId where = conditions_.expressions[offer.action].where;
  return where == ExprId::yes ? "no event matches it"
                              : concat("no event meets ", ticked(to_text(protocol_, where)));
}

Fault FaultExplainer::stuck(const Run& run, StateId state) {
  constexpr std::size_t most_messages = 4;
  Fault fault = fault_after(conditions_, Code::stuck, run);
  Diagnostic& error = fault.error;
  const Values values = to_values(run.end);
  const Replay replay(conditions_.system, way_to(state, fault.trace), budget_);
  const Words placed = replay.state_like(words_of(state));

  std::set<ExprId> leaves;
  std::set<TermId> seen;
  for (const Offer& offer : replay.system().offers(placed)) {
    leaves.merge(conditions_.expressions.leaves(conditions_.expressions.condition(offer.action)));
    if (!seen.insert(offer.occurrence).second || seen.size() > most_messages) continue;
    error.marks.push_back(
        {protocol_.terms[offer.occurrence].span,
         concat(protocol_.messages[offer.message].name, " is next, but ", why_not(offer, values))});
  }
  const Front front = replay.system().front(placed);
  conditions_.expressions.add_leaves(front.ending.value_or(ExprId::no), leaves);
  for (const PendingGuard& guard : front.guards) {
    if (front.ending && error.marks.size() < 2 * most_messages &&
        find_unmet_condition(protocol_, guard.action, values) &&
        !find_unmet_condition(protocol_, guard.approach, values) &&
        seen.insert(guard.occurrence).second) {
      error.marks.push_back({protocol_.terms[guard.occurrence].span, "this does not hold"});
    }
  }
  if (error.marks.empty()) error.marks = {{protocol_.terms[protocol_.main].span}};

  const std::string held = describe_values(protocol_, leaves, values);
  error.message =
      concat(moment(*error.trace), ", the protocol is stuck", held.empty() ? "" : " with ", held,
             ": it cannot end, and no event meets a condition");
  error.help = concat("widen a condition, or add a branch for these values",
                      error.inputs.empty() ? "" : ", or rule these inputs out with `assume`",
                      "; `allow stuck;` accepts it as it is");
  return fault;
}

}  // namespace gtc
