"""BSPL and Splee, as naively as they can be written, to judge gtc against.

Protocols are made as data and then printed, so nothing here has to read a spec.
"""
import itertools
from collections import defaultdict, namedtuple
from dataclasses import dataclass, field

from verify_reference import Automaton, distances

# The roles of every Splee protocol here, with their qualifiers.
SPLEE_ROLES = {"S": "role", "A": "role", "B": "role set", "I": "subrole B", "W": "subrole B",
               "V": "subrole B"}
SUBROLES = ("I", "W", "V")
MEMBERS = ("B1", "B2")


@dataclass
class Message:
    """`payload` maps parameters to adornments, and `address` is that of a Splee receiver."""
    name: str
    sender: str
    receivers: tuple
    payload: dict
    address: str = None
    query: str = None

    def adorned(self, *adornments):
        every = {**self.payload, self.receivers[0]: self.address}
        return {name for name, each in every.items() if each in adornments}

    def fields(self):
        return {name for name, each in self.payload.items() if each != "nil"}

    def carried(self):
        return self.adorned("in", "out") | ({self.sender} if self.address else set())

    def schema(self):
        return f"{self.name}[{', '.join(f'{how} {name}' for name, how in self.payload.items())}]"

    def __str__(self):
        receivers = (f"{self.address} " if self.address else "") + ", ".join(self.receivers)
        query = f" :: {self.query};" if self.query else ""
        return f"{self.sender} -> {receivers}: {self.schema()}{query}"


@dataclass
class Protocol:
    """`scope` gives each parameter the keys under which it is generated, a key among its own."""
    name: str
    splee: bool
    roles: tuple
    scope: dict
    public: dict = field(default_factory=dict)
    messages: list = field(default_factory=list)

    def publics(self, adornment):
        return {name for name, each in self.public.items() if each == adornment}

    def keys(self):
        return {name for name, keys in self.scope.items() if name in keys}

    def declaration(self, name):
        return " ".join(filter(None, (self.public.get(name), name, name in self.keys() and "key",
                                      self.splee and SPLEE_ROLES.get(name))))

    def __str__(self):
        public = ", ".join(map(self.declaration, self.public))
        private = ", ".join(self.declaration(it) for it in self.scope if it not in self.public)
        head = "public" if self.splee else f"roles {', '.join(self.roles)} parameters"
        lines = [f"{head} {public}", f"private {private}" if private else "", *self.messages]
        return f"{self.name} {{\n" + "".join(f"  {each}\n" for each in lines) + "}\n"


FIRST_MESSAGE_LINE = 4


