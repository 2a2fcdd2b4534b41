// gtc check: run every check, and say what the automaton is like.
#include "compiler/support/text.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

std::string summary(const Compiled& compiled) {
  if (!compiled.automaton) return "runs on the lazy engine, and no automaton was built";
  const Automaton& automaton = *compiled.automaton;
  std::size_t finals = 0;
  for (const StateId state : automaton.states()) finals += automaton.is_final(state) ? 1U : 0U;
  return concat("has ", counted(automaton.state_count(), "state"), " and ",
                counted(automaton.edge_count(), "transition"),
                finals == 0 ? ", and never ends" : ", and can end in " + counted(finals, "state"));
}

}  // namespace

Outcome run_check(const SharedOptions& shared, const std::vector<std::string>& specs) {
  Outcome outcome = Outcome::accepted;
  for (const std::string& spec : specs) {
    Job job(shared, spec);
    job.run(shared.goal(), [&](const Compiled& compiled) {
      if (!job.is_accepted() || shared.is_json()) return;
      job.write(standard_stream, printable(concat(display_name(spec), ": ok: ",
                                                  compiled.protocol.name, " ", summary(compiled))) +
                                     "\n");
    });
    outcome = worse(outcome, job.report());
  }
  return outcome;
}

}  // namespace gtc::tool
