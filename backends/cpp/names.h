// C++ names for the things in a spec. Users' programs depend on these, so the rules never change.
#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc::cpp {

/// One distinct identifier for each of `wanted`, none of them in `taken`. A name that is a usable
/// identifier stays as it is. In the others, `u00e9` replaces `é`, `minus_` the sign of an index,
/// and `_` any other characters between two words. Then `_` is appended until the name is free and
/// is no keyword or standard macro.
std::vector<std::string> identifiers(std::span<const std::string> wanted,
                                     std::initializer_list<std::string_view> taken = {});

/// The names that a protocol puts into its namespace.
struct ScopeNames {
  explicit ScopeNames(const Protocol& protocol);

  /// The name of the struct of each message that has fields, in order.
  std::vector<std::string> structs;
  /// The name of the function of each family.
  std::vector<std::string> families;
};

/// A protocol's name in snake_case, with a trailing `_` if a global namespace cannot be so named.
std::string default_namespace(std::string_view protocol_name);

/// Whether `name` is one or more usable identifiers, joined by `::`.
bool is_valid_namespace(std::string_view name);

/// Whether a header has a struct for the message: it has fields or keys, and is no timeout.
bool has_struct(const Message& message);

}  // namespace gtc::cpp
