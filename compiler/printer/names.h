// Making names that the .gt language accepts, from labels and from the names of other notations.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <string>
#include <string_view>

namespace gtc {

/// Whether `text` is an identifier that is not reserved.
bool is_name(std::string_view text);
/// The same, but it may end in indices, as the member of a family does: `bid[1]`.
bool is_member_name(std::string_view text);

/// The ASCII words of `text`, joined by `_`: "send invoice" gives `send_invoice`. The result starts
/// with `prefix` if it would not be a name otherwise.
std::string name_from(std::string_view text, std::string_view prefix = "m");
/// The same in the style of a definition: "send invoice" gives `SendInvoice`.
std::string type_name_from(std::string_view text);

/// A set of names that are in use.
class Names {
 public:
  /// Marks a name as used, and with it the name of its family. Returns false if it was already.
  bool reserve(std::string_view name);
  /// Reserves `wanted`, or else the first of `wanted_2`, `wanted_3` and so on that is free.
  std::string unique(const std::string& wanted);

 private:
  /// For each name, the last number that `unique` has added to it.
  llvm::StringMap<std::size_t> used_;
};

}  // namespace gtc
