#include "tools/gtc/session.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <chrono>

#include "backends/html/page.h"
#include "compiler/support/text.h"
#include "tools/gtc/chart.h"
#include "tools/gtc/interrupt.h"

namespace gtc::tool {
namespace {

using monitor::LogFormat;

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

}  // namespace

Session::Session(Job& job, const SharedOptions& shared, const MonitorOptions& options)
    : job_(job),
      options_(options),
      is_json_(shared.is_json() || (options.report.gives_verdicts && shared.format.empty())),
      mapping_(options.maps, options.regexes),
      dossier_(!options.chart.empty(), options.charted_conversation) {}

Outcome Session::run(const std::vector<std::string>& logs) {
  const InterruptGuard guard;
  bool was_interrupted = false;
  try {
    for (const std::string& log : logs) read(log);
  } catch (const Interrupted&) {
    was_interrupted = true;
  } catch (const Failure& failure) {
    if (totals().events == 0 || failure.diagnostic().code == Code::unwritable) throw;
    job_.diagnose(failure.diagnostic());  // and sum up the files before it
  }
  progress_.clear();
  finish(was_interrupted);
  out_.send();
  for (Diagnostic& warning : mapping_.warnings()) job_.diagnose(std::move(warning));
  advise();
  if (!options_.page.empty()) write_page(logs, was_interrupted);
  if (!options_.chart.empty()) write_logged_chart();
  return outcome(was_interrupted && is_file_);
}

void Session::read(const std::string& path) {
  monitor::Input input(path, [this](const monitor::Input& read) { pulse(read); });
  is_file_ = input.size().has_value();
  // A sender that waits for its verdict will not close a quote or a bracket that it left open.
  const monitor::Input::Patience patience = options_.report.gives_verdicts && !is_file_
                                                ? std::optional(std::chrono::seconds(1))
                                                : std::nullopt;
  monitor::Log log(input, mapping_, open(input.name()), patience, options_.jobs);
  read_log(log, llvm::StringSwitch<LogFormat>(options_.log_format)
                    .Case("jsonl", LogFormat::json_lines)
                    .Case("json", LogFormat::json_array)
                    .Cases("csv", "tsv", LogFormat::table)
                    .Case("text", LogFormat::text)
                    .Default(LogFormat::unknown));
}

/// Comes before each read, so no answer waits for the next record.
void Session::pulse(const monitor::Input& input) {
  tick();
  out_.send();
  InterruptGuard::check();
  if (input.size() > 0 && progress_.is_due()) {
    progress_.show(concat("reading ", input.name(), ": ",
                          std::min<std::uint64_t>(100, 100 * input.bytes_read() / *input.size()),
                          "%, ", counted(totals().events, "event")));
  }
}

void Session::advise() {
  std::optional<Diagnostic> found = advice();
  if (!found && totals().conversations == 0)
    found = {
        .code = Code::usage, .message = "no event was judged", .help = help_for_no_event(totals())};
  if (!found) return;
  found->note = mapping_.offer();
  job_.diagnose(std::move(*found));
}

void Session::write_page(const std::vector<std::string>& logs, bool was_interrupted) {
  const monitor::Totals& all = totals();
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
                                      {"idle", all.idle}});
    dossier_.write_findings(json);
  });
  has_failed_to_write_ |= !job_.write(options_.page, page);
}

void Session::write_logged_chart() {
  std::optional<Chart> chart = dossier_.chart(job_.title());
  if (const std::optional<std::string>& key = options_.charted_conversation; key && !chart)
    job_.fail(Code::usage, concat("the log has no conversation ", ticked(*key), " to chart"),
              "name one by its key, as the findings do");
  has_failed_to_write_ |= !chart || !write_chart(job_, options_.chart, std::move(*chart));
}

Outcome Session::outcome(bool is_cut_short) const {
  if (has_failed_to_write_) return Outcome::bad_call;
  if (totals().violations > 0) return Outcome::rejected;
  if (is_cut_short) return Outcome::interrupted;
  if (!job_.is_accepted()) return Outcome::bad_call;
  if (options_.report.requires_end && totals().incomplete > 0) return Outcome::rejected;
  if (totals().malformed > 0) return Outcome::bad_call;
  return totals().undecided > 0 ? Outcome::over_limit : Outcome::accepted;
}

}  // namespace gtc::tool
