#include "tests/reference/slices.h"

#include <algorithm>

namespace reference {
namespace {

/// The symbols that a run allows, and whether it can end.
using Choice = std::pair<std::vector<Index>, bool>;

/// A lower limit than `Run::is_large`, because each run is stepped many times for each event.
bool is_costly(const Run& run) {
  std::size_t size = 0;
  for (const auto& [type, store] : run.key()) size += type.size();
  return size > 150;
}

/// The pairs of runs that `first` and `second` reach together, on the traces that both allow.
/// Nothing if there are too many.
std::optional<std::vector<std::pair<Run, Run>>> pairs_after(const Run& first, const Run& second,
                                                            const std::vector<Symbol>& symbols) {
  std::vector pairs{std::pair(first.untimed(), second.untimed())};
  std::set seen{std::pair(first.key(), second.key())};
  for (std::size_t done = 0; done < pairs.size(); ++done) {
    if (pairs.size() > 12 || is_costly(pairs[done].first) || is_costly(pairs[done].second))
      return std::nullopt;
    for (const Index symbol : pairs[done].first.expected(symbols)) {
      auto [a, b] = pairs[done];
      a.step(symbols[symbol]);
      if (b.step(symbols[symbol]) == "accepted" && seen.emplace(a.key(), b.key()).second)
        pairs.emplace_back(a, b);
    }
  }
  return pairs;
}

/// The symbols that only `fresh` allows. Nothing if `run` allows one that `fresh` does not, or has
/// one of them locked.
std::optional<std::set<Symbol>> further_symbols(const Run& run, const Run& fresh,
                                                const std::vector<Symbol>& symbols) {
  const std::vector<Index> allowed = run.expected(symbols);
  const std::vector<Index> allowed_anew = fresh.expected(symbols);
  if (!std::ranges::includes(allowed_anew, allowed)) return std::nullopt;
  std::set<Symbol> further;
  for (const Index symbol : allowed_anew) {
    if (std::ranges::binary_search(allowed, symbol)) continue;
    if (Run(run).step(symbols[symbol]) == "locked") return std::nullopt;
    further.insert(symbols[symbol]);
  }
  return further;
}

}  // namespace

Slices::Slices(const Spec& spec, bool reuses_keys)
    : spec_(&spec), symbols_(all_symbols(spec)), reuses_keys_(reuses_keys), fresh_(Run(spec)) {}

bool Slices::is_complete(const std::string& id) {
  if (!fresh_ || !runs_.contains(id)) return false;
  const auto further = further_symbols(runs_.at(id).untimed(), fresh_->untimed(), symbols_);
  if (!further) return false;
  const auto pairs = pairs_after(runs_.at(id), *fresh_, symbols_);
  has_given_up_ = has_given_up_ || !pairs;
  if (!pairs) return false;
  const auto choices_after = [&](const Run& run) {
    std::set<Choice> choices;
    const auto reached = pairs_after(run, run, symbols_);
    for (const auto& [later, same] : reached.value())
      choices.emplace(later.expected(symbols_), later.can_end());
    return choices;
  };
  const auto keeps_further = [&](const auto& pair) {
    return further_symbols(pair.first, pair.second, symbols_) == further;
  };
  if (!std::ranges::all_of(*pairs, keeps_further)) return false;
  const std::set<Choice> all = choices_after(runs_.at(id));
  return std::ranges::any_of(all, &Choice::second) &&
         std::ranges::all_of(*pairs,
                             [&](const auto& pair) { return choices_after(pair.first) == all; });
}

const Run* Slices::run_of(const std::string& id) const {
  if (runs_.contains(id)) return &runs_.at(id);
  return fresh_ ? &*fresh_ : nullptr;
}

bool Slices::step(const std::string& id, const Symbol& symbol) {
  const bool is_accepted = id.empty() ? step_all(symbol) : step_one(id, symbol);
  settle();
  return is_accepted;
}

bool Slices::step_one(const std::string& id, const Symbol& symbol) {
  const bool is_known = runs_.contains(id);
  if (is_known) {
    const std::string verdict = runs_.at(id).step(symbol);
    if (verdict != "unexpected" || !reuses_keys_ || !is_complete(id)) return verdict == "accepted";
  }
  if (!fresh_) return false;
  Run run = *fresh_;
  if (is_known) run.take_over_deadlines(runs_.at(id));
  if (run.step(symbol) != "accepted") return false;
  runs_.insert_or_assign(id, run);
  for (const Index timer : inherited_) misses_.emplace(id, timer);
  is_fresh_real_ = false;
  return true;
}

bool Slices::step_all(const Symbol& symbol) {
  std::map<std::string, Run> after = runs_;
  for (auto& [id, run] : after) {
    if (run.step(symbol) != "accepted") return false;
  }
  if (!fresh_ || fresh_->step(symbol) != "accepted") {
    if (runs_.empty()) return false;
    fresh_.reset();
  }
  runs_ = after;
  is_fresh_real_ = runs_.empty();
  return true;
}

void Slices::advance(int until) {
  if (fresh_) fresh_->advance(until);
  for (auto& [id, run] : runs_) run.advance(until);
  settle();
}

void Slices::settle() {
  for (const Index timer : fresh_ ? fresh_->take_fired() : std::vector<Index>()) {
    if (spec_->timers[timer].timeout) continue;
    if (is_fresh_real_) {
      misses_.emplace("", timer);
    } else {
      inherited_.insert(timer);
    }
  }
  for (auto next = runs_.begin(); next != runs_.end();) {
    auto& [id, run] = *next;
    for (const Index timer : run.take_fired()) {
      if (!spec_->timers[timer].timeout) misses_.emplace(id, timer);
    }
    if (!reuses_keys_ || !run.can_end() || !run.expected(symbols_).empty()) {
      ++next;
      continue;
    }
    for (const Index timer : run.take_deadlines()) misses_.emplace(id, timer);
    next = runs_.erase(next);
  }
}

std::set<std::string> Slices::unended() const {
  std::set<std::string> ids;
  if (is_fresh_real_ && !fresh_.value().can_end()) ids.insert("");
  for (const auto& [id, run] : runs_) {
    if (!run.can_end()) ids.insert(id);
  }
  return ids;
}

bool Slices::is_large() const {
  return has_given_up_ || (fresh_ && is_costly(*fresh_)) ||
         std::ranges::any_of(runs_, [](const auto& run) { return is_costly(run.second); });
}

}  // namespace reference
