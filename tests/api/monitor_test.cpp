// What monitors share, and how they are copied, saved and used from several threads.
#include <malloc.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <future>
#include <gtc/gtc.hpp>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "tests/support/catch.h"

namespace {

using gtc::Monitor;
using gtc::Spec;
using std::chrono::seconds;

/// `a` and `b` come in either order, `b` may be skipped by a silent transition, and `c` joins them.
const char* const net_text = R"(<pnml><net id="n">
  <place id="p"><initialMarking><text>1</text></initialMarking></place>
  <place id="q"><initialMarking><text>1</text></initialMarking></place><place id="r"/><place id="s"/>
  <transition id="a"/><transition id="b"/><transition id="skip" invisible="true"/><transition id="c"/>
  <arc source="p" target="a"/><arc source="a" target="r"/><arc source="q" target="b"/>
  <arc source="b" target="s"/><arc source="q" target="skip"/><arc source="skip" target="s"/>
  <arc source="r" target="c"/><arc source="s" target="c"/><arc source="c" target="p"/>
  <arc source="c" target="q"/><finalmarkings><marking><place idref="r"><text>1</text></place>
  <place idref="s"><text>1</text></place></marking></finalmarkings></net></pnml>)";

const char* const timed_text =
    "var x: int = 0; var who: string = \"\";"
    "message a(n: int) where n > x do x = n, who = sender; message b do x = 0; message c;"
    "timeout late = 5s after a; deadline b within 8s after a;"
    "main = (a : (c + late))* | b*;";

/// Specs over the labels a, b and c, with each kind of state that a monitor can have.
std::vector<Spec> sample_specs() {
  return {Spec::load("message a; message b; message c; main = a : (main | b) + c*;"),
          Spec::load("message a; message b; message c; main = a : main . b + a : main . c + end;"),
          Spec::load("message a; message b; message c; constraint c after a and b since c;"
                     "main = ((a* | b*) catch c)*;"),
          Spec::load(timed_text),
          Spec::load("message a; message b; timeout t = 2s after a; main = (a : (b + t))*;"),
          Spec::parallel(Spec::load("message m = \"a\"; main = (m : m)*;"),
                         Spec::load("message m = \"b\"; main = m{3};")),
          Spec::load("key n: int; var log: list<string>; message a(n) do log += sender;"
                     "message b(n) where sender in log do log -= sender; message c;"
                     "main = (each n { (a : b)* } catch c)*;"),
          Spec::load(net_text, "n.pnml")};
}

/// A random event after a random wait.
struct Move {
  explicit Move(std::mt19937& random)
      : label(1, "aabbcd"[random() % 6]),
        from(random() % 2 == 0 ? "al" : "someone with a long name"),
        fields{{"n", static_cast<int>(random() % 4)}},
        wait(random() % 4) {}

  gt::Event event() const {
    gt::Event made{label, from};
    made.fields = fields;
    return made;
  }

  std::string label;
  std::string from;
  std::vector<gt::Field> fields;
  seconds wait;
};

/// All that a caller can see of a monitor.
std::string observe(const Monitor& monitor) {
  std::string seen = monitor.can_end() ? "ends" : "";
  for (const std::string& name : monitor.expected()) seen += " " + name;
  seen += " " + std::to_string(monitor.next_due().value_or(seconds(-1)).count());
  if (monitor.value("x") == gt::Value()) return seen;
  return seen + " " + std::to_string(monitor.value("x").integer()) +
         std::string(monitor.value("who").string());
}

/// Runs a seeded conversation, and returns all that it showed. `between` is called before each
/// call that may change the monitor.
template <class Between>
std::vector<std::string> converse(Monitor monitor, unsigned seed, Between between) {
  std::mt19937 random(seed);
  std::vector<std::string> seen;
  seconds now{};
  for (int i = 0; i < 14; ++i) {
    const Move move(random);
    between(monitor, move);
    seen.emplace_back(name(monitor.advance(now += move.wait).reason));
    between(monitor, move);
    seen.emplace_back(name(monitor.step(move.event()).reason));
    seen.push_back(monitor.refusal() + observe(monitor));
  }
  return seen;
}

std::vector<std::string> converse(const Spec& spec, unsigned seed) {
  return converse(Monitor(spec), seed, [](Monitor&, const Move&) {});
}

