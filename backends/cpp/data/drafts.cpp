#include "backends/cpp/data/drafts.h"

#include <algorithm>

#include "backends/cpp/literals.h"
#include "compiler/model/expression_text.h"
#include "compiler/support/text.h"

namespace gtc::cpp {
namespace {

class DraftCounter {
 public:
  explicit DraftCounter(const DataCode& code) : code_(code), expressions_(code.expressions()) {}

  /// Counts updates that may each be made `times` times. A count above `many` is not exact.
  void count(llvm::ArrayRef<Update> updates, std::size_t times) {
    constexpr std::size_t many = 2 * max_capacity;
    for (std::size_t i = 0; i < updates.size(); i += 1 + updates[i].body_size) {
      const Update& update = updates[i];
      if (update.kind != Update::Kind::loop) {
        count(update, times);
        continue;
      }
      const std::size_t rows =
          expressions_[update.collection].reads_event ? many : capacity_of(update.collection);
      count(updates.slice(i + 1, update.body_size), std::clamp<std::size_t>(times * rows, 2, many));
    }
  }

  std::map<ExprId, DraftSize> sizes() const {
    std::map<ExprId, DraftSize> all;
    for (const auto& [collection, counted] : counts_) {
      const std::size_t capacity = capacity_of(collection);
      all[collection] = {counted.name, std::min(counted.adds, capacity + counted.plain_adds),
                         std::min(counted.removals, capacity), counted.single != nullptr};
    }
    return all;
  }

 private:
  struct Count {
    std::string name;
    /// The first update, for as long as the draft is single.
    const Update* single;
    std::size_t adds = 0;
    /// The adds that are outside loops.
    std::size_t plain_adds = 0;
    std::size_t removals = 0;
  };

  std::size_t capacity_of(ExprId collection) const {
    return code_.capacity_of(expressions_.collection_id(collection));
  }

  void count(const Update& update, std::size_t times) {
    const Collection::Kind kind = expressions_.collection_of(update.collection).kind;
    const auto [entry, is_new] =
        counts_.insert({update.collection, {concat("draft_", counts_.size()), &update}});
    Count& own = entry->second;
    const bool has_same_key = own.single != nullptr && kind != Collection::Kind::list &&
                              !update.values.empty() &&
                              key_of(expressions_, update) == key_of(expressions_, *own.single);
    if (times > 1 || !(is_new || has_same_key)) own.single = nullptr;
    const bool adds = update.kind == Update::Kind::add;
    if (adds) own.adds += times;
    if (adds && times == 1) ++own.plain_adds;
    if (adds ? kind == Collection::Kind::map : update.kind != Update::Kind::clear)
      own.removals += times;
  }

  const DataCode& code_;
  const Expressions& expressions_;
  std::map<ExprId, Count> counts_;
};

}  // namespace

std::map<ExprId, DraftSize> draft_sizes(const DataCode& code, const Action& action) {
  DraftCounter counter(code);
  counter.count(action.updates, 1);
  return counter.sizes();
}

std::pair<ExprId, ExprId> split_condition(Expressions& expressions, const Update& update) {
  const llvm::SmallVector<ExprId> conjuncts = expressions.conjuncts(update.condition);
  const auto is_own = [&](const Expr& leaf) {
    return update.kind == Update::Kind::loop && leaf.op == Op::element &&
           leaf.number == index(update.binder);
  };
  const llvm::ArrayRef<ExprId> once = llvm::ArrayRef(conjuncts).take_until(
      [&](ExprId each) { return expressions.has_leaf(each, is_own); });
  return {expressions.all(once),
          expressions.all(llvm::ArrayRef(conjuncts).drop_front(once.size()))};
}

std::string action_comment(const Protocol& protocol, ActionId action) {
  // What the lowering of keys has added is not printed.
  const std::string text = to_text(protocol, action);
  return text.empty() ? "A test of the branches of an `each`." : comment(text);
}

}  // namespace gtc::cpp
