// The reference for types without constraints: their steps, and which kinds of recursion are
// rejected.
#pragma once

#include <set>
#include <utility>
#include <vector>

#include "tests/reference/spec.h"

namespace reference {

class Types {
 public:
  explicit Types(const Spec& spec);

  /// Whether every recursive call comes after an event.
  bool is_contractive() const;
  /// Whether every recursive call is a tail call.
  bool is_bounded() const;
  std::set<Index> reached_messages() const;

  /// Whether the type can stop without taking an event.
  bool is_empty(const Type& type) const;
  /// Each message that `type` can take, and what it becomes. The spec must be contractive.
  std::vector<std::pair<Index, Type>> steps(const Type& type) const;

 private:
  /// A definition that a type calls, and how.
  struct Call {
    Index callee;
    bool is_guarded;
    bool is_tail;

    auto operator<=>(const Call&) const = default;
  };

  void add_calls(const Type& type, Call context, std::set<Call>& calls) const;
  std::set<Call> calls_from(Index definition) const;
  std::set<Index> reached_definitions() const;

  std::vector<Type> bodies_;
  std::vector<bool> empty_;
};

}  // namespace reference
