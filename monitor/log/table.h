// Reads CSV and TSV logs: it finds the header and the separator, and then reads the rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "monitor/log/log.h"

namespace gtc::monitor {

inline constexpr std::string_view separators = ",;\t|";

/// The header must be among this many first lines. A title, or the end of a truncated record, may
/// come before it.
inline constexpr std::size_t most_opening_lines = 20;

/// Whether `line` is a header: it names the label's column, or any wanted column if the label does
/// not come from one. The line must lie in the window of an Input.
bool is_header(std::string_view line, const Mapping& mapping);

/// How to read quotes in a tab-separated table. A pair on different lines could enclose a field
/// with line breaks, or could be plain text in separate rows. With any other separator, quotes
/// always enclose a field.
enum class Quotes : std::uint8_t { unknown, enclose, are_text };

/// Reads all the rows. Throws Failure, listing the columns, if a required one is missing.
void read_table(Log& log, Quotes quotes);

}  // namespace gtc::monitor
