#include "monitor/engine/lazy_dfa.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>

#include "compiler/support/sorted_set.h"
#include "monitor/engine/rough_tests.h"

namespace gtc::monitor {
namespace {

bool has_elements(const Alternatives& states) {
  return llvm::any_of(states, [](const Alternative& each) { return each.collections.get(); });
}

}  // namespace

/// It counts the nodes on the path to the first branch. A step mostly shares the others.
std::size_t bytes_of(const Alternative& state) {
  std::size_t bytes = sizeof(state) + (state.store.size() * sizeof(Word));
  for (const auto* node = state.type.node.get(); node != nullptr;
       node = node->parts.front().process.node.get())
    bytes += sizeof(*node) + (node->parts.size() * sizeof(node->parts[0]));
  return bytes;
}

LazyDfa::LazyDfa(const MonitorProgram& program, CacheOptions options)
    : program_(program),
      options_(options),
      nfa_(program, program.has_data()),
      symbol_count_(program.tables().symbol_count),
      has_data_(program.has_data()),
      reads_values_(program.reads_values()),
      has_timers_(!program.protocol().timers.empty()),
      next_serial_(options.number),
      // Only cached steps follow the minimal DFA, and a net's steps cost far more than caching
      // them.
      may_bypass_(program.automaton() == nullptr && program.net() == nullptr),
      dead_(intern({}, {})),
      start_(dead_),
      pinned_(dead_) {
  assert(options.number < options.group_size && "the caches of a group share no serial number");
  if (!has_data_) {
    start_ = intern(nfa_.initial(),
                    std::vector(program.automaton() != nullptr ? 1 : 0, Automaton::initial));
  } else if (program.inputs().empty()) {
    start_ = start_with(Values(program.protocol().variables.size()));
  }
  pinned_ = start_;
}

State LazyDfa::start_with(Values values) {
  program_.initialize(values);
  clear_if_full();
  return intern(gt::detail::initial(program_.tables(), values, program_.interpreter()), {});
}

State LazyDfa::unshared_start_with(Values values) {
  program_.initialize(values);
  State set = take_spare();
  set->alternatives = gt::detail::initial(program_.tables(), values, program_.interpreter());
  program_.clear_dead_bits(set->alternatives);
  update(*set);
  return set;
}

State LazyDfa::expand(CompactState& from) {
  if (from.set) return std::move(from.set);
  State set = take_spare();
  set->alternatives.resize(1);
  Alternative& member = set->alternatives.front();
  member.store.assign(from.store.begin(), from.store.end());
  member.type = {from.point, std::move(from.node)};
  member.collections = {};
  update(*set, from.member_can_end);
  return set;
}

void LazyDfa::compact(State state, CompactState& into) {
  assert(!into.set && !into.node && "the state that is replaced has been moved out");
  if (!has_data_ || state->alternatives.size() != 1 || !state->has_one_owner() ||
      has_elements(state->alternatives)) {
    into.set = std::move(state);
    into.store.clear();
    return;
  }
  assert(state->dfa_states.empty() && "steps with data do not follow a DFA");
  Alternative& member = state->alternatives.front();
  into.node = std::move(member.type.node);
  into.point = member.type.point;
  into.member_can_end = state->known_can_end;
  into.store.assign(member.store.begin(), member.store.end());
  spare_ = std::move(state);
}

State LazyDfa::take_spare() { return spare_ ? std::move(spare_) : make_set(); }

State LazyDfa::make_set() const {
  State set = llvm::makeIntrusiveRefCnt<StateSet>();
  set->is_concurrent = options_.group_size > 1;
  return set;
}

/// Works out the rest of a set from its alternatives, which are new or have changed.
void LazyDfa::update(StateSet& set, std::optional<bool> known_can_end) {
  assert(set.has_one_owner() && "a set that others hold never changes");
  set.serial = std::exchange(next_serial_, next_serial_ + options_.group_size);
  set.known_hash = 0;
  set.known_can_end = known_can_end;
  if (!known_can_end && !program_.has_collections())
    set.known_can_end = nfa_.can_end(set.alternatives);
  set.is_finished.reset();
  set.timeouts.reset();
  // Without data a set is used again and again, so it pays to work this out while it is private.
  if (set.is_concurrent && !has_data_) set.timeouts = find_timeouts(set);
}

bool LazyDfa::find_can_end(StateSet& set) {
  const bool answer = nfa_.can_end(set.alternatives);
  if (!set.is_concurrent) set.known_can_end = answer;
  return answer;
}

State LazyDfa::intern(Alternatives alternatives, llvm::ArrayRef<StateId> dfa_states) {
  assert(std::ranges::is_sorted(alternatives, {}, &Alternative::hash) &&
         llvm::is_sorted(dfa_states) && "equal sets are equal vectors");
  program_.clear_dead_bits(alternatives);
  State set = make_set();
  std::size_t bytes = 2 * sizeof(StateSet);
  for (const Alternative& state : alternatives) bytes += bytes_of(state);
  set->alternatives = std::move(alternatives);
  set->dfa_states.assign(dfa_states.begin(), dfa_states.end());
  update(*set);
  if (has_elements(set->alternatives)) return set;
  const auto [found, is_new] = sets_.insert(set);
  if (is_new) bytes_ += bytes;
  return *found;
}

State LazyDfa::union_of(const State& first, const State& second) {
  if (first == second) return first;
  Alternatives all = first->alternatives;
  llvm::append_range(all, second->alternatives);
  gt::detail::normalize(all);
  std::vector<StateId> dfa_states(first->dfa_states.begin(), first->dfa_states.end());
  llvm::append_range(dfa_states, second->dfa_states);
  return intern(std::move(all), sorted_set(std::move(dfa_states)));
}

void LazyDfa::pin(const State& start) {
  pinned_ = start;
  may_bypass_ = false;
  // The first steps lead to sets that are nearly as large.
  for (const Alternative& state : start->alternatives) options_.max_bytes += 8 * bytes_of(state);
}

void LazyDfa::clear_if_full() {
  if (bytes_ <= options_.max_bytes) return;
  if (may_bypass_ && lookups_ < 2 * std::size_t{transitions_.size()})
    uncached_steps_ = 256 * lookups_;
  transitions_.clear();
  equivalences_.clear();
  sets_.clear();
  sets_.insert(pinned_);
  bytes_ = lookups_ = 0;
}

LazyDfa::Transition LazyDfa::make_transition(const State& state, SymbolId symbol, Parts parts,
                                             bool drops_state) {
  clear_if_full();
  gt::detail::LazyOutcome outcome = nfa_.successor(state->alternatives, symbol, parts,
                                                   drops_state ? &state->alternatives : nullptr);
  if (outcome.reason != gt::Reason::accepted) return {nullptr, outcome.reason};
  std::vector<StateId> dfa_states;
  if (const Automaton* automaton = program_.automaton())
    dfa_states = follow(*automaton, state->dfa_states, MonitorProgram::label_of(symbol));
  Transition made{intern(std::move(outcome.next), dfa_states), gt::Reason::accepted};
  llvm::append_range(made.fired, sorted_set(std::move(outcome.fired)));
  return made;
}

LazyDfa::Transition& LazyDfa::add_transition(const State& state, SymbolId symbol) {
  assert(!has_data_ && "a step that depends on the event's values is never cached");
  Transition made = make_transition(state, symbol, {});
  bytes_ += 3 * sizeof(made);  // with its key, and the table's spare room
  return transitions_.try_emplace(key(state, symbol), std::move(made)).first->second;
}

gt::Reason LazyDfa::step_slowly(State& state, SymbolId symbol, Parts parts, Mode mode) {
  if (has_timers_ && reads_values_ && program_.test_timers(state, symbol, parts, unmet_))
    return unclear_verdict(state, symbol, parts);
  if (mode == Mode::owned && (has_data_ || uncached_steps_ > 0))
    return step_owned(state, symbol, parts);
  const bool covers = mode != Mode::tried;
  if (!has_data_) return take(transition(state, symbol), state, symbol, covers);
  Transition made = make_transition(state, symbol, parts, state->has_one_owner());
  note_name(symbol, made.fired);
  return take(made, state, symbol, covers);
}

/// The verdict on an event, if the timers are left aside.
gt::Reason LazyDfa::try_event(const State& state, SymbolId symbol, Parts parts) {
  if (!has_data_) return transition(state, symbol).reason;
  if (state->alternatives.empty()) return gt::Reason::unexpected;
  const gt::detail::LazyOutcome outcome = gt::detail::try_event(
      program_.tables(), state->alternatives, index(symbol), program_.interpreter(parts));
  if (outcome.reason == gt::Reason::accepted) note_name(symbol, outcome.fired);
  return outcome.reason;
}

/// The verdict on an event whose effect on the timers is unclear.
gt::Reason LazyDfa::unclear_verdict(const State& state, SymbolId symbol, Parts parts) {
  const gt::Reason otherwise = try_event(state, symbol, parts);
  return otherwise == gt::Reason::accepted ? gt::Reason::overflow : otherwise;
}

gt::Reason LazyDfa::verdict(const State& state, SymbolId symbol, Parts parts) {
  return has_timers_ && reads_values_ && program_.test_timers(state, symbol, parts, unmet_)
             ? unclear_verdict(state, symbol, parts)
             : try_event(state, symbol, parts);
}

gt::detail::ActionResult LazyDfa::run(State& state, ActionId action, Parts parts) {
  assert(state->dfa_states.empty() && "steps with data do not follow a DFA");
  if (!state->has_one_owner()) {
    State own = make_set();
    own->alternatives = state->alternatives;
    state = std::move(own);
  }
  const gt::detail::ActionResult result = run_action(program_.tables(), state->alternatives,
                                                     index(action), program_.interpreter(parts));
  update(*state);
  return result;
}

/// Steps without the cache, into a set that only the caller holds.
gt::Reason LazyDfa::step_owned(State& state, SymbolId symbol, Parts parts) {
  assert(state->dfa_states.empty() && "only cached steps follow the minimal DFA");
  if (uncached_steps_ > 0) --uncached_steps_;
  const bool is_own = state->has_one_owner();
  if (const gt::detail::LazyMove* move =
          is_own ? nfa_.step_in_place(state->alternatives, symbol, parts) : nullptr) {
    // A step in place without data is that of a wide fork, for which this would cost too much.
    if (has_data_) {
      program_.clear_dead_bits(state->alternatives);
      accepted_name_ = program_.name_id_of(symbol, id_at<MessageId>(move->message));
    }
    cover(move->message);
  } else {
    gt::detail::LazyOutcome outcome =
        nfa_.successor(state->alternatives, symbol, parts, is_own ? &state->alternatives : nullptr);
    if (outcome.reason != gt::Reason::accepted) return outcome.reason;
    if (!is_own) state = make_set();
    state->alternatives = std::move(outcome.next);
    program_.clear_dead_bits(state->alternatives);
    if (has_data_) note_name(symbol, outcome.fired);
    cover(outcome.fired);
  }
  update(*state);
  return gt::Reason::accepted;
}

/// Of several messages that took one event, the first that was declared names it.
void LazyDfa::note_name(SymbolId symbol, llvm::ArrayRef<std::uint32_t> fired) {
  if (!fired.empty())
    accepted_name_ =
        program_.name_id_of(symbol, id_at<MessageId>(*std::ranges::min_element(fired)));
}

void LazyDfa::cover(llvm::ArrayRef<std::uint32_t> fired) const {
  if (options_.coverage == nullptr) return;
  for (const std::uint32_t message : fired)
    options_.coverage->messages[id_at<MessageId>(message)] = true;
}

void LazyDfa::cover(Transition& taken, const State& source, SymbolId symbol) {
  cover(taken.fired);
  taken.fired.clear();
  // A conversation that began anywhere covers no edge until it is clear which state it is in.
  if (options_.coverage == nullptr || source->dfa_states.size() != 1) return;
  const Automaton& automaton = *program_.automaton();
  const StateId state = source->dfa_states.front();
  for (const Edge edge : automaton.edges(state, MonitorProgram::label_of(symbol)))
    options_.coverage->edges[automaton.number_of(state, edge.label)] = true;
}

llvm::SmallVector<SymbolId, 0> LazyDfa::find_timeouts(const StateSet& set) {
  llvm::SmallVector<SymbolId, 0> symbols;
  if (program_.timers().timeout_count == 0) return symbols;
  for (const MessageId message : nfa_.allowed(set.alternatives, /*only_timeouts=*/true))
    symbols.push_back(program_.alphabet().symbols_of[message].front());
  llvm::sort(symbols);
  return symbols;
}

bool LazyDfa::is_finished(const State& state) {
  if (state->is_finished) return *state->is_finished;
  // A running `each` can usually start a branch, which is known without a search of its rows.
  const bool answer = state->known_can_end.value_or(true) &&
                      (!program_.has_collections() ||
                       roughly_allowed(program_, state->alternatives, CostlyTests::fail).empty()) &&
                      unlocked(state).empty() && can_end(state);
  if (!state->is_concurrent) state->is_finished = answer;
  return answer;
}

}  // namespace gtc::monitor
