"""Keys, `each` and collections, as naively as they can be written, to judge gtc against.

It shares nothing with the compiler. An `each` is a term that holds the term of every branch that
has started, collections are Python's own, and a constraint looks back through the whole trace.

A term is a tuple: END, ("message", Message), ("guard", Formula), (".", A, B), ("+", A, B),
("|", A, B), ("catch", A, H), ("*", A), ("?", A), ("each", key, A, branches), or
("let", name, Formula, A), which becomes ("set", name, value, A) at A's first event. An event is a
record of a log. Times are in milliseconds.
"""
from collections import namedtuple

END = ("end",)
VARIABLES = {"n": ("int", 0), "s": ("set<int>", frozenset()), "l": ("list<int>", ()),
             "t": ("set<(int, int)>", frozenset()), "m": ("map<int, int>", frozenset())}

# `run` takes a scope. For an effect it gives a list of changes (variable, function of its value).
Formula = namedtuple("Formula", "text run")
# A message that is written inline has no name. The label of a timeout starts with "@".
Message = namedtuple("Message", "name label keys where do")
Constraint = namedtuple("Constraint", "subject word awaited since is_unlocked")
# A deadline has no timeout, and a timeout no answers. The duration is a Formula.
Timer = namedtuple("Timer", "timeout duration starts answers")
# `taken` has the subject or awaited message that took each event, with the event's keys.
State = namedtuple("State", "term values taken")
# A message that is next if all guards hold; `is_open` says that those before it do.
Front = namedtuple("Front", "message scope is_open rest")


def holds(formula, scope):
    """A condition that reads something which is not there does not hold."""
    try:
        return formula is None or formula.run(scope)
    except LookupError:
        return False


def join(kind, left, right):
    if left == END:
        return END if kind == "catch" else right
    return left if right == END and kind != "catch" else (kind, left, right)


def local(term, scope):
    return term[2].run(scope) if term[0] == "let" else term[2]


def is_empty(term, scope):
    """With no scope, every guard is taken to hold."""
    match term:
        case ("message", _):
            return False
        case ("guard", condition):
            return scope is None or holds(condition, scope)
        case ("let" | "set", name, _, body):
            return is_empty(body, scope and scope | {name: local(term, scope)})
        case ("+", left, right):
            return is_empty(left, scope) or is_empty(right, scope)
        case ("." | "|", left, right):
            return is_empty(left, scope) and is_empty(right, scope)
        case ("catch", body, _):
            return is_empty(body, scope)
        case ("each", _, _, branches):
            return all(is_empty(branch, scope) for _, branch in branches)
    return True


def fronts(term, scope, event):
    """The messages that are next, within each `each` in the branch of the event's value."""
    def inside(part, wrap, inner=scope):
        return [each._replace(rest=wrap(each.rest)) for each in fronts(part, inner, event)]

    match term:
        case ("message", message):
            return [Front(message, scope, True, END)]
        case ("let" | "set", name, _, body):
            value = local(term, scope)
            return inside(body, lambda rest: END if rest == END else ("set", name, value, rest),
                          scope | {name: value})
        case ("?", body):
            return fronts(body, scope, event)
        case ("*", body):
            return inside(body, lambda rest: join(".", rest, term))
        case ("+", left, right):
            return fronts(left, scope, event) + fronts(right, scope, event)
        case ("|", left, right):
            return (inside(left, lambda rest: join("|", rest, right))
                    + inside(right, lambda rest: join("|", left, rest)))
        case (".", left, right):
            later = fronts(right, scope, event) if is_empty(left, None) else []
            if not is_empty(left, scope):
                later = [each._replace(is_open=False) for each in later]
            return inside(left, lambda rest: join(".", rest, right)) + later
        case ("catch", body, handler):
            # With no event, every `each` offers the messages of a new branch.
            is_running = bool(fronts(body, scope, {}))
            return (inside(body, lambda rest: join("catch", rest, handler))
                    + (fronts(handler, scope, event) if is_running else []))
        case ("each", key, body, branches):
            value, started = event.get(key), dict(branches)
            return inside(started.get(value, body), lambda rest: (
                "each", key, body, frozenset((started | {value: rest}).items())))
    return []


