// Reads the types, markings, inscriptions and guards of a symmetric net.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <pugixml.hpp>

#include <cstdint>
#include <vector>

#include "compiler/frontend/pnml/elements.h"
#include "compiler/model/net.h"

namespace gtc::pnml {

/// The elements of a net, with the references between them resolved.
struct NetElements {
  /// Tokens on one place, which an arc or a marking gives in one of two ways.
  struct Tokens {
    PlaceId place;
    /// The arc, or the place or entry that has the marking.
    pugi::xml_node owner;
    /// The label with a term, if there is one.
    pugi::xml_node label;
    /// The number of plain tokens that the file gives instead, or else the default.
    std::uint32_t count;
  };
  using Marking = std::vector<Tokens>;

  struct Transition {
    pugi::xml_node node;
    Marking takes = {};
    Marking gives = {};
  };

  IdVector<PlaceId, pugi::xml_node> places;
  std::vector<Transition> transitions;
  Marking initial;
  std::vector<Marking> finals;
};

/// Whether the net says that it is a high-level one, or has labels that only those have. `parts`
/// are the children of the net and of its pages.
bool is_high_level(pugi::xml_node net, llvm::ArrayRef<pugi::xml_node> parts);

/// Reads the labels of `elements`, and unfolds the net. `outline` gives the names and spans of the
/// same places and transitions. Throws Failure at the first error.
Net read_symmetric_net(const Locator& locator, llvm::ArrayRef<pugi::xml_node> parts,
                       const NetElements& elements, const Net& outline);

}  // namespace gtc::pnml
