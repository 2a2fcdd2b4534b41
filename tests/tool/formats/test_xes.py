"""XES, and tables that have its names for their columns."""
from formats_harness import (ANYTHING, FormatTest, MEBIBYTE, dumps, large, of_kind, xes_attribute,
                             xes_event, xes_log, xes_trace)

A, B = xes_event("a"), xes_event("b")


class Xes(FormatTest):
    def test_forms_that_tools_write(self):
        log = xes_log(xes_trace("t", A, B))
        bare = log.partition("\n")[2]
        head = ('<extension name="Concept" prefix="concept" uri="u"/><global scope="event">'
                f'{xes_attribute("concept:name", "no")}</global><classifier name="c" keys="k"/>'
                f'{xes_attribute("concept:name", "the log")}<trace>')
        nested = ('<string key="x" value="y">' + xes_attribute("concept:name", "no") + "</string>")
        prefixed = bare.replace("</", "\0").replace("<", "<x:").replace("\0", "</x:")
        logs = [log, bare, "\ufeff" + log, log.replace("\n", ""), log.replace("\n", "\r"),
                log.replace('"', "'"), log.replace("?>", "?>\n<!-- <event> -->\n<!-- b -->"),
                log.replace("<trace>", head), log.replace("<event>", "<event>" + nested),
                log.replace(' xes.version="1.0"', ""), log.replace('"a"', '"&#97;"'),
                log.replace("</log>", "<trace/></log>"), "\n\n" + log,
                prefixed.replace("<x:log", '<x:log xmlns:x="http://www.xes-standard.org/"')]
        logs = {f"{i}.log": each for i, each in enumerate(logs)}
        logs["long.xes"] = log.replace("?>", f"?><!--{'x' * 100_000}-->")
        self.assertEqual(self.by_file(logs, status=0), dict.fromkeys(logs, (["a", "b"], [])))

    def test_the_declaration_names_the_encoding(self):
        log = xes_log(xes_trace("t", xes_event("größe")))
        latin = log.replace("?>", ' encoding="ISO-8859-1"?>').encode("latin1")
        self.assertEqual(self.labels(latin), ["größe"])
        log = log.replace("?>", ' encoding="UTF-16"?>').encode("utf-16")
        self.assertEqual(self.labels(log, "--encoding", "utf-16"), ["größe"])

    def test_a_line_is_that_of_the_events_tag(self):
        log = xes_log(xes_trace("t", A.replace("><", ">\n<"), "\n", B, "<!--\n-->", A))
        self.assertEqual([line for line, _ in self.verdicts(ANYTHING, log)], [4, 8, 10])

    def test_each_trace_is_a_conversation(self):
        log = xes_log(*(xes_trace(name, A, B) for name in ("t", "t", None, None, "")))
        keys = [key for key, _ in self.events(log)]
        self.assertEqual((keys[0], keys[::2], len(set(keys))), ("t", keys[1::2], 5))

    def test_a_trace_is_apart_from_one_whose_name_looks_numbered(self):
        log = xes_log(*(xes_trace(name, A) for name in ("t", "t", "t #2")))
        self.assertEqual(len(set(self.events(log))), 3)

    def test_attributes_have_their_types(self):
        spec = ('message i = m(v = 7); message f = m(v = 1.5); message b = m(v = true);'
                'message s = m(v = "7"); main = i : i : i : f : f : b : b : s : s;')
        values = [("int", "7"), ("int", " +7"), ("float", "7.0"), ("float", "1.5"),
                  ("float", "15E-1"), ("boolean", "1"), ("boolean", "True"), ("string", "7"),
                  ("id", "7")]
        events = (xes_event("m", f'<{tag} key="v" value="{value}"/>') for tag, value in values)
        self.run_on(spec, xes_log(xes_trace("t", *events)), "--require-end", status=0)

    def test_a_bad_value_costs_one_event(self):
        spec = "message a(v: int); message b; main = (a + b)*;"
        bad = ['<int key="v" value="x"/>', '<float key="v" value="INF"/>',
               '<boolean key="v" value="yes"/>', xes_attribute("v", 1) + xes_attribute("v", 2)]
        log = xes_log(xes_trace("t", *(xes_event("a", each) + B for each in bad), "<event/>"))
        self.assertEqual(self.reasons(spec, log, status=2), "malformed accepted " * 4 + "malformed")

    def test_maps_reach_the_trace_and_the_lifecycle(self):
        event = xes_event("a", xes_attribute("lifecycle:transition", "start"))
        log = xes_log(xes_trace("t", xes_attribute("region", "eu"), event), xes_trace("u", event))
        self.assertEqual(self.events(log, "--map", "label=${concept:name}+${lifecycle:transition}",
                                     "--map", "conversation=${case:region:-none}"),
                         [("eu", "a+start"), ("none", "a+start")])

    def test_a_list_as_the_key(self):
        items = xes_attribute("i", "x") + xes_attribute("i", "y")
        log = xes_log(xes_event("a", f'<list key="items">{items}</list>'),
                      xes_event("b", f'<list key="items">{xes_attribute("note", "z")}'
                                     f"<values>{items}</values></list>"))
        spec = "message a; message b; main = a : b;"
        run = self.run_on(spec, log, "--map", "conversation=items", "--require-end", status=0)
        self.assertEqual(run.findings[-1]["conversations"], 2)

    def test_broken_xml_is_located_and_the_events_before_it_count(self):
        for bad, words in (("<event></trace>", "mismatched"), ("<event>a & b", "XML"),
                           ('<event><string key="a" value="&nbsp;"/></event>', "entity"),
                           ("<event><event/></event>", "inside"), ("<trace/>", "inside"),
                           ("<a>" * 2000, "deep"), ("\0", "XML")):
            with self.subTest(bad[:40]):
                self.assert_fault(xes_log(xes_trace("t", A, bad, B)), ["a"], 5, words)

    def test_a_name_after_the_events_that_need_it(self):
        log = xes_log(xes_trace(None, A, xes_attribute("concept:name", "t")))
        self.assert_fault(log, ["a"], 5, "only after")

    def test_a_second_document(self):
        self.assert_fault(xes_log(xes_trace("t", A)) * 2, ["a"], 7, "XML")

    def test_cut_at_every_byte(self):
        log = xes_log(xes_trace("t", A, xes_event("ö"))).encode()
        logs = {f"{size}.xes": log[:size] for size in range(log.index(b"<trace"), len(log) - 1)}
        for name, (labels, errors) in self.by_file(logs).items():
            self.assertEqual(labels, ["a", "ö"][:logs[name].count(b"</event>")], name)
            self.assertEqual(["cut short" in each["message"] for each in errors], [True], name)

    def test_entities_are_not_expanded(self):
        log = xes_log(xes_trace("t", A.replace('"a"', '"&e;"')))
        self.assert_fault({"log.xes": log.replace("\n", '\n<!DOCTYPE log [<!ENTITY e "a">]>', 1)},
                          [], 2, "DOCTYPE")

    def test_other_xml(self):
        self.assert_fault({"log.xes": "<html></html>"}, [], 1, "starts with `log`")
        log = '<?xml version="1.0"?>\n<log>\n<logentry revision="1"/>\n</log>\n'
        self.assertIn("only XES", self.run_on(ANYTHING, log, status=2).stderr)

    @large
    def test_an_empty_trace_is_a_conversation(self):
        log = xes_log(xes_trace("full", A), xes_trace("empty"))
        *findings, summary = self.run_on("message a; main = a;", log, "--require-end",
                                         status=1).findings
        self.assertEqual([(each["kind"], each["conversation"]) for each in findings],
                         [("incomplete", "empty")])
        self.assertEqual(summary["conversations"], 2)
        self.run_on("message a; main = a?;", log, "--require-end", status=0)

    def test_foreign_names_are_limited(self):
        log = xes_log(xes_trace("t", A, *(f"<name{i}/>" for i in range(20_000))))
        self.assert_fault(log, ["a"], 5, "too many names")

    def test_only_an_event_is_limited_in_size(self):
        filler = xes_attribute("x", "y" * 1000) * 100
        self.assertEqual(len(self.labels(xes_log(xes_trace("t", xes_event("a", filler) * 180)))),
                         180)
        huge = xes_event("b", xes_attribute("x", "y" * 17 * MEBIBYTE))
        run = self.run_on(ANYTHING, xes_log(xes_trace("t", A, huge)), status=2)
        self.assertEqual([(each["line"], "16 MiB" in each["message"])
                          for each in of_kind(run.findings, "malformed")], [(5, True)])


