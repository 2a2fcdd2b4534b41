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
    /// The node's label: a state's number, or some lines of text.
    std::vector<std::string> lines;
    bool is_final = false;
    bool is_faulty = false;
    /// True if some of its edges lead to states that are not shown.
    bool is_cut = false;
    /// The condition under which the state is final, if it has one.
    std::string ending = {};
    /// The state that the node stands for, in the automaton of its box.
    StateId state{};
  };

  /// A frame around the automaton of an `each`. Its nodes are those from `first_node`, which is its
  /// start, up to the first of the next box. A box comes after the one that it lies in.
  struct Box {
    std::string title;
    std::string tooltip;
    std::size_t first_node;
    std::optional<std::size_t> outer;
    /// The nodes in which the `each` is running. They are outside the box, and point at it.
    std::vector<std::size_t> runs_in = {};
  };

  /// All the transitions from one node to another that have the same action. Those on the fault's
  /// trace get an arrow of their own.
  struct Arrow {
    std::size_t from;
    std::size_t to;
    std::vector<std::string> lines;
    bool is_faulty = false;
    /// The declarations of the arrow's messages, and their `///` comments.
    std::vector<std::string> tooltip = {};
    /// A dashed arrow does not affect the order in which nodes are laid out.
    bool is_dashed = false;
    /// True if the arrow has a head at both ends.
    bool is_mutual = false;
    /// In the picture of a log: how often its transitions may have been taken.
    std::optional<std::uint64_t> uses = {};
    /// The labels of its transitions.
    std::vector<LabelId> labels = {};
  };

  std::string title;
  std::vector<std::string> caption = {};
  bool has_text_nodes = false;
  /// The `///` comments on the protocol and its definitions.
  std::vector<std::string> tooltip = {};
  std::vector<Node> nodes = {};
  std::vector<Arrow> arrows = {};
  std::vector<Box> boxes = {};
  bool has_wide_arrows = false;
  /// True if the first node is marked as the start.
  bool has_start = true;
  /// True if nodes and arrows get ids, by which a page's script can find them.
  bool has_ids = false;
};

/// Throws TooLarge if `count` transitions are more than `max_drawn_edges`.
void check_drawn_size(std::size_t count);

struct DiagramOptions {
  /// Draw the (type, DCS) states instead of the minimal automaton.
  bool raw = false;
  /// Draw how information flows between the messages of an information protocol.
  bool flow = false;
  /// Draw only the states this many events from the start or fewer, and those of the fault's trace.
  std::optional<std::size_t> depth = {};
};

/// Shows the most finished thing there is: the minimal automaton, else the (type, DCS) states, else
/// the cycle of definitions that was rejected. Returns nothing if there is none of them, or if the
/// states were too many and there is no depth. Throws TooLarge past `max_drawn_edges`.
std::optional<Diagram> make_diagram(const driver::Spec& spec, const driver::CheckResult& result,
                                    const DiagramOptions& options, const Budget& budget);

/// A diagram with no title or caption, for embedding in a page. `graph` is the minimal automaton,
/// or if there is none, any graph over the labels of `vocabulary`. A node's index is its state's
/// number.
Diagram bare_diagram(const driver::CheckResult& result, const Vocabulary& vocabulary,
                     const Automaton& graph);

/// Lines that say whose view the Dfa is, and what it leaves out.
std::vector<std::string> scope_captions(const driver::CheckResult& result);

/// A label's name, without the route if that is part of it.
std::string short_name(const Vocabulary& vocabulary, LabelId id);

/// The declarations of the labels' messages, and their `///` comments.
std::vector<std::string> arrow_tooltip(const Vocabulary& vocabulary,
                                       const std::vector<LabelId>& labels);

/// The diagram without its headings, and with ids by which a page can find its states and arrows.
Diagram for_embedding(Diagram diagram);

}  // namespace gtc
