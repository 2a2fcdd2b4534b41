// The generated API, as a program uses it.
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "lazy_sale.hpp"
#include "payment.hpp"
#include "sale.hpp"
#include "tasks.hpp"
#include "tests/support/catch.h"

namespace {

using payment::Monitor;
using payment::Symbol;

constexpr Monitor after_order() {
  Monitor monitor;
  monitor.step(payment::order{"book", 2});
  return monitor;
}

static_assert(after_order().allows(Symbol::pay) && !after_order().can_end());
static_assert(after_order().expected().size() == 4);
static_assert(Monitor().restore(after_order().save()));

TEST_CASE("a refused event has a reason, and leaves the state") {
  Monitor monitor = after_order();
  REQUIRE(monitor.step(Symbol::receipt).reason == gt::Reason::unexpected);
  REQUIRE(monitor.step({"refund"}) == gt::Reason::unknown);
  REQUIRE(monitor.step({"refund"}) != monitor.step(Symbol::receipt));
  REQUIRE(name(monitor.step(static_cast<Symbol>(200)).reason) == "unknown");
  REQUIRE(monitor.save() == after_order().save());
  monitor.reset();
  REQUIRE(monitor.save() == Monitor().save());
}

TEST_CASE("a batch over many conversations stops at its first refusal") {
  std::array monitors{Monitor(), after_order(), Monitor()};
  const std::array<std::uint32_t, 4> conversations{2, 1, 0, 2};
  const std::array symbols{Symbol::order, Symbol::pay, Symbol::pay, Symbol::pay};
  REQUIRE(Monitor::run_many(monitors.data(), conversations.data(), symbols.data(), 4) == 2);
  REQUIRE(monitors[0].save() == Monitor().save());
  REQUIRE(monitors[1].allows(Symbol::receipt));
  REQUIRE(monitors[2].save() == after_order().save());
}

TEST_CASE("a struct's values decide which message it matches") {
  Monitor monitor = after_order();
  REQUIRE(monitor.step(payment::pay{0.0}));
  REQUIRE(monitor.can_end());
  monitor = after_order();
  REQUIRE(monitor.step(payment::pay{9.5}));
  REQUIRE_FALSE(monitor.can_end());
}

TEST_CASE("a multicast goes to exactly its set") {
  Monitor monitor = after_order();
  monitor.step(Symbol::pay);
  const std::vector<std::string_view> both{"buyer", "bank", "buyer"};
  REQUIRE(monitor.allows(gt::Event{"receipt", "shop", "", "inform", both}));
  REQUIRE_FALSE(monitor.allows(gt::Event{"receipt", "shop", "buyer", "inform"}));
  REQUIRE_FALSE(monitor.allows(gt::Event{"receipt", "shop", "shop", "inform", both}));
}

TEST_CASE("run stops at the first refusal") {
  const std::array symbols{Symbol::order, Symbol::pay, Symbol::pay, Symbol::receipt};
  Monitor monitor;
  REQUIRE(monitor.run(symbols.data(), symbols.size()) == 2);
  REQUIRE(monitor.allows(Symbol::receipt));
  REQUIRE(monitor.run(nullptr, 0) == 0);
}

TEST_CASE("expected lists the symbols of overlapping messages by name") {
  std::vector<std::string_view> names;
  for (const Symbol symbol : after_order().expected()) names.push_back(name(symbol));
  REQUIRE(names == std::vector<std::string_view>{"free", "free&urgent", "pay", "pay&urgent"});
  REQUIRE(name(Symbol::pay_and_urgent) == "pay&urgent");
}

TEST_CASE("a state saved in format 1 restores, and no damaged one does") {
  const Monitor::Saved stored{1,    0,    0,    0,    1,    0,    0,    0,
                              0x9F, 0xD2, 0x11, 0x45, 0x3D, 0x16, 0x48, 0xCC};
  Monitor monitor;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    Monitor::Saved damaged = stored;
    damaged.at(i) ^= 0x10U;
    REQUIRE_FALSE(monitor.restore(damaged));
  }
  REQUIRE(monitor.allows(Symbol::order));
  REQUIRE(monitor.restore(stored));
  REQUIRE(monitor.save() == after_order().save());
}

TEST_CASE("a lazy state saved in format 2 restores") {
  const std::string stored = llvm::fromHex(
      "02000000020000007afc60a45463b61e01000000000000000100000001000000000000000200000001000000"
      "0000000002000000010000000000000000000000030000000100000000000000000000000500000001000000"
      "0000000001000000010000000000000000000000060000000100000000000000020000000100000000000000"
      "0200000001000000000000000100000001000000000000000000000003000000010000000000000001000000"
      "0100000000000000000000000600000001000000000000000000000005000000");
  tasks::Monitor restored;
  REQUIRE(restored.restore({stored.begin(), stored.end()}));
  const std::array trace{tasks::Symbol::open, tasks::Symbol::open, tasks::Symbol::approve};
  tasks::Monitor stepped;
  REQUIRE(stepped.run(trace.data(), trace.size()) == 3);
  REQUIRE(restored.save() == stepped.save());
  REQUIRE(restored.step(tasks::Symbol::commit));
  REQUIRE(restored.step(tasks::Symbol::commit) == gt::Reason::locked);
}

