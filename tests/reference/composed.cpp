#include "tests/reference/composed.h"

#include <string>
#include <utility>

namespace reference {
namespace {

using Kind = Type::Kind;
using std::to_string;

/// Each definition has an instance for v = 0 and one for v = 1.
constexpr Index instance_count = 2;

/// Whether to write this operator as a range. A binary operator's `index` is a random number that
/// selects its spelling.
bool is_range(const Type& type) {
  return type.operands.size() == 2 && type.kind != Kind::catching && type.index < 3;
}

/// The length of the range, which starts at `v`. Only a choice must have at least one member.
Index range_length(const Type& type) { return type.index + (type.kind == Kind::choice ? 1 : 0); }

Type instance(const Type& type, Index v, Index message_count) {
  Type made = type;
  if (type.kind == Kind::message) made.index = (type.index + v) % message_count;
  if (type.kind == Kind::call)
    made.index = (type.index * instance_count) + ((v + 1) % instance_count);
  if (!is_range(type)) {
    for (Type& operand : made.operands) operand = instance(operand, v, message_count);
    return made;
  }
  made = {};
  for (Index i = 0; i < range_length(type); ++i) {
    const Type member = instance(type.operands[0], v + i, message_count);
    made = i == 0 ? member : Type{type.kind, {made, member}};
  }
  return made;
}

std::string written(const Type& type, const std::string& v) {
  if (type.kind == Kind::message) return "m[(" + to_string(type.index) + " + " + v + ") % Count]";
  if (type.kind == Kind::call) return "D" + to_string(type.index) + "((" + v + " + 1) % 2)";
  if (is_range(type)) {
    const std::string inner = v + "v";
    std::string quantifier = type.kind == Kind::fork ? "fork " : "sequence ";
    if (type.kind == Kind::choice) quantifier = "choice ";
    return quantifier + inner + " in " + v + ".." + v + " + " + to_string(range_length(type)) +
           " - 1 { " + written(type.operands[0], inner) + " }";
  }
  const auto operand = [&](const Type& each) { return written(each, v); };
  if (type.index % 2 == 0 || (type.kind != Kind::choice && type.kind != Kind::catching))
    return to_text(type, operand);
  return (type.kind == Kind::choice ? "Either(" : "Guard(") + operand(type.operands[0]) + ", " +
         operand(type.operands[1]) + ")";
}

}  // namespace

void compose(Spec& spec) {
  spec.composed = "const Count = " + to_string(spec.messages.size()) + ";\nStart = D0(0);\n" +
                  "Either(type A, type B) = A + B;\nGuard(type A, type H) = A catch H;\n";
  const std::vector<Type> definitions = std::exchange(spec.definitions, {});
  for (Index i = 0; i < definitions.size(); ++i) {
    spec.composed += "D" + to_string(i) + "(const v) = " + written(definitions[i], "v") + ";\n";
    for (Index v = 0; v < instance_count; ++v)
      spec.definitions.push_back(instance(definitions[i], v, spec.messages.size()));
  }
}

}  // namespace reference
