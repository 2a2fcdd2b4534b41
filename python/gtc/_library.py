"""The declarations of <gtc/gtc.h>, for ctypes."""

import ctypes
import os
from ctypes import POINTER, Structure, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t
from ctypes import c_void_p
from typing import Any, Callable, Iterable

INTERFACE_VERSION = 1
FAILED = -1
ABSENT, BOOLEAN, INTEGER, FLOATING, STRING, ARRAY = range(6)


def encoded(text: str) -> bytes:
    """Unlike plain UTF-8, this takes every string."""
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    return text.encode("utf-8", "surrogatepass")


class Text(Structure):
    _fields_ = [("data", c_char_p), ("size", c_size_t)]

    @staticmethod
    def of(text: str) -> "Text":
        data = encoded(text)
        return Text(data, len(data))

    def __bytes__(self) -> bytes:
        # Reading `data` itself would stop at a zero, and run past the end without one.
        return ctypes.string_at(c_void_p.from_buffer(self).value or 0, self.size)

    def __str__(self) -> str:
        return bytes(self).decode("utf-8", "replace")


class Texts(Structure):
    _fields_ = [("items", POINTER(Text)), ("count", c_size_t)]

    @staticmethod
    def of(texts: Iterable[str]) -> "Texts":
        items = [Text.of(text) for text in texts]
        return Texts((Text * len(items))(*items), len(items))

    def strings(self) -> tuple[str, ...]:
        return tuple(str(self.items[at]) for at in range(self.count))


class Value(Structure):
    pass


class Array(Structure):
    _fields_ = [("items", POINTER(Value)), ("size", c_size_t)]


class _Payload(ctypes.Union):
    _fields_ = [("integer", c_int64), ("floating", c_double), ("string", Text), ("array", Array)]


Value._anonymous_ = ["payload"]
Value._fields_ = [("type", c_int), ("payload", _Payload)]


class Field(Structure):
    _fields_ = [("name", Text), ("value", Value)]


class Event(Structure):
    _fields_ = [("label", Text), ("sender", Text), ("to", Text), ("performative", Text),
                ("receivers", Texts), ("fields", POINTER(Field)), ("field_count", c_size_t)]


class Finding(Structure):
    _fields_ = [("code", Text), ("is_error", c_bool), ("message", Text), ("place", Text),
                ("trace", Texts)]


class Explanation(Structure):
    _fields_ = [("message", Text), ("notes", Texts), ("expected", Texts)]


class LoadOptions(Structure):
    _fields_ = [("settings", Texts), ("import_folders", Texts), ("protocol", Text)]


_PATH = os.path.join(os.path.dirname(__file__), "lib", "libgtc.so")
# Other threads run during a call of the first. A call of the second is too short to be worth that.
_long = ctypes.CDLL(_PATH)
_short = ctypes.PyDLL(_PATH)


def _declare(library: ctypes.CDLL, name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    function: Any = library["gtc_" + name]
    function.restype, function.argtypes = result, parameters
    declared: Callable[..., Any] = function
    return declared


if _declare(_short, "interface_version", c_int)() != INTERFACE_VERSION:
    raise ImportError(f"{_PATH} is of another release of gtc")
VERSION: str = _declare(_short, "version", c_char_p)().decode()

last_error = _declare(_short, "last_error", c_void_p)
report_ok = _declare(_short, "report_ok", c_bool, c_void_p)
report_text = _declare(_short, "report_text", c_char_p, c_void_p)
report_finding = _declare(_short, "report_finding", POINTER(Finding), c_void_p, c_size_t)

spec_load = _declare(_long, "spec_load", c_void_p, Text, c_char_p, POINTER(LoadOptions))
spec_load_file = _declare(_long, "spec_load_file", c_void_p, c_char_p, POINTER(LoadOptions))
spec_check = _declare(_long, "spec_check", c_void_p, c_void_p)
spec_free = _declare(_short, "spec_free", None, c_void_p)

monitor_new = _declare(_long, "monitor_new", c_void_p, c_void_p, POINTER(Field), c_size_t)
monitor_copy = _declare(_short, "monitor_copy", c_void_p, c_void_p)
monitor_free = _declare(_short, "monitor_free", None, c_void_p)
monitor_step = _declare(_short, "monitor_step", c_int, c_void_p, POINTER(Event))
monitor_advance = _declare(_short, "monitor_advance", c_int, c_void_p, c_int64)
monitor_explanation = _declare(_short, "monitor_explanation", POINTER(Explanation), c_void_p)
monitor_can_end = _declare(_short, "monitor_can_end", c_int, c_void_p)
monitor_needs_time = _declare(_short, "monitor_needs_time", c_int, c_void_p)
monitor_next_due = _declare(_short, "monitor_next_due", c_int, c_void_p, POINTER(c_int64))
monitor_expected = _declare(_short, "monitor_expected", POINTER(Texts), c_void_p)
monitor_fields = _declare(_short, "monitor_fields", POINTER(Texts), c_void_p)
monitor_value = _declare(_short, "monitor_value", POINTER(Value), c_void_p, Text)
monitor_elements = _declare(_short, "monitor_elements", POINTER(Value), c_void_p, Text)
monitor_save = _declare(_short, "monitor_save", POINTER(Text), c_void_p)
monitor_restore = _declare(_long, "monitor_restore", c_int, c_void_p, Text)


class Handle:
    """Owns an object of the library. ctypes passes it as the object's address."""

    __slots__ = ("_as_parameter_", "_free")

    def __init__(self, address: int, free: Callable[..., Any]) -> None:
        self._as_parameter_, self._free = c_void_p(address), free

    def __del__(self) -> None:
        self._free(self._as_parameter_)
