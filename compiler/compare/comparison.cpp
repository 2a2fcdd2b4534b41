#include "compiler/compare/comparison.h"

#include <algorithm>
#include <set>
#include <utility>

#include "compiler/automata/explore.h"
#include "compiler/branches/packed_system.h"
#include "compiler/compare/pairing.h"
#include "compiler/model/examples.h"
#include "compiler/model/joint_alphabet.h"
#include "compiler/model/lowering.h"
#include "compiler/model/notation.h"
#include "compiler/model/structure.h"
#include "compiler/solver/solver.h"
#include "compiler/support/text.h"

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

/// The automata know nothing of values and deadlines, so they settle the matter alone only if there
/// are none of the first, and the second are the same.
bool do_automata_suffice(const Specs& specs, const JointAlphabet& joint) {
  std::array<std::set<JointAlphabet::Timing>, 2> deadlines;
  for (const std::size_t side : {0U, 1U}) {
    if (monitor_reads_values(specs.at(side)->protocol())) return false;
    for (const Timer& timer : specs.at(side)->protocol().timers) {
      if (!timer.timeout) deadlines.at(side).insert(joint.timing(side, timer));
    }
  }
  return deadlines[0] == deadlines[1];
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
  const bool is_ending = !has_refused(pair_in(found.state).at(1 - side));
  ExtraTrace extra{is_ending ? ExtraTrace::Kind::ending : ExtraTrace::Kind::event,
                   own.names_of(trace)};

  StateId state = Automaton::initial;
  for (const LabelId label : llvm::ArrayRef(found.trace).drop_back(is_ending ? 0 : 1))
    state = other.automaton().after(state, label_in(1 - side, label)).value();
  for (const Edge edge : other.automaton().edges(state))
    extra.instead.push_back(other.names_of({edge.label}).front());
  if (is_ending) return extra;

  const SymbolId last = own.labels()[trace.back()].symbol;
  trace.pop_back();
  extra.place = own.place_of(trace, last, budget);
  const SymbolId event = symbol_of(found.trace.back());
  const Protocol& protocol = own.protocol();
  if (const std::optional<TimerId> timer = timer_of(protocol, own.alphabet().symbols[last])) {
    extra.is_timeout = true;
    extra.event = "a timeout of " + to_text(protocol, protocol.timers[*timer]);
  } else if (const Examples examples(joint.protocol(), joint.alphabet()); examples.has(event)) {
    const Example example = examples.event(event);
    extra.event = to_text(example);
    extra.near_miss = message_with_label(other, state, example.label);
  }
  if (extra.event == extra.trace.back()) extra.event.clear();
  return extra;
}

std::array<Extra, 2> compare_automata(const Specs& specs, const JointAlphabet& joint,
                                      const Budget& budget) {
  std::array<Extra, 2> extras;
  if (are_isomorphic(specs, joint)) return extras;
  while (!extras[0].trace || !extras[1].trace) {
    PairSystem pairs(specs, joint, {!extras[0].trace, !extras[1].trace});
    const std::optional<Found> found = search(pairs, budget);
    if (!found) break;
    const std::size_t side = pairs.side_with_extra(pair_in(found->state)).value();
    const bool is_waiting = pair_in(found->state).at(side) == still_waiting;
    ExtraTrace& extra = extras.at(side).trace.emplace(
        describe_extra(specs, joint, is_waiting ? 1 - side : side, *found, budget));
    if (is_waiting) extra.kind = ExtraTrace::Kind::waiting;
  }
  return extras;
}

