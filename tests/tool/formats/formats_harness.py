"""What the tests of log formats share: random events, and each way in which a file can hold them.

FORMATS_SEED chooses other random cases, and FORMATS_COUNT (default 100) scales their number.
"""
import csv
import datetime
import gzip
import io
import json
import os
import struct
import subprocess
import unittest
from collections import namedtuple
from xml.sax.saxutils import quoteattr

from checkpoint_harness import PATIENCE, CheckpointTest, Run, findings_of
from harness import GTC, RandomTest, json_lines

large = unittest.skipIf(os.environ.get("SKIP_LARGE"), "it is about size")
MEBIBYTE = 1 << 20
ANYTHING = "message any = _; main = any*;\n"
SHOP = """message order(n: int) where n < 90;
message pay = "pay now"(price: float) where price < 90;
message ship(note: string) where note == "fine"; message rate(good: bool) where good;
deadline pay within 20s after order;
main = (order : pay : ship : rate?)*;
"""
NOTES = ["fine"] * 8 + ['a "b" \\ c', "x=1, y=2; <&>", "größe", "{[", "it's\ttabbed"]
FIELDS = ["n", "price", "note", "good"]
EPOCH = 1_772_355_600


def shop_events(choose, count):
    """Events that mostly follow SHOP. No two have the same time, which is in whole seconds."""
    labels = ["order", "pay now", "ship", "rate"]
    steps, events, time = {}, [], EPOCH
    for _ in range(count):
        key = f"k{len(events) // 8 + choose.randrange(4)}"
        step = steps.get(key, 0) if choose.random() < .9 else choose.randrange(4)
        steps[key] = (step + 1) % 4
        time += choose.randint(1, 3)
        value = [choose.randrange(-5, 100), choose.randrange(400) / 4, choose.choice(NOTES),
                 choose.random() < .9][step]
        events.append({"conversation": key, "label": labels[step], "time": time,
                       FIELDS[step]: value})
    return events


def iso(seconds):
    return datetime.datetime.fromtimestamp(seconds, datetime.timezone.utc).isoformat()


def dumps(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def text_of(value):
    return value if isinstance(value, str) else json.dumps(value)


def fields_of(event):
    return {key: value for key, value in event.items()
            if key not in ("conversation", "label", "time")}


def table(header, rows):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([header, *rows])
    return out.getvalue()


def as_csv(events, names=("conversation", "label", "time")):
    return table([*names, *FIELDS],
                 [[each["conversation"], each["label"], iso(each["time"]),
                   *(text_of(each.get(name, "")) for name in FIELDS)] for each in events])


def as_logfmt(events):
    def word(value):
        text = text_of(value)
        return text if text.replace(".", "").isalnum() else dumps(text)
    return "".join(" ".join(f"{key}={word(value)}" for key, value in each.items()) + "\n"
                   for each in events)


def xes_attribute(key, value):
    tag = {bool: "boolean", int: "int", float: "float", str: "string"}[type(value)]
    return f"<{tag} key={quoteattr(key)} value={quoteattr(text_of(value))}/>"


def xes_event(label, *inside):
    return f"<event>{xes_attribute('concept:name', label)}{''.join(inside)}</event>\n"


def xes_trace(name, *inside):
    named = "" if name is None else xes_attribute("concept:name", name)
    return f"<trace>{named}\n{''.join(inside)}</trace>\n"


def xes_log(*inside):
    return f'<?xml version="1.0"?>\n<log xes.version="1.0">\n{"".join(inside)}</log>\n'


def as_xes(events):
    traces = {}
    for each in events:
        traces.setdefault(each["conversation"], []).append(xes_event(
            each["label"], f'<date key="time:timestamp" value="{iso(each["time"])}"/>',
            *(xes_attribute(*pair) for pair in fields_of(each).items())))
    return xes_log(*(xes_trace(key, *inside) for key, inside in traces.items()))


def any_value(value):
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(each) for each in value]}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": key_values(value)}}
    kind = {bool: "bool", int: "int", float: "double", str: "string"}[type(value)]
    return {f"{kind}Value": str(value) if kind == "int" else value}


def key_values(values):
    return [{"key": key, "value": any_value(value)} for key, value in values.items()]


def span(name, start=0, trace="t", attributes=None, **others):
    """`start` is in nanoseconds after EPOCH."""
    return {"traceId": trace, "name": name, "startTimeUnixNano": str(EPOCH * 10**9 + start),
            "attributes": key_values(attributes or {}), **others}


def export(*spans, resource=None):
    attributes = key_values(resource or {"service.name": "shop"})
    return {"resourceSpans": [{"resource": {"attributes": attributes},
                               "scopeSpans": [{"spans": list(spans)}]}]}


def spans_of(events):
    return [span(each["label"], (each["time"] - EPOCH) * 10**9, each["conversation"],
                 fields_of(each)) for each in events]


def lines_of(records):
    return "".join(dumps(each) + "\n" for each in records)


def enclosed(events):
    """Each event in an object of its own, which has its key after it."""
    return [{"events": [{key: value for key, value in each.items() if key != "conversation"}],
             "conversation": each["conversation"]} for each in events]


def maps_into(prefix):
    return [word for name in ("conversation", "label", "time", *FIELDS)
            for word in ("--map", f"{name}={prefix}/{name}")]


