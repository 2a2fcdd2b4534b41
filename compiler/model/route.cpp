#include "compiler/model/route.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>

#include "compiler/support/diagnostic.h"
#include "compiler/support/text.h"

namespace gtc {

llvm::SmallVector<RoleId, 2> Route::roles() const {
  llvm::SmallVector<RoleId, 2> all{from.value()};
  llvm::append_range(all, to);
  return all;
}

Route route_of(const Protocol& protocol, const Symbol& symbol) {
  Route route;
  for (const MessageId id : symbol.messages) {
    const Message& message = protocol.messages[id];
    if (message.from) route.from = message.from;
    if (!message.to.empty()) route.to.assign(message.to.begin(), message.to.end());
  }
  return route;
}

bool has_two_parties(const Protocol& protocol) {
  return protocol.roles.size() == 2 &&
         std::ranges::count(protocol.keys, Key::Type::role, &Key::type) == 0;
}

Route implied_route_of(const Protocol& protocol, const Symbol& symbol) {
  Route route = route_of(protocol, symbol);
  if (!has_two_parties(protocol)) return route;
  const auto other = [](RoleId role) { return id_at<RoleId>(1 - index(role)); };
  if (route.from && route.to.empty()) route.to = {other(*route.from)};
  if (!route.from && route.to.size() == 1) route.from = other(route.to.front());
  return route;
}

bool names_both_ends(const Protocol& protocol, const Symbol& symbol) {
  const Route route = route_of(protocol, symbol);
  const auto has_key = [&](EventPart::Kind place) {
    return llvm::any_of(symbol.messages,
                        [&](MessageId id) { return role_key(protocol.messages[id], place); });
  };
  return (route.from || has_key(EventPart::Kind::sender)) &&
         (!route.to.empty() || has_key(EventPart::Kind::receiver));
}

void name_by_routes(Protocol& protocol) {
  std::map<std::string, std::size_t> uses;
  for (const Message& message : protocol.messages) ++uses[message.name];
  const auto name = [&](RoleId role) { return protocol.roles[role].name; };
  for (Message& message : protocol.messages) {
    if (uses[message.name] > 1)
      message.name += concat(" from ", name(message.from.value()), " to ",
                             llvm::join(llvm::map_range(message.to, name), ", "));
  }
}

RoleId role_named(const Protocol& protocol, std::string_view name) {
  std::vector<std::string> names;
  for (const RoleId role : protocol.roles.ids()) {
    if (protocol.roles[role].name == name) return role;
    names.push_back(protocol.roles[role].name);
  }
  for (const Key& key : protocol.keys) {
    if (key.type == Key::Type::role && key.name == name.substr(0, name.find('#')))
      throw Failure(
          Code::unsupported,
          concat(key.name, " is a key that stands for many agents, and a view is of one role"),
          {{key.span}},
          concat("for one agent's view, write the spec with a family, such as `roles ", key.name,
                 "[3];`"));
  }
  Diagnostic error{.code = Code::usage,
                   .message = concat("the spec has no role named ", ticked(name)),
                   .help = "declare the roles, and give each message a `from` and a `to`"};
  if (!names.empty()) {
    error.marks = {{protocol.roles.begin()->span, "its roles start here"}};
    error.help = suggest(name, names, "it has " + abridged(names, 12));
  }
  throw Failure(std::move(error));
}

}  // namespace gtc
