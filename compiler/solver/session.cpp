#include "compiler/solver/session.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <utility>

#include "compiler/support/text.h"

namespace gtc {
namespace {

/// The overhead of one call of Z3, in steps. Z3 does not count it, so without this charge many
/// trivial questions would never exhaust the budget.
constexpr std::uint64_t effort_per_call = 300;
constexpr std::int64_t largest_exact = std::int64_t{1} << 40U;

/// Returns the shortest decimal that reads back as `number`. That recovers what the spec's author
/// wrote, so the solver sees 0.1 as exactly one tenth.
std::string decimal_of(double number) {
  std::array<char, 400> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number,
                                       std::chars_format::fixed)
                             .ptr};
}

/// The condition that `number` is small enough for its C++ type and, if it is a real, a multiple of
/// 1 / `grain`. A double holds such a real exactly if `grain` is a power of two up to 1024.
z3::expr is_representable(const z3::expr& number, int grain) {
  if (number.is_bool()) return number.ctx().bool_val(true);
  const z3::expr bound = number.is_int() ? number.ctx().int_val(largest_exact << 22U)
                                         : number.ctx().real_val(largest_exact);
  const z3::expr is_near = -bound <= number && number <= bound;
  return number.is_int() ? is_near : is_near && z3::is_int(number * grain);
}

}  // namespace

Z3Session::Z3Session(const Protocol& protocol, std::size_t max_effort)
    : protocol_(protocol),
      shared_(make_solver()),
      budget_(max_effort * 1'000'000),
      strings_(protocol.expressions) {}

z3::solver Z3Session::make_solver() {
  z3::solver solver(context_, z3::solver::simple());
  solver.set("ctrl_c", false);  // otherwise Z3 would catch SIGINT itself
  return solver;
}

void Z3Session::spend(std::uint64_t steps) {
  spent_ += steps;
  if (spent_ >= budget_) throw Undecided();
}

void Z3Session::limit_next_call(std::uint64_t parts) {
  spend(effort_per_call);
  context_.set("rlimit", std::to_string(((budget_ - spent_) / parts) + 1).c_str());
}

void Z3Session::try_within(std::uint64_t parts, llvm::function_ref<void()> ask) {
  const llvm::SaveAndRestore whole(budget_, std::min(budget_, spent_ + (budget_ / parts)));
  try {
    ask();
  } catch (const Undecided&) {
    return;
  }
}

void Z3Session::count_spent() {
  const z3::stats statistics = shared_.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) != "rlimit count") continue;
    const std::uint32_t count = statistics.uint_value(i);
    spent_ += count - std::exchange(counted_, count);
  }
}

bool Z3Session::check(z3::solver& solver) {
  limit_next_call(1);
  const z3::check_result result = solver.check();
  count_spent();
  if (result == z3::unknown) throw Undecided();
  return result == z3::sat;
}

z3::model Z3Session::representable_model(z3::solver& solver, const z3::expr_vector& constants) {
  z3::model first = solver.get_model();
  z3::expr_vector representable(context_);
  for (const z3::expr& each : constants) representable.push_back(is_representable(each, 1024));
  if (first.eval(z3::mk_and(representable), true).is_true()) return first;
  for (const int grain : {1, 1024}) {
    const SolverScope scope(solver);
    for (const z3::expr& each : constants) solver.add(is_representable(each, grain));
    context_.set("rlimit", "200000");
    const bool is_found = solver.check() == z3::sat;
    count_spent();
    if (is_found) return solver.get_model();
  }
  return first;
}

z3::sort Z3Session::sort_of(FieldType type) {
  if (type == FieldType::boolean) return context_.bool_sort();
  return type == FieldType::floating ? context_.real_sort() : context_.int_sort();
}

z3::expr Z3Session::encode(const Literal& literal) {
  if (const auto* truth = std::get_if<bool>(&literal)) return context_.bool_val(*truth);
  if (const auto* integer = std::get_if<std::int64_t>(&literal)) return context_.int_val(*integer);
  if (const auto* real = std::get_if<double>(&literal))
    return context_.real_val(decimal_of(*real).c_str());
  return context_.int_val(strings_.number_of(std::get<std::string>(literal)));
}

z3::expr Z3Session::starts_with(const z3::expr& string, const std::string& prefix) {
  if (prefix.empty()) return context_.bool_val(true);
  const auto [first, end] = strings_.range_of(prefix);
  return context_.int_val(first) <= string && string < context_.int_val(end);
}

Literal Z3Session::decode(const z3::expr& value, FieldType type) {
  if (type == FieldType::boolean) return value.is_true();
  if (type == FieldType::floating) {
    constexpr double largest = std::numeric_limits<double>::max();
    return std::clamp(std::strtod(value.get_decimal_string(400).c_str(), nullptr), -largest,
                      largest);
  }
  const std::int64_t number = std::strtoll(value.get_decimal_string(0).c_str(), nullptr, 10);
  if (type == FieldType::integer) return number;
  return strings_.text_of(number);
}

Encoding::Encoding(Z3Session& session, std::size_t step)
    : session_(session),
      expressions_(session.protocol().expressions),
      step_(step),
      definitions_(session.context()),
      constants_(session.context()) {}

