"""Records inside JSON documents, JSON inside strings, and `*` in pointers."""
import itertools
import re
import shlex

from formats_harness import (ANYTHING, MEBIBYTE, FormatTest, dumps, labels_of, large, lines_of,
                             of_kind, table)

A, B, C = ({"label": each} for each in "abc")


def walk(value, steps, key="", is_element=False):
    """The key and label of each record. See Note [Nested records]."""
    if isinstance(value, dict):
        key = value.get("conversation", key)
        if not steps:
            return [(key, value["label"])]
        inner = [(each, steps[1:], key) for name, each in value.items() if steps[0] in (name, "*")]
    elif isinstance(value, list) and steps and (steps[0] == "*" or steps[0].isdigit()):
        inner = [(each, steps[1:], key) for i, each in enumerate(value)
                 if steps[0] in (str(i), "*")]
    elif isinstance(value, list) and not is_element:
        inner = [(each, steps, key, True) for each in value]
    else:
        return []
    return [found for each in inner for found in walk(*each)]


def document(choose, steps, numbers, is_element=False):
    """A value in which the steps lead to records, and past decoys."""
    def several(rest, **options):
        return [document(choose, rest, numbers, **options) for _ in range(choose.randrange(4))]
    if steps and (steps[0] == "*" or steps[0].isdigit()):
        return several(steps[1:])
    if not is_element and choose.random() < .5:
        return several(steps, is_element=True)
    members = [("other", {"a": [{"label": "decoy"}], "conversation": "decoy"}),
               ("text", '}]"\\'), ("number", -1.5e3), ("empty", []), ("none", None),
               ("conversation", f"k{next(numbers)}")]
    members = choose.sample(members, choose.randrange(5))
    members.append((steps[0], document(choose, steps[1:], numbers)) if steps else
                   ("label", f"e{next(numbers)}"))
    choose.shuffle(members)
    return dict(members)


