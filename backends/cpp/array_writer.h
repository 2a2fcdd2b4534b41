// Writes constant arrays of records as C++ source, and hashes their contents into a fingerprint.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "compiler/model/alphabet.h"

namespace gtc::cpp {

/// The definitions of some arrays.
struct Arrays {
  std::string text;
  /// A hash of the contents, which a saved state must match. It must come out the same in every
  /// release.
  std::uint64_t fingerprint;
};

class ArrayWriter {
 public:
  explicit ArrayWriter(const Alphabet& alphabet);

  /// Defines an array. `write(item)` gives an item's text, using `number` or `flag` for each
  /// member. C++ has no empty arrays, so an array without items gets a blank one. Throws TooLarge
  /// past `max_table_bytes`.
  template <class Items, class Write>
  void array(std::string_view type, std::string_view name, const Items& items, Write write) {
    constexpr std::size_t per_line = 6;
    open(type, name, items.size(), sizeof(items.front()));
    for (std::size_t i = 0; i < items.size(); ++i)
      out_ << (i % per_line == 0 ? "\n    " : " ") << write(items[i]) << ',';
    out_ << (items.empty() ? "{}};\n" : "\n};\n");
  }

  template <class Items>
  void numbers(std::string_view type, std::string_view name, const Items& items) {
    array(type, name, items, [&](std::uint64_t each) { return number(each); });
  }

  /// These return the text of a value, and add the value to the fingerprint.
  std::string number(std::uint64_t value);
  std::string flag(bool value);
  /// The text of a number that follows from the others, and so is left out of the fingerprint.
  static std::string derived(std::uint64_t value);

  /// The text of a record. It takes a braced list because C++ evaluates that in order, which keeps
  /// the fingerprint the same under every compiler.
  static std::string record(std::initializer_list<std::string> members);

  /// Appends `last`, which is not hashed, and returns everything that was written.
  Arrays finish(std::string_view last) &&;

 private:
  void open(std::string_view type, std::string_view name, std::size_t count,
            std::size_t item_bytes);
  void hash(std::uint64_t value);

  std::string text_;
  llvm::raw_string_ostream out_{text_};
  std::string hashed_bytes_;
  llvm::raw_string_ostream hashed_{hashed_bytes_};
};

}  // namespace gtc::cpp
