#include "monitor/log/json/nested.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <limits>
#include <utility>

#include "compiler/support/text.h"
#include "monitor/log/json/object.h"
#include "monitor/log/json/pointer.h"
#include "monitor/log/json/scanner.h"

namespace gtc::monitor {
namespace {

/// A place in JSON text, which moves forwards through the input. It consumes what it has passed
/// only when it must read more. A function that returns false has met the end of the input, or text
/// that is no JSON.
class JsonCursor {
 public:
  explicit JsonCursor(Log& log) : log_(log), input_(log.input()), at_(input_.position().offset) {}

  std::uint64_t offset() const { return at_; }
  /// The furthest offset that has been looked at.
  std::uint64_t furthest() const { return std::max(at_, furthest_); }
  /// Consumes the input up to the cursor, where the next record then starts.
  void commit() {
    const std::string_view passed = text_from(input_.position().offset);
    if (!passed.empty()) starts_line_ = passed.back() == '\n';
    input_.consume(passed.size());
  }
  /// Whether the latest `commit` was at the start of a line.
  bool starts_line() const { return starts_line_; }
  void move_to(std::uint64_t offset) { at_ = offset; }
  /// Makes the JSON seem to end at an offset in the window.
  void stop_at(std::optional<std::uint64_t> offset) { stop_ = offset.value_or(no_stop); }
  /// The text from an earlier offset, which must not have been consumed, up to the cursor.
  std::string_view text_from(std::uint64_t start) const {
    return input_.window().substr(start - input_.position().offset, at_ - start);
  }

  /// Calls `walk`, during which nothing is consumed, and so the cursor cannot get more than
  /// `max_record_bytes` ahead. Returns what `walk` does.
  template <class Walk>
  bool holding(Walk walk) {
    if (is_holding_) return walk();
    commit();
    is_holding_ = true;
    const bool result = walk();
    is_holding_ = false;
    furthest_ = furthest();
    return result;
  }
  bool is_full() const { return input_.window().size() > max_record_bytes; }

  /// The next byte, or nothing at the end. The wait for it has no limit.
  std::optional<char> peek_byte() {
    if (at_ == input_.bytes_read() && !read_more(std::nullopt)) return std::nullopt;
    return input_.window()[at_ - input_.position().offset];
  }
  /// Skips blanks, and returns what follows them. That is NUL at the end.
  char peek() {
    for (; at_ < stop_ && (at_ < input_.bytes_read() || read_more(log_.timeout())); ++at_) {
      const char c = input_.window()[at_ - input_.position().offset];
      if (!is_json_blank(c)) return c;
    }
    return '\0';
  }
  bool take(char wanted) {
    const bool is_there = peek() == wanted;
    at_ += is_there ? 1 : 0;
    return is_there;
  }

  bool skip_value() {
    if (peek() == '\0') return false;
    JsonScanner scanner(at_);
    while (true) {
      const JsonScanner::Status status = scanner.scan(input_);
      at_ = std::min(scanner.position(), stop_);
      if (at_ < scanner.position()) return false;
      if (status != JsonScanner::Status::open) return status == JsonScanner::Status::closed;
      if (!read_more(log_.timeout())) return false;
    }
  }

  /// The text of the next value, which lasts until the cursor moves. If there is none, the cursor
  /// stays at the value's start.
  std::optional<std::string_view> take_value() {
    peek();
    const std::uint64_t start = at_;
    if (holding([&] { return skip_value(); })) return text_from(start);
    furthest_ = furthest();
    at_ = start;
    return std::nullopt;
  }

  /// Calls `visit(index)` at each element of the array that is next. It must pass the element.
  template <class Visit>
  bool each_element(Visit visit) {
    return each_item('[', ']', visit);
  }
  /// Likewise calls `visit(key, quoted key)` at the value of each member of an object.
  template <class Visit>
  bool each_member(Visit visit) {
    return each_item('{', '}', [&](std::size_t /*index*/) {
      const std::optional<std::string_view> written = peek() == '"' ? take_value() : std::nullopt;
      const std::string quoted(written.value_or(""));
      return written && take(':') && visit(key_of(quoted), quoted);
    });
  }

