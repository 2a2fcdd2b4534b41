// The lazy engine: against the reference, at sizes that the reference cannot reach, and saved.
#include <random>

#include "runtime/gt/lazy_saved.hpp"
#include "tests/reference/walk.h"
#include "tests/support/compilation.h"
#include "tests/support/loose_spec.h"

namespace gtc::test {
namespace {

using gt::Reason;
using gt::detail::Bytes;

struct Lazy {
  explicit Lazy(std::string_view text)
      : run(text), tables(run.type->system.tables()), states(initial(tables)) {}

  /// Stops at the first refusal.
  Reason step(std::uint32_t symbol, std::size_t times = 1) {
    gt::Verdict verdict;
    for (; times > 0 && verdict; --times) verdict = gt::detail::step(tables, states, symbol);
    return verdict.reason;
  }

  bool restore(const Bytes& bytes) {
    return gt::detail::restore(tables, bytes.data(), bytes.size(), 7, states);
  }

  LazyCompilation run;
  gt::detail::LazyTables tables;
  gt::detail::Alternatives states;
};

TEST_CASE("the lazy engine agrees with the reference") {
  const std::vector<reference::Event> events = reference::all_events();
  for_random_tapes("on every step of a random trace", [&](const Tape& tape) {
    const reference::Spec spec = reference::spec_from(tape, /*may_have_timers=*/false);
    RC_LOG() << to_text(spec);
    const auto steps = reference::random_walk(spec, tape.back());
    RC_PRE(steps.has_value());
    Lazy lazy(to_text(spec));
    for (const reference::Step& step : steps.value()) {
      const Reason reason = with_runtime_event(events[step.event], [&](const gt::Event& event) {
        return lazy.step(classify(lazy.run.type->vocabulary.alphabet().classifier(), event));
      });
      RC_ASSERT(std::string(name(reason)) == step.reason);
      RC_ASSERT(can_end(lazy.tables, lazy.states) == step.can_end);
      RC_ASSERT(gt::detail::expected<reference::Index>(lazy.tables, lazy.states) == step.expected);
      if (tape.front() % 2 == 0) RC_ASSERT(lazy.restore(save(lazy.tables, 7, lazy.states)));
    }
  });
}

TEST_CASE("a step in place agrees with one that builds, and leaves copies alone") {
  for_random_tapes("in a fork of three random types", [](const Tape& tape) {
    reference::Spec spec = reference::spec_from(tape);
    RC_PRE(reference::Types(spec).is_contractive());
    spec.padding = 0;
    std::string text = to_text(spec);
    text.replace(text.find("main = "), 4,
                 "message w; message x; message y; message z; main = ((Random | (x : y : y)* | z : "
                 "w) catch w : x) . y; Random");
    RC_LOG() << text;
    Lazy lazy(text);
    std::mt19937 random(tape.back());
    for (int round = 0; round < 40 && lazy.states.size() < 50; ++round) {
      const auto symbol = static_cast<std::uint32_t>(random() % lazy.tables.symbol_count);
      const Bytes before = save(lazy.tables, 7, lazy.states);
      const gt::detail::Alternatives copy =
          random() % 4 == 0 ? lazy.states : gt::detail::Alternatives();
      const gt::detail::LazyOutcome built = successor(lazy.tables, lazy.states, symbol);
      RC_ASSERT(lazy.step(symbol) == built.reason);
      if (!copy.empty()) RC_ASSERT(save(lazy.tables, 7, copy) == before);
      if (built.reason != Reason::accepted) continue;
      RC_ASSERT(can_end(lazy.tables, lazy.states) == can_end(lazy.tables, built.next));
      // In place, a part is not counted with an equal one that follows it.
      if (lazy.states != built.next)
        RC_ASSERT(lazy.restore(save(lazy.tables, 7, lazy.states)) && lazy.states == built.next);
    }
  });
}

template <bool is_closed>
struct InLanes {
  static constexpr bool has_closed_lanes = is_closed;

