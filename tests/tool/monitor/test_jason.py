"""samples/jason: the Java client of the gate, and the agent architecture on real Jason.

JASON_JAR names Jason's jar, or a class path that has it. Without it only the client is tested.
"""
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import DEADLINE, GTC, PING_PONG, ROOT, ToolTest, json_lines

SAMPLE = ROOT / "samples/jason"
JASON = os.pathsep.join(os.path.abspath(each)
                        for each in os.environ.get("JASON_JAR", "").split(os.pathsep) if each)
PATIENCE = 60
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
ACCEPTED = json.dumps({"kind": "accepted", "file": "stdin"})

DRIVER = """\
package gtc;

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.*;

/** Driver GTC MILLISECONDS OPTION...: obeys each line of its input, and prints what happens. */
public final class Driver {
  static final Semaphore NOTICES = new Semaphore(0);

  static void say(Object... words) {
    System.out.println(Json.write(List.of(words)));
  }

  public static void main(String[] args) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    try (Gate gate = Gate.start(args[0], "spec.gt", List.of(args).subList(2, args.length),
             Duration.ofMillis(Long.parseLong(args[1])), finding -> {
               say("notice", finding.kind());
               NOTICES.release();
             })) {
      for (String line : input.lines().toList()) {
        try {
          obey(gate, Json.readObject(line));
        } catch (IOException | IllegalArgumentException error) {
          say("error", error.getMessage());
        }
      }
    } catch (IOException error) {
      say("failed", error.getMessage());
    }
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      child.onExit().get();
    }
  }

  static void obey(Gate gate, Map<String, Object> event) throws Exception {
    switch (String.valueOf(event.get("label"))) {
      case "AWAIT" -> NOTICES.acquire();
      case "CLOSE" -> gate.close();
      case "INTERRUPT" -> Thread.currentThread().interrupt();
      case "INTERRUPTED" -> say("interrupted", Thread.interrupted());
      case "NAN" -> gate.ask(Map.of("label", "ping", "size", Double.NaN));
      case "THREADS" -> say("right", rightAnswersInThreads(gate));
      default -> {
        Finding answer = gate.ask(event);
        say(answer.allows() ? "pass" : "stop", answer.kind(), answer.explanation());
      }
    }
  }

  static int rightAnswersInThreads(Gate gate) throws Exception {
    ExecutorService pool = Executors.newCachedThreadPool();
    List<Future<Integer>> counts = new ArrayList<>();
    for (String name : List.of("a", "b", "c", "d")) {
      counts.add(pool.submit(() -> {
        int right = 0;
        for (int i = 0; i < 150; i++) {
          Finding answer =
              gate.ask(Map.of("conversation", name, "label", i % 3 == 0 ? "ping" : "pong"));
          if (name.equals(answer.values().get("conversation")) && answer.allows() == (i % 3 < 2)) {
            right++;
          }
        }
        return right;
      }));
    }
    pool.shutdown();
    int total = 0;
    for (Future<Integer> count : counts) {
      total += count.get();
    }
    return total;
  }
}
"""


class JavaTest(ToolTest):
    @classmethod
    def compile(cls, sources, *libraries):
        """Compiles files, given as names and texts, and sets the class path that has them."""
        if not shutil.which("javac"):
            raise AssertionError("this test needs the package default-jdk-headless")
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        for name, text in sources.items():
            Path(folder.name, name).write_text(text, "utf-8")
        cls.class_path = os.pathsep.join([folder.name, *libraries])
        # A jar's manifest may name others that are not there, which is no fault of the sample.
        warnings = "-Xlint:all,-path" if libraries else "-Xlint:all"
        subprocess.run(["javac", *(f"-J{each}" for each in QUICK_START), warnings, "-Werror",
                        "-cp", cls.class_path, "-d", ".", *sources], cwd=folder.name, check=True)

    def java(self, *args, **options):
        return self.run_program("timeout", str(PATIENCE), "java", *QUICK_START,
                                "-cp", self.class_path, *args, **options)


def sample_sources():
    return {path.name: path.read_text("utf-8") for path in SAMPLE.glob("gtc/*.java")}


