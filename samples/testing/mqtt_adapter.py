"""An adapter between the events of the library's mqtt/3.1.1.gt and a broker on this machine.

Usage: mqtt_adapter.py PORT

It sends each event of standard input as a packet, and prints each packet of the broker's as an
event. It keeps no state of the protocol, so all that gtc judges is the broker's doing.
"""
import json
import os
import select
import socket
import struct
import sys
import uuid
from typing import Any

Event = dict[str, Any]
TYPES = ("", "CONNECT", "CONNACK", "PUBLISH", "PUBACK", "PUBREC", "PUBREL", "PUBCOMP", "SUBSCRIBE",
         "SUBACK", "UNSUBSCRIBE", "UNSUBACK", "PINGREQ", "PINGRESP", "DISCONNECT")
# The client's identifier and its topic, so that a run sees nothing of an earlier one's session.
NAME = uuid.uuid4().hex[:20]


def text(value: str) -> bytes:
    return struct.pack("!H", len(value)) + value.encode()


def encode(event: Event) -> bytes:
    """No packet of ours has 128 bytes, so its length takes one."""
    label = event["label"]
    flags = 2 if label in ("PUBREL", "SUBSCRIBE", "UNSUBSCRIBE") else 0
    body = struct.pack("!H", event["id"] % 65536) if "id" in event else b""
    if label == "CONNECT":
        # To the spec, a keep alive below 0 is as good as 0.
        keep_alive = min(max(event["keepalive"], 0), 65535)
        body = text("MQTT") + struct.pack("!BBH", 4, 2 * event["clean"], keep_alive) + text(NAME)
    elif label == "PUBLISH":
        flags = 8 * event.get("dup", False) + 2 * event["qos"]
        body = text(NAME) + (body if event["qos"] else b"") + b"hello"
    elif label in ("SUBSCRIBE", "UNSUBSCRIBE"):
        body += text(NAME) + (b"\2" if label == "SUBSCRIBE" else b"")
    return bytes([TYPES.index(label) * 16 + flags, len(body)]) + body


def decode(head: int, body: bytes) -> Event:
    event: Event = {"label": TYPES[head >> 4], "from": "broker"}
    if event["label"] == "CONNACK":
        return event | {"session_present": bool(body[0] & 1), "code": body[1]}
    if event["label"] == "PUBLISH":
        event |= {"qos": head >> 1 & 3, "dup": bool(head & 8)}
        body = body[2 + int.from_bytes(body[:2], "big"):] if event["qos"] else b""
    return event | ({"id": int.from_bytes(body[:2], "big")} if body else {})


class Connection:
    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.received = b""
        self.has_disconnected = False

    def send(self, event: Event) -> None:
        self.has_disconnected |= event["label"] == "DISCONNECT"
        try:
            self.socket.sendall(encode(event))
        except ConnectionError:
            pass  # `report` comes to see that it is closed

    def report(self) -> bool:
        """Prints what the broker has sent. Returns whether the connection is still open."""
        try:
            more = self.socket.recv(4096)
        except ConnectionError:
            more = b""
        self.received += more
        while len(self.received) > 1 and len(self.received) >= (end := 2 + self.received[1]):
            print(json.dumps(decode(self.received[0], self.received[2:end])), flush=True)
            self.received = self.received[end:]
        if not more:
            print(json.dumps({"label": "closed", "from": "broker"}), flush=True)
        return bool(more)


def relay(port: int) -> None:
    connection: Connection | None = None
    unread = b""
    while True:
        ready = select.select([0, *([connection.socket] if connection else [])], [], [])[0]
        if connection and connection.socket in ready and not connection.report():
            connection.socket.close()
            connection = None
        if 0 not in ready:
            continue
        if not (more := os.read(0, 4096)):
            return
        *lines, unread = (unread + more).split(b"\n")
        for event in map(json.loads, lines):
            starts_anew = event["label"] == "CONNECT" and connection and connection.has_disconnected
            if connection and (event["label"] == "closed" or starts_anew):
                connection.socket.close()
                connection = None
            if event["label"] != "closed":
                connection = connection or Connection(port)
                connection.send(event)


if __name__ == "__main__":
    relay(int(sys.argv[1]))
