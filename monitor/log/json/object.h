// Turns one JSON object into a record. This is the only user of simdjson.
#pragma once

#include <memory>
#include <string_view>

#include "monitor/log/log.h"

namespace gtc::monitor {

/// Fills a log's records from JSON objects. It learns the layouts of the objects as it goes, so one
/// reader should serve a whole log. See Note [Shapes].
class JsonObjectReader {
 public:
  explicit JsonObjectReader(Log& log);
  ~JsonObjectReader();

  /// Makes a record of `text`, and delivers, skips or rejects it. `text` must lie in the input's
  /// window.
  void read(std::string_view text);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace gtc::monitor
