#include "compiler/frontend/gt/numbers.h"

#include <algorithm>
#include <limits>

#include "compiler/support/digraph.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc::gt_frontend {
namespace {

using Operator = tree::Operation::Kind;

/// Whether an operation gives a duration, given whether each operand is one. Nothing if the
/// operation makes no sense for those units.
std::optional<bool> unit_of(Operator kind, bool left, bool right) {
  if (kind == Operator::multiply)
    return left && right ? std::nullopt : std::optional(left || right);
  if (kind == Operator::divide) return !left && right ? std::nullopt : std::optional(left != right);
  return left == right ? std::optional(left) : std::nullopt;
}

/// Returns nothing on overflow. A divisor must not be zero.
std::optional<std::int64_t> calculate(Operator kind, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  bool overflows = false;
  if (kind == Operator::add) {
    overflows = __builtin_add_overflow(left, right, &result);
  } else if (kind == Operator::subtract) {
    overflows = __builtin_sub_overflow(left, right, &result);
  } else if (kind == Operator::multiply || (kind == Operator::divide && right == -1)) {
    overflows = __builtin_mul_overflow(left, right, &result);
  } else if (right != -1) {
    result = kind == Operator::divide ? left / right : left % right;
  }
  return overflows ? std::nullopt : std::optional(result);
}

}  // namespace

std::string to_text(Number number) {
  return number.is_duration ? gtc::to_text(Duration(number.value)) : std::to_string(number.value);
}

Literal to_literal(Number number) {
  if (!number.is_duration) return number.value;
  return std::chrono::duration<double>(Duration(number.value)).count();
}

std::string indexed(std::string_view name, const Indices& indices) {
  std::string text(name);
  for (const std::int64_t index : indices) text += "[" + std::to_string(index) + "]";
  return text;
}

void Numbers::declare(const tree::Constant& constant) {
  const auto [entry, is_new] =
      by_name_.try_emplace(constant.name.text, static_cast<std::uint32_t>(constants_.size()));
  constants_.push_back({constant.name, &constant.value});
  if (is_new) return;
  context_.report_duplicate(
      concat("the constant ", ticked(constant.name.text), " is declared twice"),
      constants_[entry->second].name.span, constant.name.span,
      "remove one of them; `-D` gives a constant another value");
}

std::vector<std::string> Numbers::names() const {
  std::vector<std::string> all;
  context_.add_bound_names<Number>(all);
  for (const Constant& constant : constants_) all.emplace_back(constant.name.text);
  return all;
}

void Numbers::override_with(const tree::Constant& setting) {
  const std::string_view name = setting.name.text;
  if (const auto entry = by_name_.find(name); entry != by_name_.end()) {
    constants_[entry->second].expression = &setting.value;
  } else if (!context_.gaps().may_hide(name)) {
    const std::vector<std::string> known = names();
    context_.report(
        Code::usage, concat("the spec has no constant named ", ticked(name)), setting.name.span,
        suggest(name, known,
                known.empty() ? concat("declare it: ", ticked(concat("const ", name, " = 1;")))
                              : "it has " + abridged(known, 8)));
  }
}

void Numbers::evaluate_constants() {
  Digraph needs(constants_.size());
  for (std::size_t i = 0; i < constants_.size(); ++i) {
    for (const tree::Operation& operation : constants_[i].expression->operations) {
      const auto entry = by_name_.find(operation.token.text);
      if (operation.kind == Operator::name && entry != by_name_.end())
        needs[i].push_back(entry->second);
    }
  }
  for (const std::uint32_t i : successors_first(needs))
    constants_[i].value = evaluate(*constants_[i].expression);
  for (const std::vector<std::uint32_t>& cycle : cyclic_components(needs)) {
    const Constant& constant = constants_[cycle.front()];
    context_.report(Code::invalid,
                    concat("the value of ", constant.name.text, " depends on itself"),
                    constant.expression->span, "give one constant of the cycle a plain value");
  }
}

std::optional<Number> Numbers::lookup(const tree::Name& name) {
  if (const auto* variable = context_.bound<Number>(name.text)) return *variable;
  if (const auto entry = by_name_.find(name.text); entry != by_name_.end())
    return constants_[entry->second].value;
  context_.report_undefined("constant or loop variable", name.text, name.span, [&] {
    return suggest(
        name.text, names(),
        concat("declare it, as in ", ticked(concat("const ", name.text, " = 3;")),
               ", or put this in a loop: ", ticked(concat("for ", name.text, " in 1..3 { ... }"))));
  });
  return std::nullopt;
}

std::optional<Number> Numbers::apply(const tree::Operation& operation, Number left, Number right) {
  const auto fail = [&](std::string_view problem, const char* help) {
    context_.report(
        Code::invalid,
        concat(to_text(left), " ", operation.token.text, " ", to_text(right), " ", problem),
        operation.token.span, help);
    return std::nullopt;
  };
  const std::optional<bool> is_duration =
      unit_of(operation.kind, left.is_duration, right.is_duration);
  if (!is_duration) {
    return fail("has no meaning",
                "add a duration to a duration, or multiply or divide it by a whole number");
  }
  if (right.value == 0 &&
      (operation.kind == Operator::divide || operation.kind == Operator::remainder))
    return fail("divides by zero", "change the divisor, or the range that makes it zero");
  const std::optional<std::int64_t> value = calculate(operation.kind, left.value, right.value);
  if (!value || (*is_duration && *value == std::numeric_limits<std::int64_t>::min()))
    return fail("is out of range", "numbers have 64 bits");
  return Number{*value, *is_duration};
}

