#include "monitor/report/describe.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "compiler/branches/describe.h"
#include "compiler/checks/replay.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t longest_value = 60;

std::string describe_name(std::string_view name) {
  const auto [family, rest] = llvm::StringRef(name).split('[');
  const bool is_member = rest.size() > 1 && rest.ltrim("0123456789") == "]";
  return is_member ? concat(describe_name(family), "[", shortened(rest, longest_value))
                   : name_or_string(shortened(name, longest_value));
}

/// The first place in the spec that has the expression among its conjuncts or values.
std::optional<Span> place_of(const Protocol& protocol, std::optional<MessageId> message,
                             ExprId culprit) {
  for (const Term& term : protocol.terms) {
    const bool is_message = term.kind == Term::Kind::message;
    if (term.action == ActionId::none || (is_message && term.message != message)) continue;
    const Action& action = protocol.expressions[term.action];
    const auto has = [&](ExprId half) {
      return llvm::is_contained(protocol.expressions.conjuncts(half), culprit);
    };
    if (!has(action.guard) && !has(action.where) &&
        std::ranges::count(action.assignments, culprit, &Assignment::value) == 0)
      continue;
    const Message& own = protocol.messages[term.message];
    return is_message && own.action != ActionId::none ? own.action_span : term.span;
  }
  return std::nullopt;
}

}  // namespace

std::string describe_names(llvm::ArrayRef<std::string_view> names) {
  if (names.size() < 2) return names.empty() || names[0].empty() ? "" : describe_name(names[0]);
  std::vector<std::string> each;
  llvm::transform(names, std::back_inserter(each), describe_name);
  return concat("{", abridged(each, 12), "}");
}

std::string describe_place(const Sources& sources, Span span) {
  const SourceFile& spec = sources[span.file];
  return concat(spec.name(), ":", spec.position(span.begin).line);
}

std::string describe_cell(const Cell& cell) {
  if (!cell.is_scalar()) return cell.kind == Cell::Kind::list ? "[...]" : "{...}";
  const std::string text = shortened(cell.text, longest_value);
  const bool is_string = cell.kind == Cell::Kind::string ||
                         (cell.kind == Cell::Kind::text && values_of(cell, ';').size() == 1);
  return is_string ? to_text(Literal(text)) : text;
}

std::string describe_event(const EventClassifier& classifier, const Observation& event) {
  std::vector<std::string> fields;
  for (const auto& [name, slot] : classifier.fields()) {
    const Cell& cell = event.record->cells[slot];
    if (!cell.is_absent())
      fields.push_back(concat(name_or_string(name), " = ", describe_cell(cell)));
  }
  std::string text = describe_name(event.label);
  if (!fields.empty()) text += concat("(", abridged(fields, 12), ")");
  if (!event.route.from.empty()) text += " from " + describe_name(event.route.from);
  if (!event.route.to.empty()) text += " to " + describe_names(event.route.to);
  if (!event.performative.empty()) text += " as " + describe_name(event.performative);
  return text;
}

std::vector<StateText> describe_states(const MonitorProgram& program, const State& state) {
  constexpr std::size_t most = 8;
  constexpr std::size_t longest_type = 200;
  std::vector<StateText> texts;
  for (const gt::detail::Alternative& each : llvm::ArrayRef(state->alternatives).take_front(most)) {
    texts.push_back({program.describe(each, longest_type),
                     describe_store(program.system().store, each.store),
                     describe_variables(program.protocol(), program.values_in(each))});
  }
  return texts;
}

std::vector<std::string> describe_states_in_lines(const MonitorProgram& program,
                                                  const State& state) {
  const std::vector<StateText> texts = describe_states(program, state);
  std::vector<std::string> lines;
  for (const StateText& text : texts) {
    lines.push_back(concat(lines.empty() ? "" : "or ",
                           program.net() != nullptr ? "marking: " : "type: ", text.type));
    if (!text.store.empty()) lines.push_back("DCS: " + abridged(text.store, 20));
    if (!text.values.empty()) lines.push_back("values: " + text.values);
  }
  if (const std::size_t more = state->alternatives.size() - texts.size(); more > 0)
    lines.push_back("or: " + counted(more, "more state"));
  return lines;
}

std::vector<Mark> locks(LazyDfa& dfa, const State& state, std::optional<SymbolId> symbol) {
  constexpr std::size_t most = 5;
  const MonitorProgram& program = dfa.program();
  const std::vector<MessageId> unlocked = dfa.unlocked(state);
  std::set<MessageId> seen(unlocked.begin(), unlocked.end());
  std::vector<Mark> marks;
  for (const Alternative& each : state->alternatives) {
    for_each_move(program.tables(), each, [&](const gt::detail::LazyMove& move, auto /*values*/) {
      const auto message = id_at<MessageId>(move.message);
      if (is_unlocked(program.tables(), each, move.message)) return;
      const bool is_asked =
          !symbol || std::ranges::binary_search(program.alphabet().symbols_of[message], *symbol);
      if (is_asked && marks.size() < most && seen.insert(message).second)
        llvm::append_range(marks, lock_marks(program.system().store, each.store, message));
    });
  }
  return marks;
}

Explanation explain_condition(const MonitorProgram& program, const Sources* sources,
                              const State& state, SymbolId symbol, Parts parts) {
  constexpr std::size_t most = 5;
  const UnmetConditions unmet_conditions = program.unmet_conditions(state, symbol, parts);
  const std::string name = program.name_of_event(state, symbol, parts);
  Explanation found{unmet_conditions.is_out_of_range ? gt::Reason::overflow
                                                     : gt::Reason::condition};
  std::set<std::string> said;
  for (const auto& [message, unmet] : unmet_conditions.all) {
    const std::string sentence =
        concat(message ? program.protocol().messages[*message].name : name, " ", unmet.describe());
    if (said.size() == most || !said.insert(sentence).second) continue;
    const std::optional<Span> place =
        sources != nullptr ? place_of(program.protocol(), message, unmet.culprit) : std::nullopt;
    const std::string at = place ? describe_place(*sources, *place) : "";
    if (said.size() > 1) {
      found.notes.push_back(concat("or else ", sentence, place ? concat(" (", at, ")") : ""));
      continue;
    }
    found.message = sentence;
    if (place) found.notes.push_back("that is written at " + at);
  }
  if (said.empty()) found.message = name + " meets no condition here";
  return found;
}

Explanation explain_refusal(LazyDfa& dfa, gt::Reason reason, const std::string& name,
                            const State& state, SymbolId symbol, Parts parts) {
  if (reason == gt::Reason::condition)
    return explain_condition(dfa.program(), nullptr, state, symbol, parts);
  if (reason == gt::Reason::locked) return {reason, locks(dfa, state, symbol).front().label};
  return {reason,
          name + (reason == gt::Reason::overflow ? " would pass a limit" : " cannot come now")};
}

}  // namespace gtc::monitor
