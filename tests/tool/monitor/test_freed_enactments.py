"""`--idle` and `--reuse-keys` for BSPL and Splee, by example and against the naive reference.

FREED_SEED chooses other random cases, and FREED_COUNT (default 100) scales how many there are.
"""
import json
import os
import subprocess
import unittest
from collections import defaultdict

import bspl_reference as naive
from harness import ROOT, RandomTest, ToolTest, json_lines, without_ids

QUOTE = (ROOT / "samples/bspl/1_quote.bspl").read_text()
AUCTION = (ROOT / "samples/bspl/8_auction.splee").read_text()
SHOP = """Shop { roles C, M parameters out account key, out order key, out name, out item, out sum
  C -> M: open[out account, out name]
  C -> M: buy[in account, in name, out order, out item]
  M -> C: bill[in account, in order, in item, out sum] }"""
STOCK = """Stock { roles A, B parameters out x key, out y key, out p, out q, out r
  A -> B: left[out x, out p]
  A -> B: right[out y, out q]
  A -> B: both[in x, in y, in p, in q, out r] }"""
IDLE = ("--idle", "10s")


def request(key, time=0, item="fig"):
    return {"label": "request", "ID": key, "item": item, "time": time}


def quote(key, time=0, item="fig", price=1):
    return {"label": "quote", "ID": key, "item": item, "price": price, "time": time}


def auction(key, time, amount=5, bidder="b1"):
    common = {"nID": key, "item": "x", "time": time}
    return [{"label": "request", "from": "s", "to": "a", "aID": key, **common},
            {"label": "call", "from": "a", "to": [bidder], "samt": 1, **common},
            {"label": "bid", "from": bidder, "to": "a", "bamt": amount, **common},
            {"label": "wins", "from": "a", "to": [bidder], "W": bidder, "wamt": amount, **common}]


