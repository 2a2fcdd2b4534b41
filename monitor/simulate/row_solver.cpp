#include "monitor/simulate/row_solver.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "compiler/data/elements.h"
#include "compiler/model/items.h"
#include "compiler/support/sorted_set.h"
#include "compiler/support/text.h"

namespace gtc::monitor {
namespace {

/// A row of a collection that is written out, and the condition under which it is there.
struct WrittenRow {
  ExprId is_present;
  llvm::SmallVector<ExprId, 2> cells;
};
using WrittenRows = std::vector<WrittenRow>;

/// Turns a condition into one on scalars, in another pool. See Note [Filling in the rows].
class RowFiller {
 public:
  RowFiller(const Expressions& source, Expressions& target, const Valuation& values,
            const Literals& parts, const std::set<PartId>& fixed, std::size_t max_items)
      : source_(source),
        pool_(target),
        values_(values),
        parts_(parts),
        fixed_(fixed),
        max_items_(max_items) {}

  ExprId formula(ExprId condition) {
    std::vector conjuncts{fill(condition)};
    for (const auto& [part, items] : arrays_) {
      if (source_[part].kind == EventPart::Kind::receivers)
        add_rules_of_receivers(items, conjuncts);
    }
    return pool_.all(conjuncts);
  }

  bool has_left_out_rows() const { return has_left_out_rows_; }
  bool has_arrays() const { return !arrays_.empty(); }

  /// The event's parts, given a solution of the formula.
  Literals parts_in(const Literals& solution) const {
    const Values solved = to_values(solution);
    Evaluator evaluator(pool_, {}, solved);
    const auto literal_of = [&](ExprId id) {
      return to_literal(evaluator.value(id), pool_[id].type);
    };
    Literals parts = parts_;
    for (const auto& [part, unknown] : scalars_) parts[index(part)] = literal_of(unknown);
    for (const auto& [part, rows] : arrays_) {
      Literals items;
      for (const WrittenRow& row : rows) {
        if (evaluator.holds(row.is_present)) items.push_back(literal_of(row.cells.front()));
      }
      if (!is_read_as_list(part)) items = sorted_set(std::move(items));
      parts[index(part)] = pack_items(items);
    }
    return parts;
  }

 private:
  bool is_read_as_list(PartId part) const {
    return source_.collections().any([&](CollectionId id) {
      return source_[id].part == part && source_[id].kind == Collection::Kind::list;
    });
  }

  ExprId fill(ExprId id) {
    const Expr& node = source_[id];
    if (node.op == Op::literal) return pool_.literal(node.literal);
    if (!node.reads_event && (bound_.empty() || node.op == Op::variable))
      return pool_.literal(to_literal(Evaluator(source_, values_).value(id), node.type));
    if (node.op == Op::element) return bound_.at(node.number)->cells[node.column];
    if (node.operands.empty()) return scalar(id_at<PartId>(node.number));
    if (node.op == Op::is_next || node.op == Op::is_unlocked) return fill(node.operands.front());
    if (source_[node.operands.front()].op == Op::collection) return read(node);
    if (const std::optional<ExprId> made = compare_packed(node)) return *made;

    llvm::SmallVector<ExprId, 2> operands;
    for (const ExprId operand : node.operands) operands.push_back(fill(operand));
    if (node.op == Op::lookup) {
      return map_choices(operands.front(), [&](ExprId position) {
        return pool_.lookup(source_.table_of(node), position);
      });
    }
    // A test of a branch's state then folds to `false` if no row has that state.
    if (is_comparison(node.op) && pool_[operands.back()].op == Op::literal) {
      return map_choices(operands.front(),
                         [&](ExprId left) { return pool_.make(node.op, {left, operands.back()}); });
    }
    return pool_.make(node.op, operands);
  }

  ExprId map_choices(ExprId id, llvm::function_ref<ExprId(ExprId)> apply) {
    const Expr& node = pool_[id];
    if (node.op != Op::choose) return apply(id);
    return choose(node.operands[0], map_choices(node.operands[1], apply),
                  map_choices(node.operands[2], apply));
  }

