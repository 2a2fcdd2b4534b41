// One alphabet for several protocols, so that their automata can run side by side on the same
// events, whatever each protocol calls its messages.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <map>
#include <optional>
#include <vector>

#include "compiler/model/alphabet.h"

namespace gtc {

/// The alphabet of the messages of several protocols, the *parties*, taken together. Each joint
/// symbol lies within at most one symbol of each party. A party's timeout shares a symbol with one
/// of the first party's if the same events arm both for the same duration. The constructor throws
/// TooLarge as `build_alphabet` does.
class JointAlphabet {
 public:
  struct Party {
    const Protocol& protocol;
    const Alphabet& alphabet;
  };

  explicit JointAlphabet(llvm::ArrayRef<Party> parties);
  JointAlphabet(const JointAlphabet&) = delete;
  JointAlphabet& operator=(const JointAlphabet&) = delete;
  ~JointAlphabet() = default;

  /// A protocol that has only the roles and messages of all the parties. Those of the first party
  /// keep their ids.
  const Protocol& protocol() const { return protocol_; }
  const Alphabet& alphabet() const { return alphabet_; }

  /// The party's symbol that contains `joint`, if the party has one.
  std::optional<SymbolId> own(std::size_t party, SymbolId joint) const {
    return maps_[party].own[joint];
  }
  /// The joint symbols into which the party's symbol `own` is split.
  llvm::ArrayRef<SymbolId> parts(std::size_t party, SymbolId own) const {
    return maps_[party].parts[own];
  }

  /// A timer in terms of joint symbols, so that timers of different parties can be compared.
  struct Timing {
    std::vector<SymbolId> starts;
    std::vector<SymbolId> answers;
    Duration duration;

    auto operator<=>(const Timing&) const = default;
  };
  Timing timing(std::size_t party, const Timer& timer) const;

 private:
  /// The map between one party's symbols and the joint symbols, in both directions.
  struct SymbolMap {
    Party party;
    std::uint32_t first_message;
    IdVector<SymbolId, std::optional<SymbolId>> own = {};
    IdVector<SymbolId, llvm::SmallVector<SymbolId, 1>> parts = {};
  };

  void add_messages(const Protocol& party, std::map<std::string, RoleId>& roles);
  void map_symbols(SymbolMap& map) const;
  void pair_timeouts(std::size_t party);

  Protocol protocol_;
  Alphabet alphabet_;
  std::vector<SymbolMap> maps_;
};

/// `build_alphabet` for the messages of several specs. `is_foreign` tells whether a message's own
/// spec lacks a role, which its role keys then take as they take any other agent.
Alphabet build_alphabet(const Protocol& protocol,
                        llvm::function_ref<bool(MessageId, RoleId)> is_foreign);

}  // namespace gtc
