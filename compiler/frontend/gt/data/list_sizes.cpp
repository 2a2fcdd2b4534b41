#include "compiler/frontend/gt/data/list_sizes.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>
#include <utility>

namespace gtc::gt_frontend {
namespace {

bool is_pop(const Update& update) {
  return update.kind == Update::Kind::pop_first || update.kind == Update::Kind::pop_last;
}

/// Follows the size of one list through an action's updates.
class SizeTracker {
 public:
  SizeTracker(ExprId list, Expressions& expressions, Definedness& definedness)
      : list_(list), expressions_(expressions), definedness_(definedness), base_(first_size_) {}

  /// Takes one update that is not a loop. Returns false if it is a pop that cannot be decided.
  bool take(const Update& update) {
    if (update.collection != list_) return true;
    if (is_pop(update)) return pop();
    if (update.kind == Update::Kind::add) {
      ++offset_;
      ++least_;
    } else if (update.kind == Update::Kind::clear) {
      base_ = number(0);
      is_known_ = true;
      offset_ = least_ = 0;
    } else if (is_untouched_) {
      std::vector operands{list_};
      llvm::append_range(operands, update.values);
      base_ = expressions_.make(
          Op::choose, {expressions_.make(Op::contains, operands),
                       expressions_.make(Op::subtract, {first_size_, number(1)}), first_size_});
    } else {
      is_known_ = false;
      least_ = std::max<std::int64_t>(least_ - 1, 0);
    }
    is_untouched_ = false;
    return true;
  }

  /// What one pass through a loop does to the list. It is regular if it only adds and pops, and
  /// does so outside inner loops.
  struct Pass {
    std::int64_t adds = 0;
    std::int64_t pops = 0;
    bool is_regular = true;
  };

  Pass pass_through(llvm::ArrayRef<Update> body) const {
    Pass pass;
    std::size_t inner_end = 0;
    for (std::size_t i = 0; i < body.size(); ++i) {
      if (body[i].kind == Update::Kind::loop)
        inner_end = std::max(inner_end, i + 1 + body[i].body_size);
      if (body[i].kind == Update::Kind::loop || body[i].collection != list_) continue;
      pass.adds += body[i].kind == Update::Kind::add ? 1 : 0;
      pass.pops += is_pop(body[i]) ? 1 : 0;
      pass.is_regular &= i >= inner_end && (body[i].kind == Update::Kind::add || is_pop(body[i]));
    }
    return pass;
  }

  /// Takes a loop and its body. Returns false if it has a pop that cannot be decided.
  bool take_loop(const Update& loop, llvm::ArrayRef<Update> body) {
    const auto [adds, pops, is_regular] = pass_through(body);
    if (is_regular && adds + pops == 0) return true;
    const bool visits_own = std::exchange(is_untouched_, false) && loop.collection == list_;
    if (!is_regular || pops > 0) least_ = 0;
    if (!is_regular || (adds > 0 && pops > 0)) is_known_ = false;
    if (!is_known_) return pops == 0;

    ExprId total =
        loop.condition == ExprId::yes
            ? expressions_.make(Op::size, {loop.collection})
            : expressions_.quantified(Op::count, loop.binder, loop.collection, loop.condition);
    if (adds + pops > 1) total = expressions_.make(Op::multiply, {number(adds + pops), total});
    if (pops > (visits_own ? 1 : 0)) {
      const ExprId size =
          offset_ == 0 ? base_ : expressions_.make(Op::add, {base_, number(offset_)});
      definedness_.require(expressions_.make(Op::at_least, {size, total}));
    }
    base_ = adds > 0 && base_ == number(0)
                ? total
                : expressions_.make(adds > 0 ? Op::add : Op::subtract, {base_, total});
    return true;
  }

 private:
  ExprId number(std::int64_t value) { return expressions_.literal(value); }

  bool pop() {
    is_untouched_ = false;
    if (least_ > 0) {
      --least_;
    } else if (!is_known_) {
      return false;
    } else if (base_ == first_size_ && offset_ == 0) {
      definedness_.require_nonempty(list_);
    } else {
      definedness_.require(expressions_.make(Op::greater, {base_, number(-offset_)}));
    }
    --offset_;
    return true;
  }

  ExprId list_;
  Expressions& expressions_;
  Definedness& definedness_;
  ExprId first_size_ = expressions_.make(Op::size, {list_});
  /// The size is `base_ + offset_`, if it is known. In any case it is at least `least_`.
  ExprId base_;
  bool is_known_ = true;
  std::int64_t offset_ = 0;
  std::int64_t least_ = 0;
  bool is_untouched_ = true;
};

std::optional<std::size_t> require_size_of(ExprId list, llvm::ArrayRef<Update> updates,
                                           Expressions& expressions, Definedness& definedness) {
  const auto pops_list = [&](const Update& each) {
    return is_pop(each) && each.collection == list;
  };
  SizeTracker tracker(list, expressions, definedness);
  for (std::size_t i = 0; i < updates.size(); i += 1 + updates[i].body_size) {
    const Update& update = updates[i];
    if (update.kind == Update::Kind::loop
            ? tracker.take_loop(update, updates.slice(i + 1, update.body_size))
            : tracker.take(update))
      continue;
    return static_cast<std::size_t>(llvm::find_if(updates.drop_front(i), pops_list) -
                                    updates.begin());
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::size_t> require_sizes(const Updates& updates, Expressions& expressions,
                                         Definedness& definedness) {
  std::set<ExprId> lists;
  for (const Update& update : updates) {
    if (!is_pop(update) || !lists.insert(update.collection).second) continue;
    if (const auto undecided =
            require_size_of(update.collection, updates, expressions, definedness))
      return undecided;
  }
  return std::nullopt;
}

}  // namespace gtc::gt_frontend
