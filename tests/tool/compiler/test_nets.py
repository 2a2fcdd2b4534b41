"""The PNML front end, against a naive token game and on files as tools write them."""
import functools
import itertools
import json
import os
import random
import unittest
from collections import Counter
from xml.sax.saxutils import escape

from harness import ROOT, ToolTest, json_lines

COUNT = int(os.environ.get("NET_COUNT", "25" if os.environ.get("SANITIZE") else "150"))
LABELS = ["a", "b", "c", None, None, None]
TRACES = [each for size in range(5) for each in itertools.product("abc", repeat=size)]
SILENT = '<toolspecific tool="ProM" version="6.4" activity="$invisible$"/>'
LATIN_1 = '<?xml version="1.0" encoding="ISO-8859-1"?>'
ONE_STEP = """<place id="p"><initialMarking><text>1</text></initialMarking></place><place id="q"/>
  <transition id="t"/><arc source="p" target="t"/><arc source="t" target="q"/>"""


def pnml(body, attributes=""):
    return f'<pnml>\n<net id="n" {attributes}>\n{body}\n</net>\n</pnml>\n'


def wide_net(labels):
    """Each label happens once, in any order, between a silent split and a silent join."""
    parts = ['<place id="in"><initialMarking><text>1</text></initialMarking></place>',
             f'<place id="out"/><transition id="split">{SILENT}</transition>',
             f'<transition id="join">{SILENT}</transition>',
             '<arc source="in" target="split"/><arc source="join" target="out"/>']
    for i, label in enumerate(labels):
        parts += [f'<place id="p{i}"/><place id="q{i}"/><transition id="t{i}" name="{label}"/>',
                  f'<arc source="split" target="p{i}"/><arc source="p{i}" target="t{i}"/>',
                  f'<arc source="t{i}" target="q{i}"/><arc source="q{i}" target="join"/>']
    return pnml("".join(parts))


class Net:
    """A marking is a tuple. A transition is its label or None, what it takes and what it gives."""

    def __init__(self, chooser):
        size = chooser.randint(2, 6)

        def marking(least, most):
            chosen = Counter(chooser.choices(range(size), k=chooser.randint(least, most)))
            return tuple(chosen[place] for place in range(size))

        self.initial = marking(1, 3)
        self.finals = [marking(1, 2) for _ in range(chooser.randint(0, 2))]
        self.transitions = [(chooser.choice(LABELS), marking(1, 2), marking(0, 2))
                            for _ in range(chooser.randint(2, 7))]
        self.collector = None
        self.ends = self.finals or self.ends_at_sink()

    def ends_at_sink(self):
        places = range(len(self.initial))
        taken = {i for i in places if any(takes[i] for _, takes, _ in self.transitions)}
        given = {i for i in places if any(gives[i] for _, _, gives in self.transitions)}
        if len(given - taken) != 1:
            return []
        marked = {i for i in taken if self.initial[i]}
        starts = marked - given or marked
        if sum(self.initial[i] for i in marked) > 1:
            [self.collector] = given - taken
        return [tuple(self.initial[i] * (i not in taken or i in kept) + (i in given - taken)
                      for i in places) for kept in (set(), marked - starts)]

    def __str__(self):
        def text(tag, value):
            return f"<{tag}><text>{value}</text></{tag}>"

        parts = [f'<place id="p{i}">{text("initialMarking", count)}</place>'
                 for i, count in enumerate(self.initial)]
        for i, (label, takes, gives) in enumerate(self.transitions):
            name = text("name", label) if label else SILENT
            parts.append(f'<transition id="t{i}">{name}</transition>')
            for counts, ends in ((takes, 'source="p{0}" target="t{1}"'),
                                 (gives, 'source="t{1}" target="p{0}"')):
                parts += [f'<arc {ends.format(place, i)}>{text("inscription", count)}</arc>'
                          for place, count in enumerate(counts) if count]
        finals = "".join("<marking>" + "".join(f'<place idref="p{i}"><text>{count}</text></place>'
                                               for i, count in enumerate(each)) + "</marking>"
                         for each in self.finals)
        return pnml("\n".join(parts) + f"<finalmarkings>{finals}</finalmarkings>")

    def moves(self, marking):
        return [(label, tuple(m - t + g for m, t, g in zip(marking, takes, gives)))
                for label, takes, gives in self.transitions
                if all(m >= t for m, t in zip(marking, takes))]

    def closure(self, markings, is_followed):
        """None if there seems to be no end to it."""
        found, pending = set(markings), list(markings)
        while pending:
            for label, target in self.moves(pending.pop()):
                if is_followed(label) and target not in found:
                    found.add(target)
                    pending.append(target)
            if len(found) > 2000:
                return None
        return found

    def after(self, trace):
        markings = self.closure([self.initial], lambda label: label is None)
        for event in trace:
            targets = [target for each in markings for label, target in self.moves(each)
                       if label == event]
            markings = self.closure(targets, lambda label: label is None)
        return markings

    def is_final(self, marking):
        if not self.ends:
            return not self.moves(marking)
        return any(all(has >= wanted if i == self.collector else has == wanted
                       for i, (has, wanted) in enumerate(zip(marking, end))) for end in self.ends)


