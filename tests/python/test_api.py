"""The Python package as its guide describes it. test_wheel.py runs this where that is installed."""
import copy
import enum
import gc
import json
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import gtc
from harness import AMBIGUOUS, DEADLINE, PING_PONG, ROOT, WAIT, ToolTest, json_lines

SHOP = """roles buyer, shop, bank; key id; var limit: int; assume limit > 0;
var stock: map<string, int>; var last: string = "";
message put(id, "/item/name": string, n: int, tags?: set<string>) from buyer to {shop, bank}
  where n <= limit do stock[field("/item/name")] = n, last = field("/item/name");
message done(id); message close; constraint close after done;
main = each id { put : done } | close?; allow stuck, deadlock;"""
PUT = {"label": "put", "from": "buyer", "to": ["bank", "shop"], "id": 1, "n": 2,
       "item": {"name": "é\0x"}}


class Specs(ToolTest):
    def test_a_bad_spec_is_an_exception_with_its_place(self):
        with self.assertRaisesRegex(gtc.SpecError, r"theirs:2:8: error\[undefined\]") as caught:
            gtc.loads("message a;\nmain = b;", "theirs")
        finding = caught.exception.report.findings[0]
        self.assertEqual((finding.code, finding.place, finding.is_error),
                         ("undefined", "theirs:2:8", True))
        self.assertEqual(str(pickle.loads(pickle.dumps(caught.exception))), str(caught.exception))
        for text in ("", "\0", "\ud800", "main = " + "(" * 10 ** 5):
            self.assertRaises(gtc.SpecError, gtc.loads, text)
        self.assertRaisesRegex(gtc.SpecError, "absent.gt", gtc.load, self.folder / "absent.gt")

    def test_misuse_and_small_stacks_do_not_crash(self):
        for call in (lambda: gtc.Spec("a.gt"), lambda: gtc.Monitor(1, 2, 3),
                     lambda: gtc.loads(b"")):
            self.assertRaises(TypeError, call)
        self.addCleanup(threading.stack_size, threading.stack_size(128 << 10))
        deep = "message a; main = " + "(a : " * 250 + "a" + ")" * 250 + ";"
        with ThreadPoolExecutor() as pool:
            self.assertTrue(pool.submit(
                lambda: (spec := gtc.loads(deep)).check() and spec.monitor().step("a")).result())

    def test_a_check_leaves_the_handler_of_sigint_alone(self):
        def check(_):
            return gtc.load(ROOT / "samples/python/order.gt").check()

        with ThreadPoolExecutor(4) as pool:
            self.assertTrue(all(pool.map(check, range(8))))
        self.assertRaises(KeyboardInterrupt, signal.raise_signal, signal.SIGINT)

    def test_check_says_what_the_command_does(self):
        path = self.folder / self.write("spec.gt", AMBIGUOUS)
        report = gtc.load(path).check()
        self.assertFalse(report)
        self.assertIn(report.text, self.gtc("check", path, status=1).stderr)
        self.assertEqual(list(report.findings[0].trace),
                         self.check(AMBIGUOUS, status=1)["diagnostics"][0]["trace"])
        self.assertTrue(gtc.loads(PING_PONG).check())

    def test_every_notation_loads_from_a_file_and_from_text(self):
        for name in ("paper/trading.gt", "roles/two_buyers.scr", "petri/orders.pnml",
                     "bspl/1_quote.bspl", "bspl/8_auction.splee"):
            path = ROOT / "samples" / name
            log = self.gtc("simulate", path, "--random", "1", "--seed", "2").stdout
            for spec in (gtc.load(path), gtc.loads(path.read_text(), name)):
                monitor = spec.monitor()
                for record in map(json.loads, log.splitlines()):
                    monitor.require(record)
                self.assertFalse(monitor.step("nonsense"))
                spec.monitor().restore(monitor.save())
        self.assertTrue(gtc.load("jsonrpc/2.0.gt").monitor().step("ask", method="ask", id=1))

    def test_imports_are_read_once_and_settings_apply(self):
        os.mkdir(self.folder / "lib")
        self.write("lib/part.gt", "const N = 1; message a(n: int) where n == N;")
        path = self.folder / self.write("spec.gt", '\ufeffimport "part.gt";\r\nmain = a;')
        spec = gtc.load(path, settings={"N": 3}, import_folders=[self.folder / "lib"])
        os.remove(self.folder / "lib/part.gt")
        self.assertEqual([spec.monitor().allows("a", n=n) for n in (1, 3)], [False, True])
        self.assertRaisesRegex(gtc.SpecError, "M", gtc.loads, PING_PONG, settings={"M": 1})


