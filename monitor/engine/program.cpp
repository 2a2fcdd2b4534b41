#include "monitor/engine/program.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cassert>
#include <set>

#include "compiler/branches/describe.h"
#include "compiler/driver/net.h"
#include "compiler/driver/view.h"
#include "compiler/model/matching.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/nets/net_system.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// Tables with no point but the finished one, over these messages. `events` loses its type.
std::unique_ptr<driver::LazyType> empty_tables(Protocol events, Alphabet alphabet, Span span) {
  events.terms = {};
  events.definitions = {};
  events.constraints = {};
  events.assertions = {};
  events.main = events.terms.add({Term::Kind::end, span});
  const Vocabulary vocabulary(std::make_shared<const Protocol>(std::move(events)),
                              std::move(alphabet), span);
  return std::make_unique<driver::LazyType>(
      driver::LazyType{vocabulary, {vocabulary.protocol(), vocabulary.alphabet(), {}}});
}

/// A message that stands for `symbol` alone. Where messages overlap, it has to be added.
MessageId message_for(SymbolId symbol, Protocol& events, Alphabet& alphabet) {
  std::vector<MessageId>& messages = alphabet.symbols[symbol].messages;
  const MessageId narrowest = *std::ranges::min_element(
      messages, {}, [&](MessageId id) { return alphabet.symbols_of[id].size(); });
  if (alphabet.symbols_of[narrowest].size() == 1) return narrowest;
  Message made = events.messages[narrowest];
  made.name = alphabet.symbols[symbol].name;
  alphabet.symbols_of.add({symbol});
  alphabet.own_symbol.add(symbol);
  return messages.emplace_back(events.messages.add(std::move(made)));
}

/// The type at a point of `tables_of`, one event deep: "a : ... + b + end". An automaton keeps no
/// terms from which to write the rest.
std::string describe_point(const LazySystem& system, const Protocol& events, std::uint32_t point) {
  std::vector<std::string> choices;
  const gt::detail::LazyPoint* at = &system.points[point];
  for (std::uint32_t i = at->first_move; i < at[1].first_move; ++i) {
    const auto [message, target] = system.moves[i];
    choices.push_back(events.messages[id_at<MessageId>(message)].name +
                      (target != 0 ? " : ..." : ""));
  }
  if (at->can_end) choices.emplace_back("end");
  return llvm::join(choices, " + ");
}

/// The signature of a checkpoint covers the points and messages that are made here.
std::unique_ptr<const driver::LazyType> tables_of(const Dfa& dfa) {
  assert(!dfa.has_data() && "the labels are the symbols");
  const Automaton& automaton = dfa.automaton();
  // A final state without edges is point 0, and the others become points 1, 2 and so on.
  std::vector<StateId> states;
  IdVector<StateId, std::uint32_t> point_of(automaton.state_count());
  for (const StateId state : automaton.states()) {
    if (automaton.is_final(state) && automaton.edges(state).empty()) continue;
    states.push_back(state);
    point_of[state] = static_cast<std::uint32_t>(states.size());
  }

  Protocol events = dfa.protocol();
  Alphabet alphabet = dfa.alphabet();
  std::vector<gt::detail::LazyPoint> points{{0, 0, false, true, 0}};
  std::vector<gt::detail::LazyMove> moves;
  const auto add_point = [&](bool can_end) {
    points.push_back({static_cast<std::uint32_t>(moves.size()), 0, false, can_end, ~Word{0}});
  };
  for (const StateId state : states) {
    add_point(automaton.is_final(state));
    for (const auto [label, target] : automaton.edges(state))
      moves.push_back({index(message_for(symbol_of(label), events, alphabet)), point_of[target]});
    if (!automaton.edges(state).empty()) continue;
    // A dead end waits for a message that no event matches.
    alphabet.symbols_of.add({});
    alphabet.own_symbol.add(std::nullopt);
    moves.push_back({index(events.messages.add({"(nothing more)", dfa.span()})), 0});
  }
  add_point(false);

  auto type = empty_tables(std::move(events), std::move(alphabet), dfa.span());
  LazySystem& system = type->system;
  system.start = point_of[Automaton::initial];
  system.endings.resize(points.size());
  system.has_message.resize(points.size(), 1);
  system.move_actions.resize(moves.size());
  system.points = std::move(points);
  system.moves = std::move(moves);
  return type;
}

}  // namespace