TEST_CASE("copying, saving and asking change no verdict") {
  const std::vector<Spec> specs = sample_specs();
  const std::vector<Spec> others = sample_specs();
  std::set<std::string> all_seen;
  for (unsigned seed = 0; seed < 30 * specs.size(); ++seed) {
    const std::size_t number = seed % specs.size();
    std::mt19937 random(seed);
    const auto disturb = [&](Monitor& monitor, const Move& move) {
      const Monitor::Saved saved = monitor.save();
      Monitor copy = monitor;
      REQUIRE(monitor.allows(move.event()) == static_cast<bool>(copy.step(move.event())));
      REQUIRE(monitor.save() == saved);
      if (random() % 3 == 0) {
        copy = monitor;
        monitor.step(Move(random).event());
        monitor = copy;
      } else if (random() % 2 == 0) {
        monitor = Monitor((random() % 2 == 0 ? specs : others)[number]);
        REQUIRE(monitor.restore(saved));
        REQUIRE(monitor.save() == saved);
      }
    };
    INFO("seed " << seed);
    const std::vector<std::string> seen = converse(specs[number], seed);
    REQUIRE(converse(Monitor(specs[number]), seed, disturb) == seen);
    all_seen.insert(seen.begin(), seen.end());
  }
  for (const char* reason :
       {"accepted", "unexpected", "unknown", "locked", "condition", "deadline"})
    REQUIRE(all_seen.count(reason) == 1);
}

TEST_CASE("restoring refuses other specs and damaged bytes, and then changes nothing") {
  const std::vector<Spec> specs = sample_specs();
  std::mt19937 random(1);
  for (const Spec& spec : specs) {
    Monitor monitor(spec);
    const Monitor::Saved saved = monitor.save();
    for (int i = 0; i < 9; ++i) monitor.step(Move(random).event());
    const Monitor::Saved before = monitor.save();
    for (std::size_t i = 0; i < saved.size(); ++i) {
      Monitor::Saved damaged = saved;
      damaged[i] ^= 1U;
      REQUIRE(!monitor.restore(damaged));
      damaged.resize(i);
      REQUIRE(!monitor.restore(damaged));
    }
    for (const Spec& other : specs)
      REQUIRE((&other == &spec || !monitor.restore(Monitor(other).save())));
    REQUIRE(monitor.save() == before);
  }
  const Spec a = Spec::load("message m = \"a\"; main = m;");
  const Spec b = Spec::load("message m = \"b\"; main = m;");
  REQUIRE(!Monitor(Spec::sequence(a, b)).restore(Monitor(Spec::sequence(b, a)).save()));
}

TEST_CASE("what version 1 saved is restored, also under a new layout of the spec") {
  // Saved at 3 s, after `a(n = 2)` from `al` at 1 s. Never change these bytes.
  const Monitor::Saved stored{
      103, 116, 99,  32,  99, 104, 101, 99,  107, 112, 111, 105, 110, 116, 32,  50, 10, 1,
      4,   115, 112, 101, 99, 177, 176, 245, 142, 185, 152, 147, 169, 64,  1,   1,  1,  1,
      1,   1,   2,   1,   1,  1,   0,   4,   1,   1,   1,   0,   0,   1,   4,   2,  97, 108,
      0,   128, 155, 238, 2,  2,   1,   128, 182, 220, 5,   1,   128, 209, 202, 8,  0,  2,
      56,  51,  50,  56,  48, 56,  50,  102, 48,  50,  57,  98,  57,  56,  48,  97};
  Monitor monitor(Spec::load(std::string("protocol Renamed;\n// A comment.\n") + timed_text));
  REQUIRE(monitor.restore(stored));
  REQUIRE((monitor.value("x") == gt::Value(2) && monitor.value("who") == gt::Value("al")));
  REQUIRE(monitor.next_due() == seconds(6));
  REQUIRE(monitor.advance(seconds(9)));
  REQUIRE(monitor.advance(seconds(10)) == gt::Reason::deadline);
}

