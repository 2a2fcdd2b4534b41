// A monitor for one conversation of a spec with values. It gives the verdicts of `gtc monitor`.
/* exported Rules, Run */
"use strict";

// Note [Values on the page]
//
// The page has the graph of the spec's states, whose edges have actions, and the trees that
// `gtc export` writes for those. With keys that is the lowered protocol, so a branch is a row of a
// map, and needs no engine of its own. An event may meet the conditions of several edges, as it
// does in a spec that was rejected as `nondeterministic`. So a run has a set of *readings*, each a
// state with values.
//
// Time passes only when the reader waits. The checks have no clock, and let an armed timeout fire
// at any moment. So that their counterexamples can be shown, a run can also take a timeout early,
// and can move `now` on while its timers stand still.

/** A keyed timer that is due later than this is not armed. */
const LAST_DUE = 2n ** 63n - 10n;
const LONGEST_SECONDS = 876_600 * 3600;
const MAX_READINGS = 1000;

/** The tables of a spec, as a run reads them. */
class Rules {
  /** @param {ExplorerData} data @param {ValueData} values */
  constructor(data, values) {
    this.data = data;
    this.values = values;
    this.program = values.monitor;
    this.automaton = new Automaton(data);
  }

  /** Those that no values can take have no target. @param {number} state @returns {Move[]} */
  movesFrom(state) {
    /** @param {number} event @param {number | null} target */
    const move = (event, target) => {
      const { form, action } = this.values.events[event];
      return { event, target, form, action, symbol: this.values.forms[form].symbol };
    };
    return [...this.automaton.stepsFrom(state).map((step) => move(step.event, step.state)),
      ...(this.values.states[state].ruled_out ?? []).map((event) => move(event, null))];
  }

  /** The numbers of the variables whose first values come from outside. */
  get inputs() {
    return this.program.variables.flatMap((each, i) => each.initial || each.local ? [] : [i]);
  }
}

/** Where a conversation stands. Its public methods leave it as it is, and return another. */
class Run {
  now = 0n;
  /** The time from which the rows of keyed timers count. */
  origin = 0n;

  /** @param {Rules} rules @param {Reading[]} readings */
  constructor(rules, readings) {
    this.rules = rules;
    this.program = rules.program;
    this.readings = readings;
    /** When each timer without keys is due. @type {(bigint | null)[]} */
    this.dues = this.program.timers.map(() => null);
  }

  /**
   * Throws Overflow. It does not test the assumptions.
   * @param {Rules} rules @param {Values} inputs
   */
  static start(rules, inputs) {
    const { variables, collections } = rules.program;
    const values = variables.map(({ name, type, local }) =>
      local ? ZEROS[type] : typed(inputs.get(name), type));
    const run = new Run(rules, [{ state: 0, values, rows: collections.map(() => []) }]);
    variables.forEach(({ initial }, i) => {
      if (initial) values[i] = run.evaluator(run.readings[0]).value(initial);
    });
    return run;
  }

  copy() {
    const { now, origin } = this;
    return Object.assign(new Run(this.rules, this.readings), { now, origin, dues: [...this.dues] });
  }

  /** @param {Reading} reading @param {Partial<Evaluator["at"]>} at */
  evaluator(reading, at = {}) {
    return new Evaluator(this.program, reading, { ...at, now: this.now });
  }

  /** @param {Evaluator} evaluator @param {number} action Undefined is for an overflow. */
  holds(evaluator, action) {
    return unlessOverflow(() => evaluator.value(this.program.actions[action].condition));
  }

  get canEnd() {
    return this.readings.some((reading) => {
      const { ending } = this.rules.values.states[reading.state];
      return ending !== undefined && this.holds(this.evaluator(reading), ending) === true;
    });
  }

  /** @param {number} symbol @param {RunEvent} event @returns {Outcome} */
  take(symbol, event) {
    /** @type {Map<string, Reading>} */
    const after = new Map();
    const taken = [];
    let hasOverflowed = false;
    for (const reading of this.readings) {
      const evaluator = this.evaluator(reading, { event, symbol });
      for (const move of this.rules.movesFrom(reading.state)) {
        if (move.symbol !== symbol) continue;
        const next = unlessOverflow(() => evaluator.act(move.action));
        hasOverflowed ||= next === undefined;
        if (!next || move.target === null) continue;
        next.state = move.target;
        after.set(`${next.state} ${valueText(next.values)} ${next.rows.map(valueText)}`, next);
        taken.push({ move, evaluator });
      }
    }
    if (after.size === 0) return { verdict: hasOverflowed ? "overflow" : "refused", taken };
    const effects = this.effectsOf(symbol, taken.map((each) => each.evaluator));
    if (!effects || after.size > MAX_READINGS) return { verdict: "undecided", taken };
    const run = this.copy();
    run.readings = [...after.values()];
    const fired = this.program.timers.findIndex((timer) => timer.symbol === symbol);
    if (fired >= 0) run.dues[fired] = null;
    for (const effect of effects) run.#have(effect, event);
    return { verdict: "accepted", run, taken };
  }