class Generator:
    """Keeps track of what each role has heard of, so that most messages can be sent."""

    def __init__(self, chooser, splee):
        self.chooser, self.splee = chooser, splee
        self.outer = ("id", "id2") if self.chance(.15) else ("id",)
        self.inner = chooser.choice(("I", "I", None) if splee else ("k", None, None))
        self.roles = (("S", "A", "B", "B", *["I", "I"][:2 * bool(self.inner)],
                       *["W", "V"][:chooser.choice((0, 1, 1, 2))]) if splee
                      else ("A", "B", "C")[:chooser.choice((2, 3, 3))])
        self.scope = dict.fromkeys((*self.outer, "w", "x", "y", "z"), self.outer)
        if splee:
            self.scope.update(dict.fromkeys(self.roles, self.outer))
        if self.inner:
            self.scope.update(dict.fromkeys((self.inner, "p", "q"), (*self.outer, self.inner)))
        self.given = [*self.outer * self.chance(.1), *"g" * self.chance(.2)] * (not splee)
        self.scope.update(dict.fromkeys(self.given, self.outer))
        self.heard = defaultdict(lambda: set(self.given))
        self.bound = set()

    def chance(self, odds):
        return self.chooser.random() < odds

    def prefer(self, choices, test, odds=.92):
        good = list(filter(test, choices))
        return self.chooser.choice(good if good and self.chance(odds) else list(choices))

    def heard_by(self, role):
        return self.heard["B" if role in SUBROLES else role]

    def route(self, starts):
        if not self.splee:
            sender = self.prefer(self.roles, lambda role: starts or "id" in self.heard[role])
            receivers = {self.prefer(self.roles, sender.__ne__, .8)
                         for _ in range(1 + self.chance(.35))}
            return sender, tuple(sorted(receivers))
        senders = "SA" if starts else [each for each in self.roles if each != "B"]
        sender = self.prefer(senders, lambda role: "id" in self.heard_by(role), .97)
        others = [each for each in self.roles if each != sender and {each, sender} != {"I", "W"}
                  and {each, sender} != {"I", "V"} and not (starts and each in SUBROLES)]
        heard = self.heard_by(sender)
        return sender, (self.prefer(others, lambda role: role in heard or (
            sender != "I" and (role not in SUBROLES or "B" in heard))),)

    def message(self, name, first):
        starts = "id" not in self.given and (first or self.chance(.1))
        sender, receivers = self.route(starts)
        heard, ends = self.heard_by(sender), {sender, *receivers}
        nested = "I" in ends or bool(self.inner and not (starts or first or ends & {"W", "V"})
                                     and self.chance(.1 if self.splee else .5))
        key = (*self.outer, self.inner) if nested else self.outer
        payload = dict.fromkeys(self.outer, "out" if starts else "in")
        if nested and self.inner not in ends:
            payload[self.inner] = "in" if self.inner in heard and self.chance(.85) else "out"
        free = [each for each, keys in self.scope.items()
                if set(keys) <= set(key) and each not in key and each not in ends]
        for each in free:
            if each in heard and not starts and self.chance(.3) or each == "g" and self.chance(.3):
                payload[each] = "in"
        own = [each for each in free if self.scope[each] == key and each not in (*payload, "g")]
        for _ in range(self.chooser.choice((0, 1, 1, 1, 1, 2)) if own else 0):
            payload[self.prefer(own, lambda each: each not in self.bound and (
                each not in self.roles or each in SUBROLES), .6)] = "out"
        if free and not starts and self.chance(.35):
            payload.setdefault(self.prefer(free, lambda each: each not in heard, .8),
                               "nil" if self.chance(.85) else "in")
        if "B" not in ends and payload.get("B", "nil") == "nil" and any(
                payload.get(each) == "out" for each in SUBROLES):
            payload["B"] = "in" if "B" in heard or nested else "out"
        message = Message(name, sender, receivers, payload)
        if self.splee:
            known = not starts and (receivers[0] in heard) != self.chance(.05)
            message.address = "in" if known or self.scope[receivers[0]] != key else "out"
        self.bound |= message.adorned("out")
        for role in ends:
            self.heard_by(role).update(message.carried())
        return message

    def protocol(self, name, size):
        messages = []
        for number in range(size):
            message = self.message(f"m{number}", not messages)
            if messages and self.chance(.15):
                message.name = self.chooser.choice(messages).name
            if not any(self.look_alike(message, each) for each in messages):
                messages.append(message)
        used = {*self.outer, *self.given}.union(*(
            each.carried() | each.adorned("nil") for each in messages))
        used |= {"B"} if used & set(SUBROLES) else set()
        public = {each: "in" if each in self.given else "out" for each in self.scope
                  if each in (*self.outer, *self.given) or each in self.bound
                  and not (each == self.inner and "g" in self.given) and self.chance(.55)}
        scope = {each: keys for each, keys in self.scope.items() if each in used}
        return Protocol(name, self.splee, self.roles, scope, public, messages)

    def look_alike(self, a, b):
        return (a.name, a.fields()) == (b.name, b.fields()) and (
            self.splee or (a.sender, a.receivers) == (b.sender, b.receivers))


def random_protocol(chooser, splee=False, name="P", extra=0):
    size = chooser.randint(3, 5 if splee else 6) + extra
    return Generator(chooser, splee).protocol(name, size)


# A message between agents. Its parameters are pairs of a name and the member whose copy it is.
Step = namedtuple("Step", "number message sender receivers needs bars binds carries role")
State = namedtuple("State", "sent pending bound twice")
START = State(*[frozenset()] * 4)


