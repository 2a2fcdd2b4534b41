// What a gate remembers of its answers, for a request that comes again.
#pragma once

#include <map>
#include <string>

#include "monitor/broker/stream.h"
#include "monitor/checkpoint/coding.h"

namespace gtc::broker {

/// The latest answers other than `accepted`, by the sequence numbers of their events. Most events
/// are accepted, and take no room. The oldest answers are forgotten when there are too many.
class Refusals {
 public:
  /// Answers must be added in the order of the stream.
  void add(Sequence sequence, std::string answer);
  /// Forgets the verdicts on all events up to and including this one.
  void forget_up_to(Sequence sequence);

  bool knows(Sequence sequence) const { return sequence > forgotten_; }
  /// The answer to an event that `knows` covers, or null if the event was accepted.
  const std::string* find(Sequence sequence) const;

  void save(monitor::Encoder& out) const;
  static Refusals restored(monitor::Decoder& in);

 private:
  std::map<Sequence, std::string> answers_;
  std::size_t bytes_ = 0;
  Sequence forgotten_ = 0;
};

}  // namespace gtc::broker
