"""The explorer's own monitor, run by Node.js, against `gtc monitor`.

PAGE_SEED chooses other specs, and PAGE_COUNT (default 100) scales how many each test takes.
"""
import json
import random
import re
from pathlib import Path

import data_specs
import keys_specs
from harness import ROOT, RandomTest, json_lines

DRIVER = Path(__file__).with_name("page_driver.mjs")
LENIENT = ("--max-effort", "1", "--allow", "deadlock,stuck,undecided,unchecked,dead")
VERDICTS = ("accepted", "unknown", "overflow", "undecided")

# The random specs have only small ints. These have what is left, with values at the edges.
INTS = (0, 1, -1, 7, -7, 3.0, 2 ** 53 + 1, 2 ** 62, 2 ** 63 - 1, -2 ** 63, 2.5)
FLOATS = (0, 0.1, 0.2, 0.30000000000000004, -2.5, 3, 1e308, 2 ** 63, 2 ** 53 + 1)
STRINGS = ("", "a", "fs.x", "\uff5e", "\U0001f600", '"', 5)
EDGES = {
    """var x: int = 9007199254740993; var s: set<int>;
    message add(n: int) do x = x + n; message times(n: int) do x = n * 3;
    message split(n: int) do x = n / -2 + n % 4; message flip(n: int) do x = -n;
    message bits(n: int) where n & 0x6 != 0 or x == 9007199254740993 do s += n;
    message some(n: int) where any e in s { e * 2 > n }; message big(n = 9007199254740993);
    message tally(n: int) do x = count e in s { e + n > 0 };
    main = (add + times + split + flip + bits + some + big + tally)*;""": {"n": INTS},
    """var f: float = 0.1; var last: float = 0.0; var seen: set<float>;
    message add(v: float) where f + v != 0.3 and f + v < 1000.0 and v > -9.0 do f = f + v;
    message twice(v: float) where v * 2.0 > f; message note(v: float) where v not in seen and v < 9
      do seen += v;
    message soon where now - last <= 100ms do last = now; message mark do last = now;
    message slow(v: float); message done; deadline done within v * 1s after slow;
    main = (add + twice + note + soon + mark + slow + done)*;""": {"v": FLOATS},
    """var names: set<string>; var order: list<string>; var ages: map<string, int>;
    message add(name: string) where not starts_with(name, "fs.") and size(order) < 5
      do names += name;
    message line do order = names; message serve(name: string) where name == first(order)
      do pop_first(order);
    message age(name: string, years?: int) do ages[name] = years;
    message ask(name: string, years?: int) where not has(years) or ages[name] == years;
    message team(who: set<string>) where who == names;
    message queue(who: list<string>) where size(who) < 3 do order = who;
    message call where receivers == names or receiver == sender;
    main = (add + line + serve + age + ask + team + queue + call)*;""": {
        "name": STRINGS, "years": (None, None, 1, 2, "x"), "from": (None, "a"),
        "who": ([], ["a"], ["a", "a"], ["\U0001f600", "\uff5e"], [1]),
        "to": (None, "a", ["a", "a"], ["\uff5e", "a"])}}


