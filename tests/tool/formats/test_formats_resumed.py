"""A run that checkpoints split gives what a whole run does, in each format and with each option."""
from formats_harness import (ANYTHING, FORMATS, SHOP, FormatTest, cut_at, gz, lines_of, numbered,
                             shop_events, zstd)
from harness import PING_PONG


def rendered(name, events):
    """No checkpoint covers the records of a JSON object that is cut, so a whole one comes first."""
    render = FORMATS[name].render
    if name in ("otlp", "records", "enclosed"):
        return render(events[:10]) + "\n" + render(events[10:])
    return render(events)


class Resumed(FormatTest):
    def assert_splits(self, choose, name, data, *options, spec=SHOP, pack=bytes):
        """Cuts the bytes at a place in their second half, and packs each part."""
        parts = cut_at(data, [choose.randrange(len(data) // 2, len(data))])
        with self.subTest(name, options=options, ends=parts[0][-30:]):
            return self.assert_resumes(self.write("spec.gt", spec), list(map(pack, parts)),
                                       *options, name=name, is_cut=True)

    def test_every_format(self):
        for choose in self.choosers(.01):
            events = shop_events(choose, 60)
            for name, (extension, _, options) in FORMATS.items():
                self.assert_splits(choose, f"{name}.{extension}", rendered(name, events).encode(),
                                   *options, "--verdicts", "--order", "given")

    def test_archives_and_encodings(self):
        ways = {"cut.gz": (gz, bytes), "cut.zst": (zstd, bytes), "members.gz": (bytes, gz),
                "frames.zst": (bytes, zstd), "plain": (bytes, bytes)}
        for choose in self.choosers(.01):
            events = shop_events(choose, 200)
            for way, (pack_all, pack) in ways.items():
                name = choose.choice(list(FORMATS))
                encoding = choose.choice(["utf-16", "latin1", *["utf-8"] * (way != "plain")])
                data = pack_all(rendered(name, events).encode(encoding))
                self.assert_splits(choose, f"{name}.{way}", data, *FORMATS[name].options,
                                   "--verdicts", "--order", "given",
                                   *["--encoding", encoding] * (encoding != "utf-8"), pack=pack)

    def test_options(self):
        order = ["--order", "time", "--lateness", "9s"]
        for choose in self.choosers(.01):
            events = [{**each, "id": i, "time": each["time"] // 4 * 4, "seq": -i % 3}
                      for i, each in enumerate(shop_events(choose, 120))]
            repeated = [each for i in range(len(events)) for each in events[max(0, i - 2):i + 1]]
            shared = [{**each, "conversation": [each["conversation"], "all"]} for each in events]
            for log, options in ((events + events, ["--dedupe=id"]),
                                 (repeated, ["--dedupe=id", *order]),
                                 (events, ["--tiebreak=seq", *order]), (shared, []),
                                 (shared, order), (shared * 2, ["--dedupe=id"])):
                self.assert_splits(choose, "log", lines_of(log).encode(), *options)
            self.assert_splits(choose, "spans", FORMATS["otlp_lines"].render(events).encode(),
                               "--verdicts", *order)

    def test_repairs_that_are_under_way(self):
        spec = self.write("spec.gt", "message a(n: int) where n > 0; message b(n: int) where n > 1;"
                                     "message c; main = a : b : c;")
        parts = ["conversation,label,n\nx,b,2\ny,b,2\nz,a,1\nz,a,1\n", "x,a,1\ny,c,\nz,b,2\n",
                 "x,c,\nz,c,\n"]
        kinds = self.assert_resumes(spec, parts).findings[-1]["kinds"]
        self.assertEqual(sorted(text for each in kinds for text, _ in each["repairs"]),
                         ["a seems to be extra", "a seems to be missing",
                          "b and a seem to be swapped"])

    def test_a_pipe_that_starts_over(self):
        events = shop_events(self.choosers(0)[0], 40)
        for name in ("logfmt", "enclosed_lines", "otlp_lines"):
            with self.subTest(name):
                parts = [rendered(name, each) for each in cut_at(events, [20])]
                self.assert_resumes(self.write("spec.gt", SHOP), parts, *FORMATS[name].options,
                                    "--verdicts", "--order", "given", source="whole")

    def test_a_cut_inside_a_character(self):
        events = shop_events(self.choosers(0)[0], 12)
        for name in ("lines", "array", "csv", "logfmt", "xes", "records", "enclosed_lines"):
            data = rendered(name, events).encode("utf-16")
            with self.subTest(name):
                self.assert_resumes(self.write("spec.gt", SHOP), cut_at(data, [len(data) - 3]),
                                    *FORMATS[name].options, "--verdicts", "--order", "given",
                                    "--encoding", "utf-16", is_cut=True)

    def test_a_key_that_comes_after_the_cut(self):
        parts = ['{"a":[{"label":"ping"}],"conversation":"j"}\n{"a":[{"label":"ping"},',
                 '{"label":"pong"}],"conversation":"k"}\n']
        self.assert_resumes(self.write("spec.gt", PING_PONG), parts, "--records", "/a",
                            "--verdicts", is_cut=True)

    def test_a_log_that_is_compressed_after_it_was_read(self):
        spec, log = self.write("spec.gt", ANYTHING), numbered(600)
        self.resume(spec, self.write("log", numbered(500)), status=0)
        (self.folder / "log").unlink()
        run = self.resume(spec, self.write("log.1.gz", gz(log)), self.write("log", "new\n"),
                          "--resume-with", "rest")
        self.assertEqual(run.findings[-1]["events"], 601, run.stderr)

    def test_other_options_are_refused(self):
        call = [self.write("spec.gt", ANYTHING), self.write("log", '{"label":"a","time":1}\n'),
                "--order=time", "--lateness=1s"]
        self.resume(*call, status=0)
        for option, value in (("--encoding", "latin1"), ("--records", "/a"), ("--dedupe", "id"),
                              ("--tiebreak", "n"), ("--convert", "n")):
            self.assert_refused(option, *call, option, value)
