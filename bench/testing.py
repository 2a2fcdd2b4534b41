"""The part of bench/run for `gtc test` and `simulate --cover`. It counts events, not seconds."""
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from measuring import Row, figure, measure

BENCH = Path(__file__).resolve().parent
MQTT = "mqtt/3.1.1.gt"
SEEDS = range(1, 6)
# The ways through the exchanges of one identifier that mqtt_client offers, by MqttClientId and
# MqttBrokerId of the spec. The events of the client are in lower case.
EXCHANGES = (
    "publish1 PUBACK", "publish1 resend", "subscribe SUBACK", "subscribe subscribe",
    "unsubscribe UNSUBACK", "unsubscribe unsubscribe", "publish2 resend",
    "publish2 PUBREC pubrel PUBCOMP", "publish2 PUBREC pubrel pubrel", "PUBLISH1 puback",
    "PUBLISH1 RESEND", "PUBLISH2 RESEND", "PUBLISH2 pubrec RESEND",
    "PUBLISH2 pubrec PUBREL pubcomp", "PUBLISH2 pubrec PUBREL PUBREL")


def least_tour(transitions: int) -> int:
    """A lower bound on the events of a tour, even if the client always chooses as it should.

    An event takes one transition. Each way through an exchange has a last transition of its own,
    so a tour repeats the beginnings that they share.
    """
    ways = [each.split() for each in EXCHANGES]
    distinct = {tuple(way[:end + 1]) for way in ways for end in range(len(way))}
    return transitions + sum(map(len, ways)) - len(distinct)


def coverage(*command: str | Path) -> tuple[set[str], int]:
    """The transitions that a test takes, and its events up to the last new one."""
    report = json.loads(measure(*command, cores=2).output.splitlines()[0])
    return set(report["taken"]), report["events"]


def testing(gtc: Path, scratch: Path) -> Iterator[Row]:
    def client(seed: int, *options: str) -> tuple[set[str], int]:
        (scratch / "runs").unlink(missing_ok=True)
        return coverage(gtc, "test", MQTT, "--play=broker", "--speaks=turns", "--format=json",
                        f"--seed={seed}", *options, "--", sys.executable, BENCH / "mqtt_client",
                        scratch / "runs", str(seed))

    tests = [client(seed) for seed in SEEDS]
    # What the client offers is all that any test has taken, a long one among them.
    offered = client(0, "--tries=30", "--random=10")[0].union(*(taken for taken, _ in tests))
    fewest, tour = min(len(taken) for taken, _ in tests), least_tour(len(offered))
    least, *_, most = sorted(events for _, events in tests)
    yield Row(f"`test`, an MQTT client, {len(SEEDS)} seeds",
              f"{fewest} of its {len(offered)} transitions in {least} to {most} events",
              f"the shortest tour: at least {tour} events", f"{tour / most:.3g}",
              "every transition, and a ratio of 0.2", fewest == len(offered) and most <= 5 * tour)

    taken, events = coverage("env", f"GTC={gtc}", BENCH.parent / "samples/testing/test_mosquitto",
                             "--quiet=5ms", "--format=json")
    yield Row("`test`, mosquitto", f"{len(taken)} transitions in {events} events")
    cost = measure(gtc, "simulate", MQTT, "--cover")
    yield Row("`simulate --cover`, MQTT",
              f"{len(cost.output.splitlines())} events; {figure(cost.cpu_seconds, 's')}")
