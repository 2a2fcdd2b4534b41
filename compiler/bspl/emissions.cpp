#include "compiler/bspl/emissions.h"

#include <algorithm>
#include <cassert>
#include <map>

#include "compiler/automata/bits.h"

namespace gtc::bspl {

/// Expands the states of one variant. The first word of a state is the variant's number, counting
/// from 1, or 0 in the initial state, which all variants share. Then comes a bit for each message
/// that says whether it has been sent, one for each that says whether the observer has received it,
/// and one for each Source of a required fact.
class EmissionSystem::Stepper {
 public:
  Stepper(const Variant& variant, Word number, std::size_t agent_count,
          std::optional<AgentId> observer, LabelId unseen)
      : variant_(variant),
        messages_(variant.reduced.messages),
        facts_(variant.reduced.facts),
        number_(number),
        observer_(observer),
        unseen_(unseen),
        uses_(agent_count),
        bit_count_(word_bits + (messages_.size() * (observer ? 2 : 1))) {
    for (const Reduced::Message& message : messages_) {
      for (const FactId fact : message.required()) uses_[message.from][fact].is_required = true;
      for (const FactId fact : message.denied()) uses_[message.from][fact].is_denied = true;
    }
    for (std::size_t i = 0; i < messages_.size(); ++i) add_sources(i);
  }

  std::size_t bit_count() const { return bit_count_; }
  /// A rough count of the steps that expand() takes for each successor.
  std::size_t cost() const { return cost_; }

  /// Adds the successors of `state`, and returns whether it is final: every goal is bound, and the
  /// observer has received all that was sent to it.
  bool expand(Words state, Successors& out) {
    state_ = state;
    is_bound_ = IdVector<FactId, bool>(facts_.size());
    bool is_final = true;
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      if (!has(state, sent_bit(i))) continue;
      for (const FactId fact : messages_[i].outs) is_bound_[fact] = true;
      if (!observer_ || !messages_[i].reaches(*observer_) || has(state, received_bit(i))) continue;
      set(out.add(variant_.labels[i], state), received_bit(i), true);
      is_final = false;
    }
    for (std::size_t i = 0; i < messages_.size(); ++i) {
      const bool is_seen = !observer_ || messages_[i].from == observer_;
      if (!has(state, sent_bit(i)) && send(i))
        out.add(is_seen ? variant_.labels[i] : unseen_, Words(next_));
    }
    for (const FactId id : facts_.ids()) is_final &= is_bound_[id] || !facts_[id].is_goal;
    return is_final;
  }

 private:
  /// A message that can bring a fact to an agent. Its bit is set if the agent has needed the fact,
  /// and this message is one of those that could have brought it in time. Only the sources of a
  /// fact that the agent requires have a bit.
  struct Source {
    std::size_t message;
    std::size_t bit;
  };

  /// How one agent uses one fact, and how it can come to know it.
  struct FactUse {
    /// Whether some message of the agent needs the fact to be known, and whether one needs it to be
    /// unknown.
    bool is_required = false;
    bool is_denied = false;
    /// The agent's own messages that carry the fact.
    std::vector<std::size_t> own = {};
    std::vector<Source> sources = {};
  };

  using FactUses = std::map<FactId, FactUse>;

  static bool has(Words words, std::size_t bit) {
    return read_bits(words, static_cast<std::uint32_t>(bit), 1) != 0;
  }
  static void set(std::span<Word> words, std::size_t bit, bool value) {
    assert(bit >= word_bits && "only the sources of a required fact have bits");
    write_bits(words, static_cast<std::uint32_t>(bit), 1, value ? 1 : 0);
  }
  static std::size_t sent_bit(std::size_t message) { return word_bits + message; }
  std::size_t received_bit(std::size_t message) const {
    return sent_bit(messages_.size() + message);
  }

  void add_sources(std::size_t number) {
    const Reduced::Message& message = messages_[number];
    for (const FactId fact : message.carried()) {
      uses_[message.from][fact].own.push_back(number);
      for (const AgentId receiver : message.to) {
        if (receiver == message.from) continue;
        FactUse& known = uses_[receiver][fact];
        known.sources.push_back({number, known.is_required ? bit_count_++ : 0});
      }
      cost_ += 8 * (1 + message.to.size());
    }
  }

  /// Whether the state shows for certain that `agent` knows `fact`: the fact is given, the agent
  /// has sent it, or the agent is the observer and has received it.
  bool knows(Words state, AgentId agent, FactId fact) const {
    const FactUse& known = uses_[agent].at(fact);
    const auto is_sent = [&](std::size_t each) { return has(state, sent_bit(each)); };
    const auto is_received = [&](Source each) { return has(state, received_bit(each.message)); };
    return facts_[fact].is_given || llvm::any_of(known.own, is_sent) ||
           (agent == observer_ && llvm::any_of(known.sources, is_received));
  }

