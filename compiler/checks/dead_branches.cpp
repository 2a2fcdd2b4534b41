#include "compiler/checks/dead_branches.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

#include "compiler/checks/warnings.h"
#include "compiler/model/expression_text.h"
#include "compiler/model/structure.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

class DeadBranches {
 public:
  DeadBranches(Conditions& conditions, const Exploration& explored, const Exploration& merged,
               Reachability& reachability)
      : conditions_(conditions),
        protocol_(conditions.protocol),
        explored_(explored),
        merged_(merged),
        reachability_(reachability) {}

  void warn(Diagnostics& diagnostics) {
    warn_of_dead_terms(
        protocol_,
        [&](const std::set<TermId>& terms, TermStage stage) { return can_be(terms, stage); },
        [&](TermId term) {
          return conditions_.solver.is_satisfiable(
              conditions_.expressions.condition(protocol_.terms[term].action));
        },
        [&](MessageId message) {
          warn_of_dead_messages(conditions_.system, {{message, locked_in(message)}}, diagnostics);
        },
        diagnostics);
  }

 private:
  /// For each term that is next in a state, and each TermStage, conditions of which one must hold
  /// for a run to get that far.
  using StageConditions = std::map<TermId, std::array<llvm::SmallVector<ExprId, 1>, 2>>;

  const StageConditions& stage_conditions(StateId state) {
    if (const auto known = stage_conditions_.find(state); known != stage_conditions_.end())
      return known->second;
    Expressions& expressions = conditions_.expressions;
    StageConditions found;
    for (const Word member : merged_.states[index(state)]) {
      const Front front = conditions_.system.front(explored_.states[member]);
      for (const PendingGuard& guard : front.guards) {
        found[guard.occurrence][0].push_back(expressions.condition(guard.approach));
        found[guard.occurrence][1].push_back(expressions.condition(guard.action));
      }
      for (const Offer& offer : front.offers) {
        if (offer.is_locked) continue;
        for (const SymbolId symbol : conditions_.system.alphabet().symbols_of[offer.message]) {
          found[offer.occurrence][0].push_back(expressions.condition(offer.approach));
          found[offer.occurrence][1].push_back(conditions_.enabled({symbol, offer.action}));
        }
      }
    }
    return stage_conditions_[state] = std::move(found);
  }

  /// Whether some run brings one of `terms` to `stage`.
  bool can_be(const std::set<TermId>& terms, TermStage stage) {
    const auto [entry, is_new] = answers_.try_emplace({terms, stage});
    if (!is_new) return entry->second;
    return entry->second = reachability_.can_reach([&](StateId state) {
      llvm::SmallVector<ExprId> ways;
      const StageConditions& next = stage_conditions(state);
      for (const TermId term : terms) {
        if (const auto own = next.find(term); own != next.end())
          llvm::append_range(ways, own->second.at(static_cast<std::size_t>(stage)));
      }
      return conditions_.expressions.any(ways);
    });
  }

  /// If `message` is locked in every state that offers it, returns the first such state. Otherwise
  /// the result is empty.
  std::vector<Word> locked_in(MessageId message) const {
    Words first;
    for (std::size_t number = 0;
         number < explored_.states.size() && conditions_.system.store().can_lock(message);
         ++number) {
      for (const Offer& offer : conditions_.system.offers(explored_.states[number])) {
        if (offer.message != message) continue;
        if (!offer.is_locked) return {};
        if (first.empty()) first = explored_.states[number];
      }
    }
    return {first.begin(), first.end()};
  }

  Conditions& conditions_;
  const Protocol& protocol_;
  const Exploration& explored_;
  const Exploration& merged_;
  Reachability& reachability_;
  std::map<StateId, StageConditions> stage_conditions_;
  std::map<std::pair<std::set<TermId>, TermStage>, bool> answers_;
};

Span place_of_condition(const Protocol& protocol, const Term& term) {
  const bool is_declared =
      term.kind == Term::Kind::message && protocol.messages[term.message].action != ActionId::none;
  return is_declared ? protocol.messages[term.message].action_span : term.span;
}

Diagnostic explain_dead_term(const Protocol& protocol, const Term& term, Span place,
                             bool can_hold) {
  const ExprId condition = protocol.expressions.condition(term.action);
  const bool is_guard = term.kind == Term::Kind::guard;
  return {.code = Code::dead,
          .message = is_guard ? "this branch can never be taken"
                              : concat("the message ", protocol.messages[term.message].name,
                                       " can never happen",
                                       place == term.span.as_written() ? " here" : ""),
          .marks = {{place, concat(ticked(to_text(protocol, condition)),
                                   can_hold ? " never holds when it is next" : " can never hold")}},
          .help = "check the condition against the assignments before it, or remove the branch"};
}

}  // namespace

// First reports the conditions that are reached but never hold, and then any other messages that
// never fire. A place in a loop or a micro-protocol is dead only if it is dead in every
// instance.
void warn_of_dead_terms(const Protocol& protocol,
                        llvm::function_ref<bool(const std::set<TermId>&, TermStage)> can_be,
                        llvm::function_ref<bool(TermId)> can_hold,
                        llvm::function_ref<void(MessageId)> warn_of_message,
                        Diagnostics& diagnostics) {
  const IdVector<TermId, TermId> alike = first_alike(protocol);
  const IdVector<TermId, bool> reached = reached_terms(protocol);
  std::map<Span, std::set<TermId>> conditional;
  std::map<MessageId, std::set<TermId>> messages;
  for (const TermId id : protocol.terms.ids()) {
    const Term& term = protocol.terms[id];
    const bool is_message = term.kind == Term::Kind::message;
    if (!reached[id] || (!is_message && term.kind != Term::Kind::guard)) continue;
    if (is_message) messages[term.message].insert(alike[id]);
    if (!is_message || protocol.expressions.condition(term.action) != ExprId::yes)
      conditional[place_of_condition(protocol, term).as_written()].insert(alike[id]);
  }

  std::set<TermId> explained;
  for (const auto& [place, terms] : conditional) {
    if (can_be(terms, TermStage::taken) || !can_be(terms, TermStage::next)) continue;
    explained.insert(terms.begin(), terms.end());
    diagnostics.report(explain_dead_term(protocol, protocol.terms[*terms.begin()], place,
                                         can_hold(*terms.begin())));
  }
  for (const auto& [message, terms] : messages) {
    if (can_be(terms, TermStage::taken) || std::ranges::includes(explained, terms)) continue;
    warn_of_message(message);
  }
}

void warn_of_dead_branches(Conditions& conditions, const Exploration& explored,
                           const Exploration& merged, Reachability& reachability,
                           Diagnostics& diagnostics) {
  DeadBranches(conditions, explored, merged, reachability).warn(diagnostics);
}

}  // namespace gtc