TEST_CASE("a state that cannot exist is refused, even with the right checksum") {
  // The state is a `catch` around nothing.
  const Monitor::Saved impossible{
      103, 116, 99,  32,  99,  104, 101, 99,  107, 112, 111, 105, 110, 116, 32,  50,
      10,  1,   4,   115, 112, 101, 99,  177, 176, 245, 142, 185, 152, 147, 169, 64,
      1,   1,   1,   1,   1,   2,   4,   4,   0,   1,   4,   2,   97,  108, 0,   128,
      155, 238, 2,   2,   1,   128, 182, 220, 5,   1,   128, 209, 202, 8,   0,   2,
      54,  48,  100, 49,  48,  100, 101, 54,  99,  98,  50,  100, 98,  54,  49,  49};
  REQUIRE(!Monitor(Spec::load(timed_text)).restore(impossible));
}

TEST_CASE("a refusal may quote a string that is not UTF-8") {
  Monitor monitor(Spec::load("message a(s: string) where s == \"x\"; main = a;"));
  const std::array<gt::Field, 1> fields{{{"s", "\xff"}}};
  REQUIRE(monitor.step({"a", {}, {}, {}, {}, fields}) == gt::Reason::condition);
  REQUIRE(monitor.refusal().find("\xef\xbf\xbd") != std::string::npos);
}

TEST_CASE("a saved monitor has its inputs") {
  const Spec spec = Spec::load("var cap: int; message a(n: int) where n <= cap; main = a*;");
  Monitor monitor(spec, {{"cap", 1}});
  REQUIRE(monitor.restore(Monitor(spec, {{"cap", 5}}).save()));
  REQUIRE(monitor.value("cap") == gt::Value(5));
}

TEST_CASE("monitors with inputs keep their values and refusals apart") {
  const Spec spec = Spec::load(
      "var who: string; var n: int = 0; message a(name: string) where name == who do n = n + 1;"
      "message b; message c; main = (a : a) | (b : c);");
  Monitor first(spec, {{"who", "a name of several words"}});
  Monitor second(spec, {{"who", "bob"}});
  const std::vector<gt::Field> bob{{"name", "bob"}};
  const gt::Event from_bob{.label = "a", .fields = bob};
  const gt::Value who = first.value("who");
  REQUIRE((second.step(from_bob) && !first.allows(from_bob) && second.allows(from_bob)));
  REQUIRE(who == gt::Value("a name of several words"));
  REQUIRE(!first.step(from_bob));
  REQUIRE(Monitor(first).refusal() == first.refusal());
  REQUIRE((!first.refusal().empty() && second.refusal().empty()));

  const Monitor copy = second;
  const Monitor::Saved saved = second.save();
  REQUIRE((second.step({"b"}) && second.step(from_bob) && second.step({"c"}) && second.can_end()));
  REQUIRE((!copy.can_end() && copy.value("n") == gt::Value(1) && copy.save() == saved));
  REQUIRE(copy.expected() == std::vector<std::string>{"a", "b"});
  REQUIRE((first.restore(saved) && first.step(from_bob) && first.value("n") == gt::Value(2)));
}

TEST_CASE("threads use the monitors of one spec at once") {
  constexpr unsigned rounds = 25;
  const std::vector<Spec> alone = sample_specs();
  const std::vector<Spec> shared = sample_specs();
  const auto run_all = [](const std::vector<Spec>& specs) {
    std::vector<std::vector<std::string>> seen;
    for (unsigned seed = 0; seed < rounds * specs.size(); ++seed) {
      const Spec& spec = specs[seed % specs.size()];
      seen.push_back(converse(Monitor(spec), seed, [&](Monitor& monitor, const Move& move) {
        if (!monitor.allows(move.event())) monitor.restore(monitor.save());
      }));
    }
    return seen;
  };
  const auto expected = run_all(alone);
  std::array<std::future<std::vector<std::vector<std::string>>>, 4> threads;
  for (auto& each : threads) each = std::async(std::launch::async, run_all, shared);
  for (auto& each : threads) REQUIRE(each.get() == expected);
}

TEST_CASE("a monitor outlives its spec, and moves from thread to thread") {
  const std::vector<Spec> specs = sample_specs();
  const std::vector<Monitor> monitors = std::async(std::launch::async, [] {
                                          const std::vector<Spec> own = sample_specs();
                                          return std::vector<Monitor>(own.begin(), own.end());
                                        }).get();
  // Another thread asks first, so its cache may make the state that this thread steps to.
  const auto hand_over = [](Monitor& monitor, const Move& move) {
    monitor = std::async(std::launch::async, [&move, taken = std::move(monitor)]() mutable {
                taken.allows(move.event());
                return std::move(taken);
              }).get();
  };
  for (unsigned i = 0; i < specs.size(); ++i)
    REQUIRE(converse(monitors[i], i, hand_over) == converse(specs[i], i));
}

