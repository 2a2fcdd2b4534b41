#include "compiler/keys/lower.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <utility>

#include "compiler/keys/branch_automaton.h"
#include "compiler/keys/branch_rows.h"
#include "compiler/keys/conditions.h"
#include "compiler/keys/constraints.h"
#include "compiler/keys/followers.h"
#include "compiler/keys/key_rows.h"
#include "compiler/keys/timers.h"
#include "compiler/keys/type_copy.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// What copying a term counts for in `max_lowering_work`.
constexpr std::size_t work_of_a_copy = 20;

/// Lowers the `each` terms of a protocol. The protocol that it makes holds the terms of one type at
/// a time: first those of the innermost bodies, and at last those of `main`.
class EachLowerer {
 public:
  EachLowerer(Protocol& protocol, Lowering& lowering, const Alphabet& alphabet,
              const Budget& budget, BranchHistory history)
      : source_(*lowering.source),
        protocol_(protocol),
        expressions_(protocol.expressions),
        lowering_(lowering),
        alphabet_(alphabet),
        budget_(budget),
        history_(history),
        component_(components(part_graph(source_))) {}

  void lower() && {
    // A branch's automaton is that of its type alone.
    auto constraints = std::exchange(protocol_.constraints, {});
    auto timers = std::exchange(protocol_.timers, {});
    protocol_.assertions.clear();
    load(source_.main, {});
    protocol_.constraints = std::move(constraints);
    protocol_.timers = std::move(timers);
  }

 private:
  /// The branch that a type is part of. It has no keys for `main`.
  struct Scope {
    std::vector<KeyId> keys = {};
    BinderId row{};
    std::uint32_t key_columns = 0;
  };

  /// What is needed to put an `each` in its place.
  struct Steps {
    std::vector<RowStep> any;
    std::vector<RowStep> first;
    ExprId ending;
    bool ends_empty;
    /// Those inside this `each` have the ids from this one up to its own.
    std::uint32_t first_inner;
  };

  /// Makes `root`, lowered, the protocol's `main`. Returns the `each` that are directly in it.
  std::vector<EachId> load(TermId root, const Scope& scope) {
    TypeCopy type = copy_reached(source_, root);
    work_ += (type.eaches.size() + work_of_a_copy) * type.terms.size();
    each_count_ += type.eaches.size();
    if (each_count_ > max_eaches || work_ > max_lowering_work) {
      throw TooLarge(concat("the type has more than ", with_commas(max_eaches),
                            " `each`, or too many for its size"),
                     "tell them apart by another key, as in `each a, b`");
    }
    std::vector<EachId> eaches;
    eaches.reserve(type.eaches.size());
    for (const TypeCopy::Each& each : type.eaches)
      eaches.push_back(lower_each(each.original, scope));
    type.swap_with(protocol_);

    // For each term, the `each` whose rows its first event removes.
    std::map<TermId, std::vector<EachId>> left;
    const FollowerFinder finder(protocol_);
    for (const auto& [id, each] : llvm::zip(eaches, type.eaches)) {
      const Followers followers = finder.of(each.copy, steps_[id].ends_empty);
      for (const TermId term : followers.terms) left[term].push_back(id);
      lowering_.eaches[id].is_reset_on_entry = followers.is_partial;
      if (followers.is_partial) left[each.copy].push_back(id);
    }
    for (const auto& [id, ended] : left) {
      Term& term = protocol_.terms[id];
      if (term.kind == Term::Kind::message)
        replace_action(term, after_leaving(ended, {term.message, term.action}, scope), lowering_);
    }
    for (const auto& [id, each] : llvm::zip(eaches, type.eaches))
      replace_each(each.copy, id, left[each.copy], scope);
    return eaches;
  }