  ExprId scalar(PartId part) {
    if (fixed_.contains(part)) return pool_.literal(parts_[index(part)]);
    return scalars_[part] = unknown(concat(index(part)), source_[part].type);
  }

  /// The domain of a symbol compares packed parts with literals.
  std::optional<ExprId> compare_packed(const Expr& node) {
    const Expr& left = source_[node.operands.front()];
    const Expr& right = source_[node.operands.back()];
    if (!is_comparison(node.op) || left.op != Op::part || right.op != Op::literal) return {};
    const auto part = id_at<PartId>(left.number);
    if (!is_packed(source_[part]) || fixed_.contains(part)) return {};
    const FieldType type = item_type(source_, part);
    const ExprId is_equal = are_equal_lists(
        items_of(part, type), known_items(std::get<std::string>(right.literal), type));
    return node.op == Op::equal ? is_equal : pool_.negation(is_equal);
  }

  ExprId read(const Expr& node) {
    const ExprId collection = node.operands.front();
    if (node.op == Op::contains || node.op == Op::entry) return search(node);
    const WrittenRows rows = rows_of(collection);
    if (node.op == Op::same)
      return are_equal(source_.collection_of(collection), rows, rows_of(node.operands.back()));

    std::vector<ExprId> tests;
    for (const WrittenRow& row : rows) {
      const bool is_quantifier = node.op == Op::exists || node.op == Op::count;
      tests.push_back(is_quantifier ? meets(node, row) : row.is_present);
    }
    if (node.op == Op::exists) return pool_.any(tests);
    if (node.op == Op::count || node.op == Op::size) return count_of(tests);
    std::vector<ExprId> cells;
    for (const WrittenRow& row : rows) cells.push_back(row.cells[node.column]);
    if (node.op == Op::last) {
      std::ranges::reverse(tests);
      std::ranges::reverse(cells);
    }
    return first_of(tests, cells, node.type);
  }

  ExprId meets(const Expr& quantifier, const WrittenRow& row) {
    const std::map<std::uint32_t, const WrittenRow*> outer = bound_;
    bound_[quantifier.number] = &row;
    const ExprId test = fill(quantifier.operands.back());
    bound_ = outer;
    return pool_.all({row.is_present, test});
  }

  /// An Op::contains or an Op::entry. A key that is known needs only its own row.
  ExprId search(const Expr& node) {
    const ExprId collection = node.operands.front();
    llvm::SmallVector<ExprId, 2> key;
    llvm::SmallVector<gt::detail::Cell, 2> known;
    for (const ExprId operand : llvm::drop_begin(node.operands)) {
      const Expr& column = pool_[key.emplace_back(fill(operand))];
      if (column.op == Op::literal) known.push_back(to_cell(to_value(column.literal), column.type));
    }
    WrittenRows rows;
    if (known.size() < key.size() || source_[collection].reads_event) {
      rows = rows_of(collection);
    } else if (const Row row = held(collection).find(known); row != 0) {
      rows.push_back(written(collection, row));
    }
    std::vector<ExprId> tests;
    std::vector<ExprId> cells;
    for (const WrittenRow& row : rows) {
      tests.push_back(has_cells(row, key));
      cells.push_back(row.cells[node.column]);
    }
    return node.op == Op::contains ? pool_.any(tests) : first_of(tests, cells, node.type);
  }

  const GrowingRows& held(ExprId collection) const {
    return values_.collections[index(source_.collection_id(collection))];
  }

  WrittenRow written(ExprId collection, Row row) {
    WrittenRow made{ExprId::yes, {}};
    for (std::uint32_t column = 0; const FieldType type : source_.collection_of(collection).columns)
      made.cells.push_back(
          pool_.literal(to_literal(to_value(held(collection)[row][column++], type), type)));
    return made;
  }

