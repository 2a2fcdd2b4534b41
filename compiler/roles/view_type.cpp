#include "compiler/roles/view_type.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/dfa/expression_copier.h"
#include "compiler/model/matching.h"
#include "compiler/roles/erasure.h"
#include "compiler/roles/knowledge.h"
#include "compiler/roles/visibility.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Writes each state of a view as a definition: a choice among its steps and its ending.
class ViewWriter {
 public:
  ViewWriter(const Dfa& spec, Knowledge& knowledge)
      : spec_(spec),
        knowledge_(knowledge),
        view_(spec.protocol()),
        copier_(knowledge.facts().expressions(), view_.expressions,
                [this](const Expr& leaf) { return variable_for(leaf); }) {}

  Protocol write(const std::string& role) && {
    view_.terms = {};
    view_.definitions = {};
    view_.constraints = {};
    view_.invariants = {};
    view_.assertions = {};
    view_.trace_assertions = {};
    for (const auto [number, state] : llvm::enumerate(knowledge_.states())) {
      llvm::SmallVector<TermId, 2> ways = steps_of(state);
      if (state.ending != ExprId::no || ways.empty()) {
        const ActionId guard = view_.expressions.action(copier_.copy(state.ending));
        ways.push_back(
            add({.kind = state.ending == ExprId::yes ? Term::Kind::end : Term::Kind::guard,
                 .span = spec_.span(),
                 .action = guard}));
      }
      view_.definitions.add(
          {number == 0 ? "main" : concat(role, number), spec_.span(),
           ways.size() == 1 ? ways.front() : add({Term::Kind::choice, spec_.span(), ways}), true});
    }
    view_.main = reference(0);
    hide_unused_variables();
    return std::move(view_);
  }

 private:
  TermId add(Term term) { return view_.terms.add(std::move(term)); }
  TermId reference(std::uint32_t state) {
    return add({.kind = Term::Kind::reference,
                .span = spec_.span(),
                .definition = id_at<DefinitionId>(state)});
  }

  /// The role's copies keep the ids of the spec's variables, and the fields that it keeps follow.
  ExprId variable_for(const Expr& leaf) {
    const auto id = id_at<VariableId>(leaf.number);
    const auto [entry, is_new] = variables_.try_emplace(id, id);
    if (is_new && leaf.number >= spec_.protocol().variables.size()) {
      Variable keeper = knowledge_.facts().protocol().variables[id];
      keeper.initial = view_.expressions.literal(zero_of(keeper.type));
      entry->second = view_.variables.add(std::move(keeper));
    }
    return view_.expression_of(entry->second);
  }

  /// A message stands for the steps of all its symbols if those are alike. Any other step has to
  /// test the event's symbol.
  llvm::SmallVector<TermId, 2> steps_of(const Knowledge::State& state) {
    const Alphabet& alphabet = spec_.alphabet();
    std::map<std::tuple<std::uint32_t, ExprId, Assignments>, std::set<SymbolId>> groups;
    for (const Knowledge::Step& step : state.steps)
      groups[{step.target, copier_.copy(step.condition), copier_.copy(step.assignments)}].insert(
          step.symbol);
    llvm::SmallVector<TermId, 2> ways;
    for (const auto& [step, symbols] : groups) {
      const auto& [target, condition, assignments] = step;
      const auto fits = [&, &all = symbols](MessageId id) {
        return llvm::all_of(alphabet.symbols_of[id],
                            [&](SymbolId each) { return all.contains(each); });
      };
      for (std::set<SymbolId> left = symbols; !left.empty();) {
        const SymbolId symbol = left.extract(left.begin()).value();
        const MessageId message =
            *std::ranges::max_element(alphabet.symbols[symbol].messages, {}, [&](MessageId id) {
              return std::tuple(fits(id), spec_.is_used(id), where_of(view_, id) == condition);
            });
        ExprId test = ExprId::yes;
        if (fits(message)) {
          for (const SymbolId each : alphabet.symbols_of[message]) left.erase(each);
        } else {
          test = view_.expressions.make(
              Op::equal, {view_.expressions.part({EventPart::Kind::symbol, "", FieldType::integer}),
                          view_.expressions.literal(std::int64_t{index(symbol)})});
        }
        const Span span = view_.messages[message].span;
        const TermId taken = add({.kind = Term::Kind::message,
                                  .span = span,
                                  .message = message,
                                  .action = view_.expressions.action(
                                      view_.expressions.all({test, condition}), assignments)});
        ways.push_back(add({Term::Kind::sequence, span, {taken, reference(target)}}));
      }
    }
    return ways;
  }

