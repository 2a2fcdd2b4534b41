"""What the tests of `gtc test` share."""
import json
import sys
import textwrap

from harness import ROOT, ToolTest

SAMPLES = ROOT / "samples/testing"
# Python starts in a third of the time without its site packages.
PYTHON = (sys.executable, "-S", "-E")
ASKING = """roles client, server; message ask from client; message reply from server;
main = (ask : reply)*;
"""
# The empty line tells gtc that the server has started.
PRELUDE = """import json, os, sys, time
print(flush=True)
def say(label, **fields):
    print(json.dumps({"label": label, "from": "server", **fields}), flush=True)
def events():
    return map(json.loads, sys.stdin)
def turns():
    for event in events():
        yield event.get("label")
        print("{}", flush=True)
"""


def shell(script):
    """A command that tells gtc that it has started, and then runs the script."""
    return ("sh", "-c", "echo; " + script)


def labels(failure):
    return " ".join(each["label"] for each in failure["run"])


class TesterTest(ToolTest):
    def server(self, body):
        return (*PYTHON, self.write("server.py", PRELUDE + textwrap.dedent(body)))

    def run_test(self, spec, command, *args, status):
        """The lines of the JSON report, by their kinds. `spec` is a text or a name."""
        name = self.write("spec.gt", spec) if ";" in str(spec) else spec
        # A busy machine is slow to start a program, and that is to be no failure.
        startup = () if any("--startup" in str(each) for each in args) else ("--startup=60s",)
        done = self.gtc("test", name, "--play=client", "--format=json", *startup, *args, "--",
                        *command, status=status)
        return {each["kind"]: each for each in map(json.loads, done.stdout.splitlines())}

    def passes(self, spec, command, *args):
        return self.run_test(spec, command, *args, status=0)

    def failure(self, spec, command, *args):
        return self.run_test(spec, command, *args, status=1)["failure"]
