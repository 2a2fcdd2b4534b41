// Packs the items of an array, or the receivers of an event, into the string that is the value of
// an `items` or a `receivers` EventPart. So every part is one scalar, whatever it stands for.
//
// No items are the empty string, and equal lists are equal strings. The items keep their order and
// their repeats, since one message may read a field as a list and another as a set.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <forward_list>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/model/expressions.h"
#include "runtime/gt/event.hpp"

namespace gtc {

/// Appends a bool, an int, a float or a string.
void pack_item(std::string& packed, const gt::Value& item);
std::string pack_items(llvm::ArrayRef<Literal> items);
/// Packs the names in ascending order, each once, and leaves out empty ones.
std::string pack_receivers(llvm::ArrayRef<std::string_view> names);

/// Takes the first item off `packed`, which must not be empty. A string points into `packed`, and a
/// whole float comes back as an int, as in any gt::Value. Text that was not made by packing counts
/// as one string.
gt::Value take_item(std::string_view& packed);
llvm::SmallVector<gt::Value, 4> unpack_items(std::string_view packed);
/// Like `unpack_items`, but the items own their strings.
std::vector<Literal> unpack_literals(std::string_view packed);

inline bool is_packed(const EventPart& part) {
  return part.kind == EventPart::Kind::items || part.kind == EventPart::Kind::receivers;
}

/// Owns the strings of packed parts, and never moves them.
using PackedParts = std::forward_list<std::string>;

/// The value of each EventPart in an event of the symbol with this number. The values point into
/// the event and into `packed`. The clocks are left for the caller to set.
llvm::SmallVector<gt::Value, 4> parts_of(const Expressions& expressions, const gt::Event& event,
                                         std::uint32_t symbol, PackedParts& packed);

}  // namespace gtc