 private:
  static constexpr std::uint64_t no_stop = std::numeric_limits<std::uint64_t>::max();

  template <class Visit>
  bool each_item(char opener, char closer, Visit visit) {
    take(opener);
    if (take(closer)) return true;
    for (std::size_t index = 0; visit(index); ++index) {
      if (!take(',')) return take(closer);
    }
    return false;
  }

  static std::string key_of(llvm::StringRef quoted) {
    if (!quoted.contains('\\')) return quoted.drop_front().drop_back().str();
    const auto key = llvm::expectedToOptional(llvm::json::parse(quoted));
    return key ? key->getAsString()->str() : "";
  }

  bool read_more(Input::Timeout timeout) {
    if (!is_holding_) commit();
    if (is_full()) return false;
    const bool has_more = input_.read_more(timeout);
    if (!has_more && is_holding_) log_.note_cut();
    return has_more;
  }

  Log& log_;
  Input& input_;
  std::uint64_t at_;
  std::uint64_t furthest_ = 0;
  std::uint64_t stop_ = no_stop;
  bool is_holding_ = false;
  bool starts_line_ = false;
};

/// See Note [Nested records].
class DocumentWalk {
 public:
  DocumentWalk(Log& log, const std::vector<PathStep>& path, NestedReader& reader)
      : log_(log), path_(path), reader_(reader), cursor_(log) {}

  bool run() {
    while (const std::optional<char> c = cursor_.peek_byte()) {
      const std::uint64_t start = cursor_.offset();
      if (is_json_blank(*c) || *c == '\0' || *c == ',' ||
          byte_order_mark.find(*c) != std::string_view::npos) {
        cursor_.move_to(start + 1);
      } else if (*c != '{' && *c != '[') {
        reject("the record is not a JSON object");
        recover(start);
      } else {
        walk_document();
      }
    }
    cursor_.commit();
    return has_matched_;
  }

 private:
  void reject(const std::string& message) {
    cursor_.commit();
    log_.reject(message);
    ++record_count_;
  }

  void walk_document() {
    cursor_.commit();
    Input& input = log_.input();
    const std::uint64_t start = cursor_.offset();
    const std::uint64_t line = input.line_number();
    cursor_.stop_at(end_of_cut_line());
    const bool is_sound = walk(0, /*is_element=*/false);
    cursor_.stop_at(std::nullopt);
    if (is_sound) {
      cursor_.commit();
      is_one_per_line_ = input.line_number() == line;
    } else {
      report_break();
      recover(start);
    }
  }

  /// Where each document has a line, one that is cut short must not take the next for its rest.
  /// This gives the offset at which the document's line ends, if that seems to be so.
  std::optional<std::uint64_t> end_of_cut_line() {
    Input& input = log_.input();
    if (!is_one_per_line_ && !input.size()) return std::nullopt;  // a pipe's line may take long
    const std::optional<Input::Line> line = input.line(0, log_.timeout());
    if (!line || line->is_oversized) return std::nullopt;
    const llvm::StringRef text = llvm::StringRef(line->text).rtrim();
    // After a closing bracket, the scanner itself stops at the next document.
    if (text.ends_with("}") || text.ends_with("]")) return std::nullopt;
    const llvm::StringRef next = input.window().substr(line->end);
    const std::size_t first_array = text.find('[');
    const bool starts_alike = text.starts_with("{") && first_array != llvm::StringRef::npos &&
                              next.starts_with(text.take_front(first_array + 1));
    const bool is_cut =
        starts_alike || (is_one_per_line_ && text.size() > 1 && next.starts_with("{"));
    return is_cut ? std::optional(cursor_.offset() + text.size()) : std::nullopt;
  }

