// gtc monitor: check recorded or live events.
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <array>

#include "compiler/model/matching.h"
#include "compiler/support/text.h"
#include "monitor/bspl/judge.h"
#include "monitor/report/report.h"
#include "tools/gtc/chart.h"
#include "tools/gtc/checkpoint_file.h"
#include "tools/gtc/files.h"
#include "tools/gtc/session.h"

namespace gtc::tool {
namespace {

/// Whether the log may grow while it is read, and may have no end.
bool is_live(const MonitorOptions& options) {
  namespace fs = llvm::sys::fs;
  const auto is_pipe = [](const std::string& log) {
    fs::file_status status;
    return !(log == standard_stream ? fs::status(fs::getStdinHandle(), status)
                                    : fs::status(log, status)) &&
           !fs::is_regular_file(status);
  };
  if (!options.nats.url.empty()) return true;
  return options.logs.empty() ? is_pipe(standard_stream)
                              : std::ranges::any_of(options.logs, is_pipe);
}

monitor::TimeOptions time_options(const MonitorOptions& options) {
  monitor::TimeOptions time = options.judging.time;
  time.has_own_clock = options.has_wall_clock();
  time.is_live = is_live(options);
  if (!options.order.empty())
    time.order = options.sorts() ? monitor::Order::time : monitor::Order::given;
  if (!options.lateness.empty()) time.lateness = read_duration("--lateness", options.lateness);
  return time;
}

monitor::JudgeOptions judge_options(const MonitorOptions& options) {
  monitor::JudgeOptions judging = options.judging;
  judging.time = time_options(options);
  judging.requires_end = options.report.requires_end;
  judging.reports_every_record = options.needs_every_record();
  if (!options.idle.empty()) judging.idle = read_duration("--idle", options.idle);
  return judging;
}

void check_order(Job& job, const MonitorOptions& options) {
  if (!options.sorts()) {
    if (!options.lateness.empty())
      job.fail(Code::usage, "`--lateness` is for sorting by time", "pass `--order time` too");
    return;
  }
  if (options.has_wall_clock())
    job.fail(Code::usage,
             "`--order time` sorts by the records' times, which `--clock wall` ignores",
             "leave out one of the two");
  if (!options.nats.gate.empty())
    job.fail(Code::usage, "a gate answers each request at once, so it cannot sort them by time",
             "leave out `--order time`");
  const std::string_view missing = monitor::TimeReader(options.judging.time.format).missing_part();
  if (options.logs.size() > 1 && !missing.empty())
    job.fail(Code::usage,
             concat("`--order time` cannot merge several files whose times have no ", missing),
             missing == "date"
                 ? "add it, as in `--map 'time=2025-03-04 ${time}'`, and `%F` to `--time-format`"
                 : "add it, as in `--map 'time=2025 ${time}'`, and `%Y` to `--time-format`");
  const bool cannot_wait = options.has_checkpoints() || options.report.gives_verdicts;
  if (options.lateness.empty() && cannot_wait && is_live(options))
    job.fail(Code::usage, "`--order time` would hold every event until the log ends",
             "say how long to wait for earlier events, as in `--lateness 5s`");
}

/// A slip in the last name should not cost the wait for the files before it.
void check_logs(const std::string& spec, const std::vector<std::string>& logs) {
  if (std::ranges::count(logs, standard_stream) + (spec == standard_stream ? 1 : 0) > 1)
    throw Failure(Code::usage, "standard input can be read only once", "name the log's file");
  for (const std::string& log : logs) {
    const std::error_code error = llvm::sys::fs::access(log, llvm::sys::fs::AccessMode::Exist);
    const bool is_url = llvm::StringRef(log).contains("://");
    if (error && log != standard_stream)
      throw Failure(
          Code::unreadable,
          concat("cannot read ", is_url ? without_credentials(log) : log, ": ", error.message()),
          is_url ? "for a broker, write `--nats URL --stream NAME`" : "");
  }
}

/// These are replaced again and again, and would take a log's place unnoticed.
void check_kept_files(const Job& job, const MonitorOptions& options) {
  std::vector<std::string> others = options.logs;
  for (const std::string& path : {options.checkpoint, options.metrics}) {
    if (path.empty()) continue;
    job.check_output(path);
    if (path == standard_stream)
      throw Failure(Code::usage, "a checkpoint or counters cannot go to standard output",
                    "name a file");
    for (const std::string& own :
         path == options.metrics ? std::vector{path} : CheckpointFile::paths(path)) {
      const auto is_same = [&](const std::string& other) { return is_same_path(own, other); };
      if (std::ranges::any_of(others, is_same))
        throw Failure(Code::usage, concat(own, " would serve two purposes"), "name another file");
      others.push_back(own);
    }
  }
}

class GlobalTypeSession final : public Session {
 public:
  GlobalTypeSession(Job& job, const SharedOptions& shared, const MonitorOptions& options,
                    monitor::LazyDfa& dfa)
      : Session(job, shared, options),
        judge_(dfa, mapping(), judge_options(options)),
        sources_(job.sources()),
        report_((is_json() ? monitor::json_report : monitor::text_report)(
            judge_, sources_, report_options(judge_), out())) {
    judge_.report_to(*report_);
    if (report_data() != nullptr)
      add(recording_report(judge_, sources_, mapping(), *report_data()));
  }

