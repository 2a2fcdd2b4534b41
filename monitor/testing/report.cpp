#include "monitor/testing/report.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "compiler/support/json_line.h"
#include "compiler/support/text.h"
#include "monitor/order/clock_record.h"
#include "monitor/service/session.h"

namespace gtc::testing {
namespace {

std::string record_of(const Entry& entry, const monitor::MonitorProgram& program) {
  return concat("{",
                program.needs_clock()
                    ? concat(R"("time":)", in_units(entry.time, std::chrono::seconds(1)), ",")
                    : "",
                entry.kind == Entry::Kind::our_fault ? R"("@fault":true,)" : "",
                entry.event.record.substr(1));
}

/// Has a session of the monitor judge the failing run, so that its finding reads as in
/// `gtc monitor`.
class MonitorReplay final : service::Host, monitor::RecordSink {
 public:
  MonitorReplay(const Report& report, bool is_json)
      : report_(report),
        options_(options_for(is_json)),
        session_({report.spec, &report.program, report.sources, options_, *this, diagnostics_}) {}

  std::string findings() && {
    const Transcript& failed = *report_.result.failure;
    monitor::RecordLoop& loop = session_.loop();
    loop.open(report_.log_name, /*goes_on=*/false);
    monitor::SingleObjects records("", session_.mapping(), *this);
    for (const Entry& entry : failed.entries) {
      // After a first violation the monitor would show no other, so it does not get to see ours.
      is_hiding_ = entry.is_excused;
      loop.advance(entry.time);
      text_.clear();
      records.read(entry.event.record);
    }
    if (failed.ending.kind == Ending::Kind::violation) return text_;
    text_.clear();
    loop.advance(std::max(failed.end, failed.start));
    if (failed.ending.kind != Ending::Kind::deadline) text_.clear();
    if (failed.ending.cause == Ending::Cause::silence ||
        failed.ending.cause == Ending::Cause::early_exit)
      loop.finish();
    return text_;
  }

 private:
  static service::Options options_for(bool is_json) {
    service::Options options;
    options.is_relayed = options.loop.time.has_own_clock = true;
    options.is_json = is_json;
    return options;
  }

  llvm::raw_ostream& output() override { return out_; }
  void preview(std::span<monitor::Record> records) const override { loop_.preview(records); }
  void take(std::span<const monitor::Record> records) override {
    if (!is_hiding_) loop_.take(records);
  }

