"""Generated headers of specs with keys and collections. One program tests both engines."""
import os

from harness import ToolTest
from test_headers import FLAGS

STORE = '''
var room: int; var tags: set<string>; var gone: set<string>; var queue: list<int>;
var held: map<(int, bool), (string, float)>; var collections: int = 0;
message tag(name: string) do tags += name;
message untag(name: string) do tags -= name, gone += name;
message rename(old: string, new: string) do tags -= old, tags += new, collections = size(tags);
message subscribe(names: set<string>) where size(names) <= room
  do for n in names where not starts_with(n, "$") { tags += n };
message notify where receivers == tags;
message push(n: int) do queue += n;
message slide(n: int) do queue += n, pop_first(queue);
message load(ns: list<int>) where ns != queue do queue = ns;
message drop(n: int) do for x in queue where x == n { queue -= x };
message hold(n: int, who: string) do held[(n, n & 1 == 1)] = (who, 0.5);
message ask(n: int) where any (k, odd) in held { k == n + 1 and odd };
main = (tag + untag + rename + subscribe + notify + push + slide + load + drop + hold + ask)*;
'''

SESSION = '''
key id: int; key user: string; var in_flight: int = 0;
message connect; message disconnect; message grant(id); message login(user); message logout(user);
message publish(id) where in_flight < 3 do in_flight = in_flight + 1;
message puback(id) do in_flight = in_flight - 1;
constraint puback after grant;
main = connect : (each id { (publish : puback)* } | each user { (login : logout)* } | grant*)
     . disconnect;
'''

PRELUDE = r'''
#include <cassert>
#include <string>
#include <vector>
using gt::Reason;
using Names = std::vector<std::string_view>;
template <class Range> std::string joined(const Range& range) {
  std::string text;
  for (const auto each : range) text += std::to_string(static_cast<long>(each)) + " ";
  return text;
}
/// A refusal changes nothing, and `allows` foresees it.
template <class Monitor, class Event> Reason take(Monitor& monitor, const Event& event) {
  const auto before = monitor.save();
  const bool is_allowed = monitor.allows(event);
  assert(monitor.save() == before);
  const gt::Verdict verdict = monitor.step(event);
  assert(is_allowed == bool(verdict) && (verdict || monitor.save() == before));
  return verdict.reason;
}
static_assert(std::is_trivially_copyable_v<table::store::Monitor>);
static_assert([] {
  using namespace table::session;
  Monitor m;
  m.step(Symbol::connect);
  m.step(publish{7});
  Monitor copy;
  return copy.restore(m.save()) && !copy.allows(publish{7}) && copy.allows(publish{8});
}());
'''

