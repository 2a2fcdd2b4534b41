"""Assertions, comparison and projection, as naively as they can be written, to judge gtc against.

Protocols are made as automata and then printed, so nothing here has to read a spec.
"""
import functools
import itertools
from collections import namedtuple

from data_reference import evaluate


class Event(namedtuple("Event", "label sender receivers n")):
    @classmethod
    def of(cls, record):
        to = record.get("to", [])
        return cls(record["label"], record.get("from"),
                   (to,) if isinstance(to, str) else tuple(to), record.get("n"))


# An event of each kind that the patterns of `random_pattern` can tell apart.
EVENTS = [Event(*each) for each in itertools.product(
    ("a", "ab", "ax", "b", "c", "z"), ("p", "q", None), (("q",), ()), (1, 2, None))]
LABELS = {"_": lambda label: True, 'prefix "a"': lambda label: label.startswith("a"),
          "a or b": lambda label: label in ("a", "b")}


def distances(starts, successors):
    """All that can be reached, nearest first, each with its distance."""
    found = dict.fromkeys(starts, 0)
    queue = list(found)
    for node in queue:
        for target in successors(node):
            if target not in found:
                found[target] = found[node] + 1
                queue.append(target)
    return found


class Automaton:
    """A deterministic one. Its states are numbers, from 0, and `moves` has a dict for each."""

    def __init__(self, start, moves, is_final):
        moves = functools.cache(moves)
        states = distances([start], lambda state: moves(state).values())
        numbers = {state: number for number, state in enumerate(states)}
        self.moves = [{letter: numbers[target] for letter, target in moves(state).items()}
                      for state in states]
        self.finals = {numbers[state] for state in states if is_final(state)}

    @classmethod
    def of_subsets(cls, start, edges, is_final):
        """`edges` gives a state's (letter, target) pairs; the letter None is a silent step."""
        edges = functools.cache(edges)

        @functools.cache
        def closure(states):
            return frozenset(distances(states, lambda state: [
                target for letter, target in edges(state) if letter is None]))

        def moves(states):
            found = {}
            for letter, target in itertools.chain(*map(edges, states)):
                if letter is not None:
                    found.setdefault(letter, set()).add(target)
            return {letter: closure(frozenset(found[letter])) for letter in sorted(found, key=repr)}

        return cls(closure(frozenset([start])), moves, lambda states: any(map(is_final, states)))

    def renamed(self, names):
        """With each letter replaced by those that `names` lists for it, where None hides it."""
        return Automaton.of_subsets(0, lambda state: [
            (name, target) for letter, target in self.moves[state].items()
            for name in names(letter)], self.finals.__contains__)

    def letters(self):
        return {letter for moves in self.moves for letter in moves}

    def classes(self):
        """For each state, a value that just the equivalent states share."""
        classes = [state in self.finals for state in range(len(self.moves))]
        while True:
            keys = [(own, frozenset((letter, classes[target]) for letter, target in moves.items()))
                    for own, moves in zip(classes, self.moves)]
            if len(set(keys)) == len(set(classes)):
                return classes
            classes = list(map(keys.index, keys))

    def minimal_size(self):
        return len(set(self.classes()))

    def table(self):
        """A spec cannot have a state with no way on unless it is final."""
        return [(state in self.finals or not moves, list(moves.items()))
                for state, moves in enumerate(self.moves)]


# Protocols. A table lists, for each state, whether it is final and its (message name, target)s.

class Pattern(namedtuple("Pattern", "label sender receivers field", defaults=[None])):
    def matches(self, event):
        return (LABELS.get(self.label, self.label.__eq__)(event.label)
                and self.sender in (None, event.sender)
                and self.receivers in (None, event.receivers)
                and {None: True, "n: int": event.n is not None, "n = 1": event.n == 1}[self.field])

    def __str__(self):
        to = ", ".join(self.receivers or ())
        return (self.label + f" ({self.field})" * bool(self.field)
                + f" from {self.sender}" * bool(self.sender)
                + (f" to {{{to}}}" if "," in to else to and " to " + to))


