#include "compiler/roles/erasure.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/model/lowering.h"
#include "compiler/model/matching.h"
#include "compiler/model/structure.h"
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
        expressions_(view_.expressions) {}

  ViewType run() && {
    const IdVector<TermId, bool> reached = reached_terms(view_);
    for (const TermId id : view_.terms.ids()) {
      if (reached[id]) in_type_.push_back(id);
    }
    for (const TimerId id : view_.timers.ids()) {
      if (view_.timers[id].timeout) own_timeouts_.insert(id);
    }
    // Each timeout that turns out to be foreign is one more unseen message.
    for (bool has_changed = true; has_changed;) {
      find_unseen_next();
      find_unknowns();
      has_changed = drop_foreign_timeout();
    }
    for (const TermId id : in_type_) refuse_unseen_handler(view_.terms[id]);
    erase_terms();
    erase_constraints();
    view_.invariants = {};
    view_.assertions = {};
    view_.trace_assertions = {};
    std::vector<TimerId> foreign;
    for (const TimerId id : view_.timers.ids()) {
      const Timer& timer = view_.timers[id];
      if (timer.timeout ? !own_timeouts_.contains(id) : !follows(timer)) foreign.push_back(id);
    }
    drop_timers(view_, foreign);
    return {std::make_shared<const Protocol>(std::move(view_)), is_exact_};
  }

 private:
  bool is_seen(MessageId id) const {
    if (const std::optional<TimerId> timer = view_.messages[id].timer)
      return own_timeouts_.contains(*timer);
    llvm::SmallVector<SymbolId, 1> symbols = spec_.alphabet().symbols_of[id];
    llvm::erase_if(symbols, [&](SymbolId each) { return !in_use_[each]; });
    if (llvm::all_of(symbols, [&](SymbolId each) { return seen_[each]; })) return true;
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

  bool follows(const Constraint& constraint) const {
    return is_seen(constraint.subject) &&
           llvm::all_of(llvm::concat<const MessageId>(constraint.awaited, constraint.since),
                        [&](MessageId id) { return is_seen(id); });
  }

  bool follows(const Timer& timer) const {
    return sees_events_of(spec_, timer, in_use_, seen_) &&
           !reads_unknown(timer.computed_duration.value_or(ExprId::yes)) &&
           llvm::none_of(llvm::concat<const MessageId>(timer.starts, timer.answers),
                         [&](MessageId id) { return reads_unknown(where_of(view_, id)); });
  }

  /// Finds the terms that can start with an unseen message, and those that one can directly follow.
  void find_unseen_next() {
    const IdVector<TermId, bool> is_empty = empty_terms(view_);
    starts_unseen_ = precedes_unseen_ = IdVector<TermId, bool>(view_.terms.size());
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      const auto mark = [&](IdVector<TermId, bool>& marks, TermId id, bool holds) {
        if (holds && !marks[id]) marks[id] = has_grown = true;
      };
      for (const TermId id : in_type_) {
        const Term& term = view_.terms[id];
        bool starts = is_unseen(term);
        bool follows =
            precedes_unseen_[id] || (term.kind == Term::Kind::star && starts_unseen_[id]);
        for (const TermId part : llvm::reverse(parts(view_, id))) {
          const bool hides_rest = term.kind == Term::Kind::sequence && !is_empty[part];
          mark(precedes_unseen_, part, follows);
          starts = starts_unseen_[part] || (starts && !hides_rest);
          if (term.kind == Term::Kind::sequence)
            follows = starts_unseen_[part] || (follows && !hides_rest);
        }
        mark(starts_unseen_, id, starts);
      }
    }
  }

  /// Whether a guard or a `let` may read this at a moment that the role cannot tell.
  bool is_read_unseen(TermId id, ExprId value) const {
    const Term& term = view_.terms[id];
    const bool is_next = starts_unseen_[id] || precedes_unseen_[id];
    return is_next && term.kind != Term::Kind::message &&
           llvm::any_of(expressions_.leaves(value),
                        [&](ExprId leaf) { return changing_.contains(leaf); });
  }

  void find_unknowns() {
    for (const TermId id : in_type_) {
      const Action& action = expressions_[view_.terms[id].action];
      if (view_.terms[id].kind != Term::Kind::message) continue;
      for (const Assignment& each : action.assignments)
        changing_.insert(view_.expression_of(each.variable));
      for (const Update& each : action.updates) changing_.insert(each.collection);
    }
    for (std::size_t count = SIZE_MAX; std::exchange(count, unknown_.size()) != unknown_.size();) {
      for (const TermId id : in_type_) note_unknown(id);
    }
  }

  /// The updates of one action are known or unknown together, since one may lie in another's loop.
  void note_unknown(TermId id) {
    const Term& term = view_.terms[id];
    const Action& action = expressions_[term.action];
    for (const auto [variable, value] : action.assignments) {
      if (is_unseen(term) || reads_unknown(value) || is_read_unseen(id, value))
        unknown_.insert(view_.expression_of(variable));
    }
    if (!is_unseen(term) && !has_unknown(action.updates)) return;
    for (const Update& each : action.updates) {
      if (each.kind != Update::Kind::loop) unknown_.insert(each.collection);
    }
  }

  /// Whether the role always knows what `branch` offers, once that has taken an event.
  bool is_in_sight(TermId branch) const {
    const IdVector<TermId, bool> inside = reached_terms(view_, {branch});
    return !precedes_unseen_[branch] && llvm::none_of(in_type_, [&](TermId id) {
      const Term& term = view_.terms[id];
      const auto locks = [&](const Constraint& each) {
        return term.kind == Term::Kind::message && each.subject == term.message && !follows(each);
      };
      return inside[id] && (is_unseen(term) || reads_unknown(expressions_.condition(term.action)) ||
                            llvm::any_of(view_.constraints, locks));
    });
  }

  /// Whether the timeout, and what arms it, can be reached only through `branch`.
  bool is_confined(const Timer& timer, TermId branch) const {
    std::set<TermId> met{branch};
    for (std::vector pending{view_.main}; !pending.empty();) {
      const TermId id = pending.back();
      pending.pop_back();
      if (!met.insert(id).second) continue;
      const Term& term = view_.terms[id];
      if (term.kind == Term::Kind::message &&
          (term.message == timer.timeout || llvm::is_contained(timer.starts, term.message)))
        return false;
      llvm::append_range(pending, parts(view_, id));
    }
    return true;
  }

  /// Returns false if the role can keep all the timeouts that are left.
  bool drop_foreign_timeout() {
    const auto is_own = [&](TimerId id) {
      const Timer& timer = view_.timers[id];
      const auto holds_it = [&](TermId branch) {
        return is_confined(timer, branch) && is_in_sight(branch);
      };
      return follows(timer) && llvm::any_of(in_type_, [&](TermId each) {
               const Term& term = view_.terms[each];
               return (term.kind == Term::Kind::fork || term.kind == Term::Kind::each) &&
                      llvm::any_of(term.operands, holds_it);
             });
    };
    const auto foreign = llvm::find_if_not(own_timeouts_, is_own);
    if (foreign == own_timeouts_.end()) return false;
    own_timeouts_.erase(foreign);
    return true;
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
        throw Failure(
            Code::unsupported,
            "with keys or collections, a role must see all the messages of a `catch`",
            {{view_.terms[id].span}},
            view_.messages[view_.terms[id].message].timer
                ? "let the role see all that arms this timeout, and all that it interrupts"
                : "send this one to the role too");
    }
  }

  void erase_terms() {
    std::vector<TermId> bodies;
    for (const TermId id : in_type_) {
      if (view_.terms[id].kind == Term::Kind::catching)
        bodies.push_back(view_.terms[id].operands.front());
    }
    const IdVector<TermId, bool> is_caught = reached_terms(view_, std::move(bodies));
    std::map<TermId, MessageId> pending;
    for (const TermId id : in_type_) {
      if (is_caught[id] && is_unseen(view_.terms[id])) pending[id] = view_.terms[id].message;
      erase_in(id);
    }
    std::vector<std::uint32_t> seen;
    for (const TermId id : in_type_) {
      if (view_.terms[id].kind == Term::Kind::message) seen.push_back(index(id));
    }
    const std::vector<bool> has_seen = reached_nodes(reversed_graph(part_graph(view_)), seen);
    for (const TermId id : in_type_) {
      const Term::Kind kind = view_.terms[id].kind;
      if (has_seen[index(id)] || (kind != Term::Kind::each && kind != Term::Kind::star)) continue;
      const IdVector<TermId, bool> inside = reached_terms(view_, {id});
      const auto kept =
          llvm::find_if(pending, [&](const auto& each) { return inside[each.first]; });
      if (kept != pending.end()) pending.emplace(id, kept->second);
      view_.terms[id] = {Term::Kind::end, view_.terms[id].span};
    }
    for (const auto& [id, message] : pending) keep_as_next(id, message);
  }

  /// Makes the term one that has `message` next, but can only be skipped. It refers to a new
  /// definition, since a term's operands must have lower ids.
  void keep_as_next(TermId id, MessageId message) {
    const Span span = view_.terms[id].span;
    // A foreign timeout loses its keys, but some message that arms it has them too.
    if (const std::optional<TimerId> timer = view_.messages[message].timer)
      message = std::ranges::max(view_.timers[*timer].starts, {}, [&](MessageId each) {
        return view_.messages[each].mentions.size();
      });
    const TermId never = view_.terms.add({.kind = Term::Kind::message,
                                          .span = span,
                                          .message = message,
                                          .action = expressions_.action(ExprId::no)});
    const DefinitionId skipped =
        view_.definitions.add({view_.messages[message].name + "?", span,
                               view_.terms.add({Term::Kind::option, span, {never}}), true});
    view_.terms[id] = {.kind = Term::Kind::reference, .span = span, .definition = skipped};
  }

  void erase_in(TermId id) {
    Term& term = view_.terms[id];
    const Action& action = expressions_[term.action];
    if (is_unseen(term)) {
      const auto is_state = [](const Expr& leaf) { return !leaf.reads_event; };
      is_exact_ &= !view_.messages[term.message].timer &&
                   !expressions_.has_leaf(expressions_.condition(term.action), is_state);
      term = {Term::Kind::end, term.span};
      return;
    }
    const auto is_lost = [&](ExprId each) {
      return reads_unknown(each) || is_read_unseen(id, each);
    };
    llvm::SmallVector<ExprId> conjuncts =
        expressions_.conjuncts(expressions_.condition(term.action));
    is_exact_ &= llvm::none_of(conjuncts, is_lost);
    llvm::erase_if(conjuncts, is_lost);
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
      if (follows(each)) kept.add(each);
      is_exact_ &= follows(each);
    }
    view_.constraints = std::move(kept);
  }

  const Dfa& spec_;
  const IdVector<SymbolId, bool>& seen_;
  IdVector<SymbolId, bool> in_use_;
  Protocol view_;
  Expressions& expressions_;
  std::vector<TermId> in_type_;
  std::set<TimerId> own_timeouts_;
  IdVector<TermId, bool> starts_unseen_;
  IdVector<TermId, bool> precedes_unseen_;
  /// The variables and collections, as leaves, that some message changes.
  std::set<ExprId> changing_;
  /// The variables and collections, as leaves, that the role cannot keep up to date.
  std::set<ExprId> unknown_;
  bool is_exact_ = true;
};

}  // namespace

ViewType erase_unseen(const Dfa& spec, const IdVector<SymbolId, bool>& seen) {
  return Erasure(spec, seen).run();
}

}  // namespace gtc
