#include "monitor/broker/refusals.h"

#include <algorithm>
#include <cassert>
#include <utility>

#include "compiler/support/limits.h"

namespace gtc::broker {

void Refusals::add(Sequence sequence, std::string answer) {
  constexpr std::size_t most_answers = 10'000;
  constexpr std::size_t most_bytes = 16 * mebibyte;
  assert((answers_.empty() || answers_.rbegin()->first < sequence) &&
         "each event is answered once, in order");
  bytes_ += answer.size();
  answers_.emplace_hint(answers_.end(), sequence, std::move(answer));
  while (answers_.size() > most_answers || bytes_ > most_bytes)
    forget_up_to(answers_.begin()->first);
}

void Refusals::forget_up_to(Sequence sequence) {
  forgotten_ = std::max(forgotten_, sequence);
  for (; !answers_.empty() && answers_.begin()->first <= sequence; answers_.erase(answers_.begin()))
    bytes_ -= answers_.begin()->second.size();
}

const std::string* Refusals::find(Sequence sequence) const {
  const auto found = answers_.find(sequence);
  return found == answers_.end() ? nullptr : &found->second;
}

/// See Note [Checkpoints].
void Refusals::save(monitor::Encoder& out) const {
  out.number(forgotten_);
  out.number(answers_.size());
  for (const auto& [sequence, answer] : answers_) {
    out.number(sequence);
    out.text(answer);
  }
}

Refusals Refusals::restored(monitor::Decoder& in) {
  Refusals refusals;
  refusals.forgotten_ = in.number();
  Sequence last = refusals.forgotten_;
  for (std::size_t left = in.count(); left > 0; --left) {
    const Sequence sequence = in.number();
    const std::string_view answer = in.text();
    in.require(std::exchange(last, sequence) < sequence);
    refusals.add(sequence, std::string(answer));
  }
  return refusals;
}

}  // namespace gtc::broker
