#include "compiler/roles/projection_errors.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/checks/replay.h"
#include "compiler/support/text.h"

namespace gtc {
namespace {

/// Most explanations compare the execution with a trace of the protocol that looks the same to one
/// role, and in which that role's behaviour is right. The role cannot tell the two apart, and the
/// place where they diverge is what it would have to be told.
class ProjectionErrorExplainer {
 public:
  ProjectionErrorExplainer(const Deployment& deployment, const ProjectionError& execution,
                           Order order, const Budget& budget)
      : deployment_(deployment),
        network_(deployment.network()),
        execution_(execution),
        order_(order),
        budget_(budget),
        states_(network_.locals.size()),
        seen_(network_.locals.size()) {
    for (const RoleEvent& event : execution.events) {
      error_.run.push_back(deployment.describe(event));
      if (is_send(event)) error_.trace->push_back(deployment.name(event.label));
      if (execution.stops || execution.orphan || &event != &execution.events.back()) replay(event);
    }
  }

  Diagnostic explain() && {
    if (execution_.orphan) {
      explain_unread(*execution_.orphan);
    } else if (execution_.stops) {
      explain_stop();
    } else {
      explain_event(execution_.events.back());
    }
    if (error_.marks.empty()) error_.marks = {{deployment_.main_of()}};
    return std::move(error_);
  }

 private:
  bool is_send(RoleEvent event) const { return network_.routes[event.label].from == event.role; }
  std::string when(const Trace& trace) const { return moment(deployment_.names(trace)); }
  /// Returns "after a, but not after b", where a is the trace `right` and b is the execution's
  /// sends. Long traces are shortened to the part where the two diverge.
  std::string contrast(const Trace& right) const {
    const auto common =
        static_cast<std::size_t>(std::ranges::mismatch(sent_, right).in1 - sent_.begin());
    const auto near_divergence = [&](const Trace& trace) {
      constexpr std::size_t most = 4;
      if (trace.size() <= most)
        return trace.empty() ? when(trace) : "after " + abridged(deployment_.names(trace), most);
      const std::size_t first = std::min(common > 0 ? common - 1 : 0, trace.size() - most);
      const Trace part = llvm::ArrayRef(trace).slice(first, most);
      return concat("after ", first > 0 ? "..., " : "", abridged(deployment_.names(part), most),
                    first + most < trace.size() ? ", ..." : "");
    };
    return concat(near_divergence(right), ", but not ", near_divergence(sent_));
  }

  std::string who(RoleId role) const {
    return (deployment_.is_agent(role) ? "the agent for " : "") + deployment_.name(role);
  }

  void replay(RoleEvent event) {
    states_[event.role] =
        network_.locals[event.role].after(states_[event.role], event.label).value();
    seen_[event.role].push_back(event.label);
    if (!network_.is_message(event.label)) return;
    if (!is_send(event)) {
      assert(llvm::is_contained(pending_, event) && "a message is received after it is sent");
      pending_.erase(std::ranges::find(pending_, event));
      return;
    }
    sent_.push_back(event.label);
    for (const RoleId receiver : network_.routes[event.label].to)
      pending_.push_back({receiver, event.label});
  }

  /// Returns a shortest trace of the protocol in which `role` sees what it has seen in the
  /// execution, and which ends in a state that `is_wanted` accepts.
  std::optional<Trace> alike(RoleId role, llvm::function_ref<bool(StateId)> is_wanted) const {
    Automaton history;
    for (const LabelId label : seen_[role])
      history.add_state(GuardId::never,
                        std::array{Edge{label, id_at<StateId>(history.state_count() + 1)}});
    history.add_state(GuardId::always, {});
    return trace_seen_as(
        deployment_.whole(), network_.routes, role, history,
        [&](StateId global, StateId local) { return history.is_final(local) && is_wanted(global); },
        budget_);
  }

  /// Returns such a trace after which the protocol allows `event`.
  std::optional<Trace> alike_before(RoleEvent event) const {
    return alike(event.role, [&](StateId state) {
      return deployment_.whole().after(state, event.label).has_value();
    });
  }

  void mark(std::optional<Span> place, std::string label) {
    if (place) error_.marks.push_back({*place, std::move(label)});
  }

  void mark_in_protocol(RoleEvent event, const Trace& right) {
    mark(deployment_.place(right, event.label),
         concat(deployment_.name(event.role), is_send(event) ? " sends" : " receives", " this ",
                when(right)));
  }

  /// Marks where the role's agent waits for the first of `awaited`, or else its `main`.
  void mark_in_agent(RoleId role, const Trace& awaited) {
    mark(awaited.empty() ? deployment_.main_of(role)
                         : deployment_.place(seen_[role], awaited.front(), role),
         "");
  }

  std::string knowledge(RoleId role) const {
    return concat(
        deployment_.name(role), " has seen ",
        seen_[role].empty() ? "nothing" : "only " + abridged(deployment_.names(seen_[role]), 12));
  }

