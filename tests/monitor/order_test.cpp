// The external sort against a stable sort in memory, and the wall clock across checkpoints.
#include <chrono>
#include <map>
#include <random>
#include <string>

#include "monitor/order/time_queue.h"
#include "tests/monitor/monitoring.h"
#include "tests/support/property.h"

namespace gtc::test {
namespace {

/// One run of a monitor on the wall clock, which goes on from `checkpoint` if there is one.
struct WallClockRun {
  WallClockRun(Monitoring& monitoring, const std::string& checkpoint)
      : loop({.time = {.has_own_clock = true}}, mapping, monitoring),
        report(monitor::json_printer(loop, {}, out)) {
    loop.add_printer(*report);
    monitor::Decoder in(checkpoint, "checkpoint");
    if (!checkpoint.empty()) loop.restore(in);
    loop.open("log", /*goes_on=*/true);
  }

  void take(std::string_view label) {
    monitor::Record record{.line = loop.totals().events + 1,
                           .cells = IdVector<monitor::SlotId, monitor::Cell>(mapping.slot_count())};
    record.cells[mapping.want("label")] = {monitor::Cell::Kind::text, label};
    loop.preview({&record, 1});
    loop.take({&record, 1});
  }

  /// The findings up to this many seconds.
  std::string advance(int seconds) {
    loop.advance(std::chrono::seconds(seconds));
    std::string verdicts;
    for (const Json& finding : json_lines(findings)) verdicts += verdict_of(finding) + " ";
    return verdicts;
  }

  std::string save() {
    monitor::Encoder encoder;
    loop.save(encoder);
    return encoder.bytes();
  }

  monitor::Mapping mapping{{}, {}};
  std::string findings;
  llvm::raw_string_ostream out{findings};
  monitor::RecordLoop loop;
  std::unique_ptr<monitor::Printer> report;
};

TEST_CASE("a wall clock that is set back between runs stops no timer") {
  Monitoring monitoring(
      "message ask; message reply; deadline reply within 5s after ask; main = ask : reply;");
  WallClockRun first(monitoring, "");
  first.advance(10000);
  first.take("ask");

  WallClockRun second(monitoring, first.save());
  CHECK(second.advance(100) == "stray ");
  const std::string pending = second.save();
  CHECK(second.advance(105) == "stray ");
  CHECK(second.advance(106) == "stray deadline ");

  CHECK(WallClockRun(monitoring, pending).advance(106) == "deadline ");
  CHECK(WallClockRun(monitoring, pending).advance(10001) == "disorder ");
}

TEST_CASE("the queue by time is a stable sort, however little memory it has") {
  std::mt19937 random(1);
  for (const std::size_t memory : {std::size_t{0}, std::size_t{500}, mebibyte}) {
    monitor::TimeQueue queue(memory);
    std::multimap<std::pair<Duration, std::string>, std::string> reference;
    const auto pop = [&] {
      REQUIRE(queue.next()->time == reference.begin()->first.first);
      REQUIRE(queue.pop().bytes == reference.extract(reference.begin()).mapped());
    };
    for (int item = 0; item < 600; ++item) {
      const Duration time(static_cast<int>(random() % 40) - 20);
      const std::string tiebreak(random() % 3, random() % 2 == 0 ? 'a' : '\xF0');
      const std::string bytes = tiebreak + std::string(random() % 50, '\0') + std::to_string(item);
      queue.push(time, bytes, tiebreak.size());
      reference.emplace(std::pair(time, tiebreak), bytes);
      if (random() % 4 == 0) pop();
    }
    while (!reference.empty()) pop();
    CHECK(queue.size() == 0);
  }
}

}  // namespace
}  // namespace gtc::test