  void report_break() {
    const Input& input = log_.input();
    has_matched_ = true;  // or a second error would blame the path
    if (!input.is_at_end() || cursor_.furthest() < input.bytes_read()) {
      reject(
          "the JSON's brackets, commas or quotes do not match, so the rest of this document is not "
          "read");
      return;
    }
    log_.note_cut();
    if (input.fault().empty()) reject("the JSON ends too soon: is the log cut short?");
  }

  /// Moves to the next line that starts a document. No text is looked through twice, except the
  /// line of the fault, which is where a document that was cut short meets the next.
  void recover(std::uint64_t document) {
    const std::uint64_t from = cursor_.offset();
    cursor_.move_to(cursor_.furthest());
    const std::size_t line_feed = cursor_.text_from(from).rfind('\n');
    if (line_feed != std::string_view::npos) cursor_.move_to(from + line_feed);
    cursor_.commit();
    char previous = cursor_.offset() > document && cursor_.starts_line() ? '\n' : ' ';
    while (const std::optional<char> c = cursor_.peek_byte()) {
      if (*c == '{' && (previous == '\n' || previous == '\0')) return;
      previous = *c;
      cursor_.move_to(cursor_.offset() + 1);
    }
  }

  bool is_step(std::size_t step, std::string_view key) const {
    return path_[step].front() == "*" || llvm::is_contained(path_[step], key);
  }

  /// Passes the value that is next, to which `step` steps have led. `is_element` says that an array
  /// without a step of its own has been entered since.
  bool walk(std::size_t step, bool is_element) {
    const char opener = cursor_.peek();
    if (step == path_.size()) {
      has_matched_ = true;
      if (opener != '[' || is_element) return read_record(opener);
    } else if (opener == '{') {
      return walk_object(step);
    } else if (opener == '[' && is_array_step(path_[step].front())) {
      return walk_array([&](std::size_t index) {
        return is_step(step, std::to_string(index)) ? walk(step + 1, false) : cursor_.skip_value();
      });
    }
    if (opener == '"' && path_[step].front() != "*") return skip_string();
    if (opener != '[' || is_element) return cursor_.skip_value();
    return walk_array([&](std::size_t /*index*/) { return walk(step, /*is_element=*/true); });
  }

