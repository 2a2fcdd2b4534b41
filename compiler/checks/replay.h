// Helpers for explaining a trace: finding the places in the source that it runs through, and saying
// why a message is locked.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/branches/packed_system.h"

namespace gtc {

/// Returns `explored` rebuilt so that terms which are written alike stay distinct, and so keep
/// their places in the source. Such tables can be exponentially larger. If they exceed the budget,
/// the result has the original tables, and a place may be that of an identical term elsewhere.
std::unique_ptr<PackedSystem> placed_system(const PackedSystem& explored, const Budget& budget);

/// Runs one trace again on a placed_system(). The explorer merges terms that are written alike, so
/// its states cannot say which of them a trace went through. The states of a replay can.
class Replay {
 public:
  Replay(const PackedSystem& explored, const Trace& trace, const Budget& budget);

  const PackedSystem& system() const { return *system_; }

  /// The states that the trace leads to. There is at least one if the protocol allows the trace.
  const std::vector<std::vector<Word>>& states() const { return states_; }

  /// Returns the one of states() that corresponds to `other`, which must be a state of the explored
  /// system that the trace leads to.
  Words state_like(Words other) const;

  /// Whether `state` of this system corresponds to `other` of the explored one.
  bool is_like(Words state, Words other) const {
    return system_->fingerprint(state) == explored_.fingerprint(other);
  }

 private:
  const PackedSystem& explored_;
  std::unique_ptr<PackedSystem> system_;
  std::vector<std::vector<Word>> states_;
};

/// Returns the place of a term that takes an event of `symbol` after `trace`, if there is one.
std::optional<Span> place_of(const PackedSystem& system, const Trace& trace, SymbolId symbol,
                             const Budget& budget);

/// Returns the phrase with which a message about a trace begins: "at the start", "after a, b" or
/// "after 12 events".
std::string moment(const std::vector<std::string>& trace);

/// Whether events of `symbol` match the message of `offer`.
bool matches(const Alphabet& alphabet, const Offer& offer, SymbolId symbol);

/// Explains why `message` is locked in `state`. The first mark is on its timer, if that is not
/// armed. The others are on the constraints that do not hold, and say what each still waits for.
std::vector<Mark> lock_marks(const ConstraintStore& store, Words state, MessageId message);

}  // namespace gtc
