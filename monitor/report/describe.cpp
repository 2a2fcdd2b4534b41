#include "monitor/report/describe.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "compiler/branches/describe.h"
#include "compiler/checks/replay.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"
#include "monitor/loop/disorder.h"
#include "monitor/report/keyed_locks.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t longest_value = 60;

std::string describe_name(std::string_view name) {
  const auto [family, rest] = llvm::StringRef(name).split('[');
  const bool is_member = rest.size() > 1 && rest.ltrim("0123456789") == "]";
  return is_member ? concat(describe_name(family), "[", shortened(rest, longest_value))
                   : name_or_string(shortened(name, longest_value));
}

bool has_part(const Expressions& expressions, const Action& action,
              llvm::function_ref<bool(ExprId)> is_wanted) {
  const auto is_in_update = [&](const Update& update) {
    return is_wanted(update.condition) || llvm::any_of(update.values, is_wanted);
  };
  return llvm::any_of(expressions.conjuncts(action.guard), is_wanted) ||
         llvm::any_of(expressions.conjuncts(action.where), is_wanted) ||
         std::ranges::any_of(action.assignments, is_wanted, &Assignment::value) ||
         llvm::any_of(action.updates, is_in_update);
}

/// The first place in the spec that has the expression among its conjuncts or values. One that
/// reads a branch's `let` has been rewritten, but still prints as it was written.
std::optional<Span> place_of(const Protocol& protocol, std::optional<MessageId> message,
                             ExprId culprit) {
  const bool is_rewritten = protocol.expressions.has_leaf(culprit, [&](const Expr& leaf) {
    return leaf.op == Op::collection &&
           !protocol.expressions[id_at<CollectionId>(leaf.number)].capacity_name.empty();
  });
  const std::string text = is_rewritten ? to_text(protocol, culprit) : "";
  const auto is_culprit = [&](ExprId id) {
    return is_rewritten ? to_text(protocol, id) == text : id == culprit;
  };
  for (const Term& term : (protocol.lowering ? *protocol.lowering->source : protocol).terms) {
    const bool is_message = term.kind == Term::Kind::message;
    if (term.action == ActionId::none || (is_message && term.message != message)) continue;
    if (!has_part(protocol.expressions, protocol.expressions[term.action], is_culprit)) continue;
    const Message& own = protocol.messages[term.message];
    return is_message && own.action != ActionId::none ? own.action_span : term.span;
  }
  return std::nullopt;
}

/// "branch id 1: answer, with n = 2"
void add_branch_lines(const BranchList& branches, std::vector<std::string>& lines) {
  for (const KeyedBranch& branch : branches.first) {
    const std::string variables = branch.describe_variables();
    lines.push_back(concat("branch ", to_text(branch.keys()), ": ", branch.state().text,
                           variables.empty() ? "" : ", with ", variables));
  }
  if (const std::size_t more = branches.count - branches.first.size(); more > 0)
    lines.push_back(
        concat("... and ", with_commas(more), more == 1 ? " more branch" : " more branches"));
}

}  // namespace

std::string describe_names(llvm::ArrayRef<std::string_view> names) {
  if (names.size() < 2) return names.empty() || names[0].empty() ? "" : describe_name(names[0]);
  std::vector<std::string> each;
  llvm::transform(names, std::back_inserter(each), describe_name);
  return concat("{", abridged(each, 12), "}");
}

std::string describe_place(const Sources& sources, Span span) {
  span = sources.origin(span);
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
  constexpr std::size_t most_branches = 5;
  constexpr std::size_t longest_type = 200;
  std::vector<StateText> texts;
  for (const gt::detail::Alternative& each : llvm::ArrayRef(state->alternatives).take_front(most)) {
    texts.push_back({program.describe(each, longest_type),
                     describe_store(program.system().store, each.store),
                     describe_valuation(program.protocol(), program.values_in(each)),
                     started_branches(program, each, most_branches)});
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
    add_branch_lines(text.branches, lines);
  }
  if (const std::size_t more = state->alternatives.size() - texts.size(); more > 0)
    lines.push_back("or: " + counted(more, "more state"));
  return lines;
}