  EachId lower_each(TermId term, const Scope& outer) try {
    LoweredEach each{.term = term, .keys = outer.keys, .row = expressions_.add_binder()};
    std::vector<std::string> names;
    TermId body = term;
    for (; source_.terms[body].kind == Term::Kind::each; body = source_.terms[body].operands[0]) {
      each.keys.push_back(source_.terms[body].key);
      names.push_back(source_.keys[each.keys.back()].name);
    }
    if (each.keys.size() > max_nested_keys) {
      throw TooLarge(concat("a branch has more than ", max_nested_keys, " keys"),
                     "nest fewer `each`");
    }
    Scope scope{each.keys, each.row};
    for (const KeyId key : each.keys)
      scope.key_columns += static_cast<std::uint32_t>(key_columns(source_.keys[key]).size());

    const auto first_inner = static_cast<std::uint32_t>(steps_.size());
    body = past_zero_lets(body, each.variables);
    const std::vector<EachId> inner = load(body, scope);
    add_variables(inner, each.variables);
    make_optional(each.variables);
    each.states = build_branch_automaton(protocol_, alphabet_, budget_);

    BranchRows rows(protocol_, alphabet_, each, "each " + llvm::join(names, ", "),
                    source_.terms[term].span, history_);
    ActionId first_values = ActionId::none;
    for (const TermId let : leading_lets(body))
      first_values = expressions_.then(first_values, source_.terms[let].action);
    rows.find_state_like_new(first_values);
    const auto id = id_at<EachId>(steps_.size());
    std::vector<CollectionId> maps{each.map};
    for (std::uint32_t i = first_inner; i < index(id); ++i) {
      LoweredEach& nested = lowering_.eaches[id_at<EachId>(i)];
      nested.row_can_end = rows.seen_from(nested.row, nested.row_can_end);
      if (!nested.outer) nested.outer = id;
      maps.push_back(nested.map);
    }
    // The rows of a nested `each` outlast those of the branch unless it too ends empty.
    const bool ends_empty =
        rows.ends_empty() && llvm::all_of(inner, [&](EachId nested) {
          return steps_[nested].ends_empty && !lowering_.eaches[nested].is_reset_on_entry;
        });
    steps_.add({rows.steps(), rows.first_steps(maps), rows.ending(outer.row, outer.key_columns),
                ends_empty, first_inner});
    return lowering_.eaches.add(std::move(each));
  } catch (const TooLarge& limit) {
    const Diagnostic error = limit.at(source_.terms[term].span);
    throw TooLarge(error.message, error.help, error.marks);
  }

  /// The `let`s at the start of a body that set constants, outermost first. One in a recursion is
  /// left out, since it is part of a state that may be equivalent to the first.
  std::vector<TermId> leading_lets(TermId body) const {
    const auto is_constant = [&](const Assignment& assignment) {
      return expressions_[assignment.value].op == Op::literal;
    };
    std::vector<TermId> lets;
    for (TermId id = body;; id = parts(source_, id).front()) {
      const Term& term = source_.terms[id];
      if (term.kind == Term::Kind::reference) continue;
      if (term.kind != Term::Kind::let ||
          !llvm::all_of(expressions_[term.action].assignments, is_constant) ||
          component_[index(id)] == component_[index(term.operands.front())])
        return lets;
      lets.push_back(id);
    }
  }

  /// Skips the `let`s at the start of a body that only set zeros, which a new row holds anyway, and
  /// adds their variables. That saves the automaton a state, and the steps from it.
  TermId past_zero_lets(TermId body, std::vector<VariableId>& variables) const {
    const auto sets_zero = [&](const Assignment& assignment) {
      return assignment.value == expressions_.literal(zero_of(expressions_[assignment.value].type));
    };
    for (const TermId let : leading_lets(body)) {
      const Assignments& assignments = expressions_[source_.terms[let].action].assignments;
      if (!llvm::all_of(assignments, sets_zero)) break;
      for (const Assignment& assignment : assignments) variables.push_back(assignment.variable);
      body = source_.terms[let].operands.front();
    }
    return body;
  }

  /// Adds the variables that belong to a branch of `main`.
  void add_variables(const std::vector<EachId>& inner, std::vector<VariableId>& variables) const {
    for (const Term& term : protocol_.terms) {
      if (term.kind != Term::Kind::let) continue;
      for (const Assignment& assignment : expressions_[term.action].assignments)
        variables.push_back(assignment.variable);
    }
    for (const EachId id : inner) llvm::append_range(variables, counters_of(id));
    variables = sorted_set(std::move(variables));
  }

  std::vector<VariableId> counters_of(EachId id) const {
    std::vector<VariableId> counters;
    for (const auto counter : {lowering_.eaches[id].unended, lowering_.eaches[id].guarded}) {
      if (counter) counters.push_back(*counter);
    }
    return counters;
  }

  /// Lets `main` end before its first event. If it surely can already, it stays as it is, so that
  /// later states can be equivalent to its first.
  void make_optional(const std::vector<VariableId>& own) {
    const ExprId sure = own_part(expressions_, endings(protocol_)[protocol_.main], own);
    if (with_zeros(expressions_, sure, own) == ExprId::yes) return;
    protocol_.main = protocol_.terms.add(
        {Term::Kind::option, protocol_.terms[protocol_.main].span, {protocol_.main}});
  }

