#include "monitor/engine/lazy_dfa.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "compiler/branches/timer_system.h"
#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

using gt::detail::Alternative;
using gt::detail::Alternatives;

/// Roughly: the path to the first branch. Other nodes are mostly shared with the state before.
std::size_t bytes_of(const Alternative& state) {
  std::size_t bytes = sizeof(state) + (state.store.size() * sizeof(Word));
  for (const auto* node = state.type.node.get(); node != nullptr;
       node = node->parts.front().process.node.get())
    bytes += sizeof(*node) + (node->parts.size() * sizeof(node->parts[0]));
  return bytes;
}

IdVector<SymbolId, std::vector<std::pair<TimerId, ActionId>>> conditions_of_timers(
    const Compiled& compiled) {
  const TimerSystem timers(compiled.protocol, compiled.alphabet, Duration(1));
  IdVector<SymbolId, std::vector<std::pair<TimerId, ActionId>>> all(
      compiled.alphabet.symbols.size());
  for (const SymbolId symbol : all.ids()) {
    const gt::detail::TimedSymbol* timed = &timers.symbols[index(symbol)];
    for (std::uint32_t i = timed->first_effect; i < timed[1].first_effect; ++i)
      all[symbol].emplace_back(id_at<TimerId>(timers.effects[i].timer), timers.conditions[i]);
    if (llvm::all_of(all[symbol], [](const auto& each) { return each.second == ActionId::none; }))
      all[symbol] = {};
  }
  return all;
}

}  // namespace

LazyDfa::LazyDfa(const Compiled& compiled, const LazySystem& system, std::size_t max_bytes)
    : compiled_(compiled),
      system_(system),
      tables_(system.tables()),
      has_data_(gtc::has_data(compiled.protocol)),
      reads_values_(monitor_reads_values(compiled.protocol)),
      liveness_(system, compiled.alphabet),
      reached_(reached_messages(compiled.protocol)),
      timer_conditions_(conditions_of_timers(compiled)),
      max_bytes_(max_bytes),
      nowhere_(intern({}, {})),
      coverage_{IdVector<MessageId, bool>(compiled.protocol.messages.size()),
                std::vector<bool>(compiled.dfa ? compiled.automaton->edge_count() : 0)} {
  const Protocol& protocol = compiled.protocol;
  for (const Symbol& symbol : compiled.alphabet.symbols)
    is_divided_.add(is_divided_by_where(protocol, symbol));
  const Values zeros(protocol.variables.size());
  for (const VariableId id : protocol.variables.ids()) {
    if (!protocol.variables[id].initial) inputs_.push_back(id);
  }
  if (!has_data_) {
    start_ =
        intern(gt::detail::initial(tables_), std::vector(compiled.dfa ? 1 : 0, Automaton::initial));
  } else {
    start_ = inputs_.empty() ? start_with(zeros) : nowhere_;
  }
}

void LazyDfa::renew(StateSet& set) {
  set.serial = next_serial_++;
  set.hash = 0;
  for (const Alternative& state : set.alternatives) set.hash = mix(set.hash, state.hash());
  set.can_end = has_data_
                    ? gt::detail::can_end(tables_, set.alternatives, Program(compiled_.protocol))
                    : gt::detail::can_end(tables_, set.alternatives);
  set.is_finished.reset();
  set.timeouts.reset();
}

gt::Reason LazyDfa::step_alone(State& state, SymbolId symbol) {
  --unremembered_steps_;
  const gt::detail::LazyMove* move =
      state->owners == 1 ? step_in_place(tables_, state->alternatives, index(symbol)) : nullptr;
  if (move == nullptr) return adopt(state, successor(tables_, state->alternatives, index(symbol)));
  coverage_.messages[id_at<MessageId>(move->message)] = true;
  renew(*state);
  return gt::Reason::accepted;
}

/// Makes the outcome of a step a set of the caller's own.
gt::Reason LazyDfa::adopt(State& state, gt::detail::LazyOutcome outcome) {
  if (outcome.reason != gt::Reason::accepted) return outcome.reason;
  for (const std::uint32_t message : outcome.fired)
    coverage_.messages[id_at<MessageId>(message)] = true;
  if (state->owners > 1) state = llvm::makeIntrusiveRefCnt<StateSet>();
  state->alternatives = std::move(outcome.next);
  clear_dead_bits(state->alternatives);
  renew(*state);
  return gt::Reason::accepted;
}

