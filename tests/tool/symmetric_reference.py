"""Random symmetric nets, and a naive token game on them that tries every binding.

A term is its XML together with a function from a binding to its value. A colour is a name, a
number, a truth value, a pair, or the dot `()`. A multiset is a Counter.
"""
import itertools
import json
import operator
from collections import Counter
from typing import Any, Callable, NamedTuple

SORTS: dict[str, list[Any]] = {
    "Hue": ["red", "green", "blue"], "Side": ["left", "right"], "Small": [-1, 0, 1, 2],
    "Flag": [False, True], "Dot": [()], "Tone": ["warm", "cold"]}
SORTS["Pair"] = list(itertools.product(SORTS["Hue"], SORTS["Small"]))
TONES = {"red": "warm", "green": "cold", "blue": "cold"}
VARIABLES = {"h": "Hue", "g": "Hue", "s": "Side", "n": "Small", "m": "Small", "f": "Flag",
             "t": "Tone", "p": "Pair"}
SMALL = '<finiteintrange start="-1" end="2"/>'
ORDERS = {"lessthan": operator.lt, "lessthanorequal": operator.le, "greaterthan": operator.gt,
          "greaterthanorequal": operator.ge}
INTEGER_ORDERS = {"lt": operator.lt, "leq": operator.le, "gt": operator.gt, "geq": operator.ge}


class Term(NamedTuple):
    xml: str
    value: Callable[[dict[str, Any]], Any]


def element(tag, *operands, attributes=""):
    inside = "".join(f"<subterm>{each}</subterm>" for each in operands)
    return f"<{tag} {attributes}>{inside}</{tag}>"


def label(tag, structure):
    return f"<{tag}><structure>{structure}</structure></{tag}>"


def user_sort(name):
    return f'<usersort declaration="{name}"/>'


def named_sort(name, definition):
    return f'<namedsort id="{name}" name="{name}">{definition}</namedsort>'


def enumeration(names, kind="cyclic"):
    constants = "".join(f'<feconstant id="{each}" name="{each}"/>' for each in names)
    return f"<{kind}enumeration>{constants}</{kind}enumeration>"


def declared(name, sort):
    return f'<variabledecl id="{name}" name="{name}">{sort}</variabledecl>'


def variable(name):
    return f'<variable refvariable="{name}"/>'


def call(name, *arguments):
    return element("useroperator", *arguments, attributes=f'declaration="{name}"')


def named_operator(name, parameters, definition):
    return (f'<namedoperator id="{name}" name="{name}"><parameter>{parameters}</parameter>'
            f"<def>{definition}</def></namedoperator>")


def number(value):
    return f'<numberconstant value="{value}"><integer/></numberconstant>'


def place(name, sort, marking=""):
    tokens = label("hlinitialMarking", marking) if marking else ""
    return f'<place id="{name}">{label("type", sort)}{tokens}</place>'


def arc(source, target, term):
    return f'<arc source="{source}" target="{target}">{label("hlinscription", term)}</arc>'


def symmetric_net(declarations, *parts):
    """The declarations are on line 2, and each part has a line of its own after that."""
    return "\n".join(
        ['<pnml><net id="n" type="http://www.pnml.org/version-2009/grammar/symmetricnet">',
         label("declaration", f"<declarations>{declarations}</declarations>"), *parts,
         "</net></pnml>\n"])


DECLARATIONS = "".join([
    *(declared(name, user_sort(sort)) for name, sort in VARIABLES.items()),
    named_sort("Pair", f"<productsort>{user_sort('Hue')}{SMALL}</productsort>"),
    named_sort("Hue", enumeration(SORTS["Hue"])),
    named_sort("Side", enumeration(SORTS["Side"], "finite")),
    named_sort("Small", SMALL), named_sort("Flag", "<bool/>"), named_sort("Dot", "<dot/>"),
    f'<partition id="Tone" name="Tone">{user_sort("Hue")}',
    *(f'<partitionelement id="{tone}" name="{tone}">' +
      "".join(call(hue) for hue in TONES if TONES[hue] == tone) + "</partitionelement>"
      for tone in SORTS["Tone"]), "</partition>",
    # This parameter hides a variable of the net.
    named_operator("others", declared("h", user_sort("Hue")),
                   element("subtract", f"<all>{user_sort('Hue')}</all>", variable("h"))),
    named_operator("apart", declared("a", SMALL) + declared("b", "<integer/>"),
                   element("lt", element("addition", variable("a"), number(1)), variable("b")))])


def apply(tag, function, *operands, attributes=""):
    return Term(element(tag, *(each.xml for each in operands), attributes=attributes),
                lambda binding: function(*(each.value(binding) for each in operands)))


def fixed(xml, value):
    return Term(xml, lambda binding: value)


def scaled(count, bag):
    return +Counter({colour: count * times for colour, times in bag.items()})


