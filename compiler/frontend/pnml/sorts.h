// Reads the declarations and the sorts of a symmetric net.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <pugixml.hpp>

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/frontend/pnml/coloured_net.h"
#include "compiler/frontend/pnml/elements.h"

namespace gtc::pnml {

struct Sort {
  Classes classes;
  /// Whether the values are bags of such colours.
  bool is_bag = false;
};

/// A declaration is read when something first refers to it. So declarations may come in any order,
/// and one that is never used may be of any kind. Every function throws Failure at the first error.
class SortReader {
 public:
  static constexpr ClassId booleans{0};
  static constexpr ClassId integers{1};

  /// `parts` are the children of the net and of its pages. Classes are added to `net`.
  SortReader(const Locator& locator, llvm::ArrayRef<pugi::xml_node> parts, ColouredNet& net,
             Effort& effort);

  /// Marks an element as being read, for as long as it lives. It reports a declaration that refers
  /// to itself, and bounds the depth to which the readers recurse.
  class Visit {
   public:
    Visit(SortReader& reader, pugi::xml_node node);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { open_.erase(node_); }

   private:
    std::set<pugi::xml_node>& open_;
    pugi::xml_node node_;
  };

  /// Spends the effort of looking at an element's attributes and children. An element in a named
  /// operator is read again at each use, so the size of the file does not bound that work.
  void charge_for(pugi::xml_node node) const;
  /// The same, and then `elements_in(node)`.
  std::vector<pugi::xml_node> children_of(pugi::xml_node node) const;

  /// The sort that is the one child of `holder`.
  Sort sort_in(pugi::xml_node holder);
  /// The same for a place or a variable, which must have finitely many values. `owner` names it
  /// for errors, as in "a place".
  Classes finite_sort_in(pugi::xml_node holder, const char* owner);
  /// The class of an enumeration or a partition. Of a partition, the members are not yet read.
  ClassId class_of(pugi::xml_node node);
  /// The element that declares a partition.
  pugi::xml_node declaration_of(ClassId partition) const { return partitions_.at(partition); }
  /// The class and the value of an `feconstant` or a `partitionelement`.
  std::pair<ClassId, std::int64_t> constant(pugi::xml_node node);

  /// The declarations that an attribute of `node` names.
  pugi::xml_node find_sort(pugi::xml_node node, const char* attribute) const;
  pugi::xml_node find_operator(pugi::xml_node node) const;
  pugi::xml_node find_variable(pugi::xml_node node) const;

  /// Whether a `useroperator` names a sort of dots. That is how TAPAAL writes a dot.
  bool names_dot(pugi::xml_node node) const;

  /// The whole number in an attribute.
  std::int64_t number_in(pugi::xml_node node, const char* attribute) const;
  /// "`Client × Item`", or "a multiset of `Client`".
  std::string describe(const Sort& sort) const;

 private:
  using Declarations = llvm::StringMap<pugi::xml_node>;

  void declare_within(pugi::xml_node label);
  Declarations* table_for(llvm::StringRef kind);
  pugi::xml_node find(const Declarations& table, pugi::xml_node node, const char* attribute,
                      const char* noun) const;
  Sort sort(pugi::xml_node node);
  Sort declared_sort(pugi::xml_node declaration);
  Sort product(pugi::xml_node node);
  ClassId range(pugi::xml_node node);

  const Locator& locator_;
  ColouredNet& net_;
  Effort& effort_;
  Declarations sorts_;
  Declarations operators_;
  Declarations variables_;
  std::set<pugi::xml_node> open_;
  std::map<pugi::xml_node, Sort> named_sorts_;
  std::map<pugi::xml_node, ClassId> classes_;
  std::map<pugi::xml_node, std::int64_t> positions_;
  std::map<ClassId, pugi::xml_node> partitions_;
  std::map<std::pair<std::int64_t, std::int64_t>, ClassId> ranges_;
};

}  // namespace gtc::pnml
