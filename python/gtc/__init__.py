"""Loads protocols, checks them, and holds a program's events to them.

    spec = gtc.load("order.gt")
    monitor = spec.monitor()
    monitor.require("pay", from_="buyer", to="shop", amount=30)
"""

from ._errors import Error, EventError, Finding, Reason, Report, SpecError, Verdict, Violation
from ._events import Event, Time
from ._library import VERSION as __version__
from ._monitor import Monitor
from ._spec import Spec, load, loads

__all__ = ["Error", "Event", "EventError", "Finding", "Monitor", "Reason", "Report", "Spec",
           "SpecError", "Time", "Verdict", "Violation", "__version__", "load", "loads"]
