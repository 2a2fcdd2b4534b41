// gtc check: run every check, and say what the automaton is like.
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

std::string summary(const std::string& spec, const Protocol& protocol, const Automaton& automaton) {
  std::size_t finals = 0;
  for (const StateId state : automaton.states()) finals += automaton.is_final(state) ? 1U : 0U;
  return printable(concat(
             display_name(spec), ": ok: ", protocol.name, " has ",
             counted(automaton.state_count(), "state"), " and ",
             counted(automaton.edge_count(), "transition"),
             finals == 0 ? ", and never ends" : ", and can end in " + counted(finals, "state"))) +
         "\n";
}

}  // namespace

Outcome run_check(const SharedOptions& shared, const std::vector<std::string>& specs) {
  Outcome outcome = Outcome::accepted;
  for (const std::string& spec : specs) {
    Job job(shared, spec);
    job.run([&](const Compiled& compiled) {
      const Automaton* automaton = job.accepted();
      if (automaton == nullptr || shared.is_json()) return;
      job.write(standard_stream, summary(spec, compiled.protocol, *automaton));
    });
    outcome = worse(outcome, job.report());
  }
  return outcome;
}

}  // namespace gtc::tool
