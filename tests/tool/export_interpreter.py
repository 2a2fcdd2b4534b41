"""A monitor that knows only the exported automaton, as docs/reference/exported-automaton.md
describes it. An event is a record of a log, and times are nanoseconds."""
import math
import operator

ZEROS = {"bool": False, "int": 0, "float": 0.0, "string": ""}
LAST_DUE = 2 ** 63 - 10


def truncated(a, b):
    return a / b if isinstance(a, float) else abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


OPERATORS = {
    "add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": truncated,
    "remainder": lambda a, b: a - truncated(a, b) * b, "mask": operator.and_, "to_float": float,
    "is_whole": lambda a: a == int(a), "equal": operator.eq, "unequal": operator.ne,
    "less": operator.lt, "at_least": operator.ge, "greater": operator.gt, "at_most": operator.le,
    "not": operator.not_, "starts_with": str.startswith, "size": len, "same": operator.eq}


def has_type(value, name):
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return isinstance(value, {"bool": bool, "string": str}.get(name, ()))
    return name == "float" or name == "int" and value == int(value)


def typed(value, name):
    return type(ZEROS[name])(value) if has_type(value, name) else ZEROS[name]


def in_order(row):
    return [each.encode() if isinstance(each, str) else each for each in row]


def field_of(event, name):
    if name in event or not name.startswith("/"):
        return event.get(name)
    for key in name.split("/")[1:]:
        event = event.get(key) if isinstance(event, dict) else None
    return event


def receivers_of(event):
    to = event.get("to") or []
    return sorted({to} if isinstance(to, str) else set(to) - {""}, key=str.encode)


def matches(case, value):
    if "value" in case:
        return value == case["value"] and isinstance(value, bool) == isinstance(case["value"], bool)
    if "prefix" in case:
        return isinstance(value, str) and value.startswith(case["prefix"])
    if "type" in case:
        return has_type(value, case["type"])
    return isinstance(value, list) and all(has_type(each, case["items"]) for each in value)


