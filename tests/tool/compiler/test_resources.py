"""What the system gives gtc: the modes of its files, its standard streams, and its memory."""
import json
import os
import stat
import unittest

from harness import GTC, PING_PONG, ToolTest, json_lines


class ResourceTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("spec.gt", PING_PONG)

    def shell(self, script, *args, **options):
        """In `script`, "$@" is gtc with these arguments."""
        return self.run_program("sh", "-c", script, "sh", GTC, *args, **options)


class Privacy(ResourceTest):
    def setUp(self):
        super().setUp()
        self.write("log", json_lines({"conversation": "secret", "label": "ping"}))

    def monitor(self, *args, status=0):
        self.shell('umask 0; exec "$@"', "monitor", "spec.gt", "log", "--checkpoint", "state",
                   *args, status=status)

    def mode(self, name):
        return stat.S_IMODE((self.folder / name).stat().st_mode)

    def test_only_its_owner_may_read_a_checkpoint(self):
        self.monitor()
        self.assertIn(b"secret", (self.folder / "state").read_bytes())
        self.assertEqual((self.mode("state"), self.mode("state.lock")), (0o600, 0o600))

    def test_one_that_others_may_read_becomes_private_even_if_it_is_refused(self):
        self.monitor()
        for options, status in (((), 0), (("--reuse-keys",), 2), (("--fresh",), 0)):
            with self.subTest(options):
                before = (self.folder / "state").read_bytes()
                (self.folder / "state").chmod(0o644)
                self.monitor(*options, status=status)
                self.assertEqual(self.mode("state"), 0o600)
                if status == 2:
                    self.assertEqual((self.folder / "state").read_bytes(), before)

    def test_a_file_that_is_no_checkpoint_keeps_its_mode(self):
        (self.folder / self.write("state", "notes\n")).chmod(0o644)
        self.monitor(status=2)
        self.assertEqual(self.mode("state"), 0o644)

    def test_nothing_in_the_place_of_the_draft_gets_the_values(self):
        (self.folder / self.write("public", "")).chmod(0o666)
        for link in (os.link, os.symlink):
            with self.subTest(link.__name__):
                link(self.folder / "public", self.folder / "state.new")
                self.monitor()
                self.assertEqual((self.read("public"), self.mode("public")), ("", 0o666))
                self.assertEqual(self.mode("state"), 0o600)

    def test_a_link_leads_to_a_private_checkpoint(self):
        (self.folder / self.write("target", "")).chmod(0o666)
        os.symlink("target", self.folder / "state")
        self.monitor("--fresh")
        self.assertTrue((self.folder / "state").is_symlink())
        self.assertEqual(self.mode("target"), 0o600)


class ClosedStreams(ResourceTest):
    CALL = ("monitor", "spec.gt", "--checkpoint", "state")

    def test_without_output_no_finding_is_lost(self):
        self.write("log", json_lines("pong"))
        for closed in (">&-", "<&- >&-", ">&- 2>&-", "<&- >&- 2>&-"):
            with self.subTest(closed):
                done = self.shell(f'exec "$@" {closed}', *self.CALL, "log", status=2)
                self.assertEqual("cannot write to standard output" in done.stderr,
                                 "2>" not in closed)
                self.assertEqual(self.read("state.lock"), "")
        self.assertIn("log:1: violation", self.gtc(*self.CALL, "log", status=1).stdout)

    def test_every_command_fails_that_cannot_print(self):
        for call in (("check", "--format", "json"), ("compile",), ("draw",), ("export",),
                     ("simulate",), ("doc",), ("compare", "spec.gt"), ("check", "--help")):
            with self.subTest(call):
                self.shell('exec "$@" >&-', *call, "spec.gt", status=2)

    def test_one_that_prints_nothing_needs_no_output(self):
        for output in ("out.hpp", "/dev/null"):
            self.shell('exec "$@" <&- >&- 2>&-', "compile", "spec.gt", "-o", output)
        self.assertIn("PingPong", self.read("out.hpp"))

    def test_without_standard_error_the_status_is_the_same(self):
        self.write("bad.gt", "main = nothing;")
        for errors in ("2>&-", "2>/dev/full"):
            with self.subTest(errors):
                self.shell(f'exec "$@" {errors}', "check", "bad.gt", status=1)
                # A run that resumes a pipe says so.
                for label in ("ping", "pong"):
                    self.shell(f'exec "$@" {errors}', *self.CALL, "--resume-with", "rest",
                               stdin=json_lines(label))
                self.assertEqual(self.read("state.lock"), "")

    def test_a_closed_input_is_not_an_empty_one(self):
        for call in (self.CALL, ("check", "-")):
            with self.subTest(call):
                self.assertIn("cannot read", self.shell('exec "$@" <&-', *call, status=2).stderr)


@unittest.skipIf(os.environ.get("SANITIZE"), "the sanitizers need more address space than that")
class OutOfMemory(ResourceTest):
    MEBIBYTES = 160

    def setUp(self):
        super().setUp()
        self.write("log", json_lines("pong"))

    def fill_log(self):
        """Its keys alone take as much memory as there is."""
        with (self.folder / "log").open("a") as log:
            for number in range(self.MEBIBYTES * 64):
                log.write(f'{{"conversation":"{number:016384}","label":"ping"}}\n')

    def run_out(self, *args):
        done = self.shell(f'ulimit -v {self.MEBIBYTES * 1024}; exec "$@"', "monitor", "spec.gt",
                          "log", *args, status=3)
        self.assertRegex(done.stderr, "(?s)out of memory.*--reuse-keys.*--idle")
        self.assertNotIn("--max-states", done.stderr)
        return done

    def test_the_findings_so_far_and_the_summary_are_printed(self):
        self.fill_log()
        self.assertRegex(self.run_out("--jobs", "1").stdout,
                         r"(?s)^log:1: violation.*\nsummary, when interrupted: .* 1 violation")
        for jobs in ("1", "4"):
            with self.subTest(jobs=jobs):
                output = self.run_out("--jobs", jobs, "--format", "json").stdout
                finding, summary = map(json.loads, output.splitlines())
                self.assertEqual((finding["kind"], finding["line"]), ("violation", 1))
                self.assertEqual((summary["violations"], summary["interrupted"]), (1, True))
                self.assertGreater(summary["events"], 100)

    def test_the_last_checkpoint_stays(self):
        options = ("--checkpoint", "state", "--checkpoint-every", "1h")
        self.gtc("monitor", "spec.gt", "log", *options, status=1)
        before = (self.folder / "state").read_bytes()
        self.fill_log()
        self.assertIn("--fresh", self.run_out(*options).stderr)
        self.assertEqual((self.folder / "state").read_bytes(), before)