z3::expr Encoding::operator()(ExprId id) {
  const auto known = known_.find(id);
  return known != known_.end() ? known->second : known_.emplace(id, translate(id)).first->second;
}

z3::expr Encoding::constant(ExprId id) {
  z3::expr made = session_.context().constant(concat("e", index(id), "_", step_).c_str(),
                                              session_.sort_of(expressions_[id].type));
  if (meanings_.emplace(made.id(), id).second) constants_.push_back(made);
  return made;
}

/// Encodes integer division that truncates, as in C++, by a new constant and linear constraints on
/// it. Z3's own division rounds differently, and its engines for quantifiers and Horn clauses
/// handle it badly.
z3::expr Encoding::quotient(ExprId id, const z3::expr& dividend, const z3::expr& divisor) {
  z3::expr made = constant(id);
  const z3::expr rest = dividend - (divisor * made);
  // z3::abs of Z3 4.8 uses a freed term where a compiler evaluates arguments from left to right.
  const z3::expr bound = z3::ite(divisor >= 0, divisor, -divisor).simplify();
  definitions_.push_back((dividend >= 0 && 0 <= rest && rest < bound) ||
                         (dividend < 0 && -bound < rest && rest <= 0));
  return made;
}

/// `number` with its lowest `bits` bits cleared. That is a multiple of a quotient, whose constant
/// all the masks of the number share.
z3::expr Encoding::rounded_down(ExprId number, unsigned bits) {
  z3::expr whole = (*this)(number);
  if (bits == 0) return whole;
  const auto high_bits = static_cast<std::int64_t>(~std::uint64_t{0} << bits);
  // The quotient is by the negative power of two, since 2 to the 63rd is no int.
  const ExprId unit = expressions_.literal(high_bits);
  const ExprId id =
      expressions_.make(Op::divide, {expressions_.make(Op::mask, {number, unit}), unit});
  const z3::expr step = session_.context().int_val(high_bits);
  const auto [entry, is_new] = known_.try_emplace(id, constant(id));
  const z3::expr rounded = step * entry->second;
  if (is_new) definitions_.push_back(rounded <= whole && whole + step < rounded);
  return rounded;
}

/// A run of ones from bit i up to bit j keeps what rounding down at j takes away beyond rounding
/// down at i. In a negative mask, the last run never ends.
z3::expr Encoding::masked(ExprId number, std::int64_t mask) {
  const auto ones = static_cast<std::uint64_t>(mask);
  z3::expr sum = session_.context().int_val(0);
  for (std::uint64_t edges = ones ^ (ones << 1U); edges != 0; edges &= edges - 1) {
    const auto bit = static_cast<unsigned>(std::countr_zero(edges));
    const z3::expr rounded = rounded_down(number, bit);
    sum = ((ones >> bit) & 1U) != 0 ? sum + rounded : sum - rounded;
  }
  return sum;
}

z3::expr Encoding::translate(ExprId id) {
  const Expr& expression = expressions_[id];
  if (expression.op == Op::literal) return session_.encode(expression.literal);
  if (expression.operands.empty()) return constant(id);
  const ExprId first = expression.operands.front();
  const Literal& last = expressions_[expression.operands.back()].literal;
  if (expression.op == Op::mask) return masked(first, std::get<std::int64_t>(last));
  if (expression.op == Op::starts_with)
    return session_.starts_with((*this)(first), std::get<std::string>(last));
  z3::expr_vector operands(session_.context());
  for (const ExprId operand : expression.operands) operands.push_back((*this)(operand));
  const z3::expr a = operands[0];
  const z3::expr b = operands.back();
  switch (expression.op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return (a * b).simplify();
    case Op::divide:
      return expression.type == FieldType::floating ? (a / b).simplify() : quotient(id, a, b);
    case Op::remainder:
      return a - (b * (*this)(expressions_.make(Op::divide, expression.operands)));
    case Op::to_float:
      return z3::to_real(a);
    case Op::is_whole:
      return z3::is_int(a);
    case Op::equal:
      return a == b;
    case Op::unequal:
      return !(a == b);
    case Op::less:
      return a < b;
    case Op::at_least:
      return a >= b;
    case Op::greater:
      return a > b;
    case Op::at_most:
      return a <= b;
    case Op::negation:
      return !a;
    case Op::choose:
      return z3::ite(a, operands[1], b);
    default:
      assert((expression.op == Op::all || expression.op == Op::any) &&
             "collections are instantiated before the solver sees them");
      return expression.op == Op::all ? z3::mk_and(operands) : z3::mk_or(operands);
  }
}

Literals Encoding::variables_in(const z3::model& model) {
  Literals values;
  for (const VariableId id : session_.protocol().variables.ids()) {
    const ExprId variable = session_.protocol().expression_of(id);
    values.push_back(
        session_.decode(model.eval((*this)(variable), true), expressions_[variable].type));
  }
  return values;
}

Literals Encoding::parts_in(const z3::model& model) {
  Literals values;
  for (const PartId id : expressions_.parts()) {
    const EventPart& part = expressions_[id];
    const ExprId leaf = expressions_.clock_part(Op::now) == id ? expressions_.clock(Op::now)
                                                               : expressions_.part(part);
    values.push_back(session_.decode(model.eval((*this)(leaf), true), part.type));
  }
  return values;
}

}  // namespace gtc