/// See Note [Comparing with data].
Extra find_extra(const Pairing& pairing, const Budget& budget) {
  const auto described = [&](const std::optional<PairedRun>& run) {
    return Extra{run ? std::optional(pairing.describe(*run)) : std::nullopt};
  };
  const bool has_collections = llvm::any_of(pairing.specs(), [](const Dfa* each) {
    return each->protocol().expressions.collection_count() != 0;
  });
  std::string why =
      "with keys or collections, gtc has a proof only where the two specs keep the same variables "
      "and collections in step";
  try {
    if (prove_in_lockstep(pairing, budget)) return {};
  } catch (const Undecided& failure) {
    why = failure.what();
  }
  try {
    if (!has_collections) return described(search_product(pairing, budget));
  } catch (const Undecided& failure) {
    why = failure.what();
  }
  const std::optional<PairedRun> run = search_by_trial(pairing, budget);
  return run ? described(run) : Extra{std::nullopt, why};
}

JointAlphabet joint_alphabet_of(const Specs& specs) {
  return JointAlphabet(
      {{specs[0]->protocol(), specs[0]->alphabet()}, {specs[1]->protocol(), specs[1]->alphabet()}});
}

std::array<Extra, 2> compare_dfas(const Specs& specs, bool keeps_role, const Budget& budget) {
  const JointAlphabet joint = joint_alphabet_of(specs);
  if (!keeps_role && do_automata_suffice(specs, joint))
    return compare_automata(specs, joint, budget);
  return {find_extra({specs, joint, 0, keeps_role}, budget),
          find_extra({specs, joint, 1, keeps_role}, budget)};
}

/// A deadline of the second spec that the role must meet, and that is new or shorter, but which its
/// view lacks because the role cannot tell when it starts. Null if there is none.
const Timer* unseen_new_deadline(const Specs& wholes, const Dfa& view) {
  const JointAlphabet joint = joint_alphabet_of(wholes);
  for (const Timer& deadline : wholes[1]->protocol().timers) {
    const auto is_sent = [&](SymbolId answer) { return view.direction(answer) == "!"; };
    if (llvm::none_of(view.alphabet().symbols_of_any(deadline.answers), is_sent) ||
        llvm::any_of(view.protocol().timers,
                     [&](const Timer& each) { return each.span == deadline.span; }))
      continue;
    const JointAlphabet::Timing timing = joint.timing(1, deadline);
    const auto was_as_strict = [&](const Timer& old) {
      const JointAlphabet::Timing earlier = joint.timing(0, old);
      return earlier.starts == timing.starts && earlier.answers == timing.answers &&
             earlier.duration <= timing.duration && !old.computed_duration &&
             !deadline.computed_duration;
    };
    if (llvm::none_of(wholes[0]->protocol().timers, was_as_strict)) return &deadline;
  }
  return nullptr;
}

bool is_settled(const Extra& extra) { return !extra.trace && extra.undecided.empty(); }

}  // namespace

std::array<Extra, 2> compare(const Compared& first, const Compared& second, bool keeps_role,
                             const Budget& budget) {
  const Specs wholes{(first.whole ? first.whole : first.dfa).get(),
                     (second.whole ? second.whole : second.dfa).get()};
  if (!first.whole && !second.whole) return compare_dfas(wholes, keeps_role, budget);

  const Protocol& protocol = first.dfa->protocol();
  const std::string& role = protocol.roles[first.dfa->role().value()].name;
  std::array<Extra, 2> extras;
  if (!first.is_exact || !second.is_exact) {
    extras.fill(
        {std::nullopt, concat("a view of ", role, " may accept more than its protocol allows")});
  } else {
    extras = compare_dfas({first.dfa.get(), second.dfa.get()}, keeps_role, budget);
    const Timer* deadline =
        keeps_role && is_settled(extras[0]) ? unseen_new_deadline(wholes, *second.dfa) : nullptr;
    if (deadline == nullptr) return extras;
    extras[0].undecided = concat(role, " must meet the deadline ",
                                 to_text(source_of(wholes[1]->protocol()), *deadline),
                                 ", but cannot tell when that starts");
  }
  // Equal specs have equal views, whatever gtc can tell of those.
  const std::array<Extra, 2> of_wholes = compare_dfas(wholes, /*keeps_role=*/false, budget);
  return llvm::all_of(of_wholes, is_settled) ? of_wholes : extras;
}

}  // namespace gtc
