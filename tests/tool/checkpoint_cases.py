"""Random specs with faulty logs, each spec in two spellings that may share a checkpoint."""
import dataclasses
import re
from collections import namedtuple

import bspl_reference as bspl
from data_reference import END, Spec, subterms
from data_specs import conversation, random_spec
from harness import json_lines

# `lines` are those of the log.
Case = namedtuple("Case", "suffix spec respelled lines options")

# A checkpoint depends on the order among the declarations that have one of these.
ORDERED = re.compile(r"\b(var|let|timeout|deadline) ")


def rebuilt(term, change):
    """Applies `change` to each subterm, from the leaves up."""
    if term[0] != "message":
        term = tuple(rebuilt(part, change) if isinstance(part, tuple) else part for part in term)
    return change(term)


def with_terms(spec, change):
    definitions = {name: rebuilt(body, change) for name, body in spec.definitions.items()}
    return Spec(spec.variables, spec.messages, definitions, spec.constraints, spec.assumptions, [])


def without_data(spec):
    def plain(message):
        return message._replace(where="", do=())

    def change(term):
        match term:
            case ("message", number, message):
                return "message", number, plain(message)
            case ("guard", _, _):
                return END
            case ("let", _, _, body):
                return body
        return term

    return Spec([], list(map(plain, spec.messages)), with_terms(spec, change).definitions,
                spec.constraints, [], [])


def with_timers(spec, chooser):
    """The spec with timeouts in place of some messages, and the timers' declarations."""
    def change(term):
        if term[0] == "message" and chooser.random() < .4:
            return "+", term, ("call", chooser.choice(("soon", "late")))
        return term

    names = [each.name for each in spec.messages]
    timers = [f"timeout soon = 2s after {' or '.join(chooser.sample(names, 2))}",
              f"timeout late = 9s after {chooser.choice(names)}"]
    timers += ["deadline {} within {seconds}s after {}".format(*chooser.sample(names, 2),
                                                               seconds=seconds)
               for seconds in (3, 12)]
    return with_terms(spec, change), "".join(each + ";\n" for each in timers)


def may_have_local(term):
    return any(each[0] in ("let", "call") for each in subterms(term))


def respelled(spec, timers, chooser):
    def swap(term):
        is_free = term[0] in ("+", "|") and not all(map(may_have_local, term[1:]))
        return (term[0], term[2], term[1]) if is_free and chooser.random() < .7 else term

    declarations = (str(with_terms(spec, swap)) + timers).split(";\n")[:-1]
    ordered = (each for each in declarations if ORDERED.search(each))
    shuffled = [next(ordered) if ORDERED.search(each) else each
                for each in chooser.sample(declarations, len(declarations))]
    return re.sub(r"\bPart\b", "Another", "".join(each + "; // moved\n\n" for each in shuffled))


def interleaved(spec, chooser, is_sliced):
    """Records of several conversations, at times that mostly rise."""
    queues = []
    for number in range(8):
        start, steps = conversation(spec, chooser)
        inputs = {name: spec.scope(start.values)[name] for name in spec.inputs}
        place = {"conversation": number // 3, "id": number} if is_sliced else {
            "conversation": number}
        queues.append([place | inputs | event.record() for event, _, _ in steps])
    now = 0
    while queues := [each for each in queues if each]:
        record = chooser.choice(queues[:4]).pop(0)
        if chooser.random() < .15:
            record.pop("id", None)
        now += chooser.choice((0, .5, 1, 1, 4))
        yield record | {"time": now + 10 - chooser.choice((0, 0, 0, 6))}


def damaged(records, chooser):
    """Their lines, a few cut short. Each has its number, so that no two pipes start alike."""
    lines = [json_lines(record | {"number": number}) for number, record in enumerate(records)]
    return [each[:-2] + "\n" if number and chooser.random() < .04 else each
            for number, each in enumerate(lines)]


def some(chooser, *options):
    return [word for each in options if chooser.random() < .3 for word in each.split()]


def typed_case(chooser, has_data, has_timers):
    is_unbounded = chooser.random() < .2
    spec = random_spec(chooser.random(), is_unbounded, has_invariants=False)
    while not spec.starts():
        spec = random_spec(chooser.random(), is_unbounded, has_invariants=False)
    spec = spec if has_data else without_data(spec)
    options = some(chooser, "--each id", "--reuse-keys", "--idle 8s", "--ignore-unknown",
                   "--bind-roles", "--require-end", "--verdicts")
    if not is_unbounded:
        options += some(chooser, "--coverage", *["--start anywhere"] * (not has_data))
    lines = damaged(interleaved(spec, chooser, "--each" in options), chooser)
    spec, timers = with_timers(spec, chooser) if has_timers else (spec, "")
    return Case(".gt", str(spec) + timers, respelled(spec, timers, chooser), lines, options)


def information_case(chooser):
    options = some(chooser, "--delivery instant", "--require-end", "--verdicts")
    is_instant = "instant" in options
    if chooser.random() < .3:
        kind = chooser.choice(list(bspl.QUERIES))
        monitor = bspl.Monitor(bspl.auction(kind), is_instant, bspl.QUERIES[kind][1])
        log = bspl.random_log(chooser, monitor, 30, bspl.auction_record)
    else:
        monitor = bspl.Monitor(bspl.random_protocol(chooser, chooser.random() < .5), is_instant)
        log = bspl.random_log(chooser, monitor, 24)
    protocol = monitor.protocol
    messages = chooser.sample(protocol.messages, len(protocol.messages))
    return Case(".splee" if protocol.splee else ".bspl", str(protocol),
                f"// Moved.\n{dataclasses.replace(protocol, messages=messages)}",
                damaged((record for record, _ in log), chooser), options)