/// See Note [Live timeouts]. A wide fork that is stepped in place goes without this.
void LazyDfa::clear_dead_bits(Alternatives& alternatives) const {
  if (liveness_.is_idle()) return;
  for (Alternative& state : alternatives) liveness_.clear_dead_bits(state);
  if (alternatives.size() > 1) gt::detail::normalize(alternatives);
}

State LazyDfa::intern(Alternatives alternatives, std::vector<StateId> places) {
  clear_dead_bits(alternatives);
  const State set = llvm::makeIntrusiveRefCnt<StateSet>();
  std::size_t bytes = 2 * sizeof(StateSet);
  for (const Alternative& state : alternatives) bytes += bytes_of(state);
  set->alternatives = std::move(alternatives);
  set->places = std::move(places);
  renew(*set);
  const auto [found, is_new] = sets_.insert(set);
  if (is_new) bytes_ += bytes;
  return *found;
}

void LazyDfa::forget_if_full() {
  if (bytes_ > max_bytes_) {
    // Coverage of the automaton, and the large sets of a start anywhere, need the memory.
    if (lookups_ < 2 * std::size_t{transitions_.size()} && !compiled_.dfa && !starts_anywhere_)
      unremembered_steps_ = 256 * lookups_;
    transitions_.clear();
    equivalences_.clear();
    sets_.clear();
    sets_.insert(start_);
    bytes_ = lookups_ = 0;
  }
}

LazyDfa::Transition& LazyDfa::add_transition(const State& state, SymbolId symbol) {
  forget_if_full();
  gt::detail::LazyOutcome outcome = successor(tables_, state->alternatives, index(symbol));
  Transition made{nullptr, outcome.reason};
  if (outcome.reason == gt::Reason::accepted) {
    const Automaton* automaton = compiled_.automaton;
    made.target =
        intern(std::move(outcome.next),
               compiled_.dfa ? follow(*automaton, state->places, PackedSystem::label_of(symbol))
                             : std::vector<StateId>());
    llvm::append_range(made.fired, sorted_set(std::move(outcome.fired)));
  }
  bytes_ += 3 * sizeof(made);  // with its key, and the table's spare room
  return transitions_.try_emplace(key(state, symbol), std::move(made)).first->second;
}

void LazyDfa::cover(Transition& transition, const State& source, SymbolId symbol) {
  for (const std::uint32_t message : transition.fired)
    coverage_.messages[id_at<MessageId>(message)] = true;
  transition.fired.clear();
  // A conversation that began anywhere covers nothing until it is clear where it is.
  if (!compiled_.dfa || source->places.size() != 1) return;
  const Automaton& automaton = *compiled_.automaton;
  for (const Edge& edge : automaton.edges(source->places.front(), PackedSystem::label_of(symbol)))
    coverage_.edges[automaton.number_of(edge)] = true;
}

void LazyDfa::start_anywhere(const Budget& budget) {
  if (types_have_data(compiled_.protocol)) {
    throw Failure(Code::unsupported, "`--start anywhere` cannot follow a protocol with data",
                  "start the log where its conversations start");
  }
  const auto hash = [](const Alternative& state) { return state.hash(); };
  std::unordered_set<Alternative, decltype(hash)> seen;
  Alternatives all;
  std::size_t bytes = 0;
  const auto give_up = [&] {
    throw TooLarge(concat("`--start anywhere` has to list every state, and there are more than ",
                          with_commas(all.size() - 1)),
                   "start the log where its conversations start");
  };
  const auto add = [&](Alternatives states) {
    clear_dead_bits(states);
    for (const Alternative& state : states) {
      if (!seen.insert(state).second) continue;
      all.push_back(state);
      bytes += bytes_of(state);
      if (all.size() > std::min(budget.max_states, max_start_states) || bytes > max_start_bytes)
        give_up();
    }
  };
  add(start_->alternatives);
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to them
  for (std::size_t done = 0; done < all.size(); ++done) {
    const Alternatives one{all[done]};
    for (const SymbolId symbol : compiled_.alphabet.symbols_of_any(unlocked(one))) {
      // This arms each timeout that some event of the symbol would.
      gt::detail::LazyOutcome outcome = successor(tables_, one, index(symbol));
      if (outcome.reason == gt::Reason::overflow) give_up();
      add(std::move(outcome.next));
    }
  }
  gt::detail::normalize(all);
  std::vector<StateId> places;
  if (compiled_.dfa) {
    for (const StateId place : compiled_.automaton->states()) places.push_back(place);
  }
  start_ = intern(std::move(all), std::move(places));
  max_bytes_ += 8 * bytes;  // the first steps lead to sets that are nearly as large
  starts_anywhere_ = true;
}

