"""Constants, imports, descriptions, and expansions that go too far."""
from harness import ToolTest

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
