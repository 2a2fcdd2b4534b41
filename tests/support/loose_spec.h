// A second kind of random spec, for what depends on branches being independent.
#pragma once

#include <array>
#include <functional>
#include <random>
#include <string>

#include "tests/support/property.h"

namespace gtc::test {

/// The reference's random specs share a few messages among all their branches.
/// This one has mostly a message for each place, and constraints between them. If it
/// `is_flat`, it is one fork with no other inside.
inline std::string loosely_coupled_spec(const Tape& tape, bool is_flat = false) {
  std::seed_seq seed(tape.begin(), tape.end());
  std::mt19937 random(seed);
  std::size_t count = 1;
  const auto old = [&] { return "m" + std::to_string(random() % count); };
  const std::function<std::string(int)> type = [&](int depth) -> std::string {
    constexpr std::array operators{" . ", " . ", " + ", " | ", " | ", " catch "};
    if (depth == 0 || random() % 5 == 0)
      return random() % 12 == 0 ? old() : "m" + std::to_string(count++);
    const std::string left = type(depth - 1);
    const char* middle = operators.at(random() % (is_flat ? 3 : operators.size()));
    const std::string right = type(depth - 1);
    return "(" + left + middle + right + ")" +
           std::array{"*", "?", "", "", "", ""}.at(random() % 6);
  };
  std::string text = (is_flat ? "main = (m0* | " : "main = m0 : (") + type(2);
  text += " | " + type(3);
  text += !is_flat && random() % 3 == 0 ? ") . main;\n" : ");\n";
  for (auto constraints = random() % 6; constraints > 0; --constraints) {
    const std::array names{old(), old(), old(), old()};
    if (names[0] == names[1] || names[0] == names[2]) continue;
    text += "constraint " + names[0] + " after " + names[1];
    text +=
        std::array<std::string, 4>{"", "", " or " + names[2], " and " + names[2]}.at(random() % 4);
    text += std::array<std::string, 4>{"", "", " since " + names[3], " initially unlocked"}.at(
                random() % 4) +
            ";\n";
  }
  text += "message m0;\n";
  for (std::size_t i = 1; i < count; ++i) {
    const std::string name = "m" + std::to_string(i);
    text += i % 7 == 3 ? "timeout " + name + " = 1s after m" +
                             std::to_string(7 * (random() % ((count + 6) / 7))) + ";\n"
                       : "message " + name + ";\n";
  }
  return text;
}

}  // namespace gtc::test
