#include "compiler/model/examples.h"

#include <llvm/ADT/STLExtras.h>

#include <span>

#include "compiler/model/expression_text.h"
#include "compiler/model/matching.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using gt::Value;
using gt::detail::Case;
using gt::detail::Decision;
using gt::detail::Match;
using gt::detail::Part;
using gt::detail::Test;

/// The nth string that starts with `prefix`. The strings differ in the first character after the
/// prefix, since a longer prefix may belong to another case.
std::string extended(std::string_view prefix, std::size_t n) {
  constexpr std::string_view letters = "0123456789abcdefghijklmnopqrstuvwxyz";
  if (n == 0) return std::string(prefix.empty() ? "other" : prefix);
  return concat(prefix, letters[(n - 1) % letters.size()],
                n <= letters.size() ? "" : std::to_string(n));
}

/// The nth value that `pattern` covers.
Literal instance(const Case& pattern, std::size_t n) {
  if (pattern.match == Match::prefix) return extended(pattern.string.view(), n);
  const bool is_exact = pattern.match == Match::equal;
  switch (pattern.type) {
    case Value::Type::boolean:
      return pattern.integer != 0;
    case Value::Type::integer:
      return is_exact ? pattern.integer : static_cast<std::int64_t>(n) + 1;
    case Value::Type::floating:
      return is_exact ? pattern.floating : static_cast<double>(n) + 1.5;
    default:
      return is_exact ? std::string(pattern.string.view()) : extended("text", n);
  }
}

/// The first of `candidate(0)`, `candidate(1)` ... with which `test` leads to `next`.
template <class Candidate>
std::optional<Literal> search(const Test& test, const Case* cases, Decision next,
                              Candidate candidate) {
  for (std::size_t n = 0; n <= test.end - test.first; ++n) {
    Literal tried = candidate(n);
    const Value value = to_value(tried);
    const bool is_loggable = test.part == Part::field || !value.string().empty();
    if (is_loggable && decide(test, cases, value) == next) return tried;
  }
  return std::nullopt;
}

/// The values that `test` compares for equality.
std::vector<Value> exact_values(const Test& test, const Case* cases) {
  std::vector<Value> values;
  for (const Case& each : std::span(cases + test.first, cases + test.inexact))
    values.push_back(each.value());
  return values;
}

/// The parts in which a message's events have those of `keys` that it mentions.
std::set<ExprId> parts_with_keys(const Protocol& protocol, const Message& message,
                                 const Keys& keys) {
  std::set<ExprId> parts;
  for (const Mention& mention : message.mentions) {
    if (!llvm::is_contained(keys, mention.key)) continue;
    for (const ExprId part : key_values(protocol, mention)) parts.insert(part);
  }
  return parts;
}

}  // namespace

IdVector<SymbolId, std::set<ExprId>> parts_read(const Protocol& protocol,
                                                const Alphabet& alphabet) {
  std::set<std::pair<MessageId, ActionId>> actions;
  for (const Term& term : protocol.terms) {
    if (term.kind == Term::Kind::message && term.action != ActionId::none)
      actions.emplace(term.message, term.action);
  }
  // A timer or an assertion may name a message that no type uses.
  const auto add_wheres = [&](const std::vector<MessageId>& some,
                              const std::vector<MessageId>& more) {
    for (const MessageId id : llvm::concat<const MessageId>(some, more)) {
      if (has_where(protocol, id))
        actions.emplace(id, protocol.expressions.action(where_of(protocol, id)));
    }
  };
  for (const Timer& timer : protocol.timers) add_wheres(timer.starts, timer.answers);
  for (const Assertion& each : protocol.assertions) add_wheres(each.first, each.second);

  IdVector<SymbolId, std::set<ExprId>> parts(alphabet.symbols.size());
  const auto add = [&](MessageId message, std::set<ExprId> leaves) {
    std::erase_if(leaves, [&](ExprId leaf) { return protocol.expressions[leaf].op != Op::part; });
    for (const SymbolId symbol : alphabet.symbols_of[message])
      parts[symbol].insert(leaves.begin(), leaves.end());
  };
  for (const auto& [message, action] : actions) add(message, protocol.expressions.leaves(action));
  for (const Timer& timer : protocol.timers) {
    for (const MessageId id : timer.starts)
      add(id, protocol.expressions.leaves(timer.computed_duration.value_or(ExprId::yes)));
    for (const MessageId id : llvm::concat<const MessageId>(timer.starts, timer.answers))
      add(id, parts_with_keys(protocol, protocol.messages[id], timer.keys));
  }
  return parts;
}

