// Reads the branches of a spec with keys out of the maps that hold them.
/* exported Branches */
"use strict";

/** The branches of one reading. */
class Branches {
  /** @param {Rules} rules @param {Reading} reading */
  constructor({ values, program }, reading) {
    this.values = values;
    this.program = program;
    this.reading = reading;
  }

  /**
   * The branch of some key columns. One that has no row is at its start.
   * @param {number} number @param {Row} key @returns {Branch}
   */
  at(number, key) {
    const each = this.values.eaches[number];
    const row = this.reading.rows[each.map].find((own) => compareRows(own, key, key.length) === 0);
    let column = 0;
    /** @type {Branch["keys"]} */
    const keys = key.length === 0 ? [] : each.keys.map(([name, width]) => {
      const [first, number, string] = key.slice(column, column += width);
      return [name, width === 1 ? first : first ? number : string];
    });
    /** @type {Branch["variables"]} */
    const variables = !row ? [] : each.variables.flatMap((variable, i) =>
      variable < this.values.variable_count
        ? [[this.program.variables[variable].name, row[key.length + 1 + i]]] : []);
    return { keys, variables, place: each.states[Number(row?.[key.length] ?? 0)] };
  }

  /**
   * The branch that holds a branch with this key, or `main`.
   * @param {number} number @param {Row} key @returns {Place}
   */
  around(number, key) {
    const { outer } = this.values.eaches[number];
    if (outer === null) return this.values.states[this.reading.state];
    return this.at(outer, key.slice(0, this.widthOf(outer))).place;
  }

  /** @param {number} number */
  widthOf(number) {
    return this.program.collections[this.values.eaches[number].map].key_columns;
  }

  /** The branches that have started. Rows can outlast their `each`, and those are left out. */
  started() {
    return [...this.values.eaches.keys()].flatMap((number) =>
      this.reading.rows[this.values.eaches[number].map]
        .map((row) => row.slice(0, this.widthOf(number)))
        .filter((key) => this.around(number, key).running?.includes(number) ?? true)
        .map((key) => ({ number, ...this.at(number, key) })));
  }

  /**
   * The place of `main` and those of the started branches, and the start of each `each` that runs.
   * A start is `spare` if its `each` has other branches to show.
   */
  places() {
    const started = this.started();
    const places = [{ place: this.values.states[this.reading.state], keys: [] }, ...started]
      .map(({ place, keys }) => ({ place, keys, spare: false }));
    const seen = new Set();
    for (const { place } of places) {
      for (const number of place.running ?? []) {
        if (seen.has(number)) continue;
        seen.add(number);
        const spare = started.some((branch) => branch.number === number);
        places.push({ place: this.values.eaches[number].states[0], keys: [], spare });
      }
    }
    return places;
  }

  /**
   * Where `main` is, and the branches that an action moves on.
   * @param {Action} action @param {Evaluator} evaluator It has the event. @returns {Place[]}
   */
  movedBy({ condition, updates }, evaluator) {
    const moved = this.values.eaches.flatMap(({ map }, number) => {
      const width = this.widthOf(number), own = updates.filter((each) => each.collection === map);
      const key = Branches.keyRead(condition, map, width) ??
        own.find((each) => each.kind === "add")?.values.slice(0, width);
      if (!key) return [];
      if (own.some((each) => each.kind === "clear")) return [this.values.eaches[number].states[0]];
      return [this.at(number, key.map((each) => evaluator.value(each))).place];
    });
    return [this.values.states[this.reading.state], ...moved];
  }

  /**
   * The key of the branch whose state a condition reads.
   * @param {Expression} node @param {number} map @param {number} width
   * @returns {Expression[] | undefined}
   */
  static keyRead({ op, column, operands = [] }, map, width) {
    if (op === "entry" && column === width && operands[0].number === map) return operands.slice(1);
    return operands.map((each) => Branches.keyRead(each, map, width)).find(Boolean);
  }
}
