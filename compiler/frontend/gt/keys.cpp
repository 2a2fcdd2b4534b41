#include "compiler/frontend/gt/keys.h"

#include <algorithm>

#include "compiler/support/text.h"

namespace gtc::gt_frontend {

void KeyTable::declare(const tree::Key& key, const std::string& description) {
  const auto [span, name] = key.name;
  const char* other = nullptr;
  if (numbers_.is_known(name) || name == "true" || name == "false") other = "constant";
  if (roles_.is_known(name)) other = "role";
  if (variables_.is_known(name)) other = "variable";
  if (other != nullptr) {
    context_.report(Code::duplicate, concat(ticked(name), " is a ", other, " already"), span,
                    concat("rename the key or the ", other,
                           "; a field of any name can have a key, as in `(id = request)`"));
  }
  if (const auto first = by_name_.find(name); first != by_name_.end()) {
    context_.report_duplicate(
        concat("the key ", ticked(name), " is declared twice"), first->second.span, span,
        "remove one of them; an import shares its keys with the file that imports it");
    return;
  }
  std::optional<KeyId> id;
  for (const KeyId each : IdRange<KeyId>(earlier_)) {
    if (protocol_.keys[each].name == name && protocol_.keys[each].type == key.type) id = each;
  }
  if (!id) id = protocol_.keys.add({std::string(name), span, key.type, description});
  by_name_[name] = {*id, span};
}

std::optional<KeyId> KeyTable::find(std::string_view name) const {
  if (by_name_.empty()) return std::nullopt;
  if (const std::optional<RoleGroup>* parameter = context_.bound<RoleGroup>(name))
    return *parameter ? (*parameter)->key : std::nullopt;
  const auto entry = by_name_.find(name);
  return entry != by_name_.end() ? std::optional(entry->second.id) : std::nullopt;
}

bool KeyTable::may_be_key(std::string_view name) const {
  const std::optional<RoleGroup>* parameter = context_.bound<RoleGroup>(name);
  return (parameter != nullptr && !*parameter) || find(name);
}

std::optional<KeyId> KeyTable::require(const tree::Name& name, const std::string& alternative) {
  if (may_be_key(name.text)) return find(name.text);
  context_.report_undefined("key", name.text, name.span, [&] {
    if (roles_.is_known(name.text)) {
      return concat(name.text,
                    " is a role that is known in advance; for agents that are not, declare "
                    "a key, as in `key worker: role;`");
    }
    std::vector<std::string> names = texts_of(by_name_.keys(), &llvm::StringRef::str);
    std::ranges::sort(names);
    return suggest(name.text, names,
                   concat(alternative, "declare it: ", ticked(concat("key ", name.text, ";"))));
  });
  return std::nullopt;
}

void KeyTable::report_unmentioned() {
  for (const auto& entry : by_name_) {
    const auto [id, span] = entry.second;
    if (mentioned_.contains(id) || context_.is_imported(span)) continue;
    const Key& key = protocol_.keys[id];
    context_.report(Code::invalid, concat("no message mentions the key ", ticked(key.name)), span,
                    key.type == Key::Type::role
                        ? concat("name it after a `from` or a `to`, as in `message m from ",
                                 key.name, ";`, or remove it")
                        : concat("list it as a field without a type, as in `message m(", key.name,
                                 ");`, or remove it"));
  }
}

}  // namespace gtc::gt_frontend
