#include "compiler/bspl/history_solver.h"

#include <z3++.h>

#include <algorithm>
#include <cassert>
#include <map>
#include <tuple>
#include <utility>

#include "compiler/bspl/sendable.h"
#include "compiler/solver/session.h"

namespace gtc::bspl {

// Note [Histories as formulas]
//
// Independent messages have exponentially many orders, and independent choices have exponentially
// many outcomes. Partial-order reduction would remove only the first, so we do not search states at
// all. In a reduced protocol each event happens at most once, and knowledge only grows. So a
// formula of linear size describes every history:
//
// - Each event has a Boolean for whether it happens, and an integer for when.
// - Each agent has, for each fact, a Boolean for whether it ever knows the fact, and an integer for
//   the time of the first event that brings it.
// - An emission comes after its sender knows the facts that it requires, and before the sender
//   knows any that it needs to be unknown. A reception does not come before its emission.
//
// Events may share a time, and the emissions then count as coming before the receptions. The
// constraints are strict wherever the order of two emissions would matter.
//
// The times make the formula much harder to solve. Without them it is purely Boolean, and allows
// every real history but also some whose events cannot be put in any order. For most protocols even
// that formula has no faulty solution, which proves them correct. The times are added only once it
// has one.

/// The formula of one reduced protocol, and the goals that can be asked of it.
class HistorySolver::Formula {
 public:
  Formula(Z3Session& session, const Reduced& reduced)
      : session_(session),
        context_(session.context()),
        reduced_(reduced),
        solver_(context_, "QF_FD"),
        generators_(reduced.facts.size()) {
    solver_.set("ctrl_c", false);
    for (std::size_t message = 0; message < reduced.messages.size(); ++message) add_events(message);
    for (std::size_t message = 0; message < reduced.messages.size(); ++message)
      add_viability(message);
    for (const FactId id : reduced.facts.ids()) {
      solver_.add(is_bound(id) == z3::mk_or(whether_each_happens(generators_[id])));
      if (reduced.facts[id].is_fresh) add_exclusion(generators_[id]);
    }
    for (const auto& [known, knowledge] : knowledge_) add_sources(known.second, knowledge);
  }

  z3::expr has_conflict() {
    z3::expr_vector conflicts(context_);
    for (const FactId id : reduced_.facts.ids()) {
      const Reduced::Fact& fact = reduced_.facts[id];
      if (!fact.is_fresh && !fact.is_settled && generators_[id].size() > 1)
        conflicts.push_back(z3::atleast(whether_each_happens(generators_[id]), 2));
    }
    return z3::mk_or(conflicts);
  }

  z3::expr is_dead_end() {
    z3::expr_vector unbound(context_);
    for (const FactId id : reduced_.facts.ids()) {
      if (reduced_.facts[id].is_goal) unbound.push_back(!is_bound(id));
    }
    return is_maximal() && z3::mk_or(unbound);
  }

  /// The condition that nothing more can happen: every message that was sent has been received, and
  /// no other can be sent.
  z3::expr is_maximal() {
    z3::expr_vector parts(context_);
    for (const EventVariables& each : events_) {
      const z3::expr& is_sent = emission(each.event.message).happens;
      parts.push_back(each.event.receiver ? z3::implies(is_sent, each.happens)
                                          : is_sent || is_blocked(each.event.message));
    }
    return z3::mk_and(parts);
  }

  /// The condition that the history sends a schema that is not yet marked in `is_sent`.
  z3::expr sends_another(const IdVector<SchemaId, bool>& is_sent) {
    z3::expr_vector others(context_);
    for (std::size_t message = 0; message < reduced_.messages.size(); ++message) {
      if (!is_sent[reduced_.messages[message].origin]) others.push_back(emission(message).happens);
    }
    return z3::mk_or(others);
  }

  /// Returns any history that meets `goal`. It tries to refute the goal without the times first.
  std::optional<History> find(const z3::expr& goal) {
    if (!has_times_) {
      const SolverScope scope(solver_);
      solver_.add(goal);
      if (!session_.check(solver_)) return std::nullopt;
    }
    if (!std::exchange(has_times_, true)) add_times();
    return solve(goal);
  }

  /// Like find(), and then spends up to a fifth of a new budget on finding histories with fewer
  /// events.
  std::optional<History> find_shortest(const z3::expr& goal) {
    session_.renew();
    std::optional<History> best = find(goal);
    if (!best || best->events.empty()) return best;
    z3::expr_vector all(context_);
    for (const EventVariables& each : events_) all.push_back(each.happens);
    best->is_shortest = false;
    session_.renew();
    session_.try_within(5, [&] {
      while (!best->events.empty()) {
        std::optional<History> shorter =
            solve(goal && z3::atmost(all, static_cast<unsigned>(best->events.size() - 1)));
        if (!shorter) break;
        best->events = std::move(shorter->events);
      }
      best->is_shortest = true;
    });
    return best;
  }

