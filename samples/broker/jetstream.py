"""Streams and key-value buckets, through JetStream's JSON API."""
import base64
import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

from nats_client import Client, Message, NoResponders, parse_headers

NO_MESSAGE = 10037


class ApiError(Exception):
    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(error["description"])
        self.code = error.get("err_code")


def checked(answer: Message) -> dict[str, Any]:
    fields = answer.json()
    if "error" in fields:
        raise ApiError(fields["error"])
    return fields


class JetStream:
    def __init__(self, client: Client) -> None:
        self.client = client

    def call(self, operation: str, **arguments: Any) -> dict[str, Any]:
        body = json.dumps(arguments).encode() if arguments else b""
        return checked(self.client.request(f"$JS.API.{operation}", body))

    def add_stream(self, name: str, *subjects: str, **settings: Any) -> None:
        """By default it is on disk, and keeps everything."""
        self.call(f"STREAM.CREATE.{name}", name=name, subjects=subjects, **settings)

    def info(self, stream: str) -> dict[str, Any]:
        return self.call(f"STREAM.INFO.{stream}")

    def append(self, messages: Iterable[tuple[str, bytes]]) -> None:
        """Publish each subject and payload in order, and wait until all are stored."""
        inbox = self.client.new_inbox()
        acknowledgements = self.client.subscribe(inbox)
        rest = iter(messages)
        # In batches, since the server drops a client that lets its answers pile up.
        while batch := list(itertools.islice(rest, 1000)):
            for subject, data in batch:
                self.client.publish(subject, data, inbox)
            for _ in batch:
                checked(self.client.receive(acknowledgements))
        self.client.unsubscribe(acknowledgements)

    def messages(self, stream: str) -> Iterator[Message]:
        """What the stream holds, in order."""
        sequence = 0
        while True:
            try:
                stored = self.call(f"STREAM.MSG.GET.{stream}", seq=sequence + 1,
                                   next_by_subj=">")["message"]
            except ApiError as error:
                if error.code == NO_MESSAGE:
                    return
                raise
            sequence = stored["seq"]
            _, headers = parse_headers(base64.b64decode(stored.get("hdrs", "")))
            yield Message(stored["subject"], base64.b64decode(stored.get("data", "")),
                          headers=headers)

    def bucket(self, name: str) -> dict[str, bytes]:
        """The value of each key that is not deleted. A missing bucket has none."""
        try:
            # Server 2.9.10 crashes on a read while it makes a stream. This write always fails, and
            # has an answer only once the stream is whole.
            self.client.request(f"$KV.{name}.probe", b"",
                                {"Nats-Expected-Last-Subject-Sequence": str(2**62)})
        except NoResponders:
            return {}
        latest = {each.subject: each for each in self.messages(f"KV_{name}")}
        return {subject.removeprefix(f"$KV.{name}."): each.data for subject, each in latest.items()
                if "KV-Operation" not in each.headers}