  monitor::LogJudge& judge() override { return judge_; }

  void add_report(const monitor::ReportOptions& options) override {
    add(monitor::json_report(judge_, sources_, options, llvm::nulls()));
  }

 private:
  void add(std::unique_ptr<monitor::Reporter> reporter) {
    judge_.report_to(*others_.emplace_back(std::move(reporter)));
  }

  void report_coverage() override { report_->coverage(); }

  void sum_up(bool was_interrupted) override { report_->summary(was_interrupted); }

  bool has_timer_conditions() const override {
    return timers_have_conditions(judge_.dfa().compiled().protocol);
  }

  std::optional<Diagnostic> advice() override {
    const monitor::Totals& totals = judge_.totals();
    if (totals.conversations == 0 && judge_.lacks_inputs())
      return {{.code = Code::usage,
               .message = "no conversation could start, for want of the spec's inputs",
               .help = "give each with `-D NAME=VALUE`, or say where a conversation's first "
                       "record has it with `--map NAME=KEY`"}};
    if (const std::string& each = judge_.options().each;
        !each.empty() && totals.events > 0 && !judge_.has_seen_slice())
      return {{.code = Code::usage,
               .message = concat("no event has ", ticked(each), ", so `--each` told none apart"),
               .help = "name the key as the log has it, or leave out `--each`"}};
    if (totals.violations > 0 && !judge_.has_seen_key() && !mapping().is_mapped("conversation") &&
        mapping().has_unread_offer())
      return {{.code = Code::mapping,
               .message = "no record has `conversation`, so the whole log was taken for one",
               .help = "if it holds several, name their key with `--map conversation=KEY`"}};
    return std::nullopt;
  }

  monitor::Judge judge_;
  const Sources& sources_;
  std::unique_ptr<monitor::Report> report_;
  std::vector<std::unique_ptr<monitor::Reporter>> others_;
};

class BsplSession final : public Session {
 public:
  BsplSession(Job& job, const SharedOptions& shared, const MonitorOptions& options,
              const bspl::Protocol& protocol)
      : Session(job, shared, options),
        judge_(protocol, mapping(),
               {{options.judging.agents, options.judging.binds_roles, options.delivery == "instant",
                 shared.role},
                options.judging.ignores_unknown,
                options.needs_every_record(),
                options.has_checkpoints(),
                time_options(options)}),
        report_((is_json() ? bspl::json_report : bspl::text_report)(judge_, report_options(judge_),
                                                                    out())) {
    judge_.report_to(*report_);
    if (report_data() != nullptr) add(recording_report(judge_, *report_data()));
  }