class Records(FormatTest):
    def test_random_documents(self):
        for choose in self.choosers(.15):
            steps = ["a", *choose.choices(["a", "b/~", "*", "1", "é"], k=choose.randrange(4))]
            numbers = itertools.count()
            documents = [document(choose, steps, numbers, is_element=True) for _ in range(60)]
            log = "".join(dumps(each, indent=choose.choice([None, 0, 2])) + "\n"
                          for each in documents)
            pointer = "".join("/" + each.replace("~", "~0").replace("/", "~1") for each in steps)
            with self.subTest(pointer):
                self.assertEqual(self.events(log, "--records", pointer),
                                 [found for each in documents for found in walk(each, steps)])

    def test_a_line_is_the_records_own(self):
        log = '{"a":\n[{"label":"a"},\n\n{\n"label":"b"},{"label":"c"}]}\n{"a":{"label":"d"}}\n'
        self.assertEqual([line for line, _ in self.verdicts(ANYTHING, log, "--records", "/a")],
                         [2, 4, 5, 6])

    def test_pointers_reach_the_record_and_what_encloses_it(self):
        log = {"log": {"entries": [{"request": {"method": "GET"}, "id": 1}, {"request": {}}],
                       "creator": {"name": "n"}}, "id": 0}
        options = ["--records", "/log/entries", "--map", "conversation=${id}${/log/creator/name}"]
        for pointer in ("/request/method", "/log/entries/*/request/method"):
            self.assertEqual(self.events(dumps(log), *options, f"--map=label=${{{pointer}:-none}}"),
                             [("1n", "GET"), ("0n", "none")])

    def test_the_members_of_an_object_as_records(self):
        log = {"ocel:events": {"e1": {"ocel:activity": "a"}, "e2": {"ocel:activity": "b"}}}
        self.assertEqual(self.labels(dumps(log, indent=1), "--records", "/ocel:events/*",
                                     "--map", "label=ocel:activity"), ["a", "b"])

    def test_an_array_of_documents(self):
        log = dumps([{"a": [A]}, {"x": 1}, {"a": B}], indent=1)
        for pointer in ("/a", "/*/a"):
            self.assertEqual(self.labels(log, "--records", pointer), ["a", "b"])

    def test_a_pointer_that_matches_nothing(self):
        self.assert_fault(dumps({"Records": [A, B]}, indent=1), [], 1,
                          "matches nothing: pass `--records /Records`", "--records", "/records")

    def test_an_empty_array_matches(self):
        logs = {"1.json": '{"a":[]}', "2.json": dumps({"a": [A]})}
        self.assertEqual(self.labels(logs, "--records", "/a"), ["a"])

    def test_bad_calls(self):
        for log, pointer, words in (("{}", "a", "slash"), ("{}", "/a" * 33, "steps"),
                                    ("label\na\n", "/a", "not JSON")):
            self.assertIn(words, self.run_on(ANYTHING, log, "--records", pointer, status=2).stderr)

    def test_the_suggested_pointer_works(self):
        for log in ({"Records": [A, B]}, {"x": [{"y": 1}] * 9, "log": {"entries": [A, B]}},
                    {"cases": [{"events": [A]}, {"events": [B]}]}, {"a/b c": [A, B]},
                    {"ocel:events": {"1": A, "2": B}}, {"größe": [A, B]}):
            with self.subTest(log):
                self.assert_suggests(dumps(log))
        self.assert_suggests(dumps({"Records": [A, B]}, indent=1))

    def test_the_suggested_pointer_is_quoted_for_a_shell(self):
        self.assert_suggests(dumps({"today's": [A, B]}))

    def assert_suggests(self, log):
        errors = self.run_on(ANYTHING, log, status=2).stderr
        options = shlex.split(re.search("`(--records .*?)`", errors)[1])
        self.assertEqual(self.labels(log, *options), ["a", "b"])

    def test_a_record_with_a_label_of_its_own_needs_no_pointer(self):
        self.assertEqual(self.labels(dumps({"items": [A, B], "label": "c"}, indent=1)), ["c"])

    def test_a_bad_record_costs_only_itself(self):
        bad = ["7", '"x"', "[]", '{"label":nul}', '{"x":1}', '{"label":"x",}']
        logs = {f"{i}.json": f'{{"a":[{dumps(A)},\n{each},\n{dumps(B)}]}}'
                for i, each in enumerate(bad)}
        for name, (labels, errors) in self.by_file(logs, "--records", "/a").items():
            self.assertEqual((labels, [each["line"] for each in errors]), (["a", "b"], [2]), name)

    def assert_cuts(self, after):
        line = dumps({"x": [1, "]"], "a": [A, B], "y": {"z": None}})
        logs = {f"{size}.json": dumps({"a": []}) + "\n" + line[:size] + after
                for size in range(1, len(line))}
        self.assertEqual([logs[name] for name, (labels, errors)
                          in self.by_file(logs, "--records", "/a").items()
                          if labels != re.findall(r'"(\w)"}', logs[name]) or not errors], [])

    def test_cut_at_every_byte(self):
        self.assert_cuts("")

    def test_a_cut_line_does_not_cost_the_next(self):
        self.assert_cuts("\n" + dumps({"a": [C]}) + "\n")

    def test_damage_is_never_read_in_silence(self):
        line = dumps({"a": [A, B], "conversation": "k"})
        logs = {f"{at}.json": lines_of([{"a": [C]}]) + line[:at] + line[at + 1:] + "\n"
                for at in range(len(line)) if line[at] in '{}[]",:'}
        for name, (labels, errors) in self.by_file(logs, "--records", "/a").items():
            self.assertEqual((labels[0], bool(errors)), ("c", True), logs[name])


