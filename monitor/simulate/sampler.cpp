#include "monitor/simulate/sampler.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

constexpr std::size_t most_guesses = 16;

bool needs_rows(const Protocol& protocol) {
  for (const PartId id : protocol.expressions.parts()) {
    if (protocol.expressions[id].kind > EventPart::Kind::receiver) return true;
  }
  return protocol.expressions.collection_count() > 0;
}

}  // namespace

Sampler::Sampler(LazyDfa& dfa, const Budget& budget, std::uint64_t seed)
    : dfa_(dfa),
      protocol_(dfa.program().protocol()),
      examples_(protocol_, dfa.program().alphabet()),
      solver_(protocol_, budget),
      row_solver_(protocol_, budget),
      has_rows_(needs_rows(protocol_)),
      random_(seed) {
  std::set<ActionId> actions;
  for (const Term& term : protocol_.terms) actions.insert(term.action);
  for (const ActionId action : actions) add_constants(protocol_.expressions.condition(action));
  for (const Timer& timer : protocol_.timers) {
    for (const MessageId id : llvm::concat<const MessageId>(timer.starts, timer.answers))
      add_constants(where_of(protocol_, id));
  }
  for (const Claim& claim : protocol_.assumptions) add_constants(claim.condition);
}

void Sampler::add_constants(ExprId id) {
  constexpr std::size_t most_constants = 100;
  const Expr& part = protocol_.expressions[id];
  if (part.op == Op::is_next || part.op == Op::is_unlocked) return;
  if (part.op == Op::literal && constants_.size() < most_constants) constants_.insert(id);
  for (const ExprId operand : part.operands) add_constants(operand);
}

Literal Sampler::guess(FieldType type, const Values& variables) {
  if (type == FieldType::boolean) return random_() % 2 == 0;
  Values near = variables;
  for (const ExprId constant : constants_)
    near.push_back(to_value(protocol_.expressions[constant].literal));
  llvm::erase_if(near, [&](const gt::Value& value) {
    return !is_of_type(value, type) || value == gt::Value("");
  });
  const std::size_t choice = random_() % (near.size() + 1);
  if (type == FieldType::string)
    return choice < near.size() ? std::string(near[choice].string())
                                : concat("text", random_() % 4);

  const gt::Value base = choice < near.size() ? near[choice] : gt::Value(10);
  const std::int64_t offset =
      random_() % 3 == 0 ? 0 : static_cast<std::int64_t>(random_() % 21) - 10;
  if (type == FieldType::floating) return base.floating() + (static_cast<double>(offset) / 2);
  std::int64_t sum = 0;
  return __builtin_add_overflow(base.integer(), offset, &sum) ? base.integer() : sum;
}

std::optional<Solution> Sampler::solve(ExprId formula, const Values& variables) {
  try {
    solver_.renew();
    return solver_.solve(formula, variables);
  } catch (const Undecided&) {
    return std::nullopt;
  }
}

Literals Sampler::start() {
  const ExprId assumed = all_of(protocol_, protocol_.assumptions);
  for (std::size_t i = 0; i < most_guesses; ++i) {
    Literals guessed;
    for (const Variable& variable : protocol_.variables)
      guessed.push_back(guess(variable.type, {}));
    Values values = to_values(guessed);
    if (initialize(protocol_, values) && Evaluator(protocol_.expressions, values).holds(assumed))
      return guessed;
  }
  if (std::optional<Literals> solved = start_where(ExprId::yes)) return std::move(*solved);
  throw Failure(Code::usage, "no inputs were found that meet the assumptions",
                "run `gtc check`, or give them with `-D NAME=VALUE`");
}

std::optional<Literals> Sampler::start_where(ExprId condition) {
  std::optional<Solution> solved =
      solve(protocol_.expressions.all({start_condition(protocol_), condition}));
  return solved ? std::optional(std::move(solved->variables)) : std::nullopt;
}

std::optional<Sample> Sampler::guess_event(const State& state, SymbolId symbol, ExprId given,
                                           gt::Reason wanted) {
  Expressions& expressions = protocol_.expressions;
  const Values variables = dfa_.program().values_in(state->alternatives.front());
  Sample event{symbol};
  for (const PartId part : expressions.parts())
    event.parts.push_back(zero_of(expressions[part].type));
  for (std::size_t i = 0; i < most_guesses; ++i) {
    for (const ExprId leaf : examples_.parts(symbol))
      event.parts[expressions[leaf].number] = guess(expressions[leaf].type, variables);
    const Values parts = to_values(event.parts);
    Evaluator evaluator(expressions, {}, parts);
    if (evaluator.holds(examples_.domain(symbol)) && evaluator.holds(given) &&
        dfa_.verdict(state, symbol, parts) == wanted)
      return event;
  }
  return std::nullopt;
}

std::optional<Sample> Sampler::accepted(const State& state, SymbolId symbol, Duration now,
                                        ExprId given) {
  return has_rows_ ? accepted_with_rows(state, symbol, given, now)
                   : with_scalars(state, symbol, given);
}

std::optional<Sample> Sampler::allowed(const State& state, SymbolId symbol, Duration now,
                                       ExprId given) {
  std::optional<Sample> event = accepted(state, symbol, now, given);
  return event || !has_rows_ ? event : any_with_rows(state, symbol, given, now);
}

std::optional<Sample> Sampler::with_scalars(const State& state, SymbolId symbol, ExprId given) {
  Expressions& expressions = protocol_.expressions;
  given = expressions.substitute(given, [&](ExprId leaf) {
    const Expr& read = expressions[leaf];
    if (read.op != Op::variable) return leaf;
    const Values values = dfa_.program().values_in(state->alternatives.front());
    return expressions.literal(to_literal(values[read.number], read.type));
  });
  if (given == ExprId::no) return std::nullopt;
  if (examples_.parts(symbol).empty()) return Sample{symbol};
  if (std::optional<Sample> guessed = guess_event(state, symbol, given, gt::Reason::accepted))
    return guessed;

  const ExprId domain = expressions.all({examples_.domain(symbol), given});
  const gt::detail::Matches matches(dfa_.program().tables(), index(symbol));
  std::optional<Solution> found;
  for (const gt::detail::Alternative& each : state->alternatives) {
    const auto visit = [&](const gt::detail::LazyMove& move, const Values& values) {
      if (found || !matches.contains(move.message) ||
          !is_unlocked(dfa_.program().tables(), each, move.message))
        return;
      const auto action = id_at<ActionId>(action_of(dfa_.program().tables(), move));
      found = solve(expressions.all({domain, expressions.condition(action)}), values);
    };
    for_each_move(dfa_.program().tables(), each, visit, dfa_.program().interpreter(),
                  matches.filter);
  }
  if (!found) found = solve(domain);
  return found ? std::optional(Sample{symbol, std::move(found->parts)}) : std::nullopt;
}

std::optional<Sample> Sampler::refused(const State& state, SymbolId symbol, Duration now) {
  if (has_rows_) return refused_with_rows(state, symbol, now);
  if (examples_.parts(symbol).empty()) return std::nullopt;
  return guess_event(state, symbol, ExprId::yes, gt::Reason::condition);
}

}  // namespace gtc::monitor
