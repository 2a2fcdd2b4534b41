// The part of Sampler for protocols that have keys, collections, arrays, optional fields or `now`.
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <utility>

#include "compiler/model/items.h"
#include "monitor/simulate/guess.h"
#include "monitor/simulate/sampler.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t most_steered_guesses = 24;

/// The symbol of the event as a log would have it.
SymbolId symbol_of_example(const Alphabet& alphabet, const Example& example) {
  const std::vector<std::string_view> receivers(example.to.begin(), example.to.end());
  std::vector<gt::Field> fields;
  fields.reserve(example.fields.size() + example.arrays.size());
  for (const auto& [name, value] : example.fields) fields.push_back({name, to_value(value)});
  std::vector<std::vector<gt::Value>> arrays(example.arrays.size());
  for (const auto& [array, items] : llvm::zip(example.arrays, arrays)) {
    for (const Literal& item : array.second) items.push_back(to_value(item));
    fields.push_back({array.first, gt::View<gt::Value>(items)});
  }
  return id_at<SymbolId>(
      classify(alphabet.classifier(),
               {example.label, example.from, {}, example.performative, receivers, fields}));
}

}  // namespace

Literals Sampler::blank_parts(Duration now) const {
  const Expressions& expressions = protocol_.expressions;
  Values stamped(expressions.part_count());
  dfa_.program().stamp(stamped, now, 0);
  Literals parts;
  for (const PartId part : expressions.parts())
    parts.push_back(to_literal(stamped[index(part)], expressions[part].type));
  return parts;
}

std::vector<Sampler::Move> Sampler::moves(const State& state, SymbolId symbol) const {
  const gt::detail::LazyTables& tables = dfa_.program().tables();
  const gt::detail::Matches matches(tables, index(symbol));
  std::vector<Move> found;
  for (const Alternative& each : state->alternatives) {
    const auto visit = [&](const gt::detail::LazyMove& move, const Valuation& values) {
      const auto action = id_at<ActionId>(action_of(tables, move));
      if (matches.contains(move.message) && is_unlocked(tables, each, move.message) &&
          Evaluator(protocol_.expressions, values).holds(protocol_.expressions[action].guard))
        found.push_back({id_at<MessageId>(move.message), action, values});
    };
    for_each_move(tables, each, visit, dfa_.program().interpreter(), matches.filter);
  }
  return found;
}

/// The domain of a symbol says too little about the receivers, so those are classified.
bool Sampler::is_event_of(const Sample& event, const Valuation& values, ExprId given) const {
  const Expressions& expressions = protocol_.expressions;
  const Values parts = to_values(event.parts);
  Evaluator evaluator(expressions, values, parts);
  if (!evaluator.holds(examples_.domain(event.symbol)) || !evaluator.holds(given)) return false;
  const auto is_receivers = [&](ExprId leaf) {
    return expressions[id_at<PartId>(expressions[leaf].number)].kind == EventPart::Kind::receivers;
  };
  return llvm::none_of(examples_.parts(event.symbol), is_receivers) ||
         symbol_of_example(dfa_.program().alphabet(), examples_.event(event.symbol, event.parts)) ==
             event.symbol;
}

std::optional<Sample> Sampler::steered_guess(const Move& move, SymbolId symbol, ExprId given,
                                             Duration now, bool aims_to_pass) {
  const Expressions& expressions = protocol_.expressions;
  const auto invent = [&](FieldType type) { return guess(type, move.values); };
  Guess made(protocol_, move.values, move.message, blank_parts(now), examples_.parts(symbol),
             random_, invent);
  const ExprId domain = examples_.domain(symbol);
  made.steer(given);
  for (const ExprId conjunct : expressions.conjuncts(domain)) {
    if (expressions[conjunct].op != Op::any) made.steer(conjunct);
  }
  for (const ExprId conjunct :
       expressions.conjuncts(aims_to_pass ? ExprId::yes : expressions[move.action].where))
    made.steer(conjunct, expressions[conjunct].op == Op::is_next || random_() % 2 == 0);
  if (aims_to_pass) made.steer(expressions[move.action].where);
  made.steer(expressions[move.action].updates);
  made.reconcile();
  for (const ExprId conjunct : expressions.conjuncts(domain)) {
    if (!made.holds(conjunct)) made.steer(conjunct);
  }
  Sample event{symbol, made.parts()};
  return is_event_of(event, move.values, given) ? std::optional(std::move(event)) : std::nullopt;
}

