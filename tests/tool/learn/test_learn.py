"""`gtc learn` on small logs: the order, the messages, the options and bad input."""
import gzip
import json
import random
import re

from harness import ROOT, ToolTest, json_lines

SAMPLES = ROOT / "samples/logs"


def table(*traces):
    """A log with a conversation for each trace, whose labels are its words or its letters."""
    return "conversation,label\n" + "".join(
        f"{number},{label}\n" for number, trace in enumerate(traces)
        for label in (trace.split() if " " in trace else trace))


def conversations(*traces):
    """The same for traces of JSON records."""
    return json_lines(*({"conversation": number, **record}
                        for number, trace in enumerate(traces) for record in trace))


def sent(label, sender, receiver, /, **more):
    return {"label": label, "from": sender, "to": receiver, **more}


class LearnTest(ToolTest):
    def learn(self, log, *options, name="log"):
        """Learns a draft, holds it to the checks and to its log, and returns it on one line."""
        self.said = self.gtc("learn", self.write(name, log), *options, "-o", "draft.gt").stderr
        self.gtc("check", "--werror", "draft.gt")
        self.gtc("monitor", "draft.gt", name, *options, "--require-end")
        return " ".join(self.read("draft.gt").split())

    def assert_draft_is(self, main, labels):
        self.write("meant.gt", "".join(f"message {each};" for each in labels) + f"main = {main};")
        done = self.gtc("compare", "meant.gt", "draft.gt", status=None)
        self.assertEqual(done.returncode, 0, self.read("draft.gt") + done.stdout + done.stderr)

    def refusal(self, *args, **options):
        said = self.gtc("learn", *args, "-o", "draft.gt", status=2, **options).stderr
        self.assertFalse((self.folder / "draft.gt").exists())
        return said


class Order(LearnTest):
    def test_each_operator(self):
        for main, traces in {
                "a . (b + c) . d": "abd acd",
                "a . b | c": "abc acb cab",
                "a . b* . c": "ac abc abbc",
                "a . (b . c)? . d": "ad abcd",
                "a . (b . c?)? . d": "ad abd abcd",
                "a . (b? . c)? . d": "ad acd abcd",
                "a . b . (c . a . b)*": "ab abcab abcabcab",
                "(a . b){1,}": "ab abab",
                "(a | b){1,}": "ab ba abba baab abab baba abbaab",
                "a{1,} | b{1,}": "ab ba aab abb bba baa aabb bbaa aaab",
                "(a | b) . (c . (a | b))*": "ab ba abcab bacba abcba bacab",
                "a | b . (c . b)*": "ab ba abcb bacb bcab bcba bcbcab",
                "a | (b | c)?": "a abc acb bac bca cab cba",
                "a . b . c | d . e": "abcde deabc adbec"}.items():
            with self.subTest(main):
                self.learn(table(*traces.split()))
                self.assert_draft_is(main, sorted(set(re.findall("[a-e]", main))))

    def test_a_fork_that_would_be_ambiguous_in_its_loop_is_widened_alone(self):
        rounds = ("a", "ab", "ba", "acd", "abcd", "bacd")
        self.learn(table(*(f"x{one}{two}y" for one in rounds for two in ("", *rounds))))
        for trace in ("xady", "xacy", "ay", "xa"):
            self.gtc("monitor", "draft.gt", self.write("odd", table(trace)), "--require-end",
                     status=1)

    def test_a_wide_fork_keeps_its_states_few(self):
        chooser, labels = random.Random(1), [f"m{i}" for i in range(26)]
        self.learn(table(*(" ".join(["first", *chooser.sample(labels, 26)]) for _ in range(60))))
        self.gtc("monitor", "draft.gt", self.write("odd", table("m1 first")), status=1)

    def test_an_empty_trace_of_xes(self):
        event = '<event><string key="concept:name" value="a"/></event>'
        self.learn(f"<log><trace>{event}</trace><trace></trace></log>", name="log.xes")
        self.assert_draft_is("a?", "a")


