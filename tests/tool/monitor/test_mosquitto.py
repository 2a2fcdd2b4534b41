"""The library's MQTT on the log of a real broker, which the test starts on loopback."""
import json
import os
import re
import shutil
import socket
import subprocess
import time

from harness import ROOT, ToolTest

HOST = "127.0.0.1"
PATIENCE = 60
BURST = 5


class Mosquitto(ToolTest):
    def spawn(self, *command, **options):
        process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def wait_for(self, text, count=1):
        """Returns whether the broker logs the text that often before it exits."""
        deadline = time.monotonic() + PATIENCE
        while self.read("broker.log").count(text) < count:
            if self.broker.poll() is not None:
                return False
            self.assertLess(time.monotonic(), deadline, self.read("broker.log"))
            time.sleep(0.005)
        return True

    def start_broker(self):
        """Another process may take the free port before the broker does, so this tries several."""
        # Debian and conda-forge put it in sbin, which is seldom in PATH.
        sbin = os.environ.get("CONDA_PREFIX", "/usr") + "/sbin"
        path = os.pathsep.join([*os.get_exec_path(), sbin, "/usr/sbin"])
        program = shutil.which("mosquitto", path=path)
        self.assertTrue(program, "this test needs the packages mosquitto and mosquitto-clients")
        for _ in range(5):
            with socket.create_server((HOST, 0)) as probe:
                self.port = probe.getsockname()[1]
            self.write("broker.conf", f"listener {self.port} {HOST}\nallow_anonymous true\n"
                                      "set_tcp_nodelay true\nlog_dest stderr\nlog_type all\n")
            with (self.folder / "broker.log").open("wb") as log:
                self.broker = self.spawn(program, "-c", "broker.conf", stderr=log)
            if self.wait_for(" running"):
                return
        self.fail(self.read("broker.log"))

    def client(self, program, name, *args, **options):
        # The clients read further options from a file in this folder.
        environment = {**os.environ, "XDG_CONFIG_HOME": str(self.folder)}
        return self.spawn(program, "-h", HOST, "-p", str(self.port), "-V", "mqttv311", "-i", name,
                          *args, env=environment, **options)

    def publish(self, qos):
        """Sends a burst of messages, without waiting for their acknowledgements."""
        process = self.client("mosquitto_pub", "writer", "-t", "news", "-q", str(qos), "-l",
                              stdin=subprocess.PIPE)
        process.communicate(b"text\n" * BURST, timeout=PATIENCE)
        self.assertEqual(process.returncode, 0)

    def record_traffic(self):
        """A reader with a persistent session is killed, and later gets what it has missed. The
        broker sends that all at once, so several messages are certain to be in flight.
        """
        self.start_broker()
        reader = ("mosquitto_sub", "reader", "-c", "-t", "news", "-U", "weather", "-q", "2")
        first = self.client(*reader)
        self.assertTrue(self.wait_for("Sending UNSUBACK to reader"))
        self.publish(0)
        first.kill()
        self.assertTrue(self.wait_for("lient reader"))
        self.publish(1)
        self.publish(2)
        second = self.client(*reader)
        self.assertTrue(self.wait_for("Received PUBCOMP from reader", BURST))
        second.terminate()
        self.assertTrue(self.wait_for("lient reader", 2))
        self.broker.terminate()
        self.broker.wait(PATIENCE)
        return self.read("broker.log")

    def judge(self, log, status):
        done = self.run_program(ROOT / "samples/logs/check_mosquitto", "-", "--require-end",
                                "--format", "json", stdin=log, status=status)
        return [*map(json.loads, done.stdout.splitlines())]

    def test_its_log_passes_and_fails_without_a_line(self):
        log = self.record_traffic()
        self.assertRegex(log, rf"(Sending PUBLISH to reader \(d0, q[12].*\n\d+: ){{{2 * BURST}}}")
        [summary] = self.judge(log, status=0)
        events = re.findall(r": (?:Received|Sending|New client|Client|Bad socket) ", log)
        self.assertEqual((summary["events"], summary["conversations"]), (len(events), 2))

        for line, client in (("Sending CONNACK to reader", "reader"),
                             (r"Received PUBLISH from writer \(d0, q1", "writer"),
                             ("Sending PUBREC to writer", "writer"),
                             ("Received PUBREC from reader", "reader")):
            with self.subTest(line):
                finding = self.judge(re.sub(rf".*{line}.*\n", "", log, count=1), status=1)[0]
                self.assertEqual((finding["kind"], finding["conversation"]), ("violation", client))
