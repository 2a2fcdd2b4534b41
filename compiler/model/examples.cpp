#include "compiler/model/examples.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <span>

#include "compiler/model/expression_text.h"
#include "compiler/model/items.h"
#include "compiler/model/matching.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

using gt::Value;
using gt::detail::Decision;
using gt::detail::Match;
using gt::detail::Part;

/// The nth string that starts with `prefix`. The strings differ in the first character after the
/// prefix, since a longer prefix may belong to another case.
std::string extended(std::string_view prefix, std::size_t n) {
  constexpr std::string_view letters = "0123456789abcdefghijklmnopqrstuvwxyz";
  if (n == 0) return std::string(prefix.empty() ? "other" : prefix);
  return concat(prefix, letters[(n - 1) % letters.size()],
                n <= letters.size() ? "" : std::to_string(n));
}

/// The nth value that `pattern` covers.
Literal instance(const Classifier& classifier, const ClassifierCase& pattern, std::size_t n) {
  const Value named = value_of(classifier, pattern);
  if (pattern.match == Match::prefix) return extended(named.string(), n);
  const bool is_exact = pattern.match == Match::equal;
  switch (pattern.type) {
    case Value::Type::boolean:
      return named.integer() != 0;
    case Value::Type::integer:
      return is_exact ? named.integer() : static_cast<std::int64_t>(n) + 1;
    case Value::Type::floating:
      return is_exact ? named.floating() : static_cast<double>(n) + 1.5;
    default:
      return is_exact ? std::string(named.string()) : extended("text", n);
  }
}

/// The first of `candidate(0)`, `candidate(1)` ... with which `test` leads to `next`.
template <class Candidate>
std::optional<Literal> search(const Classifier& classifier, const ClassifierTest& test,
                              Decision next, Candidate candidate) {
  for (std::size_t n = 0; n <= test.end - test.first; ++n) {
    Literal tried = candidate(n);
    const Value value = to_value(tried);
    const bool is_loggable = test.part == Part::field || !value.string().empty();
    if (is_loggable && decide(classifier, test, value) == next) return tried;
  }
  return std::nullopt;
}

/// The packed items of an array that takes this case, which is one for arrays.
std::string array_instance(const Classifier& classifier, const ClassifierCase& pattern) {
  return pattern.type == Value::Type::absent ? "" : pack_items({instance(classifier, pattern, 0)});
}

/// Whether the message says who receives its events.
bool restricts_receivers(const Message& message) {
  return !message.to.empty() || role_key(message, EventPart::Kind::receiver);
}

std::string array_text(const Literals& items) {
  const auto text_of = [](const Literal& item) { return to_text(item); };
  return concat("[", abridged(texts_of(items, text_of), 8), "]");
}

/// `name = value` for a field of the event, or nothing if it has no such field.
std::string field_text(const Example& event, const std::string& name) {
  const std::string written = name_or_string(name);
  const std::string start = written == name ? name + " = " : concat("field(", written, ") = ");
  for (const auto& [own, value] : event.fields) {
    if (own == name) return start + to_text(value);
  }
  for (const auto& [own, items] : event.arrays) {
    if (own == name) return start + array_text(items);
  }
  return "";
}

/// Gives the part's value to the field of the event that has its name and its type, if any.
void fill_in_field(const EventPart& part, const Literal& value, Example& event) {
  for (auto& [name, held] : event.fields) {
    if (part.kind == EventPart::Kind::field && name == part.name &&
        is_of_type(to_value(held), part.type))
      held = value;
  }
  for (auto& [name, items] : event.arrays) {
    if (part.kind == EventPart::Kind::items && name == part.name)
      items = unpack_literals(std::get<std::string>(value));
  }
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

ExampleView::ExampleView(const Example& example)
    : receivers_(example.to.begin(), example.to.end()) {
  for (const auto& [name, value] : example.fields) fields_.push_back({name, to_value(value)});
  for (const auto& [name, items] : example.arrays)
    fields_.push_back({name, gt::View<gt::Value>(arrays_.emplace_front(to_values(items)))});
  event_ = {example.label, example.from, {}, example.performative, receivers_, fields_};
}

Literals ExampleView::parts(const Expressions& expressions, std::uint32_t symbol) const {
  PackedParts packed;
  const Values values = parts_of(expressions, event_, symbol, packed);
  Literals all;
  for (const PartId id : expressions.parts())
    all.push_back(to_literal(values[index(id)], expressions[id].type));
  return all;
}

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
      paths_(alphabet.symbols.size() + 1 + alphabet.tables.tests.size()),
      queue_{{classifier_.root, 0}} {
  Expressions& expressions = protocol.expressions;
  for (const PartId part : expressions.parts())
    read_.emplace(expressions[part], expressions.part(expressions[part]));
  for (const Message& message : protocol.messages) {
    for (const FieldPattern& field : message.fields) {
      if (field.is_optional || field.array || field.accepts.size() > 1)
        varied_fields_.insert(field.name);
    }
  }
  paths_[classifier_.root].push_back({classifier_.root, 0, {Choice()}, ExprId::yes});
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
    domains_.add(expressions.all(
        {ways.empty() ? ExprId::yes : expressions.any(ways), symbol_constraint(symbol)}));
  }
}

