"""The same events give the same findings in every format, archive and encoding."""
from formats_harness import (FORMATS, SHOP, FormatTest, cut_at, gz, lines_of, shop_events,
                             without_places, zstd)

ENCODINGS = ["utf-16", "utf-16-be", "utf-32", "cp1252", "latin1", "gb18030"]


def unordered(findings):
    """A pipe reports a missed deadline sooner than a file, which may change a kind's example."""
    kinds = [{**each, "conversation": None} for each in findings[-1]["kinds"]]
    return sorted(map(str, [*findings[:-1], {**findings[-1], "kinds": None}, *kinds]))


class Alike(FormatTest):
    def findings(self, logs, *options, **others):
        run = self.run_on(SHOP, logs, "--order", "time", *options, status=1, **others)
        return without_places(run.findings)

    def test_every_format(self):
        for choose in self.choosers(.01):
            events = shop_events(choose, 300)
            expected = self.findings(lines_of(events), "--verdicts")
            self.seen.update(each.get("reason", "") for each in expected)
            for name, (extension, render, options) in FORMATS.items():
                with self.subTest(name):
                    logs = {f"log.{extension}": render(events)}
                    self.assertEqual(self.findings(logs, "--verdicts", *options), expected)
        self.assert_mix("unexpected", "condition", "deadline")

    def test_every_format_in_archives_encodings_and_pipes(self):
        for choose in self.choosers(.02):
            events = shop_events(choose, 600)
            expected = self.findings(lines_of(events))
            for name, (extension, render, options) in FORMATS.items():
                encoding = choose.choice([None, None, *ENCODINGS])
                data = render(events).replace("\n", choose.choice(["\n", "\r\n"]))
                data = data.encode(encoding or choose.choice(["utf-8", "utf-8-sig"]))
                suffix, pack = choose.choice([("", bytes), (".gz", gz), (".zst", zstd)])
                members = cut_at(data, choose.sample(range(len(data)), choose.randrange(4)))
                data = b"".join(map(pack, members))
                way = choose.choice(["file", "jobs", "pipe"])
                options = [*options, *["--jobs", "2"] * (way == "jobs")]
                options += ["--encoding", encoding.replace("-be", "be")] if encoding else []
                with self.subTest(name, encoding=encoding, suffix=suffix, way=way):
                    found = (self.findings({}, *options, stdin=data) if way == "pipe" else
                             self.findings({f"log.{extension}{suffix}": data}, *options))
                    self.assertEqual(unordered(found), unordered(expected))

    def test_traces_that_overlap_in_time_need_no_option(self):
        events = shop_events(self.choosers(0)[0], 300)
        expected = unordered(self.findings(lines_of(events)))
        cases = sorted(events, key=lambda each: each["conversation"])
        for name in ("xes", "xes_csv", "otlp_lines"):
            with self.subTest(name):
                run = self.run_on(SHOP, FORMATS[name].render(cases), status=1)
                self.assertEqual(unordered(without_places(run.findings)), expected)

    def test_files_of_several_formats_are_one_log(self):
        for choose in self.choosers(.03):
            events = shop_events(choose, 200)
            shares = {name: [] for name in ("otlp", "lines", "csv", "xes_csv", "logfmt", "xes")}
            for each in events:
                shares[choose.choice(list(shares))].append(each)
            logs = {f"{name}.{FORMATS[name].extension}.gz": gz(FORMATS[name].render(own).encode())
                    for name, own in shares.items()}
            self.assertEqual(self.findings(logs), self.findings(lines_of(events)))

    def test_two_threads_give_the_findings_of_one(self):
        events = shop_events(self.choosers(0)[0], self.count * 80)
        for name in ("logfmt", "in_string", "in_column"):
            extension, render, options = FORMATS[name]
            data = render(events).encode()
            with self.subTest(name):
                expected = self.run_on(SHOP, {f"log.{extension}": data}, *options, status=1)
                found = self.run_on(SHOP, {f"log.{extension}": gz(data)}, *options, "--jobs", "2")
                self.assertTrue(found == expected, found.findings[-1:])
