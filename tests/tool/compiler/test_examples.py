"""The forms for keys and collections, tested by the examples that a spec can carry."""
import json

from harness import ToolTest

# Each is written as gtc prints it: conditions on variables alone come first, and so do assignments.
PRINTED = [
    'a(id, other = name, q = 1 or 2, pad?: int, tags: set<string>) from worker to house',
    'b(x: int) where x in ints and (x, "a") not in pairs do ints += x, pairs -= (x, "a")',
    'c(x: int) where all (n, s) in pairs { n != x or s == "a" }',
    'd where not any n in ints { n > 0 } and count n in ints { n < 0 } > 1',
    'e(k: string) do total = get(sums, k, 0), sums[k] = size(ints), ints = {}',
    'f(k: string) where k not in sums or sums[k] > 0',
    'g(tags: set<string>) where tags != receivers do names = tags',
    'h(x: int) where size(queue) > 0 and first(queue) == (x, "a") do pop_first(queue)',
    'i do for t in times where now - t > 1min { times -= t }, times += now',
    'j(x: int, "/a/b": string) where x & 0x04 == 0 and starts_with(field("/a/b"), "fs.")',
    'k(pad?: int) where not has(pad) or pad > 0',
    'l(name) where name == 1 or name != "a"',
    'm where size(queue) > 0 do pairs += last(queue)',
]
DECLARATIONS = """
    roles house; key id: int; key name; key worker: role;
    var total: int = 0; var ints: set<int>= {}; var names: set<string>; var times: list<float>;
    var pairs: set<(int, string)>; var sums: map<string, int>; var queue: list<(int, string)>;
"""