  gt::detail::Alternatives alternatives;
  std::array<std::uint16_t, 256> lanes;
  std::array<Word, 2> store;
};

template <bool is_closed>
void compare_with_process(const Lanes& lanes, const gt::detail::LazyTables& plain, unsigned seed) {
  const auto narrow = [](const auto& all) { return std::u16string(all.begin(), all.end()); };
  const std::array arrays{narrow(lanes.targets), narrow(lanes.lane_of), narrow(lanes.bases)};
  const gt::detail::LaneTables<InLanes<is_closed>> tables{
      plain, lanes.steps.data(), arrays[0].data(), arrays[1].data(), arrays[2].data()};

  auto laned = initial(tables);
  gt::detail::Alternatives states = initial(plain);
  std::mt19937 random(seed);
  for (int round = 0; round < 60; ++round) {
    const auto allowed = gt::detail::expected<std::uint32_t>(plain, states);
    RC_ASSERT(gt::detail::expected<std::uint32_t>(tables, laned) == allowed);
    const auto symbol = allowed.empty() || random() % 8 == 0
                            ? static_cast<std::uint32_t>(random() % (plain.symbol_count + 1))
                            : allowed[random() % allowed.size()];
    RC_ASSERT(step(tables, laned, symbol).reason == step(plain, states, symbol).reason);
    RC_ASSERT(can_end(tables, laned) == can_end(plain, states));
    const Bytes saved = save(tables, 7, laned);
    RC_ASSERT(saved == save(plain, 7, states));
    if (random() % 16 == 0) RC_ASSERT(restore(tables, saved.data(), saved.size(), 7, laned));
  }
}

TEST_CASE("steps in lanes agree with steps of the process") {
  std::array<int, 2> counts{};
  for_random_tapes("where branches are nearly independent", [&](const Tape& tape) {
    const std::string text = loosely_coupled_spec(tape, tape[0] % 3 == 0) + "allow deadlock;";
    RC_LOG() << text;
    LazyCompilation run(text);
    const std::optional<Lanes> planned = run.check_for_lanes();
    RC_PRE(planned.has_value());
    const Lanes& lanes = planned.value();
    ++counts.at(lanes.are_closed ? 1 : 0);
    (lanes.are_closed ? compare_with_process<true>
                      : compare_with_process<false>)(lanes, run.type->system.tables(), tape.back());
  });
  REQUIRE(std::ranges::min(counts) > 0);
}

TEST_CASE("equal parts are counted") {
  const std::string type = GENERATE("a : main? . b", "a : (b + main . b)", "a : (main? | b)");
  Lazy lazy("message a; message b; main = " + type + ";");
  REQUIRE(lazy.step(0, 20000) == Reason::accepted);
  REQUIRE(save(lazy.tables, 7, lazy.states).size() < 200);
  REQUIRE(lazy.step(1, 19999) == Reason::accepted);
  REQUIRE_FALSE(can_end(lazy.tables, lazy.states));
  REQUIRE(lazy.step(1) == Reason::accepted);
  REQUIRE(can_end(lazy.tables, lazy.states));
}

TEST_CASE("a long stack of unequal parts is saved, compared and freed without recursion") {
  Lazy lazy(
      "message a; message b; message x; message y; main = a : b : (main? . y . x) + b : main . x;");
  for (int round = 0; round < 100000; ++round) {
    if (lazy.step(0) != Reason::accepted || lazy.step(1, 2) != Reason::accepted) FAIL();
  }
  const gt::detail::Alternatives before = lazy.states;
  REQUIRE(lazy.restore(save(lazy.tables, 7, before)));
  REQUIRE(lazy.states == before);
}

TEST_CASE("past a limit an event is refused as overflow") {
  const std::string type =
      GENERATE("a : main . b + a : main . c + end", "a : ((main . b) | c)", "a : (main catch c)");
  Lazy lazy("message a; message b; message c; main = " + type + ";");
  REQUIRE(lazy.step(0, 1000) == Reason::overflow);
  const gt::detail::Alternatives before = lazy.states;
  REQUIRE(lazy.step(0) == Reason::overflow);
  REQUIRE(lazy.states == before);
}

TEST_CASE("damaged bytes restore to some state or to none") {
  Lazy lazy(
      "message a; message b; message c; main = a : ((main? . c | b) catch c); constraint c after "
      "b;");
  REQUIRE(lazy.step(0, 3) == Reason::accepted);
  const Bytes saved = save(lazy.tables, 7, lazy.states);
  for (std::size_t i = 0; i < saved.size(); ++i) {
    REQUIRE_FALSE(lazy.restore({saved.data(), saved.data() + i}));
    for (const unsigned flip : {1U, 2U, 0xFFU}) {
      Bytes damaged = saved;
      damaged[i] = static_cast<std::uint8_t>(damaged[i] ^ flip);
      if (lazy.restore(damaged)) REQUIRE(lazy.step(1) != Reason::unknown);
    }
  }
}

}  // namespace
}  // namespace gtc::test
