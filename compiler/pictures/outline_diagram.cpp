#include "compiler/pictures/outline_diagram.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/pictures/graph_diagram.h"
#include "compiler/pictures/outline_walk.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// If an `each` runs in more states than this, lines from them all would hide the automaton. Its
/// events are then loops like any others.
constexpr std::size_t most_lines_to_a_box = 4;

/// For each level, the edges that the events of the counterexample may take, and where they lead.
std::vector<Highlight> faults_in(const Outline& outline, const driver::CheckResult& result) {
  std::vector<Highlight> faults(outline.levels.size());
  const auto* fault = result.found<Fault>();
  if (fault == nullptr) return faults;
  faults.front().caption = concat(name(fault->error.code), ": ", fault->error.message);
  if (!fault->counterexample) return faults;

  OutlineWalk walk(outline);
  for (const Sample& event : fault->counterexample->events) {
    walk.step(
        event.symbol,
        [&](const Outline::Level& level) {
          return keys_of_event(*result.vocabulary, event, level.keys);
        },
        [&](std::size_t level, StateId source, Edge edge) {
          faults[level].edges.emplace(source, edge);
        });
  }
  faults.front().states = walk.states_of({});
  for (const auto& [branch, states] : walk.branches())
    faults[branch.first].states.insert(states.begin(), states.end());
  return faults;
}

class OutlineDrawer {
 public:
  OutlineDrawer(const Outline& outline, std::vector<Highlight> highlights,
                std::optional<std::size_t> depth)
      : outline_(outline), depth_(depth), highlights_(std::move(highlights)) {}

  Diagram draw() && {
    for (const Outline::Level& level : llvm::drop_begin(outline_.levels))
      boxes_.push_back({shortened(level.title, longest_line), level.text, 0, std::nullopt});
    for (std::size_t level = 0; level < outline_.levels.size(); ++level) add_level(level);
    check_drawn_size(diagram_.arrows.size());
    diagram_.boxes = std::move(boxes_);
    diagram_.has_text_nodes = !outline_.levels.front().raw_states.empty();
    return std::move(diagram_);
  }

 private:
  /// The box, if `edge` is a loop that stands for nothing but that box's events.
  std::optional<std::size_t> box_of_loop(const Outline::Level& level, StateId source,
                                         Edge edge) const {
    const Label label = level.graph->labels()[edge.label];
    if (edge.target != source || label.action != ActionId::none) return std::nullopt;
    return outline_.box_of(level, label.symbol);
  }

  /// The level's graph without the loops that lines to its boxes replace.
  Automaton without_loops(const Outline::Level& level,
                          std::map<std::size_t, std::set<StateId>>& runs_in) const {
    const Automaton& graph = level.graph->automaton();
    for (const StateId state : graph.states()) {
      for (const Edge edge : graph.edges(state)) {
        if (const auto box = box_of_loop(level, state, edge)) runs_in[*box].insert(state);
      }
    }
    std::erase_if(runs_in,
                  [](const auto& each) { return each.second.size() > most_lines_to_a_box; });
    Automaton rest;
    for (const StateId state : graph.states()) {
      std::vector<Edge> edges;
      llvm::copy_if(graph.edges(state), std::back_inserter(edges), [&](Edge edge) {
        const std::optional<std::size_t> box = box_of_loop(level, state, edge);
        return !box || !runs_in.contains(*box);
      });
      rest.add_state(graph.finality(state), edges);
    }
    return rest;
  }

  void add_level(std::size_t number) {
    const Outline::Level& level = outline_.levels[number];
    std::map<std::size_t, std::set<StateId>> runs_in;
    Diagram part = graph_diagram(*level.graph, without_loops(level, runs_in), depth_,
                                 highlights_[number], [&](StateId state) {
                                   return level.raw_states.empty() ? number_lines(state)
                                                                   : level.raw_states[index(state)];
                                 });
    const std::size_t first = diagram_.nodes.size();
    if (number != 0) boxes_[number - 1].first_node = first;
    for (const std::size_t box : level.inner) {
      if (number != 0) boxes_[box - 1].outer = number - 1;
      for (std::size_t node = 0; node < part.nodes.size(); ++node) {
        if (runs_in[box].contains(part.nodes[node].state))
          boxes_[box - 1].runs_in.push_back(first + node);
      }
    }
    if (number == 0) {
      diagram_ = std::move(part);
      return;
    }
    llvm::append_range(diagram_.nodes, part.nodes);
    for (Diagram::Arrow& arrow : part.arrows) {
      arrow.from += first;
      arrow.to += first;
      diagram_.arrows.push_back(std::move(arrow));
    }
    for (const std::string& line : part.caption) {
      if (!llvm::is_contained(diagram_.caption, line)) diagram_.caption.push_back(line);
    }
    diagram_.has_wide_arrows |= part.has_wide_arrows;
  }

  const Outline& outline_;
  std::optional<std::size_t> depth_;
  std::vector<Highlight> highlights_;
  /// The box of each level but the first.
  std::vector<Diagram::Box> boxes_;
  Diagram diagram_;
};

}  // namespace

Diagram outline_diagram(const driver::Spec& spec, const driver::CheckResult& result,
                        const DiagramOptions& options, const Budget& budget) {
  const auto* fault = result.found<Fault>();
  // A spec with too many states has no minimal automaton, as one without keys has none.
  OutlineOptions wanted{options.raw || (!result.dfa && fault == nullptr), options.depth};
  if (wanted.depth && fault != nullptr && fault->counterexample)
    wanted.depth = std::max(*wanted.depth, fault->counterexample->events.size());
  const Outline outline = make_outline(spec, result, wanted, budget);
  Diagram diagram = OutlineDrawer(outline, faults_in(outline, result), options.depth).draw();

  std::vector<std::string> notes =
      texts_of(outline.rules, [](const std::string& rule) { return "not shown: " + rule; });
  if (!diagram.boxes.empty())
    notes.insert(notes.begin(), "a box shows one branch, and every value of its keys has one");
  abridge(notes);
  diagram.caption.insert(diagram.caption.begin(), notes.begin(), notes.end());
  if (fault != nullptr && !fault->error.run.empty())
    diagram.caption.push_back(
        shortened("in red: " + abridged(fault->error.run, 6), 2 * longest_line));
  return diagram;
}

Diagram bare_diagram(const Outline& outline, const driver::CheckResult& result) {
  return bare_diagram(outline, faults_in(outline, result));
}

Diagram bare_diagram(const Outline& outline, std::vector<Highlight> highlights) {
  return for_embedding(OutlineDrawer(outline, std::move(highlights), std::nullopt).draw());
}

}  // namespace gtc
