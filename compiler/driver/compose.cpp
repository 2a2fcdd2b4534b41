#include "compiler/driver/compose.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/automata/explore.h"
#include "compiler/data/contract.h"
#include "compiler/frontend/gt/read.h"
#include "compiler/instance/checks/check_instances.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

VariableId variable_of(const Protocol& protocol, ExprId leaf) {
  return id_at<VariableId>(protocol.expressions[leaf].number);
}

/// Gives the protocol the `main`, claims and first values of one side.
void adopt(Protocol& protocol, const Side& side) {
  protocol.main = side.main;
  protocol.assumptions = side.assumptions;
  protocol.invariants = side.invariants;
  for (const VariableId id : protocol.variables.ids()) {
    const auto own = side.variables.find(id);
    if (!protocol.variables[id].is_local)
      protocol.variables[id].initial = own != side.variables.end() ? own->second : std::nullopt;
  }
}

/// Reads the texts of a composition, one after another, into a single protocol.
class Composer {
 public:
  Composer(Sources& sources, Diagnostics& diagnostics)
      : sources_(sources), diagnostics_(diagnostics) {}

  std::optional<Composed> compose(const Composition& composition) && {
    const std::optional<Side> whole = read(composition);
    if (!whole || diagnostics_.stopped()) return std::nullopt;
    adopt(composed_.protocol, *whole);
    put_timeouts_first();
    if (composition.kind) {  // An assertion is about the `main` of its own text.
      composed_.protocol.assertions.clear();
      composed_.protocol.trace_assertions.clear();
    }
    return std::move(composed_);
  }

 private:
  std::optional<Side> read(const Composition& composition) {
    bytes_ += composition.text.size();
    if (++parts_ > max_composed_parts || bytes_ > max_source_bytes) {
      throw TooLarge(concat("a protocol has more than ", max_composed_parts,
                            " parts, or more than ", max_source_bytes / mebibyte, " MiB of text"),
                     "compose fewer, or smaller ones");
    }
    if (!composition.kind) return read_text(composition);
    const std::optional<Side> first = read(*composition.first);
    const std::optional<Side> second = first ? read(*composition.second) : std::nullopt;
    if (!second) return std::nullopt;
    composed_.sides = {*first, *second};
    return join(*composition.kind, *first, *second);
  }

  std::optional<Side> read_text(const Composition& composition) {
    // To learn which variables this text declares, set each first value to the variable itself. No
    // spec can write that, so it survives only where the text has no declaration.
    Protocol& protocol = composed_.protocol;
    for (const VariableId id : protocol.variables.ids()) {
      if (!protocol.variables[id].is_local)
        protocol.variables[id].initial = protocol.expression_of(id);
    }
    const std::size_t timers = protocol.timers.size();
    std::optional<Protocol> grown =
        gt_frontend::read(sources_, sources_.add(SourceFile(composition.name, composition.text)),
                          {.files = nullptr}, diagnostics_, std::move(protocol));
    if (!grown) return std::nullopt;
    protocol = std::move(*grown);

    Side side{protocol.main,
              {},
              std::exchange(protocol.assumptions, {}),
              std::exchange(protocol.invariants, {}),
              protocol.timers.size() > timers};
    for (const VariableId id : protocol.variables.ids()) {
      const Variable& variable = protocol.variables[id];
      if (!variable.is_local && variable.initial != protocol.expression_of(id))
        side.variables.emplace(id, variable.initial);
    }
    return side;
  }

