// Scribble's control flow as a graph, and from that the model's definitions.
#pragma once

#include <optional>
#include <vector>

#include "compiler/model/protocol.h"

namespace gtc::scribble {

/// What is left of a protocol: some messages and calls, and then a jump or the end.
struct Rest {
  /// The last first.
  llvm::SmallVector<TermId> steps = {};
  /// A reference.
  std::optional<TermId> jump = {};
};

/// Each place that control can jump to is a definition, and a choice among what can be left there.
class Flow {
 public:
  explicit Flow(Protocol& protocol) : protocol_(protocol) {}

  DefinitionId add_place(std::string name, Span span);
  void add_way(DefinitionId place, Rest rest) { places_[place].ways.push_back(std::move(rest)); }
  /// Where to go on if the place turns out to be a loop that does nothing else.
  void set_exit(DefinitionId place, Rest rest) { places_[place].exit = std::move(rest); }

  Rest jump_to(DefinitionId place, Span span);
  /// The same with no steps, so that several ways can share it.
  Rest shared(Rest rest, const std::string& name, Span span);

  /// Gives each definition its body. Going round with no event adds nothing, so such jumps are
  /// dropped. A loop that has nothing else is left by its exit, or if `keeps_empty_loops`, stays
  /// for the check of contractivity to find.
  void finish(bool keeps_empty_loops);

 private:
  struct Place {
    std::vector<Rest> ways = {};
    std::optional<Rest> exit = {};
  };

  std::optional<DefinitionId> plain_jump(const Rest& rest) const;
  /// Returns whether it took an exit, which may have closed another loop.
  bool merge_silent_loops(bool keeps_empty_loops);
  bool merge(llvm::ArrayRef<DefinitionId> loop, bool keeps_empty_loops);
  TermId term_of(const Rest& rest, Span span);

  Protocol& protocol_;
  IdVector<DefinitionId, Place> places_;
};

}  // namespace gtc::scribble