// A sanitizer has an allocator of its own, which mallinfo2 does not see.
#if defined(__GLIBC__) && !defined(GTC_SANITIZE)
TEST_CASE("a monitor takes less than 200 bytes") {
  constexpr std::size_t count = 500;
  for (const Spec& spec : sample_specs()) {
    std::vector<Monitor> monitors(1, Monitor(spec));
    monitors.reserve(count + 1);
    const std::size_t before = mallinfo2().uordblks;
    for (std::size_t i = 0; i < count; ++i) monitors.emplace_back(spec);
    REQUIRE(sizeof(Monitor) + ((mallinfo2().uordblks - before) / count) < 200);
  }
}

TEST_CASE("a monitor with values of its own takes less than 200 bytes") {
  constexpr std::int64_t count = 500;
  const Spec spec =
      Spec::load("var cap: int; var n: int = 0; message a where n < cap do n = n + 1; main = a*;");
  std::vector<Monitor> monitors(1, Monitor(spec, {{"cap", 1}}));
  monitors.reserve(count + 1);
  const std::size_t before = mallinfo2().uordblks;
  const auto bytes_each = [&] {
    return sizeof(Monitor) + ((mallinfo2().uordblks - before) / std::size_t{count});
  };
  for (std::int64_t i = 0; i < count; ++i) monitors.push_back(Monitor(spec, {{"cap", i + 2}}));
  REQUIRE(bytes_each() < 200);
  for (Monitor& monitor : monitors) REQUIRE(monitor.step({"a"}));
  REQUIRE(bytes_each() < 200);
}
#endif

TEST_CASE("a spec that cannot be monitored says so each time") {
  const Spec spec = Spec::load("message a; main = main | a;", "theirs");
  for (int i = 0; i < 2; ++i) REQUIRE_THROWS_WITH(Monitor(spec), StartsWith("theirs:1:"));
}

TEST_CASE("nets and Scribble are loaded by their names, but not composed") {
  const Spec net = Spec::load(net_text, "n.pnml");
  REQUIRE(net.check());
  Monitor tokens(net);
  REQUIRE((!tokens.allows({"c"}) && !tokens.can_end() && tokens.step({"a"}) && tokens.can_end()));
  REQUIRE(tokens.expected() == std::vector<std::string>{"b", "c"});

  const Spec scribble =
      Spec::load("global protocol P(role C, role S) { ask() from C to S; }", "p.scr");
  REQUIRE(scribble.check());
  Monitor roles(scribble);
  REQUIRE((!roles.step({"ask", "S", "C"}) && roles.step({"ask", "C", "S"}) && roles.can_end()));

  REQUIRE_THROWS_WITH(Spec::load("<pnml>", "n.pnml"), ContainsSubstring("error[syntax]"));
  REQUIRE_THROWS_WITH(Spec::choice(net, scribble), ContainsSubstring("error[unsupported]"));
}

TEST_CASE("a monitor of BSPL follows enactments, and is copied and saved") {
  const Spec spec = Spec::load(
      "Quote { roles B, S parameters out id key, out item, out price\n"
      "B -> S: ask[out id, out item]\nS -> B: quote[in id, in item, out price] }",
      "q.bspl");
  const std::array<gt::Field, 3> fields{{{"id", 1}, {"item", "fig"}, {"price", 3}}};
  const gt::Event ask{"ask", "B", "S", {}, {}, {fields.data(), 2}};
  const gt::Event quote{"quote", "S", "B", {}, {}, fields};
  Monitor monitor(spec);
  REQUIRE((spec.check() && !monitor.step(quote) && monitor.can_end()));
  REQUIRE_THAT(monitor.refusal(), ContainsSubstring("quote"));
  REQUIRE((monitor.step(ask) && monitor.refusal().empty() && !monitor.can_end()));
  Monitor restored(spec);
  REQUIRE((restored.restore(monitor.save()) && monitor.allows(quote) && !monitor.can_end()));
  REQUIRE((restored.step(quote) && restored.can_end()));
  REQUIRE(!Monitor(Spec::load("main = end;")).restore(monitor.save()));
  REQUIRE(!monitor.restore(Monitor(Spec::load("main = end;")).save()));
}

}  // namespace