  /// Greedy enactments mark most schemas without Z3. For the rest this asks for maximal histories,
  /// since each of those is likely to mark many at once.
  void mark_sent(IdVector<SchemaId, bool>& is_sent) {
    mark_sendable(reduced_, is_sent);
    if (!llvm::is_contained(is_sent, false)) return;
    const z3::expr maximal = is_maximal();
    session_.renew();
    while (const std::optional<History> history = find(maximal && sends_another(is_sent))) {
      for (const Event& event : history->events)
        is_sent[reduced_.messages[event.message].origin] = true;
    }
  }

 private:
  /// A list of positions in `events_`.
  using Events = std::vector<std::size_t>;

  /// An event and its two variables.
  struct EventVariables {
    Event event;
    z3::expr happens;
    z3::expr time;
  };

  /// The variables for one agent's knowledge of one fact.
  struct Knowledge {
    z3::expr is_known;
    z3::expr since;
    /// The agent's receptions of the fact, and its emissions that generate it.
    Events sources = {};
    /// Whether some message of the agent needs the fact to be known, and whether one needs it to be
    /// unknown. Only the constraints that these call for are added.
    bool is_required = false;
    bool is_denied = false;
  };

  z3::expr fresh(const z3::sort& sort) {
    return context_.constant(context_.int_symbol(constants_++), sort);
  }

  const EventVariables& emission(std::size_t message) const { return events_[emissions_[message]]; }

  z3::expr_vector whether_each_happens(const Events& events) {
    z3::expr_vector found(context_);
    for (const std::size_t each : events) found.push_back(events_[each].happens);
    return found;
  }

  z3::expr is_bound(FactId fact) {
    return context_.constant(context_.int_symbol(static_cast<int>(index(fact))),
                             context_.bool_sort());
  }

  Knowledge& knowledge(AgentId agent, FactId fact) {
    const auto found = knowledge_.find({agent, fact});
    if (found != knowledge_.end()) return found->second;
    const Knowledge made{fresh(context_.bool_sort()), fresh(context_.int_sort())};
    return knowledge_.emplace(std::pair(agent, fact), made).first->second;
  }

  z3::expr knows(AgentId agent, FactId fact) {
    return reduced_.facts[fact].is_given ? context_.bool_val(true)
                                         : knowledge(agent, fact).is_known;
  }

  std::size_t add_event(Event event) {
    events_.push_back({event, fresh(context_.bool_sort()), fresh(context_.int_sort())});
    return events_.size() - 1;
  }

  void add_events(std::size_t number) {
    const Reduced::Message& message = reduced_.messages[number];
    emissions_.push_back(add_event({number}));
    for (const FactId fact : message.outs) {
      generators_[fact].push_back(emissions_.back());
      knowledge(message.from, fact).sources.push_back(emissions_.back());
    }
    for (const AgentId receiver : message.to) {
      if (receiver == message.from) continue;
      const std::size_t reception = add_event({number, receiver});
      solver_.add(z3::implies(events_[reception].happens, emission(number).happens));
      for (const FactId fact : message.carried())
        knowledge(receiver, fact).sources.push_back(reception);
    }
  }

  /// Adds the part of the rule for sending a message that needs no times.
  void add_viability(std::size_t number) {
    const Reduced::Message& message = reduced_.messages[number];
    const z3::expr& is_sent = emission(number).happens;
    for (const FactId fact : message.required()) {
      solver_.add(z3::implies(is_sent, knows(message.from, fact)));
      knowledge(message.from, fact).is_required = true;
    }
    for (const FactId fact : message.denied()) {
      if (reduced_.facts[fact].is_given) solver_.add(!is_sent);
      knowledge(message.from, fact).is_denied = true;
    }
  }

  void add_exclusion(const Events& events) {
    if (events.size() > 1) solver_.add(z3::atmost(whether_each_happens(events), 1));
  }

  /// Defines when a fact is known. An agent also generates a fact at most once, since it knows the
  /// fact afterwards.
  void add_sources(FactId fact, const Knowledge& knowledge) {
    if (!knowledge.is_required && !knowledge.is_denied) return;
    solver_.add(knowledge.is_known == z3::mk_or(whether_each_happens(knowledge.sources)));
    // The times imply this, but the Boolean formula needs it. Otherwise two agents could each learn
    // a fact from the other, although nobody generated it.
    if (!reduced_.facts[fact].is_given)
      solver_.add(z3::implies(knowledge.is_known, is_bound(fact)));
    Events own = knowledge.sources;
    std::erase_if(own, [&](std::size_t each) { return events_[each].event.receiver.has_value(); });
    add_exclusion(own);
  }

