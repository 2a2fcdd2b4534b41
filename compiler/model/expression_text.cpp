#include "compiler/model/expression_text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "compiler/model/lowering.h"
#include "compiler/model/notation.h"
#include "compiler/support/limits.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// The levels of operator precedence, from loosest to tightest.
enum class Tightness : std::uint8_t { any, all, negation, comparison, mask, sum, product, atom };

struct Infix {
  Op op;
  std::string_view text;
  Tightness tightness;
};

constexpr std::array infixes{
    Infix{Op::add, "+", Tightness::sum},
    Infix{Op::subtract, "-", Tightness::sum},
    Infix{Op::multiply, "*", Tightness::product},
    Infix{Op::divide, "/", Tightness::product},
    Infix{Op::remainder, "%", Tightness::product},
    Infix{Op::mask, "&", Tightness::mask},
    Infix{Op::equal, "==", Tightness::comparison},
    Infix{Op::unequal, "!=", Tightness::comparison},
    Infix{Op::less, "<", Tightness::comparison},
    Infix{Op::at_least, ">=", Tightness::comparison},
    Infix{Op::greater, ">", Tightness::comparison},
    Infix{Op::at_most, "<=", Tightness::comparison},
    Infix{Op::all, "and", Tightness::all},
    Infix{Op::any, "or", Tightness::any},
};

std::string literal_text(const Literal& literal) {
  // A float keeps its point, since `x / 2.0` is not `x / 2`.
  std::string text = to_text(literal);
  if (std::holds_alternative<double>(literal) && text.find_first_of(".e") == std::string::npos)
    text += ".0";
  return text;
}

/// The number of seconds as a duration, if it is exactly one.
std::optional<std::string> seconds_text(const Literal& literal) {
  using Seconds = std::chrono::duration<double>;
  const auto* seconds = std::get_if<double>(&literal);
  if (seconds == nullptr || Seconds(std::abs(*seconds)) > max_duration) return std::nullopt;
  const Duration length = std::chrono::round<Duration>(Seconds(*seconds));
  return Seconds(length) == Seconds(*seconds) ? std::optional(to_text(length)) : std::nullopt;
}

Op opposite_comparison(Op op) {
  const auto* own = std::ranges::find(infixes, op, &Infix::op);
  const auto* first = std::ranges::find(infixes, Op::equal, &Infix::op);
  return first[(own - first) ^ 1].op;
}

std::string part_text(const EventPart& part) {
  const std::string written = name_or_string(part.name);
  std::string name = written == part.name ? part.name : concat("field(", written, ")");
  if (part.kind == EventPart::Kind::has_field) return concat("has(", name, ")");
  return part.kind == EventPart::Kind::has_integer ? concat("is_int(", name, ")") : name;
}

std::string enclosed(Tightness own, Tightness least, const std::string& text) {
  return own < least ? concat("(", text, ")") : text;
}

/// Prints expressions, and folds back the forms that the front end has taken apart. It adds nothing
/// to the pool, so threads may print at once.
class ExpressionWriter {
 public:
  explicit ExpressionWriter(const Protocol& protocol, bool is_time = false)
      : protocol_(protocol), is_time_(is_time) {}

  /// The expression as text, in parentheses if it binds less tightly than `least`.
  std::string text(ExprId id, Tightness least = Tightness::any) const {
    const Expr& node = expressions_[id];
    if (node.operands.empty()) return leaf(node);
    const ExprId first = node.operands.front();
    switch (node.op) {
      case Op::to_float:
      case Op::is_next:
      case Op::is_unlocked:
        return text(first, least);
      case Op::negation:
        return negated(first, least);
      case Op::all:
        return conjunction(node.operands, least);
      case Op::contains:
        return membership(node, "in", least);
      case Op::exists:
      case Op::count:
        return is_universal(node) ? enclosed(Tightness::negation, least, "not " + quantifier(node))
                                  : quantifier(node);
      case Op::same:
        return infix(Op::equal, node.operands, least);
      case Op::is_whole:
        return call("whole", node.operands);
      case Op::size:
        return call("size", node.operands);
      case Op::starts_with:
        return call("starts_with", node.operands);
      case Op::lookup:
        return concat("table_", node.number, "[", text(first), "]");
      case Op::choose:
        if (!is_get(node)) return call("if", node.operands);
        [[fallthrough]];
      case Op::entry:
      case Op::first:
      case Op::last:
        return column(id);
      default:
        return infix(node.op, node.operands, least);
    }
  }

