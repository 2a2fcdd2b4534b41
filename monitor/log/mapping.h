// The mapping from a log's own keys and columns to the named values of an event, as `--map` and
// `--regex` define it.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Allocator.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/diagnostic.h"
#include "monitor/log/record.h"

namespace re2 {
class RE2;
}

namespace gtc::monitor {

/// A place in a record that a reader copies into a slot: a key, a column, a JSON pointer, or a
/// named group of a regex.
struct Source {
  std::string name;
  SlotId slot;
  /// If the source is required, the words that complete "no column X, which ...", such as "`--each`
  /// names". Empty if it is optional.
  std::string needed_by = {};
  bool is_group = false;
  /// Whether the event's label is made from it, and likewise its time.
  bool gives_label = false;
  bool gives_time = false;
  /// Whether it is wanted or a `--map` names it. Only a regex group can be a source otherwise.
  bool is_read = false;
  /// Whether a `--map` names it. That settles the choice among names that differ only in case.
  bool is_in_map = false;
  /// Whether it is wanted, directly or through a map, other than as a typed field. The items of its
  /// lists then have no `Cell::item_mark`.
  bool is_wanted_plain = false;
  /// Whether only `want_shown` asked for it. Trouble with it must then not make the log unreadable.
  bool is_only_shown = false;
  /// For a pointer of several steps: the source that its first step names. In a format other than
  /// JSON, that may be text with JSON in it.
  std::optional<std::size_t> holder = {};
  /// Whether it is a source only for being such a holder.
  bool is_only_holder = false;

  /// XES's name for it, which a log of any format may use, unless a `--map` names the source. As in
  /// the tables that process-mining tools export, `case:` goes before an attribute of the trace.
  /// Empty if there is none.
  std::string_view xes_name() const {
    if (is_in_map || is_only_holder) return {};
    if (name == "label") return "concept:name";
    if (name == "conversation") return "case:concept:name";
    return name == "time" ? "time:timestamp" : "";
  }
};

/// Appends a scalar to the text of a list for this source.
inline void append_item(std::string& items, const Cell& item, const Source& source) {
  if (!source.is_wanted_plain) items += Cell::item_mark(item.kind);
  items.append(item.text).push_back(Cell::item_end);
}

/// Assigns slots to the values that the monitor wants, and computes the values that `--map` and
/// `--regex` define.
///
/// The monitor first calls the `want` functions. Readers then fill the slots of `sources()` in each
/// record, and `complete` fills the slots of the maps from those.
class Mapping {
 public:
  /// Takes the `--map` and `--regex` options as the user wrote them. Throws Failure if one is
  /// invalid.
  Mapping(const std::vector<std::string>& maps, const std::vector<std::string>& regexes);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  /// The slot in which records will hold the value called `name`. See Source::needed_by. All the
  /// `want` functions must be called before the reading starts.
  SlotId want(const std::string& name, const std::string& needed_by = "");
  /// Like `want`, for a value that only a report shows. If it is unreadable, it counts as absent.
  SlotId want_shown(const std::string& name);
  /// Like `want`, for a field of a message. If it is unreadable it counts as absent, unless
  /// `note_label` has tied it to the record's label. If `is_typed`, each item of a list starts with
  /// its `Cell::item_mark`, unless the same source is also wanted untyped.
  SlotId want_field(const std::string& name, bool is_typed = false);
  /// Like `want`, for an input of the spec, which a record with any label may supply.
  SlotId want_input(const std::string& name);

  /// For `--convert`: makes the value called `name` plain text, which takes any type. That is a map
  /// if there is one, and otherwise a source.
  void convert(const std::string& name);

  /// Declares a label or label prefix of the spec, and the fields that a message with it reads.
  /// Those fields must already be wanted.
  void note_label(const std::string& label, bool is_prefix, const std::vector<std::string>& fields);
  /// Says that records with other labels are skipped, so that their values do not matter.
  void ignore_other_labels() { ignores_other_labels_ = true; }
  /// Makes an unreadable value that no verdict needs an object, which has no type that a field can
  /// declare, instead of an absent value.
  void keep_unreadable() { in_place_of_unreadable_ = {Cell::Kind::object}; }
  /// Whether `note_label` has declared exactly this label, and not as a prefix.
  bool names_label(std::string_view label) const { return labels_.whole.contains(label); }

  /// The slots of all the wanted values, sorted by name. That order does not change when the spec's
  /// declarations are rearranged, so checkpoints can use it. Those that only a report shows
  /// can be left out.
  std::vector<SlotId> wanted_slots(bool with_shown = true) const;
  /// How often a value has been asked for.
  unsigned use_count(const std::string& name) const {
    return wanted_.contains(name) ? wanted_.at(name).use_count : 0;
  }
  /// Whether the options imply that every record has this value: a regex group or a map defines it,
  /// and the map's defaults do not allow it to be empty, as `${id:-}` does.
  bool requires_value(const std::string& name) const;

  const std::vector<Source>& sources() const { return sources_; }
  /// The source that a key fills, or null. A standard name may be in any case, or be XES's.
  const Source* source_for_key(llvm::StringRef key) const;
  /// Whether the holder of some pointer is plain text in this record.
  bool has_inner_json(const Record& record) const {
    return llvm::any_of(holders_,
                        [&](SlotId slot) { return record.cells[slot].kind == Cell::Kind::text; });
  }
  /// Whether a key or column named `spelling`, which is the source's name in another case, makes
  /// the source ambiguous even though one with the exact name is there too.
  bool is_ambiguous(std::string_view spelling, const Source& source) const;
  std::size_t slot_count() const { return slot_count_; }
  bool has_regex() const { return !regexes_.empty(); }
  bool wants_time() const { return wants_time_; }
  bool is_mapped(std::string_view name) const { return find(name) != nullptr; }

