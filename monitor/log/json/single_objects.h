// Reads JSON objects that a program hands over one at a time, and not from a file.
#pragma once

#include <string>

#include "monitor/log/json/object.h"

namespace gtc::monitor {

/// The sink has each record by the time that the call returns. Their lines count from 1.
class SingleObjects {
 public:
  /// The mapping must have all its slots by now.
  SingleObjects(const std::string& name, Mapping& mapping, RecordSink& sink)
      : input_(name), log_(input_, mapping, sink, std::nullopt) {}

  void read(std::string_view object) {
    input_.assign(object, {.line = ++count_});
    objects_.read(input_.window());
    log_.flush();
  }

  /// Gives a malformed record.
  void reject(const std::string& message) {
    input_.number_lines_from(++count_);
    log_.reject(message);
    log_.flush();
  }

 private:
  Input input_;
  Log log_;
  JsonObjectReader objects_{log_};
  std::uint64_t count_ = 0;
};

}  // namespace gtc::monitor
