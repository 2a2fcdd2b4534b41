#include "tests/reference/semantics.h"

#include <algorithm>
#include <exception>
#include <functional>
#include <utility>

#include "tests/reference/store.h"
#include "tests/reference/types.h"

namespace reference {
namespace {

struct TooMany : std::exception {};

/// Numbers things in the order in which they are met.
template <class Key>
class Numbering {
 public:
  Index number(const Key& key) {
    constexpr std::size_t most = 400;
    const auto [entry, is_new] = numbers_.try_emplace(key, keys_.size());
    if (is_new) keys_.push_back(key);
    if (keys_.size() > most) throw TooMany();
    return entry->second;
  }

  std::size_t size() const { return keys_.size(); }
  Key operator[](Index number) const { return keys_[number]; }

 private:
  std::map<Key, Index> numbers_;
  std::vector<Key> keys_;
};

bool has_type(const Value& value, const std::string& type) {
  if (std::holds_alternative<int>(value)) return type == "int" || type == "float";
  if (std::holds_alternative<double>(value)) return type == "float";
  return type == (std::holds_alternative<bool>(value) ? "bool" : "string");
}

bool matches(const Spec& spec, Index index, const Event& event) {
  const Message& message = spec.messages[index];
  const auto is_label = [&](const std::string& label) {
    return label.back() == '*' ? event.label.starts_with(label.substr(0, label.size() - 1))
                               : event.label == label;
  };
  return std::ranges::any_of(message.labels, is_label) &&
         (message.from.empty() || message.from == event.from) &&
         (message.to.empty() || message.to == event.to) &&
         (message.performative.empty() || message.performative == event.performative) &&
         (message.field_type.empty() ||
          (event.field && has_type(*event.field, message.field_type))) &&
         (!message.field_value || message.field_value == event.field) &&
         std::ranges::none_of(message.except,
                              [&](Index other) { return matches(spec, other, event); });
}

struct RawState {
  bool is_final = false;
  std::map<Index, std::set<Index>> next = {};
};

/// Explores the graph of (type, DCS) states, and fills in the verdict's warnings.
std::vector<RawState> explore(const Spec& spec, const Types& types, Verdict& verdict) {
  Numbering<std::pair<std::string, Store>> states;
  std::map<std::string, Type> type_of;
  const auto number = [&](const Type& type, const Store& store) {
    return states.number({type_of.try_emplace(to_text(type), type).first->first, store});
  };
  number({Type::Kind::call}, initial_store(spec));

  verdict.dead = types.reached_messages();
  std::vector<RawState> graph;
  while (graph.size() < states.size()) {
    const auto [text, store] = states[graph.size()];
    const Type& type = type_of[text];
    RawState state{types.is_empty(type)};
    std::set<Index> locked;
    for (const auto& [message, rest] : types.steps(type)) {
      if (!is_unlocked(spec, store, message)) locked.insert(message);
      for (Index symbol = 0; symbol < verdict.symbols.size(); ++symbol) {
        if (locked.contains(message) || !verdict.symbols[symbol].contains(message)) continue;
        state.next[symbol].insert(
            number(rest, fired(spec, store, message, verdict.symbols[symbol])));
        verdict.dead.erase(message);
      }
    }
    for (const auto& [symbol, targets] : state.next) {
      std::ranges::set_intersection(verdict.symbols[symbol], locked,
                                    std::inserter(verdict.bypassed, verdict.bypassed.end()));
    }
    graph.push_back(state);
  }
  return graph;
}

/// The subset construction, started from every single state. State i of the result is the set {i}.
Automaton subsets(const std::vector<RawState>& graph) {
  Numbering<std::set<Index>> sets;
  for (Index state = 0; state < graph.size(); ++state) sets.number({state});
  Automaton result;
  while (result.size() < sets.size()) {
    State state;
    std::map<Index, std::set<Index>> next;
    for (const Index member : sets[result.size()]) {
      state.is_final |= graph[member].is_final;
      for (const auto& [symbol, targets] : graph[member].next)
        next[symbol].insert(targets.begin(), targets.end());
    }
    for (const auto& [symbol, targets] : next) state.next[symbol] = sets.number(targets);
    result.push_back(state);
  }
  return result;
}

Automaton quotient(const Automaton& automaton, const std::vector<Index>& class_of) {
  Numbering<Index> classes;
  classes.number(class_of[0]);
  Automaton result;
  while (result.size() < classes.size()) {
    const auto member = std::ranges::find(class_of, classes[result.size()]) - class_of.begin();
    State state = automaton[static_cast<Index>(member)];
    for (auto& [symbol, target] : state.next) target = classes.number(class_of[target]);
    result.push_back(state);
  }
  return result;
}

using Traces = std::set<std::vector<Index>>;

void extend(const Traces& traces, const std::vector<Index>& ending, Traces& into) {
  for (std::vector<Index> trace : traces) {
    trace.insert(trace.end(), ending.begin(), ending.end());
    into.insert(trace);
  }
  if (into.size() > 2000) throw TooMany();
}

/// The shortest traces to any state for which `endings(state)` is not empty, each extended by each
/// of those endings.
Traces shortest(const std::vector<RawState>& graph, const std::function<Traces(Index)>& endings) {
  std::set<Index> seen{0};
  Traces found;
  for (std::map<Index, Traces> level{{0, Traces{{}}}}; !level.empty() && found.empty();) {
    std::map<Index, Traces> next;
    for (const auto& [state, traces] : level) {
      for (const auto& ending : endings(state)) extend(traces, ending, found);
      for (const auto& [symbol, targets] : graph[state].next) {
        for (const Index target : targets) {
          if (!seen.contains(target)) extend(traces, {symbol}, next[target]);
        }
      }
    }
    for (const auto& entry : next) seen.insert(entry.first);
    level = next;
  }
  return found;
}

Traces conflicts(const std::vector<RawState>& graph, const std::vector<Index>& class_of) {
  const auto endings = [&](Index state) {
    Traces symbols;
    for (const auto& [symbol, targets] : graph[state].next) {
      for (const Index target : targets) {
        if (class_of[target] != class_of[*targets.begin()]) symbols.insert({symbol});
      }
    }
    return symbols;
  };
  for (Index state = 0; state < graph.size(); ++state) {
    if (!endings(state).empty()) return shortest(graph, endings);
  }
  return {};
}

Traces deadlocks(const Automaton& automaton) {
  const auto is_stuck = [](const State& state) { return !state.is_final && state.next.empty(); };
  if (std::ranges::none_of(automaton, is_stuck)) return {};
  std::vector<RawState> graph(automaton.size());
  for (Index state = 0; state < graph.size(); ++state) {
    for (const auto& [symbol, target] : automaton[state].next) graph[state].next[symbol] = {target};
  }
  return shortest(graph,
                  [&](Index state) { return is_stuck(automaton[state]) ? Traces{{}} : Traces(); });
}

Verdict judge_or_throw(const Spec& spec) {
  const Types types(spec);
  if (!types.is_contractive()) return {"non-contractive"};
  if (!types.is_bounded()) return {"unbounded"};

  Verdict verdict{.symbols = all_symbols(spec)};

  const std::vector<RawState> graph = explore(spec, types, verdict);
  const Automaton sets = subsets(graph);
  const std::vector<Index> class_of = classes_of(sets);
  if (!spec.allows_nondeterminism) verdict.witnesses = conflicts(graph, class_of);
  if (!verdict.witnesses.empty()) {
    verdict.error = "nondeterministic";
    return verdict;
  }
  verdict.minimal = quotient(sets, class_of);
  if (!spec.allows_deadlock) verdict.witnesses = deadlocks(verdict.minimal);
  if (!verdict.witnesses.empty()) verdict.error = "deadlock";
  return verdict;
}

/// Steps sets of (type, DCS) states on demand, since there may be infinitely many states.
class Stepper {
 public:
  using States = std::set<std::pair<std::string, Store>>;

