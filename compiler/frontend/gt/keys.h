// Declares and resolves the keys of a spec.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <set>
#include <string>

#include "compiler/frontend/gt/roles.h"
#include "compiler/frontend/gt/variables.h"

namespace gtc::gt_frontend {

/// The symbol table for keys. It adds each key to the protocol.
class KeyTable {
 public:
  KeyTable(Context& context, const Numbers& numbers, const Roles& roles, const Variables& variables,
           Protocol& protocol)
      : context_(context),
        numbers_(numbers),
        roles_(roles),
        variables_(variables),
        protocol_(protocol) {}

  /// Call it once the constants, roles and variables are declared, since a key can stand where they
  /// do and so must not have the name of one. If a spec that was composed earlier has a key of this
  /// name and type, the two share it.
  void declare(const tree::Key& key, const std::string& description);

  /// The key of this name, or the one that was passed for the `role` parameter of this name.
  std::optional<KeyId> find(std::string_view name) const;
  /// Whether `name` is a key, or a `role` parameter whose argument is unknown.
  bool may_be_key(std::string_view name) const;
  /// Like `find`, but reports an error if there is none. `alternative` goes before the advice to
  /// declare the key.
  std::optional<KeyId> require(const tree::Name& name, const std::string& alternative = "");

  void note_mention(KeyId key) { mentioned_.insert(key); }
  /// Reports each key that no message mentions, unless it is imported.
  void report_unmentioned();

 private:
  struct Declared {
    KeyId id;
    Span span;
  };

  Context& context_;
  const Numbers& numbers_;
  const Roles& roles_;
  const Variables& variables_;
  Protocol& protocol_;
  /// How many keys belong to the specs that were composed before this one.
  std::size_t earlier_ = protocol_.keys.size();
  llvm::StringMap<Declared> by_name_;
  std::set<KeyId> mentioned_;
};

}  // namespace gtc::gt_frontend
