// gtc simulate: step through a protocol by hand, or write random traces.
#include <llvm/Support/Process.h>

#include "compiler/support/text.h"
#include "monitor/bspl/walk.h"
#include "monitor/log/input.h"
#include "monitor/simulate/log_chart.h"
#include "monitor/simulate/log_writer.h"
#include "monitor/simulate/walk.h"
#include "tools/gtc/chart.h"
#include "tools/gtc/standard_output.h"

namespace gtc::tool {
namespace {

class Simulation {
 public:
  Simulation(Job& job, const SimulateOptions& options) : job_(job), options_(options) {}

  Outcome run(monitor::LazyDfa& dfa) {
    monitor::check_loggable(dfa.compiled().protocol);
    monitor::Sampler sampler(dfa, job_.budget(), options_.random.seed);
    if (options_.count == 0) return walk_by_hand(monitor::Walk(sampler, out_));
    monitor::RandomTraces traces(sampler, options_.random);
    return write_each([&](std::size_t number, llvm::raw_ostream& out) {
      traces.write(concat("c", number), out);
    });
  }

  Outcome run(const bspl::InformationProtocol& information) {
    if (options_.count == 0) return walk_by_hand(bspl::Walk(information, out_));
    bspl::EmissionGenerator author(information, options_.random.seed);
    return write_each([&](std::size_t, llvm::raw_ostream& out) {
      author.write_random(out, options_.random.plants_fault);
    });
  }

 private:
  /// From a script, a refused event is a "no".
  template <class Walk>
  Outcome walk_by_hand(Walk walk) {
    const bool is_typed = llvm::sys::Process::StandardInIsUserInput();
    monitor::Input input(standard_stream, [&](const monitor::Input&) { out_.send(); });
    for (;;) {
      if (is_typed) out_ << "> ";
      const std::optional<monitor::Input::Line> line = input.line();
      if (!line && is_typed) out_ << '\n';
      if (!line) break;
      if (!is_typed) out_ << "> " << printable(shortened(line->text, 80)) << '\n';
      if (!walk.obey(line->text)) break;
      input.consume(*line);
    }
    if (!options_.chart.empty()) walk.write_log(charted_);
    return finish(walk.has_refused() && !is_typed ? Outcome::rejected : Outcome::accepted);
  }

  Outcome write_each(llvm::function_ref<void(std::size_t number, llvm::raw_ostream&)> write) {
    for (std::size_t number = 1; number <= options_.count; ++number) {
      if (number == 1 && !options_.chart.empty()) {
        write(number, charted_);
        out_ << charted_log_;
      } else {
        write(number, out_);
      }
      out_.check();
    }
    return finish(Outcome::accepted);
  }

  Outcome finish(Outcome outcome) {
    out_.send();
    if (!options_.chart.empty())
      write_chart(job_, options_.chart, monitor::chart_of_log(job_.title(), charted_log_));
    return job_.is_accepted() ? outcome : Outcome::bad_call;
  }

  Job& job_;
  const SimulateOptions& options_;
  Progress progress_;
  StandardOutput out_{progress_};
  std::string charted_log_;
  llvm::raw_string_ostream charted_{charted_log_};
};

}  // namespace

Outcome run_simulate(const SharedOptions& shared, const std::string& spec,
                     const SimulateOptions& options) {
  Job job(shared, spec);
  check_chart_name(job, options.chart);
  if (options.count == 0 && spec == standard_stream)
    job.fail(Code::usage, "a walk by hand reads standard input", "name the spec's file");
  if (!shared.role.empty()) job.refuse_information("`simulate --role`");
  const auto simulate = [&](auto& subject) { return Simulation(job, options).run(subject); };
  return job.is_information() ? job.run_unverified(simulate)
                              : job.run_lazily(/*wants_automaton=*/false, simulate);
}

}  // namespace gtc::tool