  enum class Search : std::uint8_t { found, not_found, in_doubt };

  /// Fills in the groups of the first regex that matches `record.raw`. `was_repaired` says that
  /// invalid bytes in the record were replaced by U+FFFD. If a regex that looks for non-ASCII
  /// characters then fails to match, the result is `in_doubt`.
  Search search(Record& record, bool was_repaired) const;
  bool matches(std::string_view text) const;
  bool finds_label_by_regex() const;
  bool finds_label_in(std::string_view text) const {
    return finds_label_by_regex() && matches(text);
  }
  /// Whether a regex would match `text` as a terminal shows it, without colour codes and with plain
  /// spaces for no-break ones. The user may have written the regex from that display.
  bool matches_as_shown(std::string_view text) const;

  /// Computes the values of the maps, once the sources are filled in.
  void complete(Record& record, std::string_view file, llvm::BumpPtrAllocator& arena) const;

  /// Clears the record's `unreadable` cells. If the verdict needs one of them, returns its error
  /// message.
  std::string_view take_fault(Record& record) const;

  /// Notes which required sources the records have, for `warnings`.
  void note_seen(std::span<const Record> records);

  /// Notes the keys or columns that the log has, for `offer` to list.
  void note_offered(std::vector<std::string> names);
  bool has_seen_event() const { return has_record_; }
  bool knows_offered() const { return !offered_.empty() && offered_.size() >= least_offered_; }
  /// Makes the readers note the keys of every record, and not only of the first, until they have
  /// found this many. They use no other threads until then.
  void collect_offered(std::size_t count) { least_offered_ = count; }
  const std::vector<std::string>& offered() const { return offered_; }
  /// Whether the log has a key or column that is neither a source nor a standard name.
  bool has_unread_offer() const;

  /// What to pass if the records are inside the log's JSON objects. Empty if there is no sign of
  /// that.
  const std::string& nesting_advice() const { return nesting_advice_; }
  void note_nesting_advice(std::string advice) { nesting_advice_ = std::move(advice); }

  /// Warnings about maps, conversions and misspelt groups that nothing reads, and about required
  /// sources that no record had.
  std::vector<Diagnostic> warnings() const;

  /// "the log offers `a` and `b`", or nothing if that is not known.
  std::string offer() const;

 private:
  /// A piece of a `--map` template: literal text, optionally followed by the value of a source,
  /// `@file` or `@line`.
  struct Piece {
    std::string literal;
    std::string source = {};
    /// The default in `${source:-default}`, which is used if the source has no value.
    std::vector<Piece> fallback = {};
    bool has_fallback = false;
    SlotId slot{};
  };

  struct Map {
    std::string name;
    std::vector<Piece> pieces;
    SlotId slot{};
    /// The sources that the template names, as indices into `sources_`.
    std::vector<std::size_t> sources = {};
    /// The slot of the source, if the template is nothing but that.
    std::optional<SlotId> copied = {};
    bool is_converted = false;
  };

  struct Regex {
    std::unique_ptr<re2::RE2> pattern;
    std::vector<std::pair<int, SlotId>> groups;
    bool is_ascii = true;
  };

  struct Labels {
    void add(const std::string& label, bool is_prefix);
    bool has(std::string_view label) const;

    llvm::StringSet<> whole;
    std::vector<std::string> prefixes;
  };

  struct Wanted {
    SlotId slot{};
    /// Which events' verdicts need the value: all of them, or those with these labels.
    bool is_for_all = false;
    Labels labels;
    bool is_only_shown = false;
    unsigned use_count = 0;
  };

  static std::vector<Piece> parse_template(llvm::StringRef& text, std::size_t depth);
  static Cell evaluate(const std::vector<Piece>& pieces, const Record& record,
                       std::string_view file, llvm::BumpPtrAllocator& arena,
                       bool is_default = false);
  static bool may_be_empty(const std::vector<Piece>& pieces);
  void add_sources(Map& map, std::vector<Piece>& pieces, bool are_needed);
  Wanted& want(const std::string& name, const std::string& needed_by, bool is_plain);
  void add_map(const std::string& option);
  void add_regex(const std::string& pattern);
  const Map* find(std::string_view name) const;
  Source& source(const std::string& name, const std::string& needed_by);
  std::size_t add_source(const std::string& name);
  void note_gives_label(Source& source);

  std::vector<Source> sources_;
  llvm::StringMap<std::size_t> source_numbers_;
  std::vector<Map> maps_;
  std::vector<Regex> regexes_;
  std::size_t slot_count_ = 0;
  std::map<std::string, Wanted> wanted_;
  std::vector<SlotId> inputs_;
  std::vector<SlotId> holders_;
  std::vector<SlotId> converted_sources_;
  /// The names that `convert` was given, and that nothing reads.
  std::vector<std::string> unread_conversions_;
  std::string nesting_advice_;
  Labels labels_;
  bool ignores_other_labels_ = false;
  /// The required sources that no record has had yet, as indices into `sources_`.
  std::vector<std::size_t> unseen_;
  std::vector<std::string> offered_;
  std::size_t least_offered_ = 0;
  Cell in_place_of_unreadable_;
  bool has_record_ = false;
  bool wants_time_ = false;
};

/// The cell without its JSON type, or without those of its items if it is a list.
Cell as_plain_text(const Cell& cell, llvm::BumpPtrAllocator& arena);

/// Whether `name` has a meaning in every log, whatever the spec, as `label`, `from` and `time` do.
bool is_standard_name(std::string_view name);

}  // namespace gtc::monitor