def places(term, keys=()):
    """Each message of a term, with the keys of the `each` around it."""
    if term[0] == "message":
        yield term[1], keys
    elif term[0] == "each":
        yield from places(term[2], (*keys, term[1]))
    elif term[0] not in ("guard", "end"):
        for part in term[3:] if term[0] in ("let", "set") else term[1:]:
            yield from places(part, keys)


def running_branches(term):
    """The values of the outermost keys whose branches have changed, and are not over."""
    if term[0] == "each":
        return {value for value, branch in term[3] if branch != term[2] and any(places(branch))}
    if term[0] in ("message", "guard"):
        return set()
    return set().union(*(running_branches(part) for part in term[1:] if type(part) is tuple))


def matches(event, message):
    return event["label"] == message.label and all(key in event for key in message.keys)


def mentioned(event, message, keys):
    return frozenset((key, event[key]) for key in message.keys if key in keys)


def in_order(values):
    """What keys are sorted by: the outer one first, and strings before ints."""
    return [(isinstance(value, int), value) for _, value in sorted(values, reverse=True)]


def clauses_text(message):
    fields = ", ".join((*message.keys, "v: int"))
    where = f" where {message.where.text}" if message.where else ""
    do = " do " + ", ".join(each.text for each in message.do) if message.do else ""
    return f"{message.label}({fields}){' from p' * (not message.name)}{where}{do}"


def term_text(term):
    match term:
        case ("message", message):
            return message.name or f"({clauses_text(message)})"
        case ("guard", condition):
            return f"[{condition.text}]"
        case ("let", name, value, body):
            return f"(let {name}: int = ({value.text}) in ({term_text(body)}))"
        case ("each", key, body, _):
            return f"each {key} {{ {term_text(body)} }}"
        case (kind, left, right):
            return f"({term_text(left)} {kind} {term_text(right)})"
        case (kind, body):
            return f"({term_text(body)}){kind}"
    return "end"


class Spec:
    def __init__(self, key_types, variables, messages, main, constraints, timers, invariant=None):
        self.key_types, self.variables, self.messages = key_types, variables, messages
        self.main, self.constraints, self.timers = main, constraints, timers
        self.invariant = invariant
        self.places = list(places(main))

    def __str__(self):
        def either(messages):
            return " or ".join(each.name for each in messages)

        lines = ["roles p"]
        lines += [f"key {name}" + f": {kind}" * bool(kind) for name, kind in self.key_types.items()]
        lines += [f"var {name}: {VARIABLES[name][0]}" + " = 0" * (name == "n")
                  for name in self.variables]
        lines += [f"invariant {self.invariant.text}"] if self.invariant else []
        lines += [f"message {each.name} = {clauses_text(each)}" for each in self.messages]
        lines += [f"constraint {subject.name} after "
                  + f" {word} ".join(each.name for each in awaited)
                  + (f" since {since.name}" if since else "") + " initially unlocked" * is_unlocked
                  for subject, word, awaited, since, is_unlocked in self.constraints]
        lines += [(f"timeout {timeout.name} = " if timeout else
                   f"deadline {either(answers)} within ") + f"{time.text} after {either(starts)}"
                  for timeout, time, starts, answers in self.timers]
        return "".join(line + ";\n" for line in [*lines, f"main = {term_text(self.main)}"])

    def keys_of(self, messages):
        """The keys of a timer that these messages arm, or of a constraint on one of them."""
        return {key for message, keys in self.places if message in messages for key in keys}

    def start(self):
        return State(self.main, tuple(VARIABLES[name][1] for name in self.variables), ())

    def scope(self, state):
        return dict(zip(self.variables, state.values)) | {"@": True}

    def can_end(self, states):
        return any(is_empty(each.term, self.scope(each)) for each in states)

    def is_unlocked(self, message, event, state):
        for subject, word, awaited, since, is_unlocked in self.constraints:
            if subject != message:
                continue
            keys, seen = self.keys_of([subject]), set(awaited if is_unlocked else ())
            for other, values in state.taken:
                if all(value == event[key] for key, value in values if key in keys):
                    seen = set() if other in (subject, since) else seen | {other} & set(awaited)
            if len(seen) < (len(awaited) if word == "and" else 1):
                return False
        return True

    def take(self, state, front, event):
        """The state after a message that is next and unlocked, or None if its data refuse."""
        message, scope = front.message, front.scope | event
        if not front.is_open or not holds(message.where, scope):
            return None
        values = self.scope(state)
        try:
            for name, change in [each for effect in message.do for each in effect.run(scope)]:
                values[name] = change(values[name])
        except LookupError:
            return None
        counts = any(message in (each.subject, each.since, *each.awaited)
                     for each in self.constraints)
        taken = ((message, mentioned(event, message, message.keys)),) * counts
        return State(front.rest, tuple(values[name] for name in self.variables),
                     state.taken + taken)

    def step(self, states, event):
        """The verdict on an event, and the states after it."""
        reasons, targets = set(), set()
        for state in states:
            for front in fronts(state.term, self.scope(state), event):
                if not matches(event, front.message):
                    continue
                if not self.is_unlocked(front.message, event, state):
                    reasons.add("locked")
                    continue
                reasons.add("condition")
                targets |= {self.take(state, front, event)} - {None}
        if targets:
            return "accepted", frozenset(targets)
        patterns = self.messages + [message for message, _ in self.places]
        is_known = any(matches(event, each) for each in patterns)
        return min(reasons, default="unexpected" if is_known else "unknown"), states


