#include "compiler/dfa/comparison.h"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/automata/explore.h"
#include "compiler/branches/packed_system.h"
#include "compiler/model/examples.h"
#include "compiler/model/joint_alphabet.h"
#include "compiler/model/notation.h"

namespace gtc {
namespace {

using Specs = std::array<const Dfa*, 2>;
using StatePair = std::array<StateId, 2>;

/// Stands for the state of an automaton that has refused an event.
constexpr auto refused = id_at<StateId>(~std::uint32_t{0});
/// Stands for the state of an automaton that has refused the other's timeout. It goes on waiting
/// where the other does not, so each has an extra trace.
constexpr auto still_waiting = id_at<StateId>(~std::uint32_t{1});

bool has_refused(StateId state) { return state >= still_waiting; }

Word word_of(StatePair states) { return (Word{index(states[1])} << 32U) | index(states[0]); }

StatePair pair_in(Words state) {
  return {id_at<StateId>(static_cast<std::uint32_t>(state.front())),
          id_at<StateId>(state.front() >> 32U)};
}

/// Steps both automata by joint symbols. A state is final if the trace to it is an extra trace of
/// one of the sides that are `sought`.
class PairSystem final : public TransitionSystem {
 public:
  PairSystem(const Specs& specs, const JointAlphabet& joint, std::array<bool, 2> sought)
      : specs_(specs),
        joint_(joint),
        sought_(sought),
        targets_(joint.alphabet().symbols.size(), {refused, refused}) {}

  std::size_t width() const override { return 1; }
  std::vector<Word> initial() const override { return {0}; }
  std::optional<std::string> name() const override { return "the comparison"; }
  std::string remedy() const override { return "compare smaller instances"; }

  /// The side for which the trace to `states` is an extra trace, if there is one.
  std::optional<std::size_t> side_with_extra(StatePair states) const {
    const auto rank = [&](std::size_t side) {
      if (has_refused(states.at(side))) return 0;
      return specs_.at(side)->automaton().is_final(states.at(side)) ? 2 : 1;
    };
    const std::size_t higher = rank(0) > rank(1) ? 0 : 1;
    if (rank(0) != rank(1) && sought_.at(higher)) return higher;
    return states.at(1 - higher) == still_waiting ? std::optional(1 - higher) : std::nullopt;
  }

  GuardId expand(Words state, Successors& out) override {
    const StatePair states = pair_in(state);
    if (side_with_extra(states)) return GuardId::always;
    if (has_refused(states[0]) || has_refused(states[1])) return GuardId::never;
    taken_.clear();
    for (const std::size_t side : {0U, 1U}) {
      for (const Edge edge : specs_[side]->automaton().edges(states[side])) {
        for (const SymbolId symbol : joint_.parts(side, symbol_of(edge.label))) {
          if (targets_[symbol][0] == refused) taken_.push_back(symbol);
          targets_[symbol][side] = edge.target;
        }
      }
    }
    for (const SymbolId symbol : taken_) {
      StatePair next = std::exchange(targets_[symbol], {refused, refused});
      if (llvm::is_contained(next, refused) &&
          timer_of(joint_.protocol(), joint_.alphabet().symbols[symbol]))
        std::ranges::replace(next, refused, still_waiting);
      const std::array word{word_of(next)};
      out.add(PackedSystem::label_of(symbol), std::span(word));
    }
    return GuardId::never;
  }

