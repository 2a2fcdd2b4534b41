"""The language with data, as naively as it can be written, to judge gtc against.

It shares nothing with the compiler: a state holds concrete values, a local's value lives in the
term, and every question is answered by trying each event of a finite set that stands for them all.

A term is a tuple: END, ("message", id, Message), ("guard", id, condition), ("call", name),
(".", A, B), ("+", A, B), ("|", A, B), ("catch", A, H), ("*", A), ("?", A) or
("let", name, expression, A), which becomes ("set", name, value, A) at A's first event.
"""
import ast
import functools
import itertools
import json
import re
from collections import namedtuple

END = ("end",)
RANGES = {"int": range(-2, 3), "bool": (False, True), "string": ("", "p", "q")}
# One value past each end of a variable's range stands for all those beyond it.
FIELDS = {"n": ("int", range(-3, 4)), "f": ("bool", (False, True)),
          "t": ("string", ("", "p", "q", "z"))}

Message = namedtuple("Message", "name label field sender receiver where do")  # inline: no name
Variable = namedtuple("Variable", "name type first")  # an input has no first value
Constraint = namedtuple("Constraint", "subject word awaited since is_unlocked")
State = namedtuple("State", "term store values")
# A message or guard that is next if all guards hold; `is_open` says that those before it do.
Front = namedtuple("Front", "leaf scope is_open rest")


class Event(namedtuple("Event", "label sender receiver field value")):
    @classmethod
    def of(cls, record):
        field = next((name for name in FIELDS if name in record), None)
        return cls(record["label"], record.get("from", ""), record.get("to", ""), field,
                   record.get(field))

    def record(self):
        parts = {"label": self.label, "from": self.sender, "to": self.receiver}
        return {key: value for key, value in parts.items() if value} | (
            {self.field: self.value} if self.field else {})

    def matches(self, message):
        return (self.label == message.label and message.field in (None, self.field)
                and message.sender in (None, self.sender)
                and message.receiver in (None, self.receiver))


class Truncate(ast.NodeTransformer):
    """Python's division rounds down, and the language's towards zero."""

    def visit_BinOp(self, node):
        self.generic_visit(node)
        name = {ast.Div: "quotient", ast.Mod: "remainder"}.get(type(node.op))
        return ast.Call(ast.Name(name, ast.Load()), [node.left, node.right], []) if name else node


BUILT_IN = {"true": True, "false": False, "quotient": lambda a, b: int(a / b),
            "remainder": lambda a, b: a - int(a / b) * b}


@functools.cache
def compiled(expression):
    tree = Truncate().visit(ast.parse(expression, mode="eval"))
    return compile(ast.fix_missing_locations(tree), expression, "eval")


def evaluate(expression, scope):
    return eval(compiled(expression), BUILT_IN, scope)


def subterms(term):
    yield term
    if term[0] != "message":
        for part in term[1:]:
            if isinstance(part, tuple):
                yield from subterms(part)


def join(kind, left, right):
    """Drops what has ended, so that a loop comes back to the same term."""
    if left == END:
        return END if kind == "catch" else right
    return left if right == END and kind != "catch" else (kind, left, right)


def message_text(message):
    parts = [message.label]
    if message.field:
        parts[0] += f"({message.field}: {FIELDS[message.field][0]})"
    clauses = {"from": message.sender, "to": message.receiver, "where": message.where,
               "do": ", ".join(f"{name} = {value}" for name, value in message.do)}
    return " ".join(parts + [f"{word} {text}" for word, text in clauses.items() if text])


def term_text(term):
    """Each leaf starts a line and ends in its id, so that a warning's line tells which is meant."""
    match term:
        case ("message", number, message):
            return f"\n  {message.name or f'({message_text(message)})'} /*{number}*/"
        case ("guard", number, condition):
            return f"\n  [{condition}] /*{number}*/"
        case ("call", name):
            return name
        case ("let", name, value, body):
            kind = {"i": "int", "b": "bool", "s": "string"}[name[0]]
            return f"(let {name}: {kind} = {value} in ({term_text(body)}))"
        case (kind, left, right):
            return f"({term_text(left)} {kind} {term_text(right)})"
        case (kind, body):
            return f"({term_text(body)}){kind}"
    return "end"


