// Looks for values with which an event meets its condition, so that a reader can just click.
/* exported findValues */
"use strict";

// Note [Suggested values]
//
// The page has no solver. It starts from plain values, and looks at the tests that fail. Each
// proposes changes that might mend it: the root of a comparison and its neighbours, the key of a
// row that is there, or a key that is not. The search goes on from whichever values fail the fewest
// tests. It can miss values, so a blocked event keeps its blanks for the reader to fill in. It
// cannot be wrong, since the values that it finds are judged like any others.

const SEARCH = { tries: 300, rows: 40 };

/** Proposes changes to the values of one event. */
class Proposer {
  /** @type {Values[]} */
  changes = [];

  /** @param {Form} form @param {Values} values @param {Evaluator} evaluator */
  constructor(form, values, evaluator) {
    this.form = form;
    this.values = values;
    this.evaluator = evaluator;
  }

  /** The blank that a leaf reads. @param {Expression} node */
  blankOf(node) {
    const part = node.op === "collection"
      ? this.evaluator.program.collections[node.number].part : node.part;
    if (!part || part.kind === "symbol") return undefined;
    return this.form.blanks.find((blank) => part.kind === "sender" || part.kind.startsWith("rec")
      ? blank.part.startsWith(part.kind.replace(/s$/, "")) : blank.field === part.name);
  }

  /** @param {Blank} blank @param {Value | null} value */
  static change(blank, value) {
    const own = blank.array && value !== null ? [value].flat() : value;
    return new Map([[blank.name, canonical(own)]]);
  }

  /** @param {Blank} blank @param {(Value | null | undefined)[]} values */
  propose(blank, ...values) {
    for (const value of values) {
      if (value !== undefined) this.changes.push(Proposer.change(blank, value));
    }
  }

  /** @param {Expression} node @param {Values} [change] */
  tryValue(node, change) {
    const evaluator = !change ? this.evaluator
      : this.evaluator.withEvent(eventOf(this.form, new Map([...this.values, ...change])));
    return unlessOverflow(() => evaluator.value(node));
  }

  /**
   * The values of the blank's types in the variables and collections. Of the maps that hold
   * branches and timers, only the keys count.
   * @param {Blank} blank
   */
  known(blank) {
    const { reading: { values, rows }, program: { variables, collections } } = this.evaluator;
    const cells = collections.flatMap((shape, i) => rows[i].flatMap((row) =>
      shape.sparse_columns > 0 || shape.ordered ? row.slice(0, shape.key_columns) : row));
    return [...new Set([...values.filter((_, i) => !variables[i].local), ...cells].map(canonical))]
      .filter((value) => blank.types.some((type) => hasType(value, type)));
  }

  /** A value that is not in use. @param {Blank} blank */
  fresh(blank) {
    const used = new Set([...this.known(blank), ...[...this.values.values()].flat()]);
    let number = 1;
    while (blank.types[0] !== "bool" && used.has(plainValue(blank, number))) number++;
    return plainValue(blank, number);
  }

  /**
   * The leaves of the event that arithmetic leads to.
   * @param {Expression} node @returns {Expression[]}
   */
  leavesOf(node) {
    if (node.op === "part") return this.blankOf(node) ? [node] : [];
    const isArithmetic = node.op in OPERATIONS && node.type !== "bool";
    return isArithmetic ? (node.operands ?? []).flatMap((each) => this.leavesOf(each)) : [];
  }

  /**
   * The values of a blank at which the two sides would be equal if they were linear in it. A long
   * step sees through a division, and a short one through a remainder.
   * @param {Blank} blank @param {Expression} leaf @param {Expression} left
   * @param {Expression} right
   */
  roots(blank, leaf, left, right) {
    /** @param {any} at */
    const gap = (at) => {
      const [a, b] = [left, right].map((side) => this.tryValue(side, Proposer.change(blank, at)));
      return a === undefined || b === undefined ? undefined : /** @type {any} */ (a - b);
    };
    const isInt = leaf.type === "int", start = gap(0n);
    return [1n, 720_720n].flatMap((step) => {
      const end = gap(step);
      if (start === undefined || end === undefined || start === end) return [];
      if (typeof start === "bigint") return [start * step / (start - end)];
      const root = start * Number(step) / (start - end);
      return Number.isFinite(root) ? [isInt ? BigInt(Math.round(root)) : root] : [];
    });
  }