MonitorProgram::MonitorProgram(std::unique_ptr<const driver::LazyType> type,
                               std::shared_ptr<const Dfa> dfa, const Budget& budget)
    : type_(std::move(type)),
      dfa_(std::move(dfa)),
      max_states_(budget.max_states),
      tables_(system().tables()),
      reads_values_(monitor_reads_values(protocol())),
      liveness_(system(), alphabet()),
      timer_system_(protocol(), alphabet(), Duration(1)),
      timer_tables_(timer_system_.tables()) {
  assert(!(dfa_ && has_data()) && "steps with data do not follow a DFA");
  for (const VariableId id : protocol().variables.ids()) {
    protocol().expression_of(id);  // so that describing the variable later only finds it
    if (!protocol().variables[id].initial) inputs_.push_back(id);
  }
  for (const Claim& claim : protocol().assumptions)
    assumptions_.push_back(protocol().expressions.action(claim.condition));
  prepare_timers();
  prepare_names();
  if (reads_values_) compiled_ = CompiledActions(protocol().expressions);
}

MonitorProgram::MonitorProgram(const std::shared_ptr<const Dfa>& dfa, const Budget& budget)
    : MonitorProgram(tables_of(*dfa), dfa, budget) {
  has_tables_of_dfa_ = true;
}

MonitorProgram::MonitorProgram(const driver::PetriNet& net, std::shared_ptr<const Dfa> dfa,
                               const Budget& budget)
    : MonitorProgram(
          empty_tables(net.vocabulary.protocol(), net.vocabulary.alphabet(), net.net.span),
          std::move(dfa), budget) {
  net_ = net;
}

void MonitorProgram::prepare_timers() {
  for (const SymbolId symbol : alphabet().symbols.ids()) {
    const gt::detail::TimedSymbol* timed = &timer_tables_.symbols[index(symbol)];
    std::vector<std::pair<TimerId, ActionId>> own;
    for (std::uint32_t i = timed->first_effect; i < timed[1].first_effect; ++i)
      own.emplace_back(id_at<TimerId>(timer_tables_.effects[i].timer), timer_system_.conditions[i]);
    if (llvm::all_of(own, [](const auto& each) { return each.second == ActionId::none; })) own = {};
    timer_conditions_.add(std::move(own));
  }
  if (has_dynamic_timers(protocol())) dynamic_tables_ = timer_system_.dynamic_tables(timer_tables_);
  const Expressions& expressions = protocol().expressions;
  clock_parts_ = {expressions.clock_part(Op::now), expressions.clock_part(Op::position),
                  expressions.clock_part(Op::ticks), expressions.clock_part(Op::duration)};
  const auto is_used = [&](MessageId id) { return type_->vocabulary.is_used(id); };
  needs_clock_ =
      reads_now(protocol()) || llvm::any_of(protocol().timers, [&](const Timer& timer) {
        if (timer.timeout) return is_used(*timer.timeout);
        return llvm::any_of(alphabet().symbols_of_any(timer.starts), [&](SymbolId symbol) {
          return llvm::any_of(alphabet().symbols[symbol].messages, is_used);
        });
      });
}

void MonitorProgram::prepare_names() {
  for (const SymbolId symbol : alphabet().symbols.ids()) {
    is_divided_.add(is_divided_by_where(protocol(), alphabet().symbols[symbol]));
    if (is_divided_[symbol]) divided_names_[symbol] = type_->vocabulary.name_of({symbol});
  }
  for (const MessageId id : protocol().messages.ids()) {
    wheres_.add(type_->vocabulary.is_used(id) && has_where(protocol(), id)
                    ? protocol().expressions.action(where_of(protocol(), id))
                    : ActionId::none);
  }
}