  WrittenRows rows_of(ExprId collection) {
    const Collection& own = source_.collection_of(collection);
    WrittenRows rows;
    if (!own.part) {
      has_left_out_rows_ |= !is_within(Reach::bounded, held(collection));
      for_each_within(Reach::bounded, held(collection),
                      [&](Row row) { rows.push_back(written(collection, row)); });
      return rows;
    }
    rows = items_of(*own.part, own.columns.front());
    if (own.kind == Collection::Kind::list) return rows;
    // An item that repeats an earlier one is no further element of a set.
    for (std::size_t i = rows.size(); i-- > 1;) {
      const ExprId repeats = is_among(rows[i].cells, llvm::ArrayRef(rows).take_front(i));
      rows[i].is_present = pool_.all({rows[i].is_present, pool_.negation(repeats)});
    }
    return rows;
  }

  WrittenRows known_items(std::string_view packed, FieldType type) {
    WrittenRows rows;
    for (const gt::Value& item : unpack_items(packed))
      rows.push_back({ExprId::yes, {pool_.literal(to_literal(item, type))}});
    return rows;
  }

  /// An item is present only if those before it are.
  WrittenRows items_of(PartId part, FieldType type) {
    if (fixed_.contains(part)) return known_items(std::get<std::string>(parts_[index(part)]), type);
    const auto [entry, is_new] = arrays_.try_emplace(part);
    const ExprId length = unknown(concat(index(part), " length"), FieldType::integer);
    for (std::size_t i = 0; is_new && i < max_items_; ++i) {
      entry->second.push_back(
          {pool_.make(Op::greater, {length, pool_.literal(static_cast<std::int64_t>(i))}),
           {unknown(concat(index(part), " item ", i), type)}});
    }
    return entry->second;
  }

  /// Receivers have names and are distinct, and `receiver` is the only one or else empty.
  void add_rules_of_receivers(const WrittenRows& names, std::vector<ExprId>& conjuncts) {
    const ExprId empty = pool_.literal(std::string());
    for (std::size_t i = 0; i < names.size(); ++i) {
      const ExprId repeats = is_among(names[i].cells, llvm::ArrayRef(names).take_front(i));
      conjuncts.push_back(pool_.negation(has_cells(names[i], empty)));
      conjuncts.push_back(pool_.negation(pool_.all({names[i].is_present, repeats})));
    }
    const ExprId is_one = pool_.all({names[0].is_present, pool_.negation(names[1].is_present)});
    for (const PartId part : source_.parts()) {
      const bool is_read = scalars_.contains(part) || fixed_.contains(part);
      if (is_read && source_[part].kind == EventPart::Kind::receiver)
        conjuncts.push_back(
            pool_.make(Op::equal, {scalar(part), choose(is_one, names[0].cells[0], empty)}));
    }
  }

