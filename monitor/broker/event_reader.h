// Turns a stream's messages into the records of a log. Each message is a JSON object, and its
// sequence number serves as its line number.
#pragma once

#include <span>
#include <string>

#include "monitor/broker/stream_consumer.h"
#include "monitor/log/json/object.h"
#include "monitor/loop/log_judge.h"

namespace gtc::broker {

class EventReader {
 public:
  /// If `tells_time` is set, the judge's clock follows the times at which the server stored the
  /// messages.
  EventReader(const std::string& stream, monitor::Mapping& mapping, monitor::LogJudge& judge,
              bool tells_time);

  /// Gives the judge each message and each gap. None is still buffered when this returns.
  void read(std::span<const Delivery> deliveries);

 private:
  void read(std::string_view text);

  monitor::LogJudge& judge_;
  bool tells_time_;
  monitor::Input input_;
  monitor::Log log_;
  monitor::JsonObjectReader objects_{log_};
  std::string texts_;
};

}  // namespace gtc::broker
