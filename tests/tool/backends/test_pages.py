"""The explorer and the report in Chromium, and the sequence charts in Mermaid and PlantUML."""
import json
import re
import unittest
from xml.etree import ElementTree

from browser import BACKSPACE, DOWN, ENTER, LEFT, RIGHT, TAB, Browser
from harness import PING_PONG, ROOT, ToolTest, fork, json_lines, skip_without, window

SAMPLES = ROOT / "samples"
ALTERNATING_BIT = SAMPLES / "paper/alternating_bit.gt"
MERMAID = ROOT / "node_modules/@mermaid-js/tiny/dist/mermaid.tiny.js"
# The monitor reads senders and receivers only for a spec that has some.
ROUTED = "roles a, b; message ping from a to b; message any = _ except ping; main = any*;\n"
HOSTILE = ['say "hi"', "it's", "a;b", "#35; #x", "a: b", "%% c", "%%{init}%%", "<b>bold</b>",
           "</script><i>", "<!-- c", "two\nlines", "back\\nslash", "slash\\", "**bold**", "--cut--",
           "__under__", "//lean//", "~~wave~~", "!include x", "%date()", "@enduml", "end",
           "participant", "&amp; &#65;", "<U+0041>", "[[link]]", "$$x$$", "a,b=%41", "é 日本 😀",
           "= head", "a<br/>b", "wrap: x", "/' c '/"]


def setUpModule():
    global browser
    skip_without("chromium")
    browser = Browser()
    unittest.addModuleCleanup(browser.close)


def unquoted(label):
    """gtc writes a label that is no identifier as a JSON string."""
    return json.loads(label) if re.fullmatch(r'".*"', label) else label


class PageTest(ToolTest):
    def setUp(self):
        super().setUp()
        browser.emulate()

    def tearDown(self):
        self.assertEqual(browser.console(), [])

    def open(self, name, fragment=""):
        browser.open((self.folder / name).as_uri() + fragment)

    def assert_texts(self, selector, *texts):
        self.assertEqual(browser.texts(selector), list(texts))

    def assert_says(self, selector, words):
        self.assertIn(words, " ".join(browser.texts(selector)))

    def assert_no_markup(self):
        self.assert_texts("b, i, img, main script")

    def assert_fits_a_phone(self):
        browser.emulate(360, 640)
        browser.settle()
        self.assertEqual(browser.run("const page = document.documentElement;"
                                     "return page.scrollWidth - page.clientWidth"), 0)


class ExplorerPageTest(PageTest):
    def draw(self, spec, *args, fragment="", status=0):
        name = self.write("spec.gt", spec) if isinstance(spec, str) else spec
        self.gtc("draw", name, "-o", "page.html", *args, status=status)
        self.open("page.html", fragment)

    def take(self, *names):
        for name in names:
            browser.click("#allowed .name", name)

    def assert_trace(self, names):
        self.assert_texts("#chart .label", *names.split())

    def assert_allowed(self, *names):
        self.assertCountEqual(browser.texts("#allowed .name"), names)

    def focused(self):
        return browser.run("const e = document.activeElement;"
                           "return e.id || e.querySelector('.name').textContent")

    def lit_box(self):
        return browser.run("return document.querySelector('.current').getBoundingClientRect()")


