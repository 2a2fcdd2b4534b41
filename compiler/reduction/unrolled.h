// The beginning of a protocol with unbounded recursion, as a bounded protocol.
#pragma once

#include "compiler/model/alphabet.h"

namespace gtc {

/// The recursion is written out some levels deep, and each call beyond those is the message `cut`,
/// which no event matches. Every step of this protocol is one of the original. In a state that does
/// not offer `cut`, the original has no further steps, and can end only if this one can.
struct Unrolled {
  Protocol protocol;
  /// It has the symbols of the original, which must outlive it.
  Alphabet alphabet;
  MessageId cut;
};

/// `protocol` must be contractive. The result can still be unbounded, if the inside of a recursion
/// shares a term with its outside.
Unrolled unroll(const Protocol& protocol, const Alphabet& alphabet);

}  // namespace gtc