  explicit Stepper(const Spec& spec) : spec_(spec), types_(spec), symbols_(all_symbols(spec)) {}

  States after(const std::vector<Index>& trace) {
    States states{{text_of({Type::Kind::call}), initial_store(spec_)}};
    for (const Index symbol : trace) states = next(states)[symbol];
    return states;
  }

  std::map<Index, States> next(const States& states) {
    std::map<Index, States> targets;
    for (const auto& [text, store] : states) {
      if (++steps_ > 2000) throw TooMany();
      for (const auto& [message, rest] : types_.steps(type_of_.at(text))) {
        for (Index symbol = 0; symbol < symbols_.size(); ++symbol) {
          if (symbols_[symbol].contains(message) && is_unlocked(spec_, store, message))
            targets[symbol].emplace(text_of(rest), fired(spec_, store, message, symbols_[symbol]));
        }
      }
    }
    return targets;
  }

  bool can_end(const States& states) const {
    return std::ranges::any_of(
        states, [&](const auto& state) { return types_.is_empty(type_of_.at(state.first)); });
  }

  /// Whether the two sides of some pair are not equivalent. All pairs are searched breadth first
  /// together, since the search of an equivalent pair may never end.
  bool any_differ(std::vector<std::pair<States, States>> pairs) {
    std::set<std::pair<States, States>> seen;
    for (Index done = 0; done < pairs.size(); ++done) {
      const auto [first, second] = pairs[done];
      if (first == second || !seen.emplace(first, second).second) continue;
      if (first.empty() || second.empty() || can_end(first) != can_end(second)) return true;
      std::map<Index, States> left = next(first);
      std::map<Index, States> right = next(second);
      for (Index symbol = 0; symbol < symbols_.size(); ++symbol)
        pairs.emplace_back(left[symbol], right[symbol]);
    }
    return false;
  }

