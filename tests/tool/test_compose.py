"""Constants, imports, the built-in library, descriptions, and expansions that go too far."""
import json

from harness import ToolTest, json_lines

FAMILY = "const N = 2; for i in 1..N { message m[i] = \"m${i}\"; } main = fork i in 1..N { m[i] };"


class Constants(ToolTest):
    def test_override(self):
        self.assertEqual(self.check(FAMILY, "-D", "N=5")["states"], 32)
        self.assertEqual(self.check(FAMILY, "-DN=0")["states"], 1)

    def test_bad_overrides(self):
        for setting in ("M=3", "N", "N=x", "N=99999999999999999999"):
            with self.subTest(setting):
                error = self.check(FAMILY, "-D", setting, status=None)["diagnostics"][0]
                self.assertEqual((error["severity"], error["file"]), ("error", "command-line"))

    def test_division_truncates(self):
        self.assertEqual(self.check("message a; main = a{-7 / 2 + 5 + -7 % 2};")["states"], 2)

    def test_expansions_are_bounded(self):
        for spec in ("F(const n) = a : F(n + 1); main = F(0);",
                     "F(type T) = a : F(T . T); main = F(a);",
                     "main = fork i in 1..1000000000000 { a };",
                     "for i in 1..1000000 { for j in 1..1000000 { } } main = a;",
                     "roles r[1000000000]; main = a;",
                     "main = a" + " catch a" * 100000 + ";"):
            with self.subTest(spec[:50]):
                self.assertTrue(self.assert_error("message a; " + spec, "too-large", 3)["line"])


class Imports(ToolTest):
    def setUp(self):
        super().setUp()
        (self.folder / "lib").mkdir()
        self.write("lib/part.gt", 'import "base.gt"; Part = a : a;')
        self.write("lib/base.gt", "protocol Base; message a; message spare; main = spare;")

    def test_a_file_is_imported_once_and_without_its_main(self):
        report = self.check('import "lib/part.gt"; import "lib/../lib/base.gt"; main = Part;')
        self.assertEqual((report["protocol"], report["states"], report["diagnostics"]),
                         ("spec", 3, []))

    def test_the_importers_folder_comes_before_the_search_path(self):
        spec = 'import "part.gt"; main = Part;'
        self.assert_error(spec, "undefined", 1)
        self.assertEqual(self.check(spec, "-I", "lib")["states"], 3)
        self.write("part.gt", "message b; Part = b;")
        self.assertEqual(self.check(spec, "-I", "lib")["states"], 2)

    def test_a_cycle_and_a_clash_name_both_places(self):
        clash = self.assert_error('import "lib/part.gt"; message a; main = Part;', "duplicate", 1)
        self.write("lib/base.gt", 'import "part.gt"; message a;')
        cycle = self.assert_error('import "lib/part.gt"; main = Part;', "invalid", 1)
        self.assertEqual({mark["file"] for mark in clash["marks"]}, {"spec.gt", "lib/base.gt"})
        self.assertEqual({mark["file"] for mark in cycle["marks"]}, {"lib/part.gt", "lib/base.gt"})

    def test_depfile(self):
        self.write("spec.gt", 'import "lib/part.gt"; import "fipa/request.gt"; main = Part;')
        self.gtc("compile", "spec.gt", "-o", "spec.hpp", "--depfile", "spec.d")
        self.assertEqual(self.read("spec.d").split()[:4],
                         ["spec.hpp:", "spec.gt", "lib/part.gt", "lib/base.gt"])


