// One row of CSV or TSV. This is the only user of libcsv.
#pragma once

#include <csv.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/log/record.h"

namespace gtc::monitor {

/// Takes a line at a time, so that its caller can go back if a quote is never closed.
class CsvRow {
 public:
  enum class Status : std::uint8_t { complete, in_quotes, broken };

  CsvRow();
  CsvRow(const CsvRow&) = delete;
  CsvRow& operator=(const CsvRow&) = delete;
  ~CsvRow();

  /// Here a quote inside an unquoted field is text, as it often is in TSV.
  Status start(std::string_view line, char separator);
  /// Here it is a fault, since it most likely means that the first line's quote was astray.
  Status resume(std::string_view line);

  /// Here every quote is text. Returns whether that gives a row.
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
