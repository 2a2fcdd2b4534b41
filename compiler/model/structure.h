// Facts that follow from the syntax of a protocol, with no exploration of its states. Each takes
// linear time.
//
// Some need the protocol to be *contractive*: no definition can reach itself again without taking
// an event.
#pragma once

#include <set>
#include <span>

#include "compiler/model/protocol.h"
#include "compiler/support/digraph.h"
#include "compiler/support/word_table.h"

namespace gtc {

/// The *parts* of a term: its operands, or for a reference the body of the definition.
std::span<const TermId> parts(const Protocol& protocol, TermId term);

/// The terms that can stop without taking an event (the nullable terms), if every guard is assumed
/// to hold.
IdVector<TermId, bool> empty_terms(const Protocol& protocol);

/// For each term that `main` reaches, the condition on the variables under which it can stop
/// without taking an event. The protocol must be contractive.
IdVector<TermId, ExprId> endings(const Protocol& protocol);

/// The terms that can take an event. In a contractive protocol, the others behave as `end` or as a
/// guard.
IdVector<TermId, bool> active_terms(const Protocol& protocol);

/// The types that the `never` assertions forbid.
std::vector<TermId> patterns_of(const Protocol& protocol);

/// The terms that can be reached from `roots`, or from `main`, by following parts.
IdVector<TermId, bool> reached_terms(const Protocol& protocol, std::vector<TermId> roots);
inline IdVector<TermId, bool> reached_terms(const Protocol& protocol) {
  return reached_terms(protocol, {protocol.main});
}

/// The terms that `root` reaches without entering an `each`.
std::set<TermId> terms_outside_each(const Protocol& protocol, TermId root);

/// The messages that `main` reaches.
IdVector<MessageId, bool> reached_messages(const Protocol& protocol);

/// How many of a term's parts are not in tail position, because something follows them or runs
/// beside them. They are always its first parts.
std::size_t non_tail_count(const Term& term);

/// The graph with an edge from each term to each of its parts.
Digraph part_graph(const Protocol& protocol);

/// The terms in a recursion that is not purely tail recursion. Such a type can grow without bound
/// as it runs.
IdVector<TermId, bool> unbounded_terms(const Protocol& protocol);

/// Whether `main` reaches an `each`. A notation without terms, such as a net, has none.
bool has_each(const Protocol& protocol);
/// The columns that hold a key's value in a collection. For a key without a type, they are whether
/// it is an int, the int or 0, and the string or "".
llvm::SmallVector<FieldType, 1> key_columns(const Key& key);
/// The parts of an event that fill those columns.
llvm::SmallVector<ExprId, 1> key_values(const Protocol& protocol, const Mention& mention);
/// Null if the message does not mention the key.
const Mention* mention_of(const Message& message, KeyId key);

/// Whether the protocol has a variable, a collection, an assumption, an invariant, or a condition
/// in a type.
bool types_have_data(const Protocol& protocol);
/// Whether values affect which traces the protocol allows: `types_have_data`, or a message that
/// arms a timeout has a `where`.
bool has_data(const Protocol& protocol);
/// Whether a monitor must evaluate expressions: `has_data`, or a message of a deadline has a
/// `where`, or a duration is computed.
bool monitor_reads_values(const Protocol& protocol);

/// Whether some timer has keys or a computed duration. See Note [Dynamic timers].
bool has_dynamic_timers(const Protocol& protocol);
/// Whether `now` is read by a message that `main` reaches, or by a timer.
bool reads_now(const Protocol& protocol);
/// Whether a monitor must be told the time: the protocol has a timer, or reads `now`.
bool is_timed(const Protocol& protocol);

/// The conjunction of the claims' conditions.
ExprId all_of(const Protocol& protocol, const std::vector<Claim>& claims);

/// The condition that each variable other than an input has its initial value.
ExprId initial_values(const Protocol& protocol);
/// What holds before the first event: `initial_values` and the assumptions.
ExprId start_condition(const Protocol& protocol);
/// The condition that each variable has its value in `values`.
ExprId has_values(const Protocol& protocol, const std::vector<Literal>& values);

/// The graph with an edge from each message to those in its `except`.
Digraph except_graph(const Protocol& protocol);

/// Finds structurally equal terms, ignoring their spans. It works incrementally, so terms may be
/// added to the protocol between calls.
class TermInterner {
 public:
  explicit TermInterner(const Protocol& protocol) : protocol_(protocol) {}

  /// The term with the lowest id that is structurally equal to `term`.
  TermId first_alike(TermId term);

 private:
  const Protocol& protocol_;
  WordTable shapes_{WordTable::any_width};
  std::vector<TermId> first_of_shape_;
  IdVector<TermId, TermId> first_;
};

/// For each term, the structurally equal term with the lowest id.
IdVector<TermId, TermId> first_alike(const Protocol& protocol);

}  // namespace gtc
