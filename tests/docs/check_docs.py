#!/usr/bin/env python3
"""Test the examples in the top-level pages, samples/README.md and the pages under docs/.

Each page runs from top to bottom in a scratch directory that holds a copy of samples/.

  ```gt, ```cpp  A first line `// NAME` saves the block as that file. If the project has such a
                 file, the two must agree but for comments. A block that no command or CMake
                 target on the page names is tested alone: a spec with --werror, a program by
                 running it.
  ```console     Each `$ ` line is run, and must print what follows it, then `[exit N]` unless N
                 is 0. A picture that it draws and the page shows must match that in docs/images/.
                 The output `...` stands for any output.

Any other block is saved as a file if the text before it ends with "as `NAME`:", and is otherwise
not tested. Relative links must lead to a file, and to a heading if they name one.

A page that runs `cmake` or imports gtc needs an installation, and is skipped without --build-dir.
"""
import argparse
import difflib
import fcntl
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
IMAGES = ROOT / "docs/images"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)$", re.MULTILINE)
COMMAND_AND_OUTPUT = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
ANY_OUTPUT = "...\n"
WARNINGS = "-Wall -Wextra -Wconversion -Wshadow -pedantic -Werror"
TEST_ALONE = {
    "gt": "gtc check --werror {}",
    "cpp": "c++ -std=c++17 {} -o example && ./example",
}


def without_comments(source):
    return re.sub(r"//.*", "", source).split()


def drawing(path):
    """Each state and arrow with its text, rings and colours. Positions depend on the fonts."""
    return sorted(
        ([text.strip() for text in group.itertext() if text.strip()],
         [shape.get("stroke") for shape in group if shape.get("stroke")])
        for group in ElementTree.parse(path).iterfind(".//{*}g")
        if group.get("class") in ("node", "edge"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text("utf-8")))
    for link in re.findall(r'(?:\]\(|src=")([^)"]+)', prose):
        if re.match(r"\w+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"broken link: {link}"


def install(build_dir, prefix, *options):
    # Every installation rewrites the manifest in the build directory, as the package tests' do.
    with open(build_dir / "install.lock", "w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["cmake", "--install", build_dir, "--prefix", prefix, *options],
                       check=True, env={**os.environ, "DESTDIR": ""}, stdout=subprocess.DEVNULL)


class PageTest:
    def __init__(self, page, scratch, options):
        self.page = page
        self.text = page.read_text("utf-8")
        self.scratch = scratch
        self.update = options.update
        self.problems = []
        self.pictures = []
        self.needs_wheel = "\nimport gtc\n" in self.text
        self.needs_installation = self.needs_wheel or "\n$ cmake " in self.text
        self.prefix = scratch / "installed"

        shutil.copytree(ROOT / "samples", scratch / "samples")
        # The real scripts/gtc would build the project.
        self.add_program("scripts/gtc", shlex.quote(str(options.gtc.resolve())))
        self.add_program("scripts/c++", f"{shlex.quote(options.cxx)} {WARNINGS}")

    def add_program(self, name, command):
        path = self.scratch / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        path.chmod(0o755)

    def shell(self, command):
        # CMake finds the installed package through PATH, as it does for a reader.
        path = os.pathsep.join(
            [str(self.prefix / "bin"), str(self.scratch / "scripts"), os.environ["PATH"]])
        return subprocess.run(
            command, shell=True, cwd=self.scratch,
            env={**os.environ, "PATH": path, "PYTHONPATH": str(self.prefix)},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            encoding="utf-8", timeout=300)

    def transcript(self, command, documented):
        if (program := command.split()[0]) in os.environ.get("GTC_MISSING_PROGRAMS", "").split():
            print(f"{self.page.name}: skipped a command, since there is no {program}")
            return f"$ {command}\n{documented}"
        result = self.shell(command)
        if documented == ANY_OUTPUT and not result.returncode:
            return f"$ {command}\n{ANY_OUTPUT}"
        status = f"[exit {result.returncode}]\n" if result.returncode else ""
        return f"$ {command}\n{result.stdout}{status}"

    def take_source(self, language, source):
        named = re.match(rf"// (\S+\.{language})\n", source)
        name = named[1] if named else f"example.{language}"
        original = ROOT / name
        if not original.exists():
            (self.scratch / name).write_text(source, "utf-8")
        elif without_comments(original.read_text("utf-8")) != without_comments(source):
            self.problems.append(f"the listing of {name} differs from the file")
        is_named = any(name in command.split() for command in COMMAND.findall(self.text))
        if not is_named and not re.search(rf"add_executable\(.* {re.escape(name)}", self.text):
            result = self.shell(TEST_ALONE[language].format(name))
            if result.returncode:
                self.problems.append(f"this example fails:\n{source}{result.stdout}")

    def rerun(self, block):
        """Return the block as it should read."""
        language, body = block.groups()
        if language == "console":
            runs = (self.transcript(*each) for each in COMMAND_AND_OUTPUT.findall(body))
            return f"```console\n{''.join(runs)}```"
        if language in TEST_ALONE:
            self.take_source(language, body)
        elif named := re.search(r"\bas\s`(\S+)`:\n\n\Z", self.text[:block.start()]):
            (self.scratch / named[1]).write_text(body, "utf-8")
        return block[0]

    def compare_picture(self, fresh):
        committed = IMAGES / fresh.name
        self.pictures.append(committed)
        if committed.exists() and drawing(committed) == drawing(fresh):
            return
        if self.update:
            shutil.copyfile(fresh, committed)
        else:
            self.problems.append(f"docs/images/{fresh.name} is not what gtc draws")

    def run(self):
        actual = BLOCK.sub(self.rerun, self.text)
        if actual != self.text and self.update:
            self.page.write_text(actual, "utf-8")
        elif actual != self.text:
            self.problems.append("the output differs\n" + "".join(difflib.unified_diff(
                self.text.splitlines(True), actual.splitlines(True), "documented", "actual")))
        for fresh in self.scratch.glob("*.svg"):
            if f"images/{fresh.name}" in self.text:
                self.compare_picture(fresh)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gtc", type=Path)
    parser.add_argument("cxx", help="the C++ compiler")
    parser.add_argument("--update", action="store_true",
                        help="rewrite the outputs and pictures that differ; read the diff after")
    parser.add_argument("--build-dir", type=Path, help="a build of gtc that can be installed")
    parser.add_argument("pages", nargs="*", type=Path, help="test only these pages")
    options = parser.parse_intermixed_args()
    options.cxx = shutil.which(options.cxx) or parser.error(f"cannot find {options.cxx}")

    pages = [page.resolve() for page in options.pages] or [
        *sorted(ROOT.glob("*.md")), ROOT / "samples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    problems = []
    undrawn = set() if options.pages else set(IMAGES.glob("*.svg"))
    for page in pages:
        with tempfile.TemporaryDirectory() as scratch:
            test = PageTest(page, Path(scratch), options)
            if test.needs_installation:
                if not options.build_dir:
                    print(f"{page.relative_to(ROOT)}: skipped, since it needs --build-dir")
                    undrawn -= {picture for picture in undrawn if picture.name in test.text}
                    continue
                install(options.build_dir, test.prefix, *["--component=wheel"] * test.needs_wheel)
            test.run()
        problems += [(page, problem) for problem in test.problems]
        undrawn -= set(test.pictures)
    problems += [(page, problem) for page in pages for problem in broken_links(page)]
    problems += [(picture, "no documented command draws it") for picture in undrawn]

    for path, problem in problems:
        print(f"{path.relative_to(ROOT)}: {problem}")
    print(f"pages: {len(pages)}, problems: {len(problems)}")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