class FreeingTest(ToolTest):
    def findings(self, spec, log, *args, status=None):
        done = self.gtc("monitor", self.write("p.splee", spec), self.write("log", json_lines(*log)),
                        "--format", "json", *args, status=status)
        self.assertTrue(done.stdout, done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def outline(self, spec, log, *args, status=None):
        """Each finding but the summary as KIND:CONVERSATION:LINE, with a violation's rule."""
        return " ".join(f"{each.get('rule', each['kind'])}:{each['conversation']}:{each['line']}"
                        for each in self.findings(spec, log, *args, status=status)[:-1])


class Idle(FreeingTest):
    def test_a_silent_enactment_is_reported_and_its_key_starts_another(self):
        log = [request(1), request(2), quote(2, 10), quote(1, 11), request(2, 30, "nut")]
        self.assertEqual(self.outline(QUOTE, log, *IDLE, status=1),
                         "idle:1:1 incomplete:1:1 in:1:4 idle:2:3 idle:1:4 incomplete:1:4 "
                         "incomplete:2:5")
        summary = self.findings(QUOTE, log, *IDLE)[-1]
        self.assertEqual((summary["conversations"], summary["idle"]), (4, 3))

    def test_the_text_report_and_the_page(self):
        log = self.write("log", json_lines(request(1), request(2), quote(2), request(3, 60),
                                           quote(3, 60)))
        done = self.gtc("monitor", self.write("p.bspl", QUOTE), log, *IDLE, "--require-end",
                        "--report", "page.html", status=1)
        self.assertEqual(done.stdout, (
            "log:1: incomplete: enactment `1` fell silent here, without price\n"
            "  after: request (line 1)\n  expected: quote\n"
            "log:3: idle: enactment `2` fell silent here\n"
            "summary: 5 events in 3 enactments, no violations, 1 incomplete enactment, "
            "2 idle enactments\n"))
        self.assertIn('"place":"log:1"', self.read("page.html"))

    def test_a_nested_enactment_keeps_the_outer_one_alive_and_ends_with_it(self):
        def buy(order, time):
            return {"label": "buy", "account": "a", "name": "n", "order": order, "item": 1,
                    "time": time}

        log = [{"label": "open", "account": "a", "name": "n", "time": 0}, buy(1, 8), buy(2, 16),
               {**buy(1, 24), "label": "bill", "sum": 1}, buy(3, 40)]
        found = self.findings(SHOP, log, *IDLE, status=1)[:-1]
        self.assertEqual([(each["kind"], each["line"], each.get("key")) for each in found[:3]],
                         [("idle", 4, None), ("incomplete", 3, {"account": "a", "order": "2"}),
                          ("violation", 5, {"account": "a", "order": "3"})])

    def test_enactments_that_share_a_message_are_idle_only_together(self):
        both = {"label": "both", "x": 1, "p": 0, "q": 0, "r": 0}
        log = [{"label": "left", "x": 1, "p": 0, "time": 0},
               {"label": "right", "y": 1, "q": 0, "time": 1}, {**both, "y": 1, "time": 2},
               {"label": "right", "y": 1, "q": 0, "time": 11},
               {"label": "right", "y": 2, "q": 0, "time": 19}, {**both, "y": 2, "time": 20}]
        self.assertEqual(self.outline(STOCK, log, *IDLE, status=0), "")

    def test_a_record_that_comes_after_its_enactment_was_freed_is_out_of_order(self):
        log = [request(1), request(2, 60), quote(2, 61), quote(1, 5)]
        self.assertIn("disorder:1:4", self.outline(QUOTE, log, *IDLE))
        self.assertEqual(self.outline(QUOTE, log, *IDLE, "--order", "time", status=0), "idle:1:4")

    def test_a_query_forgets_the_rows_of_a_freed_enactment(self):
        log = auction("n", 0, amount=9) + auction("n", 60, amount=5)
        self.assertEqual(self.outline(AUCTION, log, *IDLE, "--delivery", "instant", status=0),
                         "idle:n:4")

    def test_the_tuple_of_an_idle_enactment_may_get_another_mapped_key(self):
        log = auction("n", 0) + [{**each, "nID": "m"} for each in auction("n", 60)]
        self.assertEqual(self.outline(AUCTION, log, *IDLE, status=0), "idle:n:4")

    def test_a_query_that_may_read_other_enactments_is_refused(self):
        for condition in ("1", "nID = this.nID or 1", "bamt = this.wamt", "not nID = this.nID",
                          "nID = this.nID and bamt in (select samt from call)"):
            spec = self.write("p.splee", AUCTION.replace("nID = this.nID", condition))
            for option in (IDLE, ("--reuse-keys",)):
                with self.subTest(condition, option=option):
                    error = self.gtc("monitor", spec, *option, status=2).stderr
                    self.assertRegex(error, r"p.splee:\d+:\d+: error\[unsupported\]: the query")

    def test_the_wall_clock_ends_an_enactment_on_a_silent_pipe(self):
        monitor = self.start("monitor", self.write("p.bspl", QUOTE), "--idle", "50ms",
                             "--clock", "wall")
        monitor.stdin.write(json_lines(request(1)))
        monitor.stdin.flush()
        self.assertIn("enactment `1` fell silent here", monitor.stdout.readline())

    def test_an_enactment_outlives_the_compaction_of_the_store(self):
        log = [request("old"), quote("old", item="nut")]
        for time in range(1100):
            log += [request(time, time), quote(time, time)]
            log += [request("old", time)] * (time % 9 == 0)
        log += [quote("old", 1100, item="nut"), quote("old", 1100)]
        found = [(each["kind"], each["line"], each.get("message"))
                 for each in self.findings(QUOTE, log, *IDLE)[:-1] if each["conversation"] == "old"]
        message = "quote has item `nut`, but item is `fig` since request (line 1)"
        self.assertEqual(found, [("violation", 2, message), ("violation", len(log) - 1, message)])

    @unittest.skipIf(os.environ.get("SKIP_LARGE"), "the sanitizers keep freed memory")
    def test_memory_does_not_grow_with_the_log(self):
        def peak_kibibytes(count):
            log = [each for key in range(count)
                   for each in auction(key, 1_700_000_000 + key, bidder=f"bidder {key}")]
            monitor = self.start("monitor", self.write("p.splee", AUCTION), *IDLE, "--format",
                                 "json", stdout=subprocess.DEVNULL)
            monitor.stdin.write(json_lines(*log))
            monitor.stdin.flush()
            with open(f"/proc/{monitor.pid}/status", encoding="utf-8") as status:
                return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))

        # Without `--idle`, the further auctions take some 11 MiB.
        self.assertLess(peak_kibibytes(12_000) - peak_kibibytes(2_000), 3 * 1024)


