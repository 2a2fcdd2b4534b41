// The explorer's state diagram panel.
/* exported Diagram */
"use strict";

/** The state diagram: Graphviz's picture if there is one, or else the current neighbourhood. */
class Diagram {
  canvas = byId("canvas");
  /** Which of the current nodes to keep in view, if boxes make them several. */
  latest = 0;
  viewport = new Viewport(byId("diagram"), this.canvas);

  /** @param {Automaton} automaton @param {ExplorerData} data */
  constructor(automaton, { svg: picture, arrows }) {
    this.arrows = arrows;
    this.automaton = automaton;
    this.isWhole = picture !== null;
    if (picture === null) byId("diagram-title").textContent = "States nearby";
    else this.canvas.append(parsedPicture(picture));
    byId("zoom-in").onclick = () => this.viewport.zoom(1.25);
    byId("zoom-out").onclick = () => this.viewport.zoom(0.8);
    byId("fit").onclick = () => this.viewport.fit();
    new ResizeObserver(() => this.frame()).observe(this.viewport.frame);
  }

  /** Shows as much as stays legible, unless the reader has zoomed, and the current state. */
  frame() {
    if (!this.viewport.isZoomed) this.viewport.fit(LEGIBLE_SCALE);
    else if (!this.isWhole) this.viewport.centre();
    this.revealCurrent();
  }

  revealCurrent() {
    const current = this.canvas.querySelector(`#state-${this.latest}.current`) ??
      this.canvas.querySelector(".current");
    if (current) this.viewport.reveal(current);
  }

  /** @param {number} state @param {Lighting} lighting */
  show(state, { nodes, moves, arrival }) {
    if (!this.isWhole) {
      this.canvas.replaceChildren(drawNeighbourhood(this.automaton, state, arrival));
      this.frame();
      return;
    }
    for (const each of this.canvas.querySelectorAll(".current, .taken")) {
      each.classList.remove("current", "taken");
    }
    for (const tag of this.canvas.querySelectorAll(".keys")) tag.remove();
    for (const [node, keys] of nodes) {
      const current = this.canvas.querySelector(`#state-${node}`);
      if (!(current instanceof SVGGraphicsElement)) continue;
      this.highlight(current);
      if (keys.length > 0) Diagram.tag(current, keys);
    }
    for (const move of moves) this.markArrows(move, nodes);
    this.revealCurrent();
  }

  /**
   * Names the branches that are in a state.
   * @param {SVGGraphicsElement} node @param {string[]} keys
   */
  static tag(node, keys) {
    const { x, y, width, height } = node.getBBox();
    const text = keys.slice(0, 3).join(", ") + (keys.length > 3 ? ` +${keys.length - 3}` : "");
    node.after(svg("text", { class: "keys", x: x + width / 2, y: y + height + 11 }, text));
  }

  /**
   * Marks the arrow of a move. A branch that is as good as new is shown at its start, where its
   * arrow need not lead.
   * @param {Lighting["moves"][0]} move @param {Lighting["nodes"]} reached
   */
  markArrows({ event, from }, reached) {
    const all = [...this.arrows.entries()]
      .filter(([, [source, , events]]) => from.includes(source) && events.includes(event));
    const arriving = all.filter(([, [, target]]) => reached.has(target));
    for (const [number, [source, target]] of arriving.length > 0 ? arriving : all) {
      this.canvas.querySelector(`#arrow-${source}-${target}-${number}`)?.classList.add("taken");
      this.latest = target;
    }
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