std::optional<Number> Numbers::evaluate(const tree::Expression& expression) {
  llvm::SmallVector<std::optional<Number>> stack;
  for (const tree::Operation& operation : expression.operations) {
    context_.spend_on(operation.token.text, operation.token.span);
    if (operation.kind == Operator::number) {
      stack.emplace_back(operation.number);
    } else if (operation.kind == Operator::name) {
      stack.push_back(lookup(operation.token));
    } else if (operation.kind == Operator::faulty) {
      stack.emplace_back();
    } else if (operation.kind == Operator::varying) {
      context_.report(
          Code::invalid, "an index in a family is a whole number that is known in advance",
          operation.token.span,
          "to look a value up at run time, declare a map, as in `var m: map<string, int>;`");
      stack.emplace_back();
    } else {
      const std::optional<Number> right = stack.pop_back_val();
      stack.back() = stack.back() && right ? apply(operation, *stack.back(), *right) : std::nullopt;
    }
  }
  return stack.back();
}

std::optional<std::int64_t> Numbers::integer(const tree::Expression& expression) {
  const std::optional<Number> number = evaluate(expression);
  if (!number) return std::nullopt;
  if (!number->is_duration) return number->value;
  context_.report(Code::invalid,
                  concat("a whole number goes here, but this is the duration ", to_text(*number)),
                  expression.span, "divide it by its unit, as in `T / 1s`");
  return std::nullopt;
}

std::optional<Duration> Numbers::duration(const tree::Expression& expression) {
  const std::optional<Number> number = evaluate(expression);
  if (!number) return std::nullopt;
  const Duration length(number->value);
  if (!number->is_duration) {
    context_.report(Code::invalid,
                    concat("a duration goes here, but this is the number ", number->value),
                    expression.span, "give it a unit: `ms`, `s`, `min`, `h` or `d`, as in `30s`");
  } else if (length <= Duration::zero() || length > max_duration) {
    context_.report(Code::invalid, concat("a timer cannot run for ", to_text(*number)),
                    expression.span,
                    "a duration is at least a microsecond, and at most a hundred years");
  } else {
    return length;
  }
  return std::nullopt;
}

std::optional<Literal> Numbers::literal(const tree::Value& value) {
  if (const auto* word = std::get_if<tree::Word>(&value)) return text(*word);
  if (const auto* number = std::get_if<tree::Expression>(&value)) return integer(*number);
  return std::get<Literal>(value);
}

std::optional<Indices> Numbers::indices(const tree::Member& member) {
  Indices values;
  for (const tree::Expression& index : member.indices) {
    if (const std::optional<std::int64_t> value = integer(index)) values.push_back(*value);
  }
  return values.size() == member.indices.size() ? std::optional(values) : std::nullopt;
}

std::optional<std::string> Numbers::text(const tree::Word& word) {
  std::string result = word.texts.front();
  for (std::size_t i = 1; i < word.texts.size(); ++i) {
    const std::optional<Number> number = evaluate(word.holes[i - 1]);
    if (!number) return std::nullopt;
    result += to_text(*number) + word.texts[i];
  }
  context_.spend_on(result, word.span);
  return result;
}

std::optional<std::string> Numbers::nonempty_text(const tree::Word& word) {
  std::optional<std::string> result = text(word);
  if (result != "") return result;
  context_.report(Code::invalid, "this name is empty", word.span,
                  "put a name between the quotes, or leave this part out");
  return std::nullopt;
}

bool Numbers::repeat(const tree::Range& range, llvm::function_ref<void()> body) {
  const std::string_view variable = range.variable.text;
  const std::optional<std::int64_t> first = integer(range.first);
  const std::optional<std::int64_t> last = integer(range.last);
  const Frame* outer = context_.frame();
  if (!first || !last) {
    context_.begin_trial({{variable, std::optional<Number>()}});
    body();
    context_.resume(outer);
    return false;
  }
  if (*first > *last) return true;
  // Count all the iterations up front, so that a huge range is refused before any of them runs.
  const std::uint64_t gaps = static_cast<std::uint64_t>(*last) - static_cast<std::uint64_t>(*first);
  const std::size_t rounds = std::min<std::size_t>(gaps, max_expansion_steps) + 1;
  context_.spend(rounds, range.span);
  const Span place = context_.here(range.span);
  for (std::size_t round = 0; round < rounds; ++round) {
    const std::int64_t value = *first + static_cast<std::int64_t>(round);
    context_.resume(
        context_.add_frame(outer, {shortened(variable, 40) + " = " + std::to_string(value), place},
                           {{variable, std::optional(Number{value})}}));
    body();
  }
  context_.resume(outer);
  return true;
}

std::string Numbers::bounds_text(const tree::Range& range) {
  return concat(integer(range.first).value(), "..", integer(range.last).value());
}

}  // namespace gtc::gt_frontend