/// Whether one message may take several of the test's edges. Those that lead to the same node then
/// make one path, so that n optional fields do not make 2^n paths.
bool Examples::has_alternatives(const ClassifierTest& here) const {
  if (here.part == Part::field) return varied_fields_.contains(field_of(here));
  return here.part == Part::sender && decide(classifier_, here, Value()) != here.otherwise;
}

/// An example for each edge of a test that a log can take, with the node that it leads to.
std::vector<std::pair<Decision, Examples::Choice>> Examples::choices_at(
    const ClassifierTest& here, const PathEdge& before) const {
  std::vector<std::pair<Decision, Choice>> choices;
  const auto try_values = [&](Decision next, auto candidate) {
    if (read_.empty() && !paths_[next].empty()) return;
    if (auto value = search(classifier_, here, next, candidate))
      choices.emplace_back(next, Choice{std::move(value)});
  };

  if (here.part != Part::label) choices.emplace_back(decide(classifier_, here, Value()), Choice());
  for (const ClassifierCase& each :
       std::span(classifier_.cases + here.first, here.end - here.first)) {
    if (each.match == Match::items) {
      choices.emplace_back(each.next, Choice{array_instance(classifier_, each), true});
    } else if (each.type != Value::Type::absent) {
      try_values(each.next, [&](std::size_t n) { return instance(classifier_, each, n); });
    }
  }
  // Receivers are tested in sorted order, so an invented one must sort after the one before it.
  const std::optional<Literal>& last = before.choices.front().value;
  const bool follows = here.part == Part::receiver && test(before.from).part == Part::receiver;
  const std::string stem = follows && last ? std::get<std::string>(*last) + "_" : "";
  try_values(here.otherwise, [&](std::size_t n) { return Literal(extended(stem, n)); });
  // Where every string has a case, it takes another type to match no optional field.
  if (here.part == Part::field && has_alternatives(here))
    choices.emplace_back(here.otherwise, Choice{pack_items({Literal(true), Literal("")}), true});
  return choices;
}

/// Extends one path to the test `from` along each of that test's edges.
void Examples::extend_path(Decision from, std::size_t way) {
  const ClassifierTest& here = test(from);
  const PathEdge& last = paths_[from][way];
  const bool joins = has_alternatives(here);
  std::vector<std::pair<Decision, llvm::SmallVector<Choice, 1>>> edges;
  std::map<Decision, std::size_t> edge_numbers;
  for (auto& [next, choice] : choices_at(here, last)) {
    if (next != classifier_.symbol_count) choice.constraint = constraint(here, last, choice, next);
    const std::size_t number =
        joins ? edge_numbers.try_emplace(next, edges.size()).first->second : edges.size();
    if (number == edges.size()) edges.emplace_back().first = next;
    edges[number].second.push_back(std::move(choice));
  }

  Expressions& expressions = protocol_.expressions;
  for (auto& [next, choices] : edges) {
    llvm::SmallVector<ExprId> either;
    for (const Choice& choice : choices) either.push_back(choice.constraint);
    const ExprId known = next == classifier_.symbol_count
                             ? ExprId::yes
                             : expressions.all({last.constraint, expressions.any(either)});
    if (!reached_.emplace(next, known).second) continue;
    queue_.emplace_back(next, paths_[next].size());
    paths_[next].push_back({from, way, std::move(choices), known});
  }
}

