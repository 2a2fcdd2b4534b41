// Where a trace leads in a spec with values or keys. See Note [Values on the page].
/* exported ValuePosition, WAIT, valuesText, withValues */
"use strict";

/** The choices that let time pass, with and without the timers. No message has such a name. */
const WAIT = "@wait", SKIP = "@skip";
/** @type {Blank} */
const WAIT_BLANK = {
  name: "for", part: "field", field: "", types: ["string"], listed: [], array: false,
  optional: false,
};
/** The ticks of timers have 64 bits, and a timer may run for a century after this. */
const LATEST_TIME = 876_600n * 3600n * SECOND;
/** An event that is not next in its branch is further from happening than one that fails tests. */
const COST_OF_A_WRONG_TURN = 1000;

/** "amount = 3, rush = true" @param {Iterable<[string, Value | null]>} values */
function valuesText(values) {
  return [...values].filter(([, value]) => value !== null)
    .map(([name, value]) => `${name} = ${valueText(value ?? "")}`).join(", ");
}

/** @param {string} name @param {Iterable<[string, Value | null]>} values */
function withValues(name, values) {
  const text = valuesText(values);
  return text ? `${name}(${text})` : name;
}

/** @implements {Position} */
class ValuePosition {
  /** @type {Position | null} */
  before = null;
  /** @type {Choice | null} */
  choice = null;
  /** @type {ChartEvent[]} */
  events = [];
  /** The moves of the last event. @type {Outcome["taken"]} */
  taken = [];
  /** @type {(Offer & {form?: Form})[] | undefined} */
  #offers;

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    this.rules = run.rules;
    this.state = run.readings[0].state;
    const all = run.readings.map(({ state }) => this.rules.automaton.at(state));
    this.summary = {
      node: this.rules.values.states[this.state].nodes?.[0] ?? all[0].node, canEnd: run.canEnd,
      isCut: all.some((each) => each.isCut), isLast: all.every((each) => each.isLast),
    };
  }

  /**
   * The inputs that gtc has found, or those of a counterexample.
   * @param {Rules} rules @param {unknown[]} start @returns {Values}
   */
  static inputsOf(rules, start = rules.values.start) {
    return new Map(rules.inputs.map((number) => {
      const { name, type } = rules.program.variables[number];
      return [name, canonical(typed(start[number], type))];
    }));
  }

  /** @param {Rules} rules @param {Values} inputs @returns {ValuePosition | string} Or why not. */
  static start(rules, inputs) {
    for (const { name, type } of rules.inputs.map((number) => rules.program.variables[number])) {
      if (!hasType(inputs.get(name), type)) return `${name} must be of the type ${type}`;
    }
    const run = unlessOverflow(() => Run.start(rules, inputs));
    if (!run) return "a first value is out of range";
    const [failure] = failedClauses(rules, rules.values.assumes, run.evaluator(run.readings[0]));
    return failure ? `an assumption ${explainFailure(rules, failure)}` : new ValuePosition(run);
  }

  /** The moves that the readings have, by their forms, in the order of the declarations. */
  movesByForm() {
    /** @type {Map<Form, {move: Move, reading: Reading}[]>} */
    const moves = new Map();
    for (const reading of this.run.readings) {
      for (const move of this.rules.movesFrom(reading.state)) {
        const form = this.rules.values.forms[move.form];
        moves.set(form, [...moves.get(form) ?? [], { move, reading }]);
      }
    }
    return [...moves].sort(([a], [b]) => a.symbol - b.symbol);
  }

  /**
   * How far these values are from taking one of the moves. `nearest` is what fails for the closest.
   * @param {Form} form @param {{move: Move, reading: Reading}[]} moves @param {Values} values
   */
  attempt(form, moves, values) {
    const event = eventOf(form, values), { symbol } = form;
    if (form.example && classify(this.rules.program.classifier, event) !== symbol) return null;
    const ways = moves.map(({ move, reading }) => {
      const evaluator = this.run.evaluator(reading, { event, symbol });
      const failures = failedClauses(this.rules, move.action, evaluator);
      const turns = failures.filter((each) => each.kind === "next");
      const cost = failures.length + COST_OF_A_WRONG_TURN * turns.length;
      return { move, cost, failures: turns.length > 0 ? turns : failures };
    });
    const { move, cost, failures } = ways.reduce((a, b) => b.cost < a.cost ? b : a);
    return { move, cost, nearest: failures[0], failures: ways.flatMap((way) => way.failures) };
  }

  /** An event that no branch has next is left out, as one is that `main` does not have next. */
  offers() {
    this.#offers ??= [...this.movesByForm().flatMap(([form, moves]) => {
      const values = findValues(form, (each) => this.attempt(form, moves, each));
      const attempt = this.attempt(form, moves, values);
      if (attempt?.nearest?.kind === "next") return [];
      const { event } = attempt?.move ?? moves[0].move, message = this.rules.data.events[event];
      const choice = { name: form.name, values }, next = this.takeForm(form, moves, values);
      return [{
        form, choice, title: form.name, blanks: form.blanks, detail: message.detail,
        route: this.routeText(form, message),
        condition: this.rules.values.events[event].text,
        reason: typeof next === "string" ? next : "",
      }];
    }), ...this.rules.values.timed ? [this.waitOffer()] : []];
    return this.#offers;
  }

  /**
   * An end that is no role goes by its blank's name.
   * @param {Form} form @param {Message} message
   */
  routeText({ blanks }, message) {
    const roles = [...this.rules.data.roles], named = { ...message };
    for (const { name, part } of blanks) {
      if (part === "sender") named.from = roles.push(name) - 1;
      else if (part !== "field") named.to = [roles.push(name) - 1];
    }
    return route(roles, named);
  }

  /**
   * A timer fires only once its time has passed, so this waits a little longer.
   * @returns {Offer}
   */
  waitOffer() {
    const next = this.run.nextDue();
    const length = next ? next.time - this.run.now + SECOND / 1000n : SECOND;
    return {
      choice: { name: WAIT, values: new Map([[WAIT_BLANK.name, durationText(length)]]) },
      title: "wait", blanks: [WAIT_BLANK], route: "time passes", condition: "", reason: "",
      detail: ["Timers fire as they fall due."],
    };
  }

  /**
   * Values that the choice lacks are the suggested ones.
   * @param {Choice} choice @returns {ValuePosition | string}
   */
  after({ name, values }) {
    if (name === WAIT || name === SKIP) return this.afterTime({ name, values });
    const [form, moves] = this.movesByForm().find(([each]) => each.name === name) ?? [];
    if (!form || !moves) {
      return this.summary.isCut ? "leads beyond this page" : "is not allowed here";
    }
    const suggested = form.blanks.every((blank) => values.has(blank.name)) ? values
      : findValues(form, (each) => this.attempt(form, moves, new Map([...each, ...values])));
    return this.takeForm(form, moves, new Map(form.blanks.map((blank) =>
      [blank.name, (values.has(blank.name) ? values : suggested).get(blank.name) ?? null])));
  }

  /** @param {Form} form @param {{move: Move, reading: Reading}[]} moves @param {Values} values */
  takeForm(form, moves, values) {
    const attempt = this.attempt(form, moves, values), event = eventOf(form, values);
    if (!attempt) {
      return classify(this.rules.program.classifier, event) === null
        ? "matches no message with these values" : "is another event with these values";
    }
    if (attempt.nearest) return explainFailure(this.rules, attempt.nearest, form);
    const { verdict, run, taken } = this.run.take(form.symbol, event);
    if (verdict === "overflow") return "takes a value out of range in its effects";
    if (verdict === "undecided") return "is undecided: it can be read in ways that disagree";
    if (!run) return "is not allowed here";
    const shown = this.chartEvent(attempt.move.event, form, values);
    return this.next({ name: form.name, values }, run.advance(run.now), [shown], taken);
  }

  /** @param {Choice} choice */
  afterTime(choice) {
    const length = parseDuration(`${choice.values.get(WAIT_BLANK.name)}`), { run } = this;
    if (!this.rules.values.timed) return "is not allowed here";
    if (length === null) return "needs a duration, such as 90s or 1h 30min";
    if (run.now + length > LATEST_TIME) return "goes beyond 100 years";
    const passed = choice.name === WAIT ? run.advance(run.now + length)
      : { run: run.skip(length), firings: [] };
    const next = this.next(choice, passed, [], []);
    next.events.push({ label: `now = ${durationText(passed.run.now)}`, from: null, to: [],
      timeout: true, isRemark: true });
    return next;
  }

  /**
   * @param {Choice} choice @param {{run: Run, firings: Firing[]}} result
   * @param {ChartEvent[]} events @param {Outcome["taken"]} taken
   */
  next(choice, { run, firings }, events, taken) {
    const fired = firings.map(({ timer, event, taken: [first] }) => {
      const name = first ? this.rules.data.events[first.move.event].label : timer.text;
      return first ? { label: withValues(name, event.fields), from: null, to: [], timeout: true }
        : { label: [`missed: ${name}`, valuesText(event.fields)].filter(Boolean).join(", for "),
          from: null, to: [], timeout: true, isMissed: true };
    });
    return Object.assign(new ValuePosition(run), {
      before: this, choice, events: [...events, ...fired],
      taken: [taken, ...firings.map((each) => each.taken)].reduce((a, b) => b.length > 0 ? b : a),
    });
  }

  /**
   * An agent that the reader names gets a lifeline, in place of a mention in the label.
   * @param {number} number @param {Form} form @param {Values} values @returns {ChartEvent}
   */
  chartEvent(number, form, values) {
    const { events, roles } = this.rules.data, { label, from, to, timeout } = events[number];
    const event = eventOf(form, values), parts = form.blanks.map((blank) => blank.part);
    const fields = [...values].filter((_, i) => parts[i] === "field");
    return {
      label: withValues(label, fields), timeout,
      from: from === null ? (parts.includes("sender") && event.from) || null : roles[from],
      to: parts.some((part) => part.startsWith("receiver")) ? receiversOf(event)
        : to.map((role) => roles[role]),
    };
  }

  /**
   * The choices that make a counterexample, up to the first that is refused.
   * @param {Counterexample["steps"]} steps
   */
  replay(steps) {
    /** @type {Choice[]} */
    const choices = [];
    /** @type {ValuePosition} */
    let at = this;
    for (const { symbol, event, now } of steps) {
      const length = BigInt(Math.round(Number(now) * 1e6)) * 1000n - at.run.now;
      if (length > 0n) {
        choices.push({ name: SKIP, values: new Map([[WAIT_BLANK.name, durationText(length)]]) });
        const later = at.after(choices[choices.length - 1]);
        if (typeof later === "string") break;
        at = later;
      }
      const ways = this.rules.values.forms.filter((form) => form.symbol === symbol).map((form) => {
        const choice = { name: form.name, values: valuesIn(form, readEvent(event)) };
        return { choice, next: at.after(choice) };
      });
      const way = ways.find(({ next }) => typeof next !== "string") ?? ways.at(0);
      if (way) choices.push(way.choice);
      if (!way || typeof way.next === "string") break;
      at = way.next;
    }
    return choices;
  }

  /** Why the protocol cannot end, if only values keep it from that. */
  whyNotEnded() {
    const { ending } = this.rules.values.states[this.state];
    if (ending === undefined || this.summary.canEnd) return "";
    const [failure] = failedClauses(this.rules, ending, this.run.evaluator(this.run.readings[0]));
    return explainFailure(this.rules, failure);
  }

  locks() {
    const all = this.run.readings.flatMap(({ state }) => this.rules.automaton.at(state).locks);
    return [...new Set(all)].map((lock) => this.rules.data.locks[lock]);
  }

  places() {
    return this.run.readings.flatMap((reading) => new Branches(this.rules, reading).places());
  }

  /** @returns {Mark[]} */
  marks() {
    const allowed =
      new Set(this.offers().flatMap((each) => each.reason ? [] : each.form?.messages));
    return this.places().flatMap(({ place }) => place.next)
      .map(([message, place]) => ({ place, kind: allowed.has(message) ? "active" : "locked" }))
      .sort((a, b) => a.kind.localeCompare(b.kind));
  }

  /** @returns {Lighting} */
  lighting() {
    const { automaton, values, program } = this.rules;
    /**
     * Without an outline, the node is that of the state.
     * @param {Place} place @param {number} state
     */
    const nodesOf = (place, state) =>
      place.nodes ?? (place === values.states[state] ? [automaton.at(state).node] : []);
    /** @type {Lighting["nodes"]} */
    const nodes = new Map();
    for (const reading of this.run.readings) {
      for (const { place, keys, spare } of new Branches(this.rules, reading).places()) {
        const tags = keys.length > 0 ? [keys.map(([, value]) => value).join("/")] : [];
        for (const node of spare ? [] : nodesOf(place, reading.state)) {
          nodes.set(node, [...new Set([...nodes.get(node) ?? [], ...tags])]);
        }
      }
    }
    const moves = this.taken.flatMap(({ move, evaluator }) =>
      new Branches(this.rules, evaluator.reading).movedBy(program.actions[move.action], evaluator)
        .map((place) => ({ event: move.event, from: nodesOf(place, evaluator.reading.state) })));
    const [first] = this.taken;
    const arrival = first && { event: first.move.event, state: first.evaluator.reading.state };
    return { nodes, moves, arrival };
  }
}
