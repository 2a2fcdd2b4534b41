#include "compiler/roles/channel_system.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <map>
#include <utility>

#include "compiler/automata/predecessors.h"

namespace gtc {
namespace {

/// The state of all the roles and channels.
struct Configuration {
  IdVector<RoleId, StateId> locals;
  /// The contents of the channels, as the receptions that are yet to happen. They are sorted by
  /// receiver and sender. Within a channel they are in the order sent, or by label if it keeps no
  /// order.
  llvm::SmallVector<RoleEvent, 8> pending = {};
  /// How far the protocol has got. In the strict order only `settled` is used, for the state after
  /// the sends so far.
  RoleHistories histories = {};
};

/// The executions of a network, as a transition system whose final states are the errors. A state
/// is an encoded Configuration, or a single word after an event that the protocol does not allow.
/// Its labels are positions in `events_`.
class ChannelSystem final : public TransitionSystem {
 public:
  ChannelSystem(const Network& network, Order order, const Channels& channels, Orphans orphans,
                WorkBudget& work)
      : network_(network),
        order_(order),
        channels_(channels),
        orphans_(orphans),
        work_(work),
        matcher_(network.global, network.routes, work) {
    for (const LabelId label : network.routes.ids()) {
      first_events_.add(static_cast<std::uint32_t>(events_.size()));
      if (network.kind(label) == LabelKind::timeout) {
        for (const RoleId role : network.locals.ids()) events_.add({role, label});
      } else if (network.routes[label].from) {
        for (const RoleId role : network.routes[label].roles()) events_.add({role, label});
      }
    }
  }

  std::size_t width() const override { return WordTable::any_width; }
  std::vector<Word> initial() const override {
    std::vector<Word> words;
    encode(start(), words);
    return words;
  }
  std::optional<std::string> name() const override { return "the search over the channels"; }
  std::string remedy() const override { return "lower `--bound`, project a smaller instance"; }

  GuardId expand(Words state, Successors& out) override {
    if (is_violation(state)) return GuardId::always;
    const Configuration here = decode(state);
    if (orphan_in(here)) {
      if (orphans_ == Orphans::are_errors) return GuardId::always;
      has_met_orphan_ = true;
    }
    // The execution may stop if no role can receive, and each role that can send may also end.
    bool can_stop = true;
    for (const RoleId role : here.locals.ids()) {
      const Automaton& local = network_.locals[role];
      work_.spend(4 * local.edges(here.locals[role]).size());
      for (const Edge edge : local.edges(here.locals[role])) {
        const bool is_send = network_.routes[edge.label].from == role;
        const LabelKind kind = network_.kind(edge.label);
        if (!is_send && kind == LabelKind::message && !can_receive(here, {role, edge.label}))
          continue;
        can_stop &= is_send && local.is_final(here.locals[role]);
        work_.spend(4 * state.size());
        if (kind == LabelKind::message) add_successor(here, role, edge, out);
        if (kind == LabelKind::timeout) add_timeout(here, role, edge, out);
      }
    }
    return can_stop && !is_complete(here) ? GuardId::always : GuardId::never;
  }

  ChannelSearch run() {
    const std::optional<Found> found = search(*this, work_.budget());
    if (!found) return {std::nullopt, has_met_bound_, has_met_orphan_};
    ProjectionError error;
    for (const LabelId label : found->trace) error.events.push_back(events_[label]);
    if (!is_violation(found->state) && orphans_ == Orphans::are_errors)
      error.orphan = orphan_in(decode(found->state));
    error.stops = !is_violation(found->state) && !error.orphan;
    return {std::move(error), has_met_bound_, has_met_orphan_};
  }

 private:
  static bool is_violation(Words state) { return state.size() == 1; }