class Enactments:
    """Every order of sends and receptions, for one way to give members to singleton subroles."""

    def __init__(self, protocol, way=()):
        self.protocol, self.way = protocol, dict(way)
        self.steps = [self.step(number, message, member)
                      for number, message in enumerate(protocol.messages)
                      for member in (MEMBERS if "I" in message.carried() else [None])]
        self.given, self.goal, self.keys = (
            frozenset().union(*(self.copies(names, member) for member in MEMBERS))
            for names in (protocol.publics("in"), protocol.publics("out"), protocol.keys()))
        self.edges = {}
        self.distance = distances([START], self.expand)

    def copies(self, names, member):
        return frozenset((name, member if "I" in self.protocol.scope[name] else None)
                         for name in names)

    def step(self, number, message, member):
        def agents(role):
            if self.protocol.splee and role == "B":
                return MEMBERS
            return ({**self.way, "I": member}.get(role, role),)

        needs = message.adorned("in")
        if message.address == "out" and message.receivers[0] in SUBROLES:
            needs |= {"B"} - message.adorned("out")
        receivers = sum(map(agents, message.receivers), ())
        return Step(number, message, *agents(message.sender), receivers,
                    *(self.copies(names, member) for names in (
                        needs, message.adorned("out", "nil"), message.adorned("out"),
                        message.carried(), [message.sender] if message.address else [])))

    def knowledge(self, state, agent):
        return self.given.union(*(
            step.carries for i, step in enumerate(self.steps) if i in state.sent
            and agent in (step.sender, *step.receivers) and (i, agent) not in state.pending))

    def moves(self, state):
        """Each is a step, its receiver or None for its emission, and the next state."""
        for i, agent in state.pending:
            yield self.steps[i], agent, state._replace(pending=state.pending - {(i, agent)})
        for i, step in enumerate(self.steps):
            if i in state.sent:
                continue
            known = self.knowledge(state, step.sender)
            if not step.needs <= known or step.bars & known:
                continue
            if step.message.sender in SUBROLES and not step.role <= known and (
                    ("B", None) not in known | step.binds):
                continue
            binds = step.binds | (step.role - known)
            again = binds & state.bound
            # A key subrole's copy has one possible value, so to bind it again starts nothing.
            if any(name != "I" for name, _ in again & self.keys):
                continue
            pending = {(i, agent) for agent in step.receivers if agent != step.sender}
            yield step, None, State(state.sent | {i}, state.pending | pending, state.bound | binds,
                                    state.twice | (again - self.keys))

    def expand(self, state):
        self.edges[state] = list(self.moves(state))
        return [target for _, _, target in self.edges[state]]

    def shows(self, code, state):
        if code == "unsafe":
            return bool(state.twice)
        return not self.edges[state] and not self.goal <= state.bound

    def lengths(self, code):
        """Those of the enactments that show a fault."""
        return {length for state, length in self.distance.items() if self.shows(code, state)}

    def sendable(self):
        return {step.number for edges in self.edges.values() for step, _, _ in edges}

    def replay(self, lines):
        """The states to which an enactment can lead, as `check` words it."""
        def line(step, receiver):
            if receiver:
                return f"{receiver} receives {step.message.name} from {step.sender}"
            return f"{step.sender} sends {step.message.schema()} to {', '.join(step.receivers)}"

        states = {START}
        for each in lines:
            states = {target for state in states for step, receiver, target in self.edges[state]
                      if line(step, receiver) == each}
        return states

    def automaton(self, role=None):
        """Its letters are a label, a sender and receivers."""
        def letter(step, receiver):
            seen = (receiver or step.sender) == role if role else not receiver
            return (step.message.name, step.sender, step.receivers) if seen else None

        return Automaton.of_subsets(
            START, lambda state: [(letter(*move), target) for *move, target in self.edges[state]],
            lambda state: self.goal <= state.bound and all(
                agent != role for _, agent in state.pending))


def all_ways(protocol):
    singles = [each for each in ("W", "V") if each in protocol.scope]
    return [Enactments(protocol, zip(singles, members))
            for members in itertools.product(MEMBERS, repeat=len(singles))]


def agents_of(value):
    return frozenset(value if isinstance(value, list) else [value])