class Ambiguous(Exception):
    """The states of a run disagree on what an event does to the timers."""


class Run:
    """One conversation on a clock. A timer is a number and the values of its keys."""

    def __init__(self, spec):
        self.spec, self.states = spec, frozenset([spec.start()])
        self.now, self.dues = 0, {}

    def timeout_event(self, number, values):
        return {"label": self.spec.timers[number].timeout.label, **dict(values)}

    def may_fire(self, number, values):
        return not self.spec.timers[number].timeout or self.spec.step(
            self.states, self.timeout_event(number, values))[0] == "accepted"

    def advance(self, until):
        """Returns how many timeouts fired, and the times of the events whose deadlines passed."""
        fired, missed = 0, []
        while ready := [(max(due, self.now), timer[0], due, in_order(timer[1]), armed, timer)
                        for timer, (due, armed) in self.dues.items()
                        if due < until and self.may_fire(*timer)]:
            self.now, number, _, _, armed, timer = min(ready)
            del self.dues[timer]
            if self.spec.timers[number].timeout:
                self.states = self.spec.step(self.states, self.timeout_event(*timer))[1]
                fired += 1
            else:
                missed.append(armed)
        self.now = until
        return fired, missed

    @staticmethod
    def agreed(answers):
        if len(answers := set(answers)) > 1:
            raise Ambiguous
        return answers.pop()

    def matching(self, messages, event, keys, states):
        """The values of `keys` in the event, by each of the messages that it matches."""
        return [mentioned(event, each, keys) for each in messages if matches(event, each)
                and self.agreed(holds(each.where, self.spec.scope(state) | event)
                                for state in states)]

    def step(self, event):
        event = event | {"now": self.now / 1000}
        before, (verdict, after) = self.states, self.spec.step(self.states, event)
        dues = dict(self.dues)
        for number, timer in enumerate(self.spec.timers if verdict == "accepted" else ()):
            keys = self.spec.keys_of(timer.starts)
            for values in self.matching(timer.answers, event, keys, before):
                dues = {each: due for each, due in dues.items()
                        if each[0] != number or not values <= each[1]}
            for values in self.matching(timer.starts, event, keys, before):
                due = self.now + self.agreed(timer.duration.run(self.spec.scope(state) | event)
                                             for state in after)
                for each in [values] if len(values) == len(keys) else self.running(keys, after):
                    if timer.timeout or (number, each) not in dues:
                        dues[number, each] = due, self.now
        self.states, self.dues = after, dues
        return verdict

    def running(self, keys, states):
        """Right only for one key, and if no other term is as good as a branch's first."""
        key, = keys
        return [frozenset([(key, value)]) for value in self.agreed(
            frozenset(running_branches(state.term)) for state in states)]
