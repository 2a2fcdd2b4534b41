#include "compiler/instance/instance.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/model/matching.h"
#include "compiler/model/structure.h"

namespace gtc {
namespace {

using Level = InstanceGraph::Level;

/// It is not local, so two steps that give it different values conflict.
VariableId add_unnamed_variable(Protocol& protocol, FieldType type) {
  return protocol.variables.add({"", {}, type, protocol.expressions.literal(zero_of(type))});
}

}  // namespace

FiniteInstance::FiniteInstance(const Protocol& source, const Alphabet& alphabet,
                               const KeyFacts& facts, const Bounds& bounds, Budget budget)
    : source_(source),
      source_alphabet_(alphabet),
      facts_(facts),
      budget_(std::move(budget)),
      reached_(reached_messages(source)),
      copies_(copy_branches(source, alphabet, facts, bounds)),
      slots_(copies_.protocol, bounds.elements),
      time_(source.expressions.clock_part(Op::now)
                ? std::optional(add_unnamed_variable(copies_.protocol, FieldType::floating))
                : std::nullopt),
      last_updates_(add_unnamed_variable(copies_.protocol, FieldType::integer)),
      system_(copies_.protocol, copies_.alphabet, budget_),
      conditions_(system_, budget_),
      known_(copies_.are_distinct) {
  for (const CollectionId id : expressions().collections()) {
    if (expressions()[id].part) continue;
    assume(expressions().make(Op::at_least,
                              {slots_.size_of(id), expressions().literal(std::int64_t{0})}));
  }
}

void FiniteInstance::assume(ExprId invariant) {
  known_ = expressions().all({known_, slots_.scalar(invariant)});
  for (auto& [reach, built] : graphs_) built.known = expressions().all({built.known, known_});
}

std::string FiniteInstance::name_of(LabelId label) const {
  const auto [symbol, action] = system_.labels()[label];
  return name_of_transition(protocol(), source_alphabet_.symbols[symbol], action, reached_);
}

Unknowns FiniteInstance::unknowns() {
  return {expressions(), [this](CollectionId id) { return slots_.size_of(id); }, binders_};
}

ExprId FiniteInstance::approximate(ExprId condition) {
  Unknowns contents = unknowns();
  const ExprId scalar = contents.scalar(condition);
  return expressions().all({scalar, contents.facts()});
}

ExprId FiniteInstance::ending_at(Level level, ExprId ending) {
  if (ending <= ExprId::yes) return ending;
  if (const auto known = endings_.find({level, ending}); known != endings_.end())
    return known->second;
  return endings_[{level, ending}] = level == Level::exact
                                         ? slots_.scalar(ending)
                                         : conditions_.for_some_event(approximate(ending));
}

/// An event without a timeout's keys arms it only for the branches that are running after it.
void FiniteInstance::disarm_idle_branches(const Offer& offer, SymbolId symbol,
                                          std::vector<Word>& target) {
  const auto can_go_on = [&](CopyId copy) {
    return llvm::any_of(system_.front(target).offers, [&](const Offer& next) {
      return copies_.lies_within(copies_.origins[next.occurrence].copy, copy);
    });
  };
  for (const BroadlyArmed& timer : copies_.broadly_armed) {
    const std::optional<std::uint32_t> bit = system_.store().armed_bit(timer.timeout);
    if (!bit || read_bits(Words(offer.target), *bit, 1) != 0 ||
        !std::ranges::binary_search(timer.symbols, symbol))
      continue;
    if (llvm::none_of(running_copies(copies_, system_, target), [&](const RunningCopy& copy) {
          return has_started(copy, target) && copies_.numbers_of(copy.id) == timer.numbers &&
                 can_go_on(copy.id);
        }))
      write_bits(std::span(target), *bit, 1, 0);
  }
}

std::vector<FiniteInstance::Step> FiniteInstance::steps(const Front& front) {
  std::vector<Step> found;
  for (const Offer& offer : front.offers) {
    if (offer.is_locked) continue;
    for (const SymbolId symbol : copies_.alphabet.symbols_of[offer.message]) {
      for (auto& [action, target] : system_.cases(offer, symbol)) {
        disarm_idle_branches(offer, symbol, target);
        found.push_back({system_.label_of({symbol, action}), offer.occurrence, std::move(target)});
      }
    }
  }
  return found;
}

ActionId FiniteInstance::with_time_advanced(ExprId condition, Assignments assignments) const {
  if (!time_) return expressions().action(condition, std::move(assignments));
  const ExprId now = expressions().clock(Op::now);
  assignments.push_back({*time_, now});
  return expressions().action(
      expressions().all(
          {condition, expressions().make(Op::at_least, {now, protocol().expression_of(*time_)})}),
      std::move(assignments));
}

/// The action for the events that stay within the bounds. Sets `passes_bounds` to the condition
/// under which an event is allowed and does not.
ActionId FiniteInstance::exact_action(Label label, ExprId& passes_bounds, bool is_spare) {
  Expressions& pool = expressions();
  const ExprId written = pool.condition(label.action);
  const ExprId facts = slots_.event_facts(conditions_.examples, copies_.alphabet, label.symbol);
  const ExprId event_fits = slots_.event_fits(conditions_.examples, label.symbol);
  const ExprId condition = pool.all({slots_.scalar(written), facts, event_fits});
  Slots::Effect effect =
      is_spare ? Slots::Effect{{}, ExprId::no} : slots_.effect_of(pool[label.action].updates);
  passes_bounds = pool.all({condition, pool.negation(effect.fits)});
  if (event_fits != ExprId::yes) {
    passes_bounds = pool.any(
        {passes_bounds, pool.all({pool.negation(event_fits), facts, approximate(written)})});
  }
  for (const auto [variable, value] : pool[label.action].assignments)
    effect.assignments.push_back({variable, slots_.scalar(value)});
  return with_time_advanced(pool.all({condition, effect.fits}), std::move(effect.assignments));
}

LabelId FiniteInstance::without_effects(SymbolId symbol, ExprId condition) {
  ExprId ignored{};
  return system_.label_of(
      {symbol, exact_action({symbol, expressions().action(condition)}, ignored, false)});
}

ActionId FiniteInstance::approximate_action(Label label, CopyKind kind) {
  Expressions& pool = expressions();
  const Action& action = pool[label.action];
  Unknowns contents = unknowns();
  llvm::SmallVector<ExprId> conditions{contents.scalar(pool.condition(label.action))};
  Assignments assignments = contents.sizes_after(action.updates);
  for (const auto [variable, value] : action.assignments)
    assignments.push_back({variable, contents.scalar(value)});
  if (!action.updates.empty()) {
    const auto count = static_cast<std::int64_t>(update_numbers_.size());
    assignments.push_back(
        {last_updates_,
         pool.literal(update_numbers_.try_emplace(action.updates, count + 1).first->second)});
  }
  conditions.push_back(contents.facts());
  if (kind != CopyKind::others && !copies_.forks.empty())
    conditions.push_back(
        pool.make(Op::equal, {copies_.which_other, pool.literal(std::int64_t{0})}));
  return with_time_advanced(pool.all(conditions), std::move(assignments));
}

std::optional<LabelId> FiniteInstance::scalar(const Step& step, Form form) {
  const std::pair key(index(step.label), static_cast<std::uint32_t>(form));
  if (const auto known = scalar_labels_.find(key); known != scalar_labels_.end())
    return known->second;
  Expressions& pool = expressions();
  const CopyKind kind = kind_of(step.occurrence);
  Label label = system_.labels()[step.label];
  const Label written = label;
  ExprId passes_bounds = ExprId::no;
  if (form != Form::approximate)
    label.action = exact_action(written, passes_bounds, kind == CopyKind::spare);
  if (form == Form::leaving)
    label.action = pool.action(pool.condition(with_time_advanced(passes_bounds, {})));
  if (form == Form::approximate) label.action = approximate_action(written, kind);
  if (form == Form::crossing)
    label.action = pool.then(pool.action(passes_bounds), approximate_action(written, kind));
  const ExprId known = form == Form::approximate ? ExprId::yes : slots_.well_formed();
  const bool can_hold =
      conditions_.solver.is_satisfiable(pool.all({known_, known, conditions_.of(label)}));
  return scalar_labels_[key] = can_hold ? std::optional(system_.label_of(label)) : std::nullopt;
}

LabelId FiniteInstance::after_moves(LabelId label, const CopyMoves& moves) {
  if (moves.empty()) return label;
  const auto [entry, is_new] = moved_labels_.try_emplace({label, moves});
  if (!is_new) return entry->second;
  const auto [symbol, action] = system_.labels()[label];
  const ActionId moving =
      expressions().action(expressions().condition(action),
                           with_moves(copies_, expressions()[action].assignments, moves));
  return entry->second = system_.label_of({symbol, moving});
}

void FiniteInstance::add_edge(const Step& step, Form form, Level level, Successors& out) {
  std::optional<LabelId> label = scalar(step, form);
  if (!label) return;
  llvm::SmallVector<Word, 4> target(step.target.size());
  if (level != Level::out_of_bounds) {
    std::ranges::copy(step.target, target.begin());
    label = after_moves(*label, sort_copies(copies_, system_, target));
  }
  target.push_back(static_cast<Word>(level));
  out.add(*label, Words(target));
}

GuardId FiniteInstance::expand(GraphKind reach, Words state, Successors& out) {
  const auto level = static_cast<Level>(state.back());
  if (level == Level::out_of_bounds) return GuardId::never;
  const Front front = system_.front(state.first(system_.width()));
  for (const Step& step : steps(front)) {
    const CopyKind kind = kind_of(step.occurrence);
    if (level == Level::approximate) {
      if (kind == CopyKind::spare ? reach != GraphKind::unbounded
                                  : kind == CopyKind::tracked || reach != GraphKind::then_spare)
        add_edge(step, Form::approximate, level, out);
    } else if (kind != CopyKind::others) {
      add_edge(step, Form::exact, level, out);
      if (reach == GraphKind::bounded) {
        add_edge(step, Form::leaving, Level::out_of_bounds, out);
      } else {
        add_edge(step, Form::crossing, Level::approximate, out);
      }
    }
  }
  const ExprId ending = ending_at(level, front.ending.value_or(ExprId::no));
  return ending == ExprId::no ? GuardId::never : system_.finality_of(ending);
}

InstanceGraph& FiniteInstance::graph(GraphKind reach) {
  if (const auto known = graphs_.find(reach); known != graphs_.end()) return known->second;
  conditions_.solver.renew();
  std::vector<Word> start = system_.initial();
  start.push_back(
      static_cast<Word>(reach == GraphKind::unbounded ? Level::approximate : Level::exact));
  FunctionSystem system({start.size(), start, system_.remedy()},
                        [&](Words state, Successors& out) { return expand(reach, state, out); });
  InstanceGraph made{explore(system, budget_), known_};
  if (reach == GraphKind::bounded) made.known = expressions().all({known_, slots_.well_formed()});
  conditions_.solver.renew();
  return graphs_.emplace(reach, std::move(made)).first->second;
}

FiniteInstance::SortedStep FiniteInstance::step_behind(const InstanceGraph& graph, StateId source,
                                                       Edge edge) {
  std::vector<SortedStep> found;
  for (const Step& step : steps(system_.front(graph.words_of(source)))) {
    const std::optional<LabelId> label =
        kind_of(step.occurrence) == CopyKind::tracked ? exact(step) : std::nullopt;
    std::vector<Word> target = step.target;
    CopyMoves moves = sort_copies(copies_, system_, target);
    if (!label || conditions_.label(*label).symbol != conditions_.label(edge.label).symbol ||
        !std::ranges::equal(target, graph.words_of(edge.target)))
      continue;
    // An observer can narrow one label into another, so the label itself may not be found.
    if (after_moves(*label, moves) == edge.label) return {step, std::move(moves)};
    found.push_back({step, std::move(moves)});
  }
  assert(!found.empty() && "each edge between exact states comes from a tracked step");
  return found.front();
}

}  // namespace gtc