  /// Returns a message that is ready to be received, but that its receiver can never come to take.
  std::optional<RoleEvent> orphan_in(const Configuration& at) {
    for (const RoleEvent reception : at.pending) {
      if (!can_receive(at, reception)) continue;
      const auto [entry, is_new] = can_take_.try_emplace({reception.role, reception.label});
      if (is_new) {
        work_.spend(8 * network_.locals[reception.role].edge_count());
        entry->second = states_that_can_take(network_, reception, channels_);
      }
      if (!entry->second[at.locals[reception.role]]) return reception;
    }
    return std::nullopt;
  }

  Configuration start() const {
    Configuration made{IdVector<RoleId, StateId>(network_.locals.size())};
    if (order_ == Order::causal)
      made.histories.ahead = decltype(RoleHistories::ahead)(made.locals.size());
    return made;
  }

  static Word pair(std::uint32_t high, std::uint32_t low) { return (Word{high} << 32U) | low; }
  static RoleEvent event_in(Word word) {
    return {id_at<RoleId>(word >> 32U), id_at<LabelId>(static_cast<std::uint32_t>(word))};
  }

  /// Writes the settled state, the number of pending receptions, each role's state, the pending
  /// receptions, and then the unsettled events of each role.
  static void encode(const Configuration& at, std::vector<Word>& words) {
    words = {index(at.histories.settled), at.pending.size()};
    for (const StateId local : at.locals) words.push_back(index(local));
    for (const auto [role, label] : at.pending) words.push_back(pair(index(role), index(label)));
    for (const RoleId role : at.histories.ahead.ids()) {
      for (const LabelId label : at.histories.ahead[role])
        words.push_back(pair(index(role), index(label)));
    }
  }

  Configuration decode(Words words) const {
    Configuration at = start();
    at.histories.settled = id_at<StateId>(words[0]);
    for (const RoleId role : at.locals.ids())
      at.locals[role] = id_at<StateId>(words[2 + index(role)]);
    for (const Word word : words.subspan(2 + at.locals.size())) {
      const RoleEvent event = event_in(word);
      if (at.pending.size() < words[1]) {
        at.pending.push_back(event);
      } else {
        at.histories.ahead[event.role].push_back(event.label);
      }
    }
    return at;
  }

  /// Returns the contents of the channel that `reception` reads from.
  std::span<const RoleEvent> channel(const Configuration& at, RoleEvent reception) const {
    const auto name = [&](RoleEvent each) {
      return std::pair(each.role, network_.routes[each.label].from);
    };
    const auto [first, last] = std::ranges::equal_range(at.pending, name(reception), {}, name);
    return {first, last};
  }

  bool can_receive(const Configuration& at, RoleEvent reception) const {
    const std::span<const RoleEvent> own = channel(at, reception);
    return channels_.keep_order ? !own.empty() && own.front() == reception
                                : llvm::is_contained(own, reception);
  }

  /// Puts a message into its channel. Returns false if the channel is full.
  bool enqueue(Configuration& at, RoleEvent reception) const {
    const std::span<const RoleEvent> own = channel(at, reception);
    assert(own.size() <= channels_.bound && "no channel exceeds the bound");
    if (own.size() == channels_.bound) return false;
    const auto place = channels_.keep_order
                           ? own.end()
                           : std::ranges::upper_bound(own, reception.label, {}, &RoleEvent::label);
    at.pending.insert(at.pending.begin() + (std::to_address(place) - at.pending.data()), reception);
    return true;
  }

  /// Adds `event` to the histories, and returns whether the protocol allows it.
  bool follow(RoleHistories& histories, RoleEvent event, bool is_send) {
    if (order_ == Order::causal) {
      histories.ahead[event.role].push_back(event.label);
      matcher_.settle(histories);
      return matcher_.fit_a_run(histories);
    }
    const std::optional<StateId> next =
        is_send ? network_.global.after(histories.settled, event.label) : histories.settled;
    histories.settled = next.value_or(histories.settled);
    return next.has_value();
  }

