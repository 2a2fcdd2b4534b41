// gtc test: play one role against a real implementation of the others.
#include <csignal>

#include "compiler/support/text.h"
#include "monitor/service/feed.h"
#include "monitor/simulate/log_writer.h"
#include "monitor/testing/report.h"
#include "monitor/testing/tester.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

volatile std::sig_atomic_t is_test_interrupted = 0;

extern "C" void interrupt_test(int /*signal*/) { is_test_interrupted = 1; }

/// The implementation has a process group of its own, and so does not get a terminal's signals. No
/// number of them may end gtc before it has ended the implementation.
class TestHost final : public service::Host {
 public:
  TestHost() {
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
      std::ignore = std::signal(signal, interrupt_test);
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
  }

  llvm::raw_ostream& output() override { return llvm::nulls(); }
  void progress(llvm::function_ref<std::string()> describe) override { progress_.update(describe); }
  bool is_cancelled() override { return is_test_interrupted != 0; }

 private:
  Progress progress_;
};

void check_outputs(const Job& job, const TestOptions& options) {
  for (const std::string& path : {options.junit, options.record}) {
    if (path.empty()) continue;
    job.check_not_a_spec(path);
    if (!options.testing.examples.empty() && is_same_path(path, options.testing.examples))
      throw Failure(Code::usage, concat(path, " has the examples, and is not an output"),
                    "name another file");
  }
  if (!options.junit.empty() && !options.record.empty() &&
      is_same_path(options.junit, options.record))
    throw Failure(Code::usage, "`--junit` and `--record` name one file");
}

Outcome test_program(Job& job, const SharedOptions& shared, const TestOptions& options,
                     const monitor::MonitorProgram& program) {
  check_outputs(job, options);
  monitor::check_loggable(program.protocol());
  const Duration start = service::wall_time();
  const testing::Result result = [&] {
    TestHost host;
    return testing::run_tests(program, job.budget(), options.testing, host);
  }();
  const testing::Report report{job.loaded(),  program,
                               job.sources(), options.testing,
                               result,        options.record.empty() ? "run" : options.record};
  if (options.junit != standard_stream) job.print(shared.is_json() ? report.json() : report.text());
  if (!options.record.empty()) job.write(options.record, report.log());
  if (!options.junit.empty()) job.write(options.junit, report.junit(service::wall_time() - start));
  return job.is_accepted() ? result.outcome() : Outcome::bad_call;
}

}  // namespace

Outcome run_test(const SharedOptions& shared, const TestOptions& options) {
  Job job(shared);
  job.refuse_bspl("`gtc test`");
  if (notation_of(shared.spec) == Notation::pnml)
    job.fail(Code::unsupported, "`gtc test` is not for Petri nets, which do not say who sends what",
             "check a log of the program with `gtc monitor`, or write the spec as a global type");
  if (options.testing.quiet > options.testing.patience)
    job.fail(
        Code::usage,
        concat("`--quiet` is ", to_text(options.testing.quiet),
               ", which is longer than the `--patience` of ", to_text(options.testing.patience)),
        "lower `--quiet`, or raise `--patience`");
  if (!options.testing.refusals.empty() && !options.testing.sends_faults)
    job.fail(Code::usage, "`--refusal` is about the answers to illegal events", "add `--faults`");
  return job.run_to_program({.wants_dfa = true, .branch_history = BranchHistory::kept},
                            [&](const monitor::MonitorProgram* program) {
                              return test_program(job, shared, options, *program);
                            });
}

}  // namespace gtc::tool
