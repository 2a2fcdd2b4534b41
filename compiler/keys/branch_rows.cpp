#include "compiler/keys/branch_rows.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cassert>
#include <set>
#include <tuple>

#include "compiler/keys/branch_automaton.h"
#include "compiler/keys/conditions.h"
#include "compiler/keys/key_rows.h"
#include "compiler/support/text.h"

namespace gtc {

BranchRows::BranchRows(Protocol& protocol, const Alphabet& alphabet, LoweredEach& each,
                       const std::string& name, Span span, BranchHistory history)
    : protocol_(protocol),
      expressions_(protocol.expressions),
      alphabet_(alphabet),
      each_(each),
      own_(std::exchange(each.variables, {})) {
  std::vector<FieldType> values{FieldType::integer};
  for (const VariableId variable : own_) {
    std::vector<bool> live =
        live_states(expressions_, each.states, protocol.expression_of(variable));
    if (!llvm::is_contained(live, true)) continue;
    each.variables.push_back(variable);
    live_.push_back(std::move(live));
    values.push_back(protocol.variables[variable].type);
  }
  const auto sparse_columns = static_cast<std::uint32_t>(values.size());
  if (history == BranchHistory::kept)
    values.insert(values.end(), LoweredEach::history_length, FieldType::integer);
  Collection map = collection_by_keys(protocol, name, span, each.keys, values);
  map.sparse_columns = sparse_columns;
  each.state_column = map.key_columns;
  if (history == BranchHistory::kept) each.history_column = map.key_columns + sparse_columns;
  each.map = expressions_.add(std::move(map));

  each.unended = add_counter("open branches of " + name, span, [&](ExprId ending) {
    return expressions_.negation(structural_part(expressions_, ending));
  });
  each.guarded = add_counter("unmet guards of " + name, span, [&](ExprId ending) {
    const bool has_guard = unmarked(expressions_, ending) != structural_part(expressions_, ending);
    return has_guard ? expressions_.negation(own_part(expressions_, ending, own_)) : ExprId::no;
  });

  ByState endings;
  for (std::uint32_t state = 0; state < each.states.size(); ++state)
    endings.emplace_back(state, for_row(unmarked(expressions_, each.states[state].ending)));
  each.row_can_end = by_state(element(each.row, each.state_column), endings);
}

std::optional<VariableId> BranchRows::add_counter(const std::string& name, Span span,
                                                  llvm::function_ref<ExprId(ExprId)> counts) {
  Counter counter{};
  for (const BranchState& state : each_.states) counter.counts.push_back(counts(state.ending));
  assert(with_zeros(expressions_, counter.counts.front(), own_) == ExprId::no &&
         "a branch without a row adds nothing to a counter");
  if (llvm::all_of(counter.counts, [](ExprId each) { return each == ExprId::no; }))
    return std::nullopt;
  counter.variable = add_hidden_variable(protocol_, name, span, FieldType::integer);
  return counters_.emplace_back(std::move(counter)).variable;
}

void BranchRows::find_state_like_new(ActionId first_values) {
  if (first_values == ActionId::none) return;
  const auto at_first = [&](ExprId value) {
    return with_zeros(expressions_,
                      expressions_.after(expressions_[first_values].assignments, value), own_);
  };
  const auto steps_after = [&](ActionId before, const BranchState& state) {
    std::set<std::tuple<MessageId, ActionId, std::uint32_t>> found;
    for (const auto [message, action, target] : state.transitions)
      found.emplace(message, expressions_.then(before, action), target);
    return found;
  };
  const auto first_steps_taken = steps_after(ActionId::none, each_.states.front());
  for (std::uint32_t number = 1; number < each_.states.size(); ++number) {
    const BranchState& state = each_.states[number];
    if (steps_after(first_values, state) != first_steps_taken ||
        at_first(own_part(expressions_, state.ending, own_)) != ExprId::yes)
      continue;
    std::vector<ExprId> equations;
    for (std::size_t i = 0; i < live_.size(); ++i) {
      const ExprId variable = protocol_.expression_of(each_.variables[i]);
      if (live_[i][number])
        equations.push_back(expressions_.make(Op::equal, {variable, at_first(variable)}));
    }
    like_new_ = {number, expressions_.all(equations)};
    return;
  }
}

ExprId BranchRows::element(BinderId binder, std::uint32_t column) const {
  return expressions_.element(binder, column, expressions_[each_.map].columns[column]);
}

ExprId BranchRows::entry(std::uint32_t column, const std::vector<ExprId>& key) const {
  std::vector<ExprId> operands{expressions_.collection(each_.map)};
  llvm::append_range(operands, key);
  return expressions_.column(Op::entry, column, operands);
}

/// The column of a leaf that is one of the branch's variables.
std::optional<std::uint32_t> BranchRows::column_of(ExprId leaf) const {
  const auto found = llvm::find(each_.variables, id_at<VariableId>(expressions_[leaf].number));
  if (expressions_[leaf].op != Op::variable || found == each_.variables.end()) return std::nullopt;
  return each_.state_column + 1 + static_cast<std::uint32_t>(found - each_.variables.begin());
}

/// `value` in the branch of `key`. The ending of a nested `each` reads that key from `row`.
ExprId BranchRows::for_key(ExprId value, const std::vector<ExprId>& key) const {
  return expressions_.substitute(value, [&](ExprId leaf) {
    const Expr& read = expressions_[leaf];
    if (read.op == Op::element && read.number == index(each_.row) && read.column < key.size())
      return key[read.column];
    const std::optional<std::uint32_t> column = column_of(leaf);
    return column ? entry(*column, key) : leaf;
  });
}

/// `value` in the branch that `row` stands for.
ExprId BranchRows::for_row(ExprId value) const {
  return expressions_.substitute(value, [&](ExprId leaf) {
    const std::optional<std::uint32_t> column = column_of(leaf);
    return column ? element(each_.row, *column) : leaf;
  });
}

ExprId BranchRows::seen_from(BinderId inner, ExprId condition) const {
  std::vector<ExprId> key(each_.state_column);
  for (std::uint32_t column = 0; column < key.size(); ++column)
    key[column] = element(inner, column);
  return for_key(condition, key);
}

/// The test that `state` is one of `states`, which are distinct.
ExprId BranchRows::is_among(ExprId state, const std::vector<std::uint32_t>& states) const {
  std::vector<std::int64_t> table(each_.states.size());
  for (const std::uint32_t member : states) table[member] = 1;
  // An equation in a quantifier would give the map an index, which every step would have to update.
  if (states.size() < table.size() && expressions_[state].op != Op::element) {
    if (states.size() == 1) return expressions_.make(Op::equal, {state, number(states.front())});
    if (states.size() + 1 == table.size())
      return expressions_.make(Op::unequal, {state, number(llvm::find(table, 0) - table.begin())});
  }
  return expressions_.make(Op::unequal, {expressions_.lookup(table, state), number(0)});
}

/// The value that goes with `state`. It is unspecified for a state that has none.
ExprId BranchRows::by_state(ExprId state, const ByState& values) const {
  llvm::MapVector<std::uint32_t, std::vector<std::uint32_t>> groups;
  for (const auto& [from, value] : values) groups[index(value)].push_back(from);
  if (groups.size() == 1) return values.front().second;

  const auto integer = [&](const ByState::value_type& each) {
    return std::get_if<std::int64_t>(&expressions_[each.second].literal);
  };
  if (llvm::all_of(values, [&](const auto& each) { return integer(each) != nullptr; })) {
    if (llvm::all_of(values, [&](const auto& each) { return *integer(each) == each.first; }))
      return state;
    std::vector<std::int64_t> table(each_.states.size());
    for (const auto& each : values) table[each.first] = *integer(each);
    return expressions_.lookup(table, state);
  }

  // A balanced tree of choices stays within the limit on the depth of an expression.
  auto choices = groups.takeVector();
  while (choices.size() > 1) {
    decltype(choices) joined;
    for (std::size_t i = 0; i < choices.size(); i += 2) {
      auto& [value, states] = joined.emplace_back(std::move(choices[i]));
      if (i + 1 == choices.size()) break;
      value = index(expressions_.make(Op::choose, {is_among(state, states), id_at<ExprId>(value),
                                                   id_at<ExprId>(choices[i + 1].first)}));
      llvm::append_range(states, choices[i + 1].second);
    }
    choices = std::move(joined);
  }
  return id_at<ExprId>(choices.front().first);
}

std::vector<RowStep> BranchRows::steps() const { return steps_from(each_.states.size()); }

/// The steps of the transitions that leave the first `state_count` states.
std::vector<RowStep> BranchRows::steps_from(std::size_t state_count) const {
  llvm::MapVector<std::pair<std::uint32_t, std::uint32_t>, Edges> labels;
  for (std::uint32_t from = 0; from < state_count; ++from) {
    for (const auto [message, action, target] : each_.states[from].transitions)
      labels[{index(message), index(action)}].emplace_back(from, target);
  }
  std::vector<RowStep> found;
  for (const auto& [label, edges] : labels) {
    const auto message = id_at<MessageId>(label.first);
    found.push_back(
        {message, lower_step(message, expressions_[id_at<ActionId>(label.second)], edges)});
  }
  return found;
}

std::vector<RowStep> BranchRows::first_steps(llvm::ArrayRef<CollectionId> stale) const {
  std::vector<VariableId> counters;
  counters.reserve(counters_.size());
  for (const Counter& counter : counters_) counters.push_back(counter.variable);
  std::vector<RowStep> found;
  for (const auto [message, action] : steps_from(1)) {
    const ActionId first = with_nothing_in(expressions_, action, stale, counters);
    const ExprId condition = expressions_.condition(first);
    if (condition == ExprId::no || structural_part(expressions_, condition) != ExprId::no)
      found.push_back({message, first});
  }
  return found;
}

ActionId BranchRows::lower_step(MessageId message, const Action& action, const Edges& edges) const {
  const std::vector<ExprId> key = mentioned_values(protocol_, message, each_.keys);
  const ExprId state = entry(each_.state_column, key);
  const ExprId given = expressions_.all({action.guard, action.where});
  // Every firing asks which timeouts may be next. The timer's own map answers that without a
  // search.
  const ExprId possible =
      protocol_.messages[message].timer ? ExprId::yes : may_be_next(given, edges);
  const auto marked = [&](ExprId test) { return expressions_.make(Op::is_next, {test, possible}); };
  const auto sources = llvm::make_first_range(edges);
  const ExprId is_in_source = is_among(state, {sources.begin(), sources.end()});
  const ExprId rest = map_tests(
      expressions_, given, [&](const Expr& test) { return marked(for_key(test.operands[0], key)); },
      [&](ExprId other) { return for_key(other, key); });
  std::vector conjuncts{marked(is_in_source), beside_mark(expressions_, is_in_source, rest)};

  Assignments assignments;
  for (const auto [variable, value] : action.assignments) {
    if (!llvm::is_contained(own_, variable)) {
      assignments.push_back({variable, for_key(value, key)});
      continue;
    }
    // A value that overflows refuses the event, even if no column is to hold it.
    const auto column =
        static_cast<std::size_t>(llvm::find(each_.variables, variable) - each_.variables.begin());
    const auto is_dropped = [&](auto edge) {
      return column == live_.size() || !live_[column][edge.second];
    };
    if (can_overflow(expressions_, value) && llvm::any_of(edges, is_dropped))
      conjuncts.push_back(is_in_range(expressions_, for_key(value, key)));
  }
  for (const Counter& counter : counters_)
    assignments.push_back({counter.variable, counter_after(counter, action, edges, key)});

  Updates updates =
      expressions_.substitute(action.updates, [&](ExprId leaf) { return for_key(leaf, key); });
  add_row_update(message, action, edges, key, updates);
  return expressions_.action(expressions_.all(conjuncts), std::move(assignments),
                             std::move(updates));
}

/// The condition, which reads no event, that some branch has a step next.
ExprId BranchRows::may_be_next(ExprId condition, const Edges& edges) const {
  const ExprId nested = map_tests(
      expressions_, condition, [](const Expr& test) { return test.operands[1]; },
      [](ExprId /*other*/) { return ExprId::yes; });
  std::vector<ExprId> of_all;
  std::vector<ExprId> of_one;
  for (const ExprId conjunct : expressions_.conjuncts(nested))
    (for_row(conjunct) == conjunct ? of_all : of_one).push_back(conjunct);

  const auto range = llvm::make_first_range(edges);
  const std::vector<std::uint32_t> sources(range.begin(), range.end());
  std::vector<ExprId> is_source(each_.states.size(), ExprId::no);
  for (const std::uint32_t source : sources) is_source[source] = ExprId::yes;
  const ExprId own = expressions_.all(of_one);
  ExprId in_a_row = ExprId::no;
  if (own == ExprId::yes && each_.unended && counters_.front().counts == is_source) {
    in_a_row = expressions_.make(Op::unequal, {protocol_.expression_of(*each_.unended), number(0)});
  } else {
    in_a_row = expressions_.quantified(
        Op::exists, each_.row, expressions_.collection(each_.map),
        expressions_.all(
            {is_among(element(each_.row, each_.state_column), sources), for_row(own)}));
  }
  const ExprId without_a_row =
      expressions_.all({is_source.front(), with_zeros(expressions_, own, own_)});
  of_all.push_back(expressions_.any({without_a_row, in_a_row}));
  return expressions_.all(of_all);
}

void BranchRows::add_row_update(MessageId message, const Action& action, const Edges& edges,
                                const std::vector<ExprId>& key, Updates& updates) const {
  const ExprId state = entry(each_.state_column, key);
  ByState targets;
  for (const auto& [from, to] : edges) targets.emplace_back(from, number(to));
  std::vector<ExprId> values{by_state(state, targets)};
  bool changes = llvm::any_of(edges, [](auto edge) { return edge.first != edge.second; });
  for (std::size_t i = 0; i < live_.size(); ++i) {
    values.push_back(new_value(i, action, edges, key));
    const ExprId variable = protocol_.expression_of(each_.variables[i]);
    changes |= expressions_.after(action.assignments, variable) != variable;
  }
  const ExprId is_new = ends_like_new(action, edges, key);
  for (ExprId& value : values)
    value = expressions_.make(
        Op::choose, {is_new, expressions_.literal(zero_of(expressions_[value].type)), value});
  const bool is_blank = llvm::all_of(values, [&](ExprId value) {
    return value == expressions_.literal(zero_of(expressions_[value].type));
  });
  if (!changes && (is_blank || !each_.history_column)) return;

  Update update{is_blank ? Update::Kind::remove : Update::Kind::add,
                expressions_.collection(each_.map), key};
  if (!is_blank) llvm::append_range(update.values, values);
  if (!is_blank && each_.history_column) {
    update.values.push_back(history_entry(message));
    for (std::uint32_t i = 0; i + 1 < LoweredEach::history_length; ++i)
      update.values.push_back(entry(*each_.history_column + i, key));
  }
  updates.push_back(std::move(update));
}

/// What the row holds for the variable at `column` of `variables` after the step: zero if it is
/// dead.
ExprId BranchRows::new_value(std::size_t column, const Action& action, const Edges& edges,
                             const std::vector<ExprId>& key) const {
  const ExprId variable = protocol_.expression_of(each_.variables[column]);
  const ExprId value = expressions_.after(action.assignments, variable);
  const ExprId zero = expressions_.literal(zero_of(expressions_[variable].type));
  const ExprId in_row = for_key(value, key);
  ByState values;
  for (const auto& [from, to] : edges) {
    const bool stays_zero = value == variable && !live_[column][from];
    if (!stays_zero) values.emplace_back(from, live_[column][to] ? in_row : zero);
  }
  if (values.empty()) return zero;
  return by_state(entry(each_.state_column, key), values);
}

/// The condition under which the step leaves its branch in the state of `like_new_`, with its
/// values.
ExprId BranchRows::ends_like_new(const Action& action, const Edges& edges,
                                 const std::vector<ExprId>& key) const {
  if (!like_new_) return ExprId::no;
  const ExprId has_values = for_key(expressions_.after(action.assignments, like_new_->second), key);
  ByState conditions;
  for (const auto& [from, to] : edges)
    conditions.emplace_back(from, to == like_new_->first ? has_values : ExprId::no);
  return by_state(entry(each_.state_column, key), conditions);
}

/// The number by which a row remembers this event: see LoweredEach::history_column. It holds the
/// symbol and not the message, so that overlapping messages make the same change.
ExprId BranchRows::history_entry(MessageId message) const {
  const auto& symbols = alphabet_.symbols_of[message];
  const ExprId symbol =
      symbols.size() == 1
          ? number(index(symbols.front()))
          : expressions_.part({EventPart::Kind::symbol, "symbol", FieldType::integer});
  const ExprId scaled = expressions_.make(
      Op::multiply, {expressions_.clock(Op::position),
                     number(static_cast<std::int64_t>(alphabet_.symbols.size()))});
  return expressions_.make(Op::add, {scaled, expressions_.make(Op::add, {symbol, number(1)})});
}

ExprId BranchRows::counter_after(const Counter& counter, const Action& action, const Edges& edges,
                                 const std::vector<ExprId>& key) const {
  const auto as_number = [&](ExprId counts) {
    return expressions_.make(Op::choose, {for_key(counts, key), number(1), number(0)});
  };
  ByState changes;
  for (const auto& [from, to] : edges) {
    const ExprId before = as_number(counter.counts[from]);
    const ExprId after = as_number(expressions_.after(action.assignments, counter.counts[to]));
    changes.emplace_back(
        from, before == after ? number(0) : expressions_.make(Op::subtract, {after, before}));
  }
  const ExprId change = by_state(entry(each_.state_column, key), changes);
  const ExprId old = protocol_.expression_of(counter.variable);
  return change == number(0) ? old : expressions_.make(Op::add, {old, change});
}

ExprId BranchRows::ending(BinderId outer, std::uint32_t outer_columns) const {
  const auto is_zero = [&](std::optional<VariableId> counter) {
    return counter ? expressions_.make(Op::equal, {protocol_.expression_of(*counter), number(0)})
                   : ExprId::yes;
  };
  ExprId guards_hold = is_zero(each_.guarded);
  const auto is_counted_exactly = [&](const BranchState& state) {
    return own_part(expressions_, state.ending, own_) == unmarked(expressions_, state.ending);
  };
  if (!llvm::all_of(each_.states, is_counted_exactly)) {
    std::vector<ExprId> fails;
    fails.reserve(outer_columns + 1);
    for (std::uint32_t column = 0; column < outer_columns; ++column)
      fails.push_back(
          expressions_.make(Op::equal, {element(each_.row, column), element(outer, column)}));
    fails.push_back(expressions_.negation(each_.row_can_end));
    const ExprId some_fails = expressions_.quantified(
        Op::exists, each_.row, expressions_.collection(each_.map), expressions_.all(fails));
    guards_hold = expressions_.any({guards_hold, expressions_.negation(some_fails)});
  }
  const ExprId none_open = is_zero(each_.unended);
  return expressions_.all({expressions_.make(Op::is_next, {none_open, none_open}), guards_hold});
}

bool BranchRows::ends_empty() const {
  return llvm::none_of(live_, [](const std::vector<bool>& live) { return live.front(); }) &&
         llvm::all_of(llvm::drop_begin(each_.states),
                      [](const BranchState& state) { return state.ending == ExprId::no; });
}

}  // namespace gtc
