// The numbers by which a checkpoint names the parts of a protocol. They follow from what the
// protocol does, so they outlast a new layout of its spec, and a gtc that builds its tables anew.
#pragma once

#include <cstdint>
#include <vector>

#include "monitor/checkpoint/canonical_graph.h"
#include "monitor/checkpoint/envelope.h"
#include "monitor/engine/compiled.h"

namespace gtc::monitor {

/// The items 0, 1, ... in another order.
class Ranking {
 public:
  Ranking() = default;
  explicit Ranking(std::vector<std::uint32_t> in_order);
  /// By each item's key.
  static Ranking by(const std::vector<Digest>& keys);

  const std::vector<std::uint32_t>& in_order() const { return in_order_; }
  void write(Encoder& out, std::uint32_t item) const { out.number(ranks_[item]); }
  std::uint32_t read(Decoder& in) const { return in_order_[in.below(in_order_.size())]; }
  std::uint32_t rank(std::uint32_t item) const { return ranks_[item]; }

 private:
  std::vector<std::uint32_t> in_order_;
  std::vector<std::uint32_t> ranks_;
};

/// Timers and variables keep the order of their declarations.
struct Numbering {
  Ranking roles;
  Ranking messages;
  Ranking symbols;
  /// Of the DCS.
  Ranking bits;
  /// Of the minimal automaton, if there is one.
  Ranking places;
  Ranking edges;
  /// The points of the lazy tables, and after them the forks.
  CanonicalGraph points;
  /// Protocols that have the same give each of these numbers the same meaning.
  Signature signature;
};

Numbering number_protocol(const Compiled& compiled, const LazySystem& system);

}  // namespace gtc::monitor
