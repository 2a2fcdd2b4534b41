"""Uses gtc as another project would. ctest runs each class, and sets the environment."""

import contextlib
import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
CMAKE = os.environ["CMAKE"]
GTC_BUILD_DIR = Path(os.environ["GTC_BUILD_DIR"])
GENERATING = "Generating monitor"
RUNTIMES = r"ld-linux|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so"

# The consumer has no build type and no flags, whatever the developer's shell says.
for variable in ("CMAKE_BUILD_TYPE", "CXXFLAGS", "DESTDIR"):
    os.environ.pop(variable, None)
# A test run from a git hook inherits variables that point git at the real repository.
for variable in [name for name in os.environ if name.startswith("GIT_")]:
    del os.environ[variable]


@contextlib.contextmanager
def installing():
    """Every installation rewrites the manifest in the build directory."""
    with open(GTC_BUILD_DIR / "install.lock", "w", encoding="utf-8") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def files_under(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file()}


class Scratch(unittest.TestCase):
    """Works in a fresh directory with a space in its name."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory(prefix="gtc package ")
        self.addCleanup(directory.cleanup)
        self.scratch = Path(directory.name).resolve()
        self.source = shutil.copytree(HERE / "consumer", self.scratch / "consumer")
        self.spec = self.source / "programs/specs/door.gt"
        self.binary = self.scratch / "build"

    def call(self, *command, succeeds=True):
        result = subprocess.run(command, cwd=self.scratch, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, encoding="utf-8", check=False)
        self.assertEqual(result.returncode == 0, succeeds, f"{command}\n{result.stdout}")
        return result.stdout

    def install_gtc(self):
        """Installs and then moves the prefix, as unpacking an archive does."""
        with installing():
            self.call(CMAKE, "--install", GTC_BUILD_DIR, "--config", os.environ["GTC_CONFIG"],
                      "--prefix", self.scratch / "staged")
        return (self.scratch / "staged").rename(self.scratch / "prefix")

    def configure(self, *options, succeeds=True):
        return self.call(CMAKE, "-S", self.source, "-B", self.binary, *options, succeeds=succeeds)

    def build(self, succeeds=True):
        return self.call(CMAKE, "--build", self.binary, succeeds=succeeds)

    def assert_door_expects(self, symbol):
        for program in ("consumer_direct", "consumer_linked"):
            self.assertEqual(self.call(self.binary / "programs" / program), f"{symbol}\nguess\n")

    def set_door(self, main):
        self.spec.write_text(f"message knock;\nmessage enter;\nmain = {main};\n", encoding="utf-8")

    def assert_build_follows_spec(self):
        self.assertIn(GENERATING, self.build())
        self.assert_door_expects("knock")
        self.assertNotIn(GENERATING, self.build())

        self.set_door("knock : enter + knock : knock")
        for _ in range(2):  # a failure must not leave the build looking up to date
            self.assertRegex(self.build(succeeds=False),
                             r"door\.gt:3:\d+: error\[nondeterministic\]")

        self.set_door("enter : knock")
        self.build()
        self.assert_door_expects("enter")

        part = self.spec.with_name("the part.gt")
        self.set_door('Part;\nimport "the part.gt"')
        for first, second in (("enter", "knock"), ("knock", "enter")):
            part.write_text(f"Part = {first} : {second};\n", encoding="utf-8")
            self.build()
            self.assert_door_expects(first)
        self.assertNotIn(GENERATING, self.build())


class Install(Scratch):
    def setUp(self):
        super().setUp()
        self.prefix = self.install_gtc()

    def test_installed_binary_draws(self):
        self.call(self.prefix / "bin/gtc", "draw", self.spec, "-o", "door.png")
        self.assertEqual((self.scratch / "door.png").read_bytes()[:4], b"\x89PNG")

    def test_installed_binary_has_the_library(self):
        self.spec.write_text('import "fipa/query.gt"; roles a, b; main = Query(a, b);', "utf-8")
        self.call(self.prefix / "bin/gtc", "check", self.spec)

    def test_installed_library_composes(self):
        agent = ROOT / "samples/agent"
        (self.source / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.22)\nproject(agent CXX)\nset(CMAKE_CXX_STANDARD 11)\n"
            f'find_package(gtc REQUIRED)\nadd_executable(agent "{agent}/agent.cpp")\n'
            "target_link_libraries(agent PRIVATE gtc::gtc)\n", encoding="utf-8")
        self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.build()
        self.assertIn("error[stuck]", self.call(self.binary / "agent", agent / "haggle.gt",
                                                agent / "pay_in_cash.gt", succeeds=False))

    def test_script_builds_all_that_is_installed(self):
        """The script runs on a copy, where a stand-in for CMake notes the targets it asks for."""
        shutil.copytree(ROOT / "scripts", self.scratch / "scripts")
        (self.binary / "bin").mkdir(parents=True)
        (self.binary / "build.ninja").touch()
        (self.binary / "bin/gtc").symlink_to(self.prefix / "bin/gtc")
        stand_in = self.scratch / "cmake"
        stand_in.write_text('#!/bin/sh\necho "$@" > asked\n', encoding="utf-8")
        stand_in.chmod(0o755)
        self.call("env", "GTC_SKIP_PACKAGES=1", f"PATH={self.scratch}:{os.environ['PATH']}",
                  "scripts/gtc", "--version")
        asked = (self.scratch / "asked").read_text(encoding="utf-8").split("--target")[1].split()
        installed = re.findall(r"install\(TARGETS (.+?) EXPORT",
                               (ROOT / "cmake/install.cmake").read_text(encoding="utf-8"))
        self.assertCountEqual(asked, " ".join(installed).split())

    def test_licence_and_docs_are_installed(self):
        self.assertLessEqual({"LICENSE", "README.md", "docs/guides/install.md"},
                             files_under(self.prefix / "share/doc/gtc"))

    def test_bad_calls_are_explained(self):
        for calls, complaint in [
            ("gtc_add_monitor(t)", "usage:"),
            ("gtc_add_monitor(t SPEC a.gt b.gt)", "usage:"),
            ("gtc_add_monitor(t SPEC a.gt NAMESPACE)", "usage:"),
            ("gtc_add_monitor(t SPEC a.gt LANGUAGE Rust)", "LANGUAGE is C or CXX"),
            ("gtc_add_monitor(absent SPEC a.gt)", "no target named absent"),
            ("gtc_add_monitor(t SPEC a.gt HEADER ../a.hpp)", "HEADER is the name"),
            ("gtc_add_monitor(t SPEC a.gt)\ngtc_add_monitor(t SPEC b/a.gt)", "already has"),
            ("find_package(gtc 99 REQUIRED)", "requested version"),
        ]:
            with self.subTest(calls):
                (self.source / "CMakeLists.txt").write_text(
                    "cmake_minimum_required(VERSION 3.22)\nproject(bad NONE)\n"
                    f"find_package(gtc REQUIRED)\nadd_library(t INTERFACE)\n{calls}\n",
                    encoding="utf-8")
                log = self.configure(f"-DCMAKE_PREFIX_PATH={self.prefix}", succeeds=False)
                self.assertIn(complaint, " ".join(log.split()))


class Bundles(Scratch):
    def assert_needs_only_the_runtimes(self, *command):
        """Runs the command, and looks at the libraries that it loads."""
        log = self.call("env", "LD_DEBUG=libs", *command)
        loaded = {Path(path) for path in re.findall(r"calling init: (.*)", log)}
        foreign = [path.name for path in loaded if self.scratch not in path.resolve().parents]
        self.assertLess(len(foreign), len(loaded))
        self.assertEqual([name for name in foreign if not re.match(RUNTIMES, name)], [])

    def test_the_archive_brings_all_that_it_needs(self):
        with installing():
            self.call(Path(CMAKE).with_name("cpack"), "-G", "TGZ", "-B", "packed", "--config",
                      GTC_BUILD_DIR / "CPackConfig.cmake", "-D", "CPACK_ARCHIVE_THREADS=0")
        self.call("tar", "-xf", *(self.scratch / "packed").glob("*.tar.gz"))
        prefix, = self.scratch.glob("gtc-*")
        self.assert_needs_only_the_runtimes(prefix / "bin/gtc", "draw", self.spec, "-o", "door.png")
        self.assertEqual((self.scratch / "door.png").read_bytes()[:4], b"\x89PNG")
        self.assertLessEqual({"man/man1/gtc.1", "zsh/site-functions/_gtc", "doc/gtc/LICENSE",
                              "bash-completion/completions/gtc"}, files_under(prefix / "share"))

    def test_the_wheel_works_in_a_fresh_environment(self):
        python = self.scratch / "venv/bin/python"
        pip = (python, "-m", "pip", "--isolated", "--disable-pip-version-check")
        self.call(sys.executable, "-m", "venv", "venv")
        self.call(*pip, "wheel", "--no-index", "--config-settings", f"build-dir={GTC_BUILD_DIR}",
                  ROOT)
        self.call("env", "PATH=", *pip, "install", "--no-index", *self.scratch.glob("gtc-*.whl"))
        package, = self.scratch.glob("venv/lib/python3.[0-9][0-9]/site-packages/gtc")
        self.assertIn("py.typed", files_under(package))
        needed = re.findall(r"(\S+) => (.*) \(", self.call("ldd", package / "lib/libgtc.so"))
        self.assertEqual([name for name, path in needed
                          if not re.match(RUNTIMES, name) and package not in Path(path).parents],
                         [])
        self.call("env", f"PYTHONPATH={ROOT}/tests/tool", f"GTC={GTC_BUILD_DIR}/bin/gtc", python,
                  "-B",
                  "-m", "unittest", "discover", ROOT / "tests/python")
        # The package suits any Python, and so also the one that has pytest.
        sample = shutil.copytree(ROOT / "samples/python", self.scratch / "sample")
        self.assertIn("3 passed",
                      self.call("env", f"PYTHONPATH={package.parent}", "pytest", sample))


class FindPackageWithNinja(Scratch):
    generator = "Ninja"

    def test_build_follows_spec_and_compiler(self):
        prefix = self.install_gtc()
        self.configure("-G", self.generator, f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assert_build_follows_spec()

        # The headers come out the same this time, and the build must still settle.
        (prefix / "bin/gtc").touch()
        self.assertIn(GENERATING, self.build())
        self.assertNotIn(GENERATING, self.build())

        (self.binary / "programs/gtc_monitors/consumer_direct/door.hpp").unlink()
        self.assertIn(GENERATING, self.build())


class FindPackageWithMake(FindPackageWithNinja):
    generator = "Unix Makefiles"


@unittest.skipIf("arm-none-eabi-gcc" in os.environ.get("GTC_MISSING_PROGRAMS", "").split(),
                 "there is no arm-none-eabi-gcc")
class BareMetal(Scratch):
    def test_every_kind_of_header_compiles_for_a_microcontroller(self):
        prefix = self.install_gtc()
        self.source = HERE / "firmware"
        # Before CMake 3.30, declaring a shared library here is a warning and not yet an error.
        self.configure("-Werror=dev", "--toolchain", self.source / "cortex_m4.cmake",
                       f"-Dgtc_DIR={prefix}/share/cmake/gtc")
        self.build()
        headers = self.binary / "gtc_monitors/firmware"
        self.assertIn("symbols at a time", (headers / "plain_table.hpp").read_text("utf-8"))
        self.assertIn("timed_data_c_advance(", (headers / "timed_data.h").read_text("utf-8"))
        self.assertIn("lane_steps", (headers / "plain_lazy.hpp").read_text("utf-8"))

    def test_a_step_without_floats_needs_no_floating_point(self):
        self.call(GTC_BUILD_DIR / "bin/gtc", "compile", ROOT / "samples/mqtt_qos2.gt", "-o",
                  "m.hpp")
        (self.scratch / "m.cpp").write_text(
            '#include "m.hpp"\n'
            "bool step(mqtt_qos2::Monitor& m, const gt::Event& e) { return m.step(e); }\n", "utf-8")
        code = self.call("arm-none-eabi-gcc", "-std=c++17", "-Os", "-mcpu=cortex-m0", "-mthumb",
                         "-fno-exceptions", "-S", "-o-", "m.cpp")
        self.assertIn("PUBREC", code)
        self.assertNotRegex(code, "__aeabi_([df]|u?[il]2[df])")


class AntlrProbe(Scratch):
    def test_mismatched_tool_is_refused(self):
        tool = self.scratch / "antlr4"
        tool.write_text('#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done\nmkdir -p "$2"\ncd "$2"\n'
                        'for file in ProbeLexer.h ProbeLexer.cpp ProbeParser.cpp; do\n'
                        '  echo "#include <header_of_another_runtime.h>" > $file\ndone\n',
                        encoding="utf-8")
        tool.chmod(0o755)
        log = self.call(CMAKE, "-S", ROOT, "-B", self.binary, f"-DGTC_ANTLR={tool}", succeeds=False)
        self.assertIn("antlr=4.13.1 with antlr-cpp-runtime=4.13.1", log)
        self.assertIn("header_of_another_runtime.h",
                      (self.binary / "antlr_probe/log.txt").read_text(encoding="utf-8"))


class FetchContent(Scratch):
    def publish_working_tree(self):
        """Commits a copy of the sources, which need not be committed or in a checkout at all."""
        repository = self.scratch / "gtc"

        def not_source(directory, names):
            paths = [Path(directory, name) for name in names]
            return [path.name for path in paths
                    if path.name.startswith(".") or (path / "CMakeCache.txt").exists()]

        shutil.copytree(ROOT, repository, ignore=not_source)
        os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
        git = ("git", "-C", repository, "-c", "user.name=gtc", "-c", "user.email=")
        self.call(*git, "init", "--initial-branch=main")
        self.call(*git, "add", ".")
        self.call(*git, "commit", "--message=Copy the working tree")
        return repository.as_uri()

    def commands_of(self, *targets):
        return self.call("ninja", "-C", self.binary, "-t", "commands", *targets)

    def assert_no_flag_leaks_in(self):
        plain = self.commands_of("gtc", "gtc_library")
        self.configure("-DCMAKE_BUILD_TYPE=Debug",
                       f"-DCMAKE_PROJECT_consumer_INCLUDE={HERE / 'parent_flags.cmake'}")
        self.assertIn("-DPARENT_DEBUG_FLAGS", self.commands_of("consumer_direct"))
        commands = self.commands_of("gtc", "gtc_library")
        # This one flag cannot be taken away, and a later one undoes it.
        self.assertRegex(commands, " -ffast-math .* -fno-fast-math ")
        # The second is not the parent's: simdjson 4 asks for it in a Debug build.
        extras = ("-ffast-math", "-DSIMDJSON_DEVELOPMENT_CHECKS")
        self.assertEqual([word for word in commands.split() if word not in extras], plain.split())

    def test_gtc_builds_inside_a_consumer_and_leaves_it_alone(self):
        self.configure("-G", "Ninja", f"-DGTC_URL={self.publish_working_tree()}",
                       "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")

        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n",
                      (self.binary / "CMakeCache.txt").read_text(encoding="utf-8"))
        entries = json.loads((self.binary / "compile_commands.json").read_bytes())
        commands = {Path(entry["file"]): entry["command"] for entry in entries}
        fetched = self.binary / "_deps/gtc-src"
        self.assertIn(" -O3 ", commands[fetched / "tools/gtc/main.cpp"])
        self.assertNotRegex(commands[self.source / "programs/main.cpp"], r" -O| -W|NDEBUG|\+\+20")
        self.assertEqual([file for file in commands if fetched / "tests" in file.parents], [])

        self.assert_no_flag_leaks_in()

        # No other test builds gtc without NATS.
        launcher = (sys.executable, HERE / "reuse_objects.py", GTC_BUILD_DIR, fetched,
                    self.binary / "_deps/gtc-build")
        self.configure("-DGTC_NATS=OFF", "-DCMAKE_BUILD_TYPE=", "-UCMAKE_PROJECT_consumer_INCLUDE",
                       "-DCMAKE_CXX_COMPILER_LAUNCHER=" + ";".join(map(str, launcher)))
        self.assert_build_follows_spec()
        self.assertIn("built without NATS", self.call(
            self.binary / "_deps/gtc-build/bin/gtc", "monitor", self.spec, "--nats", "127.0.0.1:1",
            "--stream", "EVENTS", succeeds=False))

        self.call(CMAKE, "--install", self.binary, "--prefix", self.scratch / "prefix")
        self.assertEqual(files_under(self.scratch / "prefix"), {"bin/consumer_direct"})


if __name__ == "__main__":
    unittest.main()