std::vector<Mark> locks(LazyDfa& dfa, const State& state, std::optional<SymbolId> symbol,
                        Parts parts) {
  constexpr std::size_t most = 5;
  const MonitorProgram& program = dfa.program();
  const std::vector<MessageId> unlocked = expected_within(Reach::bounded, dfa, state);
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
  if (symbol) llvm::append_range(marks, keyed_locks(program, state, *symbol, parts));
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
  found.message.insert(0, for_keys(keys_of_event(program, symbol, parts)));
  return found;
}

Explanation explain_lock(LazyDfa& dfa, const Sources* sources, const std::string& name,
                         const State& state, SymbolId symbol, Parts parts) {
  const std::vector<Mark> marks = locks(dfa, state, symbol, parts);
  // The readings of an ambiguous spec may differ in the constraints that they have met.
  if (marks.empty()) return {gt::Reason::locked, name + " waits for a constraint"};
  Explanation found{gt::Reason::locked, marks.front().label};
  if (sources == nullptr) return found;
  for (const Mark& lock : marks) {
    found.notes.push_back(concat(&lock == marks.data() ? "that is" : lock.label + ", by",
                                 " the constraint at ", describe_place(*sources, lock.span)));
  }
  return found;
}

Explanation explain_deadline(const MonitorProgram& program, const Sources& sources,
                             const Firing& firing) {
  const Timer& timer = program.protocol().timers[firing.timer];
  Explanation found{gt::Reason::deadline,
                    concat(for_keys(keys_of_firing(program.protocol(), firing)), "no ",
                           any_of_text(program.protocol(), timer.answers), " came within ",
                           to_text(firing.duration), " after ", program.name(firing.event.name()))};
  if (!firing.waited) {
    found.notes.emplace_back("the protocol has ended without one");
  } else if (*firing.waited > firing.duration + Duration(1)) {  // or else it has only just run out
    found.notes.push_back("the time since then is " + describe_time(*firing.waited));
  }
  found.notes.push_back("that is the deadline at " + describe_place(sources, timer.span));
  return found;
}

Explanation explain_refusal(LazyDfa& dfa, const Sources* sources, gt::Reason reason,
                            const std::string& name, const State& state, SymbolId symbol,
                            Parts parts) {
  constexpr std::size_t most_awaited = 3;
  const MonitorProgram& program = dfa.program();
  if (reason == gt::Reason::condition)
    return explain_condition(program, sources, state, symbol, parts);
  Explanation why{
      reason, name + (reason == gt::Reason::overflow ? " would pass a limit" : " cannot come now")};
  if (reason == gt::Reason::locked) {
    why = explain_lock(dfa, sources, name, state, symbol, parts);
  } else if (reason == gt::Reason::unexpected) {
    const BranchContext context =
        branch_context(program, state, symbol, parts, most_awaited, Reach::bounded);
    if (auto found = explain_by_branches(program, name, state, symbol, context)) return *found;
  }
  why.message.insert(0, for_keys(keys_of_event(program, symbol, parts)));
  return why;
}

std::string describe_difference(const Message& message, const std::string& wanted,
                                const std::string& given, const char* part) {
  return concat(message.name, " must ", wanted, ", ",
                given.empty() ? concat("but the event has no ", part) : "not " + given);
}

std::optional<Lines> suggest_label(const Protocol& protocol, std::string_view label) {
  std::vector<std::string> labels;
  for (const Message& message : protocol.messages) {
    if (message.name == label && message.timer)
      return Lines{concat(ticked(label), " is a timeout: the clock gives it, never the log")};
    if (message.name == label && !has_label(message, label)) {
      return Lines{concat(ticked(label), " is a message's name, not its label: ", message.name,
                          " = ", to_text(protocol, message))};
    }
    for (const LabelPattern& pattern : message.labels) {
      if (!pattern.is_prefix) labels.push_back(pattern.text);
    }
  }
  const std::optional<std::string> meant = closest(label, labels);
  if (!meant) return std::nullopt;
  if (*meant == label) return Lines();
  return Lines{concat("did you mean ", ticked(*meant), "?")};
}

}  // namespace gtc::monitor