class ExplorerTest(ExplorerPageTest):
    def test_clicking_through(self):
        self.draw(ALTERNATING_BIT)
        self.assert_texts("h1", "AlternatingBit")
        self.assert_allowed("m1")
        self.assert_texts("#locked li", "m2 waits for m1")
        self.assert_texts("#source mark.active", "m1")
        self.assert_texts("#source mark.locked", "m2")
        self.assert_texts(".current text", "0")

        self.take("m1")
        self.assert_allowed("a1", "m2")
        self.assert_texts("#locked li")
        self.assert_texts("#source mark.active", "a1", "m2")
        self.assert_texts(".current text", "1")
        self.assert_says(".taken", "m1")

        self.take("a1")
        self.assert_texts("#locked li", "m1 waits for m2")
        self.assert_trace("m1 a1")
        self.assert_texts("#chart .roles span", "a", "b")
        self.assertEqual(browser.run("return [...document.querySelectorAll('.arrow')]"
                                     ".map(e => e.className)"), ["arrow right", "arrow left"])

    def test_undo_reset_and_links(self):
        self.draw(ALTERNATING_BIT)
        self.take("m1", "m2", "a2")
        browser.click("#undo")
        self.assert_trace("m1 m2")
        link, lit = browser.run("return location.href"), browser.texts(".current text")
        self.assertTrue(link.endswith("#trace=m1,m2"), link)
        browser.click("#reset")
        self.assert_trace("")
        browser.open(link)
        self.assert_trace("m1 m2")
        self.assert_texts(".current text", *lit)

    def test_a_bad_link_goes_as_far_as_it_can(self):
        self.draw(ALTERNATING_BIT)
        for trace, words in (("m1,a2,a1", "“a2” is not allowed"), ("m1,x", "“x” is not allowed"),
                             ("m1,%E0", "“%E0” is not allowed")):
            browser.run("await new Promise(done => {"
                        "onhashchange = () => done(); location.hash = args[0] })", f"trace={trace}")
            self.assert_trace("m1")
            self.assert_says("#notice", words)
        self.take("a1")
        self.assert_texts("#notice", "")

    def test_keyboard(self):
        self.draw("message a; message b; message c; main = a : (b + c);")
        browser.press(TAB, TAB, TAB)
        self.assertEqual(self.focused(), "a")
        browser.press(ENTER)
        self.assertEqual(self.focused(), "b")
        browser.press("9", "2")
        self.assert_trace("a c")
        self.assert_says("#verdict", "has ended")
        self.assertEqual(self.focused(), "undo")
        browser.press("u")
        self.assert_trace("a")
        browser.press(BACKSPACE, BACKSPACE, "1")
        self.assert_trace("a")
        browser.press("r")
        self.assert_trace("")

    def test_tree(self):
        self.draw(fork(6))
        browser.click("#tree .fold")
        self.assert_texts("#tree li li .name", "m1", "m2", "m3", "m4", "m5")
        browser.click("#tree li li .name", "m2")
        self.assert_trace("m0 m2")
        browser.press(RIGHT)
        self.assert_texts("#tree li li .name", "m3", "m4", "m5")
        browser.press(LEFT)
        self.assert_texts("#tree li li")
        browser.press(DOWN, RIGHT, RIGHT, DOWN, ENTER)
        self.assert_trace("m0 m2 m3 m4")
        self.assertEqual(self.focused(), "m1")

    def test_pan_and_zoom(self):
        self.draw(ALTERNATING_BIT)
        start = self.lit_box()
        browser.drag("#diagram", "mouse", (0, 50))
        self.assertAlmostEqual(self.lit_box()["x"], start["x"] + 50, delta=1)
        browser.press(RIGHT)
        self.assertAlmostEqual(self.lit_box()["x"], start["x"], delta=3)
        browser.press("+")
        self.assertAlmostEqual(self.lit_box()["width"], start["width"] * 1.25, delta=1)
        browser.press("0")
        browser.drag("#diagram", "touch", (-40, -80), (40, 80))
        self.assertAlmostEqual(self.lit_box()["width"], start["width"] * 2, delta=1)

    def test_opens_on_a_deadlock(self):
        self.draw(SAMPLES / "rejected/deadlock.gt", status=1)
        self.assert_trace("order cancel")
        self.assert_allowed()
        self.assert_says("#faults summary", "error[deadlock]")
        self.assert_says("#locked", "ship waits for pay")
        self.assertIn("ship", browser.texts("#source mark.error"))
        browser.click("#reset")
        browser.open(browser.run("return location.href"))
        self.assert_trace("")
        self.assert_texts("#source mark.error")
        browser.click("#faults button")
        self.assert_trace("order cancel")

    def test_opens_on_nondeterminism(self):
        self.draw(SAMPLES / "rejected/nondeterministic_fork.gt", status=1)
        self.assertEqual(browser.texts("#chart .label")[0], "p3")
        self.assert_says("#verdict", "nondeterministic")
        self.assert_texts("#source mark.error", "p1", "p1")

    def test_every_kind_of_arrow(self):
        self.draw("roles r, s; message a to r; message b from r; message c from s to s;"
                  "timeout t = 1s after c; main = a : b : c : t;", fragment="#trace=a,b,c,t")
        for kind in (".found", ".lost", ".self", ".timeout"):
            self.assertEqual(len(browser.texts(f"#chart {kind}")), 1, kind)

    def test_a_spec_without_states(self):
        self.draw(SAMPLES / "rejected/non_contractive.gt", status=1)
        self.assert_says("#faults pre", "non-contractive")
        self.assertIn("main", browser.texts("#source mark.error"))

    def test_a_big_automaton_shows_the_neighbourhood(self):
        self.draw(window(10))
        self.take("m0", "m1", "m2")
        self.assert_texts("#diagram-title", "States nearby")
        self.assert_texts(".taken text", "m2")
        self.assertLessEqual({"a0", "a1", "a2", "m3"}, set(browser.texts("#canvas text")))
        self.assertLessEqual(len(browser.texts("#canvas .state")), 10)
        self.assert_texts("#status", "state " + browser.texts(".current text")[0])

    def test_long_labels_keep_what_tells_them_apart(self):
        names = [f"please_confirm_the_order_of_the_customer_{end}_today" for end in ("a", "b")]
        self.draw("".join(f"message {name};" for name in names) +
                  f"message m; main = ({' + '.join(names)}) : m{{50}};")
        labels = browser.texts("#canvas g:has(> title) text")
        self.assertEqual([re.search("_[ab]_", label)[0] for label in labels], ["_a_", "_b_"])
        self.assertTrue(all(len(label) < 32 for label in labels), labels)

    def test_the_chart_shows_the_newest_event(self):
        roles = [f"role{i}" for i in range(12)]
        self.draw(f"roles {', '.join(roles)}; message near from role0 to role1;"
                  "message far from role10 to role11; main = (near + far)*;",
                  fragment="#trace=" + ",".join(["near"] * 40))
        is_seen = """const box = document.querySelector('.latest .label').getBoundingClientRect();
                     const frame = document.getElementById('chart').getBoundingClientRect();
                     return box.left >= frame.left && box.right <= frame.right &&
                            box.top >= frame.top && box.bottom <= frame.bottom"""
        for name in ("far", "near"):
            self.take(name)
            self.assertTrue(browser.run(is_seen), name)
        browser.emulate(900, 600)
        browser.settle()
        self.assertTrue(browser.run(is_seen))

    def test_a_step_keeps_the_zoom(self):
        scale = "return new DOMMatrix(document.getElementById('canvas').style.transform).a"
        for spec, name in ((window(10), "m0"), (SAMPLES / "rejected/deadlock.gt", "order")):
            self.draw(spec, fragment="#trace=x", status=None)
            browser.click("#zoom-in")
            zoomed = browser.run(scale)
            self.take(name)  # the notice about the link goes, which resizes the diagram
            browser.settle()
            self.assertEqual(browser.run(scale), zoomed)

    def test_lights_one_of_two_parallel_arrows(self):
        self.draw("var x: int = 0; message a do x = 1; message b do x = 2; message c where x > 0;"
                  "main = (a + b) : c;")
        for name, effect in (("a", "x = 1"), ("b", "x = 2")):
            self.take(name)
            [label] = browser.texts(".taken")
            self.assertIn(effect, label)
            browser.click("#undo")

    def test_names_the_settings(self):
        self.draw("const N = 1; message a; main = a{N};", "-D", "N=5", "-D", "N=2")
        self.assert_says("#captions", "drawn with -D N=2,")

    def test_says_where_the_page_ends(self):
        self.draw(window(10), "--depth", "1", fragment="#trace=m0,m1,m2,m3")
        self.assert_says("#verdict", "The page ends here")
        self.assert_says("#notice", "beyond this page")

    def test_long_sources_and_traces_are_capped(self):
        self.draw("// 😀\n" * 5000 + "message go;" + " " * 5000 + "main = go*;\n" + "//\n" * 5000,
                  fragment="#trace=" + ",".join(["go"] * 250))
        self.assert_texts("#source mark.active", "go")
        self.assertLess(len(browser.texts("#source")[0]), 3000)
        self.assert_texts("#chart .gap", "150 earlier events not shown")

    def test_hostile_text_stays_text(self):
        title, role = "</title></script><b>'", '<img src="x">'
        spec = f"protocol {json.dumps(title)}; roles {json.dumps(role)}, b;\n// </script><!--\n"
        spec += "".join(f"message m{i} = {json.dumps(label)} from {json.dumps(role)} to b;\n"
                        for i, label in enumerate(HOSTILE))
        spec += "main = (" + " + ".join(f"m{i}" for i in range(len(HOSTILE))) + ")*;"
        self.draw(spec)
        self.take("m8")
        self.assert_texts("h1", title)
        self.assert_texts("#chart .roles span", role, "b")
        self.assert_texts("#source .line", *spec.split("\n"))
        self.assert_no_markup()
        self.assert_fits_a_phone()

    def test_a_link_holds_any_name(self):
        self.draw('var v: string = ""; message a; main = [v != "x,y%41#</script>é"] : a;')
        self.assert_says("#allowed", "x,y%41#</script>é")
        browser.press("1")
        browser.open(browser.run("return location.href"))
        self.assert_trace("a")
        self.assert_texts("#notice", "")

    def test_narrow_and_dark(self):
        self.draw(SAMPLES / "rejected/deadlock.gt", status=1)
        browser.click("#faults summary")
        self.assert_fits_a_phone()
        self.assertTrue(0 < self.lit_box()["left"] < self.lit_box()["right"] < 360)
        ink = "return getComputedStyle(document.querySelector('#state-0 text')).fill"
        light = browser.run(ink)
        browser.emulate(scheme="dark")
        self.assertNotEqual(browser.run(ink), light)


