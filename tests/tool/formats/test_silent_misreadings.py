"""Logs that could be read in a wrong way which no verdict would give away."""
from formats_harness import ANYTHING, FormatTest, dumps, lines_of


class Misreadings(FormatTest):
    def test_a_regex_does_not_take_each_document_for_one_record(self):
        log = lines_of([{"Records": [{"name": "a"}, {"name": "b"}]}] * 2)
        regex = "--regex", r'"name": *"(?P<label>\w+)"'
        self.assertIn("--records /Records", self.run_on(ANYTHING, log, *regex, status=2).stderr)
        self.assertEqual(self.labels(log, *regex, "--records", "/Records"), list("abab"))

    def test_a_word_of_prose_is_no_flag(self):
        spec = "message a(paid = true); main = a;"
        self.run_on(spec, "paid label=a\n", status=0)
        self.run_on(spec, "the order is not paid label=a\n", status=2)

    def test_records_inside_a_string_are_not_passed_over(self):
        body = {"Records": [{"label": "a"}]}
        self.assert_fault(lines_of([{"body": body}, {"body": dumps(body)}]), ["a"], 2, "string",
                          "--records", "/body/Records")

    def test_elements_that_all_lack_the_key_are_no_empty_array(self):
        log = lines_of({"label": "a", "k": k} for k in ([{"id": 1}], [], [{"other": 1}]))
        self.assert_fault(log, ["a"], 3, "lacks the key", "--map", "conversation=/k/*/id")

    def test_an_outer_value_that_the_record_hides(self):
        log = dumps({"id": "outer", "events": [{"id": "inner", "label": "a"}]})
        for source, key in (("id", "inner"), ("../id", "outer")):
            self.assertEqual(self.events(log, "--records", "/events", "--map",
                                         f"conversation={source}"), [(key, "a")])

    def test_an_object_is_no_id(self):
        self.assert_fault(lines_of([{"label": "a", "id": 1}, {"label": "b", "id": {}}]), ["a"], 2,
                          "object", "--dedupe", "id")

    def test_sorting_sees_nanoseconds(self):
        """They lie on both sides of a microsecond, and of the half at which a number is rounded."""
        offsets = [1499, 999, 1500, 501, 1000, 499, 1001]
        for unit, text in (("", "2026-03-01T09:00:00.{:09}Z"), ("", "1772355600.{:09}"),
                           ("ns", "1772355600{:09}"), ("us", "1772355600{:06}.{:03}"),
                           ("ms", "1772355600000.{:06}")):
            log = lines_of({"label": f"e{each}",
                            "time": text.format(*divmod(each, 1000) if unit == "us" else [each])}
                           for each in offsets)
            self.assertEqual(self.labels(log, "--order", "time", "--time-format", unit),
                             [f"e{each}" for each in sorted(offsets)], text)
