#include "compiler/model/joint_alphabet.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>

#include "compiler/support/sorted_set.h"

namespace gtc {

JointAlphabet::JointAlphabet(llvm::ArrayRef<Party> parties) {
  std::map<std::string, RoleId> roles;
  IdVector<MessageId, const Protocol*> owners;
  for (const Party& party : parties) {
    maps_.push_back({party, static_cast<std::uint32_t>(protocol_.messages.size())});
    add_messages(party.protocol, roles);
    while (owners.size() < protocol_.messages.size()) owners.add(&party.protocol);
  }
  alphabet_ = build_alphabet(protocol_, [&](MessageId message, RoleId role) {
    return std::ranges::count(owners[message]->roles, protocol_.roles[role].name, &Role::name) == 0;
  });
  for (SymbolMap& map : maps_) map_symbols(map);
  for (std::size_t party = 1; party < maps_.size(); ++party) pair_timeouts(party);
}

void JointAlphabet::add_messages(const Protocol& party, std::map<std::string, RoleId>& roles) {
  IdVector<RoleId, RoleId> joint;
  for (const Role& role : party.roles) {
    const auto [entry, is_new] = roles.try_emplace(role.name, id_at<RoleId>(roles.size()));
    if (is_new) protocol_.roles.add(role);
    joint.add(entry->second);
  }
  const std::size_t first = protocol_.messages.size();
  for (Message message : party.messages) {
    if (message.from) message.from = joint[*message.from];
    for (RoleId& role : message.to) role = joint[role];
    for (MessageId& other : message.except) other = id_at<MessageId>(first + index(other));
    message.action = ActionId::none;
    protocol_.messages.add(std::move(message));
  }
}

void JointAlphabet::map_symbols(SymbolMap& map) const {
  const auto& symbols = map.party.alphabet.symbols;
  map.parts = decltype(map.parts)(symbols.size());
  for (const SymbolId joint : alphabet_.symbols.ids()) {
    std::vector<MessageId> own;
    for (const MessageId message : alphabet_.symbols[joint].messages) {
      const std::uint32_t number = index(message) - map.first_message;
      if (number < map.party.protocol.messages.size()) own.push_back(id_at<MessageId>(number));
    }
    map.own.add(std::nullopt);
    if (own.empty()) continue;
    const auto found = std::ranges::lower_bound(symbols, own, {}, &Symbol::messages);
    assert(found != symbols.end() && found->messages == own &&
           "a joint symbol lies within one of the party's own");
    map.own[joint] = id_at<SymbolId>(static_cast<std::size_t>(found - symbols.begin()));
    map.parts[*map.own[joint]].push_back(joint);
  }
}

JointAlphabet::Timing JointAlphabet::timing(std::size_t party, const Timer& timer) const {
  const auto joint = [&](const std::vector<MessageId>& messages) {
    std::vector<SymbolId> found;
    for (const SymbolId symbol : maps_[party].party.alphabet.symbols_of_any(messages))
      llvm::append_range(found, parts(party, symbol));
    return sorted_set(std::move(found));
  };
  return {joint(timer.starts), joint(timer.answers), timer.duration};
}

/// Identifies the party's timeouts with those of the first party that have the same Timing. Several
/// with the same Timing pair up in the order of their declarations.
void JointAlphabet::pair_timeouts(std::size_t party) {
  const Party& first = maps_.front().party;
  std::multimap<Timing, SymbolId> unpaired;
  for (const Timer& timer : first.protocol.timers) {
    if (timer.timeout)
      unpaired.emplace(timing(0, timer),
                       parts(0, first.alphabet.own_symbol[*timer.timeout].value()).front());
  }
  SymbolMap& map = maps_[party];
  for (const Timer& timer : map.party.protocol.timers) {
    const auto [alike, end] = unpaired.equal_range(timing(party, timer));
    if (!timer.timeout || alike == end) continue;
    const SymbolId symbol = map.party.alphabet.own_symbol[*timer.timeout].value();
    map.parts[symbol] = {alike->second};
    map.own[alike->second] = symbol;
    unpaired.erase(alike);
  }
}

}  // namespace gtc
