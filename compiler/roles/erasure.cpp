// `erase_unseen`, which view_type.h declares.
#include <llvm/ADT/STLExtras.h>

#include "compiler/model/lowering.h"
#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
#include "compiler/roles/view_type.h"
#include "compiler/roles/visibility.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

class Erasure {
 public:
  Erasure(const Dfa& spec, const IdVector<SymbolId, bool>& seen)
      : spec_(spec),
        seen_(seen),
        in_use_(symbols_in_use(spec)),
        view_(source_of(spec.protocol())),
        expressions_(view_.expressions),
        reached_(reached_terms(view_)) {}

  ViewType run() && {
    for (std::size_t count = 1; std::exchange(count, unknown_.size()) != unknown_.size();) {
      for (const TermId id : view_.terms.ids()) {
        if (reached_[id]) note_unknown(view_.terms[id]);
      }
    }
    for (const TermId id : view_.terms.ids()) {
      if (reached_[id]) refuse_unseen_handler(view_.terms[id]);
    }
    for (const TermId id : view_.terms.ids()) {
      if (reached_[id]) erase_in(view_.terms[id]);
    }
    const IdVector<TermId, bool> is_active = active_terms(view_);
    for (const TermId id : view_.terms.ids()) {
      Term& term = view_.terms[id];
      const bool repeats = term.kind == Term::Kind::each || term.kind == Term::Kind::star;
      if (repeats && !is_active[id]) term = {Term::Kind::end, term.span};
    }
    erase_constraints();
    view_.invariants = {};
    view_.assertions = {};
    view_.trace_assertions = {};
    std::vector<TimerId> foreign;
    for (const TimerId id : view_.timers.ids()) {
      if (!is_own(view_.timers[id])) foreign.push_back(id);
    }
    drop_timers(view_, foreign);
    return {std::make_shared<const Protocol>(std::move(view_)), is_exact_};
  }

 private:
  bool is_seen(MessageId id) const {
    llvm::SmallVector<SymbolId, 1> symbols = spec_.alphabet().symbols_of[id];
    llvm::erase_if(symbols, [&](SymbolId each) { return !in_use_[each]; });
    const auto unseen = llvm::find_if(symbols, [&](SymbolId each) { return !seen_[each]; });
    if (unseen == symbols.end()) return true;
    if (llvm::any_of(symbols, [&](SymbolId each) { return seen_[each]; }))
      throw Failure(Code::unsupported,
                    concat("the role sees only some of the events of ", view_.messages[id].name),
                    {{view_.messages[id].span}}, "give it a sender and a receiver");
    return false;
  }
  bool is_unseen(const Term& term) const {
    return term.kind == Term::Kind::message && !is_seen(term.message);
  }

  bool reads_unknown(ExprId id) const {
    return llvm::any_of(expressions_.leaves(id),
                        [&](ExprId leaf) { return unknown_.contains(leaf); });
  }

  bool is_own(const Timer& timer) const {
    return !timer.timeout && sees_events_of(spec_, timer, in_use_, seen_) &&
           !reads_unknown(timer.computed_duration.value_or(ExprId::yes)) &&
           llvm::none_of(llvm::concat<const MessageId>(timer.starts, timer.answers),
                         [&](MessageId id) { return reads_unknown(where_of(view_, id)); });
  }

  /// The updates of one action are known or unknown together, since one may lie in another's loop.
  void note_unknown(const Term& term) {
    const Action& action = expressions_[term.action];
    for (const auto [variable, value] : action.assignments) {
      if (is_unseen(term) || reads_unknown(value)) unknown_.insert(view_.expression_of(variable));
    }
    if (!is_unseen(term) && !has_unknown(action.updates)) return;
    for (const Update& each : action.updates) {
      if (each.kind != Update::Kind::loop) unknown_.insert(each.collection);
    }
  }

  bool has_unknown(const Updates& updates) const {
    const auto is_unknown = [&](ExprId id) { return reads_unknown(id); };
    return llvm::any_of(updates, [&](const Update& each) {
      return is_unknown(each.collection) || is_unknown(each.condition) ||
             llvm::any_of(each.values, is_unknown);
    });
  }

  /// Without that message, the handler would not end what it catches.
  void refuse_unseen_handler(const Term& term) const {
    if (term.kind != Term::Kind::catching) return;
    const IdVector<TermId, bool> in_handler = reached_terms(view_, {term.operands.back()});
    for (const TermId id : view_.terms.ids()) {
      if (in_handler[id] && is_unseen(view_.terms[id]))
        throw Failure(Code::unsupported,
                      "with keys or collections, a role must see all the messages of a `catch`",
                      {{view_.terms[id].span}}, "send this one to the role too");
    }
  }

  void erase_in(Term& term) {
    const Action& action = expressions_[term.action];
    if (is_unseen(term)) {
      const auto is_state = [](const Expr& leaf) { return !leaf.reads_event; };
      is_exact_ &= !view_.messages[term.message].timer &&
                   !expressions_.has_leaf(expressions_.condition(term.action), is_state);
      term = {Term::Kind::end, term.span};
      return;
    }
    llvm::SmallVector<ExprId> conjuncts =
        expressions_.conjuncts(expressions_.condition(term.action));
    is_exact_ &= llvm::none_of(conjuncts, [&](ExprId each) { return reads_unknown(each); });
    llvm::erase_if(conjuncts, [&](ExprId each) { return reads_unknown(each); });
    Assignments assignments = action.assignments;
    std::erase_if(assignments, [&](const Assignment& each) {
      return unknown_.contains(view_.expression_of(each.variable));
    });
    term.action = expressions_.action(expressions_.all(conjuncts), std::move(assignments),
                                      has_unknown(action.updates) ? Updates() : action.updates);
  }

  void erase_constraints() {
    IdVector<ConstraintId, Constraint> kept;
    for (const Constraint& each : view_.constraints) {
      const bool is_followed = is_seen(each.subject) &&
                               llvm::all_of(llvm::concat<const MessageId>(each.awaited, each.since),
                                            [&](MessageId id) { return is_seen(id); });
      if (is_followed) kept.add(each);
      is_exact_ &= is_followed;
    }
    view_.constraints = std::move(kept);
  }

  const Dfa& spec_;
  const IdVector<SymbolId, bool>& seen_;
  IdVector<SymbolId, bool> in_use_;
  Protocol view_;
  Expressions& expressions_;
  IdVector<TermId, bool> reached_;
  /// The variables and collections, as leaves, that the role cannot keep up to date.
  std::set<ExprId> unknown_;
  bool is_exact_ = true;
};

}  // namespace

ViewType erase_unseen(const Dfa& spec, const IdVector<SymbolId, bool>& seen) {
  return Erasure(spec, seen).run();
}

}  // namespace gtc
