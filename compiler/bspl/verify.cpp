#include "compiler/bspl/verify.h"

#include <llvm/ADT/StringExtras.h>

#include <cassert>
#include <map>
#include <set>
#include <utility>

#include "compiler/solver/session.h"
#include "compiler/support/text.h"

namespace gtc::bspl {
namespace {

/// Builds the diagnostic for a history that HistorySolver found.
class HistoryExplainer {
 public:
  HistoryExplainer(const Protocol& protocol, const AgentSet& agent_set, const Reduced& reduced,
                   const History& history)
      : protocol_(protocol),
        agent_set_(agent_set),
        reduced_(reduced),
        history_(history),
        binders_(reduced.facts.size()) {
    for (const auto& [number, receiver] : history.events) {
      const Reduced::Message& message = reduced.messages[number];
      assert((receiver || can_send(message)) && "a solution of the formula is a real history");
      for (const FactId fact : message.carried())
        learnt_from_.try_emplace({receiver.value_or(message.from), fact}, &message);
      if (receiver) continue;
      for (const FactId fact : message.outs) binders_[fact].push_back(&message);
    }
  }

  Diagnostic conflict() const {
    FactId fact{};
    while (binders_[fact].size() < 2 || reduced_.facts[fact].is_settled)
      fact = id_at<FactId>(index(fact) + 1);
    const Reduced::Message& first = *binders_[fact][0];
    const Reduced::Message& second = *binders_[fact][1];
    Diagnostic error = with_history(Code::unsafe);
    error.message = concat(name(first.from), " and ", name(second.from), " can both bind ",
                           name(fact), ", each unaware of the other");
    error.marks = {{place(second, fact), concat("and ", name(second.from), " binds it here")},
                   {place(first, fact), concat(name(first.from), " binds it here")}};
    error.help =
        concat("let one role alone bind ", origin(fact).name,
               ", or give each of the two an `in` that only one side of a choice generates");
    return error;
  }

  Diagnostic dead_end() const {
    FactId fact{};
    while (!reduced_.facts[fact].is_goal || !binders_[fact].empty())
      fact = id_at<FactId>(index(fact) + 1);
    Diagnostic error = with_history(Code::not_live);
    error.message = concat(history_.events.empty() ? "no message can be sent first, so "
                                                   : "an enactment can come to a stop in which ",
                           name(fact), " is never bound");
    error.marks = {{origin(fact).span}};
    mark_blocked_messages(fact, error.marks);
    error.help = error.marks.size() == 1 ? concat("no message has it as `out`: add one, or make ",
                                                  origin(fact).name, " `opt`")
                                         : concat("add a message that binds ", origin(fact).name,
                                                  " in this case too, or make it `opt`");
    return error;
  }

 private:
  static constexpr std::size_t most_marked = 6;

  /// Whether the sender knows, so far in the history, all that it must and nothing that it must
  /// not.
  bool can_send(const Reduced::Message& message) const {
    const auto is_known = [&](FactId fact) {
      return reduced_.facts[fact].is_given || learnt_from_.contains({message.from, fact});
    };
    return llvm::all_of(message.required(), is_known) && llvm::none_of(message.denied(), is_known);
  }

  const std::string& name(AgentId agent) const { return agent_set_.names[agent]; }
  const Schema& schema(const Reduced::Message& message) const {
    return protocol_.schemas[message.origin];
  }
  const Parameter& origin(FactId fact) const {
    return protocol_.parameters[reduced_.facts[fact].origin.value()];
  }

  std::string names(llvm::ArrayRef<AgentId> agents) const {
    return llvm::join(llvm::map_range(agents, [&](AgentId each) { return name(each); }), ", ");
  }

  std::string name(FactId fact) const {
    const auto members = llvm::to_vector(llvm::make_second_range(reduced_.facts[fact].members));
    return origin(fact).name + (members.empty() ? "" : " for " + names(members));
  }

