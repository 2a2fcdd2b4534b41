// Measures what it costs to make a gtc::Monitor and to step it, and prints a JSON object. Link it
// to `gtc::gtc`. The bytes are those of the object and of all its heap, with malloc's own overhead.
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <gtc/gtc.hpp>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

namespace {

constexpr std::size_t count = 100'000;

/// The nanoseconds that `work` takes for each of `count` items, in the best of five runs.
template <class Work>
double nanoseconds_each(Work work) {
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    best = std::min(best, time.count() / count);
  }
  return best;
}

/// The spec must allow any number of `m0`. If it has an input, each monitor gets another value.
void measure(const char* name, const std::string& text, bool has_input = false) {
  constexpr std::int64_t cap = 1'000'000'000;
  const gtc::Spec spec = gtc::Spec::load(text);
  std::vector<gt::Field> inputs(has_input ? 1 : 0, {"cap", cap});
  gtc::Monitor first(spec, inputs);
  std::vector<gtc::Monitor> monitors;
  monitors.reserve(count);
  const std::size_t before = mallinfo2().uordblks;
  const double making = nanoseconds_each([&] {
    monitors.clear();
    for (std::size_t i = 0; i < count; ++i) {
      if (has_input) inputs[0].value = cap + static_cast<std::int64_t>(i);
      monitors.emplace_back(spec, inputs);
    }
  });
  const std::size_t bytes = sizeof(gtc::Monitor) + ((mallinfo2().uordblks - before) / count);
  const double stepping = nanoseconds_each([&] {
    for (std::size_t i = 0; i < count; ++i) {
      if (!first.step({"m0"})) std::abort();
    }
  });
  std::cout << '"' << name << R"(": {"make_ns": )" << making << R"(, "bytes": )" << bytes
            << R"(, "step_ns": )" << stepping << '}';
}

}  // namespace

int main() {
  std::string messages;
  std::string choice = "m0";
  for (int i = 1; i < 200; ++i) {
    messages += "message m" + std::to_string(i) + ";\n";
    choice += " + m" + std::to_string(i);
  }
  const std::string rest = messages + "main = (" + choice + ")*;\n";
  const std::string counter = "var n: int = 0; message m0 where n < cap do n = n + 1;\n";
  std::cout << '{';
  measure("plain", "message m0;\n" + rest);
  std::cout << ", ";
  measure("data and timers", "var cap: int = 1000000000;" + counter + rest +
                                 "deadline m1 within 5s after m0; deadline m2 within 9s after m1;");
  std::cout << ", ";
  measure("own inputs", "var cap: int; assume cap > 0;" + counter + rest, /*has_input=*/true);
  std::cout << "}\n";
}
