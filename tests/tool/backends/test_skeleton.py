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

AUCTION = """protocol Sale; roles house; key buyer: role; var least: int; assume least > 0;
  message bid(amount: int) from buyer to house where amount >= least;
  message won(amount: int) from house to buyer where amount >= least;
  message over from house;
  timeout closing = 10s after open;
  message open from house;
  deadline won within 20s after bid;
  main = open : each buyer { bid? } . closing : each buyer { won? } . over;"""

AUCTIONEER = """#include <string>
#include "house.hpp"
using namespace std::chrono_literals;
struct Mine : sale_house::Agent {
  using Agent::Agent;
  std::string seen, first;
  void transmit(const gt::Event& event) override {
    seen.append(event.label).append(event.to) += ' ';
  }
  void on_bid(const sale_house::bid& message) override {
    if (first.empty()) first = message.buyer;
  }
  void on_closing(const sale_house::Monitor::Firing&) override {
    if (send_won({4, first}) == gt::Reason::condition && send_won({5, first})) seen += "closed ";
  }
  void missed(const sale_house::Monitor::Firing& firing) override {
    seen += firing.key("buyer").string();
  }
};
int main() {
  Mine me({5});
  me.advance(0s);
  const gt::Field low[] = {{"amount", 4}}, high[] = {{"amount", 5}};
  const bool runs = me.send_open({}) && !me.may_send_won() &&
                    me.receive({"bid", "x", "house", {}, {}, low}) == gt::Reason::condition &&
                    me.receive({"bid", "y", "house", {}, {}, high}) &&
                    me.receive({"bid", "z", "house", {}, {}, high});
  me.advance(11s);
  me.advance(21s);
  return runs && me.may_send_won() && me.seen == "open wony closed z" ? 0 : 1;
}
"""

WAITING = """protocol Wait; roles me, you; message ask from me; message ping;
  timeout late = 1s after ask; deadline ping within 3s after ask; main = ask : late : ping*;"""

WAITER = """#include <string>
#include "me.hpp"
using namespace std::chrono_literals;
struct Mine : wait_me::Agent {
  std::string seen;
  void transmit(const gt::Event& event) override { seen.append(event.to) += ' '; }
  void on_ping() override { seen += " ping "; }
  void on_late() override { seen += "late "; }
  void missed(std::string_view deadline) override { seen += deadline; }
};
int main() {
  Mine me;
  me.advance(0s);
  const bool asks = bool(me.send_ask());
  me.advance(4s);
  return asks && me.receive({"ping"}) && me.send_ping() &&
         me.seen == "you late ping within 3s after ask ping you " ? 0 : 1;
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

    def test_inputs_keys_and_timers(self):
        for spec, role, user in ((AUCTION, "house", AUCTIONEER), (WAITING, "me", WAITER)):
            self.gtc("skeleton", self.write("s.gt", spec), "--role", role, "-o", f"{role}.hpp")
            self.build(os.environ["COMPILERS"].split(":")[0], user, "-o", "main")
            self.run_program("./main")

    def test_the_class_in_the_comment_compiles(self):
        cases = ((self.write("s.gt", ODD), "them"),
                 (ROOT / "samples/roles/two_buyers.scr", "Bob"),
                 (ROOT / "samples/bspl/7_winner.splee", "A"),
                 (ROOT / "samples/mqtt_qos2.gt", "receiver"),
                 (ROOT / "samples/netbill/netbill.gt", "merchant"),
                 (ROOT / "samples/contract_net/contract_net.gt", "worker[1]"),
                 (ROOT / "samples/verify/online_auction.gt", "buyer[1]"))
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
