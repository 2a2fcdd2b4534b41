#include "backends/export.h"

#include <algorithm>
#include <map>

#include "compiler/model/expression_text.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// The format has no escapes, so double quotes become single ones. `i` and `tau` mean the hidden
/// action, so a message with such a name is quoted.
std::string aut_label(const Dfa& dfa, std::string text, ActionId action) {
  if (action != ActionId::none) text += " " + to_text(dfa.protocol(), action);
  std::ranges::replace(text, '"', '\'');
  return text == "i" || text == "tau" ? concat("'", text, "'") : printable(text);
}

std::string aut_label(const Dfa& dfa, Label label) {
  return aut_label(dfa, concat(dfa.direction(label.symbol), dfa.name_of(label)), label.action);
}

struct AutTransition {
  StateId source;
  std::string label;
  StateId target;
};

/// The transitions of a level, with each event of an inner one written out.
std::vector<AutTransition> transitions_of(const Outline& outline, const Outline::Level& level) {
  std::map<std::size_t, std::vector<AutTransition>> inner;
  for (const std::size_t box : level.inner)
    inner[box] = transitions_of(outline, outline.levels[box]);
  const Dfa& dfa = *level.graph;
  std::vector<AutTransition> found;
  for (const StateId state : dfa.automaton().states()) {
    for (const auto [id, target] : dfa.automaton().edges(state)) {
      const Label label = dfa.labels()[id];
      const std::optional<std::size_t> box = outline.box_of(level, label.symbol);
      if (!box) {
        found.push_back({state, aut_label(dfa, label), target});
        continue;
      }
      if (found.size() + inner[*box].size() > max_outline_transitions) {
        throw TooLarge(
            concat("there are more than ", counted(max_outline_transitions, "transition"),
                   " once those of each branch are listed"),
            "use `--to json`, which lists them once");
      }
      const std::string head = aut_label(dfa, outline.levels[*box].title, label.action);
      for (const AutTransition& each : inner[*box]) {
        found.push_back(
            {state,
             concat(head, " (", index(each.source), " -> ", index(each.target), "): ", each.label),
             target});
      }
    }
  }
  return found;
}

}  // namespace

std::string to_aut(const Outline& outline) {
  const Outline::Level& outer = outline.levels.front();
  const std::vector<AutTransition> transitions = transitions_of(outline, outer);
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "des (" << index(Automaton::initial) << ", " << transitions.size() << ", "
      << outer.graph->automaton().state_count() << ")\n";
  for (const auto& [source, label, target] : transitions)
    out << '(' << index(source) << ", \"" << label << "\", " << index(target) << ")\n";
  return text;
}

std::string to_aut(const Dfa& dfa) {
  const Automaton& automaton = dfa.automaton();
  IdVector<LabelId, std::string> labels;
  for (const Label label : dfa.labels()) labels.add(aut_label(dfa, label));
  std::string text;
  llvm::raw_string_ostream out(text);
  out << "des (" << index(Automaton::initial) << ", " << automaton.edge_count() << ", "
      << automaton.state_count() << ")\n";
  for (const StateId state : automaton.states()) {
    for (const auto [label, target] : automaton.edges(state))
      out << '(' << index(state) << ", \"" << labels[label] << "\", " << index(target) << ")\n";
  }
  return text;
}

}  // namespace gtc
