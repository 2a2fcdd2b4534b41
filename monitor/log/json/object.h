// One JSON object as a record. This is the only user of simdjson.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "monitor/log/log.h"

namespace gtc::monitor {

class JsonObjectReader {
 public:
  explicit JsonObjectReader(Log& log);
  ~JsonObjectReader();

  /// Delivers, skips or rejects `text`, which must lie in the input's window.
  void read(std::string_view text);

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace gtc::monitor
