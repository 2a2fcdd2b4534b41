// Errors and warnings as data. Libraries collect them, and only the tool prints them.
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

/// Users name these in `allow`, and scripts match on them: a name never changes.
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

/// What a run answers. The values are the exit statuses.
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

/// The outcome of a run that met both: a bad call outranks a rejection, and that a limit.
Outcome worse(Outcome a, Outcome b);

/// A place to underline, and what to say under it.
struct Mark {
  Span span;
  std::string label = {};
};

struct Diagnostic {
  Code code;
  std::string message = {};
  /// The first is the diagnostic's place. Empty only if no spec's text is at fault.
  std::vector<Mark> marks = {};
  /// The names of the symbols that lead to the fault.
  std::optional<std::vector<std::string>> trace = {};
  /// With data: the same events with their values, and the inputs that they follow.
  std::vector<std::string> run = {};
  std::string inputs = {};
  /// Of a livelock: the symbols that lead on from there to a cycle, and those of the cycle.
  std::vector<std::string> lead_in = {};
  std::vector<std::string> cycle = {};
  /// Of an information protocol: each emission and reception, as a sentence.
  std::vector<std::string> enactment = {};
  std::string note = {};
  std::string help = {};
};

void add_note(Diagnostic& diagnostic, std::string_view note);

/// An error that ends the work in hand, thrown from too deep inside it to be reported there.
class Failure : public std::exception {
 public:
  explicit Failure(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}
  Failure(Code code, std::string message, std::string help = "")
      : diagnostic_{.code = code, .message = std::move(message), .help = std::move(help)} {}

  const char* what() const noexcept override { return diagnostic_.message.c_str(); }
  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

class Diagnostics {
 public:
  /// Past this many of one code, the rest are only counted. So is one that only repeats another in
  /// a further instance, and four of those weigh as much as one that is shown.
  static constexpr std::size_t most_per_code = 25;

  explicit Diagnostics(bool warnings_are_errors = false)
      : warnings_are_errors_(warnings_are_errors) {}

  void allow(Code code) { allowed_.insert(code); }
  void forbid(Code code) { allowed_.erase(code); }
  bool allows(Code code) const { return allowed_.contains(code); }

  /// Whether one more of this code would be shown, and so is worth the work of explaining.
  bool wants(Code code) const;

  /// Does nothing if the code is allowed.
  void report(Diagnostic diagnostic);

  /// Even if it is.
  void insist(Diagnostic diagnostic) {
    forbid(diagnostic.code);
    report(std::move(diagnostic));
  }

  /// Takes over all that another has reported, whatever is allowed here.
  void absorb(const Diagnostics& other);

  /// Forgets what was reported, but not what is allowed.
  void clear() {
    counts_.clear();
    shown_.clear();
  }

  /// Whether an error stops the pipeline. A warning never does, even if it counts as an error.
  bool stopped() const;

  bool is_error(const Diagnostic& diagnostic) const;
  Outcome outcome() const;

  /// The spec's errors, then those of the call and the limits, then warnings; each in the order of
  /// the source.
  std::vector<Diagnostic> sorted() const;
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
