#include "monitor/service/session.h"

#include <cassert>
#include <utility>

#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"
#include "monitor/bspl/semantics.h"
#include "monitor/conversations/global_type.h"

namespace gtc::service {
namespace {

const char* help_for_no_event(const monitor::Totals& totals, bool is_stream) {
  if (totals.skipped > totals.malformed)
    return "the records were skipped: check `--regex` and `--role`, and `--map label=KEY` without "
           "`--ignore-unknown`";
  if (totals.malformed == 0 && is_stream)
    return "the stream has no messages, or none for this `--subject` or `--partition`";
  if (totals.malformed == 0)
    return "the log has no records; one that has them elsewhere needs `--log-format` or `--map`";
  return "say where a record has its label with `--map label=KEY`, or for text with `--regex "
         "'(?P<label>...)'`";
}

/// Whether each record has started a conversation with its inputs, and held no event. Such a log
/// shows a fault in the state at the start.
bool has_only_inputs(const monitor::Totals& totals) {
  return totals.conversations > 0 && totals.conversations == totals.records() &&
         totals.skipped_labels.empty();
}

/// `options.loop`, with the members that follow from the other options.
monitor::LoopOptions loop_options(const Options& options) {
  monitor::LoopOptions loop = options.loop;
  loop.time.is_live = options.is_live();
  loop.is_instant = options.delivery == BsplDelivery::instant;
  loop.has_checkpoints = options.has_checkpoints();
  loop.draws_events = options.needs_report_data();
  loop.answers_records = options.report.gives_verdicts || !options.nats.gate.empty();
  loop.reports_every_record = loop.traces || loop.answers_records;
  return loop;
}

/// Each notation that can be monitored has a Semantics, which is chosen here.
std::unique_ptr<monitor::Semantics> semantics_for(const Session::Context& context,
                                                  monitor::RecordLoop& loop) {
  if (const auto* information = context.spec.as<bspl::InformationProtocol>())
    return std::make_unique<bspl::BsplSemantics>(loop, information->protocol);
  assert(context.program != nullptr && "a global type or a net is monitored by its program");
  return std::make_unique<monitor::GlobalTypeSemantics>(loop, *context.program, context.sources);
}

}  // namespace

Session::Session(const Context& context)
    : context_(context),
      mapping_(options().maps, options().regexes),
      loop_(loop_options(options()), mapping_,
            [&](monitor::RecordLoop& own) { return semantics_for(context, own); }),
      metrics_(options().metrics, host()) {
  metrics_.add_label("protocol", title());
  const auto make_printer = options().is_json ? monitor::json_printer : monitor::text_printer;
  loop_.add_printer(
      *printers_.emplace_back(make_printer(loop_, report_options(), host().output())));
  if (options().needs_report_data()) add_report_data();
}

void Session::add_report_data() {
  const monitor::LoopOptions& loop = loop_.options();
  const bool has_picture = options().wants_page && context_.program != nullptr && loop.each.empty();
  loop_.add_printer(report_data_.emplace(
      loop_,
      monitor::ReportData::Options{options().wants_page, options().wants_chart,
                                   options().charted_conversation,
                                   texts_of(options().logs, monitor::Input::name_of)},
      has_picture
          ? monitor::TransitionCounts::make(context_.spec, *context_.program, loop.starts_anywhere)
          : nullptr));
}

void Session::add_report(bool needs_verdicts,
                         std::function<void(const monitor::FindingLine&)> on_finding) {
  monitor::ReportOptions report = report_options();
  report.gives_verdicts |= needs_verdicts;
  report.on_finding = std::move(on_finding);
  loop_.add_printer(*printers_.emplace_back(monitor::json_printer(loop_, report, llvm::nulls())));
}

Outcome Session::run(Feed& feed) {
  assert(!has_summary_ && "a session runs only once");
  try {
    feed.read();
  } catch (const Cancelled&) {
    was_cancelled_ = true;
  } catch (const Failure& failure) {
    if (loop_.totals().events == 0 || options().has_checkpoints() ||
        failure.diagnostic().code == Code::unwritable)
      throw;
    context_.diagnostics.report(failure.diagnostic());  // and sum up the files before it
  }
  // A later run goes on from the checkpoint, so its conversations have not ended.
  if (!was_cancelled_ || !options().has_checkpoints()) {
    loop_.finish();
    feed.close();
  }
  if (loop_.holds_records()) host().note("the checkpoint holds events that have yet to be judged");
  if (options().shows_coverage) printers_.front()->print_coverage(loop_.semantics().coverage());
  printers_.front()->print_summary(was_cancelled_);
  has_summary_ = true;
  host().flush();
  metrics_.write(loop_);
  for (Diagnostic& warning : mapping_.warnings()) context_.diagnostics.report(std::move(warning));
  advise();
  return outcome(was_cancelled_ && feed.is_finite());
}

void Session::summarize_early() {
  if (!has_summary_) printers_.front()->print_summary(/*was_interrupted=*/true);
}

monitor::ReportOptions Session::report_options() const {
  monitor::ReportOptions report = options().report;
  if (options().has_checkpoints())
    report.identity = {monitor::digest_of(signature()), options().reads_stream()};
  return report;
}

monitor::Signature Session::signature() const {
  monitor::Signature signature = loop_.semantics().signature();
  const auto add = [&](const char* option, std::string_view value) {
    if (value.empty()) return;
    monitor::Digest& part = signature[ticked(option)];
    part = monitor::digest(part, monitor::digest(value));
  };
  const auto add_flag = [&](const char* option, bool is_set) { add(option, is_set ? "on" : ""); };
  const monitor::LoopOptions& loop = options().loop;
  for (const std::string& map : sorted_set(options().maps)) add("--map", map);
  for (const std::string& regex : options().regexes) add("--regex", regex);
  for (const std::string& agent : sorted_set(loop.agents)) add("--agent", agent);
  for (const std::string& name : sorted_set(loop.converted)) add("--convert", name);
  add("--encoding", llvm::StringRef(options().encoding).lower());
  add("--records", options().records);
  add("--dedupe", loop.dedupe);
  add("--tiebreak", loop.time.tiebreak);
  add("--role", loop.role);
  add("--each", loop.each);
  add("--time-format", loop.time.format);
  add_flag("--order", options().sorts());
  if (loop.idle) add("--idle", std::to_string(loop.idle->count()));
  if (loop.silence) add("--silence", std::to_string(loop.silence->count()));
  add_flag("--bind-roles", loop.binds_roles);
  add_flag("--ignore-unknown", loop.ignores_unknown);
  add_flag("--reuse-keys", loop.reuses_keys);
  add_flag("--start", loop.starts_anywhere);
  add_flag("--clock", options().has_wall_clock());
  add_flag("--delivery", options().delivery == BsplDelivery::instant);
  add_flag("--coverage", options().shows_coverage);
  return signature;
}

void Session::resume(monitor::Decoder& in) {
  loop_.restore(in);
  if (in.format() >= 2 || !loop_.semantics().has_timer_conditions()) return;
  host().note(
      "the checkpoint is from a gtc whose timers ignored `where`, so its timers may have been "
      "armed or met by events that do not count; `--fresh` judges the events again from the start");
}

void Session::poll() {
  host().flush();
  if (metrics_.is_due()) metrics_.write(loop_);
  if (host().is_cancelled()) throw Cancelled();
}

void Session::advise() {
  if (options().is_relayed) return;  // the advice is about the options that read a log
  const monitor::Totals& totals = loop_.totals();
  if (loop_.duplicates() != nullptr && loop_.duplicates()->has_forgotten()) {
    context_.diagnostics.report(
        {.code = Code::mapping,
         .message = concat("`--dedupe` has missed any repeat that came more than ",
                           counted(max_remembered_events, "event"), " after the first delivery"),
         .help = "`--order time` brings the deliveries of one event together"});
  }
  // A monitor that was stopped while it waited for a stream's first message has passed nothing.
  if (options().reads_stream() && !options().nats.drains && totals.records() == 0) return;
  std::optional<Diagnostic> found = loop_.semantics().advice();
  if (totals.events == 0 && loop_.clock().lacks_times()) {
    found = {
        .code = Code::usage,
        .message = concat(loop_.clock().needed_by(), " a `time`, and the log has no usable one"),
        .help = concat("say where a record has its time with `--map time=KEY`, and how it is "
                       "written with `--time-format`",
                       loop_.sorts() ? "" : "; or use `--clock wall`")};
  } else if (!found && totals.events == 0 && !has_only_inputs(totals)) {
    found = {.code = Code::usage,
             .message = "no event was judged",
             .help = help_for_no_event(totals, options().reads_stream())};
    if (options().records.empty() && !mapping_.nesting_advice().empty()) {
      found->help = concat("if the records are inside the log's objects, ",
                           mapping_.nesting_advice(), "; otherwise, ", found->help);
    } else if (totals.malformed == 1 && !mapping_.has_seen_event()) {
      found->help.clear();  // that one finding is about the whole file, and has its own remedy
    }
  }
  if (!found) return;
  found->note = mapping_.offer();
  context_.diagnostics.report(std::move(*found));
}

void Session::write_page_data(llvm::json::OStream& json) {
  const monitor::Totals& all = loop_.totals();
  json.attribute("title", title());
  json.attribute("noun", loop_.semantics().noun());
  json.attribute("summary", all.events == 0 ? "no event was judged"
                                            : summary_of(all, loop_.semantics().noun()));
  json.attribute("interrupted", was_cancelled_);
  json.attribute("passed", all.events > 0 && outcome(was_cancelled_) == Outcome::accepted);
  json.attribute("skipped_labels", monitor::list_skipped_labels(all));
  json.attribute("totals",
                 llvm::json::Object{{"events", all.events},
                                    {"conversations", all.conversations},
                                    {"violations", all.violations},
                                    {"violating_conversations", all.violating_conversations},
                                    {"incomplete", all.incomplete},
                                    {"malformed", all.malformed},
                                    {"skipped", all.skipped},
                                    {"duplicates", all.duplicates},
                                    {"undecided", all.undecided},
                                    {"doubtful", all.doubtful},
                                    {"disordered", all.disordered},
                                    {"strays", all.strays},
                                    {"idle", all.idle}});
  json.attribute("has_each", !loop_.options().each.empty());
  report_data_->write_findings(json);
}

Outcome Session::outcome(bool is_cut_short) {
  const monitor::Totals& totals = loop_.totals();
  if (totals.violations > 0) return Outcome::rejected;
  if (is_cut_short) return Outcome::interrupted;
  if (context_.diagnostics.outcome() != Outcome::accepted) return Outcome::bad_call;
  if (options().loop.requires_end && totals.incomplete > 0) return Outcome::rejected;
  if (totals.malformed > 0 || totals.gaps > 0 || totals.disordered > 0) return Outcome::bad_call;
  return totals.undecided > 0 ? Outcome::over_limit : Outcome::accepted;
}

}  // namespace gtc::service
