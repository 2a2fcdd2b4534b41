// Collections and keys through the library: their values, and when they are copied.
#include <atomic>
#include <cstdlib>
#include <future>
#include <gtc/gtc.hpp>
#include <new>
#include <string>
#include <vector>

#include "tests/support/catch.h"

namespace {

using gtc::Monitor;
using gtc::Spec;
using Elements = std::vector<std::vector<gt::Value>>;

gt::Verdict tell(Monitor& monitor, std::string_view label, std::vector<gt::Field> fields) {
  return monitor.step({label, {}, {}, {}, {}, fields});
}

const char* const stock_text =
    "var prices: map<string, float>; var sold: list<(string, bool)>; var counts: set<int>;"
    "message offer(item: string, price: float) do prices[item] = price, counts += 0 - size(prices);"
    "message sell(item: string) do sold += (item, prices[item] > 1), prices -= item;"
    "main = (offer + sell)*;";

}  // namespace

TEST_CASE("a monitor shows its collections, also after it is restored") {
  const Spec spec = Spec::load(stock_text);
  Monitor monitor(spec);
  REQUIRE(monitor.elements("prices").empty());
  for (const char* item : {"pear", "fig", "kiwi", "date"})
    REQUIRE(tell(monitor, "offer", {{"item", item}, {"price", item[0] == 'f' ? 0.5 : 2.5}}));
  REQUIRE(tell(monitor, "sell", {{"item", "kiwi"}}));
  REQUIRE(tell(monitor, "sell", {{"item", "fig"}}));
  REQUIRE(tell(monitor, "sell", {{"item", "fig"}}) == gt::Reason::condition);

  Monitor restored(Spec::load(stock_text));
  REQUIRE(restored.restore(monitor.save()));
  REQUIRE(restored.save() == monitor.save());
  for (const Monitor* each : {&monitor, &restored}) {
    REQUIRE(each->elements("prices") == Elements{{"date", 2.5}, {"pear", 2.5}});
    REQUIRE(each->elements("sold") == Elements{{"kiwi", true}, {"fig", false}});
    REQUIRE(each->elements("counts") == Elements{{-3}, {-2}, {-1}, {0}});
    REQUIRE((each->size("counts") == 4 && each->size("other") == 0));
  }
}

TEST_CASE("copies of a monitor change their collections apart, on any threads") {
  Monitor original(Spec::load(stock_text));
  REQUIRE(tell(original, "offer", {{"item", "fig"}, {"price", 1}}));
  std::vector<std::future<Elements>> results;
  for (int price = 2; price < 6; ++price) {
    results.push_back(std::async(std::launch::async, [copy = original, price]() mutable {
      tell(copy, "offer", {{"item", "fig"}, {"price", price}});
      return Elements{{copy.elements("prices").at(0).at(1)}};
    }));
  }
  REQUIRE(tell(original, "sell", {{"item", "fig"}}));
  for (std::size_t i = 0; i < results.size(); ++i) REQUIRE(results[i].get() == Elements{{i + 2}});
  REQUIRE(original.size("prices") == 0);
}

// A sanitizer has an `operator new` of its own.
#ifndef GTC_SANITIZE
namespace {
std::atomic<std::size_t> allocated_bytes;
}

void* operator new(std::size_t size) {
  allocated_bytes += size;
  if (void* block = std::malloc(size + 1)) return block;
  throw std::bad_alloc();
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { std::free(block); }

TEST_CASE("no call copies a collection or the open keys") {
  // `more` is taken in two ways, which `tick` and `tock` then tell apart.
  Monitor monitor(Spec::load(
      "key id: int; var seen: set<int>; message tick; message tock; message stop;"
      "message ask(id) where id > 0 do seen += id; message answer(id); message more do seen -= 1;"
      "deadline answer within 1h after ask;"
      "main = (each id { (ask : answer)* } | (more : tick + more : tock)*) catch stop;"));
  constexpr int count = 20000;
  for (int id = 1; id <= count; ++id) tell(monitor, "ask", {{"id", id}});
  REQUIRE(monitor.size("seen") == count);

  const std::size_t before = allocated_bytes;
  const std::vector<gt::Field> fresh{{"id", count + 1}};
  REQUIRE(monitor.allows({"ask", {}, {}, {}, {}, fresh}));
  REQUIRE(tell(monitor, "ask", fresh));
  REQUIRE(tell(monitor, "ask", fresh) == gt::Reason::unexpected);
  REQUIRE(tell(monitor, "ask", {{"id", 0}}) == gt::Reason::condition);
  REQUIRE((monitor.step({"more"}) && tell(monitor, "answer", fresh) && monitor.step({"tock"})));
  REQUIRE((!monitor.can_end() && monitor.next_due() && monitor.expected().size() == 4));
  REQUIRE((monitor.advance(std::chrono::seconds(1)) && monitor.step({"stop"})));
  REQUIRE(allocated_bytes - before < 8 * std::size_t{count});
}
#endif