class Client(JavaTest):
    @classmethod
    def setUpClass(cls):
        sources = {**sample_sources(), "Driver.java": DRIVER}
        del sources["GateArch.java"]
        cls.compile(sources)

    def drive(self, spec, *steps, options=(), program=GTC, seconds=PATIENCE):
        self.write("spec.gt", spec)
        done = self.java("gtc.Driver", program, str(int(seconds * 1000)), *options,
                         stdin=json_lines(*steps))
        self.stderr = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def outcomes(self, *args, **options):
        return [" ".join(map(str, each[:2])) for each in self.drive(*args, **options)]

    def stand_in(self, script, *steps, **options):
        """The outcomes with a shell script in the place of gtc."""
        path = self.folder / self.write("stand_in", f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return self.outcomes("", *steps, program=path, **options)

    def test_each_event_gets_its_verdict(self):
        self.assertEqual(
            self.outcomes(PING_PONG, "ping", "ping", {}, "NAN", "other", "pong", "CLOSE", "ping",
                          options=["--ignore-unknown"]),
            ["pass accepted", "stop violation", "stop malformed", "error JSON has no value for NaN",
             "pass skipped", "pass accepted", "notice incomplete", "notice summary",
             "error the gate is closed"])

    def test_text_survives_both_ways(self):
        text = 'a"b\\c\n\té\U0001f34a'
        spec = (f"message say(text = {json.dumps(text)}) from a to b; roles a, b; main = say;")
        event = {"label": "say", "text": text, "from": "a", "to": ["b"], "more": [1.5, None, True]}
        wrong, right, _ = self.drive(spec, {**event, "from": 'é"\U0001f34a'}, event)
        self.assertIn('say must come from a, not ', wrong[2])
        self.assertIn('"\U0001f34a', wrong[2])
        self.assertEqual(right[0], "pass")

    def test_threads_get_their_own_answers(self):
        self.assertEqual(self.drive(PING_PONG, "THREADS")[0], ["right", 600])

    def test_an_interrupt_loses_no_answer(self):
        self.assertEqual(self.outcomes(PING_PONG, "INTERRUPT", "ping", "INTERRUPTED", "ping")[:3],
                         ["pass accepted", "interrupted True", "stop violation"])

    def test_a_missed_deadline_is_no_answer(self):
        self.assertEqual(
            self.outcomes(DEADLINE, {"label": "ask", "time": 0}, {"label": "reply", "time": 9}),
            ["pass accepted", "notice violation", "pass accepted", "notice summary"])

    def test_a_finding_comes_while_nobody_asks(self):
        outcomes = self.outcomes(DEADLINE.replace("5s", "50ms"), "ask", "AWAIT", "reply",
                                 options=["--clock", "wall"])
        self.assertCountEqual(outcomes[:2], ["pass accepted", "notice violation"])
        self.assertEqual(outcomes[2:], ["pass accepted", "notice summary"])

    def test_no_other_kind_is_an_answer(self):
        lines = json_lines({"keys": {"kind": "accepted"}, "kind": "silent"}, {"kind": "new"},
                           {"kind": "undecided", "file": "stdin"})
        self.assertEqual(self.stand_in(f"read event; printf %s '{lines}'; read end", "ping"),
                         ["notice silent", "notice new", "stop undecided"])

    def test_diagnostics_are_passed_on_as_whole_lines(self):
        self.stand_in("read end; printf 'a warning' >&2")
        self.assertEqual(self.stderr.splitlines(True)[-1], "a warning\n")

    def test_a_missing_program_is_an_error(self):
        [outcome] = self.outcomes(PING_PONG, "ping", program=self.folder / "absent")
        self.assertRegex(outcome, "^failed .*absent")

    def test_a_faulty_spec_is_an_error(self):
        outcomes = self.outcomes("main = ping;", "ping")
        self.assertEqual(outcomes[-2:], ["error gtc exited with status 2",
                                         "failed gtc exited with status 2"])
        self.assertIn("ping", self.stderr)

    def test_a_death_is_an_error_from_then_on(self):
        reason = "gtc exited with status 137"
        self.assertEqual(
            self.stand_in(f"read event; echo '{ACCEPTED}'; read event; kill -9 $$", "a", "b", "c"),
            ["pass accepted", f"error {reason}", f"error {reason}", f"failed {reason}"])

    def test_a_stall_is_an_error_even_if_the_pipe_is_full(self):
        reason = "gtc gave no answer within 100 ms"
        self.assertEqual(self.stand_in("exec sleep 100", "a" * 200_000, "b", seconds=0.1),
                         [f"error {reason}", f"error {reason}", f"failed {reason}"])

    def test_a_stall_at_the_end_is_an_error(self):
        self.assertEqual(self.stand_in("exec sleep 100", seconds=0.1),
                         ["failed gtc did not end within 100 ms"])

    def test_half_an_answer_is_an_error(self):
        self.assertRegex(self.stand_in(f"read event; printf %s '{ACCEPTED[:-1]}'", "ping")[0],
                         "^error .*not a JSON object")

    def test_the_answer_to_another_log_is_an_error(self):
        log = self.write("log", json_lines("ping"))
        self.assertRegex(self.outcomes(PING_PONG, "pong", options=[log])[0],
                         "^error .*nobody asked")


@unittest.skipUnless(JASON, "JASON_JAR does not name Jason's jar")
class Architecture(JavaTest):
    @classmethod
    def setUpClass(cls):
        cls.compile(sample_sources(), JASON)

    def setUp(self):
        super().setUp()
        for name in ("jason", "paper"):
            shutil.copytree(ROOT / "samples" / name, self.folder / name)

    def jason(self, project, **settings):
        properties = (f"-Dgtc.{key}={value}" for key, value in {"program": GTC, **settings}.items())
        # Without --no-net, Jason listens on every network interface.
        done = self.java(*properties, f"-Duser.home={self.folder}", "jason.infra.local.RunLocalMAS",
                         project, "--no-net", cwd=self.folder / "jason")
        self.output = done.stdout + done.stderr

    def agents(self, spec, options="", **programs):
        for name, program in programs.items():
            self.write(f"jason/{name}.asl", program)
        agents = "".join(f"{name} agentArchClass gtc.GateArch; " for name in programs)
        self.write("jason/own.mas2j", f"MAS own {{ agents: {agents}}}")
        self.jason("own.mas2j", spec=self.folder / self.write("spec.gt", spec), options=options)

    def said(self, agent):
        return re.findall(rf"^\[{agent}\] (.*)", self.output, re.MULTILINE)

    def assert_summary(self, *counts):
        self.assertTrue(self.said("gtc"), self.output)
        summary = json.loads(self.said("gtc")[-1])
        self.assertEqual((summary["events"], summary["violations"], summary["incomplete"]), counts,
                         self.output)

    def test_honest_agents_trade(self):
        self.jason("trading.mas2j")
        self.assert_summary(7, 0, 0)
        self.assertEqual(self.said("client")[-1], "bought the orange for 10")

    def test_a_cheat_is_stopped(self):
        self.jason("cheating.mas2j")
        self.assert_summary(9, 2, 0)
        self.assertEqual(self.said("client").count("gtc stopped final(orange,1) to seller"), 2)
        self.assertIn("final must come from broker, not client", self.output)
        self.assertNotIn("sold the orange for 1", self.said("seller"))

    def test_a_broadcast_is_one_event(self):
        hear = '+news(N) <- .print(N); .send(a, tell, seen).'
        self.agents(
            'roles a, b, c; message news("/args/0" = 2) from a to {b, c} as tell; message seen;'
            "main = news : seen : seen;", b=hear, c=hear, a="""
            !tell(1).
            +!tell(N) <- .broadcast(tell, news(N)).
            -!tell(_)[error(E)] <- .print(E); !tell(2).
            +seen[source(_)] : seen[source(b)] & seen[source(c)] <- .stopMAS.""")
        self.assert_summary(4, 1, 0)
        self.assertEqual(self.said("a"), ["gtc stopped news(1) to [b, c]", "gtc_refused"])
        self.assertEqual((self.said("b"), self.said("c")), (["2"], ["2"]))

    def test_questions_and_replies_are_judged(self):
        self.agents(
            'message ask = cost as askOne; message reply = cost("/args/0": int) as tell;'
            "main = ask : reply;", b="cost(3).", a="""
            !run.
            +!run <- !ask(b, secret); !ask(nobody, cost(_)); !ask(b, cost(_));
                     .findall(I, .intention(I, _), All); .print(.length(All)); .stopMAS.
            +!ask(Who, What) <- .send(Who, askOne, What, cost(N)); .print(N).
            -!ask(_, _) <- .print(failed).""")
        self.assert_summary(3, 1, 0)
        self.assertEqual(self.said("a"), ["gtc stopped secret to b", "failed", "failed", "3", "1"])

    def test_terms_become_values(self):
        self.agents(
            'message all = "~p"("/args/0" = 3, "/args/1" = 2.5, "/args/2" = "x", "/args/3" = "y z",'
            '  "/args/4" = true, "/args/5": list<int>, "/args/6"?: int, "/args/7" = "f(1)");'
            'message spaced = "n::q"; message text = tell("/args/0" = "hi");'
            'message plan = tellHow; message many = tell("/args/0": list<string>);'
            "main = all : spaced : text : plan : many;", b="", a="""
            !run.
            +!run <- .send(b, tell, ~p(1 + 2, 2.5, x, "y z", true, [1, 2], _, f(1)));
                     .send(b, tell, n::q); .send(b, tell, "hi");
                     .send(b, tellHow, {+!g <- .print(g)}); .send(b, tell, [u, v]); .stopMAS.""")
        self.assert_summary(5, 0, 0)

    def test_nothing_passes_without_gtc(self):
        self.write("jason/seller.asl", """
            !run.
            +!run <- .send(broker, tell, item(orange, 10)).
            -!run[error(E)] <- .print(E); .stopMAS.""")
        for settings in ({"program": self.folder / "absent"}, {"spec": "absent.gt"}):
            with self.subTest(settings):
                self.jason("trading.mas2j", **settings)
                self.assertIn("gtc_unavailable", self.said("seller"))
                self.assertNotIn("is offered", self.output)
