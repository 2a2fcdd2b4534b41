"""Timers and reports where a `where` tells messages apart, and timeouts that can no longer fire."""
import json
import os

from harness import ROOT, ToolTest, json_lines
from twins import SANITIZE, c_parts, compile_header

READINGS = ("message hot = reading(degrees: int) where degrees > 80;\n"
            "message cool = reading(degrees: int) where degrees <= 80;\n")
# No type uses `hot`.
ANY_READING = ("message hot = reading(degrees: int) where degrees > 80;\n"
               "message reading(degrees: int);\n")
ALARM = "timeout alarm = 30s after hot;\n"
PAYMENTS = ("message small = pay(n: int) where n < 10; message large = pay(n: int) where n >= 10;\n"
            "message review; message ship; main = small : ship + large : review : ship;\n")


def readings(*events, **values):
    """A log of (time, degrees)."""
    return json_lines(*({"label": "reading", "time": time, "degrees": degrees, **values}
                        for time, degrees in events))


def asks(count, main):
    return (f"for i in 1..{count} {{ message ask[i] = \"ask${{i}}\"; message answer[i] = "
            f"\"answer${{i}}\"; timeout late[i] = 30s after ask[i]; }}\nmain = {main};\n")


class Where(ToolTest):
    def deadlines(self, spec, log, *args):
        return [(each["line"], each["label"], each["expected"])
                for each in self.monitor(spec, log, *args, status=None)
                if each.get("reason") == "deadline"]

    def test_a_deadline_starts_and_is_met_only_by_its_messages(self):
        spec = READINGS + "deadline cool within 30s after hot; main = (hot + cool)*;"
        self.assertEqual(self.deadlines(spec, readings((0, 20), (100, 21))), [])
        self.assertEqual(self.deadlines(spec, readings((0, 90), (1, 95), (100, 21))),
                         [(1, "hot", ["cool"])])

    def test_a_message_that_no_type_uses(self):
        spec = ANY_READING + "message vent; deadline vent within 30s after hot; main = reading*;"
        log = readings((0, 20), (100, 90), (200, 20))
        for options in ((), ("--coverage",), ("--start", "anywhere")):
            self.assertEqual(self.deadlines(spec, log, *options), [(2, "hot", ["vent"])])

    def test_an_inline_where_is_not_the_timers(self):
        spec = (ANY_READING + ALARM + "roles probe;"
                "main = (reading(degrees: int) from probe where degrees > 0) : (alarm + reading);")
        for first, verdict in ((20, "accepted"), (90, "unexpected")):
            log = readings((0, first), (99, 1), **{"from": "probe"})
            self.assertEqual(self.reasons(spec, log, status=None), "accepted " + verdict)

    def test_each_slice_reads_its_own_values_before_the_event(self):
        spec = ("var top: int = 0; message set = reading(degrees: int) do top = degrees;\n"
                "message rise = reading(degrees: int) where degrees > top; message ack;\n"
                "deadline ack within 5s after rise; main = (set + ack)*;")
        log = (readings((0, 50), id="a") + readings((0, 10), id="b")
               + json_lines({"label": "ack", "time": 1}) + readings((2, 30), (99, 0)))
        missed = [each["each"] for each in self.monitor(spec, log, "--each", "id", status=1)
                  if each.get("reason") == "deadline" and "each" in each]
        self.assertEqual(missed, ["b"])

    def test_no_verdict_if_nobody_can_say_whether_an_event_counts(self):
        ambiguous = ("var x: int = 0; message one = go do x = 1; message two = go do x = 2;\n"
                     "message ask; message odd = ask where x == 1; message reply;\n"
                     "deadline reply within 1s after odd; main = (one + two) : ask : reply;")
        huge = ("message ask(n: int); message odd = ask(n: int) where n * 4 > 0; message reply;\n"
                "message go; deadline reply within 1s after odd; main = go : ask : reply;")
        log = json_lines({"label": "go", "time": 0}, {"label": "ask", "time": 1, "n": 2**62})
        for spec in (ambiguous, huge):
            undecided = self.monitor(spec, log, status=3)[0]
            self.assertEqual((undecided["kind"], undecided["line"]), ("undecided", 2))
            self.assertIn("reply within 1s after odd", undecided["message"])

    def test_a_mistyped_field_does_not_switch_a_timer_off(self):
        head = ("message reply; message alert; message ask; deadline alert within 5s after bad;"
                "main = (ask + reply + alert)*; message bad = ")
        typed = head + "reply(status: int) where status >= 500;"
        fixed = head + "reply(status = 503);"

        def first(spec, label="reply", **fields):
            log = json_lines({"label": label, "time": 0, **fields}, {"label": "ask", "time": 1})
            return self.monitor(spec, log, "--verdicts", status=None)[0]

        for spec, status in ((typed, "503"), (typed, 503.5), (typed, [503]), (fixed, "503")):
            found = first(spec, status=status)
            self.assertEqual(found["kind"], "malformed")
            self.assertIn("`status` is not an int", found["message"])
        for found in (first(typed), first(typed, status=None), first(typed, status=200),
                      first(typed, "ask", status="503"), first(fixed, status="busy"),
                      first(fixed, status="200"), first(head + "reply(status = true);", status=1),
                      first(typed + "message text = reply(status: string);", status="busy")):
            self.assertNotIn(found["kind"], ("malformed", "violation"))
        self.monitor(typed, "time,label,status\n0,reply,5O3\n1,ask,\n", name="log.csv", status=2)

    def test_the_checks_know_what_arms_a_timeout(self):
        self.write("spec.gt", ANY_READING + ALARM + "main = reading : alarm;")
        done = self.gtc("check", "spec.gt", "--witness", "run.jsonl", status=1)
        self.assertIn("error[deadlock]: after reading, ", done.stderr)
        self.assertLessEqual(json.loads(self.read("run.jsonl"))["degrees"], 80)
        self.assertTrue(self.check(READINGS + ALARM + "main = cool* : hot : alarm;")["ok"])

    def test_random_logs_arm_the_timeout_that_ends_them(self):
        spec = (ANY_READING.replace("> 80", "== 1234") + ALARM
                + "message done; main = reading* : alarm : done;")
        log = self.gtc("simulate", self.write("spec.gt", spec), "--random", "5").stdout
        self.assertEqual([each["kind"] for each in self.monitor(spec, log)], ["summary"])

    def test_compare_does_not_take_two_conditions_for_one(self):
        spec = ANY_READING + "deadline reading within 1s after hot; main = reading*;"
        done = self.gtc("compare", self.write("a.gt", spec),
                        self.write("b.gt", spec.replace("80", "90")), status=1)
        self.assertRegex(done.stdout, r"^subset: b\.gt allows all")

    def test_an_assertion_on_a_message_that_no_type_uses(self):
        spec = ("message ok = reply(status = 200); message retry = reply(status = 503);\n"
                "message failed = reply(status: int) where status >= 400;\n"
                "assert possible failed;\n")
        for data in ("", "var unused: int = 0;"):
            self.assert_error(spec + data + "main = ok;", "assertion", 1)
            self.assertTrue(self.check(spec + data + "main = retry* : ok;")["ok"])

    def test_except_cannot_give_the_opposite_of_a_where(self):
        ok = "message ok = reply(status: int) where status < 400;\n"
        head = ok + "roles s; message alert; main = (ok + alert)*; allow unused, dead;"
        for failed in ("reply(status: int) except ok", "reply from s except ok",
                       "_ except ok, alert", "reply(status = 503) except ok",
                       "reply except rest; message rest = _ except ok"):
            for user in ("deadline alert within 5s after failed;",
                         "deadline failed within 5s after alert;", "assert never failed;",
                         "assert failed before alert;"):
                with self.subTest(failed=failed, user=user):
                    error = self.assert_error(f"{head} message failed = {failed}; {user}",
                                              "invalid", 1)
                    self.assertIn("`except ok`", error["message"])
        for apart in ("other except ok", "reply(status: string) except ok"):
            self.check(f"{head} message failed = {apart}; deadline alert within 5s after failed;")
        orders = ("message limit = order(price: int) where price > 0;\n"
                  "message market = order except limit; main = (limit + market)*;")
        self.assertEqual(self.reasons(orders, json_lines("order", {"label": "order", "price": 3})),
                         "accepted accepted")
        noise = ok + "message other = _ except ok; main = other* : ok;"
        self.assertEqual(self.reasons(noise, json_lines("ping", {"label": "reply", "status": 503}),
                                      status=1), "accepted condition")