  /**
   * What an event does to the timers. Null if the readings disagree, or a condition overflows.
   * @param {number} symbol @param {Evaluator[]} evaluators
   */
  effectsOf(symbol, evaluators) {
    const effects = [];
    for (const effect of this.program.timer_effects) {
      if (effect.symbol !== symbol) continue;
      const answers = new Set(evaluators.map((each) => this.holds(each, effect.condition)));
      if (answers.size > 1 || answers.has(undefined)) return null;
      if (answers.has(true)) effects.push(effect);
    }
    return effects;
  }

  /**
   * As in a log, a computed duration is in whole microseconds.
   * @param {Timer} timer @param {RunEvent} event
   */
  durationOf({ seconds, nanoseconds }, event) {
    if (!seconds) return BigInt(nanoseconds ?? 0);
    const lengths = this.readings.map((reading) =>
      unlessOverflow(() => this.evaluator(reading, { event }).value(seconds)) ?? Infinity);
    const least = Math.max(0, Math.min(LONGEST_SECONDS, ...lengths)), whole = Math.floor(least);
    return BigInt(whole) * SECOND + BigInt(Math.round((least - whole) * 1e6)) * 1000n;
  }

  /** @param {TimerEffect} effect @param {RunEvent} event */
  #have({ timer: number, arms, action }, event) {
    const timer = this.program.timers[number];
    const duration = arms ? this.durationOf(timer, event) : 0n;
    if (timer.rows) {
      this.#apply(action, { event, duration, ticks: this.now - this.origin + duration });
    } else if (!arms) {
      this.dues[number] = null;
    } else if (timer.symbol !== null || this.dues[number] === null) {
      this.dues[number] = this.now + duration;
    }
  }

  /**
   * Runs an action of a keyed timer.
   * @param {number} action @param {Partial<Evaluator["at"]>} at
   */
  #apply(action, at) {
    this.readings = this.readings.map((each) => this.evaluator(each, at).act(action) ?? each);
  }

  /** The reading in which a keyed timer is due first, and when. @param {TimerRows} rows */
  earliest({ first_due: due }) {
    return this.readings.map((reading) => ({ reading, due: this.evaluator(reading).value(due) }))
      .reduce((a, b) => b.due < a.due ? b : a);
  }

  /** When a timer is due, or null if it is not armed. @param {number} number @returns {bigint?} */
  dueOf(number) {
    const { rows } = this.program.timers[number];
    if (!rows) return this.dues[number];
    const { due } = this.earliest(rows);
    return due > LAST_DUE ? null : this.origin + due;
  }

  /** Only firing a keyed timeout tells whether its branch takes it. @param {Timer} timer */
  canFire({ symbol, rows }) {
    return symbol === null || this.readings.some((reading) =>
      this.rules.movesFrom(reading.state).some((move) => move.symbol === symbol &&
        move.target !== null && (rows || this.holds(this.evaluator(reading), move.action))));
  }

  /** The timer that fires next, if one does. Of those that are due together, it is the first. */
  nextDue() {
    /** @type {{number: number, due: bigint, time: bigint} | null} */
    let next = null;
    for (const [number, timer] of this.program.timers.entries()) {
      const due = this.dueOf(number);
      if (due === null || !this.canFire(timer)) continue;
      const time = due > this.now ? due : this.now;
      const isOverdue = due < this.now && next !== null && next.due >= this.now;
      if (next === null || time < next.time || isOverdue) next = { number, due, time };
    }
    return next;
  }

  /** Lets time pass, and fires the timers that are due before then. @param {bigint} until */
  advance(until) {
    /** @type {Firing[]} */
    const firings = [];
    let run = this.copy();
    for (let next = run.nextDue(); next && next.due < until; next = run.nextDue()) {
      run.now = next.time;
      run = run.#fire(next.number, firings);
    }
    if (until > run.now) run.now = until;
    return { run, firings };
  }

  /** Moves the clock on, and every timer with it. @param {bigint} length */
  skip(length) {
    const dues = this.dues.map((due) => due === null ? null : due + length);
    const now = this.now + length, origin = this.origin + length;
    return Object.assign(this.copy(), { now, origin, dues });
  }

  /** @param {number} number @param {Firing[]} firings @returns {Run} */
  #fire(number, firings) {
    const timer = this.program.timers[number], { rows, symbol } = timer, event = blankEvent();
    if (rows) {
      this.#apply(rows.expand, {});
      event.fields = this.firstKeys(rows);
    }
    this.dues[number] = null;
    const outcome = symbol === null ? null : this.take(symbol, event);
    if (!outcome || outcome.run) firings.push({ timer, event, taken: outcome?.taken ?? [] });
    if (!outcome?.run && rows) this.#apply(rows.dismiss, { event });
    return outcome?.run ?? this;
  }

  /**
   * A key without a type has three columns: whether it is an int, that int, and a string.
   * @param {TimerRows} rows
   */
  firstKeys(rows) {
    const evaluator = this.evaluator(this.earliest(rows).reading);
    const columns = rows.first_keys.map(({ value }) => evaluator.value(value));
    /** @type {Map<string, Value>} */
    const keys = new Map();
    rows.first_keys.forEach(({ part: { kind, name } }, i) => {
      if (!keys.has(name)) keys.set(name, columns[kind === "field" ? i : i + (columns[i] ? 1 : 2)]);
    });
    return keys;
  }
}
