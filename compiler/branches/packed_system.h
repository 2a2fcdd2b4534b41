// The packed engine: a bounded global type as a transition system, from which the explorer builds
// its automaton. A state is what is left of the type, and the DCS, packed into a few words.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <optional>
#include <string>
#include <type_traits>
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
  /// Whether a constraint holds the message back, or it is a timeout that is not armed.
  bool is_locked;
  /// The state after the message, or empty if it is locked. No timeouts are armed in it yet, since
  /// those depend on the event's symbol: see `PackedSystem::target`.
  std::vector<Word> target;
  /// The guards and `let`s that come before the message.
  ActionId approach = ActionId::none;
  /// The approach, followed by the message's own `where` and `do`.
  ActionId action = ActionId::none;
};

/// Some of the events that take an offer, and where they lead.
struct OfferCase {
  /// The offer's action, with its condition narrowed to those events.
  ActionId action;
  std::vector<Word> target;
};

/// Everything that is next in a state: messages, guards, and ending.
struct Front {
  std::vector<Offer> offers;
  std::vector<PendingGuard> guards;
  /// The condition under which the type can end here, or nothing if a message must still come.
  std::optional<ExprId> ending;
};

/// A state holds the bits of `main`'s branch, and then those of the DCS. The protocol and its
/// alphabet must outlive the system.
class PackedSystem final : public TransitionSystem {
 public:
  PackedSystem(const Protocol& protocol, const Alphabet& alphabet, BranchTables tables);
  /// Builds the tables too, with Sharing::alike_terms. Throws TooLarge.
  PackedSystem(const Protocol& protocol, const Alphabet& alphabet, const Budget& budget)
      : PackedSystem(protocol, alphabet,
                     build_branch_tables(protocol, Sharing::alike_terms, budget)) {}

  std::size_t width() const override { return scratch_.state.size(); }
  std::vector<Word> initial() const override;
  GuardId expand(Words state, Successors& out) override;
  Expander expander() const override;
  double least_states() const override;
  std::string remedy() const override;

  /// The messages that are next in `state`, locked ones too, in the order of the source. This is
  /// for explanations, and much slower than `expand`.
  std::vector<Offer> offers(Words state) const;
  /// The same offers in no particular order, with the guards and the ending.
  Front front(Words state) const;
  /// Without data: where an event of `symbol` leads, if it takes an unlocked offer.
  std::vector<Word> target(const Offer& offer, SymbolId symbol) const;
  /// The same with data: a case for each set of timeouts that the events can arm by a `where`.
  /// Throws TooLarge if they are too many.
  llvm::SmallVector<OfferCase, 1> cases(const Offer& offer, SymbolId symbol) const;

  /// A hash that is equal for states that are written alike, whichever Sharing their tables have.
  Word fingerprint(Words state) const;

  const Protocol& protocol() const { return protocol_; }
  const Alphabet& alphabet() const { return alphabet_; }
  const BranchTables& tables() const { return tables_; }
  const ConstraintStore& store() const { return store_; }
  const Labels& labels() const { return labels_; }
  bool has_data() const { return has_data_; }
  /// The name of a label in traces and diagrams. It is the symbol's name, or the message's if only
  /// a `where` tells the symbol's messages apart.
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

  /// The label of `symbol` with no action. A protocol without data has no other labels.
  static LabelId label_of(SymbolId symbol) { return id_at<LabelId>(index(symbol)); }

  /// The point at which `state` has a branch whose bits start at `offset`.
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
  /// What one thread needs to expand states without data.
  struct Scratch {
    explicit Scratch(std::size_t width) : state(width) {}

    std::vector<Word> state;
    /// The flat form of each fork met so far, by the offset of its branch and then by its point.
    std::array<llvm::DenseMap<const Point*, std::optional<FlatFork>>, word_bits> flat_forks;
  };
  template <class State>
  struct Adder;
  struct FrontCollector;

  // One walk finds the moves of a state, with or without data. With data, its `Path` is the
  // ActionId of the guards and `let`s on the way to a branch, and it returns the condition under
  // which the branch can end, if there is one. Without data, the path is empty and the result is a
  // bool, so that the walk costs nothing for actions. `State` is a span of words: see bits.h.
  struct NoPath {};
  template <class Path>
  static constexpr bool tracks_actions = std::is_same_v<Path, ActionId>;
  template <class Path>
  using Ending = std::conditional_t<tracks_actions<Path>, std::optional<ExprId>, bool>;

  static NoPath then(NoPath path, ActionId /*next*/) { return path; }
  ActionId then(ActionId path, ActionId next) const {
    return protocol_.expressions.then(path, next);
  }

  template <class Path, class State, class Visit>
  Ending<Path> walk(State state, Visit visit) const;
  template <class State, class Path, class Visit>
  Ending<Path> walk_branch(State state, const Frame& frame, Path path, Visit& visit) const;
  template <class State, class Path, class Visit>
  Ending<Path> walk_fork(State state, const Frame& frame, Path path, Visit& visit) const;
  template <class State, class Path, class Visit>
  void walk_steps(State state, const Frame& frame, const Steps& steps, Path path,
                  Visit& visit) const;
  template <class State, class Path, class Visit>
  void walk_entries(State state, const Frame& frame, const Steps& steps, Path path,
                    Visit& visit) const;
  bool fork_has_message(Words state, const Point& point, std::uint32_t offset) const;

  template <class State>
  void apply(State state, const Frame& frame, const Move& move) const;
  template <class State>
  void go_to(State state, const Frame& frame, PointIndex target) const;
  void split_cases(llvm::SmallVector<OfferCase, 1>& cases, std::uint32_t bit, ExprId where) const;
  /// Adds an edge for each case of each unlocked offer, and returns the state's finality.
  GuardId add_labelled(const Front& next, Successors& out);

  GuardId add_unlabelled(Words state, Scratch& scratch, Successors& out) const;
  const FlatFork* flat_fork(const Frame& frame, Scratch& scratch) const;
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
  Scratch scratch_;
};

}  // namespace gtc