Examples::Examples(const Protocol& protocol, const Alphabet& alphabet)
    : protocol_(protocol),
      alphabet_(alphabet),
      classifier_(alphabet.classifier()),
      parts_(parts_read(protocol, alphabet)),
      paths_(alphabet.symbols.size() + 1 + alphabet.tests.size()),
      queue_{{classifier_.root, 0}} {
  Expressions& expressions = protocol.expressions;
  for (const PartId part : expressions.parts())
    read_.emplace(expressions[part], expressions.part(expressions[part]));
  paths_[classifier_.root].push_back({classifier_.root, 0, {}, ExprId::yes});
  // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to the queue
  for (std::size_t done = 0; done < queue_.size(); ++done) {
    const auto [from, way] = queue_[done];
    if (from > classifier_.symbol_count) extend_path(from, way);
    if (queue_.size() > paths_.size() + max_expression_size) {
      throw TooLarge("the fields that conditions read split the messages in too many ways",
                     "move the values in the messages' field lists into their conditions");
    }
  }

  for (const SymbolId symbol : alphabet.symbols.ids()) {
    llvm::SmallVector<ExprId> ways;
    for (const PathEdge& edge : paths_[index(symbol)])
      ways.push_back(as_read(symbol, edge.constraint));
    domains_.add(ways.empty() ? ExprId::yes : expressions.any(ways));
  }
}

/// Extends one path to the test `from` along each of that test's edges.
void Examples::extend_path(Decision from, std::size_t way) {
  const Test& here = test(from);
  const PathEdge& last = paths_[from][way];
  const auto add_path = [&](Decision next, const std::optional<Literal>& value) {
    const ExprId known =
        next == classifier_.symbol_count
            ? ExprId::yes
            : protocol_.expressions.all({last.constraint, constraint(here, last, value)});
    if (!reached_.emplace(next, known).second) return;
    queue_.emplace_back(next, paths_[next].size());
    paths_[next].push_back({from, way, value, known});
  };
  const auto try_values = [&](Decision next, auto candidate) {
    if (read_.empty() && !paths_[next].empty()) return;
    if (auto value = search(here, classifier_.cases, next, candidate)) add_path(next, value);
  };

  if (here.part != Part::label) add_path(decide(here, classifier_.cases, Value()), std::nullopt);
  for (const Case& each : std::span(classifier_.cases + here.first, here.end - here.first))
    try_values(each.next, [&](std::size_t n) { return instance(each, n); });
  // Receivers are tested in sorted order, so an invented one must sort after the one before it.
  const bool follows = here.part == Part::receiver && test(last.from).part == Part::receiver;
  const std::string stem = follows && last.value ? std::get<std::string>(*last.value) + "_" : "";
  try_values(here.otherwise, [&](std::size_t n) { return Literal(extended(stem, n)); });
}

/// The condition on the parts that are read which holds of every event that takes the same edge out
/// of the test `here` as `value` does.
ExprId Examples::constraint(const Test& here, const PathEdge& before,
                            const std::optional<Literal>& value) const {
  using Kind = EventPart::Kind;
  if (here.part == Part::field) return value ? field_constraint(here, *value) : ExprId::yes;
  const auto read = here.part == Part::sender
                        ? read_.find({Kind::sender, "sender", FieldType::string})
                        : read_.find({Kind::receiver, "receiver", FieldType::string});
  if (here.part == Part::label || here.part == Part::performative || read == read_.end())
    return ExprId::yes;
  if (here.part == Part::sender) return name_constraint(here, read->second, value.value_or(""));

  // A condition reads `receiver` as the event's only receiver, or as "" if it has several. Which of
  // these applies is known only at the test of the second receiver.
  Expressions& expressions = protocol_.expressions;
  const auto is = [&](const Literal& name) {
    return expressions.make(Op::equal, {read->second, expressions.literal(name)});
  };
  const bool is_first = &test(before.from) == &here || test(before.from).part != Part::receiver;
  if (!is_first) {
    const PathEdge& earlier = paths_[before.from][before.way];
    const bool is_second = earlier.from == before.from || test(earlier.from).part != Part::receiver;
    return is_second ? is(value ? "" : before.value.value_or("")) : ExprId::yes;
  }
  const bool is_listed =
      value && llvm::is_contained(exact_values(here, classifier_.cases), to_value(*value));
  return is_listed ? ExprId::yes : name_constraint(here, read->second, "");
}

/// The condition that the part `name` equals `value`, if the test has an exact case for that value,
/// and otherwise that it differs from all the exact cases.
ExprId Examples::name_constraint(const Test& here, ExprId name, const Literal& value) const {
  Expressions& expressions = protocol_.expressions;
  const FieldType type = expressions[name].type;
  llvm::SmallVector<ExprId> others;
  for (const Value& exact : exact_values(here, classifier_.cases)) {
    if (!is_of_type(exact, type)) continue;
    const ExprId is_it =
        expressions.make(Op::equal, {name, expressions.literal(to_literal(exact, type))});
    if (exact == to_value(value)) return is_it;
    others.push_back(expressions.negation(is_it));
  }
  return expressions.all(others);
}

