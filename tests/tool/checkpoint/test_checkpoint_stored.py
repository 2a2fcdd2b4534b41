"""The checkpoints in tests/checkpoints, which every later gtc must open.

formatF/NAME.ckpt is in format F, and was made on the first half of NAME.jsonl. Never change one,
nor its spec, log or options. GTC_UPDATE=1 writes the missing ones, in the latest format.
"""
import os

from checkpoint_harness import CHECKPOINT, CheckpointTest, outcome, without_kinds
from harness import ROOT

STORED = ROOT / "tests/checkpoints"


class Stored(CheckpointTest):
    def assert_opens(self, spec, options, outcomes, holds_events=False):
        """`outcomes` must be among those of the second half, or that would prove little."""
        name = spec.partition(".")[0]
        lines = (STORED / f"{name}.jsonl").read_bytes().splitlines(True)
        self.write(spec, (STORED / spec).read_bytes())
        log = self.write(f"{name}.jsonl", b"".join(lines[:len(lines) // 2]))
        call = spec, log, "--verdicts", *options
        before = self.settle(*call, is_cut=holds_events)
        current = STORED / f"format{int(self.checkpoint().split()[2])}/{name}.ckpt"
        if os.environ.get("GTC_UPDATE") and not current.exists():
            current.parent.mkdir(exist_ok=True)
            current.write_bytes(self.checkpoint())
        self.assertTrue(current.exists(), f"GTC_UPDATE=1 writes {current.name}")
        self.assertNotIn(self.folder.name.encode(), self.checkpoint())

        self.write(log, b"".join(lines))
        expected = self.undisturbed(*call)
        self.assertLessEqual(set(outcomes.split()),
                             set(map(outcome, expected.findings[len(before):])))
        for stored in STORED.glob(f"format*/{name}.ckpt"):
            with self.subTest(stored.parent.name):
                self.write(CHECKPOINT, stored.read_bytes())
                run = self.resume(*call)
                # Before format 4, a checkpoint had no tally.
                kept = list if stored.parent.name >= "format4" else without_kinds
                self.assertEqual((kept(before + run.findings), run.status),
                                 (kept(expected.findings), expected.status), run.stderr)

    def test_forks_catch_constraints_and_coverage(self):
        self.assert_opens("order.gt", ["--coverage"], "accepted locked unexpected coverage")

    def test_recursion_and_ambiguity(self):
        self.assert_opens("nesting.gt", ["--trace"], "accepted unexpected incomplete")

    def test_timers_and_a_time_without_a_year(self):
        self.assert_opens("timers.gt", ["--time-format", "%b %d %T", "--idle", "1h"],
                          "accepted deadline unexpected idle")

    def test_events_that_wait_to_be_sorted(self):
        self.assert_opens("held.gt", ["--order", "time", "--lateness", "10s", "--reuse-keys"],
                          "accepted condition deadline", holds_events=True)

    def test_variables(self):
        self.assert_opens("variables.gt", ["--trace"], "accepted condition")

    def test_keys_and_collections(self):
        self.assert_opens("keys.gt", ["--trace"], "accepted unexpected condition deadline")

    def test_slices_and_role_bindings(self):
        self.assert_opens("slices.gt", ["--each", "id", "--bind-roles", "--reuse-keys"],
                          "accepted unknown unexpected deadline")

    def test_the_view_of_a_role(self):
        self.assert_opens("view.gt", ["--role", "c", "--trace", "--coverage"],
                          "accepted unexpected coverage")

    def test_a_net(self):
        """format2-dfa has checkpoints from a gtc that ran a net by its automaton."""
        self.assert_opens("parcel.pnml", ["--coverage"], "accepted unexpected incomplete coverage")
        changed = (STORED / "parcel.pnml").read_text().replace('target="o"', 'target="i"')
        self.write("parcel.pnml", changed)
        for stored in STORED.glob("format*/parcel.ckpt"):
            self.write(CHECKPOINT, stored.read_bytes())
            run = self.resume("parcel.pnml", "parcel.jsonl", "--verdicts", "--coverage", status=2)
            self.assertIn("does not fit", run.stderr)

    def test_a_net_without_its_automaton(self):
        """With `--start anywhere`, a conversation may be in several states of the automaton."""
        self.assert_opens("anywhere.pnml", ["--start", "anywhere"], "accepted unexpected")

    def test_bspl(self):
        self.assert_opens("quote.bspl", ["--bind-roles"], "accepted condition locked incomplete")

    def test_splee(self):
        self.assert_opens("auction.splee", [], "accepted condition")
