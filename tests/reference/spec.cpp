#include "tests/reference/spec.h"

#include <array>
#include <functional>
#include <regex>
#include <sstream>

#include "tests/reference/composed.h"

namespace reference {
namespace {

using Kind = Type::Kind;

class Generator {
 public:
  explicit Generator(const std::vector<std::uint8_t>& tape) : tape_(tape) {}

  Spec spec(bool may_have_timers) {
    message_count_ = 2 + below(4);
    definition_count_ = 1 + below(3);
    Spec spec;
    spec.allows_nondeterminism = one_in(2);
    spec.allows_deadlock = one_in(3);
    spec.padding = one_in(2) ? 40 + below(90) : 0;
    const bool overlaps = one_in(3);
    for (Index i = 0; i < message_count_; ++i) {
      spec.messages.push_back(overlaps ? message(i) : Message{{std::string(1, "abcde"[i])}});
    }
    if (may_have_timers && one_in(2)) add_timers(spec);
    for (Index i = 0; i < definition_count_; ++i) {
      spec.definitions.push_back(type(i == 0 ? 4 : 2, i, true));
    }
    for (std::size_t count = below(4); count > 0; --count) spec.constraints.push_back(constraint());
    if (one_in(3)) compose(spec);
    return spec;
  }

 private:
  std::size_t below(std::size_t bound) { return next_ < tape_.size() ? tape_[next_++] % bound : 0; }
  bool one_in(std::size_t odds) { return below(odds) == odds - 1; }

  Message message(Index index) {
    constexpr std::array labels{"a", "b", "ab", "a*", "ab*", "*"};
    constexpr std::array types{"int", "float", "string", "bool"};
    const std::array<std::set<std::string>, 3> receivers{{{"r"}, {"s"}, {"r", "s"}}};
    Message message{{labels.at(below(labels.size()))}};
    if (one_in(4)) message.labels.emplace_back(labels.at(below(labels.size())));
    if (one_in(3)) message.from = one_in(2) ? "r" : "s";
    if (one_in(3)) message.to = receivers.at(below(receivers.size()));
    if (one_in(5)) message.performative = "tell";
    if (one_in(3)) {
      message.field_type = types.at(below(types.size()));
    } else if (one_in(3)) {
      // 2, 2.5 and "y" are left to stand for the other values of their types.
      message.field_value = field_values.at(std::array{0U, 1U, 2U, 4U, 6U}.at(below(5)));
    }
    while (index > 0 && one_in(4)) message.except.insert(below(index));
    return message;
  }

  void add_timers(Spec& spec) {
    const auto some_of = [&](std::size_t count) { return std::set{below(count), below(count)}; };
    const auto seconds = [&] { return static_cast<int>(1 + below(4)); };
    const std::size_t event_count = message_count_;
    for (std::size_t count = below(4); count > 0; --count) {
      spec.timers.push_back({seconds(), some_of(event_count), message_count_++});
      spec.messages.emplace_back();
    }
    for (std::size_t count = below(3); count > 0; --count)
      spec.timers.push_back(
          {seconds(), some_of(message_count_), std::nullopt, some_of(message_count_)});
  }

  /// Most calls are tail calls or go to a later definition, or few specs would be bounded.
  Type leaf(Index definition, bool is_tail) {
    if (one_in(12)) return {};
    if (!one_in(4)) return {Kind::message, {}, below(message_count_)};
    const Index callee = below(definition_count_);
    Type call{Kind::call, {}, callee};
    if (callee > definition || one_in(12)) return call;
    Type guard{Kind::message, {}, below(message_count_)};
    return is_tail ? Type{Kind::sequence, {guard, call}} : guard;
  }

  Type type(std::size_t depth, Index definition, bool is_tail) {
    constexpr std::array kinds{Kind::end,    Kind::sequence, Kind::sequence, Kind::sequence,
                               Kind::choice, Kind::choice,   Kind::fork,     Kind::fork,
                               Kind::star,   Kind::repeat,   Kind::catching, Kind::catching};
    Type result{depth == 0 ? Kind::end : kinds.at(below(kinds.size()))};
    if (result.kind == Kind::end) return leaf(definition, is_tail);
    result.operands.push_back(type(depth - 1, definition, is_tail && result.kind == Kind::choice));
    if (result.kind == Kind::repeat) {
      result.least = below(3);
      if (!one_in(4)) result.most = result.least + below(3);
    } else if (result.kind != Kind::star) {
      result.operands.push_back(type(depth - 1, definition, is_tail && result.kind != Kind::fork));
      result.index = below(8);
    }
    return result;
  }

  Constraint constraint() {
    Constraint constraint;
    constraint.subject = below(message_count_);
    const auto other = [&] {
      return (constraint.subject + 1 + below(message_count_ - 1)) % message_count_;
    };
    for (std::size_t count = one_in(3) ? 2 : 1; count > 0; --count) {
      constraint.condition.push_back({other()});
      if (one_in(3)) constraint.condition.back().insert(other());
    }
    if (one_in(4)) constraint.since.insert(below(message_count_));
    constraint.initially_unlocked = one_in(2);
    return constraint;
  }

