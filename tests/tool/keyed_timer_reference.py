"""A naive reference for timers that have keys, on a family of small random specs.

It keeps every timer of every key, and visits every branch for a message that lacks keys.
"""
import itertools

# A branch's type, and its automaton. `t` is the timeout.
BODIES = [
    ("(x : y)*", [{"x": 1}, {"y": 0}]),
    ("(x : (y + t))*", [{"x": 1}, {"y": 0, "t": 0}]),
    ("(x : y : (z + t))*", [{"x": 1}, {"y": 2}, {"z": 0, "t": 0}]),
    ("(x + y + t)*", [{"x": 0, "y": 0, "t": 0}]),
    ("(x : (y + t)* : z)*", [{"x": 1}, {"y": 1, "t": 1, "z": 0}]),
    ("(x : y + t : z)*", [{"x": 1, "t": 2}, {"y": 0}, {"z": 0}]),
    ("x : (y + t : z)", [{"x": 1}, {"y": 3, "t": 2}, {"z": 3}, {}]),
]


class Spec:
    """x, y and z are taken in the `each`. `part` has only the first key, and the rest have none."""

    def __init__(self, chooser):
        def some(*names):
            return [each for each in names if chooser.random() < 0.4]

        self.keys = ["a", "b"][:chooser.choice([1, 1, 2])]
        self.body, self.states = chooser.choice(BODIES)
        takes_timeout = any("t" in each for each in self.states)
        self.is_outside = not takes_timeout and chooser.random() < 0.5
        self.is_locked = takes_timeout and chooser.random() < 0.3
        self.is_guarded = takes_timeout and chooser.random() < 0.3
        # Each is a duration, or None for a computed one, the arming messages, and the answers.
        self.timers = [(chooser.choice([2, 5, None]), ["x"] + some("y", "beat", "part"), [])]
        for _ in range(2):
            first = chooser.choice(["x", "y", "t"] if takes_timeout else ["x", "y"])
            self.timers.append((chooser.choice([3, 7, None]),
                                [first] + some("beat", "part", "flip"),
                                some("y", "z", "beat", "part", "t") or ["beat"]))

    def text(self):
        keys = ", ".join(self.keys)
        lines = ["allow dead, deadlock, nondeterministic;", "key a: int;",
                 "key b: string;" * (len(self.keys) - 1), "var n: int = 4; var go: bool = true;",
                 *(f"message {each}({keys});" for each in "xyz"),
                 "message part(a); message beat; message cut;",
                 "message flip do go = not go, n = (n + 3) % 7 - 1;",
                 "constraint t after beat;" * self.is_locked]
        for number, (duration, starts, answers) in enumerate(self.timers):
            length = "n * 1s" if duration is None else f"{duration}s"
            after = f"{length} after {' or '.join(starts)}"
            lines.append(f"deadline {' or '.join(answers)} within {after};" if number
                         else f"timeout t = {after};")
        body = self.body.replace("t", "[go] : t") if self.is_guarded else self.body
        lines.append(f"main = (each {keys} {{ {body} }} | (part + beat + flip)*"
                     f"{' | ([go] : t)*' * self.is_outside}) catch (cut : main);")
        return "\n".join(lines) + "\n"

    def all_keys(self):
        return list(itertools.product(*[(1, 2, 3), ("p", "q")][:len(self.keys)]))


class Run:
    """One conversation. `lines` has its verdicts and firings, in order."""

    def __init__(self, spec):
        self.spec = spec
        self.now = 0
        self.n = 4
        self.go = True
        self.branches = {}
        self.unlocked = set()
        # For each timer and key: the due time, the duration, and the line of the arming event.
        self.armed = [{} for _ in spec.timers]
        self.line = 0
        self.lines = []

    def allows(self, name, key):
        if name == "t" and self.spec.is_outside:
            return self.go
        if name == "t" and (self.spec.is_guarded and not self.go or
                            self.spec.is_locked and key not in self.unlocked):
            return False
        return name not in "xyzt" or name in self.spec.states[self.branches.get(key, 0)]

    def is_running(self, key):
        state = self.branches.get(key, 0)
        return state != 0 and bool(self.spec.states[state])

    def take(self, name, key):
        if name in "xyzt" and not (name == "t" and self.spec.is_outside):
            self.branches[key] = self.spec.states[self.branches.get(key, 0)][name]
        if name == "t":
            self.unlocked.discard(key)
        elif name == "beat":
            self.unlocked = set(self.spec.all_keys())
        elif name == "cut":
            self.branches = {}
        elif name == "flip":
            self.go, self.n = not self.go, (self.n + 3) % 7 - 1
        meant = [each for each in self.spec.all_keys() if each[:len(key)] == key]
        for number, (duration, starts, answers) in enumerate(self.spec.timers):
            length = max(self.n, 0) if duration is None else duration
            for each in meant:
                if name in answers:
                    self.armed[number].pop(each, None)
                if (name in starts and (each == key or self.is_running(each)) and
                        (number == 0 or each not in self.armed[number])):
                    self.armed[number][each] = (self.now + length, length, self.line)

    def advance(self, until):
        for limit in (self.now, until):
            while ready := [(max(due, self.now), number, due, key)
                            for number, armed in enumerate(self.armed)
                            for key, (due, _, _) in armed.items()
                            if due < limit and (number != 0 or self.allows("t", key))]:
                self.now, number, _, key = min(ready)
                due, length, line = self.armed[number].pop(key)
                self.lines.append(("deadline" if number else "timeout", key, due, length, line))
                if number == 0:
                    self.take("t", key)
        self.now = until

    def step(self, line, time, name, key):
        self.advance(time)
        is_allowed = self.allows(name, key)
        self.lines.append(("accepted" if is_allowed else "refused",))
        self.line = line
        if is_allowed:
            self.take(name, key)


def random_run(spec, chooser, first_line, length):
    """The events, each a time, a name and a key, and the reference's run of them."""
    run = Run(spec)
    events = []
    for i in range(length):
        time = 100 if i == length - 1 else min(run.now + chooser.choice([0, 0, 0, 1, 1, 2, 4]), 99)
        key = chooser.choice(spec.all_keys())
        run.advance(time)
        name = chooser.choice([each for each in "xyz" if run.allows(each, key)] * 4 +
                              ["x", "beat", "beat", "part", "flip"] + ["cut"] * (i % 3 == 0))
        key = key if name in "xyz" else key[:1] if name == "part" else ()
        events.append((time, name, key))
        run.step(first_line + i, time, name, key)
    run.advance(100)
    return events, run