  Side join(Term::Kind kind, const Side& first, const Side& second) {
    Protocol& protocol = composed_.protocol;
    const bool is_sequence = kind == Term::Kind::sequence;
    Side both = first;
    both.main =
        protocol.terms.add({kind, protocol.terms[first.main].span, {first.main, second.main}});
    both.has_timers |= second.has_timers;
    llvm::append_range(both.invariants, second.invariants);
    for (const auto& [id, initial] : second.variables) {
      std::optional<ExprId>& own = both.variables.try_emplace(id, initial).first->second;
      if (is_sequence || !initial) continue;
      if (own && own != initial) report_clash(id, *own, *initial);
      own = initial;
    }
    resolve_first_values(both);

    for (const auto& [condition, span] : second.assumptions) {
      llvm::SmallVector<ExprId> kept = protocol.expressions.conjuncts(condition);
      llvm::erase_if(kept, [&](ExprId conjunct) {
        return is_sequence && llvm::any_of(protocol.expressions.leaves(conjunct), [&](ExprId leaf) {
                 return first.variables.contains(variable_of(protocol, leaf));
               });
      });
      both.assumptions.push_back({protocol.expressions.all(kept), span});
    }
    return both;
  }

  /// Substitutes until each first value reads only inputs again. It may not at first, since one
  /// side can give a value to what is an input of the other.
  void resolve_first_values(Side& side) const {
    const Protocol& protocol = composed_.protocol;
    for (std::size_t round = 0; round <= side.variables.size(); ++round) {
      Assignments values;
      for (const auto& [id, initial] : side.variables) {
        if (initial) values.push_back({id, *initial});
      }
      bool is_settled = true;
      for (const auto [id, initial] : values) {
        side.variables[id] = protocol.expressions.after(values, initial);
        is_settled &= side.variables[id] == initial;
        if (!protocol.expressions.leaves(initial).contains(protocol.expression_of(id))) continue;
        throw Failure(Code::invalid,
                      concat("the first value of ", protocol.variables[id].name,
                             " depends on itself, through the other protocol"),
                      {{protocol.variables[id].span}}, "give one of the variables a plain value");
      }
      if (is_settled) return;
    }
  }

  void report_clash(VariableId id, ExprId first, ExprId second) {
    const Protocol& protocol = composed_.protocol;
    diagnostics_.report(
        Code::duplicate,
        concat("the variable ", ticked(protocol.variables[id].name), " starts as ",
               to_text(protocol, first), " in one protocol, and as ", to_text(protocol, second),
               " in the other"),
        {{protocol.variables[id].span}},
        "protocols share the variables of one name: rename one, or leave out its value");
  }

  /// Restores the order that Protocol::timers promises.
  void put_timeouts_first() {
    Protocol& protocol = composed_.protocol;
    std::ranges::stable_partition(protocol.timers,
                                  [](const Timer& timer) { return timer.timeout.has_value(); });
    for (const TimerId id : protocol.timers.ids()) {
      if (const std::optional<MessageId> timeout = protocol.timers[id].timeout)
        protocol.messages[*timeout].timer = id;
    }
  }

  Sources& sources_;
  Diagnostics& diagnostics_;
  Composed composed_;
  std::size_t parts_ = 0;
  std::size_t bytes_ = 0;
};

/// Whether each of `claims` stays true while the protocol's `main` runs, if it is true at its
/// start: nothing assigns its variables, or the invariants that `main` has been checked for entail
/// it.
bool stay_true(const std::vector<Claim>& claims, Conditions& conditions,
               const std::vector<Claim>& checked) {
  const Protocol& protocol = conditions.protocol;
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  std::set<VariableId> assigned;
  for (const TermId id : protocol.terms.ids()) {
    for (const Assignment& each : protocol.expressions[protocol.terms[id].action].assignments) {
      if (reached[id]) assigned.insert(each.variable);
    }
  }
  return llvm::all_of(claims, [&](const Claim& claim) {
    return llvm::none_of(
               protocol.expressions.leaves(claim.condition),
               [&](ExprId leaf) { return assigned.contains(variable_of(protocol, leaf)); }) ||
           conditions.solver.entails(all_of(protocol, checked), claim.condition);
  });
}

