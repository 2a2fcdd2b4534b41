"""The monitor of one conversation."""

import ctypes
import os
import reprlib
import threading
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, Optional

from . import _library
from ._errors import EventError, Reason, Verdict, Violation, checked, last_error
from ._events import Converter, Event, Time, from_value, nanoseconds
from ._library import Handle, Text

_ACCEPTED = Verdict()
# In the order of gt_reason.
_REASONS: tuple[Reason, ...] = ("accepted", "unexpected", "locked", "unknown", "overflow",
                                "condition", "deadline")
_MOST_REMEMBERED = 5

# What the library returns lasts only until the next call with that monitor. Those calls keep the
# GIL, so one lock for all monitors costs nothing more, and lets a fork find them all at rest.
_lock = threading.RLock()
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release,
                    after_in_child=_lock.release)


class Monitor:
    """Judges the events of one conversation. `Spec.monitor` makes one. Threads may share it.

    An event is a dict, or a label. Keywords add to either, and `from_` stands for `from`.
    """

    __slots__ = ("_handle", "_converter", "_clock", "_needs_time", "_before")

    def __init__(self, handle: Handle, converter: Converter,
                 clock: Optional[Callable[[], Time]]) -> None:
        if not isinstance(handle, Handle):
            raise TypeError("make a Monitor with Spec.monitor")
        self._handle, self._converter, self._clock = handle, converter, clock
        self._needs_time = bool(_library.monitor_needs_time(handle))
        self._before: deque[str] = deque(maxlen=_MOST_REMEMBERED)

    def step(self, event: Event, /, **fields: object) -> Verdict:
        """Lets time pass up to the event, and then takes it if the spec allows that.

        If a deadline has been missed, the verdict says so and the event is not taken. The deadline
        is then disarmed, so you may step again.
        """
        record: Mapping[str, object] = fields
        label: object = event
        if not isinstance(event, str):
            if not isinstance(event, (dict, Mapping)):
                raise EventError(f"an event is a label or a dict, not {reprlib.repr(event)}")
            record = {**event, **fields} if fields else event
            label = record.get("label")
        if not isinstance(label, str) or not label:
            raise EventError(f"the event {reprlib.repr(event)} has no string as its `label`")
        converted = self._converter.convert(label, record)
        with _lock:
            reason = self._pass_time(record.get("time")) if self._needs_time else 0
            reason = reason or _library.monitor_step(self._handle, converted)
            if reason:
                return self._refusal(reason, self._converter.describe(label, record))
            self._before.append(label)
        return _ACCEPTED

    def require(self, event: Event, /, **fields: object) -> None:
        """Like `step`, but raises Violation if the event is refused."""
        __tracebackhide__ = True  # pytest then shows the caller
        if not (verdict := self.step(event, **fields)):
            raise Violation(verdict)

    def allows(self, event: Event, /, **fields: object) -> bool:
        """Whether `step` would accept the event. It changes nothing."""
        return bool(self.copy().step(event, **fields))

    def advance(self, time: Optional[Time] = None) -> Verdict:
        """Lets time pass, by default up to the clock's. The verdict tells of missed deadlines."""
        with _lock:
            reason = self._pass_time(time) if self._needs_time else 0
            return self._refusal(reason) if reason else _ACCEPTED

    def require_end(self) -> None:
        """Raises Violation unless the conversation may stop here. It asks the clock first."""
        __tracebackhide__ = True
        with _lock:
            if self._clock is not None and not (verdict := self.advance()):
                raise Violation(verdict)
            if not self.can_end:
                raise Violation(Verdict("incomplete", "the conversation stops here, but cannot end",
                                        expected=self.expected, before=tuple(self._before)))

    @property
    def can_end(self) -> bool:
        """Whether the conversation may stop here."""
        with _lock:
            return bool(checked(_library.monitor_can_end(self._handle)))

    @property
    def expected(self) -> tuple[str, ...]:
        """The names of the symbols that may come next. It is empty for BSPL and Splee."""
        with _lock:
            names: _library.Texts = checked(_library.monitor_expected(self._handle)).contents
            return names.strings()

    @property
    def next_due(self) -> Optional[float]:
        """The time in seconds after which `advance` next has something to do."""
        due = ctypes.c_int64()
        with _lock:
            return due.value / 1e9 if checked(_library.monitor_next_due(self._handle,
                                                                        due)) else None

    def value(self, variable: str) -> Any:
        """The current value of a variable. Raises KeyError if there is none of that name."""
        return self._read(_library.monitor_value, variable)

    def elements(self, collection: str) -> list[tuple[Any, ...]]:
        """The elements of a set, a map or a list, each as a tuple of its parts."""
        return list(self._read(_library.monitor_elements, collection))

    def save(self) -> bytes:
        """The state, in the format of the C++ library's `Monitor::save`."""
        with _lock:
            return bytes(checked(_library.monitor_save(self._handle)).contents)

    def restore(self, saved: bytes) -> None:
        """Raises ValueError, and changes nothing, if the bytes are damaged or of another spec."""
        data = bytes(memoryview(saved))
        with _lock:
            if not checked(_library.monitor_restore(self._handle, Text(data, len(data)))):
                raise ValueError("the saved monitor is damaged, or is of another spec")
            self._before.clear()

    def copy(self) -> "Monitor":
        """A monitor that goes on independently from the same state."""
        with _lock:
            handle = Handle(checked(_library.monitor_copy(self._handle)), _library.monitor_free)
            other = Monitor(handle, self._converter, self._clock)
            other._before.extend(self._before)
        return other

    __copy__ = copy

    def __deepcopy__(self, _: object) -> "Monitor":
        return self.copy()

    def _read(self, function: Callable[..., Any], name: str) -> Any:
        with _lock:
            found = from_value(checked(function(self._handle, Text.of(name))).contents)
        if found is None:
            raise KeyError(name)
        return found

    def _pass_time(self, time: object) -> int:
        if time is None:
            if self._clock is None:
                raise EventError("the spec has a timer or reads `now`: pass `time`, or make the "
                                 "monitor with `clock=time.time`")
            time = self._clock()
        reason: int = _library.monitor_advance(self._handle, nanoseconds(time))
        return reason

    def _refusal(self, reason: int, event: str = "") -> Verdict:
        if reason == _library.FAILED:
            raise last_error()
        why = checked(_library.monitor_explanation(self._handle)).contents
        return Verdict(_REASONS[reason], str(why.message), why.notes.strings(),
                       why.expected.strings(), event, tuple(self._before))
