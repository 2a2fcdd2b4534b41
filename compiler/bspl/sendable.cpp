#include "compiler/bspl/sendable.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

namespace gtc::bspl {
namespace {

/// A message that no rehearsal has had goes as soon as it can. The others wait until all has
/// arrived, so that they take no chance away from those.
class Rehearsal {
 public:
  Rehearsal(const Reduced& reduced, IdVector<SchemaId, bool>& is_sent)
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

  /// Returns whether it had a new message.
  bool run() && {
    while (!new_.empty() || !in_flight_.empty() || !old_.empty()) {
      if (!new_.empty()) {
        send(take_first(new_));
      } else if (!in_flight_.empty()) {
        const Reduced::Message& message = take_first(in_flight_);
        for (const AgentId receiver : message.to) learn(receiver, message);
      } else {
        send(take_first(old_));
      }
    }
    return has_news_;
  }

 private:
  using Queue = std::deque<const Reduced::Message*>;

  static const Reduced::Message& take_first(Queue& queue) {
    const Reduced::Message* first = queue.front();
    queue.pop_front();
    return *first;
  }

  void make_ready(const Reduced::Message& message) {
    (is_sent_[message.origin] ? old_ : new_).push_back(&message);
  }

  void learn(AgentId agent, const Reduced::Message& message) {
    for (const FactId fact : message.carried()) {
      if (!known_.emplace(agent, fact).second) continue;
      for (const std::size_t number : waiting_[{agent, fact}]) {
        if (--lacking_[number] == 0) make_ready(reduced_.messages[number]);
      }
    }
  }

  void send(const Reduced::Message& message) {
    const auto is_known = [&](FactId fact) {
      return reduced_.facts[fact].is_given || known_.contains({message.from, fact});
    };
    const auto is_taken = [&](FactId fact) {
      return reduced_.facts[fact].is_fresh && is_bound_[fact];
    };
    if (llvm::any_of(message.denied(), is_known) || llvm::any_of(message.outs, is_taken)) return;
    for (const FactId fact : message.outs) is_bound_[fact] = true;
    has_news_ |= !is_sent_[message.origin];
    is_sent_[message.origin] = true;
    learn(message.from, message);
    in_flight_.push_back(&message);
  }

  const Reduced& reduced_;
  IdVector<SchemaId, bool>& is_sent_;
  /// By the message: how many of the facts that it requires are unknown.
  std::vector<std::size_t> lacking_;
  std::map<std::pair<AgentId, FactId>, std::vector<std::size_t>> waiting_;
  std::set<std::pair<AgentId, FactId>> known_;
  IdVector<FactId, bool> is_bound_;
  Queue new_;
  Queue old_;
  Queue in_flight_;
  bool has_news_ = false;
};

}  // namespace

void mark_sendable(const Reduced& reduced, IdVector<SchemaId, bool>& is_sent) {
  constexpr int most_rehearsals = 16;
  for (int count = 0; count < most_rehearsals && llvm::is_contained(is_sent, false); ++count) {
    if (!Rehearsal(reduced, is_sent).run()) return;
  }
}

}  // namespace gtc::bspl
