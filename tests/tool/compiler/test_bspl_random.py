"""Random BSPL and Splee protocols: check, export, monitor and simulate against a naive reference.

BSPL_SEED chooses other protocols, and BSPL_COUNT (default 100) scales how many each test takes.
"""
import json

import bspl_reference as naive
from harness import RandomTest, json_lines
from verify_reference import Automaton, shortest_excess

BATCH = 20
FAULTS = {"safe": "unsafe", "live": "not-live"}
ALLOW = ("--allow", "unsafe,not-live")
VERDICTS = [f"safe {safe}, live {live}" for safe in (True, False) for live in (True, False)]


class RandomBspl(RandomTest):
    prefix = "BSPL"

    def spec(self, *protocols):
        return self.write("spec.splee" if protocols[0].splee else "spec.bspl",
                          "".join(map(str, protocols)))

    def objects(self, *args):
        """The lines of JSON that a command prints when it has an answer."""
        done = self.gtc(*args, status=None)
        self.assertIn(done.returncode, (0, 1), (done.stdout + done.stderr)[:4000])
        return [json.loads(line) for line in done.stdout.splitlines()]

    def reports(self, name):
        return self.objects("check", name, "--set-size", "2", "--format", "json")


class Verification(RandomBspl):
    def check_all(self, share, splee):
        protocols = [naive.random_protocol(chooser, splee, f"P{i}")
                     for i, chooser in enumerate(self.choosers(share))]
        for start in range(0, len(protocols), BATCH):
            batch, line = protocols[start:start + BATCH], naive.FIRST_MESSAGE_LINE
            reports = self.reports(self.spec(*batch))
            self.assertEqual([each["protocol"] for each in reports], [each.name for each in batch])
            for protocol, report in zip(batch, reports):
                with self.subTest(f"\n{protocol}"):
                    self.assert_report(protocol, report, line)
                line += str(protocol).count("\n")
        self.assert_mix(*VERDICTS, "dead")

    def assert_report(self, protocol, report, first_line):
        ways, diagnostics = naive.all_ways(protocol), report["diagnostics"]
        for verdict, code in FAULTS.items():
            lengths = set().union(*(way.lengths(code) for way in ways))
            errors = [each for each in diagnostics if each["code"] == code]
            self.assertEqual((report[verdict], not errors), (not lengths, not lengths), diagnostics)
            for error in errors:
                self.assertEqual(len(error["enactment"]), min(lengths), error)
                if not protocol.splee:
                    self.assertTrue(any(ways[0].shows(code, state)
                                        for state in ways[0].replay(error["enactment"])), error)
        dead = set(range(len(protocol.messages))).difference(*(way.sendable() for way in ways))
        self.assertEqual({each["line"] - first_line for each in diagnostics
                          if each["code"] == "dead"}, dead)
        self.seen[f"safe {report['safe']}, live {report['live']}"] += 1
        self.seen["dead"] += bool(dead)

    def test_bspl(self):
        self.check_all(1, splee=False)

    def test_splee(self):
        self.check_all(.4, splee=True)

    def test_reduction_to_bspl(self):
        for chooser in self.choosers(.15):
            protocol = naive.random_protocol(chooser, splee=True)
            with self.subTest(f"\n{protocol}"):
                text = self.gtc("export", self.spec(protocol), "--to", "bspl", "--set-size", "2",
                                *ALLOW).stdout
                reports, ways = self.reports(self.write("out.bspl", text)), naive.all_ways(protocol)
                for verdict, code in FAULTS.items():
                    holds = not any(way.lengths(code) for way in ways)
                    if holds and verdict == "safe" and "BSPL cannot say that" in text:
                        continue
                    self.assertEqual(all(each[verdict] for each in reports), holds, (code, text))
                    self.seen[verdict if holds else code] += 1
        self.assert_mix(*FAULTS, *FAULTS.values())


