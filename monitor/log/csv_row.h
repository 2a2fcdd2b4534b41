// Splits one row of CSV or TSV into fields. This is the only user of libcsv.
#pragma once

#include <csv.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/log/record.h"

namespace gtc::monitor {

/// A row that is parsed one line at a time, so that the caller can go back if a quote is never
/// closed.
class CsvRow {
 public:
  enum class Status : std::uint8_t { complete, in_quotes, broken };

  CsvRow();
  CsvRow(const CsvRow&) = delete;
  CsvRow& operator=(const CsvRow&) = delete;
  ~CsvRow();

  /// Starts a new row with its first line. A quote inside an unquoted field is text, as it often is
  /// in TSV.
  Status start(std::string_view line, char separator);
  /// Continues a row that is `in_quotes` with its next line. Now a quote inside an unquoted field
  /// makes the row `broken`, since it most likely means that the first line's quote was a stray
  /// one.
  Status resume(std::string_view line);

  /// Like `start`, but treats every quote as text. Returns whether the row is complete.
  bool start_unquoted(std::string_view line, char separator);

  std::size_t size() const { return fields_.size(); }
  /// An empty field is absent, unless it is quoted.
  Cell operator[](std::size_t column) const;
  /// The size without the absent fields at the end.
  std::size_t filled_size() const;

 private:
  struct Field {
    std::size_t begin;
    std::size_t size;
    bool is_absent;
  };

  Status parse(std::string_view line);

  csv_parser parser_{};
  std::string text_;
  std::vector<Field> fields_;
  bool is_complete_ = false;
};

}  // namespace gtc::monitor
