// gtc simulate: step through a protocol by hand, or write random traces.
#include <llvm/Support/Process.h>

#include "compiler/support/text.h"
#include "monitor/bspl/walk.h"
#include "monitor/log/input.h"
#include "monitor/simulate/log_writer.h"
#include "monitor/simulate/walk.h"
#include "tools/gtc/job.h"
#include "tools/gtc/standard_output.h"

namespace gtc::tool {
namespace {

/// From a script, a refused event is a "no".
template <class Walk>
Outcome walk_by_hand(Walk walk, StandardOutput& out) {
  const bool is_typed = llvm::sys::Process::StandardInIsUserInput();
  monitor::Input input(standard_stream, [&](const monitor::Input&) { out.send(); });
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

Outcome write_each(std::size_t count, StandardOutput& out,
                   llvm::function_ref<void(std::size_t number)> write) {
  for (std::size_t number = 1; number <= count; ++number) {
    write(number);
    out.check();
  }
  out.send();
  return Outcome::accepted;
}

}  // namespace

Outcome run_simulate(const SharedOptions& shared, const std::string& spec,
                     const SimulateOptions& options) {
  Job job(shared, spec);
  if (options.count == 0 && spec == standard_stream)
    job.fail(Code::usage, "a walk by hand reads standard input", "name the spec's file");
  Progress progress;
  StandardOutput out(progress);
  if (job.is_information()) {
    if (!shared.role.empty()) job.refuse_information("`simulate --role`");
    return job.run_unverified([&](const bspl::Information& information) {
      if (options.count == 0) return walk_by_hand(bspl::Walk(information, out), out);
      bspl::Author author(information, options.random.seed);
      return write_each(options.count, out, [&](std::size_t) {
        author.write_random(out, options.random.plants_fault);
      });
    });
  }
  return job.run_lazily(/*wants_automaton=*/false, [&](monitor::Checker& checker) {
    monitor::check_loggable(checker.compiled().protocol);
    monitor::Sampler sampler(checker, job.budget(), options.random.seed);
    if (options.count == 0) return walk_by_hand(monitor::Walk(sampler, out), out);
    monitor::RandomTraces traces(sampler, options.random);
    return write_each(options.count, out,
                      [&](std::size_t number) { traces.write(concat("c", number), out); });
  });
}

}  // namespace gtc::tool
