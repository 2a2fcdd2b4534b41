// Picks a few elements of a collection for a report, in a time that does not depend on its size,
// and writes them as a spec would.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "compiler/model/evaluate.h"

namespace gtc {

using Row = GrowingRows::Row;

/// How many rows of a collection a report may look at. One that is made only once for a
/// conversation can afford to look at them all.
enum class Reach : std::size_t { bounded = 256, whole = std::numeric_limits<std::size_t>::max() };

inline bool is_within(Reach reach, const GrowingRows& rows) {
  return rows.size() <= static_cast<std::size_t>(reach);
}

/// Calls `visit` for the rows within reach. Those of a list are its first, in order. Those of a
/// large set or map are roughly its oldest and its newest.
void for_each_within(Reach reach, const GrowingRows& rows, llvm::function_ref<void(Row)> visit);

/// Keeps the first `most` of the rows: those of a set or a map in ascending order, and those of a
/// list as they are given.
void keep_first(std::size_t most, const GrowingRows& rows, std::vector<Row>& chosen);

/// The type of the items of a packed part, which some collection must read.
FieldType item_type(const Expressions& expressions, PartId part);

/// A value as a spec would write it. A long string is cut.
std::string describe_value(const gt::Value& value, FieldType type);
/// `3`, or `("a", 3)` for several values.
std::string describe_tuple(const std::vector<std::string>& values);
/// The columns by which a row is searched: an element, or the key of a map.
std::string describe_element(const Collection& collection, GrowingRows::Cells row);
/// The value in a row of a map.
std::string describe_mapped(const Collection& map, GrowingRows::Cells row);

/// `[1, 2]`, `{"a": 1}` or `{1, 2, 3, 4, 5, ... (95 more)}`.
std::string describe_collection(const Collection& collection, const GrowingRows& rows);

/// "n = 1, owed = [2, 3]": the variables and the collections that the spec declares.
std::string describe_valuation(const Protocol& protocol, const Valuation& values);

}  // namespace gtc
