// One alphabet for several protocols, so that their events meet by what they are.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <map>
#include <optional>
#include <vector>

#include "compiler/model/alphabet.h"

namespace gtc {

/// Each of its symbols lies within at most one symbol of each party. Two timeouts are the same
/// symbol if the same events arm them for the same time. Throws TooLarge as `build_alphabet` does.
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

  /// It has just the roles and the messages of all the parties. The first one's keep their ids.
  const Protocol& protocol() const { return protocol_; }
  const Alphabet& alphabet() const { return alphabet_; }

  std::optional<SymbolId> own(std::size_t party, SymbolId joint) const {
    return shares_[party].own[joint];
  }
  /// The joint symbols into which one of a party's own falls.
  llvm::ArrayRef<SymbolId> parts(std::size_t party, SymbolId own) const {
    return shares_[party].parts[own];
  }

  /// What arms a party's timer, what answers it, and when it is due.
  struct Timing {
    std::vector<SymbolId> starts;
    std::vector<SymbolId> answers;
    Duration duration;

    auto operator<=>(const Timing&) const = default;
  };
  Timing timing(std::size_t party, const Timer& timer) const;

 private:
  struct Share {
    Party party;
    std::uint32_t first_message;
    IdVector<SymbolId, std::optional<SymbolId>> own = {};
    IdVector<SymbolId, llvm::SmallVector<SymbolId, 1>> parts = {};
  };

  void add_messages(const Protocol& party, std::map<std::string, RoleId>& roles);
  void divide(Share& share) const;
  void pair_timeouts(std::size_t party);

  Protocol protocol_;
  Alphabet alphabet_;
  std::vector<Share> shares_;
};

}  // namespace gtc
