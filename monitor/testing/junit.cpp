// The part of Report that writes JUnit XML.
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/support/text.h"
#include "monitor/testing/report.h"

namespace gtc::testing {
namespace {

/// XML 1.0 has no way to write most control characters, or U+FFFE and U+FFFF.
std::string xml_text(llvm::StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::ListSeparator separator("\n");
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    std::string shown = printable(line);
    for (const char* forbidden : {"\uFFFE", "\uFFFF"}) {
      for (std::size_t at = 0; (at = shown.find(forbidden, at)) != std::string::npos;)
        shown.replace(at, 3, "\uFFFD");
    }
    out << separator;
    llvm::printHTMLEscaped(shown, out);
  }
  return escaped;
}

std::string xml_attribute(const char* name, llvm::StringRef value) {
  return concat(" ", name, "=\"", xml_text(value), "\"");
}

/// `inner` is XML.
std::string test_case(const std::string& group, const std::string& name, const std::string& inner) {
  return concat("    <testcase", xml_attribute("classname", group), xml_attribute("name", name),
                inner.empty() ? "/>\n" : concat(">\n      ", inner, "\n    </testcase>\n"));
}

}  // namespace

std::string Report::junit(Duration time_taken) const {
  const std::string suite = concat(spec.name(), ".", options.role);
  const bool is_error = !result.failure && result.outcome() != Outcome::accepted;
  std::string verdict;
  if (result.failure) {
    const Ending& ending = result.failure->ending;
    verdict = concat("<failure", xml_attribute("type", name(ending.kind)),
                     xml_attribute("message", ending.message), ">", xml_text(failure_text()),
                     "</failure>");
  } else if (is_error) {
    verdict =
        concat("<error", xml_attribute("type", "undecided"),
               xml_attribute("message", result.was_interrupted ? "the test was interrupted"
                                                               : result.undecided.begin()->first),
               "/>");
  }
  std::string cases = test_case(suite, "the implementation follows the protocol", verdict);
  std::size_t skipped = 0;
  for (const auto& [transition, status] : result.transitions) {
    skipped += status != TransitionStatus::taken ? 1 : 0;
    cases +=
        test_case(suite + ".transitions", transition,
                  status == TransitionStatus::taken
                      ? ""
                      : concat("<skipped", xml_attribute("message", reason_for(status)), "/>"));
  }
  const std::string totals = concat(
      R"( tests=")", result.transitions.size() + 1, R"(" failures=")", result.failure ? 1 : 0,
      R"(" errors=")", is_error ? 1 : 0, R"(" time=")",
      in_units(std::chrono::round<std::chrono::milliseconds>(time_taken), std::chrono::seconds(1)),
      "\"");
  return concat(R"(<?xml version="1.0" encoding="UTF-8"?>)", "\n<testsuites", totals,
                ">\n  <testsuite", xml_attribute("name", suite), totals, R"( skipped=")", skipped,
                "\">\n    <properties>\n      <property", xml_attribute("name", "seed"),
                xml_attribute("value", std::to_string(options.seed)), "/>\n    </properties>\n",
                cases, "    <system-out>", xml_text(llvm::join(remarks(), "\n")),
                "</system-out>\n  </testsuite>\n</testsuites>\n");
}

}  // namespace gtc::testing