  bool skip_string() {
    const std::optional<std::string_view> text = cursor_.take_value();
    if (!text) return cursor_.skip_value();
    if (text->starts_with(R"("{\")") || text->starts_with(R"("[{)")) {
      log_.reject("the records may be inside a string here, which `--records` does not enter");
      ++record_count_;
      has_matched_ = true;
    }
    return true;
  }

  /// An empty array on the path is a log without records, and no sign of a wrong path.
  bool walk_array(llvm::function_ref<bool(std::size_t)> visit) {
    bool is_empty = true;
    const bool is_sound = cursor_.each_element([&](std::size_t index) {
      is_empty = false;
      return visit(index);
    });
    has_matched_ |= is_empty;
    return is_sound;
  }

  bool read_record(char opener) {
    const std::optional<std::string_view> text = cursor_.take_value();
    if (!text && !cursor_.is_full()) return false;
    if (text && text->size() <= max_record_bytes) {
      if (opener == '{') reader_.read(*text);
      if (opener != '{' && *text != "null") log_.reject("the record is not a JSON object");
      ++record_count_;
      return true;
    }
    log_.reject(oversized_message());
    ++record_count_;
    return text || cursor_.skip_value();
  }

  /// Passes the next value, and appends it to the text of an object.
  bool add_member(const std::string& quoted_key, std::string& members) {
    const std::optional<std::string_view> value = cursor_.take_value();
    if (!value || members.size() > max_record_bytes) return false;
    if (!members.empty()) members.back() = ',';
    members += concat(members.empty() ? "{" : "", quoted_key, ":", *value, "}");
    return true;
  }

  /// Collects the members that are read of the object that is next, without moving the cursor.
  /// Returns the offset up to which it has them all.
  std::uint64_t look_ahead(std::size_t step, std::string& members) {
    const std::uint64_t start = cursor_.offset();
    std::uint64_t seen = start;
    cursor_.holding([&] {
      return cursor_.each_member([&](const std::string& key, const std::string& quoted) {
        const bool is_read = !is_step(step, key) && reader_.reads_member(step, key);
        if (!(is_read ? add_member(quoted, members) : cursor_.skip_value())) return false;
        seen = cursor_.offset();
        return true;
      });
    });
    cursor_.move_to(start);
    return seen;
  }

  bool walk_object(std::size_t step) {
    const std::uint64_t records_before = record_count_;
    std::string members;
    const std::uint64_t seen = look_ahead(step, members);
    reader_.enclose(step, members);
    ++open_objects_;
    const bool is_sound = cursor_.each_member([&](const std::string& key,
                                                  const std::string& quoted) {
      if (is_step(step, key)) return walk(step + 1, /*is_element=*/false);
      if (cursor_.offset() < seen || !reader_.reads_member(step, key)) return cursor_.skip_value();
      if (record_count_ > records_before) {
        reject(concat(ticked(valid_utf8(key)), " comes too late for the records before it, in an ",
                      "object of more than ", max_record_bytes / mebibyte, " MiB: write it first"));
      }
      if (!add_member(quoted, members)) return false;
      reader_.enclose(step, members);
      return true;
    });
    reader_.enclose(step, "");
    if (--open_objects_ == 0 && is_sound && record_count_ == records_before) {
      cursor_.commit();
      log_.skip();
    }
    return is_sound;
  }

  Log& log_;
  const std::vector<PathStep>& path_;
  NestedReader& reader_;
  JsonCursor cursor_;
  std::size_t open_objects_ = 0;
  std::uint64_t record_count_ = 0;
  bool has_matched_ = false;
  /// Whether the last sound document was all on one line.
  bool is_one_per_line_ = false;
};

/// The reader of `--records`. It looks for a value in the record, and then in each enclosing object
/// from the innermost.
class ScopedReader final : public NestedReader {
 public:
  ScopedReader(Log& log, llvm::ArrayRef<std::string> path) : log_(log), records_(log, path) {
    for (std::size_t step = 0; step < path.size(); ++step)
      scopes_.emplace_back(log, path.take_front(step));
  }

  bool reads_member(std::size_t step, std::string_view key) const override {
    return scopes_[step].reads_key(key);
  }
  void enclose(std::size_t step, const std::string& members) override {
    scopes_[step].set(members);
  }

  void read(std::string_view text) override {
    if (!llvm::all_of(scopes_, std::mem_fn(&JsonScope::is_valid))) {
      log_.reject("an object around the record is not valid JSON");
      return;
    }
    if (!records_.begin(text)) return;
    for (const JsonScope& scope : llvm::reverse(scopes_)) scope.fill_record();
    log_.deliver();
  }

 private:
  Log& log_;
  JsonObjectReader records_;
  std::deque<JsonScope> scopes_;
};

}  // namespace

bool walk_documents(Log& log, const std::vector<PathStep>& path, NestedReader& reader) {
  return DocumentWalk(log, path, reader).run();
}

void read_nested_records(Log& log, const std::string& pointer) {
  const std::vector<std::string> steps = steps_of_pointer(pointer);
  std::vector<PathStep> path;
  path.reserve(steps.size());
  for (const std::string& step : steps) path.push_back({step});
  ScopedReader reader(log, steps);
  if (walk_documents(log, path, reader)) return;
  const std::string& advice = log.mapping().nesting_advice();
  log.reject_whole(concat(ticked("--records " + valid_utf8(pointer)), " matches nothing",
                          advice.empty() ? "" : ": ", advice));
}

}  // namespace gtc::monitor
