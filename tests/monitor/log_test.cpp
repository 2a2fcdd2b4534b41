// The monitor's short cuts, against the long ways.
#include <array>
#include <map>
#include <random>

#include "compiler/support/text.h"
#include "monitor/conversations/conversations.h"
#include "monitor/log/read.h"
#include "monitor/log/time.h"
#include "tests/support/property.h"

namespace gtc::test {
namespace {

using monitor::Record;

/// All that a reader says of the last record.
struct LastRecord final : monitor::RecordSink {
  void preview(std::span<Record> /*records*/) const override {}
  void take(std::span<const Record> records) override {
    for (const Record& record : records) {
      text = record.raw;
      if (record.kind != Record::Kind::event) continue;
      for (const monitor::Cell& cell : record.cells)
        text += concat(" ", static_cast<int>(cell.kind), ":", cell.text);
    }
  }

  std::string text;
};

std::string read_last(const std::string& lines) {
  monitor::Mapping mapping({"deep=/o/k", "first=/to/0"}, {});
  for (const char* name : {"label", "to", "time", "o", "deep", "first"}) mapping.want(name);
  mapping.want_field("n", /*is_typed=*/true);
  monitor::Input input("log");
  input.assign(lines, {});
  LastRecord sink;
  monitor::Log log(input, mapping, sink, std::nullopt);
  read_log(log, monitor::LogFormat::json_lines);
  return sink.text;
}

TEST_CASE("a record is read alike, whatever shapes came before it") {
  for_random_tapes("with other values, and with damage", [](const Tape& tape) {
    std::seed_seq seed(tape.begin(), tape.end());
    std::mt19937 random(seed);
    const auto any = [&](std::initializer_list<std::string_view> choices) {
      return std::string(std::data(choices)[random() % choices.size()]);
    };
    // `S` and `N` stand for a string and a number.
    const auto fill = [&](const std::string& shape) {
      std::string line;
      for (const char c : shape) {
        if (c == 'S') {
          line += '"' + any({"", "a", "12", "abcdefgh", "a: {b}, [c] and more", "\\\"", "é"}) + '"';
        } else if (c == 'N') {
          line += any({"0", "-0", "7", "-12", "7.0", "0.250", "-0.0001", "0.01", "1234.5678",
                       "9007199254740.993", "1e3", "999999999999999999", "99999999999999999999.5",
                       "-0.0", "1700852670.100531499", "NaN"});
        } else {
          line += c;
        }
      }
      return line;
    };
    std::string shape;
    for (auto members = 1 + (random() % 4); members > 0; --members) {
      shape += shape.empty() ? "{" : any({",", ", "});
      shape += '"' + any({"label", "LABEL", "to", "time", "n", "o", "x-1", "\\u006e", "é"}) + '"';
      shape += any({":", " : "});
      shape += any({"S", "S", "N", "N", "true", "null", "[]", "[S, N]", "[S,false]", "[null,N]",
                    "{\"k\":N}"});
    }
    shape += '}';
    const std::string before = fill(shape) + "\n" + fill(shape) + "\n{\"label\":\"other\"}\n";
    for (int round = 0; round < 12; ++round) {
      std::string line = fill(shape);
      if (round % 2 == 0) {
        line.replace(
            1 + (random() % line.size()), random() % 2,
            any({"", "0", "-", ".", "e", "\"", "\\", "\t", "\x7f", "\xff", "}", ",", " "}));
      }
      RC_ASSERT(read_last(before + line) == read_last(line));
    }
  });
}

/// The `time` of each skipped record.
struct SkippedTimes final : monitor::RecordSink {
  explicit SkippedTimes(monitor::SlotId time) : slot(time) {}
  void preview(std::span<Record> /*records*/) const override {}
  void take(std::span<const Record> records) override {
    for (const Record& record : records) {
      if (record.kind == Record::Kind::skipped) times += concat("<", record.cells[slot].text, ">");
    }
  }

  monitor::SlotId slot;
  std::string times;
};

TEST_CASE("a skipped record has its time, if it can be parsed") {
  for (const char* text : {"{\"label\":\"keep\",\"t\":1}\n{\"t\":2}\n{\"t\":3}\n{\"t\":4\n",
                           R"([{"label":"keep","t":1},{"t":2},{"t":3},{"t":4,}])",
                           "label,t\nkeep,1\nx,2\nx,3\nx,4,5\n"}) {
    monitor::Mapping mapping({"time=${t}0"}, {"keep"});
    mapping.want("label");
    SkippedTimes sink(mapping.want("time"));
    monitor::Input input("log");
    input.assign(text, {});
    monitor::Log log(input, mapping, sink, std::nullopt);
    read_log(log, monitor::LogFormat::unknown);
    CHECK(sink.times == "<20><30><>");
  }
}

TEST_CASE("the time of a skipped record spoils no other") {
  monitor::TimeReader any("");
  CHECK(!any.read_skipped("50000"));
  CHECK(any.read("1970-01-01T00:00:01Z") == std::chrono::seconds(1));
  CHECK(!any.read_skipped("12"));
  CHECK(any.read_skipped("1970-01-01T00:00:02Z") == std::chrono::seconds(2));

  monitor::TimeReader of_day("%T");
  const Duration morning = of_day.read("08:00:00").value();
  CHECK(!of_day.read_skipped("21:00:00"));
  CHECK(of_day.read("09:00:00") == morning + std::chrono::hours(1));
}

TEST_CASE("a time in the usual form is read as its pattern would read it") {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  const std::array<std::string, 4> samples{"2024-02-29T23:59:59Z", "1999-12-31T00:10:01.5+05:30",
                                           "2025-03-04T09:00:01.123456-08:00",
                                           "2025-10-30T19:09:00.25"};
  for (int round = 0; round < 3000; ++round) {
    std::string text = samples.at(random() % samples.size());
    for (auto left = random() % 3; left > 0; --left)
      text[random() % text.size()] = std::string_view("0123456789-:Z. ").at(random() % 15);
    CAPTURE(text);
    // A space in front makes no difference, except that it leaves the time to the patterns.
    CHECK(monitor::TimeReader("").read(text) == monitor::TimeReader("").read(" " + text));
  }
}

TEST_CASE("conversations are found as a map would find them") {
  std::seed_seq seed{1};
  std::mt19937 random(seed);
  monitor::Conversations conversations;
  std::map<std::string, monitor::Conversation*> model;
  for (int round = 0; round < 100'000; ++round) {
    const auto number = random() % 12'000;
    const std::string text = std::to_string(number) + std::string(number % 300, '-');
    const monitor::Conversations::Key key{text, monitor::Conversations::hash(text)};
    monitor::Conversation*& known = model[text];
    if (conversations.find(key) != known || (known != nullptr && known->key() != text)) FAIL(text);
    if (known != nullptr) conversations.erase(*known);
    known = known != nullptr ? nullptr : &conversations.add(key);
  }
  REQUIRE(conversations.size() > 4096);
}

}  // namespace
}  // namespace gtc::test
