// gtc monitor: check recorded or live events.
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <chrono>

#include "compiler/support/text.h"
#include "monitor/log/read.h"
#include "monitor/report/report.h"

#include "tools/gtc/interrupt.h"
#include "tools/gtc/job.h"
#include "tools/gtc/standard_output.h"

namespace gtc::tool {
namespace {

using monitor::LogFormat;

monitor::JudgeOptions judge_options(const MonitorOptions& options) {
  monitor::JudgeOptions judging = options.judging;
  judging.has_own_clock = options.clock == "wall";
  judging.reports_every_record = options.report.traces || options.report.gives_verdicts;
  if (options.idle.empty()) return judging;
  judging.idle = parse_duration(options.idle);
  if (judging.idle <= Duration()) {
    throw Failure(Code::usage, concat("`--idle` cannot read the duration ", ticked(options.idle)),
                  "write a positive number and ms, s, min, h or d, as in `30s`");
  }
  return judging;
}

/// A slip in the last name should not cost the wait for the files before it.
void check_logs(const std::string& spec, const std::vector<std::string>& logs) {
  if (std::ranges::count(logs, standard_stream) + (spec == standard_stream ? 1 : 0) > 1)
    throw Failure(Code::usage, "standard input can be read only once", "name the log's file");
  for (const std::string& log : logs) {
    const std::error_code error = llvm::sys::fs::access(log, llvm::sys::fs::AccessMode::Exist);
    if (error && log != standard_stream)
      throw Failure(Code::unreadable, concat("cannot read ", log, ": ", error.message()));
  }
}

const char* help_for_no_event(const monitor::Totals& totals) {
  if (totals.skipped > totals.malformed)
    return "the records were skipped: check `--regex` and `--role`, and `--map label=KEY` without "
           "`--ignore-unknown`";
  if (totals.malformed == 0)
    return "the log has no records; one that has them elsewhere needs `--log-format` or `--map`";
  return "say where a record has its label with `--map label=KEY`, or for text with `--regex "
         "'(?P<label>...)'`; "
         "take an array out of an object with `jq .KEY`";
}

class Session {
 public:
  Session(Job& job, const SharedOptions& shared, const MonitorOptions& options,
          monitor::Checker& checker)
      : job_(job),
        options_(options),
        mapping_(options.maps, options.regexes),
        judge_(checker, mapping_, judge_options(options)) {
    const bool is_json =
        shared.is_json() || (options.report.gives_verdicts && shared.format.empty());
    report_ = (is_json ? monitor::json_report : monitor::text_report)(judge_, job.sources(),
                                                                      options.report, out_);
    judge_.report_to(*report_);
  }

  Outcome run(const std::vector<std::string>& logs) {
    const InterruptGuard guard;
    bool was_interrupted = false;
    try {
      for (const std::string& log : logs) read(log);
    } catch (const Interrupted&) {
      was_interrupted = true;
    } catch (const Failure& failure) {
      if (judge_.totals().events == 0 || failure.diagnostic().code == Code::unwritable) throw;
      job_.diagnose(failure.diagnostic());  // and sum up the files before it
    }
    progress_.clear();
    judge_.finish();
    if (options_.shows_coverage) report_->coverage();
    report_->summary(was_interrupted);
    out_.send();
    for (Diagnostic& warning : mapping_.warnings()) job_.diagnose(std::move(warning));
    advise();
    return outcome(was_interrupted && is_file_);
  }

 private:
  void read(const std::string& path) {
    monitor::Input input(path, [this](const monitor::Input& read) { pulse(read); });
    is_file_ = input.size().has_value();
    // A sender that waits for its verdict will not close a quote or a bracket that it left open.
    const monitor::Input::Patience patience = options_.report.gives_verdicts && !is_file_
                                                  ? std::optional(std::chrono::seconds(1))
                                                  : std::nullopt;
    judge_.open(input.name());
    monitor::Log log(input, mapping_, judge_, patience, options_.jobs);
    read_log(log, llvm::StringSwitch<LogFormat>(options_.log_format)
                      .Case("jsonl", LogFormat::json_lines)
                      .Case("json", LogFormat::json_array)
                      .Cases("csv", "tsv", LogFormat::table)
                      .Case("text", LogFormat::text)
                      .Default(LogFormat::unknown));
  }