class Monitors(ToolTest):
    def setUp(self):
        super().setUp()
        self.shop = gtc.loads(SHOP, "spec.gt").monitor({"limit": 5})

    def test_dicts_and_keywords_are_alike(self):
        self.shop.require(PUT)
        self.shop.require(PUT, id="1", n=Decimal(3), tags={"a"}, unread=object())
        self.shop.require("put", from_="buyer", to={"shop", "bank"}, id=enum.IntEnum("Id", "a b").b,
                          n=4.0, item='{"name": "b"}')
        self.assertEqual(self.shop.elements("stock"), [("b", 4), ("é\0x", 3)])
        self.assertEqual([self.shop.value(each) for each in ("last", "limit")], ["b", 5])
        for read in (self.shop.value, self.shop.elements):
            self.assertRaises(KeyError, read, "typo")

    def test_values_count_as_in_a_log(self):
        events = [{"label": "a", "i": each} for each in (
            [{"x": 1}, {}, {"x": 2}], [], [1, 2], [[{"x": 1}], [{"x": 2}]], '[{"x": 3}]', {"x": 1})]
        for field in ('"/i/*/x": list<int>', '"/i/*/x"?: int', '"/i/01": int', '"/i/1": int',
                      '"/i/*/*/x": list<int>', "i?: int"):
            spec = f"message a({field}); main = a*;"
            self.assertEqual(" ".join(gtc.loads(spec).monitor().step(each).reason
                                      for each in events),
                             self.reasons(spec, json_lines(*events), status=None), field)
        monitor = gtc.load(ROOT / "samples/bspl/1_quote.bspl").monitor()
        for value in ({"sku": 1}, [[1]], 2 ** 64):
            self.assertIn("pass it as a string", monitor.step("request", ID=1, item=value).notes)

    def test_a_refusal_says_what_the_command_does(self):
        for event in (PUT | {"n": 6}, {"label": "done", "id": 1}, {"label": "close"}):
            verdict = self.shop.step(event)
            found = self.monitor(SHOP, json_lines(event), "-D", "limit=5", status=1)[0]
            self.assertEqual((verdict.reason, verdict.message, list(verdict.notes),
                              list(verdict.expected)),
                             tuple(found[key]
                                   for key in ("reason", "message", "notes", "expected")))
        self.shop.require(PUT)
        with self.assertRaises(AssertionError) as caught:
            self.shop.require(PUT | {"from": "bank", "id": 2})
        self.assertRegex(str(caught.exception),
                         r"^violation\[unknown\]: put must come from buyer, not bank\n"
                         r"  event: put\(.*id = 2.*\) from bank.*\n"
                         r"  before: put\n  expected: put, done")
        self.assertIn("did you mean `done`?", self.shop.step("dome").notes)
        self.assertRaisesRegex(gtc.Violation, "incomplete: .*cannot end", self.shop.require_end)

    def test_a_bad_event_is_an_exception_that_names_its_part(self):
        for event, complaint in [
                (None, "a label or a dict"), ({}, "`label`"), ({"label": 3}, "`label`"),
                (PUT | {"from": 3}, "`from`"), (PUT | {"to": ["a", 1]}, "`to`"),
                (PUT | {"n": object()}, "`n` has the type object"), (PUT | {"n": b"1"}, "`n`"),
                (PUT | {"n": float("nan")}, "`n`"), (PUT | {"n": 10 ** 400}, "`n`"),
                (PUT | {"from_": "a"}, "both"), (PUT | {"From": "a"}, "write `From` as `from`")]:
            self.assertRaisesRegex(gtc.EventError, complaint, self.shop.step, event)
        for value in (2 ** 63, True, "2", [2], {"a": 2}, None):
            self.assertEqual(self.shop.step(PUT, n=value).reason, "unknown")
        self.assertRaisesRegex(gtc.SpecError, "limit", gtc.loads(SHOP).monitor)

    def test_copies_and_saved_states_go_their_own_way(self):
        self.shop.require(PUT)
        others = [copy.copy(self.shop), copy.deepcopy(self.shop),
                  gtc.loads(SHOP).monitor({"limit": 1})]
        others[-1].restore(self.shop.save())
        self.assertRaises(ValueError, self.shop.restore, self.shop.save()[:-1])
        self.shop.require("done", id=1)
        del self.shop
        gc.collect()
        for each in others:
            self.assertEqual((each.can_end, each.step("done", id=1).reason, each.can_end),
                             (False, "accepted", True))

    def test_time_comes_from_the_event_or_a_clock(self):
        spec, start = gtc.loads(DEADLINE), datetime(2025, 3, 1, tzinfo=timezone.utc)
        self.assertRaisesRegex(gtc.EventError, "clock=", spec.monitor().step, "ask")
        for bad in (-1, "soon", True, float("inf"), 1e30):
            self.assertRaisesRegex(gtc.EventError, "the time", spec.monitor().step, "ask", time=bad)
        monitor = spec.monitor()
        monitor.require("ask", time=start.replace(tzinfo=None))
        self.assertEqual(monitor.next_due, start.timestamp() + 5)
        self.assertTrue(monitor.allows("reply", time="2025-03-01T01:00:05+01:00"))
        late = monitor.step("reply", time=start + timedelta(seconds=5, microseconds=1))
        self.assertEqual((late.reason, late.message, late.expected),
                         ("deadline", "no reply came within 5s after ask", ("reply",)))
        monitor = gtc.loads(WAIT).monitor(clock=iter([1, 2, 32]).__next__)
        monitor.require("ask")
        self.assertRaises(gtc.Violation, monitor.require_end)
        monitor.require_end()

    def test_threads_share_a_spec_and_a_monitor(self):
        spec = gtc.loads("var n: int = 0; message up do n = n + 1; message no; main = up*;")
        shared, counts = spec.monitor(), []

        def work():
            own = spec.monitor()
            for _ in range(500):
                own.require("up")
                shared.require("up")
                assert "no cannot" in shared.step("no").message
            counts.append((own.value("n"), spec.check().text))

        threads = [threading.Thread(target=work) for _ in range(4)]
        for act in (threading.Thread.start, threading.Thread.join):
            list(map(act, threads))
        self.assertEqual((counts, shared.value("n")), ([(500, spec.check().text)] * 4, 2000))
