// Approximates a protocol with unbounded recursion by a bounded one, so that its first levels can
// be searched for faults.
#pragma once

#include "compiler/model/alphabet.h"

namespace gtc {

/// A protocol whose recursion is written out some levels deep. Each call beyond those levels is
/// replaced by the message `cut`, which no event matches.
///
/// Every step of this protocol is a step of the original. A state that does not offer `cut` is
/// exact: the original has no further steps there, and can end only if this protocol can.
struct Unrolled {
  Protocol protocol;
  /// The original's alphabet, with an entry for `cut`. The original must outlive it.
  Alphabet alphabet;
  MessageId cut;
};

/// Unrolls `protocol`, which must be contractive. The result can still be unbounded if a term is
/// shared between the inside and the outside of a recursion, so the caller must check it.
Unrolled unroll(const Protocol& protocol, const Alphabet& alphabet);

}  // namespace gtc
