#include "compiler/frontend/pnml/unfold.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/frontend/pnml/bindings.h"
#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::pnml {
namespace {

// Note [Unfolding a net]
//
// The unfolded net has a transition for each binding of a coloured one, and a place for each colour
// that a marking or one of those transitions puts on a coloured place or takes from it. A binding
// counts if it meets the guard, and asks no stock for more than it has. A *stock* is a place to
// which each transition gives back at most the terms that it takes. Nets use those as tables.
//
// The bindings that count are often few among very many. So the search binds one variable at a
// time. It first asks the guard and the stocks which values each unbound variable may still take,
// and then goes on with the variable that has the fewest. The answers are sets of intervals, so
// `x < 3` or `y = x + 1` costs the same for a range of any size.
//
// All bindings are found before any arc is unfolded, so that too many of them is a quick error.

/// A value for each variable of a transition.
using Binding = std::vector<std::int64_t>;
using Bags = std::map<PlaceId, Bag>;

/// For each place, whether it is a stock.
IdVector<PlaceId, bool> find_stocks(const ColouredNet& net) {
  IdVector<PlaceId, bool> is_stock(net.places.size(), true);
  for (const ColouredNet::Transition& transition : net.transitions) {
    std::map<std::pair<PlaceId, TermId>, std::ptrdiff_t> gains;
    for (const ColouredNet::Tokens& arc : transition.takes) --gains[{arc.place, arc.bag}];
    for (const ColouredNet::Tokens& arc : transition.gives) {
      if (++gains[{arc.place, arc.bag}] > 0) is_stock[arc.place] = false;
    }
  }
  return is_stock;
}

/// The field of each of the transition's variables. No two are alike, and none is a name that logs
/// keep for the parts of an event.
std::vector<std::string> field_names(const ColouredNet& net,
                                     const ColouredNet::Transition& transition, Effort& effort) {
  constexpr std::array reserved{"conversation", "label", "from", "to", "performative", "time"};
  llvm::StringMap<std::size_t> uses;
  for (const SlotId slot : transition.slots) ++uses[net.slots[slot].name];
  llvm::StringSet<> taken;
  return texts_of(transition.slots, [&](SlotId id) {
    const Slot& slot = net.slots[id];
    std::string name = uses[slot.name] > 1 ? slot.id : slot.name;
    if (llvm::is_contained(reserved, llvm::StringRef(name).lower())) name += '_';
    effort.spend(slot.name.size() + name.size());
    for (; !taken.insert(name).second; name += '_') effort.spend(name.size());
    return name;
  });
}

class Unfolder {
 public:
  Unfolder(const ColouredNet& coloured, Effort& effort)
      : coloured_(coloured),
        effort_(effort),
        evaluator_(coloured, effort),
        places_(coloured.places.size()) {}

  Net unfold() && {
    Bags initial = evaluate(coloured_.initial, nullptr);
    net_.initial = marking_of(initial);
    for (const ColouredNet::Marking& each : coloured_.finals)
      net_.finals.push_back(marking_of(evaluate(each, nullptr)));
    const IdVector<PlaceId, bool> is_stock = find_stocks(coloured_);
    for (const PlaceId id : coloured_.places.ids()) {
      if (is_stock[id]) stocks_.try_emplace(id, initial[id], coloured_.places[id].sort.size());
    }
    std::vector<std::vector<Binding>> bindings;
    bindings.reserve(coloured_.transitions.size());
    for (const ColouredNet::Transition& each : coloured_.transitions)
      bindings.push_back(bindings_of(each));
    for (const auto& [transition, own] : llvm::zip(coloured_.transitions, bindings))
      add_transitions(transition, own);
    name_places();
    return std::move(net_);
  }

