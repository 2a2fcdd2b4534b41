#include "compiler/data/evidence.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "compiler/data/keyed_branches.h"
#include "compiler/model/actions/collection_plan.h"
#include "compiler/model/expression_text.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Follows the evaluation of an expression, and notes a *fact* for each read of a collection.
class EvidenceCollector {
 public:
  EvidenceCollector(const Protocol& protocol, Evaluator& evaluator, const CollectionPlan* plan)
      : protocol_(protocol), evaluator_(evaluator), plan_(plan) {}

  void visit(ExprId id) {
    const Expr& node = expressions_[id];
    if (node.op == Op::literal || node.op == Op::element) return;
    if (node.operands.empty()) {
      scalars_.insert(id);
    } else if (node.op == Op::all || node.op == Op::any) {
      visit_junction(node);
    } else if (node.op == Op::choose) {
      visit_choice(node);
    } else if (expressions_[node.operands.front()].op == Op::collection) {
      visit_read(id);
    } else {
      for (const ExprId operand : node.operands) visit(operand);
    }
  }

  const std::set<ExprId>& scalars() const { return scalars_; }
  const std::vector<std::string>& facts() const { return facts_; }

 private:
  static constexpr std::size_t most_facts = 12;
  static constexpr std::size_t most_differences = 3;

  void note(std::string fact) {
    if (facts_.size() < most_facts && !llvm::is_contained(facts_, fact))
      facts_.push_back(std::move(fact));
  }

  /// If one operand settles the result, the others do not matter.
  void visit_junction(const Expr& junction) {
    const auto* settling = llvm::find_if(junction.operands, [&](ExprId operand) {
      return evaluator_.holds(operand) == (junction.op == Op::any);
    });
    if (settling != junction.operands.end() && !evaluator_.overflowed()) {
      visit(*settling);
      return;
    }
    for (const ExprId operand : junction.operands) visit(operand);
  }

  /// Of a `get` that finds its key, the entry says enough.
  void visit_choice(const Expr& choice) {
    const bool holds = evaluator_.holds(choice.operands[0]);
    if (!holds || expressions_[choice.operands[0]].op != Op::contains) visit(choice.operands[0]);
    visit(choice.operands[holds ? 1 : 2]);
  }

  void visit_read(ExprId id) {
    const Expr& read = expressions_[id];
    const ExprId collection = read.operands.front();
    if (const std::optional<VariableId> local = branch_variable_of(protocol_, read)) {
      note(concat(protocol_.variables[*local].name, " = ", value_text(id)));
    } else if (read.op == Op::contains || read.op == Op::entry) {
      visit_search(read);
    } else if (read.op == Op::exists || read.op == Op::count) {
      visit_quantifier(id);
    } else if (read.op == Op::same) {
      visit_difference(collection, read.operands.back());
    } else if (const GrowingRows& rows = evaluator_.rows(collection);
               read.op == Op::size || rows.empty()) {
      note(size_text(collection));
    } else {
      note(concat(read.op == Op::first ? "first(" : "last(", name(collection), ") = ",
                  element_text(collection, read.op == Op::first ? rows.first() : rows.last())));
    }
  }

  /// The fact spells out the key, so a field or a variable that is part of it needs no other.
  void visit_search(const Expr& search) {
    const ExprId collection = search.operands.front();
    std::vector<std::string> texts;
    KeyCells key;
    for (const ExprId column : llvm::drop_begin(search.operands)) {
      if (!expressions_[column].operands.empty()) visit(column);
      texts.push_back(value_text(column));
      key.push_back(to_cell(evaluator_.value(column), expressions_[column].type));
    }
    const GrowingRows& rows = evaluator_.rows(collection);
    const Row row = rows.find(key);
    if (row == 0 || search.op == Op::contains) {
      note(concat(describe_tuple(texts), row == 0 ? " is not in " : " is in ", name(collection)));
    } else {
      note(concat(name(collection), "[", describe_tuple(texts),
                  "] = ", describe_mapped(expressions_.collection_of(collection), rows[row])));
    }
  }

  void visit_quantifier(ExprId id) {
    const Expr& quantifier = expressions_[id];
    const ExprId collection = quantifier.operands.front();
    const ExprId condition = quantifier.operands.back();
    const auto binder = id_at<BinderId>(quantifier.number);
    const auto written = protocol_.binders.find(binder);
    const bool is_universal = written != protocol_.binders.end() && written->second.is_universal;
    const GrowingRows& rows = evaluator_.rows(collection);
    if (const Row row = quantifier.op == Op::exists ? witness(id) : 0; row != 0) {
      note(concat(is_universal ? "it fails for " : "it holds for ", element_text(collection, row),
                  " in ", name(collection)));
      evaluator_.bind(binder, rows, row);
      visit(condition);
      return;
    }
    visit_unbound(condition);
    if (rows.empty()) {
      note(size_text(collection));
    } else if (quantifier.op == Op::count) {
      note(concat("the count in ", name(collection), " is ", value_text(id)));
    } else {
      note(concat("it holds for ", is_universal ? "every" : "no", " element of ", name(collection),
                  " (size ", with_commas(rows.size()), ")"));
    }
  }

