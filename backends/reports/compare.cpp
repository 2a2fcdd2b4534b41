#include <utility>

#include "backends/reports/reports.h"
#include "compiler/checks/replay.h"
#include "compiler/support/text.h"

namespace gtc::reports {
namespace {

using ExtraKind = ExtraTrace::Kind;

/// Adds the lines that follow the summary of a trace which the spec `other` lacks.
void add_details(const ExtraTrace& extra, const std::string& other, const Sources& sources,
                 std::vector<std::string>& lines) {
  if (extra.kind == ExtraKind::waiting) return;
  if (extra.place) lines.push_back("  at: " + sources.place(*extra.place));
  if (!extra.inputs.empty()) lines.push_back("  inputs: " + extra.inputs);
  if (!extra.trace.empty())
    lines.push_back("  trace: " + abridged(extra.run.empty() ? extra.trace : extra.run, 40));
  if (extra.kind == ExtraKind::delay || extra.kind == ExtraKind::start) return;
  if (!extra.event.empty() && extra.run.empty()) lines.push_back("  event: " + extra.event);
  lines.push_back(concat("  ", other, " expects: ",
                         extra.instead.empty() ? "nothing more" : abridged(extra.instead, 12)));
  if (!extra.near_miss.empty())
    lines.push_back("  note: the event does not match its " + extra.near_miss);
}

llvm::json::Value extra_trace_json(const std::optional<ExtraTrace>& extra) {
  if (!extra) return nullptr;
  llvm::json::Object object{{"trace", extra->trace},
                            {"ending", extra->kind == ExtraKind::ending},
                            {"waiting", extra->kind == ExtraKind::waiting}};
  if (!extra->run.empty()) object["run"] = extra->run;
  if (!extra->inputs.empty()) object["inputs"] = extra->inputs;
  if (extra->kind == ExtraKind::delay) object["deadline"] = extra->event;
  return object;
}

}  // namespace

Comparison::Comparison(std::array<std::string, 2> files, const Dfa& first, const Dfa& second,
                       Question question, std::array<Extra, 2> extra)
    : files_(std::move(files)),
      question_(question),
      role_(first.role() ? first.protocol().roles[*first.role()].name : ""),
      extra_(std::move(extra)) {
  const auto is_timeout = [](const Timer& each) { return each.timeout.has_value(); };
  if (llvm::any_of(llvm::concat<const Timer>(first.protocol().timers, second.protocol().timers),
                   is_timeout))
    ignored_.push_back({"time", "this ignores which of the armed timeouts is due first"});
  const auto has_unread_payloads = [&](const Dfa& spec, const std::string& file) {
    const auto has_fields = [](const Message& each) { return !each.fields.empty(); };
    return !spec.has_data() && llvm::none_of(spec.protocol().messages, has_fields) &&
           is_scribble(notation_of(file));
  };
  if (has_unread_payloads(first, files_[0]) || has_unread_payloads(second, files_[1]))
    ignored_.push_back({"payloads", "this ignores Scribble's payloads"});
  if (notation_of(files_[0]) == Notation::bspl || notation_of(files_[1]) == Notation::bspl)
    ignored_.push_back(
        {"values",
         "this compares only the order of one enactment's messages, and ignores their values"});
}

Outcome Comparison::outcome() const {
  const llvm::ArrayRef asked =
      llvm::ArrayRef(extra_).take_front(question_ == Question::refinement ? 1 : 2);
  if (llvm::any_of(asked, [](const Extra& each) { return each.trace.has_value(); }))
    return Outcome::rejected;
  return llvm::all_of(asked, [](const Extra& each) { return each.undecided.empty(); })
             ? Outcome::accepted
             : Outcome::over_limit;
}

const char* Comparison::relation() const {
  if (question_ == Question::keeping && outcome() != Outcome::over_limit)
    return outcome() == Outcome::accepted ? "kept" : "broken";
  if (!extra_[0].undecided.empty() || !extra_[1].undecided.empty()) return "undecided";
  if (extra_[0].trace) return extra_[1].trace ? "different" : "superset";
  return extra_[1].trace ? "subset" : "equal";
}

std::string Comparison::headline() const {
  if (question_ == Question::keeping) {
    const char* can = outcome() == Outcome::rejected ? " cannot" : " can";
    return concat(outcome() == Outcome::over_limit ? "whether " : "", "an agent built for ",
                  files_[0], can, " go on playing ", role_, " under ", files_[1]);
  }
  for (const std::size_t side : {0U, 1U}) {
    if (extra_.at(side).undecided.empty()) continue;
    const bool is_included = extra_.at(1 - side).undecided.empty() && !extra_.at(1 - side).trace;
    return is_included ? concat(files_.at(side), " allows all that ", files_.at(1 - side),
                                " does, and perhaps more")
                       : concat("whether ", files_.at(1 - side), " allows all that ",
                                files_.at(side), " does");
  }
  const bool first = extra_[0].trace.has_value();
  const bool second = extra_[1].trace.has_value();
  if (first && second)
    return concat(files_[0], " and ", files_[1], " each allow something that the other does not");
  if (!first && !second)
    return concat(files_[0], " and ", files_[1], " allow the same traces, and end after the same");
  return concat(files_[first ? 0 : 1], " allows all that ", files_[first ? 1 : 0],
                " does, and more");
}

std::string Comparison::summary_of(std::size_t side) const {
  const ExtraTrace& extra = extra_.at(side).trace.value();
  const std::string& own = files_.at(side);
  const std::string& other = files_.at(1 - side);
  const bool has_event = extra.kind == ExtraKind::event || extra.kind == ExtraKind::waiting;
  const std::string when = moment({extra.trace.begin(), extra.trace.end() - (has_event ? 1 : 0)});
  if (extra.kind == ExtraKind::start) return concat("only ", own, " can start with these inputs");
  if (extra.kind == ExtraKind::waiting)
    return concat(when, ", only ", own, " still waits once ", other, "'s ", extra.trace.back(),
                  " is due");
  const std::string agent = "the old " + role_;
  if (extra.kind == ExtraKind::delay) {
    const std::string subject =
        question_ != Question::keeping ? own : concat(side == 0 ? agent : "the new protocol");
    return concat(when, ", ", subject, " may take longer than ", other, "'s deadline ",
                  extra.event);
  }
  if (question_ != Question::keeping)
    return concat(when, ", only ", own, has_event ? " allows " + extra.trace.back() : " can end");
  if (extra.is_timeout)
    return concat(when, ", ", own, "'s ", extra.trace.back(), " may fire while ", other,
                  " does not allow that yet, or at all");
  if (has_event)
    return concat(when, ", ", agent, side == 0 ? " may send " : " may get ", extra.trace.back(),
                  side == 0 ? ", which is no longer allowed" : ", which it does not expect");
  return concat(when, ", ", agent,
                side == 0 ? " may fall silent, while the others wait for it"
                          : " waits for ever, since the others may stop");
}

std::string Comparison::text(const Sources& sources) const {
  std::vector lines{concat(relation(), ": ", headline())};
  for (const std::size_t side : {0U, 1U}) {
    const auto& [trace, undecided] = extra_.at(side);
    const bool is_moot = question_ == Question::keeping && outcome() == Outcome::rejected;
    if (!undecided.empty() && !is_moot && (side == 0 || undecided != extra_[0].undecided))
      lines.push_back("note: " + undecided);
    if (!trace) continue;
    lines.push_back(summary_of(side));
    add_details(*trace, files_.at(1 - side), sources, lines);
  }
  for (const Ignored& each : ignored_) lines.push_back(concat("note: ", each.note));
  std::string result;
  for (const std::string& line : lines) result += printable(line) + "\n";
  return result;
}

std::string Comparison::json() const {
  const std::optional<ExtraTrace>& first = extra_[0].trace;
  const std::optional<ExtraTrace>& second = extra_[1].trace;
  // `trace` is the one that breaks a refinement, or else the shorter.
  const bool shows_first = first && (question_ == Question::refinement || !second ||
                                     first->trace.size() <= second->trace.size());
  const std::optional<ExtraTrace>& shown = shows_first ? first : second;
  return json_line([&](llvm::json::OStream& out) {
    out.attribute("relation", relation());
    out.attribute("trace", shown ? llvm::json::Value(shown->trace) : nullptr);
    out.attribute("only_a", extra_trace_json(first));
    out.attribute("only_b", extra_trace_json(second));
    out.attributeArray("ignores", [&] {
      for (const Ignored& each : ignored_) out.value(each.key);
    });
    if (extra_[0].undecided.empty() && extra_[1].undecided.empty()) return;
    out.attributeArray("undecided", [&] {
      if (!extra_[0].undecided.empty()) out.value("only_a");
      if (!extra_[1].undecided.empty()) out.value("only_b");
    });
  });
}

}  // namespace gtc::reports
