#include "tools/gtc/session.h"

#include <llvm/Support/Path.h>

#include <new>
#include <utility>

#include "backends/html/page.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"
#include "tools/gtc/chart.h"
#include "tools/gtc/interrupt.h"
#include "tools/gtc/out_of_memory.h"

namespace gtc::tool {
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
         "'(?P<label>...)'`; "
         "take an array out of an object with `jq .KEY`";
}

/// Whether each record has started a conversation with its inputs, and held no event. Such a log
/// shows a fault in the state at the start.
bool has_only_inputs(const monitor::Totals& totals) {
  return totals.conversations > 0 && totals.conversations == totals.records() &&
         totals.skipped_labels.empty();
}

std::string help_for_memory(const Job& job, const MonitorOptions& options) {
  if (job.is_information())
    return "every enactment is kept, so allow gtc more memory, or split the log by its keys";
  return concat(
      "`--reuse-keys` forgets a conversation that has ended, and `--idle DURATION` one "
      "that is silent for so long",
      options.has_checkpoints() ? "; to change either, pass `--fresh` too" : "");
}

}  // namespace

Session::Session(Job& job, const SharedOptions& shared, const MonitorOptions& options)
    : job_(job),
      shared_(shared),
      options_(options),
      is_json_(shared.is_json() || (options.report.gives_verdicts && shared.format.empty())),
      mapping_(options.maps, options.regexes),
      report_data_(!options.chart.empty(), options.charted_conversation),
      metrics_(options.metrics) {
  metrics_.add_label("protocol", job.title());
}

Outcome Session::run(const std::vector<std::string>& logs) {
  const InterruptGuard guard;
  const OutOfMemoryReport shortage(help_for_memory(job_, options_),
                                   [this] { sum_up_without_memory(); });
  const std::unique_ptr<Feed> feed =
      options_.nats.url.empty() ? log_feed(*this, logs) : stream_feed(*this);
  bool was_interrupted = false;
  try {
    feed->read();
  } catch (const Interrupted&) {
    was_interrupted = true;
  } catch (const std::bad_alloc&) {
    exit_out_of_memory();
  } catch (const Failure& failure) {
    if (judge().totals().events == 0 || options_.has_checkpoints() ||
        failure.diagnostic().code == Code::unwritable)
      throw;
    job_.diagnose(failure.diagnostic());  // and sum up the files before it
  }
  progress_.clear();
  if (!was_interrupted || !options_.has_checkpoints()) {
    judge().finish();
    feed->close();
  }
  if (judge().holds_records()) note("the checkpoint holds events that have yet to be judged");
  if (options_.shows_coverage) report_coverage();
  sum_up(was_interrupted);
  has_summed_up_ = true;
  out_.send();
  write_metrics();
  for (Diagnostic& warning : mapping_.warnings()) job_.diagnose(std::move(warning));
  advise();
  if (!options_.page.empty()) write_page(logs, was_interrupted);
  if (!options_.chart.empty()) write_logged_chart();
  return outcome(was_interrupted && feed->is_finite());
}

/// The judge may be in the middle of an event, so this reads no more of it than its totals.
void Session::sum_up_without_memory() {
  progress_.clear();
  out_.end_line();
  if (!has_summed_up_) sum_up(/*was_interrupted=*/true);
  out_.flush();
}

monitor::ReportOptions Session::report_options(monitor::LogJudge& judge) const {
  monitor::ReportOptions report = options_.report;
  if (options_.has_checkpoints())
    report.identity = {monitor::digest_of(signature(judge)), !options_.nats.url.empty()};
  return report;
}

monitor::Signature Session::signature(monitor::LogJudge& judge) const {
  monitor::Signature signature = judge.signature();
  const auto add = [&](const char* option, std::string_view value) {
    if (value.empty()) return;
    monitor::Digest& part = signature[ticked(option)];
    part = monitor::digest(part, monitor::digest(value));
  };
  const auto add_flag = [&](const char* option, bool is_set) { add(option, is_set ? "on" : ""); };
  const monitor::JudgeOptions& judging = options_.judging;
  for (const std::string& map : sorted_set(options_.maps)) add("--map", map);
  for (const std::string& regex : options_.regexes) add("--regex", regex);
  for (const std::string& agent : sorted_set(judging.agents)) add("--agent", agent);
  add("--role", shared_.role);
  add("--each", judging.each);
  add("--time-format", judging.time.format);
  add_flag("--order", options_.sorts());
  if (const std::optional<Duration> idle = parse_duration(options_.idle))
    add("--idle", std::to_string(idle->count()));
  add_flag("--bind-roles", judging.binds_roles);
  add_flag("--ignore-unknown", judging.ignores_unknown);
  add_flag("--reuse-keys", judging.reuses_keys);
  add_flag("--start", options_.start == "anywhere");
  add_flag("--clock", options_.has_wall_clock());
  add_flag("--delivery", options_.delivery == "instant");
  add_flag("--coverage", options_.shows_coverage);
  return signature;
}