using namespace std::chrono_literals;

constexpr sale::Monitor after_closing() {
  sale::Monitor monitor;
  monitor.step(sale::Symbol::call, 10s);
  monitor.step(sale::bid_2{5}, 40s);
  monitor.advance(41s);
  return monitor;
}

static_assert(after_closing().allows(sale::award(2), 42s) &&
              !after_closing().allows(sale::award(1)));
static_assert(after_closing().next_due() == gt::Time(50s));
static_assert(std::is_trivially_copyable_v<sale::Monitor>);

TEST_CASE("a family's function takes its indices at run time") {
  REQUIRE(sale::bid(2) == sale::Symbol::bid_2);
  REQUIRE(sale::cell(-1, 2) == sale::Symbol::cell_minus_1_2);
  REQUIRE(name(sale::cell(0, 1)) == "cell[0][1]");
  for (const sale::Symbol outside : {sale::bid(3), sale::cell(0, 3), sale::cell(1, 1)})
    REQUIRE(sale::Monitor().step(outside) == gt::Reason::unknown);
}

TEMPLATE_TEST_CASE("the caller owns the clock", "", (std::pair<sale::Monitor, sale::Symbol>),
                   (std::pair<lazy_sale::Monitor, lazy_sale::Symbol>)) {
  using Name = TestType::second_type;
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start(1h);
  typename TestType::first_type monitor;
  REQUIRE_FALSE(monitor.next_due());

  SECTION("a timer that is armed before any time is given counts from the first") {
    REQUIRE(monitor.step(Name::call));
    REQUIRE(monitor.next_due() == gt::Time(30s));
    REQUIRE(monitor.advance(start).empty());
    REQUIRE(monitor.next_due().value().template on<Clock>() == start + 30s);
  }
  REQUIRE((monitor.next_due() || monitor.step(Name::call, start)));
  REQUIRE(monitor.allows(Name::bid_1, start + 30s));
  REQUIRE_FALSE(monitor.allows(Name::bid_1, start + 30s + 1ns));
  REQUIRE(monitor.step(Name::closing) == gt::Reason::unexpected);
  REQUIRE(monitor.step(Name::bid_1, start + 25s));

  SECTION("the end of time is late enough") {
    REQUIRE(decltype(monitor)(monitor).advance(Clock::time_point::max()).size() == 1);
    REQUIRE(monitor.advance(std::chrono::seconds::max()).size() == 1);
  }
  SECTION("a missed deadline is told once") {
    REQUIRE(monitor.step(Name::award_1, start + 36s) == gt::Reason::deadline);
    REQUIRE(monitor.step(Name::award_1, start + 36s));
  }
  SECTION("advance says what happened, and time never goes back") {
    const auto fired = monitor.advance(start + 1min);
    REQUIRE(std::vector(fired.begin(), fired.end()) == std::vector{Name::closing});
    REQUIRE(fired.missed[0] == "award[1] or award[2] within 10s after bid[1] or bid[2]");
    REQUIRE_FALSE(monitor.allows(Name::bid_2, start));
  }
}

TEST_CASE("a state with timers that was saved in format 1 restores") {
  const std::string stored = llvm::fromHex(
      "0100000007000000085da97e1ab18b2a005aca8b09000000ffffffffffffff7f00743ba40b000000");
  sale::Monitor::Saved saved{};
  REQUIRE(std::ssize(stored) == std::ssize(saved));
  std::ranges::copy(stored, saved.begin());
  sale::Monitor monitor;
  REQUIRE(monitor.restore(saved));
  REQUIRE(monitor.save() == after_closing().save());
}

TEST_CASE("a lazy state with timers and a catch that was saved in format 2 restores") {
  const std::string stored = llvm::fromHex(
      "020000000100000097e5ed5c04d1e44a0600000000000000010000000100000000000000ffffffff03000000"
      "04000000010000000100000000000000000000000700000000c817a80400000000902f500900000000ac23fc"
      "06000000");
  lazy_sale::Monitor monitor;
  REQUIRE(monitor.restore({stored.begin(), stored.end()}));
  REQUIRE(monitor.next_due() == gt::Time(30s));
  REQUIRE(monitor.advance(41s)[0] == lazy_sale::Symbol::closing);
  REQUIRE(monitor.allows(lazy_sale::Symbol::award_2));
}

TEST_CASE("a number is an int if it is whole and fits") {
  using Type = gt::Value::Type;
  REQUIRE(gt::Value(3.0) == gt::Value(3));
  REQUIRE(gt::Value(3).floating() == 3.0);
  REQUIRE(gt::Value(3.5F).type() == Type::floating);
  REQUIRE(gt::Value(1e19).type() == Type::floating);
  REQUIRE(gt::Value(std::numeric_limits<std::uint64_t>::max()).type() == Type::floating);
  REQUIRE(gt::Value(std::numeric_limits<double>::quiet_NaN()).type() == Type::floating);
  REQUIRE(gt::Value(true).type() == Type::boolean);
  REQUIRE(gt::Value("text").type() == Type::string);
}

}  // namespace
