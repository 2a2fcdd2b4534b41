"""`compile --language c`. The tests of random specs with data, timers and keys cover it too.

C_SPECS names further specs, apart by colons, to replay in C and in C++.
"""
import json
import os
import random

from harness import ROOT, ToolTest
from twins import C_FLAGS, SANITIZE, c_parts, compile_header, script_of

COMPILERS = os.environ["COMPILERS"].split(":")
ALLOW = ("--allow", "undecided,unchecked,stuck,deadlock", "--max-effort", "1")
ARRAYS = """
roles a, b, c;
var names: set<string>; var queue: list<(int, string)>;
var level: map<float, int>; var seen: int = 0;
message add(items: set<string>, n: int) from a to {b, c}
  do for x in items { names += x, queue += (n, x) }, seen = size(items);
message put(at: float, ns: list<int>) where size(ns) > 0 and not any x in ns { x * 3 < 0 }
  do level[at] = last(ns), level -= at + 1, seen = count x in ns { x > first(ns) };
message same(items: set<string>) where items == names do names = {}, names += "a";
message turn where size(queue) > 1 do queue += first(queue), pop_first(queue), pop_last(queue);
message tell = prefix "x" from a where "b" in receivers do for r in receivers { names -= r };
main = (add + put + same + turn + tell)*;
"""
SPECS = ["library/mqtt/3.1.1.gt", "library/jsonrpc/2.0.gt", "samples/smtp.gt"]


def changed(record, others, chooser):
    """A record in which one part is that of another, or is odd."""
    name = chooser.choice(sorted(record.keys() - {"conversation", "time"}))
    values = [each[name] for each in others if name in each]
    if name not in ("label", "from", "to", "performative"):
        values += [None, True, -1, 2 ** 63 - 1, 0.5, "", "x" * 70, [], ["b", "a", "b"], [2, 1.5]]
    return record | {name: chooser.choice(values)}


class AsInCpp(ToolTest):
    def script_for(self, spec, chooser):
        """Conversations of the spec, in which some events are changed, repeated or left out."""
        log = self.gtc("simulate", spec, "--random", "12", "--length", "25", status=None).stdout
        records = sorted(map(json.loads, log.splitlines()), key=lambda each: each["conversation"])
        for before, record in zip([{}, *records], records):
            if before.get("conversation") != record["conversation"]:
                yield "n"
            if chooser.random() < .3:
                yield script_of(changed(record, records, chooser))
            if chooser.random() < .1:
                yield chooser.choice(["r", f"s {chooser.randrange(9)}", script_of(before or record),
                                      f"t {round((record.get('time', 0) + 90) * 1e6)}"])
            if "label" in record and chooser.random() < .97:
                yield script_of(record)
        yield "q"

    def test_real_protocols_and_arrays(self):
        chooser, source, calls, script = random.Random(1), "", "", []
        own = [self.write("arrays.gt", ARRAYS), *(ROOT / each for each in SPECS)]
        given = os.environ.get("C_SPECS")
        for number, spec in enumerate(given.split(":") if given else own):
            name = f"n{number}"
            options = ("--capacity", "3", "--string-capacity", "12", *ALLOW)
            if compile_header(self, spec, name, "table", *options,
                              status=None if given else 0).returncode != 0:
                continue
            inputs = f"{name}::Inputs()" if f"{name}_inputs" in self.read(f"{name}.h") else ""
            source += f'#include "{name}.hpp"\n'
            calls += f"replay::run<{name}::Symbol>({name}::Monitor({inputs}));\n"
            script += self.script_for(spec, chooser)
        main = self.write("main.cpp",
                          f'{source}#include "tests/backends/replay.h"\nint main() {{\n{calls}}}\n')
        self.run_program(COMPILERS[-1], "-std=c++17", *SANITIZE, main, "-o", "a",
                         *c_parts(self, COMPILERS[0], "-O0" if SANITIZE else "-O1"))
        verdicts = set(self.run_program("./a", stdin="\n".join(script)).stdout.split())
        self.assertNotIn("unrestored", verdicts)
        if not given:
            self.assertLessEqual({"accepted", "unexpected", "unknown", "overflow", "condition"},
                                 verdicts)