  const std::vector<std::uint8_t>& tape_;
  std::size_t next_ = 0;
  std::size_t message_count_ = 0;
  std::size_t definition_count_ = 0;
};

template <class Items, class Write>
std::string joined(const Items& items, const std::string& separator, Write write) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : separator) + write(item);
  return text;
}

std::string messages_text(const std::set<Index>& messages, const std::string& separator) {
  return joined(messages, separator, [](Index index) { return "m" + std::to_string(index); });
}

std::string label_text(const std::string& label) {
  if (label == "*") return "_";
  return label.back() == '*' ? "prefix \"" + label.substr(0, label.size() - 1) + "\"" : label;
}

void write(std::ostream& out, const Message& message) {
  out << joined(message.labels, " or ", label_text);
  if (!message.field_type.empty()) out << "(n: " << message.field_type << ")";
  if (message.field_value) {
    const char* quote = std::holds_alternative<std::string>(*message.field_value) ? "\"" : "";
    std::visit(
        [&](const auto& value) {
          out << "(n = " << quote << std::boolalpha << value << quote << ")";
        },
        *message.field_value);
  }
  if (!message.from.empty()) out << " from " << message.from;
  if (!message.to.empty()) out << " to {" << joined(message.to, ", ", std::identity{}) << "}";
  if (!message.performative.empty()) out << " as " << message.performative;
  if (!message.except.empty()) out << " except " << messages_text(message.except, ", ");
}

void write_messages(std::ostream& out, const Spec& spec) {
  for (Index i = 0; i < spec.messages.size(); ++i) {
    if (spec.messages[i].labels.empty()) continue;
    out << "message m" << i << " = ";
    write(out, spec.messages[i]);
    out << ";\n";
  }
  for (const Timer& timer : spec.timers) {
    if (timer.timeout) {
      out << "timeout m" << *timer.timeout << " = ";
    } else {
      out << "deadline " << messages_text(timer.answers, " or ") << " within ";
    }
    out << timer.seconds << "s after " << messages_text(timer.starts, " or ") << ";\n";
  }
}

}  // namespace

Spec spec_from(const std::vector<std::uint8_t>& tape, bool may_have_timers) {
  return Generator(tape).spec(may_have_timers);
}

std::string to_text(const Type& type) {
  if (type.kind == Kind::message) return "m" + std::to_string(type.index);
  if (type.kind == Kind::call) return "D" + std::to_string(type.index);
  return to_text(type, [](const Type& operand) { return to_text(operand); });
}

std::string to_text(const Type& type, const std::function<std::string(const Type&)>& operand) {
  const auto infix = [&](const char* symbol) {
    return "(" + operand(type.operands[0]) + symbol + operand(type.operands[1]) + ")";
  };
  switch (type.kind) {
    case Kind::catching:
      return infix(" catch ");
    case Kind::sequence:
      return infix(" . ");
    case Kind::choice:
      return infix(" + ");
    case Kind::fork:
      return infix(" | ");
    case Kind::star:
      return operand(type.operands[0]) + "*";
    case Kind::repeat:
      if (type.least == 0 && type.most == 1) return operand(type.operands[0]) + "?";
      return operand(type.operands[0]) + "{" + std::to_string(type.least) + "," +
             (type.most ? std::to_string(*type.most) : "") + "}";
    default:
      return "end";
  }
}

std::string to_text(const Spec& spec) {
  std::ostringstream out;
  out << "roles r, s;\n";
  if (spec.allows_nondeterminism) out << "allow nondeterministic;\n";
  if (spec.allows_deadlock) out << "allow deadlock;\n";
  write_messages(out, spec);
  out << "Pad = end;\nmain = ";
  for (std::size_t i = 0; i < spec.padding; ++i) out << "Pad | ";
  out << (spec.composed.empty() ? "D0;\n" : "Start;\n") << spec.composed;
  for (Index i = 0; i < spec.definitions.size() && spec.composed.empty(); ++i) {
    out << "D" << i << " = " << to_text(spec.definitions[i]) << ";\n";
  }
  for (const Constraint& constraint : spec.constraints) {
    out << "constraint m" << constraint.subject << " after "
        << joined(constraint.condition, " or ",
                  [](const auto& all) { return messages_text(all, " and "); });
    if (!constraint.since.empty()) out << " since " << messages_text(constraint.since, ", ");
    out << (constraint.initially_unlocked ? " initially unlocked;\n" : ";\n");
  }
  static const std::regex message_name(R"(\bm(\d+))");
  return spec.composed.empty() ? out.str() : std::regex_replace(out.str(), message_name, "m[$1]");
}

}  // namespace reference
