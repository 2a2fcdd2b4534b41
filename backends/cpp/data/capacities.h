// How much a table monitor has room for: the options `--string-capacity` and `--capacity`.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "compiler/model/protocol.h"
#include "compiler/support/limits.h"

namespace gtc::cpp {

inline constexpr std::size_t default_capacity = 64;
inline constexpr std::size_t max_capacity = 100'000;
/// The bytes of all the collections of one table monitor. `reset`, `save` and `restore` need about
/// as many on the stack.
inline constexpr std::size_t max_collection_bytes = 4 * mebibyte;

struct Capacities {
  /// The bytes of each string.
  std::size_t string = default_string_capacity;
  /// The branches of each `each` and the elements of each collection, except those in `named`.
  std::size_t rows = default_capacity;
  std::map<std::string, std::size_t> named = {};

  /// Takes the argument of one `--capacity`, which is `N` or `NAME=N`. Throws Failure if it is not.
  void set(const std::string& argument);
  /// Throws Failure if a name is neither a key nor a declared collection.
  void check_names(const Protocol& protocol) const;
  /// The rows of a collection that belongs to the conversation.
  std::size_t rows_of(const Protocol& protocol, CollectionId id) const;
};

/// The name by which `--capacity` sizes a collection.
const std::string& capacity_name(const Collection& collection);

}  // namespace gtc::cpp
