"""Static libraries cannot keep a layer from using a later one, so this reads the includes."""
import re
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# Each folder may use those before it, and the libraries that it lists.
LAYERS = {
    "runtime": ("float.h", "stdbool.h", "stddef.h", "stdint.h", "gt/"),
    "compiler/support": ("llvm", "sys/", "unistd.h"),
    "compiler/model": ("llvm",),
    "compiler/printer": ("llvm",),
    "compiler/frontend": ("llvm", "antlr4-runtime.h", "Bspl", "Gt", "Scribble", "pugixml.hpp"),
    "compiler/automata": ("llvm",),
    "compiler/branches": ("llvm",),
    "compiler/keys": ("llvm",),
    "compiler/nets": ("llvm",),
    "compiler/solver": ("llvm", "z3++.h"),
    "compiler/data": ("llvm",),
    "compiler/checks": ("llvm",),
    "compiler/reduction": ("llvm",),
    "compiler/dfa": ("llvm",),
    "compiler/structure": ("llvm",),
    "compiler/compare": ("llvm",),
    "compiler/instance": ("llvm",),
    "compiler/roles": ("llvm",),
    "compiler/bspl": ("llvm", "z3++.h", "sqlite3.h"),
    "compiler/driver": ("llvm",),
    "compiler/pictures": ("llvm",),
    "backends": ("llvm", "graphviz", "sys/", "unistd.h"),
    "monitor/checkpoint": ("llvm",),
    "monitor/log": ("llvm", "simdjson.h", "re2/", "date/", "fcntl.h", "poll.h",
                    "unistd.h", "expat.h", "iconv.h", "zlib.h", "zstd"),
    "monitor/order": ("llvm", "unistd.h"),
    "monitor/engine": ("llvm",),
    "monitor/loop": ("llvm",),
    "monitor/report": ("llvm",),
    "monitor/conversations": ("llvm",),
    "monitor/simulate": ("llvm",),
    "monitor/cover": ("llvm",),
    "monitor/bspl": ("llvm",),
    "monitor/service": ("llvm", "fcntl.h", "unistd.h"),
    "monitor/learn": ("llvm",),
    "monitor/proxy": ("llvm", "simdjson.h", "fcntl.h", "poll.h", "spawn.h", "sys/", "unistd.h"),
    "monitor/testing": ("llvm", "poll.h", "sys/", "unistd.h"),
    "monitor/broker": ("llvm", "nats/", "unistd.h"),
    "api": ("llvm", "gt/event.hpp", "gtc/gtc.hpp", "gt/event.h", "gtc/gtc.h"),
    "tools": ("llvm", "CLI", "toml++/", "fcntl.h", "sys/", "unistd.h"),
}


def sources(folder):
    return [path for path in (ROOT / folder).rglob("*") if path.suffix in (".h", ".hpp", ".cpp")]


class Layers(unittest.TestCase):
    def test_includes(self):
        for number, (folder, libraries) in enumerate(LAYERS.items()):
            allowed = (*list(LAYERS)[:number + 1], *libraries)
            self.assertTrue(sources(folder))
            for path in sources(folder):
                for header in re.findall(r'^#include [<"](.*\..*)[>"]', path.read_text(), re.M):
                    self.assertTrue(header.startswith(allowed), f"{path} includes {header}")

    def test_folders_are_small_enough_to_survey(self):
        for top in ("api", "backends", "compiler", "docs", "monitor", "runtime", "tests", "tools"):
            sizes = Counter(path.parent for path in (ROOT / top).rglob("*")
                            if path.is_file() and path.suffix != ".pyc")
            self.assertEqual([folder for folder, size in sizes.items() if size > 30], [])

    def test_libraries_neither_print_nor_exit(self):
        libraries = ("compiler", "backends", "monitor", "api")
        for path in (path for folder in libraries for path in sources(folder)):
            self.assertNotRegex(path.read_text(),
                                r"\b(errs|outs|exit|abort|printf)\(|std::c(err|out)")

    def test_every_using_declaration_is_used(self):
        """clang-tidy checks this only in a main file, and the lint joins the sources into a few."""
        for folder in ("compiler", "backends", "monitor", "api", "tools", "tests"):
            for path in (ROOT / folder).rglob("*.cpp"):
                text = path.read_text()
                names = re.findall(r"^using [\w:]+::(\w+);|^namespace (\w+) = ", text, re.M)
                for name in map("".join, names):
                    self.assertGreater(len(re.findall(rf"\b{name}\b", text)), 1, f"{path}: {name}")
