#include "monitor/broker/event_reader.h"

namespace gtc::broker {

EventReader::EventReader(const std::string& stream, monitor::Mapping& mapping,
                         monitor::RecordLoop& loop, bool tells_time)
    : loop_(loop),
      tells_time_(tells_time),
      input_(stream),
      log_(input_, mapping, loop, std::nullopt) {
  loop.open(stream, /*goes_on=*/true);
}

void EventReader::read(std::span<const Delivery> deliveries) {
  texts_.clear();
  for (const Delivery& each : deliveries) {
    if (each.message) texts_ += data_of(each.message);
  }
  input_.assign(texts_, {});
  std::string_view rest = input_.window();
  for (const Delivery& each : deliveries) {
    if (!each.message || tells_time_) log_.flush();
    if (!each.message) {
      loop_.miss(each.sequence, each.last);
      continue;
    }
    if (tells_time_) loop_.advance(each.time);
    const std::size_t size = data_of(each.message).size();
    input_.number_lines_from(each.sequence);
    read(rest.substr(0, size));
    rest.remove_prefix(size);
  }
  log_.flush();
}

void EventReader::read(std::string_view text) {
  if (text.starts_with(monitor::byte_order_mark))
    text.remove_prefix(monitor::byte_order_mark.size());
  if (!text.starts_with('{') || !text.ends_with('}')) text = llvm::StringRef(text).trim();
  if (text.empty()) {
    log_.reject("the message is empty");
  } else if (text.size() > max_record_bytes) {
    log_.reject(monitor::oversized_message());
  } else {
    objects_.read(text);
  }
}

}  // namespace gtc::broker