/// The first of the edge's choices that agrees with `parts`, which may be empty.
const Examples::Choice& Examples::fitting_choice(const PathEdge& edge,
                                                 std::optional<SymbolId> symbol,
                                                 const Values& parts) const {
  if (parts.empty() || edge.choices.size() == 1) return edge.choices.front();
  const auto* fitting = llvm::find_if(edge.choices, [&](const Choice& choice) {
    return Evaluator(protocol_.expressions, {}, parts).holds(as_read(*symbol, choice.constraint));
  });
  return fitting == edge.choices.end() ? edge.choices.front() : *fitting;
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
    const auto& [value, is_array, implied] = fitting_choice(*edge, symbol, parts);
    if (!value) continue;
    const ClassifierTest& asked = test(edge->from);
    if (is_array) {
      event.arrays.emplace_back(field_of(asked), unpack_literals(std::get<std::string>(*value)));
    } else if (asked.part == Part::field) {
      event.fields.emplace_back(field_of(asked), *value);
    } else if (asked.part == Part::receiver) {
      event.to.push_back(std::get<std::string>(*value));
    } else {
      std::string& name = asked.part == Part::sender ? event.from : event.performative;
      (asked.part == Part::label ? event.label : name) = std::get<std::string>(*value);
    }
  }
  if (!values.empty()) fill_in(*symbol, values, event);
  return event;
}

/// Overwrites the parts of `event` that are read with their `values`.
void Examples::fill_in(SymbolId symbol, const Literals& values, Example& event) const {
  const std::string* receivers = nullptr;
  for (const ExprId leaf : parts_[symbol]) {
    const std::uint32_t number = protocol_.expressions[leaf].number;
    const EventPart& part = protocol_.expressions[id_at<PartId>(number)];
    fill_in_field(part, values[number], event);
    const auto* name = std::get_if<std::string>(&values[number]);
    if (part.kind == EventPart::Kind::sender) event.from = *name;
    if (part.kind == EventPart::Kind::receiver && event.to.size() < 2)
      event.to.assign(name->empty() ? 0 : 1, *name);
    if (part.kind == EventPart::Kind::receivers) receivers = name;
  }
  const auto is_restricted = [&](MessageId id) {
    return restricts_receivers(protocol_.messages[id]);
  };
  if (receivers == nullptr || llvm::any_of(alphabet_.symbols[symbol].messages, is_restricted))
    return;
  event.to.clear();
  for (const Value& name : unpack_items(*receivers)) event.to.emplace_back(name.string());
}

std::string to_text(const Example& event) {
  std::vector<std::string> fields = texts_of(event.fields, [](const auto& field) {
    return concat(name_or_string(field.first), " = ", to_text(field.second));
  });
  for (const auto& [name, items] : event.arrays)
    fields.push_back(concat(name_or_string(name), " = ", array_text(items)));
  std::string text = name_or_string(event.label);
  if (!fields.empty()) text += concat("(", abridged(fields, 8), ")");
  if (!event.from.empty()) text += " from " + event.from;
  if (!event.to.empty()) text += " to " + abridged(event.to, 8);
  if (!event.performative.empty()) text += " as " + name_or_string(event.performative);
  return text;
}

std::string Examples::describe(const Sample& sample, const std::string& name) const {
  if (sample.parts.empty()) return name;
  // The event is written as an example in a spec would be: without `has`, and with a value for each
  // optional field that is there.
  const Expressions& expressions = protocol_.expressions;
  const auto part_of = [&](ExprId leaf) -> const EventPart& {
    return expressions[id_at<PartId>(expressions[leaf].number)];
  };
  std::set<ExprId> shown = parts_[sample.symbol];
  std::vector<std::string> texts;
  for (const ExprId leaf : parts_[sample.symbol]) {
    const EventPart& test = part_of(leaf);
    if (test.kind != EventPart::Kind::has_field) continue;
    shown.erase(leaf);
    const auto is_its_value = [&](ExprId other) { return part_of(other).name == test.name; };
    if (sample.parts[expressions[leaf].number] == Literal(false)) {
      std::erase_if(shown, is_its_value);
    } else if (llvm::none_of(shown, is_its_value) && has(sample.symbol)) {
      texts.push_back(field_text(event(sample.symbol, sample.parts), test.name));
    }
  }
  texts.insert(texts.begin(), describe_values(protocol_, shown, {}, to_values(sample.parts)));
  std::erase(texts, "");
  return texts.empty() ? name : concat(name, "(", llvm::join(texts, ", "), ")");
}

}  // namespace gtc
