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
        reachability_(reachability),
        alike_(first_alike(protocol_)) {}

  /// First reports the conditions that are reached but never hold, and then any other messages that
  /// never fire. A place in a loop or a micro-protocol is dead only if it is dead in every
  /// instance.
  void warn(Diagnostics& diagnostics) {
    const IdVector<TermId, bool> reached = reached_terms(protocol_);
    std::map<Span, std::set<TermId>> conditional;
    std::map<MessageId, std::set<TermId>> messages;
    for (const TermId id : protocol_.terms.ids()) {
      const Term& term = protocol_.terms[id];
      const bool is_message = term.kind == Term::Kind::message;
      if (!reached[id] || (!is_message && term.kind != Term::Kind::guard)) continue;
      if (is_message) messages[term.message].insert(alike_[id]);
      if (!is_message || conditions_.expressions.condition(term.action) != ExprId::yes)
        conditional[place_of(term).as_written()].insert(alike_[id]);
    }

    std::set<TermId> explained;
    for (const auto& [place, terms] : conditional) {
      if (can_be(terms, Stage::taken) || !can_be(terms, Stage::next)) continue;
      explained.insert(terms.begin(), terms.end());
      diagnostics.report(explain(protocol_.terms[*terms.begin()], place));
    }
    for (const auto& [message, terms] : messages) {
      if (can_be(terms, Stage::taken) || std::ranges::includes(explained, terms)) continue;
      warn_of_dead_messages(conditions_.system, {{message, locked_in(message)}}, diagnostics);
    }
  }

 private:
  /// How far a run gets with a term: the term is next, or its own condition holds too.
  enum class Stage : std::uint8_t { next, taken };
  /// For each term that is next in a state, and each Stage, conditions of which one must hold for a
  /// run to get that far.
  using StageConditions = std::map<TermId, std::array<llvm::SmallVector<ExprId, 1>, 2>>;

  Span place_of(const Term& term) const {
    const bool is_declared = term.kind == Term::Kind::message &&
                             protocol_.messages[term.message].action != ActionId::none;
    return is_declared ? protocol_.messages[term.message].action_span : term.span;
  }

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
  bool can_be(const std::set<TermId>& terms, Stage stage) {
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

  Diagnostic explain(const Term& term, Span place) const {
    const ExprId condition = conditions_.expressions.condition(term.action);
    const bool is_guard = term.kind == Term::Kind::guard;
    return {.code = Code::dead,
            .message = is_guard ? "this branch can never be taken"
                                : concat("the message ", protocol_.messages[term.message].name,
                                         " can never happen",
                                         place == term.span.as_written() ? " here" : ""),
            .marks = {{place, concat(ticked(to_text(protocol_, condition)),
                                     conditions_.solver.is_satisfiable(condition)
                                         ? " never holds when it is next"
                                         : " can never hold")}},
            .help = "check the condition against the assignments before it, or remove the branch"};
  }

  Conditions& conditions_;
  const Protocol& protocol_;
  const Exploration& explored_;
  const Exploration& merged_;
  Reachability& reachability_;
  IdVector<TermId, TermId> alike_;
  std::map<StateId, StageConditions> stage_conditions_;
  std::map<std::pair<std::set<TermId>, Stage>, bool> answers_;
};

}  // namespace

void warn_of_dead_branches(Conditions& conditions, const Exploration& explored,
                           const Exploration& merged, Reachability& reachability,
                           Diagnostics& diagnostics) {
  DeadBranches(conditions, explored, merged, reachability).warn(diagnostics);
}

}  // namespace gtc