class Noise(LearnTest):
    def refused(self, log, noise):
        said = self.gtc("learn", self.write("log", log), "--noise", noise, "-o", "draft.gt").stderr
        self.gtc("check", "--werror", "draft.gt")
        done = self.gtc("monitor", "draft.gt", "log", "--require-end", "--format=json", status=None)
        findings = map(json.loads, done.stdout.splitlines())
        keys = {int(each["conversation"]) for each in findings if "conversation" in each}
        accepted, every = map(int, re.findall(r"accepts (\d+) of (\d+)", said)[0])
        self.assertEqual(every - accepted, len(keys))
        return keys

    def test_each_kind_of_oddity_is_left_out(self):
        for odd in ("bacde", "acde", "abxcde", "abbcde", "abcd", "bcde", "abcdeabcde", "x"):
            with self.subTest(odd):
                self.assertEqual(self.refused(table(odd, *["abcde", "abdce"] * 10), "0.1"), {0})
                self.assert_draft_is("a . b . (c | d) . e", "abcde")

    def test_a_rare_label_is_named_but_not_declared(self):
        self.refused(table("axb", *["ab"] * 20), "0.1")
        self.assertIn("Left out as noise: `x` (1).", self.read("draft.gt"))

    def test_an_odd_sender(self):
        usual = [sent("ask", "a", "b")]
        self.assertEqual(self.refused(conversations([sent("ask", "c", "b")], *[usual] * 9), "0.1"),
                         {0})

    def test_the_oddities_together_stay_within_the_share(self):
        whole = "abcdefgh"
        log = table(*(whole.replace(each, "") for each in whole), *[whole] * 12)
        self.assertLessEqual(len(self.refused(log, "0.1")), 2)
        self.assertEqual(self.refused(log, "0.4"), set(range(8)))

    def test_a_bad_share(self):
        for share in ("1", "-0.1", "5%", "nan", ""):
            self.assertIn("`--noise` takes a share", self.refusal("log", "--noise", share))


class Messages(LearnTest):
    def test_field_types_in_json(self):
        draft = self.learn(json_lines(
            {"label": "a", "n": 1, "x": 1, "s": "7", "b": True, "tags": ["1"], "mixed": 1},
            {"label": "b", "n": "one", "in": {"ner": 2}},
            {"label": "a", "n": 2, "x": 1.5, "s": "", "b": False, "tags": [], "mixed": "1",
             "o": 3}))
        self.assertIn("a(n: int, x: float, s: string, b: bool, tags: list<string>, o?: int)", draft)
        self.assertIn('b(n: string, "/in/ner": int)', draft)
        self.assertIn("No one type fits `mixed`", draft)

    def test_field_types_in_a_table(self):
        draft = self.learn("label;n;x;s;b;o\na;1;1,5;7;true;\na;0;2;x;0;2.0\n", name="log.csv")
        self.assertIn("a(n: int, x: float, s: string, b: bool, o?: float)", draft)

    def test_a_value_that_cannot_be_read_is_not_declared(self):
        draft = self.learn(b"label,name,n\na,Ann,1\na,M\xfcller,2\n", name="log.csv")
        self.assertIn("a(n: int)", draft)

    def test_what_every_event_has_is_named_once(self):
        draft = self.learn(json_lines(*({"label": each, "level": "info"} for each in "abcd")))
        self.assertEqual(draft.count("level"), 1)

    def test_roles(self):
        draft = self.learn(conversations(*(
            [sent("ask", client, "server"), sent("tell", "server", ["log", "db 1"]),
             sent("ack", "log", "server"), sent("ack", "server", "log")] for client in "xy")))
        self.assertIn("Its sender varies. message ask to server;", draft)
        self.assertRegex(draft, r'tell from server to \{"db 1", log\}')
        self.assertIn("ack_from_log = ack from log to server", draft)
        self.assertIn("ack_from_server = ack from server to log", draft)

    def test_many_senders_and_one_receiver(self):
        draft = self.learn(conversations(*([sent("ask", f"c{i}", "server")] for i in range(30))))
        self.assertIn("message ask to server;", draft)

    def test_performatives(self):
        draft = self.learn(conversations([{"label": "price", "performative": each}
                                          for each in ("ask", "tell")]))
        self.assertIn("price_tell = price as tell", draft)

    def test_agents(self):
        log = conversations(*([sent("ask", client, "s"), sent("tell", "s", client)]
                              for client in "xy"))
        self.assertIn("tell from s to client",
                      self.learn(log, "--agent", "client=x", "--agent", "client=y"))
        self.assertIn("tell from role2 to role1", self.learn(log, "--bind-roles"))

    def test_any_text_can_be_a_label_an_agent_or_a_field(self):
        texts = ("end", "main", "_", "a b", "a.b", "a_b", "7", '"; main = end; //', "x\ny", "*/",
                 "日本", "prefix", "or", "\x01", "now", "sender", "x[1]", "a" * 900, "b" * 2000)
        self.learn(conversations([sent(each, each, "r", **{each: 1}) for each in texts]))
        self.gtc("monitor", "draft.gt", self.write("odd", conversations([{"label": "a b"}])),
                 status=1)

    def test_counts_and_delays(self):
        draft = self.learn(conversations(*(
            [{"label": "ask", "time": 0}, {"label": "tell", "time": delay}]
            for delay in (1, 2, 2, 2, 2, 2, 3, 4, 90, 7200))))
        self.assertIn("10 events. message ask", draft)
        self.assertIn("10 events, usually 2s after the event before, and 9 in 10 within 1.5min",
                      draft)


