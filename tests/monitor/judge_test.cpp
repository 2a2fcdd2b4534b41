// The monitor, from a log's text to its findings, against the reference.
#include <algorithm>
#include <map>
#include <set>

#include "monitor/simulate/random_traces.h"
#include "tests/monitor/monitoring.h"
#include "tests/reference/walk.h"
#include "tests/support/property.h"

namespace gtc::test {
namespace {

using reference::Index;
using Walk = std::vector<reference::Step>;

const reference::Event& event_of(const reference::Step& step) {
  static const std::vector<reference::Event> events = reference::all_events();
  return events[step.event];
}

/// The monitor calls a record malformed if a mistyped field makes it miss a timer's message, and
/// the reference has no such verdict. So where there are timers, a field that changes nothing is
/// left out.
reference::Event without_unused_field(const reference::Spec& spec, const reference::Event& event) {
  reference::Event bare = event;
  bare.field.reset();
  return !spec.timers.empty() && symbol_of(spec, bare) == symbol_of(spec, event) ? bare : event;
}

/// Discards the case if the spec is not contractive.
Walk walk_through(const reference::Spec& spec, std::uint32_t seed) {
  const std::optional<Walk> walk = reference::random_walk(spec, seed);
  RC_PRE(walk.has_value());
  return walk.value();
}

std::vector<std::string> names_at(const Json& json, llvm::StringRef key) {
  std::vector<std::string> names;
  if (const llvm::json::Array* array = json.getArray(key)) {
    for (const llvm::json::Value& name : *array) names.push_back(name.getAsString()->str());
  }
  return names;
}

std::vector<std::string> names_of(const Monitoring& monitoring, const std::vector<Index>& symbols) {
  std::vector<std::string> names(symbols.size());
  std::ranges::transform(symbols, names.begin(), [&](Index symbol) {
    return monitoring.program->alphabet().symbols[id_at<SymbolId>(symbol)].name;
  });
  return names;
}

/// Advances `run`, and counts the deadlines that it misses.
std::size_t misses(const reference::Spec& spec, reference::Run& run, int second) {
  run.advance(second);
  return static_cast<std::size_t>(
      llvm::count_if(run.take_fired(), [&](Index timer) { return !spec.timers[timer].timeout; }));
}

TEST_CASE("the monitor agrees with the reference") {
  using Lines = std::vector<std::vector<std::string>>;
  for_random_tapes("on two conversations that take turns", [](const Tape& tape) {
    const reference::Spec spec = reference::spec_from(tape);
    RC_LOG() << to_text(spec);
    const std::map<std::string, Walk> walks{{"x", walk_through(spec, tape.back())},
                                            {"y", walk_through(spec, tape.back() + 1U)}};
    const std::vector<reference::Symbol> symbols = all_symbols(spec);
    std::map<std::string, reference::Run> runs{{"x", reference::Run(spec)},
                                               {"y", reference::Run(spec)}};
    Monitoring monitoring(to_text(spec), /*wants_automaton=*/false,
                          /*memory=*/tape.front() % 2 == 0 ? 0 : mebibyte);
    std::string log;
    Lines expected;
    int latest = 0;
    const auto add = [&](const std::string& key, const std::string& verdict) {
      expected.push_back({key, verdict});
      if (verdict != "accepted")
        llvm::append_range(expected.back(), names_of(monitoring, runs.at(key).expected(symbols)));
    };
    const auto advance = [&](const std::string& key, int second) {
      expected.insert(expected.end(), misses(spec, runs.at(key), second), {key, "deadline"});
      latest = std::max(latest, second);
    };
    for (std::size_t i = 0; i < std::max(walks.at("x").size(), walks.at("y").size()); ++i) {
      for (const auto& [key, walk] : walks) {
        if (i >= walk.size()) continue;
        log += log_line(without_unused_field(spec, event_of(walk[i])),
                        Json{{"conversation", key}, {"time", walk[i].second}});
        advance(key, walk[i].second);
        add(key, runs.at(key).step(symbol_of(spec, event_of(walk[i]))));
      }
    }
    for (const auto& [key, run] : runs) {
      advance(key, latest);
      if (!run.can_end()) add(key, "incomplete");
    }
    RC_LOG() << log;
    Lines found;
    for (const Json& finding : monitoring.judge(log)) {
      found.push_back({text_at(finding, "conversation"), verdict_of(finding)});
      if (verdict_of(finding) != "deadline")
        llvm::append_range(found.back(), names_at(finding, "expected"));
    }
    RC_ASSERT(found == expected);
  });
}

TEST_CASE("starting anywhere and coverage agree with the reference's automaton") {
  for_random_tapes("on the tail of a trace", [](const Tape& tape) {
    reference::Spec spec = reference::spec_from(tape, /*may_have_timers=*/false);
    spec.allows_deadlock = spec.allows_nondeterminism = true;
    RC_LOG() << to_text(spec);
    const reference::Verdict verdict = reference::judge(spec).value_or(reference::Verdict{"large"});
    RC_PRE(verdict.error.empty());
    const Walk walk = walk_through(spec, tape.back());

    const bool is_anywhere = tape.front() % 2 == 0;
    Monitoring monitoring(to_text(spec), /*wants_automaton=*/true);

    std::set<Index> states{0};
    while (is_anywhere && states.size() < verdict.minimal.size()) states.insert(states.size());
    std::set<std::pair<Index, Index>> used;
    std::string log;
    std::vector<bool> accepted;
    for (const reference::Step& step : llvm::ArrayRef(walk).take_back(16)) {
      const auto symbol = static_cast<Index>(
          std::ranges::find(verdict.symbols, reference::symbol_of(spec, event_of(step))) -
          verdict.symbols.begin());
      std::set<Index> next;
      for (const Index state : states) {
        if (verdict.minimal[state].next.contains(symbol))
          next.insert(verdict.minimal[state].next.at(symbol));
      }
      if (states.size() == 1 && !next.empty()) used.emplace(*states.begin(), symbol);
      if (!next.empty()) states = next;
      accepted.push_back(!next.empty());
      log += log_line(event_of(step), {});
    }
    const std::vector<Json> findings = monitoring.judge(log, {.starts_anywhere = is_anywhere});
    for (std::size_t i = 0; i < accepted.size(); ++i)
      RC_ASSERT((verdict_of(findings.at(i)) == "accepted") == accepted[i]);
    RC_ASSERT(monitoring.used_edges == used.size());
  });
}

reference::Event event_in(const Json& record) {
  const std::vector<std::string> receivers = names_at(record, "to");
  reference::Event event{text_at(record, "label"),
                         text_at(record, "from"),
                         {receivers.begin(), receivers.end()},
                         text_at(record, "performative"),
                         std::nullopt};
  if (record.getString("to")) event.to = {text_at(record, "to")};
  if (const auto real = record.getNumber("n")) event.field = *real;
  if (const auto whole = record.getInteger("n")) event.field = static_cast<int>(*whole);
  if (const auto truth = record.getBoolean("n")) event.field = *truth;
  if (const auto text = record.getString("n")) event.field = text->str();
  return event;
}

TEST_CASE("random traces are what they claim to be") {
  for_random_tapes("to the reference and to the monitor", [](const Tape& tape) {
    const reference::Spec spec = reference::spec_from(tape);
    RC_LOG() << to_text(spec);
    RC_PRE(reference::Types(spec).is_contractive());
    Monitoring monitoring(to_text(spec));
    monitor::Sampler sampler(monitoring.dfa, {}, 1);
    const bool plants_fault = tape.front() % 2 == 0 && sampler.examples().has(std::nullopt);
    std::string log;
    llvm::raw_string_ostream out(log);
    monitor::RandomTraces(sampler, {tape.back(), 5, plants_fault}).write("c", out);
    RC_LOG() << log;

    const std::vector<Json> records = json_lines(log);
    const std::vector<Json> findings = monitoring.judge(log);
    const auto fault = [](const Json& record) { return text_at(record, "@fault"); };
    RC_ASSERT(std::ssize(records) - std::ranges::count(records, "", fault) ==
              (plants_fault ? 1 : 0));
    RC_ASSERT(std::ranges::count(findings, "deadline", verdict_of) == 0);
    // The reference counts whole seconds, and these times are finer.
    reference::Run run(spec);
    for (std::size_t i = 0; i < records.size() && !run.is_large(); ++i) {
      const std::string claim = fault(records[i]).empty() ? "accepted" : fault(records[i]);
      if (spec.timers.empty())
        RC_ASSERT(run.step(reference::symbol_of(spec, event_in(records[i]))) == claim);
      RC_ASSERT(verdict_of(findings.at(i)) == claim);
    }
  });
}

}  // namespace
}  // namespace gtc::test