class ReusedKeys(FreeingTest):
    def reuse(self, spec, log, *args, status=0):
        return self.outline(spec, log, "--reuse-keys", *args, status=status)

    def test_a_complete_enactment_gives_way_to_a_new_one(self):
        log = [request(1), quote(1), request(1), quote(1, price=2), request(1, item="nut")]
        self.assertEqual(self.outline(QUOTE, log, status=1), "binding:1:4 binding:1:5")
        self.assertEqual(self.reuse(QUOTE, log), "incomplete:1:5")
        self.assertEqual(self.reuse(AUCTION, auction("n", 0, 9) + auction("n", 0, 5)), "")

    def test_an_incomplete_one_does_not(self):
        log = [request(1), request(1), request(1, item="nut"), quote(1)]
        self.assertEqual(self.reuse(QUOTE, log, status=1), "binding:1:3")

    def test_messages_without_a_key_do_not_complete_an_enactment(self):
        spec = """Setup { roles A, B parameters out ID key, out mode, out item
          A -> B: hello[out mode]
          A -> B: order[in mode, out ID, out item] }"""
        log = [{"label": "hello", "mode": 1}, {"label": "hello", "mode": 2}]
        self.assertEqual(self.reuse(spec, log, status=1), self.outline(spec, log, status=1))
        order = {"label": "order", "mode": 1, "ID": 1, "item": "fig"}
        self.assertEqual(self.reuse(spec, [log[0], order, log[1]]), "")
        idle = self.gtc("monitor", "p.splee", *IDLE, status=None,
                        stdin=json_lines(*({**log[0], "time": time} for time in (0, 60, 61))))
        self.assertIn("the enactment without a key fell silent", idle.stdout)

    def test_only_a_complete_enactment_gives_up_the_tuple_of_its_mapped_key(self):
        first = auction("n", 0)
        second = [{**each, "nID": "m"} for each in first]
        self.assertEqual(self.outline(AUCTION, first + second, "--reuse-keys", status=0), "")
        self.assertIn("map:m:4", self.outline(AUCTION, first[:3] + second, "--reuse-keys"))

    def test_a_resend_is_accepted_until_a_thousand_others_have_finished(self):
        others = [each for key in range(2, 1002) for each in (request(key), quote(key))]
        log = [request(1), quote(1), *others[:-2], quote(1), *others[-2:], quote(1)]
        self.assertEqual(self.reuse(QUOTE, log, status=1), "in:1:2004 incomplete:1:2004")

    def test_a_finished_enactment_is_not_reported_as_idle(self):
        log = [request(1), quote(1), request(2), request(3, 60), quote(3, 60)]
        self.assertEqual(self.reuse(QUOTE, log, *IDLE), "idle:2:3 incomplete:2:3")

    def test_a_checkpoint_keeps_the_coverage_and_fits_a_spec_in_another_order(self):
        log = [{"label": "left", "x": 1, "p": 0}, {"label": "right", "y": 2, "q": 0},
               {"label": "both", "x": 1, "y": 2, "p": 0, "q": 0, "r": 1},
               {"label": "left", "x": 1, "p": 7}]
        options = ("--reuse-keys", "--checkpoint", "saved", "--coverage")
        self.findings(STOCK, log[:3], *options, status=0)
        turned = STOCK.replace("out x key, out y key", "out y key, out x key")
        self.findings(turned, log, *options, status=0)
        *_, coverage, summary = self.findings(STOCK, log, *options, status=0)
        self.assertEqual((coverage["unused_messages"], summary["events"]), ([], 4))