class Options(LearnTest):
    def test_formats_give_the_same_draft(self):
        events = [(1, "a"), (2, "a"), (1, "b"), (2, "c")]
        csv = "conversation,label\n" + "".join(f"{key},{label}\n" for key, label in events)
        records = [{"conversation": key, "label": label} for key, label in events]
        first = self.learn(csv)
        for log, *options in (
                (gzip.compress(csv.encode()),), (csv.encode("utf-16"), "--encoding=utf-16"),
                (json_lines(*records),), (json.dumps({"all": records}), "--records=/all"),
                ("".join(f"label={label} conversation={key}\n" for key, label in events),),
                ("".join(f"{label} for {key}\n" for key, label in events),
                 r"--regex=(?P<label>\w+) for (?P<conversation>\d+)")):
            self.assertEqual(self.learn(log, *options), first)
        piped = self.gtc("learn", stdin=csv).stdout
        self.assertEqual(piped[piped.index("message"):].split(),
                         first[first.index("message"):].split())

    def test_spans(self):
        self.assertIn("from", self.learn((SAMPLES / "checkout.jsonl").read_bytes()))

    def test_sorting(self):
        log = "conversation,label,time\n1,b,2\n1,a,1\n"
        self.learn(log)
        self.assertIn("pass `--order time`", self.said)
        self.learn(log, "--order=time")
        self.assert_draft_is("a . b", "ab")

    def test_duplicates_idleness_and_shared_events(self):
        self.learn("conversation,label,id\n1,a,1\n1,a,1\n1,b,2\n", "--dedupe=id")
        self.assertIn("1 duplicate", self.said)
        self.learn("label,time\na,1\nb,2\na,100\nb,101\n", "--idle=10s")
        self.assert_draft_is("a . b", "ab")
        self.learn(json_lines({"label": "a", "conversation": 1}, {"label": "a", "conversation": 2},
                              {"label": "b", "conversation": [1, 2]}))
        self.assert_draft_is("a . b", "ab")

    def test_a_log_beyond_the_survey_on_several_threads(self):
        padding = "x" * 400
        log = conversations(*([{"label": "a", "n": 0.5 if i == 2999 else i, "pad": padding},
                               {"label": "b"}] for i in range(3000)))
        draft = self.learn(log, "--jobs=1")
        self.assertIn("n: float", draft)
        self.assertEqual(self.learn(log, "--jobs=3"), draft)
        self.assertIn("3,000 of 3,000", self.gtc("learn", stdin=log).stderr)