Format = namedtuple("Format", "extension render options", defaults=[()])
FORMATS = {
    "lines": Format("jsonl", lines_of),
    "array": Format("json", lambda events: dumps(events, indent=1)),
    "csv": Format("csv", as_csv),
    "xes_csv": Format("csv", lambda events: as_csv(
        events, ("case:concept:name", "concept:name", "time:timestamp"))),
    "logfmt": Format("log", as_logfmt),
    "xes": Format("xes", as_xes),
    "otlp": Format("json", lambda events: dumps(export(*spans_of(events)), indent=1)),
    "otlp_lines": Format("json", lambda events: lines_of(map(export, spans_of(events)))),
    "records": Format("json", lambda events: dumps({"a": {"b": events}}, indent=1),
                      ["--records", "/a/b"]),
    "enclosed": Format("json", lambda events: dumps({"cases": enclosed(events)}, indent=1),
                       ["--records", "/cases/*/events"]),
    "enclosed_lines": Format("jsonl", lambda events: lines_of(enclosed(events)),
                             ["--records", "/events"]),
    "in_string": Format("log", lambda events: lines_of({"log": dumps(e) + "\n"} for e in events),
                        maps_into("/log")),
    "in_column": Format("csv", lambda events: table(["id", "body"],
                                                    [[1, dumps(each)] for each in events]),
                        maps_into("/body")),
    "in_group": Format("log", lambda events: "".join(f"INFO {dumps(e)}\n" for e in events),
                       ["--regex", "^INFO (?P<body>.*)", *maps_into("/body")]),
    "in_logfmt": Format("log", lambda events: as_logfmt({"at": "info", "body": dumps(each)}
                                                        for each in events), maps_into("/body")),
    "strings": Format("jsonl", lambda events: lines_of(
        {key: text_of(value) for key, value in each.items()} for each in events),
        ["--convert", "n", "--convert", "price", "--convert", "good"]),
}

ZSTD_START = b"\x28\xb5\x2f\xfd\x00\x38"  # the magic number, no flags, and a window of 128 KiB
ZSTD_BLOCK = 128 << 10


def zstd_block(data, is_last=False, repeats=None):
    """A raw block, or one that repeats a byte."""
    size, kind = (len(data), 0) if repeats is None else (repeats, 1)
    return struct.pack("<I", size << 3 | kind << 1 | is_last)[:3] + data


def zstd(data, block=100):
    blocks = (zstd_block(data[at:at + block]) for at in range(0, len(data), block))
    return ZSTD_START + b"".join(blocks) + zstd_block(b"", is_last=True)


def gz(data):
    return gzip.compress(data, mtime=0)


def cut_at(data, places):
    places = sorted(places)
    return [data[start:end] for start, end in zip([0, *places], [*places, len(data)])]


def numbered(count):
    """A log whose labels are e0, e1 and so on."""
    return json_lines(*(f"e{i}" for i in range(count))).encode()


def of_kind(findings, *kinds):
    return [each for each in findings if each["kind"] in kinds]


def labels_of(findings):
    return [each["label"] for each in of_kind(findings, "accepted", "violation")]


def without_places(value):
    if isinstance(value, list):
        return [without_places(each) for each in value]
    if isinstance(value, dict):
        return {key: without_places(each) for key, each in value.items()
                if key not in ("file", "line", "notes")}
    return value


class FormatTest(RandomTest, CheckpointTest):
    prefix = "FORMATS"

    def run_on(self, spec, logs, *options, stdin=b"", status=None):
        """Judges a log, or a dictionary of logs by their names."""
        logs = logs if isinstance(logs, dict) else {"log": logs}
        names = [self.write(*each) for each in logs.items()]
        done = subprocess.run(
            [GTC, "monitor", self.write("spec.gt", spec), *names, "--format", "json", *options],
            cwd=self.folder, input=stdin, capture_output=True, timeout=PATIENCE, check=False)
        output, errors = done.stdout.decode(), done.stderr.decode()
        self.assertIn(done.returncode, range(4) if status is None else [status],
                      (errors + output)[:3000])
        return Run(findings_of(output), done.returncode, errors)

    def events(self, logs, *options, spec=ANYTHING, status=0, **others):
        """The conversation and the label of each event."""
        run = self.run_on(spec, logs, "--verdicts", *options, status=status, **others)
        return [(each["conversation"], each["label"])
                for each in of_kind(run.findings, "accepted", "violation")]

    def labels(self, *args, **options):
        return [label for _, label in self.events(*args, **options)]

    def by_file(self, logs, *options, status=2):
        """For each of many logs, which one run reads, its events' labels and its errors."""
        run = self.run_on(ANYTHING, logs, "--verdicts", *options, status=status)
        found = {name: [] for name in logs}
        for each in run.findings[:-1]:
            found[each["file"]].append(each)
        self.assertEqual(run.findings[-1]["kind"], "summary")
        return {name: (labels_of(each), of_kind(each, "malformed")) for name, each in found.items()}

    def assert_fault(self, logs, labels, line, words, *options):
        """Checks that a log has these events, and one error."""
        run = self.run_on(ANYTHING, logs, "--verdicts", *options, status=2)
        errors = of_kind(run.findings, "malformed")
        self.assertEqual((labels_of(run.findings), [each["line"] for each in errors]),
                         (labels, [line]), (errors, run.stderr))
        self.assertIn(words, errors[0]["message"])