bool LazyDfa::compare(const State& first, const State& second) {
  constexpr std::size_t most_pairs = 1000;
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
  for (std::vector work{std::pair(first, second)}; !work.empty();) {
    const auto [a, b] = std::move(work.back());
    work.pop_back();
    if (a == b || !seen.emplace(a->serial, b->serial).second) continue;
    const std::vector<SymbolId> symbols = expected(a);
    if (seen.size() > most_pairs || a->can_end != b->can_end || symbols != expected(b))
      return false;
    for (const SymbolId symbol : symbols)
      work.emplace_back(peek(a, symbol).second, peek(b, symbol).second);
  }
  return true;
}

bool LazyDfa::are_surely_equivalent(const State& first, const State& second) {
  if (has_data_) return first == second;
  if (!std::ranges::equal(first->alternatives, second->alternatives, {}, &Alternative::type,
                          &Alternative::type))
    return false;
  const std::pair key(first->serial, second->serial);
  if (const auto known = equivalences_.find(key); known != equivalences_.end())
    return known->second;
  const bool answer = compare(first, second);
  equivalences_[key] = answer;
  return answer;
}

State LazyDfa::either(const State& first, const State& second) {
  if (first == second) return first;
  Alternatives all = first->alternatives;
  llvm::append_range(all, second->alternatives);
  gt::detail::normalize(all);
  std::vector<StateId> places = first->places;
  llvm::append_range(places, second->places);
  return intern(std::move(all), sorted_set(std::move(places)));
}

void LazyDfa::for_each_unlocked(const Alternative& state, llvm::function_ref<void(MessageId)> visit,
                                gt::detail::MessageFilter filter) const {
  const auto visit_number = [&](std::uint32_t number) { visit(id_at<MessageId>(number)); };
  if (has_data_) {
    for_each_allowed(tables_, state, visit_number, Program(compiled_.protocol), filter);
  } else {
    for_each_allowed(tables_, state, visit_number, gt::detail::NoData(), filter);
  }
}

std::vector<MessageId> LazyDfa::unlocked(std::span<const Alternative> alternatives) const {
  std::vector<MessageId> messages;
  for (const Alternative& state : alternatives) {
    for_each_unlocked(state, [&](MessageId message) {
      if (compiled_.alphabet.own_symbol[message]) messages.push_back(message);
    });
  }
  return sorted_set(std::move(messages));
}

std::vector<MessageId> LazyDfa::unlocked(const State& state) const {
  return unlocked(state->alternatives);
}

std::vector<SymbolId> LazyDfa::expected(const State& state) const {
  return compiled_.alphabet.symbols_of_any(unlocked(state));
}

std::span<const SymbolId> LazyDfa::timeouts(const State& state) const {
  if (state->timeouts) return *state->timeouts;
  std::vector<SymbolId> symbols;
  for (const Alternative& each : state->alternatives) {
    for_each_unlocked(each,
                      [&](MessageId message) {
                        if (system_.store.armed_bit(message))
                          symbols.push_back(compiled_.alphabet.symbols_of[message].front());
                      },
                      {gt::detail::timeout_bit, gt::detail::timeout_bit});
  }
  return state->timeouts.emplace(sorted_set(std::move(symbols)));
}

bool LazyDfa::is_finished(const State& state) const {
  if (!state->is_finished) state->is_finished = state->can_end && unlocked(state).empty();
  return *state->is_finished;
}

}  // namespace gtc::monitor