class Automata(RandomBspl):
    def assert_same(self, expected, *args):
        [export] = self.objects("export", *args, "--to", "json", *ALLOW)
        known = [each["name"] for each in export["symbols"]]
        names = {(label, sender, to): label if label in known else
                 f"{label} from {sender} to {', '.join(to)}"
                 for label, sender, to in expected.letters()}
        self.assertEqual(len(set(names.values())), len(names), known)
        expected = expected.renamed(lambda letter: [names[letter]])
        actual = Automaton(export["initial"], lambda state: {
            known[symbol]: target for source, symbol, target in export["transitions"]
            if source == state}, export["finals"].__contains__)
        self.assertIsNone(shortest_excess(actual, expected), (args, export))
        self.assertIsNone(shortest_excess(expected, actual), (args, export))
        self.seen["can end" if expected.finals else "cannot end"] += 1
        self.seen["several routes"] += any(" from " in each for each in known)

    def test_export(self):
        for chooser in self.choosers(.12):
            protocol = naive.random_protocol(chooser)
            with self.subTest(f"\n{protocol}"):
                enactments = naive.Enactments(protocol)
                role = chooser.choice(protocol.messages).sender
                self.assert_same(enactments.automaton(), self.spec(protocol))
                self.assert_same(enactments.automaton(role), self.spec(protocol), "--role", role)
        self.assert_mix("can end", "cannot end", "several routes")


class Logs(RandomBspl):
    def assert_log(self, monitor, log):
        text = json_lines(*(record for record, _ in log))
        findings = self.objects("monitor", self.spec(monitor.protocol), self.write("log", text),
                                "--verdicts", *("--delivery", "instant") * monitor.instant)
        answers = [each for each in findings if each["kind"] not in ("incomplete", "summary")]
        self.assertEqual(len(answers), len(log), findings)
        for number, (answer, (record, verdict)) in enumerate(zip(answers, log), 1):
            so_far = "".join(text.splitlines(True)[:number])
            # The answer to a doubtful record is `accepted`, with a message.
            self.assertEqual((answer["kind"], "message" in answer),
                             ("violation" if verdict == "refused" else "accepted",
                              verdict in ("refused", "doubtful")), f"{answer}\n{so_far}")
            self.seen[answer.get("rule", verdict)] += 1
            self.seen["no bid"] += verdict != "refused" and record.get("W") == "No bid"
        expected = monitor.missing()
        actual = {conversation: set() for conversation in expected}
        for each in findings:
            if each["kind"] == "incomplete":
                actual.setdefault(each["conversation"], set()).update(each["missing"])
        self.assertEqual(actual, expected, text)
        self.seen.update("incomplete" if names else "complete" for names in expected.values())

    def monitor_all(self, splee, *rules):
        for chooser in self.choosers(.25):
            protocol = naive.random_protocol(chooser, splee, extra=chooser.choice((0, 4)))
            monitor = naive.Monitor(protocol, instant=chooser.random() < .25)
            with self.subTest(f"\n{protocol}", instant=monitor.instant):
                self.assert_log(monitor, naive.random_log(chooser, monitor, 24))
        self.assert_mix("accepted", "resent", "complete", "incomplete", "message", "binding", "in",
                        "out", *rules)

    def test_bspl(self):
        self.monitor_all(False, "nil")

    def test_splee(self):
        self.monitor_all(True, "role", "multicast", "subrole")

    def test_queries(self):
        for chooser in self.choosers(.16):
            kind = chooser.choice(("max", "max", "count", "sum"))
            _, query = naive.QUERIES[kind]
            monitor = naive.Monitor(naive.auction(kind), chooser.random() < .2, query)
            log = naive.random_log(chooser, monitor, 30, naive.auction_record)
            with self.subTest(kind, instant=monitor.instant):
                self.assert_log(monitor, log)
        self.assert_mix("accepted", "doubtful", "query", "no bid")

    def test_simulate(self):
        for seed, chooser in enumerate(self.choosers(.2)):
            protocol, fault = naive.random_protocol(chooser, splee=seed % 2), seed % 4 > 1
            with self.subTest(f"\n{protocol}", seed=seed, fault=fault):
                log = self.objects("simulate", self.spec(protocol), "--random", "4", "--seed",
                                   str(seed), *["--fault"] * fault)
                monitor = naive.Monitor(protocol)
                self.assertEqual([monitor.judge(each) for each in log],
                                 ["refused" if "@fault" in each else "accepted" for each in log],
                                 json_lines(*log))
                self.assertEqual(sum("@fault" in each for each in log), 4 * fault)
                self.seen.update(each.get("@fault", "accepted") for each in log)
        self.assert_mix("accepted", "locked", "unexpected", "condition")
