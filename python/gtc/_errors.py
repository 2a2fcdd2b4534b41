"""What checking and monitoring find, as values and as exceptions."""

import itertools
from dataclasses import dataclass
from typing import Any, Literal

from . import _library

Reason = Literal["accepted", "unexpected", "locked", "unknown", "overflow", "condition", "deadline",
                 "incomplete"]


@dataclass(frozen=True)
class Finding:
    """An error or a warning about a spec."""

    code: str  # such as "syntax" or "stuck"
    is_error: bool
    message: str
    place: str  # "name:line:column", or empty
    trace: tuple[str, ...]  # the names of the symbols that lead to the fault


@dataclass(frozen=True)
class Report:
    """It is true if every check has passed. As a string it is what `gtc check` prints."""

    ok: bool
    findings: tuple[Finding, ...]  # the errors come first
    text: str

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Verdict:
    """It is true if the event was accepted. As a string it says why not."""

    reason: Reason = "accepted"
    message: str = ""
    notes: tuple[str, ...] = ()
    expected: tuple[str, ...] = ()  # the messages that could have come instead
    event: str = ""
    before: tuple[str, ...] = ()  # the labels of the last few events that were accepted

    def __bool__(self) -> bool:
        return self.reason == "accepted"

    def __str__(self) -> str:
        if self:
            return self.reason
        kind = {"overflow": "undecided", "incomplete": "incomplete"}.get(self.reason)
        sections = [("event", self.event), ("before", ", ".join(self.before)),
                    ("expected", ", ".join(self.expected)), *(("note", n) for n in self.notes)]
        return "\n  ".join([f"{kind or f'violation[{self.reason}]'}: {self.message}",
                            *(f"{title}: {text}" for title, text in sections if text)])


class Error(Exception):
    """The base of this package's exceptions."""


class SpecError(Error):
    """A text is no protocol or cannot be monitored, or the inputs do not suit it."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        self.report = report


class EventError(Error, ValueError):
    """What was given is no event, so it has no verdict. The monitor is as it was."""


class Violation(Error, AssertionError):
    """An event is refused, or a conversation cannot end. A test that raises it has failed."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict


def read_report(report: int) -> Report:
    pointers = (_library.report_finding(report, at) for at in itertools.count())
    findings = tuple(
        Finding(str(each.code), each.is_error, str(each.message), str(each.place),
                each.trace.strings())
        for each in (pointer.contents for pointer in itertools.takewhile(bool, pointers)))
    text = _library.report_text(report).decode("utf-8", "replace").rstrip("\n")
    return Report(_library.report_ok(report), findings, text)


def last_error() -> SpecError:
    return SpecError(read_report(_library.last_error()))


def checked(result: Any) -> Any:
    """The result of a call of the library, unless that has failed."""
    if result == _library.FAILED or (not result and not isinstance(result, int)):
        raise last_error()
    return result