class Examples(ToolTest):
    def holds(self, spec):
        """The examples are true, and checking them gives no warning of its own."""
        report = self.check(spec + "allow dead, unused, stuck, nondeterministic;")
        self.assertEqual(report["diagnostics"], [])

    def test_messages_print_as_they_are_written(self):
        spec = DECLARATIONS + "".join(f"message {each};" for each in PRINTED)
        main = "main = " + " + ".join(each[0] for each in PRINTED) + ";"
        done = self.gtc("compile", self.write("spec.gt", spec + main + "allow dead, unused;"),
                        "--engine", "lazy", "-o", "spec.hpp")
        for message in PRINTED:
            self.assertIn(message, self.read("spec.hpp"), done.stderr)

    def test_a_missing_value_refuses_unless_it_is_skipped(self):
        self.holds("""
            var m: map<int, int>; var s: set<int>; var last: int = 0;
            message put(k: int, v: int) do m[k] = v; message add(k: int) do s += k;
            message either(k: int) where k == 0 or m[k] > 0 or k == 7;
            message denied(k: int) where not (k > 0 and m[k] > 0);
            message same(k: int) where m[k] == m[k];
            message some where any k in s { k > 0 and m[k] > 0 };
            message copy do for k in s where k > 0 { s += m[k] };
            message keep(n?: int) do last = n;
            main = (put + add + either + denied + same + some + copy + keep)*;
            assert allows either(k = 0), denied(k = 0), copy, keep(n = 1);
            assert refuses either(k = 7);
            assert refuses denied(k = 1);
            assert refuses same(k = 1);
            assert refuses keep;
            assert refuses keep(has(n) = true), keep(has(n) = false);
            assert allows put(k = 7, v = 0), either(k = 7), denied(k = 7), same(k = 7);
            assert allows put(k = 1, v = 1), add(k = 1), add(k = 0), some, copy;
            assert refuses put(k = 1, v = 1), add(k = 1), add(k = 2), some;
            assert refuses add(k = 2), copy;
        """)

    def test_a_pop_needs_what_the_earlier_effects_leave(self):
        self.holds("""
            var l: list<int>;
            message push(x: int) do l += x;
            message two do pop_first(l), pop_last(l);
            message swap do l += 1, pop_first(l);
            message drop(x: int) do l -= x, pop_first(l);
            message never_ do l = {}, pop_last(l);
            message some(xs: list<int>) do for x in xs where x > 0 { pop_first(l) };
            message load(xs: list<int>) do l = xs, pop_last(l);
            main = (push + two + swap + drop + never_ + some + load)* . [l == {}];
            assert completes swap, some(xs = [0]);
            assert refuses push(x = 1), two;
            assert completes push(x = 1), push(x = 2), two;
            assert refuses push(x = 1), drop(x = 1);
            assert completes push(x = 1), drop(x = 2);
            assert refuses push(x = 1), never_;
            assert refuses push(x = 1), some(xs = [1, 1]);
            assert completes load(xs = [1, 2, 3]), some(xs = [1, 0, 1]);
            assert refuses push(x = 1), load(xs = []);
        """)

    def test_keys_through_micro_protocols_and_loops(self):
        self.holds("""
            roles manager; key worker: role; key id;
            var hired: set<string>;
            for i in 1..2 { message step[i] = "step${i}"(task = id) from worker; }
            timeout late = 1s after step[1];
            Hire(role w, var all) = (offer from w to manager do all += w) : each id { Steps };
            Steps = step[1] : (step[2] + late);
            main = each worker { Hire(worker, hired) } . [size(hired) > 0];
            assert completes offer(worker = "a"), step[1](sender = "a", task = 1),
                step[1](worker = "a", id = "1"), late(worker = "a", id = 1),
                step[2](worker = "a", id = "1");
            assert refuses offer(worker = "a"), step[1](worker = "b", id = 1);
            assert refuses offer(worker = "a"), step[1](worker = "a", id = 1),
                late(worker = "a", id = "1");
            assert refuses offer(sender = manager);
        """)

    def test_new_words_are_still_names(self):
        self.holds("""
            const y = 1;
            var count: int = 0; var first: int = 0; var receivers: int = 0x10;
            roles a;
            message allows; message key; message each; message pop_first; message refuses;
            Pair(type A, type B) = A : B;
            main = let x: int = y in (allows : [x - -1 == 2 and receivers == 16])
                . Pair(go from a do count = first, Pair(key, pop_first)) . each{2}
                . each to {a} . refuses;
            assert allows before refuses;
            assert allows allows, go, key, pop_first, each, each, each to a;
        """)

    def test_time_and_overlapping_messages(self):
        self.holds("""
            const WINDOW = 1min;
            var tried: list<float>;
            message attempt where all t in tried { now - t > WINDOW } do tried += now;
            message urgent = _(level = 1 or 2); message stop;
            main = attempt* . stop : urgent;
            assert allows attempt, attempt(now = 61), attempt(now = 3min);
            assert refuses attempt(now = 10s), attempt(now = 70);
            assert completes attempt, stop, attempt&urgent;
            assert refuses stop, urgent(level = 3);
        """)

    def test_examples_run_where_the_states_cannot_be_explored(self):
        spec = """
            message open; message close;
            main = (open : main . close)*;
            assert completes open, open, close, close;
            assert allows open, close, close;
            allow unchecked;
        """
        errors = self.check(spec, "--engine", "lazy", status=1)["diagnostics"]
        self.assertEqual([(each["code"], each["line"]) for each in errors], [("assertion", 5)])

    def test_a_counterexample_can_be_pasted_as_an_example(self):
        spec = """
            roles hub, boss; key worker: role; key id;
            var seen: set<string>;
            message ask(request = id, tags: set<string>, "/a/b": int, pad?: int) from worker
                where size(tags) == 1 and field("/a/b") == 3 and not has(pad) do seen = tags;
            timeout late = 1s after ask;
            main = each worker, id { ask : late } . ("tools/call" from hub where receivers == seen)
                . (pay(n: int) from hub to boss where n > size(seen)) : pay from boss;
        """
        done = self.gtc("check", self.write("spec.gt", spec + "assert never ask : pay from boss;"),
                        "--set-size", "1", status=1)
        trace = done.stderr.split("  trace: ")[1].splitlines()[0]
        self.check(spec + f"assert completes {trace};", "--set-size", "1")

    def test_doc_lists_keys_and_collections(self):
        name = self.write("spec.gt", "/// A request.\nkey id: int;\nvar open: set<int>;")
        parts = json.loads(self.gtc("doc", name, "--format", "json").stdout)["parts"]
        self.assertEqual([(each["kind"], each["name"], each["text"]) for each in parts],
                         [("key", "id", "key id: int"), ("var", "open", "var open: set<int>")])

    def test_a_collection_is_no_input(self):
        self.assert_error("var c: set<int>; main = [c == {}];", "usage", 2, "-D", "c=1")
