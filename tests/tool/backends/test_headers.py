"""Generated headers, compiled by each compiler under the flags that we promise."""
import os

from harness import ROOT, ToolTest, messages, window

COMPILERS = os.environ["COMPILERS"].split(":")
FLAGS = ["-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-pedantic", "-Werror", "-fno-exceptions",
         "-fno-rtti", "-DGT_CHECK_INVARIANTS", "-I.", f"-I{ROOT}",
         *os.environ.get("SANITIZE", "").split()]


class Headers(ToolTest):
    def outputs(self, source, flags=(), standards=("17",)):
        for compiler in COMPILERS:
            for standard in standards:
                self.run_program(compiler, f"-std=c++{standard}", *FLAGS, *flags, source, "-o", "a")
                yield self.run_program("./a").stdout

    def assert_holds(self, specs, statements, engine="table", **options):
        """Compiles and runs statements that may `assert`, with a monitor for each spec."""
        for name, spec in specs.items():
            self.gtc("compile", self.write(name + ".gt", spec), "-o", name + ".hpp",
                     "--engine", engine)
        includes = "".join(f'#include "{name}.hpp"\n' for name in specs)
        if "walk::" in statements:
            includes += '#include "tests/backends/walk.h"\n'
        source = self.write("main.cpp", "#include <cassert>\n#include <cerrno>\n#include <cstdio>\n"
                                        f"#include <ctime>\n#include <string>\n{includes * 2}"
                                        f'int main() {{ {statements} std::puts("held"); }}')
        self.assertEqual(set(self.outputs(source, **options)), {"held\n"})

    def test_random_specs_agree_with_the_reference(self):
        self.run_program(os.environ["RANDOM_MONITORS"], ".")
        expected = self.read("expected.txt").splitlines()
        for output in self.outputs("walk.cpp"):
            for number, pair in enumerate(zip(output.splitlines(), expected, strict=True)):
                self.assertTrue(pair[0] == pair[1], f"line {number + 1} differs")

    def test_awkward_names_and_text(self):
        spec = r'''protocol Time; roles "db-1", "a\\", "??/";
            message delete from "db-1" to {"a\\", "??/"}; message delete_; message EOF;
            message errno = "a*/b<c>&??/\"\n\u0000é\u202e\\"; message __LINE__; message _Bool;
            message Monitor(class: int, "content-type": string, "1st": bool, "": float);
            message step(step: int, std: int, gt: int, message: int) as "x\\";
            message name(n = -9223372036854775808, x = 1e300, s = "\u0000", t = true);
            message event = prefix "5" (label: string); message std(a: int); message Symbol;
            main = delete : delete_ : EOF : errno : __LINE__ : _Bool : Monitor : step : name
                 : event : std : Symbol;'''
        self.assert_holds({"names": spec, "nothing": "main = end;"}, r'''
            using S = time_::Symbol;
            using namespace std::string_view_literals;
            time_::Monitor m;
            const std::string_view both[] = {"?\?/", "a\\"};
            assert(m.allows(S::delete__) && name(S::delete__) == "delete");
            assert(m.step(gt::Event{"delete", "db-1", "", "", both}));
            assert(m.step(S::delete_) && m.step(S::EOF_) && m.allows(S::errno_));
            assert(m.step(gt::Event{"a*/b<c>&?\?/\"\n\0\xc3\xa9\xe2\x80\xae\\"sv}));
            assert(m.step(S::gt___LINE__) && m.step(S::gt__Bool));
            assert(m.step(time_::Monitor_{1, "text", true, 0.5}) && m.step(time_::step{}));
            assert(m.step(time_::name_{}) && !m.step(time_::event{"x", "404"}));
            assert(m.step(time_::event{"x", "503"}) && m.step(time_::std_{}) && m.step(S::Symbol));
            assert(m.finished() && nothing::Monitor().finished());
            assert(nothing::Monitor().step(gt::Event{"x"}).reason == gt::Reason::unknown);
            ''', standards=("17", "20"))

    def test_a_name_that_differs_in_one_byte_is_another(self):
        names = ["x" * size for size in range(1, 21)]
        spec = "roles " + ", ".join(names) + ", y;" + "".join(
            f'message m{i} = {name} from {name} to {names[i - 1]};' for i, name in enumerate(names))
        spec += "allow unused; main = (" + " + ".join(f"m{i}" for i in range(20)) + ")*;"
        self.assert_holds({"sizes": spec}, """
            sizes::Monitor m;
            for (std::size_t size = 1; size <= 20; ++size) {
              std::string parts[] = {std::string(size, 'x'), std::string(size, 'x'),
                                     std::string(size > 1 ? size - 1 : 20, 'x')};
              const auto step = [&] { return m.step(gt::Event{parts[0], parts[1], parts[2]}); };
              assert(step());
              for (std::string& part : parts) {
                for (char& byte : part) {
                  byte = 'y';
                  assert(step() == gt::Reason::unknown);
                  byte = 'x';
                }
                part += 'x';
                assert(step() == gt::Reason::unknown);
                part.pop_back();
              }
            }""")

    def test_lazy_monitors(self):
        self.assert_holds({
            "anbn": "message a; message b; main = a : main? . b;",
            "wide": window(70),
            "lock": "message a(n: int); message b; main = a | b; constraint a after b;",
            "nothing": "main = end;",
        }, '''
            anbn::Monitor m;
            for (int i = 0; i < 1000; ++i) assert(m.step(anbn::Symbol::a));
            for (int i = 0; i < 1000; ++i) assert(!m.can_end() && m.step(anbn::Symbol::b));
            assert(m.finished() && !m.restore(wide::Monitor().save()));
            walk::check_runs<wide::Monitor>();
            wide::Monitor w;
            for (int i = 0; i < 70; ++i) assert(w.step(gt::Event{"m" + std::to_string(i)}));
            assert(w.expected().size() == 70 && w.step(wide::Symbol::a1));
            assert(w.step(wide::Symbol::m1) == gt::Reason::locked);
            const wide::Monitor moved = std::move(w);
            w.step(wide::Symbol::a2);
            assert(!w.can_end() && w.expected().empty() && moved.allows(wide::Symbol::a2));
            lock::Monitor l;
            assert(l.step(lock::a{1}) == gt::Reason::locked && l.step(lock::Symbol::b));
            assert(l.step(lock::a{1}) && l.finished() && nothing::Monitor().finished());
            ''', engine="lazy")
        self.assertIn("lane_steps", self.read("wide.hpp"))

    def test_data(self):
        """What the random specs lack: awkward names, floats, limits, structs and time."""
        spec = r'''roles a; var class: string; var Vars: float = 0.5; var v: int = 0;
            message Inputs(symbol: int, "x-y": float) where symbol > 0 and sender != "??/\""
              do v = v * 2 + symbol, Vars = Vars + field("x-y"), class = sender;
            message five = Inputs(symbol = 5);
            message tell(event: string) from a where event == class;
            timeout late = 5s after Inputs; allow unused;
            main = Inputs* : ([v > 9] : late + tell);'''
        for engine, long_sender in (("table", "overflow"), ("lazy", "accepted")):
            self.gtc("compile", self.write("d.gt", spec), "-o", f"{engine}.hpp", "--engine", engine,
                     "--namespace", engine, "--string-capacity", "4")
            self.write(f"{engine}.inc", f'''{{
                using namespace {engine};
                Monitor m(Inputs{{"ann"}});
                assert(m.allows(tell{{"ann"}}) && m.step(Symbol::tell) == gt::Reason::condition);
                assert(Monitor(m).step(Inputs_{{1, 0, "annie"}}) == gt::Reason::{long_sender});
                assert(m.step(Inputs_{{1, 0, "?\\?/\\""}}) == gt::Reason::condition);
                assert(m.step(Inputs_{{5, 1e308, "bob"}}, 1s) && !m.advance(9s).size());
                assert(m.step(Inputs_{{INT64_MAX, 0, ""}}) == gt::Reason::overflow);
                assert(m.step(Inputs_{{1, 1e308, ""}}) == gt::Reason::overflow);
                Monitor::Saved saved = m.save();
                assert(m.step(Inputs_{{1, 0, "eve"}}, 10s) && m.vars().v == 11);
                assert(m.advance(16s).size() == 1 && m.finished());
                m.reset();
                assert(m.vars().class_ == "ann" && m.restore(saved) && m.vars().class_ == "bob");
                saved[31] = 0x7F;
                assert(!m.restore(saved) && m.vars().v == 5);
                }}''')
        self.write("main.cpp", '#include <cassert>\n#include "table.hpp"\n#include "lazy.hpp"\n'
                               'using namespace std::chrono_literals;\n'
                               'static_assert(std::is_trivially_copyable_v<table::Monitor>);\n'
                               'static_assert(!table::Monitor::assumes({"annie"}));\n'
                               'int main() {\n#include "table.inc"\n#include "lazy.inc"\n}')
        self.assertEqual(set(self.outputs("main.cpp", standards=("20",))), {""})

    def test_a_run_stops_where_single_steps_do(self):
        """With each length of stride, with wide states, with none, and without AVX2."""
        specs = {"eight": window(3), "four": messages(20) + "main = (m0 : m1 + m19 + m7{3})*;",
                 "two": window(5), "wide": "message a; message b; main = (a{299} . b)*;",
                 "one": window(9)}
        self.assert_holds(specs, "".join(f"walk::check_runs<{name}::Monitor>();" for name in specs))
        for name, length in (("eight", 8), ("four", 4), ("two", 2), ("wide", 8)):
            self.assertIn(f"takes {length} symbols at a time", self.read(name + ".hpp"))
        self.assertNotIn("symbols at a time", self.read("one.hpp"))
        self.assert_holds({"portable": window(3)}, '''
            walk::check_runs<portable::Monitor>();
            static_assert([] {
              using S = portable::Symbol;
              const S round[] = {S::m0, S::m1, S::m2, S::a0, S::a1, S::a2};
              S trace[600] = {};
              for (int i = 0; i < 600; ++i) trace[i] = i == 300 ? S::a0 : round[i % 6];
              return portable::Monitor().run(trace, 600);
            }() == 300);''', flags=("-DGT_NO_AVX2", "-O2"))

    def test_large_tables(self):
        """Dense ones of each width as string literals, and a sparse one."""
        steps = " : ".join(f"(m{i} + m{(i + 7) % 900})" for i in range(900))
        self.assert_holds({
            "narrow": messages(30) + "main = m29{200};",
            "medium": "message a; main = a{60000};",
            "wide": "message a; main = a{70000};",
            "sparse": messages(900) + f"main = {steps};",
        }, '''
            // With a local counter, clang spends many seconds trying to fold each call.
            static int steps;
            const auto count = [](auto monitor) {
              steps = 0;
              for (; !monitor.can_end(); ++steps) assert(monitor.step(*monitor.expected().begin()));
              return steps;
            };
            assert(count(narrow::Monitor()) == 200 && count(medium::Monitor()) == 60000);
            assert(count(wide::Monitor()) == 70000);
            sparse::Monitor m;
            for (int i = 0; i < 900; ++i) {
              for (int j = 0; j < 900; ++j) {
                assert(m.allows(static_cast<sparse::Symbol>(j)) == (j == i || j == (i + 7) % 900));
              }
              assert(m.expected().size() == 2 && m.step(static_cast<sparse::Symbol>(i)));
            }
            assert(m.finished());''')
        self.assertIn("SparseTable<", self.read("sparse.hpp").split("This protocol's tables")[1])
