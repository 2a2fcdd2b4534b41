#include "compiler/model/items.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <charconv>
#include <utility>

#include "compiler/model/evaluate.h"

// An item is a letter for its type, a number and a colon: `b1:`, `i-7:` or `f0.5:`. The number of a
// string is its length, and its bytes follow: `s5:north`.

namespace gtc {
namespace {

template <class Number>
void pack_head(std::string& packed, char letter, Number number) {
  std::array<char, 32> digits{};
  packed += letter;
  packed.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  packed += ':';
}

/// Takes a letter, a number and a colon off `packed`, unless it starts otherwise.
template <class Number>
bool take_head(std::string_view& packed, char letter, Number& number) {
  if (packed.front() != letter) return false;
  const auto [end, error] = std::from_chars(packed.begin() + 1, packed.end(), number);
  if (error != std::errc() || end == packed.end() || *end != ':') return false;
  packed = {end + 1, packed.end()};
  return true;
}

gt::Value part_of_field(const EventPart& part, const gt::Value& field, PackedParts& packed) {
  using Type = gt::Value::Type;
  if (part.kind == EventPart::Kind::has_field) return field.type() != Type::absent;
  if (part.kind == EventPart::Kind::has_integer) return field.type() == Type::integer;
  if (part.kind == EventPart::Kind::field)
    return is_of_type(field, part.type) ? field : gt::Value();
  std::string& items = packed.emplace_front();
  for (std::size_t at = 0; at < field.size(); ++at) pack_item(items, field.item(at));
  return items;
}

}  // namespace

void pack_item(std::string& packed, const gt::Value& item) {
  using Type = gt::Value::Type;
  if (item.type() == Type::boolean || item.type() == Type::integer) {
    pack_head(packed, item.type() == Type::boolean ? 'b' : 'i', item.integer());
  } else if (item.type() == Type::floating) {
    pack_head(packed, 'f', item.floating());
  } else {
    pack_head(packed, 's', item.string().size());
    packed += item.string();
  }
}

std::string pack_items(llvm::ArrayRef<Literal> items) {
  std::string packed;
  for (const Literal& item : items) pack_item(packed, to_value(item));
  return packed;
}

std::string pack_receivers(llvm::ArrayRef<std::string_view> names) {
  llvm::SmallVector<std::string_view> sorted(names.begin(), names.end());
  std::ranges::sort(sorted);
  std::string packed;
  for (std::string_view last; const std::string_view name : sorted) {
    if (name != std::exchange(last, name)) pack_item(packed, name);
  }
  return packed;
}

gt::Value take_item(std::string_view& packed) {
  assert(!packed.empty() && "there is an item to take");
  std::int64_t integer = 0;
  double floating = 0;
  if (take_head(packed, 'i', integer)) return integer;
  if (take_head(packed, 'b', integer)) return integer != 0;
  if (take_head(packed, 'f', floating)) return floating;
  std::size_t size = 0;
  if (!take_head(packed, 's', size)) size = packed.size();
  const std::string_view text = packed.substr(0, size);
  packed.remove_prefix(text.size());
  return text;
}

Values unpack_items(std::string_view packed) {
  Values items;
  while (!packed.empty()) items.push_back(take_item(packed));
  return items;
}

Literals unpack_literals(std::string_view packed) {
  Literals items;
  for (const gt::Value& item : unpack_items(packed)) {
    // The types of a Value are those of FieldType, after `absent`.
    items.push_back(to_literal(item, static_cast<FieldType>(static_cast<int>(item.type()) - 1)));
  }
  return items;
}

Values parts_of(const Expressions& expressions, const gt::Event& event, std::uint32_t symbol,
                PackedParts& packed) {
  Values parts;
  for (const PartId id : expressions.parts()) {
    const EventPart& part = expressions[id];
    if (part.kind == EventPart::Kind::sender) {
      parts.emplace_back(event.from);
    } else if (part.kind == EventPart::Kind::receiver) {
      parts.emplace_back(gt::detail::only_receiver(event));
    } else if (part.kind == EventPart::Kind::symbol) {
      parts.emplace_back(symbol);
    } else if (part.kind == EventPart::Kind::clock) {
      parts.emplace_back();
    } else if (part.kind == EventPart::Kind::receivers) {
      llvm::SmallVector<std::string_view> names{event.to};
      llvm::append_range(names, event.receivers);
      parts.emplace_back(packed.emplace_front(pack_receivers(names)));
    } else {
      parts.push_back(part_of_field(part, gt::detail::field_value(event, part.name), packed));
    }
  }
  return parts;
}

}  // namespace gtc
