// Reads a cell of a record as the value of a field. A JSON value has its type. Plain text has none,
// and so may have several *readings*: `1` is an int, a bool, a string, and an array of any of them.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <optional>
#include <string>
#include <string_view>

#include "compiler/model/protocol.h"
#include "monitor/log/record.h"

namespace gtc::monitor {

using CellReadings = llvm::SmallVector<gt::Value, 3>;

/// The value of a JSON string, number or bool. It is absent for any other cell.
gt::Value typed_value(const Cell& cell);

/// The scalars that a cell can be read as. There is exactly one, unless the cell is plain text. It
/// is an absent value if the cell has no scalar.
CellReadings values_of(const Cell& cell, char separator);

/// The cell's value as `type`, or nothing if it cannot be read as that.
std::optional<gt::Value> value_of(const Cell& cell, char separator, FieldType type);

/// Whether the text is written as a hexadecimal int, such as `0x05`.
bool is_hexadecimal(std::string_view text);

/// The cell as a key without a type. Plain text is an int only if it is written exactly as that int
/// prints, so that different texts are different keys.
gt::Value untyped_key_of(const Cell& cell);

/// Whether an optional field counts as absent. Empty text does, since a program that quotes all its
/// cells has no other way to leave one out.
inline bool is_left_out(const Cell& cell) {
  return cell.is_absent() || (cell.kind == Cell::Kind::text && cell.text.empty());
}

/// What a field may be beside a scalar.
struct FieldForm {
  bool is_untyped_key = false;
  bool may_be_array = false;
};

/// All the readings of a cell, the likeliest first. An absent value is among them only if the cell
/// is left out. An array is given by another that has the same types of items.
CellReadings readings_of(const Cell& cell, char separator, FieldForm form);

/// Whether some reading of the cell matches the pattern.
bool accepts_cell(const FieldPattern& field, const Cell& cell, char separator);

/// Whether the cell has a JSON type that does not match the pattern, but would as plain text.
bool needs_conversion(const FieldPattern& field, const Cell& cell);
/// Advises `--convert` for the value of this name.
std::string conversion_remedy(std::string_view name);

/// Appends the items of a cell that can be read as an array of `type`. See compiler/model/items.h.
void pack_cell(std::string& packed, const Cell& cell, char separator, FieldType type);

/// What a field must be, as in "an int or a string", "1 or 2" or "an array of ints".
std::string describe_accepted(const FieldPattern& field);

/// "`id` of ask must be an int". If the field has a key's value, this names the key.
std::string describe_requirement(const Protocol& protocol, const Message& message,
                                 const FieldPattern& field);

}  // namespace gtc::monitor