class Spec:
    def __init__(self, variables, messages, definitions, constraints, assumptions, invariants):
        self.variables, self.messages, self.definitions = variables, messages, definitions
        self.constraints, self.assumptions, self.invariants = constraints, assumptions, invariants
        self.names = [each.name for each in variables]
        self.inputs = [each.name for each in variables if each.first is None]
        self.leaves = {term[1]: term for body in definitions.values() for term in subterms(body)
                       if term[0] in ("message", "guard")}
        inline = [leaf[2] for leaf in self.leaves.values() if leaf[0] == "message"]
        self.patterns = list(dict.fromkeys(messages + inline))
        self.events = [event for label in sorted({each.label for each in self.patterns})
                       for event in self.events_of(label)]
        self.next, self.results = functools.cache(self.next), functools.cache(self.results)

    def events_of(self, label):
        """An event of each kind that the messages with this label can tell apart."""
        alike = [each for each in self.patterns if each.label == label]
        text = " ".join(map(message_text, alike))
        parties = [FIELDS["t"][1] if name in text else ("", "p", "q") if word in text else ("",)
                   for name, word in (("sender", " from "), ("receiver", " to "))]
        fields = [(None, None)] + [(name, value) for name in FIELDS for value in FIELDS[name][1]
                                   if any(each.field == name for each in alike)]
        return [Event(label, *pair, *field) for pair in itertools.product(*parties)
                for field in fields]

    def symbol(self, event):
        return [each for each in self.patterns if event.matches(each)]

    def __str__(self):
        lines = ["roles p, q"]
        lines += [f"var {name}: {kind}" + ("" if first is None else f" = {json.dumps(first)}")
                  for name, kind, first in self.variables]
        lines += [f"assume {each}" for each in self.assumptions]
        lines += [f"invariant {each}" for each in self.invariants]
        lines += [f"message {each.name} = {message_text(each)}" for each in self.messages]
        lines += [f"constraint {subject} after {f' {word} '.join(awaited)}"
                  + (f" since {since}" if since else "") + " initially unlocked" * is_unlocked
                  for subject, word, awaited, since, is_unlocked in self.constraints]
        lines += [f"{name} = {term_text(body)}" for name, body in self.definitions.items()]
        return "".join(line + ";\n" for line in lines)

    # Terms

    def is_empty(self, term, scope):
        """With no scope, every guard is taken to hold."""
        match term:
            case ("message", _, _):
                return False
            case ("guard", number, condition):
                return scope is None or number == scope.get("@waived") or evaluate(condition, scope)
            case ("call", name):
                return self.is_empty(self.definitions[name], scope)
            case ("let" | "set", name, _, body):
                return self.is_empty(body, scope and scope | {name: self.local(term, scope)})
            case ("+", left, right):
                return self.is_empty(left, scope) or self.is_empty(right, scope)
            case ("." | "|", left, right):
                return self.is_empty(left, scope) and self.is_empty(right, scope)
            case ("catch", body, _):
                return self.is_empty(body, scope)
        return True

    @staticmethod
    def local(term, scope):
        return evaluate(term[2], scope) if term[0] == "let" else term[2]

    def fronts(self, term, scope):
        def inside(part, wrap, inner=scope):
            return [each._replace(rest=wrap(each.rest)) for each in self.fronts(part, inner)]

        match term:
            case ("message" | "guard", _, _):
                return [Front(term, scope, True, END)]
            case ("call", name):
                return self.fronts(self.definitions[name], scope)
            case ("let" | "set", name, _, body):
                value = self.local(term, scope)
                # Forgetting a local that nothing reads any more keeps tail recursion finite.
                return inside(body, lambda rest: ("set", name, value, rest)
                              if re.search(rf"\b{name}\b", repr(rest)) and rest[:2] != ("set", name)
                              else rest, scope | {name: value})
            case ("?", body):
                return self.fronts(body, scope)
            case ("*", body):
                return inside(body, lambda rest: join(".", rest, term))
            case ("+", left, right):
                return self.fronts(left, scope) + self.fronts(right, scope)
            case ("|", left, right):
                return (inside(left, lambda rest: join("|", rest, right))
                        + inside(right, lambda rest: join("|", left, rest)))
            case (".", left, right):
                later = self.fronts(right, scope) if self.is_empty(left, None) else []
                if later and not self.is_empty(left, scope):
                    later = [each._replace(is_open=False) for each in later]
                return inside(left, lambda rest: join(".", rest, right)) + later
            case ("catch", body, handler):
                own = inside(body, lambda rest: join("catch", rest, handler))
                is_running = any(each.leaf[0] == "message" for each in own)
                return own + (self.fronts(handler, scope) if is_running else [])
        return []

    # States

    def scope(self, values):
        return dict(zip(self.names, values))

    def valuations(self):
        return itertools.product(*(RANGES[each.type] for each in self.variables))

    def state(self, values):
        store = tuple(frozenset(each.awaited if each.is_unlocked else ())
                      for each in self.constraints)
        return State(self.definitions["main"], store, tuple(values))

    def start(self, inputs):
        return self.state(inputs[name] if first is None else first
                          for name, _, first in self.variables)

    def starts(self):
        ranges = [RANGES[kind] if first is None else [first] for _, kind, first in self.variables]
        return [self.state(values) for values in itertools.product(*ranges)
                if all(evaluate(each, self.scope(values)) for each in self.assumptions)]

    def next(self, state):
        return self.fronts(state.term, self.scope(state.values))

    def is_unlocked(self, message, store):
        return all(len(seen) >= (len(each.awaited) if each.word == "and" else 1)
                   for each, seen in zip(self.constraints, store) if each.subject == message.name)

    def unlocked(self, state):
        return [each for each in self.next(state)
                if each.leaf[0] == "message" and self.is_unlocked(each.leaf[2], state.store)]

    def fire(self, name, store):
        return tuple(frozenset() if name and name in (each.subject, each.since)
                     else seen | ({name} & set(each.awaited))
                     for each, seen in zip(self.constraints, store))

    def takes(self, front):
        """The events that a message's own condition lets through, each with what it can read."""
        message = front.leaf[2]
        for event in self.events:
            if event.matches(message):
                scope = {**front.scope, "sender": event.sender, "receiver": event.receiver,
                         event.field: event.value}
                if evaluate(message.where or "true", scope):
                    yield event, scope

    def results(self, state):
        """For each accepted event, the states that it leads to."""
        found = {}
        for front in self.unlocked(state):
            message = front.leaf[2]
            store = self.fire(message.name, state.store)
            for event, scope in self.takes(front) if front.is_open else ():
                assigned = {name: evaluate(value, scope) for name, value in message.do}
                values = tuple(assigned.get(name, scope[name]) for name in self.names)
                found.setdefault(event, set()).add(State(front.rest, store, values))
        return found

    # Sets of states, which is what a conversation is in

    def moves(self, states):
        found = {}
        for state in states:
            for event, targets in self.results(state).items():
                found[event] = found.get(event, frozenset()) | targets
        return found

    def can_end(self, states):
        return any(self.is_empty(each.term, self.scope(each.values)) for each in states)

    def representative(self, event):
        """The event of `events` that no message can tell from this one."""
        alike = [each for each in self.events if each.label == event.label] or [event]
        for part in ("sender", "receiver"):
            known = {getattr(each, part) for each in alike}
            if getattr(event, part) not in known:
                event = event._replace(**{part: "z" if "z" in known else ""})
        if event.field not in {each.field for each in alike}:
            return event._replace(field=None, value=None)
        if event.field == "n":
            return event._replace(value=max(-3, min(3, event.value)))
        return event._replace(value="z") if event.field == "t" and (
            event.value not in RANGES["string"]) else event

    def step(self, states, event):
        """The verdict on an event, and the states after it."""
        event = self.representative(event)
        if targets := self.moves(states).get(event):
            return "accepted", targets
        for reason, fronts in (("condition", self.unlocked), ("locked", self.next)):
            if any(each.leaf[0] == "message" and event.matches(each.leaf[2])
                   for state in states for each in fronts(state)):
                return reason, states
        return "unexpected" if self.symbol(event) else "unknown", states

    def reachable(self, as_sets=False, starts=None):
        """Sets of states, each with the length of a shortest trace to it, nearest first."""
        queue = [frozenset([each]) for each in (self.starts() if starts is None else starts)]
        depths = dict.fromkeys(queue, 0)
        for states in queue:
            for targets in set(self.moves(states).values()):
                for target in [targets] if as_sets else [frozenset([each]) for each in targets]:
                    if target not in depths:
                        depths[target] = depths[states] + 1
                        queue.append(target)
        return depths

    def are_equivalent(self, first, second):
        queue = [(frozenset([first]), frozenset([second]))]
        seen = set(queue)
        for left, right in queue:
            ours, theirs = self.moves(left), self.moves(right)
            if ours.keys() != theirs.keys() or self.can_end(left) != self.can_end(right):
                return False
            pairs = {(ours[each], theirs[each]) for each in ours if ours[each] != theirs[each]}
            queue += pairs - seen
            seen |= pairs
        return True

    # Verdicts

    def has_fault(self, code, states):
        """For `nondeterministic`, whether the next event can show it."""
        if code == "invariant":
            return not all(evaluate(condition, self.scope(each.values))
                           for condition in self.invariants for each in states)
        if code == "assignments":
            return any(len({each.values for each in targets}) > 1
                       for targets in self.moves(states).values())
        if code == "nondeterministic":
            return self.has_fault("assignments", states) or not all(
                self.are_equivalent(*pair) for targets in set(self.moves(states).values())
                for pair in itertools.pairwise(targets))
        is_deadlock = not any(self.unlocked(each) or self.is_empty(each.term, None)
                              for each in states)
        if code == "deadlock":
            return is_deadlock
        return not (is_deadlock or self.can_end(states) or self.moves(states))

    def first_fault(self, codes, as_sets=False):
        """The first of the codes that applies and the length of its trace, or two Nones."""
        depths = self.reachable(as_sets)
        if not depths:
            return "assume", None
        for code in codes:
            for states, depth in depths.items():
                if self.has_fault(code, states):
                    return code, depth + (code in ("nondeterministic", "assignments"))
        return None, None

    def may_be_ambiguous(self):
        """Whether one event matches two next messages anywhere, with all conditions ignored."""
        queue = [self.state(next(self.valuations()))]
        seen = set(queue)
        for state in queue:
            fronts = self.unlocked(state)
            if any(event.matches(one.leaf[2]) and event.matches(other.leaf[2])
                   for one, other in itertools.combinations(fronts, 2) for event in self.events):
                return True
            targets = {State(each.rest, self.fire(each.leaf[2].name, state.store), state.values)
                       for each in fronts}
            queue += targets - seen
            seen |= targets
        return False

    def liveness(self):
        """The ids of the leaves that are next at some time, and of those that then hold."""
        offered, held = set(), set()
        for state, in self.reachable():
            for front in self.next(state):
                kind, number, content = front.leaf
                if front.is_open and (kind == "guard" or self.is_unlocked(content, state.store)):
                    offered.add(number)
                    if (evaluate(content, front.scope) if kind == "guard"
                            else any(self.takes(front))):
                        held.add(number)
        return offered, held

    def decides(self, guard):
        """Whether a reachable state would offer more if the guard with this id held."""
        def offers(term, scope):
            return self.is_empty(term, scope), [
                each.is_open for each in self.fronts(term, scope) if each.leaf[0] == "message"]

        return any(offers(term, self.scope(values))
                   != offers(term, self.scope(values) | {"@waived": guard})
                   for (term, _, values), in self.reachable())
