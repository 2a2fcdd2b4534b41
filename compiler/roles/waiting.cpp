#include "compiler/roles/waiting.h"

#include "compiler/automata/predecessors.h"
#include "compiler/checks/replay.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Returns a warning if `role` may be waiting for a message while the protocol is in a state that
/// `is_wanted` accepts. The caller completes the message.
std::optional<Diagnostic> find_wait(const Deployment& deployment, RoleId role, Code code,
                                    llvm::function_ref<bool(StateId)> is_wanted,
                                    const Budget& budget) {
  const Network& network = deployment.network();
  const Exploration& view = deployment.view(role);
  for (const StateId set : view.graph.states()) {
    const Edges edges = view.graph.edges(set);
    const auto awaited =
        llvm::find_if(edges, [&](Edge edge) { return network.routes[edge.label].reaches(role); });
    const bool has_timeout = llvm::any_of(
        edges, [&](Edge edge) { return network.kind(edge.label) == LabelKind::timeout; });
    if (awaited == edges.end() || has_timeout ||
        llvm::none_of(view.states[index(set)],
                      [&](Word member) { return is_wanted(id_at<StateId>(member)); }))
      continue;
    const auto is_there = [&](StateId global, StateId local) {
      return local == set && is_wanted(global);
    };
    const std::vector<std::string> trace = deployment.names(
        trace_seen_as(deployment.whole(), network.routes, role, view.graph, is_there, budget)
            .value());
    return Diagnostic{.code = code,
                      .message = concat(moment(trace), ", ", deployment.name(role),
                                        " may wait for ", deployment.name((*awaited).label)),
                      .marks = {{deployment.role(role).span}},
                      .trace = trace};
  }
  return std::nullopt;
}

}  // namespace

void warn_of_waiting(const Deployment& deployment, RoleId role, const Budget& budget,
                     Diagnostics& diagnostics) {
  const Network& network = deployment.network();
  const Automaton& global = deployment.whole();
  const auto warn = [&](Code code, llvm::function_ref<bool(StateId)> is_wanted, const char* rest) {
    std::optional<Diagnostic> warning = find_wait(deployment, role, code, is_wanted, budget);
    if (!warning) return;
    warning->message += rest;
    warning->help = concat("add a message that tells ", deployment.name(role), ", or write `allow ",
                           name(code), ";`");
    diagnostics.report(std::move(*warning));
  };
  if (diagnostics.wants(Code::starved)) {
    const IdVector<StateId, bool> can_end_or_involve =
        Predecessors(global).leading_to([&](StateId state) {
          return global.is_final(state) || llvm::any_of(global.edges(state), [&](Edge edge) {
                   return network.routes[edge.label].involves(role);
                 });
        });
    warn(
        Code::starved, [&](StateId state) { return !can_end_or_involve[state]; },
        ", while the others go on for ever without it");
  }
  if (diagnostics.wants(Code::open_end))
    warn(
        Code::open_end, [&](StateId state) { return global.is_final(state); },
        ", and cannot know that the protocol has ended");
}

void warn_of_stalling(const Deployment& deployment, RoleId role, const Budget& budget,
                      Diagnostics& diagnostics) {
  const Network& network = deployment.network();
  const Automaton& agent = network.locals[role];
  const auto is_send = [&](Edge edge) { return network.routes[edge.label].from == role; };
  const auto stalls = [&](StateId seen, StateId local) {
    const Edges expected = deployment.view(role).graph.edges(seen);
    return !deployment.view(role).graph.is_final(seen) && !expected.empty() &&
           llvm::all_of(expected, is_send) &&
           (agent.is_final(local) || llvm::none_of(agent.edges(local), is_send));
  };
  const std::optional<Trace> trace =
      trace_seen_as(deployment.view(role).graph, network.routes, role, agent, stalls, budget);
  if (!trace) return;
  const std::vector<std::string> names = deployment.names(*trace);
  diagnostics.report(
      {.code = Code::starved,
       .message = concat(moment(names), ", the agent for ", deployment.name(role),
                         " need not send, though it is its turn, and the others go on without it"),
       .marks = {{deployment.main_of(role)}},
       .trace = names,
       .help = deployment.hint_at_view(role)});
}

}  // namespace gtc