class ValuesTest(ExplorerPageTest):
    TILL = """var cash: int; assume cash >= 0;
        message sell(price: int) where price > 0 do cash = cash + price;
        message refund(amount: int) where amount > 0 and amount <= cash do cash = cash - amount;
        message close where cash >= 10; main = sell : refund : close;"""

    def fill(self, event, name, text):
        browser.type(f'.offer:has(button[value="{event}"]) [name="{name}"]', text)

    def assert_values(self, section, *lines):
        self.assertEqual(browser.run(
            "return [...document.querySelectorAll(args[0])].map(line => [...line.children]"
            ".map(part => part.textContent).join(': '))",
            f"#values .{section} .value"), list(lines))

    def test_takes_values_and_blocks_an_event_that_fails(self):
        self.draw(SAMPLES / "data/auction.gt")
        self.assert_allowed("bid", "unsold")
        self.assert_says("#blocked", "needs high >= reserve, but high = 0, reserve = 1")
        self.fill("bid", "sender", "ur1")  # those keys are no commands here
        self.fill("bid", "amount", "9007199254740993")
        browser.press(ENTER)
        self.assert_values("variables", "reserve: 1", "high: 9007199254740993", 'leader: "ur1"')
        self.assert_texts(".changed dt", "high", "leader")
        self.assert_texts("#chart .roles span", "house", "ur1")
        self.assert_allowed("bid", "sold")
        self.assert_texts("#source mark.locked", "unsold")

        for text, reason in (("5", "needs amount > high, but amount = 5, high = 9007199254740993"),
                             ("x", "amount must be an int"), ("9" * 19, "amount must be an int")):
            self.fill("bid", "amount", text)
            self.take("bid")
            self.assert_texts("#allowed .blocked .reason", reason)
            self.assert_texts("#length", "1 event")
        self.take("sold")
        browser.open(browser.run("return location.href"))
        self.assert_texts("#chart .label", "bid(amount = 9007199254740993)",
                          "sold(amount = 9007199254740993)")
        self.assert_says("#verdict", "has ended")
        self.assert_fits_a_phone()

    def test_a_stuck_run_offers_nothing_until_its_inputs_change(self):
        self.draw(self.TILL, status=1)
        self.assert_texts("#chart .label", "sell(price = 1)", "refund(amount = 1)")
        self.assert_allowed()
        self.assert_texts("#blocked .reason", "needs cash >= 10, but cash = 0")
        self.assert_says("#verdict", "“stuck”. No event is allowed.")
        browser.type("#inputs input", "-1" + ENTER)
        self.assert_says("#inputs .reason", "needs cash >= 0, but cash = -1")
        browser.type("#inputs input", "10" + ENTER)
        self.take("close")
        browser.open(browser.run("return location.href"))
        self.assert_values("variables", "cash: 10")
        browser.click("#faults button")
        self.assert_values("variables", "cash: 0")

    def test_a_fault_that_no_run_reaches_has_no_trace(self):
        self.draw(ROOT / "tests/diagnostics/data/data_conflict.gt", status=1)
        self.assert_texts("#faults button", "Show in source")
        self.assert_trace("")
        self.assert_texts("#blocked .reason", "needs x >= 5, but x = 0")

    def test_a_link_with_bad_values(self):
        self.draw(self.TILL, fragment="#trace=sell:price=4,refund:amount=9", status=1)
        self.assert_says("#notice", "“refund(amount = 9)” needs amount <= cash")
        for values in ("price=%7B%7D", "price=%22", "price="):
            self.open("page.html", f"#trace=sell:{values}")
            self.assert_says("#notice", "matches no message")
        self.open("page.html", "#trace=sell&inputs=cash=-3")
        self.assert_says("#notice", "No run starts with these inputs")
        browser.type("#inputs input", "3" + ENTER)
        self.assert_allowed("sell")

    def test_shows_branches_by_key(self):
        self.draw("key id; message hello; message bye; message ask(id); message answer(id);"
                  "main = hello : each id { (ask : answer)* } . bye;")
        self.assert_texts(".current text", "0")
        self.take("hello")
        self.assert_allowed("bye", "ask")
        self.take("ask", "ask")
        self.fill("ask", "id", "<b>")
        self.take("ask")
        self.assert_texts(".branches dt", 'id = "<b>"', "id = 1", "id = 2")
        self.assert_texts("#canvas .keys", "<b>, 1, 2")
        self.assert_texts(".current text", "1", "1")
        self.assert_says(".taken", "ask")
        self.assert_texts("#source mark.active", "ask", "answer")
        self.assert_texts("#blocked .reason", "waits for the open branches to end")
        self.assert_no_markup()
        self.fill("answer", "id", '"1"')
        self.assert_texts("#allowed .blocked .reason", "is not next in that branch")
        self.fill("answer", "id", "1")
        self.take("answer", "answer", "answer", "bye")
        self.assert_texts(".current text", "2")

    def test_replays_a_counterexample_with_several_keys(self):
        self.draw("key id: int; var open: set<int>; invariant size(open) < 2;"
                  "message ask(id) do open += id; main = each id { ask };", status=1)
        self.assert_says("#verdict", "“invariant”")
        self.assertEqual(len(set(browser.texts(".branches dt"))), 2)
        self.assertRegex(browser.texts(".variables dd")[0], r"^\{-?\d+, -?\d+\}$")

    def test_waiting_fires_timers(self):
        self.draw(SAMPLES / "keys/contract_net.gt")
        self.fill("cfp", "seconds", "90")
        self.take("cfp", "propose")
        self.assert_texts(".timers dt", "due at 1min 30s")
        self.take("wait", "accept")
        self.fill("@wait", "for", "2d")
        self.take("wait")
        self.assert_says("#chart .refused", 'after accept, for worker = "worker1"')
        self.assert_says("#verdict", "A deadline was missed")
        self.assert_texts("#clock", "now = 2d 1min 30s 1ms")

    def test_clicking_through_mqtt(self):
        self.draw(ROOT / "library/mqtt/3.1.1.gt", "--set-size", "1", "--max-effort", "1",
                  "--allow", "undecided,unchecked")
        self.take("connect", "client_publish2", "client_publish1")
        self.assert_says("#blocked", "needs connected, but connected = false")
        self.take("accepted", "broker_puback", "broker_pubrec")
        self.assert_texts("#chart li:nth-last-child(-n+2) .label", "broker_puback(id = 2)",
                          "broker_pubrec(id = 1)")


