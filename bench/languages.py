"""The parts of bench/run for programs that are not written in C++."""
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import Row, against, figure, measure, under

BENCH = Path(__file__).resolve().parent
# Makes a family's input of some size, in a file of that name.
Generate = Callable[[str, int, str], Path]
SERVER = """import json, sys
for line in sys.stdin:
    if "id" in (call := json.loads(line)):
        result = {"content": [{"type": "text", "text": "Sunny, with a light wind from the west"}]}
        print(json.dumps({"jsonrpc": "2.0", "id": call["id"], "result": result}), flush=True)"""


def stepping_in_c(gtc: Path, cxx: str, scratch: Path, generate: Generate) -> Iterator[Row]:
    for family, n in (("window", 3), ("bids", 3), ("timed-publications", 64)):
        name = family.replace("-", "_")
        for language, suffix in (("c", "h"), ("c++", "hpp")):
            measure(gtc, "compile", generate(family, n, "spec.gt"), "--language", language,
                    "--namespace", name, "-o", scratch / f"{name}.{suffix}")
    flags = ("-O2", "-I", str(scratch), "-I", str(BENCH.parent / "runtime/c"))
    measure(cxx, "-xc", "-std=c99", *flags, "-c", BENCH / "c_step.c", "-o", scratch / "c_step.o")
    measure(cxx, "-std=c++20", *flags, BENCH / "c_step.cpp", scratch / "c_step.o",
            "-o", scratch / "c_step")
    times = json.loads(measure(scratch / "c_step").output)
    for name, kind in (("a step in C, window 3", "symbol"), ("the same with an event", "event"),
                       ("a step in C, bids", "data"),
                       ("a step in C, 64 open keys with deadlines", "keys")):
        yield against(name, times[f"c {kind}"], "C++", times[kind], "ns", 1 / 1.1)


def stepping_in_python(gtc: Path, scratch: Path, generate: Generate) -> Iterator[Row]:
    """The package is that of the build which has the program."""
    measure("cmake", "--install", gtc.parents[1], "--component=wheel", "--prefix", scratch / "site")

    def microseconds(family: str) -> float:
        spec, log = generate(family, 3, "spec.gt"), generate(f"{family}-log", 200_000, "log")
        return float(measure("env", f"PYTHONPATH={scratch / 'site'}", sys.executable,
                             BENCH / "python_step", spec, log).output) / 1000

    yield under("a step in Python, window 3", microseconds("window"), "µs", 2)
    yield Row("a step in Python, bids, with one field", figure(microseconds("bids"), "µs"))


def round_trip(*command: str | Path) -> float:
    """The median microseconds of 20,000 calls of a tool in one session of MCP."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          bufsize=1, text=True) as server:
        assert server.stdin is not None and server.stdout is not None
        calls: list[dict[str, object]] = [{"method": "initialize", "id": 0},
                                          {"method": "notifications/initialized"}]
        calls += [
            {"method": "tools/call", "id": number,
             "params": {"name": "get_weather", "arguments": {"city": f"City {number}"}}}
            for number in range(1, 20_001)]
        times = []
        for call in calls:
            line = json.dumps({"jsonrpc": "2.0", **call}) + "\n"
            start = time.perf_counter()
            server.stdin.write(line)
            if "id" in call and '"result"' not in (answer := server.stdout.readline()):
                sys.exit(f"a valid call gets the answer {answer}")
            times.append(time.perf_counter() - start)
        server.stdin.close()
    return statistics.median(times) * 1e6


def relaying(gtc: Path, scratch: Path) -> Iterator[Row]:
    server = (sys.executable, "-c", SERVER)
    direct = round_trip(*server)
    for options in ((), ("--enforce", f"--record={scratch / 'log'}")):
        added = round_trip(gtc, "proxy", "mcp/2025-11-25.gt", f"--findings={scratch / 'found'}",
                           *options, "--", *server) - direct
        row = under("the same with `--enforce --record`" if options else
                    "`proxy`: what it adds to a round trip of MCP", added, "µs", 100)
        row.peer = f"the round trip alone: {figure(direct, 'µs')}"
        yield row
