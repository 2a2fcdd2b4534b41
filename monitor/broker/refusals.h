// What a gate remembers of its answers, for a request that comes again.
#pragma once

#include <map>
#include <string>

#include "monitor/broker/stream.h"
#include "monitor/checkpoint/coding.h"

namespace gtc::broker {

/// The latest answers that were not `accepted`. Most are, and take no room.
class Refusals {
 public:
  void add(Sequence sequence, std::string answer);
  /// Nothing is known of the events up to that one.
  void forget_up_to(Sequence sequence);

  bool knows(Sequence sequence) const { return sequence > forgotten_; }
  /// Null for an event that was accepted, if it is known.
  const std::string* find(Sequence sequence) const;

  void save(monitor::Encoder& out) const;
  static Refusals restored(monitor::Decoder& in);

 private:
  std::map<Sequence, std::string> answers_;
  std::size_t bytes_ = 0;
  Sequence forgotten_ = 0;
};

}  // namespace gtc::broker
