// Messages as the records of a log: each is a JSON object, whose line is its sequence number.
#pragma once

#include <span>
#include <string>

#include "monitor/broker/follower.h"
#include "monitor/log/json/object.h"
#include "monitor/loop/log_judge.h"

namespace gtc::broker {

class EventReader {
 public:
  /// If it `tells_time`, each event happens when it was stored.
  EventReader(const std::string& stream, monitor::Mapping& mapping, monitor::LogJudge& judge,
              bool tells_time);

  /// The judge has had them all when this returns.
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