class Monitor:
    """Keeps all that each agent might know, as sets of facts: a parameter and its key's values.

    `query(rows, values)` stands for the query of the message that has one, over the table `bid`.
    """

    def __init__(self, protocol, instant=False, query=None):
        self.protocol, self.instant, self.query = protocol, instant, query
        self.accepted, self.bindings, self.begun = [], {}, set()
        self.inbox = defaultdict(list)
        self.worlds = defaultdict(lambda: {frozenset()})

    def candidates(self, record):
        """The messages that fit a record and take the most of its values."""
        route = record["from"], agents_of(record["to"])
        fits = [each for each in self.protocol.messages
                if each.name == record["label"] and each.fields() <= set(record) and (
                    self.protocol.splee or (each.sender, set(each.receivers)) == route)]
        return [each for each in fits
                if len(each.fields()) == max(len(other.fields()) for other in fits)]

    def values(self, message, record):
        values = {name: record[name] for name in message.fields()}
        if self.protocol.splee:
            values.update({message.sender: record["from"], message.receivers[0]: record["to"]})
        return {name: agents_of(value) if name == "B" else str(*agents_of(value))
                for name, value in values.items()}

    def facts(self, names, values):
        return frozenset((name, tuple(values[key] for key in self.protocol.scope[name]))
                         for name in names)

    def justifies(self, known, message, values):
        def knows(name):
            return name in self.protocol.publics("in") or self.facts([name], values) <= known

        binds_subrole = (message.sender in SUBROLES and not knows(message.sender)
                         or message.receivers[0] in SUBROLES and message.address == "out")
        if binds_subrole and not knows("B") and "B" not in message.adorned("out"):
            return False
        return all(map(knows, message.adorned("in"))) and not any(
            map(knows, message.adorned("out", "nil")))

    def outsiders(self, values):
        members = values.get("B") or self.bindings.get(("B", self.enactment(values)), ())
        return [values[name] for name in SUBROLES if name in values and values[name] not in members]

    def enactment(self, values):
        return tuple(values[key] for key in self.protocol.scope["id"])

    def rows(self, known):
        return [values for message, values in self.accepted
                if message.name == "bid" and self.facts(values, values) <= known]

    def judge(self, record, commit=True):
        """The verdict: refused, resent, doubtful or accepted."""
        if not self.candidates(record):
            return "refused"
        [message] = self.candidates(record)
        values = self.values(message, record)
        enactment = self.enactment(values)
        if commit:
            self.begun.add(enactment)
        if (message, values) in self.accepted:
            return "resent"
        bindings = {fact: values[fact[0]] for fact in self.facts(values, values)}
        if any(self.bindings.get(fact, value) != value for fact, value in bindings.items()):
            return "refused"
        worlds = {known for known in self.worlds[record["from"], enactment]
                  if self.justifies(known, message, values)}
        if not worlds or self.outsiders(values) not in ([], ["No bid"] * bool(message.query)):
            return "refused"
        verdict = "accepted"
        if message.query and not self.query(self.rows(frozenset().union(*worlds)), values):
            if not any(self.query(self.rows(known), values) for known in worlds):
                return "refused"
            verdict = "doubtful"
        if commit:
            self.accepted.append((message, values))
            self.bindings.update(bindings)
            self.worlds[record["from"], enactment] = {known.union(bindings) for known in worlds}
            for agent in agents_of(record["to"]):
                self.inbox[agent, enactment].append(frozenset(bindings))
            for agent in agents_of(record["to"]) | {record["from"]}:
                self.deliver((agent, enactment))
        return verdict

    def deliver(self, place):
        for facts in self.inbox[place]:
            after = {known | facts for known in self.worlds[place]}
            self.worlds[place] = after if self.instant else after | self.worlds[place]

    def missing(self):
        """For each enactment that has begun, the public parameters that it or a part lacks."""
        found = {enactment: set() for enactment in self.begun}
        for enactment, name in itertools.product(found, self.protocol.publics("out")):
            inner = self.protocol.scope[name][-1]
            bound, parts = ({key for each, key in self.bindings
                             if each == wanted and key[:len(enactment)] == enactment}
                            for wanted in (name, inner))
            if not bound or inner in self.protocol.public and parts - bound:
                found[enactment].add(name)
        return {"/".join(enactment): names for enactment, names in found.items()}


