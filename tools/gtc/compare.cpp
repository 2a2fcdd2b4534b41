// gtc compare: do two protocols allow the same events, or one all that the other does?
#include "compiler/checks/witness.h"
#include "compiler/dfa/comparison.h"
#include "compiler/support/render.h"
#include "compiler/support/text.h"
#include "monitor/report/json_line.h"
#include "tools/gtc/job.h"

namespace gtc::tool {
namespace {

struct Comparison {
  std::array<std::string, 2> names;
  std::array<std::optional<ExtraTrace>, 2> surpluses = {};
  bool ignores_time = false;
  bool ignores_payloads = false;
  bool ignores_values = false;

  const char* relation() const {
    if (surpluses[0]) return surpluses[1] ? "different" : "superset";
    return surpluses[1] ? "subset" : "equal";
  }

  /// The shorter one, or the one that breaks a refinement.
  const std::optional<ExtraTrace>& shown(bool asks_refinement) const {
    const auto& [first, second] = surpluses;
    return first && (asks_refinement || !second || first->trace.size() <= second->trace.size())
               ? first
               : second;
  }
};

std::string headline(const Comparison& found) {
  const auto& [first, second] = found.surpluses;
  if (first && second)
    return concat(found.names[0], " and ", found.names[1],
                  " each allow something that the other does not");
  if (!first && !second)
    return concat(found.names[0], " and ", found.names[1],
                  " allow the same traces, and end after the same");
  return concat(found.names[first ? 0 : 1], " allows all that ", found.names[first ? 1 : 0],
                " does, and more");
}

void add_lines(const ExtraTrace& surplus, const std::string& own, const std::string& other,
               const Sources& sources, std::vector<std::string>& lines) {
  const auto& [trace, is_ending, place, event, instead, near_miss, is_waiting] = surplus;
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

std::string as_text(const Comparison& found, const Sources& sources) {
  std::vector lines{concat(found.relation(), ": ", headline(found))};
  for (const std::size_t side : {0U, 1U}) {
    if (found.surpluses[side])
      add_lines(*found.surpluses[side], found.names[side], found.names[1 - side], sources, lines);
  }
  if (found.ignores_time)
    lines.emplace_back("note: this ignores which of the armed timeouts is due first");
  if (found.ignores_payloads) lines.emplace_back("note: this ignores Scribble's payloads");
  if (found.ignores_values)
    lines.emplace_back(
        "note: this compares only the order of one enactment's messages, and ignores their values");
  std::string text;
  for (const std::string& line : lines) text += printable(line) + "\n";
  return text;
}

std::string as_json(const Comparison& found, bool asks_refinement) {
  using llvm::json::Value;
  std::string text;
  llvm::raw_string_ostream out(text);
  monitor::write_json_line(out, [&](llvm::json::OStream& json) {
    const std::optional<ExtraTrace>& shown = found.shown(asks_refinement);
    json.attribute("relation", found.relation());
    json.attribute("trace", shown ? Value(shown->trace) : nullptr);
    for (const std::size_t side : {0U, 1U}) {
      const std::optional<ExtraTrace>& own = found.surpluses[side];
      json.attribute(side == 0 ? "only_a" : "only_b",
                     own ? Value(llvm::json::Object{{"trace", own->trace},
                                                    {"ending", own->is_ending},
                                                    {"waiting", own->is_waiting}})
                         : nullptr);
    }
    json.attributeArray("ignores", [&] {
      if (found.ignores_time) json.value("time");
      if (found.ignores_payloads) json.value("payloads");
      if (found.ignores_values) json.value("values");
    });
  });
  return text;
}

}  // namespace

Outcome run_compare(const SharedOptions& shared, const std::string& first,
                    const std::string& second, bool asks_refinement) {
  SharedOptions for_first = shared;
  if (notation_of(first) == Notation::gt) for_first.inputs.protocol.clear();
  Job job(for_first, first);
  std::optional<Comparison> found;
  const auto has_notation = [&](Notation notation) {
    return notation_of(first) == notation || notation_of(second) == notation;
  };
  job.expect_specs(2);
  if (first == standard_stream && second == standard_stream)
    job.fail(Code::usage, "only one spec can be standard input", "name a file");
  job.run_checked(/*needs_dfa=*/true, [&](const driver::CheckResult& one) {
    const Dfa* other = job.load(second, shared.inputs.protocol);
    if (other == nullptr) return;
    found = {{display_name(first), display_name(second)},
             compare(*one.dfa, *other, job.budget()),
             !one.dfa->protocol().timers.empty() || !other->protocol().timers.empty(),
             has_notation(Notation::scribble) || has_notation(Notation::nuscr),
             has_notation(Notation::bspl)};
  });
  if (!found) {
    const Outcome outcome =
        job.report("", [](llvm::json::OStream& json) { json.attribute("relation", nullptr); });
    return outcome == Outcome::rejected ? Outcome::bad_call : outcome;
  }

  job.write(standard_stream,
            shared.is_json() ? as_json(*found, asks_refinement) : as_text(*found, job.sources()));
  render(job.diagnostics(), job.sources(), llvm::errs());
  if (!job.is_accepted()) return Outcome::bad_call;
  const bool holds = !found->surpluses[0] && (asks_refinement || !found->surpluses[1]);
  return holds ? Outcome::accepted : Outcome::rejected;
}

}  // namespace gtc::tool
