"""Random specs with data, small enough for data_reference.py to be exact about them.

Every variable stays within RANGES. A field that `where` has not bounded is only compared with one
value of that range, so the reference's few events stand for all.
"""
import itertools
import random

from data_reference import END, FIELDS, RANGES, Constraint, Event, Message, Spec, Variable, subterms

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
LABELS = {"a": "n", "b": None, "c": "t", "d": "f", "e": "n", "g": None, "h": None}


class Generator:
    def __init__(self, seed, is_unbounded):
        self.random = random.Random(seed)
        self.is_unbounded = is_unbounded
        self.numbers = itertools.count()
        kinds = [("x", "int")] + self.random.sample(
            [("y", "int"), ("on", "bool"), ("who", "string")], self.pick(0, 1, 1, 2))
        self.variables = [
            Variable(name, kind, None if self.chance(.3) else self.pick(*RANGES[kind]))
            for name, kind in kinds]
        self.globals = dict(kinds)
        # Few labels make for ambiguity; without it the later checks get their turn.
        self.labels = self.random.sample(list(LABELS), self.pick(2, 4, 7, 7))
        self.turns = itertools.cycle(self.labels)
        self.messages = [self.message(f"m{i}", self.globals) for i in range(self.pick(3, 4, 5))]
        self.deck = []
        self.may_call = False

    def pick(self, *options):
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def atom(self, kind, scope):
        names = [name for name in scope if scope[name] == kind]
        if names and self.chance(.8):
            return self.pick(*names, names[-1])  # the innermost local or the field, more often
        value = self.pick(*RANGES[kind])
        return f'"{value}"' if kind == "string" else str(value).lower()

    def number(self, scope):
        one, other = self.atom("int", scope), self.atom("int", scope)
        return self.pick(one, one, f"{one} + 1", f"{one} + 1", f"{one} - {other}", f"-({one})",
                         f"2 * {one} + {other}", f"({one} - 1) / {self.pick(2, -2)}",
                         f"{one} % {self.pick(2, -2)}")

    def value(self, kind, scope):
        if kind == "string" or self.chance(.4):
            return self.atom(kind, scope)
        return self.condition(scope) if kind == "bool" else f"({self.number(scope)}) % 3"

    def condition(self, scope):
        if self.chance(.2):
            return f"({self.condition(scope)} {self.pick('and', 'or')} {self.condition(scope)})"
        if self.chance(.1):
            return f"not ({self.condition(scope)})"
        name = self.pick(*scope, list(scope)[-1])
        if scope[name] == "int":
            other = self.number(scope) if self.chance(.3) else self.pick(-1, 0, 0, 1)
            return f"{name} {self.pick(*COMPARISONS)} {other}"
        if scope[name] == "bool":
            return self.pick(name, f"not {name}", f"{name} != {self.atom('bool', scope)}")
        return f"{name} {self.pick('==', '!=')} {self.atom('string', scope)}"

    def message(self, name, scope):
        label = next(self.turns)
        field = LABELS[label] if self.chance(.8) else None
        sender = self.pick("p", "p", "q") if not name or self.chance(.2) else None
        receiver = self.pick("p", "q") if self.chance(.1) else None
        parts = {field: FIELDS[field][0]} if field else {}
        if self.chance(.2):
            parts[self.pick("sender", "sender", "receiver")] = "string"
        where, readable = [], dict(scope)
        for part, kind in parts.items():
            if kind == "bool":
                readable[part] = kind
            elif self.chance(.6):
                readable[part] = kind
                where.append(f"n >= {self.pick(-2, 0)} and n <= {self.pick(1, 2)}" if kind == "int"
                             else f'({part} == "p" or {part} == {self.atom(kind, scope)})')
            elif self.chance(.7):
                comparison = self.pick(*COMPARISONS[:6 if kind == "int" else 2])
                where.append(f"{part} {comparison} {self.atom(kind, scope)}")
        if self.chance(.3):
            where.append(self.condition(readable))
        do = tuple((target, self.value(kind, readable)) for target, kind in self.globals.items()
                   if self.chance(.4))
        return Message(name, label, field, sender, receiver, " and ".join(where), do)

    def event(self, scope):
        if self.chance(.15 if scope == self.globals else .6):
            return "message", next(self.numbers), self.message(None, scope)
        self.deck = self.deck or self.random.sample(self.messages, len(self.messages))
        return "message", next(self.numbers), self.deck.pop()

    def guard(self, condition):
        return "guard", next(self.numbers), condition

    def term(self, size, scope, own, is_tail=True):
        """A term of about `size` leaves. It may call the definition `own`, after an event."""
        if size <= 1:
            if own and (is_tail or self.is_unbounded) and self.chance(.3):
                return ".", self.event(scope), ("call", own)
            if self.may_call and self.chance(.4):
                self.may_call = False  # a `let` in it must not run in two branches at once
                return "call", "Part"
            if self.chance(.2):
                return self.guard(self.condition(scope))
            return END if self.chance(.04) else self.event(scope)
        kind = self.pick(*"....++||*?", "catch", "let", "let", "if", "guarded")
        if kind in "*?":
            return kind, self.term(size - 1, scope, own, is_tail and kind == "?")
        if kind == "guarded":
            return ".", self.guard(self.condition(scope)), self.term(size - 1, scope, own, is_tail)
        if kind == "let" and not (own and self.is_unbounded):
            local = self.pick("int", *self.globals.values())
            name = f"{local[0]}{next(self.numbers)}"  # the printer reads the type off the name
            return kind, name, self.value(local, scope), self.term(
                size, scope | {name: local}, own, is_tail)
        split = self.random.randrange(1, size)
        left = self.term(split, scope, own, is_tail and kind in ("+", "if"))
        right = self.term(size - split, scope, own, is_tail and kind != "|")
        if kind == "if":
            condition = self.condition(scope)
            return "+", (".", self.guard(condition), left), (
                ".", self.guard(f"not ({condition})"), right)
        return "." if kind == "let" else kind, left, right

    def constraint(self):
        subject, *others = self.random.sample([each.name for each in self.messages], 3)
        awaited = others[:self.pick(1, 1, 2)]
        since = others[1] if len(awaited) == 1 and self.chance(.3) else None
        return Constraint(subject, self.pick("and", "or"), awaited, since, self.chance(.4))

    def spec(self, has_invariants):
        definitions = {}
        self.may_call = self.is_unbounded or self.chance(.4)
        main = self.term(self.pick(2, 3, 4, 5, 6, 7), self.globals,
                         None if self.is_unbounded else "main")
        self.may_call = False
        if ("call", "Part") in subterms(main):
            definitions["Part"] = self.term(self.pick(2, 3, 4), self.globals, "Part")
        elif self.is_unbounded:
            main = self.pick(*".|"), main, ("call", "Part")
        if self.is_unbounded:
            after = self.term(2, self.globals, "Part")
            again = self.pick(".", "|", "catch"), ("call", "Part"), after
            definitions["Part"] = "+", (".", self.event(self.globals), again), definitions.get(
                "Part", END)
        inputs = {name: kind for name, kind, first in self.variables if first is None}
        assumptions = [f"{name} >= {self.pick(-2, 0)} and {name} <= 2" if kind == "int"
                       else f'{name} == "p" or {name} == "{self.pick("q", "")}"'
                       for name, kind in inputs.items() if kind != "bool"]
        if inputs and self.chance(.4):
            assumptions.append(self.condition(inputs))
        invariants = []
        if has_invariants and self.chance(.35):
            invariants.append(self.pick(
                "x >= -2 and x <= 2", f"x != {self.pick(*RANGES['int'])}",
                f"{self.condition(self.globals)} or {self.condition(self.globals)}"))
        constraints = [self.constraint() for _ in range(self.pick(0, 0, 0, 1, 1, 2))]
        return Spec(self.variables, self.messages, {"main": main} | definitions, constraints,
                    assumptions, invariants)


def random_spec(seed, is_unbounded=False, has_invariants=True):
    return Generator(seed, is_unbounded).spec(has_invariants)


def conversation(spec, chooser):
    """A start, and events that are mostly accepted, each with its verdict and the states after."""
    start = chooser.choice(spec.starts())
    states, steps = frozenset([start]), []
    for _ in range(chooser.randint(1, 10)):
        accepted = sorted(spec.moves(states), key=repr)
        event = chooser.choice(accepted if accepted and chooser.random() < .65
                               else spec.events + [Event("other", "", "", None, None)])
        verdict, states = spec.step(states, event)
        steps.append((event, verdict, states))
        if len(states) > 50:  # ambiguous unbounded recursion soon outgrows the reference
            break
    return start, steps
