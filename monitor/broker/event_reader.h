// Turns a stream's messages into the records of a log. Each message is a JSON object, and its
// sequence number serves as its line number.
#pragma once

#include <span>
#include <string>

#include "monitor/broker/stream_consumer.h"
#include "monitor/log/json/object.h"
#include "monitor/loop/record_loop.h"

namespace gtc::broker {

class EventReader {
 public:
  /// If `tells_time` is set, the loop's clock follows the times at which the server stored the
  /// messages.
  EventReader(const std::string& stream, monitor::Mapping& mapping, monitor::RecordLoop& loop,
              bool tells_time);

  /// Gives the loop each message and each gap. None is still buffered when this returns.
  void read(std::span<const Delivery> deliveries);

 private:
  void read(std::string_view text);

  monitor::RecordLoop& loop_;
  bool tells_time_;
  monitor::Input input_;
  monitor::Log log_;
  monitor::JsonObjectReader objects_{log_};
  std::string texts_;
};

}  // namespace gtc::broker