class Monitor:
    def __init__(self, export, inputs=None, start=0):
        self.graph = export.get("lowered", export)
        self.plan = self.graph["monitor"]
        self.state, self.now, self.start = self.graph["initial"], start, start
        self.event, self.symbol, self.clock, self.fired_keys = {}, 0, {}, {}
        self.rows = [[] for _ in self.plan["collections"]]
        self.dues = [None] * len(self.plan["timers"])
        self.values = [typed((inputs or {}).get(each["name"]), each["type"])
                       for each in self.plan["variables"]]
        for number, each in enumerate(self.plan["variables"]):
            if each["initial"]:
                self.values[number] = self.value(each["initial"])

    def classify(self, event):
        classifier, receivers = self.plan["classifier"], iter(receivers_of(event))
        node = classifier["root"]
        while node and "test" in node:
            test = classifier["tests"][node["test"]]
            if test["part"] == "field":
                value = field_of(event, test["field"])
            elif test["part"] == "receiver":
                value = next(receivers, None)
            else:
                value = event.get({"sender": "from"}.get(test["part"], test["part"])) or None
            node = next((case["next"] for case in test["cases"] if matches(case, value)),
                        test["otherwise"])
        return node and node["symbol"]

    def part(self, part):
        field, receivers = field_of(self.event, part["name"]), receivers_of(self.event)
        return {"field": field, "items": field, "sender": self.event.get("from"),
                "receiver": receivers[0] if len(receivers) == 1 else "", "receivers": receivers,
                "has_field": field is not None, "has_integer": has_type(field, "int"),
                "symbol": self.symbol}[part["kind"]]

    def collection(self, number):
        shape = self.plan["collections"][number]
        if not shape["part"]:
            return self.rows[number]
        items = self.part(shape["part"])
        rows = [(typed(each, shape["columns"][0]),) for each in items or ()]
        return rows if shape["kind"] == "list" else sorted(set(rows), key=in_order)

    def query(self, node, bound):
        op, (of, *rest) = node["op"], node["operands"]
        shape, rows = self.plan["collections"][of["number"]], self.collection(of["number"])
        if op in ("exists", "count"):
            met = (self.value(rest[0], bound | {node["binder"]: row}) for row in rows)
            return any(met) if op == "exists" else sum(met)
        if op in ("contains", "entry"):
            key = tuple(self.value(each, bound) for each in rest)
            rows = [row for row in rows if row[:len(key)] == key]
        elif shape["ordered"]:
            rows = sorted(rows, key=lambda row: row[shape["key_columns"]])
        if op == "contains":
            return bool(rows)
        return rows[-(op == "last")][node["column"]] if rows else ZEROS[node["type"]]

    def value(self, node, bound={}):
        op = node["op"]
        operands = (self.value(each, bound) for each in node.get("operands", ()))
        match op:
            case "literal":
                return typed(node["value"], node["type"])
            case "variable":
                return self.values[node["number"]]
            case "part":
                return self.fired_keys.get((*sorted(node["part"].values()), node["type"]),
                                           typed(self.part(node["part"]), node["type"]))
            case "now":
                return self.now / 1e9
            case "ticks" | "duration" | "position":
                return self.clock.get(op, 0)
            case "all" | "any":
                return (all if op == "all" else any)(operands)
            case "choose":
                return self.value(node["operands"][1 if next(operands) else 2], bound)
            case "lookup":
                return dict(enumerate(node["table"])).get(next(operands), 0)
            case "collection":
                return self.collection(node["number"])
            case "element":
                return bound[node["binder"]][node["column"]]
            case "contains" | "entry" | "first" | "last" | "exists" | "count":
                return self.query(node, bound)
        operands = list(operands)
        if node.get("tolerant") and abs(operands[0] - operands[1]) <= self.now / 1e9 * 2 ** -52:
            operands[0] = operands[1]
        result = OPERATORS[op](*operands)
        if not (math.isfinite(result) if node["type"] == "float" else -2 ** 63 <= result < 2 ** 63):
            raise OverflowError
        return result

    def holds(self, action):
        return self.value(self.plan["actions"][action]["condition"])

    def changes(self, updates, bound):
        for each in updates:
            if each["kind"] == "loop":
                for row in self.collection(each["collection"]):
                    if self.value(each["condition"], inner := bound | {each["binder"]: row}):
                        yield from self.changes(each["body"], inner)
            elif self.value(each["condition"], bound):
                yield (each["kind"], each["collection"],
                       tuple(self.value(value, bound) for value in each["values"]))

    def change(self, kind, number, row):
        shape, rows = self.plan["collections"][number], self.rows[number]
        width, is_list = shape["key_columns"], shape["kind"] == "list"
        if kind == "remove" or kind == "add" and not is_list:
            at = next((at for at, each in enumerate(rows) if each[:width] == row[:width]),
                      len(rows))
            del rows[at:at + 1]
        if kind == "add":
            if not shape["sparse_columns"] or any(row[width:width + shape["sparse_columns"]]):
                rows.append(row)
            if not is_list:
                rows.sort(key=in_order)
        elif kind != "remove":
            del rows[{"clear": slice(None), "pop_first": slice(1),
                      "pop_last": slice(-1, None)}[kind]]

    def run(self, number):
        if not self.holds(number):
            return
        action = self.plan["actions"][number]
        assigned = [(each["variable"], self.value(each["value"])) for each in action["assignments"]]
        for each in list(self.changes(action["updates"], {})):
            self.change(*each)
        for variable, value in assigned:
            self.values[variable] = value

    def moves(self, symbol):
        actions = self.plan.get("transition_actions") or [0] * len(self.graph["transitions"])
        return [(action, target) for (state, own, target), action in
                zip(self.graph["transitions"], actions) if (state, own) == (self.state, symbol)]

    def take(self, symbol):
        self.symbol = symbol
        move = next((each for each in self.moves(symbol) if self.holds(each[0])), None)
        if move is None:
            return False
        effects = [each for each in self.plan["timer_effects"]
                   if each["symbol"] == symbol and self.holds(each["condition"])]
        self.run(move[0])
        self.state = move[1]
        for each in effects:
            self.have(each)
        return True

    def have(self, effect):
        number, timer, duration = effect["timer"], self.plan["timers"][effect["timer"]], 0
        if effect["arms"]:
            duration = (max(0, round(self.value(timer["seconds"]) * 1e9)) if timer["seconds"]
                        else timer["nanoseconds"])
        if timer["rows"]:
            self.clock = {"duration": duration, "ticks": self.now - self.start + duration}
            self.run(effect["action"])
        elif not effect["arms"]:
            self.dues[number] = None
        elif timer["symbol"] is not None or self.dues[number] is None:
            self.dues[number] = self.now + duration

    def due(self, number):
        timer = self.plan["timers"][number]
        if timer["symbol"] is not None and not self.moves(timer["symbol"]):
            return None
        if not timer["rows"]:
            return self.dues[number]
        first = self.value(timer["rows"]["first_due"])
        return self.start + first if first <= LAST_DUE else None

    def fire(self, number):
        timer, self.event = self.plan["timers"][number], {}
        if rows := timer["rows"]:
            self.run(rows["expand"])
            self.fired_keys = {(*sorted(each["part"].values()), each["value"]["type"]):
                               self.value(each["value"]) for each in rows["first_keys"]}
        self.dues[number] = None
        if (timer["symbol"] is None or not self.take(timer["symbol"])) and rows:
            self.run(rows["dismiss"])
        self.fired_keys = {}

    def advance(self, until):
        """Returns how many deadlines are missed."""
        missed = 0
        while dues := [(max(due, self.now), number) for number in range(len(self.dues))
                       if (due := self.due(number)) is not None and due < until]:
            self.now, number = min(dues)
            missed += self.plan["timers"][number]["symbol"] is None
            self.fire(number)
        self.now = max(self.now, until)
        return missed

    def step(self, event):
        """Returns "accepted", "unknown" or "refused"."""
        self.event, symbol = event, self.classify(event)
        return "unknown" if symbol is None else "accepted" if self.take(symbol) else "refused"

    def can_end(self):
        actions = self.plan.get("final_actions") or [0] * len(self.graph["finals"])
        return any(state == self.state and self.holds(action)
                   for state, action in zip(self.graph["finals"], actions))
