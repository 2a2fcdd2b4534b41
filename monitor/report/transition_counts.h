// Counts how often a log takes each transition of a spec's picture, and where its violations are.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "compiler/driver/spec.h"
#include "compiler/pictures/graph_diagram.h"
#include "compiler/pictures/outline_walk.h"
#include "monitor/engine/program.h"
#include "monitor/loop/finding.h"

namespace gtc::monitor {

/// The monitor steps no automaton that could be drawn, so this follows its accepted events through
/// an Outline.
class TransitionCounts {
 public:
  /// Where one conversation is.
  struct Position {
    /// Without an `each`, the conversations share a few walks, and this is the number of one.
    std::uint32_t shared = 0;
    std::unique_ptr<OutlineWalk> own;
  };

  /// Returns null if the automaton is too large to read. The program must outlive the result.
  static std::unique_ptr<TransitionCounts> make(const driver::Spec& spec,
                                                const MonitorProgram& program,
                                                bool starts_anywhere);
  TransitionCounts(const MonitorProgram& program, Outline outline, bool starts_anywhere);
  TransitionCounts(const TransitionCounts&) = delete;
  TransitionCounts& operator=(const TransitionCounts&) = delete;

  void count_event(Position& position, SymbolId symbol, NameId name, Finding::Lazy<KeyValues> keys);
  void count_violation(const Position& position, const Finding& violation);

  Diagram diagram() const;

 private:
  /// An edge that an event may take.
  struct Taken {
    std::size_t level;
    StateId source;
    Edge edge;
  };

  /// A step from a shared walk, which is worked out once.
  struct SharedStep {
    std::uint32_t target = 0;
    std::uint64_t count = 0;
    std::vector<Taken> taken = {};
  };

  Literals keys_of(const Outline::Level& level, const KeyValues& keys) const;
  std::vector<Taken> step(OutlineWalk& walk, SymbolId symbol, NameId name,
                          const KeyValues& keys) const;
  std::uint32_t share(OutlineWalk walk);
  static void add_uses(const std::vector<Taken>& taken, std::uint64_t count,
                       std::vector<Highlight>& levels);

  const MonitorProgram& program_;
  Outline outline_;
  std::vector<Highlight> levels_;
  /// The first is that of a new conversation.
  std::vector<OutlineWalk> shared_;
  std::map<std::set<StateId>, std::uint32_t> shared_numbers_;
  /// By the number of the walk, and the event's symbol and name.
  llvm::DenseMap<std::pair<std::uint64_t, std::uint32_t>, SharedStep> shared_steps_;
};

}  // namespace gtc::monitor