  monitor::LogJudge& judge() override { return judge_; }

  void add_report(const monitor::ReportOptions& options) override {
    add(bspl::json_report(judge_, options, llvm::nulls()));
  }

 private:
  void add(std::unique_ptr<bspl::Reporter> reporter) {
    judge_.report_to(*others_.emplace_back(std::move(reporter)));
  }

  void report_coverage() override { report_->coverage(judge_.coverage()); }

  void sum_up(bool was_interrupted) override { report_->summary(was_interrupted); }

  bspl::Judge judge_;
  std::unique_ptr<bspl::Report> report_;
  std::vector<std::unique_ptr<bspl::Reporter>> others_;
};

void check_outputs(Job& job, const MonitorOptions& options) {
  check_chart_name(job, options.chart);
  if (options.needs_report_data() && options.has_checkpoints())
    job.fail(Code::unsupported,
             concat(options.page.empty() ? "`--chart`" : "`--report`",
                    " needs the whole log in one run, and so cannot go with ",
                    options.checkpoint.empty() ? "`--nats`" : "`--checkpoint`"),
             "make it in a run of its own, from a file");
  if (!options.page.empty() && !llvm::StringRef(extension_of(options.page)).startswith(".htm"))
    job.fail(Code::unsupported, concat("cannot write a report to ", ticked(options.page)),
             "name a .html file; `--format json` prints the findings as data");
}

/// Keys say what a conversation is, and each is kept, since a resend may come at any time.
void refuse_order_options(Job& job, const SharedOptions& shared, const MonitorOptions& options) {
  const std::array<std::pair<bool, const char*>, 8> uses{
      {{!options.judging.each.empty(), "`--each`"},
       {options.start == "anywhere", "`--start anywhere`"},
       {options.judging.reuses_keys, "`--reuse-keys`"},
       {!options.idle.empty(), "`--idle`"},
       {!options.judging.time.format.empty() && !options.sorts(),
        "`--time-format` without `--order time`"},
       {options.has_wall_clock(), "`--clock wall`"},
       {options.report.traces, "`--trace`"},
       {options.report.requires_end && !shared.role.empty(), "`--require-end` with `--role`"}}};
  for (const auto& [is_used, option] : uses) {
    if (is_used) job.refuse_information(option);
  }
}

}  // namespace

Outcome run_monitor(const SharedOptions& shared, const std::string& spec,
                    const MonitorOptions& options) {
  const std::vector<std::string> logs = options.logs.empty() && options.nats.url.empty()
                                            ? std::vector<std::string>{standard_stream}
                                            : options.logs;
  Job job(shared, spec);
  check_outputs(job, options);
  check_order(job, options);
  if (job.is_information()) {
    refuse_order_options(job, shared, options);
    return job.run_unverified([&](const bspl::CheckedBspl& information) {
      check_logs(spec, logs);
      check_kept_files(job, options);
      return BsplSession(job, shared, options, information.protocol).run(logs);
    });
  }
  if (!options.delivery.empty())
    job.fail(Code::usage, "`--delivery` is for BSPL and Splee", "leave it out");
  const auto casts_role = [&](const std::string& agent) {
    return agent.starts_with(shared.role + "=");
  };
  if (!shared.role.empty() && options.judging.binds_roles &&
      std::ranges::none_of(options.judging.agents, casts_role)) {
    job.fail(Code::usage, concat("one role's view cannot tell who plays ", shared.role),
             concat("say so with `--agent ", shared.role, "=NAME`"));
  }
  return job.run_lazily(options.shows_coverage, [&](monitor::LazyDfa& dfa) {
    check_logs(spec, logs);
    check_kept_files(job, options);
    if (options.start == "anywhere") dfa.start_anywhere(job.budget());
    return GlobalTypeSession(job, shared, options, dfa).run(logs);
  });
}

}  // namespace gtc::tool
