#include "monitor/log/json/array.h"

#include <algorithm>

#include "compiler/support/limits.h"
#include "compiler/support/text.h"
#include "monitor/log/json/object.h"
#include "monitor/log/json/scanner.h"

namespace gtc::monitor {
namespace {

// Note [Finding the elements of an array]
//
// A JSON parser takes a whole document, and gives up on all of it at the first fault. So a scanner
// cuts out each element by its brackets, and only the element is parsed.
//
// After a missing bracket or quote, the reader goes back to where the next element most likely
// starts: the next `{` that opens a line and is indented no further, or, where elements share a
// line, the next `{` behind a comma and outside any inner array.
//
// A missing `]` may show only megabytes later. If further elements on the way lack one too, a scan
// from each of them would take quadratic time. So the scanner that has failed is kept, and goes on
// from where it stopped for any element that it still has open.

/// Follows the brackets of a broken object. A `}` also closes the arrays that its object left open.
class LooseBrackets {
 public:
  bool is_in_array() const { return arrays_ > 0; }

  void take(char c) {
    if (c == '[') ++arrays_;
    if (c == ']' && arrays_ > 0) --arrays_;
    if (c == '{' && outside_.size() < max_record_depth) outside_.push_back(arrays_);
    if (c == '}') arrays_ = outside_.empty() ? 0 : std::min(arrays_, outside_.pop_back_val());
  }

 private:
  /// The number of open arrays, and that number at the start of each open object.
  std::size_t arrays_ = 0;
  llvm::SmallVector<std::size_t> outside_;
};

/// See Note [Finding the elements of an array].
class ArrayReader {
 public:
  explicit ArrayReader(Log& log) : log_(log), input_(log.input()), objects_(log) {}

  void read() {
    const bool opens_array = llvm::StringRef(input_.window()).ltrim().starts_with("[");
    if (log_.skip_ahead()) is_array_open_ = opens_array;
    while (const std::optional<char> c = peek()) {
      if (*c == '{') {
        read_object();
      } else if (is_json_blank(*c) || *c == '\0' || *c == ',' || *c == '[' || *c == ']') {
        if (*c == '[' || *c == ']') is_array_open_ = *c == '[';
        advance(*c);
      } else if (input_.window().starts_with(byte_order_mark)) {
        input_.consume(byte_order_mark.size());
      } else {
        log_.reject("the record is not a JSON object");
        skip_stray_value();
      }
    }
    log_.note_cut();
    if (is_array_open_ && input_.fault().empty())
      log_.reject("the JSON array does not end with `]`: is the log cut short?");
  }

 private:
  std::optional<char> peek() {
    if (input_.window().empty() && !input_.read_more()) return std::nullopt;
    return input_.window().front();
  }

  void advance(char c) {
    if (c == '\n') {
      indent_ = 0;
    } else if (indent_) {
      indent_ = is_json_blank(c) ? std::optional(*indent_ + 1) : std::nullopt;
    }
    input_.consume(1);
  }

  void read_object() {
    using Status = JsonScanner::Status;
    const std::uint64_t start = input_.position().offset;
    JsonScanner fresh(start);
    JsonScanner& scanner = failed_.narrow_to(start) ? failed_ : fresh;
    const Status status = scanner.scan_record(input_, log_.timeout());
    const std::size_t size = scanner.position() - start;
    if (status == Status::closed && size <= max_record_bytes) {
      objects_.read(input_.window().substr(0, size));
      input_.consume(size);
      indent_.reset();
      return;
    }
    if (scanner.position() > failed_.position()) failed_ = fresh;
    if (status == Status::open) log_.note_cut();
    log_.reject(size > max_record_bytes
                    ? oversized_message()
                    : "the JSON object's brackets or quotes do not match: is it cut short?");
    skip_broken_object();
    constexpr std::size_t many_bytes = std::size_t{64} << 10U;
    if (const std::size_t skipped = input_.position().offset - start;
        skipped > many_bytes && size <= max_record_bytes) {
      log_.note_cut();
      log_.reject(concat("the broken object seems to end only here, so any records in the last ",
                         counted(skipped, "byte"), " are not read"));
    }
  }

  void skip_broken_object() {
    const std::optional<std::size_t> own_indent = indent_;
    is_array_open_ = false;  // its `]` may be among what is skipped
    bool is_first_line = true;
    char previous = '{';
    LooseBrackets brackets;
    advance(previous);
    while (const std::optional<char> c = peek()) {
      const bool opens_line = indent_ && (!own_indent || *indent_ <= *own_indent);
      const bool shares_line = is_first_line && previous == ',' && !brackets.is_in_array();
      if (*c == '{' && (opens_line || shares_line || previous == '\0')) return;
      is_first_line = is_first_line && *c != '\n';
      if (!is_json_blank(*c)) previous = *c;
      brackets.take(*c);
      advance(*c);
    }
  }

  void skip_stray_value() {
    bool is_in_string = false;
    while (const std::optional<char> c = peek()) {
      if (*c == '\n' || (!is_in_string && (*c == ',' || *c == '{' || *c == ']'))) return;
      is_in_string = is_in_string != (*c == '"');
      advance(*c);
    }
  }

  Log& log_;
  Input& input_;
  JsonObjectReader objects_;
  /// Of the scanners that have failed, the one that got furthest.
  JsonScanner failed_;
  /// The indentation of the window's first byte, if only blanks precede it on its line.
  std::optional<std::size_t> indent_ = 0;
  bool is_array_open_ = false;
};

}  // namespace

void read_json_array(Log& log) { ArrayReader(log).read(); }

}  // namespace gtc::monitor