class Tables(FormatTest):
    def test_both_names_of_a_value_need_a_choice(self):
        record = {"case:concept:name": "c", "concept:name": "a", "conversation": "d"}
        for log in ("case:concept:name;concept:name;conversation\nc;a;d\n", dumps(record),
                    "case:concept:name=c concept:name=a conversation=d\n"):
            self.run_on(ANYTHING, log, status=2)
            for source in ("conversation", "case:concept:name"):
                self.assertEqual(self.events(log, "--map", f"conversation={source}"),
                                 [(record[source], "a")])

    def test_each_name_counts_by_itself(self):
        for log in ("case:concept:name,Activity\nc,a\n",
                    dumps({"case:concept:name": "c", "Activity": "a"})):
            self.assertEqual(self.events(log, "--map", "label=Activity"), [("c", "a")])

    def test_the_index_column_of_a_data_frame(self):
        self.assertEqual(self.events(",concept:name,case:concept:name\n0,a,c\n"), [("c", "a")])

    def test_a_mapped_label_keeps_the_cases_apart(self):
        log = "case:concept:name,concept:name,lifecycle:transition\nc,a,start\nd,a,start\n"
        self.assertEqual(self.events(log, "--map", "label=${concept:name}+${lifecycle:transition}"),
                         [("c", "a+start"), ("d", "a+start")])
