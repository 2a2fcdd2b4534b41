#include <utility>

#include "backends/reports/reports.h"
#include "compiler/checks/replay.h"
#include "compiler/support/text.h"

namespace gtc::reports {
namespace {

/// Describes a trace that the spec `own` allows, and `other` does not.
void describe_extra_trace(const ExtraTrace& extra, const std::string& own, const std::string& other,
                          const Sources& sources, std::vector<std::string>& lines) {
  const auto& [trace, is_ending, place, event, instead, near_miss, is_waiting] = extra;
  const std::string when = moment({trace.begin(), trace.end() - (is_ending ? 0 : 1)});
  if (is_waiting) {
    lines.push_back(
        concat(when, ", only ", own, " still waits once ", other, "'s ", trace.back(), " is due"));
    return;
  }
  lines.push_back(concat(when, ", only ", own, is_ending ? " can end" : " allows " + trace.back()));
  if (place) lines.push_back("  at: " + sources.place(*place));
  if (!trace.empty()) lines.push_back("  trace: " + abridged(trace, 40));
  if (!event.empty()) lines.push_back("  event: " + event);
  lines.push_back(
      concat("  ", other, " expects: ", instead.empty() ? "nothing more" : abridged(instead, 12)));
  if (!near_miss.empty()) lines.push_back("  note: the event does not match its " + near_miss);
}

llvm::json::Value extra_trace_json(const std::optional<ExtraTrace>& extra) {
  if (!extra) return nullptr;
  return llvm::json::Object{
      {"trace", extra->trace}, {"ending", extra->is_ending}, {"waiting", extra->is_waiting}};
}

}  // namespace

Comparison::Comparison(std::array<std::string, 2> files, const Dfa& first, const Dfa& second,
                       const Budget& budget)
    : files_(std::move(files)), extra_(compare(first, second, budget)) {
  const auto has_notation = [&](Notation notation) {
    return notation_of(files_[0]) == notation || notation_of(files_[1]) == notation;
  };
  if (!first.protocol().timers.empty() || !second.protocol().timers.empty())
    ignored_.push_back({"time", "this ignores which of the armed timeouts is due first"});
  if (has_notation(Notation::scribble) || has_notation(Notation::nuscr))
    ignored_.push_back({"payloads", "this ignores Scribble's payloads"});
  if (has_notation(Notation::bspl))
    ignored_.push_back(
        {"values",
         "this compares only the order of one enactment's messages, and ignores their values"});
}

const char* Comparison::relation() const {
  if (extra_[0]) return extra_[1] ? "different" : "superset";
  return extra_[1] ? "subset" : "equal";
}

std::string Comparison::headline() const {
  const auto& [first, second] = extra_;
  if (first && second)
    return concat(files_[0], " and ", files_[1], " each allow something that the other does not");
  if (!first && !second)
    return concat(files_[0], " and ", files_[1], " allow the same traces, and end after the same");
  return concat(files_[first ? 0 : 1], " allows all that ", files_[first ? 1 : 0],
                " does, and more");
}

std::string Comparison::text(const Sources& sources) const {
  std::vector lines{concat(relation(), ": ", headline())};
  for (const std::size_t side : {0U, 1U}) {
    if (extra_[side])
      describe_extra_trace(*extra_[side], files_[side], files_[1 - side], sources, lines);
  }
  for (const Ignored& each : ignored_) lines.push_back(concat("note: ", each.note));
  std::string result;
  for (const std::string& line : lines) result += printable(line) + "\n";
  return result;
}

std::string Comparison::json(bool asks_refinement) const {
  // `trace` is the one that breaks a refinement, or else the shorter.
  const bool shows_first = extra_[0] && (asks_refinement || !extra_[1] ||
                                         extra_[0]->trace.size() <= extra_[1]->trace.size());
  const std::optional<ExtraTrace>& shown = extra_[shows_first ? 0 : 1];
  return json_line([&](llvm::json::OStream& out) {
    out.attribute("relation", relation());
    out.attribute("trace", shown ? llvm::json::Value(shown->trace) : nullptr);
    out.attribute("only_a", extra_trace_json(extra_[0]));
    out.attribute("only_b", extra_trace_json(extra_[1]));
    out.attributeArray("ignores", [&] {
      for (const Ignored& each : ignored_) out.value(each.key);
    });
  });
}

}  // namespace gtc::reports
