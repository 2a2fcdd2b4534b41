// Draws one state with its predecessors and successors, for automata too large to show whole.
/* exported drawNeighbourhood */
"use strict";

const NEAR = { radius: 16, row: 40, predecessors: 5, successors: 200, letters: 24 };

/**
 * Short forms of some names. A long one keeps its start, and the part in which it differs from the
 * name most like it. Names that would still look alike stay whole.
 * @param {string[]} names @returns {Map<string, string>}
 */
function abbreviations(names) {
  const sorted = [...new Set(names)].sort().map((name) => [...name]), head = NEAR.letters / 2;
  const short = sorted.map((letters, i) => {
    if (letters.length <= NEAR.letters + 1) return letters.join("");
    const shared = Math.max(...[sorted[i - 1], sorted[i + 1]].map((other = []) => {
      const at = letters.findIndex((letter, j) => letter !== other[j]);
      return at < 0 ? letters.length : at;
    }));
    /** @param {number} begin @param {number} end */
    const part = (begin, end) =>
      letters.slice(begin, end).join("") + (end < letters.length ? "…" : "");
    if (shared < NEAR.letters - 4) return part(0, NEAR.letters);
    const begin = Math.min(shared - 6, letters.length - head - 4);
    return begin <= head ? part(0, shared + 8) : part(0, head) + part(begin, begin + head + 4);
  });
  return new Map(sorted.map((letters, i) => {
    const isUnique = short.indexOf(short[i]) === short.lastIndexOf(short[i]);
    return [letters.join(""), isUnique ? short[i] : letters.join("")];
  }));
}

/** @param {Automaton} automaton @param {number} state @param {number} x @param {number} y */
function nearState(automaton, state, x, y) {
  const { node, canEnd, isCut } = automaton.at(state);
  const size = node > 999 ? 9 : 11;
  return svg("g", { class: isCut ? "state cut" : "state", transform: `translate(${x} ${y})` },
    svg("circle", { r: NEAR.radius - (canEnd ? 2.5 : 0) }),
    canEnd ? svg("circle", { r: NEAR.radius }) : "",
    svg("text", { "text-anchor": "middle", dy: "0.35em", "font-size": size }, `${node}`));
}

/**
 * An arrow that runs right, turns at `bend` to its last height, and runs right again. Arrows that
 * share a bend merge into one line, which keeps dozens of them legible.
 * @param {string[]} names The whole and the short one.
 * @param {number[]} from @param {number} bend @param {number[]} to @param {number[]} label
 */
function nearArrow([name, text], [x0, y0], bend, [x1, y1], [x, y]) {
  const turn = Math.sign(y1 - y0) * 8, tip = x1 - NEAR.radius;
  const d = `M${x0 + NEAR.radius} ${y0} H${bend - 8} q8 0 8 ${turn} V${y1 - turn}
             q0 ${turn} 8 ${turn} H${tip - 6}`;
  return svg("g", {}, svg("title", {}, name), svg("path", { d }),
    svg("polygon", { points: `${tip},${y1} ${tip - 8},${y1 - 3.5} ${tip - 8},${y1 + 3.5}` }),
    svg("text", { x, y: y - 5 }, text));
}

/**
 * A state with a few predecessors on its left, and its successors in columns on its right.
 * @param {Automaton} automaton @param {number} state @param {Step} [arrival] The last step.
 */
function drawNeighbourhood(automaton, state, arrival) {
  const incoming = automaton.stepsTo(state)
    .filter((step) => step.state !== arrival?.state || step.event !== arrival.event);
  if (arrival) incoming.unshift(arrival);
  const before = incoming.slice(0, NEAR.predecessors);
  const outgoing = automaton.stepsFrom(state), after = outgoing.slice(0, NEAR.successors);

  const short =
    abbreviations([...before, ...after].map(({ event }) => automaton.events[event].name));
  /** @param {Step} step */
  const name = (step) => {
    const whole = automaton.events[step.event].name;
    return [whole, short.get(whole) ?? whole];
  };
  /** @param {Step[]} steps */
  const columnWidth = (steps) =>
    84 + 7.5 * Math.max(3, ...steps.map((step) => name(step)[1].length));
  /** @param {number} row @param {number} rows */
  const height = (row, rows) => (row - (rows - 1) / 2) * NEAR.row;
  const picture = svg("svg", { class: "near" });
  /** @param {number} count @param {number} x @param {number} rows */
  const more = (count, x, rows) => count === 0 ? ""
    : svg("text", { x, y: height(rows, rows) - 4 }, `and ${count} more`);

  const left = before.length === 0 ? 0 : -columnWidth(before) - 12;
  // Draw backwards, so that the last step is painted over the lines that it shares.
  for (const [i, step] of [...before.entries()].reverse()) {
    const y = height(i, before.length);
    const arrow = nearArrow(name(step), [left, y], -44, [0, 0], [left + 24, y]);
    arrow.classList.toggle("taken", step === arrival);
    picture.append(arrow, nearState(automaton, step.state, left, y));
  }
  picture.append(more(incoming.length - before.length, left - NEAR.radius, before.length));

  // With an even number of rows, the line to the further columns passes between two of them.
  const rows = after.length <= 8 ? after.length : 2 * Math.ceil(Math.sqrt(after.length / 2));
  const width = columnWidth(after);
  after.forEach((step, i) => {
    const x = Math.floor(i / rows) * width, y = height(i % rows, rows);
    picture.append(nearArrow(name(step), [0, 0], x + 36, [x + width, y], [x + 48, y]),
      nearState(automaton, step.state, x + width, y));
  });
  picture.append(more(outgoing.length - after.length, 48, rows));

  const current = nearState(automaton, state, 0, 0);
  current.classList.add("current");
  const size = {
    width: Math.ceil(after.length / (rows || 1)) * width - left + NEAR.row,
    height: (Math.max(rows, before.length) + 1) * NEAR.row,
  };
  const viewBox = `${left - NEAR.row / 2} ${-size.height / 2} ${size.width} ${size.height}`;
  return filled(picture, { ...size, viewBox }, [current]);
}
