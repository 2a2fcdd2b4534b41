#include "backends/cpp/data/capacities.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "compiler/model/lowering.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

/// `name`, and the keys that share its branches: in `each a, b`, either name sizes the pairs.
std::vector<std::string> names_for_capacity(const Protocol& protocol, const std::string& name) {
  std::vector<std::string> names{name};
  if (!protocol.lowering) return names;
  const auto& eaches = protocol.lowering->eaches;
  for (const LoweredEach& each : eaches) {
    if (protocol.expressions[each.map].capacity_name != name) continue;
    const std::size_t inherited = each.outer ? eaches[*each.outer].keys.size() : 0;
    for (const KeyId key : llvm::drop_begin(each.keys, inherited))
      names.push_back(protocol.keys[key].name);
  }
  return names;
}

}  // namespace

const std::string& capacity_name(const Collection& collection) {
  return collection.is_declared() ? collection.name : collection.capacity_name;
}

void Capacities::set(const std::string& argument) {
  const std::size_t sign = argument.rfind('=');
  const bool is_named = sign != std::string::npos;
  const std::string digits = argument.substr(is_named ? sign + 1 : 0);
  std::size_t size = 0;
  if (sign == 0 || llvm::StringRef(digits).getAsInteger(10, size) ||
      digits != std::to_string(size)) {
    throw Failure(Code::usage, concat("`--capacity` takes N or NAME=N, not ", ticked(argument)),
                  "write `--capacity 200` for every key and collection, or `--capacity id=200`");
  }
  if (size < 1 || size > max_capacity) {
    throw Failure(
        Code::usage,
        concat("a capacity is from 1 to ", with_commas(max_capacity), ", not ", with_commas(size)),
        "choose a number in that range, or use `--engine lazy`, whose monitors grow");
  }
  (is_named ? named[argument.substr(0, sign)] : rows) = size;
}

void Capacities::check_names(const Protocol& protocol) const {
  std::vector<std::string> known = texts_of(protocol.keys, &Key::name);
  for (const CollectionId id : protocol.expressions.collections()) {
    if (protocol.expressions[id].is_declared()) known.push_back(protocol.expressions[id].name);
  }
  for (const auto& [name, size] : named) {
    if (llvm::is_contained(known, name)) continue;
    throw Failure(
        Code::usage,
        concat("`--capacity` names ", ticked(name), ", which is no key or collection of this spec"),
        suggest(name, known,
                known.empty() ? "the spec has none, so leave the option out"
                              : "it has " + abridged(texts_of(known, ticked), 12)));
  }
}

std::size_t Capacities::rows_of(const Protocol& protocol, CollectionId id) const {
  for (const std::string& name :
       names_for_capacity(protocol, capacity_name(protocol.expressions[id]))) {
    if (const auto found = named.find(name); found != named.end()) return found->second;
  }
  return rows;
}

}  // namespace gtc::cpp
