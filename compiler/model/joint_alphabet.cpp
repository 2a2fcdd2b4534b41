#include "compiler/model/joint_alphabet.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>

#include "compiler/support/sorted_set.h"

namespace gtc {

JointAlphabet::JointAlphabet(llvm::ArrayRef<Party> parties) {
  std::map<std::string, RoleId> roles;
  for (const Party& party : parties) {
    shares_.push_back({party, static_cast<std::uint32_t>(protocol_.messages.size())});
    add_messages(party.protocol, roles);
  }
  alphabet_ = build_alphabet(protocol_);
  for (Share& share : shares_) divide(share);
  for (std::size_t party = 1; party < shares_.size(); ++party) pair_timeouts(party);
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

void JointAlphabet::divide(Share& share) const {
  const auto& symbols = share.party.alphabet.symbols;
  share.parts = decltype(share.parts)(symbols.size());
  for (const SymbolId joint : alphabet_.symbols.ids()) {
    std::vector<MessageId> own;
    for (const MessageId message : alphabet_.symbols[joint].messages) {
      const std::uint32_t number = index(message) - share.first_message;
      if (number < share.party.protocol.messages.size()) own.push_back(id_at<MessageId>(number));
    }
    share.own.add(std::nullopt);
    if (own.empty()) continue;
    const auto found = std::ranges::lower_bound(symbols, own, {}, &Symbol::messages);
    share.own[joint] = id_at<SymbolId>(static_cast<std::size_t>(found - symbols.begin()));
    share.parts[*share.own[joint]].push_back(joint);
  }
}

JointAlphabet::Timing JointAlphabet::timing(std::size_t party, const Timer& timer) const {
  const auto joint = [&](const std::vector<MessageId>& messages) {
    std::vector<SymbolId> found;
    for (const SymbolId symbol : shares_[party].party.alphabet.symbols_of_any(messages))
      llvm::append_range(found, parts(party, symbol));
    return sorted_set(std::move(found));
  };
  return {joint(timer.starts), joint(timer.answers), timer.duration};
}

/// Identifies the party's timeouts with those of the first party that have the same Timing. Several
/// with the same Timing pair up in the order of their declarations.
void JointAlphabet::pair_timeouts(std::size_t party) {
  const Party& first = shares_.front().party;
  std::multimap<Timing, SymbolId> unpaired;
  for (const Timer& timer : first.protocol.timers) {
    if (timer.timeout)
      unpaired.emplace(timing(0, timer),
                       parts(0, first.alphabet.own_symbol[*timer.timeout].value()).front());
  }
  Share& share = shares_[party];
  for (const Timer& timer : share.party.protocol.timers) {
    const auto [alike, end] = unpaired.equal_range(timing(party, timer));
    if (!timer.timeout || alike == end) continue;
    const SymbolId symbol = share.party.alphabet.own_symbol[*timer.timeout].value();
    share.parts[symbol] = {alike->second};
    share.own[alike->second] = symbol;
    unpaired.erase(alike);
  }
}

}  // namespace gtc