class Nets(ToolTest):
    def report(self, text, *args, status=0):
        done = self.gtc("check", self.write("n.pnml", text), "--format", "json", *args,
                        status=status)
        return json.loads(done.stdout)

    def error(self, text, *args, status=1):
        return self.report(text, *args, status=status)["diagnostics"][0]

    def test_random_nets_have_the_traces_of_the_token_game(self):
        seen = Counter()
        for seed in range(COUNT):
            net = Net(random.Random(seed))
            with self.subTest(str(net)):
                done = self.gtc("export", self.write("n.pnml", str(net)), "--allow", "deadlock",
                                status=None)
                is_bounded = net.closure([net.initial], lambda label: True) is not None
                seen[is_bounded] += 1
                self.assertEqual("error[unbounded]" not in done.stderr, is_bounded)
                if not is_bounded:
                    continue
                export = json.loads(done.stdout)
                edges = {(source, export["symbols"][symbol]["name"]): target
                         for source, symbol, target in export["transitions"]}
                for trace in TRACES:
                    state = 0
                    for event in trace:
                        state = edges.get((state, event))
                    markings = net.after(trace)
                    self.assertEqual((state is not None, state in export["finals"]),
                                     (bool(markings), any(map(net.is_final, markings))), trace)
        self.assertTrue(seen[True] and seen[False])

    def test_the_monitor_plays_the_token_game(self):
        log = json_lines(*({"conversation": "".join(trace), "label": event}
                           for trace in TRACES for event in trace))
        monitored = 0
        for seed in range(COUNT):
            net = Net(random.Random(seed))
            with self.subTest(str(net)):
                done = self.gtc("monitor", self.write("n.pnml", str(net)), "--format", "json",
                                "--verdicts", stdin=log, status=None)
                is_bounded = net.closure([net.initial], lambda label: True) is not None
                self.assertEqual("error[unbounded]" not in done.stderr, is_bounded)
                if is_bounded:
                    self.assert_findings_fit(net, map(json.loads, done.stdout.splitlines()))
                    monitored += 1
        self.assertGreater(monitored, COUNT / 2)

    def assert_findings_fit(self, net, findings):
        """The log has a conversation for each of TRACES, whose key spells it."""
        after = functools.cache(net.after)
        accepted, incomplete, events = {}, set(), 0
        for each in findings:
            if each["kind"] == "incomplete":
                incomplete.add(each["conversation"])
            elif each["kind"] != "summary":
                before = accepted.setdefault(each["conversation"], "")
                allowed = [event for event in "abc" if after(before + event)]
                self.assertEqual(each["kind"],
                                 "accepted" if each["label"] in allowed else "violation", each)
                if each["kind"] == "accepted":
                    accepted[each["conversation"]] += each["label"]
                else:
                    self.assertEqual(sorted(each["expected"]), allowed, each)
                events += 1
        self.assertEqual(events, sum(map(len, TRACES)))
        self.assertEqual(incomplete, {key for key, trace in accepted.items()
                                      if not any(map(net.is_final, after(trace)))})

    def test_a_net_with_too_many_markings_for_an_automaton(self):
        net = self.write("n.pnml", wide_net([f"t{i}" for i in range(40)]))
        small = "--max-states", "1000"
        self.gtc("check", net, *small, status=3)
        log = self.gtc("simulate", net, *small, "--random", "5").stdout
        self.assertEqual(len(log.splitlines()), 5 * 40)
        done = self.gtc("monitor", net, *small, "--require-end", "--coverage", "--report", "r.html",
                        stdin=log)
        self.assertIn("40 of 40 messages", done.stdout)
        self.assertIn("warning[unchecked]", done.stderr)
        self.gtc("monitor", net, *small, stdin=json_lines("t1", "t7", "t1"), status=1)
        for part, status in ((json_lines("t1", "t7"), 0), (json_lines("t7"), 1)):
            self.gtc("monitor", net, *small, "--checkpoint", "c.ckpt", stdin=part, status=status)

    def test_too_many_markings_at_once_are_undecided(self):
        net = self.write("n.pnml", wide_net(["t"] * 14))
        done = self.gtc("monitor", net, "--max-states", "500", "--format", "json", "--verdicts",
                        stdin=json_lines(*"tttt"), status=3)
        self.assertEqual([json.loads(line)["kind"] for line in done.stdout.splitlines()][:4],
                         ["accepted", "accepted", "accepted", "undecided"])

    def test_a_start_anywhere_takes_the_automaton_if_the_markings_are_too_many(self):
        skips = "".join(f'<transition id="u{i}">{SILENT}</transition><arc source="p{i}" '
                        f'target="u{i}"/><arc source="u{i}" target="q{i}"/>' for i in range(7))
        net = self.write("n.pnml", wide_net(["t"] * 7).replace("</net>", skips + "</net>"))
        for count, status in ((7, 0), (8, 1)):
            done = self.gtc("monitor", net, "--start", "anywhere", "--max-states", "129", "--trace",
                            stdin=json_lines(*"t" * count), status=status)
            self.assertIn("type: t : ... + end", done.stdout)

    def test_an_id_whose_markings_are_as_good_as_the_first_is_not_open(self):
        loop = ONE_STEP + """<place id="r"/><transition id="end"/>
          <transition id="back" invisible="true"/><arc source="q" target="back"/>
          <arc source="back" target="p"/><arc source="p" target="end"/>
          <arc source="end" target="r"/>"""
        second_marking = """<transition id="again" name="t"/><arc source="p" target="again"/>
          <arc source="again" target="p"/>"""
        for body in (loop, loop + second_marking):
            done = self.gtc("monitor", self.write("n.pnml", pnml(body)), "--each", "id",
                            "--reuse-keys", "--format", "json",
                            stdin=json_lines({"label": "t", "id": 1}))
            self.assertEqual([each for line in done.stdout.splitlines()
                              for each in json.loads(line).get("open", [])], [])

    def test_ids_in_different_loops_share_no_run(self):
        steps = ("xss", "yss", "asp", "xpp", "bsq", "yqq")  # a label, and two places
        body = ('<place id="s"><initialMarking><text>1</text></initialMarking></place>'
                '<place id="p"/><place id="q"/>')
        for i, (label, source, target) in enumerate(steps):
            body += (f'<transition id="t{i}" name="{label}"/><arc source="{source}" target="t{i}"/>'
                     f'<arc source="t{i}" target="{target}"/>')
        finals = "".join(f'<marking><place idref="{each}"><text>1</text></place></marking>'
                         for each in "spq")
        net = self.write("n.pnml", pnml(f"{body}<finalmarkings>{finals}</finalmarkings>"))
        log = json_lines({"label": "a", "id": 1}, {"label": "b", "id": 2}, {"label": "x"})
        done = self.gtc("monitor", net, "--each", "id", "--reuse-keys", stdin=log, status=1)
        self.assertIn("for id `2`, x cannot come after b", done.stdout)

    def test_traces_show_markings(self):
        net = self.write("n.pnml", pnml(ONE_STEP.replace(">1<", ">3<")))
        done = self.gtc("monitor", net, "--trace", stdin=json_lines("t"))
        self.assertIn("  marking: {p ×2, q}\n", done.stdout)
        self.assertIn("  marking: {p ×3}\n", self.gtc("simulate", net, stdin="").stdout)

    def test_a_mined_model_checks_a_table(self):
        folder = ROOT / "samples/petri"
        done = self.gtc("monitor", folder / "orders.pnml", folder / "orders.csv",
                        "--format", "json", "--map", "label=concept:name",
                        "--map", "conversation=case:concept:name", status=1)
        violation, summary = map(json.loads, done.stdout.splitlines())
        self.assertEqual((violation["line"], violation["expected"], summary["incomplete"]),
                         (7, ["send invoice"], 0))

    def test_every_command_takes_a_net(self):
        net = self.write("n.pnml", pnml(ONE_STEP))
        self.gtc("compare", net, self.write("n.gt", "message t; main = t;"))
        self.assertNotIn("note", self.gtc("compare", net, net).stdout)
        self.gtc("compare", self.write("m.gt", "message t; main = t?;"), net, status=1)
        self.assertEqual(self.gtc("simulate", net, "--random", "1").stdout.count('"t"'), 1)
        self.gtc("monitor", net, "--coverage", "--start", "anywhere", stdin=json_lines("t"))
        for args in (("compile", net), ("draw", net), ("draw", net, "--to", "html")):
            self.assertTrue(self.gtc(*args).stdout)
        for args in (("compile", net, "--engine", "lazy"), ("draw", net, "--raw"), ("project", net),
                     ("contract", net), ("doc", net)):
            self.assertIn("error[unsupported]", self.gtc(*args, status=2).stderr)

    def test_as_tools_write_it(self):
        label = 'é "</script>" & \\'
        body = f"""<page id="a">
          <place id="p"><initialMarking><value>Default,2</value></initialMarking></place>
          <page id="b"><referencePlace id="r" ref="s"/><referencePlace id="s" ref="p"/>
          <transition id="t"><name><text> {escape(label)} </text></name></transition></page></page>
          <transition id="u" invisible="true"/><place id="q"/>
          <place id="end"><finalMarking><text>1</text></finalMarking></place>
          <arc source="r" target="t"/>
          <arc source="p" target="t"><arctype><text>normal</text></arctype></arc>
          <arc source="t" target="q"/><arc source="q" target="u"/><arc source="u" target="end"/>"""
        for saved in (pnml(body).encode(), ("\ufeff" + pnml(body)).replace("\n", "\r\n").encode(),
                      (LATIN_1 + pnml(body)).encode("latin-1")):
            self.gtc("monitor", self.write("n.PNML", saved), "--require-end",
                     stdin=json_lines(label))
        self.assertIn("UTF-8", self.error(pnml(body).encode("utf-16"))["message"])

    def test_faults_have_places(self):
        arc = "<arc source='p' target='t'>{}</arc>".format
        for body, code, words in (
                ("<place id='x'></plaice>", "syntax", "malformed"),
                ("<arc source='p' target='gone'/>", "undefined", "gone"),
                ("<arc source='p' target='q'/>", "invalid", "two places"),
                ("<transition id='p'/>", "duplicate", "twice"),
                ("<place/>", "invalid", "no `id`"),
                (arc("<inscription><text>0</text></inscription>"), "invalid", "from 1"),
                ("<referencePlace id='r' ref='r'/><arc source='r'/>", "undefined", "`ref`"),
                ("<finalmarkings><marking><place idref='z'/></marking></finalmarkings>",
                 "undefined", "`z`"),
                (arc("<arctype><text>inhibitor</text></arctype>"), "unsupported", "inhibitor"),
                (arc("<hlinscription>x</hlinscription>"), "unsupported", "high-level"),
                ("<page><net id='sub'/></page>", "unsupported", "subprocess"),
                ("<transition id='g' guard='x &gt; 1'/>", "unsupported", "data net")):
            with self.subTest(body):
                text = LATIN_1 + "<!--ééé-->" + pnml(ONE_STEP + "\n" + body)
                error = self.error(text.encode("latin-1"), status=2 if code == "unsupported" else 1)
                self.assertEqual((error["code"], error["line"]), (code, 5))
                self.assertIn(words, error["message"])
        typed = pnml(ONE_STEP, 'type="http://www.pnml.org/version-2009/grammar/symmetricnet"')
        self.assertEqual(self.report(typed)["states"], 2)
        whole = pnml(ONE_STEP)
        names = [self.write(f"{size}.pnml", whole[:size]) for size in range(0, len(whole) - 1, 5)]
        for line in self.gtc("check", *names, "--format", "json", status=1).stdout.splitlines():
            self.assertIsNotNone(json.loads(line)["diagnostics"][0]["line"])

    def test_what_is_not_understood_is_refused(self):
        arc = "<arc source='p' target='t'>{}</arc>".format
        tool = "<toolspecific tool='T' version='1'>{}</toolspecific>".format
        place = "<place id='x'>{}</place>".format
        transition = "<transition id='x'>{}</transition>".format
        for body, words in (
                (arc("<type><text>inhibitor</text></type>"), "`inhibitor`"),
                (arc("<type>read</type>"), "`read`"), (arc("<type value='reset'/>"), "`reset`"),
                (arc("<type type='inhibitor'/>"), "`inhibitor`"),
                (arc("<type><name>inhibitor</name></type>"), "`inhibitor`"),
                (arc("<arctype value='normal'><a><b kind='reset'/></a></arctype>"), "`reset`"),
                (arc("<inhibitor/>"), "inhibitor"), (arc("<equation/>"), "`equation`"),
                (arc(tool("<a><arcType value='test'/></a>")), "`test`"),
                (arc(tool("<property key='inhibitor'>true</property>")), "inhibitor"),
                (arc("<inscription><value>Default,1,Red,2</value></inscription>"), "coloured"),
                (arc("<inscription><text>1</text></inscription>" * 2), "second"),
                ("<arc source='p' target='t' type='tapnInhibitor'/>", "tapnInhibitor"),
                ("<arc source='p' target='t' weight='2'/>", "weight"),
                ("<arc source='p' target='t' inscription='[2,5]'/>", "inscription"),
                ("<arc source='p' target='t' kind='reset'/>", "`kind`"),
                *((f"<page><{kind}Arc source='p' target='t'/></page>", f"`{kind}Arc`")
                  for kind in ("input", "output", "inhibitor", "transport")),
                (place("<capacity><value>3</value></capacity>"), "capacity"),
                (place(tool("<capacity>3</capacity>")), "capacity"),
                (place("<hlinitialMarking>1`a</hlinitialMarking>"), "high-level"),
                ("<place id='x' capacity='1'/>", "capacity"),
                ("<place id='x' initialMarking='1'/>", "tokens"),
                ("<place id='x' invariant='&lt;= 5'/>", "timed"),
                (transition("<priority><value>2</value></priority>"), "priorities"),
                (transition("<timed><value>true</value></timed>"), "priorities"),
                (transition(tool("<property key='priority'>1</property>")), "priorities"),
                (transition("<delay/>"), "`delay`"),
                (transition("<guard>n &gt; 1</guard>"), "data net"),
                ("<transition id='x' urgent='true'/>", "timed"),
                ("<finalmarkings><marking><any/></marking></finalmarkings>", "`any`"),
                ("</net><shared-place name='p'/><net id='m'>", "`shared-place`")):
            with self.subTest(body):
                error = self.error(pnml(ONE_STEP + "\n" + body), "--protocol", "n", status=2)
                self.assertEqual((error["code"], error["line"]), ("unsupported", 5))
                self.assertIn(words, error["message"])

    def test_what_changes_no_trace_is_passed_over(self):
        body = """<token id="Default"/><labels x="1"><text>note</text></labels><variables/>
          <toolspecific tool="nupn"><size places="2"/></toolspecific>
          <place id="p" positionX="1" nameOffsetY="2" invariant="&lt; inf"><graphics/>
            <initialMarking><value>Default,1</value></initialMarking>
            <capacity><value>0</value></capacity></place><place id="q"/><place id="r"/>
          <transition id="1" name="a" guard="true"><priority><value>1</value></priority>
            <rate><value>2.0</value></rate><timed><value>false</value></timed>
            <writeVariable>n</writeVariable></transition>
          <transition id="b"><toolspecific tool="WoPeD"><time>20</time></toolspecific>
            <toolspecific tool="StochasticPetriNet"><property key="priority">0</property>
            <property key="distributionType">UNIFORM</property></toolspecific></transition>
          <arc source="p" target="1" weight="1"><type value="normal"/><arcpath x="1"/>
            <tagged><value>false</value></tagged></arc><arc source="1" target="q" type="normal"/>
          <arc source="q" target="b"/><arc source="b" target="r"/>"""
        self.gtc("compare", self.write("n.pnml", pnml(body)),
                 self.write("n.gt", "message a; message b; main = a : b;"))

    def test_a_net_with_one_sink_ends_there(self):
        def net(marked, *transitions):
            places = {place for _, takes, gives in transitions for place in takes + gives}
            return pnml("".join(
                [f'<place id="{each}"><initialMarking><text>{marked.count(each)}</text>'
                 '</initialMarking></place>' for each in sorted(places)] +
                [f'<transition id="{name}"/>' for name, _, _ in transitions] +
                [f'<arc source="{each}" target="{name}"/>'
                 for name, takes, _ in transitions for each in takes] +
                [f'<arc source="{name}" target="{each}"/>'
                 for name, _, gives in transitions for each in gives]))
        error = self.error(net("s", ("pay", "s", "a"), ("pack", "s", "b"), ("ship", "ab", "e")))
        self.assertEqual((error["code"], error["trace"]), ("deadlock", ["pay"]))
        self.assertIn("`e`", error["note"])
        twice = net("s", ("split", "s", "ab"), ("left", "a", "e"), ("right", "b", "e"))
        self.assertEqual(self.error(twice)["code"], "deadlock")
        self.report(net("ssr", ("take", "sr", "a"), ("give", "a", "er")))
        self.report(net("ij", ("a", "i", "o"), ("b", "j", "o")))
        self.report(net("iijj", ("a", "ij", "o")))
        self.assertEqual(self.error(net("iij", ("a", "ij", "o")))["code"], "deadlock")
        self.report(net("s", ("yes", "s", "y"), ("no", "s", "n")))

    def test_verdicts(self):
        error = self.error((ROOT / "samples/petri/queue.pnml").read_text())
        self.assertEqual((error["code"], error["line"], error["trace"], error["cycle"]),
                         ("unbounded", 5, ["open", "submit"], ["submit"]))
        stuck = pnml(ONE_STEP + "<finalmarkings><marking><place idref='p'><text>1</text></place>"
                                "</marking></finalmarkings>")
        error = self.error(stuck, "--witness", "w.jsonl")
        self.assertEqual((error["code"], error["trace"]), ("deadlock", ["t"]))
        self.gtc("monitor", "n.pnml", "w.jsonl", "--require-end", status=1)
        idle = pnml(ONE_STEP + "<transition id='u'/><arc source='p' target='u'/>"
                               "<arc source='q' target='u'/>")
        self.assertEqual([each["code"] for each in self.report(idle)["diagnostics"]], ["dead"])

    @unittest.skipIf(os.environ.get("SANITIZE"), "it is about size")
    def test_deep_and_large_nets(self):
        parts = ['<place id="in"><initialMarking><text>1</text></initialMarking></place>',
                 f'<place id="out"/><transition id="split">{SILENT}</transition>',
                 f'<transition id="join">{SILENT}</transition>',
                 '<arc source="in" target="split"/><arc source="join" target="out"/>']
        for i in range(12):  # parallel activities, each optional and repeatable
            parts += [f'<place id="{place}{i}"/>' for place in "pqrs"]
            parts.append(f'<arc source="split" target="p{i}"/><arc source="s{i}" target="join"/>')
            for source, target in ("ps", "pq", "qr", "rq", "rs"):
                name = f"{source}{target}{i}"
                parts += [f'<transition id="{name}">{"" if source == "q" else SILENT}</transition>',
                          f'<arc source="{source}{i}" target="{name}"/>',
                          f'<arc source="{name}" target="{target}{i}"/>']
        mined = self.report(pnml("".join(parts)))
        self.assertEqual((mined["states"], mined["transitions"]), (1, 12))
        depth = 100_000
        nested = pnml("<page>" * depth + ONE_STEP + "</page>" * depth)
        self.assertEqual(self.report(nested)["states"], 2)
        counter = pnml(ONE_STEP.replace(">1<", f">{depth}<"))
        self.assertEqual(self.report(counter)["states"], depth + 1)
        self.report(counter, "--max-states", "100", status=3)
