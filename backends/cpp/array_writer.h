// Constant arrays of records as C++ source, and a hash of what is in them.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "compiler/model/alphabet.h"

namespace gtc::cpp {

struct Arrays {
  std::string text;
  /// What ties a saved state to these arrays. It must come out the same in every release.
  std::uint64_t fingerprint;
};

class ArrayWriter {
 public:
  explicit ArrayWriter(const Alphabet& alphabet);

  /// `write(item)` calls `number` or `flag` for each member. C++ has no empty arrays, so one
  /// without items gets a spare. Throws TooLarge past `max_table_bytes`.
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

  std::string number(std::uint64_t value);
  std::string flag(bool value);
  /// A number that follows from the others, and so is no part of the fingerprint.
  static std::string derived(std::uint64_t value);

  /// A braced list, which C++ evaluates in order.
  static std::string record(std::initializer_list<std::string> members);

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
