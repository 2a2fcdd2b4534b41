// Protocols as values: load them from text, compose them, check them and monitor them while the
// program runs. It needs C++17. Link to `gtc::gtc`.
#ifndef GTC_GTC_HPP
#define GTC_GTC_HPP

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <gt/event.hpp>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)

namespace gtc {

/// An error or a warning.
struct Finding {
  /// The kind of finding, as `gtc check` names it: "syntax", "stuck", "dead" ...
  std::string code;
  bool is_error = false;
  std::string message;
  /// "name:line:column", or empty if no text is at fault.
  std::string place;
  /// The names of the symbols that lead to the fault.
  std::vector<std::string> trace;
  /// With data: the same events with their values, and the inputs that they follow.
  std::vector<std::string> run;
  std::string inputs;
};

/// The result of checking a spec.
struct Report {
  /// Whether every check passed. A check that could not be decided has not passed.
  explicit operator bool() const { return ok; }

  bool ok = false;
  /// For a sequence: whether the parts' own checks and the obligation between them were enough, so
  /// that the whole was not explored. Then the parts' reports have the warnings.
  bool by_obligation = false;
  /// The errors come first.
  std::vector<Finding> findings;
  /// All the findings, as `gtc check` prints them.
  std::string text;
};

/// Thrown for a text that is not a protocol, and for inputs that do not suit one. `what()` is the
/// report's text.
class Error : public std::runtime_error {
 public:
  explicit Error(Report report);
  const Report& report() const { return *report_; }

 private:
  std::shared_ptr<const Report> report_;
};

/// Why a monitor has refused an event, or the passing of time.
struct Explanation {
  std::string message;
  std::vector<std::string> notes;
  /// The messages that could have come instead, with the event's keys if it has any.
  std::vector<std::string> expected;
};

/// What the options `-D`, `-I` and `--protocol` give the command line.
struct LoadOptions {
  /// Each is `NAME=VALUE`.
  std::vector<std::string> settings = {};
  /// Only a spec that is loaded from a file can import others.
  std::vector<std::string> import_folders = {};
  std::string protocol = {};
};

/// A protocol. It never changes, copies are cheap, and any threads may share one.
class Spec {
 public:
  /// `name` stands for the text in reports. Its extension tells the notation, as that of a file
  /// does, and by default that is gtc's own language. The text may import the built-in library, but
  /// no file. Throws Error if it is ill formed.
  static Spec load(std::string text, std::string name = "spec");
  static Spec load(std::string text, std::string name, LoadOptions options);
  /// Reads a file and those that it imports, now and never again. As on the command line, `path`
  /// may also name a file of the built-in library.
  static Spec load_file(const std::string& path, LoadOptions options = {});

  /// The two parts share the variables and roles that have the same name, and nothing else. These
  /// throw Error if the parts declare a variable in ways that clash, or if one is not in gtc's own
  /// language, or was loaded with options or with imported files.
  static Spec sequence(const Spec& first, const Spec& second);
  static Spec choice(const Spec& first, const Spec& second);
  static Spec parallel(const Spec& first, const Spec& second);

  /// The result of every check of `gtc check`. The checks run at the first call. A text cannot
  /// allow `deadlock`, `stuck`, `assertion` or `undecided` here.
  const Report& check() const;

 private:
  friend class Monitor;
  struct Node;
  explicit Spec(std::shared_ptr<const Node> node);

  std::shared_ptr<const Node> node_;
};

/// Follows one conversation, whether or not its spec passes the checks.
///
/// The first monitor of a Spec compiles it. All its monitors share the result and keep it alive, so
/// the others are cheap to make, and may outlive the Spec. Different threads may use different
/// monitors at once, and a monitor may pass from one thread to another.
///
/// For BSPL and Splee, one monitor follows any number of enactments, and keeps every event that it
/// has accepted. Copying it, `allows`, `can_end` and `restore` take as long as those events did.
class Monitor {
 public:
  /// A monitor's state as bytes, which are the same on every machine.
  using Saved = std::vector<std::uint8_t>;

  /// `inputs` has a value for each `var` that has none. Throws Error if one is missing, is not an
  /// input, has another type or breaks an assumption, or if the spec cannot be monitored.
  explicit Monitor(const Spec& spec, const std::vector<gt::Field>& inputs = {});
  /// A copy goes on independently, from the same state and time. The two share each collection
  /// until one of them changes it.
  Monitor(const Monitor& other);
  Monitor& operator=(const Monitor& other);
  /// A monitor that has been moved from can only be assigned to or destroyed.
  Monitor(Monitor&& other) noexcept;
  Monitor& operator=(Monitor&& other) noexcept;
  ~Monitor();

  /// Takes one event. A refused event leaves the state as it was.
  gt::Verdict step(const gt::Event& event);
  /// Whether `step` would accept the event. It changes nothing.
  bool allows(const gt::Event& event) const;
  /// Why the last `step` or `advance` was refused, in words. Empty if it was not.
  const std::string& refusal() const;
  /// The same, with the details that `gtc monitor` prints under a violation.
  const Explanation& explanation() const;

  /// Whether the spec has a variable or a collection of this name.
  bool declares(std::string_view name) const;
  /// The names of the fields that the spec reads. An event's other fields make no difference.
  std::vector<std::string> fields() const;

  /// Whether the spec has a timer or reads `now`. Otherwise `advance` makes no difference.
  bool needs_time() const;
  /// Lets time pass. It counts from any start, and is 0 until it is first given. The verdict is
  /// `deadline` if one is missed.
  gt::Verdict advance(std::chrono::nanoseconds now);
  /// The time after which `advance` next has something to do, if no event comes first.
  std::optional<std::chrono::nanoseconds> next_due() const;

  /// The names of the symbols that may come next, as far as the variables alone can tell. Where a
  /// `where` tells the messages of a symbol apart, their names stand for it. It is empty for BSPL
  /// and Splee, where that depends on the enactment.
  std::vector<std::string> expected() const;
  /// Whether the conversation may stop here.
  bool can_end() const;
  /// The value of a variable, which is absent if there is none of that name. A string lasts until
  /// the monitor is next changed.
  gt::Value value(std::string_view variable) const;
  /// The number of elements in a set, a map or a list, which is 0 if there is none of that name.
  std::size_t size(std::string_view collection) const;
  /// Those elements: a list's in its order, and others ascending. Each has the parts of its tuple,
  /// and a map's has those of its key and then of its value. Strings last as for `value`.
  std::vector<std::vector<gt::Value>> elements(std::string_view collection) const;

  /// The state, with the variables, the collections, the open keys, the inputs, the time and the
  /// timers.
  Saved save() const;
  /// Goes on from what a monitor of the same spec saved, in any process. Returns false and changes
  /// nothing if the bytes are of another spec or a later release, or are damaged.
  bool restore(const Saved& saved);

 private:
  struct Run;
  std::unique_ptr<Run> run_;
};

}  // namespace gtc

#pragma GCC visibility pop

#endif