class Terms:
    """Makes random terms over some of the variables, and notes which of them it has used."""

    def __init__(self, chooser, names):
        self.chooser, self.names, self.used = chooser, names, set()

    def constant(self, sort):
        value = self.chooser.choice(SORTS[sort])
        if sort == "Pair":
            return apply("tuple", lambda *parts: parts, self.colour("Hue", 0),
                         self.colour("Small", 0))
        return fixed({
            "Small": f'<finiteintrangeconstant value="{value}">{SMALL}</finiteintrangeconstant>',
            "Flag": f'<booleanconstant value="{str(value).lower()}"/>',
            "Dot": "<dotconstant/>"}.get(sort, call(value)), value)

    def colour(self, sort, depth):
        values = SORTS[sort]
        if depth > 0 and self.chooser.random() < 0.4:
            if sort == "Flag":
                return self.condition(depth - 1)
            if sort == "Tone":
                return apply("partitionelementof", TONES.get, self.colour("Hue", depth - 1),
                             attributes='refpartition="Tone"')
            if sort in ("Hue", "Small"):
                tag, step = self.chooser.choice([("successor", 1), ("predecessor", -1)])
                return apply(tag, lambda own: values[(values.index(own) + step) % len(values)],
                             self.colour(sort, depth - 1))
        names = [each for each in self.names if VARIABLES[each] == sort]
        if not names or self.chooser.random() < 0.2:
            return self.constant(sort)
        name = self.chooser.choice(names)
        self.used.add(name)
        return Term(variable(name), lambda binding: binding[name])

    def integer(self, depth):
        kind = self.chooser.randrange(7 if depth > 0 else 3)
        value = self.chooser.choice([-2, -1, 1, 2, 3])
        sort = self.chooser.choice(list(SORTS))
        if kind == 0:
            return fixed(number(value), value)
        if kind < 3:
            return self.colour("Small", depth)
        if kind == 3:
            return apply("cardinality", Counter.total, self.bag(sort, depth - 1))
        if kind == 4:
            return apply("cardinalityof", operator.getitem, self.bag(sort, depth - 1),
                         self.colour(sort, 0))
        tag, function = self.chooser.choice([
            ("addition", operator.add), ("subtraction", operator.sub), ("mult", operator.mul),
            ("div", operator.floordiv), ("mod", operator.mod)])
        return apply(tag, function, self.integer(depth - 1),
                     fixed(number(value), value) if tag in ("div", "mod") else self.integer(0))

    def condition(self, depth):
        choose = self.chooser.choice
        kind = self.chooser.randrange(12 if depth > 0 else 8)
        sort = VARIABLES[choose(self.names or ["h"])]
        equality = choose([("equality", operator.eq), ("inequality", operator.ne)])
        if kind < 2 or (kind == 2 and sort in ("Pair", "Flag")):
            return apply(*equality, self.colour(sort, depth), self.colour(sort, depth))
        if kind == 2:
            orders = {"ltp": operator.lt, "gtp": operator.gt} if sort == "Tone" else ORDERS
            tag, order = choose(list(orders.items()))
            return apply(tag, lambda *sides: order(*map(SORTS[sort].index, sides)),
                         self.colour(sort, depth), self.colour(sort, depth))
        if kind < 5:
            return apply(*choose([equality, choose(list(INTEGER_ORDERS.items()))]),
                         self.integer(depth), self.integer(depth))
        if kind == 5:
            return apply(*choose([equality, ("contains", operator.ge)]), self.bag(sort, depth),
                         self.bag(sort, 0))
        if kind == 6:
            return apply("useroperator", lambda a, b: a + 1 < b, self.colour("Small", depth),
                         self.integer(depth), attributes='declaration="apart"')
        if kind == 7:
            return self.colour("Flag", 0)
        tag, function, count = choose([
            ("not", operator.not_, 1), ("imply", operator.le, 2),
            ("and", lambda *parts: all(parts), 2), ("or", lambda *parts: any(parts), 3)])
        return apply(tag, function, *(self.condition(depth - 1) for _ in range(count)))

    def token(self, sort, count=1):
        return apply("numberof", lambda times, colour: scaled(times, Counter([colour])),
                     fixed(number(count), count), self.colour(sort, 1))

    def bag(self, sort, depth):
        kind = self.chooser.randrange(9 if depth > 0 else 4)
        count = self.chooser.randrange(3)
        if kind == 3:
            tag, values = self.chooser.choice([("all", SORTS[sort])] * 3 + [("empty", [])])
            return fixed(f"<{tag}>{user_sort(sort)}</{tag}>", Counter(values))
        if kind == 4:
            return apply("add", operator.add, self.bag(sort, depth - 1), self.bag(sort, depth - 1))
        if kind == 5:
            return apply("subtract", operator.sub, self.bag(sort, depth - 1), self.bag(sort, 0))
        if kind == 6:
            return apply("scalarproduct", scaled, fixed(number(count), count),
                         self.bag(sort, depth - 1))
        if kind == 7 and sort == "Hue":
            return apply("useroperator", lambda own: Counter(set(SORTS[sort]) - {own}),
                         self.colour(sort, 1), attributes='declaration="others"')
        if kind == 8 and sort == "Hue":
            return apply("add", lambda tone, rest: rest + Counter(
                hue for hue in TONES if TONES[hue] == tone), self.colour("Tone", 1),
                self.bag(sort, 0))
        if kind > 6 and sort == "Pair":
            return apply("tuple", lambda hues, smalls: Counter(itertools.product(
                hues.elements(), smalls.elements())), self.bag("Hue", 0), self.bag("Small", 0))
        return self.token(sort, 2 if kind == 2 and count == 0 else 1)


