#include "tests/reference/types.h"

#include <algorithm>

namespace reference {
namespace {

using Kind = Type::Kind;

Type binary(Kind kind, const Type& left, const Type& right) {
  const bool drops_end = kind == Kind::sequence || kind == Kind::fork;
  if (drops_end && left.kind == Kind::end) return right;
  if (drops_end && right.kind == Kind::end) return left;
  return {kind, {left, right}};
}

Type expanded(const Type& type) {
  if (type.operands.empty()) return type;
  const Type first = expanded(type.operands[0]);
  if (type.kind == Kind::star) return {Kind::star, {first}};
  if (type.kind != Kind::repeat) return binary(type.kind, first, expanded(type.operands[1]));

  Type result = type.most ? Type{} : Type{Kind::star, {first}};
  for (std::size_t i = type.least; i < type.most.value_or(0); ++i) {
    result = binary(Kind::choice, binary(Kind::sequence, first, result), {});
  }
  for (std::size_t i = 0; i < type.least; ++i) result = binary(Kind::sequence, first, result);
  return result;
}

void add_messages(const Type& type, std::set<Index>& messages) {
  if (type.kind == Kind::message) messages.insert(type.index);
  for (const Type& operand : type.operands) add_messages(operand, messages);
}

}  // namespace

Types::Types(const Spec& spec) : empty_(spec.definitions.size()) {
  for (const Type& body : spec.definitions) bodies_.push_back(expanded(body));
  for (std::size_t round = 0; round < bodies_.size(); ++round) {
    for (Index i = 0; i < bodies_.size(); ++i) empty_[i] = is_empty(bodies_[i]);
  }
}

bool Types::is_empty(const Type& type) const {
  switch (type.kind) {
    case Kind::message:
      return false;
    case Kind::call:
      return empty_[type.index];
    case Kind::catching:
      return is_empty(type.operands[0]);
    case Kind::choice:
      return is_empty(type.operands[0]) || is_empty(type.operands[1]);
    case Kind::sequence:
    case Kind::fork:
      return is_empty(type.operands[0]) && is_empty(type.operands[1]);
    default:
      return true;
  }
}

std::vector<std::pair<Index, Type>> Types::steps(const Type& type) const {
  if (type.kind == Kind::end) return {};
  if (type.kind == Kind::message) return {{type.index, Type{}}};
  if (type.kind == Kind::call) return steps(bodies_[type.index]);

  const Type& left = type.operands.front();
  const Type& right = type.operands.back();
  std::vector<std::pair<Index, Type>> result = steps(left);
  for (auto& [message, rest] : result) {
    if (type.kind == Kind::star) rest = binary(Kind::sequence, rest, type);
    if (type.kind != Kind::star && type.kind != Kind::choice) rest = binary(type.kind, rest, right);
  }
  if (type.kind == Kind::catching && result.empty()) return result;
  if (type.kind == Kind::star || (type.kind == Kind::sequence && !is_empty(left))) return result;
  for (const auto& [message, rest] : steps(right)) {
    result.emplace_back(message, type.kind == Kind::fork ? binary(Kind::fork, left, rest) : rest);
  }
  return result;
}

void Types::add_calls(const Type& type, Call context, std::set<Call>& calls) const {
  if (type.kind == Kind::call) calls.insert({type.index, context.is_guarded, context.is_tail});
  for (std::size_t i = 0; i < type.operands.size(); ++i) {
    const bool is_second_step = type.kind == Kind::sequence && i == 1;
    Call inner = context;
    inner.is_guarded |= is_second_step && !is_empty(type.operands[0]);
    inner.is_tail &=
        type.kind == Kind::choice || is_second_step || (type.kind == Kind::catching && i == 1);
    add_calls(type.operands[i], inner, calls);
  }
}

/// The calls that a definition makes, directly or through other definitions.
std::set<Types::Call> Types::calls_from(Index definition) const {
  std::set<Call> calls;
  add_calls(bodies_[definition], {definition, false, true}, calls);
  for (std::set<Call> known; known != calls;) {
    known = calls;
    for (const Call call : known) add_calls(bodies_[call.callee], call, calls);
  }
  return calls;
}

std::set<Index> Types::reached_definitions() const {
  std::set<Index> reached{0};
  for (const Call call : calls_from(0)) reached.insert(call.callee);
  return reached;
}

bool Types::is_contractive() const {
  return std::ranges::all_of(reached_definitions(), [&](Index definition) {
    return std::ranges::all_of(calls_from(definition), [&](Call call) {
      return call.callee != definition || call.is_guarded;
    });
  });
}

bool Types::is_bounded() const {
  return std::ranges::all_of(reached_definitions(), [&](Index definition) {
    return std::ranges::all_of(calls_from(definition), [&](Call call) {
      return call.callee != definition || call.is_tail;
    });
  });
}

std::set<Index> Types::reached_messages() const {
  std::set<Index> messages;
  for (const Index definition : reached_definitions()) add_messages(bodies_[definition], messages);
  return messages;
}

}  // namespace reference
