"""Optional fields, alternatives, arrays and keys, from a log's record to a verdict and back."""
import json

from harness import ToolTest, json_lines

UNTYPED = "key id; message ask(id); message answer(id); main = each id { (ask : answer)* };"
WORKERS = """roles manager, auditor; key worker: role;
message call from manager;
message offer from worker to manager;
message award from manager to worker;
main = call : each worker { (offer : award)* };
"""
ARRAYS = """message sum(n: list<int>) where size(n) == 3 and first(n) == 5;
message tag(n: set<string>) where size(n) == 2 and "a,b" not in n;
message none(n: list<float>) where size(n) == 0;
main = (sum + tag + none)*;
"""
EVERY_FORM = """roles hub; key id; key peer: role;
message hello(qos = 1 or 2, pad?: int, "/a/b": string) from peer to hub
  where (not has(pad) or pad & 0x0C == 4) and starts_with(field("/a/b"), "fs.") and qos > 1;
message ask(id, tags: list<string>, mode? = "x" or "y") from hub to peer;
message other = hello except hello;
main = hello : ask : other : ask;
"""


def route(label, sender, receivers):
    return {"label": label, "from": sender, "to": receivers}


class Fields(ToolTest):
    def test_an_optional_field_is_absent_or_has_its_type(self):
        spec = "message a(n?: int) where not has(n) or n > 0; main = a*;"
        values = [1, 0, None, "1", 1.5, [1], {}]
        log = json_lines("a", *({"label": "a", "n": each} for each in values))
        self.assertEqual(self.reasons(spec, log, status=1),
                         "accepted accepted condition accepted unknown unknown unknown unknown")
        self.assertEqual(self.reasons(spec, 'label,n\na,\na,""\na,0x10\na,-0x1\na,x\n', status=1),
                         "accepted accepted accepted condition unknown")

    def test_alternatives_overlap_only_in_their_common_values(self):
        spec = """message low = p(qos = 0 or 1); message high = p(qos = 1 or 2);
                  message bare = p(qos? = 3); main = low : high : bare : bare : low;"""
        log = "label,qos\np,2\np,1\np,0\np,1\np,1\np,\np,3\np,4\np,0\n"
        self.assertEqual(self.reasons(spec, log, status=1), "unexpected accepted unexpected "
                         "accepted unexpected accepted accepted unknown accepted")

    def test_arrays_in_json(self):
        events = [("sum", [5, 5, 1.0]), ("sum", [5, 1]), ("sum", [5, 1, "1"]), ("sum", 5),
                  ("sum", [5, None, 1]), ("sum", [[5], 1, 1]), ("tag", ["a", "b", "a"]),
                  ("tag", ["a,b", "c"]), ("tag", "a|b"), ("none", []), ("none", [1, 0.5])]
        log = json_lines(*({"label": label, "n": n} for label, n in events))
        # The second time, each record is read by the shape that the first has taught.
        self.assertEqual(self.reasons(ARRAYS, log * 2, status=1).split(), 2 * (
            "accepted condition unknown unknown unknown unknown accepted condition unknown "
            "accepted condition").split())

    def test_arrays_in_a_table(self):
        cells = [("sum", "5|0x10; 1"), ("sum", "[5, 1, 2]"), ("sum", '[5, 1, "2"]'),
                 ("sum", "[5, 1, 2,]"), ("tag", "1,2"), ("tag", '["a,b", "c"]'),
                 ("tag", r'["a\"]", "\u00e9"]'), ("tag", '["a", "b]'), ("none", ""),
                 ("none", "[ ]"), ("none", "[" * 100000 + "]")]
        log = "label,n\n" + "".join('{},"{}"\n'.format(label, cell.replace('"', '""'))
                                    for label, cell in cells)
        self.assertEqual(self.reasons(ARRAYS, log, status=1), "accepted accepted unknown unknown "
                         "accepted condition accepted unknown accepted accepted unknown")

    def test_a_decimal_comma_in_an_array(self):
        spec = "message a(n: list<float>) where size(n) == 2 and last(n) == 2.5; main = a;"
        self.assertEqual(self.reasons(spec, "label;n\na;1,5|2,5\n"), "accepted")

    def test_a_pointer_yields_to_a_key_of_its_name_and_to_a_map(self):
        spec = 'message a("/p/a~1b/1/m~0n" = 1); main = a*;'
        nested = {"label": "a", "p": {"a/b": [0, {"m~n": 1}]}}
        log = json_lines(nested, {**nested, "/p/a~1b/1/m~0n": 2}, {"label": "a", "q": 1})
        self.assertEqual(self.reasons(spec, log, status=1), "accepted unknown unknown")
        self.assertEqual(self.reasons(spec, log, "--map", "/p/a~1b/1/m~0n=q", status=1),
                         "unknown unknown accepted")
        self.assertEqual(self.reasons(spec, "label,/p/a~1b/1/m~0n\na,1\n"), "accepted")

    def test_another_value_is_foreign_but_another_type_is_not(self):
        log = json_lines(*({"label": "p", "qos": each} for each in (2, 0, "1")))
        self.assertEqual(self.reasons("message p(qos = 1 or 2); main = p*;", log,
                                      "--ignore-unknown", status=1), "accepted skipped unknown")

    def test_a_mistyped_field_does_not_slip_past_a_timer(self):
        spec = """message start = job(code? = 1 or 2); message other = job except start;
                  message done; deadline done within 5s after start;
                  main = (start + other + done)*;"""
        log = json_lines(*({"label": "job", "time": 0, "code": each} for each in (3, "2", "x")))
        self.assertEqual(self.reasons(spec, log, status=None), "accepted malformed accepted")

    def test_simulated_logs_read_back(self):
        self.write("spec.gt", EVERY_FORM)
        log = self.gtc("simulate", "spec.gt", "--random", "20").stdout
        self.assertEqual(self.reasons(EVERY_FORM, log, "--require-end").split(), ["accepted"] * 80)


