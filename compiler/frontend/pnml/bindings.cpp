#include "compiler/frontend/pnml/bindings.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <optional>
#include <utility>

namespace gtc::pnml {
namespace {

/// A set of values as its runs, each with its first and last value. They are sorted, and apart.
using Runs = llvm::SmallVector<std::pair<std::int64_t, std::int64_t>, 2>;

/// Makes a set of runs that may be out of order, or overlap.
Runs merged(Runs runs) {
  std::ranges::sort(runs);
  Runs made;
  for (const auto& [first, last] : runs) {
    if (made.empty() || first > made.back().second + 1) made.emplace_back(first, last);
    made.back().second = std::max(made.back().second, last);
  }
  return made;
}

Runs intersection(const Runs& left, const Runs& right) {
  Runs made;
  for (std::size_t i = 0, j = 0; i < left.size() && j < right.size();) {
    const std::int64_t first = std::max(left[i].first, right[j].first);
    const std::int64_t last = std::min(left[i].second, right[j].second);
    if (first <= last) made.emplace_back(first, last);
    ++(left[i].second < right[j].second ? i : j);
  }
  return made;
}

std::int64_t size_of(const Runs& runs) {
  std::int64_t size = 0;
  for (const auto& [first, last] : runs) size += last - first + 1;
  return size;
}

/// A token that a transition takes from a stock. `parts` are the terms of its colour.
struct Demand {
  const Stock* stock;
  llvm::ArrayRef<TermId> parts;
};

std::vector<Demand> demands_of(const ColouredNet& net, const ColouredNet::Transition& transition,
                               const Stocks& stocks) {
  std::vector<Demand> demands;
  for (const ColouredNet::Tokens& arc : transition.takes) {
    const auto stock = stocks.find(arc.place);
    if (stock == stocks.end()) continue;
    const Term* term = &net.terms[arc.bag];
    while (term->kind == Term::Kind::multiple) {
      const Term& count = net.terms[term->operands.front()];
      if (count.kind != Term::Kind::constant || count.value <= 0) break;
      term = &net.terms[term->operands.back()];
    }
    if (term->kind == Term::Kind::token) demands.push_back({&stock->second, term->operands});
  }
  return demands;
}

/// Works out which values one unbound variable may still take, given those that are bound. Each
/// answer may have too many values, but never too few.
class Narrowing {
 public:
  Narrowing(const ColouredNet& net, Evaluator& evaluator, Effort& effort, SlotId slot)
      : net_(net),
        evaluator_(evaluator),
        effort_(effort),
        slot_(slot),
        class_(net.classes[net.slots[slot].colour_class]) {}

  Runs candidates(TermId guard, llvm::ArrayRef<Demand> demands) {
    Runs runs = where(guard, true);
    for (const Demand& demand : demands) {
      if (runs.empty()) break;
      effort_.spend(4 + runs.size());
      runs = intersection(runs, supplied(demand));
    }
    return runs;
  }

 private:
  Runs all() const { return between(class_.first, class_.last); }

  Runs between(std::int64_t first, std::int64_t last) const {
    first = std::max(first, class_.first);
    last = std::min(last, class_.last);
    return first <= last ? Runs{{first, last}} : Runs();
  }

  bool is_slot(TermId id) const {
    return net_.terms[id].kind == Term::Kind::variable && net_.terms[id].value == index(slot_);
  }

  /// The values with which the condition can come out as `wanted`.
  Runs where(TermId id, bool wanted) {
    effort_.spend(4);
    const Term& term = net_.terms[id];
    if (term.kind == Term::Kind::negation) return where(term.operands.front(), !wanted);
    if (term.kind == Term::Kind::conjunction || term.kind == Term::Kind::disjunction)
      return (term.kind == Term::Kind::conjunction) == wanted ? where_each(term, wanted)
                                                              : where_some(term, wanted);
    if (is_slot(id)) return wanted ? between(1, 1) : between(0, 0);
    if (term.kind == Term::Kind::equal || term.kind == Term::Kind::less)
      return where_compared(term, wanted);
    return evaluator_.number(id) == (wanted ? 0 : 1) ? Runs() : all();
  }

  Runs where_each(const Term& term, bool wanted) {
    Runs runs = all();
    for (const TermId operand : term.operands) {
      if (runs.empty()) break;
      effort_.spend(runs.size());
      runs = intersection(runs, where(operand, wanted));
    }
    return runs;
  }

  Runs where_some(const Term& term, bool wanted) {
    Runs runs;
    for (const TermId operand : term.operands) runs.append(where(operand, wanted));
    effort_.spend(4 * runs.size());
    return merged(std::move(runs));
  }

  Runs where_compared(const Term& term, bool wanted) {
    const bool is_equality = term.kind == Term::Kind::equal;
    const std::optional<std::int64_t> left = evaluator_.number(term.operands.front());
    const std::optional<std::int64_t> right = evaluator_.number(term.operands.back());
    if (left && right)
      return (is_equality ? *left == *right : *left < *right) == wanted ? all() : Runs();
    if (!left && !right) return all();
    const TermId open = left ? term.operands.back() : term.operands.front();
    const std::int64_t known = left ? *left : *right;
    if (is_equality) return where_equal(open, known, wanted);
    if (!is_slot(open)) return all();
    // The values from `border` up are the ones that are above `left`, or not below `right`.
    const std::int64_t border =
        left ? std::min(known, class_.last) + 1 : std::max(known, class_.first);
    return left.has_value() == wanted ? between(border, class_.last)
                                      : between(class_.first, border - 1);
  }

