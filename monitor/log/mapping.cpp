#include "monitor/log/mapping.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/log/json/pointer.h"

namespace gtc::monitor {
namespace {

constexpr std::array<std::string_view, 6> standard_names{"conversation", "label",        "from",
                                                         "to",           "performative", "time"};

constexpr std::size_t deepest_default = 16;

bool is_built_in(std::string_view source) { return source == "@file" || source == "@line"; }

bool is_between_characters(std::string_view utf8, const char* at) {
  return at == utf8.data() + utf8.size() || (static_cast<unsigned char>(*at) & 0xC0U) != 0x80;
}

}  // namespace

Cell as_plain_text(const Cell& cell, llvm::BumpPtrAllocator& arena) {
  if (cell.is_scalar() && !cell.is_absent()) return {Cell::Kind::text, cell.text};
  if (cell.kind != Cell::Kind::list) return cell;
  llvm::SmallString<128> items;
  for (llvm::StringRef rest = cell.text; !rest.empty(); rest = rest.split(Cell::item_end).second)
    (items += Cell::without_mark(rest.split(Cell::item_end).first)) += Cell::item_end;
  return {Cell::Kind::list, items.str().copy(arena)};
}

bool is_standard_name(std::string_view name) { return llvm::is_contained(standard_names, name); }

Mapping::Mapping(const std::vector<std::string>& maps, const std::vector<std::string>& regexes) {
  for (const std::string& option : maps) add_map(option);
  for (const std::string& pattern : regexes) add_regex(pattern);
}

Mapping::~Mapping() = default;

/// Parses a template from the front of `text`. At a `depth` above 0 it is a default, which ends
/// before its `}`.
std::vector<Mapping::Piece> Mapping::parse_template(llvm::StringRef& text, std::size_t depth) {
  if (depth > deepest_default) {
    throw Failure(Code::usage,
                  concat("`--map` nests defaults more than ", deepest_default, " deep"),
                  "name fewer alternatives");
  }
  std::vector<Piece> pieces;
  const auto is_over = [&] { return text.empty() || (depth > 0 && text.front() == '}'); };
  while (!is_over()) {
    Piece& piece = pieces.emplace_back();
    for (; !is_over() && !text.starts_with("${"); text = text.drop_front())
      piece.literal += text.front();
    const llvm::StringRef whole = text;
    if (!text.consume_front("${")) break;
    piece.source = text.take_front(std::min(text.find('}'), text.find(":-"))).str();
    text = text.drop_front(piece.source.size());
    piece.has_fallback = text.consume_front(":-");
    if (piece.has_fallback) piece.fallback = parse_template(text, depth + 1);
    if (!text.consume_front("}") || piece.source.empty() ||
        llvm::StringRef(piece.source).contains("${")) {
      throw Failure(Code::usage, concat("`--map` cannot read ", ticked(whole)),
                    "write `${NAME}`, `${NAME:-DEFAULT}` or `${NAME:-${OTHER}}`");
    }
  }
  return pieces;
}

void Mapping::add_sources(Map& map, std::vector<Piece>& pieces, bool are_needed) {
  for (Piece& piece : pieces) {
    if (piece.source.empty() || is_built_in(piece.source)) continue;
    Source& read = source(piece.source, are_needed && !piece.has_fallback ? "`--map` names" : "");
    if (map.name == "label") note_gives_label(read);
    read.is_read = true;
    read.is_in_map = true;
    piece.slot = read.slot;
    map.sources.push_back(source_numbers_.lookup(piece.source));
    add_sources(map, piece.fallback, /*are_needed=*/false);
  }
}

void Mapping::add_map(const std::string& option) {
  const std::string text = valid_utf8(option);
  const auto [name, origin] = llvm::StringRef(text).split('=');
  if (name.empty() || origin.empty()) {
    throw Failure(Code::usage, concat("`--map` takes NAME=SOURCE, not ", ticked(text)),
                  "write, say, `--map label=event`; a template needs single quotes in a shell");
  }
  if (is_mapped(name)) throw Failure(Code::usage, concat(ticked(name), " is mapped twice"));
  llvm::StringRef rest = origin;
  Map map{name.str(),
          origin.contains("${") ? parse_template(rest, 0) : std::vector<Piece>{{"", origin.str()}},
          id_at<SlotId>(slot_count_++)};
  add_sources(map, map.pieces, /*are_needed=*/true);
  const Piece& first = map.pieces.front();
  if (map.pieces.size() == 1 && map.sources.size() == 1 && first.literal.empty() &&
      !first.has_fallback)
    map.copied = first.slot;
  maps_.push_back(std::move(map));
}

void Mapping::add_regex(const std::string& pattern) {
  RE2::Options options;
  options.set_log_errors(false);
  Regex regex{std::make_unique<RE2>(pattern, options), {}};
  if (!regex.pattern->ok()) {
    throw Failure(Code::usage, concat("`--regex` is not valid RE2: ", regex.pattern->error()),
                  "a named group is `(?P<label>...)`; there is no look-around or back-reference");
  }
  for (const auto& [number, name] : regex.pattern->CapturingGroupNames()) {
    // A group that has the name of a map overrides that map, unless some map uses the group as a
    // source.
    const Map* map = source_numbers_.count(name) == 0 ? find(name) : nullptr;
    if (map == nullptr) source(name, "").is_group = true;
    regex.groups.emplace_back(number, map != nullptr ? map->slot : source(name, "").slot);
  }
  for (Source& each : sources_) each.is_group |= each.holder && sources_[*each.holder].is_group;
  const llvm::StringRef written = pattern;
  regex.is_ascii =
      llvm::isASCII(written) && !written.contains_insensitive("\\p") && !written.contains("\\x");
  regexes_.push_back(std::move(regex));
}

const Mapping::Map* Mapping::find(std::string_view name) const {
  const auto map = std::ranges::find(maps_, name, &Map::name);
  return map == maps_.end() ? nullptr : &*map;
}

/// Returns the number of the source with this name. If that is new, it counts as only a holder.
std::size_t Mapping::add_source(const std::string& name) {
  const auto [entry, is_new] = source_numbers_.try_emplace(name, sources_.size());
  if (is_new)
    sources_.push_back(
        {.name = name, .slot = id_at<SlotId>(slot_count_++), .is_only_holder = true});
  return entry->second;
}

Source& Mapping::source(const std::string& name, const std::string& needed_by) {
  const std::size_t number = add_source(name);
  if (name.starts_with('/') && name.rfind('/') > 0 && !sources_[number].holder) {
    const std::size_t holder = add_source(steps_of_pointer(name).front());
    if (!llvm::is_contained(holders_, sources_[holder].slot))
      holders_.push_back(sources_[holder].slot);
    sources_[holder].is_read = true;
    sources_[number].holder = holder;
    sources_[number].is_group = sources_[holder].is_group;
  }
  Source& found = sources_[number];
  found.is_only_holder = false;
  if (found.needed_by.empty() && !needed_by.empty()) {
    found.needed_by = needed_by;
    unseen_.push_back(number);
  }
  return found;
}

void Mapping::note_gives_label(Source& source) {
  source.gives_label = true;
  if (source.holder) sources_[*source.holder].gives_label = true;
}

const Source* Mapping::source_for_key(llvm::StringRef key) const {
  auto found = source_numbers_.find(key);
  if (found == source_numbers_.end()) {
    const auto* standard = llvm::find_if(
        standard_names, [&](std::string_view name) { return key.equals_insensitive(name); });
    if (standard != standard_names.end()) found = source_numbers_.find(*standard);
    const auto alias = key.contains(':')
                           ? std::ranges::find(sources_, std::string_view(key), &Source::xes_name)
                           : sources_.end();
    if (alias != sources_.end()) return &*alias;
  }
  return found == source_numbers_.end() ? nullptr : &sources_[found->second];
}

void Mapping::convert(const std::string& name) {
  const auto map = std::ranges::find(maps_, name, &Map::name);
  const auto number = source_numbers_.find(name);
  if (map != maps_.end()) {
    map->is_converted = true;
  } else if (number != source_numbers_.end()) {
    converted_sources_.push_back(sources_[number->second].slot);
  } else {
    unread_conversions_.push_back(name);
  }
}

SlotId Mapping::want(const std::string& name, const std::string& needed_by) {
  Wanted& wanted = want(name, needed_by, /*is_plain=*/true);
  wanted.is_for_all = true;
  return wanted.slot;
}

SlotId Mapping::want_shown(const std::string& name) {
  const bool is_new = source_numbers_.count(name) == 0 && !is_mapped(name);
  const bool is_needed = wanted_.contains(name) && !wanted_[name].is_only_shown;
  Wanted& wanted = want(name, "", /*is_plain=*/true);
  wanted.is_only_shown = !is_needed;
  if (is_new) source(name, "").is_only_shown = true;
  return wanted.slot;
}

SlotId Mapping::want_field(const std::string& name, bool is_typed) {
  return want(name, "", /*is_plain=*/!is_typed).slot;
}

SlotId Mapping::want_input(const std::string& name) { return inputs_.emplace_back(want(name)); }

void Mapping::Labels::add(const std::string& label, bool is_prefix) {
  if (is_prefix) {
    prefixes.push_back(label);
  } else {
    whole.insert(label);
  }
}

bool Mapping::Labels::has(std::string_view label) const {
  return whole.contains(label) ||
         llvm::any_of(prefixes, [&](const std::string& each) { return label.starts_with(each); });
}

void Mapping::note_label(const std::string& label, bool is_prefix,
                         const std::vector<std::string>& fields) {
  labels_.add(label, is_prefix);
  for (const std::string& field : fields) wanted_.at(field).labels.add(label, is_prefix);
}

Mapping::Wanted& Mapping::want(const std::string& name, const std::string& needed_by,
                               bool is_plain) {
  Wanted& wanted = wanted_[name];
  wanted.is_only_shown = false;
  ++wanted.use_count;
  wants_time_ |= name == "time";
  const auto note_use = [&](Source& read) {
    if (name == "label") note_gives_label(read);
    read.gives_time |= name == "time";
    read.is_read = true;
    read.is_wanted_plain |= is_plain;
    read.is_only_shown = false;
  };
  const auto map = std::ranges::find(maps_, name, &Map::name);
  if (map == maps_.end()) {
    Source& read = source(name, needed_by);
    note_use(read);
    wanted.slot = read.slot;
    return wanted;
  }
  for (const std::size_t number : map->sources) note_use(sources_[number]);
  wanted.slot = map->slot;
  return wanted;
}

std::vector<SlotId> Mapping::wanted_slots(bool with_shown) const {
  std::vector<SlotId> slots;
  slots.reserve(wanted_.size());
  for (const auto& [name, wanted] : wanted_) {
    if (with_shown || !wanted.is_only_shown) slots.push_back(wanted.slot);
  }
  return slots;
}

bool Mapping::may_be_empty(const std::vector<Piece>& pieces) {
  return llvm::all_of(pieces, [](const Piece& piece) {
    return piece.literal.empty() && piece.has_fallback && may_be_empty(piece.fallback);
  });
}

bool Mapping::requires_value(const std::string& name) const {
  if (const Map* map = find(name)) return !may_be_empty(map->pieces);
  const auto number = source_numbers_.find(name);
  return number != source_numbers_.end() && sources_[number->second].is_group;
}

bool Mapping::is_ambiguous(std::string_view spelling, const Source& source) const {
  return is_standard_name(source.name) && !source.is_in_map && source_numbers_.count(spelling) == 0;
}

bool Mapping::matches(std::string_view text) const {
  const std::string valid = valid_utf8(text);
  return llvm::any_of(regexes_,
                      [&](const Regex& regex) { return RE2::PartialMatch(valid, *regex.pattern); });
}

bool Mapping::finds_label_by_regex() const {
  return llvm::any_of(sources_,
                      [](const Source& each) { return each.gives_label && each.is_group; });
}

bool Mapping::matches_as_shown(std::string_view text) const {
  if (!llvm::StringRef(text).contains('\x1b') && !llvm::StringRef(text).contains('\xA0'))
    return false;
  static const RE2 colour_code(R"(\x1b\[[0-9;]*[mK])");
  static const RE2 no_break_space(R"(\x{A0})");
  std::string shown(text);
  RE2::GlobalReplace(&shown, colour_code, "");
  RE2::GlobalReplace(&shown, no_break_space, " ");
  if (!is_utf8(shown)) std::ranges::replace(shown, '\xA0', ' ');  // which is one in Latin-1
  return shown != text && matches(shown);
}

Mapping::Search Mapping::search(Record& record, bool was_repaired) const {
  // On Debian 13 this is Abseil's own type, to which a std::string_view does not convert.
  const re2::StringPiece text(record.raw.data(), record.raw.size());
  llvm::SmallVector<re2::StringPiece, 16> matches;
  for (const auto& [pattern, groups, is_ascii] : regexes_) {
    const int count = groups.empty() ? 0 : groups.back().first + 1;
    matches.resize(static_cast<std::size_t>(count));
    if (!pattern->Match(text, 0, text.size(), RE2::UNANCHORED, matches.data(), count)) {
      if (was_repaired && !is_ascii) return Search::in_doubt;
      continue;
    }
    for (const auto& [number, slot] : groups) {
      const re2::StringPiece match = matches[static_cast<std::size_t>(number)];
      // `\C` can stop inside a character.
      if (match.data() != nullptr &&
          (match.empty() || (is_between_characters(record.raw, match.begin()) &&
                             is_between_characters(record.raw, match.end()))))
        record.fill(slot, {Cell::Kind::text, {match.data(), match.size()}});
    }
    return Search::found;
  }
  return Search::not_found;
}

/// Evaluates a template. One that is just a source gives that source's cell, with its type. An
/// empty result is absent, unless the template is a default.
Cell Mapping::evaluate(const std::vector<Piece>& pieces, const Record& record,
                       std::string_view file, llvm::BumpPtrAllocator& arena, bool is_default) {
  llvm::SmallString<128> text;
  for (const Piece& piece : pieces) {
    text += piece.literal;
    if (piece.source.empty()) continue;
    if (is_built_in(piece.source)) {
      text += piece.source == "@file" ? std::string(file) : std::to_string(record.line);
      continue;
    }
    Cell cell = record.cells[piece.slot];
    if (piece.has_fallback && cell.text.empty() && cell.is_scalar()) {
      cell = evaluate(piece.fallback, record, file, arena, /*is_default=*/true);
      if (cell.kind == Cell::Kind::text && cell.text.empty()) continue;
    }
    if (cell.is_absent() || cell.kind == Cell::Kind::unreadable ||
        (pieces.size() == 1 && piece.literal.empty()))
      return cell;
    if (!cell.is_scalar()) return {Cell::Kind::object};
    text += cell.text;
  }
  return text.empty() && !is_default ? Cell() : Cell{Cell::Kind::text, text.str().copy(arena)};
}

std::string_view Mapping::take_fault(Record& record) const {
  const auto is_unreadable = [](const Cell& cell) { return cell.kind == Cell::Kind::unreadable; };
  const auto named = wanted_.find("label");
  const Cell label = named == wanted_.end() ? Cell() : record.cells[named->second.slot];
  const bool is_skipped =
      ignores_other_labels_ && label_fault(label) == nullptr && !labels_.has(label.text) &&
      llvm::all_of(inputs_, [&](SlotId input) { return record.cells[input].is_absent(); });
  const auto needed = llvm::find_if(wanted_, [&](const auto& each) {
    const Wanted& wanted = each.second;
    return is_unreadable(record.cells[wanted.slot]) &&
           (wanted.is_for_all || wanted.labels.has(label.text));
  });
  const std::string_view fault =
      is_skipped || needed == wanted_.end() ? "" : record.cells[needed->second.slot].text;
  std::ranges::replace_if(record.cells, is_unreadable, in_place_of_unreadable_);
  return fault;
}

void Mapping::note_seen(std::span<const Record> records) {
  for (const Record& record : records) {
    if (has_record_ && unseen_.empty()) return;
    if (record.kind != Record::Kind::event) continue;
    has_record_ = true;
    std::erase_if(unseen_,
                  [&](std::size_t i) { return !record.cells[sources_[i].slot].is_absent(); });
  }
}

void Mapping::complete(Record& record, std::string_view file, llvm::BumpPtrAllocator& arena) const {
  for (const SlotId slot : converted_sources_)
    record.cells[slot] = as_plain_text(record.cells[slot], arena);
  for (const Map& map : maps_) {
    Cell& cell = record.cells[map.slot];
    if (cell.is_absent())
      cell = map.copied ? record.cells[*map.copied] : evaluate(map.pieces, record, file, arena);
    if (map.is_converted) cell = as_plain_text(cell, arena);
  }
}

void Mapping::note_offered(std::vector<std::string> names) {
  if (least_offered_ == 0) {
    offered_ = std::move(names);
    return;
  }
  for (std::string& name : names) {
    if (!knows_offered() && !llvm::is_contained(offered_, name))
      offered_.push_back(std::move(name));
  }
}

bool Mapping::has_unread_offer() const {
  return llvm::any_of(offered_, [&](const std::string& name) {
    return source_for_key(name) == nullptr && !is_standard_name(llvm::StringRef(name).lower());
  });
}

std::string Mapping::offer() const {
  constexpr std::size_t most = 60;
  std::vector<std::string> names;
  llvm::transform(offered_, std::back_inserter(names), ticked);
  return names.empty() ? "" : "the log offers " + abridged(names, most);
}

std::vector<Diagnostic> Mapping::warnings() const {
  std::vector<Diagnostic> found;
  const std::vector<std::string> standard(standard_names.begin(), standard_names.end());
  for (const Map& map : maps_) {
    if (wanted_.contains(map.name) || is_standard_name(map.name)) continue;
    found.push_back({.code = Code::mapping,
                     .message = concat("nothing reads ", ticked(map.name), ", which `--map` sets"),
                     .help = suggest(map.name, standard,
                                     concat("the name comes first, and is a message's field or ",
                                            listed(standard, "or")))});
  }
  for (const std::string& name : unread_conversions_) {
    found.push_back(
        {.code = Code::mapping,
         .message = concat("nothing reads ", ticked(name), ", which `--convert` names"),
         .help = suggest(name, texts_of(sources_, &Source::name), "name a field of a message")});
  }
  for (const Source& group : sources_) {
    const std::optional<std::string> meant = closest(group.name, standard);
    if (group.is_read || is_standard_name(group.name) || !meant) continue;
    found.push_back({.code = Code::mapping,
                     .message = concat("nothing reads the group ", ticked(group.name)),
                     .help = concat("did you mean ", ticked(*meant), "?")});
  }
  for (const std::size_t i : unseen_) {
    if (!has_record_ || sources_[i].name == "label") continue;
    found.push_back({.code = Code::mapping,
                     .message = concat("no record has ", ticked(sources_[i].name), ", which ",
                                       sources_[i].needed_by),
                     .note = offer()});
  }
  return found;
}

}  // namespace gtc::monitor