class Keys(ToolTest):
    def notes(self, spec, log):
        return json.dumps(self.monitor(spec, log, status=1))

    def test_text_is_an_int_only_as_an_int_prints(self):
        ids = ["7", "007", "+7", "7.0", "0x7", "0", "-0", "-7", "9223372036854775808"]
        log = "label,id\n" + "".join(f"{label},{each}\n" for label in ("ask", "answer")
                                     for each in ids)
        self.assertEqual(self.reasons(UNTYPED, log, "--require-end").split(), ["accepted"] * 18)

    def test_json_rpc_without_labels(self):
        spec = """key id;
                  message request = _(id, method: string);
                  message notice = _(method: string) except request;
                  message reply = _(id) except request;
                  main = each id { (request : reply)* } | notice*;"""
        log = json_lines({"id": 1, "method": "a"}, {"id": "1", "method": "a"}, {"method": "b"},
                         {"id": 1, "result": {}}, {"id": 1, "result": {}}, {"id": "1"},
                         {"id": None, "error": {}}, {"id": 1.5})
        self.assertEqual(self.reasons(spec, log, "--map", "label=${method:-reply}", status=1),
                         "accepted accepted accepted accepted unexpected accepted unknown unknown")

    def test_a_note_names_the_key(self):
        spec = UNTYPED.replace("answer(id)", "answer(to_id = id)")
        said = self.notes(spec, json_lines("ask", {"label": "answer", "to_id": True}))
        self.assertIn("the key `id` of ask must be an int or a string, but the event has none",
                      said)
        self.assertIn("`to_id` of answer, which is the key `id`, must be an int or a string, "
                      "not true", said)

    def test_a_role_key_is_one_agent_without_a_role(self):
        def log(manager):
            return json_lines(
                route("call", manager, []), route("offer", "north", manager),
                route("offer", "auditor", manager), route("offer", "", manager),
                route("award", manager, ["north", "south"]), route("award", manager, []),
                route("award", manager, "south"), route("award", manager, ["north", "north"]))
        wanted = "accepted accepted unknown unknown unknown unknown unexpected accepted"
        self.assertEqual(self.reasons(WORKERS, log("manager"), status=1), wanted)
        self.assertEqual(self.reasons(WORKERS, log("m"), "--agent", "manager=m", status=1), wanted)
        self.assertEqual(self.reasons(WORKERS, log("m"), "--bind-roles", "--agent",
                                      "auditor=auditor", status=1), wanted)
        said = self.notes(WORKERS, log("manager"))
        self.assertIn("offer must come from some `worker` (any agent without a role), not auditor",
                      said)
        self.assertIn("award must go to one `worker`, not {north, south}", said)

    def test_a_role_key_takes_a_role_of_the_other_spec(self):
        self.write("any.gt", "key who: role; message m from who; main = m;")
        self.write("one.gt", "roles boss; message m from boss; main = m;")
        said = self.gtc("compare", "any.gt", "one.gt", status=1).stdout
        self.assertIn("m from other", said)
        self.assertRegex(said, "^superset")


class Solver(ToolTest):
    def dead(self, fields, conditions):
        """The positions of the conditions that no event meets."""
        names = [f"m{i}" for i in range(len(conditions))]
        spec = "".join(f"message {name}({fields}) where {each};\n"
                       for name, each in zip(names, conditions))
        report = self.check(spec + f"main = {' + '.join(names)};")
        return sorted(each["line"] - 1 for each in report["diagnostics"])

    def test_masks_are_in_twos_complement(self):
        cases = [(x, mask) for x in (-6, 45, -2**62 - 3) for mask in (5, -8, -3, 2**63 - 2)]
        conditions = [f"x == {x} and x & ({mask}) {relation} {x & mask}"
                      for x, mask in cases for relation in ("==", "!=")]
        conditions += ["x & 0x0C == 8 and x < 0", "x & 0x08 == 0 and x & 0x0C == 8"]
        self.assertEqual(self.dead("x: int", conditions), list(range(1, len(conditions), 2)))

    def test_prefixes_imply_and_exclude_each_other(self):
        a, ab, b = (f'starts_with(s, "{each}")' for each in ("a", "ab", "b"))
        self.assertEqual(self.dead("s: string, t: string", [
            f"{a} and not {ab}", f"{ab} and not {a}", f'{ab} and s != "ab"', f"{a} and {b}",
            f'{a} and s == t and t == "abc"', f'not {ab} and s == t and t == "abc"',
            f'not {a} and s == t and t == ""', 'not starts_with(s, "")']), [1, 3, 5, 7])

    def test_a_counterexample_has_real_values(self):
        spec = """var path: string = "a"; var flags: int = 0;
            invariant starts_with(path, "at") or not starts_with(path, "a/") or flags & 6 != 4;
            message open(name: string, mode?: int, pad?: int)
              where not starts_with(name, "a/t") and has(mode) and mode < 0 and not has(pad)
              do path = name, flags = mode;
            main = open;"""
        self.gtc("check", self.write("spec.gt", spec), "--witness", "w.jsonl", status=1)
        event = json.loads(self.read("w.jsonl"))
        self.assertRegex(event["name"], "^a/(?!t)")
        self.assertEqual((event["mode"] & 6, event["mode"] < 0, "pad" in event), (4, True, False))
