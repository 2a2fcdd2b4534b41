"""Random Scribble modules, and a naive interpreter to judge gtc's front end against.

A block is a tuple of statements: ("message", label, sender, receivers), ("choice", role, blocks),
("rec", name, block), ("continue", name) or ("do", protocol's number, label or None, roles).
The label M is a protocol's `sig` parameter, and S a declared `sig`.
"""
from verify_reference import Automaton, distances

ROLES = "ABC"


def label_text(label):
    return label if label in ("M", "S") else label + "()"


def block_text(block):
    return "{ " + "".join(statement_text(each) + " " for each in block) + "}"


def statement_text(statement):
    match statement:
        case ("message", label, sender, receivers):
            return f"{label_text(label)} from {sender} to {', '.join(receivers)};"
        case ("choice", role, blocks):
            return f"choice at {role} " + " or ".join(map(block_text, blocks))
        case ("rec", name, block):
            return f"rec {name} {block_text(block)}"
        case ("do", number, label, roles):
            return f"do P{number}{f'<{label_text(label)}>' if label else ''}({', '.join(roles)});"
    return f"continue {statement[1]};"


def substitute(part, names):
    if isinstance(part, tuple):
        return tuple(substitute(each, names) for each in part)
    return names.get(part, part)


def only_continues(block, name):
    return block == (("continue", name),)


class Module:
    """P0 is the entry point. Each protocol opens with a message from A, so calls are guarded."""

    def __init__(self, chooser):
        self.chooser, self.calls, self.bodies = chooser, [], []
        self.has_sig = [False] + [chooser.random() < .5 for _ in range(chooser.randrange(3))]
        for self.number in range(len(self.has_sig)):
            self.bodies.append((self.message("A"), *self.block(3, None, {}, True)))

    def __str__(self):
        return 'module spec;\nsig <java> "S" from "S.java" as S;\n' + "".join(
            f"{'aux ' * bool(i)}global protocol P{i}{'<sig M>' * self.has_sig[i]}"
            f"(role A, role B, role C) {block_text(body)}\n" for i, body in enumerate(self.bodies))

    def label(self):
        return self.chooser.choice(["a", "b", "1", "S"] + ["M", "M"] * self.has_sig[self.number])

    def cast(self, first):
        return tuple(sorted(self.chooser.sample(ROLES, 3), key=lambda role: role != first))

    def message(self, first):
        sender, *others = self.cast(first)
        return "message", self.label(), sender, tuple(others[:self.chooser.choice((1, 1, 1, 2))])

    def block(self, depth, first, loops, is_tail):
        """`first` must send first. `loops` says of each open one whether it has had a message."""
        block, count = [], self.chooser.randint(1, 3)
        for is_last in [False] * (count - 1) + [True]:
            kind = self.chooser.choice(["message"] * 3 + ["do"] + ["choice", "rec"] * depth)
            guarded = [name for name in loops if loops[name]]
            if is_last and guarded and not first and self.chooser.random() < .5:
                block.append(("continue", self.chooser.choice(guarded)))
            elif kind == "choice":
                role = self.cast(first)[0]
                blocks = [self.block(depth - 1, role, loops, is_tail and is_last)
                          for _ in range(self.chooser.choice((1, 2, 2, 3)))]
                block.append((kind, role, (*blocks, *[()] * (not first and self.chance(.2)))))
            elif kind == "rec" and not self.chance(.1):
                name = f"X{len(loops)}"
                block.append((kind, name, self.block(depth - 1, first, loops | {name: False},
                                                     is_tail and is_last)))
            elif kind == "do" and (callee := self.callee(is_tail and is_last)) is not None:
                block.append((kind, callee, self.label() if self.has_sig[callee] else None,
                              self.cast(first)))
            else:
                if kind == "rec":
                    block.append((kind, "Idle", self.chooser.choice([(), (("continue", "Idle"),)])))
                block.append(self.message(first))
                loops = dict.fromkeys(loops, True)
            first = None
        return tuple(block)

    def chance(self, probability):
        return self.chooser.random() < probability

    def callee(self, is_tail):
        callee = self.chooser.randrange(len(self.has_sig))
        if callee > self.number or is_tail or self.chance(.05):
            self.calls.append((self.number, callee, is_tail))
            return callee
        return None

    def may_be_unbounded(self):
        def reach(start):
            return distances([start], lambda number: [
                callee for caller, callee, _ in self.calls if caller == number])

        return any(not is_tail and caller in reach(0) and caller in reach(callee)
                   for caller, callee, is_tail in self.calls)

    def edges(self, stack):
        """The stack holds all that is left to do, with ("close", rec) where a loop's body ends."""
        if len(stack) > 200:
            raise RecursionError("the protocol is unbounded")
        rest = stack[1:]
        match stack and stack[0]:
            case ("message", label, sender, receivers):
                later = (("message", label, sender, receivers[1:]),) if receivers[1:] else ()
                return [((label, sender, receivers[0]), later + rest)]
            case ("choice", _, blocks):
                return [(None, block + rest) for block in blocks]
            case ("rec", name, block) if not only_continues(block, name):
                return [(None, (*block, ("close", stack[0]), *rest))]
            case ("continue", name):
                i = next(i for i, each in enumerate(rest)
                         if each[0] == "close" and each[1][1] == name)
                return [(None, (rest[i][1], *rest[i + 1:]))]
            case ("do", number, label, roles):
                while rest and rest[0][0] == "close":
                    rest = rest[1:]
                names = dict(zip(ROLES, roles), M=label)
                return [(None, substitute(self.bodies[number], names) + rest)]
        return [(None, rest)] if stack else []

    def automaton(self):
        """Over (label, sender, receiver)."""
        return Automaton.of_subsets(self.bodies[0], self.edges, lambda stack: not stack)
