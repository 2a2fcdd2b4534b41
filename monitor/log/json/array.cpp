#include "monitor/log/json/array.h"

#include <llvm/ADT/SmallVector.h>

#include <utility>

#include "compiler/support/limits.h"
#include "monitor/log/json/object.h"

namespace gtc::monitor {
namespace {

// Note [Finding the elements of an array]
//
// A JSON parser takes a whole document, and gives up on all of it at the first fault. So a scanner
// cuts out each element by its brackets, and only the element is parsed.
//
// A missing bracket or quote would make the scanner swallow the elements that follow. It therefore
// stops at the first sign of one, and goes back to where the next element most likely starts: the
// next `{` that opens a line and is indented no further, or, where elements share a line, the next
// `{` behind a comma and outside any inner array.

bool is_blank(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// Finds the end of one object by its brackets and quotes, as its text arrives in pieces.
class ObjectScanner {
 public:
  enum class Status : std::uint8_t { open, closed, broken };

  /// Goes on from where the last call stopped. `text` starts with the object's `{`.
  Status scan(std::string_view text) {
    while (size_ < text.size()) {
      const char c = text[size_++];
      const bool is_sound = is_in_string_ ? take_in_string(c) : is_blank(c) || take(c);
      if (!is_sound) return Status::broken;
      if (closers_.empty()) return Status::closed;
    }
    return Status::open;
  }

  std::size_t size() const { return size_; }

 private:
  bool take_in_string(char c) {
    is_in_string_ = is_escaped_ || c != '"';
    is_escaped_ = !is_escaped_ && c == '\\';
    return c != '\n' && c != '\0';
  }

  bool take(char c) {
    constexpr std::size_t deepest = 1024;
    const char before = std::exchange(previous_, c);
    if (c == '{' || c == '[') {
      const bool is_value = closers_.empty() || closers_.back() == ']' || before == ':';
      closers_.push_back(c == '{' ? '}' : ']');
      return is_value && closers_.size() <= deepest;
    }
    if (c == '}' || c == ']') return closers_.pop_back_val() == c;
    is_in_string_ = c == '"';
    return before != '"' || c == ':' || c == ',';
  }

  llvm::SmallVector<char, 32> closers_;
  std::size_t size_ = 0;
  char previous_ = 0;
  bool is_in_string_ = false;
  bool is_escaped_ = false;
};

/// See Note [Finding the elements of an array].
class ArrayReader {
 public:
  explicit ArrayReader(Log& log) : log_(log), input_(log.input()), objects_(log) {}

  void read() {
    const bool opens_array = llvm::StringRef(input_.window()).ltrim().startswith("[");
    if (log_.skip_ahead()) is_array_open_ = opens_array;
    while (const std::optional<char> c = peek()) {
      if (*c == '{') {
        read_object();
      } else if (is_blank(*c) || *c == '\0' || *c == ',' || *c == '[' || *c == ']') {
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
    if (is_array_open_) log_.reject("the JSON array does not end with `]`: is the log cut short?");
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
      indent_ = is_blank(c) ? std::optional(*indent_ + 1) : std::nullopt;
    }
    input_.consume(1);
  }

  void read_object() {
    using Status = ObjectScanner::Status;
    ObjectScanner scanner;
    Status status = scanner.scan(input_.window());
    while (status == Status::open && scanner.size() <= max_record_bytes &&
           input_.read_more(log_.timeout())) {
      status = scanner.scan(input_.window());
    }
    if (status == Status::closed && scanner.size() <= max_record_bytes) {
      objects_.read(input_.window().substr(0, scanner.size()));
      input_.consume(scanner.size());
      indent_.reset();
      return;
    }
    if (status == Status::open) log_.note_cut();
    log_.reject(scanner.size() > max_record_bytes
                    ? oversized_message()
                    : "the JSON object's brackets or quotes do not match: is it cut short?");
    skip_broken_object();
  }

  void skip_broken_object() {
    const std::optional<std::size_t> own_indent = indent_;
    is_array_open_ = false;  // its `]` may be among what is skipped
    bool is_first_line = true;
    char previous = '{';
    std::ptrdiff_t inner_arrays = 0;
    advance(previous);
    while (const std::optional<char> c = peek()) {
      const bool opens_line = indent_ && (!own_indent || *indent_ <= *own_indent);
      const bool shares_line = is_first_line && previous == ',' && inner_arrays <= 0;
      if (*c == '{' && (opens_line || shares_line || previous == '\0')) return;
      is_first_line = is_first_line && *c != '\n';
      if (!is_blank(*c)) previous = *c;
      if (*c == '[' || *c == ']') inner_arrays += *c == '[' ? 1 : -1;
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
  /// The indentation of the window's first byte, if only blanks precede it on its line.
  std::optional<std::size_t> indent_ = 0;
  bool is_array_open_ = false;
};

}  // namespace

void read_json_array(Log& log) { ArrayReader(log).read(); }

}  // namespace gtc::monitor
