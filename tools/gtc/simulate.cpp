// gtc simulate: step through a protocol by hand, or write random traces.
#include <llvm/Support/Process.h>

#include "compiler/support/text.h"
#include "monitor/log/input.h"
#include "monitor/simulate/log_writer.h"
#include "monitor/simulate/walk.h"
#include "tools/gtc/job.h"
#include "tools/gtc/standard_output.h"

namespace gtc::tool {
namespace {

/// From a script, a refused event is a "no".
Outcome walk_by_hand(monitor::Sampler& sampler, StandardOutput& out) {
  const bool is_typed = llvm::sys::Process::StandardInIsUserInput();
  monitor::Input input(standard_stream, [&](const monitor::Input&) { out.send(); });
  monitor::Walk walk(sampler, out);
  for (;;) {
    if (is_typed) out << "> ";
    const std::optional<monitor::Input::Line> line = input.line();
    if (!line && is_typed) out << '\n';
    if (!line) break;
    if (!is_typed) out << "> " << printable(shortened(line->text, 80)) << '\n';
    if (!walk.obey(line->text)) break;
    input.consume(*line);
  }
  out.send();
  return walk.has_refused() && !is_typed ? Outcome::rejected : Outcome::accepted;
}

}  // namespace

Outcome run_simulate(const SharedOptions& shared, const std::string& spec,
                     const SimulateOptions& options) {
  Job job(shared, spec);
  if (options.count == 0 && spec == standard_stream)
    job.fail(Code::usage, "a walk by hand reads standard input", "name the spec's file");
  return job.run_lazily(/*wants_automaton=*/false, [&](monitor::Checker& checker) {
    monitor::check_loggable(checker.compiled().protocol);
    monitor::Sampler sampler(checker, job.budget(), options.random.seed);
    Progress progress;
    StandardOutput out(progress);
    if (options.count == 0) return walk_by_hand(sampler, out);
    monitor::RandomTraces traces(sampler, options.random);
    for (std::size_t number = 1; number <= options.count; ++number) {
      traces.write(concat("c", number), out);
      out.check();
    }
    out.send();
    return Outcome::accepted;
  });
}

}  // namespace gtc::tool
