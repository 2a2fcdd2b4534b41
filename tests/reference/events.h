// A finite set of events, with one of every kind that a random spec can distinguish. Programs that
// test generated headers include this too, so it is C++17.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "runtime/gt/event.hpp"

namespace reference {

using Value = std::variant<bool, int, double, std::string>;

struct Event {
  std::string label;
  std::string from;
  std::set<std::string> to;
  std::string performative;
  /// The value of `n`, which is the only field that random specs use.
  std::optional<Value> field;
};

inline const std::vector<Value> field_values{
    true, false, 1, 2, 1.5, 2.5, std::string("x"), std::string("y")};

inline std::vector<Event> all_events() {
  const std::vector<std::set<std::string>> receivers{{}, {"r"}, {"s"}, {"r", "s"}, {"r", "s", "t"}};
  std::vector<Event> events;
  for (const char* label : {"a", "b", "c", "d", "e", "ab", "ax", "abx", "z"}) {
    for (const char* from : {"", "r", "s"}) {
      for (const auto& to : receivers) {
        for (const char* performative : {"", "tell"}) {
          events.push_back({label, from, to, performative, std::nullopt});
          for (const Value& value : field_values)
            events.push_back({label, from, to, performative, value});
        }
      }
    }
  }
  return events;
}

/// Converts the event to a gt::Event, and returns the result of `use` on that.
template <class Use>
auto with_runtime_event(const Event& event, Use use) {
  std::vector<std::string_view> receivers(event.to.rbegin(), event.to.rend());
  std::vector<gt::Field> fields{{"unlisted", 7}};
  if (event.field) {
    fields.push_back(
        {"n", std::visit([](const auto& value) { return gt::Value(value); }, *event.field)});
  }
  // The runtime accepts a receiver in `to`, in the list, or in both.
  const std::string_view to = receivers.empty() ? std::string_view() : receivers.front();
  if (receivers.size() == 1) receivers.clear();
  return use(gt::Event{event.label, event.from, to, event.performative, receivers, fields});
}

}  // namespace reference
