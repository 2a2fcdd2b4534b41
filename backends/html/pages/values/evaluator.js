// Evaluates conditions and effects, as compiler/model/evaluate.cpp does. The trees are those that
// docs/reference/exported-automaton.md describes.
/* exported Evaluator, Overflow, unlessOverflow, blankEvent, COMPARISONS */
"use strict";

/** Thrown if an int leaves 64 bits, or a float is not finite. */
class Overflow extends Error {}

/** @template T @param {() => T} work @returns {T | undefined} Undefined if it overflows. */
function unlessOverflow(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Overflow) return undefined;
    throw error;
  }
}

/** @returns {RunEvent} */
const blankEvent = () => ({ label: "", from: "", to: [], performative: "", fields: new Map() });

/**
 * For each comparison, whether it holds if the left side is less, equal and greater.
 * @type {Record<string, boolean[] | undefined>}
 */
const COMPARISONS = {
  equal: [false, true, false], unequal: [true, false, true], less: [true, false, false],
  at_least: [false, true, true], greater: [false, false, true], at_most: [true, true, false],
};

/** BigInt divides as C does. @type {Record<string, (a: any, b: any) => any>} */
const OPERATIONS = {
  add: (a, b) => a + b, subtract: (a, b) => a - b, multiply: (a, b) => a * b,
  divide: (a, b) => a / b, remainder: (a, b) => a % b, mask: (a, b) => a & b,
  to_float: (a) => Number(a), is_whole: (a) => typeof canonical(a) === "bigint",
  not: (a) => !a, starts_with: (a, b) => a.startsWith(b), size: (rows) => BigInt(rows.length),
  same: (/** @type {Row[]} */ a, b) =>
    a.length === b.length && a.every((row, i) => compareRows(row, b[i], row.length) === 0),
};

/** The values of one reading, with one event. Nothing here changes either of them. */
class Evaluator {
  /** The row that each quantifier or loop is visiting. @type {Map<number, Row>} */
  bound = new Map();

  /**
   * @param {Program} program @param {Reading} reading
   * @param {{event?: RunEvent, symbol?: number, now: bigint, ticks?: bigint, duration?: bigint}} at
   */
  constructor(program, reading, at) {
    this.program = program;
    this.reading = reading;
    this.at = at;
    this.event = at.event ?? blankEvent();
  }

  /** The same, within the same quantifiers, for another event. @param {RunEvent} event */
  withEvent(event) {
    const other = new Evaluator(this.program, this.reading, { ...this.at, event });
    other.bound = this.bound;
    return other;
  }

  get seconds() {
    return Number(this.at.now / SECOND) + Number(this.at.now % SECOND) / 1e9;
  }

  /** @param {Expression} node @returns {any} */
  value(node) {
    const operands = node.operands ?? [];
    switch (node.op) {
      case "literal": return typed(node.value, node.type);
      case "variable": return this.reading.values[node.number];
      case "part": return this.checked(typed(this.part(node.part), node.type));
      case "now": return this.seconds;
      case "ticks": case "duration": return this.at[node.op] ?? 0n;
      case "position": return 0n;
      case "all": return operands.every((each) => this.value(each));
      case "any": return operands.some((each) => this.value(each));
      case "choose": return this.value(operands[this.value(operands[0]) ? 1 : 2]);
      case "lookup": return BigInt(node.table[Number(this.value(operands[0]))] ?? 0);
      case "collection": return this.rows(node.number);
      case "element": return this.bound.get(node.binder)?.[node.column];
      case "contains": return this.find(operands) !== undefined;
      case "entry": return this.find(operands)?.[node.column] ?? ZEROS[node.type];
      case "first": case "last":
        return this.end(operands[0].number, node.op)?.[node.column] ?? ZEROS[node.type];
      case "exists": return this.exists(node.binder, operands);
      case "count":
        return BigInt(this.rows(operands[0].number)
          .filter((row) => this.within(node.binder, row, () => this.value(operands[1]))).length);
    }
    const [a, b] = operands.map((each) => this.value(each)), outcomes = COMPARISONS[node.op];
    if (!outcomes) return this.checked(OPERATIONS[node.op](a, b));
    const isClose = node.tolerant && Math.abs(a - b) <= this.seconds * Number.EPSILON;
    return outcomes[isClose ? 1 : compareValues(a, b) + 1];
  }