class Names(ToolTest):
    def test_verdict_lines_and_reports(self):
        log = json_lines({"label": "pay", "n": 500}, "ship", {"label": "pay", "n": 50})
        taken, early, again = self.monitor(PAYMENTS, log, "--verdicts", status=1)[:3]
        self.assertEqual((taken["symbol"], early["message"], again["message"]),
                         ("large", "ship cannot come after large here",
                          "large cannot come after large here"))
        text = self.gtc("monitor", "spec.gt", "log", status=1).stdout
        self.assertIn("before: large (line 1)", text)
        self.assertEqual(self.monitor(PAYMENTS, json_lines("ship"), status=1)[0]["expected"],
                         ["small", "large"])

    def test_a_checkpoint_keeps_them(self):
        first = json_lines({"label": "pay", "n": 500})
        self.monitor(PAYMENTS, first, "--checkpoint", "state")
        log = first + json_lines("ship")
        found = self.monitor(PAYMENTS, log, "--checkpoint", "state", status=1)
        self.assertEqual(found[0]["message"], "ship cannot come after large here")

    def test_a_symbol_is_not_called_after_a_where_that_may_fail(self):
        found = self.monitor(ANY_READING + "main = reading;", readings((0, 20)), "--verdicts")
        self.assertEqual(found[0]["symbol"], "reading")

    def test_diagrams_and_traces(self):
        self.write("spec.gt", PAYMENTS)
        self.assertRegex(self.gtc("draw", "spec.gt").stdout, r"large\s\\n\swhere n >= 10")
        error = self.assert_error(PAYMENTS + "assert never review;", "assertion", 1)
        self.assertEqual(error["trace"], ["large", "review"])

    def test_the_chart_of_a_log(self):
        self.monitor(PAYMENTS, json_lines({"label": "pay", "n": 500}), "--chart", "c.mmd")
        self.assertRegex(self.read("c.mmd"), r"large\W.*pay\(n = 500")

    def test_the_chart_of_an_error(self):
        self.check(PAYMENTS + "assert never review;", "--chart", "c.mmd", status=1)
        self.assertRegex(self.read("c.mmd"), r"large\W.*pay\(n = ")

    def test_the_loops_of_a_state_share_an_arrow(self):
        dot = self.gtc("draw", self.write("spec.gt", READINGS + "main = (hot + cool)*;")).stdout
        self.assertEqual(dot.count("->"), 2)  # with the one that marks the start
        self.assertRegex(dot.replace("\\\n", ""), r"hot.*> 80.*cool.*<= 80")

    def test_a_walk_takes_the_message_that_is_chosen(self):
        self.write("spec.gt", PAYMENTS)
        for choice in ("large", "2"):
            done = self.gtc("simulate", "spec.gt", stdin=choice + "\nreview\n")
            self.assertRegex(done.stdout, r"after large\(n = \d\d+\), review")


