"""The members that keys, optional fields, alternatives and arrays have in generated structs."""
import os

from harness import ToolTest

COMPILERS = os.environ["COMPILERS"].split(":")
FLAGS = ["-std=c++17", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror",
         *os.environ.get("SANITIZE", "").split()]

FORMS = """roles hub, log; key id; key peer: role;
message join from peer to hub;
message ask(id, qos = 1 or 2); message answer(id);
message frame(pad?: int) where not has(pad) or pad > 0;
message tag(names: set<string>, sizes?: list<float>) where size(names) == 2;
message tell(n: int) where size(receivers) == n;
message both(n: int) to {hub, log} where size(receivers) == n;
main = each id { (ask : answer)* } | each peer { join } | (frame + tag + tell + both)*;
"""
AGENT = """roles a, b; key id;
message ask(id, qos = 1 or 2, pad?: int, tags: list<string>) from a to b;
message answer(id, codes?: set<int>) from b to a;
main = ask : answer;
"""
PROGRAM = """#include <cassert>
#include "forms.hpp"
#include "agent.hpp"

constexpr std::string_view names[] = {"x", "y", "x"};
constexpr double sizes[] = {1, 0.5};
static_assert(gt::Value(gt::View(sizes)).item(0) == gt::Value(1));
static_assert(gt::Value(gt::View(names, 2)) < gt::Value(gt::View(names)));
static_assert(forms::Monitor().step(forms::tag{names, gt::View(sizes)}));

struct Asker : agent::Agent {
  std::size_t seen = 0;
  void transmit(const gt::Event& event) override { seen = event.fields.size(); }
  void on_answer(const agent::answer& message) override { seen = message.codes.size(); }
};

int main() {
  using gt::Reason;
  forms::Monitor m;
  assert(m.step(forms::join{"north"}) && m.step(forms::join{"north"}) == Reason::unexpected);
  assert(m.step(forms::join{"log"}) == Reason::unknown && m.step(forms::join{}) == Reason::unknown);
  assert(m.step(forms::ask{1}) && m.step(forms::answer{"1"}) == Reason::unexpected);
  assert(m.step(forms::ask{2, 0}) == Reason::unknown && m.step(forms::answer{1}));
  assert(m.step(forms::frame{}) && m.step(forms::frame{0}) == Reason::condition);
  assert(m.step(forms::tag{names}) && m.step(forms::tag{}) == Reason::condition);
  assert(m.step(forms::tell{2, names}) && m.step(forms::both{2}) && !m.step(forms::both{1}));

  Asker asker;
  assert(asker.send_ask({"k", 3, {}, gt::View(names)}) == Reason::unknown);
  assert(asker.send_ask({"k", 2, {}, gt::View(names)}) && asker.seen == 4);
  const std::int64_t codes[] = {4, 5};
  const gt::Field fields[] = {{"id", "k"}, {"codes", gt::View(codes)}};
  assert(asker.receive({"answer", "b", "a", "", {}, fields}) && asker.seen == 2);
}
"""


class Structs(ToolTest):
    def test_each_form_of_field_has_its_member(self):
        self.gtc("compile", self.write("forms.gt", FORMS), "-o", "forms.hpp")
        self.gtc("skeleton", self.write("agent.gt", AGENT), "--role", "a", "-o", "agent.hpp",
                 "--namespace", "agent")
        self.run_program(COMPILERS[0], *FLAGS, self.write("main.cpp", PROGRAM), "-o", "a")
        self.run_program("./a")
