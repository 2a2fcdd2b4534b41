"""Timers that have keys or a computed duration, and `now`, in `monitor` and in generated headers.

KEYED_TIMERS_SEED and KEYED_TIMERS_COUNT choose other and more random cases.
"""
import os

from checkpoint_harness import CheckpointTest
from harness import RandomTest, ToolTest, json_lines
from keyed_timer_reference import Spec, random_run
from twins import c_parts, compile_header

DRIVER = r"""
#include <iostream>
#include <string>

template <class Monitor>
void replay(int count) {
  using namespace std::chrono_literals;
  Monitor monitor;
  for (std::string label, b; count-- > 0;) {
    long time = 0, a = 0;
    std::cin >> time >> label >> a >> b;
    const gt::Field fields[] = {{"a", a}, {"b", b}};
    const gt::Event event{label, {}, {}, {}, {}, fields};
    const auto print = [](const typename Monitor::Firing& firing) {
      std::cout << (firing.timeout ? "timeout " : "deadline ") << firing.key("a").integer()
                << firing.key("b").string() << ' ' << firing.due.time_since_epoch() / 1s << ' '
                << firing.duration / 1s << '\n';
    };
    monitor.advance(time * 1s, print);
    Monitor restored;
    if (!restored.restore(monitor.save())) std::cout << "not restored\n";
    if (count % 3 == 0) monitor = restored;
    const bool is_allowed = monitor.allows(event, time * 1s);
    if (bool(monitor.step(event, time * 1s)) != is_allowed) std::cout << "`allows` differs\n";
    std::cout << (is_allowed ? "accepted\n" : "refused\n");
    if (count == 0) monitor.advance(time * 1s, print);
  }
}
"""


def records(conversation, events):
    return [{"conversation": conversation, "time": time, "label": name, **dict(zip("ab", key))}
            for time, name, key in events]


class HeaderTest(ToolTest):
    def headers(self, name, spec, *args):
        """Compiles the spec for both engines, and returns the lines that include the headers."""
        self.write(f"{name}.gt", spec)
        for engine in ("table", "lazy"):
            compile_header(self, f"{name}.gt", f"{name}_{engine}", engine,
                           *(args if engine == "table" else ()))
        return f'#include "{name}_table.hpp"\n#include "{name}_lazy.hpp"\n'

    def run_cpp(self, source, stdin=""):
        compiler = os.environ["COMPILERS"].split(":")[0]
        self.run_program(compiler, "-std=c++17", "-Wall", "-Wextra",
                         "-Wshadow", "-Wconversion", "-pedantic", "-Werror",
                         "-DGT_CHECK_INVARIANTS", *os.environ.get("SANITIZE", "").split(),
                         self.write("main.cpp", source), "-o", "main", *c_parts(self, compiler))
        return self.run_program("./main", stdin=stdin).stdout


class AgainstTheReference(RandomTest, HeaderTest):
    prefix = "KEYED_TIMERS"

    def test_monitor(self):
        for chooser in self.choosers(0.3):
            spec = Spec(chooser)
            runs = [random_run(spec, chooser, 1 + 40 * i, 40) for i in range(6)]
            log = json_lines(*(each for i, (events, _) in enumerate(runs)
                               for each in records(str(i), events)))
            findings = self.monitor(spec.text(), log, "--verdicts", "--trace", status=None)
            for i, (events, run) in enumerate(runs):
                found = [self.summary_of(each) for each in findings
                         if each.get("conversation") == str(i) and each["kind"] != "incomplete"]
                wanted = [each[:1] + each[4:] * (each[0] == "deadline") for each in run.lines]
                self.assertEqual(found, wanted, f"{spec.text()}{events}")
                self.seen.update(each[0] for each in wanted)
        self.assert_mix("accepted", "refused", "timeout", "deadline")

    @staticmethod
    def summary_of(finding):
        if finding.get("reason") == "deadline":
            return "deadline", finding["line"]
        return ("refused" if finding["kind"] == "violation" else finding["kind"],)

    def test_headers(self):
        source, calls, stdin, cases = "", "", "", []
        for number, chooser in enumerate(self.choosers(0.02)):
            spec = Spec(chooser)
            source += self.headers(f"spec{number}", spec.text(), "--capacity", "6")
            for engine in ("table", "lazy") * 10:
                events, run = random_run(spec, chooser, 1, 40)
                calls += f'replay<spec{number}_{engine}::Monitor>(40); std::cout << "--\\n";\n'
                stdin += "".join("{} {} {} {}\n".format(time, name, *key, 0, 0)
                                 for time, name, key in events)
                cases.append((f"{engine}\n{spec.text()}{events}", run))
        outputs = self.run_cpp(f"{source}{DRIVER}int main() {{\n{calls}}}\n", stdin).split("--\n")
        self.assertEqual(len(outputs), len(cases) + 1)
        for output, (case, run) in zip(outputs, cases):
            wanted = [f"{each[0]} {''.join(map(str, each[1]))} {each[2]} {each[3]}" if each[1:]
                      else each[0] for each in run.lines]
            self.assertEqual(output.splitlines(), wanted, case)


