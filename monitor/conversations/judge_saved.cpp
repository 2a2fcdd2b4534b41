// The part of Judge that writes and reads a checkpoint. See Note [Checkpoints].
#include "monitor/conversations/judge.h"
#include "monitor/conversations/saved.h"

namespace gtc::monitor {

Signature Judge::signature() { return numbering().signature; }

const Numbering& Judge::numbering() {
  if (!numbering_) numbering_ = number_protocol(dfa_.compiled(), dfa_.system());
  return *numbering_;
}

void Judge::save_state(Encoder& out) {
  Saver saver(dfa_, numbering(), out);
  save_totals(out);
  out.flag(has_seen_key_);
  out.flag(has_seen_slice_);
  out.flag(lacks_inputs_);
  out.time_if_any(now_);
  freed_keys_.save(out);
  repeats_.save(out);
  saver.coverage(dfa_.coverage());
  out.number(conversations_.size());
  for (const Conversation& conversation : conversations_) save_conversation(conversation, saver);
}

void Judge::restore_state(Decoder& in) {
  Loader loader(dfa_, numbering(), in);
  restore_totals(in);
  has_seen_key_ = in.flag();
  has_seen_slice_ = in.format() < 2 || in.flag();
  if (in.format() >= 2) {
    lacks_inputs_ = in.flag();
    now_ = in.time_if_any();
    freed_keys_.restore(in);
    repeats_.restore(in);
  } else {
    lacks_times_ = in.flag();
    lacks_inputs_ = in.flag();
    files_.restore(in);
    now_ = in.time_if_any();
    // Format 1 has the latest time of any record, which may be a stray's, and so is not confirmed.
    if (now_ && options_.time.has_own_clock) {
      log_clock_.set(*now_);
    } else if (now_) {
      log_clock_.observe({.time = *now_, .position = files_.end(), .starts_over = true});
    }
    time_reader_.restore(in);
  }
  dfa_.restore(loader.coverage());
  for (std::size_t left = in.count(); left > 0; --left) restore_conversation(loader);
  // The earlier run may have read a file where this one reads a pipe.
  for (Conversation& conversation : conversations_) schedule(conversation);
}

void Judge::save_conversation(const Conversation& conversation, Saver& saver) const {
  Encoder& out = saver.out();
  out.text(conversation.key());
  saver.state(conversation.state);
  saver.history(conversation.history);
  out.flag(conversation.has_violated);
  out.flag(conversation.is_lost);
  out.number(conversation.latest);
  out.flag(conversation.extras != nullptr);
  if (!conversation.extras) return;

  const Conversation::Extras& extras = *conversation.extras;
  out.number(extras.bindings.size());
  for (const Binding& binding : extras.bindings) {
    out.text(binding.agent);
    saver.numbering().roles.write(out, index(binding.role));
  }
  if (each_slot_) {
    extras.slices->save(saver);
  } else if (clock_.is_needed()) {
    saver.timers(extras.timers);
  }
  saver.ticket(extras.ticket);
  out.number(extras.record_number);
  if (follows_time()) extras.times.save(out);
}

void Judge::restore_conversation(Loader& loader) {
  Decoder& in = loader.in();
  const std::string_view key = in.text();
  Conversation& conversation = conversations_.add({key, Conversations::hash(key)});
  conversation.state = loader.state();
  conversation.history = loader.history();
  conversation.has_violated = in.flag();
  conversation.is_lost = in.flag();
  conversation.latest = in.number();
  if (!in.flag()) {
    in.require(!each_slot_ && !follows_time());
    return;
  }

  Conversation::Extras& extras = conversation.make_extras();
  extras.bindings.resize(in.count());
  for (Binding& binding : extras.bindings)
    binding = {std::string(in.text()), id_at<RoleId>(loader.numbering().roles.read(in))};
  if (each_slot_) {
    extras.slices = std::make_unique<Slices>(dfa_, clock_, conversation.state, options_.reuses_keys,
                                             Duration());
    extras.slices->restore(loader);
  } else if (clock_.is_needed()) {
    extras.timers = loader.timers();
  }
  extras.ticket = loader.ticket();
  agenda_.restore(conversation, extras.ticket);
  if (in.format() >= 2) extras.record_number = in.number();
  if (follows_time()) restore_times(conversation, in);
}

/// Format 1 has a conversation's times only with `--idle`. Otherwise its timers tell its own.
void Judge::restore_times(Conversation& conversation, Decoder& in) const {
  Conversation::Extras& extras = *conversation.extras;
  if (in.format() >= 2) {
    extras.times = Conversation::Times::restored(in);
    return;
  }
  const Duration of_timers = extras.slices ? extras.slices->now() : Duration(extras.timers.now);
  const Duration own = options_.idle ? in.time() : of_timers;
  const Duration log = options_.idle ? in.time() : now_.value_or(own);
  if (own == Duration::min()) return;  // which stands for none
  extras.times = {own, std::max(own, log)};
  if (options_.time.has_own_clock) {
    extras.times.log = own;
  } else if (clock_.is_needed()) {
    extras.times.stated = own;
    extras.times.stated_at = conversation.latest;
  }
}

}  // namespace gtc::monitor