void Session::resume(monitor::Decoder& in) {
  judge().restore(in);
  if (in.format() >= 2 || !has_timer_conditions()) return;
  note(
      "the checkpoint is from a gtc whose timers ignored `where`, so its timers may have been "
      "armed or met by events that do not count; `--fresh` judges the events again from the start");
}

void Session::pulse() {
  out_.send();
  if (metrics_.is_due()) write_metrics();
  InterruptGuard::check();
}

/// A monitor that is under way does not stop for its counters.
void Session::write_metrics() {
  try {
    metrics_.write(judge());
    has_metrics_trouble_ = false;
  } catch (const Failure& failure) {
    if (!metrics_.was_written() || failure.diagnostic().code != Code::unwritable) throw;
    if (!std::exchange(has_metrics_trouble_, true)) note(failure.what());
  }
}

void Session::note(std::string_view text) {
  progress_.clear();
  llvm::errs() << concat("gtc: note: ", printable(text), "\n");
}

void Session::advise() {
  const monitor::Totals& totals = judge().totals();
  // A monitor that was stopped while it waited for a stream's first message has passed nothing.
  if (!options_.nats.url.empty() && !options_.nats.drains && totals.records() == 0) return;
  std::optional<Diagnostic> found = advice();
  if (totals.events == 0 && judge().lacks_times()) {
    found = {
        .code = Code::usage,
        .message = concat(judge().time_needed_by(), " a `time`, and the log has no usable one"),
        .help = concat("say where a record has its time with `--map time=KEY`, and how it is "
                       "written with `--time-format`",
                       options_.sorts() ? "" : "; or use `--clock wall`")};
  } else if (!found && totals.events == 0 && !has_only_inputs(totals)) {
    found = {.code = Code::usage,
             .message = "no event was judged",
             .help = help_for_no_event(totals, !options_.nats.url.empty())};
  }
  if (!found) return;
  found->note = mapping_.offer();
  job_.diagnose(std::move(*found));
}

void Session::write_page(const std::vector<std::string>& logs, bool was_interrupted) {
  const monitor::Totals& all = judge().totals();
  const char* noun = job_.is_information() ? "enactment" : "conversation";
  const std::string page = html::page("report.html", [&](llvm::json::OStream& json) {
    json.attribute("title", job_.title());
    json.attributeArray("logs", [&] {
      for (const std::string& log : logs)
        json.value(valid_utf8(llvm::sys::path::filename(display_name(log))));
    });
    json.attribute("noun", noun);
    json.attribute("summary", all.events == 0 ? "no event was judged" : summary_of(all, noun));
    json.attribute("interrupted", was_interrupted);
    json.attribute("passed", all.events > 0 && outcome(was_interrupted) == Outcome::accepted);
    json.attribute("skipped_labels", monitor::list_skipped_labels(all));
    json.attribute("totals",
                   llvm::json::Object{{"events", all.events},
                                      {"conversations", all.conversations},
                                      {"violations", all.violations},
                                      {"violating_conversations", all.violating_conversations},
                                      {"incomplete", all.incomplete},
                                      {"malformed", all.malformed},
                                      {"skipped", all.skipped},
                                      {"undecided", all.undecided},
                                      {"doubtful", all.doubtful},
                                      {"disordered", all.disordered},
                                      {"strays", all.strays},
                                      {"idle", all.idle}});
    report_data_.write_findings(json);
  });
  has_failed_to_write_ |= !job_.write(options_.page, page);
}

void Session::write_logged_chart() {
  std::optional<Chart> chart = report_data_.chart(job_.title());
  if (const std::optional<std::string>& key = options_.charted_conversation; key && !chart)
    job_.fail(Code::usage, concat("the log has no conversation ", ticked(*key), " to chart"),
              "name one by its key, as the findings do");
  has_failed_to_write_ |= !chart || !write_chart(job_, options_.chart, std::move(*chart));
}

Outcome Session::outcome(bool is_cut_short) {
  const monitor::Totals& totals = judge().totals();
  if (has_failed_to_write_) return Outcome::bad_call;
  if (totals.violations > 0) return Outcome::rejected;
  if (is_cut_short) return Outcome::interrupted;
  if (!job_.is_accepted()) return Outcome::bad_call;
  if (options_.report.requires_end && totals.incomplete > 0) return Outcome::rejected;
  if (totals.malformed > 0 || totals.gaps > 0 || totals.disordered > 0) return Outcome::bad_call;
  return totals.undecided > 0 ? Outcome::over_limit : Outcome::accepted;
}

}  // namespace gtc::tool
