// The exact check of projection, against the search over channels.
#include "compiler/roles/coherence.h"

#include "compiler/roles/deployment.h"
#include "compiler/support/text.h"
#include "tests/support/compilation.h"
#include "tests/support/property.h"

namespace gtc::test {
namespace {

/// One role sends in each state, and only the last state is final.
std::string sender_driven_spec(const Tape& tape) {
  auto next = tape.begin();
  const auto below = [&](unsigned bound) { return static_cast<unsigned>(*next++) % bound; };
  const unsigned roles = 2 + below(3);
  const unsigned states = 1 + below(6);
  std::string text = concat("allow unused, nondeterministic; roles r[", roles, "]; main = S0; S",
                            states, " = end;\n");
  for (unsigned state = 0, last = 0; state < states; ++state) {
    const unsigned sender = below(3) == 0 ? below(roles) : last;
    text += concat("S", state, " = ");
    for (unsigned edge = 0, edges = 1 + below(2); edge < edges; ++edge) {
      last = (sender + 1 + below(roles - 1)) % roles;
      text += concat(edge == 0 ? "" : " + ", "m", (2 * below(2)) + edge, " from r[", sender + 1,
                     "] to r[", last + 1, "] : S", below(2) == 0 ? state + 1 : below(states + 1));
    }
    text += ";\n";
  }
  return text;
}

/// The same network, in which each role can do just its part of an execution, and then not stop.
bool is_violation(const Network& whole, const ProjectionError& error, WorkBudget& work) {
  Network replay{whole.global, whole.routes};
  for (const RoleId role : whole.locals.ids()) {
    Automaton own;
    StateId state = Automaton::initial;
    for (const RoleEvent event : error.events) {
      if (event.role != role) continue;
      state = whole.locals[role].after(state, event.label).value();
      own.add_state(GuardId::never,
                    std::array{Edge{event.label, id_at<StateId>(own.state_count() + 1)}});
    }
    own.add_state(GuardId::never, {});
    replay.locals.add(std::move(own));
  }
  const std::optional<ProjectionError> found =
      search_channels(replay, Order::causal, {true, error.events.size()}, work).error;
  return found && !found->stops;
}

TEST_CASE("the exact check agrees with the search over channels") {
  for_random_tapes("on sender-driven protocols", [](const Tape& tape) {
    const std::string text = sender_driven_spec(tape);
    RC_LOG() << text;
    const Compilation run(text);
    const Budget budget;
    WorkBudget work(budget);
    const Deployment deployment(*run.result.dfa, {}, 1, work);
    const Network& network = deployment.network();
    RC_ASSERT(is_sender_driven(network));

    bool is_coherent = true;
    for (const RoleId role : network.locals.ids()) {
      const std::optional<ProjectionError> found =
          find_incoherence(network, role, deployment.view(role), work);
      if (found) RC_ASSERT(is_violation(network, *found, work));
      is_coherent &= !found;
    }
    // A search that is to find nothing has to go through everything within its bound.
    const ChannelSearch searched =
        search_channels(network, Order::causal, {true, is_coherent ? 2U : 8U}, work);
    RC_TAG(is_coherent);
    RC_ASSERT(searched.error.has_value() == !is_coherent);
  });
}

}  // namespace
}  // namespace gtc::test