  /// The condition that a message which has not been sent cannot be sent at the end of the history.
  z3::expr is_blocked(std::size_t number) {
    const Reduced::Message& message = reduced_.messages[number];
    z3::expr_vector reasons(context_);
    for (const FactId fact : message.required()) reasons.push_back(!knows(message.from, fact));
    for (const FactId fact : message.nils) reasons.push_back(knows(message.from, fact));
    for (const FactId fact : message.outs) {
      const Reduced::Fact& own = reduced_.facts[fact];
      if (generators_[fact].size() == 1 && !own.is_given) continue;
      reasons.push_back(own.is_fresh && !own.is_given ? is_bound(fact) : knows(message.from, fact));
    }
    return z3::mk_or(reasons);
  }

  void add_times(const EventVariables& own) {
    const Reduced::Message& message = reduced_.messages[own.event.message];
    const auto require = [&](const z3::expr& order) {
      solver_.add(z3::implies(own.happens, order));
    };
    if (own.event.receiver) {
      require(emission(own.event.message).time <= own.time);
      return;
    }
    for (const FactId fact : message.required()) {
      if (!reduced_.facts[fact].is_given) require(knowledge(message.from, fact).since < own.time);
    }
    for (const FactId fact : message.outs) require(own.time <= knowledge(message.from, fact).since);
    for (const FactId fact : message.nils) {
      const Knowledge& denied = knowledge(message.from, fact);
      require(!denied.is_known || own.time < denied.since);
    }
  }

  /// Moves the formula to a solver for difference logic, and adds the constraints on times.
  void add_times() {
    const z3::expr_vector timeless = solver_.assertions();
    solver_ = session_.make_solver();
    solver_.set("auto_config", false);
    solver_.set("arith.solver", 1U);  // difference logic
    solver_.set("relevancy", 0U);
    for (const z3::expr& each : timeless) solver_.add(each);
    for (const EventVariables& each : events_) add_times(each);
    for (const auto& [known, knowledge] : knowledge_) {
      z3::expr_vector in_time(context_);
      for (const std::size_t each : knowledge.sources) {
        const EventVariables& source = events_[each];
        if (knowledge.is_denied)
          solver_.add(z3::implies(source.happens, knowledge.since <= source.time));
        if (knowledge.is_required)
          in_time.push_back(source.happens && source.time <= knowledge.since);
      }
      if (knowledge.is_required) solver_.add(z3::implies(knowledge.is_known, z3::mk_or(in_time)));
    }
  }

  std::optional<History> solve(const z3::expr& goal) {
    const SolverScope scope(solver_);
    solver_.add(goal);
    if (!session_.check(solver_)) return std::nullopt;
    assert(has_times_ && "only a solution with times is a history");
    const z3::model model = solver_.get_model();
    std::vector<std::tuple<std::int64_t, bool, std::size_t>> order;
    for (std::size_t i = 0; i < events_.size(); ++i) {
      if (model.eval(events_[i].happens, true).is_true())
        order.emplace_back(model.eval(events_[i].time, true).get_numeral_int64(),
                           events_[i].event.receiver.has_value(), i);
    }
    std::ranges::sort(order);
    History history;
    for (const auto& [time, is_reception, i] : order) history.events.push_back(events_[i].event);
    return history;
  }

  Z3Session& session_;
  z3::context& context_;
  const Reduced& reduced_;
  z3::solver solver_;
  /// The number of the next Z3 constant. is_bound() uses the lowest numbers, one for each fact.
  int constants_ = static_cast<int>(reduced_.facts.size());
  bool has_times_ = false;
  std::vector<EventVariables> events_;
  /// The emission of each message.
  Events emissions_;
  /// For each fact, the emissions that have it as `out`.
  IdVector<FactId, Events> generators_;
  std::map<std::pair<AgentId, FactId>, Knowledge> knowledge_;
};

HistorySolver::HistorySolver(Z3Session& session, const Reduced& reduced)
    : formula_(std::make_unique<Formula>(session, reduced)) {}

HistorySolver::~HistorySolver() = default;

std::optional<History> HistorySolver::find_conflict() {
  return formula_->find_shortest(formula_->has_conflict());
}

std::optional<History> HistorySolver::find_dead_end() {
  return formula_->find_shortest(formula_->is_dead_end());
}

void HistorySolver::mark_sent(IdVector<SchemaId, bool>& is_sent) { formula_->mark_sent(is_sent); }

}  // namespace gtc::bspl
