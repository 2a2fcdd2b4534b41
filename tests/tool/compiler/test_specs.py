"""Specs that are files in the repository, and say what gtc must make of them."""
import json
import os
import re

from harness import ROOT, ToolTest


class Specs(ToolTest):
    def test_first_lines(self):
        """A sample or case starts with `// expect:` and its result."""
        paths = [*ROOT.glob("samples/**/*.gt"), *ROOT.glob("tests/cases/*.gt")]
        paths.remove(ROOT / "samples/netbill/parts.gt")  # it has no `main`
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                done = self.gtc("check", path, "--format", "json", status=None)
                report = json.loads(done.stdout)
                result = f"states {report['states']}, transitions {report['transitions']}"
                if done.returncode != 0:
                    error = report["diagnostics"][0]
                    result = f"error {error['code']}"
                    if error["trace"] is not None:
                        result += f", trace length {len(error['trace'])}"
                first_line = path.read_text(encoding="utf-8").splitlines()[0]
                self.assertEqual(first_line, "// expect: " + result)

    def test_diagnostics(self):
        """X.txt has the exact report on the spec X. Set GTC_UPDATE=1 to rewrite them."""
        files = set(ROOT.glob("tests/diagnostics/*/*"))
        codes = set()
        for path in sorted(each for each in files if each.suffix != ".txt"):
            with self.subTest(path.name):
                engine = "lazy" if path.name.startswith("lazy_") else "table"
                done = self.gtc("check", path.name, "--engine", engine, "--max-effort", "1",
                                cwd=path.parent, status=None)
                report = f"{done.stderr}exit status {done.returncode}\n"
                if os.environ.get("GTC_UPDATE"):
                    path.with_suffix(".txt").write_text(report, encoding="utf-8")
                self.assertEqual(report, path.with_suffix(".txt").read_text(encoding="utf-8"))
                codes.update(re.findall(r"(?:error|warning)\[([a-z-]+)\]", report))
        self.assertEqual(codes, {"syntax", "undefined", "duplicate", "invalid", "non-contractive",
                                 "unbounded", "too-large", "nondeterministic", "deadlock", "unused",
                                 "dead", "bypass", "postfix-plus", "unchecked", "assume",
                                 "invariant", "stuck", "undecided", "assertion", "unsafe",
                                 "not-live", "undeclared", "keyless", "private-key", "unsupported"})