 private:
  std::string text_of(const Type& type) {
    return type_of_.try_emplace(to_text(type), type).first->first;
  }

  const Spec& spec_;
  Types types_;
  std::vector<Symbol> symbols_;
  std::map<std::string, Type> type_of_;
  Index steps_ = 0;
};

}  // namespace

Symbol symbol_of(const Spec& spec, const Event& event) {
  Symbol symbol;
  for (Index message = 0; message < spec.messages.size(); ++message) {
    if (matches(spec, message, event)) symbol.insert(message);
  }
  return symbol;
}

std::vector<Symbol> all_symbols(const Spec& spec) {
  static const std::vector<Event> events = all_events();
  std::set<Symbol> symbols;
  for (const Event& event : events) symbols.insert(symbol_of(spec, event));
  for (const Timer& timer : spec.timers) {
    if (timer.timeout) symbols.insert({*timer.timeout});
  }
  symbols.erase(Symbol());
  return {symbols.begin(), symbols.end()};
}

std::vector<Index> classes_of(const Automaton& automaton) {
  std::vector<Index> class_of(automaton.size());
  for (std::vector<Index> previous; previous != class_of;) {
    previous = class_of;
    std::map<State, Index> signatures;
    for (Index i = 0; i < automaton.size(); ++i) {
      State signature = automaton[i];
      for (auto& [symbol, target] : signature.next) target = previous[target];
      class_of[i] = signatures.try_emplace(signature, signatures.size()).first->second;
    }
  }
  return class_of;
}

std::optional<Verdict> judge(const Spec& spec) {
  try {
    return judge_or_throw(spec);
  } catch (const TooMany&) {
    return std::nullopt;
  }
}

std::optional<bool> is_conflict(const Spec& spec, const std::vector<Index>& trace) try {
  Stepper stepper(spec);
  std::vector<std::pair<Stepper::States, Stepper::States>> pairs;
  for (const auto& source : stepper.after({trace.begin(), trace.end() - 1})) {
    const Stepper::States targets = stepper.next({source})[trace.back()];
    for (const auto& target : targets)
      pairs.emplace_back(Stepper::States{*targets.begin()}, Stepper::States{target});
  }
  return stepper.any_differ(pairs);
} catch (const TooMany&) {
  return std::nullopt;
}

std::optional<bool> is_deadlock(const Spec& spec, const std::vector<Index>& trace) try {
  Stepper stepper(spec);
  const Stepper::States states = stepper.after(trace);
  return !states.empty() && !stepper.can_end(states) && stepper.next(states).empty();
} catch (const TooMany&) {
  return std::nullopt;
}

}  // namespace reference
