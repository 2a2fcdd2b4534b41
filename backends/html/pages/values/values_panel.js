// The explorer's panel of the inputs, variables, collections, branches and timers.
/* exported ValuesPanel */
"use strict";

const VALUES_SHOWN = { rows: 100, branches: 100, readings: 4 };

/** @typedef {{name: string, text: string, remark?: string}} ValueLine */

class ValuesPanel {
  /** @param {Rules} rules @param {(inputs: Values) => string} restart It says why not, or "". */
  constructor(rules, restart) {
    this.rules = rules;
    this.restart = restart;
    /** @type {Blank[]} */
    this.blanks = rules.inputs.map((number) => {
      const { name, type } = rules.program.variables[number];
      return { name, part: "field", field: name, types: [type], listed: [], array: false,
        optional: false };
    });
    byId("values-panel").hidden = false;
    document.querySelector("main")?.classList.add("with-values");
  }

  /** @param {Values} inputs @param {string} problem Why no run can start with them, if so. */
  showInputs(inputs, problem) {
    if (this.blanks.length === 0) return;
    const form = valueForm(this.blanks, inputs);
    const reason = html("p", { class: "reason", role: "status" }, problem);
    const root = byId("inputs");
    root.replaceChildren(html("h3", {}, "Inputs"), form.element, reason);
    root.onsubmit = (event) => event.preventDefault();
    root.onchange = () => {
      const given = form.read();
      reason.textContent = typeof given === "string" ? given : this.restart(given);
    };
  }

  /** Marks what the last step has changed. @param {ValuePosition} position */
  show({ run, before }) {
    const earlier = before instanceof ValuePosition ? this.sections(before.run).flat() : null;
    const known =
      new Set(earlier?.flatMap(([, lines]) => lines.map((each) => JSON.stringify(each))));
    /** @param {ValueLine} line */
    const row = (line) => html("div",
      { class: earlier && !known.has(JSON.stringify(line)) ? "value changed" : "value" },
      html("dt", {}, line.name),
      html("dd", {}, line.text, line.remark ? html("span", { class: "muted" }, line.remark) : ""));
    const count = run.readings.length;
    byId("clock").textContent = this.rules.values.timed ? `now = ${durationText(run.now)}` : "";
    update(byId("values"), this.sections(run).flatMap((sections, i) => [
      ...count > 1 ? [html("p", { class: "callout" }, `Reading ${i + 1} of ${count}`)] : [],
      ...sections.flatMap(([title, lines]) => lines.length === 0 ? []
        : [html("h3", {}, title),
          html("dl", { class: title.split(" ")[0].toLowerCase() }, ...lines.map(row))]),
    ]));
  }

  /** @param {Run} run @returns {[string, ValueLine[]][][]} The sections of each reading. */
  sections(run) {
    return run.readings.slice(0, VALUES_SHOWN.readings).map((reading, i) => [
      ["Variables", this.variables(reading)], ...this.branches(reading),
      ["Timers", i === 0 ? this.timers(run) : []],
    ]);
  }

  /**
   * What the lowering of keys has added is left out, and a branch's `let` is shown with it.
   * @param {Reading} reading
   */
  variables(reading) {
    const { values, program } = this.rules;
    const ofBranches = new Set(values.eaches.flatMap((each) => each.variables));
    return [
      ...program.variables.slice(0, values.variable_count).flatMap(({ name }, i) =>
        ofBranches.has(i) ? [] : [{ name, text: valueText(reading.values[i]) }]),
      ...program.collections.slice(0, values.collection_count).flatMap((shape, i) => shape.part ? []
        : [{ name: shape.name, text: rowsText(shape, reading.rows[i], VALUES_SHOWN.rows) }]),
    ];
  }

  /** A section for each `each`. @param {Reading} reading @returns {[string, ValueLine[]][]} */
  branches(reading) {
    const started = new Branches(this.rules, reading).started();
    const eaches = [...this.rules.values.eaches.entries()]
      .sort(([, a], [, b]) => a.keys.length - b.keys.length);
    return eaches.map(([number, { title }]) => {
      const all = started.filter((branch) => branch.number === number);
      const lines = all.slice(0, VALUES_SHOWN.branches).map(({ keys, variables, place }) =>
        ({ name: valuesText(keys), text: valuesText(variables), remark: place.text }));
      const more = all.length - lines.length;
      if (more > 0) lines.push({ name: "", text: "", remark: `and ${grouped(more)} more` });
      return [`Branches of ${title}`, lines];
    });
  }

  /** @param {Run} run */
  timers(run) {
    return this.rules.program.timers.flatMap(({ text, rows }, number) => {
      const due = run.dueOf(number);
      if (due === null) return [];
      return [{ name: `${rows ? "first due" : "due"} at ${durationText(due)}`, text: "",
        remark: text }];
    });
  }
}
