"""Random specs with keys and collections, and random conversations, for keys_reference.py."""
import itertools
import operator
import random
from collections import namedtuple

from keys_reference import (END, VARIABLES, Ambiguous, Constraint, Formula, Message, Run, Spec,
                            Timer, places)

KEY_VALUES = {"int": (1, 2, 3), "string": ("a", "b", "c"), "": (1, "1", 0)}
RELATIONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}
# The messages at each depth of `each` mention this many of the keys k and j.
LEVELS = ((), ("k",), ("k", "j"))


def named(name):
    return Formula(name, lambda scope: scope[name])


def applied(text, function, *operands):
    return Formula(text.format(*(each.text for each in operands)),
                   lambda scope: function(*(each.run(scope) for each in operands)))


def without_first(items, item):
    at = items.index(item) if item in items else len(items)
    return items[:at] + items[at + 1:]


def without_key(pairs, key):
    return frozenset(each for each in pairs if each[0] != key)


def popped(items, position):
    rest = list(items)
    rest.pop(position)
    return tuple(rest)


class Formulas:
    """Conditions and effects on all of VARIABLES. `names` are the ints that are in scope."""

    def __init__(self, chooser):
        self.random, self.numbers = chooser, itertools.count()

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, share):
        return self.random.random() < share

    def atom(self, names):
        value = self.pick(0, 1, 2)
        if self.chance(.75):
            return named(self.pick(*names, *names, "n"))
        return Formula(str(value), lambda scope: value)

    def number(self, names, depth=1):
        if depth <= 0 or self.chance(.6):
            return self.atom(names)
        x, y = self.atom(names), self.atom(names)
        return self.pick(
            applied("size({})", len, named(self.pick(*"sltm"))),
            applied("{}[{}]", lambda m, key: dict(m)[key], named("m"), x),
            applied("get({}, {}, {})", lambda m, *rest: dict(m).get(*rest), named("m"), x, y),
            applied("first({})", lambda items: items[0], named("l")),
            applied("last({})", lambda items: items[-1], named("l")),
            self.quantified("count", sum, names, depth))

    def visit(self, names, depth):
        """A loop's head, its condition, the names that it adds, and a function for its scopes."""
        source = self.pick(*"sltm")
        own = [f"e{next(self.numbers)}" for _ in range(1 + (source == "t"))]
        test = self.condition(names + own, depth - 1)
        if self.chance(.5):
            fixed = applied("{} == {}", operator.eq, named(self.pick(*own)), self.atom(names))
            test = self.both("and", fixed, test) if self.chance(.5) else fixed

        def scopes(scope):
            rows = scope[source] if source == "l" else sorted(scope[source])
            return [scope | dict(zip(own, row if source in "tm" else [row])) for row in rows]

        head = own[0] if len(own) == 1 else f"({', '.join(own)})"
        return f"{head} in {source}", test, own, scopes

    def quantified(self, word, fold, names, depth):
        head, test, _, scopes = self.visit(names, depth)
        return Formula(f"{word} {head} {{ {test.text} }}",
                       lambda scope: fold([test.run(each) for each in scopes(scope)]))

    @staticmethod
    def both(word, a, b):
        return Formula(f"({a.text} {word} {b.text})", lambda scope: (
            a.run(scope) and b.run(scope) if word == "and" else a.run(scope) or b.run(scope)))

    def condition(self, names, depth=2):
        x, y = self.number(names, depth), self.atom(names)
        relation, kind = self.pick(*RELATIONS), self.pick(*range(4 if depth <= 0 else 8))
        if kind < 2:
            return applied(f"{{}} {relation} {{}}", RELATIONS[relation], x, y)
        if kind < 4:
            return self.pick(
                applied("{1} in {0}", operator.contains, named(self.pick("s", "l")), x),
                applied("{1} not in {0}", lambda c, e: e not in c, named(self.pick("s", "l")), x),
                applied("{1} not in {0}", lambda m, key: key not in dict(m), named("m"), x),
                applied("({1}, {2}) not in {0}", lambda t, *e: e not in t, named("t"), x, y))
        if kind == 4:
            return self.quantified(*self.pick(("any", any), ("all", all)), names, depth)
        a, b = self.condition(names, depth - 1), self.condition(names, depth - 1)
        return (applied("not ({})", operator.not_, a) if kind == 5
                else self.both(self.pick("and", "or", "or"), a, b))

    def change(self, names):
        """An effect on one element."""
        text, name, function = self.pick(
            ("s += {}", "s", lambda old, x, y: old | {x}),
            ("s -= {}", "s", lambda old, x, y: old - {x}),
            ("l += {}", "l", lambda old, x, y: (*old, x)),
            ("l -= {}", "l", lambda old, x, y: without_first(old, x)),
            ("t += ({}, {})", "t", lambda old, x, y: old | {(x, y)}),
            ("t -= ({}, {})", "t", lambda old, x, y: old - {(x, y)}),
            ("m[{}] = {}", "m", lambda old, x, y: without_key(old, x) | {(x, y)}),
            ("m -= {}", "m", lambda old, x, y: without_key(old, x)))
        return applied(text, lambda x, y: [(name, lambda old: function(old, x, y))],
                       self.number(names), self.atom(names))

    def loop(self, names):
        head, test, own, scopes = self.visit(names, 1)
        body = [self.change(own) for _ in range(self.pick(1, 2))]
        return Formula(
            f"for {head} where {test.text} {{ {', '.join(each.text for each in body)} }}",
            lambda scope: [change for each in scopes(scope) if test.run(each)
                           for effect in body for change in effect.run(each)])

    def effects(self, names):
        found, name, position = [], self.pick(*"sltm"), self.pick(0, -1)
        if self.chance(.15):
            found.append(Formula(f"pop_{'last' if position else 'first'}(l)",
                                 lambda scope: [("l", lambda old: popped(old, position))]))
        if self.chance(.1):
            found.append(Formula(f"{name} = {{}}",
                                 lambda scope: [(name, lambda old: VARIABLES[name][1])]))
        if self.chance(.25):
            found.append(applied("n = {}", lambda x: [("n", lambda old: x)], self.number(names)))
        found += [self.change(names) for _ in range(self.pick(0, 1, 1, 2, 3))]
        return (*found, *([self.loop(names)] if self.chance(.2) else []))


