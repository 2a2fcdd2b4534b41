// Running a log that is held in a string through the whole monitor.
#pragma once

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/JSON.h>

#include <fstream>
#include <string>
#include <vector>

#include "monitor/conversations/global_type.h"
#include "monitor/log/read.h"
#include "monitor/report/printers.h"
#include "tests/reference/events.h"
#include "tests/support/compilation.h"

namespace gtc::test {

using Json = llvm::json::Object;

inline std::vector<Json> json_lines(llvm::StringRef text) {
  std::vector<Json> lines;
  while (!text.empty()) {
    const auto [line, rest] = text.split('\n');
    lines.push_back(*llvm::cantFail(llvm::json::parse(line)).getAsObject());
    text = rest;
  }
  return lines;
}

inline std::string text_at(const Json& json, llvm::StringRef key) {
  return json.getString(key).value_or("").str();
}

/// "accepted", or the reason for a violation, or the kind of any other finding.
inline std::string verdict_of(const Json& finding) {
  return text_at(finding, finding.get("reason") != nullptr ? "reason" : "kind");
}

/// A line of a log: `record`, with the event's values added.
inline std::string log_line(const reference::Event& event, Json record) {
  record["label"] = event.label;
  if (!event.from.empty()) record["from"] = event.from;
  if (!event.to.empty()) record["to"] = std::vector(event.to.rbegin(), event.to.rend());
  if (!event.performative.empty()) record["performative"] = event.performative;
  if (event.field) std::visit([&](const auto& value) { record["n"] = value; }, *event.field);
  std::string line;
  llvm::raw_string_ostream(line) << llvm::json::Value(std::move(record)) << '\n';
  return line;
}

struct Monitoring {
  explicit Monitoring(std::string_view spec, bool wants_automaton = false,
                      std::size_t memory = mebibyte)
      : run(spec),
        cache_bytes(memory),
        program(
            monitor::build_program(*run.spec, {.wants_dfa = wants_automaton}, {}, run.diagnostics)),
        dfa(*program, {memory}) {}

  /// Makes it a SemanticsFactory.
  std::unique_ptr<monitor::Semantics> operator()(monitor::RecordLoop& loop) {
    return std::make_unique<monitor::GlobalTypeSemantics>(loop, *program, run.sources);
  }

  /// A verdict for each record, and then the conversations that cannot end.
  std::vector<Json> judge(const std::string& log, monitor::LoopOptions options = {}) {
    llvm::SmallString<128> path;
    llvm::cantFail(llvm::errorCodeToError(llvm::sys::fs::createTemporaryFile("gtc", "log", path)));
    const llvm::FileRemover remover(path);
    std::ofstream(path.c_str()) << log;

    options.reports_every_record = true;
    options.cache_bytes = cache_bytes;
    monitor::Mapping mapping({}, {});
    monitor::RecordLoop loop(std::move(options), mapping, *this);
    std::string findings;
    llvm::raw_string_ostream out(findings);
    const auto report = monitor::json_printer(loop, {.gives_verdicts = true}, out);
    loop.add_printer(*report);
    loop.open("log", /*goes_on=*/false);
    monitor::Input input(path.c_str(), [](const monitor::Input&) {});
    monitor::Log reader(input, mapping, loop, std::nullopt);
    read_log(reader, monitor::LogFormat::unknown);
    loop.finish();
    if (const auto edges = loop.semantics().coverage().transitions)
      used_edges = edges->count - edges->unused_count;
    return json_lines(findings);
  }

  Loaded run;
  std::size_t cache_bytes;
  std::unique_ptr<const monitor::MonitorProgram> program;
  /// For tests that step the program themselves.
  monitor::LazyDfa dfa;
  /// The edges of the automaton that the latest log covered.
  std::size_t used_edges = 0;
};

}  // namespace gtc::test