  /** @param {Expression} left @param {Expression} right */
  compare(left, right) {
    for (const [side, other] of [[left, right], [right, left]]) {
      for (const leaf of this.leavesOf(side)) {
        const blank = /** @type {Blank} */ (this.blankOf(leaf));
        if (leaf.part.kind.startsWith("has_")) continue;
        if (side === leaf || side.op === "mask") this.propose(blank, this.tryValue(other));
        if (leaf.type === "string") this.propose(blank, this.fresh(blank));
        if (leaf.type !== "int" && leaf.type !== "float") continue;
        for (const root of this.roots(blank, leaf, left, right)) {
          this.propose(blank, ...typeof root === "bigint" ? [root, root + 1n, root - 1n]
            : [0, 1, -1, 0.1, -0.1, 1e-3, -1e-3, 1e-6, -1e-6].map((step) => root + step));
        }
        const own = this.tryValue(leaf);
        if (typeof own === "bigint" && side !== leaf) this.propose(blank, own + 1n, own - 1n, 0n);
      }
    }
  }

  /** The change that gives the key of a row. @param {Expression[]} columns @param {Row} row */
  keyChange(columns, row) {
    /** @type {Values} */
    const change = new Map();
    columns.forEach((column, i) => {
      const [leaf] = this.leavesOf(column), blank = leaf && this.blankOf(leaf);
      if (!blank || change.has(blank.name)) return;
      /** @type {Scalar | undefined} */
      let value = row[i];
      if (leaf.part.kind === "has_integer") {
        value = row[row[i] ? i + 1 : i + 2];
      } else if (column !== leaf) {
        const cell = /** @type {Expression} */ ({ op: "literal", type: column.type, value });
        value = this.roots(blank, leaf, column, cell)[0];
      }
      if (value === undefined) return;
      for (const [name, own] of Proposer.change(blank, value)) change.set(name, own);
    });
    return change;
  }

  /** @param {Expression[]} operands A collection, and the key of a row. */
  search([collection, ...columns]) {
    const array = this.blankOf(collection);
    const item = this.tryValue(columns[0]);
    if (array && item !== undefined) this.propose(array, [...this.itemsOf(array), item]);
    for (const row of this.evaluator.rows(collection.number).slice(0, SEARCH.rows)) {
      this.changes.push(this.keyChange(columns, row));
    }
    for (const leaf of columns.flatMap((column) => this.leavesOf(column))) {
      const blank = /** @type {Blank} */ (this.blankOf(leaf));
      this.propose(blank, this.fresh(blank));
    }
  }

  /** @param {Blank} blank */
  itemsOf(blank) {
    return [this.values.get(blank.name) ?? []].flat();
  }

  /** @param {Expression} node @param {Blank} blank The one that it reads. */
  leaf(node, blank) {
    this.propose(blank, ...blank.listed);
    if (blank.optional) this.propose(blank, null, plainValue(blank, 1));
    if (blank.types.includes("bool")) this.propose(blank, true, false);
    if (node.op !== "collection") return;
    const items = this.itemsOf(blank), added = [this.fresh(blank), ...this.known(blank)];
    this.propose(blank, [], ...added.slice(0, SEARCH.rows).flatMap((one) =>
      [[one], [...items, one]]));
  }