  /// A row that meets an Op::exists, or 0. If the collection is small, it is the least such.
  Row witness(ExprId id) {
    const Expr& exists = expressions_[id];
    const auto binder = id_at<BinderId>(exists.number);
    const ExprId collection = exists.operands.front();
    const ExprId condition = exists.operands.back();
    const GrowingRows& rows = evaluator_.rows(collection);
    if (!evaluator_.holds(id)) return 0;
    if (is_within(Reach::bounded, rows)) {
      const std::vector<Row> all = evaluator_.select(binder, collection, condition);
      return all.empty() ? 0 : all.front();
    }
    Row found = 0;
    const auto meets = [&](Row row) {
      Evaluator bound = evaluator_;
      bound.bind(binder, rows, row);
      if (bound.holds(condition)) found = row;
      return found != 0;
    };
    if (const IndexSearch* search =
            plan_ != nullptr ? plan_->search(binder, collection, condition) : nullptr) {
      KeyCells values(search->fixed.back().first + 1);
      for (const auto& [column, fixed] : search->fixed)
        values[column] = to_cell(evaluator_.value(fixed), expressions_[fixed].type);
      rows.any_of(search->index, values, meets);
    } else {
      rows.any_of(meets);
    }
    return found;
  }

  /// Visits those parts of a quantifier's condition that are the same for every element.
  void visit_unbound(ExprId id) {
    const Expr& node = expressions_[id];
    if (node.op == Op::collection) return;
    if (!expressions_.has_leaf(id, [](const Expr& leaf) { return leaf.op == Op::element; })) {
      visit(id);
      return;
    }
    for (const ExprId operand : node.operands) visit_unbound(operand);
  }

  void visit_difference(ExprId first, ExprId second) {
    const std::size_t known = facts_.size();
    if (expressions_.collection_of(first).kind == Collection::Kind::list) {
      note_first_difference(first, second);
    } else {
      note_surplus(first, second);
      note_surplus(second, first);
    }
    if (facts_.size() > known) return;
    note(size_text(first));
    note(size_text(second));
  }

  /// Notes some elements of the set or map `own` that `other` lacks, or maps to other values.
  void note_surplus(ExprId own, ExprId other) {
    const Collection& type = expressions_.collection_of(own);
    const GrowingRows& rows = evaluator_.rows(own);
    const GrowingRows& others = evaluator_.rows(other);
    std::vector<Row> surplus;
    for_each_within(Reach::bounded, rows, [&](Row row) {
      const Row match = others.find(rows[row]);
      if (match == 0 || !are_equal(rows, row, others, match)) surplus.push_back(row);
    });
    const bool has_more = surplus.size() > most_differences;
    keep_first(most_differences, rows, surplus);
    std::vector<std::string> missing;
    for (const Row row : surplus) {
      if (others.contains(rows[row])) {
        note(concat(name(own), "[", element_text(own, row),
                    "] = ", describe_mapped(type, rows[row])));
      } else {
        missing.push_back(element_text(own, row));
      }
    }
    if (missing.empty()) return;
    if (has_more) missing.emplace_back("others");
    note(concat(listed(missing, "and"), missing.size() == 1 ? " is in " : " are in ", name(own),
                " and not in ", name(other)));
  }

  void note_first_difference(ExprId first, ExprId second) {
    const auto rows_of = [&](ExprId list) {
      std::vector<Row> rows;
      for_each_within(Reach::bounded, evaluator_.rows(list), [&](Row row) { rows.push_back(row); });
      return rows;
    };
    const std::vector<Row> firsts = rows_of(first);
    const std::vector<Row> seconds = rows_of(second);
    const auto [a, b] = std::ranges::mismatch(firsts, seconds, [&](Row one, Row two) {
      return are_equal(evaluator_.rows(first), one, evaluator_.rows(second), two);
    });
    if (a == firsts.end() || b == seconds.end()) return;
    note(concat("element ", a - firsts.begin() + 1, " is ", element_text(first, *a), " in ",
                name(first), " and ", element_text(second, *b), " in ", name(second)));
  }

  static bool are_equal(const GrowingRows& rows, Row row, const GrowingRows& others, Row other) {
    for (std::uint32_t column = 0; column < rows.shape().width(); ++column) {
      if (!agree_in(rows.shape(), column, rows[row], others[other])) return false;
    }
    return true;
  }

  std::string name(ExprId collection) const { return to_text(protocol_, collection); }
  std::string value_text(ExprId id) {
    return describe_value(evaluator_.value(id), expressions_[id].type);
  }
  std::string element_text(ExprId collection, Row row) {
    return describe_element(expressions_.collection_of(collection),
                            evaluator_.rows(collection)[row]);
  }
  std::string size_text(ExprId collection) {
    const std::size_t size = evaluator_.rows(collection).size();
    return concat(name(collection), size == 0 ? " is empty" : " has " + counted(size, "element"));
  }

  const Protocol& protocol_;
  const Expressions& expressions_ = protocol_.expressions;
  Evaluator& evaluator_;
  const CollectionPlan* plan_;
  std::set<ExprId> scalars_;
  std::vector<std::string> facts_;
};

}  // namespace

std::string describe_evidence(const Protocol& protocol, ExprId id, Evaluator& evaluator,
                              const Valuation& values, llvm::ArrayRef<gt::Value> parts) {
  const Expressions& expressions = protocol.expressions;
  if (!expressions.has_leaf(id, [](const Expr& leaf) { return leaf.op == Op::collection; }))
    return describe_values(protocol, expressions.leaves(id), values, parts);
  EvidenceCollector collector(protocol, evaluator, values.plan);
  collector.visit(id);
  std::vector<std::string> texts = collector.facts();
  if (std::string scalars = describe_values(protocol, collector.scalars(), values, parts);
      !scalars.empty())
    texts.insert(texts.begin(), std::move(scalars));
  return llvm::join(texts, ", ");
}

}  // namespace gtc
