"""For the part `consuming` of bench/run: a nats-server on loopback, and broker.cpp's clients."""
import json
import subprocess
import sys
import time
from pathlib import Path

BENCH = Path(__file__).resolve().parent

sys.path.append(str(BENCH.parent / "samples" / "broker"))
from jetstream import JetStream  # noqa: E402
from local_server import Server, ServerError  # noqa: E402
from nats_client import PATIENCE, Client, NoResponders  # noqa: E402


class Rig:
    """The server has its default limits. Each stream has one subject, which is also its name."""

    def __init__(self, gtc: Path, spec: Path, cxx: str, scratch: Path) -> None:
        self.gtc, self.spec, self.peer = gtc, spec, scratch / "broker"
        flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "libnats"], text=True)
        subprocess.run([cxx, "-std=c++20", "-O2", "-pthread", str(BENCH / "broker.cpp"),
                        "-o", str(self.peer), *flags.split()], check=True)
        try:
            # The client below answers no ping while a measurement runs.
            self.server = Server('ping_interval: "24h"')
        except ServerError as error:
            sys.exit(str(error))
        self.client = Client(self.server.port)
        self.streams = JetStream(self.client)

    def close(self) -> None:
        self.client.close()
        self.server.close()

    def bare(self, *arguments: str) -> list[str]:
        """The command for one of broker.cpp's clients."""
        return [str(self.peer), self.server.url, *arguments]

    def monitor(self, stream: str, *options: str) -> list[str]:
        """The command for gtc."""
        return [str(self.gtc), "monitor", str(self.spec), "--nats", self.server.url,
                "--stream", stream, *options]

    def fill(self, stream: str, log: Path) -> None:
        self.streams.add_stream(stream, stream)
        with log.open() as lines:
            subprocess.run(self.bare("fill", stream), stdin=lines, check=True)

    def checkpoint_pieces(self, stream: str) -> list[int]:
        """The bytes in each."""
        return [len(value) for key, value in self.streams.bucket("gtc").items()
                if key.startswith(f"{stream}.") and ".piece." in key]

    def reply_times(self, command: list[str], log: Path) -> tuple[float, float]:
        """The median microseconds of a gate, and of a publish to a stream that nobody reads.

        `command` runs the gate, from the subject `ask` to the stream `gated`.
        """
        for stream in ("gated", "bare"):
            self.streams.add_stream(stream, stream)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as gate, log.open() as lines:
            try:
                self._wait_for_gate(gate)
                times = json.loads(subprocess.check_output(self.bare("ask", "ask", "bare"),
                                                           stdin=lines))
            finally:
                gate.kill()
        return times["gate"], times["publish"]

    def _wait_for_gate(self, gate: "subprocess.Popen[bytes]") -> None:
        deadline = time.monotonic() + PATIENCE
        while gate.poll() is None and time.monotonic() < deadline:
            try:
                self.client.request("ask", b"{}")  # malformed, so it moves no conversation
                return
            except NoResponders:
                time.sleep(0.02)
        sys.exit("the gate does not start")
