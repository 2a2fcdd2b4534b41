// The report's searchable list of all violating conversations.
/* exported finderPanel, tablePanel, kindTitle */
"use strict";

/** @param {Kind} kind */
function kindTitle({ reason, rule, message }) {
  const link = reason === "deadline" ? " after" : ":";
  return `${rule ?? reason}${link} ${message ?? "other messages"}`;
}

/**
 * Each cell names its column, so that a narrow screen can show a row as a list.
 * @param {string[]} headings @param {(Node | string)[][]} rows
 */
function tablePanel(headings, rows) {
  return html("div", { class: "panel" }, html("table", {},
    html("tr", { class: "headings" }, ...headings.map((heading) => html("th", {}, heading))),
    ...rows.map((cells) => html("tr", {},
      ...cells.map((cell, i) => html("td", { "data-heading": headings[i] }, cell))))));
}

/** @param {ReportData} data */
function finderPanel({ violating, kinds, repairs, noun }) {
  const pageSize = 20;
  const search = /** @type {HTMLInputElement} */ (html("input", {
    type: "search", placeholder: "Part of a key, or FILE:LINE", "aria-label": "Key or place" }));
  const choice = /** @type {HTMLSelectElement} */ (html("select", { "aria-label": "Kind" },
    html("option", { value: "" }, "Every kind"),
    ...kinds.map((kind, i) => html("option", { value: i }, `${i + 1}. ${kindTitle(kind)}`))));
  const results = html("div", { class: "results" });

  /** @param {number} row */
  function cells(row) {
    const [key, place, kind, repair] = violating[row];
    const name = key || "—";
    const isCharted = document.getElementById(`row-${row}`) !== null;
    return [isCharted ? html("a", { href: `#row-${row}` }, name) : name, place,
      `${kind + 1}. ${kindTitle(kinds[kind])}`, repairs[repair - 1] ?? ""];
  }

  /** @param {number} most */
  function show(most) {
    const text = search.value.trim(), wanted = choice.value === "" ? null : Number(choice.value);
    /** @type {number[]} */
    const exact = [];
    /** @type {number[]} */
    const partial = [];
    violating.forEach(([key, place, kind], row) => {
      if (wanted !== null && kind !== wanted) return;
      if (key === text || place === text) exact.push(row);
      else if (key.includes(text) || place.includes(text)) partial.push(row);
    });
    const found = exact.concat(partial), shown = found.slice(0, most);
    const more = html("button", {}, "Show more");
    more.onclick = () => show(5 * most);
    const cut = found.length > most ? `, of which these are the first ${grouped(most)}` : "";
    results.replaceChildren(
      html("p", { class: "muted", role: "status" }, `${counted(found.length, noun)}${cut}`),
      shown.length === 0 ? "" : tablePanel(["Key", "First violation", "Kind", "Likely cause"],
        shown.map(cells)),
      found.length > most ? more : "");
  }

  search.oninput = choice.onchange = () => show(pageSize);
  show(pageSize);
  return [html("div", { class: "controls" }, search, choice), results];
}
