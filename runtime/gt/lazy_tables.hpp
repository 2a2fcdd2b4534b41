// The constant tables that describe a protocol to the lazy engine. They hold a small automaton for
// each branch of a fork, and the rules of the DCS: the bits that record which messages a constraint
// has seen, and which timeouts are armed.
//
// A member named `first_...` starts a range in another array. The range ends where that of the next
// item starts, so each array with such a member has one extra item at its end.
#ifndef GT_V2_LAZY_TABLES_HPP
#define GT_V2_LAZY_TABLES_HPP

#include <cstdint>

namespace gt {
inline namespace v2 {
namespace detail {

/// A *point* is a state of one branch's automaton. At point 0, any branch has finished.
struct LazyPoint {
  std::uint32_t first_move;
  /// An *entry* is a fork that can start here, so that its first messages may come next too.
  std::uint32_t first_entry;
  /// Whether the point stands for the fork of its first entry, which then starts at once.
  bool is_fork;
  bool can_end;
  /// The union of the `message_bits` of the messages that can come next, and perhaps more bits. A
  /// step skips most branches of a wide fork by testing this alone.
  std::uint64_t firsts;
};

/// Set in `LazyPoint::firsts` if a timeout can come next.
inline constexpr std::uint64_t timeout_bit = std::uint64_t{1} << 63U;

/// The two bits that stand for a message in `LazyPoint::firsts`, which is a Bloom filter.
constexpr std::uint64_t message_bits(std::uint32_t message) {
  return (std::uint64_t{1} << (message % 32)) | (std::uint64_t{1} << (32 + (message % 31)));
}

/// A test of `LazyPoint::firsts` that rules out points which have none of the wanted messages.
struct MessageFilter {
  std::uint64_t one_of = ~std::uint64_t{0};
  std::uint64_t all_of = 0;

  constexpr bool may_match(std::uint64_t firsts) const {
    return (firsts & all_of) == all_of && (firsts & one_of) != 0;
  }
};

/// A transition of a branch's automaton, to the point `target`.
struct LazyMove {
  std::uint32_t message;
  std::uint32_t target;
};

/// Branches that run side by side. A fork of one branch is a call, by which a definition recurses
/// with more still to follow. If it has a handler, it is a `catch`.
struct LazyFork {
  std::uint32_t first_branch;
  /// The point at which the enclosing branch goes on when the fork has ended.
  std::uint32_t after;
  /// For a `catch`, the point whose steps abandon both the branch and `after`, and otherwise 0. A
  /// point that has the fork as an entry also has those steps among its own.
  std::uint32_t handler;
};

/// A node of a condition on the DCS. Its operands follow it in the array.
struct LazyCondition {
  enum Kind : std::uint8_t { seen, all, any };

  Kind kind;
  /// A bit of the DCS if the kind is `seen`, and otherwise the index past the last operand.
  std::uint32_t argument;
};

/// Clears some bits in one word of the DCS, and then sets some.
struct LazyEffect {
  std::uint32_t word;
  std::uint64_t cleared;
  std::uint64_t set;
};

/// What must hold for a message to fire, and what it then does to the DCS.
struct LazyRule {
  std::uint32_t first_condition;
  std::uint32_t first_effect;
};

/// The bit of a timeout that a symbol's rule sets, though only the events that pass `action` arm
/// it.
struct LazyArming {
  std::uint32_t bit;
  std::uint32_t action;
};

struct LazyTables {
  std::uint32_t point_count;
  std::uint32_t message_count;
  std::uint32_t symbol_count;
  /// The size of the DCS.
  std::uint32_t store_words;
  /// The point at which the protocol starts.
  std::uint32_t start;
  const LazyPoint* points;
  const LazyMove* moves;
  const std::uint32_t* entries;
  const LazyFork* forks;
  /// The point at which each branch of each fork starts.
  const std::uint32_t* branches;
  /// A rule for each message, and then one for each symbol. A symbol's rule arms timeouts.
  const LazyRule* rules;
  const LazyCondition* conditions;
  const LazyEffect* effects;
  const std::uint64_t* initial_store;
  /// For each symbol, the range of `messages` that its events match. Each range is sorted.
  const std::uint32_t* first_messages;
  const std::uint32_t* messages;

  // The rest is only for protocols with data. See Note [Programs].

  /// The action of each of `moves`, and of each of `entries`.
  const std::uint32_t* move_actions = nullptr;
  const std::uint32_t* entry_actions = nullptr;
  /// For each point that can end, the action that tests whether it does. It assigns nothing.
  const std::uint32_t* endings = nullptr;
  /// For each point, whether a message is left to come, and not only guards.
  const std::uint8_t* has_message = nullptr;
  /// For each symbol, its range of `armings`. Null unless a `where` decides if a timeout is armed.
  const std::uint32_t* first_armings = nullptr;
  const LazyArming* armings = nullptr;
};

/// The action of `move`, which must be an element of `tables.moves`.
inline std::uint32_t action_of(const LazyTables& tables, const LazyMove& move) {
  return tables.move_actions[&move - tables.moves];
}

}  // namespace detail
}  // namespace v2
}  // namespace gt

#endif
