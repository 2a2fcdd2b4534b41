// The parts of a report that are the same for every kind of spec.
#pragma once

#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "monitor/checkpoint/coding.h"
#include "monitor/loop/findings.h"
#include "monitor/report/coverage.h"

namespace gtc::monitor {

/// A finding in JSON. It lasts only for the call that brings it.
struct FindingLine {
  std::string_view kind;
  Place place;
  /// Whether it is the verdict on the record there.
  bool is_answer;
  /// Empty if findings have none.
  std::string_view id;
  /// Without a line feed.
  std::string_view text;
};

/// What gives each finding an `id` that any run over the same records would give it.
struct Identity {
  /// Of the spec, and of the options that bear on verdicts.
  Digest signature;
  /// A stream's name and a sequence number tell a record. A file may be renamed, replaced, or have
  /// several records on a line, so there they are counted instead.
  bool is_stream;
};

struct ReportOptions {
  /// Show the states after each accepted event.
  bool traces = false;
  /// Exactly one line answers each record. A missed deadline has a line too, which answers none.
  bool gives_verdicts = false;
  bool requires_end = false;
  /// For a run with checkpoints.
  std::optional<Identity> identity = {};
  /// For JSON alone. It gets each finding in place of the output.
  std::function<void(const FindingLine&)> on_finding = {};

  bool shows_accepted() const { return traces || gives_verdicts; }
  bool shows_timeouts(bool has_own_clock) const {
    return traces || (has_own_clock && !gives_verdicts);
  }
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
      : totals_(totals), options_(std::move(options)), noun_(noun), out_(out) {}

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
  void disordered(const Disorder& disorder);
  void missed(Place first, std::uint64_t last);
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

/// The labels that `--ignore-unknown` has skipped, each with its count, the commonest first.
std::string list_skipped_labels(const Totals& totals);

/// "3 of 5 messages"
std::string share_used(std::size_t unused, std::size_t count, const char* noun);

/// Prints every finding as a line.
class JsonOutput {
 public:
  using Members = llvm::function_ref<void(llvm::json::OStream&)>;

  /// What tells a finding from the others of its kind at its place.
  struct Topic {
    std::string_view name;
    std::string_view detail = {};
    std::array<std::uint64_t, 2> numbers = {};
  };

  JsonOutput(const Totals& totals, ReportOptions options, llvm::raw_ostream& out)
      : totals_(totals), options_(std::move(options)), out_(out) {}

  /// For a topic: `count`, unless a place is enough to tell findings apart.
  std::uint64_t ordinal(std::uint64_t count) const {
    return options_.identity && !options_.identity->is_stream ? count : 0;
  }

  static void add_place(llvm::json::OStream& json, Place place);

  /// The verdict on the record at `place`. `gist` is its text, or what is wrong with it.
  void answer(const char* kind, Place place, std::string_view gist, Members members);
  /// Any other finding.
  void remark(const char* kind, Place place, const Topic& topic, Members members);
  void skipped(Place place);
  void malformed(Place place, const std::string& message);
  void disordered(const Disorder& disorder);
  void missed(Place first, std::uint64_t last);
  /// Without `transitions`, which writes those two keys, they are null.
  void coverage(const MessageCoverage& messages, Members transitions = nullptr);
  void summary(bool was_interrupted, bool counts_idle = false);

 private:
  void line(const char* kind, Members members);
  void finding(FindingLine found, const Topic& topic, Members members);

  const Totals& totals_;
  ReportOptions options_;
  llvm::raw_ostream& out_;
};

}  // namespace gtc::monitor
