#include "compiler/pictures/diagram.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/checks/replay.h"
#include "compiler/model/notation.h"
#include "compiler/pictures/flow_diagram.h"
#include "compiler/pictures/graph_diagram.h"
#include "compiler/pictures/outline_diagram.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Marks a path that spells `trace` and ends in `end`, or else in any state. It marks nothing if
/// there is no such path, as when the subset construction made the labels and the graph is the raw
/// one.
void add_path(const Automaton& graph, const Trace& trace, std::optional<StateId> end,
              Highlight& fault) {
  std::vector<std::vector<StateId>> layers{{Automaton::initial}};
  for (const LabelId label : trace) layers.push_back(follow(graph, layers.back(), label));
  if (layers.back().empty()) return;
  StateId state = end.value_or(layers.back().front());
  fault.states.insert(state);
  for (std::size_t step = trace.size(); step-- > 0;) {
    const Edge edge{trace[step], state};
    state = *llvm::find_if(layers[step], [&](StateId source) {
      return std::ranges::binary_search(graph.edges(source), edge);
    });
    fault.edges.emplace(state, edge);
  }
}

Highlight fault_in(const driver::CheckResult& result, const Automaton& graph) {
  Highlight fault;
  if (const auto* deadlock = result.found<driver::Deadlock>()) {
    add_path(graph, deadlock->trace, std::nullopt, fault);
    fault.caption = concat("deadlock: ", moment(result.vocabulary->names_of(deadlock->trace)),
                           ", the protocol can neither continue nor end");
  } else if (const auto* conflict = result.found<Conflict>()) {
    add_path(graph, conflict->trace, conflict->source, fault);
    for (const StateId target : conflict->targets)
      fault.edges.emplace(conflict->source, Edge{conflict->label, target});
    fault.caption = concat(
        "nondeterministic: ", moment(result.vocabulary->names_of(conflict->trace)), ", the event ",
        result.vocabulary->names_of({conflict->label}).front(), " can continue in two ways");
  } else if (const auto* found = result.found<Fault>()) {
    // An assertion's state is one of the minimal automaton, and the graph may be the raw one.
    const bool is_assertion = found->error.code == Code::assertion;
    if (found->error.trace)
      add_path(graph, found->trace, is_assertion ? std::nullopt : found->state, fault);
    if (!found->lasso.empty()) {
      Trace whole = found->trace;
      llvm::append_range(whole, found->lasso);
      add_path(graph, whole, std::nullopt, fault);
    }
    for (const Edge edge : found->edges) fault.edges.emplace(found->state.value(), edge);
    fault.caption = concat(name(found->error.code), ": ", found->error.message);
  }
  return fault;
}

Diagram diagram_of(const driver::CheckResult& result, const Vocabulary& vocabulary,
                   const Automaton& graph, std::optional<std::size_t> depth, const Highlight& fault,
                   StateLines lines_of) {
  Diagram diagram = graph_diagram(vocabulary, graph, depth, fault, lines_of);
  const std::vector<std::string> scope = scope_captions(result);
  diagram.caption.insert(diagram.caption.begin(), scope.begin(), scope.end());
  return diagram;
}

/// The number of events that it takes to show the defect.
std::size_t defect_depth(const driver::CheckResult& result) {
  if (const auto* deadlock = result.found<driver::Deadlock>()) return deadlock->trace.size();
  if (const auto* conflict = result.found<Conflict>()) return conflict->trace.size() + 1;
  const auto* fault = result.found<Fault>();
  return fault != nullptr ? fault->trace.size() + fault->lasso.size() + 1 : 0;
}

Diagram raw_diagram(const driver::CheckResult& result, std::optional<std::size_t> depth,
                    const Budget& budget) {
  PackedSystem& system = *result.system;
  const Exploration explored =
      explore(system, budget, depth ? std::max(*depth, defect_depth(result)) : depth);
  Diagram diagram = diagram_of(result, result.vocabulary->with_labels_of(system), explored.graph,
                               depth, fault_in(result, explored.graph), [&](StateId state) {
                                 return raw_lines(system, explored.states[index(state)]);
                               });
  diagram.has_text_nodes = true;
  return diagram;
}

Diagram cycle_diagram(const Protocol& protocol, const Cycle& cycle) {
  check_drawn_size(cycle.size());
  Diagram diagram{
      shortened(protocol.name, longest_line), {"no automaton: this recursion is rejected"}, true};
  for (std::size_t i = 0; i < cycle.size(); ++i) {
    const Term& reference = protocol.terms[cycle[(i + cycle.size() - 1) % cycle.size()]];
    const Definition& definition = protocol.definitions[reference.definition];
    const std::string body = TypeWriter(protocol, longest_line).term(definition.body).text;
    diagram.nodes.push_back({.lines = {concat(definition.name, " = ", body)}, .is_faulty = true});
    abridge(diagram.nodes.back().lines);
    diagram.arrows.push_back({i, (i + 1) % cycle.size(), {"reaches"}, true});
  }
  return diagram;
}

}  // namespace

std::vector<std::string> scope_captions(const driver::CheckResult& result) {
  std::vector<std::string> lines;
  if (const std::optional<RoleId> role = result.dfa ? result.dfa->role() : std::nullopt) {
    lines.push_back(concat("what ",
                           shortened(result.dfa->protocol().roles[*role].name, longest_line),
                           " sends (!) and receives (?)"));
  }
  if (const auto& information = result.information) {
    const std::string bounds = bounds_of(information->protocol, information->agent_set);
    lines.push_back(
        concat("one enactment, whatever its values", bounds.empty() ? "" : ", ", bounds));
  }
  return lines;
}

Diagram bare_diagram(const driver::CheckResult& result, const Vocabulary& vocabulary,
                     const Automaton& graph) {
  return for_embedding(diagram_of(result, vocabulary, graph, std::nullopt,
                                  result.dfa ? fault_in(result, graph) : Highlight(),
                                  number_lines));
}

Diagram for_embedding(Diagram diagram) {
  diagram.has_ids = true;
  diagram.title.clear();
  diagram.caption.clear();
  diagram.tooltip.clear();
  return diagram;
}

std::optional<Diagram> make_diagram(const driver::Spec& spec, const driver::CheckResult& result,
                                    const DiagramOptions& options, const Budget& budget) {
  if (options.flow) return bspl::flow_diagram(*result.information);
  if (is_outlined(result)) {
    if (!result.dfa && !result.has_faulty_run() && !options.depth) return std::nullopt;
    return outline_diagram(spec, result, options, budget);
  }
  if (result.dfa && !options.raw) {
    const Automaton& minimal = result.dfa->automaton();
    return diagram_of(result, *result.dfa, minimal, options.depth, fault_in(result, minimal),
                      number_lines);
  }
  if (result.system && (result.dfa || result.has_faulty_run() || options.depth))
    return raw_diagram(result, options.depth, budget);
  if (const auto* cycle = result.found<Cycle>())
    return cycle_diagram(*spec.as<driver::GlobalType>()->protocol, *cycle);
  return std::nullopt;
}

}  // namespace gtc
