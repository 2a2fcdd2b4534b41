// Reads the terms of a symmetric net, and checks their sorts.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <pugixml.hpp>

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/frontend/pnml/sorts.h"

namespace gtc::pnml {

/// Each use of a named operator is replaced by its definition, and a colour becomes a term for each
/// of its parts. Every function throws Failure at the first error.
///
/// The reader takes some liberties with the standard, as the Model Checking Contest's nets do. A
/// colour may stand for a bag of one token, a tuple of bags for their product, and an element of a
/// partition for the bag of its members. Any enumeration or range is cyclic and ordered.
class TermReader {
 public:
  TermReader(const Locator& locator, SortReader& sorts, ColouredNet& net, Effort& effort)
      : locator_(locator), sorts_(sorts), net_(net), effort_(effort) {}

  /// These read the term that is the one child of `holder`.
  TermId bag_in(pugi::xml_node holder, const Classes& sort);
  TermId guard_in(pugi::xml_node holder);

  TermId constant(std::int64_t value) { return make({Term::Kind::constant, value}); }
  /// A bag of plain tokens.
  TermId dots(std::int64_t count);

  /// The variables that were read since the last call.
  std::set<SlotId> take_slots() { return std::exchange(used_, {}); }

 private:
  /// A term as it is written. It has one part if it is a bag, and else one for each class.
  struct Typed {
    Sort sort;
    std::vector<TermId> parts;
    pugi::xml_node node = {};
  };
  using Operands = std::vector<Typed>;

  TermId make(Term term);
  Typed term_in(pugi::xml_node holder);
  pugi::xml_node only_child(pugi::xml_node holder) const;
  Typed term(pugi::xml_node node);
  Operands operands(pugi::xml_node node, std::size_t least, std::size_t most);

  // Each of these reads one or a few kinds of element.
  Typed variable(pugi::xml_node node);
  Typed literal(pugi::xml_node node);
  Typed user_operator(pugi::xml_node node);
  Typed call(pugi::xml_node node, pugi::xml_node declaration);
  Typed tuple(pugi::xml_node node);
  Typed neighbour(pugi::xml_node node);
  Typed element_of(pugi::xml_node node);
  Typed connective(pugi::xml_node node);
  Typed equality(pugi::xml_node node);
  Typed ordering(pugi::xml_node node);
  Typed arithmetic(pugi::xml_node node);
  Typed all_or_empty(pugi::xml_node node);
  Typed sum_or_difference(pugi::xml_node node);
  Typed multiple(pugi::xml_node node);
  Typed query(pugi::xml_node node);

  /// Reads the members of a partition's elements, unless that has been done.
  void read_members(ClassId partition);
  /// Whether a value of the one class may stand for a value of the other.
  bool fits(ClassId given, ClassId wanted) const;
  bool divides(ClassId partition, ClassId base) const;
  /// The sort to which all the operands can be converted, if there is one.
  Classes common_sort(llvm::ArrayRef<Typed> operands) const;
  /// These convert a term to a sort, or report that it has another.
  TermId as_bag(const Typed& typed, const Classes& sort);
  std::vector<TermId> as_colour(const Typed& typed, const Classes& sort) const;
  TermId as_value(const Typed& typed, ClassId id) const { return as_colour(typed, {id}).front(); }
  /// The class of a term that must have exactly one.
  ClassId only_class(const Typed& typed) const;
  [[noreturn]] void mismatch(const Typed& typed, const std::string& wanted) const;

  const Locator& locator_;
  SortReader& sorts_;
  ColouredNet& net_;
  Effort& effort_;
  std::map<Term, TermId> known_;
  IdVector<TermId, std::size_t> depths_;
  std::map<pugi::xml_node, Typed> variables_;
  /// The arguments of the named operator whose definition is being read, by their parameters' ids.
  llvm::StringMap<Typed> arguments_;
  std::set<SlotId> used_;
  std::set<ClassId> read_partitions_;
};

}  // namespace gtc::pnml
