// The part of GlobalTypeSemantics that writes and reads a checkpoint. See Note [Checkpoints].
#include "compiler/model/matching.h"
#include "monitor/conversations/global_type.h"
#include "monitor/conversations/saved.h"

namespace gtc::monitor {

bool GlobalTypeSemantics::has_timer_conditions() const {
  return timers_have_conditions(dfa_.program().protocol());
}

const Numbering& GlobalTypeSemantics::numbering() {
  if (!numbering_) numbering_ = number_program(dfa_.program());
  return *numbering_;
}

void GlobalTypeSemantics::save(Encoder& out) {
  Saver saver(dfa_.program(), numbering(), out);
  totals_.save(out);
  out.flag(has_seen_key_);
  out.flag(has_seen_slice_);
  out.flag(lacks_inputs_);
  lifetimes_.save(out);
  repeats_.save(out);
  shards_.add_coverage(coverage_);
  saver.coverage(coverage_);
  out.number(conversations_.size());
  for (const Conversation& conversation : conversations_) save_conversation(conversation, saver);
}

void GlobalTypeSemantics::restore(Decoder& in) {
  Loader loader(dfa_, numbering(), in);
  totals_.restore(in);
  has_seen_key_ = in.flag();
  has_seen_slice_ = in.format() < 2 || in.flag();
  if (in.format() >= 2) {
    lacks_inputs_ = in.flag();
    lifetimes_.restore(in);
    repeats_.restore(in);
  } else {
    const bool lacked_times = in.flag();
    lacks_inputs_ = in.flag();
    files_.restore(in);
    lifetimes_.restore(in);
    loop_.clock().restore_format_1(in, lacked_times, lifetimes_.now());
  }
  loader.coverage(coverage_);
  for (std::size_t left = in.count(); left > 0; --left) restore_conversation(loader);
  // The earlier run may have read a file where this one reads a pipe.
  for (Conversation& conversation : conversations_) schedule(conversation);
}

void GlobalTypeSemantics::save_conversation(const Conversation& conversation, Saver& saver) const {
  Encoder& out = saver.out();
  out.text(conversation.key());
  saver.state(conversation.state);
  saver.history(conversation.history);
  out.flag(conversation.has_violated);
  out.flag(conversation.is_lost);
  out.number(conversation.latest);
  repairs_.save(conversation, saver);
  out.flag(conversation.extras != nullptr);
  if (conversation.extras == nullptr) return;

  const Conversation::Extras& extras = *conversation.extras;
  saver.bindings(extras.bindings);
  if (each_slot_) {
    extras.slices->save(saver);
  } else if (clock_.is_needed()) {
    saver.timers(extras.timers);
  }
  saver.timer_handle(extras.handle);
  out.number(extras.record_number);
  if (lifetimes_.are_needed()) extras.times.save(out);
}

void GlobalTypeSemantics::restore_conversation(Loader& loader) {
  Decoder& in = loader.in();
  const std::string_view key = in.text();
  Conversation& conversation = conversations_.add({key, Conversations::hash(key)});
  conversation.state = loader.state();
  conversation.history = loader.history();
  conversation.has_violated = in.flag();
  conversation.is_lost = in.flag();
  conversation.latest = in.number();
  repairs_.restore(conversation, loader);
  if (!in.flag()) {
    in.require(!each_slot_ && !lifetimes_.are_needed());
    return;
  }

  Conversation::Extras& extras = conversations_.extras_of(conversation);
  extras.bindings = loader.bindings();
  if (each_slot_) {
    extras.slices = std::make_unique<Slices>(dfa_, clock_, conversation.state, options_.reuses_keys,
                                             Duration());
    extras.slices->restore(loader);
  } else if (clock_.is_needed()) {
    extras.timers = loader.timers();
  }
  extras.handle = loader.timer_handle();
  if (in.format() >= 2) extras.record_number = in.number();
  if (!lifetimes_.are_needed()) return;
  if (in.format() >= 2) {
    extras.times = Lifetime::Times::restored(in);
  } else {
    restore_format_1_times(conversation, in);
  }
  lifetimes_.restore(extras);
}

/// Format 1 has a conversation's times only with `--idle`. Otherwise its timers tell its time.
void GlobalTypeSemantics::restore_format_1_times(Conversation& conversation, Decoder& in) const {
  Conversation::Extras& extras = *conversation.extras;
  const Duration of_timers = extras.slices ? extras.slices->now() : Duration(extras.timers.now);
  const Duration own = options_.idle ? in.time() : of_timers;
  const Duration log = options_.idle ? in.time() : lifetimes_.now().value_or(own);
  if (own == Duration::min()) return;  // which stands for none
  extras.times = {own, std::max(own, log)};
  if (options_.time.has_own_clock) {
    extras.times.log = own;
  } else if (clock_.is_needed()) {
    extras.times.stated = {own, conversation.latest};
  }
}

}  // namespace gtc::monitor