  /// Adds the state after `role` takes `edge`. The event is checked against the protocol before the
  /// bounds are applied, so a wrong send is found even if its channel is full. An event that a
  /// bound cuts off still counts as possible in expand(), so a bound never causes a false deadlock.
  void add_successor(const Configuration& here, RoleId role, Edge edge, Successors& out) {
    const Route& route = network_.routes[edge.label];
    const RoleEvent event{role, edge.label};
    const bool is_send = route.from == role;
    const auto label = id_at<LabelId>(
        first_events_[edge.label] +
        (is_send ? 0
                 : 1 + static_cast<std::size_t>(llvm::find(route.to, role) - route.to.begin())));
    next_ = here;
    next_.locals[role] = edge.target;
    if (!follow(next_.histories, event, is_send)) {
      out.add(label, Words(std::array<Word, 1>{}));
      return;
    }
    // What follows may have been left out of an unfolding. In the causal order, only the sender
    // knows.
    if (network_.has_edge_beyond(network_.global, next_.histories.settled) ||
        (is_send && order_ == Order::causal &&
         network_.has_edge_beyond(network_.locals[role], here.locals[role])))
      return;
    assert((is_send || can_receive(next_, event)) && "only a message in its channel is received");
    if (!is_send) next_.pending.erase(llvm::find(next_.pending, event));
    const auto has_room = [&](RoleId receiver) { return enqueue(next_, {receiver, edge.label}); };
    if ((is_send && !llvm::all_of(route.to, has_room)) ||
        (order_ == Order::causal && next_.histories.ahead[role].size() > channels_.most_ahead())) {
      has_met_bound_ = true;
      return;
    }
    encode(next_, words_);
    assert(!is_violation(words_) && "no configuration is encoded like a violation");
    out.add(label, Words(words_));
  }

  void add_timeout(const Configuration& here, RoleId role, Edge edge, Successors& out) {
    next_ = here;
    next_.locals[role] = edge.target;
    encode(next_, words_);
    out.add(id_at<LabelId>(first_events_[edge.label] + index(role)), Words(words_));
  }

  bool is_complete(const Configuration& at) {
    for (const RoleId role : at.locals.ids()) {
      if (!network_.locals[role].is_final(at.locals[role])) return false;
    }
    return at.pending.empty() && matcher_.fit_a_complete_run(at.histories);
  }

  const Network& network_;
  Order order_;
  Channels channels_;
  Orphans orphans_;
  WorkBudget& work_;
  HistoryMatcher matcher_;
  /// The event that each label of this system stands for. Each label of the protocol has a run of
  /// entries: its send, and then its receptions.
  IdVector<LabelId, RoleEvent> events_;
  /// For each label of the protocol, where its run starts in `events_`.
  IdVector<LabelId, std::uint32_t> first_events_;
  Configuration next_;
  std::vector<Word> words_;
  /// A cache of states_that_can_take().
  std::map<std::pair<RoleId, LabelId>, IdVector<StateId, bool>> can_take_;
  bool has_met_bound_ = false;
  bool has_met_orphan_ = false;
};

}  // namespace

IdVector<StateId, bool> states_that_can_take(const Network& network, RoleEvent reception,
                                             const Channels& channels) {
  const Automaton& local = network.locals[reception.role];
  const auto can_come_first = [&](Edge edge) {
    return !channels.keep_order ||
           network.routes[edge.label].from != network.routes[reception.label].from;
  };
  return Predecessors(local, can_come_first).leading_to([&](StateId state) {
    return llvm::any_of(local.edges(state), [&](Edge edge) {
      return edge.label == reception.label || network.kind(edge.label) >= LabelKind::further;
    });
  });
}

ChannelSearch search_channels(const Network& network, Order order, const Channels& channels,
                              WorkBudget& work, Orphans orphans) {
  return ChannelSystem(network, order, channels, orphans, work).run();
}

}  // namespace gtc
