// Errors and warnings as data. The libraries collect them, and only the command line prints them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/support/source.h"

namespace gtc {

/// The kind of a diagnostic. Users write the codes' names in `allow` and scripts match on them, so
/// a name must never change. A new code also needs a row in `code_table`.
enum class Code : std::uint8_t {
  syntax,
  undefined,
  duplicate,
  invalid,
  non_contractive,
  unbounded,
  too_large,
  assume,
  invariant,
  nondeterministic,
  deadlock,
  stuck,
  assertion,
  unimplementable,
  unsafe,
  not_live,
  undecided,
  unused,
  dead,
  bypass,
  postfix_plus,
  starved,
  open_end,
  undeclared,
  keyless,
  private_key,
  unchecked,
  mapping,
  usage,
  unreadable,
  unwritable,
  unsupported,
  checkpoint,
  broker,
};

/// The overall result of a command. The values are the exit statuses.
enum class Outcome : std::uint8_t {
  accepted = 0,
  rejected = 1,
  bad_call = 2,
  over_limit = 3,
  interrupted = 130
};

std::string_view name(Code code);

/// The names that `allow` and `--allow` take.
std::vector<std::string> allowable_names();
std::optional<Code> allowable_code(std::string_view text);

/// Combines two outcomes. A bad call outranks a rejection, and a rejection outranks a limit.
Outcome worse(Outcome a, Outcome b);

/// A place to underline, and what to say under it.
struct Mark {
  Span span;
  std::string label = {};
};

/// One error or warning. Every field after the message is optional.
struct Diagnostic {
  Code code;
  std::string message = {};
  /// The first mark is the diagnostic's location. There are none only if the fault is not in a
  /// spec's text.
  std::vector<Mark> marks = {};
  /// The names of the symbols that lead to the fault.
  std::optional<std::vector<std::string>> trace = {};
  /// For a spec with data: the events of `trace` with their values, and the inputs of that run.
  std::vector<std::string> run = {};
  std::string inputs = {};
  /// For a livelock: the symbols that lead from the end of `trace` to a cycle, and those of the
  /// cycle.
  std::vector<std::string> lead_in = {};
  std::vector<std::string> cycle = {};
  /// For an information protocol: a sentence for each emission and reception that leads to the
  /// fault.
  std::vector<std::string> enactment = {};
  std::string note = {};
  std::string help = {};
};

void add_note(Diagnostic& diagnostic, std::string_view note);

/// An exception that carries a diagnostic. It is for errors that end the current operation, and
/// arise where there is no Diagnostics to report to.
class Failure : public std::exception {
 public:
  explicit Failure(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}
  Failure(Code code, std::string message, std::string help = "")
      : diagnostic_{.code = code, .message = std::move(message), .help = std::move(help)} {}
  Failure(Code code, std::string message, std::vector<Mark> marks, std::string help)
      : Failure(code, std::move(message), std::move(help)) {
    diagnostic_.marks = std::move(marks);
  }

  const char* what() const noexcept override { return diagnostic_.message.c_str(); }
  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

/// Collects the diagnostics of one run, and drops those whose code the user has *allowed*.
class Diagnostics {
 public:
  /// At most this many diagnostics of one code are shown, and the rest are only counted. One that
  /// repeats another at the same place in a different Instance is never shown, and uses up a
  /// quarter of a place.
  static constexpr std::size_t most_per_code = 25;

  explicit Diagnostics(bool warnings_are_errors = false)
      : warnings_are_errors_(warnings_are_errors) {}

  void allow(Code code) { allowed_.insert(code); }
  void forbid(Code code) { allowed_.erase(code); }
  bool allows(Code code) const { return allowed_.contains(code); }

  /// Whether another diagnostic with this code would be shown. If not, a check can skip the work of
  /// explaining it.
  bool wants(Code code) const;

  /// Records the diagnostic, unless its code is allowed.
  void report(Diagnostic diagnostic);
  void report(Code code, std::string message, std::vector<Mark> marks, std::string help) {
    report({.code = code,
            .message = std::move(message),
            .marks = std::move(marks),
            .help = std::move(help)});
  }

  /// Records the diagnostic even if its code is allowed, and stops allowing that code.
  void report_even_if_allowed(Diagnostic diagnostic) {
    forbid(diagnostic.code);
    report(std::move(diagnostic));
  }

  /// Adds everything that was reported to `other`, even if its code is allowed here.
  void merge(const Diagnostics& other);

  /// Forgets what was reported, but not what is allowed.
  void clear() {
    counts_.clear();
    shown_.clear();
  }

  /// Whether an error has been reported, so that later passes must not run. Warnings do not count,
  /// even when they are treated as errors.
  bool stopped() const;

  bool is_error(const Diagnostic& diagnostic) const;
  Outcome outcome() const;

  /// The diagnostics to show: errors in the spec, then bad calls, exceeded limits and warnings.
  /// Each group is in source order.
  std::vector<Diagnostic> sorted() const;
  /// How many diagnostics were counted but are not shown.
  std::size_t omitted() const;

 private:
  struct Count {
    std::size_t all = 0;
    std::size_t repeats = 0;
  };

  bool warnings_are_errors_;
  std::set<Code> allowed_;
  std::map<Code, Count> counts_;
  std::vector<Diagnostic> shown_;
};

}  // namespace gtc
