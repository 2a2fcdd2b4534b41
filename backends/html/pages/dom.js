// Helpers that both pages use to build elements and to format counts.
/* exported html, svg, update, byId, pageData, parsedPicture, grouped, counted */
"use strict";

/** @typedef {Record<string, string | number>} Attributes */

/**
 * Strings become text nodes, so nothing from a spec or a log is ever read as markup.
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {(Node | string)[]} children */
function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Like replaceChildren, but keeps the nodes that stay the same, which then need no new layout.
 * @param {Node} parent @param {Node[]} children They must have no listeners.
 */
function update(parent, children) {
  const before = [...parent.childNodes];
  for (const extra of before.slice(children.length)) extra.remove();
  children.forEach((child, i) => {
    const old = before[i];
    if (!old) parent.appendChild(child);
    else if (old.isEqualNode(child)) return;
    else if (old.cloneNode().isEqualNode(child.cloneNode())) update(old, [...child.childNodes]);
    else old.replaceWith(child);
  });
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Graphviz's SVG as an element, with one pixel for each of its units. @param {string} picture */
function parsedPicture(picture) {
  const root = new DOMParser().parseFromString(picture, "image/svg+xml").documentElement;
  const [, , width, height] = (root.getAttribute("viewBox") ?? "").split(" ");
  return filled(root, { width, height }, []);
}

function pageData() {
  return JSON.parse(byId("data").textContent ?? "");
}

/**
 * Formats a count with commas. The first call of toLocaleString would cause a noticeable delay.
 * @param {number} count
 */
function grouped(count) {
  return `${count}`.replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}