ExprId Examples::field_constraint(const Test& here, const Literal& value) const {
  Expressions& expressions = protocol_.expressions;
  const auto part = [&](FieldType type) -> std::optional<ExprId> {
    const auto found = read_.find({EventPart::Kind::field, std::string(here.field.view()), type});
    if (found == read_.end() || !is_of_type(to_value(value), type)) return std::nullopt;
    return found->second;
  };
  if (const auto* truth = std::get_if<bool>(&value);
      truth != nullptr && decide(here, classifier_.cases, Value(!*truth)) ==
                              decide(here, classifier_.cases, Value(*truth))) {
    return ExprId::yes;
  }
  llvm::SmallVector<ExprId> conjuncts;
  for (const FieldType type :
       {FieldType::boolean, FieldType::integer, FieldType::floating, FieldType::string}) {
    if (const std::optional<ExprId> read = part(type))
      conjuncts.push_back(name_constraint(here, *read, value));
  }

  // A float that is whole is an int too, and then other messages may match.
  const std::optional<ExprId> as_float = part(FieldType::floating);
  const bool tells_ints =
      std::any_of(classifier_.cases + here.inexact, classifier_.cases + here.end,
                  [](const Case& each) { return each.type == Value::Type::integer; });
  if (as_float && tells_ints) {
    const ExprId is_whole = expressions.make(Op::is_whole, {*as_float});
    const bool is_int = to_value(value).type() == Value::Type::integer;
    conjuncts.push_back(is_int ? is_whole : expressions.negation(is_whole));
  }
  if (const std::optional<ExprId> as_int = part(FieldType::integer); as_int && as_float) {
    conjuncts.push_back(
        expressions.make(Op::equal, {*as_float, expressions.make(Op::to_float, {*as_int})}));
  }
  return expressions.all(conjuncts);
}

/// `constraint` without its conjuncts about parts that nothing reads in this symbol's events.
ExprId Examples::as_read(SymbolId symbol, ExprId constraint) const {
  llvm::SmallVector<ExprId> conjuncts = protocol_.expressions.conjuncts(constraint);
  llvm::erase_if(conjuncts, [&](ExprId conjunct) {
    return !std::ranges::includes(parts_[symbol], protocol_.expressions.leaves(conjunct));
  });
  return protocol_.expressions.all(conjuncts);
}

Example Examples::event(std::optional<SymbolId> symbol, const Literals& values) const {
  const std::vector<PathEdge>& ways = paths_[decision(symbol)];
  const Values parts = to_values(values);
  const auto fitting = llvm::find_if(ways, [&](const PathEdge& way) {
    return values.empty() ||
           Evaluator(protocol_.expressions, {}, parts).holds(as_read(*symbol, way.constraint));
  });
  std::vector<const PathEdge*> path;
  const PathEdge* at = fitting == ways.end() ? &ways.front() : &*fitting;
  for (; at != paths_[classifier_.root].data(); at = &paths_[at->from][at->way]) path.push_back(at);

  Example event;
  for (const PathEdge* edge : llvm::reverse(path)) {
    if (!edge->value) continue;
    const Test& asked = test(edge->from);
    if (asked.part == Part::field) {
      event.fields.emplace_back(asked.field.view(), *edge->value);
    } else if (asked.part == Part::receiver) {
      event.to.push_back(std::get<std::string>(*edge->value));
    } else {
      std::string& name = asked.part == Part::sender ? event.from : event.performative;
      (asked.part == Part::label ? event.label : name) = std::get<std::string>(*edge->value);
    }
  }
  if (!values.empty()) fill_in(*symbol, values, event);
  return event;
}

/// Overwrites the parts of `event` that are read with their `values`.
void Examples::fill_in(SymbolId symbol, const Literals& values, Example& event) const {
  for (const ExprId leaf : parts_[symbol]) {
    const std::uint32_t number = protocol_.expressions[leaf].number;
    const EventPart& part = protocol_.expressions[id_at<PartId>(number)];
    for (auto& [name, value] : event.fields) {
      if (part.kind == EventPart::Kind::field && name == part.name) value = values[number];
    }
    if (part.kind == EventPart::Kind::field) continue;
    const auto& name = std::get<std::string>(values[number]);
    if (part.kind == EventPart::Kind::sender) event.from = name;
    if (part.kind == EventPart::Kind::receiver && event.to.size() < 2)
      event.to.assign(name.empty() ? 0 : 1, name);
  }
}

std::string to_text(const Example& event) {
  const std::vector<std::string> fields = texts_of(event.fields, [](const auto& field) {
    return concat(name_or_string(field.first), " = ", to_text(field.second));
  });
  std::string text = name_or_string(event.label);
  if (!fields.empty()) text += concat("(", abridged(fields, 8), ")");
  if (!event.from.empty()) text += " from " + event.from;
  if (!event.to.empty()) text += " to " + abridged(event.to, 8);
  if (!event.performative.empty()) text += " as " + name_or_string(event.performative);
  return text;
}

std::string Examples::describe(const Sample& sample, const std::string& name) const {
  const std::string values =
      describe_values(protocol_, parts_[sample.symbol], {}, to_values(sample.parts));
  return values.empty() ? name : concat(name, "(", values, ")");
}

}  // namespace gtc