  /// The role does not keep the other variables up to date, and needs no value for such an input.
  void hide_unused_variables() {
    Expressions& expressions = view_.expressions;
    std::set<ExprId> used;
    for (const auto& [id, own] : variables_) used.insert(view_.expression_of(own));
    for (const TimerId id : view_.timers.ids()) {
      const Timer& timer = view_.timers[id];
      if (!knowledge_.has_timer(id)) continue;
      expressions.add_leaves(timer.computed_duration.value_or(ExprId::yes), used);
      for (const MessageId each : llvm::concat<const MessageId>(timer.starts, timer.answers))
        expressions.add_leaves(where_of(view_, each), used);
    }
    std::vector<Claim> assumptions;
    for (const auto& [condition, span] : std::exchange(view_.assumptions, {})) {
      for (const ExprId each : expressions.conjuncts(condition))
        assumptions.push_back({each, span});
    }
    // An assumption that ties an input to one that the role uses makes it use both.
    const auto bears_on_role = [&](const Claim& claim) {
      return llvm::any_of(expressions.leaves(claim.condition),
                          [&](ExprId leaf) { return used.contains(leaf); });
    };
    for (std::size_t count = 0; std::exchange(count, used.size()) != used.size();) {
      for (const VariableId id : view_.variables.ids()) {
        if (used.contains(view_.expression_of(id)))
          expressions.add_leaves(view_.variables[id].initial.value_or(ExprId::yes), used);
      }
      for (const Claim& each : llvm::make_filter_range(assumptions, bears_on_role))
        expressions.add_leaves(each.condition, used);
    }
    llvm::copy_if(assumptions, std::back_inserter(view_.assumptions), bears_on_role);
    for (const VariableId id : view_.variables.ids()) {
      Variable& variable = view_.variables[id];
      if (used.contains(view_.expression_of(id))) continue;
      variable.initial = expressions.literal(zero_of(variable.type));
      variable.is_local = true;
    }
  }

  const Dfa& spec_;
  Knowledge& knowledge_;
  Protocol view_;
  ExpressionCopier copier_;
  std::map<VariableId, VariableId> variables_;
};

}  // namespace

void drop_timers(Protocol& view, const std::vector<TimerId>& foreign) {
  IdVector<TimerId, Timer> kept;
  for (const TimerId id : view.timers.ids()) {
    const Timer& timer = view.timers[id];
    if (!llvm::is_contained(foreign, id)) {
      kept.add(timer);
    } else if (timer.timeout) {
      kept.add({timer.span, timer.duration, {}, timer.timeout});
      view.messages[*timer.timeout].mentions.clear();
    }
  }
  view.timers = std::move(kept);
}

ViewType view_type(const Dfa& spec, RoleId role, const Budget& budget) {
  const Protocol& protocol = spec.protocol();
  const IdVector<SymbolId, bool> seen = symbols_seen_by(spec, role);
  const IdVector<SymbolId, bool> in_use = symbols_in_use(spec);
  const auto is_hidden = [&](SymbolId id) {
    return in_use[id] && !seen[id] && !timer_of(protocol, spec.alphabet().symbols[id]);
  };
  if (!seen.ids().any(is_hidden)) return {};
  if (protocol.expressions.collection_count() != 0) return erase_unseen(spec, seen);

  Knowledge knowledge(spec, role, budget);
  Protocol view = ViewWriter(spec, knowledge).write(protocol.roles[role].name);
  std::vector<TimerId> foreign;
  for (const TimerId id : protocol.timers.ids()) {
    if (!knowledge.has_timer(id)) foreign.push_back(id);
  }
  drop_timers(view, foreign);
  return {std::make_shared<const Protocol>(std::move(view)), knowledge.is_exact()};
}

}  // namespace gtc