 private:
  /// Reports a fault of the term that is being evaluated. `transition` is null for a marking.
  [[noreturn]] void fail(const std::string& fault, const ColouredNet::Transition* transition) {
    std::vector<std::string> values;
    if (transition != nullptr) {
      for (const auto& [name, value] :
           fields_of(*transition, field_names(coloured_, *transition, effort_)))
        values.push_back(concat(name_or_string(name), " = ", to_text(value)));
    }
    throw Failure(
        Code::invalid, concat("this ", fault, values.empty() ? "" : ", with ", abridged(values, 8)),
        {{effort_.span()}},
        values.empty() ? "change the term" : "rule out those values in the transition's guard");
  }

  Net::Fields fields_of(const ColouredNet::Transition& transition,
                        llvm::ArrayRef<std::string> names) {
    Net::Fields fields;
    fields.reserve(names.size());
    for (const auto& [slot, name] : llvm::zip(transition.slots, names)) {
      const ColourClass& own = coloured_.classes[coloured_.slots[slot].colour_class];
      fields.emplace_back(name, own.literal(*evaluator_.value_of(slot)));
      const auto* text = std::get_if<std::string>(&fields.back().second);
      effort_.spend(32 + name.size() + (text != nullptr ? text->size() : 0));
    }
    return fields;
  }

  Bag evaluate(const ColouredNet::Tokens& tokens, const ColouredNet::Transition* transition) {
    effort_.work_on(tokens.span);
    std::optional<Bag> bag = evaluator_.bag(tokens.bag);
    if (!bag) fail(evaluator_.fault(), transition);
    return std::move(*bag);
  }

  bool is_in_sort(PlaceId place, const Colour& colour) const {
    const auto has = [&](ClassId id, std::int64_t value) {
      return coloured_.classes[id].has(value);
    };
    return std::ranges::equal(coloured_.places[place].sort, colour, has);
  }

  /// If `is_input`, a colour may be outside its place's sort. No such token is ever there.
  Bags evaluate(const ColouredNet::Marking& marking, const ColouredNet::Transition* transition,
                bool is_input = false) {
    Bags bags;
    for (const ColouredNet::Tokens& tokens : marking) {
      const ColouredNet::Place& place = coloured_.places[tokens.place];
      for (const auto& [colour, count] : evaluate(tokens, transition)) {
        if (!is_input && !is_in_sort(tokens.place, colour))
          fail(concat("makes the token ", ticked(colour_text(coloured_, place.sort, colour)),
                      ", which is outside the sort of ", ticked(place.name)),
               transition);
        std::int64_t& total = bags[tokens.place][colour];
        total += count;
        if (total > max_place_tokens)
          throw TooLarge(concat("this makes more than ", counted(max_place_tokens, "token")),
                         "use fewer", {{tokens.span}});
      }
    }
    return bags;
  }

  bool can_be_supplied(const Bags& inputs) const {
    for (const auto& [place, bag] : inputs) {
      const auto stock = stocks_.find(place);
      for (const auto& [colour, count] : bag) {
        if (!is_in_sort(place, colour)) return false;
        if (stock == stocks_.end()) continue;
        const auto found = stock->second.tokens.find(colour);
        if (found == stock->second.tokens.end() || found->second < count) return false;
      }
    }
    return true;
  }

  /// The sorted bindings that meet the guard. Some may still ask too much of a stock.
  std::vector<Binding> bindings_of(const ColouredNet::Transition& transition) {
    std::vector<Binding> found;
    effort_.work_on(transition.span);
    for_each_binding(coloured_, transition, stocks_, evaluator_, effort_, [&] {
      const std::optional<std::int64_t> is_met = evaluator_.number(transition.guard);
      if (!is_met) {
        effort_.work_on(transition.guard_span);
        fail(evaluator_.fault(), &transition);
      }
      if (*is_met == 0) return;
      if (++binding_count_ > max_unfolded_transitions)
        throw TooLarge(concat("the net unfolds to more than ",
                              counted(max_unfolded_transitions, "transition")),
                       "use smaller sorts, fewer variables or a tighter guard",
                       {{transition.span,
                         concat("this has at least ", counted(found.size() + 1, "binding"))}});
      effort_.spend(8 + 2 * transition.slots.size());
      Binding& binding = found.emplace_back();
      binding.reserve(transition.slots.size());
      for (const SlotId slot : transition.slots) binding.push_back(*evaluator_.value_of(slot));
    });
    std::ranges::sort(found);
    return found;
  }

