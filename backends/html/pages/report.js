// The report page's entry point. It shows the totals and the findings of one run of the monitor.
"use strict";

/** @param {Refusal} refusal */
function explanation({ reason, message, notes, expected }) {
  const lines = expected.length > 0 ? [...notes, `expected: ${expected.join(", ")}`] : notes;
  return html("div", { class: "callout error" },
    html("p", {}, html("strong", {}, reason), ` ${message}`),
    ...lines.map((line) => html("p", { class: "muted" }, line)));
}

/** @param {Conversation} conversation @param {string} noun */
function conversationPanel({ key, roles, earlier, later, events }, noun) {
  const rows = events.map((event) =>
    event.fault ? { ...event, style: "refused", note: explanation(event.fault) } : event);
  return html("article", { class: "panel" },
    html("div", { class: "bar" }, html("h3", {}, key || `The ${noun}`),
      html("span", {}, counted(earlier + events.length + later, "event"))),
    html("div", { class: "scroll" }, sequenceChart(roles, rows, earlier, later)));
}

/** @param {string[]} headings @param {string[][]} rows */
function tablePanel(headings, rows) {
  /** @param {string} tag @param {string[]} cells */
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  return html("div", { class: "panel scroll" },
    html("table", {}, row("th", headings), ...rows.map((cells) => row("td", cells))));
}

/**
 * @param {string} id @param {string} noun @param {number} shown @param {number} total
 * @param {Node[]} panels
 */
function showSection(id, noun, shown, total, panels) {
  if (shown === 0) return;
  const capped = `This shows the first ${shown}, and leaves out ${grouped(total - shown)} more.`;
  byId(id).append(html("h2", {}, counted(Math.max(total, shown), noun)),
    total > shown ? html("p", { class: "capped muted" }, capped) : "", ...panels);
}

/** @param {ReportData} data */
function showTotals({ totals, noun, passed }) {
  /** @type {[string, number, string][]} */
  const always = [["events", totals.events, ""], [`${noun}s`, totals.conversations, ""],
    ["violations", totals.violations, totals.violations > 0 ? "error" : passed ? "good" : ""]];
  /** @type {[string, number, string][]} */
  const unusual = [["incomplete", totals.incomplete, "warning"],
    ["malformed", totals.malformed, "warning"], ["undecided", totals.undecided, "warning"],
    ["doubtful", totals.doubtful, "warning"], ["disorders", totals.disordered, "warning"],
    ["stray times", totals.strays, "warning"], ["idle", totals.idle, ""],
    ["skipped", totals.skipped, ""]];
  for (const [name, count, tone] of [...always, ...unusual.filter(([, count]) => count > 0)]) {
    byId("totals").append(html("div", { class: `panel ${tone}` },
      html("dt", {}, name), html("dd", {}, grouped(count))));
  }
}

/** @param {ReportData} data */
function showReport(data) {
  const { totals, noun, conversations, incomplete, malformed, disordered } = data;
  document.title = `${data.title}: report`;
  byId("title").textContent = data.title;
  byId("logs").textContent = `Checked against ${data.logs.join(", ")}`;
  byId("summary").textContent = data.summary;
  const hasDoubts = !data.passed || totals.incomplete + totals.doubtful + totals.strays > 0;
  byId("summary").classList.add(totals.violations > 0 ? "error" : hasDoubts ? "warning" : "good");
  byId("interrupted").hidden = !data.interrupted;
  showTotals(data);
  byId("skipped").hidden = !data.skipped_labels;
  byId("skipped").textContent = `Skipped labels: ${data.skipped_labels}`;

  showSection("violations", `violating ${noun}`, conversations.length,
    totals.violating_conversations, conversations.map((each) => conversationPanel(each, noun)));
  const columns = incomplete.some(({ open }) => open) ? 4 : 3;
  showSection("incomplete", `incomplete ${noun}`, incomplete.length, totals.incomplete,
    [tablePanel(["Key", "Place", "Expected", "Open"].slice(0, columns),
      incomplete.map(({ key, place, expected, open = [] }) =>
        [key || "—", place, expected.join(", "), open.join(", ")].slice(0, columns)))]);
  showSection("malformed", "malformed record", malformed.length, totals.malformed,
    [tablePanel(["Place", "Problem"], malformed.map(({ place, message }) => [place, message]))]);
  showSection("disordered", "suspect time", disordered.length, totals.disordered + totals.strays,
    [tablePanel(["Place", "Problem", "What to do"],
      disordered.map(({ place, message, remedy }) => [place, message, remedy]))]);
}

showReport(pageData());