  std::string conjunction(llvm::ArrayRef<ExprId> conjuncts, Tightness least) const {
    std::vector<std::string> texts;
    if (conjuncts.size() == 1) return text(conjuncts.front(), least);
    for (llvm::ArrayRef<ExprId> rest = conjuncts; !rest.empty();) {
      const std::optional<Piece> folded = equation(rest, " == ");
      texts.push_back(folded ? folded->text : text(rest.front(), Tightness::negation));
      rest = rest.drop_front(folded ? folded->length : 1);
    }
    if (texts.size() == 1) return enclosed(Tightness::comparison, least, texts.front());
    return enclosed(Tightness::all, least, llvm::join(texts, " and "));
  }

  std::string tuple(llvm::ArrayRef<ExprId> values, Tightness least) const {
    std::vector<std::string> texts;
    for (llvm::ArrayRef<ExprId> rest = values; !rest.empty();) {
      const std::size_t length = whole_length(rest);
      if (length > 1) {
        texts.push_back(whole(rest.take_front(length)));
      } else {
        texts.push_back(text(rest.front(), values.size() == 1 ? least : Tightness::any));
      }
      rest = rest.drop_front(length);
    }
    const std::string joined = llvm::join(texts, ", ");
    return texts.size() == 1 ? joined : concat("(", joined, ")");
  }

  /// "(t, l) in held"
  std::string visit(BinderId binder, ExprId collection) const {
    std::vector<std::string> names(expressions_.collection_of(collection).key_columns);
    for (std::uint32_t i = 0; i < names.size(); ++i) names[i] = element_name(binder, i);
    const std::string joined = llvm::join(names, ", ");
    return concat(names.size() == 1 ? joined : concat("(", joined, ")"), " in ", text(collection));
  }

 private:
  /// The text of the first `length` expressions of a list.
  struct Piece {
    std::string text;
    std::size_t length;
  };

  std::string leaf(const Expr& node) const {
    switch (node.op) {
      case Op::literal:
        return (is_time_ ? seconds_text(node.literal) : std::nullopt)
            .value_or(literal_text(node.literal));
      case Op::variable:
      case Op::earlier:
        return protocol_.variables[id_at<VariableId>(node.number)].name;
      case Op::element:
        return element_name(id_at<BinderId>(node.number), node.column);
      case Op::collection: {
        const Collection& collection = expressions_[id_at<CollectionId>(node.number)];
        return collection.part ? part_text(expressions_[*collection.part]) : collection.name;
      }
      default:
        return part_text(expressions_[id_at<PartId>(node.number)]);
    }
  }

  std::string element_name(BinderId binder, std::uint32_t column) const {
    const auto written = protocol_.binders.find(binder);
    if (written != protocol_.binders.end() && column < written->second.names.size())
      return written->second.names[column];
    return concat("x", index(binder), "_", column + 1);
  }

  std::string call(std::string_view function, llvm::ArrayRef<ExprId> arguments) const {
    return concat(function, "(",
                  llvm::join(texts_of(arguments, [&](ExprId each) { return text(each); }), ", "),
                  ")");
  }

  std::string infix(Op op, llvm::ArrayRef<ExprId> operands, Tightness least) const {
    const Expr& first = expressions_[operands.front()];
    const Expr& last = expressions_[operands.back()];
    if (op == Op::multiply && first.op == Op::literal && to_value(first.literal) == gt::Value(-1))
      return enclosed(Tightness::product, least, "-" + text(operands.back(), Tightness::atom));
    if (const auto* bits = std::get_if<std::int64_t>(&last.literal);
        op == Op::mask && bits != nullptr && *bits >= 0) {
      return enclosed(Tightness::mask, least,
                      concat(text(operands.front(), Tightness::mask), " & ",
                             llvm::format_hex(static_cast<std::uint64_t>(*bits), 4)));
    }

    const Infix& own = *std::ranges::find(infixes, op, &Infix::op);
    // An `and` inside an `or` gets parentheses too, so that readers need not know their precedence.
    const auto tighter =
        std::max(static_cast<Tightness>(static_cast<int>(own.tightness) + 1), Tightness::negation);
    const ExpressionWriter inner(protocol_, has_times(op, operands));
    std::string joined =
        inner.text(operands.front(), own.tightness >= Tightness::mask ? own.tightness : tighter);
    for (const ExprId operand : operands.drop_front())
      joined += concat(" ", own.text, " ", inner.text(operand, tighter));
    return enclosed(own.tightness, least, joined);
  }