/// The clocks, and if `keeps_keys`, the keys that the message mentions.
std::set<PartId> Sampler::fixed_parts(MessageId message, bool keeps_keys) const {
  std::set<PartId> fixed;
  for (const PartId part : protocol_.expressions.parts()) {
    if (protocol_.expressions[part].kind == EventPart::Kind::clock) fixed.insert(part);
  }
  for (const Mention& mention : protocol_.messages[message].mentions) {
    const auto columns = parts_of_key(protocol_, message, mention.key);
    if (keeps_keys) fixed.insert(columns.begin(), columns.end());
  }
  return fixed;
}

std::optional<Sample> Sampler::solved(const Move& move, const Sample& guessed, ExprId given,
                                      bool keeps_keys, bool& is_unsure) {
  Expressions& expressions = protocol_.expressions;
  const ExprId condition =
      expressions.all({expressions[move.action].where, examples_.domain(guessed.symbol), given});
  Literals parts = guessed.parts;
  std::set<PartId> fixed = fixed_parts(move.message, keeps_keys);
  for (const ExprId conjunct : expressions.conjuncts(given)) {
    const Expr& test = expressions[conjunct];
    if (test.op != Op::equal) continue;
    const Expr& part = expressions[test.operands.front()];
    const Expr& value = expressions[test.operands.back()];
    if (part.op != Op::part || value.op != Op::literal) continue;
    parts[part.number] = value.literal;
    fixed.insert(id_at<PartId>(part.number));
  }
  RowSolver::Answer answer = row_solver_.solve(condition, move.values, parts, fixed);
  // A solution may still be refused, so it sets `is_unsure` too. The caller reads that flag only if
  // no event was accepted.
  const auto is_fixed = [&](ExprId leaf) {
    return fixed.contains(id_at<PartId>(expressions[leaf].number));
  };
  if (!keeps_keys && !llvm::all_of(examples_.parts(guessed.symbol), is_fixed))
    is_unsure |= answer.gave_up || answer.parts;
  if (!answer.parts) return std::nullopt;
  Sample event{guessed.symbol, std::move(*answer.parts)};
  return is_event_of(event, move.values, given) ? std::optional(std::move(event)) : std::nullopt;
}

/// The solver invents unreadable values for keys. So it is first asked with the keys fixed to those
/// of a guess whose branch has the message next.
std::optional<Sample> Sampler::accepted_with_rows(const State& state, SymbolId symbol, ExprId given,
                                                  Duration now) {
  const std::vector<Move> ways = moves(state, symbol);
  if (ways.empty()) return std::nullopt;
  const auto verdict = [&](const std::optional<Sample>& event) {
    return event ? dfa_.verdict(state, symbol, to_values(event->parts)) : gt::Reason::unknown;
  };
  std::optional<Sample> blank = Sample{symbol, blank_parts(now)};
  if (dfa_.program().timer_of(symbol)) return blank;
  if (examples_.parts(symbol).empty()) {
    const bool is_fit = is_event_of(*blank, ways.front().values, given);
    return is_fit && verdict(blank) == gt::Reason::accepted ? blank : std::nullopt;
  }

  std::optional<Sample> near;
  for (std::size_t i = 0; i < most_steered_guesses; ++i) {
    std::optional<Sample> event =
        steered_guess(ways[random_() % ways.size()], symbol, given, now, true);
    const gt::Reason reason = verdict(event);
    if (reason == gt::Reason::accepted) return event;
    if (reason == gt::Reason::condition) near = std::move(event);
  }
  bool is_unsure = false;
  for (const bool keeps_keys : {true, false}) {
    for (const Move& move : ways) {
      if (keeps_keys && (!near || protocol_.messages[move.message].mentions.empty())) continue;
      std::optional<Sample> event =
          solved(move, near.value_or(*blank), given, keeps_keys, is_unsure);
      if (verdict(event) == gt::Reason::accepted) return event;
    }
  }
  has_given_up_ |= is_unsure;
  return std::nullopt;
}

