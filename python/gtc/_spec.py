"""Loading and checking a protocol."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Optional, Union

from . import _library
from ._errors import Report, checked, read_report
from ._events import Converter, Time, to_fields
from ._library import Handle, LoadOptions, Text, Texts
from ._monitor import Monitor

Path = Union[str, "os.PathLike[str]"]
Settings = Mapping[str, Union[int, str]]


class Spec:
    """A protocol, which `load` or `loads` makes. It never changes, and threads may share it."""

    def __init__(self, handle: Handle) -> None:
        if not isinstance(handle, Handle):
            raise TypeError("make a Spec with gtc.load or gtc.loads")
        self._handle = handle
        self._converter: Optional[Converter] = None

    def check(self) -> Report:
        """What `gtc check` finds, with its default limits."""
        return read_report(checked(_library.spec_check(self._handle)))

    def monitor(self, inputs: Optional[Mapping[str, object]] = None, *,
                clock: Optional[Callable[[], Time]] = None) -> Monitor:
        """A monitor of one conversation, whether or not the spec passes the checks.

        `inputs` has a value for each variable that the spec gives none. `clock` tells the time of
        an event that has none.
        """
        fields = to_fields(inputs or {})
        handle = Handle(checked(_library.monitor_new(self._handle, fields, len(fields))),
                        _library.monitor_free)
        if self._converter is None:
            self._converter = Converter(checked(_library.monitor_fields(handle)).contents.strings())
        return Monitor(handle, self._converter, clock)

    def __deepcopy__(self, _: object) -> "Spec":
        return self


def _options(settings: Optional[Settings], folders: Iterable[Path], protocol: str) -> LoadOptions:
    if isinstance(folders, str):
        raise TypeError("`import_folders` is a list of paths")
    return LoadOptions(
        Texts.of(f"{name}={value}" for name, value in (settings or {}).items()),
        Texts.of(os.fspath(each) for each in folders), Text.of(protocol))


def load(path: Path, *, settings: Optional[Settings] = None, import_folders: Iterable[Path] = (),
         protocol: str = "") -> Spec:
    """Reads a file in any notation, or one of the built-in library. Raises SpecError.

    The keywords are the options `-D`, `-I` and `--protocol` of the command line.
    """
    if b"\0" in (name := os.fsencode(path)):
        raise ValueError("the path has a null byte")
    address = _library.spec_load_file(name, _options(settings, import_folders, protocol))
    return Spec(Handle(checked(address), _library.spec_free))


def loads(text: str, name: str = "spec", *, settings: Optional[Settings] = None,
          protocol: str = "") -> Spec:
    """Reads a text, which may import only the built-in library. Raises SpecError.

    `name` stands for it in reports, and its extension tells the notation.
    """
    address = _library.spec_load(Text.of(text), _library.encoded(name),
                                 _options(settings, (), protocol))
    return Spec(Handle(checked(address), _library.spec_free))
