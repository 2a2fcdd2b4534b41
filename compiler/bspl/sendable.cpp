#include "compiler/bspl/sendable.h"

#include <cassert>
#include <deque>
#include <map>
#include <set>
#include <utility>

namespace gtc::bspl {
namespace {

/// One enactment that tries to send schemas that are not yet marked. Such a message is sent as soon
/// as its sender knows enough. A marked one is sent only when nothing else can happen, since what
/// it binds might disable an unmarked one.
class GreedyEnactment {
 public:
  GreedyEnactment(const Reduced& reduced, IdVector<SchemaId, bool>& is_sent)
      : reduced_(reduced),
        is_sent_(is_sent),
        lacking_(reduced.messages.size()),
        is_bound_(reduced.facts.size()) {
    for (std::size_t number = 0; number < reduced.messages.size(); ++number) {
      const Reduced::Message& message = reduced.messages[number];
      for (const FactId fact : message.required()) {
        if (reduced.facts[fact].is_given) continue;
        waiting_[{message.from, fact}].push_back(number);
        ++lacking_[number];
      }
      if (lacking_[number] == 0) make_ready(message);
    }
  }

  /// Runs the enactment to its end, and returns whether it marked a new schema.
  bool run() && {
    while (!unmarked_.empty() || !in_flight_.empty() || !marked_.empty()) {
      if (!unmarked_.empty()) {
        send(take_first(unmarked_));
      } else if (!in_flight_.empty()) {
        const Reduced::Message& message = take_first(in_flight_);
        for (const AgentId receiver : message.to) learn(receiver, message);
      } else {
        send(take_first(marked_));
      }
    }
    return has_marked_;
  }

 private:
  using Queue = std::deque<const Reduced::Message*>;

  static const Reduced::Message& take_first(Queue& queue) {
    const Reduced::Message* first = queue.front();
    queue.pop_front();
    return *first;
  }

  void make_ready(const Reduced::Message& message) {
    (is_sent_[message.origin] ? marked_ : unmarked_).push_back(&message);
  }

  void learn(AgentId agent, const Reduced::Message& message) {
    for (const FactId fact : message.carried()) {
      if (!known_.emplace(agent, fact).second) continue;
      for (const std::size_t number : waiting_[{agent, fact}]) {
        if (--lacking_[number] == 0) make_ready(reduced_.messages[number]);
      }
    }
  }

  /// Sends a message whose sender knows all that it requires, unless it has been disabled since.
  void send(const Reduced::Message& message) {
    const auto is_known = [&](FactId fact) {
      return reduced_.facts[fact].is_given || known_.contains({message.from, fact});
    };
    assert(llvm::all_of(message.required(), is_known) && "only a ready message is queued");
    const auto is_taken = [&](FactId fact) {
      return reduced_.facts[fact].is_fresh && is_bound_[fact];
    };
    if (llvm::any_of(message.denied(), is_known) || llvm::any_of(message.outs, is_taken)) return;
    for (const FactId fact : message.outs) is_bound_[fact] = true;
    has_marked_ |= !is_sent_[message.origin];
    is_sent_[message.origin] = true;
    learn(message.from, message);
    in_flight_.push_back(&message);
  }

  const Reduced& reduced_;
  IdVector<SchemaId, bool>& is_sent_;
  /// For each message, how many of the facts that it requires are still unknown to its sender.
  std::vector<std::size_t> lacking_;
  /// For each agent and fact, the agent's messages that require the fact.
  std::map<std::pair<AgentId, FactId>, std::vector<std::size_t>> waiting_;
  std::set<std::pair<AgentId, FactId>> known_;
  IdVector<FactId, bool> is_bound_;
  /// The messages that are ready, of schemas that are not yet marked and of those that are.
  Queue unmarked_;
  Queue marked_;
  Queue in_flight_;
  bool has_marked_ = false;
};

}  // namespace

void mark_sendable(const Reduced& reduced, IdVector<SchemaId, bool>& is_sent) {
  constexpr int most_enactments = 16;
  for (int count = 0; count < most_enactments && llvm::is_contained(is_sent, false); ++count) {
    if (!GreedyEnactment(reduced, is_sent).run()) return;
  }
}

}  // namespace gtc::bspl
