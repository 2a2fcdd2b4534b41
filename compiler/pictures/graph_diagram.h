// Makes the diagram of one graph: its nodes, and its arrows with their labels.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "compiler/pictures/diagram.h"

namespace gtc {

/// The bytes of a line in a label, and the lines of a label.
inline constexpr std::size_t longest_line = 60;
inline constexpr std::size_t most_lines = 12;

/// Cuts `lines` short, in number and in length.
void abridge(std::vector<std::string>& lines, std::size_t most = most_lines);

/// How often something has happened in a log. The two differ if only the values of a condition
/// could tell, which a picture does not evaluate.
struct Frequency {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

/// The edges and states to highlight.
struct Highlight {
  std::set<std::pair<StateId, Edge>> edges;
  std::set<StateId> states;
  std::string caption;
  /// For the picture of a log: how often each edge was taken, and how many violations each state
  /// had.
  std::optional<std::map<std::pair<StateId, Edge>, Frequency>> uses = {};
  std::map<StateId, Frequency> violations = {};
};

/// Gives the label of a state's node.
using StateLines = llvm::function_ref<std::vector<std::string>(StateId)>;

/// The label of a state of a minimal automaton, and that of a (type, DCS) state.
std::vector<std::string> number_lines(StateId state);
std::vector<std::string> raw_lines(const PackedSystem& system, Words state);

/// The diagram of `graph`, whose labels are those of `vocabulary`. It has the states within `depth`
/// of the start, with their own numbers as indices, and then the others of the fault.
Diagram graph_diagram(const Vocabulary& vocabulary, const Automaton& graph,
                      std::optional<std::size_t> depth, const Highlight& fault,
                      StateLines lines_of);

}  // namespace gtc
