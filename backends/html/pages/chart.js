// Draws a sequence chart. Both the explorer and the report use it.
/* exported sequenceChart, route */
"use strict";

/** @typedef {Message & {place: string, style?: string, note?: Node}} ChartRow */

/** Who sends a message to whom, in words. @param {string[]} roles @param {Message} message */
function route(roles, { from, to, timeout }) {
  const sender = from === null ? "" : roles[from];
  const receivers = to.map((role) => roles[role]).join(", ");
  if (sender || receivers) return `${sender} → ${receivers}`.trim();
  return timeout ? "timeout" : "";
}

/** The grid line of a role's lifeline. @param {number} role */
const lifeline = (role) => 2 * role + 3;

/** @param {number} begin @param {number} end */
const columns = (begin, end) => `grid-column: ${begin} / ${end}`;

/** @param {Message} message */
function chartArrows({ from, to }) {
  /** @param {string} kind @param {number} begin @param {number} end */
  const arrow = (kind, begin, end) =>
    html("span", { class: `arrow ${kind}`, style: columns(begin, end) });
  if (from === null) return to.map(lifeline).map((end) => arrow("found", end - 1, end));
  const begin = lifeline(from);
  if (to.length === 0) return [arrow("lost", begin, begin + 1)];
  return to.map(lifeline).map((end) => {
    if (end === begin) return arrow("self", begin, begin + 1);
    return end > begin ? arrow("right", begin, end) : arrow("left", end, begin);
  });
}

/** @param {string[]} roles @param {ChartRow} row */
function chartRow(roles, row) {
  const lines = (row.from === null ? row.to : [row.from, ...row.to]).map(lifeline);
  const first = Math.min(...lines), last = Math.max(...lines);
  const margin = first === last ? 1 : 0;
  const label = lines.length === 0
    ? { class: "label alone", style: columns(2, -1) }
    : { class: "label", style: columns(first - margin, last + margin) };
  const kind = `event ${row.style ?? ""} ${row.timeout ? "timeout" : ""}`;
  // A narrow label should break before its values, and not inside a name.
  const pieces = row.label.split(/(?=\()/).flatMap((piece, i) => i ? [html("wbr"), piece] : piece);
  return html("li", { class: kind, title: route(roles, row) },
    html("span", { class: "place" }, row.place), html("span", label, ...pieces),
    ...chartArrows(row), row.note ?? "");
}

/**
 * The chart is HTML rather than SVG, so that long labels wrap and it fits any width.
 * @param {string[]} roles @param {ChartRow[]} rows
 * @param {number} earlier @param {number} later How many events are left out at either end.
 */
function sequenceChart(roles, rows, earlier, later) {
  /** @param {number} count @param {string} noun */
  const gap = (count, noun) => count === 0 ? ""
    : html("li", {}, html("span", { class: "gap" }, `${counted(count, noun)} not shown`));
  const longest = Math.min(14, Math.max(0, ...roles.map((role) => role.length)));
  const style = `--roles: ${Math.max(roles.length, 1)}; --longest-role: ${longest}`;
  return html("div", { class: "chart", style },
    html("div", { class: "lifelines" }, ...roles.map(() => html("span"))),
    html("div", { class: "roles" }, ...roles.map((role) => html("span", {}, role))),
    html("ol", {}, gap(earlier, "earlier event"), ...rows.map((row) => chartRow(roles, row)),
      gap(later, "later event")));
}
