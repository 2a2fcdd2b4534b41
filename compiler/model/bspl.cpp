#include "compiler/model/bspl.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc::bspl {

const char* name(Adornment adornment) {
  constexpr std::array names{"in", "out", "nil", "any"};
  return names.at(static_cast<std::size_t>(adornment));
}

const Use* Schema::find(ParameterId parameter) const {
  const auto found = std::ranges::find(uses, parameter, &Use::parameter);
  return found == uses.end() ? nullptr : &*found;
}

bool Schema::carries(ParameterId parameter) const {
  const Use* use = find(parameter);
  return use != nullptr && use->is_carried();
}

bool Protocol::is_alias(ParameterId id) const {
  const std::vector<ParameterId>& map = parameters[id].map;
  return !map.empty() &&
         llvm::all_of(map, [&](ParameterId each) { return parameters[each].is_key; });
}

bool Protocol::is_fresh(ParameterId id) const {
  return parameters[id].is_key && !parameters[id].is_key_subrole() && !is_alias(id);
}

std::optional<ParameterId> Protocol::set_needed(const Schema& schema, const Use& use) const {
  const std::optional<ParameterId> set = parameters[use.parameter].superrole;
  if (!set || use.adornment == Adornment::in || schema.carries(*set)) return std::nullopt;
  const bool is_party =
      use.parameter == schema.sender || llvm::is_contained(schema.receivers, use.parameter);
  return is_party ? set : std::nullopt;
}

std::string names_of(const Protocol& protocol, llvm::ArrayRef<ParameterId> parameters) {
  constexpr std::size_t most = 12;
  std::vector<std::string> names;
  for (const ParameterId each : parameters) names.push_back(protocol.parameters[each].name);
  return names.size() > most ? abridged(names, most) : listed(names, "and");
}

std::string signature(const Protocol& protocol, const Schema& schema) {
  const auto text = [&](const Use& use) {
    return concat(name(use.adornment), " ", protocol.parameters[use.parameter].name);
  };
  return concat(schema.name, "[", llvm::join(llvm::map_range(schema.payload(), text), ", "), "]");
}

std::string route(const Protocol& protocol, const Schema& schema, std::string_view arrow) {
  const auto text = [&](ParameterId role) { return protocol.parameters[role].name; };
  return concat(text(schema.sender), " ", arrow, " ",
                llvm::join(llvm::map_range(schema.receivers, text), ", "));
}

ParameterId role_named(const Protocol& protocol, std::string_view name) {
  std::vector<std::string> names;
  for (const ParameterId id : protocol.parameters.ids()) {
    if (!protocol.parameters[id].is_role) continue;
    if (protocol.parameters[id].name == name) return id;
    names.push_back(protocol.parameters[id].name);
  }
  throw Failure(Code::usage, concat(protocol.name, " has no role ", ticked(name)),
                "its roles are " + abridged(names, 20));
}

}  // namespace gtc::bspl
