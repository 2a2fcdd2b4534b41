"""The recipe for tshark, on a capture of a real broker that the test starts on loopback."""
import json
import shutil
import socket
import subprocess
import time

import test_mosquitto
from harness import ROOT, skip_without
from test_mosquitto import HOST, PATIENCE

RECIPE = ROOT / "samples/logs/publisher"


def setUpModule():
    skip_without("tshark")


def packet(flags, body=b""):
    return bytes([flags, len(body)]) + body


CONNECT = packet(0x10, b"\0\4MQTT\4\2\0\0\0\6writer")
CONNACK = packet(0x20, b"\0\0")
DISCONNECT = packet(0xE0)


class Tshark(test_mosquitto.Mosquitto):
    # Only the broker is inherited.
    test_its_log_passes_and_fails_without_a_line = None

    def tshark(self, *args):
        return ["tshark", "-n", "-d", f"tcp.port=={self.port},mqtt", *args]

    def wait_for_capture(self, name, text, count=1, poke=lambda: None):
        """Returns whether tshark writes the text that often to the file before it exits."""
        deadline = time.monotonic() + PATIENCE
        while self.read(name).count(text) < count:
            if self.capture.poll() is not None:
                return False
            self.assertLess(time.monotonic(), deadline, self.read("tshark.err"))
            poke()
            time.sleep(0.05)
        return True

    def connect(self):
        return socket.create_connection((HOST, self.port), timeout=PATIENCE)

    def start_capture(self):
        """tshark says that it is capturing before it is, so this connects until it sees that."""
        self.assertTrue(shutil.which("tshark"), "this test needs the package tshark")
        command = self.tshark("-i", "lo", "-p", "-f", f"host {HOST} and tcp port {self.port}",
                              "-w", "capture.pcapng", "-P", "-l")
        with (self.folder / "tshark.out").open("wb") as out, \
                (self.folder / "tshark.err").open("wb") as err:
            self.capture = subprocess.Popen(command, cwd=self.folder, stdin=subprocess.DEVNULL,
                                            stdout=out, stderr=err)
        self.addCleanup(self.stop_capture)
        if self.wait_for_capture("tshark.out", "[SYN]", poke=lambda: self.connect().close()):
            return
        error = self.read("tshark.err")
        if "permission" in error.lower() or "not permitted" in error:
            self.skipTest("this user may not capture packets on the loopback interface")
        self.fail(error)

    def stop_capture(self):
        """SIGKILL would leave tshark's child, dumpcap, running."""
        self.capture.terminate()
        self.capture.wait(PATIENCE)

    def publish_in_one_frame(self, *ids):
        """No client program would use an id twice, or promise to send its packets together."""
        with self.connect() as client, client.makefile("rb") as answers:
            client.sendall(CONNECT)
            self.assertEqual(answers.read(len(CONNACK)), CONNACK)
            client.sendall(b"".join(packet(0x32, b"\0\4news\0%ctext" % each) for each in ids))
            acknowledgements = b"".join(packet(0x40, bytes([0, each])) for each in ids)
            self.assertEqual(answers.read(len(acknowledgements)), acknowledgements)
            client.sendall(DISCONNECT)
            self.assertEqual(answers.read(), b"")

    def judge_capture(self, text, status):
        done = self.gtc("monitor", RECIPE.with_suffix(".gt"), self.write("capture.json", text),
                        "--config", RECIPE.with_suffix(".toml"), "--require-end",
                        "--format", "json", status=status)
        self.assertEqual(done.stderr, "")
        return [*map(json.loads, done.stdout.splitlines())]

    def test_a_capture_with_several_packets_in_a_frame(self):
        self.start_broker()
        self.start_capture()
        self.publish(qos=1)
        self.publish_in_one_frame(1, 2, 3)
        self.publish_in_one_frame(7, 8, 7)
        self.assertTrue(self.wait_for_capture("tshark.out", "Disconnect Req", 3),
                        self.read("tshark.err"))
        self.stop_capture()

        text = self.run_program(*self.tshark("-r", "capture.pcapng", "-Y", "mqtt", "-T", "json",
                                             "--no-duplicate-keys")).stdout
        frames = json.loads(text)
        layers = [frame["_source"]["layers"] for frame in frames]
        ids = [[each.get("mqtt.msgid") for each in layer["mqtt"]]
               for layer in layers if isinstance(layer["mqtt"], list)]
        self.assertIn(["1", "2", "3"], ids)
        self.assertIn(["7", "8", "7"], ids)
        streams = [layer["tcp"]["tcp.stream"] for layer in layers]
        faulty = max(streams, key=int)

        # Each connection has CONNECT, CONNACK and DISCONNECT, and two packets for each message.
        sound_events = (3 + 2 * test_mosquitto.BURST) + (3 + 2 * 3)
        first, *_, summary = self.judge_capture(text, status=1)
        self.assertEqual((first["reason"], first["conversation"], first["label"], first["keys"]),
                         ("unexpected", faulty, "3", {"id": 7}))
        self.assertEqual([summary[key] for key in ("events", "conversations",
                                                   "violating_conversations", "malformed")],
                         [sound_events + 3 + 2 * 3, 3, 1, 0])

        sound = [frame for frame, stream in zip(frames, streams) if stream != faulty]
        [summary] = self.judge_capture(json.dumps(sound, indent=2), status=0)
        self.assertEqual((summary["events"], summary["conversations"]), (sound_events, 2))
