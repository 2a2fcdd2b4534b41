// Questions about all the states that a monitor can reach, which the compiler's explorer answers.
#include <algorithm>
#include <array>
#include <unordered_map>

#include "compiler/automata/explore.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"
#include "monitor/engine/lazy_dfa.h"

namespace gtc::monitor {
namespace {

constexpr const char* start_remedy = "start the log where its conversations start";

/// The states of a program, one alternative each. The explorer sees their numbers in `states`.
class AlternativeSystem final : public TransitionSystem {
 public:
  AlternativeSystem(const LazyDfa& dfa, std::size_t max_states)
      : program_(dfa.program()), nfa_(program_, /*obeys_data=*/false), max_states_(max_states) {
    number_of(dfa.start()->alternatives.front());
  }

  std::size_t width() const override { return 1; }
  std::vector<Word> initial() const override { return {0}; }
  std::string remedy() const override { return start_remedy; }

  /// Since the steps ignore values, they arm each timeout that some event of the symbol would.
  GuardId expand(Words state, Successors& out) override {
    const Alternatives one{states[state.front()]};
    for (const SymbolId symbol : program_.alphabet().symbols_of_any(nfa_.allowed(one))) {
      gt::detail::LazyOutcome outcome = nfa_.successor(one, symbol);
      if (outcome.reason == gt::Reason::overflow) give_up();
      program_.clear_dead_bits(outcome.next);
      for (const Alternative& next : outcome.next) {
        const Word number = number_of(next);
        out.add(MonitorProgram::label_of(symbol), std::span(&number, 1));
      }
    }
    return GuardId::never;
  }

  Alternatives states;

 private:
  struct Hash {
    std::size_t operator()(const Alternative& state) const { return state.hash(); }
  };

  Word number_of(const Alternative& state) {
    const auto [entry, is_new] = numbers_.try_emplace(state, states.size());
    if (is_new) {
      states.push_back(state);
      bytes_ += bytes_of(state);
      if (states.size() > max_states_ || bytes_ > max_start_bytes) give_up();
    }
    return entry->second;
  }

  [[noreturn]] void give_up() const {
    throw TooLarge(concat("`--start anywhere` has to list every state, and there are more than ",
                          with_commas(states.size() - 1)),
                   remedy());
  }

  const MonitorProgram& program_;
  Nfa nfa_;
  std::size_t max_states_;
  std::unordered_map<Alternative, Word, Hash> numbers_;
  std::size_t bytes_ = 0;
};

/// The pairs of different sets that the same events lead to, each as its two serial numbers. A pair
/// is final if its sets differ in what they allow next.
class SetPairSystem final : public TransitionSystem {
 public:
  SetPairSystem(LazyDfa& dfa, const State& first, const State& second)
      : dfa_(dfa), initial_{keep(first), keep(second)} {}

  std::size_t width() const override { return 2; }
  std::vector<Word> initial() const override { return initial_; }
  std::string remedy() const override { return {}; }

  GuardId expand(Words state, Successors& out) override {
    const State first = sets_[state[0]];
    const State second = sets_[state[1]];
    const std::vector<SymbolId> symbols = dfa_.expected(first);
    if (dfa_.can_end(first) != dfa_.can_end(second) || symbols != dfa_.expected(second))
      return GuardId::always;
    for (const SymbolId symbol : symbols) {
      const std::array next{after(first, symbol), after(second, symbol)};
      if (next[0] != next[1]) out.add(MonitorProgram::label_of(symbol), std::span(next));
    }
    return GuardId::never;
  }

 private:
  Word keep(const State& set) { return sets_.try_emplace(set->serial, set).first->first; }
  Word after(const State& set, SymbolId symbol) { return keep(dfa_.peek(set, symbol).second); }

  LazyDfa& dfa_;
  llvm::DenseMap<Word, State> sets_;
  std::vector<Word> initial_;
};

/// The answer is also false if finding out takes too many pairs of sets.
bool prove_equivalent(LazyDfa& dfa, const State& first, const State& second) try {
  constexpr std::size_t most_pairs = 1000;
  SetPairSystem pairs(dfa, first, second);
  return first == second || !search(pairs, {most_pairs});
} catch (const TooLarge&) {
  return false;
}

}  // namespace

State all_states(LazyDfa& dfa) {
  const MonitorProgram& program = dfa.program();
  if (types_have_data(program.protocol())) {
    Diagnostic error{.code = Code::unsupported,
                     .message = "`--start anywhere` cannot follow a protocol with data",
                     .help = start_remedy};
    if (const std::optional<Mark> first = first_key_or_collection(program.protocol())) {
      error.message += ", such as this " + first->label;
      error.marks = {{first->span}};
    }
    throw Failure(std::move(error));
  }
  AlternativeSystem system(dfa, std::min(program.max_states(), max_start_states));
  explore(system, {});
  gt::detail::normalize(system.states);
  std::vector<StateId> dfa_states;
  if (const Automaton* automaton = program.automaton()) {
    for (const StateId state : automaton->states()) dfa_states.push_back(state);
  }
  State all = dfa.intern(std::move(system.states), dfa_states);
  dfa.pin(all);
  return all;
}

bool LazyDfa::are_surely_equivalent(const State& first, const State& second) {
  if (has_data_) return first == second;
  // A net's members have no types, and equivalent sets may have different numbers of markings.
  if (program_.net() == nullptr && !std::ranges::equal(first->alternatives, second->alternatives,
                                                       {}, &Alternative::type, &Alternative::type))
    return false;
  const std::pair serials(first->serial, second->serial);
  if (const auto known = equivalences_.find(serials); known != equivalences_.end())
    return known->second;
  const bool answer = prove_equivalent(*this, first, second);
  equivalences_[serials] = answer;
  return answer;
}

}  // namespace gtc::monitor