  /// Returns whether the message can be sent, and if so leaves the resulting state in `next_`.
  bool send(std::size_t number) {
    const Reduced::Message& message = messages_[number];
    const auto is_known = [&](FactId fact) { return knows(state_, message.from, fact); };
    const auto is_taken = [&](FactId fact) { return facts_[fact].is_fresh && is_bound_[fact]; };
    const auto is_there = [&](FactId fact) { return is_bound_[fact] || facts_[fact].is_given; };
    if (!llvm::all_of(message.required(), is_there) || llvm::any_of(message.outs, is_taken) ||
        llvm::any_of(message.denied(), is_known))
      return false;
    next_.assign(state_.begin(), state_.end());
    next_.front() = number_;
    set(next_, sent_bit(number), true);
    return message.from == observer_ ? llvm::all_of(message.required(), is_known)
                                     : revise_sources(message);
  }

  /// Updates the sender's possible sources in `next_` for an emission. The sender cannot yet have
  /// received any message that carries a fact which the emission needs to be unknown. Returns false
  /// if that leaves no source for a fact that it needs now or has needed before.
  bool revise_sources(const Reduced::Message& message) {
    const FactUses& uses = uses_[message.from];
    std::vector<std::size_t> withheld;
    for (const FactId fact : message.denied()) {
      for (const Source source : uses.at(fact).sources) withheld.push_back(source.message);
    }
    std::ranges::sort(withheld);
    const auto may_have = [&](Source source) {
      return has(state_, sent_bit(source.message)) &&
             !std::ranges::binary_search(withheld, source.message);
    };
    for (const FactId fact : message.required()) {
      const std::vector<Source>& sources = uses.at(fact).sources;
      if (knows(state_, message.from, fact) || has_possible_source(sources)) continue;
      for (const Source source : sources) set(next_, source.bit, may_have(source));
      if (!has_possible_source(sources)) return false;
    }
    return llvm::all_of(uses, [&](const auto& entry) {
      const auto& [fact, known] = entry;
      if (!known.is_required || !has_possible_source(known.sources)) return true;
      for (const Source source : known.sources) {
        if (!may_have(source)) set(next_, source.bit, false);
      }
      const bool is_justified = has_possible_source(known.sources);
      forget_if_irrefutable(message.from, known.sources);
      return is_justified;
    });
  }

  /// Whether any of a fact's sources is recorded as possible in `next_`.
  bool has_possible_source(const std::vector<Source>& sources) const {
    return llvm::any_of(sources, [&](Source each) { return has(next_, each.bit); });
  }

  /// Clears the record of a fact's sources if no later emission can rule one of them out, so that
  /// states which differ only in that record become equal. That is so if the agent either knows, or
  /// never needs to be unaware of, each fact that the source carries.
  void forget_if_irrefutable(AgentId agent, const std::vector<Source>& sources) {
    const auto is_harmless = [&](FactId fact) {
      return !uses_[agent].at(fact).is_denied || knows(next_, agent, fact);
    };
    const auto is_safe = [&](Source each) {
      return has(next_, each.bit) && llvm::all_of(messages_[each.message].carried(), is_harmless);
    };
    if (llvm::none_of(sources, is_safe)) return;
    for (const Source source : sources) set(next_, source.bit, false);
  }

  const Variant& variant_;
  const std::vector<Reduced::Message>& messages_;
  const IdVector<FactId, Reduced::Fact>& facts_;
  Word number_;
  std::optional<AgentId> observer_;
  LabelId unseen_;
  IdVector<AgentId, FactUses> uses_;
  std::size_t bit_count_;
  std::size_t cost_ = 0;

  Words state_;
  IdVector<FactId, bool> is_bound_;
  std::vector<Word> next_;
};

EmissionSystem::EmissionSystem(const std::vector<Variant>& variants, std::size_t agent_count,
                               std::optional<AgentId> observer, LabelId unseen) {
  for (const Variant& variant : variants) {
    steppers_.emplace_back(variant, steppers_.size() + 1, agent_count, observer, unseen);
    width_ = std::max(width_, (steppers_.back().bit_count() + word_bits - 1) / word_bits);
  }
}

EmissionSystem::~EmissionSystem() = default;

GuardId EmissionSystem::expand(Words state, Successors& out) {
  const std::span<Stepper> all = steppers_;
  bool is_final = false;
  for (Stepper& stepper : state.front() == 0 ? all : all.subspan(state.front() - 1, 1)) {
    const std::size_t before = out.entries().size();
    is_final |= stepper.expand(state, out);
    work_ += stepper.cost() * (1 + out.entries().size() - before);
  }
  return is_final ? GuardId::always : GuardId::never;
}

}  // namespace gtc::bspl