  const Report& report_;
  service::Options options_;
  Diagnostics diagnostics_;
  std::string text_;
  llvm::raw_string_ostream out_{text_};
  service::Session session_;
  monitor::RecordLoop& loop_ = session_.loop();
  bool is_hiding_ = false;
};

std::vector<std::string> names_with(const Result& result, TransitionStatus status) {
  std::vector<std::string> names;
  for (const Result::Transition& each : result.transitions) {
    if (each.status == status) names.push_back(each.name);
  }
  return names;
}

std::vector<std::string> with_counts(const std::map<std::string, std::size_t>& remarks) {
  return texts_of(remarks, [](const auto& each) {
    return each.second == 0 ? each.first
                            : concat("in ", counted(each.second, "run"), ", ", each.first);
  });
}

}  // namespace

const char* name(Ending::Kind kind) {
  constexpr std::array names{"passed",   "abandoned", "undecided", "violation",
                             "deadline", "malformed", "hang",      "exit"};
  return names.at(static_cast<std::size_t>(kind));
}

const char* reason_for(TransitionStatus status) {
  return status == TransitionStatus::not_chosen ? "never chosen by the implementation"
                                                : "not reached";
}

std::string Report::log() const {
  std::string text;
  if (!result.failure) return text;
  const Transcript& failed = *result.failure;
  for (const Entry& entry : failed.entries) text += record_of(entry, program) + "\n";
  if (program.needs_clock() && !failed.entries.empty() && failed.end > failed.entries.back().time)
    text += monitor::clock_record(failed.end);
  return text;
}

std::string Report::failure_text() const {
  constexpr std::size_t most_events = 50;
  constexpr std::size_t most_bytes = 200;
  const Transcript& failed = result.failure.value();
  const std::size_t count = failed.entries.size();
  std::string text = concat(
      "failure[", name(failed.ending.kind), "]: ", printable(failed.ending.message), "\n  the run",
      result.unshortened_events > count
          ? concat(", shortened from ", counted(result.unshortened_events, "event"), ",")
          : "",
      " with `--seed ", options.seed, "`", count == 0 ? " has no event\n" : ":\n");
  if (count > most_events) text += concat("  ... ", counted(count - most_events, "event"), "\n");
  for (std::size_t i = count - std::min(count, most_events); i < count; ++i) {
    const Entry& entry = failed.entries[i];
    text += concat("  ", i + 1, entry.kind == Entry::Kind::theirs ? " < " : " > ",
                   printable(shortened(entry.event.text, most_bytes)),
                   entry.kind == Entry::Kind::our_fault ? " (illegal)" : "", "\n");
  }
  return text + MonitorReplay(*this, /*is_json=*/false).findings();
}

std::vector<std::string> Report::remarks() const {
  std::vector<std::string> lines;
  for (const std::string& each : with_counts(result.undecided))
    lines.push_back("undecided: " + printable(each));
  for (const std::string& each : with_counts(result.notes)) lines.push_back("note: " + each);
  return lines;
}

std::string Report::text() const {
  std::string text = result.failure ? failure_text() : "";
  for (const std::string& line : remarks()) text += line + "\n";
  text += concat("coverage: ", with_commas(names_with(result, TransitionStatus::taken).size()),
                 " of ", counted(result.transitions.size(), "transition"), "\n");
  // A test that has stopped early has not tried the rest.
  for (const TransitionStatus status :
       {TransitionStatus::not_chosen, TransitionStatus::not_reached}) {
    const std::vector<std::string> names = names_with(result, status);
    if (names.empty() || result.failure) continue;
    text += concat("  ", reason_for(status), ":\n");
    for (const std::string& line : monitor::cut_list(
             llvm::ArrayRef(names).take_front(monitor::most_shown).vec(), names.size()))
      text += concat("    ", printable(line), "\n");
  }
  return concat(
      text, result.was_interrupted ? "summary, when interrupted: " : "summary: ",
      counted(result.events, "event"), " in ", counted(result.runs, "run"), ", ",
      options.sends_faults ? concat(counted(result.faults_sent, "illegal event"), " sent, ") : "",
      result.failure ? "1 failure" : "no failure", "\n");
}

std::string Report::json() const {
  std::string text;
  if (const std::optional<Transcript>& failed = result.failure) {
    text = json_line([&](llvm::json::OStream& json) {
      json.attribute("kind", "failure");
      json.attribute("reason", name(failed->ending.kind));
      json.attribute("message", valid_utf8(failed->ending.message));
      json.attribute("seed", options.seed);
      json.attribute("unshortened_events", result.unshortened_events);
      json.attributeArray("run", [&] {
        for (const Entry& entry : failed->entries)
          json.rawValue(valid_utf8(record_of(entry, program)));
      });
    });
    text += MonitorReplay(*this, /*is_json=*/true).findings();
  }
  text += json_line([&](llvm::json::OStream& json) {
    json.attribute("kind", "coverage");
    json.attribute("transitions", result.transitions.size());
    json.attribute("taken", names_with(result, TransitionStatus::taken));
    json.attribute("not_chosen", names_with(result, TransitionStatus::not_chosen));
    json.attribute("not_reached", names_with(result, TransitionStatus::not_reached));
    json.attribute("events", result.events_to_cover);
  });
  return text + json_line([&](llvm::json::OStream& json) {
           json.attribute("kind", "summary");
           json.attribute("events", result.events);
           json.attribute("runs", result.runs);
           json.attribute("faults", result.faults_sent);
           json.attribute("failures", result.failure ? 1 : 0);
           json.attribute("undecided", with_counts(result.undecided));
           json.attribute("notes", with_counts(result.notes));
           if (result.was_interrupted) json.attribute("interrupted", true);
         });
}

}  // namespace gtc::testing