class Library(ToolTest):
    """Each protocol with traces that it must complete, and traces whose last event it refuses.

    `x` is a label from the lead to the first of the others, `2x` one from the second to the lead,
    and `*x` a multicast.
    """

    PROTOCOLS = {
        ("fipa/request.gt", "Request(lead, other[1])"): (
            ["request 1refuse", "request 1agree 1inform", "request 1agree cancel 1failure"],
            ["request 1inform cancel", "request 1agree 1refuse"]),
        ("fipa/query.gt", "Query(lead, other[1])"): (
            ["query-if 1inform", "query-ref cancel 1inform"], ["query-if query-ref"]),
        ("fipa/subscribe.gt", "Subscribe(lead, other[1])"): (
            ["subscribe 1agree 1inform 1inform cancel 1inform", "subscribe 1failure"],
            ["subscribe 1refuse 1inform"]),
        ("fipa/contract_net.gt", "ContractNet(lead, other, N, call, late)"): (
            ["*call 1propose 2refuse accept-proposal 1inform"],
            ["*call 1refuse accept-proposal", "*call 1propose 1propose"]),
        ("fipa/english_auction.gt", "EnglishAuction(lead, other, N)"): (
            ["*inform *cfp *inform", "*inform *cfp 1propose accept-proposal *cfp *inform request "
             "1inform"],
            ["*inform *cfp 2propose 1propose accept-proposal", "*inform *cfp *inform request"]),
        ("two_phase_commit.gt", "TwoPhaseCommit(lead, other, N)"): (
            ["*prepare 2yes 1yes *commit 1ack 2ack", "*prepare 1no 2yes *abort 2ack 1ack"],
            ["*prepare 1yes *commit", "*prepare 1yes 2no *commit",
             "*prepare 1yes 2yes *commit *abort"]),
    }

    @staticmethod
    def spec(file, main):
        timers = "message call to other; for i in 1..N { timeout late[i] = 1s after call; }"
        return (f'import "{file}"; const N = 2; roles lead, other[N]; main = {main};'
                + (timers if "late" in main else ""))

    @staticmethod
    def log(trace):
        def event(word):
            if word[0] == "*":
                return {"label": word[1:], "from": "lead", "to": ["other[1]", "other[2]"]}
            if word[0].isdigit():
                return {"label": word[1:], "from": f"other[{word[0]}]", "to": "lead"}
            return {"label": word, "from": "lead", "to": "other[1]"}
        return json_lines(*({**event(word), "time": 0} for word in trace.split()))

    def test_each_passes_every_check(self):
        for file, main in self.PROTOCOLS:
            for size in (1, 2, 4):
                with self.subTest(file, size=size):
                    self.check(self.spec(file, main), "--werror", "-D", f"N={size}")

    def test_traces(self):
        for protocol, (complete, refused) in self.PROTOCOLS.items():
            spec = self.spec(*protocol)
            for trace in complete:
                with self.subTest(trace):
                    self.monitor(spec, self.log(trace), "--require-end")
            for trace in refused:
                with self.subTest(trace):
                    self.assertEqual(self.monitor(spec, self.log(trace), status=1)[0]["line"],
                                     len(trace.split()))

    def test_they_can_all_be_imported_together(self):
        imports = "".join(f'import "{file}";' for file, _ in self.PROTOCOLS)
        self.check(imports + "message a; main = a;", "--werror")

    def test_doc_lists_and_describes_them_all(self):
        files = [*map(json.loads, self.gtc("doc", "--format", "json").stdout.splitlines())]
        self.assertEqual({each["file"] for each in files}, {file for file, _ in self.PROTOCOLS})
        for part in (part for each in files for part in each["parts"]):
            if part["kind"] != "import":
                self.assertTrue(part["description"] and part["parameters"])


class Descriptions(ToolTest):
    def test_they_stay_text_in_the_header_and_the_tooltips(self):
        self.write("spec.gt", '/// Top <b>&amp; "x" \\N\nprotocol P; roles r;\n'
                              "/// Ends in \\\nmessage a(n: int);\n"
                              "/// Twice\nF(type T) = T . T; main = F(a);\n")
        header = self.gtc("compile", "spec.gt").stdout
        for line in ('// Top <b>&amp; "x" \\N\n', "/// Ends in \\.\n", "T)\n//     Twice"):
            self.assertIn(line, header)
        picture = self.gtc("draw", "spec.gt", "--to", "svg").stdout
        for text in ("Top &lt;b&gt;&amp;amp; &quot;x&quot; \\N", "Ends in \\", "Twice"):
            self.assertIn(text, picture)
