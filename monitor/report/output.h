// The parts of a report that are the same for every kind of spec.
#pragma once

#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <string>
#include <string_view>
#include <vector>

#include "monitor/judge/findings.h"
#include "monitor/report/coverage.h"

namespace gtc::monitor {

struct ReportOptions {
  /// Show the states after each accepted event.
  bool traces = false;
  /// Exactly one line answers each record. A missed deadline has a line too, which answers none.
  bool gives_verdicts = false;
  bool requires_end = false;

  bool shows_timeouts() const { return traces || !gives_verdicts; }
};

/// Shows each conversation's first violation, and the first few findings of other kinds.
class TextOutput {
 public:
  using Colour = llvm::raw_ostream::Colors;
  using Lines = std::vector<std::string>;

  /// Of the findings that do not fail a run, and of the items in one list.
  static constexpr std::size_t most_shown = 10;

  /// `noun` is what a conversation is called.
  TextOutput(const Totals& totals, ReportOptions options, const char* noun, llvm::raw_ostream& out)
      : totals_(totals), options_(options), noun_(noun), out_(out) {}

  /// To `most_shown`, of `count` in all.
  static void shorten(Lines& lines, std::size_t count);

  void headline(Place place, Colour colour, std::string_view kind, std::string_view message);
  void section(std::string_view title, const Lines& lines);
  void line(std::string_view text);

  /// Each counts the finding as hidden, if it says so.
  bool hides_fault(bool is_first);
  bool hides_remark(bool is_weighty);

  void skipped(Place place);
  void malformed(Place place, const std::string& message);
  /// `more` follows the share of the messages.
  void coverage(const MessageCoverage& messages, std::string_view more = "");
  void summary(bool was_interrupted);

 private:
  void paint(Colour colour, std::string_view text);

  const Totals& totals_;
  ReportOptions options_;
  const char* noun_;
  llvm::raw_ostream& out_;
  std::size_t remarks_ = 0;
  std::size_t hidden_ = 0;
};

/// In a sentence. `noun` is what a conversation is called.
std::string summary_of(const Totals& totals, const char* noun);

/// "3 of 5 messages"
std::string share_used(std::size_t unused, std::size_t count, const char* noun);

/// Prints every finding as a line.
class JsonOutput {
 public:
  using Members = llvm::function_ref<void(llvm::json::OStream&)>;

  JsonOutput(const Totals& totals, ReportOptions options, llvm::raw_ostream& out)
      : totals_(totals), options_(options), out_(out) {}

  static void add_place(llvm::json::OStream& json, Place place);

  void line(const char* kind, Members members);
  void skipped(Place place);
  void malformed(Place place, const std::string& message);
  /// Without `transitions`, which writes those two keys, they are null.
  void coverage(const MessageCoverage& messages, Members transitions = nullptr);
  void summary(bool was_interrupted, bool counts_idle = false);

 private:
  const Totals& totals_;
  ReportOptions options_;
  llvm::raw_ostream& out_;
};

}  // namespace gtc::monitor