  /// Whether the floats among the operands are best shown as durations.
  bool has_times(Op op, llvm::ArrayRef<ExprId> operands) const {
    const auto reads_now = [&](ExprId id) {
      return expressions_.has_leaf(id, [](const Expr& each) { return each.op == Op::now; });
    };
    if (op == Op::multiply) return is_time_ && llvm::none_of(operands, reads_now);
    if (op == Op::add || op == Op::subtract) return is_time_ || llvm::any_of(operands, reads_now);
    return is_comparison(op) && llvm::any_of(operands, reads_now);
  }

  std::string membership(const Expr& contains, std::string_view words, Tightness least) const {
    return enclosed(
        Tightness::comparison, least,
        concat(tuple(llvm::ArrayRef<ExprId>(contains.operands).drop_front(), Tightness::mask), " ",
               words, " ", text(contains.operands.front())));
  }

  bool is_universal(const Expr& node) const {
    if (node.op != Op::exists) return false;
    const auto written = protocol_.binders.find(id_at<BinderId>(node.number));
    return written != protocol_.binders.end() && written->second.is_universal;
  }

  /// For an `all`, this is the text of the node's negation.
  std::string quantifier(const Expr& node) const {
    const std::string head = visit(id_at<BinderId>(node.number), node.operands[0]);
    if (is_universal(node))
      return concat("all ", head, " { ", denied(node.operands[1], Tightness::any), " }");
    return concat(node.op == Op::count ? "count " : "any ", head, " { ", text(node.operands[1]),
                  " }");
  }

  std::string negated(ExprId id, Tightness least) const {
    const Expr& node = expressions_[id];
    if (node.op == Op::contains) return membership(node, "not in", least);
    if (node.op == Op::same) return infix(Op::unequal, node.operands, least);
    if (is_universal(node)) return quantifier(node);
    if (node.op == Op::all) {
      if (const auto piece = equation(node.operands, " != ");
          piece && piece->length == node.operands.size())
        return enclosed(Tightness::comparison, least, piece->text);
    }
    return enclosed(Tightness::negation, least, "not " + text(id, Tightness::atom));
  }

  /// The negation of a condition, with the `not` moved as far inside as it goes.
  std::string denied(ExprId id, Tightness least) const {
    const Expr& node = expressions_[id];
    if (node.op == Op::literal) return id == ExprId::yes ? "false" : "true";
    if (node.op == Op::negation) return text(node.operands.front(), least);
    if (is_comparison(node.op)) return infix(opposite_comparison(node.op), node.operands, least);
    if (node.op != Op::all && node.op != Op::any) return negated(id, least);
    const auto texts =
        texts_of(node.operands, [&](ExprId each) { return denied(each, Tightness::negation); });
    return node.op == Op::all ? enclosed(Tightness::any, least, llvm::join(texts, " or "))
                              : enclosed(Tightness::all, least, llvm::join(texts, " and "));
  }

  /// The one equation that the first conjuncts come from, if they compare a tuple from a collection
  /// or a key without a type.
  std::optional<Piece> equation(llvm::ArrayRef<ExprId> conjuncts, std::string_view sign) const {
    std::array<llvm::SmallVector<ExprId>, 2> sides;
    const Expr& first = expressions_[conjuncts.front()];
    const EventPart* tested =
        key_test(first.op == Op::negation ? first.operands.front() : conjuncts.front());
    for (const ExprId id :
         conjuncts.drop_front(tested != nullptr ? 1 : 0).take_front(max_key_size)) {
      if (expressions_[id].op != Op::equal) break;
      sides[0].push_back(expressions_[id].operands[0]);
      sides[1].push_back(expressions_[id].operands[1]);
    }
    if (sides[0].empty()) return std::nullopt;
    if (tested != nullptr && !reads_field(sides[0].front(), tested->name)) return std::nullopt;
    const std::size_t length =
        tested != nullptr ? 1 : std::max(whole_length(sides[0]), whole_length(sides[1]));
    if (tested == nullptr && length == 1) return std::nullopt;
    return Piece{
        concat(tuple(llvm::ArrayRef<ExprId>(sides[0]).take_front(length), Tightness::mask), sign,
               tuple(llvm::ArrayRef<ExprId>(sides[1]).take_front(length), Tightness::mask)),
        tested != nullptr ? 2 : length};
  }

  /// The part, if the expression tests whether a key without a type is an int.
  const EventPart* key_test(ExprId id) const {
    if (expressions_[id].op != Op::part) return nullptr;
    const EventPart& part = expressions_[id_at<PartId>(expressions_[id].number)];
    return part.kind == EventPart::Kind::has_integer ? &part : nullptr;
  }

