#include "backends/export.h"

#include <algorithm>

#include "compiler/model/expression_text.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// The format has no escapes, so double quotes become single ones. `i` and `tau` mean the hidden
/// action, so a message with such a name is quoted.
std::string aut_label(const Dfa& dfa, Label label) {
  std::string text = concat(dfa.direction(label.symbol), dfa.name_of(label));
  if (label.action != ActionId::none) text += " " + to_text(dfa.protocol(), label.action);
  std::ranges::replace(text, '"', '\'');
  return text == "i" || text == "tau" ? concat("'", text, "'") : printable(text);
}

}  // namespace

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
