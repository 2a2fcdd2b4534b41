#include "monitor/log/json/scanner.h"

#include <algorithm>
#include <utility>

#include "compiler/support/limits.h"

namespace gtc::monitor {

/// Returns `closed` once it has passed the closing quote.
JsonScanner::Status JsonScanner::scan_string(const char*& at, const char* end) {
  for (; at < end; ++at) {
    if (!is_escaped_) at = skip_unescaped(at, end);
    if (at == end) break;
    if (*at == '\n' || *at == '\0') return Status::broken;
    if (std::exchange(is_escaped_, false)) continue;
    is_escaped_ = *at == '\\';
    if (*at != '"') continue;
    ++at;
    is_in_string_ = false;
    return Status::closed;
  }
  return Status::open;
}

/// Takes a character that is outside strings and is no blank. If that is `broken`, nothing changes.
JsonScanner::Status JsonScanner::take(char c, std::uint64_t offset) {
  if (c == '{' || c == '[') {
    const bool is_value = open_.empty() || previous_ == ':' ||
                          (open_.back().closer == ']' && (previous_ == ',' || previous_ == '['));
    if (!is_value || open_.size() == max_record_depth) return Status::broken;
    open_.push_back({offset, c == '{' ? '}' : ']'});
  } else if (c == '}' || c == ']') {
    if (open_.empty() || open_.back().closer != c) return Status::broken;
    open_.pop_back();
    if (open_.empty()) return Status::closed;
  } else if (previous_ == '"' && c != ':' && c != ',') {
    return Status::broken;
  }
  is_in_string_ = c == '"';
  previous_ = c;
  return Status::open;
}

JsonScanner::Status JsonScanner::scan(const Input& input) {
  const std::string_view window = input.window();
  const std::uint64_t base = input.position().offset;
  const char* const end = window.data() + window.size();
  const char* at = window.data() + (position_ - base);
  const auto offset = [&] { return base + static_cast<std::uint64_t>(at - window.data()); };
  Status status = Status::open;
  while (at < end && status == Status::open) {
    if (is_in_string_) {
      status = scan_string(at, end);
      if (status == Status::closed && !open_.empty()) status = Status::open;
    } else if (open_.empty() && (is_json_blank(*at) || *at == ',' || *at == '}' || *at == ']')) {
      status = previous_ != 0 ? Status::closed : Status::broken;  // which ends a number or a word
    } else {
      if (!is_json_blank(*at)) status = take(*at, offset());
      if (status != Status::broken) ++at;
    }
  }
  position_ = offset();
  return status;
}

JsonScanner::Status JsonScanner::scan_record(Input& input, Input::Timeout timeout) {
  Status status = scan(input);
  while (status == Status::open && input.window().size() <= max_record_bytes &&
         input.read_more(timeout))
    status = scan(input);
  return status;
}

bool JsonScanner::narrow_to(std::uint64_t offset) {
  const auto* bracket = std::ranges::lower_bound(open_, offset, {}, &Bracket::offset);
  if (bracket == open_.end() || bracket->offset != offset) return false;
  open_.erase(open_.begin(), bracket);
  return true;
}

}  // namespace gtc::monitor
