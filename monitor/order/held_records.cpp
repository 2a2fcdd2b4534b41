#include "monitor/order/held_records.h"

#include <algorithm>
#include <utility>

#include "monitor/log/record_coding.h"
#include "monitor/order/ties.h"

namespace gtc::monitor {

const std::vector<SlotId>& HeldRecords::slots() {
  if (slots_.empty()) {
    slots_ = mapping_.wanted_slots();
    current_.record.cells = IdVector<SlotId, Cell>(mapping_.slot_count());
  }
  return slots_;
}

void HeldRecords::encode(Duration time, int nanoseconds, std::size_t file, const Record& record) {
  std::string& bytes = encoder_.bytes();
  const auto shifted = static_cast<unsigned>(nanoseconds + 1000);
  bytes = {static_cast<char>(shifted >> 8U), static_cast<char>(shifted)};
  if (tiebreak_) append_tiebreak(bytes, record.cells[*tiebreak_], record.separator);
  tiebreak_size_ = bytes.size();
  encoder_.number(file);
  encoder_.text(record.raw);
  write_record(encoder_, record, slots());
  encoder_.number(record.span.id);
  encoder_.number(record.span.parent);
  queue_.push(time, bytes, tiebreak_size_);
}

std::optional<Duration> HeldRecords::push(Duration time, int nanoseconds, std::size_t file,
                                          const Record& record) {
  encode(time, nanoseconds, file, record);
  if (time < released_) return *released_ - time;
  const std::string_view tiebreak = std::string_view(encoder_.bytes()).substr(0, tiebreak_size_);
  return time == last_time_ && tiebreak < last_tiebreak_ ? std::optional(Duration()) : std::nullopt;
}

void HeldRecords::decode(Decoder& in) {
  current_.file = in.number();
  current_.record.raw = in.text();
  read_record(in, current_.record, slots());
  if (in.format() >= 4) current_.record.span = {in.number(), in.number()};
}

void HeldRecords::decode(const TimeQueue::Item& item) {
  Decoder in(std::string_view(item.bytes).substr(item.tiebreak_size), "");
  decode(in);
  current_.time = item.time;
}

/// `items` has one span, which is `current_`. This adds those that tie with it, and orders them.
void HeldRecords::pop_simultaneous_spans(std::vector<TimeQueue::Item>& items) {
  std::vector spans{current_.record.span};
  while (!empty() && items.size() < max_simultaneous_spans &&
         queue_.next()->time == items.front().time &&
         queue_.next()->tiebreak() == items.front().tiebreak()) {
    decode(items.emplace_back(queue_.pop()));
    spans.push_back(current_.record.span);
  }
  std::vector<TimeQueue::Item> ordered;
  ordered.reserve(items.size());
  for (const std::size_t i : parents_first(spans)) ordered.push_back(std::move(items[i]));
  items = std::move(ordered);
  decode(items.front());
}

void HeldRecords::release(Duration until, llvm::function_ref<void(Duration)> pass_time,
                          llvm::function_ref<void(Held&)> take, llvm::function_ref<void()> poll) {
  constexpr std::uint64_t records_per_poll = 4096;
  const Duration before = released_.value_or(Duration::min());
  until = std::max(until, before);
  std::vector<TimeQueue::Item> items;
  for (std::uint64_t count = 1; !empty() && queue_.next()->time <= until; ++count) {
    items.clear();
    decode(items.emplace_back(queue_.pop()));
    if (current_.record.span.id != 0) pop_simultaneous_spans(items);
    last_time_ = current_.time;
    last_tiebreak_ = items.front().tiebreak();
    for (const TimeQueue::Item& item : items) {
      if (&item != items.data()) decode(item);
      pass_time(std::max(item.time, before));
      take(current_);
    }
    if (poll && count % records_per_poll == 0) poll();
  }
  released_ = until;
  pass_time(until);
}

/// See Note [Checkpoints]. A TimeQueue can be read only by emptying it, so it is built anew.
void HeldRecords::save(Encoder& out) {
  out.time_if_any(released_);
  out.time_if_any(last_time_);
  out.text(last_tiebreak_);
  out.number(queue_.size());
  for (TimeQueue old = std::exchange(queue_, TimeQueue()); old.size() > 0;) {
    TimeQueue::Item item = old.pop();
    out.time(item.time);
    out.text(item.bytes);
    out.number(item.tiebreak_size);
    queue_.push(item.time, std::move(item.bytes), item.tiebreak_size);
  }
}

void HeldRecords::restore(Decoder& in, std::size_t file_count) {
  const bool has_tiebreaks = in.format() >= 4;
  released_ = in.time_if_any();
  if (has_tiebreaks) {
    last_time_ = in.time_if_any();
    last_tiebreak_ = in.text();
  }
  for (std::size_t left = in.count(); left > 0; --left) {
    const Duration time = in.time();
    const std::string_view bytes = in.text();
    const std::size_t tiebreak_size = has_tiebreaks ? in.below(bytes.size()) : 0;
    Decoder record(bytes.substr(tiebreak_size), in.name(), in.format());
    decode(record);
    in.require(record.is_done() && current_.file < file_count);
    if (has_tiebreaks) {
      queue_.push(time, std::string(bytes), tiebreak_size);
    } else {
      encode(time, 0, current_.file, current_.record);
    }
  }
}

}  // namespace gtc::monitor
