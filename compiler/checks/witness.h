// From a trace back to the places in the source that it runs through.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/branches/packed_system.h"

namespace gtc {

/// The same system, in which every term keeps its place. Such tables can be exponentially larger
/// than those explored, and then a like term's place has to do.
std::unique_ptr<PackedSystem> placed_system(const PackedSystem& explored, const Budget& budget);

/// The explorer's states have forgotten which of several like terms they came through. A replay
/// runs one trace again, on tables in which every term keeps its place.
class Replay {
 public:
  Replay(const PackedSystem& explored, const Trace& trace, const Budget& budget);

  const PackedSystem& system() const { return *system_; }

  /// Those that the trace leads to: at least one, if it is allowed.
  const std::vector<std::vector<Word>>& states() const { return states_; }

  /// The one among them that is written like `other` of the explored system.
  Words state_like(Words other) const;

  /// Whether `state` of this system is written like `other` of the explored one.
  bool is_like(Words state, Words other) const {
    return system_->fingerprint(state) == explored_.fingerprint(other);
  }

 private:
  const PackedSystem& explored_;
  std::unique_ptr<PackedSystem> system_;
  std::vector<std::vector<Word>> states_;
};

/// Where in the type an event of `symbol` is taken after `trace`.
std::optional<Span> place_of(const PackedSystem& system, const Trace& trace, SymbolId symbol,
                             const Budget& budget);

/// "at the start", "after a, b" or "after 12 events": how a message about a trace begins.
std::string moment(const std::vector<std::string>& trace);

/// Whether events of `symbol` match the message of `offer`.
bool matches(const Alphabet& alphabet, const Offer& offer, SymbolId symbol);

/// Why `message` is locked in `state`: a mark on each condition that does not hold, which says what
/// is missing from it; and first one on its timer, if that is not armed.
std::vector<Mark> lock_marks(const ConstraintStore& store, Words state, MessageId message);

}  // namespace gtc
