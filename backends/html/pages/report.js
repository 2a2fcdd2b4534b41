// The report page's entry point. It shows the totals and the findings of one run of the monitor.
"use strict";

/** @param {Refusal} refusal @param {boolean} isLater Whether an earlier event was refused too. */
function explanation({ reason, message, notes, expected }, isLater) {
  const lines = expected.length > 0 ? [...notes, `expected: ${expected.join(", ")}`] : notes;
  const mark = html("p", { class: "muted" }, "A later violation, which may follow from the first.");
  return html("div", { class: `callout ${isLater ? "warning" : "error"}` },
    html("p", {}, html("strong", {}, reason), ` ${message}`),
    ...(isLater ? [mark] : lines.map((line) => html("p", { class: "muted" }, line))));
}

/** @param {Conversation} conversation @param {ReportData} data */
function conversationPanel({ key, row, roles, earlier, later, events }, data) {
  const { noun, violating, repairs } = data;
  const first = events.findIndex((event) => event.fault);
  const rows = events.map((event, i) => !event.fault ? event : {
    ...event,
    style: i > first ? "refused later" : "refused",
    note: explanation(event.fault, i > first),
  });
  const repair = row === null ? "" : repairs[violating[row][3] - 1] ?? "";
  const isLinked = row !== null && document.getElementById(`row-${row}`) === null;
  return html("article", { class: "panel", ...(isLinked ? { id: `row-${row}` } : {}) },
    html("div", { class: "bar" }, html("h3", {}, key || `The ${noun}`),
      html("span", {}, counted(earlier + events.length + later, "event"))),
    repair ? html("p", { class: "repair" }, repair) : "",
    html("div", { class: "scroll" }, sequenceChart(roles, rows, earlier, later)));
}

/** @param {ReportData} data */
function showTally({ kinds, noun }) {
  if (kinds.length === 0) return;
  const rows = kinds.map((kind, i) => {
    const share = `width: ${100 * kind.conversations / kinds[0].conversations}%`;
    const title = `${i + 1}. ${kindTitle(kind)}`;
    return [
      html("div", { class: "count" }, grouped(kind.conversations), html("span", { style: share })),
      kind.examples.length > 0 ? html("a", { href: `#kind-${i + 1}` }, title) : title,
      kind.expected.join(", ") || (kind.message === null ? "" : "nothing more"),
      kind.repairs.slice(0, 2).map(([text, count]) => `${text} (${grouped(count)})`).join("\n"),
      `${kind.file}:${kind.line}`];
  });
  byId("tally").append(html("h2", {}, `${counted(kinds.length, "kind")} of violation`),
    html("p", { class: "muted" }, `Each ${noun} counts once, by its first violation.`),
    tablePanel(["Count", "Kind", "Expected", "Likely cause", "Example"], rows));
}

/** @param {ReportData} data */
function showKinds(data) {
  data.kinds.forEach((kind, i) => {
    if (kind.examples.length === 0) return;
    const [first, ...others] = kind.examples.map((each) => conversationPanel(each, data));
    const more = html("details", {}, html("summary", {}, counted(others.length, "more example")),
      ...others);
    byId("violations").append(html("h2", { id: `kind-${i + 1}` }, `${i + 1}. ${kindTitle(kind)}`),
      html("p", { class: "muted" },
        `The first violation of ${counted(kind.conversations, data.noun)}.`),
      first, others.length > 0 ? more : "");
  });
}

/** @param {ReportData} data */
function showAutomaton({ svg: picture, noun, has_each: hasEach, totals }) {
  if (noun !== "conversation" || totals.events === 0) return;
  const why = hasEach ? "--each follows several runs in one conversation"
    : "it is too large to read";
  const caption = picture === null ? `There is no picture, since ${why}.`
    : "× is how often a transition was taken, and ✗ how many conversations had their first " +
      "violation in a state. A count is a range where only a condition could tell.";
  byId("automaton").append(html("h2", {}, "The automaton"), html("p", { class: "muted" }, caption),
    picture === null ? "" : html("div", { class: "panel scroll picture" }, parsedPicture(picture)));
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
    ["skipped", totals.skipped, ""], ["duplicates", totals.duplicates, ""]];
  for (const [name, count, tone] of [...always, ...unusual.filter(([, count]) => count > 0)]) {
    byId("totals").append(html("div", { class: `panel ${tone}` },
      html("dt", {}, name), html("dd", {}, grouped(count))));
  }
}

/** @param {ReportData} data */
function showReport(data) {
  const { totals, noun, incomplete, malformed, disordered } = data;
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

  byId("diagnostics").append(
    ...data.diagnostics.map((text) => html("pre", { class: "callout warning" }, text.trimEnd())));
  showTally(data);
  if (data.chosen) {
    byId("chosen").append(html("h2", {}, `The chosen ${noun}`),
      conversationPanel(data.chosen, data));
  }
  showAutomaton(data);
  showKinds(data);
  if (data.violating.length > 0) {
    byId("finder").append(html("h2", {}, `Every violating ${noun}`), ...finderPanel(data));
  }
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