class ReportTest(PageTest):
    def report(self, spec, log, status=1):
        self.gtc("monitor", self.write("spec.gt", spec), self.write("log.jsonl", log),
                 "--report", "report.html", status=status)
        self.open("report.html")

    def test_marks_the_refused_event(self):
        log = json_lines(*({"label": label, "from": "a", "to": "b", "conversation": key}
                           for key, label in (("good", "msg1"), ("bad", "msg1"), ("bad", "msg1"),
                                              ("bad", "msg2"))))
        self.report(ALTERNATING_BIT.read_text(), log)
        self.assert_says("#summary", "1 violation")
        self.assert_texts("article h3", "bad")
        self.assert_texts(".chart .roles span", "a", "b")
        self.assert_texts(".chart .place", "log.jsonl:2", "log.jsonl:3", "log.jsonl:4")
        self.assert_texts(".refused .place", "log.jsonl:3")
        self.assert_says(".refused .callout", "expected")
        self.assert_texts(".capped")
        self.assert_fits_a_phone()

    def test_a_good_log(self):
        self.report("message a; main = a;", json_lines("a"), status=0)
        self.assertEqual(len(browser.texts("#summary.good")), 1)
        self.assert_texts("article, table")

    def test_a_log_without_a_verdict_is_not_green(self):
        spec = "message a; deadline a within 5s after a; main = a*;"
        self.report(spec, "", status=2)
        self.assert_texts(".good")
        self.report(spec, json_lines(*({"label": "a", "time": time} for time in (9, 1))), status=2)
        self.assert_texts(".good")
        self.assert_says("#disordered", "time runs backwards")

    def test_stays_capped(self):
        log = json_lines(*({"label": label, "conversation": "long"}
                           for label in ["ping", "pong"] * 2000 + ["pong"] * 2000))
        log += json_lines(*({"label": "pong", "conversation": key} for key in range(1049)))
        self.report(PING_PONG, log + "{\n" * 60)
        self.assertEqual(len(browser.texts("article")), 3)
        self.assert_says("#tally .count", "1,050")
        self.assert_says("#malformed .capped", "10 more")
        self.assert_says(".gap", "earlier events not shown")
        self.assert_says(".gap", "later events not shown")
        self.assertLess(len(self.read("report.html")), 200_000)

    def test_opens_on_the_tally_and_finds_any_conversation(self):
        log = json_lines({"label": "other", "conversation": "rare"},
                         *({"label": "pong", "conversation": f"c{key}"} for key in range(300)),
                         {"label": "pong", "conversation": "c0"})
        self.report(PING_PONG, log)
        self.assert_texts("#tally a", "1. unexpected: pong", "2. unknown: other")
        self.assert_says("#tally", "ping seems to be missing (299)")
        self.assert_says("#automaton svg", "✗ 301")
        self.assert_texts(".later .place", "log.jsonl:302")
        self.assert_says("#finder [role=status]", "301 conversations, of which")
        for text in ("c299", "log.jsonl:301"):
            browser.run("const box = document.querySelector('#finder input');"
                        f"box.value = '{text}'; box.dispatchEvent(new Event('input'))")
            self.assert_texts("#finder td:nth-child(-n+2)", "c299", "log.jsonl:301")
        self.assert_fits_a_phone()

    def test_hostile_text_stays_text(self):
        self.report(ALTERNATING_BIT.read_text(), json_lines(*(
            {"label": text, "from": text, "to": "b", "conversation": text} for text in HOSTILE)))
        self.assert_texts("article h3", *HOSTILE)
        self.assert_texts(".roles span:first-child", *HOSTILE)
        self.assertEqual(list(map(unquoted, browser.texts(".refused .label"))), HOSTILE)
        self.assert_no_markup()
        self.assert_fits_a_phone()


