// Splits one row of CSV or TSV into fields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/log/record.h"

namespace gtc::monitor {

/// A row that is parsed one line at a time, so that the caller can go back if a quote is never
/// closed. It only finds where the fields are, since most of them are never read.
///
/// It takes what RFC 4180 does, and more. Blanks around a field are dropped. A quote ends a quoted
/// field only before a separator or the end of the line, and any other that is not doubled is text.
class CsvRow {
 public:
  enum class Status : std::uint8_t { complete, in_quotes, broken };

  /// Starts a new row with its first line, past which `Input::padding` bytes must be readable. If
  /// the row is complete, it points into that line. A quote inside an unquoted field is text, as it
  /// often is in TSV.
  Status start(std::string_view line, char separator) {
    return start(line, separator, Stray::is_text);
  }
  /// Continues a row that is `in_quotes` with its next line. Now a quote that neither opens nor
  /// ends a field makes the row `broken`, since it most likely means that the first line's quote
  /// was a stray one.
  Status resume(std::string_view line);

  /// Like `start`, but treats every quote as text, so that the row is complete.
  void start_unquoted(std::string_view line, char separator) {
    start(line, separator, Stray::all_are_text);
  }

  std::size_t size() const { return fields_.size(); }
  /// An empty field is absent, unless it is quoted. Unless the field `is_in_line`, the text is
  /// valid only until the next call.
  Cell operator[](std::size_t column) const {
    const Field& field = fields_[column];
    if (field.form == Form::absent) return {};
    const std::string_view text(text_.data() + field.begin, field.size);
    return {Cell::Kind::text, field.form == Form::plain ? text : undoubled(text)};
  }
  /// Whether the field's text is a part of the line that `start` was given.
  bool is_in_line(std::size_t column) const {
    return fields_[column].form == Form::plain && text_.data() != joined_.data();
  }
  /// The size without the absent fields at the end.
  std::size_t filled_size() const;

 private:
  /// What to make of a quote that neither opens nor ends a field.
  enum class Stray : std::uint8_t { is_text, breaks_row, all_are_text };
  enum class Form : std::uint8_t { absent, plain, has_doubled_quotes };

  struct Field {
    std::size_t begin;
    std::size_t size;
    Form form;
  };

  Status start(std::string_view line, char separator, Stray stray);
  Status parse(const char* at, Stray stray);
  Status close_field(const char*& at, Stray stray);
  Status add_unquoted(const char*& at, Stray stray);
  void join(std::string_view more);
  bool is_blank(char c) const { return (c == ' ' || c == '\t') && c != separator_; }
  const char* end() const { return text_.data() + text_.size(); }
  const char* skip_blanks(const char* at) const;
  std::size_t offset_of(const char* at) const {
    return static_cast<std::size_t>(at - text_.data());
  }
  std::string_view undoubled(std::string_view text) const;

  /// The first line, or the start of `joined_` if that does not end the row.
  std::string_view text_;
  char separator_ = ',';
  std::vector<Field> fields_;
  /// The quoted field whose end has yet to be found.
  std::optional<Field> open_;
  std::string joined_;
  mutable std::string undoubled_;
};

}  // namespace gtc::monitor