class DeadTimeouts(ToolTest):
    ONE = "ask[i] : (answer[i] + late[i])"

    def states(self, spec, *args):
        return self.check(spec, "--max-states", "1000", *args)["states"]

    def test_they_are_no_part_of_the_state(self):
        choice = f"(choice i in 1..70 {{ {self.ONE} }})*"
        self.assertEqual(self.states(asks(70, choice)), 71)
        self.assertEqual(self.states(asks(70, choice), "--engine", "lazy", "--werror"), 71)
        self.assertEqual(self.states(asks(70, f"sequence i in 1..70 {{ {self.ONE} }}")), 141)
        self.assertEqual(self.states(asks(8, f"fork i in 1..8 {{ ({self.ONE})* }}")), 256)
        catching = "(choice i in 1..70 { ask[i] : (answer[i] catch late[i]) })*"
        self.assertEqual(self.states(asks(70, catching)), 71)

    def test_one_that_another_branch_arms(self):
        spec = asks(30, "(choice i in 1..30 { ask[i] })* | late[1]")
        self.assertEqual(self.states(spec), 3)

    def test_with_a_where(self):
        spec = asks(20, f"(choice i in 1..20 {{ {self.ONE} }})*").replace(
            '"ask${i}"', "request(n: int) where n == i")
        self.assertEqual(self.states(spec), 21)

    def test_comparisons_with_constants_exclude_each_other(self):
        for where in ("v == i", "i == v", "v >= 10 * i and v < 10 * i + 10"):
            spec = (f"for i in 1..14 {{ message m[i] = r(v: int) where {where};"
                    "timeout t[i] = 5s after m[i]; }"
                    "main = (choice i in 1..14 { m[i] }) . (choice i in 1..14 { t[i] });")
            self.assertEqual(self.states(spec), 16)

    def test_comparisons_that_can_hold_together_arm_both(self):
        for first, second in (("v <= 5", "v >= 5"), ("v == 5", "4 < v"), ("v != 4", "v == 5"),
                              ("v > 4", "v < 6"), ("v < 9", "v < 6")):
            self.check(f"message a = r(v: int) where {first}; message b = r(v: int) where {second};"
                       "timeout s = 1s after a; timeout t = 2s after b; main = a : (s : t?);"
                       "assert possible t;")

    def test_a_log_can_start_anywhere(self):
        spec = asks(40, f"(choice i in 1..40 {{ {self.ONE} }})*")
        log = json_lines({"label": "answer7", "time": 0}, {"label": "answer7", "time": 1})
        self.assertEqual(self.reasons(spec, log, "--start", "anywhere", status=1),
                         "accepted unexpected")