class ChartTest(PageTest):
    """Each hostile text is an agent and a label, and must come out as both, letter for letter."""

    def chart(self, name):
        log = json_lines(*({"label": text, "from": text, "to": "b"} for text in HOSTILE))
        self.gtc("monitor", self.write("spec.gt", ROUTED), self.write("log.jsonl", log),
                 "--chart", name)
        return name

    def refusals(self, name):
        """A chart with every kind of arrow and note."""
        log = json_lines("x", {"label": "x", "from": "a"}, {"label": "x", "to": "a"},
                         {"label": "x", "from": "a", "to": ["a", "b"]},
                         {"label": "</script>;%date()", "from": "a", "to": "b"})
        self.gtc("monitor", ALTERNATING_BIT, self.write("log.jsonl", log), "--chart", name,
                 status=1)
        return name

    def assert_shows_hostile_text(self, texts):
        shown = [text.replace("\N{NO-BREAK SPACE}", " ") for text in texts]
        for text in HOSTILE:
            self.assertIn(text.replace("\n", " "), shown)
        self.assertEqual([each for each in map(unquoted, shown) if each in HOSTILE][-len(HOSTILE):],
                         HOSTILE)

    def assert_shows_refusal(self, texts):
        self.assertIn('"</script>;%date()"', texts)
        self.assertIn("unknown: `</script>;%date()` matches no message", texts)

    def test_mermaid(self):
        self.write("mermaid.html", '<!DOCTYPE html><meta charset="utf-8">'
                   f'<script src="{MERMAID.as_uri()}"></script>')
        self.open("mermaid.html")

        def render(name):
            browser.run("document.body.innerHTML = (await mermaid.render('chart', args[0])).svg",
                        self.read(name))
            return browser.texts("svg text")

        self.assert_shows_hostile_text(render(self.chart("hostile.mmd")))
        self.assert_shows_refusal(render(self.refusals("refusals.mmd")))
        self.assert_shows_whole_protocol(render(self.whole_protocol("whole.mmd")))

    def whole_protocol(self, name):
        """A diagram with each kind of frame and note."""
        self.write("whole.gt", r"""roles a, "b-1", w[1]; key id: int; var s: set<int>;
            message ask(id) from a to "b-1" where id not in s and id > 0 do s += id;
            message odd = "</script>; **x** %date()" from w[1] to a; timeout late = 1s after ask;
            main = each id { ask : late? } . (odd{2} | let n: int = 0 in ([n < 1] : odd)) .
              ((no from a to w[1])* + end) catch stop from a to w[1] : main;""")
        self.gtc("export", "whole.gt", "--to", "mermaid" if name.endswith("mmd") else "plantuml",
                 "-o", name)
        return name

    def assert_shows_whole_protocol(self, texts):
        shown = " ".join(" ".join(texts).split())
        for each in ("gtc: var s: set<int>", '"</script>; **x** %date()"', "gtc: each id",
                     "gtc: {2}", "gtc: [n < 1]", "gtc: catch", 'gtc: "b-1"', "w[1]"):
            self.assertIn(each, shown)

    def test_plantuml(self):
        self.run_program("plantuml", "-tsvg", "-charset", "UTF-8", "-nometadata",
                         self.chart("hostile.puml"), self.refusals("refusals.puml"),
                         self.whole_protocol("whole.puml"))

        def texts(name):
            return [each.text or "" for each in
                    ElementTree.fromstring(self.read(name)).iterfind(".//{*}text")]

        self.assert_shows_hostile_text(texts("hostile.svg"))
        self.assert_shows_refusal(texts("refusals.svg"))
        self.assert_shows_whole_protocol(texts("whole.svg"))
