#include "compiler/model/matching.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <optional>
#include <tuple>

namespace gtc {
namespace {

/// A comparison of `subject` with a constant, described by whether it holds below, at and above the
/// constant.
struct Bound {
  ExprId subject;
  const Literal* constant;
  bool holds_below;
  bool holds_at;
  bool holds_above;
};

std::optional<Bound> as_bound(const Expressions& expressions, ExprId condition) {
  const Expr& comparison = expressions[condition];
  const Op op = comparison.op;
  if (!is_comparison(op)) return std::nullopt;
  const bool if_less = op == Op::less || op == Op::at_most || op == Op::unequal;
  const bool if_equal = op == Op::equal || op == Op::at_most || op == Op::at_least;
  const bool if_greater = op == Op::greater || op == Op::at_least || op == Op::unequal;
  const ExprId left = comparison.operands.front();
  const ExprId right = comparison.operands.back();
  if (expressions[right].op == Op::literal)
    return Bound{left, &expressions[right].literal, if_less, if_equal, if_greater};
  if (expressions[left].op == Op::literal)
    return Bound{right, &expressions[left].literal, if_greater, if_equal, if_less};
  return std::nullopt;
}

/// Whether no value meets both bounds. To be safe for every type, it assumes that there are values
/// between any two constants.
bool are_disjoint(const Bound& a, const Bound& b) {
  if (a.subject != b.subject || a.constant->index() != b.constant->index()) return false;
  if ((a.holds_below && b.holds_below) || (a.holds_above && b.holds_above)) return false;
  if (*a.constant == *b.constant) return !a.holds_at || !b.holds_at;
  const Bound& low = *a.constant < *b.constant ? a : b;
  const Bound& high = *a.constant < *b.constant ? b : a;
  return !(low.holds_at && high.holds_below) && !(low.holds_above && high.holds_below) &&
         !(low.holds_above && high.holds_at);
}

}  // namespace

ExprId where_of(const Protocol& protocol, MessageId message) {
  return protocol.expressions.condition(protocol.messages[message].action);
}

bool has_where(const Protocol& protocol, MessageId message) {
  const Action& action = protocol.expressions[protocol.messages[message].action];
  return action.guard != ExprId::yes || action.where != ExprId::yes;
}

llvm::SmallVector<ExprId, 1> wheres_of(const Protocol& protocol, const Symbol& symbol,
                                       const std::vector<MessageId>& messages) {
  const bool has_fewer = symbol.messages.size() < messages.size();
  llvm::SmallVector<ExprId, 1> wheres;
  for (const MessageId message : has_fewer ? symbol.messages : messages) {
    if (std::ranges::binary_search(has_fewer ? messages : symbol.messages, message))
      wheres.push_back(where_of(protocol, message));
  }
  return wheres;
}

bool has_conditions(const Protocol& protocol, const Timer& timer) {
  return llvm::any_of(llvm::concat<const MessageId>(timer.starts, timer.answers),
                      [&](MessageId message) { return has_where(protocol, message); });
}

bool timers_have_conditions(const Protocol& protocol) {
  return llvm::any_of(protocol.timers,
                      [&](const Timer& timer) { return has_conditions(protocol, timer); });
}

bool surely_implies(Expressions& expressions, ExprId given, ExprId condition) {
  const llvm::SmallVector<ExprId> known = expressions.conjuncts(given);
  return llvm::all_of(expressions.conjuncts(condition),
                      [&](ExprId each) { return llvm::is_contained(known, each); });
}

bool surely_excludes(Expressions& expressions, ExprId given, ExprId condition) {
  const auto is_refuted = [&](ExprId each) {
    if (surely_implies(expressions, given, expressions.negation(each))) return true;
    const std::optional<Bound> asked = as_bound(expressions, each);
    if (!asked) return false;
    return llvm::any_of(expressions.conjuncts(given), [&, bound = *asked](ExprId fact) {
      const std::optional<Bound> known = as_bound(expressions, fact);
      return known && are_disjoint(*known, bound);
    });
  };
  return is_refuted(condition) || llvm::any_of(expressions.conjuncts(condition), is_refuted);
}

bool is_divided_by_where(const Protocol& protocol, const Symbol& symbol) {
  return symbol.messages.size() > 1 &&
         llvm::any_of(symbol.messages, [&](MessageId id) { return has_where(protocol, id); });
}

std::string name_of_transition(const Protocol& protocol, const Symbol& symbol, ActionId action,
                               const IdVector<MessageId, bool>& reached) {
  if (!is_divided_by_where(protocol, symbol)) return symbol.name;
  Expressions& expressions = protocol.expressions;
  std::vector<llvm::StringRef> all;
  std::vector<MessageId> fitting;
  for (const MessageId id : symbol.messages) {
    if (!reached[id]) continue;
    all.emplace_back(protocol.messages[id].name);
    if (surely_implies(expressions, expressions.condition(action), where_of(protocol, id)))
      fitting.push_back(id);
  }
  // The subset construction makes conditions of its own, which may stand for several messages.
  if (fitting.empty()) return all.empty() ? symbol.name : llvm::join(all, " or ");

  const auto fit = [&](MessageId id) {
    const Message& message = protocol.messages[id];
    const Assignments& own = expressions[message.action].assignments;
    return std::tuple(std::ranges::includes(expressions[action].assignments, own), own.size(),
                      expressions.conjuncts(where_of(protocol, id)).size(),
                      message.name == symbol.name);
  };
  return protocol.messages[*std::ranges::max_element(fitting, {}, fit)].name;
}

}  // namespace gtc