# Each of these was saved after a reading of 90 at 0 s, and one of 20 at 10 s, by a header from
# before timers obeyed `where`. For each spec: the state of a table monitor, and of a lazy one.
SAVED_STATES = {
    "message reading(degrees: int); timeout alarm = 30s after reading; message done;"
    "main = reading* : (alarm + done) : reading?;": (
        "0100000001000000cda880610482e78200e40b540200000000902f5009000000",
        "02000000010000004aee1f0f52613bc601000000000000000100000001000000000000000000000001000000"
        "00e40b540200000000902f5009000000"),
    READINGS + ALARM + "main = (hot + cool)* : alarm?;": (
        "0100000001000000f15a734b9f23efb2010000000000000000e40b540200000000902f5009000000",
        "03000000010000004714a359479bd8d42c0000000000000002000000010000004714a359479bd8d401000000"
        "00000000010000000100000000000000000000000100000000e40b540200000000902f5009000000"),
    ANY_READING + ALARM + "main = reading* : alarm?;": (
        "0100000001000000a00b8d6c5b1365e300e40b540200000000902f5009000000",
        "020000000100000092fe638287af05e601000000000000000100000001000000000000000000000001000000"
        "00e40b540200000000902f5009000000"),
    ANY_READING + "message vent; deadline vent within 30s after hot; main = reading*;": (
        "0100000000000000b8487bb1222682eb00e40b540200000000ac23fc06000000",
        "0200000001000000d33997d02853f67d010000000100000000000000000000000100000000e40b5402000000"
        "00ac23fc06000000"),
    "var top: int = 0;" + READINGS.replace("> 80", "> 80 do top = degrees")
    + "message vent; deadline vent within 30s after hot; main = (hot + cool)*;": (
        "010000000000000008a0cd5bd7618e8101000000000000005a0000000000000000e40b540200000000ac23fc"
        "06000000",
        "0300000001000000d45c0113e86160b024000000000000000200000001000000d45c0113e86160b001000000"
        "010000000000000000000000010000005a0000000000000000e40b540200000000ac23fc06000000"),
}
RESTORER = r"""
template <class Byte>
void make_room(std::vector<Byte>& saved, std::size_t size) { saved.resize(size); }
template <class Array>
void make_room(Array&, std::size_t) {}

// Takes a reading of 20 at 20 s, and prints the verdict and when the next timer is due.
template <class Monitor>
void go_on(const std::string& hex) {
  typename Monitor::Saved saved{};
  make_room(saved, hex.size() / 2);
  for (std::size_t i = 0; i < saved.size(); ++i)
    saved[i] = static_cast<std::uint8_t>(std::stoi(hex.substr(2 * i, 2), nullptr, 16));
  Monitor monitor;
  if (2 * saved.size() != hex.size() || !monitor.restore(saved)) std::cout << "refused ";
  const gt::Field degrees[] = {{"degrees", 20}};
  gt::Event reading{"reading"};
  reading.fields = degrees;
  std::cout << name(monitor.step(reading, std::chrono::seconds(20)).reason) << ' '
            << monitor.next_due().value().time_since_epoch() / std::chrono::seconds(1) << '\n';
}
"""