 private:
  const Specs& specs_;
  const JointAlphabet& joint_;
  std::array<bool, 2> sought_;
  IdVector<SymbolId, StatePair> targets_;
  std::vector<SymbolId> taken_;
};

/// Minimal automata are equivalent exactly if their states correspond one to one. Testing that
/// needs no table of pairs, so it goes before the search.
bool are_isomorphic(const Specs& specs, const JointAlphabet& joint) {
  const Automaton& first = specs[0]->automaton();
  if (first.state_count() != specs[1]->automaton().state_count()) return false;
  PairSystem pairs(specs, joint, {true, true});
  IdVector<StateId, StateId> partners(first.state_count(), refused);
  partners[Automaton::initial] = Automaton::initial;
  Successors next;
  for (const StateId state : first.states()) {
    next.clear();
    if (pairs.expand(std::array{word_of({state, partners[state]})}, next) != GuardId::never)
      return false;
    for (const Successors::Entry& entry : next.entries()) {
      const auto [own, other] = pair_in(next.target(entry));
      if (has_refused(own) || has_refused(other)) return false;
      if (const StateId known = std::exchange(partners[own], other);
          known != refused && known != other)
        return false;
    }
  }
  return true;
}

/// The automata know nothing of deadlines, so they can settle the matter only if those are the
/// same.
void check_deadlines(const Specs& specs, const JointAlphabet& joint) {
  for (const std::size_t side : {0U, 1U}) {
    std::set<JointAlphabet::Timing> others;
    for (const Timer& timer : specs[1 - side]->protocol().timers) {
      if (!timer.timeout) others.insert(joint.timing(1 - side, timer));
    }
    for (const Timer& timer : specs[side]->protocol().timers) {
      if (timer.timeout || others.contains(joint.timing(side, timer))) continue;
      throw Failure(Code::unsupported,
                    "cannot compare protocols whose deadlines differ, and the other lacks this one",
                    {{timer.span}}, "give both the same deadlines, to compare the rest");
    }
  }
}

std::string message_with_label(const Dfa& spec, StateId state, std::string_view label) {
  const Protocol& protocol = spec.protocol();
  for (const Edge edge : spec.automaton().edges(state)) {
    for (const MessageId id : spec.alphabet().symbols[spec.labels()[edge.label].symbol].messages) {
      if (has_label(protocol.messages[id], label)) return describe_message(protocol, id);
    }
  }
  return "";
}

ExtraTrace describe_extra(const Specs& specs, const JointAlphabet& joint, std::size_t side,
                          const Found& found, const Budget& budget) {
  const Dfa& own = *specs.at(side);
  const Dfa& other = *specs.at(1 - side);
  const auto label_in = [&](std::size_t party, LabelId label) {
    return PackedSystem::label_of(joint.own(party, symbol_of(label)).value());
  };
  Trace trace;
  for (const LabelId label : found.trace) trace.push_back(label_in(side, label));
  ExtraTrace extra{own.names_of(trace), !has_refused(pair_in(found.state).at(1 - side))};

  StateId state = Automaton::initial;
  for (const LabelId label : llvm::ArrayRef(found.trace).drop_back(extra.is_ending ? 0 : 1))
    state = other.automaton().after(state, label_in(1 - side, label)).value();
  for (const Edge edge : other.automaton().edges(state))
    extra.instead.push_back(other.names_of({edge.label}).front());
  if (extra.is_ending) return extra;

  const SymbolId last = own.labels()[trace.back()].symbol;
  trace.pop_back();
  extra.place = own.place_of(trace, last, budget);
  const SymbolId event = symbol_of(found.trace.back());
  const Protocol& protocol = own.protocol();
  if (const std::optional<TimerId> timer = timer_of(protocol, own.alphabet().symbols[last])) {
    extra.event = "a timeout of " + to_text(protocol, protocol.timers[*timer]);
  } else if (const Examples examples(joint.protocol(), joint.alphabet()); examples.has(event)) {
    const Example example = examples.event(event);
    extra.event = to_text(example);
    extra.near_miss = message_with_label(other, state, example.label);
  }
  if (extra.event == extra.trace.back()) extra.event.clear();
  return extra;
}

}  // namespace

std::array<std::optional<ExtraTrace>, 2> compare(const Dfa& first, const Dfa& second,
                                                 const Budget& budget) {
  const Specs specs{&first, &second};
  for (const Dfa* spec : specs) refuse_data(spec->protocol(), "compare");
  const JointAlphabet joint(
      {{first.protocol(), first.alphabet()}, {second.protocol(), second.alphabet()}});
  check_deadlines(specs, joint);
  if (are_isomorphic(specs, joint)) return {};

  std::array<std::optional<ExtraTrace>, 2> extras;
  while (!extras[0] || !extras[1]) {
    PairSystem pairs(specs, joint, {!extras[0], !extras[1]});
    const std::optional<Found> found = search(pairs, budget);
    if (!found) break;
    const std::size_t side = pairs.side_with_extra(pair_in(found->state)).value();
    const bool is_waiting = pair_in(found->state).at(side) == still_waiting;
    extras.at(side) = describe_extra(specs, joint, is_waiting ? 1 - side : side, *found, budget);
    extras.at(side)->is_waiting = is_waiting;
  }
  return extras;
}

}  // namespace gtc
