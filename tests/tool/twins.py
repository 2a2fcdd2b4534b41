"""Makes a table monitor a Twin of tests/backends/twin.h, which checks the header in C too."""
import os
import re
from pathlib import Path

from harness import ROOT

C_FLAGS = "-std=c99 -Wall -Wextra -Wconversion -Wshadow -pedantic -Werror".split()
SANITIZE = os.environ.get("SANITIZE", "").split()
INCLUDES = ("-I", str(ROOT), "-I", str(ROOT / "runtime/c"))
READERS = {"bool": "gt_as_integer({}) != 0", "int64_t": "gt_as_integer({})",
           "double": "gt_as_floating({})", "gt_text": "gt_as_string({})"}

FUNCTIONS = """
#include "{p}.h"
#include "tests/backends/c_monitor.h"
static void {p}_test_init(void* m, const gt_value* inputs) {{ (void)inputs; {p}_init(m{inputs}); }}
static gt_reason {p}_test_step(void* m, const gt_event* e, uint32_t s, int64_t now) {{
  return (void)now, e ? {p}_step_event(m, e{now}) : {p}_step(m, ({p}_symbol)s{now});
}}
static bool {p}_test_allows(const void* m, const gt_event* e, uint32_t s, int64_t now) {{
  return (void)now, e ? {p}_allows_event(m, e{now}) : {p}_allows(m, ({p}_symbol)s{now});
}}
static bool {p}_test_expects(const void* m, uint32_t s) {{ return {p}_expects(m, ({p}_symbol)s); }}
static bool {p}_test_can_end(const void* m) {{ return {p}_can_end(m); }}
static bool {p}_test_finished(const void* m) {{ return {p}_finished(m); }}
static void {p}_test_save(const void* m, uint8_t* saved) {{ {p}_save(m, saved); }}
static bool {p}_test_restore(void* m, const uint8_t* saved, size_t size) {{
  return {p}_restore(m, saved, size);
}}
{timed}
const c_monitor {p}_in_c = {{sizeof({p}_monitor), {p}_saved_size, {p}_test_init, {p}_test_step,
  {p}_test_allows, {p}_test_expects, {p}_test_can_end, {p}_test_finished, {p}_test_save,
  {p}_test_restore, {timed_members}}};
"""
TIMED_FUNCTIONS = """
static c_on_firing* {p}_test_listener;
static void {p}_test_fired(void* context, const gt_firing* f) {{
  {p}_test_listener(context, f->deadline, f->timeout, f->due, f->duration, f->keys, f->key_count);
}}
static gt_reason {p}_test_advance(void* m, int64_t now, c_on_firing* listener, void* context) {{
  {p}_test_listener = listener;
  return {p}_advance(m, now, {p}_test_fired, context);
}}
static bool {p}_test_next_due(const void* m, int64_t* due) {{ return {p}_next_due(m, due); }}
"""
WRAPPER = """
#include "{p}_alone.hpp"
#include "tests/backends/twin.h"
extern "C" const c_monitor {p}_in_c;
namespace {p} {{
using namespace {p}_alone;
struct Spec {{
  using Monitor = {p}_alone::Monitor;
  using Symbol = {p}_alone::Symbol;
  static constexpr std::size_t symbol_count = {symbol_count};
  static constexpr const c_monitor& in_c = {p}_in_c;
  static std::vector<gt::Value> inputs_of({parameter}) {{ return {{{values}}}; }}
}};
using Monitor = twin::Twin<Spec>;
}}
"""


def compile_header(test, spec, name, engine, *options, status=0):
    """Like `gtc compile` to NAME.hpp in the namespace NAME. A table monitor is a Twin, and its
    program must be linked with `c_parts`."""
    def run(output, *more):
        return test.gtc("compile", spec, "-o", output, "--engine", engine, *more, *options,
                        status=status)

    if engine != "table":
        return run(f"{name}.hpp", "--namespace", name)
    done = run(f"{name}_alone.hpp", "--namespace", f"{name}_alone")
    if done.returncode != 0:
        return done
    test.assertEqual(run(f"{name}.h", "--namespace", name, "--language", "c").returncode, 0)
    header = test.read(f"{name}.h")
    declared = re.search(r"_inputs \{\n(.*?)\n\}", header, re.S)
    inputs = re.findall(r"^  (\w+) (\w+);", declared[1], re.M) if declared else []
    readers = ", ".join(READERS[kind].format(f"inputs + {i}") for i, (kind, _) in enumerate(inputs))
    is_timed = f"{name}_advance(" in header
    test.write(f"{name}.c", FUNCTIONS.format(
        p=name, inputs=f", &({name}_inputs){{{readers}}}" if inputs else "",
        now=", now" if is_timed else "", timed=TIMED_FUNCTIONS.format(p=name) if is_timed else "",
        timed_members=f"{name}_test_advance, {name}_test_next_due" if is_timed else "NULL, NULL"))
    test.write(f"{name}.hpp", WRAPPER.format(
        p=name, symbol_count=re.search(r"_symbol_count = (\d+)", header)[1],
        parameter="const Inputs& inputs" if inputs else "",
        values=", ".join(f"gt::Value(inputs.{member})" for _, member in inputs)))
    return done


def c_parts(test, compiler, *flags):
    """Compiles the C of all the test's Twins, and returns the arguments that link it in."""
    parts = sorted(each.name for each in test.folder.glob("*.c") if each.stem != "twins")
    source = test.write("twins.c", "typedef int is_not_empty;\n"
                        + "".join(f'#include "{each}"\n' for each in parts))
    test.run_program(compiler, "-x", "c", *C_FLAGS, *SANITIZE, *flags, *INCLUDES, "-c", source)
    return [*INCLUDES, Path(source).with_suffix(".o")]


def quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def value_word(value):
    if isinstance(value, bool):
        return f"b {value:d}"
    if isinstance(value, list):
        return " ".join([f"a {len(value)}", *map(value_word, value)])
    if isinstance(value, str):
        return f"s {quoted(value)}"
    return {int: f"i {value}", float: f"f {value}"}.get(type(value), "-")


def script_of(record):
    """The commands of tests/backends/replay.h for a record as `gtc simulate` writes it."""
    def flat(members, path=""):
        for name, value in members.items():
            if isinstance(value, dict):
                yield from flat(value, f"{path}/{name}")
            else:
                yield f"{path}/{name}" if path else name, value

    fields = dict(flat(record))
    to = fields.pop("to", "")
    one, several = ("", to) if isinstance(to, list) else (to, [])
    names = [fields.pop("label", ""), fields.pop("from", ""), one, fields.pop("performative", "")]
    time = f"t {round(fields.pop('time') * 1e6)} " if "time" in fields else ""
    return " ".join([f"{time}e", *map(quoted, names), str(len(several)), *map(quoted, several),
                     str(len(fields)),
                     *(f"{quoted(name)} {value_word(value)}" for name, value in fields.items())])
