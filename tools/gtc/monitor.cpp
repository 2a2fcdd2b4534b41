// gtc monitor: check recorded or live events.
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "compiler/support/text.h"
#include "monitor/bspl/judge.h"
#include "monitor/report/report.h"
#include "tools/gtc/chart.h"
#include "tools/gtc/session.h"

namespace gtc::tool {
namespace {

monitor::JudgeOptions judge_options(const MonitorOptions& options) {
  monitor::JudgeOptions judging = options.judging;
  judging.has_own_clock = options.clock == "wall";
  judging.reports_every_record =
      options.report.traces || options.report.gives_verdicts || options.needs_dossier();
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

class OrderSession final : public Session {
 public:
  OrderSession(Job& job, const SharedOptions& shared, const MonitorOptions& options,
               monitor::Checker& checker)
      : Session(job, shared, options),
        judge_(checker, mapping(), judge_options(options)),
        report_((is_json() ? monitor::json_report : monitor::text_report)(judge_, job.sources(),
                                                                          options.report, out())) {
    if (dossier() != nullptr)
      report_ = recording_report(std::move(report_), options.report, judge_, job.sources(),
                                 mapping(), *dossier());
    judge_.report_to(*report_);
  }

 private:
  monitor::RecordSink& open(const std::string& file) override {
    judge_.open(file);
    return judge_;
  }

  void tick() override {
    if (judge_.options().has_own_clock)
      judge_.advance(
          std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch()));
  }

  void finish(bool was_interrupted) override {
    judge_.finish();
    if (options().shows_coverage) report_->coverage();
    report_->summary(was_interrupted);
  }

  const monitor::Totals& totals() const override { return judge_.totals(); }

  std::optional<Diagnostic> advice() override {
    if (totals().events == 0 && judge_.lacks_times())
      return {
          {.code = Code::usage,
           .message = concat(judge_.options().idle ? "`--idle` needs" : "the spec's timers need",
                             " a `time`, and the log has no usable one"),
           .help = "say where a record has its time with `--map time=KEY`, and how it is "
                   "written with `--time-format`; or use `--clock wall`"}};
    if (totals().conversations == 0 && judge_.lacks_inputs())
      return {{.code = Code::usage,
               .message = "no conversation could start, for want of the spec's inputs",
               .help = "give each with `-D NAME=VALUE`, or say where a conversation's first "
                       "record has it with `--map NAME=KEY`"}};
    if (totals().violations > 0 && !judge_.has_seen_key() && !mapping().is_mapped("conversation") &&
        mapping().has_unread_offer())
      return {{.code = Code::mapping,
               .message = "no record has `conversation`, so the whole log was taken for one",
               .help = "if it holds several, name their key with `--map conversation=KEY`"}};
    return std::nullopt;
  }

  monitor::Judge judge_;
  std::unique_ptr<monitor::Report> report_;
};

class InformationSession final : public Session {
 public:
  InformationSession(Job& job, const SharedOptions& shared, const MonitorOptions& options,
                     const bspl::Protocol& protocol)
      : Session(job, shared, options),
        judge_(protocol, mapping(),
               {{options.judging.agents, options.judging.binds_roles, options.delivery == "instant",
                 shared.role},
                options.judging.ignores_unknown,
                options.report.gives_verdicts || options.needs_dossier()}),
        report_(
            (is_json() ? bspl::json_report : bspl::text_report)(judge_, options.report, out())) {
    if (dossier() != nullptr)
      report_ = recording_report(std::move(report_), options.report, judge_, *dossier());
    judge_.report_to(*report_);
  }

 private:
  monitor::RecordSink& open(const std::string& file) override {
    judge_.open(file);
    return judge_;
  }

  void finish(bool was_interrupted) override {
    judge_.finish();
    if (options().shows_coverage) report_->coverage(judge_.coverage());
    report_->summary(was_interrupted);
  }

  const monitor::Totals& totals() const override { return judge_.totals(); }

  bspl::Judge judge_;
  std::unique_ptr<bspl::Report> report_;
};

void check_outputs(Job& job, const MonitorOptions& options) {
  check_chart_name(job, options.chart);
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
       {!options.judging.time_format.empty(), "`--time-format`"},
       {options.clock == "wall", "`--clock wall`"},
       {options.report.traces, "`--trace`"},
       {options.report.requires_end && !shared.role.empty(), "`--require-end` with `--role`"}}};
  for (const auto& [is_used, option] : uses) {
    if (is_used) job.refuse_information(option);
  }
}

}  // namespace

Outcome run_monitor(const SharedOptions& shared, const std::string& spec,
                    const MonitorOptions& options) {
  const std::vector<std::string> logs =
      options.logs.empty() ? std::vector<std::string>{standard_stream} : options.logs;
  Job job(shared, spec);
  check_outputs(job, options);
  if (job.is_information()) {
    refuse_order_options(job, shared, options);
    return job.run_unverified([&](const bspl::Information& information) {
      check_logs(spec, logs);
      return InformationSession(job, shared, options, information.protocol).run(logs);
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
  return job.run_lazily(options.shows_coverage, [&](monitor::Checker& checker) {
    check_logs(spec, logs);
    if (options.start == "anywhere") checker.start_anywhere(job.budget());
    return OrderSession(job, shared, options, checker).run(logs);
  });
}

}  // namespace gtc::tool
