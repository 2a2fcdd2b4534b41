"""The tally of violations, their repairs, the counters, and the data of the page."""
import json
import re
from collections import Counter
from xml.etree import ElementTree

from formats_harness import SHOP, FormatTest, lines_of, of_kind, shop_events
from harness import PING_PONG, WAIT, fork

ORDER = ("message order; message pay; message ship; message rate;"
         "main = order : pay : ship : rate;\n")
LETTERS = "abcd"
SVG = "{http://www.w3.org/2000/svg}"


def log_of(*conversations):
    """Each conversation is a string of labels, and has its number for a key."""
    return lines_of({"conversation": key, "label": label}
                    for key, labels in enumerate(conversations) for label in labels.split())


def first_violations(findings):
    firsts = {}
    for each in of_kind(findings, "violation"):
        firsts.setdefault(each["conversation"], each)
    return list(firsts.values())


class Machine:
    """A random automaton that can end from every state, as a spec and as its own reference."""

    def __init__(self, choose):
        size = choose.randint(2, 5)
        self.ends = {size - 1, choose.randrange(size)}
        self.edges = [{label: choose.randrange(size) for label in choose.sample(LETTERS, 2)}
                      for _ in range(size)]
        for state, edges in enumerate(self.edges[:-1]):
            edges[choose.choice(list(edges))] = state + 1
        rules = (" + ".join([*(f"{label} : S{target}" for label, target in edges.items()),
                             *["end"] * (state in self.ends)])
                 for state, edges in enumerate(self.edges))
        self.spec = ("".join(f"message {each};" for each in LETTERS) + "main = S0;"
                     + "".join(f"S{state} = {rule};" for state, rule in enumerate(rules)))

    def run(self, labels):
        """The state after the labels, or None if one is refused."""
        state = 0
        for label in labels:
            state = None if state is None else self.edges[state].get(label)
        return state

    def damaged_walk(self, choose):
        labels = []
        for _ in range(choose.randint(1, 7)):
            labels.append(choose.choice(list(self.edges[self.run(labels)])))
        for _ in range(choose.choice([0, 1, 1, 1, 2])):
            at = choose.randrange(len(labels))
            labels[at:at + 2] = choose.choice([
                labels[at:at + 2][::-1], labels[at + 1:at + 2] or ["a"],
                [choose.choice(LETTERS), *labels[at:at + 2]]])
        return labels

    def repairs(self, labels, needs_end):
        """What Note [Repairs] states for a conversation."""
        at = next(i for i in range(len(labels)) if self.run(labels[:i + 1]) is None)
        before, refused, after = labels[:at], labels[at], labels[at + 1:]
        changed = {("missing", each): [*before, each, refused, *after] for each in LETTERS}
        if after:
            changed["swapped", refused, after[0]] = [*before, after[0], refused, *after[1:]]
        if after or before[-1:] == [refused] or self.run(before) in self.ends:
            changed["extra", refused] = before + after
        legal = {repair for repair, each in changed.items() if self.run(each) is not None}
        ended = {repair for repair in legal if self.run(changed[repair]) in self.ends}
        return ended if ended or needs_end else legal


def parsed_repairs(text):
    found = set()
    for names, change in re.findall(r"(.*?) seems? to be (\w+)", text):
        names = re.findall(rf"\b[{LETTERS}]\b", names)
        found |= {(change, each) for each in names} if change == "missing" else {(change, *names)}
    return found


class KindsTest(FormatTest):
    def text(self, spec, log, *options):
        return self.gtc("monitor", self.write("spec.gt", spec), self.write("log", log), *options,
                        status=1).stdout

    def page(self, spec, logs, *options, status=1):
        """The page's data. The run is left in `self.latest`."""
        self.latest = self.run_on(spec, logs, "--report", "page.html", *options, status=status)
        return self.data_of_page()

    def data_of_page(self):
        return json.loads(re.search('<script id="data"[^>]*>(.*?)</script>',
                                    self.read("page.html"))[1])


