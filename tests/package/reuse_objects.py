"""A compiler launcher that spares the FetchContent test a second compilation of gtc.

Usage: reuse_objects.py BUILD COPY COPY_BUILD COMMAND...

BUILD is the build under test. COPY is a copy of its sources, which is being built in COPY_BUILD. If
COMMAND compiles the same text with the same flags as a command of BUILD did, this takes the object
that BUILD has. Any other command is run.
"""
import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Flags that do not bear on the object: warnings, and those that only restate the defaults.
HARMLESS = re.compile(r"-W.*|-w|-MD|-fexceptions|-frtti|-fno-fast-math|-fno-sanitize=all")
# Flags whose argument names an output.
WITH_PATH = ("-o", "-MT", "-MF")


def flags_of(words):
    return {word for before, word in zip(["", *words], words)
            if before not in WITH_PATH and word not in WITH_PATH and not HARMLESS.fullmatch(word)}


def after(flag, words):
    return words[words.index(flag) + 1]


def main(build, copy, copy_build, *command):
    def in_original(text):
        return text.replace(copy_build, build).replace(copy, str(ROOT))

    source = after("-c", command)
    original = Path(in_original(source))
    for entry in json.loads(Path(build, "compile_commands.json").read_bytes()):
        if Path(entry["file"]) != original:
            continue
        words = shlex.split(entry["command"])
        built = Path(entry["directory"], after("-o", words))
        if (flags_of(words) == flags_of([in_original(word) for word in command]) and built.exists()
                and original.read_text("utf-8") == in_original(Path(source).read_text("utf-8"))):
            shutil.copyfile(built, after("-o", command))
            Path(after("-MF", command)).touch()
            return
    os.execvp(command[0], command)


if __name__ == "__main__":
    main(*sys.argv[1:])
