// A symmetric net as it is read, before it is unfolded.
//
// A token of such a net has a *colour*. Each place holds the colours of one *sort*, and each arc
// has a *term* that gives a multiset of colours, here called a *bag*. Terms read variables. A
// *binding* of a transition gives a value to each variable that its arcs or its guard read.
//
// Products are flat here. So a sort is a list of *classes*, which are the sorts that have no parts,
// and a colour is a number for each class. The sort `dot` is the empty list.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "compiler/model/net.h"
#include "compiler/support/limits.h"

namespace gtc::pnml {

enum class ClassId : std::uint32_t {};
enum class SlotId : std::uint32_t {};
enum class TermId : std::uint32_t {};

using Classes = llvm::SmallVector<ClassId, 3>;
using Colour = llvm::SmallVector<std::int64_t, 3>;
/// How often each colour occurs. No count is zero.
using Bag = std::map<Colour, std::int64_t>;

struct ColourClass {
  /// `integer` is the class of sums, counts and the like. No place or variable has it.
  enum class Kind : std::uint8_t { boolean, integer, range, enumeration, partition };

  bool is_numeric() const { return kind == Kind::integer || kind == Kind::range; }
  bool has(std::int64_t value) const { return first <= value && value <= last; }
  /// A value as the field of an event.
  Literal literal(std::int64_t value) const {
    if (kind == Kind::boolean) return value != 0;
    return is_numeric() ? Literal(value) : names[static_cast<std::size_t>(value)];
  }

  Kind kind;
  std::string name;
  /// The least and the greatest value. The constants of an enumeration and the elements of a
  /// partition are numbered from 0.
  std::int64_t first;
  std::int64_t last;
  std::vector<Literal> names = {};

  /// For a partition: the sort that it divides, the colours of each element, and the element of
  /// each colour.
  Classes base = {};
  std::vector<Bag> members = {};
  std::map<Colour, std::int64_t> element_of = {};
};

/// A variable of one class. A declared variable of a product has a slot for each part.
struct Slot {
  ClassId colour_class;
  std::string name;
  /// What to call it if its name is also that of another variable of the transition.
  std::string id;
  /// Where the file declares it.
  std::uint32_t position;
};

/// The value of a term is either a number, with 0 and 1 for false and true, or a bag. Terms that
/// are written alike are one term, and none is deeper than `max_nesting`.
struct Term {
  enum class Kind : std::uint8_t {
    /// The number `value`, and the slot of that number.
    constant,
    variable,
    /// These have a class as their `value`. The operands of `element_of` are the parts of a colour.
    successor,
    predecessor,
    element_of,
    plus,
    minus,
    times,
    quotient,
    remainder,
    equal,
    less,
    negation,
    conjunction,
    disjunction,
    /// These ask about the bag that is their first operand. `count_of` then has a colour's parts.
    cardinality,
    count_of,
    contains,
    // The rest are bags.
    /// One token, whose colour has the operands as its parts.
    token,
    /// One token for each value of the class `value`.
    all,
    /// Each way to join one token of each operand.
    product,
    sum,
    difference,
    /// A number and a bag.
    multiple,
    /// A bag and a constant position. The part of each colour at that position is an element of the
    /// partition `value`, and is replaced by each of its members.
    members
  };

  Kind kind;
  std::int64_t value = 0;
  std::vector<TermId> operands = {};

  auto operator<=>(const Term&) const = default;
};

struct ColouredNet {
  /// Tokens on one place: the inscription of an arc, or part of a marking.
  struct Tokens {
    PlaceId place;
    TermId bag;
    Span span;
  };
  using Marking = std::vector<Tokens>;

  struct Place {
    std::string name;
    Span span;
    Classes sort;
  };

  struct Transition {
    std::string name;
    Span span;
    bool is_silent;
    TermId guard;
    Span guard_span;
    /// The variables, in the order of their declarations.
    std::vector<SlotId> slots;
    Marking takes = {};
    Marking gives = {};
  };

  IdVector<ClassId, ColourClass> classes;
  IdVector<SlotId, Slot> slots;
  IdVector<TermId, Term> terms;
  IdVector<PlaceId, Place> places;
  std::vector<Transition> transitions;
  Marking initial;
  std::vector<Marking> finals;
};

/// Counts the steps of reading and unfolding one net. A step takes some nanoseconds, and whatever
/// takes memory is charged a step for every few bytes.
class Effort {
 public:
  /// Sets the place at which errors are reported from now on.
  void work_on(Span span) { span_ = span; }
  Span span() const { return span_; }

  /// Throws TooLarge once the steps pass `max_unfolding_steps`.
  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ <= max_unfolding_steps) return;
    throw TooLarge("the net takes too many steps to unfold", "use smaller sorts or fewer variables",
                   {{span_}});
  }

 private:
  Span span_;
  std::size_t steps_ = 0;
};

}  // namespace gtc::pnml