  /// Suggests how `role` could learn that the sends so far are not the trace `other`.
  std::string remedy(RoleId role, const Trace& other) const {
    const auto own = std::ranges::mismatch(sent_, other).in1;
    if (sent_ == other) return "let the order of the two follow from the messages themselves";
    // If the sends are a prefix of `other`, the role acted too early, and should have waited for
    // the last event of `other`.
    const Route& route = network_.routes[own != sent_.end() ? *own : other.back()];
    if (route.involves(role) || !route.from)
      return concat("let one role make the choice, or let the others wait until ",
                    deployment_.name(role), " has answered");
    return concat("add a message from ", deployment_.name(*route.from), " that tells ",
                  deployment_.name(role), ", and let ", deployment_.name(role), " wait for it");
  }

  void explain_event(RoleEvent event) {
    const std::string& message = deployment_.name(event.label);
    const char* verb = is_send(event) ? "send " : "take ";
    if (deployment_.is_agent(event.role))
      mark(deployment_.place(seen_[event.role], event.label, event.role), "the agent does it here");
    const std::optional<Trace> right = alike_before(event);
    if (!right) {
      error_.message = concat(when(sent_), ", ", who(event.role), " may ", verb, message,
                              ", which the protocol does not let it do then");
      add_note(error_, knowledge(event.role));
      note_clash(event);
      error_.help = deployment_.hint_at_view(event.role);
      return;
    }
    error_.message = concat(who(event.role), " cannot know whether it may ", verb, message,
                            is_send(event) ? "" : " next", ": it may ", contrast(*right));
    mark_in_protocol(event, *right);
    add_note(error_, "either way, " + knowledge(event.role));
    error_.help = is_send(event) ? remedy(event.role, *right)
                                 : concat("messages can overtake each other, so let the one that ",
                                          deployment_.name(event.role),
                                          " gets first say which way was chosen");
    if (is_send(event) && differs_only_in_values(*right)) {
      error_.help = concat(
          "send ", deployment_.name(event.role),
          " the values that the condition depends on, and say with a `where` that they are those");
    } else if (order_ == Order::strict) {
      error_.help += "; if only what the roles can observe matters, try `--order causal`";
    }
  }

  bool differs_only_in_values(const Trace& right) const {
    const Unfolding* unfolding = deployment_.unfolding();
    return unfolding != nullptr && right != sent_ &&
           std::ranges::equal(right, sent_, [&](LabelId a, LabelId b) {
             return network_.is_message(a) &&
                    unfolding->event(a).symbol == unfolding->event(b).symbol &&
                    network_.routes[a].from == network_.routes[b].from;
           });
  }

  /// Adds a note if the protocol and an agent declare the event's message differently.
  void note_clash(RoleEvent event) {
    if (const auto clash = deployment_.clash(event))
      add_note(error_, concat("the protocol has ", ticked(clash->first), ", where the agent has ",
                              ticked(clash->second)));
  }

  /// Returns the labels that `role` can send in its current state, or those that it can receive.
  Trace options(RoleId role, bool sends) const {
    Trace labels;
    for (const Edge edge : network_.locals[role].edges(states_[role])) {
      if (network_.is_message(edge.label) && is_send({role, edge.label}) == sends)
        labels.push_back(edge.label);
    }
    return labels;
  }

  std::optional<RoleId> find_role(llvm::function_ref<bool(RoleId)> is_wanted) const {
    for (const RoleId role : states_.ids()) {
      if (is_wanted(role)) return role;
    }
    return std::nullopt;
  }

  bool may_stop(RoleId role) const { return network_.locals[role].is_final(states_[role]); }

  /// Returns a send that the role's view offers after what the role has seen, if there is one.
  std::optional<LabelId> expected_send(RoleId role) const {
    const Automaton& view = deployment_.view(role).graph;
    std::optional<StateId> state = Automaton::initial;
    for (const LabelId label : seen_[role]) {
      state = view.after(*state, label);
      if (!state) return std::nullopt;
    }
    for (const Edge edge : view.edges(*state)) {
      if (network_.is_message(edge.label) && is_send({role, edge.label})) return edge.label;
    }
    return std::nullopt;
  }

  /// Explains an execution that stops too early, by the most specific cause that applies.
  void explain_stop() {
    const auto should_send = [&](RoleId role) { return expected_send(role).has_value(); };
    const std::optional<RoleId> idle_agent =
        find_role([&](RoleId role) { return deployment_.is_agent(role) && should_send(role); });
    const std::optional<RoleId> idle = find_role(should_send);
    const std::optional<RoleId> waiting = find_role([&](RoleId role) { return !may_stop(role); });
    if (idle_agent && (pending_.empty() || !deployment_.is_agent(pending_.front().role))) {
      explain_idle_agent(*idle_agent);
    } else if (!pending_.empty()) {
      explain_unread(pending_.front());
    } else if (idle) {
      explain_idle(*idle);
    } else if (waiting) {
      explain_waiting(*waiting);
    } else {
      error_.message =
          concat(when(sent_), ", every role may stop, but what they have seen is no complete run");
      error_.help = "let one role decide when it is over, and tell the others";
    }
  }