  ExprId are_equal(const Collection& type, const WrittenRows& first, const WrittenRows& second) {
    if (type.kind == Collection::Kind::list) return are_equal_lists(first, second);
    std::vector<ExprId> tests;
    for (const auto& [own, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
      for (const WrittenRow& row : *own)
        tests.push_back(pool_.any({pool_.negation(row.is_present), is_among(row.cells, *other)}));
    }
    return pool_.all(tests);
  }

  ExprId are_equal_lists(const WrittenRows& first, const WrittenRows& second) {
    if (first.size() < second.size()) return are_equal_lists(second, first);
    std::vector<ExprId> tests;
    for (std::size_t i = 0; i < first.size(); ++i) {
      const ExprId is_absent = pool_.negation(first[i].is_present);
      tests.push_back(i < second.size() ? choose(second[i].is_present,
                                                 has_cells(first[i], second[i].cells), is_absent)
                                        : is_absent);
    }
    return pool_.all(tests);
  }

  /// Whether the row is present, and starts with these cells.
  ExprId has_cells(const WrittenRow& row, llvm::ArrayRef<ExprId> cells) {
    llvm::SmallVector<ExprId> tests{row.is_present};
    for (std::size_t i = 0; i < cells.size(); ++i)
      tests.push_back(pool_.make(Op::equal, {cells[i], row.cells[i]}));
    return pool_.all(tests);
  }

  ExprId is_among(llvm::ArrayRef<ExprId> cells, llvm::ArrayRef<WrittenRow> rows) {
    std::vector<ExprId> tests;
    for (const WrittenRow& row : rows) tests.push_back(has_cells(row, cells));
    return pool_.any(tests);
  }

  // These two make balanced trees, since the depth of an expression is limited.

  /// The value that goes with the first test that holds, or zero.
  ExprId first_of(llvm::ArrayRef<ExprId> tests, llvm::ArrayRef<ExprId> values, FieldType type) {
    if (tests.empty()) return pool_.literal(zero_of(type));
    if (tests.size() == 1) return choose(tests[0], values[0], pool_.literal(zero_of(type)));
    const std::size_t half = tests.size() / 2;
    return choose(pool_.any(tests.take_front(half)),
                  first_of(tests.take_front(half), values.take_front(half), type),
                  first_of(tests.drop_front(half), values.drop_front(half), type));
  }

  ExprId count_of(llvm::ArrayRef<ExprId> tests) {
    if (tests.size() < 2) {
      return choose(pool_.any(tests), pool_.literal(std::int64_t{1}),
                    pool_.literal(std::int64_t{0}));
    }
    const std::size_t half = tests.size() / 2;
    return pool_.make(Op::add,
                      {count_of(tests.take_front(half)), count_of(tests.drop_front(half))});
  }

  ExprId choose(ExprId test, ExprId a, ExprId b) { return pool_.make(Op::choose, {test, a, b}); }
  ExprId unknown(std::string name, FieldType type) {
    return pool_.part({EventPart::Kind::field, std::move(name), type});
  }

  const Expressions& source_;
  Expressions& pool_;
  const Valuation& values_;
  const Literals& parts_;
  const std::set<PartId>& fixed_;
  std::size_t max_items_;

  /// The row of each binder, by its number.
  std::map<std::uint32_t, const WrittenRow*> bound_;
  /// The unknowns that stand for parts of the event.
  std::map<PartId, ExprId> scalars_;
  std::map<PartId, WrittenRows> arrays_;
  bool has_left_out_rows_ = false;
};

}  // namespace

struct RowSolver::Scratch {
  explicit Scratch(const Budget& budget) : solver(protocol, budget) {}

  Protocol protocol = {};
  Solver solver;
  std::size_t uses = 0;
};

RowSolver::RowSolver(const Protocol& protocol, Budget budget)
    : protocol_(protocol), budget_(std::move(budget)) {}

RowSolver::~RowSolver() = default;

RowSolver::Answer RowSolver::solve(ExprId condition, const Valuation& values, const Literals& parts,
                                   const std::set<PartId>& fixed) {
  constexpr std::size_t few_items = 4;
  constexpr std::size_t many_items = 24;
  const Expressions& expressions = protocol_.expressions;
  Answer answer = solve_with(few_items, condition, values, parts, fixed);
  const auto is_array = [](const Expr& leaf) {
    return leaf.op == Op::collection && leaf.reads_event;
  };
  if (answer.gave_up && expressions.has_leaf(condition, is_array))
    answer = solve_with(many_items, condition, values, parts, fixed);
  return answer;
}

RowSolver::Answer RowSolver::solve_with(std::size_t max_items, ExprId condition,
                                        const Valuation& values, const Literals& parts,
                                        const std::set<PartId>& fixed) try {
  constexpr std::size_t most_uses = 200;
  if (!scratch_ || ++scratch_->uses > most_uses) scratch_ = std::make_unique<Scratch>(budget_);
  RowFiller filler(protocol_.expressions, scratch_->protocol.expressions, values, parts, fixed,
                   max_items);
  const ExprId formula = filler.formula(condition);
  scratch_->solver.renew();
  if (const std::optional<Solution> solution =
          formula == ExprId::no ? std::nullopt : scratch_->solver.solve(formula))
    return {filler.parts_in(solution->parts)};
  return {.gave_up = filler.has_left_out_rows() || filler.has_arrays()};
} catch (const Undecided&) {
  return {.gave_up = true};
} catch (const TooLarge&) {
  scratch_.reset();
  return {.gave_up = true};
}

}  // namespace gtc::monitor
