"""Just enough of the NATS client protocol for the sample, the tests and the benchmark.

A client belongs to one thread, reads only while it waits for something, and does not reconnect.
"""
import itertools
import json
import socket
import ssl
import time
import uuid
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

HOST = "127.0.0.1"
# Seconds. Only a fault should ever take this long, however busy the machine is.
PATIENCE = 60.0


class NoResponders(Exception):
    """Nobody is subscribed to the subject of a request."""


@dataclass
class Message:
    subject: str
    data: bytes
    reply: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    status: str = ""

    def json(self) -> dict[str, Any]:
        return dict(json.loads(self.data))


def parse_headers(block: bytes) -> tuple[str, dict[str, str]]:
    """The status code, if there is one, and the headers."""
    first, *lines = block.decode().split("\r\n")
    pairs = (line.split(":", 1) for line in lines if line)
    return "".join(first.split()[1:2]), {name: value.strip() for name, value in pairs}


class Client:
    """Raises ConnectionError if the server refuses or goes away, and TimeoutError if it is mute."""

    def __init__(self, port: int, login: Mapping[str, str] | None = None,
                 tls: ssl.SSLContext | None = None) -> None:
        """`login` has further fields of CONNECT, such as `user` and `pass`."""
        self._socket = socket.create_connection((HOST, port), PATIENCE)
        self._received = bytearray()
        self._queues: dict[int, deque[Message]] = {}
        self._numbers = itertools.count(1)
        self._awaited_pongs = 0
        self._inbox = f"_INBOX.{uuid.uuid4().hex}"
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._read_operation(time.monotonic() + PATIENCE)  # INFO comes before any handshake
            if tls:
                self._socket = tls.wrap_socket(self._socket, server_hostname=HOST)
            options: dict[str, object] = {"verbose": False, "headers": True, "no_responders": True}
            options.update(login or {})
            self._send(f"CONNECT {json.dumps(options)}")
            self.flush()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._socket.close()

    def publish(self, subject: str, data: bytes, reply: str = "",
                headers: Mapping[str, str] | None = None) -> None:
        if not headers:
            self._send(f"PUB {subject} {reply} {len(data)}", data)
            return
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        block = f"NATS/1.0\r\n{lines}\r\n".encode()
        self._send(f"HPUB {subject} {reply} {len(block)} {len(block) + len(data)}", block + data)

    def subscribe(self, subject: str) -> int:
        """A number for `receive`. Other clients' messages are sure to come only after `flush`."""
        subscription = next(self._numbers)
        self._queues[subscription] = deque()
        self._send(f"SUB {subject} {subscription}")
        return subscription

    def unsubscribe(self, subscription: int) -> None:
        del self._queues[subscription]
        self._send(f"UNSUB {subscription}")

    def receive(self, subscription: int, timeout: float = PATIENCE) -> Message:
        deadline = time.monotonic() + timeout
        while not self._queues[subscription]:
            self._read_operation(deadline)
        return self._queues[subscription].popleft()

    def flush(self) -> None:
        """Wait until the server has read everything that was sent."""
        deadline = time.monotonic() + PATIENCE
        self._awaited_pongs += 1
        self._send("PING")
        while self._awaited_pongs:
            self._read_operation(deadline)

    def new_inbox(self) -> str:
        return f"{self._inbox}.{next(self._numbers)}"

    def request(self, subject: str, data: bytes, headers: Mapping[str, str] | None = None,
                timeout: float = PATIENCE) -> Message:
        # An inbox for each request, so that a late answer is not taken for the next one's.
        inbox = self.new_inbox()
        subscription = self.subscribe(inbox)
        try:
            self.publish(subject, data, inbox, headers)
            answer = self.receive(subscription, timeout)
        finally:
            self.unsubscribe(subscription)
        if answer.status == "503":
            raise NoResponders(subject)
        return answer

    def _send(self, line: str, payload: bytes | None = None) -> None:
        self._socket.settimeout(PATIENCE)
        self._socket.sendall(f"{line}\r\n".encode()
                             + (b"" if payload is None else payload + b"\r\n"))

    def _read_more(self, deadline: float) -> None:
        self._socket.settimeout(max(deadline - time.monotonic(), 0.001))
        chunk = self._socket.recv(1 << 16)
        if not chunk:
            raise ConnectionError("the server closed the connection")
        self._received += chunk

    def _read_operation(self, deadline: float) -> None:
        """Takes nothing from the buffer until it has it all, so a timeout loses nothing."""
        while (line_end := self._received.find(b"\r\n")) < 0:
            self._read_more(deadline)
        verb, *words = self._received[:line_end].decode().split()
        end = line_end + 2
        if verb in ("MSG", "HMSG"):
            start, size = end, int(words.pop())
            end += size + 2
            while len(self._received) < end:
                self._read_more(deadline)
            header_size = int(words.pop()) if verb == "HMSG" else 0
            self._deliver(words, bytes(self._received[start:start + size]), header_size)
        del self._received[:end]
        if verb == "PING":
            self._send("PONG")
        elif verb == "PONG":
            self._awaited_pongs -= 1
        elif verb == "-ERR":
            raise ConnectionError(f"the server says {' '.join(words)}")

    def _deliver(self, words: list[str], payload: bytes, header_size: int) -> None:
        subject, subscription, *reply = words
        status, headers = parse_headers(payload[:header_size])
        if (queue := self._queues.get(int(subscription))) is not None:
            queue.append(Message(subject, payload[header_size:], "".join(reply), headers, status))
