#include "compiler/frontend/pnml/evaluate.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CheckedArithmetic.h>

#include <algorithm>
#include <utility>

#include "compiler/model/notation.h"
#include "compiler/support/text.h"

namespace gtc::pnml {
namespace {

/// The product of two counts, or a count that is just too large. The second may be of any size.
std::int64_t capped_product(std::int64_t count, std::int64_t other) {
  constexpr std::int64_t too_many = std::int64_t{max_place_tokens} + 1;
  return std::min(count * std::min(other, too_many), too_many);
}

std::int64_t count_in(const Bag& bag, const Colour& colour) {
  const auto found = bag.find(colour);
  return found == bag.end() ? 0 : found->second;
}

/// Rounds down, so that `(x - 1) mod n` is never negative. Returns nothing on overflow.
std::optional<std::int64_t> divide(std::int64_t left, std::int64_t right, bool wants_remainder) {
  if (right == -1) return wants_remainder ? 0 : llvm::checkedSub(std::int64_t{0}, left);
  const bool is_rounded_up = left % right != 0 && (left < 0) != (right < 0);
  if (wants_remainder) return left % right + (is_rounded_up ? right : 0);
  return left / right - (is_rounded_up ? 1 : 0);
}

}  // namespace

std::optional<std::int64_t>& Evaluator::value_of(SlotId slot) {
  if (index(slot) >= values_.size()) values_.resize(net_.slots.size());
  return values_[index(slot)];
}

std::nullopt_t Evaluator::undefined(const char* fault) {
  fault_ = fault;
  return std::nullopt;
}

std::optional<std::int64_t> Evaluator::number(TermId id) {
  effort_.spend(1);
  const Term& term = net_.terms[id];
  switch (term.kind) {
    case Term::Kind::constant:
      return term.value;
    case Term::Kind::variable:
      return value_of(static_cast<SlotId>(term.value));
    case Term::Kind::successor:
    case Term::Kind::predecessor:
      return neighbour(term);
    case Term::Kind::element_of:
      return element_of(term);
    case Term::Kind::negation: {
      const std::optional<std::int64_t> operand = number(term.operands.front());
      return operand ? std::optional(1 - *operand) : std::nullopt;
    }
    case Term::Kind::conjunction:
    case Term::Kind::disjunction:
      return connective(term);
    case Term::Kind::cardinality:
    case Term::Kind::count_of:
    case Term::Kind::contains:
      return query(term);
    default:
      return binary(term);
  }
}

std::optional<Colour> Evaluator::colour(llvm::ArrayRef<TermId> parts) {
  Colour made;
  for (const TermId part : parts) {
    const std::optional<std::int64_t> value = number(part);
    if (!value) return std::nullopt;
    made.push_back(*value);
  }
  return made;
}

std::optional<std::int64_t> Evaluator::neighbour(const Term& term) {
  const ColourClass& cycle = class_of(term);
  const std::optional<std::int64_t> value = number(term.operands.front());
  if (!value) return std::nullopt;
  if (!cycle.has(*value)) return undefined("needs the neighbour of a number outside its range");
  if (term.kind == Term::Kind::successor) return *value == cycle.last ? cycle.first : *value + 1;
  return *value == cycle.first ? cycle.last : *value - 1;
}

std::optional<std::int64_t> Evaluator::element_of(const Term& term) {
  const std::optional<Colour> member = colour(term.operands);
  if (!member) return std::nullopt;
  effort_.spend(8);
  const auto found = class_of(term).element_of.find(*member);
  if (found != class_of(term).element_of.end()) return found->second;
  return undefined("needs the element of a colour that the partition leaves out");
}

std::optional<std::int64_t> Evaluator::connective(const Term& term) {
  const std::int64_t decisive = term.kind == Term::Kind::disjunction ? 1 : 0;
  const char* fault = nullptr;
  for (const TermId operand : term.operands) {
    const std::optional<std::int64_t> value = number(operand);
    if (value == decisive) return decisive;
    if (!value) fault = fault_;
  }
  if (fault != nullptr) return undefined(fault);
  return 1 - decisive;
}

std::optional<std::int64_t> Evaluator::binary(const Term& term) {
  const std::optional<std::int64_t> left = number(term.operands.front());
  const std::optional<std::int64_t> right = left ? number(term.operands.back()) : std::nullopt;
  if (!right) return std::nullopt;
  std::optional<std::int64_t> result;
  switch (term.kind) {
    case Term::Kind::equal:
      return *left == *right ? 1 : 0;
    case Term::Kind::less:
      return *left < *right ? 1 : 0;
    case Term::Kind::plus:
      result = llvm::checkedAdd(*left, *right);
      break;
    case Term::Kind::minus:
      result = llvm::checkedSub(*left, *right);
      break;
    case Term::Kind::times:
      result = llvm::checkedMul(*left, *right);
      break;
    default:
      if (*right == 0) return undefined("divides by zero");
      result = divide(*left, *right, term.kind == Term::Kind::remainder);
  }
  return result ? result : undefined("makes a number that does not fit in 64 bits");
}

std::optional<std::int64_t> Evaluator::query(const Term& term) {
  const std::optional<Bag> whole = bag(term.operands.front());
  if (!whole) return std::nullopt;
  if (term.kind == Term::Kind::cardinality) {
    std::int64_t total = 0;
    for (const auto& [each, count] : *whole) total += count;
    return total;
  }
  if (term.kind == Term::Kind::count_of) {
    const std::optional<Colour> wanted = colour(llvm::ArrayRef(term.operands).drop_front());
    return wanted ? std::optional(count_in(*whole, *wanted)) : std::nullopt;
  }
  const std::optional<Bag> part = bag(term.operands.back());
  if (!part) return std::nullopt;
  const auto is_there = [&](const auto& each) {
    return count_in(*whole, each.first) >= each.second;
  };
  return llvm::all_of(*part, is_there) ? 1 : 0;
}

std::optional<Bag> Evaluator::bag(TermId id) {
  Bag made;
  return add(id, 1, made) ? std::optional(std::move(made)) : std::nullopt;
}

void Evaluator::insert(Colour colour, std::int64_t count, Bag& out) {
  effort_.spend(16 + colour.size());
  if (count <= 0) return;
  std::int64_t& total = out[std::move(colour)];
  total += count;
  if (total > max_place_tokens)
    throw TooLarge(concat("this makes more than ", counted(max_place_tokens, "token")), "use fewer",
                   {{effort_.span()}});
  if (out.size() > max_unfolded_places)
    throw TooLarge(concat("this has more than ", counted(max_unfolded_places, "colour")),
                   "use smaller sorts", {{effort_.span()}});
}

bool Evaluator::add(TermId id, std::int64_t factor, Bag& out) {
  effort_.spend(1);
  const Term& term = net_.terms[id];
  switch (term.kind) {
    case Term::Kind::token: {
      std::optional<Colour> own = colour(term.operands);
      if (!own) return false;
      insert(std::move(*own), factor, out);
      return true;
    }
    case Term::Kind::all:
      for (std::int64_t value = class_of(term).first; value <= class_of(term).last; ++value)
        insert({value}, factor, out);
      return true;
    case Term::Kind::sum:
      return llvm::all_of(term.operands, [&](TermId each) { return add(each, factor, out); });
    case Term::Kind::multiple: {
      std::optional<std::int64_t> count = number(term.operands.front());
      if (count && *count < 0) count = undefined("has a negative number of tokens");
      return count && add(term.operands.back(), capped_product(factor, *count), out);
    }
    case Term::Kind::product:
      return add_product(term, factor, out);
    case Term::Kind::difference:
      return add_difference(term, factor, out);
    default:
      return add_members(term, factor, out);
  }
}

bool Evaluator::add_product(const Term& term, std::int64_t factor, Bag& out) {
  Bag fronts{{Colour(), 1}};
  for (const TermId operand : term.operands) {
    const std::optional<Bag> backs = bag(operand);
    if (!backs) return false;
    Bag longer;
    for (const auto& [front, count] : fronts) {
      for (const auto& [back, times] : *backs) {
        Colour joined = front;
        joined.append(back);
        insert(std::move(joined), capped_product(count, times), longer);
      }
    }
    fronts = std::move(longer);
  }
  for (const auto& [each, count] : fronts) insert(each, capped_product(factor, count), out);
  return true;
}

bool Evaluator::add_difference(const Term& term, std::int64_t factor, Bag& out) {
  const std::optional<Bag> whole = bag(term.operands.front());
  if (!whole) return false;
  Bag taken;
  for (const TermId operand : llvm::drop_begin(term.operands)) {
    if (!add(operand, 1, taken)) return false;
  }
  // A count stops at zero, since `insert` passes over a negative one.
  for (const auto& [each, count] : *whole)
    insert(each, capped_product(factor, count - count_in(taken, each)), out);
  return true;
}

bool Evaluator::add_members(const Term& term, std::int64_t factor, Bag& out) {
  const std::optional<Bag> coarse = bag(term.operands.front());
  if (!coarse) return false;
  const auto position = static_cast<std::size_t>(net_.terms[term.operands.back()].value);
  for (const auto& [each, count] : *coarse) {
    const Bag& members = class_of(term).members[static_cast<std::size_t>(each[position])];
    for (const Colour& member : llvm::make_first_range(members)) {
      Colour fine = each;
      fine[position] = member.front();
      insert(std::move(fine), capped_product(factor, count), out);
    }
  }
  return true;
}

std::string colour_text(const ColouredNet& net, const Classes& sort, const Colour& colour) {
  std::string text;
  for (const auto& [id, value] : llvm::zip(sort, colour)) {
    const Literal literal = net.classes[id].literal(value);
    const auto* name = std::get_if<std::string>(&literal);
    text += text.empty() ? "(" : ", ";
    text += name != nullptr ? name_or_string(*name) : to_text(literal);
  }
  return text.empty() ? text : text + ")";
}

}  // namespace gtc::pnml