class Tally(KindsTest):
    def test_against_the_findings(self):
        for choose, options in zip(self.choosers(.04), [[], ["--idle=9s"], ["--order=time"],
                                                        ["--ignore-unknown"]] * self.count):
            events = shop_events(choose, 1000)
            for each in choose.sample(events, 20):
                each["label"] = choose.choice(["x", "y"])
            page = self.page(SHOP, lines_of(events), "--metrics", "counters", *options)
            *findings, summary = self.latest.findings
            with self.subTest(options):
                self.assertEqual(sum(each["conversations"] for each in summary["kinds"]),
                                 summary["violating_conversations"])
                self.assertEqual(len(page["violating"]), summary["violating_conversations"])
                counters = re.findall(r'reason="(\w+)"} (\d+)', self.read("counters"))
                self.assertEqual(+Counter({reason: int(count) for reason, count in counters}),
                                 Counter(each["reason"] for each in of_kind(findings, "violation")))
                if "--idle=9s" not in options:
                    self.assert_tally(first_violations(findings), summary["kinds"], page)

    def assert_tally(self, firsts, kinds, page):
        groups = {}
        for each in firsts:
            key = (each["reason"], each["label"].split()[0], tuple(each["expected"]))
            groups.setdefault(key, []).append(each)
        groups = sorted(groups.items(), key=lambda pair: -len(pair[1]))
        expected = [{"reason": reason, "message": message, "expected": list(names),
                     "conversations": len(own), "conversation": own[0]["conversation"],
                     "file": "log", "line": own[0]["line"]}
                    for (reason, message, names), own in groups]
        for found in (kinds, page["kinds"]):
            self.assertEqual([{key: each[key] for key in expected[0]} for each in found], expected)
        self.assertEqual(sorted(row[:3] for row in page["violating"]),
                         sorted([each["conversation"], f"log:{each['line']}", rank]
                                for rank, (_, own) in enumerate(groups) for each in own))
        for kind, (_, own) in zip(page["kinds"], groups):
            self.assertEqual([(each["key"], page["violating"][each["row"]][0],
                               next(event["place"] for event in each["events"] if event["fault"]))
                              for each in kind["examples"]],
                             [(each["conversation"], each["conversation"], f"log:{each['line']}")
                              for each in own[:3]])

    def test_the_text_shows_a_few_of_each_kind_and_ends_with_the_tally(self):
        text = self.text(ORDER, log_of("order pay pay ship rate", *["order ship rate"] * 1200))
        self.assertEqual(re.findall(r"log:(\d+): violation", text), ["3", "7", "10", "13"])
        self.assertLess(text.count("\n"), 150)
        self.assertEqual(text[text.index("kinds:"):],
                         "kinds: the first violation of each conversation\n"
                         "  count  reason      message  expected  example\n"
                         "  1,200  unexpected  ship     pay       log:7\n"
                         "         in 1,200 of them, pay seems to be missing\n"
                         "      1  unexpected  pay      ship      log:3\n"
                         "         in 1 of them, pay seems to be extra\n")

    def test_one_violation_has_a_note_and_no_tally(self):
        text = self.text(ORDER, log_of("order ship pay rate"))
        self.assertTrue(text.endswith("note: at log:2, ship and pay seem to be swapped\n"), text)
        self.assertNotIn("kinds:", text)

    def test_the_commonest_kind_is_shown_in_full_however_late_it_comes(self):
        text = self.text(ORDER, log_of(*(f"x{i}" for i in range(25)), *["order ship"] * 2))
        self.assertIn("ship cannot come after order", text)
        text = self.text(ORDER, log_of(*(f"x{i}" for i in range(25)), *["late"] * 500))
        self.assertEqual(len(re.findall(r"violation.*late", text)), 1)

    def test_unknown_labels_crowd_out_no_other_kind(self):
        log = log_of(*(f"x{i}" for i in range(1100)), *["order ship"] * 200)
        kind = self.monitor(ORDER, log, status=1)[-1]["kinds"][0]
        self.assertEqual((kind["message"], kind["repairs"]),
                         ("ship", [["pay seems to be missing", 200]]))

    def test_enactments(self):
        spec = self.write("spec.bspl", "P { roles A, B parameters out id key, out x, out y\n"
                                       "A -> B: ask[out id, out x]\n"
                                       "B -> A: tell[in id, in x, out y] }")
        log = self.write("log", "label,id,x,y\ntell,1,1,1\ntell,2,1,1\nask,3,1,\nask,3,2,\n")
        summary = self.judge(spec, log, "--report", "page.html", status=1).findings[-1]
        self.assertEqual([(each["message"], each["conversations"], each["line"])
                          for each in summary["kinds"]], [("tell", 2, 2), ("ask", 1, 5)])

    def test_kinds_past_the_limit_are_counted_together(self):
        log = log_of(*(f"x{i}" for i in range(1100)), "x0")
        page = self.page(ORDER, log)
        kinds = self.latest.findings[-1]["kinds"]
        self.assertEqual([(each["message"], each["conversations"]) for each in kinds[:3]],
                         [(None, 100), ("x0", 2), ("x1", 1)])
        self.assertEqual(len(page["violating"]), 1101)
        self.assertRegex(self.text(ORDER, log), r"(?s)100  unknown  \(others\).*and 981 more kinds")

    def test_control_characters_never_come_out_raw(self):
        log = lines_of({"conversation": i, "label": "\x1b[2J\n\x9b"} for i in range(2))
        self.assertNotRegex(self.text(ORDER, log), "[\x1b\x9b]")


