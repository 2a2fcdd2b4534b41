// The library, through its public header alone.
#include <algorithm>
#include <array>
#include <chrono>
#include <gtc/gtc.hpp>
#include <random>
#include <string>
#include <vector>

#include "tests/support/catch.h"

namespace {

using gtc::Spec;
using Names = std::vector<std::string>;

std::string first_error(const gtc::Report& report) {
  return report ? "" : report.findings.at(0).code;
}

template <class Call>
std::string code_thrown_by(Call call) {
  try {
    call();
  } catch (const gtc::Error& error) {
    REQUIRE(error.what() == error.report().text);
    return first_error(error.report());
  }
  return "";
}

gt::Verdict step(gtc::Monitor& monitor, std::string_view label,
                 const std::vector<gt::Field>& fields = {}) {
  gt::Event event{label};
  event.fields = fields;
  return monitor.step(event);
}

const char* const counting =
    "var x: int = 0; message up where x < 3 do x = x + 1; message stop; main = up* : stop;";

Spec needing(const std::string& condition) {
  return Spec::load(
      "var x: int; assume " + condition + "; message go where " + condition + "; main = go;",
      "later");
}

TEST_CASE("an ill-formed text is an error with its place, and no text reads a file") {
  REQUIRE_THROWS_WITH(Spec::load("main = a;", "theirs"),
                      StartsWith("theirs:1:8: error[undefined]"));
  REQUIRE(code_thrown_by([] { Spec::load("import \"" __FILE__ "\"; main = end;"); }) ==
          "undefined");
  REQUIRE(Spec::load("import \"fipa/query.gt\"; roles a, b; main = Query(a, b);").check());
}

TEST_CASE("a sequence is settled by the obligation, or else as a whole") {
  const Spec first = Spec::load(counting);
  REQUIRE(Spec::sequence(first, needing("x >= 0")).check().by_obligation);

  const gtc::Report stuck = Spec::sequence(first, needing("x < 2")).check();
  REQUIRE(first_error(stuck) == "stuck");
  REQUIRE(stuck.findings[0].trace == Names{"up", "up", "stop"});
  REQUIRE_THAT(stuck.text, StartsWith("later:1:"));

  // The second assumes more than it needs.
  const gtc::Report whole =
      Spec::sequence(first,
                     Spec::load("var x: int; assume x == 0; message go where x < 9; main = go;"))
          .check();
  REQUIRE((whole.ok && !whole.by_obligation));
  REQUIRE_THAT(whole.findings.at(0).message, ContainsSubstring("expects `x == 0`"));
}

TEST_CASE("a text cannot waive getting stuck") {
  const gtc::Report report =
      Spec::load("allow stuck; var x: int; message a(n: int) where n == 3; main = a : [x > 0];",
                 "theirs")
          .check();
  REQUIRE(first_error(report) == "stuck");
  REQUIRE(report.findings[0].run == Names{"a(n = 3)"});
  REQUIRE_THAT(report.findings[0].inputs, StartsWith("x = "));
  REQUIRE_THAT(report.findings[0].place, StartsWith("theirs:1:"));
}

TEST_CASE("the obligation does not hide the faults of other kinds") {
  const auto error = [](const char* first, const char* second) {
    const Spec before = Spec::load(first);
    const Spec after = Spec::load(second);
    REQUIRE((before.check() && after.check()));
    return first_error(Spec::sequence(before, after).check());
  };
  REQUIRE(error("message a; main = a?;", "message a; message b; main = a : b;") ==
          "nondeterministic");
  REQUIRE(error("var x: int = 0; invariant x <= 1; message a do x = 1; main = a;",
                "var x: int; message b do x = x + 1; main = b;") == "invariant");
  REQUIRE(error("var x: int = 0; message a do x = 5; message b do x = 0; main = a : b;",
                "var x: int = 0; invariant x == 0; message c; main = c;") == "invariant");
}

/// One variable, two labels, and few enough values for the two halves to meet in every way.
std::string random_half(std::mt19937& random, bool is_first) {
  const auto number = [&] { return std::to_string(random() % 3); };
  const auto pick = [&](const Names& options) { return options[random() % options.size()]; };
  const auto message = [&] {
    return "(" + pick({"a", "b", "c"}) + " from p" + pick({"", " where x != " + number()}) +
           pick({"", " do x = " + number()}) + ")";
  };
  return "roles p; var x: int" +
         (is_first ? " = " + number() : pick({"", "; assume x != " + number()})) + "; " +
         pick({"", "", "invariant x != " + number() + ";"}) + "main = " + message() +
         pick({"", "?", "*"}) + pick({" : ", " + "}) + message() + ";";
}

TEST_CASE("what the obligation accepts, the check of the whole accepts") {
  std::mt19937 random(1);
  const Spec never = Spec::load("message never where false; main = never; allow dead;");
  int by_obligation = 0;
  for (int round = 0; round < 40; ++round) {
    const std::string first = random_half(random, true);
    const std::string second = random_half(random, false);
    const Spec both = Spec::sequence(Spec::load(first), Spec::load(second));
    if (!both.check().by_obligation) continue;
    ++by_obligation;
    INFO(first << "\n" << second);
    REQUIRE(Spec::choice(both, never).check());
  }
  REQUIRE(by_obligation >= 3);
}

TEST_CASE("composed protocols share their collections, and keep their keys and timers") {
  const Spec calls = Spec::load(R"(
    key id: int; var answered: set<int>;
    message ask(id); message answer(id) do answered += id; message stop;
    deadline answer within 1s after ask;
    main = each id { ask : answer } . stop;
    assert completes stop;)");
  const Spec audit = Spec::load(R"(
    key id: int; var answered: set<int>;
    message review(id) where id in answered;
    main = each id { review };)");
  const Spec both = Spec::sequence(calls, audit);
  REQUIRE(both.check());
  REQUIRE(!both.check().by_obligation);

  gtc::Monitor monitor(both);
  const auto step = [&](std::string_view label, int id) {
    const std::array fields{gt::Field{"id", id}};
    return monitor.step(gt::Event{.label = label, .fields = fields}).reason;
  };
  for (const char* label : {"ask", "answer", "stop"})
    REQUIRE(step(label, 1) == gt::Reason::accepted);
  REQUIRE(step("review", 2) == gt::Reason::condition);
  REQUIRE(step("review", 1) == gt::Reason::accepted);
  REQUIRE(step("review", 1) == gt::Reason::unexpected);
  REQUIRE(code_thrown_by([&] {
            Spec::parallel(calls, Spec::load("var answered: list<int>; main = [answered == {}];"));
          }) == "duplicate");
}

TEST_CASE("a choice and a fork share their variables and their start") {
  const Spec up = Spec::load(counting);
  const Spec wait = Spec::load("var x: int; message done where x == 3; main = done;");
  REQUIRE(first_error(Spec::parallel(up, wait).check()) == "stuck");
  REQUIRE(Spec::choice(up, needing("x == 0")).check());
  REQUIRE(first_error(Spec::choice(up, needing("x == 1")).check()) == "assume");
  REQUIRE(code_thrown_by([&] {
            Spec::choice(up, Spec::load("var x: int = 1; main = [x > 0];"));
          }) == "duplicate");
  REQUIRE(code_thrown_by([&] { Spec::sequence(up, Spec::load("var x: bool; main = [x];")); }) ==
          "duplicate");
  REQUIRE(code_thrown_by([] {
            Spec::parallel(Spec::load("var a: int; var b: int = a + 1; main = [b > 0];"),
                           Spec::load("var b: int; var a: int = b; main = [a > 0];"));
          }) == "invalid");
  REQUIRE(code_thrown_by([] {
            for (Spec doubled = Spec::load("main = end;");;)
              doubled = Spec::sequence(doubled, doubled);
          }) == "too-large");

  gtc::Monitor monitor(Spec::parallel(up, wait));
  REQUIRE(monitor.expected() == Names{"up", "stop"});
  REQUIRE(
      (step(monitor, "up") && step(monitor, "up") && step(monitor, "up") && step(monitor, "done")));
  REQUIRE((monitor.value("x") == gt::Value(3) && monitor.value("y") == gt::Value() &&
           !monitor.can_end()));
}

TEST_CASE("a monitor takes inputs, and says why it refuses") {
  const Spec spec = Spec::load(
      "var cap: int; assume cap > 0; var sum: int = 0;"
      "message add(n: int) where n <= cap do sum = sum + n; main = add*;");
  REQUIRE(code_thrown_by([&] { gtc::Monitor{spec}; }) == "usage");
  REQUIRE(code_thrown_by([&] { gtc::Monitor(spec, {{"cap", 0}}); }) == "usage");
  REQUIRE(code_thrown_by([&] { gtc::Monitor(spec, {{"cap", 5}, {"sum", 1}}); }) == "usage");
  gtc::Monitor monitor(spec, {{"cap", 5}});
  REQUIRE(step(monitor, "add", {{"n", 6}}) == gt::Reason::condition);
  REQUIRE(monitor.refusal() == "add needs `n <= cap`, but n = 6, cap = 5");
  REQUIRE(step(monitor, "add", {{"n", "six"}}) == gt::Reason::unknown);
  REQUIRE(monitor.refusal() == "`n` of add must be an int");
  REQUIRE(step(monitor, "add", {{"n", INT64_MIN}}));
  REQUIRE(step(monitor, "add", {{"n", -1}}) == gt::Reason::overflow);
}

TEST_CASE("the timers of both parts run") {
  using std::chrono::seconds;
  gtc::Monitor monitor(Spec::sequence(
      Spec::load(
          "message ask; message reply; deadline reply within 5s after ask; main = ask : reply;"),
      Spec::load("message open; timeout closing = 30s after open; main = open : closing;")));
  REQUIRE(step(monitor, "ask"));
  REQUIRE(monitor.next_due() == seconds(5));
  REQUIRE(monitor.advance(seconds(6)) == gt::Reason::deadline);
  REQUIRE((step(monitor, "reply") && step(monitor, "open") && monitor.advance(seconds(36)) &&
           !monitor.can_end()));
  REQUIRE((monitor.advance(seconds(37)) && monitor.can_end()));
}

}  // namespace
