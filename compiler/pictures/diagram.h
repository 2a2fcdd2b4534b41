// What a drawing of a protocol shows, apart from how it is laid out or styled.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "compiler/driver/check.h"

namespace gtc {

struct Diagram {
  struct Node {
    /// A state's number alone, or a text.
    std::vector<std::string> lines;
    bool is_final = false;
    bool is_faulty = false;
    /// Some of its edges lead out of the picture.
    bool is_cut = false;
    /// If it is final only under a condition.
    std::string ending = {};
  };

  /// The transitions between two nodes that have one action. Those of the fault's trace stand
  /// apart.
  struct Arrow {
    std::size_t from;
    std::size_t to;
    std::vector<std::string> lines;
    bool is_faulty = false;
    /// Its messages in full, and what the spec says of them.
    std::vector<std::string> tooltip = {};
    /// It plays no part in the order of the nodes.
    bool is_dashed = false;
    bool is_mutual = false;
  };

  std::string title;
  std::vector<std::string> caption = {};
  bool has_text_nodes = false;
  /// What the spec says of the protocol and its parts.
  std::vector<std::string> tooltip = {};
  std::vector<Node> nodes = {};
  std::vector<Arrow> arrows = {};
  bool has_wide_arrows = false;
  /// If so, it is the first node.
  bool has_start = true;
  /// For a script to find its nodes and arrows by.
  bool has_ids = false;
};

/// Throws TooLarge past `max_drawn_edges`.
void check_drawn_size(std::size_t count);

struct DiagramOptions {
  /// The (type, DCS) states, in place of the minimal automaton.
  bool raw = false;
  /// The messages of an information protocol, in place of it.
  bool flow = false;
  /// Only the states this many events from the start or fewer, and those of the fault's trace.
  std::optional<std::size_t> depth = {};
};

/// Shows the most finished thing there is: the minimal automaton, else the (type, DCS) states, else
/// the cycle of definitions that was rejected. Returns nothing if there is none of them, or if the
/// states were too many and there is no depth. Throws TooLarge past `max_drawn_edges`.
std::optional<Diagram> make_diagram(const driver::Spec& spec, const driver::CheckResult& result,
                                    const DiagramOptions& options, const Budget& budget);

/// With no heading. `graph` is the minimal automaton, or if there is none, any that has the labels
/// of the protocol's system. A node's place in the diagram is its state's number.
Diagram bare_diagram(const driver::CheckResult& result, const Vocabulary& vocabulary,
                     const Automaton& graph);

/// Whose view it is, and what it leaves out.
std::vector<std::string> scope_captions(const driver::CheckResult& result);

/// A label's name, without the route if that is part of it.
std::string short_name(const Vocabulary& vocabulary, LabelId id);

/// The labels' messages in full, and what the spec says of them.
std::vector<std::string> arrow_tooltip(const Vocabulary& vocabulary,
                                       const std::vector<LabelId>& labels);

}  // namespace gtc
