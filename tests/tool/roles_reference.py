"""Random protocols with roles, data and deadlines, and what they mean once every value is tried.

Fields and variables stay within VALUES, so an automaton over actual events is exact. The references
of verify_reference.py then project and compare those automata.
"""
from collections import namedtuple

import verify_reference as naive
from data_reference import END, Event, Message, Spec, Variable

VALUES = range(3)
ROLES = "pqr"
IN_RANGE = "n >= 0 and n <= 2"
TICK, TICKS_PER_SECOND = "tick", 3

Deadline = namedtuple("Deadline", "answer seconds start")
Route = namedtuple("Route", "sender receivers")


def name_of(event):
    return event.label + ("" if event.value is None else str(event.value))


class Protocol(Spec):
    """`table` is as in verify_reference.py, with the index of a message on each edge."""

    def __init__(self, messages, table, deadlines=()):
        self.table, self.deadlines = table, deadlines
        definitions = {"main": ("call", "S0")}
        for state, (is_final, edges) in enumerate(table):
            ways = [(".", ("message", 10 * state + i, messages[number]), ("call", f"S{target}"))
                    for i, (number, target) in enumerate(edges)] + [END] * is_final
            definitions[f"S{state}"] = ways.pop()
            for way in ways:
                definitions[f"S{state}"] = "+", way, definitions[f"S{state}"]
        variables = [Variable(name, "int", 0) for name in "xy"]
        super().__init__(variables, messages, definitions, [], [], [])
        self.routes = {name_of(each): Route(each.sender, (each.receiver,)) for each in self.events}

    def events_of(self, label):
        return [Event(label, each.sender, each.receiver, each.field, value)
                for each in self.messages if each.label == label
                for value in (VALUES if each.field else [None])]

    def __str__(self):
        return (super().__str__().replace("roles p, q", "roles p, q, r")
                + "allow unused, dead;\n" + "".join(
                    f"deadline {answer} within {seconds}s after {start};\n"
                    for answer, seconds, start in self.deadlines))

    def is_sound(self):
        return self.first_fault(("deadlock", "stuck"))[0] is None

    def automaton(self):
        return naive.Automaton(frozenset(self.starts()), lambda states: {
            name_of(event): targets for event, targets in self.moves(states).items()}, self.can_end)

    def timed_automaton(self):
        """Time passes by the letter TICK, as long as no deadline is missed."""
        plain = self.automaton()

        def left_after(name, deadline, left):
            left = None if name[0] == deadline.answer else left
            is_armed = name[0] == deadline.start and left is None
            return deadline.seconds * TICKS_PER_SECOND if is_armed else left

        def moves(node):
            state, lefts = node
            found = {name: (target, tuple(left_after(name, *each)
                                          for each in zip(self.deadlines, lefts)))
                     for name, target in plain.moves[state].items()}
            if 0 not in lefts:
                found[TICK] = state, tuple(each and each - 1 for each in lefts)
            return found

        return naive.Automaton((0, (None,) * len(self.deadlines)), moves,
                               lambda node: node[0] in plain.finals)


def random_clauses(chooser, message):
    names = ["x", "y"] + ["n", "n"] * bool(message.field)

    def number():
        name = chooser.choice(names)
        return chooser.choice((name, name, name, f"({name} + 1) % 3", str(chooser.choice(VALUES))))

    where = [IN_RANGE] * bool(message.field)
    if chooser.random() < .5:
        comparison = chooser.choice(("==", "==", "!=", "<=", ">="))
        where.append(f"{names[-1] if message.field else 'x'} {comparison} {number()}")
    return message._replace(where=" and ".join(where), do=tuple(
        (name, number()) for name, chance in (("x", .4), ("y", .2)) if chooser.random() < chance))


def random_deadline(chooser, messages):
    answer, start = chooser.sample(messages, 2)
    return Deadline(answer.name, chooser.randint(1, 2), start.name)


def random_protocol(chooser, deadline_count=0):
    """Whoever has just been told something tends to send next, or few would be implementable."""
    while True:
        messages, senders, table = [], {}, []
        for state, (_, edges) in enumerate(naive.random_table(chooser, "a", chooser.randint(2, 5))):
            table.append((not edges or chooser.random() < .1, []))
            for _, target in edges[:2]:
                sender = senders.setdefault(state, chooser.choice(ROLES))
                receiver = chooser.choice(ROLES.replace(sender, ""))
                senders.setdefault(target, chooser.choice((sender, receiver, receiver, receiver)))
                label = "abcdefghij"[len(messages)]
                table[-1][1].append((len(messages), target))
                messages.append(random_clauses(chooser, Message(
                    label, label, chooser.choice(("n", "n", None)), sender, receiver, "", ())))
        if len(messages) < 3:
            continue
        protocol = Protocol(messages, table, [
            random_deadline(chooser, messages) for _ in range(deadline_count)])
        if protocol.is_sound() and len({name[0] for name in protocol.automaton().letters()}) >= 3:
            return protocol


def changed(chooser, protocol):
    """The next version of a protocol."""
    while True:
        messages, table = list(protocol.messages), protocol.table
        deadlines = list(protocol.deadlines)
        change = chooser.choice(["clauses", "clauses", "table"] + ["deadline"] * 3 * len(deadlines))
        if change == "clauses":
            number = chooser.randrange(len(messages))
            messages[number] = random_clauses(chooser, messages[number])
        elif change == "table":
            table = naive.mutated(chooser, table, range(len(messages)))
        else:
            deadlines[0] = chooser.choice((deadlines[0]._replace(seconds=chooser.randint(1, 3)),
                                           random_deadline(chooser, messages)))
        made = Protocol(messages, table, deadlines)
        if made.is_sound() and all(len(dict(edges)) == len(edges) for _, edges in table):
            return made


def is_kept(old, new, is_sent):
    """Whether an agent that follows the view `old` can go on where the view is `new`."""
    def next_pairs(pair):
        return [(target, new.moves[pair[1]][name]) for name, target in old.moves[pair[0]].items()
                if name in new.moves[pair[1]]]

    for ours, theirs in naive.distances([(0, 0)], next_pairs):
        sends = {name for name in old.moves[ours] if is_sent(name)}
        deliveries = {name for name in new.moves[theirs] if not is_sent(name)}
        if not (sends <= new.moves[theirs].keys() and deliveries <= old.moves[ours].keys()):
            return False
        if (ours in old.finals or not sends) and not (theirs in new.finals or deliveries):
            return False
        if theirs in new.finals and not (ours in old.finals or sends):
            return False
    return True
