"""A compiler launcher that spares the FetchContent test a second compilation of gtc.

Usage: reuse_objects.py BUILD COPY COPY_BUILD COMMAND...

BUILD is the build under test. COPY is a copy of its sources, which is being built in COPY_BUILD. If
COMMAND has the same flags as a command of BUILD, and the copy has the same text for every source
and header that went into that command's object, this takes the object. Any other command is run.
"""
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Flags that do not bear on the object: warnings, and those that only restate the defaults.
HARMLESS = re.compile(r"-W[^,]*|-w|-MD|-fexceptions|-frtti|-fno-fast-math|-fno-sanitize=all")
# Flags whose argument names an output.
WITH_PATH = ("-o", "-MT", "-MF")


def flags_of(words):
    return {word for before, word in zip(["", *words], words)
            if before not in WITH_PATH and word not in WITH_PATH and not HARMLESS.fullmatch(word)}


def after(flag, words):
    return words[words.index(flag) + 1]


def text_of(name):
    return Path(name).read_text("utf-8")


def inputs_of(build, target):
    """The files that went into an object, if Ninja has a record of them."""
    listed = subprocess.run(["ninja", "-C", build, "-t", "deps", target], capture_output=True,
                            encoding="utf-8", check=False).stdout
    return [os.path.normpath(Path(build, name)) for name in re.findall(r"^    (.+)", listed, re.M)]


def main(build, copy, copy_build, *command):
    def in_original(text):
        return text.replace(copy_build, build).replace(copy, str(ROOT))

    def is_copied(name):
        """System headers, which are in neither tree, are the same for both."""
        twin = name.replace(build, copy_build) if name.startswith(build + "/") else (
            name.replace(str(ROOT), copy))
        if twin == name:
            return True
        return os.path.exists(twin) and text_of(name) == in_original(text_of(twin))

    original = Path(in_original(after("-c", command)))
    for entry in json.loads(Path(build, "compile_commands.json").read_bytes()):
        if Path(entry["file"]) != original:
            continue
        words = shlex.split(entry["command"])
        inputs = inputs_of(build, after("-o", words))
        if (flags_of(words) == flags_of([in_original(word) for word in command]) and inputs
                and all(map(is_copied, inputs))):
            shutil.copyfile(Path(build, after("-o", words)), after("-o", command))
            Path(after("-MF", command)).touch()
            return
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