class Protocol(namedtuple("Protocol", "messages tables")):
    """The fork of its tables."""

    def __str__(self):
        lines = ["roles p, q, r, s", "allow nondeterministic, unused"]
        lines += [f"message {name} = {pattern}" for name, pattern in self.messages.items()]
        lines += ["main = " + " | ".join(f"S{i}_0" for i in range(len(self.tables)))]
        lines += [f"S{i}_{state} = " + " + ".join(
            [f"{name} : S{i}_{target}" for name, target in edges] + ["end"] * is_final)
            for i, table in enumerate(self.tables) for state, (is_final, edges) in enumerate(table)]
        return "".join(line + ";\n" for line in lines)

    def automaton(self, letters=lambda name: [name]):
        def edges(states):
            return [(letter, (*states[:i], target, *states[i + 1:]))
                    for i, state in enumerate(states) for name, target in self.tables[i][state][1]
                    for letter in letters(name)]

        return Automaton.of_subsets((0,) * len(self.tables), edges, lambda states: all(
            table[state][0] for table, state in zip(self.tables, states)))

    def symbol(self, event):
        return tuple(sorted(name for name, each in self.messages.items() if each.matches(event)))

    def over(self, letter):
        """The automaton over what `letter` makes of events."""
        letters = {name: {letter(event) for event in EVENTS if pattern.matches(event)}
                   for name, pattern in self.messages.items()}
        return self.automaton(letters.get)

    def with_other_names(self, chooser):
        order = chooser.sample(list(self.messages), len(self.messages))
        names = {name: f"m{i}" for i, name in enumerate(order)}
        return Protocol({names[name]: self.messages[name] for name in order}, [
            [(is_final, [(names[name], target) for name, target in reversed(edges)])
             for is_final, edges in table] for table in reversed(self.tables)])


def random_table(chooser, names, size):
    table = []
    for state in range(size):
        targets = [*range(size), *[(state + 1) % size] * size]
        edges = [(chooser.choice(names), chooser.choice(targets))
                 for _ in range(chooser.choice((0, 1, 1, 2, 2, 3)) or not state)]
        table.append((not edges or chooser.random() < .2, edges))
    return table


def random_pattern(chooser):
    return Pattern(*map(chooser.choice, (
        ["a", "ab", "b", "c"] * 2 + list(LABELS), (None, None, "p", "q"),
        (None, None, None, ("q",)), (None,) * 6 + ("n: int", "n = 1"))))


def random_protocol(chooser):
    messages = {f"m{i}": random_pattern(chooser) for i in range(chooser.randint(2, 5))}
    sizes = chooser.choice([[2], [3], [4], [5], [6], [2, 3]])
    return Protocol(messages, [random_table(chooser, list(messages), size) for size in sizes])


def random_routed_protocol(chooser):
    """Whoever has just been told something tends to send next, or few would be implementable."""
    roles = "pqrs"[:chooser.choice((2, 3, 3, 3, 4))]
    has_multicast, is_loose = (chooser.random() < .3 for _ in range(2))
    names, tables = {}, []
    for size in chooser.choice([[2], [3], [3], [4], [4], [5], [6], [2, 2]]):
        senders, table = {}, []
        for state, (is_final, edges) in enumerate(random_table(chooser, "ab", size)):
            table.append((is_final and is_loose or not edges, []))
            for label, target in edges:
                sender = senders.setdefault(state, chooser.choice(roles))
                if is_loose and chooser.random() < .3:
                    sender = chooser.choice(roles)
                others = [role for role in roles if role != sender]
                count = chooser.randint(1, len(others)) if has_multicast else 1
                pattern = Pattern(label, sender, tuple(sorted(chooser.sample(others, count))))
                senders.setdefault(target, chooser.choice([sender, *pattern.receivers * 3]))
                table[-1][1].append((names.setdefault(pattern, f"m{len(names)}"), target))
        tables.append(table)
    return Protocol({name: pattern for pattern, name in names.items()}, tables)


def mutated(chooser, table, names):
    table = [(is_final, list(edges)) for is_final, edges in table]
    state = chooser.randrange(len(table))
    is_final, edges = table[state]
    change = chooser.choice(("drop", "add", "redirect", "final"))
    if edges and change in ("drop", "redirect"):
        names = [edges.pop(chooser.randrange(len(edges)))[0]]
    if change in ("add", "redirect"):
        edges.append((chooser.choice(names), chooser.randrange(len(table))))
    table[state] = (is_final != (change == "final") or not edges, edges)
    return table


# Assertions

# `edges` gives a state's (names of the messages that the event matches, target) pairs.
Graph = namedtuple("Graph", "starts edges is_final")