def random_record(chooser, monitor):
    """One that mostly agrees with what is bound."""
    protocol, message = monitor.protocol, chooser.choice(monitor.protocol.messages)
    bidders = ["b1", "b2", "b3"]

    def make_up(name):
        if name == "B":
            return chooser.sample(bidders, chooser.choice((2, 3, 3)))
        if name in SPLEE_ROLES:
            usual = bidders if name in SUBROLES else [name.lower()]
            return chooser.choice(usual * 12 + ["s", "a", "b1"])
        return chooser.choice((1, 2, "2") if name in protocol.keys() else (1, 2, 3))

    values = {name: make_up(name) for name in sorted(message.carried())}
    texts = {name: str(value) for name, value in values.items()}
    for fact in sorted(monitor.facts(values, texts)):
        if fact in monitor.bindings and fact[0] not in protocol.keys() and chooser.random() < .93:
            value = monitor.bindings[fact]
            values[fact[0]] = (chooser.sample(sorted(value), len(value)) if fact[0] == "B" else
                               int(value) if value.isdigit() else value)
    if protocol.splee:
        sender, to = values.pop(message.sender), values.pop(message.receivers[0])
    else:
        sender = message.sender if chooser.random() < .97 else chooser.choice(protocol.roles)
        to = list(message.receivers) if message.receivers[1:] else message.receivers[0]
    if chooser.random() < .03 and not any(
            each.name == message.name for each in protocol.messages if each is not message):
        del values[chooser.choice(sorted(values))]
    return {"label": message.name, "from": sender, "to": to, **values}


def random_log(chooser, monitor, length, make=random_record):
    """Pairs of a record and its verdict, which leave the monitor as at the end of the log."""
    log = []
    for _ in range(length):
        for _ in range(chooser.choice((1, 12, 12))):
            record = make(chooser, monitor)
            if monitor.judge(record, commit=False) in ("accepted", "doubtful"):
                break
        log.append((record, monitor.judge(record)))
    return log


def highest(rows, values):
    best = max((int(row["bamt"]) for row in rows), default=None)
    winners = [(row["I"], row["bamt"]) for row in rows if int(row["bamt"]) == best]
    return (values["W"], values["wamt"]) in (winners or [("No bid", "No bid")])


QUERIES = {
    "max": ("select this.wamt = ifnull(max(bamt), 'No bid'), this.W = ifnull(I, 'No bid') "
            "from bid where id = this.id group by id", highest),
    "count": ("select this.wamt = count(*) from bid where id = this.id",
              lambda rows, values: values["wamt"] == str(len(rows))),
    "sum": ("select this.wamt = ifnull(sum(bamt), 0) from bid where id = this.id",
            lambda rows, values: values["wamt"] == str(sum(int(row["bamt"]) for row in rows)))}


def auction(kind):
    """Its `ack` shows that a bid has arrived."""
    result = dict.fromkeys(["wamt", "W"][:1 + (kind == "max")], "out")
    scope = {**dict.fromkeys(("id", "A", "B", *result), ("id",)),
             **dict.fromkeys(("I", "bamt"), ("id", "I"))}
    return Protocol("Auction", True, ("A", "B", "I"), scope, {"id": "out", **result}, [
        Message("call", "A", ("B",), {"id": "out"}, "out"),
        Message("bid", "I", ("A",), {"id": "in", "bamt": "out"}, "in"),
        Message("ack", "A", ("I",), {"id": "in", "bamt": "in"}, "in"),
        Message("wins", "A", ("B",), {"id": "in", **result}, "in", QUERIES[kind][0])])


def auction_record(chooser, monitor):
    bidders = ["b1", "b2", "b3", "b4"]
    bidder, amount = chooser.choice(bidders), chooser.choice((2, 3, 3, 10))
    result = chooser.choice([(bidder, amount)] * 8 + [("No bid", "No bid"), ("No bid", amount)])
    if "W" not in monitor.protocol.scope:
        result = None, chooser.choice((0, 1, 2, 3, 4, 5, 6, 12, 13, 15))
    label, sender, to, values = chooser.choice([
        ("call", "a", bidders, {}), ("ack", "a", bidder, {"bamt": amount}),
        *[("bid", bidder, "a", {"bamt": amount})] * 3,
        *[("wins", "a", bidders, {"W": result[0], "wamt": result[1]})] * 2])
    return {"label": label, "from": sender, "to": to, "id": chooser.randint(1, 3),
            **{name: value for name, value in values.items() if value is not None}}