  bool reads_field(ExprId id, const std::string& name) const {
    const Expr& node = expressions_[id];
    return node.op == Op::part && expressions_[id_at<PartId>(node.number)].name == name;
  }

  bool is_get(const Expr& choice) const {
    if (choice.op != Op::choose) return false;
    const Expr& test = expressions_[choice.operands[0]];
    const Expr& found = expressions_[choice.operands[1]];
    return test.op == Op::contains && found.op == Op::entry && test.operands == found.operands;
  }

  /// The Op::entry, Op::first or Op::last that the expression is, or that its `get` gives. Else
  /// null.
  const Expr* access(ExprId id) const {
    const Expr& node = expressions_[is_get(expressions_[id]) ? expressions_[id].operands[1] : id];
    return node.op == Op::entry || node.op == Op::first || node.op == Op::last ? &node : nullptr;
  }

  /// The first column that an access can read, and how many it can.
  std::pair<std::uint32_t, std::size_t> readable_columns(const Expr& read) const {
    const Collection& collection = expressions_.collection_of(read.operands.front());
    const std::uint32_t first = read.op == Op::entry ? collection.key_columns : 0;
    return {first, collection.columns.size() - first};
  }

  /// How many of the first values are the columns of one: of a key without a type, or of a tuple
  /// that is read from a collection. It is 1 if there is no such value.
  std::size_t whole_length(llvm::ArrayRef<ExprId> values) const {
    if (const EventPart* key = key_test(values.front()))
      return values.size() >= 3 && reads_field(values[1], key->name) &&
                     reads_field(values[2], key->name)
                 ? 3
                 : 1;
    const Expr* read = access(values.front());
    if (read == nullptr) return 1;
    const auto [first, count] = readable_columns(*read);
    if (count > values.size()) return 1;
    for (std::size_t i = 0; i < count; ++i) {
      const Expr* other = access(values[i]);
      if (other == nullptr || expressions_[values[i]].op != expressions_[values[0]].op ||
          other->operands != read->operands || other->column != first + i)
        return 1;
    }
    return count;
  }

  std::string whole(llvm::ArrayRef<ExprId> columns) const {
    const Expr* read = access(columns.front());
    if (read == nullptr) return text(columns.back());
    const std::string collection = text(read->operands.front());
    if (read->op != Op::entry)
      return concat(read->op == Op::first ? "first(" : "last(", collection, ")");
    const std::string key =
        tuple(llvm::ArrayRef<ExprId>(read->operands).drop_front(), Tightness::any);
    if (expressions_[columns.front()].op != Op::choose) return concat(collection, "[", key, "]");
    llvm::SmallVector<ExprId> otherwise;
    for (const ExprId each : columns) otherwise.push_back(expressions_[each].operands[2]);
    return concat("get(", collection, ", ", key, ", ", tuple(otherwise, Tightness::any), ")");
  }

  /// One column of a row. The language has no form for a lone part of a tuple, so that is `.2`.
  std::string column(ExprId id) const {
    const Expr& read = *access(id);
    if (const std::optional<VariableId> local = branch_variable_of(protocol_, read))
      return protocol_.variables[*local].name;
    const auto [first, count] = readable_columns(read);
    return count == 1 ? whole(id) : concat(whole(id), ".", read.column - first + 1);
  }

  const Protocol& protocol_;
  const Expressions& expressions_ = protocol_.expressions;
  /// Whether the expression is a number of seconds.
  bool is_time_;
};

}  // namespace

Op infix_op(std::string_view text) { return std::ranges::find(infixes, text, &Infix::text)->op; }

std::string to_text(const Protocol& protocol, ExprId id) {
  return ExpressionWriter(protocol).text(id);
}

std::string conjunction_text(const Protocol& protocol, llvm::ArrayRef<ExprId> conjuncts) {
  return ExpressionWriter(protocol).conjunction(conjuncts, Tightness::any);
}

std::string tuple_text(const Protocol& protocol, llvm::ArrayRef<ExprId> values) {
  return ExpressionWriter(protocol).tuple(values, Tightness::any);
}

std::string visit_text(const Protocol& protocol, BinderId binder, ExprId collection) {
  return ExpressionWriter(protocol).visit(binder, collection);
}

std::string duration_text(const Protocol& protocol, ExprId seconds) {
  return ExpressionWriter(protocol, /*is_time=*/true).text(seconds);
}

}  // namespace gtc
