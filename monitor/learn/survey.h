// A first look at the start of the logs. A reader copies only the values that it is asked for, so
// this finds out which there are to ask for.
#pragma once

#include <string>
#include <vector>

#include "monitor/learn/observe.h"

namespace gtc::learn {

/// A key, a column, a JSON pointer, a regex's group or a name that `--map` defines.
struct Column {
  std::string name;
  /// Its text in the first few thousand events. That is empty if the value is absent or no scalar.
  std::vector<std::string> values = {};
  /// The events that have a value, scalar or not.
  std::size_t count = 0;
  /// Whether it gives a part of the event, such as its label, or is the source of a `--map`.
  bool is_taken = false;
  /// Whether the call defines it, and so asks for it.
  bool is_defined = false;
};

struct Survey {
  /// Null if there is no such column. There always is a `label`, a `conversation` and a `time`.
  const Column* find(std::string_view name) const;

  std::vector<Column> columns = {};
  std::size_t event_count = 0;
  /// All that the logs offer, and what to pass if the records are inside the log's objects.
  std::string offer = {};
  std::string nesting_advice = {};
};

/// Consumes nothing of a log, and leaves its input in `logs`. Throws Failure if a log cannot be
/// opened or an option is invalid. Any other fault is left for the real reading to report.
Survey survey(const service::Options& options, OpenLogs& logs);

struct FieldChoice {
  std::vector<std::string> declared;
  /// The values that all events have, in a log of more than a few labels. They belong to the log,
  /// as a level or a host does, and would only clutter every message.
  std::vector<std::string> common;
};

FieldChoice choose_fields(const Survey& survey);

}  // namespace gtc::learn
