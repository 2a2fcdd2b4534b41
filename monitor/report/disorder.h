// The words for a record whose time does not fit its place in the log.
#pragma once

#include <string>

#include "monitor/loop/findings.h"

namespace gtc::monitor {

struct DisorderText {
  /// `disorder` if it fails the run, and otherwise `stray`.
  const char* kind;
  std::string message;
  std::string remedy;
};

DisorderText describe(const Disorder& disorder);

}  // namespace gtc::monitor