class Assertion(namedtuple("Assertion", "kind text a b words")):
    """`words` are the sequences of messages that `never` rules out."""

    def remember(self, trace, memory=None):
        """What matters of a trace, or of what `memory` stands for and then the trace."""
        if memory is None:
            memory = self.words if self.kind == "never" else "no"
        for names in trace:
            is_a, is_b = (not each.isdisjoint(names) for each in (self.a, self.b))
            if self.kind == "never":
                memory |= {word[1:] for word in memory if word and word[0] in names}
            elif self.kind == "before" and memory == "no":
                memory = "broken" if is_b else "seen" if is_a else "no"
            elif self.kind == "leads to":
                memory = "waiting" if is_a else "no" if is_b else memory
        return memory

    def is_broken(self, graph, state, memory):
        def future():
            return distances([state], lambda each: [target for _, target in graph.edges(each)])

        def can_come(wanted):
            return any(wanted.intersection(names) for each in future()
                       for names, _ in graph.edges(each))

        match self.kind:
            case "possible":
                return not can_come(self.a)
            case "never":
                return () in memory
            case "before":
                return memory == "broken"
            case "leads to":
                return memory == "waiting" and (graph.is_final(state) or not can_come(self.b))
            case "always possible":
                return bool(graph.edges(state)) and not can_come(self.a)
        return not any(map(graph.is_final, future()))

    def shortest_fault(self, graph):
        """The length of a shortest trace that breaks it, or None."""
        starts = [(state, self.remember([])) for state in graph.starts]
        if self.kind == "possible":
            return 0 if all(self.is_broken(graph, *each) for each in starts) else None
        found = distances(starts, lambda node: [
            (target, self.remember([names], node[1])) for names, target in graph.edges(node[0])])
        return next((found[node] for node in found if self.is_broken(graph, *node)), None)


def random_type(chooser, names, size):
    """A type, and enough of its words that each of the others holds one as a subsequence."""
    if size == 1:
        name = chooser.choice(names)
        return chooser.choice([(name, {(name,)})] * 4 + [(name + "{2}", {(name, name)})])
    split = chooser.randrange(1, size)
    (left, firsts), (right, seconds) = (random_type(chooser, names, each)
                                        for each in (split, size - split))

    def shuffles(one, other):
        return [one + other] if not (one and other) else [
            (x[0], *rest) for x, y in ((one, other), (other, one)) for rest in shuffles(x[1:], y)]

    pairs = list(itertools.product(firsts, seconds))
    return chooser.choice([
        (f"({left} . {right})", {one + other for one, other in pairs}),
        (f"({left} | {right})", {word for pair in pairs for word in shuffles(*pair)}),
        (f"({left} + {right})", firsts | seconds), (f"(({left})* . {right})", seconds)])


def random_assertions(chooser, names):
    """One of each kind."""
    forms = {"possible": "possible {a}", "never": "never {type}", "before": "{a} before {b}",
             "leads to": "{a} leads to {b}", "always possible": "always possible {a}",
             "terminates": "terminates"}
    for kind in chooser.sample(list(forms), len(forms)):
        a, b = (chooser.sample(names, chooser.choice((1, 1, 2))) for _ in range(2))
        text, words = random_type(chooser, names, chooser.randint(1, 4))
        text = forms[kind].format(a=" or ".join(a), b=" or ".join(b), type=text)
        yield Assertion(kind, f"assert {text};\n", frozenset(a), frozenset(b), frozenset(words))


def data_graph(spec):
    """Of a data_reference.Spec. A state is a set of its states, and so holds values."""
    @functools.cache
    def edges(states):
        return {(data_matches(spec, states, event), targets)
                for event, targets in spec.moves(states).items()}

    return Graph([frozenset([each]) for each in spec.starts()], edges, spec.can_end)


def data_matches(spec, states, event):
    scope = spec.scope(next(iter(states)).values) | {
        "sender": event.sender, "receiver": event.receiver, event.field: event.value}
    return frozenset(each.name for each in spec.messages
                     if event.matches(each) and evaluate(each.where or "true", scope))


# Comparison

def pair_moves(one, other, pair):
    """Where `other` has refused a letter, its state is None."""
    return [] if pair[1] is None else [(letter, (target, other.moves[pair[1]].get(letter)))
                                       for letter, target in one.moves[pair[0]].items()]


def excess(one, other, pair):
    """What only `one` does with the trace that leads to this pair of states, if anything."""
    if pair[1] is None:
        return "allows"
    return "ends" if pair[0] in one.finals and pair[1] not in other.finals else None


def shortest_excess(one, other):
    found = distances([(0, 0)], lambda pair: [each for _, each in pair_moves(one, other, pair)])
    return next((found[pair] for pair in found if excess(one, other, pair)), None)