class Repairs(KindsTest):
    def repairs(self, spec, log, *options):
        kinds = self.monitor(spec, log, *options, status=1)[-1]["kinds"]
        return [text for each in kinds for text, _ in each["repairs"]]

    def test_against_brute_force(self):
        for choose in self.choosers(.12):
            machine, needs_end = Machine(choose), choose.random() < .4
            walks = [machine.damaged_walk(choose) for _ in range(150)]
            turns = [key for key, labels in enumerate(walks) for _ in labels]
            choose.shuffle(turns)
            rests = [iter(each) for each in walks]
            log = lines_of({"conversation": key, "label": next(rests[key])} for key in turns)
            page = self.page(machine.spec, log, *["--require-end"] * needs_end)
            stated = {int(key): ["", *page["repairs"]][repair]
                      for key, _, _, repair in page["violating"]}
            self.assertEqual(set(stated), {key for key, labels in enumerate(walks)
                                           if machine.run(labels) is None})
            for key, text in stated.items():
                expected = machine.repairs(walks[key], needs_end)
                self.assertEqual(parsed_repairs(text), expected, (machine.spec, walks[key], text))
                self.seen.update([each[0] for each in expected] or ["none"])
            tally = Counter()
            for kind in self.latest.findings[-1]["kinds"]:
                tally.update(dict(kind["repairs"]))
            self.assertEqual(tally, Counter(filter(None, stated.values())))
        self.assert_mix("missing", "extra", "swapped", "none")

    def test_an_unknown_event_is_extra_only_if_the_rest_fits(self):
        self.assertEqual(self.repairs(ORDER, log_of("order x pay ship rate", "order y ship", "z")),
                         ["x seems to be extra"])

    def test_a_missing_event_has_the_key_of_the_refused_one(self):
        spec = "key id: int; message ask(id); message answer(id); main = each id { ask : answer };"
        self.assertEqual(self.repairs(spec, "label,id\nanswer,1\nask,2\nanswer,2\n"),
                         ["ask seems to be missing, or answer seems to be extra"])

    def test_a_swap_must_meet_the_conditions(self):
        spec = ("var x: int = 0; message put(n: int) do x = n; message get(n: int) where n == x;"
                "message done; main = put : get : done;")
        log = "label,n\nget,{}\nput,4\ndone,\n"
        self.assertEqual(self.repairs(spec, log.format(4)), ["get and put seem to be swapped"])
        self.assertEqual(self.repairs(spec, log.format(5)), [])

    def test_a_freed_conversation_has_its_repair(self):
        log = "conversation,label,time\na,order,1\na,ship,2\na,rate,3\nb,order,60\nb,pay,61\n"
        self.assertEqual(self.repairs(ORDER, log, "--idle=10s"), ["pay seems to be missing"])
        log = log_of("order pay pay ship rate order")
        self.assertEqual(self.repairs(ORDER, log, "--reuse-keys"), ["pay seems to be extra"])

    def test_a_repaired_conversation_frees_its_key(self):
        log = log_of("order ship rate order pay ship rate")
        self.assertEqual(self.repairs(ORDER, log, "--reuse-keys"), ["pay seems to be missing"])

    def test_a_repair_binds_roles_of_its_own(self):
        spec = ("roles a, b, c; message order from a to b; message pay from a to c;"
                "message ship from c to a; message bye from c to b;"
                "main = order : pay : ship : bye;")
        log = "label,from,to\norder,A,B\nship,C,A\n"
        for last, repairs in (("C", ["pay seems to be missing"]), ("D", [])):
            self.assertEqual(self.repairs(spec, f"{log}bye,{last},B\n", "--bind-roles"), repairs)

    def test_a_missing_event_may_have_other_values_than_the_refused_one(self):
        spec = ("var total: int = 0; message order(n: int) do total = n;"
                "message pay(n: int) where n == total; message ship; main = order : pay : ship;")
        self.assertEqual(self.repairs(spec, "label,n\norder,5\nship,9\n"),
                         ["pay seems to be missing"])

    def test_a_spec_with_timeouts_has_none(self):
        self.assertEqual(self.repairs(WAIT, "label,time\nreply,1\n"), [])