  void add_transitions(const ColouredNet::Transition& transition,
                       llvm::ArrayRef<Binding> bindings) {
    effort_.work_on(transition.span);
    const std::vector<std::string> names = field_names(coloured_, transition, effort_);
    const std::size_t before = net_.transitions.size();
    for (const Binding& binding : bindings) {
      for (const auto& [slot, value] : llvm::zip(transition.slots, binding))
        evaluator_.value_of(slot) = value;
      const Bags inputs = evaluate(transition.takes, &transition, /*is_input=*/true);
      if (!can_be_supplied(inputs)) continue;
      const Bags outputs = evaluate(transition.gives, &transition);
      effort_.work_on(transition.span);
      effort_.spend(transition.name.size());
      net_.transitions.push_back({transition.name, transition.span, transition.is_silent,
                                  marking_of(inputs), marking_of(outputs),
                                  fields_of(transition, names)});
    }
    if (net_.transitions.size() > before) return;
    // The label stays known, so that its events are violations and `check` can call it dead.
    net_.transitions.push_back({.name = transition.name,
                                .span = transition.span,
                                .is_silent = transition.is_silent,
                                .lacks_binding = true});
  }

  /// Until `name_places` runs, places are numbered in the order in which they are met.
  Marking marking_of(const Bags& bags) {
    Marking marking;
    for (const auto& [place, bag] : bags) {
      for (const auto& [colour, count] : bag) {
        effort_.spend(8);
        const auto [entry, is_new] =
            places_[place].try_emplace(colour, id_at<PlaceId>(place_count_));
        if (is_new && ++place_count_ > max_unfolded_places)
          throw TooLarge(
              concat("the net unfolds to more than ", counted(max_unfolded_places, "place")),
              "use smaller sorts",
              {{coloured_.places[place].span,
                concat("this has at least ", counted(places_[place].size(), "colour"))}});
        marking[entry->second] = static_cast<std::uint32_t>(count);
      }
    }
    return marking;
  }

  /// Adds the places in their final order, which is the one in which markings are shown.
  void name_places() {
    IdVector<PlaceId, PlaceId> numbers(place_count_);
    for (const auto& [place, colours] : llvm::zip(coloured_.places, places_)) {
      effort_.work_on(place.span);
      for (const auto& [colour, number] : colours) {
        std::string text = colour_text(coloured_, place.sort, colour);
        effort_.spend(place.name.size() + text.size());
        numbers[number] = net_.places.add({place.name, place.span, std::move(text)});
      }
    }
    const auto renumber = [&](Marking& marking) {
      Marking old = std::exchange(marking, {});
      for (const auto& [place, count] : old) marking[numbers[place]] = count;
    };
    renumber(net_.initial);
    llvm::for_each(net_.finals, renumber);
    for (Net::Transition& each : net_.transitions) {
      renumber(each.takes);
      renumber(each.gives);
      if (each.lacks_binding) each.takes[net_.places.add({each.name, each.span})] = 1;
    }
  }

  const ColouredNet& coloured_;
  Effort& effort_;
  Evaluator evaluator_;
  Stocks stocks_;
  std::size_t binding_count_ = 0;
  /// For each coloured place, the unfolded place of each colour that has been met.
  IdVector<PlaceId, std::map<Colour, PlaceId>> places_;
  std::size_t place_count_ = 0;
  Net net_;
};

}  // namespace

Net unfold(const ColouredNet& coloured, Effort& effort) {
  return Unfolder(coloured, effort).unfold();
}

}  // namespace gtc::pnml