@large
class Large(FormatTest):
    def test_an_enclosing_object_may_be_of_any_size(self):
        records = [{"label": "a", "x": "y" * MEBIBYTE}] * 18
        self.assertEqual(self.events(dumps({"conversation": "k", "a": records, "z": 1}),
                                     "--records", "/a"), [("k", "a")] * 18)
        self.assert_fault(dumps({"a": records, "conversation": "k"}), ["a"] * 18, 1, "too late",
                          "--records", "/a")
        self.assertEqual(self.events(dumps({"z": records, "conversation": "k", "a": [A]}),
                                     "--records", "/a"), [("k", "a")])
        self.assertIn("--records /a", self.run_on(ANYTHING, dumps({"a": records}), status=2).stderr)

    def test_a_record_may_not(self):
        log = dumps({"a": [A, {"label": "x" * 17 * MEBIBYTE}, B]})
        self.assert_fault(log, ["a", "b"], 1, "16 MiB", "--records", "/a")

    def assert_reads_the_others(self, broken, separator, count):
        hundred = separator.join(['{"label":"a","n":12345}'] * 99 + [broken])
        log = f"[{separator.join([hundred] * count)}]"
        summary = self.run_on(ANYTHING, log, status=2).findings[-1]
        self.assertEqual((summary["events"], summary["malformed"]), (99 * count, count))

    def test_many_elements_that_lack_a_bracket(self):
        """A scan from each of them would cover 25 GB, and outlast the patience of `run_on`."""
        self.assert_reads_the_others('{"label":"b","x":[1,2', ",\n", 20_000)

    def test_many_elements_that_lack_a_bracket_on_one_line(self):
        self.assert_reads_the_others('{"label":"b","x":[1,2}', ",", 5000)


class InsideStrings(FormatTest):
    def test_strings_within_strings(self):
        log = lines_of([{"a": dumps({"b": dumps([0, {"c": "x"}])})}, {"a": {"b": [0, {"c": "y"}]}},
                        {"a": " " + dumps({"b": [0, dumps({"c": "z"})]}) + "\n"}])
        self.assertEqual(self.labels(log * 50, "--map", "label=/a/b/1/c"), list("xyz") * 50)

    def test_a_string_that_is_no_json_costs_one_record(self):
        bad = ["plain text", '{"msg":"cut', '{"msg":"a"} and more', '{"msg":"a"},"x":{"y":1}', "",
               '{"msg":"a","msg":"b"}']
        good = '{"msg":"a"}'
        logs = {}
        for i, each in enumerate(bad):
            logs[f"{i}.jsonl"] = lines_of({"n": 1, "log": text} for text in (good, each, good))
            logs[f"{i}.csv"] = table(["n", "log"], ([1, text] for text in (good, each, good)))
        for name, (labels, errors) in self.by_file(logs, "--map", "label=/log/msg").items():
            with self.subTest(logs[name]):
                self.assertEqual((labels, len(errors)), (["a", "a"], 1))

    def test_values_keep_their_types(self):
        log = table(["label", "body"], [["m", dumps({"v": each})] for each in (1, "1")])
        self.assertEqual(self.reasons("message m(v: int); main = m*;", log, "--map", "v=/body/v",
                                      status=1), "accepted unknown")


class Stars(FormatTest):
    def test_a_star_makes_a_list(self):
        spec = "roles a, b; message m to {a, b}; main = m*;"
        groups = [[{"r": [{"id": "b"}, {"id": "a"}]}], [{"r": [{"id": "a"}]}, {"r": [{"id": "b"}]}],
                  [{"r": [{"id": "a"}, {}, {"id": "b"}]}, {}], [{"r": [{"id": "a"}, {"id": "c"}]}]]
        log = lines_of({"label": "m", "g": each} for each in groups) * 20
        self.assertEqual(self.reasons(spec, log, "--map", "to=/g/*/r/*/id", status=1).split(),
                         ["accepted", "accepted", "accepted", "unknown"] * 20)

    def test_a_label_in_an_array_suggests_records(self):
        run = self.run_on(ANYTHING, lines_of([{"a": A}, {"a": [B, C]}]), "--map", "label=/a/label",
                          "--verdicts", status=2)
        self.assertEqual(labels_of(run.findings), ["a"])
        self.assertIn("--records /a", of_kind(run.findings, "malformed")[0]["message"])
