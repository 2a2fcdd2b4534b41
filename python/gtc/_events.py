"""Converts events, values and times between Python and the library."""

import json
import math
import numbers
import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence, Set
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from typing import Any, Union

from . import _library
from ._errors import EventError
from ._library import ABSENT, ARRAY, BOOLEAN, FLOATING, INTEGER, STRING, Field, Text, Texts, Value

# A label, or a record with the names of a log: `label`, `from`, `to`, `performative` and `time`.
Event = Union[str, Mapping[str, object]]
# Seconds since any start, a date and time, or that in ISO 8601. One without a zone is in UTC.
Time = Union[float, Decimal, timedelta, datetime, str]

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_LATEST = timedelta(days=290 * 365)
_MICROSECOND = timedelta(microseconds=1)
_NO_VALUE = Value(ABSENT)
_INDEX = re.compile("0|[1-9][0-9]*")
_PARTS = ("label", "from", "to", "performative", "time")


def nanoseconds(given: object) -> int:
    time = given
    try:
        if isinstance(time, str):
            time = datetime.fromisoformat(time)
        if isinstance(time, datetime):
            time = time.replace(tzinfo=time.tzinfo or timezone.utc) - _EPOCH
        elif isinstance(time, (float, int, numbers.Real, Decimal)) and not isinstance(time, bool):
            time = timedelta(seconds=float(time))
    except (ValueError, OverflowError):
        time = None
    if not isinstance(time, timedelta) or not timedelta() <= time <= _LATEST:
        raise EventError(f"the time {reprlib.repr(given)} is not seconds from 0 to 290 years, "
                         "or a date and time from 1970 on")
    return time // _MICROSECOND * 1000


def to_value(name: str, value: object, is_item: bool = False) -> Value:
    if isinstance(value, str):
        return Value(STRING, string=Text.of(value))
    if isinstance(value, bool):
        return Value(BOOLEAN, integer=value)
    if isinstance(value, (int, numbers.Integral)) and -2**63 <= int(value) < 2**63:
        return Value(INTEGER, integer=int(value))
    if value is None:
        return _NO_VALUE
    if isinstance(value, (float, numbers.Real, Decimal)):
        return Value(FLOATING, floating=_finite(name, value))
    if isinstance(value, (bytes, bytearray)) or not isinstance(value, (Sequence, Set, Mapping)):
        raise EventError(f"`{name}` has the type {type(value).__name__}: pass a bool, a number, a "
                         "string, or a list or a set of those")
    if is_item:
        return _NO_VALUE
    # As in a log, an object is present, and has no type that a message can declare.
    items = [_NO_VALUE] if isinstance(value, Mapping) else [
        to_value(name, item, is_item=True) for item in value]
    return Value(ARRAY, array=_library.Array((Value * len(items))(*items), len(items)))


def _finite(name: str, number: Any) -> float:
    try:
        if math.isfinite(number):
            return float(number)
    except (ValueError, OverflowError):
        pass
    raise EventError(f"`{name}` is not a finite number")


def from_value(value: Value) -> Any:
    if value.type == ARRAY:
        return tuple(from_value(value.array.items[at]) for at in range(value.array.size))
    if value.type == STRING:
        return str(value.string)
    return {BOOLEAN: bool(value.integer), INTEGER: value.integer,
            FLOATING: value.floating}.get(value.type)


def to_fields(values: Mapping[str, object]) -> Any:
    fields = [Field(Text.of(name), to_value(name, value)) for name, value in values.items()]
    return (Field * len(fields))(*fields)


def _flattened(lists: list[Any]) -> list[object]:
    return [item for each in lists for item in (each if isinstance(each, list) else [each])]


def _follow(value: object, path: Sequence[str]) -> object:
    """The value at a JSON pointer, or None. As in a log, it reaches into JSON in a string, and a
    step `*` collects from each element of an array."""
    for at, key in enumerate(path):
        if isinstance(value, str):
            try:
                value = json.loads(value)
            except (ValueError, RecursionError):
                return None
        if isinstance(value, (dict, Mapping)):
            value = value.get(key)
        elif not isinstance(value, (list, tuple)):
            return None
        elif key == "*":
            found = [each for item in value if (each := _follow(item, path[at + 1:])) is not None]
            if value and not found:
                return None
            return _flattened(found) if "*" in path[at + 1:] else found
        else:
            value = value[int(key)] if _INDEX.fullmatch(key) and int(key) < len(value) else None
    return value


def _name(record: Mapping[str, object], part: str) -> Text:
    value = record.get(part)
    if value is not None and not isinstance(value, str):
        raise EventError(f"`{part}` is {reprlib.repr(value)}, and not a string")
    return Text.of(value or "")


def _to_envelope(label: str, record: Mapping[str, object]) -> _library.Event:
    for name in record:
        if isinstance(name, str) and name not in _PARTS and name.lower() in _PARTS:
            raise EventError(f"write `{name}` as `{name.lower()}`")
    if "from" in record and "from_" in record:
        raise EventError("the event has both `from` and `from_`")
    event = _library.Event(Text.of(label), _name(record, "from_" if "from_" in record else "from"),
                           performative=_name(record, "performative"))
    to = record.get("to")
    if isinstance(to, (list, tuple, Set)) and all(isinstance(each, str) for each in to):
        event.receivers = Texts.of(to)
    else:
        event.to = _name(record, "to")
    return event


class Converter:
    """Makes the library's events for the monitors of one spec. Threads may share it."""

    _MOST_ENVELOPES = 4096

    def __init__(self, field_names: Iterable[str]) -> None:
        self._fields = [
            (name, Text.of(name),
             [key.replace("~1", "/").replace("~0", "~") for key in name.split("/")[1:]]
             if name.startswith("/") else None)
            for name in field_names]
        # Events without fields, by their label, agents, performative and keys. None is changed.
        self._envelopes: dict[object, _library.Event] = {}

    def convert(self, label: str, record: Mapping[str, object]) -> _library.Event:
        get = record.get
        key = (label, get("from"), get("from_"), get("to"), get("performative"), *record)
        try:
            envelope = self._envelopes[key]
        except TypeError:  # a list of receivers is no key
            envelope = _to_envelope(label, record)
        except KeyError:
            if len(self._envelopes) >= self._MOST_ENVELOPES:
                self._envelopes.clear()
            envelope = self._envelopes[key] = _to_envelope(label, record)
        fields = []
        for name, text, path in self._fields:
            value = get(name)
            if value is None and path is not None and name not in record:
                value = _follow(record, path)
            if value is not None:
                fields.append(Field(text, to_value(name, value)))
        if not fields:
            return envelope
        event = _library.Event.from_buffer_copy(envelope)
        event.envelope = envelope  # which owns the names
        event.fields, event.field_count = (Field * len(fields))(*fields), len(fields)
        return event

    def describe(self, label: str, record: Mapping[str, object]) -> str:
        """The event in the notation of a message: `pay(amount = 3) from a to b`."""
        values = [(name, record.get(name, _follow(record, path) if path else None))
                  for name, _, path in self._fields]
        fields = ", ".join(f"{name} = {reprlib.repr(value)}" for name, value in values
                           if value is not None)
        parts = [("from", record.get("from", record.get("from_"))), ("to", record.get("to")),
                 ("as", record.get("performative"))]
        return " ".join([f"{label}({fields})" if fields else label,
                         *(f"{word} {value}" for word, value in parts if value)])
