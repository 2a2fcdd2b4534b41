// A table monitor in C++ that takes the same spec's monitor in C along, and aborts as soon as the
// two differ in an answer or in their saved bytes. So a test that holds the first to a reference
// holds the second to it too. Include a generated header before this one.
#pragma once

#include <chrono>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <optional>
#include <string>
#include <vector>

#include "tests/backends/c_monitor.h"

namespace twin {

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::cout << std::flush;
  std::cerr << "C and C++ differ in " << what << '\n';
  std::abort();
}

inline gt_text in_c(std::string_view text) { return gt_bytes(text.data(), text.size()); }

/// Owns the arrays of the values and the event that it converts.
class Converter {
 public:
  gt_value value(const gt::Value& given) {
    if (given.type() != gt::Value::Type::array) return scalar(given);
    std::vector<gt_value>& items = arrays_.emplace_back();
    for (std::size_t at = 0; at < given.size(); ++at) items.push_back(scalar(given.item(at)));
    return gt_array(items.data(), items.size());
  }

  const gt_event* event(const gt::Event& given) {
    for (const std::string_view each : given.receivers) receivers_.push_back(in_c(each));
    for (const gt::Field& each : given.fields)
      fields_.push_back({in_c(each.name), value(each.value)});
    event_ = {in_c(given.label), in_c(given.from),  in_c(given.to), in_c(given.performative),
              receivers_.data(), receivers_.size(), fields_.data(), fields_.size()};
    return &event_;
  }

 private:
  static gt_value scalar(const gt::Value& given) {
    using Type = gt::Value::Type;
    if (given.type() == Type::boolean) return gt_boolean(given.integer() != 0);
    if (given.type() == Type::integer) return gt_integer(given.integer());
    if (given.type() == Type::floating) return gt_floating(given.floating());
    return given.type() == Type::string ? gt_string(in_c(given.string())) : gt_absent();
  }

  std::deque<std::vector<gt_value>> arrays_;
  std::vector<gt_text> receivers_;
  std::vector<gt_field> fields_;
  gt_event event_{};
};

inline std::string firing_text(gt_text deadline, std::uint32_t timeout, std::int64_t due,
                               std::int64_t duration, const gt_field* keys, std::size_t key_count) {
  std::string text =
      deadline.size != 0 ? std::string(deadline.data, deadline.size) : std::to_string(timeout);
  text += " " + std::to_string(due) + " " + std::to_string(duration);
  for (const gt_field* key = keys; key != keys + key_count; ++key) {
    const gt_value& value = key->value;
    text.append(key->name.data, key->name.size).append(std::to_string(value.type));
    text += value.type == GT_STRING ? std::string(value.as.string.data, value.as.string.size)
                                    : std::to_string(value.as.integer);
  }
  return text + ";";
}

/// `Spec` has the types `Monitor` and `Symbol`, the number `symbol_count`, the c_monitor `in_c`,
/// and `inputs_of(inputs...)`, which gives a constructor's arguments as a vector of gt::Value.
template <class Spec>
class Twin : public Spec::Monitor {
  using Base = typename Spec::Monitor;
  static constexpr const c_monitor& c = Spec::in_c;

 public:
  template <class... Inputs, class = decltype(Spec::inputs_of(std::declval<const Inputs&>()...))>
  explicit Twin(const Inputs&... inputs) : Base(inputs...), bytes_((c.size / 8) + 1) {
    std::vector<gt_value> values;
    for (const gt::Value& each : Spec::inputs_of(inputs...))
      values.push_back(Converter().value(each));
    c.init(own(), values.data());
    compare();
  }

  template <class Event, class... Time>
  gt::Verdict step(const Event& event, Time... time) {
    const std::int64_t now = nanoseconds(time...);
    if constexpr (std::is_same_v<Event, gt::Event> ||
                  std::is_same_v<Event, typename Spec::Symbol>) {
      Converter converter;
      const auto [given, symbol] = convert(converter, event);
      require(c.allows(own(), given, symbol, now) == Base::allows(event, time...), "allows");
      const gt_reason reason = c.step(own(), given, symbol, now);
      const gt::Verdict verdict = Base::step(event, time...);
      require(name(verdict.reason) == gt_reason_name(reason), "a verdict");
      compare();
      return verdict;
    } else {  // a struct
      const gt::Verdict verdict = Base::step(event, time...);
      require(pass_to_c(Base::save()), "restoring");
      return verdict;
    }
  }