  /// Comes before each read, so no answer waits for the next record.
  void pulse(const monitor::Input& input) {
    if (judge_.options().has_own_clock) {
      judge_.advance(
          std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch()));
    }
    out_.send();
    InterruptGuard::check();
    if (input.size() > 0 && progress_.is_due()) {
      progress_.show(concat("reading ", input.name(), ": ",
                            std::min<std::uint64_t>(100, 100 * input.bytes_read() / *input.size()),
                            "%, ", counted(judge_.totals().events, "event")));
    }
  }

  void advise() {
    const monitor::Totals& totals = judge_.totals();
    if (totals.events == 0 && judge_.lacks_times()) {
      job_.diagnose(
          {.code = Code::usage,
           .message = concat(judge_.options().idle ? "`--idle` needs" : "the spec's timers need",
                             " a `time`, and the log has no usable one"),
           .note = mapping_.offer(),
           .help = "say where a record has its time with `--map time=KEY`, and how it is "
                   "written with `--time-format`; or use `--clock wall`"});
    } else if (totals.conversations == 0 && judge_.lacks_inputs()) {
      job_.diagnose({.code = Code::usage,
                     .message = "no conversation could start, for want of the spec's inputs",
                     .note = mapping_.offer(),
                     .help = "give each with `-D NAME=VALUE`, or say where a conversation's first "
                             "record has it with `--map NAME=KEY`"});
    } else if (totals.conversations == 0) {
      job_.diagnose({.code = Code::usage,
                     .message = "no event was judged",
                     .note = mapping_.offer(),
                     .help = help_for_no_event(totals)});
    } else if (totals.violations > 0 && !judge_.has_seen_key() &&
               !mapping_.is_mapped("conversation") && mapping_.has_unread_offer()) {
      job_.diagnose({.code = Code::mapping,
                     .message = "no record has `conversation`, so the whole log was taken for one",
                     .note = mapping_.offer(),
                     .help = "if it holds several, name their key with `--map conversation=KEY`"});
    }
  }

  Outcome outcome(bool is_cut_short) const {
    const monitor::Totals& totals = judge_.totals();
    if (totals.violations > 0) return Outcome::rejected;
    if (is_cut_short) return Outcome::interrupted;
    if (!job_.is_accepted()) return Outcome::bad_call;
    if (options_.report.requires_end && totals.incomplete > 0) return Outcome::rejected;
    if (totals.malformed > 0) return Outcome::bad_call;
    return totals.undecided > 0 ? Outcome::over_limit : Outcome::accepted;
  }

  Job& job_;
  const MonitorOptions& options_;
  monitor::Mapping mapping_;
  monitor::Judge judge_;
  Progress progress_;
  StandardOutput out_{progress_};
  std::unique_ptr<monitor::Report> report_;
  bool is_file_ = false;
};

}  // namespace

Outcome run_monitor(const SharedOptions& shared, const std::string& spec,
                    const MonitorOptions& options) {
  const std::vector<std::string> logs =
      options.logs.empty() ? std::vector<std::string>{standard_stream} : options.logs;
  Job job(shared, spec);
  const auto casts_role = [&](const std::string& agent) {
    return agent.starts_with(shared.role + "=");
  };
  if (!shared.role.empty() && options.judging.binds_roles &&
      std::ranges::none_of(options.judging.agents, casts_role)) {
    job.fail(Code::usage, concat("one role's view cannot tell who plays ", shared.role),
             concat("say so with `--agent ", shared.role, "=NAME`"));
  }
  return job.run_lazily(options.shows_coverage, [&](monitor::Checker& checker) {
    check_logs(spec, logs);
    if (options.start == "anywhere") checker.start_anywhere(job.budget());
    return Session(job, shared, options, checker).run(logs);
  });
}

}  // namespace gtc::tool