std::optional<Sample> Sampler::any_with_rows(const State& state, SymbolId symbol, ExprId given,
                                             Duration now) {
  const Move free{dfa_.program().alphabet().symbols[symbol].messages.front(), ActionId::none,
                  dfa_.program().values_in(state->alternatives.front())};
  // An event that its branch has next gets the most telling refusal.
  const std::vector<Move> ways = moves(state, symbol);
  std::optional<Sample> found;
  for (std::size_t i = 0; i < most_steered_guesses; ++i) {
    const Move& move = ways.empty() || i % 2 == 1 ? free : ways[random_() % ways.size()];
    std::optional<Sample> guessed = steered_guess(move, symbol, given, now, true);
    if (!guessed) continue;
    found = std::move(guessed);
    if (ways.empty() ||
        dfa_.verdict(state, symbol, to_values(found->parts)) != gt::Reason::unexpected)
      break;
  }
  if (found) return found;
  bool is_unsure = false;
  std::optional<Sample> event = solved(free, {symbol, blank_parts(now)}, given, false, is_unsure);
  has_given_up_ |= is_unsure && !event;
  return event;
}

std::optional<Sample> Sampler::refused_with_rows(const State& state, SymbolId symbol,
                                                 Duration now) {
  constexpr std::size_t tries = 8;
  std::vector<Move> ways = moves(state, symbol);
  if (ways.empty()) return Sample{symbol};
  // Steering for another message picks a branch that is likely not to take this one.
  const std::vector<MessageId> others = dfa_.program().used_messages();
  for (std::size_t i = 0; i < tries; ++i) {
    Move move = ways[random_() % ways.size()];
    const MessageId other = others[random_() % others.size()];
    const auto keys_of = [&](MessageId id) {
      return llvm::map_range(protocol_.messages[id].mentions, [](const Mention& each) {
        return std::tie(each.key, each.place, each.field);
      });
    };
    if (llvm::equal(keys_of(other), keys_of(move.message))) move.message = other;
    std::optional<Sample> event = steered_guess(move, symbol, ExprId::yes, now, false);
    if (event && dfa_.verdict(state, symbol, to_values(event->parts)) != gt::Reason::accepted)
      return event;
  }
  return std::nullopt;
}

std::optional<TimedEvent> Sampler::accepted_later(const State& state, SymbolId symbol, ExprId given,
                                                  Duration now, Duration latest) {
  using std::chrono::milliseconds;
  Expressions& expressions = protocol_.expressions;
  const std::optional<PartId> clock = dfa_.program().clock_parts().now;
  if (!clock) return std::nullopt;
  const Literals parts = blank_parts(now);
  const ExprId time = expressions.clock(Op::now);
  const auto compared = [&](Op op, Duration bound) {
    return expressions.make(op, {time, expressions.literal(blank_parts(bound)[index(*clock)])});
  };
  for (const Move& move : moves(state, symbol)) {
    const ExprId where = expressions[move.action].where;
    if (!expressions.leaves(where).contains(time)) continue;
    std::set<PartId> fixed = fixed_parts(move.message, false);
    fixed.erase(*clock);
    const auto solve_before = [&](Duration end) -> std::optional<Duration> {
      const RowSolver::Answer answer =
          row_solver_.solve(expressions.all({where, examples_.domain(symbol), given,
                                             compared(Op::greater, now), compared(Op::less, end)}),
                            move.values, parts, fixed);
      has_given_up_ |= answer.gave_up || answer.parts;
      if (!answer.parts) return std::nullopt;
      return std::chrono::round<milliseconds>(
          std::chrono::duration<double>(std::get<double>((*answer.parts)[index(*clock)])));
    };
    const std::optional<Duration> any = solve_before(latest);
    if (!any) continue;
    // The solver is as content with a wait of centuries as with one of seconds.
    Duration at = *any;
    for (Duration horizon = std::chrono::seconds(2); now + horizon < at; horizon *= 60)
      at = solve_before(now + horizon).value_or(at);
    for (const Duration tried : {at, at + milliseconds(1), at - milliseconds(1)}) {
      if (tried <= now || tried > latest) continue;
      if (std::optional<Sample> event = accepted_with_rows(state, symbol, given, tried))
        return TimedEvent{tried - now, std::move(*event)};
    }
  }
  return std::nullopt;
}

}  // namespace gtc::monitor