  template <class Time, class Monitor = Base, class... OnFiring>
  auto advance(Time time, OnFiring... on_firing)
      -> decltype(std::declval<Monitor&>().advance(time)) {
    std::string firings;
    const gt_reason reason = c.advance(
        own(), nanoseconds(time),
        [](void* text, auto... parts) {
          *static_cast<std::string*>(text) += firing_text(parts...);
        },
        &firings);
    require(firings_of<Monitor>(time, 0).value_or(firings) == firings, "the timers that fire");
    const auto fired = Monitor::advance(time, on_firing...);
    require((reason == GT_DEADLINE) == !fired.missed.empty() &&
                (reason == GT_ACCEPTED) == (fired.missed.empty() && !fired.overflowed) &&
                firings.empty() == (fired.empty() && fired.missed.empty()),
            "the result of advance");
    compare();
    return fired;
  }

  void reset() {
    Base::reset();
    require(pass_to_c(Base::save()), "restoring");
  }

  bool restore(const typename Base::Saved& saved) {
    const bool is_restored = Base::restore(saved);
    require(pass_to_c(saved) == is_restored, "restoring");
    compare();
    return is_restored;
  }

 private:
  void* own() { return bytes_.data(); }
  bool pass_to_c(const typename Base::Saved& saved) {
    return c.restore(own(), saved.data(), saved.size());
  }

  static std::int64_t nanoseconds() { return GT_NO_TIME; }
  template <class Duration>
  static std::int64_t nanoseconds(Duration time) {
    return std::chrono::nanoseconds(time).count();
  }

  static std::pair<const gt_event*, std::uint32_t> convert(Converter& converter,
                                                           const gt::Event& event) {
    return {converter.event(event), 0};
  }
  static std::pair<const gt_event*, std::uint32_t> convert(Converter& /*converter*/,
                                                           typename Spec::Symbol symbol) {
    return {nullptr, static_cast<std::uint32_t>(symbol)};
  }

  /// Only some monitors in C++ can tell.
  template <class Monitor, class Time, class Firing = typename Monitor::Firing>
  std::optional<std::string> firings_of(Time time, int /*is_preferred*/) const {
    std::string text;
    Monitor(*this).advance(time, [&](const Firing& firing) {
      std::vector<gt_field> keys;
      for (const auto& key : firing.keys)
        keys.push_back({in_c(key.name), Converter().value(key.value)});
      text += firing_text(
          in_c(firing.missed), firing.timeout ? static_cast<std::uint32_t>(*firing.timeout) : 0,
          firing.due.time_since_epoch().count(), firing.duration.count(), keys.data(), keys.size());
    });
    return text;
  }
  template <class Monitor, class Time>
  std::optional<std::string> firings_of(Time /*time*/, long /*is_preferred*/) const {
    return {};
  }

  template <class Monitor>
  auto compare_next_due(int /*is_preferred*/)
      -> decltype(void(std::declval<Monitor&>().next_due())) {
    std::int64_t due = 0;
    const auto wanted = Monitor::next_due();
    require(c.next_due(own(), &due) == wanted.has_value() &&
                (!wanted || wanted->time_since_epoch().count() == due),
            "next_due");
  }
  template <class Monitor>
  void compare_next_due(long /*is_preferred*/) {}

  void compare() {
    typename Base::Saved saved{};
    require(saved.size() == c.saved_size, "the size of a saved state");
    c.save(own(), saved.data());
    require(saved == Base::save(), "a saved state");
    require(c.can_end(own()) == Base::can_end() && c.finished(own()) == Base::finished(),
            "can_end");
    std::vector<bool> is_expected(Spec::symbol_count + 1);
    for (const auto symbol : Base::expected()) is_expected[static_cast<std::size_t>(symbol)] = true;
    for (std::uint32_t symbol = 0; symbol < is_expected.size(); ++symbol)
      require(c.expects(own(), symbol) == is_expected[symbol], "the symbols that are expected");
    compare_next_due<Base>(0);
  }

  std::vector<std::uint64_t> bytes_;
};

}  // namespace twin
