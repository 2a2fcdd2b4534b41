// The numbers by which a checkpoint names the parts of a protocol. They follow from what the
// protocol does, so they stay the same if its spec is laid out anew, or a later gtc orders its
// tables differently.
#pragma once

#include <cstdint>
#include <vector>

#include "monitor/checkpoint/envelope.h"
#include "monitor/engine/canonical_graph.h"
#include "monitor/engine/program.h"

namespace gtc::monitor {

/// A permutation of the items 0, 1, ... An item's rank is its index in the new order.
class Ranking {
 public:
  Ranking() = default;
  explicit Ranking(std::vector<std::uint32_t> in_order);

  const std::vector<std::uint32_t>& in_order() const { return in_order_; }
  void write(Encoder& out, std::uint32_t item) const { out.number(ranks_[item]); }
  std::uint32_t read(Decoder& in) const { return in_order_[in.below(in_order_.size())]; }
  std::uint32_t rank(std::uint32_t item) const { return ranks_[item]; }

 private:
  std::vector<std::uint32_t> in_order_;
  std::vector<std::uint32_t> ranks_;
};

/// Timers and variables need no ranking: they keep the order of their declarations.
struct Numbering {
  Ranking roles;
  Ranking messages;
  Ranking symbols;
  /// The bits of the DCS.
  Ranking bits;
  /// The states and edges of the minimal DFA, if the program has one.
  Ranking states = {};
  Ranking edges = {};
  /// The places of the program's net, if it is one.
  Ranking places = {};
  /// The points of the lazy tables, and after them the forks.
  CanonicalGraph points;
  /// Two programs with the same signature give each of these numbers the same meaning.
  Signature signature = {};
};

Numbering number_program(const MonitorProgram& program);

}  // namespace gtc::monitor