class InC(ToolTest):
    def assert_holds(self, specs, statements, *options):
        for name, spec in specs.items():
            self.gtc("compile", self.write(name + ".gt", spec), "--language=c", "-o", name + ".h",
                     *options)
        includes = "".join(f'#include "{name}.h"\n' for name in specs) * 2
        source = self.write("main.c", f"#include <assert.h>\n#include <stdio.h>\n{includes}"
                                      f'#define T gt_text_of\nint main(void) {{ {statements} '
                                      'return puts("held") < 0; }\n')
        for compiler in COMPILERS:
            self.run_program(compiler, "-x", "c", *C_FLAGS, *SANITIZE, "-O2", source, "-o", "a")
            self.assertEqual(self.run_program("./a").stdout, "held\n")

    def test_awkward_names_and_text(self):
        long = "x" * 5000
        self.assert_holds({"nothing": "main = end;", "names": rf'''
            protocol Time; roles "db-1", "??/"; var restrict: int = 0;
            message count from "db-1" to "??/"; message errno = "a*/b\\";
            message event(m: int, now: float, gt_text: string, int64_t = 1 or 2, "": bool)
              where gt_text != "{long}" do restrict = m;
            main = count : errno : event;'''}, f'''
            time__monitor m; nothing_monitor empty;
            time__init(&m); nothing_init(&empty);
            assert(nothing_finished(&empty));
            assert(nothing_step(&empty, nothing_symbol_count) == GT_UNKNOWN);
            assert(!time__step(&m, time__symbol_count_));
            assert(time__name(time__symbol_count_).size == 5);
            assert(!time__step_event(&m, &(gt_event){{.label = T("a*/b\\\\")}}));
            static char text[{len(long)}];
            for (size_t i = 0; i < sizeof text; ++i) text[i] = 'x';
            assert(time__step_event_(&m, 7, 0.5, gt_bytes(text, sizeof text), 2, true)
                   == GT_CONDITION);
            assert(time__step_event_(&m, 7, 0.5, T("x"), 3, true) == GT_UNKNOWN);
            assert(!time__step_event_(&m, 7, 0.5, T("x"), 2, true) && m.vars.restrict_ == 7);''')

    def test_the_function_of_a_message(self):
        self.assert_holds({"shop": '''
            roles a, b, c; key id: string; var limit: int; assume limit > 0;
            var stock: map<string, int>; var last: string = "";
            message put(id, n: int, note?: string) from a to b where n <= limit do stock[id] = n;
            message get(id, tags: list<int>) where size(tags) == 2 and "c" in receivers
              do last = sender, stock -= id;
            deadline get within 2s after put;
            main = each id { (put : get)* }; allow stuck, undecided, unchecked;'''}, '''
            const int64_t second = 1000000000;
            shop_monitor m;
            assert(!shop_init(&m, &(shop_inputs){0}) && shop_init(&m, &(shop_inputs){5}));
            assert(shop_step_put(&m, T("k"), 6, gt_absent(), 0) == GT_CONDITION);
            assert(shop_step_put(&m, T("k"), 5, gt_integer(1), 0) == GT_UNKNOWN);
            assert(!shop_step_put(&m, T("k"), 5, gt_string(T("hi")), second));
            assert(m.vars.stock.size == 1);
            assert(m.vars.stock.rows[m.vars.stock.rows[0].next].column_1 == 5);
            int64_t due = 0;
            assert(shop_next_due(&m, &due) && due == 3 * second);
            shop_monitor late = m;
            assert(shop_advance(&late, due + 1, NULL, NULL) == GT_DEADLINE);
            const gt_value tags[] = {gt_integer(1), gt_floating(2.0)};
            const gt_text to[] = {T("c"), T("a")};
            assert(shop_step_get(&m, T("k"), gt_array(tags, 2), T("me"), to + 1, 1, due)
                   == GT_CONDITION);
            assert(!shop_step_get(&m, T("k"), gt_array(tags, 2), T("me"), to, 2, GT_NO_TIME));
            assert(m.vars.last.size == 2 && m.vars.stock.size == 0 && !shop_next_due(&m, &due));
            uint8_t saved[shop_saved_size];
            shop_save(&m, saved);
            assert(shop_restore(&late, saved, sizeof saved) && !shop_restore(&late, saved, 16));
            saved[30] ^= 1;
            assert(!shop_restore(&late, saved, sizeof saved));''')

    def test_a_sparse_table(self):
        spec = "".join(f"message m{i};" for i in range(900)) + "main = " + " : ".join(
            f"m{i}" for i in range(900)) + ";"
        self.assert_holds({"chain": spec}, """
            chain_monitor m;
            chain_init(&m);
            for (int i = 0; i < 900; ++i) {
              assert(chain_step(&m, (chain_symbol)((i + 5) % 900)) == GT_UNEXPECTED);
              assert(!chain_can_end(&m) && !chain_step(&m, (chain_symbol)i));
            }
            assert(chain_finished(&m) && sizeof m == 4);""")
        self.assertIn("rows_taken", self.read("chain.h"))

    def test_the_lazy_engine_is_refused(self):
        done = self.gtc("compile", self.write("a.gt", "main = end;"), "--language=c",
                        "--engine=lazy", status=2)
        self.assertIn("gtc/gtc.h", done.stderr)
