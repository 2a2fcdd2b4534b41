// What the monitor finds in a log, in one form for every notation, and the interface of the
// printers that receive it.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/JSON.h>

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/data/keyed_branches.h"
#include "compiler/pictures/chart.h"
#include "monitor/log/record.h"
#include "monitor/loop/log_files.h"

namespace gtc::monitor {

using Lines = std::vector<std::string>;

/// The text report cuts its lists, and the findings that do not fail a run, after so many.
inline constexpr std::size_t most_shown = 10;

/// Cuts the first lines of a list of `count` items to `most_shown`, and says how many are missing.
Lines cut_list(Lines lines, std::size_t count);

/// A finding in words.
struct Description {
  std::string message;
  Lines notes = {};
};

/// Lines that the text report prints under a finding. Without a title they are only indented.
struct Section {
  std::string title;
  Lines lines;
};
using Sections = std::vector<Section>;

/// One thing that the monitor has found. It is valid only during the call that passes it.
///
/// The costly parts are functions, since a printer may hide the finding or have no use for a part.
/// A function is null if the finding has no such part.
struct Finding {
  /// docs/reference/monitor.md describes the kinds under these names.
  enum class Kind : std::uint8_t {
    accepted,
    doubtful,
    violation,
    undecided,
    timeout,
    idle,
    incomplete,
    skipped,
    malformed,
    gap,
    disorder,
    stray,
    silent
  };

  /// What has brought the finding about.
  enum class Cause : std::uint8_t {
    /// The finding is the verdict on the record at `place`. Each record has one verdict.
    record,
    /// A timer has fired. `place` is that of the event from which it counts.
    timer,
    /// A conversation has ended. `place` is that of its last record.
    ending,
    /// The log itself has a gap, or a time that is out of order.
    log
  };

  /// Decides whether the text report may hide the finding.
  enum class Rank : std::uint8_t {
    major,
    /// Its conversation has had a violation already, or has been given up as undecided.
    repeated,
    /// It does not fail the run, so only the first few are shown.
    minor
  };

  /// Tells the finding from the others of its kind at its place. Its `id` is a digest of this.
  struct Key {
    /// For an ending, this is the key of what has ended.
    std::string_view name = {};
    std::string_view detail = {};
    std::array<std::uint64_t, 2> numbers = {};
    /// Tells apart endings that have one line number. A stream has no use for it.
    std::uint64_t ordinal = 0;
  };

  template <class Part>
  using Lazy = llvm::function_ref<Part()>;

  Kind kind;
  Cause cause;
  Place place;
  Key key = {};
  Rank rank = Rank::major;
  /// Whether the conversation ends for being idle. It may be incomplete or undecided as well.
  bool is_idle = false;
  /// The key of the conversation. It is empty if the log has no keys.
  std::optional<std::string_view> conversation = {};
  /// Tells the conversation from others whose keys read the same. It is empty if the key does that.
  std::string_view identity = {};
  /// The value that `--each` follows, if the finding is about one.
  std::string_view each = {};
  /// The label of the event in the log.
  std::optional<std::string_view> label = {};
  /// What the spec calls an accepted event or a timeout, if it has names of its own for events.
  std::string_view symbol = {};
  /// For a violation, the name of its gt::Reason, and the rule that is broken if the notation has
  /// names for its rules.
  std::string_view reason = {};
  std::string_view rule = {};
  /// The event's place in an automaton: the symbol of a refused event or a timeout, or of the
  /// answer that a deadline waits for.
  std::optional<SymbolId> symbol_id = {};
  /// For a conversation's first violation, the number of its ViolationKind. The loop sets it.
  std::optional<std::size_t> kind_number = {};

  /// What the spec calls a refused event. If this is null, the label does.
  Lazy<std::string> message = nullptr;
  /// The values of the spec's keys that the event or the timer has. A description names them
  /// itself.
  Lazy<KeyValues> keys = nullptr;
  Lazy<Description> description = nullptr;
  /// The names of the events that could have come.
  Lazy<Lines> expected = nullptr;
  /// Background for a reader, such as the events that came before.
  Lazy<Sections> context = nullptr;
  /// Writes the further JSON attributes that this notation or this kind of finding has.
  llvm::function_ref<void(llvm::json::OStream&)> attributes = nullptr;
  /// The event as a chart shows it. For an incomplete conversation this is the event that is
  /// missing, of which only `refusal->expected` is known. Its `notes` name the open branches.
  Lazy<Chart::Event> chart_event = nullptr;
};

/// An event that a global type or a net has accepted. A log has too many to make a Finding of each
/// for a chart, so a printer copies the record, and has it charted later if need be.
struct AcceptedRecord {
  std::string_view conversation;
  const Record& record;
  SymbolId symbol;
  NameId name;
  Finding::Lazy<KeyValues> keys;
};

const char* name(Finding::Kind kind);

/// Writes keys as the members of a JSON object that is open.
void write_keys(llvm::json::OStream& json, const KeyValues& keys);

/// The counts that the summary gives.
struct Totals {
  /// The limits of `skipped_labels`. A longer label is cut, and further labels are not listed.
  static constexpr std::size_t most_labels = 100;
  static constexpr std::size_t longest_label = 100;

  std::uint64_t records() const { return events + malformed + skipped + duplicates; }
  void count(const Finding& finding);
  void save(Encoder& out) const;
  void restore(Decoder& in);
  bool operator==(const Totals&) const = default;

  std::uint64_t events = 0;
  std::uint64_t conversations = 0;
  std::uint64_t violating_conversations = 0;
  // Each of these counts the findings of one kind.
  std::uint64_t violations = 0;
  std::uint64_t incomplete = 0;
  std::uint64_t malformed = 0;
  std::uint64_t skipped = 0;
  std::uint64_t idle = 0;
  std::uint64_t undecided = 0;
  std::uint64_t doubtful = 0;
  std::uint64_t gaps = 0;
  std::uint64_t disordered = 0;
  std::uint64_t strays = 0;
  /// The records that `--dedupe` has dropped.
  std::uint64_t duplicates = 0;
  /// How many events of each label `--ignore-unknown` has skipped.
  std::map<std::string, std::uint64_t> skipped_labels;
};

/// The parts of a spec that no accepted event has used.
struct CoverageReport {
  struct Transitions {
    std::size_t count = 0;
    std::size_t unused_count = 0;
    /// The first `most_shown` of the unused transitions, in words.
    Lines first_unused = {};
    /// Writes each unused transition as an item of a JSON array.
    std::function<void(llvm::json::OStream&)> write_unused = {};
  };

  std::size_t message_count = 0;
  Lines unused_messages = {};
  /// Absent if there is no automaton. `note` may then say why.
  std::optional<Transitions> transitions = {};
  Lines note = {};
};

/// Receives the findings of a RecordLoop. A printer knows no notation.
class Printer {
 public:
  virtual ~Printer() = default;

  virtual void print(const Finding& finding) = 0;
  /// This is called only with LoopOptions::draws_events.
  virtual void note_accepted(const AcceptedRecord& /*event*/) {}
  /// The conversation has ended, and this repair explains it. See Note [Repairs].
  virtual void note_repair(std::string_view /*conversation*/, const std::string& /*repair*/) {}
  /// The conversation with this identity, or else key, has been freed. So later findings with it
  /// are about a new one.
  virtual void forget(std::string_view /*conversation*/) {}
  virtual void print_coverage(const CoverageReport& /*coverage*/) {}
  virtual void print_summary(bool /*was_interrupted*/) {}
};

}  // namespace gtc::monitor
