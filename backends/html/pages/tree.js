// The explorer's panel that shows what can follow the current state, as a tree.
/* exported Tree */
"use strict";

/** The continuations of a state. Branches are built as they unfold, since the tree is infinite. */
class Tree {
  root = byId("tree");
  /** @type {WeakMap<Element, {trace: number[], state: number}>} */
  entries = new WeakMap();

  /** @param {Automaton} automaton @param {(events: number[]) => void} choose */
  constructor(automaton, choose) {
    this.automaton = automaton;
    this.choose = choose;
    this.root.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {number} state */
  show(state) {
    const hadFocus = this.root.contains(document.activeElement);
    const top = this.branches([], state);
    this.root.replaceChildren(...top);
    // Unfold level by level, as long as the whole tree stays short enough to read at a glance.
    for (let level = top, rows = level.length; level.length > 0;) {
      for (const item of level) rows += this.automaton.stepsFrom(this.entry(item).state).length;
      if (rows > 9) break;
      level = level.flatMap((item) => this.unfold(item));
    }
    top[0]?.setAttribute("tabindex", "0");
    if (hadFocus) top[0]?.focus();
  }

  /** @param {Element} item */
  entry(item) {
    return /** @type {{trace: number[], state: number}} */ (this.entries.get(item));
  }

  /** @param {number[]} before @param {number} from */
  branches(before, from) {
    return this.automaton.stepsFrom(from).map(({ event, state }) => {
      const { name } = this.automaton.events[event], trace = [...before, event];
      const { node, canEnd, isCut, isLast } = this.automaton.at(state);
      const remark = [canEnd && (isLast && !isCut ? "ends" : "can end"), isCut && "page ends",
        isLast && !canEnd && !isCut && "stops", `state ${node}`].filter(Boolean).join(" · ");
      const fold = html("span", { class: "fold" });
      const row = html("div", { class: "entry" },
        fold, html("span", { class: "name" }, name), html("span", { class: "muted" }, remark));
      const item = html("li",
        { role: "treeitem", tabindex: -1, "aria-label": `${name}, ${remark}` }, row);
      if (!isLast) item.ariaExpanded = "false";
      this.entries.set(item, { trace, state });
      row.onclick = ({ target }) => {
        this.focus(item);
        if (target !== fold || isLast) this.choose(trace);
        else if (item.ariaExpanded === "true") this.fold(item);
        else this.unfold(item);
      };
      return item;
    });
  }

  /** @param {HTMLElement} item */
  unfold(item) {
    if (item.ariaExpanded !== "false") return [];
    const { trace, state } = this.entry(item), branches = this.branches(trace, state);
    item.append(html("ul", { role: "group" }, ...branches));
    item.ariaExpanded = "true";
    return branches;
  }

  /** @param {HTMLElement} item */
  fold(item) {
    item.querySelector("ul")?.remove();
    item.ariaExpanded = "false";
  }

  /** Only the focused item is a tab stop. @param {HTMLElement | null | undefined} item */
  focus(item) {
    if (!item) return;
    this.root.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    item.tabIndex = 0;
    item.focus({ preventScroll: true });
    item.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const items = [...this.root.querySelectorAll("li")];
    const index = items.findIndex((each) => each === event.target), item = items[index];
    if (!item || event.ctrlKey || event.metaKey || event.altKey) return;
    const isOpen = item.ariaExpanded === "true";
    switch (event.key) {
      case "ArrowDown": this.focus(items[index + 1]); break;
      case "ArrowUp": this.focus(items[index - 1]); break;
      case "Home": this.focus(items[0]); break;
      case "End": this.focus(items.at(-1)); break;
      case "ArrowRight":
        if (isOpen) this.focus(items[index + 1]);
        else this.unfold(item);
        break;
      case "ArrowLeft":
        if (isOpen) this.fold(item);
        else this.focus(item.parentElement?.closest("li"));
        break;
      case "Enter": case " ": this.choose(this.entry(item).trace); break;
      default: return;
    }
    event.preventDefault();
  }
}