std::vector<MessageId> MonitorProgram::used_messages() const {
  std::vector<MessageId> messages;
  for (const gt::detail::LazyMove move : system().moves)
    messages.push_back(id_at<MessageId>(move.message));
  if (net_ && dfa_) {
    for (const StateId state : automaton()->states()) {
      for (const Edge edge : automaton()->edges(state))
        llvm::append_range(messages, alphabet().symbols[symbol_of(edge.label)].messages);
    }
  } else if (net_) {
    for (const MessageId id : protocol().messages.ids()) messages.push_back(id);
  }
  return sorted_set(std::move(messages));
}

std::string MonitorProgram::describe(const Alternative& state, std::size_t max_length) const {
  if (net_) {
    std::vector<std::string> places;
    for (const auto& [place, count] : marking_of(state.store)) {
      const Net::Place& own = net_->net.places[place];
      places.push_back(
          concat(name_or_string(own.name), own.colour, count > 1 ? concat(" ×", count) : ""));
    }
    return concat("{", shortened(llvm::join(places, ", "), max_length), "}");
  }
  if (!has_tables_of_dfa_) return describe_type(system(), state.type, max_length);
  return shortened(describe_point(system(), protocol(), state.type.point), max_length);
}

void MonitorProgram::clear_dead_bits(Alternatives& states) const {
  if (liveness_.is_idle()) return;
  for (Alternative& state : states) liveness_.clear_dead_bits(state);
  if (states.size() > 1) gt::detail::normalize(states);
}

std::optional<MessageId> MonitorProgram::message_of(NameId id) const {
  if (index(id) < tables_.symbol_count) return std::nullopt;
  return id_at<MessageId>(index(id) - tables_.symbol_count);
}

std::string MonitorProgram::name(NameId id) const {
  if (const std::optional<MessageId> message = message_of(id))
    return protocol().messages[*message].name;
  const auto symbol = id_at<SymbolId>(index(id));
  return is_divided_[symbol] ? divided_names_.at(symbol) : alphabet().symbols[symbol].name;
}

std::vector<NamedSymbol> MonitorProgram::named_symbols(
    const std::vector<MessageId>& messages) const {
  std::vector<NamedSymbol> found;
  for (const MessageId message : messages) {
    for (const SymbolId symbol : alphabet().symbols_of[message])
      found.push_back({symbol, name_id_of(symbol, message)});
  }
  return sorted_set(std::move(found));
}

std::vector<std::string> MonitorProgram::names(const std::vector<MessageId>& messages) const {
  std::vector<std::string> texts;
  std::set<std::string> seen;
  for (const NamedSymbol each : named_symbols(messages)) {
    std::string text = name(each.name);
    if (seen.insert(text).second) texts.push_back(std::move(text));
  }
  return texts;
}

std::unique_ptr<const MonitorProgram> build_program(const driver::Spec& spec,
                                                    ProgramOptions options, const Budget& budget,
                                                    Diagnostics& diagnostics) {
  const auto* net = spec.as<driver::PetriNet>();
  Diagnostics ignored;
  if (!options.role.empty() ||
      (net != nullptr && options.lists_states && !check_growth(*net, budget, ignored))) {
    driver::CheckResult result = check(spec, budget, diagnostics);
    if (!diagnostics.stopped() && !driver::is_plain(*result.dfa)) {
      return std::make_unique<MonitorProgram>(
          lazy_view(std::get<driver::GlobalType>(spec.model), *result.dfa, options.role, budget,
                    diagnostics, options.branch_history),
          nullptr, budget);
    }
    add_dfa(result, options.role, budget, diagnostics);
    return diagnostics.stopped() ? nullptr : std::make_unique<MonitorProgram>(result.dfa, budget);
  }
  if (net != nullptr) {
    check_growth(*net, budget, diagnostics);
    return std::make_unique<MonitorProgram>(
        *net, options.wants_dfa ? dfa_if_small(*net, budget) : nullptr, budget);
  }
  auto type = build_lazy_type(std::get<driver::GlobalType>(spec.model), budget, diagnostics,
                              options.branch_history);
  if (!type) return nullptr;
  std::shared_ptr<const Dfa> dfa =
      options.wants_dfa ? dfa_if_small(*type, budget, diagnostics) : nullptr;
  return std::make_unique<MonitorProgram>(std::move(type), std::move(dfa), budget);
}

}  // namespace gtc::monitor