class Generator(Formulas):
    def __init__(self, seed, has_data, has_timers, is_small):
        super().__init__(random.Random(seed))
        self.has_data, self.has_timers, self.is_small = has_data, has_timers, is_small
        self.key_types = {key: self.pick("int", "int", "string", "") for key in "kj"}
        self.messages = [[self.message(f"{letter}{i}", keys) for i in range(3)]
                         for letter, keys in zip("abc", LEVELS)]
        self.timeouts = [Message(f"late{i}", f"@{i}", keys, None, ())
                         for i, keys in enumerate(LEVELS)]

    def message(self, name, keys, lets=()):
        """With `lets` it is inline. A few messages overlap, by having the label of another."""
        label = name[0] + "0" if self.chance(.08) else name
        if not self.has_data:
            return Message(name, label, keys, None, ())
        names = ["v", *lets, *lets, *(key for key in keys if self.key_types[key] == "int")]
        where = self.condition(names) if self.chance(.45) else None
        if self.has_timers and self.chance(.1):
            where = applied("{} > 2", lambda now: now > 2, named("now"))
        return Message(None if lets else name, label, keys, where,
                       self.effects(names) if self.chance(.6) else ())

    def leaf(self, level, lets):
        own = self.messages[min(2, level + self.chance(.1))]
        if self.has_data and self.chance(.3 if lets else .08):
            return "guard", self.condition(["n", *lets], 1)
        if lets and self.chance(.6):
            return "message", self.message(self.pick(*own).name, own[0].keys, lets)
        term = "message", self.pick(*own)
        if self.has_timers and self.chance(.25):
            return "+", term, ("message", self.timeouts[level])
        return term

    def each(self, level, depth, lets):
        return "each", "kj"[level], self.term(level + 1, depth, lets), frozenset()

    def term(self, level, depth, lets=()):
        kind = self.pick(".", ".", ".", "+", "|", "*", "*", "?", "catch", "let", "each")
        if depth == 0 or self.chance(.1):
            return self.leaf(level, lets) if self.chance(.97) else END
        if kind == "each" and level < 2:
            return self.each(level, depth - 1, lets)
        if kind == "let" and self.has_data:
            name = f"x{next(self.numbers)}"
            return "let", name, named("n"), self.term(level, depth, (*lets, name))
        if kind in "*?":
            return kind, self.term(level, depth - 1, lets)
        return (kind if kind not in ("let", "each") else ".",
                self.term(level, depth - 1, lets), self.term(level, depth - 1, lets))

    def main(self, is_plain):
        a, b, _ = [[("message", each) for each in level] for level in self.messages]
        if is_plain:
            answer = ("+", b[1], ("message", self.timeouts[1])) if self.chance(.6) else b[1]
            term = "each", "k", ("*", (".", b[0], answer)), frozenset()
            return "|", term, ("*", ("+", a[0], a[1]))
        if self.has_data and self.chance(.3):
            return "*", ("+", ("+", a[0], a[1]), ("+", a[2], b[0]))
        term = self.each(0, 2 if self.is_small else self.pick(2, 3), ())
        for _ in range(self.pick(0, 1, 1, 2)):
            other = self.term(0, 1)
            term = self.pick((".", other, term), (".", term, other), ("|", term, ("*", other)),
                             ("catch", term, other), ("*", (".", term, other)), ("*", term))
        return term

    def constraint(self, used):
        subject, *others = self.random.sample(used, min(len(used), 4))
        return Constraint(subject, self.pick("and", "or"), tuple(others[:self.pick(1, 2)]),
                          others[-1] if self.chance(.3) else None, self.chance(.3))

    def timers(self, spec, used, is_plain):
        """None if some timeout has no message to arm it. Only plain specs arm without the key."""
        def arming(keys):
            own = [each for each in used if spec.keys_of([each]) == set(keys)]
            starts = self.random.sample(own, min(len(own), self.pick(1, 2)))
            return starts + self.messages[0][:is_plain and bool(keys) and self.chance(.8)]

        def duration(extra):
            if self.chance(.3):
                return applied(f"{{}} * 1s + {extra}ms", lambda v: v * 1000 + extra, named("v"))
            time = self.pick(1000, 2000) + extra
            return Formula(f"{time}ms", lambda scope: time)

        timers = [Timer(each, duration(500 + i), arming(each.keys), [])
                  for i, each in enumerate(self.timeouts) if each in dict(spec.places)]
        timers += [Timer(None, duration(600 + i),
                         arming(LEVELS[len(spec.keys_of([self.pick(*used)]))]),
                         self.random.sample(used, self.pick(1, 2)))
                   for i in range(self.pick(1, 1, 2))]
        labels = [[each.label for each in timer.starts] for timer in timers]
        return timers if all(each and len(set(each)) == len(each) for each in labels) else None

    def spec(self):
        is_plain = self.has_timers and self.chance(.3)
        main = self.main(is_plain)
        declared = sum(self.messages, [])
        used = [each for each in declared if each in dict(places(main))]
        if len(used) < 2:
            return None
        constraints = [self.constraint(used) for _ in range(self.pick(0, 0, 1, 2))]
        variables = list(VARIABLES) if self.has_data else []
        spec = Spec(self.key_types, variables, declared, main, constraints, [])
        if self.has_timers:
            spec.timers = self.timers(spec, used, is_plain)
        return None if spec.timers is None else spec


