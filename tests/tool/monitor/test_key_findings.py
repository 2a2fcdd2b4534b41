"""What the monitor's findings say about keys, branches and collections."""
import json

from harness import ToolTest, json_lines

REQUESTS = """key id: int;
message hello; message bye; message ask(id); message answer(id);
main = hello : each id { (ask : answer)* } . bye;
"""
ONCE = "key id; message ask(id); message answer(id); message bye;\n" \
       "main = each id { ask : answer } . bye;\n"
NESTED = """key link: string; key stream: int;
message open(link); message close(link); message start(link, stream); message finish(link, stream);
main = each link { open : each stream { start : finish } . close };
"""
COUNTING = """key id: int; roles shop;
message confirm(id); message pay(id); message bye;
constraint pay after confirm;
main = each id { let left: int = 0 in ((order(id, n: int) to shop do left = n) :
  ((item(id) to shop do left = left - 1) + confirm + pay)* . [left == 0]) } . bye;
"""


def event(label, **fields):
    return {"label": label, **fields}


class KeyFindings(ToolTest):
    def messages(self, spec, *events):
        findings = self.monitor(spec, json_lines(*events), status=1)
        return [each["message"] for each in findings if each["kind"] == "violation"]

    def text(self, spec, log, *args, status=1):
        return self.gtc("monitor", self.write("spec.gt", spec), self.write("log", log), *args,
                        status=status).stdout

    def test_a_locked_message_is_not_expected_of_a_branch(self):
        spec = ("key id: int; message a(id); message b(id); message x; constraint b after x;"
                "main = each id { (a : b)* } | x*;")
        self.assertIn("id 1, which can take no event now",
                      self.text(spec, json_lines(event("a", id=1)), status=0))
        self.assertIn("id 1, which expects b",
                      self.text(spec, json_lines(event("a", id=1), "x"), status=0))

    def test_a_message_for_an_except_does_not_name_an_event(self):
        spec = ("message x = _(id: int); message a(id: int, v: int); message b = _ except x;"
                "main = a . b*;")
        self.assertEqual(self.messages(spec, event("a", id=1)), ["this `a` cannot come first"])

    def test_an_agent_with_a_branch_gets_no_role(self):
        spec = ("key w: role; roles m, j; message bid from w to m; message judge from j;"
                "message accept from m to w; main = each w { bid : accept } | judge;")
        log = "label,from,to\nbid,n,boss\njudge,n,\naccept,boss,n\njudge,k,\n"
        findings = self.monitor(spec, log, "--bind-roles", status=1)
        self.assertEqual([each["line"] for each in findings if each["kind"] == "violation"], [3])

    def test_a_repeated_each_is_soon_undecided(self):
        spec = "key id: int; message a(id); message b(id); main = (each id { a : b })*;"
        log = json_lines(*(event(label, id=n) for n in range(300) for label in "ab"))
        self.assertIn("undecided", self.text(spec, log, status=3))

    def test_a_refusal_is_about_one_branch(self):
        log = json_lines("hello", event("ask", id=1), event("ask", id=2), event("ask", id=1),
                         event("answer", id=3), "bye")
        self.assertEqual(self.text(REQUESTS, log).splitlines()[:8], [
            "log:4: violation[unexpected]: for id 1, ask cannot come now: "
            "that exchange is still open, and expects answer",
            "  event: ask(id = 1)",
            "  last with this id: ask (line 2)",
            "  expected with this id: answer(id)",
            "log:6: incomplete: the conversation stops here, but cannot end",
            "  open: id 1, which expects answer after ask (line 2)",
            "        id 2, which expects answer after ask (line 3)",
            "  after: hello (line 1), ask (line 2), ask (line 3)"])
        again, unknown, early, ending, _ = self.monitor(REQUESTS, log, status=1)
        self.assertEqual((again["keys"], again["expected"]), ({"id": 1}, ["answer"]))
        self.assertEqual(unknown["message"],
                         "for id 3, answer cannot come: no exchange with that id is open")
        self.assertEqual(early["message"], "bye cannot come while id 1 and id 2 are open")
        self.assertNotIn("keys", early)
        for each in (early, ending):
            self.assertEqual((each["open"], each["open_count"]), ([{"id": 1}, {"id": 2}], 2))

    def test_used_values_and_types(self):
        found = self.monitor(ONCE, json_lines(
            event("ask", id=1), event("answer", id=1), event("ask", id=1), event("answer", id=1),
            event("ask", id=2), event("answer", id="2")), status=1)
        self.assertEqual([each["message"] for each in found[:2]], [
            "for id 1, ask cannot come again: that id was used before",
            "for id 1, answer cannot come: the exchange with that id has ended"])
        self.assertEqual(found[2]["keys"], {"id": "2"})
        self.assertIn("there is one with id 2", found[2]["notes"][0])

    def test_nested_branches(self):
        self.assertEqual(self.messages(
            NESTED, event("start", link="a", stream=1), event("open", link="a"),
            event("open", link="b"), event("start", link="a", stream=1),
            event("start", link="b", stream=2), event("close", link="a")), [
                'for link "a", start cannot come: no exchange with that link is open',
                'for link "a", close cannot come while stream 1 is open'])

    def test_locks_and_the_variables_of_a_branch(self):
        def order(key, count):
            return event("order", id=key, n=count, to="shop")

        self.assertEqual(self.messages(
            COUNTING, order(1, 0), order(2, 2), event("confirm", id=1), event("pay", id=2), "bye",
            order(3, -2**63), event("item", id=3, to="shop")), [
                "for id 2, pay waits for confirm",
                "bye needs `left == 0` to end the exchange with id 2, but left = 2",
                f"for id 3, item takes `left - 1` out of range, with left = {-2**63}"])

    def test_lists_are_cut_short(self):
        log = json_lines(*(event("ask", id=i) for i in range(1, 1001)), "bye", "bye")
        first, second, ending, _ = self.monitor(ONCE, log, status=1)
        for each in (first, second):
            self.assertEqual(each["message"],
                             "bye cannot come while id 1, id 2, id 3 and 997 others are open")
            self.assertEqual((len(each["open"]), each["open_count"]), (10, 1000))
        self.assertEqual((len(ending["open"]), ending["open_count"]), (100, 1000))

    def test_timers_name_their_key_and_duration(self):
        spec = """key id: int; message ask(id, s: int); message answer(id); message done(id);
            timeout late = s * 1s after ask; deadline done within s * 2s after ask;
            main = each id { ask : (answer + late) : done };"""
        log = json_lines(event("ask", id=1, s=50, time=0), event("ask", id=2, s=3, time=0),
                         event("answer", id=1, time=10))
        found = {each["kind"]: each for each in self.monitor(spec, log, "--trace", status=1)}
        self.assertEqual((found["timeout"]["keys"], found["timeout"]["duration"]), ({"id": 2}, 3))
        self.assertEqual((found["violation"]["keys"], found["violation"]["message"]),
                         ({"id": 2}, "for id 2, no done came within 6s after ask"))

    def test_conditions_show_the_elements_that_matter(self):
        cases = [
            ("x in s", "0 is not in s"),
            ("x + 5 not in s", "x = 0, 5 is in s"),
            ("m[x + 2] == 1", "x = 0, m[2] = 4"),
            ("get(m, x, 7) == 1", "0 is not in m"),
            ("first(l) == x", "x = 0, first(l) = 1"),
            ("size(s) == x", "x = 0, s has 300 elements"),
            ("all y in s { y != x + 290 }", "x = 0, it fails for 290 in s"),
            ("any y in s { y < x }", "x = 0, it holds for no element of s (size 300)"),
            ("count y in s { y > 100 } == x", "x = 0, the count in s is 200"),
            ("t == s", "0 is in t and not in s, 2, 3, 4 and others are in s and not in t"),
            ("u == l", "element 2 is 5 in u and 2 in l")]
        spec = ("var s: set<int>; var m: map<int, int>; var l: list<int>;\n"
                "message add(x: int) do s += x, m[x] = 2 * x, l += x;\n"
                "message big(x: int) do m[x] = x + x;\n")
        names = [f"c{i}" for i in range(len(cases))]
        for name, (condition, _) in zip(names, cases):
            spec += f"message {name}(x: int, t: set<int>, u: list<int>) where {condition};\n"
        found = self.messages(f"{spec}main = (add + big + {' + '.join(names)})*;\n",
                              *(event("add", x=i) for i in range(1, 301)),
                              *(event(name, x=0, t=[0, 1], u=[1, 5]) for name in names),
                              event("big", x=2**62))
        self.assertEqual(found, [f"{name} needs `{condition}`, but {facts}"
                                 for name, (condition, facts) in zip(names, cases)] +
                         [f"big takes `x + x` out of range, with x = {2**62}"])

    def test_trace_shows_collections_and_branches(self):
        spec = """key id: int; var seen: list<int>; message ask(id) do seen += id;
            message answer(id); main = each id { ask : answer };"""
        log = json_lines(*(event("ask", id=i) for i in range(7, 0, -1)))
        self.assertIn("""log:7: accepted: for id 1, ask
  type: main
  values: seen = [7, 6, 5, 4, 3, ... (2 more)]
""" + "".join(f"  branch id {i}: answer\n" for i in range(1, 6)) + "  ... and 2 more branches\n",
                      self.text(spec, log, "--trace", status=0))
        [state] = self.monitor(spec, log, "--trace")[0]["states"]
        self.assertEqual((state["branches"], state["branch_count"]),
                         ([{"keys": {"id": 7}, "type": "answer", "values": ""}], 1))

    def test_pages_name_the_keys(self):
        log = json_lines("hello", event("ask", id=1), event("answer", id=3))
        self.text(REQUESTS, log, "--report", "report.html", "--chart", "chart.mmd")
        for page in ("report.html", "chart.mmd"):
            self.assertIn("for id 3, answer cannot come", self.read(page))
        self.assertIn(json.dumps({"open": ["id 1"]}, separators=(",", ":"))[1:-1],
                      self.read("report.html"))
