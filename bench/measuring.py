"""Running a program for its cost, and the rows of the table that bench/run prints."""
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Cost:
    cpu_seconds: float
    wall_seconds: float
    megabytes: float
    output: str


@dataclass
class Row:
    measure: str
    gtc: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    is_met: bool = True

    def cells(self) -> list[str]:
        return [self.measure, self.gtc, self.peer, self.ratio]


def measure(*command: str | Path, worst_status: int = 0, cores: int = 1) -> Cost:
    """Run a command once, on so many cores. gtc starts a thread for each that it may use."""
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                          preexec_fn=lambda: os.sched_setaffinity(0, allowed)) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    wall_seconds = time.perf_counter() - start
    if not 0 <= process.returncode <= worst_status:
        sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}\n{output}")
    return Cost(usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss * 1024 / 1e6, output)


def best(costs: list[Cost]) -> Cost:
    return Cost(min(cost.cpu_seconds for cost in costs), min(cost.wall_seconds for cost in costs),
                min(cost.megabytes for cost in costs), costs[0].output)


def judged(cost: Cost, log: str, events: int) -> Cost:
    """The cost of a run of `gtc monitor`, which must have judged every event."""
    if f"summary: {events:,} events" not in cost.output:
        sys.exit(f"{log} has {events} events, but gtc says:\n{cost.output}")
    return cost


def figure(value: float, unit: str) -> str:
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def against(name: str, ours: float, peer: str, theirs: float, unit: str, target: float) -> Row:
    return Row(name, figure(ours, unit), f"{peer}: {figure(theirs, unit)}", f"{theirs / ours:.3g}",
               f"a ratio of {target:.2g}", theirs >= target * ours)


def under(name: str, ours: float, unit: str, most: float) -> Row:
    return Row(name, figure(ours, unit), target=f"under {most} {unit}", is_met=ours < most)


def print_table(rows: list[Row]) -> None:
    lines = [["Measure", "gtc", "Compared with", "Ratio"]] + [row.cells() for row in rows]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths)) + " |")
