"""gtc skeleton. samples/skeleton/trading.cpp is a test too."""
import os
import re

from harness import ROOT, ToolTest

ODD = r"""protocol Odd; roles me, you, them;
  message class = "a\"b"(int: int, flag: bool, kind = "x", "on e": string) from you to me as inform;
  message receive = prefix "re"(monitor: float) from me to {you, them};
  message Agent(Agent: int) from you to me;
  message send_receive(n: int) from you to me;
  message aside from you to them;
  main = class : receive : (Agent + send_receive) : aside : bye from me to you;"""

USER = """#include <string>
#include "me.hpp"
struct Mine : odd_me::Agent {
  std::string seen;
  void transmit(const gt::Event& event) override { seen += event.label; }
  void on_class_(const odd_me::class_& message) override {
    if (message.int_ == 7 && message.flag && message.on_e == "text" && send_receive({0.5, "reply"}))
      seen += "+";
  }
  void on_Agent_(const odd_me::Agent_&) override {}
  void on_send_receive(const odd_me::send_receive& message) override {
    seen += std::to_string(message.n);
  }
};
int main() {
  Mine me;
  const gt::Field fields[] = {{"int", 7}, {"flag", true}, {"kind", "x"}, {"on e", "text"}};
  const gt::Field number[] = {{"n", 3}};
  const gt::Event later{"send_receive", "you", "me", {}, {}, number};
  const bool refuses = !me.send_bye() && me.send_receive({1, "bye"}) == gt::Reason::unknown &&
                       me.receive({"what"}) == gt::Reason::unknown &&
                       me.receive(later) == gt::Reason::unexpected;
  const bool takes = me.receive({"a\\"b", "you", "me", "inform", {}, fields}) &&
                     me.receive(later) && me.may_send_bye() &&
                     !me.receive({"bye", "me", "you"}) && me.send_bye();
  return refuses && takes && me.seen == "reply+3bye" && me.monitor().finished() ? 0 : 1;
}
"""


class Skeleton(ToolTest):
    def build(self, compiler, source, *options):
        self.run_program(compiler, "-std=c++17", "-Wall", "-Wextra", "-Wconversion", "-Wshadow",
                         "-pedantic", "-Werror", self.write("main.cpp", source), *options)

    def test_an_agent_sends_and_takes_only_what_it_may(self):
        self.gtc("skeleton", self.write("s.gt", ODD), "--role", "me", "-o", "me.hpp")
        self.build(os.environ["COMPILERS"].split(":")[0], USER, "-o", "main")
        self.run_program("./main")

    def test_the_class_in_the_comment_compiles(self):
        cases = ((self.write("s.gt", ODD), "them"),
                 (ROOT / "samples/roles/two_buyers.scr", "Bob"),
                 (ROOT / "samples/bspl/7_winner.splee", "A"),
                 (ROOT / "samples/mqtt_qos2.gt", "receiver"))
        source = ""
        for number, (spec, role) in enumerate(cases):
            self.gtc("skeleton", spec, "--role", role, "-o", f"{number}.hpp")
            stub = re.search(r"//   class.*?};", self.read(f"{number}.hpp"), re.S)[0]
            stub = re.sub("^//", "", stub, flags=re.M)
            source += f'#include "{number}.hpp"\nnamespace n{number} {{\n{stub}\nMyAgent a;\n}}\n'
        for compiler in os.environ["COMPILERS"].split(":"):
            self.build(compiler, source, "-fsyntax-only", "-Wno-unused-parameter")

    def test_bad_calls(self):
        spec = self.write("s.gt", ODD)
        for args, words in (((), "--role"), (("--role", "us"), "`us`"),
                            (("--role", "me", "--namespace", "class"), "namespace")):
            self.assertIn(words, self.gtc("skeleton", spec, *args, status=2).stderr)