/// Whether `left` entails the first values and the assumptions of `side`. Warns of one that it does
/// not.
bool leaves_precondition(Conditions& conditions, ExprId left, const Side& side,
                         Diagnostics& diagnostics) {
  const Protocol& protocol = conditions.protocol;
  std::vector<Claim> needed = side.assumptions;
  for (const auto& [id, initial] : side.variables) {
    if (initial)
      needed.push_back(
          {protocol.expressions.make(Op::equal, {protocol.expression_of(id), *initial}),
           protocol.variables[id].span});
  }
  const auto unmet = llvm::find_if(needed, [&](const Claim& claim) {
    return !conditions.solver.entails(left, claim.condition);
  });
  if (unmet == needed.end()) return true;
  diagnostics.report(
      Code::unchecked,
      concat("the second protocol expects ", ticked(to_text(protocol, unmet->condition)),
             ", which the first is not known to leave"),
      {{unmet->span}},
      "the whole is checked with the values that the first does leave; to "
      "insist on it, start the second with a guard");
  return false;
}

/// Whether an event that starts `later` can also continue `graph` where that may end.
bool shares_event_at_end(const PackedSystem& earlier, const Automaton& graph,
                         const PackedSystem& later) {
  std::set<SymbolId> openings;
  for (const Offer& offer : later.offers(later.initial())) {
    const auto& symbols = later.alphabet().symbols_of[offer.message];
    openings.insert(symbols.begin(), symbols.end());
  }
  const auto opens = [&](Edge edge) {
    return openings.contains(earlier.labels()[edge.label].symbol);
  };
  return llvm::any_of(llvm::seq<std::size_t>(0, graph.state_count()), [&](std::size_t number) {
    const auto state = id_at<StateId>(number);
    return graph.is_final(state) && llvm::any_of(graph.edges(state), opens);
  });
}

}  // namespace

std::optional<Composed> read_composition(const Composition& composition, Sources& sources,
                                         Diagnostics& diagnostics) {
  try {
    return Composer(sources, diagnostics).compose(composition);
  } catch (const Failure& failure) {
    diagnostics.report(failure.diagnostic());
    return std::nullopt;
  }
}

/// That the postcondition entails the precondition is enough to rule out `stuck`. For the other
/// checks, the first side's events must not arm the second's timers, no event may belong to either
/// where they meet, and each must keep the other's invariants.
bool meets_obligation(Composed sequence, const Budget& budget, Diagnostics& diagnostics) try {
  Protocol& protocol = sequence.protocol;
  // A contract speaks only of variables, so it cannot tell what is left in a branch or a
  // collection.
  if (has_each(protocol) || protocol.expressions.collection_count() != 0) return false;
  if (needs_instances(protocol)) return false;  // a contract says nothing of keys or collections
  const Side& first = sequence.sides.front();
  const Side& second = sequence.sides.back();
  const ExprId start = start_condition(protocol);
  const Alphabet alphabet = build_alphabet(protocol);

  adopt(protocol, second);
  PackedSystem later(protocol, alphabet, budget);
  Conditions after(later, budget);
  const bool keeps_first_invariants = stay_true(first.invariants, after, second.invariants);

  protocol.main = first.main;
  PackedSystem earlier(protocol, alphabet, budget);
  Conditions before(earlier, budget);
  const Automaton graph = explore(earlier, budget).graph;
  const ExprId left = protocol.expressions.all(
      {postcondition(before, graph, start).condition, all_of(protocol, first.invariants)});
  return leaves_precondition(before, left, second, diagnostics) && keeps_first_invariants &&
         !second.has_timers && !diagnostics.allows(Code::nondeterministic) &&
         !shares_event_at_end(earlier, graph, later) && before.solver.is_satisfiable(start) &&
         before.solver.entails(start, all_of(protocol, second.invariants)) &&
         stay_true(second.invariants, before, first.invariants);
} catch (const Failure&) {
  return false;
}

}  // namespace gtc
