// The explorer's panel that shows what can follow the current state, as a tree.
/* exported Tree */
"use strict";

/** The continuations of a state. Branches are built as they unfold, since the tree is infinite. */
class Tree {
  root = byId("tree");
  /** @type {WeakMap<Element, Position>} */
  entries = new WeakMap();

  /** @param {(position: Position) => void} choose */
  constructor(choose) {
    this.choose = choose;
    this.root.addEventListener("keydown", (event) => this.press(event));
  }

  /** @param {Position} position */
  show(position) {
    const hadFocus = this.root.contains(document.activeElement);
    const top = this.branches(position);
    this.root.replaceChildren(...top);
    // Unfold level by level, as long as the whole tree stays short enough to read at a glance.
    for (let level = top, rows = level.length; level.length > 0;) {
      for (const item of level) rows += rows > 9 ? 0 : Tree.choices(this.entry(item)).length;
      if (rows > 9) break;
      level = level.flatMap((item) => this.unfold(item));
    }
    top[0]?.setAttribute("tabindex", "0");
    if (hadFocus) top[0]?.focus();
  }

  /** @param {Element} item */
  entry(item) {
    return /** @type {Position} */ (this.entries.get(item));
  }

  /** Each event is taken with its suggested values. @param {Position} position */
  static choices(position) {
    return position.offers().flatMap(({ choice, reason }) =>
      reason || choice.name === WAIT ? [] : [choice]);
  }

  /** @param {Position} from */
  branches(from) {
    return Tree.choices(from).map((choice) => {
      const next = /** @type {Position} */ (from.after(choice));
      const name = withValues(choice.name, choice.values);
      const { node, canEnd, isCut, isLast } = next.summary;
      const remark = [canEnd && (isLast && !isCut ? "ends" : "can end"), isCut && "page ends",
        isLast && !canEnd && !isCut && "stops", `state ${node}`].filter(Boolean).join(" · ");
      const fold = html("span", { class: "fold" });
      const row = html("div", { class: "entry" },
        fold, html("span", { class: "name" }, name), html("span", { class: "muted" }, remark));
      const item = html("li",
        { role: "treeitem", tabindex: -1, "aria-label": `${name}, ${remark}` }, row);
      if (!isLast) item.ariaExpanded = "false";
      this.entries.set(item, next);
      row.onclick = ({ target }) => {
        this.focus(item);
        if (target !== fold || isLast) this.choose(next);
        else if (item.ariaExpanded === "true") this.fold(item);
        else this.unfold(item);
      };
      return item;
    });
  }

  /** @param {HTMLElement} item */
  unfold(item) {
    if (item.ariaExpanded !== "false") return [];
    const branches = this.branches(this.entry(item));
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
      case "Enter": case " ": this.choose(this.entry(item)); break;
      default: return;
    }
    event.preventDefault();
  }
}
