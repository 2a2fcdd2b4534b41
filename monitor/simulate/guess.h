// Guesses the values of an event, in a protocol that has keys, collections or arrays.
//
// Blind guesses would hardly ever meet a condition such as `(receiver, task) in proposed`. So a
// guess starts with invented values, and is then *steered*: it goes through a condition, and where
// that searches a collection by parts of the event, it copies them from a random row. This is far
// quicker than the solver, and gives more varied and more readable logs. It may still fail.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <random>
#include <set>
#include <utility>
#include <vector>

#include "compiler/data/keyed_branches.h"

namespace gtc::monitor {

/// One guess at an event of one message.
class Guess {
 public:
  /// Gives a value near the spec's constants and variables.
  using Invent = llvm::function_ref<Literal(FieldType)>;

  /// `parts` has a value for each EventPart. Those that are `read` get invented ones.
  Guess(const Protocol& protocol, const Valuation& values, MessageId message, Literals parts,
        const std::set<ExprId>& read, std::mt19937_64& random, Invent invent);

  /// Tries to make the condition have this value. Parts that it sets are never changed again.
  void steer(ExprId condition, bool wanted = true);
  /// Often makes the updates remove an element that is there.
  void steer(const Updates& updates);
  /// Makes the parts agree with each other, as those of a real event do.
  void reconcile();

  bool holds(ExprId condition) { return value_of(condition) == Literal(true); }
  const Literals& parts() const { return parts_; }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }
  const EventPart& part(PartId id) const { return expressions_[id]; }
  /// The part that the expression is, if it has not been set yet.
  std::optional<PartId> free_part(ExprId id) const;
  void set(PartId id, Literal value);
  Literal value_of(ExprId id);
  const GrowingRows& held(ExprId collection) const;

  void invent_part(PartId id);
  void invent_key(KeyId key);
  Literal invent_scalar(FieldType type, const std::string& stem);
  Literals invent_items(PartId id);
  void set_items(PartId id, Literals items);
  Literals items_of(CollectionId id) const;

  void steer_junction(const Expr& junction, bool wanted);
  void steer_comparison(const Expr& comparison, bool wanted);
  void steer_collection(const Expr& test);
  void steer_entries(ExprId id);
  void choose_row(ExprId collection, llvm::ArrayRef<ExprId> key);
  bool agrees(const GrowingRows& rows, Row row, llvm::ArrayRef<ExprId> key) const;

  const Protocol& protocol_;
  const Expressions& expressions_ = protocol_.expressions;
  const Valuation& values_;
  MessageId message_;
  Literals parts_;
  std::vector<PartId> read_;
  std::mt19937_64& random_;
  Invent invent_;

  std::set<PartId> settled_;
  /// The maps of `each` in which a branch has been chosen.
  std::set<ExprId> chosen_;
  /// The row that each quantifier around the present condition is meant to be met by.
  std::vector<std::pair<const Expr*, Row>> witnesses_;
};

}  // namespace gtc::monitor
