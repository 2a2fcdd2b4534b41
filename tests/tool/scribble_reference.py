"""Random Scribble modules, and a naive interpreter to judge gtc's front end against.

A block is a tuple of statements: ("message", label, sender, receivers), ("choice", role, blocks),
("rec", name, block), ("continue", name) or ("do", protocol's number, label or None, roles).
The label M is a protocol's `sig` parameter, and S a declared `sig`.

`Module` has no data, and so has a finite automaton. `RefinedModule` has, and is run event by event.
"""
import operator
from collections import namedtuple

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


# An expression is a name, ("value", constant), ("not", operand) or (operator, left, right). A
# payload is a pair of a name and a refinement or None.
Message = namedtuple("Message", "label sender receivers payloads annotation")
Choice = namedtuple("Choice", "role blocks")
Rec = namedtuple("Rec", "name variables block")
Variable = namedtuple("Variable", "name role refinement first")
Continue = namedtuple("Continue", "name values")
Do = namedtuple("Do", "number roles")
# What is left of a block. `values` and `loops` are pairs, of which the last with a name counts.
Frame = namedtuple("Frame", "block roles values loops")

TYPES = {"x": "int", "y": "int", "n": "int", "f": "bool", "s": "string"}
VALUES = {"int": (0, 1, 2), "bool": (False, True), "string": ("p", "q")}
OPERATORS = {"||": operator.or_, "&&": operator.and_, "=": operator.eq, "<>": operator.ne,
             "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
             "+": operator.add, "-": operator.sub}


def evaluate(expression, values):
    match expression:
        case ("value", constant):
            return constant
        case ("not", operand):
            return not evaluate(operand, values)
        case (sign, left, right):
            return OPERATORS[sign](evaluate(left, values), evaluate(right, values))
    return dict(values)[expression]


def expression_text(expression, is_quoted=False, least=0):
    """With no more parentheses than its spelling needs."""
    match expression:
        case ("value", str(text)):
            return f"'{text}'" if is_quoted else f'"{text}"'
        case ("value", constant):
            return str(constant) if is_quoted else str(constant).lower()
        case ("not", operand):
            inner = expression_text(operand, is_quoted, 3 if is_quoted else 0)
            level, text = 0, ("!" if is_quoted else "not ") + inner
        case (sign, left, right):
            level = {"||": 1, "&&": 1 + is_quoted, "+": 4, "-": 4}.get(sign, 3)
            text = (f"{expression_text(left, is_quoted, level)} {sign} "
                    f"{expression_text(right, is_quoted, level + 1)}")
        case name:
            return name
    return text if level >= least else f"({text})"


def typed_text(name, refinement):
    return f"{name}: {TYPES[name]}" + (f"{{{expression_text(refinement)}}}" if refinement else "")


def refined_text(part):
    match part:
        case Message(label, sender, receivers, payloads, annotation):
            return (f"{label}({', '.join(typed_text(*each) for each in payloads)}) from {sender} "
                    f"to {', '.join(receivers)};"
                    + (f' @"{expression_text(annotation, True)}"' if annotation else ""))
        case Choice(role, blocks):
            return f"choice at {role} " + " or ".join(map(refined_text, blocks))
        case Rec(name, variables, block):
            return f"rec {name} [{', '.join(map(refined_text, variables))}] {refined_text(block)}"
        case Variable(name, role, refinement, first):
            return f"{name}<{role}>: ({typed_text(name, refinement)}) = {expression_text(first)}"
        case Continue(name, values):
            return f"continue {name} [{', '.join(map(expression_text, values))}];"
        case Do(number, roles):
            return f"do P{number}({', '.join(roles)});"
    return "{\n" + "".join(refined_text(each) + "\n" for each in part) + "}"


def differ_only_in_types(first, second):
    """Scribble lets no two branches start so."""
    if not isinstance(first, Message) or not isinstance(second, Message):
        return False
    types = [[TYPES[name] for name, _ in each.payloads] for each in (first, second)]
    return first.label == second.label and types[0] != types[1]