def random_spec(seed, has_data, has_timers=False, is_small=False):
    tries = (Generator(f"{seed} {i}", has_data, has_timers, is_small) for i in itertools.count())
    return next(filter(None, (each.spec() for each in tries)))


def events_of(spec, count=3):
    """Every event with one of the first `count` values of each key."""
    shapes = dict.fromkeys((each.label, each.keys) for each in
                           spec.messages + [message for message, _ in spec.places] if
                           not each.label.startswith("@"))
    return [{"label": label, "from": "p", **dict(zip(keys, values)), "v": v}
            for label, keys in shapes for v in range(3 if spec.variables or spec.timers else 1)
            for values in itertools.product(*(KEY_VALUES[spec.key_types[key]][:count]
                                              for key in keys))]


Step = namedtuple("Step", "time missed event verdict can_end")


def conversation(spec, chooser, start=0):
    """Its steps, most of which are accepted, and the run that they leave.

    No two events come at one time, and none when a timer is due.
    """
    run, steps, events = Run(spec), [], events_of(spec)
    run.now = start
    for number in range(chooser.randint(1, 14)):
        time = (run.now // 1000 + chooser.choice((0, 0, 0, 1, 3))) * 1000 + number * 10
        before = run.states, run.now, dict(run.dues)
        missed = run.advance(time)[1]
        for event in chooser.sample(events, min(len(events), chooser.choice((1, 30, 30, 30)))):
            if spec.step(run.states, event | {"now": time / 1000})[0] == "accepted":
                break
        if chooser.random() < .02:
            event = {key: value for key, value in event.items() if key != "k"}
        try:
            steps.append(Step(time, missed, event, run.step(event), spec.can_end(run.states)))
        except Ambiguous:
            run.states, run.now, run.dues = before
            break
        if len(run.states) > 12:
            break
    return steps, run
