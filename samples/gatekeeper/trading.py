#!/usr/bin/env python3
"""trading.py [GTC]: a seller, a broker and a client trade, and each asks gtc before it sends.

Each is a process. A post office holds the one pipe to `gtc monitor --verdicts`, and delivers only
what that accepts. The client cheats: it tries to tell the seller a final price of its own.
"""
import json
import subprocess
import sys
from collections.abc import Callable
from multiprocessing import Pipe, Process
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, cast

SPEC = Path(__file__).resolve().parents[1] / "paper" / "trading.gt"
Event = dict[str, Any]


class Agent:
    def __init__(self, name: str, gate: Connection, mailbox: Connection) -> None:
        self.name, self.gate, self.mailbox = name, gate, mailbox

    def send(self, label: str, to: str, price: float) -> bool:
        """Return whether the message was let through."""
        self.gate.send({"label": label, "from": self.name, "to": to, "name": "orange",
                        "price": price})
        return bool(self.gate.recv())

    def receive(self) -> Event:
        return dict(self.mailbox.recv())


def seller(me: Agent) -> None:
    me.send("item", "broker", 10)
    me.receive()


def broker(me: Agent) -> None:
    asked, bid = me.receive()["price"] + 2, 0
    while bid < asked:
        asked -= 1
        me.send("offer", "client", asked)
        bid = me.receive()["price"]
    me.send("final", "seller", bid)
    me.send("result", "client", bid)


def client(me: Agent) -> None:
    bid = 8
    while me.receive()["label"] == "offer":
        # It would like to close the deal itself, which only the broker may do.
        if not me.send("final", "seller", 1):
            bid += 1
            me.send("counter", "broker", bid)


def post_office(gtc: str, parts: list[Callable[[Agent], None]]) -> int:
    gates, mailboxes = [], {}
    for part in parts:
        (gate, their_gate), (mailbox, their_mailbox) = Pipe(), Pipe()
        Process(target=part, args=(Agent(part.__name__, their_gate, their_mailbox),)).start()
        their_gate.close()  # so that the gate closes when the agent exits
        gates.append(gate)
        mailboxes[part.__name__] = mailbox

    with subprocess.Popen([gtc, "monitor", SPEC, "--verdicts", "--require-end"], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as monitor:
        assert monitor.stdin and monitor.stdout
        while gates:
            gate = cast(Connection, wait(gates)[0])
            try:
                event = gate.recv()
            except EOFError:
                gates.remove(gate)
                continue
            print(json.dumps(event), file=monitor.stdin, flush=True)
            verdict = json.loads(monitor.stdout.readline())
            is_accepted = verdict["kind"] == "accepted"
            said = f"{event['from']} to {event['to']}: {event['label']} {event['price']}"
            if is_accepted:
                print(said)
                mailboxes[event["to"]].send(event)
            else:
                print(f"{said} is stopped: {'; '.join(verdict['notes']) or verdict['message']}")
            gate.send(is_accepted)
        monitor.stdin.close()
        summary = json.loads(monitor.stdout.readlines()[-1])
    print(f"{summary['events']} messages, {summary['violations']} stopped")
    return int(summary["incomplete"])


if __name__ == "__main__":
    sys.exit(post_office(sys.argv[1] if len(sys.argv) > 1 else "gtc", [seller, broker, client]))
