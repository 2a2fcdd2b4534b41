#include "tests/reference/walk.h"

#include <algorithm>
#include <random>

namespace reference {

Run::Run(const Spec& spec) : spec_(&spec), types_(spec) {
  states_[{"D0", initial_store(spec)}] = {Type::Kind::call};
}

std::string Run::step(const Symbol& symbol) {
  if (symbol.empty()) return "unknown";
  decltype(states_) after;
  bool is_offered = false;
  for (const auto& [key, type] : states_) {
    for (const auto& [message, rest] : types_.steps(type)) {
      if (!symbol.contains(message)) continue;
      is_offered = true;
      if (is_unlocked(*spec_, key.second, message))
        after[{to_text(rest), fired(*spec_, key.second, message)}] = rest;
    }
  }
  if (after.empty()) return is_offered ? "locked" : "unexpected";
  states_ = after;
  return "accepted";
}

bool Run::can_end() const {
  return std::ranges::any_of(states_,
                             [&](const auto& state) { return types_.is_empty(state.second); });
}

std::set<Index> Run::next() const {
  std::set<Index> messages;
  for (const auto& [key, type] : states_) {
    for (const auto& [message, rest] : types_.steps(type)) {
      if (is_unlocked(*spec_, key.second, message)) messages.insert(message);
    }
  }
  return messages;
}

bool Run::is_large() const {
  std::size_t size = 0;
  for (const auto& [key, type] : states_) size += key.first.size();
  return size > 3000;
}

std::optional<std::vector<Step>> random_walk(const Spec& spec, std::uint32_t seed) {
  if (!Types(spec).is_contractive()) return std::nullopt;
  static const std::vector<Event> events = all_events();
  std::map<Symbol, std::vector<Index>> events_of;
  for (Index i = 0; i < events.size(); ++i) events_of[symbol_of(spec, events[i])].push_back(i);
  std::vector<Symbol> symbols;
  symbols.reserve(events_of.size());
  for (const auto& [symbol, members] : events_of) symbols.push_back(symbol);
  // The events that match nothing go last, so that the others keep their numbers.
  if (symbols.front().empty()) std::ranges::rotate(symbols, symbols.begin() + 1);

  std::mt19937 random(seed);
  Run run(spec);
  const auto expected = [&] {
    const std::set<Index> next = run.next();
    std::vector<Index> numbers;
    for (Index i = 0; i < symbols.size(); ++i) {
      if (std::ranges::find_first_of(symbols[i], next) != symbols[i].end()) numbers.push_back(i);
    }
    return numbers;
  };
  std::vector<Step> steps;
  for (std::vector<Index> allowed = expected(); steps.size() < 24 && !run.is_large();) {
    const bool is_any = allowed.empty() || random() % 4 == 0;
    const Symbol& symbol =
        symbols[is_any ? random() % symbols.size() : allowed[random() % allowed.size()]];
    const std::vector<Index>& members = events_of[symbol];
    const std::string reason = run.step(symbol);
    allowed = expected();
    steps.push_back({members[random() % members.size()], reason, run.can_end(), allowed});
  }
  return steps;
}

}  // namespace reference