PUBLISH = """key id;
message publish(id); message ack(id); message ping; message close;
deadline ack within 10s after publish;
main = (each id { (publish : ack)* } | ping*) catch close;
"""
TODAY = 1798720956


def timed(*events):
    """A log, from a time, a label and perhaps some fields for each event."""
    return json_lines(*({"time": time, "label": label, **(fields[0] if fields else {})}
                        for time, label, *fields in events))


def publications(time, *ids):
    return [(time, "publish", {"id": each}) for each in ids]


def missed(findings):
    return [each["line"] for each in findings if each.get("reason") == "deadline"]


class InALog(CheckpointTest):
    def test_an_event_counts_if_it_matches_whichever_message_took_it(self):
        spec = """key id: int; allow dead;
            message send(id, size: int); message big = send(id, size: int) where size > 9;
            message ok(id); message fine = ok(ref = id);
            deadline fine within 1s after big;
            main = each id { (send : ok)* } | each id { ([false] : big)? };"""
        log = timed(*((0, "send", {"id": n, "size": size}) for n, size in enumerate((5, 10, 10))),
                    (1, "ok", {"id": 0, "ref": 1}), (5, "ok", {"id": 2}))
        self.assertEqual(missed(self.monitor(spec, log, status=1)), [3])

    def test_keys_fire_in_ascending_order_with_ids_of_their_own(self):
        spec = self.write("spec.gt", PUBLISH.replace("after publish", "after publish or ping")
                          .replace("deadline ack", "deadline ack or ping"))
        log = timed(*publications(0, 3, 1, "1"), (1, "ping"), (2, "ack", {"id": 3}), (20, "ping"))
        findings = self.undisturbed(spec, self.write("log", log)).findings
        self.assertEqual(missed(findings), [4, 4])
        self.assertEqual([each["keys"] for each in findings[:2]], [{"id": "1"}, {"id": 1}])
        self.assertNotEqual(findings[0]["id"], findings[1]["id"])
        self.assert_resumes(spec, log.splitlines(keepends=True), name="parts")

    def test_a_branch_that_is_over_is_not_armed_again(self):
        spec = """key id: int; message sub(id); message unsub(id); message beat;
            deadline beat or unsub within 30s after sub or beat;
            main = each id { sub : unsub } | beat*;"""
        log = timed((0, "sub", {"id": 1}), (1, "unsub", {"id": 1}), (2, "beat"),
                    (100, "sub", {"id": 2}), (101, "beat"), (200, "unsub", {"id": 2}))
        self.assertEqual(missed(self.monitor(spec, log, status=1)), [5])

    def test_a_timeout_behind_two_guards(self):
        spec = """key id: int; var n: int = 0; var m: int = 0; timeout late = 1s after a;
            message a(id); message b(id); message up do n = 1, m = 1;
            main = each id { a : [n > 0] . [m > 0] . late : b } | up;"""
        self.monitor(spec, timed((0, "a", {"id": 1}), (5, "up"), (6, "b", {"id": 1})))

    def test_a_deadline_outlives_its_each(self):
        log = timed(*publications(0, 1, 2), (1, "close"))
        self.assertEqual(missed(self.monitor(PUBLISH, log)), [])
        self.assertEqual(missed(self.monitor(PUBLISH, log, "--reuse-keys", status=1)), [1, 2])

    def test_a_conversation_with_a_pending_key_is_not_idle(self):
        log = timed(*publications(0, 1), (9, "ack", {"id": 1}), (30, "ping"))
        findings = self.monitor(PUBLISH, log, "--idle", "1s")
        self.assertEqual([(each["kind"], each["line"]) for each in findings[:-1]], [("idle", 2)])

    def test_keys_keep_their_time_left_when_a_stray_is_taken_back(self):
        log = timed((0, "ping"), *publications(1e9, 1), (5, "ping"), (14, "ping"))
        self.assertEqual(missed(self.monitor(PUBLISH, log, status=None)), [])
        log += timed((16, "ping"))
        self.assertEqual(missed(self.monitor(PUBLISH, log, status=None)), [2])

    def test_records_are_sorted_first(self):
        log = timed((12, "ack", {"id": 2}), *publications(1, 1), *publications(2, 2))
        self.assertEqual(missed(self.monitor(PUBLISH, log, "--order", "time", status=1)), [2])

    def test_each_value_has_its_own_keys(self):
        log = timed((0, "publish", {"id": 1, "of": "a"}), (1, "publish", {"id": 1, "of": "b"}),
                    (2, "ack", {"id": 1, "of": "a"}), (20, "ping"))
        findings = self.monitor(PUBLISH, log, "--each", "of", status=1)
        self.assertEqual((missed(findings), findings[0]["each"]), ([2], "b"))

    def test_computed_durations_are_clamped_and_read_what_the_event_left(self):
        spec = """var queue: list<float>; message put(n: float) do queue += n; message get;
            deadline get within size(queue) * 1s + count x in queue { x > 1 } * 1s after put;
            message ask(n: float); deadline get within n * 1s after ask;
            main = (put + ask + get)*;"""
        log = timed((0, "put", {"n": 2}), (2, "get"), (2, "put", {"n": 0}), (5.001, "get"),
                    (6, "ask", {"n": -1}), (6, "get"), (6, "ask", {"n": 0}), (6.001, "get"),
                    (7, "ask", {"n": 1e300}), (3155760007, "get"),
                    (3155760007, "ask", {"n": 1e300}), (6311520008, "get"), (6311520008, "get"))
        findings = self.monitor(spec, log, status=1)
        self.assertEqual([each["message"] for each in findings if each["kind"] == "violation"],
                         ["no get came within 3s after put", "no get came within 0s after ask",
                          "no get came within 36525d after ask"])

    def test_readings_that_disagree_on_a_duration_leave_the_verdict_open(self):
        spec = """allow nondeterministic; var n: int = 0; message b;
            message a; message one = a do n = 1; message two = a do n = 2;
            deadline b within n * 1s after a; main = (one + two) : b;"""
        self.assertEqual(self.reasons(spec, timed((0, "a"), (1, "b"))), "accepted accepted")
        self.assertEqual(self.reasons(spec, timed((0, "a"), (1.5, "b")), status=3),
                         "accepted undecided undecided")

    def test_now_is_exact_at_a_boundary(self):
        for condition in ("now - last == 100ms", "now == last + 100ms",
                          "now - last <= 100ms and now - 100ms >= last"):
            spec = f"""var last: float = 0; message first do last = now;
                message next where {condition} do last = now; main = first : next*;"""
            times = [f"{TODAY + n // 10}.{n % 10}23" for n in range(30)] + [f"{TODAY + 3}.023001"]
            log = "time,label\n" + "".join(f"{time},{'next' if n else 'first'}\n"
                                           for n, time in enumerate(times))
            self.assertEqual(self.reasons(spec, log, name="log.csv", status=1),
                             "accepted " * 30 + "condition")

    def test_now_needs_times(self):
        spec = self.write("spec.gt", "message a where now > 0; main = a;")
        done = self.gtc("monitor", spec, self.write("log", json_lines("a")), status=2)
        self.assertIn("the spec's `now` needs a `time`", done.stderr)