def fields_of(binding):
    """The event's fields, in the order of the declarations."""
    fields = {}
    for name in VARIABLES:
        if name in binding:
            value = binding[name]
            fields.update({"p_1": value[0], "p_2": value[1]} if name == "p" else {name: value})
    return fields


class Step(NamedTuple):
    """A transition with a binding that meets its guard. A silent one has no label."""
    label: Any
    fields: dict[str, Any]
    takes: Counter[Any]
    gives: Counter[Any]

    def name(self):
        fields = ", ".join(f"{name} = {json.dumps(value)}" for name, value in self.fields.items())
        return f"{self.label}({fields})" if fields else self.label


class ColouredNet:
    """A marking is a frozenset of ((place, colour), count)."""

    def __init__(self, chooser):
        names = chooser.sample(list(VARIABLES), 3)
        sorts = chooser.choices([VARIABLES[each] for each in names] * 2 + ["Dot", "Pair"], k=3)
        ground = Terms(chooser, [])
        markings = [apply("add", operator.add, ground.bag(sort, 1), ground.token(sort))
                    for sort in sorts]
        self.parts = [place(f"p{i}", user_sort(sort), marking.xml)
                      for i, (sort, marking) in enumerate(zip(sorts, markings))]
        self.initial = frozenset(self.tokens(enumerate(markings), {}).items())
        self.steps: list[Step] = []
        for i in range(chooser.randint(2, 4)):
            self.add_transition(f"t{i}", Terms(chooser, names), sorts)

    @staticmethod
    def tokens(arcs, binding):
        return Counter((at, colour) for at, term in arcs
                       for colour in term.value(binding).elements())

    def add_transition(self, own, terms, sorts):
        chooser = terms.chooser
        name = chooser.choice(["a", "a", "b", "b", "c", None])

        def arcs(count):
            return [(at, terms.token(sorts[at]) if chooser.random() < 0.7
                     else terms.bag(sorts[at], 2)) for at in chooser.choices(range(3), k=count)]
        takes, gives = arcs(chooser.randint(1, 2)), arcs(chooser.randint(0, 1))
        if len(takes) == 2 and chooser.random() < 0.5:
            gives.append(takes[0])
        guard = terms.condition(2) if chooser.random() < 0.7 else None
        attribute = f'name="{name}"' if name else 'invisible="true"'
        self.parts += [f'<transition id="{own}" {attribute}>'
                       f'{label("condition", guard.xml) if guard else ""}</transition>',
                       *(arc(f"p{at}", own, term.xml) for at, term in takes),
                       *(arc(own, f"p{at}", term.xml) for at, term in gives)]
        used = sorted(terms.used)
        for values in itertools.product(*(SORTS[VARIABLES[each]] for each in used)):
            binding = dict(zip(used, values))
            if guard is None or guard.value(binding):
                self.steps.append(Step(name, fields_of(binding), self.tokens(takes, binding),
                                       self.tokens(gives, binding)))

    def __str__(self):
        return symmetric_net(DECLARATIONS, *self.parts)

    def reachability_graph(self, most):
        """For each marking, its steps and their targets. None if there are too many markings."""
        graph, pending = {}, [self.initial]
        while pending:
            marking = pending.pop()
            if marking in graph:
                continue
            tokens = Counter(dict(marking))
            graph[marking] = [(step, frozenset((tokens - step.takes + step.gives).items()))
                              for step in self.steps
                              if all(tokens[each] >= count for each, count in step.takes.items())]
            pending += [target for _, target in graph[marking]]
            if len(graph) > most:
                return None
        return graph


def silent_closure(graph, markings):
    found, pending = set(markings), list(markings)
    while pending:
        for step, target in graph[pending.pop()]:
            if step.label is None and target not in found:
                found.add(target)
                pending.append(target)
    return frozenset(found)


def after(graph, markings, is_taken):
    """The markings that one visible step which `is_taken` accepts can lead to."""
    return silent_closure(graph, [target for each in markings for step, target in graph[each]
                                  if step.label is not None and is_taken(step)])
