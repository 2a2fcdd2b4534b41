// Steps a monitor through the script on standard input that `script_of` in tests/tool/twins.py
// writes, and prints each verdict. Include a generated header before this one.
#pragma once

#include <chrono>
#include <deque>
#include <iomanip>
#include <iostream>
#include <string>
#include <vector>

namespace replay {

/// Reads one event, and owns what that refers to.
class EventReader {
 public:
  gt::Event event() {
    gt::Event read{text(), text(), text(), text()};
    for (auto left = number<int>(); left > 0; --left) receivers_.push_back(text());
    for (auto left = number<int>(); left > 0; --left) fields_.push_back({text(), value()});
    read.receivers = receivers_;
    read.fields = fields_;
    return read;
  }

  template <class Number>
  static Number number() {
    Number read{};
    std::cin >> read;
    return read;
  }

 private:
  std::string_view text() {
    std::cin >> std::quoted(texts_.emplace_back());
    return texts_.back();
  }

  gt::Value value() {
    const auto type = number<char>();
    if (type == 'b') return number<bool>();
    if (type == 'i') return number<std::int64_t>();
    if (type == 'f') return number<double>();
    if (type == 's') return text();
    if (type != 'a') return {};
    std::vector<gt::Value>& items = arrays_.emplace_back();
    for (auto left = number<int>(); left > 0; --left) items.push_back(value());
    return gt::View<gt::Value>(items);
  }

  std::deque<std::string> texts_;
  std::deque<std::vector<gt::Value>> arrays_;
  std::vector<std::string_view> receivers_;
  std::vector<gt::Field> fields_;
};

template <class Monitor>
auto pass_time(Monitor& monitor, std::chrono::microseconds time, int /*is_preferred*/)
    -> decltype(void(monitor.advance(time))) {
  monitor.advance(time);
}
template <class Monitor>
void pass_time(Monitor& /*monitor*/, std::chrono::microseconds /*time*/, long /*is_preferred*/) {}

/// The commands are `n` for a new conversation, `t` for a time, `e` for an event, `s` for a symbol,
/// `r` to save and restore, and `q` to return.
template <class Symbol, class Monitor>
void run(const Monitor& fresh) {
  Monitor monitor = fresh;
  for (char command = 0; std::cin >> command && command != 'q';) {
    if (command == 'n') monitor = fresh;
    if (command == 't')
      pass_time(monitor, std::chrono::microseconds(EventReader::number<std::int64_t>()), 0);
    if (command == 'e') std::cout << name(monitor.step(EventReader().event()).reason) << '\n';
    if (command == 's') monitor.step(static_cast<Symbol>(EventReader::number<int>()));
    if (command == 'r' && !monitor.restore(monitor.save())) std::cout << "unrestored\n";
  }
}

}  // namespace replay