class InAHeader(HeaderTest):
    def test_the_api(self):
        spec = """key id: int; var last: float = 0;
            message ask(id, secs: int); message tell(id); message close;
            message tick where now - last >= 100ms do last = now;
            timeout late = secs * 1s after ask;
            deadline tell within 9s after ask;
            main = (each id { (ask : (tell + late))* } | tick*) catch close;"""
        self.run_cpp(self.headers("p", spec, "--capacity", "3") + """
            #include <cassert>
            #include <type_traits>
            using namespace std::chrono_literals;

            template <class Monitor, class Ask, class Symbol>
            constexpr bool fires_many(Symbol tick) {
              Monitor monitor;
              for (int id : {3, 1, 2}) monitor.step(Ask{id, 2});
              if (monitor.next_due()->time_since_epoch() != 2s) return false;
              const auto start = 1798720956123ms;
              if (!monitor.step(tick, start) || monitor.allows(tick, start + 99ms)) return false;
              if (!monitor.step(tick, start + 100ms) || !monitor.advance(start + 2s).empty())
                return false;
              std::int64_t ids = 0;
              const auto fired = monitor.advance(start + 1h, [&](const auto& firing) {
                ids = (10 * ids) + firing.key("id").integer() + (firing.timeout ? 0 : 5);
              });
              return ids == 123678 && fired.size() == 1 && fired.missed.size() == 1 &&
                     !fired.overflowed && !monitor.next_due();
            }
            static_assert(fires_many<p_table_alone::Monitor, p_table::ask>(p_table::Symbol::tick));
            static_assert(std::is_trivially_copyable_v<p_table_alone::Monitor>);

            int main() {
              assert((fires_many<p_lazy::Monitor, p_lazy::ask>(p_lazy::Symbol::tick)));
              // The branches have ended, and their deadlines fill the table.
              p_table::Monitor monitor;
              for (int id : {1, 2, 3}) assert(monitor.step(p_table::ask{id, 1}, 0s));
              monitor.advance(2s);
              const auto before = monitor.save();
              assert(!monitor.allows(p_table::ask{4, 1}, 2s));
              assert(monitor.step(p_table::ask{4, 1}, 2s) == gt::Reason::overflow);
              assert(monitor.step(p_table::Symbol::ask, 2s) == gt::Reason::condition);
              assert(monitor.save() == before && monitor.step(p_table::ask{3, 1}, 2s));
            }
            """)