class Suggestions(LearnTest):
    def test_by_values_where_the_names_say_nothing(self):
        chooser = random.Random(1)
        rows = [f"{chooser.choice('pqr')},{chooser.randrange(30)},{label},k{key},"
                f"2025-03-04 09:00:{key:02}\n" for label in "abcd" for key in range(40)]
        log = self.write("log.csv", "c1,c2,c3,c4,c5\n" + "".join(rows))
        self.assertIn("`--map label=c3 --map conversation=c4 --map time=c5`", self.refusal(log))

    def test_the_samples(self):
        self.assertIn("`--map label=event --map conversation=/order/id --map time=ts`",
                      self.refusal(SAMPLES / "orders.jsonl"))
        self.assertIn("`--map label=Event --map conversation=Order`",
                      self.refusal(SAMPLES / "orders.csv"))

    def test_only_the_key_is_missing(self):
        self.learn("label,Case ID,ts\n" + "".join(
            f"{label},{key},1700000000000\n" for key in range(3) for label in "ab"))
        self.assertIn("`--map 'conversation=Case ID' --map time=ts --time-format ms`", self.said)

    def test_monitor_without_a_spec(self):
        log = self.write("some.csv", table("ab"))
        self.assertIn("`gtc learn some.csv -o draft.gt`", self.gtc("monitor", log, status=2).stderr)
        self.assertIn("name the spec first", self.gtc("monitor", log, "a.gt", status=2).stderr)


class BadInput(LearnTest):
    def test_noise_gives_a_poor_draft(self):
        chooser = random.Random(1)
        draft = self.learn(table(*("".join(chooser.choices("abcdefgh", k=12)) for _ in range(200))))
        self.assertIn("The draft is poor: it finds little order", draft)
        self.assertIn("the draft is poor", self.said)

    def test_ten_thousand_labels(self):
        draft = self.learn(table(*(f"start m{i} stop" for i in range(10_000))))
        self.assertEqual(len(re.findall(r"\. message ", draft)), 256)
        self.assertIn("the labels are too many", self.said)
        self.gtc("monitor", "draft.gt", self.write("odd", table("stop m9999")), status=1)

    def test_deep_nesting(self):
        self.learn(table(*(" ".join([*(f"in{i}" for i in range(depth)), f"at{depth} "])
                           for depth in range(60))))
        self.assertIn("too varied to mine in full", self.said)

    def test_a_malformed_record_is_located_and_the_rest_learned(self):
        log = self.write("log.jsonl", conversations([{"label": "a"}]) + "{oops\n")
        self.assertIn("log.jsonl:2: malformed",
                      self.gtc("learn", log, "-o", "draft.gt", status=2).stderr)
        self.assert_draft_is("a", "a")

    def test_no_draft_without_events(self):
        self.assertIn("no event", self.refusal(self.write("empty.csv", "")))
        self.assertIn("no event", self.refusal(self.write("text.log", "two words\n")))
        self.assertIn("cannot read absent.csv", self.refusal("absent.csv"))
        self.assertIn("no column `x`",
                      self.refusal(self.write("log", table("ab")), "--map=label=x"))

    def test_the_output_replaces_no_log(self):
        log = self.write("log", table("ab"))
        self.assertIn("is an input", self.gtc("learn", log, "-o", "./log", status=2).stderr)
        self.assertIn("name a .gt file", self.gtc("learn", log, "-o", "x.csv", status=2).stderr)
        self.assertEqual(self.read("log"), table("ab"))
