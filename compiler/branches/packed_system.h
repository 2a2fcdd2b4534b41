// A protocol's (type, DCS) states, packed into words, as a transition system.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compiler/automata/transition_system.h"
#include "compiler/branches/branch_tables.h"
#include "compiler/branches/constraint_store.h"
#include "compiler/branches/flat_fork.h"
#include "compiler/branches/timeout_liveness.h"
#include "compiler/model/alphabet.h"

namespace gtc {

/// A message that a state's type has next, whether or not the DCS lets it fire.
struct Offer {
  MessageId message;
  TermId occurrence;
  /// By a constraint, or as a timeout that is not armed.
  bool is_locked;
  /// Empty if it is locked. Leaves out the timers that the event arms, which follow its symbol.
  std::vector<Word> target;
  /// The guards and `let`s before it, and then with its own `where` and `do`.
  ActionId approach = ActionId::none;
  ActionId action = ActionId::none;
};

/// Some of the events that take an offer, and where they lead.
struct OfferCase {
  /// That of the offer, narrowed to those events.
  ActionId action;
  std::vector<Word> target;
};

/// All that is next in a state of a protocol with data.
struct Front {
  std::vector<Offer> offers;
  std::vector<PendingGuard> gates;
  /// When it can end, unless no values could let it.
  std::optional<ExprId> ending;
};

/// A state is the bits of `main`'s branch, then those of the DCS. The protocol and its alphabet
/// must outlive the system.
class PackedSystem final : public TransitionSystem {
 public:
  PackedSystem(const Protocol& protocol, const Alphabet& alphabet, BranchTables tables);

  std::size_t width() const override { return scratch_.size(); }
  std::vector<Word> initial() const override;
  GuardId expand(Words state, Successors& out) override;
  double least_states() const override;
  std::string remedy() const override;

  /// What `expand` finds and what it passes over, for explaining. In the order of the source.
  std::vector<Offer> offers(Words state) const;
  Front front(Words state) const;
  /// Without data: where an event of `symbol` leads, if it takes an unlocked offer.
  std::vector<Word> target(const Offer& offer, SymbolId symbol) const;
  /// The same with data: a case for each set of timeouts that the events can arm by a `where`.
  /// Throws TooLarge if they are too many.
  llvm::SmallVector<OfferCase, 1> cases(const Offer& offer, SymbolId symbol) const;

  /// Equal for states that are written alike, whichever Sharing their tables have.
  Word fingerprint(Words state) const;

  const Protocol& protocol() const { return protocol_; }
  const Alphabet& alphabet() const { return alphabet_; }
  const BranchTables& tables() const { return tables_; }
  const ConstraintStore& store() const { return store_; }
  const Labels& labels() const { return labels_; }
  bool has_data() const { return has_data_; }
  /// For traces and diagrams: that of its symbol, or of its message if a `where` tells them apart.
  std::string name_of(Label label) const;

  /// With data, labels and finalities are numbered as they are met. Throws TooLarge if there are
  /// too many of the latter.
  LabelId label_of(Label label);
  GuardId finality_of(std::optional<ExprId> ending);
  ExprId ending(GuardId finality) const { return endings_[static_cast<std::size_t>(finality)]; }
  const std::vector<ExprId>& endings() const { return endings_; }

  /// Whether a message can fire wherever it is offered.
  bool is_free(MessageId message) const {
    return !store_.can_lock(message) && !alphabet_.symbols_of[message].empty();
  }

  /// The one that has no action, which is all there is without data.
  static LabelId label_of(SymbolId symbol) { return id_at<LabelId>(index(symbol)); }

  /// The point of a branch whose bits start at `offset`.
  template <class State>
  static const Point& point_at(const Branch& branch, State state, std::uint32_t offset) {
    return branch.points[read_bits(state, offset, branch.point_bits)];
  }

 private:
  /// A branch on the way from `main` down to a move.
  struct Frame {
    const Frame* outer;
    const Branch* branch;
    std::uint32_t offset;
    const Point* point;
  };
  template <class State>
  struct Adder;

  // `State` is a span of words. See bits.h.
  template <class State, class Visit>
  bool walk(State state, Visit visit) const;
  template <class State, class Visit>
  bool walk_branch(State state, const Frame& frame, Visit& visit) const;
  template <class State, class Visit>
  bool walk_fork(State state, const Frame& frame, Visit& visit) const;
  template <class State, class Visit>
  void walk_steps(State state, const Frame& frame, const Steps& steps, Visit& visit) const;
  template <class State, class Visit>
  void walk_entries(State state, const Frame& frame, const Steps& steps, Visit& visit) const;
  template <class State>
  void apply(State state, const Frame& frame, const Move& move) const;
  Offer offer_of(Words state, const Frame& frame, const Move& move) const;
  template <class State>
  void go_to(State state, const Frame& frame, PointIndex target) const;
  std::optional<ExprId> add_front(std::span<Word> state, const Frame& frame, ActionId path,
                                  Front& front) const;
  std::optional<ExprId> add_fork_front(std::span<Word> state, const Frame& frame, ActionId path,
                                       Front& front) const;
  void add_steps(std::span<Word> state, const Frame& frame, const Steps& steps, ActionId path,
                 Front& front) const;
  bool fork_has_message(Words state, const Point& point, std::uint32_t offset) const;
  void split_cases(llvm::SmallVector<OfferCase, 1>& cases, std::uint32_t bit, ExprId where) const;
  GuardId expand_with_data(Words state, Successors& out);

  const FlatFork* flat_fork(const Frame& frame);
  Word fingerprint(Words state, BranchId branch, std::uint32_t offset) const;

  const Protocol& protocol_;
  const Alphabet& alphabet_;
  BranchTables tables_;
  ConstraintStore store_;
  PackedLiveness liveness_;
  bool has_data_;
  IdVector<MessageId, bool> reached_;
  Labels labels_;
  llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, LabelId> label_ids_;
  std::vector<ExprId> endings_{ExprId::no, ExprId::yes};
  llvm::DenseMap<std::uint32_t, GuardId> finalities_;
  std::vector<Word> scratch_;
  /// By the offset of the fork's branch, and then its point.
  std::array<llvm::DenseMap<const Point*, std::optional<FlatFork>>, word_bits> flat_forks_;
};

}  // namespace gtc