class Page(KindsTest):
    def counts(self, page):
        """The counts on the arrows, by name, and those of the violations in the states."""
        texts = [each.text for each in ElementTree.fromstring(page["svg"]).iter(SVG + "text")]
        return (sorted(re.findall(r"(\w+) ×([\d–]+)", "\n".join(texts))),
                sorted(each[2:] for each in texts if each.startswith("✗")))

    def test_files_have_names_that_tell_them_apart(self):
        for folder in ("a", "b", "b/a", "c"):
            (self.folder / folder).mkdir()
        names = ["a/app.log", "b/app.log", "b/a/app.log", "c/other.log"]
        page = self.page(PING_PONG, {name: lines_of([{"conversation": name, "label": "pong"}])
                                     for name in names})
        short = [*names[:3], "other.log"]
        self.assertEqual((page["logs"], [row[1] for row in page["violating"]]),
                         (short, [f"{each}:1" for each in short]))

    def test_enactments_whose_keys_read_the_same(self):
        spec = self.write("spec.bspl", "P { roles A, B parameters out a key, out b key, out x\n"
                                       "A -> B: ask[out a, out b]\n"
                                       "B -> A: tell[in a, in b, out x] }")
        log = "label,a,b,x\ntell,1,1,1\ntell,2,2,1\ntell,3,3,1\ntell,x/y,z,1\nzap,x,y/z,\n"
        self.judge(spec, self.write("log", log), "--report", "page.html", status=1)
        example, = self.data_of_page()["kinds"][1]["examples"]
        self.assertEqual([event["place"] for event in example["events"]], ["log:6"])

    def test_an_earlier_event_is_charted_as_the_refused_one_is(self):
        for receivers in (1, 60):
            event = {"label": "hi", "conversation": "c", "from": "me",
                     "to": [f"receiver{i}" for i in range(receivers)]}
            page = self.page("message hi(conversation: string); main = hi;", lines_of([event] * 2))
            accepted, refused = page["kinds"][0]["examples"][0]["events"]
            self.assertEqual((accepted["label"], accepted["to"]), (refused["label"], refused["to"]))

    def test_a_chosen_conversation(self):
        log = log_of("order pay", *["ship"] * 5, "order ship pay pay")
        for key, row, faults in (("0", None, [False] * 2), ("6", 5, [False, True, False, True])):
            chosen = self.page(ORDER, log, "--conversation", key)["chosen"]
            self.assertEqual((chosen["key"], chosen["row"],
                              [bool(each["fault"]) for each in chosen["events"]]),
                             (key, row, faults))
        page = self.page(ORDER, log, "--conversation", "9", status=2)
        self.assertIsNone(page["chosen"])
        self.assertIn("no conversation `9`", " ".join(page["diagnostics"]))

    def test_a_long_conversation_is_shown_around_its_violation(self):
        page = self.page(PING_PONG, log_of("ping pong " * 500 + "pong " + "ping pong " * 500))
        shown, = page["kinds"][0]["examples"]
        self.assertEqual([each["place"] for each in shown["events"]],
                         [f"log:{i + 1}" for i in range(shown["earlier"], 2001 - shown["later"])])
        self.assertEqual([each["place"] for each in shown["events"] if each["fault"]], ["log:1001"])

    def test_it_has_the_terminals_warnings(self):
        page = self.page("message idle;" + PING_PONG.partition(";")[2], "ping\n", "--convert=n",
                         status=0)
        self.assertEqual(len(page["diagnostics"]), 2)
        for each in page["diagnostics"]:
            self.assertIn(each.strip(), self.latest.stderr)

    def test_transitions_against_a_naive_count(self):
        for choose in self.choosers(.04):
            machine = Machine(choose)
            walks = [machine.damaged_walk(choose) for _ in range(100)]
            endings = [[]]
            for _ in range(5):
                endings = [[]] + [[label, *rest] for label in LETTERS for rest in endings]
            futures, uses, refusals = {}, Counter(), Counter()
            for labels in walks:
                taken, is_clean = [], True
                for label in labels:
                    state = machine.run(taken)
                    if state not in futures:  # which is the same for the states that gtc merges
                        finals = [machine.run(taken + each) for each in endings]
                        futures[state] = str([(end is None, end in machine.ends) for end in finals])
                    if label in machine.edges[state]:
                        uses[futures[state], label] += 1
                        taken.append(label)
                    elif is_clean:
                        refusals[futures[state]] += 1
                        is_clean = False
            arrows, states = self.counts(self.page(machine.spec, log_of(*map(" ".join, walks))))
            self.assertEqual([each for each in arrows if each[1] != "0"],
                             sorted((label, str(count)) for (_, label), count in uses.items()))
            self.assertEqual(states, sorted(map(str, refusals.values())))

    def test_transitions_in_each(self):
        spec = ("key id: int; message hello; message ask(id); message answer(id); message bye;"
                "main = hello : each id { (ask : answer)* } . bye;")
        log = "label,id\nhello,\nask,1\nask,2\nanswer,2\nask,1\nask,2\nanswer,1\nanswer,2\nbye,\n"
        self.assertEqual(self.counts(self.page(spec, log)),
                         ([("answer", "3"), ("ask", "3"), ("bye", "1"), ("hello", "1")], ["1"]))

    def test_transitions_with_data(self):
        spec = ("var x: int = 0; message up where x < 2 do x = x + 1; message stop;"
                "main = up* . stop;")
        self.assertEqual(self.counts(self.page(spec, log_of("up up up stop", "up stop"))),
                         ([("stop", "2"), ("up", "3")], ["1"]))

    def test_transitions_that_a_value_chooses(self):
        spec = ("message small = m(n: int) where n < 5; message big = m(n: int) where n >= 5;"
                "message a; message b; main = (small : a + big : b)*;")
        log = "label,n\nm,1\na,\nm,7\nb,\nm,2\na,\n"
        self.assertEqual(self.counts(self.page(spec, log, status=0)),
                         ([("a", "2"), ("b", "1"), ("big", "1"), ("small", "2")], []))

    def test_transitions_of_timeouts(self):
        log = "conversation,label,time\na,ask,1\nb,ask,2\nc,ask,3\nb,reply,4\na,reply,40\n"
        self.assertEqual(self.counts(self.page(WAIT, log)),
                         ([("ask", "3"), ("late", "2"), ("reply", "1")], ["1"]))

    def test_a_reused_key_starts_over(self):
        page = self.page(ORDER, log_of("order pay ship rate order ship"), "--reuse-keys")
        self.assertEqual(self.counts(page),
                         ([("order", "2"), ("pay", "1"), ("rate", "1"), ("ship", "1")], ["1"]))

    def test_no_picture(self):
        self.assertIsNone(self.page(fork(14), "m0\nm0\n")["svg"])
        page = self.page(PING_PONG, "label,id\npong,1\n", "--each", "id")
        self.assertEqual((page["svg"], page["has_each"]), (None, True))
