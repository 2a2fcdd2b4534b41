// The control-flow graph of a Scribble protocol, and its translation to the model's definitions.
#pragma once

#include <optional>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc::scribble {

/// What remains of a protocol from some point on: a sequence of messages and calls, and then a jump
/// or the end.
struct Rest {
  /// In reverse order, since blocks are read backwards.
  llvm::SmallVector<TermId> steps = {};
  /// A `reference` term for the target. Without one, the protocol ends.
  std::optional<TermId> jump = {};
  /// The values that the jump gives to the recursion variables of its target.
  ActionId on_jump = ActionId::none;
};

/// A control-flow graph. A *place* is a target of jumps, such as a `rec` or a `choice`, and its
/// *ways* are the alternatives that can follow it. Each place becomes a definition whose body is a
/// choice among its ways.
class Flow {
 public:
  explicit Flow(Protocol& protocol) : protocol_(protocol) {}

  DefinitionId add_place(std::string name, Span span);
  void add_way(DefinitionId place, Rest rest) { places_[place].ways.push_back(std::move(rest)); }
  /// Sets where to continue if the place turns out to be a loop with no events and no way out.
  void set_exit(DefinitionId place, Rest rest) { places_[place].exit = std::move(rest); }

  Rest jump_to(DefinitionId place, Span span);
  /// An equivalent Rest that has no steps, so that several ways can end in it without copying them.
  Rest shared(Rest rest, const std::string& name, Span span);

  /// Gives each definition its body. A cycle of jumps with no event adds no traces, so it is merged
  /// into one place. If that leaves no way out, the loop takes its exit. With `keeps_empty_loops`
  /// it stays instead, and the check for contractivity reports it.
  void finish(bool keeps_empty_loops);

 private:
  struct Place {
    std::vector<Rest> ways = {};
    std::optional<Rest> exit = {};
  };

  /// The target, if `rest` is a jump and nothing else.
  std::optional<DefinitionId> plain_jump(const Rest& rest) const;
  /// Merges each cycle of plain jumps. Returns whether one took its exit, which may have formed a
  /// new cycle.
  bool merge_silent_loops(bool keeps_empty_loops);
  bool merge(llvm::ArrayRef<std::uint32_t> numbers, bool keeps_empty_loops);
  TermId term_of(const Rest& rest, Span span);

  Protocol& protocol_;
  IdVector<DefinitionId, Place> places_;
};

}  // namespace gtc::scribble
