#include "monitor/log/json/survey.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "compiler/support/text.h"
#include "monitor/log/json/pointer.h"
#include "monitor/log/json/scanner.h"
#include "monitor/log/json/tokens.h"

namespace gtc::monitor {
namespace {

/// The objects that one pointer leads to.
struct Candidate {
  std::size_t bytes = 0;
  /// How many of them have a label, and where the first of those starts.
  std::size_t labelled = 0;
  std::size_t first_labelled = 0;
  bool has_usual_name = false;

  auto rank() const { return std::tuple(labelled > 0, has_usual_name, bytes); }
};

bool is_usual_name_of_records(llvm::StringRef key) {
  return key == "spans" ||
         llvm::any_of(std::array{"records", "events", "entries", "items", "hits"},
                      [&](llvm::StringRef name) { return key.ends_with_insensitive(name); });
}

std::string quoted_for_shell(llvm::StringRef word) {
  if (llvm::all_of(
          word, [](char c) { return llvm::isAlnum(c) || llvm::StringRef("/_.:@-").contains(c); }))
    return word.str();
  return concat(
      "'", llvm::join(texts_of(llvm::split(word, '\''), &llvm::StringRef::str), R"('\'')"), "'");
}

/// Follows the brackets and keys of JSON that may be cut short or broken.
class Survey {
 public:
  Survey(std::string_view text, const Mapping& mapping) : text_(text), mapping_(mapping) {
    llvm::StringRef previous;
    for (llvm::StringRef rest = text; !rest.empty() && open_.size() < max_record_depth;) {
      const llvm::StringRef token = first_json_token(rest);
      const auto at = static_cast<std::size_t>(token.data() - text.data());
      rest = rest.drop_front(token.size()).ltrim();
      if (token == "{" || token == "[") open_.push_back({at, token == "["});
      if (open_.empty()) break;
      if (token == "}" || token == "]") close(at + 1);
      if (token == ":" && previous.size() > 1) note_key(previous.drop_front().drop_back());
      previous = token;
    }
    while (!open_.empty()) close(text.size());
  }

  std::string advice() const {
    constexpr std::size_t most = 4;
    auto ranked = std::vector(candidates_.begin(), candidates_.end());
    std::ranges::stable_sort(ranked, std::greater(),
                             [](const auto& each) { return each.second.rank(); });
    // Some small array of objects, such as a packet's TCP options, is no sign of records.
    std::erase_if(ranked, [&](const auto& each) {
      const Candidate& found = each.second;
      return found.labelled == 0 && !found.has_usual_name && 10 * found.bytes < text_.size();
    });
    if (ranked.empty()) return "";
    const std::vector<std::string> others =
        texts_of(llvm::ArrayRef(ranked).take_front(most).drop_front(),
                 [](const auto& each) { return ticked(valid_utf8(each.first)); });
    return concat(
        "pass `--records ", quoted_for_shell(shortened(valid_utf8(ranked.front().first), 200)), "`",
        others.empty() ? "" : concat("; there are also objects at ", listed(others, "and")));
  }

  bool hides_records() const {
    return llvm::any_of(candidates_, [&](const auto& each) {
      const Candidate& found = each.second;
      return found.labelled > 1 && !has_own_label_ &&
             !mapping_.finds_label_in(text_.substr(0, found.first_labelled));
    });
  }

 private:
  static constexpr std::size_t most_candidates = 64;
  static constexpr std::size_t deepest_candidate = 12;

  struct Container {
    std::size_t start;
    bool is_array;
    /// For an object, the key of its latest member.
    llvm::StringRef key = {};
    bool has_label = false;
  };

  void note_key(llvm::StringRef key) {
    if (open_.empty()) return;
    open_.back().key = key;
    const Source* source = mapping_.source_for_key(key);
    open_.back().has_label |= source != nullptr && source->gives_label;
  }

  void close(std::size_t end) {
    const Container closed = open_.back();
    open_.pop_back();
    if (open_.empty()) has_own_label_ = closed.has_label;
    if (closed.is_array || open_.empty() || open_.size() > deepest_candidate) return;
    // OCEL 1.0 has its events as the members of an object.
    const bool is_ocel = open_.size() == 2 && open_.front().key == "ocel:events";
    if (!open_.back().is_array && !is_ocel) return;
    std::string pointer;
    for (const Container& each : llvm::ArrayRef(open_).drop_back())
      pointer += each.is_array ? "/*" : pointer_to(each.key.take_front(200));
    if (is_ocel) pointer += "/*";
    if (candidates_.size() == most_candidates && candidates_.count(pointer) == 0) return;
    Candidate& found = candidates_[pointer];
    found.bytes += end - closed.start;
    found.has_usual_name = is_usual_name_of_records(open_[open_.size() - 2].key);
    if (found.labelled > 1) return;
    const bool has_label =
        closed.has_label || mapping_.finds_label_in(text_.substr(closed.start, end - closed.start));
    if (has_label && found.labelled++ == 0) found.first_labelled = closed.start;
  }

  std::string_view text_;
  const Mapping& mapping_;
  std::vector<Container> open_;
  llvm::MapVector<std::string, Candidate, std::map<std::string, unsigned>> candidates_;
  bool has_own_label_ = false;
};

}  // namespace

Nesting survey_first_object(Log& log, bool is_one_line) {
  Input& input = log.input();
  const std::size_t start = input.window().find('{');
  if (start == std::string_view::npos) return {};
  JsonScanner scanner(input.position().offset + start);
  const bool may_wait = input.size() || !is_one_line;
  const JsonScanner::Status status =
      may_wait ? scanner.scan_record(input, log.timeout()) : scanner.scan(input);
  const std::size_t end = scanner.position() - input.position().offset;
  const auto is_followed = [&] { return input.window().find('{', end) != std::string_view::npos; };
  if (input.size() && status == JsonScanner::Status::closed && !is_followed()) input.read_more();

  const Survey survey(input.window().substr(start, end - start), log.mapping());
  const bool is_alone = status == JsonScanner::Status::closed
                            ? (input.is_at_end() || !is_one_line) && !is_followed()
                            : input.window().size() > max_record_bytes;
  // An object without a label is reported anyway, but a regex would find one in any of them.
  const bool is_misread = is_alone || log.mapping().finds_label_by_regex();
  return {survey.advice(), is_misread && survey.hides_records()};
}

}  // namespace gtc::monitor
