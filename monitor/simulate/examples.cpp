#include "monitor/simulate/examples.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

#include "compiler/support/text.h"
#include "monitor/log/mapping.h"

namespace gtc::monitor {
namespace {

using gt::Value;
using gt::detail::Case;
using gt::detail::Decision;
using gt::detail::Match;
using gt::detail::Part;
using gt::detail::Test;

/// The nth text that starts with `prefix`. They differ at once, since a longer prefix may be taken.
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
    const Value value = std::visit([](const auto& held) { return Value(held); }, tried);
    const bool is_loggable = test.part == Part::field || !value.string().empty();
    if (is_loggable && decide(test, cases, value) == next) return tried;
  }
  return std::nullopt;
}

void check_field_names(const Protocol& protocol) {
  for (const Message& message : protocol.messages) {
    for (const FieldPattern& field : message.fields) {
      if (!is_standard_name(field.name) || (field.name == "time" && protocol.timers.empty()))
        continue;
      throw Failure({.code = Code::unsupported,
                     .message = concat("a log cannot tell the field ", ticked(field.name),
                                       " from the event's own ", ticked(field.name)),
                     .marks = {{message.span}},
                     .help = "give the field another name"});
    }
  }
}

}  // namespace

Examples::Examples(const Protocol& protocol, const Alphabet& alphabet)
    : classifier_(alphabet.classifier()),
      arrivals_(alphabet.symbols.size() + 1 + alphabet.tests.size()) {
  check_field_names(protocol);
  std::vector<Decision> queue{classifier_.root};
  arrivals_[classifier_.root].emplace().from = classifier_.root;
  for (std::size_t done = 0; done < queue.size(); ++done) {
    const Decision from = queue[done];
    if (from <= classifier_.symbol_count) continue;
    const Test& here = test(from);
    const auto arrive = [&](Decision next, const std::optional<Literal>& value) {
      if (arrivals_[next]) return;
      Arrival& arrival = arrivals_[next].emplace();
      arrival.from = from;
      arrival.value = value;
      queue.push_back(next);
    };
    const auto try_values = [&](Decision next, auto candidate) {
      if (arrivals_[next]) return;
      if (auto value = search(here, classifier_.cases, next, candidate)) arrive(next, value);
    };
    if (here.part != Part::label) arrive(decide(here, classifier_.cases, Value()), std::nullopt);
    for (const Case& each : std::span(classifier_.cases + here.first, here.end - here.first))
      try_values(each.next, [&](std::size_t n) { return instance(each, n); });
    // Receivers are read in order, so one more must sort after the one before.
    const Arrival& last = *arrivals_[from];
    const bool follows = here.part == Part::receiver && test(last.from).part == Part::receiver;
    const std::string stem = follows && last.value ? std::get<std::string>(*last.value) + "_" : "";
    try_values(here.otherwise, [&](std::size_t n) { return Literal(extended(stem, n)); });
  }
}

void write_time(Duration time, llvm::json::OStream& json) {
  json.attributeBegin("time");
  json.rawValue(in_units(time, std::chrono::seconds(1)));
  json.attributeEnd();
}

void Examples::write(std::optional<SymbolId> symbol, llvm::json::OStream& json) const {
  std::vector<const Arrival*> path;
  for (Decision at = decision(symbol); at != classifier_.root; at = path.back()->from)
    path.push_back(&arrivals_[at].value());
  if (path.empty()) json.attribute("label", "other");

  std::vector<std::string> receivers;
  const auto write_receivers = [&] {
    if (receivers.size() == 1) json.attribute("to", receivers.front());
    if (receivers.size() > 1) json.attribute("to", receivers);
    receivers.clear();
  };
  for (const Arrival* arrival : llvm::reverse(path)) {
    if (!arrival->value) continue;
    const Test& asked = test(arrival->from);
    if (asked.part == Part::receiver) {
      receivers.push_back(std::get<std::string>(*arrival->value));
      continue;
    }
    write_receivers();
    constexpr std::array<std::string_view, 4> names{"label", "from", "to", "performative"};
    const std::string_view name = asked.part == Part::field
                                      ? asked.field.view()
                                      : names.at(static_cast<std::size_t>(asked.part));
    std::visit([&](const auto& value) { json.attribute(name, value); }, *arrival->value);
  }
  write_receivers();
}

}  // namespace gtc::monitor
