// The explorer page of a spec with keys or collections runs the lowered protocol, but shows the
// outline. This says which parts of the outline stand for each state and label of the former.
#pragma once

#include <string>
#include <vector>

#include "compiler/model/lowering.h"
#include "compiler/pictures/diagram.h"
#include "compiler/pictures/explorer_tables.h"
#include "compiler/pictures/outline.h"

namespace gtc {

struct OutlinePlaces {
  /// How to show one state of `main` or of a branch.
  struct Place {
    /// The nodes of the outline's diagram. There are several if the outline tells apart what the
    /// lowering keeps elsewhere, such as the memory of a constraint.
    std::vector<std::size_t> nodes = {};
    /// The `each` directly inside that can take an event.
    std::vector<EachId> running = {};
    /// The messages that are next, without those of the `each` inside.
    std::vector<ExplorerTables::Next> next = {};
  };

  struct Box {
    /// "each id #2"
    std::string title;
    /// For each state of a branch.
    std::vector<Place> places;
  };

  /// For each node of the explorer's tables.
  std::vector<Place> main;
  IdVector<EachId, Box> boxes;
};

/// `lowered` has the labels of `tables`. Throws TooLarge.
OutlinePlaces places_in_outline(const ExplorerTables& tables, const Vocabulary& lowered,
                                const Outline& outline, const Budget& budget);

/// Gives each arrow of the outline's whole diagram the labels of `lowered` that can take it, in
/// place of its level's own.
void relabel_arrows(Diagram& diagram, const Vocabulary& lowered, const Outline& outline);

}  // namespace gtc