  /// The step's action, which first removes what the `ended` have left in the branch of its event.
  ActionId after_leaving(const std::vector<EachId>& ended, RowStep step, const Scope& scope) const {
    Action action = expressions_[step.action];
    Updates updates;
    for (const EachId id : ended) {
      for (std::uint32_t i = steps_[id].first_inner; i <= index(id); ++i) {
        const LoweredEach& each = lowering_.eaches[id_at<EachId>(i)];
        remove_agreeing_rows(protocol_, each.map, each.keys, step.message, scope.keys, updates);
      }
      for (const VariableId counter : counters_of(id)) {
        if (std::ranges::find(action.assignments, counter, &Assignment::variable) ==
            action.assignments.end())
          action.assignments.push_back({counter, expressions_.literal(std::int64_t{0})});
      }
    }
    llvm::append_range(updates, action.updates);
    return expressions_.action(expressions_.condition(step.action), std::move(action.assignments),
                               std::move(updates));
  }

  /// Turns the term of an `each` into a reference to its definition.
  void replace_each(TermId place, EachId id, const std::vector<EachId>& ended, const Scope& scope) {
    const Steps& steps = steps_[id];
    const LoweredEach& each = lowering_.eaches[id];
    const Span span = protocol_.terms[place].span;
    const Definition head{TypeWriter(source_, 200).term(each.term).text, span};
    const DefinitionId loop = protocol_.definitions.add(head);
    const TermId again =
        protocol_.terms.add({.kind = Term::Kind::reference, .span = span, .definition = loop});
    protocol_.definitions[loop].body = add_choice(steps.any, again, steps.ending);
    protocol_.terms[place] = protocol_.terms[again];
    if (ended.empty()) return;

    std::vector<RowStep> first = steps.first;
    for (RowStep& step : first) step.action = after_leaving(ended, step, scope);
    const DefinitionId entry = protocol_.definitions.add(head);
    protocol_.definitions[entry].body = add_choice(first, again, ExprId::yes);
    protocol_.terms[place].definition = entry;
  }

  /// The term `m1 : next + m2 : next + ... + [ending]`.
  TermId add_choice(const std::vector<RowStep>& steps, TermId next, ExprId ending) {
    const Span span = protocol_.terms[next].span;
    Term choice{Term::Kind::choice, span};
    for (const auto [message, action] : steps) {
      const TermId step = protocol_.terms.add(
          {.kind = Term::Kind::message, .span = span, .message = message, .action = action});
      choice.operands.push_back(protocol_.terms.add({Term::Kind::sequence, span, {step, next}}));
    }
    const TermId last =
        protocol_.terms.add({.kind = ending == ExprId::yes ? Term::Kind::end : Term::Kind::guard,
                             .span = span,
                             .action = expressions_.action(ending)});
    choice.operands.push_back(last);
    return steps.empty() ? last : protocol_.terms.add(std::move(choice));
  }

  const Protocol& source_;
  Protocol& protocol_;
  Expressions& expressions_;
  Lowering& lowering_;
  const Alphabet& alphabet_;
  const Budget& budget_;
  BranchHistory history_;
  /// The strongly connected component of each term of the source.
  std::vector<std::uint32_t> component_;
  IdVector<EachId, Steps> steps_;
  std::size_t each_count_ = 0;
  std::size_t work_ = 0;
};

}  // namespace

void require_bounded_branches(const Protocol& protocol) {
  if (protocol.keys.empty()) return;
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  const IdVector<TermId, bool> unbounded = unbounded_terms(protocol);
  std::vector<std::uint32_t> recursions;
  for (const TermId id : protocol.terms.ids()) {
    if (unbounded[id]) recursions.push_back(index(id));
  }
  const std::vector<bool> grows = reached_nodes(reversed_graph(part_graph(protocol)), recursions);
  for (const TermId id : protocol.terms.ids()) {
    const Term& each = protocol.terms[id];
    if (each.kind != Term::Kind::each || !reached[id] || !grows[index(id)]) continue;
    const IdVector<TermId, bool> inside = reached_terms(protocol, {id});
    const auto call = llvm::find_if(recursions, [&](std::uint32_t term) {
      return inside[id_at<TermId>(term)] &&
             protocol.terms[id_at<TermId>(term)].kind == Term::Kind::reference;
    });
    throw Failure(Code::unbounded, "the body of an `each` must have a finite automaton",
                  {{protocol.terms[id_at<TermId>(*call)].span, "this recursion is not a tail call"},
                   {each.span, "it is part of this `each`"}},
                  "recurse only at the end of a sequence, or count with a `let`");
  }
}

std::shared_ptr<const Protocol> lower_keys(std::shared_ptr<const Protocol> source,
                                           const Alphabet& alphabet, const Budget& budget,
                                           BranchHistory history) {
  if (!has_each(*source)) return source;
  const auto protocol = std::make_shared<Protocol>(*source);
  const auto lowering = std::make_shared<Lowering>(Lowering{std::move(source)});
  protocol->lowering = lowering;
  EachLowerer(*protocol, *lowering, alphabet, budget, history).lower();
  lower_constraints(*protocol, *lowering);
  lower_timers(*protocol, *lowering);
  return protocol;
}

}  // namespace gtc
