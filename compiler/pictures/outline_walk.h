// Follows a run through the automata of an Outline, to show where it is.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/model/examples.h"
#include "compiler/pictures/outline.h"

namespace gtc {

/// A run's place in an outline. Conditions are not evaluated, so a branch can be in several states.
class OutlineWalk {
 public:
  /// A level, and the values of its keys.
  using Branch = std::pair<std::size_t, Literals>;
  /// Gives the values that an event has for the keys of a level.
  using KeysOf = llvm::function_ref<Literals(const Outline::Level&)>;
  /// Is told of each edge that an event may take: its level, its source and itself.
  using Taken = llvm::function_ref<void(std::size_t, StateId, Edge)>;

  /// The outline must outlive the walk.
  explicit OutlineWalk(const Outline& outline) : outline_(&outline) {}

  /// Lets `main` be in any of its states.
  void start_anywhere();
  /// An event that no edge takes changes nothing. If only a `where` tells the symbol's messages
  /// apart, `message` may name the one that took the event.
  void step(SymbolId symbol, KeysOf keys_of, Taken taken, std::string_view message = {}) {
    step(0, {symbol, message}, keys_of, taken);
  }
  /// Forgets a branch if it is at its start, which changes nothing but `branches`.
  void drop_if_fresh(const Branch& branch);
  /// The innermost running branch that an event belongs to.
  Branch branch_of(SymbolId symbol, KeysOf keys_of) const;

  std::set<StateId> states_of(const Branch& branch) const;
  /// The branches that have taken an event since their `each` last started.
  const std::map<Branch, std::set<StateId>>& branches() const { return branches_; }

 private:
  struct Event {
    SymbolId symbol;
    std::string_view message;
  };

  bool step(std::size_t level, Event event, KeysOf keys_of, Taken taken);
  bool can_take(std::size_t level, SymbolId symbol) const;
  bool keeps_running(const Outline::Level& level, Edge edge, std::size_t box) const;
  void forget(std::size_t box, const Literals& outer_keys);

  const Outline* outline_;
  std::map<Branch, std::set<StateId>> branches_;
};

/// The values that an event of a counterexample has for `keys`. `lowered` is its vocabulary.
Literals keys_of_event(const Vocabulary& lowered, const Sample& event, llvm::ArrayRef<KeyId> keys);

}  // namespace gtc
