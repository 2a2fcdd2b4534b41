// The explorer's state diagram panel.
/* exported Diagram */
"use strict";

/** The state diagram: Graphviz's picture if there is one, or else the current neighbourhood. */
class Diagram {
  canvas = byId("canvas");
  /** Which of the current nodes to keep in view, if boxes make them several. */
  latest = 0;
  viewport = new Viewport(byId("diagram"), this.canvas);

  /** @param {Automaton} automaton @param {string | null} picture */
  constructor(automaton, picture) {
    this.automaton = automaton;
    this.isWhole = picture !== null;
    if (picture === null) byId("diagram-title").textContent = "States nearby";
    else this.canvas.append(parsedPicture(picture));
    byId("zoom-in").onclick = () => this.viewport.zoom(1.25);
    byId("zoom-out").onclick = () => this.viewport.zoom(0.8);
    byId("fit").onclick = () => this.viewport.fit();
    new ResizeObserver(() => this.frame()).observe(this.viewport.frame);
  }

  /** Shows as much as stays legible, and in any case the current state. */
  frame() {
    this.viewport.fit(0.8);
    this.revealCurrent();
  }

  revealCurrent() {
    const current = this.canvas.querySelector(`#state-${this.latest}.current`) ??
      this.canvas.querySelector(".current");
    if (current) this.viewport.reveal(current);
  }

  /** @param {number} state @param {Step} [arrival] */
  show(state, arrival) {
    if (!this.isWhole) {
      this.canvas.replaceChildren(drawNeighbourhood(this.automaton, state, arrival));
      this.frame();
      return;
    }
    for (const each of this.canvas.querySelectorAll(".current, .taken")) {
      each.classList.remove("current", "taken");
    }
    const { shown } = this.automaton.at(state);
    for (const node of shown) {
      const current = this.canvas.querySelector(`#state-${node}`);
      if (current) this.highlight(current);
    }
    if (arrival) this.markArrow(this.automaton.at(arrival.state).shown, shown);
    this.revealCurrent();
  }

  /** Marks the last step's arrow. @param {number[]} before @param {number[]} after */
  markArrow(before, after) {
    const reached = after.filter((node) => !before.includes(node));
    this.latest = reached[0] ?? this.latest;
    const arrows = before.flatMap((from) => (reached.length > 0 ? reached : [from])
      .flatMap((to) => [...this.canvas.querySelectorAll(`[id^="arrow-${from}-${to}-"]`)]));
    // The data does not say which of several parallel arrows an event takes.
    if (arrows.length === 1) arrows[0].classList.add("taken");
  }

  /** Marks the current state. @param {Element} node */
  highlight(node) {
    node.classList.add("current");
    // The text colour that suits the highlighted shape would be invisible beside it.
    const shape = node.querySelector("ellipse, path, polygon")?.getBoundingClientRect();
    if (!shape) return;
    for (const text of node.querySelectorAll("text")) {
      const box = text.getBoundingClientRect(), middle = box.top + box.height / 2;
      text.classList.toggle("outside", middle < shape.top || middle > shape.bottom ||
        box.right < shape.left + shape.width / 2 || box.left > shape.left + shape.width / 2);
    }
  }
}
