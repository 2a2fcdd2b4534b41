// gtc simulate: step through a protocol by hand, or write random traces or a tour.
#include <llvm/Support/Process.h>

#include "compiler/support/text.h"
#include "monitor/bspl/emission_generator.h"
#include "monitor/cover/tour.h"
#include "monitor/log/input.h"
#include "monitor/simulate/log_writer.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

class Simulation {
 public:
  Simulation(Job& job, const SimulateOptions& options, bool wants_chart)
      : job_(job), options_(options), wants_chart_(wants_chart) {}

  Outcome run(const monitor::MonitorProgram& program) {
    monitor::check_loggable(program.protocol());
    monitor::LazyDfa dfa(program);
    monitor::Sampler sampler(dfa, job_.budget(), options_.random.seed);
    if (options_.covers) return write_tour(sampler);
    if (options_.count == 0) return walk_by_hand(*monitor::global_type_walk(sampler, out_));
    monitor::RandomTraces traces(sampler, options_.random);
    const Outcome outcome = write_each([&](std::size_t number, llvm::raw_ostream& out) {
      traces.write(concat("c", number), out);
      if (number == options_.count) traces.finish(out);
      return number < options_.count;
    });
    for (Diagnostic& warning : traces.shortfalls()) job_.diagnostics().report(std::move(warning));
    return outcome;
  }

  Outcome run(const bspl::InformationProtocol& information) {
    if (options_.count == 0) return walk_by_hand(*bspl::information_walk(information, out_));
    bspl::EmissionGenerator generator(information, options_.random.seed);
    return write_each([&](std::size_t number, llvm::raw_ostream& out) {
      generator.write_random(out, options_.random.plants_fault);
      return number < options_.count;
    });
  }

 private:
  /// If the commands come from a script and not a terminal, a refused event fails the run.
  Outcome walk_by_hand(monitor::Walk& walk) {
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
    if (wants_chart_) walk.write_log(charted_);
    return finish(walk.has_refused() && !is_typed ? Outcome::rejected : Outcome::accepted);
  }

  Outcome write_tour(monitor::Sampler& sampler) {
    monitor::Tour tour(sampler, job_.budget());
    const Outcome outcome = write_each([&](std::size_t number, llvm::raw_ostream& out) {
      return tour.write(concat("c", number), out);
    });
    for (Diagnostic& warning : tour.shortfalls()) job_.diagnostics().report(std::move(warning));
    return outcome == Outcome::accepted && !tour.is_complete() ? Outcome::over_limit : outcome;
  }

  /// `write` returns whether another conversation may follow.
  Outcome write_each(llvm::function_ref<bool(std::size_t number, llvm::raw_ostream&)> write) {
    bool has_more = true;
    for (std::size_t number = 1; has_more; ++number) {
      if (number == 1 && wants_chart_) {
        has_more = write(number, charted_);
        out_ << charted_log_;
      } else {
        has_more = write(number, out_);
      }
      out_.check();
    }
    return finish(Outcome::accepted);
  }

  Outcome finish(Outcome outcome) {
    out_.send();
    if (wants_chart_) job_.write_chart(monitor::chart_of_log(job_.title(), charted_log_));
    return job_.is_accepted() ? outcome : Outcome::bad_call;
  }

  Job& job_;
  const SimulateOptions& options_;
  bool wants_chart_;
  Progress progress_;
  StandardOutput out_{progress_};
  std::string charted_log_;
  llvm::raw_string_ostream charted_{charted_log_};
};

}  // namespace

Outcome run_simulate(const SharedOptions& shared, const SimulateOptions& options) {
  Job job(shared);
  job.check_chart_name();
  if (options.is_by_hand() && options.has_seed)
    job.fail(Code::usage, "`--seed` needs `--random` or `--cover`");
  if (options.is_by_hand() && shared.spec == standard_stream)
    job.fail(Code::usage, "a walk by hand reads standard input", "name the spec's file");
  if (!shared.role.empty()) job.refuse_bspl("`simulate --role`");
  if (options.covers) job.refuse_bspl("`simulate --cover`");
  const monitor::ProgramOptions wanted{.role = shared.role, .wants_dfa = options.covers};
  return job.run_to_program(wanted, [&](const monitor::MonitorProgram* program) {
    Simulation simulation(job, options, !shared.chart.empty());
    return program != nullptr ? simulation.run(*program)
                              : simulation.run(*job.loaded().as<bspl::InformationProtocol>());
  });
}

}  // namespace gtc::tool
