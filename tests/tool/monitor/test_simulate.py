"""`gtc simulate`, by hand and at random."""
import json

from harness import PING_PONG, ROOT, ToolTest, window


class Simulate(ToolTest):
    def simulate(self, spec, *args, **options):
        return self.gtc("simulate", self.write("spec.gt", spec), *args, **options).stdout

    def test_a_final_timeout_fires_in_the_monitor(self):
        spec = "message a; timeout t = 1s after a; main = a : t;"
        self.monitor(spec, self.simulate(spec, "--random", "3"), "--require-end")

    def test_a_walk_with_undo_gives_a_log(self):
        lines = self.simulate(PING_PONG, stdin="ping\n1\nundo\nlog\n").splitlines()
        self.assertEqual(lines[-2:], ["> log", '{"label":"ping"}'])

    def test_a_refused_step_fails_a_script(self):
        for typed, answer in (("m1", "m1 waits for m0"), ("a0", "a0 cannot come now"),
                              ("undo", "nothing to undo"), ("quiet", "did you mean `quit`?")):
            self.assertIn(answer, self.simulate(window(2), stdin=typed, status=1))

    def test_a_message_may_have_a_commands_name(self):
        text = self.simulate("message quit; main = quit;", stdin="quit\n:quit\nundo\n")
        self.assertTrue(text.endswith("> :quit\n"))
        self.assertIn("it has ended", text)

    def test_the_seed_decides(self):
        logs = [self.simulate(window(3), "--random", "3", "--seed", seed) for seed in "112"]
        self.assertEqual(logs[0], logs[1])
        self.assertNotEqual(logs[0], logs[2])

    def test_random_conversations_end_if_they_can(self):
        for path in ("smtp.gt", "paper/trading.gt", "rejected/unbounded.gt", "logs/orders.gt"):
            spec = (ROOT / "samples" / path).read_text(encoding="utf-8")
            summary = self.monitor(spec, self.simulate(spec, "--random", "20"), "--require-end")[-1]
            self.assertEqual(summary["conversations"], 20)

    def test_the_planted_faults_are_the_violations(self):
        log = self.simulate(window(3), "--random", "20", "--fault")
        planted = [(line, json.loads(text)["@fault"])
                   for line, text in enumerate(log.splitlines(), 1) if "@fault" in text]
        found = [each for each in self.verdicts(window(3), log, status=1) if each[1] != "accepted"]
        self.assertEqual((len(found), found), (20, planted))

    def test_a_protocol_that_allows_everything_has_no_fault(self):
        self.assertEqual(self.simulate("message m = _; main = m*;", "--random", "1", "--fault",
                                       status=2), "")
