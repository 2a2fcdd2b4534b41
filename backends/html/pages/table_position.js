// Where a trace leads in a spec without values, for which gtc has computed every state.
/* exported TablePosition */
"use strict";

/** @implements {Position} */
class TablePosition {
  /** @type {Position | null} */
  before = null;
  /** @type {Choice | null} */
  choice = null;
  /** @type {ChartEvent[]} */
  events = [];
  /** @type {Step | undefined} */
  arrival = undefined;

  /** @param {ExplorerData} data @param {Automaton} automaton @param {number} state */
  constructor(data, automaton, state) {
    this.data = data;
    this.automaton = automaton;
    this.state = state;
    const { node, canEnd, isCut, isLast } = automaton.at(state);
    this.summary = { node, canEnd, isCut, isLast };
  }

  /** @returns {Offer[]} */
  offers() {
    return this.automaton.stepsFrom(this.state).map(({ event }) => {
      const message = this.data.events[event];
      return {
        choice: { name: message.name, values: new Map() }, title: message.name, blanks: [],
        route: route(this.data.roles, message), detail: message.detail, condition: "", reason: "",
      };
    });
  }

  /** @param {Choice} choice @returns {Position | string} */
  after(choice) {
    const step = this.automaton.stepsFrom(this.state)
      .find(({ event }) => this.data.events[event].name === choice.name);
    if (!step) return this.summary.isCut ? "leads beyond this page" : "is not allowed here";
    const { label, from, to, timeout } = this.data.events[step.event], { roles } = this.data;
    return Object.assign(new TablePosition(this.data, this.automaton, step.state), {
      before: this, choice, arrival: { event: step.event, state: this.state },
      events: [{ label, timeout, from: from === null ? null : roles[from],
        to: to.map((role) => roles[role]) }],
    });
  }

  locks() {
    return this.automaton.at(this.state).locks.map((lock) => this.data.locks[lock]);
  }

  /** @returns {Mark[]} */
  marks() {
    return this.automaton.at(this.state).places.map((place) => ({ place, kind: "active" }));
  }

  /** @returns {Lighting} */
  lighting() {
    const { arrival } = this;
    return {
      nodes: new Map([[this.summary.node, []]]), arrival,
      moves: arrival
        ? [{ event: arrival.event, from: [this.automaton.at(arrival.state).node] }] : [],
    };
  }
}