class Stored(ToolTest):
    def test_saved_states_from_before_timers_obeyed_where(self):
        includes, calls = "", ""
        for number, (spec, states) in enumerate(SAVED_STATES.items()):
            for engine, state in zip(("table", "lazy"), states):
                name = f"{engine}{number}"
                compile_header(self, self.write("spec.gt", spec), name, engine)
                includes += f'#include "{name}.hpp"\n'
                calls += f'go_on<{name}::Monitor>("{state}");\n'
        source = (f"#include <iostream>\n#include <string>\n{includes}{RESTORER}"
                  f"int main() {{\n{calls}}}\n")
        compiler = os.environ["COMPILERS"].split(":")[-1]
        self.run_program(compiler, "-std=c++17", "-Wall", "-Wextra", "-Werror", *SANITIZE,
                         self.write("main.cpp", source), "-o", "a", *c_parts(self, compiler))
        self.assertEqual(self.run_program("./a").stdout.splitlines(),
                         [f"accepted {due}" for due in (50, 40, 40, 30, 30) for _ in range(2)])

    def test_checkpoints_from_before_timers_obeyed_where(self):
        """Each was made on the first six records."""
        stored = ROOT / "tests/checkpoints"
        log = (stored / "readings.jsonl").read_text()

        def judge(name, *options):
            findings = self.monitor((stored / f"{name}.gt").read_text(), log, "--verdicts",
                                    "--coverage", *options, name="readings.jsonl", status=1)
            return [(each.get("reason", each["kind"]), each.get("line"), each.get("conversation"))
                    for each in findings[:-1]] + [findings[-1]["events"]]

        for name in ("conditions", "unused_condition"):
            with self.subTest(name):
                self.write("state", (stored / f"format1/{name}.ckpt").read_bytes())
                self.assertEqual(judge(name, "--checkpoint", "state"), judge(name)[6:])

    def test_such_a_checkpoint_resumes_with_a_note(self):
        stored = ROOT / "tests/checkpoints"
        self.write("state", (stored / "format1/conditions.ckpt").read_bytes())
        call = ("monitor", self.write("spec.gt", (stored / "conditions.gt").read_text()),
                self.write("readings.jsonl", (stored / "readings.jsonl").read_text()),
                "--coverage", "--checkpoint", "state")
        self.assertRegex(self.gtc(*call, status=1).stderr, "note: .*ignored `where`.*`--fresh`")
        self.assertNotIn("--fresh", self.gtc(*call, status=None).stderr)