  /** @param {Scalar} value */
  checked(value) {
    if (typeof value === "bigint" && !fitsInt(value)) throw new Overflow();
    if (typeof value === "number" && !Number.isFinite(value)) throw new Overflow();
    return value;
  }

  /** @param {Part} part */
  part({ kind, name }) {
    const field = this.event.fields.get(name);
    switch (kind) {
      case "sender": return this.event.from;
      case "receivers": return receiversOf(this.event);
      case "receiver": {
        const all = receiversOf(this.event);
        return all.length === 1 ? all[0] : "";
      }
      case "has_field": return field !== undefined;
      case "has_integer": return typeof field === "bigint";
      case "symbol": return this.at.symbol;
      default: return field;
    }
  }

  /** @param {number} number @returns {Row[]} */
  rows(number) {
    const { part, kind, columns } = this.program.collections[number];
    if (!part) return this.reading.rows[number];
    const given = this.part(part);
    const items = Array.isArray(given) ? given.map((item) => typed(item, columns[0])) : [];
    return (kind === "list" ? items : [...new Set(items)].sort(compareValues))
      .map((item) => [item]);
  }

  /** @param {Expression[]} operands A collection, and the key of a row. */
  find([collection, ...columns]) {
    const key = columns.map((each) => this.value(each));
    return this.rows(collection.number).find((row) => compareRows(row, key, key.length) === 0);
  }

  /** @param {number} number @param {string} which */
  end(number, which) {
    const { ordered, key_columns: at } = this.program.collections[number], rows = this.rows(number);
    const sorted = ordered ? [...rows].sort((a, b) => compareValues(a[at], b[at])) : rows;
    return sorted.at(which === "first" ? 0 : -1);
  }

  /** @template T @param {number} binder @param {Row} row @param {() => T} work */
  within(binder, row, work) {
    const outer = this.bound.get(binder);
    this.bound.set(binder, row);
    try {
      return work();
    } finally {
      if (outer) this.bound.set(binder, outer);
      else this.bound.delete(binder);
    }
  }

  /**
   * A row that meets the test makes this true, whatever overflows for the other rows.
   * @param {number} binder @param {Expression[]} operands
   */
  exists(binder, [collection, test]) {
    let hasOverflowed = false;
    for (const row of this.rows(collection.number)) {
      const meets = unlessOverflow(() => this.within(binder, row, () => this.value(test)));
      if (meets) return true;
      hasOverflowed ||= meets === undefined;
    }
    if (hasOverflowed) throw new Overflow();
    return false;
  }

  /**
   * The reading after an action, or null if its condition fails.
   * @param {number} number @returns {Reading | null}
   */
  act(number) {
    const { condition, assignments, updates } = this.program.actions[number];
    if (!this.value(condition)) return null;
    const values = [...this.reading.values], rows = [...this.reading.rows];
    for (const { variable, value } of assignments) values[variable] = this.value(value);
    this.update(updates, rows);
    return { state: this.reading.state, values, rows };
  }

  /**
   * Reads the collections as they were, and changes `all`.
   * @param {Update[]} updates @param {Row[][]} all
   */
  update(updates, all) {
    for (const { kind, collection, condition, values, binder, body } of updates) {
      if (kind === "loop") {
        for (const row of this.rows(collection)) {
          this.within(binder, row, () => this.value(condition) && this.update(body, all));
        }
      } else if (this.value(condition)) {
        all[collection] = Evaluator.changed(this.program.collections[collection], all[collection],
          kind, values.map((each) => this.value(each)));
      }
    }
  }

  /** @param {Collection} shape @param {Row[]} rows @param {string} kind @param {Row} row */
  static changed(shape, rows, kind, row) {
    if (kind === "clear") return [];
    if (kind === "pop_first") return rows.slice(1);
    if (kind === "pop_last") return rows.slice(0, -1);
    if (kind === "add" && shape.kind === "list") return [...rows, row];
    const width = shape.key_columns;
    const at = rows.findIndex((each) => compareRows(each, row, width) === 0);
    const rest = rows.filter((_, i) => i !== at);
    const isAbsent = shape.sparse_columns > 0 &&
      !row.slice(width, width + shape.sparse_columns).some(Boolean);
    if (kind === "remove" || isAbsent) return rest;
    return [...rest, row].sort((a, b) => compareRows(a, b, width));
  }
}