  Span place(const Reduced::Message& message, FactId fact) const {
    const Use* use = schema(message).find(reduced_.facts[fact].origin.value());
    return use != nullptr ? use->span : schema(message).span;
  }

  Diagnostic with_history(Code code) const {
    Diagnostic error{code};
    std::vector<std::string> trace;
    for (const auto& [number, receiver] : history_.events) {
      const Reduced::Message& message = reduced_.messages[number];
      if (!receiver) trace.push_back(schema(message).name);
      error.enactment.push_back(
          receiver ? concat(name(*receiver), " receives ", schema(message).name, " from ",
                            name(message.from))
                   : concat(name(message.from), " sends ", signature(protocol_, schema(message)),
                            " to ", names(message.to)));
    }
    error.trace = std::move(trace);
    error.note = bounds_of(protocol_, agent_set_).empty() ? "" : assignment_text();
    if (!history_.is_shortest) add_note(error, "there may be a shorter enactment");
    return error;
  }

  std::string assignment_text() const {
    std::vector<std::string> parts;
    for (const ParameterId id : protocol_.parameters.ids()) {
      const Parameter& role = protocol_.parameters[id];
      const Agents& agents = reduced_.assignment[id];
      if (role.is_set) parts.push_back(concat(role.name, " is {", names(agents), "}"));
      if (!role.is_set && role.superrole && agents.size() == 1)
        parts.push_back(concat(role.name, " is ", names(agents)));
    }
    return abridged(parts, 12);
  }

  /// Returns a mark that says why `message` cannot be sent after the history. If it waits for a
  /// fact that is unbound, it returns that fact too.
  std::pair<Mark, std::optional<FactId>> why_blocked(const Reduced::Message& message) const {
    const std::string& sender = name(message.from);
    for (const FactId fact : message.denied()) {
      if (!reduced_.facts[fact].origin) continue;
      const auto source = learnt_from_.find({message.from, fact});
      std::string reason;
      if (reduced_.facts[fact].is_given) {
        reason = concat(sender, " knows ", name(fact), " from the start");
      } else if (source != learnt_from_.end()) {
        reason = concat(sender, " knows ", name(fact), ", from ", schema(*source->second).name);
      } else if (reduced_.facts[fact].is_fresh && !binders_[fact].empty() &&
                 llvm::is_contained(message.outs, fact)) {
        reason = "this would start another enactment";
      }
      if (!reason.empty()) return {{place(message, fact), reason}, std::nullopt};
    }
    for (const FactId fact : message.required()) {
      if (reduced_.facts[fact].is_given || learnt_from_.contains({message.from, fact})) continue;
      if (binders_[fact].empty())
        return {{place(message, fact), concat("this waits for ", name(fact))}, fact};
      return {{place(message, fact), concat(sender, " never learns ", name(fact))}, std::nullopt};
    }
    return {{schema(message).span, "this has been sent"}, std::nullopt};
  }

  /// Adds such a mark for each message that could bind `goal`, and then for those that could bind
  /// the facts which they wait for.
  void mark_blocked_messages(FactId goal, std::vector<Mark>& marks) const {
    std::vector<FactId> wanted{goal};
    std::set<SchemaId> shown;
    for (std::size_t done = 0; done < wanted.size(); ++done) {
      for (const Reduced::Message& message : reduced_.messages) {
        if (shown.size() == most_marked) return;
        if (!llvm::is_contained(message.outs, wanted[done]) || !shown.insert(message.origin).second)
          continue;
        auto [mark, awaited] = why_blocked(message);
        marks.push_back(std::move(mark));
        if (awaited) wanted.push_back(*awaited);
      }
    }
  }

