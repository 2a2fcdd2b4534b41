#include "monitor/order/held_records.h"

#include <algorithm>
#include <utility>

#include "monitor/log/record_coding.h"

namespace gtc::monitor {

const std::vector<SlotId>& HeldRecords::slots() {
  if (slots_.empty()) {
    slots_ = mapping_.wanted_slots();
    current_.record.cells = IdVector<SlotId, Cell>(mapping_.slot_count());
  }
  return slots_;
}

std::optional<Duration> HeldRecords::push(Duration time, std::size_t file, const Record& record) {
  encoder_.bytes().clear();
  encoder_.number(file);
  encoder_.text(record.raw);
  write_record(encoder_, record, slots());
  queue_.push(time, encoder_.bytes());
  return time < released_ ? std::optional(*released_ - time) : std::nullopt;
}

void HeldRecords::decode(Decoder& in) {
  current_.file = in.number();
  current_.record.raw = in.text();
  read_record(in, current_.record, slots());
}

void HeldRecords::release(Duration until, llvm::function_ref<void(Duration)> pass_time,
                          llvm::function_ref<void(Held&)> take) {
  const Duration before = released_.value_or(Duration::min());
  until = std::max(until, before);
  while (!empty() && queue_.next_time() <= until) {
    const TimeQueue::Item item = queue_.pop();
    Decoder in(item.bytes, "");
    decode(in);
    current_.time = item.time;
    pass_time(std::max(item.time, before));
    take(current_);
  }
  released_ = until;
  pass_time(until);
}

/// See Note [Checkpoints]. A TimeQueue can be read only by emptying it, so it is built anew.
void HeldRecords::save(Encoder& out) {
  out.time_if_any(released_);
  out.number(queue_.size());
  for (TimeQueue old = std::exchange(queue_, TimeQueue()); old.size() > 0;) {
    TimeQueue::Item item = old.pop();
    out.time(item.time);
    out.text(item.bytes);
    queue_.push(item.time, std::move(item.bytes));
  }
}

void HeldRecords::restore(Decoder& in, std::size_t file_count) {
  released_ = in.time_if_any();
  for (std::size_t left = in.count(); left > 0; --left) {
    const Duration time = in.time();
    const std::string_view bytes = in.text();
    Decoder record(bytes, in.name(), in.format());
    decode(record);
    in.require(record.is_done() && current_.file < file_count);
    queue_.push(time, std::string(bytes));
  }
}

}  // namespace gtc::monitor
