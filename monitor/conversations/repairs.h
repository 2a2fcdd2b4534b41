// Finds the one missing, extra or swapped event that explains a conversation's violations.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <string>
#include <vector>

#include "monitor/conversations/conversations.h"
#include "monitor/conversations/saved.h"
#include "monitor/loop/record_loop.h"

namespace gtc::monitor {

// Note [Repairs]
//
// A *repair* is a change of one event at a conversation's first refusal: an expected event is put
// before the refused one, the refused one is dropped, or it changes places with the next. Each
// repair has a state of its own, which takes the conversation's later events, and the repair is
// given up when that refuses one. What is left at the conversation's end explains all its events.
//
// Repairs are hints, and no verdict rests on them. They leave deadlines aside, since nobody knows
// when a missing event would have come. For the same reason a spec with timeouts has none.

class Repairs {
 public:
  /// An event, and the circumstances in which its conversation takes it.
  struct Event {
    const Record& record;
    Duration time;
    LogLine position;
  };

  /// `start` is the state in which a conversation starts, unless the spec has inputs.
  Repairs(RecordLoop& loop, LazyDfa& dfa, const State& start, const EventClassifier& classifier,
          const RoleBindings& roles);

  /// Tries the repairs for a first violation, whose kind has the number `kind`.
  void start(Conversation& conversation, const Event& refused, const Bindings& bindings,
             gt::Reason reason, std::size_t kind);
  /// These two are for a conversation that `has_repairs`. `finish` reports what explains it.
  void follow(Conversation& conversation, const Event& event);
  void finish(Conversation& conversation);

  void save(const Conversation& conversation, Saver& saver) const;
  void restore(Conversation& conversation, Loader& loader);

 private:
  struct Repair {
    /// Checkpoints store these numbers. A repair is `to_swap` until the next event has come.
    enum class Kind : std::uint8_t { missing, swapped, extra, to_swap };

    Kind kind;
    State state;
    Bindings bindings;
    /// The name of the event that is missing, or that the refused one is swapped with.
    std::string other = {};
    /// Whether any event speaks for it. Dropping the last event would explain every conversation.
    bool has_evidence = true;
  };

  struct Attempt {
    /// The number of the violation's kind.
    std::size_t kind;
    /// The record of the refused event, as long as it may have to be swapped.
    std::string record;
    std::vector<Repair> repairs;
  };

  std::optional<NameId> take_as_bound(State& state, const Observation& seen,
                                      const Bindings& bindings, const Event& event);
  std::optional<NameId> take(Repair& repair, const Event& event);
  std::optional<NameId> take_missing(State& state, SymbolId symbol, const Event& refused);
  void add_missing(const Repair& unchanged, const Event& refused, std::vector<Repair>& repairs);
  bool take_swapped(Repair& repair, const std::string& refused, const Event& next);
  std::string describe(const Attempt& attempt) const;
  void forget(Conversation& conversation);

  RecordLoop& loop_;
  LazyDfa& dfa_;
  const MonitorProgram& program_ = dfa_.program();
  const State& start_;
  const EventClassifier& classifier_;
  const RoleBindings& roles_;
  /// The slots that the classifier reads.
  std::vector<SlotId> slots_;
  bool is_on_;
  llvm::DenseMap<const Conversation*, Attempt> attempts_;
};

}  // namespace gtc::monitor
