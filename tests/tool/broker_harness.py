"""What the tests of `monitor --nats` share. Each test has a real nats-server on loopback."""
import json
import os
import re
import select
import socket
import subprocess
import sys
import time

from harness import GTC, ROOT, ToolTest

sys.path.append(str(ROOT / "samples" / "broker"))
import gate  # noqa: E402
from jetstream import JetStream  # noqa: E402
from local_server import Server, partitioned  # noqa: E402
from nats_client import HOST, PATIENCE, Client, NoResponders  # noqa: E402

ORDERS = "protocol Orders; message order; message pay; message ship; main = order : pay : ship;\n"
DEADLINE = ("protocol Deadline; message ask; message reply;\n"
            "deadline reply within 100ms after ask; main = (ask : reply)*;\n")
HEAD = "EVENTS.Orders.all.head"


def event(label, conversation="a", **values):
    return {"conversation": conversation, "label": label, **values}


def events(labels, conversation="a"):
    return [event(label, conversation) for label in labels.split()]


def encoded(record):
    """A record is an event, or the bytes of a malformed one."""
    return record if isinstance(record, bytes) else json.dumps(record).encode()


def places(findings):
    return [(each["kind"], each["line"]) for each in findings]


def wait_for(condition, describe):
    """The first true value of `condition()`. `describe()` says what was missed."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {describe()}")
        time.sleep(0.005)
    return value


class Monitor:
    """A run of gtc. Its output goes to files, so that it never waits for the test.

    But one that is `held` writes to a pipe that only `finish` reads, so enough findings stall it.
    """

    def __init__(self, arguments, stem, environment, held):
        self._output, self._errors = stem.with_suffix(".out"), stem.with_suffix(".err")
        inherited = {name: value for name, value in os.environ.items()
                     if not name.startswith("NATS_")}
        with self._output.open("wb") as output, self._errors.open("wb") as errors:
            self.process = subprocess.Popen(
                [GTC, *arguments], cwd=stem.parent, env={**inherited, **environment},
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE if held else output, stderr=errors)

    def __str__(self):
        return (f"{self.process.args[1:]}, with status {self.process.poll()}:\n"
                f"{self.output[-2000:]}{self.errors[-4000:]}")

    @property
    def output(self):
        return self._output.read_text(encoding="utf-8", errors="replace")

    @property
    def errors(self):
        return self._errors.read_text(encoding="utf-8", errors="replace")

    def lines(self):
        # A run that is busy or was killed may have written half a line.
        return [json.loads(line) for line in self.output.split("\n")[:-1]]

    @property
    def findings(self):
        return [each for each in self.lines() if each["kind"] != "summary"]

    @property
    def summary(self):
        [summary] = (each for each in self.lines() if each["kind"] == "summary")
        return summary

    def totals(self):
        return self.summary["events"], self.summary["violations"]

    def wait_until(self, condition, what):
        """Like `wait_for`, but it fails at once if gtc ends first."""
        def check():
            has_ended = self.process.poll() is not None
            value = condition()
            if has_ended and not value:
                raise AssertionError(f"gtc ended before {what}: {self}")
            return value
        return wait_for(check, lambda: f"{what}: {self}")

    def wait_for_finding(self, **values):
        return self.wait_until(
            lambda: next((each for each in self.findings if values.items() <= each.items()), None),
            f"a finding with {values}")

    def wait_for_standby(self):
        self.wait_until(lambda: "standby" in self.errors, "its note on being a standby")

    def wait_for_held_output(self):
        self.wait_until(lambda: select.select([self.process.stdout], [], [], 0)[0], "any output")

    def finish(self, *statuses):
        """Wait for it to end with one of these statuses."""
        try:
            held_output, _ = self.process.communicate(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"gtc does not end: {self}") from None
        if held_output:
            self._output.write_bytes(held_output)
        if self.process.returncode not in statuses:
            raise AssertionError(f"the status is none of {statuses}: {self}")
        self._check_sanitizers()
        return self

    def stop(self, status):
        self.process.terminate()
        return self.finish(status)

    def kill(self):
        self.process.kill()
        self.process.wait()
        if self.process.stdout:
            self.process.stdout.close()
        self._check_sanitizers()

    def _check_sanitizers(self):
        # Their exit status is also that of a violation.
        if re.search(r"Sanitizer|runtime error:", self.errors):
            raise AssertionError(str(self))


class BrokerTest(ToolTest):
    """By default a run judges the stream EVENTS by ORDERS, and prints JSON."""

    def setUp(self):
        super().setUp()
        self.runs = 0
        self.write("orders.gt", ORDERS)

    def serve(self, configuration="", subject="events.*", **access):
        """Start the server and make the stream. `access` is for the test's own client."""
        self.server = Server(configuration)
        self.addCleanup(self.server.close)
        self.access = access
        self.connect()
        self.streams.add_stream("EVENTS", subject)

    def serve_partitions(self, count):
        self.serve(f"mappings {{\n{partitioned('events', count)}{partitioned('ask', count)}}}",
                   "events.*.*")

    def serve_cluster(self, first_event):
        """Three servers, and the stream with a replica on each. The first is `self.server`."""
        # JetStream wants a route in every configuration, so the first server's port is needed now.
        with socket.create_server((HOST, 0)) as probe:
            seed = probe.getsockname()[1]
        servers = []
        for number, port in enumerate((seed, -1, -1)):
            servers.append(Server(f'server_name: s{number}\ncluster {{ name: test, host: "{HOST}", '
                                  f'port: {port}, routes: ["nats://{HOST}:{seed}"] }}'))
            self.addCleanup(servers[-1].close)
        self.server, self.access = servers[0], {}
        self.connect()
        settings = json.dumps({"name": "EVENTS", "subjects": ["events.*"], "num_replicas": 3})

        def succeeds(subject, body):
            # Until the servers have met and have a leader, the answer is an error or nothing.
            try:
                return "error" not in self.client.request(subject, body, {"Nats-Msg-Id": "first"},
                                                          timeout=0.5).json()
            except (NoResponders, TimeoutError):
                return False

        wait_for(lambda: succeeds("$JS.API.STREAM.CREATE.EVENTS", settings.encode()),
                 lambda: "a stream on the cluster")
        wait_for(lambda: succeeds("events.a", encoded(first_event)), lambda: "the stream's leader")
        return servers

    def new_client(self):
        client = Client(self.server.port, **self.access)
        self.addCleanup(client.close)
        return client

    def connect(self):
        self.client = self.new_client()
        self.streams = JetStream(self.client)

    def restart_server(self):
        self.server.kill()
        self.server.start()
        self.connect()

    def dead_url(self):
        """Its port is the test's own, and refuses connections."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.bind((HOST, 0))
        return f"nats://{HOST}:{holder.getsockname()[1]}"

    def publish(self, records, subject=None):
        """By default each goes to events.CONVERSATION."""
        def subject_of(record):
            return subject or "events." + ("bad" if isinstance(record, bytes)
                                           else record.get("conversation", "none"))
        self.streams.append((subject_of(each), encoded(each)) for each in records)

    def stored(self, stream="EVENTS"):
        return list(self.streams.messages(stream))

    def checkpoints(self):
        return self.streams.bucket("gtc")

    def pieces(self):
        return {key: value for key, value in self.checkpoints().items() if ".piece." in key}

    def launch_gtc(self, *arguments, environment=None, held=False):
        self.runs += 1
        monitor = Monitor(arguments, self.folder / f"run{self.runs}", environment or {}, held)
        self.addCleanup(monitor.kill)
        return monitor

    def launch(self, *arguments, spec="orders.gt", url=None, stream="EVENTS", form="json",
               **options):
        return self.launch_gtc("monitor", spec, "--nats", url or self.server.url, "--stream",
                               stream, "--format", form, *arguments, **options)

    def drain(self, *arguments, status=0, **options):
        return self.launch("--drain", *arguments, **options).finish(status)

    def assert_refused(self, words, *arguments, **options):
        """The run ends with an error that matches `words`, and changes no checkpoint."""
        before = self.checkpoints()
        monitor = self.launch(*arguments, **options).finish(2)
        self.assertRegex(monitor.errors, f"(?is)error.*({words})")
        self.assertEqual(monitor.findings, [])
        self.assertEqual(self.checkpoints(), before)
        return monitor

    def judge_as_file(self, records, *arguments, spec="orders.gt"):
        """A run with no broker. The file is named as the stream is, so findings are comparable."""
        self.write("EVENTS", b"".join(encoded(each) + b"\n" for each in records))
        return self.launch_gtc("monitor", spec, "EVENTS", "--log-format", "jsonl", "--format",
                               "json", *arguments).finish(0, 1, 2)

    def request(self, monitor, record, subject="ask", request_id=None):
        """The first answer of a gate, which may still be starting."""
        def attempt():
            try:
                headers = {"Nats-Msg-Id": request_id} if request_id else None
                return self.client.request(subject, encoded(record), headers, patience).json()
            except NoResponders:
                return None
            except TimeoutError:
                if patience == PATIENCE:
                    raise
                return None

        # The server may not know yet that a killed gate is gone. Only a request with an id can be
        # repeated.
        patience = PATIENCE / 10 if request_id else PATIENCE
        return monitor.wait_until(attempt, "a gate that listens")

    def ask_patiently(self, client, record, request_id):
        """The verdict, whatever crashes meanwhile."""
        return gate.ask(client, f"ask.{record['conversation']}", record, request_id, 0.2)

    def metrics(self, name="metrics.prom"):
        path = self.folder / name
        text = path.read_text() if path.exists() else ""
        return {metric: float(value)
                for metric, value in re.findall(r"^(\w+){.*} (\S+)$", text, re.M)}

    def wait_for_metrics(self, monitor, name="metrics.prom", **values):
        monitor.wait_until(lambda: values.items() <= self.metrics(name).items(),
                           f"the metrics {values}")
        return self.metrics(name)


class OneStream(BrokerTest):
    def setUp(self):
        super().setUp()
        self.serve()
