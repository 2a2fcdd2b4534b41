// The graph of the protocol's states, as gtc has computed it for the explorer page.
/* exported Automaton */
"use strict";

/** @typedef {{event: number, state: number}} Step An event, and the state at its other end. */

/** Reads the table of states. */
class Automaton {
  /** @param {ExplorerData} data */
  constructor({ states, events }) {
    this.states = states;
    this.events = events;
  }

  /** @param {number} state */
  at(state) {
    const [node, flags, edges, places, locks] = this.states[state];
    const canEnd = (flags & 1) !== 0, isCut = (flags & 2) !== 0;
    return { node, canEnd, isCut, isLast: edges.length === 0, places, locks };
  }

  /** @param {number} state @returns {Step[]} */
  stepsFrom(state) {
    const edges = this.states[state][2];
    return Array.from({ length: edges.length / 2 },
      (_, i) => ({ event: edges[2 * i], state: edges[2 * i + 1] }));
  }

  /**
   * The steps into a state. A scan of all states takes milliseconds, so there is no index.
   * @param {number} target @returns {Step[]}
   */
  stepsTo(target) {
    const steps = [];
    for (let state = 0; state < this.states.length; state++) {
      const edges = this.states[state][2];
      for (let i = 0; i < edges.length; i += 2) {
        if (edges[i + 1] === target) steps.push({ event: edges[i], state });
      }
    }
    return steps;
  }
}