class PageValues(RandomTest):
    prefix = "PAGE"

    def draw(self, number, spec, *options):
        """The job for a page, or None if the spec's states are not all on it."""
        name, page = self.write(f"{number}.gt", str(spec)), f"{number}.html"
        done = self.gtc("draw", name, "-o", page, "--format", "json", *options, status=None)
        self.assertIn(done.returncode, (0, 1, 3), (str(spec), done.stdout, done.stderr))
        text = self.read(page)
        if '"variable_count"' not in text or "the page goes on from only" in text:
            return None
        return {"spec": name, "page": page, "diagnostics": json.loads(done.stdout)["diagnostics"]}

    def run_pages(self, jobs):
        done = self.run_program("node", DRIVER, self.write("jobs", json_lines(*jobs)))
        return zip(jobs, map(json.loads, done.stdout.splitlines()), strict=True)

    def findings(self, job, records):
        done = self.gtc("monitor", job["spec"], self.write("log", json_lines(*records)), "--trace",
                        "--verdicts", "--time-format", "ms", "--order", "given", status=None)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def with_conversations(self, job, conversations):
        """Every conversation gets a key and times, and there are some walks by clicking."""
        chooser = random.Random(job["spec"])
        logs = [[{"conversation": str(key), "time": 0} | record for record in records]
                for key, records in enumerate(conversations) if records]
        return job | {"conversations": logs, "end": max(log[-1]["time"] for log in logs),
                      "walks": [[chooser.randrange(1000) for _ in range(12)] for _ in range(3)]}

    def assert_state(self, own, theirs):
        if not own or len(theirs) != 1:
            return
        for text in own["values"]:
            self.assertRegex(theirs[0].get("values", ""), rf"(^|, ){re.escape(text)}(,|$)")
        # The monitor names only a few of the branches.
        for branch in theirs[0].get("branches", []):
            self.assertIn(", ".join(f"{name} = {json.dumps(value)}"
                                    for name, value in branch["keys"].items()), own["branches"])
        self.seen["values"] += len(own["values"])
        self.seen["branches"] += len(own["branches"]) > 1

    def assert_conversation(self, records, own, findings):
        verdicts = [each for each in findings if each["kind"] != "incomplete" and
                    each.get("reason") != "deadline" and each["kind"] != "timeout"]
        for record, step, finding in zip(records, own["steps"], verdicts, strict=True):
            verdict = finding.get("reason", finding["kind"])
            if "undecided" in (verdict, step["verdict"]):
                return
            self.assertEqual(step["verdict"], verdict if verdict in VERDICTS else "refused",
                             (record, finding))
            self.seen[step["verdict"]] += 1
            if verdict == "accepted":
                self.seen["offered" if step["is_offered"] else "not offered"] += 1
                self.assert_state(step["state"], finding["states"])
        self.assertEqual(own["missed"], sum(each.get("reason") == "deadline" for each in findings))
        self.seen["deadline"] += own["missed"]
        if any(step["verdict"] == "accepted" for step in own["steps"]):
            self.assertEqual(own["can_end"], all(each["kind"] != "incomplete" for each in findings))

    def assert_walks(self, job, walks):
        """The monitor accepts whatever the page offers, and a link leads to the same values."""
        records = [json.loads(record) | {"conversation": str(key)}
                   for key, walk in enumerate(walks) for record in walk["records"]]
        records.sort(key=lambda record: record["time"])
        findings = self.findings(job, records) if records else []
        self.assertEqual(sum(each["kind"] == "accepted" for each in findings), len(records),
                         (records, [each for each in findings if each["kind"] != "accepted"]))
        self.seen["clicked"] += len(records)
        for walk in walks:
            self.assertEqual(walk["linked_state"], walk["state"])

    def assert_agree(self, jobs):
        for job, result in self.run_pages(jobs):
            with self.subTest("\n" + self.read(job["spec"])):
                log = sorted(sum(job["conversations"], []), key=lambda record: record["time"])
                findings = self.findings(job, log)
                for records, own in zip(job["conversations"], result["conversations"]):
                    key = records[0]["conversation"]
                    with self.subTest(json_lines(*records)):
                        self.assert_conversation(records, own, [
                            each for each in findings if each.get("conversation") == key])
                self.assert_walks(job, result["walks"])
        # The search for values may miss some, but a reader should seldom have to type.
        self.assertLessEqual(self.seen["not offered"], self.seen["offered"] / 50, self.seen)

    def test_specs_with_data(self):
        jobs = []
        for number, seed in enumerate(self.seeds("data", .16)):
            spec, chooser = data_specs.random_spec(seed, has_invariants=False), random.Random(seed)
            if not spec.starts() or not (job := self.draw(number, spec, *LENIENT[2:])):
                continue
            conversations = []
            for _ in range(10):
                start, steps = data_specs.conversation(spec, chooser)
                conversations.append([event.record() for event, _, _ in steps])
                conversations[-1][0] |= {name: spec.scope(start.values)[name]
                                         for name in spec.inputs}
            jobs.append(self.with_conversations(job, conversations))
        self.assert_agree(jobs)
        self.assert_mix("accepted", "refused", "unknown", "values", "clicked")

    def test_specs_with_keys_and_timers(self):
        jobs = []
        for number, seed in enumerate(self.seeds("keys", .16)):
            spec = keys_specs.random_spec(seed, number % 2 == 1, number % 4 > 1, is_small=True)
            chooser = random.Random(seed)
            if job := self.draw(number, spec, *LENIENT, "--set-size", "1"):
                jobs.append(self.with_conversations(job, [
                    [step.event | {"time": step.time}
                     for step in keys_specs.conversation(spec, chooser)[0]] for _ in range(8)]))
        self.assert_agree(jobs)
        self.assert_mix("accepted", "refused", "deadline", "values", "branches", "clicked")

    def test_values_at_the_edges(self):
        chooser, jobs = random.Random(self.seed), []
        for number, (spec, choices) in enumerate(EDGES.items()):
            labels = re.findall(r"message (\w+)", spec)
            conversations = [[
                {name: value for name, values in choices.items()
                 if (value := chooser.choice(values)) is not None} |
                {"label": chooser.choice(labels), "time": 1_700_000_012_345 + 100 * step}
                for step in range(12)] for _ in range(self.count // 4)]
            job = self.draw(number, spec, *LENIENT, "--set-size", "1")
            jobs.append(self.with_conversations(job, conversations))
        self.assert_agree(jobs)
        self.assert_mix("accepted", "refused", "unknown", "overflow", "deadline")

    def test_counterexamples_are_replayed(self):
        jobs = []
        for number, seed in enumerate(self.seeds("faults", .16)):
            if number % 2 == 0:
                jobs.append(self.draw(number, data_specs.random_spec(seed)))
            else:
                spec = keys_specs.random_spec(seed, number % 4 == 1, number % 3 == 0, is_small=True)
                jobs.append(self.draw(number, spec, "--max-effort", "2"))
        for job, result in self.run_pages(list(filter(None, jobs))):
            errors = [each for each in job["diagnostics"] if each["severity"] == "error"]
            for error, fault in zip(errors, result["faults"]):
                with self.subTest("\n" + self.read(job["spec"])):
                    self.assertGreaterEqual(fault.get("length", -1), len(error["trace"]), fault)
                    if error["code"] in ("stuck", "deadlock"):
                        self.assertFalse(fault["can_end"])
                        # If the fault is in one branch, the others may go on.
                        if "the branch for" not in error["message"]:
                            self.assertEqual(fault["allowed"], [])
                    self.seen[error["code"]] += 1
        self.assert_mix("stuck", "nondeterministic")

    def test_clicking_reaches_every_message_of_the_samples(self):
        chooser = random.Random(1)
        specs = [*sorted(ROOT.glob("samples/keys/*.gt")), *sorted(ROOT.glob("samples/data/*.gt"))]
        walks = [[chooser.randrange(1000) for _ in range(14)] for _ in range(60)]
        jobs = [self.draw(number, spec.read_text(), *LENIENT) | {"walks": walks}
                for number, spec in enumerate(specs)]
        for job, result in self.run_pages(jobs):
            text = self.read(job["spec"])
            with self.subTest(re.search(r"protocol \w+", text)[0]):
                self.assert_walks(job, result["walks"])
                clicked = {name.split()[0] for walk in result["walks"] for name in walk["names"]}
                self.assertLessEqual(set(re.findall(r"^message (\w+)", text, re.M)), clicked)
