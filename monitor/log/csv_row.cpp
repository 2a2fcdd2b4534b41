#include "monitor/log/csv_row.h"

#include <algorithm>

#include "monitor/log/byte_search.h"
#include "monitor/log/input.h"

namespace gtc::monitor {

const char* CsvRow::skip_blanks(const char* at) const {
  while (at < end() && is_blank(*at)) ++at;
  return at;
}

/// Goes on in the open field, and leaves `at` on what follows it.
CsvRow::Status CsvRow::close_field(const char*& at, Stray stray) {
  while (true) {
    const char* quote = find_byte(at, end(), '"');
    if (quote == end()) return Status::in_quotes;
    if (quote + 1 < end() && quote[1] == '"') {
      open_->form = Form::has_doubled_quotes;
      at = quote + 2;
      continue;
    }
    at = skip_blanks(quote + 1);
    if (at == end() || *at == separator_) {
      fields_.push_back({open_->begin, offset_of(quote) - open_->begin, open_->form});
      open_.reset();
      return Status::complete;
    }
    if (stray == Stray::breaks_row) return Status::broken;
  }
}

CsvRow::Status CsvRow::add_unquoted(const char*& at, Stray stray) {
  const char* const first = at;
  const char* last = at = find_byte(first, end(), separator_);
  if (stray == Stray::breaks_row && std::find(first, last, '"') != last) return Status::broken;
  while (last > first && is_blank(last[-1])) --last;
  fields_.push_back({offset_of(first), static_cast<std::size_t>(last - first),
                     last > first ? Form::plain : Form::absent});
  return Status::complete;
}

/// `at` is at the start of a field, or inside the one that is open.
[[gnu::flatten]] CsvRow::Status CsvRow::parse(const char* at, Stray stray) {
  for (;; ++at) {
    if (!open_) {
      at = skip_blanks(at);
      if (at == end() && fields_.empty()) return Status::complete;
      if (at < end() && *at == '"' && stray != Stray::all_are_text)
        open_ = {offset_of(++at), 0, Form::plain};
    }
    const Status status = open_ ? close_field(at, stray) : add_unquoted(at, stray);
    if (status != Status::complete || at == end()) return status;
  }
}

CsvRow::Status CsvRow::start(std::string_view line, char separator, Stray stray) {
  text_ = line;
  separator_ = separator;
  fields_.clear();
  open_.reset();
  const Status status = parse(std::to_address(line.begin()), stray);
  if (status == Status::in_quotes) {  // reading the next line may move this one
    text_ = {};
    join(line);
  }
  return status;
}

void CsvRow::join(std::string_view more) {
  joined_.resize(text_.size());
  joined_.append(more).append(Input::padding, ' ');
  text_ = std::string_view(joined_).substr(0, text_.size() + more.size());
}

CsvRow::Status CsvRow::resume(std::string_view line) {
  join("\n");
  join(line);
  return parse(end() - line.size(), Stray::breaks_row);
}

std::string_view CsvRow::undoubled(std::string_view text) const {
  undoubled_.clear();
  for (std::size_t pair = 0; (pair = text.find("\"\"")) != std::string_view::npos;
       text.remove_prefix(pair + 2))
    undoubled_.append(text.substr(0, pair + 1));
  return undoubled_.append(text);
}

std::size_t CsvRow::filled_size() const {
  std::size_t count = size();
  while (count > 0 && fields_[count - 1].form == Form::absent) --count;
  return count;
}

}  // namespace gtc::monitor