  Runs where_equal(TermId open, std::int64_t known, bool wanted) {
    const std::optional<std::int64_t> value = solve(open, known);
    if (!value) return all();
    if (wanted) return between(*value, *value);
    if (!class_.has(*value)) return all();
    Runs others = between(class_.first, *value - 1);
    others.append(between(*value + 1, class_.last));
    return others;
  }

  /// The one value of the slot with which the term can be `result`, if the term is the slot, moved
  /// by some known distance.
  std::optional<std::int64_t> solve(TermId id, std::int64_t result) {
    while (!is_slot(id)) {
      effort_.spend(1);
      const Term& term = net_.terms[id];
      // This bound keeps the sums below from overflowing.
      if (result < -max_range_bound || result > max_range_bound) return std::nullopt;
      if (term.kind == Term::Kind::successor || term.kind == Term::Kind::predecessor) {
        const ColourClass& cycle = net_.classes[static_cast<ClassId>(term.value)];
        if (term.kind == Term::Kind::successor) {
          result = result == cycle.first ? cycle.last : result - 1;
        } else {
          result = result == cycle.last ? cycle.first : result + 1;
        }
      } else if (const std::optional<std::int64_t> distance = distance_in(term)) {
        result -= *distance;
      } else {
        return std::nullopt;
      }
      id = term.operands.front();
    }
    return result;
  }

  /// What a sum or a difference adds to its first operand, if that is known.
  std::optional<std::int64_t> distance_in(const Term& term) {
    if (term.kind != Term::Kind::plus && term.kind != Term::Kind::minus) return std::nullopt;
    const std::optional<std::int64_t> value = evaluator_.number(term.operands.back());
    if (!value || *value < -max_range_bound || *value > max_range_bound) return std::nullopt;
    return term.kind == Term::Kind::plus ? *value : -*value;
  }

  /// The values with which the stock has the token.
  Runs supplied(const Demand& demand) {
    const auto* own =
        llvm::find_if(demand.parts, [&](TermId part) { return solve(part, 0).has_value(); });
    if (own == demand.parts.end()) return all();
    const auto position = static_cast<std::size_t>(own - demand.parts.begin());
    llvm::SmallVector<std::optional<std::int64_t>> known;
    const std::vector<const Colour*>* fewest = nullptr;
    for (const auto& [part, colours] : llvm::zip(demand.parts, demand.stock->by_part)) {
      known.push_back(evaluator_.number(part));
      if (!known.back()) continue;
      const auto found = colours.find(*known.back());
      if (found == colours.end()) return {};
      if (fewest == nullptr || found->second.size() < fewest->size()) fewest = &found->second;
    }
    Runs runs;
    const auto add = [&](std::int64_t part) { runs.append(where_equal(*own, part, true)); };
    if (fewest == nullptr) {
      effort_.spend(4 * demand.stock->by_part[position].size());
      llvm::for_each(llvm::make_first_range(demand.stock->by_part[position]), add);
    } else {
      effort_.spend((4 + known.size()) * fewest->size());
      const auto agrees = [](const auto& wanted, std::int64_t part) {
        return !wanted || wanted == part;
      };
      for (const Colour* colour : *fewest) {
        if (std::ranges::equal(known, *colour, agrees)) add((*colour)[position]);
      }
    }
    return merged(std::move(runs));
  }

  const ColouredNet& net_;
  Evaluator& evaluator_;
  Effort& effort_;
  SlotId slot_;
  const ColourClass& class_;
};

/// A variable of the search, and the values that it has yet to take.
struct Choice {
  SlotId slot;
  Runs left;
};

}  // namespace

Stock::Stock(const Bag& initial, std::size_t parts) : tokens(initial), by_part(parts) {
  for (const Colour& colour : llvm::make_first_range(initial)) {
    for (const auto& [value, colours] : llvm::zip(colour, by_part))
      colours[value].push_back(&colour);
  }
}

void for_each_binding(const ColouredNet& net, const ColouredNet::Transition& transition,
                      const Stocks& stocks, Evaluator& evaluator, Effort& effort,
                      llvm::function_ref<void()> visit) {
  const std::vector<Demand> demands = demands_of(net, transition, stocks);
  const auto most_constrained = [&] {
    std::optional<Choice> best;
    for (const SlotId slot : transition.slots) {
      effort.spend(1);
      if (evaluator.value_of(slot)) continue;
      Runs runs = Narrowing(net, evaluator, effort, slot).candidates(transition.guard, demands);
      if (!best || size_of(runs) < size_of(best->left)) best = Choice{slot, std::move(runs)};
      if (size_of(best->left) <= 1) break;
    }
    return std::move(*best);
  };
  std::vector<Choice> choices;
  for (;;) {
    if (choices.size() == transition.slots.size()) {
      visit();
    } else {
      choices.push_back(most_constrained());
    }
    for (; !choices.empty() && choices.back().left.empty(); choices.pop_back())
      evaluator.value_of(choices.back().slot).reset();
    if (choices.empty()) return;
    auto& [slot, left] = choices.back();
    evaluator.value_of(slot) = left.back().second;
    if (left.back().first == left.back().second--) left.pop_back();
  }
}

}  // namespace gtc::pnml
