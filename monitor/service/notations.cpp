// The parts of a session that differ between global types and information protocols.
#include "compiler/model/matching.h"
#include "compiler/support/text.h"
#include "monitor/bspl/judge.h"
#include "monitor/service/session.h"

namespace gtc::service {
namespace {

/// `options.judging`, with the members that follow from the other options.
monitor::JudgeOptions judge_options(const Options& options) {
  monitor::JudgeOptions judging = options.judging;
  judging.time.is_live = options.is_live();
  judging.requires_end = options.report.requires_end;
  judging.reports_every_record =
      options.report.shows_accepted() || options.needs_report_data() || !options.nats.gate.empty();
  return judging;
}

bspl::JudgeOptions bspl_options(const Options& options) {
  const monitor::JudgeOptions judging = judge_options(options);
  return {
      {judging.agents, judging.binds_roles, options.delivery == Delivery::instant, options.role},
      judging.ignores_unknown,
      judging.reports_every_record,
      options.has_checkpoints(),
      judging.time};
}

class GlobalTypeSession final : public Session {
 public:
  GlobalTypeSession(Context context, monitor::LazyDfa& dfa, const Sources& sources)
      : Session(std::move(context)),
        judge_(dfa, mapping(), judge_options(options())),
        sources_(sources),
        report_((options().is_json ? monitor::json_report : monitor::text_report)(
            judge_, sources_, report_options(judge_), host().output())) {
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

  void report_summary(bool was_cancelled) override { report_->summary(was_cancelled); }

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
  BsplSession(Context context, const bspl::Protocol& protocol)
      : Session(std::move(context)),
        judge_(protocol, mapping(), bspl_options(options())),
        report_((options().is_json ? bspl::json_report : bspl::text_report)(
            judge_, report_options(judge_), host().output())) {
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

  void report_summary(bool was_cancelled) override { report_->summary(was_cancelled); }

  const char* noun() const override { return "enactment"; }

  bspl::Judge judge_;
  std::unique_ptr<bspl::Report> report_;
  std::vector<std::unique_ptr<bspl::Reporter>> others_;
};

}  // namespace

std::unique_ptr<Session> open_session(Session::Context context, monitor::LazyDfa& dfa,
                                      const Sources& sources) {
  return std::make_unique<GlobalTypeSession>(std::move(context), dfa, sources);
}

std::unique_ptr<Session> open_session(Session::Context context, const bspl::Protocol& protocol) {
  return std::make_unique<BsplSession>(std::move(context), protocol);
}

}  // namespace gtc::service