class RefinedModule:
    """There are few names and labels, so payloads often hide each other and branches start alike.

    While it is made, a `scope` gives the roles that know each name. While it runs, a state is a
    stack of frames, and each frame has its own copy of the values, so none can be overwritten.
    """

    def __init__(self, chooser):
        self.chooser, self.size, self.bodies = chooser, chooser.randint(1, 2), []
        self.has_broken_refinement = False
        for self.number in range(self.size):
            scope = {}
            first = self.message("A", scope)._replace(annotation=("value", True))
            self.bodies.append((first, *self.block(2, None, scope, (), True)))

    def __str__(self):
        return "".join(f"{'aux ' * bool(i)}protocol P{i}(role A, role B, role C) "
                       f"{refined_text(body)}\n" for i, body in enumerate(self.bodies))

    def chance(self, probability):
        return self.chooser.random() < probability

    def term(self, kind, names):
        names = [each for each in names if TYPES[each] == kind]
        constant = ("value", self.chooser.choice(VALUES[kind]))
        if not names or self.chance(.15):
            return constant
        if kind == "int" and self.chance(.3):
            return self.chooser.choice("+-"), self.chooser.choice(names), constant
        return self.chooser.choice(names)

    def condition(self, names, depth=2):
        if depth and self.chance(.35):
            sign = self.chooser.choice(("||", "||", "&&", "not"))
            return sign, *(self.condition(names, depth - 1) for _ in range(1 + (sign != "not")))
        kind = TYPES[self.chooser.choice([*names] or ["x"])]
        sign = self.chooser.choice(("=", "<>") + ("<", "<=", ">", ">=") * (kind == "int"))
        return sign, self.term(kind, names), self.term(kind, names)

    def message(self, sender, scope):
        sender = sender or self.chooser.choice(ROLES)
        receivers = tuple(self.chooser.sample([each for each in ROLES if each != sender],
                                              1 + self.chance(.2)))
        payloads = []
        for name in dict.fromkeys(self.chooser.choices("xxxyyfs", k=self.chooser.randrange(3))):
            scope[name] = (sender, *receivers)
            payloads.append((name, self.condition(scope) if self.chance(.3) else None))
        return Message(self.chooser.choice("abc"), sender, receivers, tuple(payloads),
                       self.condition(scope) if scope and self.chance(.3) else None)

    def loop(self, depth, first, scope, loops, is_tail):
        scope, variables = dict(scope), []
        for name in self.chooser.sample("nxf", self.chooser.randrange(3)):
            value = self.term(TYPES[name], scope)
            bound = self.chooser.choice([("value", 0)] + ["y"] * ("y" in scope))
            # A first value that is a constant and breaks its refinement would be `invalid`.
            may_be_negative_constant = variables and value[0] == "-"
            is_refined = name != "f" and not may_be_negative_constant and self.chance(.5)
            refinement = (">=", name, bound) if is_refined else None
            variables.append(Variable(name, self.chooser.choice(ROLES), refinement, value))
            scope[name] = variables[-1].role
        head = Rec(f"X{len(loops)}", tuple(variables), ())
        opening = self.message(first, scope)
        return head._replace(
            block=(opening, *self.block(depth - 1, None, scope, (*loops, head), is_tail)))

    def block(self, depth, first, scope, loops, is_tail):
        scope, block, count = dict(scope), [], self.chooser.randint(1, 3)
        for is_last in [False] * (count - 1) + [True]:
            kind = self.chooser.choice(["message"] * 3 + ["do"] + ["choice", "rec"] * depth)
            callees = range(0 if is_tail and is_last and not self.number else self.number + 1,
                            self.size)
            if is_last and loops and not first and self.chance(.6):
                loop = self.chooser.choice(loops)
                block.append(Continue(loop.name, tuple(
                    self.term(TYPES[each.name], [n for n in scope if each.role in scope[n]])
                    for each in loop.variables)))
            elif kind == "choice":
                role = first or self.chooser.choice(ROLES)
                blocks = [self.block(depth - 1, role, scope, loops, is_tail and is_last)
                          for _ in range(2)]
                if differ_only_in_types(blocks[0][0], blocks[1][0]):
                    blocks[1] = (blocks[1][0]._replace(label="d"), *blocks[1][1:])
                block.append(Choice(role, (*blocks, *[()] * (not first and self.chance(.2)))))
            elif kind == "rec":
                block.append(self.loop(depth, first, scope, loops, is_tail and is_last))
            elif kind == "do" and callees:
                roles = sorted(self.chooser.sample(ROLES, 3), key=lambda role: role != first)
                block.append(Do(self.chooser.choice(callees), tuple(roles)))
            else:
                block.append(self.message(first, scope))
            first = None
        return tuple(block)

    def enter(self, loop, values, stack):
        """The top of `stack` is the rest of the block that has the `rec`."""
        inner = stack[0].values
        for variable, value in zip(loop.variables, values):
            inner += ((variable.name, value),)
            if variable.refinement and not evaluate(variable.refinement, inner):
                self.has_broken_refinement = True
        return (Frame(loop.block, stack[0].roles, inner,
                      (*stack[0].loops, (loop.name, (loop, stack)))), *stack)

    def settled(self, stack):
        """The stacks, each empty or with a message next, that `stack` becomes without an event."""
        if not stack:
            return {stack}
        frame = stack[0]
        if not frame.block:
            return self.settled(stack[1:])
        rest = (frame._replace(block=frame.block[1:]), *stack[1:])
        match frame.block[0]:
            case Choice(_, blocks):
                return {each for block in blocks
                        for each in self.settled((frame._replace(block=block), *rest))}
            case Rec(_, variables, _) as loop:
                values = ()
                for each in variables:
                    values += ((each.name, evaluate(each.first, frame.values + values)),)
                return self.settled(self.enter(loop, [value for _, value in values], rest))
            case Continue(name, values):
                loop, outer = dict(frame.loops)[name]
                return self.settled(
                    self.enter(loop, [evaluate(each, frame.values) for each in values], outer))
            case Do(number, roles):
                cast = tuple(frame.roles[ROLES.index(each)] for each in roles)
                return self.settled((Frame(self.bodies[number], cast, (), ()), *rest))
        return {stack}

    def start(self):
        return self.settled((Frame(self.bodies[0], tuple(ROLES), (), ()),))

    @staticmethod
    def envelope(frame):
        """The next event of a frame, without its payloads."""
        message, cast = frame.block[0], dict(zip(ROLES, frame.roles))
        return {"label": message.label, "from": cast[message.sender],
                "to": cast[message.receivers[0]]}

    def after(self, stack, event):
        frame = stack[0]
        message, values = frame.block[0], frame.values
        if not self.envelope(frame).items() <= event.items():
            return set()
        for name, refinement in message.payloads:
            if name not in event:
                return set()
            values += ((name, event[name]),)
            if refinement and not evaluate(refinement, values):
                return set()
        if message.annotation and not evaluate(message.annotation, values):
            return set()
        same = tuple((name, ("=", name, ("value", event[name]))) for name, _ in message.payloads)
        copies = tuple(Message(message.label, message.sender, (each,), same, None)
                       for each in message.receivers[1:])
        return self.settled(
            (frame._replace(block=copies + frame.block[1:], values=values), *stack[1:]))

    def step(self, stacks, event):
        return {each for stack in stacks if stack for each in self.after(stack, event)}

    def random_event(self, stacks):
        """An event for one of the next messages, whose payloads may be wrong or missing."""
        frame = self.chooser.choice(sorted((stack[0] for stack in stacks if stack), key=repr))
        return self.envelope(frame) | {name: self.chooser.choice(VALUES[TYPES[name]])
                                       for name, _ in frame.block[0].payloads
                                       if not self.chance(.05)}

    def random_run(self, length):
        """Events of which only the last may be refused, and the stacks that they lead to."""
        events, stacks = [], self.start()
        while len(events) < length and any(stacks):
            for _ in range(1 if self.chance(.15) else 8):
                event = self.random_event(stacks)
                if following := self.step(stacks, event):
                    break
            events.append(event)
            stacks = following
        return events, stacks