# `full` is the verdict on an event that a table has no room for.
STATEMENTS = r'''{
  using namespace ENGINE::store;
  const Reason ok = Reason::accepted;
  Monitor m(Inputs{4});
  const Names many{"b", "$sys", "a", "b"}, too_many{"a", "b", "c", "d"}, both{"b", "", "a", "b"};
  assert(take(m, subscribe{many}) == ok && m.vars().tags.size() == 2);
  assert(m.vars().tags.contains("a") && !m.vars().tags.contains("$sys"));
  assert(take(m, gt::Event{"notify", "", "", "", both}) == ok);
  assert(take(m, gt::Event{"notify", "", "c", "", both}) == Reason::condition);
  Monitor copy = m;
  assert(take(copy, subscribe{too_many}) == full && m.vars().tags.size() == 2);
  assert(take(m, tag{"c"}) == ok && take(m, tag{"c"}) == ok);
  assert(take(copy = m, tag{"d"}) == full);
  assert(take(copy = m, ENGINE::store::rename{"x", "d"}) == full);
  assert(take(copy = m, ENGINE::store::rename{"a", "longer"}) == full);
  assert(take(m, ENGINE::store::rename{"a", "d"}) == ok && m.vars().collections == 3);
  const std::string first(*m.vars().tags.begin());
  assert(m.step(untag{*m.vars().tags.begin()}) && m.vars().gone.contains(first));

  const std::vector<std::int64_t> four{1, 2, 1, 3}, five{1, 2, 3, 4, 5};
  assert(take(m, load{four}) == ok && take(m, load{four}) == Reason::condition);
  assert(take(copy = m, load{five}) == full && take(copy = m, push{9}) == full);
  assert(take(m, slide{2}) == ok && joined(m.vars().queue) == "2 1 3 2 ");
  assert(take(m, drop{2}) == ok && m.vars().queue.front() == 1 && m.vars().queue.back() == 3);
  assert(take(m, hold{3, "ann"}) == ok && take(m, hold{3, "bob"}) == ok && m.allows(ask{2}));
  assert(take(m, ask{3}) == Reason::condition && take(m, ask{INT64_MAX}) == Reason::overflow);
  assert(std::get<0>(*m.vars().held.get({3, true})) == "bob" && !m.vars().held.get({3, false}));
  for (const auto [key, value] : m.vars().held) assert(std::get<1>(key) && std::get<1>(value) > 0);

  auto saved = m.save();
  m.reset();
  assert(m.vars().room == 4 && m.vars().tags.empty() && m.vars().queue.empty());
  assert(m.restore(saved) && m.save() == saved && joined(m.vars().queue) == "1 3 ");
  for (auto& byte : saved) {
    byte ^= 0x81;
    assert(!(copy.restore(saved) && saved.front() == 4));
    copy.step(drop{1});
    byte ^= 0x81;
  }
}{
  using namespace ENGINE::session;
  const Reason ok = Reason::accepted;
  Monitor m;
  assert(take(m, publish{1}) == Reason::unexpected && take(m, Symbol::connect) == ok);
  const auto expects = [&](Symbol wanted) {
    for (const Symbol each : m.expected()) if (each == wanted) return true;
    return false;
  };
  assert(expects(Symbol::publish) && !expects(Symbol::puback) && expects(Symbol::disconnect));
  assert(take(m, publish{1}) == ok && take(m, publish{1}) == Reason::unexpected);
  assert(expects(Symbol::puback) && !expects(Symbol::disconnect));
  assert(take(m, puback{2}) == Reason::unexpected && take(m, puback{1}) == Reason::locked);
  assert(take(m, Symbol::disconnect) == Reason::unexpected);
  assert(take(m, publish{2}) == ok && take(m, publish{3}) == ok);
  assert(take(m, publish{4}) == Reason::condition && take(m, publish{3}) == Reason::unexpected);
  for (const int id : {1, 2, 3}) assert(take(m, grant{id}) == ok);
  Monitor copy = m;
  assert(take(copy, grant{4}) == full && take(copy = m, login{"annie"}) == full);
  assert(take(m, login{"ann"}) == ok && take(copy = m, login{"bob"}) == full);
  assert(copy.restore(m.save()) && take(copy, logout{"ann"}) == ok);
  for (const int id : {3, 1, 2}) assert(take(copy, puback{id}) == ok);
  assert(!copy.can_end() && take(copy, Symbol::disconnect) == ok && copy.finished());
}'''


class KeyedHeaders(ToolTest):
    def test_both_engines(self):
        includes = body = ""
        for engine, full in (("table", "overflow"), ("lazy", "accepted")):
            for name, spec, named in (("store", STORE, "queue=4"), ("session", SESSION, "user=1")):
                self.gtc("compile", self.write("spec.gt", spec), "-o", f"{engine}_{name}.hpp",
                         "--engine", engine, "--namespace", f"{engine}::{name}",
                         "--capacity", named, "--capacity", "3", "--string-capacity", "4")
                includes += f'#include "{engine}_{name}.hpp"\n'
            body += f"{{ const Reason full = Reason::{full};"
            body += STATEMENTS.replace("ENGINE", engine) + "}"
        self.write("main.cpp", f"{includes}{PRELUDE}int main() {{ {body} }}\n")
        compiler = os.environ["COMPILERS"].split(":")[0]
        self.run_program(compiler, "-std=c++17", *FLAGS, "main.cpp", "-o", "a")
        self.run_program("./a")

    def test_bad_capacities(self):
        self.write("spec.gt", "var names: set<string>; message add(n: string) do names += n;"
                              "main = add*;")
        for argument, remedy in (("name=3", "did you mean `names`"), ("0", "from 1 to 100,000"),
                                 ("names=", "N or NAME=N"), ("100000", "--capacity names=")):
            done = self.gtc("compile", "spec.gt", "-o", "a.hpp", "--capacity", argument, status=2)
            self.assertIn(remedy, done.stderr)
        self.assertFalse((self.folder / "a.hpp").exists())