  const Protocol& protocol_;
  const AgentSet& agent_set_;
  const Reduced& reduced_;
  const History& history_;
  /// For each fact, the messages of the history that have it as `out`.
  IdVector<FactId, std::vector<const Reduced::Message*>> binders_;
  /// For each agent and fact, the first message with that fact that the agent sent or received.
  std::map<std::pair<AgentId, FactId>, const Reduced::Message*> learnt_from_;
};

/// Safety or liveness, with what has been found about it under the role assignments so far.
struct Property {
  const char* name;
  std::optional<History> (HistorySolver::*find)();
  Diagnostic (HistoryExplainer::*explain)() const;
  std::optional<Witness> witness = {};
  /// Whether the solver gave up under some assignment.
  bool is_undecided = false;

  std::optional<bool> verdict() const {
    return is_undecided && !witness ? std::nullopt : std::optional(!witness);
  }
};

/// Checks a property under one more assignment, and keeps the shortest witness.
void check_property(Property& property, HistorySolver& histories, const Protocol& protocol,
                    const AgentSet& agent_set, const Reduced& reduced) try {
  const std::optional<History> found = (histories.*property.find)();
  if (!found) return;
  if (property.witness && property.witness->history.events.size() <= found->events.size()) return;
  property.witness = {reduced, *found,
                      (HistoryExplainer(protocol, agent_set, reduced, *found).*property.explain)()};
} catch (const Undecided&) {
  property.is_undecided = true;
}

/// Warns (`dead`) of each message that is never sent, in any instance of the protocol that declares
/// it.
void warn_of_unsent(const Protocol& protocol, const IdVector<SchemaId, bool>& is_sent,
                    Diagnostics& diagnostics) {
  std::map<Span, bool> is_ever_sent;
  for (const SchemaId id : protocol.schemas.ids())
    is_ever_sent[protocol.schemas[id].span.as_written()] |= is_sent[id];
  for (const Schema& schema : protocol.schemas) {
    if (std::exchange(is_ever_sent[schema.span.as_written()], true)) continue;
    diagnostics.report(
        Code::dead,
        concat(protocol.parameters[schema.sender].name, " can never send ", schema.name),
        {{schema.span}}, "see that it can learn each `in` without learning an `out` or `nil`");
  }
}

/// Warns of a gap in the model, which lets one chosen member play a subrole. If sending a message
/// is what binds the subrole, then really any member of the set could send it.
void warn_of_open_subroles(const Protocol& protocol, const Reduced& reduced,
                           std::set<SchemaId>& warned, Diagnostics& diagnostics) {
  for (const Reduced::Message& message : reduced.messages) {
    const Schema& schema = protocol.schemas[message.origin];
    const Parameter& sender = protocol.parameters[schema.sender];
    const auto is_sender = [&](FactId each) { return reduced.facts[each].origin == schema.sender; };
    if (!sender.superrole || sender.is_key || llvm::none_of(message.outs, is_sender) ||
        !warned.insert(message.origin).second)
      continue;
    diagnostics.report(Code::unchecked,
                       concat("several members of ", protocol.parameters[*sender.superrole].name,
                              " could each bind ", sender.name, " by sending ", schema.name,
                              ", but the checks let only one try"),
                       {{schema.find(schema.sender)->span}},
                       concat("make ", sender.name, " a `key`, or give ", schema.name,
                              " an `in` that comes only with a binding of ", sender.name));
  }
}

/// Warns of a gap in the model, which has one binding of each key. There, `m[out id, out k]` binds
/// `k` and so disables `n[in id, out k]`. Really the two start different enactments within one
/// `id`, and the one that `n` starts is never checked.
void warn_of_shadowed_keys(const Protocol& protocol, Diagnostics& diagnostics) {
  IdVector<ParameterId, const Use*> with_others(protocol.parameters.size());
  IdVector<ParameterId, const Use*> within_others(protocol.parameters.size());
  for (const Schema& schema : protocol.schemas) {
    std::vector<const Use*> generated;
    bool is_nested = false;
    for (const Use& use : schema.uses) {
      if (!protocol.is_fresh(use.parameter)) continue;
      if (use.adornment == Adornment::out) generated.push_back(&use);
      is_nested |= use.adornment == Adornment::in &&
                   protocol.parameters[use.parameter].adornment != Adornment::in;
    }
    for (const Use* use : generated) {
      if (is_nested) within_others[use->parameter] = use;
      if (!is_nested && generated.size() > 1) with_others[use->parameter] = use;
    }
  }
  for (const ParameterId id : protocol.parameters.ids()) {
    if (with_others[id] == nullptr || within_others[id] == nullptr) continue;
    diagnostics.report(
        Code::unchecked,
        concat("the checks take one binding of ", protocol.parameters[id].name,
               ", and may miss the enactments that start here"),
        {{within_others[id]->span}, {with_others[id]->span, "this has bound it already"}},
        "generate the outer key in a message of its own");
  }
}

}  // namespace

Verdicts verify(const Protocol& protocol, const AgentSet& agent_set, const Budget& budget,
                Diagnostics& diagnostics) {
  Property safety{"safety", &HistorySolver::find_conflict, &HistoryExplainer::conflict};
  Property liveness{"liveness", &HistorySolver::find_dead_end, &HistoryExplainer::dead_end};
  IdVector<SchemaId, bool> is_sent(protocol.schemas.size());
  bool knows_unsent = !diagnostics.allows(Code::dead);
  // Z3Session needs a global type for its expressions. These formulas use none, so it is empty.
  const gtc::Protocol no_data{};
  Z3Session session(no_data, budget.max_effort);
  std::size_t spent = 0;
  std::set<SchemaId> warned;
  for (RoleAssignment& assignment :
       role_assignments(protocol, agent_set, /*is_up_to_symmetry=*/true)) {
    const Reduced reduced = reduce(protocol, std::move(assignment), spent);
    HistorySolver histories(session, reduced);
    check_property(safety, histories, protocol, agent_set, reduced);
    check_property(liveness, histories, protocol, agent_set, reduced);
    try {
      if (knows_unsent) histories.mark_sent(is_sent);
    } catch (const Undecided&) {
      knows_unsent = false;
      diagnostics.report(Code::unchecked, "the search for messages that are never sent gave up",
                         {{protocol.span}}, "raise `--max-effort`, or pass `--allow dead`");
    }
    warn_of_open_subroles(protocol, reduced, warned, diagnostics);
  }
  if (knows_unsent) warn_of_unsent(protocol, is_sent, diagnostics);
  warn_of_shadowed_keys(protocol, diagnostics);

  Verdicts verdicts{safety.verdict(), liveness.verdict(), std::nullopt};
  for (Property* each : {&safety, &liveness}) {
    if (each->witness) {
      diagnostics.report(each->witness->error);
      if (!verdicts.witness && !diagnostics.allows(each->witness->error.code))
        verdicts.witness = std::move(each->witness);
    } else if (each->is_undecided) {
      diagnostics.report(
          Code::undecided, concat(each->name, " was not decided: the solver ran out of its budget"),
          {{protocol.span}}, "raise `--max-effort`, or verify the protocol's parts one at a time");
    }
  }
  return verdicts;
}

std::string bounds_of(const Protocol& protocol, const AgentSet& agent_set) {
  std::vector<std::string> bounds;
  if (llvm::any_of(protocol.parameters,
                   [](const Parameter& each) { return each.is_role && !each.is_static_role; }))
    bounds.emplace_back("distinct agents");
  if (agent_set.set_size != 0) bounds.push_back(concat("sets of ", agent_set.set_size));
  std::size_t keys = 0;
  for (const ParameterId id : protocol.parameters.ids()) keys += protocol.is_fresh(id) ? 1U : 0U;
  if (keys > 1) bounds.emplace_back("one binding of each key");
  return bounds.empty() ? "" : "for " + listed(bounds, "and");
}

}  // namespace gtc::bspl
