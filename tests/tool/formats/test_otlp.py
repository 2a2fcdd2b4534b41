"""OpenTelemetry's exports of spans."""
import json
import re

from formats_harness import ANYTHING, EPOCH, FormatTest, dumps, export, lines_of, of_kind, span


def snake_case(text):
    return re.sub(r'"\w+":', lambda key: re.sub("[A-Z]", r"_\g<0>", key[0]).lower(), text)


class Spans(FormatTest):
    def assert_follows(self, spec, *spans, **options):
        text = dumps(export(*spans, **options))
        for log in (text, snake_case(text)):
            self.run_on(spec, log, "--require-end", status=0)

    def test_forms(self):
        one = export(span("b", 2000), span("a", 1000))
        text = dumps(one)
        logs = [text, dumps(one, indent=2), snake_case(text), dumps([one]), "\ufeff" + text,
                text.replace("scopeSpans", "instrumentationLibrarySpans"),
                re.sub(r'"(\d{19})"', r"\1", text), dumps(one, sort_keys=True),
                lines_of([{"resourceLogs": []}, one, {"resourceMetrics": [{}]}, {}])]
        logs = {f"{i}.json": each for i, each in enumerate(logs)}
        self.assertEqual(self.by_file(logs, status=0), dict.fromkeys(logs, (["a", "b"], [])))

    def test_the_service_is_the_sender_wherever_its_resource_is(self):
        late = export(span("b", 1), resource={"service.name": "bank"})["resourceSpans"][0]
        groups = [*export(span("a", 0))["resourceSpans"], dict(reversed(late.items())),
                  {"scopeSpans": [{"spans": [span("c", 2)]}]}]
        spec = ("roles shop, bank; message a from shop; message b from bank; message c from bank;"
                "main = a : b : c;")
        self.assertEqual(self.reasons(spec, dumps({"resourceSpans": groups}), status=1),
                         "accepted accepted unknown")

    def test_the_case_of_an_id_counts_only_in_base_64(self):
        spans = [span("a", i, trace) for i, trace in enumerate(["AB12", "ab12", "qA==", "Qa=="])]
        self.assertEqual([key for key, _ in self.events(dumps(export(*spans)))],
                         ["ab12", "ab12", "qA==", "Qa=="])

    def test_an_attribute_with_the_name_of_a_field_needs_a_choice(self):
        spec = 'message a(status = "paid"); main = a;'
        log = dumps(export(span("a", attributes={"status": "paid"})))
        self.assertIn("--map status=", self.run_on(spec, log, status=2).findings[0]["message"])
        self.run_on(spec, log, "--map", "status=/attributes/status", status=0)
        self.run_on(spec, log, "--map", "status=status", status=1)

    def test_other_starts_of_an_export(self):
        text = dumps(export(span("b", 1), span("a", 0)))
        self.assertEqual(self.labels(text.replace("resourceSpans", "batches")), ["a", "b"])
        self.assert_fault(f"{text[40:]}\n{text}\n", ["a", "b"], 1, "JSON")

    def test_status_and_kind(self):
        spec = ('message u = s(status = "unset", kind = "unspecified");'
                'message o = s(status = "ok", kind = "server");'
                'message e = s(status = "error", kind = "consumer"); main = u : u : o : o : e : e;')
        self.assert_follows(
            spec, span("s", 0), span("s", 1, status={}, kind=0),
            span("s", 2, status={"code": 1}, kind=2),
            span("s", 3, status={"code": "STATUS_CODE_OK"}, kind="SPAN_KIND_SERVER"),
            span("s", 4, status={"code": 2, "message": "no"}, kind=5),
            span("s", 5, status={"code": "STATUS_CODE_ERROR"}, kind="SPAN_KIND_CONSUMER"))

    def test_a_duration_is_in_seconds(self):
        spec = ("message a(duration = 1.5); message b(duration = 0); message c(duration = 2);"
                "message d(duration: float) where duration > 0 and duration < 0.000001;"
                "main = a : b : c : d;")
        lengths = {"a": 1_500_000_000, "b": 0, "c": 2 * 10**9, "d": 5}
        self.assert_follows(spec, *(span(name, i, endTimeUnixNano=str(EPOCH * 10**9 + i + length))
                                    for i, (name, length) in enumerate(lengths.items())))

    def test_attributes_have_their_types(self):
        spec = ('message a(i = -9007199254740993, f = 0.25, b = false, s = "7", "x.y" = "é\\"",'
                '"host.name" = "h", both = "span"); main = a;')
        values = {"i": -9007199254740993, "f": .25, "b": False, "s": "7", "x.y": 'é"',
                  "both": "span", "list": [1, [2]], "pairs": {"k": {"l": 1}}}
        self.assert_follows(spec, span("a", attributes=values),
                            resource={"host.name": "h", "both": "resource"})

    def test_attributes_do_not_displace_what_a_span_is(self):
        values = {"label": "x", "conversation": "y", "time": "z", "Label": "w"}
        self.assertEqual(self.events(dumps(export(span("a", attributes=values)))), [("t", "a")])

    def test_maps_reach_attributes(self):
        log = dumps(export(span("a", attributes={"order.id": 7, "m": {"k": "v"}, "status": "s"})))
        self.assertEqual(self.events(log, "--map", "conversation=order.id", "--map",
                                     "label=${name} ${/m/k} ${/attributes/status} ${service.name}"),
                         [("7", "a v s shop")])

    def test_order_is_by_start_and_then_parents_first(self):
        for choose in self.choosers(.03):
            spans, parents = [], {}
            for trace in range(40):
                own = []
                for number in range(choose.randint(1, 8)):
                    parent = choose.choice([None, *own])
                    start = (parent["start"] if parent else 0) + choose.choice([0, 0, 0, 1, 1000])
                    own.append(span(f"{trace}.{number}", start, f"t{trace}",
                                    spanId=f"{number + 1:016x}",
                                    parentSpanId=parent["spanId"] if parent else ""))
                    own[-1]["start"] = start
                    parents[own[-1]["name"]] = parent
                spans += own
            choose.shuffle(spans)
            expected = []

            def place(each):
                if each is not None and each["name"] not in expected:
                    place(parents[each["name"]])
                    expected.append(each["name"])
            for each in sorted(spans, key=lambda each: each["start"]):
                place(each)
            self.assertEqual(self.labels(lines_of(map(export, spans))), expected)

    def test_parents_in_a_cycle(self):
        spans = [span("a", spanId="1", parentSpanId="2"), span("b", spanId="2", parentSpanId="1"),
                 span("c", spanId="3", parentSpanId="3")]
        self.assertEqual(sorted(self.labels(dumps(export(*spans)))), ["a", "b", "c"])

    def test_a_bad_span_costs_one_record(self):
        for bad, words in (({"traceId": "t", "name": "x"}, "startTimeUnixNano"),
                           ({**span("x"), "startTimeUnixNano": "-1"}, "startTimeUnixNano"),
                           (span("x", trace=""), "traceId"), (span(""), "label"), (7, "object")):
            with self.subTest(bad):
                log = lines_of([export(span("a", 1)), export(bad, span("b", 2))])
                self.assert_fault(log, ["a", "b"], 2, words)

    def test_a_cut_line_costs_the_rest_of_itself(self):
        line = dumps(export(span("a", 1), span("x", 2)))
        log = line[:line.index('"x"')] + "\n" + dumps(export(span("b", 3))) + "\n"
        self.assert_fault(log, ["a", "b"], 1, "JSON")

    def test_an_export_of_logs_is_told_its_pointer(self):
        log = {"resourceLogs": [{"scopeLogs": [{"logRecords": [{"body": {"stringValue": "a"}}]}]}]}
        self.assert_fault(dumps(log), [], 1, "/resourceLogs/*/scopeLogs/*/logRecords")

    def test_order_given_and_a_run_that_cannot_wait(self):
        log = dumps(export(span("b", 2000), span("a", 1000)))
        self.assertEqual(self.labels(log, "--order", "given"), ["b", "a"])
        self.assertIn("--lateness", self.run_on(ANYTHING, log, "--checkpoint=c", status=2).stderr)

    def test_a_batch_that_was_sent_twice(self):
        log = lines_of([export(span("a", 1, spanId="1"), span("a", 2, spanId="2"))] * 2)
        summary = self.run_on(ANYTHING, log, "--dedupe", "spanId", status=0).findings[-1]
        self.assertEqual((summary["events"], summary["duplicates"]), (2, 2))

    def test_deadlines_count_from_starts(self):
        spec = "message a; message b; deadline b within 1s after a; main = a : b;"
        log = export(span("b", 10**9, "t"), span("b", 10**9 + 1000, "u"), span("a", 0, "t"),
                     span("a", 0, "u"))
        late = of_kind(self.run_on(spec, json.dumps(log), status=1).findings, "violation")
        self.assertEqual([(each["conversation"], each["reason"]) for each in late],
                         [("u", "deadline")])
