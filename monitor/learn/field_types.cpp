#include "monitor/learn/field_types.h"

#include <array>

#include "monitor/engine/cell_values.h"

namespace gtc::learn {
namespace {

using monitor::Cell;

/// An int comes before a bool, which `0` and `1` in a table could also be.
constexpr std::array narrowest_first{FieldType::integer, FieldType::floating, FieldType::boolean,
                                     FieldType::string};

constexpr unsigned bit_of(FieldType type) { return 1U << static_cast<unsigned>(type); }

/// Those of the `wanted` types that the cell can be read as. It may give others too.
unsigned scalar_types(const Cell& cell, char separator, unsigned wanted) {
  if (cell.kind == Cell::Kind::string) return bit_of(FieldType::string);
  const auto fits = [&](FieldType type) {
    return (wanted & bit_of(type)) != 0 && monitor::value_of(cell, separator, type);
  };
  unsigned types = cell.kind == Cell::Kind::text ? bit_of(FieldType::string) : 0;
  // `35.0` passes for an int, but whoever writes it so has other values too.
  if (cell.text.find_first_of(".,") == std::string_view::npos && fits(FieldType::integer)) {
    types |= bit_of(FieldType::integer) | bit_of(FieldType::floating);
  } else if (fits(FieldType::floating)) {
    types |= bit_of(FieldType::floating);
  }
  return fits(FieldType::boolean) ? types | bit_of(FieldType::boolean) : types;
}

FieldPattern array_of(const std::string& name, FieldType type) {
  return {.name = name, .accepts = {type}, .array = Collection::Kind::list};
}

}  // namespace

void FieldTypes::add(const Cell& cell, char separator) {
  if (monitor::is_left_out(cell)) return;
  ++count_;
  scalars_ &= cell.is_scalar() ? scalar_types(cell, separator, scalars_) : 0;
  if (cell.kind != Cell::Kind::list) arrays_ = 0;
  if (arrays_ == 0) return;
  for (const FieldType type : narrowest_first) {
    if ((arrays_ & bit_of(type)) != 0 &&
        !monitor::accepts_cell(array_of("", type), cell, separator))
      arrays_ &= ~bit_of(type);
  }
}

void FieldTypes::merge(const FieldTypes& other) {
  count_ += other.count_;
  scalars_ &= other.scalars_;
  arrays_ &= other.arrays_;
}

std::optional<FieldPattern> FieldTypes::pattern(const std::string& name,
                                                std::uint64_t events) const {
  for (const FieldType type : narrowest_first) {
    if (((scalars_ | arrays_) & bit_of(type)) == 0) continue;
    FieldPattern found = scalars_ != 0 ? FieldPattern{name, {type}} : array_of(name, type);
    found.is_optional = count_ < events;
    return found;
  }
  return std::nullopt;
}

}  // namespace gtc::learn