# Projection

def view(automaton, routes, role):
    return automaton.renamed(lambda name: [
        name if role in (routes[name].sender, *routes[name].receivers) else None])


# `past` is the protocol's state in the strict order, and each role's history in the causal one.
# `mail` holds the (sender, receiver, message)s under way, sorted by channel and then oldest first.
Configuration = namedtuple("Configuration", "past states mail")


class System:
    """Roles that each follow their own automaton, over channels."""

    def __init__(self, protocol, routes, agents, order, channels, has_agents=False):
        self.protocol, self.routes, self.agents = protocol, routes, agents
        self.has_agents = has_agents
        self.is_strict, self.is_fifo = order == "strict", channels == "fifo"
        self.start = Configuration(0 if self.is_strict else ((),) * len(agents),
                                   (0,) * len(agents), ())

    def steps(self, now):
        """Each step, as gtc words it, with where it leads. Channels have no bound here."""
        found = {}
        for i, (role, agent) in enumerate(self.agents.items()):
            for name, target in agent.moves[now.states[i]].items():
                sender, past, mail = self.routes[name].sender, now.past, list(now.mail)
                waiting = [each[2] for each in mail if each[:2] == (sender, role)]
                if sender == role:
                    mail += [(role, each, name) for each in self.routes[name].receivers]
                elif name in (waiting[:1] if self.is_fifo else waiting):
                    mail.remove((sender, role, name))
                else:
                    continue
                if not self.is_strict:
                    past = (*past[:i], (*past[i], name), *past[i + 1:])
                elif sender == role:
                    past = self.protocol.moves[past].get(name)
                mail.sort(key=lambda each: each[:2] if self.is_fifo else each)
                found[f"{role} {'sends' if sender == role else 'receives'} {name}"] = Configuration(
                    past, (*now.states[:i], target, *now.states[i + 1:]), tuple(mail))
        return found

    def fits(self, histories, is_whole):
        """Whether they are what the roles see of a complete trace, or the start of any."""
        def successors(node):
            for name, target in self.protocol.moves[node[0]].items():
                parties = (self.routes[name].sender, *self.routes[name].receivers)
                rests = list(zip(self.agents, node[1]))
                if all(rest[0] == name if rest else not is_whole
                       for role, rest in rests if role in parties):
                    yield target, tuple(rest[role in parties:] for role, rest in rests)

        return any(not any(rests) and (state in self.protocol.finals or not is_whole)
                   for state, rests in distances([(0, histories)], successors))

    def strands(self, now):
        """Whether a message is next in its channel, and its receiver can never get to take it."""
        states = dict(zip(self.agents, now.states))
        for i, (sender, role, name) in enumerate(now.mail):
            moves = self.agents[role].moves
            later = distances([states[role]], lambda state: [
                target for other, target in moves[state].items()
                if not self.is_fifo or self.routes[other].sender != sender])
            is_next = not self.is_fifo or i == 0 or now.mail[i - 1][:2] != (sender, role)
            if is_next and not any(name in moves[state] for state in later):
                return True
        return False

    def fault(self, now):
        if now.past is None or not self.is_strict and not self.fits(now.past, False):
            return "astray"
        if self.has_agents and self.strands(now):
            return "stuck"
        content = {role for (role, agent), state in zip(self.agents.items(), now.states)
                   if state in agent.finals}
        if any(verb == "receives" or role not in content
               for role, verb, _ in map(str.split, self.steps(now))):
            return None
        is_done = not now.mail and len(content) == len(self.agents) and (
            now.past in self.protocol.finals if self.is_strict else self.fits(now.past, True))
        return None if is_done else "stuck"

    def search(self, bound, history, budget):
        """("fault", a shortest run's length), or else "proof", "bounded" or "gave up", and None."""
        queue, depths, outcome = [self.start], {self.start: 0}, "proof"
        if self.fault(self.start):
            return "fault", 0
        for now in itertools.islice(queue, budget):
            for target in self.steps(now).values():
                channels = [each[:2] for each in target.mail]
                if target.past is not None and (
                        any(channels.count(each) > bound for each in channels)
                        or not self.is_strict and max(map(len, target.past)) > history):
                    outcome = "bounded"
                elif target not in depths:
                    depths[target] = depths[now] + 1
                    queue.append(target)
                    if self.fault(target):
                        return "fault", depths[target]
        return "gave up" if len(queue) > budget else outcome, None