  void explain_idle_agent(RoleId role) {
    const RoleEvent expected{role, expected_send(role).value()};
    const Trace awaited = options(role, false);
    error_.message =
        concat(when(sent_), ", ", who(role),
               may_stop(role) || awaited.empty()
                   ? " may stop"
                   : " waits for " + abridged(deployment_.names(awaited), 6, " or "),
               ", but the protocol needs it to send, say, ", deployment_.name(expected.label));
    mark_in_agent(role, awaited);
    mark_in_protocol(expected, alike_before(expected).value());
    error_.help = deployment_.hint_at_view(role);
  }

  void explain_unread(RoleEvent reception) {
    const RoleId role = reception.role;
    const Trace awaited = options(role, false);
    error_.message = concat(
        when(sent_), ", ", who(role), " never takes ", deployment_.name(reception.label), ": ",
        awaited.empty() ? "it expects nothing more"
                        : "it waits for " + abridged(deployment_.names(awaited), 6, " or "));
    add_note(error_, knowledge(role));
    if (deployment_.is_agent(role)) {
      mark_in_agent(role, awaited);
      if (const std::optional<Trace> right = alike_before(reception))
        mark_in_protocol(reception, *right);
      note_clash(reception);
      error_.help = deployment_.hint_at_view(role);
      return;
    }
    const std::optional<Trace> other = alike(role, [](StateId) { return true; });
    if (other) add_note(error_, concat("it cannot know that it is not ", when(*other)));
    mark_send(reception.label, "this stays in its channel");
    const bool has_timed_out =
        llvm::any_of(seen_[role], [&](LabelId each) { return !network_.is_message(each); });
    error_.help =
        has_timed_out
            ? "a message can be on its way when a timeout fires, so let the protocol take it after "
              "that too"
            : concat("let the senders wait until ", deployment_.name(role),
                     " has answered, so that it cannot take their messages in another order");
  }

  /// Marks the place of the last send of `label`, if the sends before it are a trace of the
  /// protocol.
  void mark_send(LabelId label, std::string text) {
    Trace before = sent_;
    while (before.back() != label) before.pop_back();
    before.pop_back();
    mark(deployment_.place(before, label), std::move(text));
  }

  void explain_idle(RoleId role) {
    const RoleEvent expected{role, expected_send(role).value()};
    const Trace complete =
        alike(role, [&](StateId state) { return deployment_.whole().is_final(state); }).value();
    error_.message = concat(who(role), " cannot know whether it must send ",
                            deployment_.name(expected.label), ": it may stop ", contrast(complete));
    mark_in_protocol(expected, alike_before(expected).value());
    add_note(error_, "either way, " + knowledge(role));
    error_.help = remedy(role, complete);
  }

  void explain_waiting(RoleId role) {
    const Trace awaited = options(role, false);
    const std::optional<RoleId> agent =
        deployment_.is_agent(role) ? std::optional(role) : std::nullopt;
    if (awaited.empty()) {
      error_.message = concat(when(sent_), ", ", who(role), " can neither go on nor stop");
      mark(deployment_.main_of(agent), "");
      error_.help = "that is the deadlock which the spec allows";
      return;
    }
    error_.message = concat(when(sent_), ", ", who(role), " cannot know that ",
                            abridged(deployment_.names(awaited), 6, " or "),
                            " will never come, and waits for ever");
    add_note(error_, knowledge(role));
    const RoleEvent first{role, awaited.front()};
    if (agent) {
      mark(deployment_.place(seen_[role], first.label, role), "the agent waits here");
      error_.help = deployment_.hint_at_view(role);
      return;
    }
    const Trace right = alike_before(first).value();
    mark_in_protocol(first, right);
    error_.help = remedy(role, right);
  }

  const Deployment& deployment_;
  const Network& network_;
  const ProjectionError& execution_;
  Order order_;
  const Budget& budget_;
  Diagnostic error_{.code = Code::unimplementable, .trace = std::vector<std::string>()};

  // The state of the execution before its wrong event, or at its end if no event is wrong.
  IdVector<RoleId, StateId> states_;
  IdVector<RoleId, Trace> seen_;
  Trace sent_;
  std::vector<RoleEvent> pending_;
};

}  // namespace

Diagnostic explain_projection_error(const Deployment& deployment, const ProjectionError& execution,
                                    Order order, const Budget& budget) {
  return ProjectionErrorExplainer(deployment, execution, order, budget).explain();
}

}  // namespace gtc