  /**
   * A test of an array's items may name the values that it wants.
   * @param {Blank} blank @param {Expression} node
   */
  literals(blank, { op, type, value, operands = [] }) {
    if (op === "literal" && blank.types.includes(type)) {
      const own = canonical(value);
      this.propose(blank, own, ...typeof own === "bigint" ? [own + 1n, own - 1n] : []);
    }
    for (const each of operands) this.literals(blank, each);
  }

  /** @param {Expression} node */
  visit(node) {
    const { op, operands = [] } = node, blank = this.blankOf(node);
    const first = operands.length > 0 ? this.blankOf(operands[0]) : undefined;
    if (blank) this.leaf(node, blank);
    if (COMPARISONS[op]) this.compare(operands[0], operands[1]);
    if (op === "contains" || op === "entry") this.search(operands);
    if (op === "starts_with" && first) this.propose(first, this.tryValue(operands[1]), "");
    if (op === "is_whole" && first) this.propose(first, 1n, 1.5);
    if (op === "mask" && first) {
      const [own, bits] = operands.map((each) => this.tryValue(each));
      this.propose(first, own | bits, own & ~bits, own | (bits & -bits));
    }
    for (const [i, side] of op === "same" ? operands.entries() : []) {
      const array = this.blankOf(side);
      if (array) this.propose(array, this.evaluator.rows(operands[1 - i].number).flat());
    }
    if (op !== "exists" && op !== "count") return operands.forEach((each) => this.visit(each));
    if (first) this.literals(first, operands[1]);
    this.visit(operands[0]);
    for (const row of this.evaluator.rows(operands[0].number).slice(0, SEARCH.rows)) {
      this.evaluator.within(node.binder, row, () => this.visit(operands[1]));
    }
  }
}

/** The nth of some values that are easy to read. @param {Blank} blank @param {number} number */
function plainValue({ name, types }, number) {
  if (types[0] === "bool") return true;
  if (types[0] !== "string") return BigInt(number);
  const isAgent = ["sender", "receiver", "receivers"].includes(name);
  return `${isAgent ? "agent" : name.split("/").at(-1)}${number}`;
}

/**
 * The example's values, made plainer where the event then stays what it is.
 * @param {Form} form @param {(values: Values) => boolean} isOfForm
 */
function firstValues(form, isOfForm) {
  let values = valuesIn(form, eventOf(form, new Map()));
  for (const blank of form.blanks) {
    if (blank.optional && values.get(blank.name) === null) continue;
    const number = blank.name.startsWith("receiver") ? 2 : 1;
    const plainer = new Map([...values, ...Proposer.change(blank, plainValue(blank, number))]);
    if (isOfForm(plainer)) values = plainer;
  }
  return values;
}

/**
 * Values that fail no test, or else those that came closest. See Note [Suggested values].
 * @param {Form} form @param {(values: Values) => Attempt | null} attempt Null if the values make
 *   an event of another symbol.
 */
function findValues(form, attempt) {
  const first = firstValues(form, (values) => attempt(values) !== null);
  let best = { values: first, ...attempt(first) ?? { cost: Infinity, failures: [] } };
  /** @param {Values} values */
  const textOf = (values) => [...values.values()].map((each) => valueText(each ?? [""])).join();
  const open = [best], seen = new Set([textOf(first)]);
  while (best.cost > 0 && seen.size < SEARCH.tries && open.length > 0) {
    const [{ values, failures }] = open.sort((a, b) => a.cost - b.cost).splice(0, 1);
    const changes = failures.flatMap(({ test, evaluator }) => {
      const proposer = new Proposer(form, values, evaluator);
      proposer.visit(test);
      return proposer.changes;
    });
    for (const change of changes) {
      const changed = new Map([...values, ...change]), text = textOf(changed);
      if (seen.has(text)) continue;
      seen.add(text);
      const result = attempt(changed);
      if (!result) continue;
      open.push({ values: changed, ...result });
      if (result.cost < best.cost) best = { values: changed, ...result };
      if (best.cost === 0 || seen.size >= SEARCH.tries) break;
    }
  }
  return best.values;
}
