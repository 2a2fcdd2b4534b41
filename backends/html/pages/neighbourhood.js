// Draws one state with its predecessors and successors, for automata too large to show whole.
/* exported drawNeighbourhood */
"use strict";

const NEAR = { radius: 16, row: 40, predecessors: 5, successors: 200, letters: 24 };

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
 * @param {string} name @param {number[]} from @param {number} bend @param {number[]} to
 * @param {number[]} label
 */
function nearArrow(name, [x0, y0], bend, [x1, y1], [x, y]) {
  const turn = Math.sign(y1 - y0) * 8, tip = x1 - NEAR.radius, letters = [...name];
  const d = `M${x0 + NEAR.radius} ${y0} H${bend - 8} q8 0 8 ${turn} V${y1 - turn}
             q0 ${turn} 8 ${turn} H${tip - 6}`;
  const text = letters.length > NEAR.letters ? `${letters.slice(0, NEAR.letters).join("")}…` : name;
  return svg("g", {}, svg("title", {}, name), svg("path", { d }),
    svg("polygon", { points: `${tip},${y1} ${tip - 8},${y1 - 3.5} ${tip - 8},${y1 + 3.5}` }),
    svg("text", { x, y: y - 5 }, text));
}

/**
 * A state with a few predecessors on its left, and its successors in columns on its right.
 * @param {Automaton} automaton @param {number} state @param {Step} [arrival] The last step.
 */
function drawNeighbourhood(automaton, state, arrival) {
  /** @param {Step} step */
  const name = (step) => automaton.events[step.event].name;
  /** @param {Step[]} steps */
  const columnWidth = (steps) =>
    84 + 7.5 * Math.min(Math.max(3, ...steps.map((step) => name(step).length)), NEAR.letters);
  /** @param {number} row @param {number} rows */
  const height = (row, rows) => (row - (rows - 1) / 2) * NEAR.row;
  const picture = svg("svg", { class: "near" });
  /** @param {number} count @param {number} x @param {number} rows */
  const more = (count, x, rows) => count === 0 ? ""
    : svg("text", { x, y: height(rows, rows) - 4 }, `and ${count} more`);

  const incoming = automaton.stepsTo(state)
    .filter((step) => step.state !== arrival?.state || step.event !== arrival.event);
  if (arrival) incoming.unshift(arrival);
  const before = incoming.slice(0, NEAR.predecessors);
  const left = before.length === 0 ? 0 : -columnWidth(before) - 12;
  // Draw backwards, so that the last step is painted over the lines that it shares.
  for (const [i, step] of [...before.entries()].reverse()) {
    const y = height(i, before.length);
    const arrow = nearArrow(name(step), [left, y], -44, [0, 0], [left + 24, y]);
    arrow.classList.toggle("taken", step === arrival);
    picture.append(arrow, nearState(automaton, step.state, left, y));
  }
  picture.append(more(incoming.length - before.length, left - NEAR.radius, before.length));

  const outgoing = automaton.stepsFrom(state), after = outgoing.slice(0, NEAR.successors);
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