class Reference:
    """One naive monitor for each value of the outermost key, which is replaced when that ends."""

    def __init__(self, protocol, idle, reuses_keys, query):
        self.protocol, self.idle, self.reuses_keys = protocol, idle, reuses_keys
        self.monitors = defaultdict(lambda: naive.Monitor(protocol, query=query))
        self.last_times, self.endings, self.restarts = {}, [], 0

    def missing(self, key):
        return sorted(self.monitors[key].missing().get(key, ()))

    def end(self, key, is_idle):
        self.endings.append((key, is_idle, self.missing(key)))
        del self.monitors[key], self.last_times[key]

    def pass_time(self, now):
        for key, time in list(self.last_times.items()):
            if self.idle and now - time > self.idle:
                self.end(key, True)

    def is_initiating(self, message):
        needs_set = "B" not in message.adorned("out") and (
            message.sender in naive.SUBROLES or message.receivers[0] in naive.SUBROLES)
        return message.adorned("in") <= self.protocol.publics("in") and not needs_set

    def judge(self, key, record):
        [message] = self.monitors[key].candidates(record)
        if (self.reuses_keys and key in self.last_times and self.is_initiating(message)
                and self.monitors[key].judge(record, commit=False) in ("refused", "resent")
                and not self.missing(key)):
            del self.monitors[key]
            self.restarts += 1
        self.last_times[key] = record["time"]
        return self.monitors[key].judge(record)

    def random_record(self, chooser, make):
        """Mostly one that is accepted. Its outermost key has one of two values."""
        outer, value = self.protocol.scope["id"], chooser.choice((1, 2))
        key = "/".join([str(value)] * len(outer))
        monitor, tries = self.monitors[key], chooser.choice((1, 12, 12))
        while True:
            record = {**make(chooser, monitor), **dict.fromkeys(outer, value)}
            tries -= 1
            if monitor.candidates(record) and (
                    tries <= 0 or monitor.judge(record, commit=False) == "accepted"):
                return key, record

    def random_log(self, chooser, make):
        log, verdicts, now = [], [], 0
        for _ in range(40):
            now += chooser.choice((0, 0, 1, 1, 1, 3))
            self.pass_time(now)
            key, record = self.random_record(chooser, make)
            log.append({**record, "time": now})
            verdicts.append(self.judge(key, log[-1]))
        for key in list(self.last_times):
            self.end(key, False)
        return log, verdicts


class Random(FreeingTest, RandomTest):
    prefix = "FREED"

    def assert_agrees(self, reference, log, verdicts, options):
        found = self.findings(str(reference.protocol), log, "--verdicts", *options)
        answers = ["refused" if each["kind"] == "violation" else "resent" if "resend" in each
                   else "doubtful" if "doubtful" in each else each["kind"]
                   for each in found if "label" in each]
        self.assertEqual(answers, verdicts)
        self.assertEqual(
            {(each["conversation"], name) for each in found for name in each.get("missing", ())},
            {(key, name) for key, _, missing in reference.endings for name in missing})
        if not reference.reuses_keys:
            self.assertCountEqual(
                [each["conversation"] for each in found if each["kind"] == "idle"],
                [key for key, is_idle, _ in reference.endings if is_idle])

    def assert_resumes(self, spec, log, cut, options):
        """A run from a checkpoint ends as a run over the whole log does, with the same ids."""
        whole = self.findings(spec, log, "--checkpoint", "saved", "--fresh", *options)
        self.findings(spec, log[:cut], "--checkpoint", "saved", "--fresh", *options)
        rest = self.findings(spec, log, "--checkpoint", "saved", *options)
        self.assertEqual(rest, whole[-len(rest):])
        self.assertEqual(without_ids(whole), self.findings(spec, log, *options))

    def test_against_the_reference(self):
        for chooser in self.choosers(.4):
            kind = chooser.choice(("bspl", "bspl", "splee", "splee", "max", "count"))
            if kind in naive.QUERIES:
                protocol, make = naive.auction(kind), naive.auction_record
            else:
                protocol = naive.random_protocol(chooser, splee=kind == "splee")
                make = naive.random_record
            idle, reuses_keys = chooser.choice(((4, False), (None, True), (4, True)))
            _, query = naive.QUERIES.get(kind, (None, None))
            reference = Reference(protocol, idle, reuses_keys, query)
            log, verdicts = reference.random_log(chooser, make)
            options = (*("--idle", f"{idle}s") * bool(idle), *["--reuse-keys"] * reuses_keys)
            with self.subTest(f"\n{protocol}{json_lines(*log)}", options=options):
                self.assert_agrees(reference, log, verdicts, options)
                self.assert_resumes(str(protocol), log, chooser.randrange(1, len(log)), options)
            self.seen.update(verdicts)
            self.seen["restart"] += reference.restarts
            self.seen.update(("idle" if is_idle else "last") + (" incomplete" if missing else "")
                             for _, is_idle, missing in reference.endings)
        self.assert_mix("accepted", "resent", "refused", "restart", "idle", "idle incomplete")
