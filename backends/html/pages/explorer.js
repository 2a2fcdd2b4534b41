// The explorer page's entry point. The reader builds a trace, event by event, and the panels
// follow.
"use strict";

const TRACE_PREFIX = "#trace=";
const MAX_CHART_ROWS = 100;

/** Keeps the trace, and shows where it leads in every panel and in the URL. */
class Explorer {
  /** @type {number[]} */
  trace = [];

  /** @param {ExplorerData} data */
  constructor(data) {
    this.data = data;
    this.automaton = new Automaton(data);
    this.source = new Source(data);
    this.diagram = new Diagram(this.automaton, data.svg);
    this.tree = new Tree(this.automaton, (events) => this.go([...this.trace, ...events]));
  }

  start() {
    const { title, captions, faults, states } = this.data;
    document.title = byId("title").textContent = title;
    byId("captions").textContent = captions.join("\n");
    byId("faults").append(...faults.map((fault) => this.faultNotice(fault)));
    if (states.length === 0) {
      document.querySelector("main")?.classList.add("stateless");
      byId("undo").hidden = byId("reset").hidden = true;
      document.querySelector("details")?.setAttribute("open", "");
      this.source.show(faults.flatMap(Explorer.marksOf));
      return;
    }
    byId("undo").onclick = () => this.go(this.trace.slice(0, -1));
    byId("reset").onclick = () => this.go([]);
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("hashchange", () => this.openLink());
    this.openLink();
  }

  /** @param {Fault} fault @returns {Mark[]} */
  static marksOf(fault) {
    return fault.marks.map((mark) => ({ ...mark, kind: fault.severity }));
  }

  /** @param {Fault} fault */
  faultNotice(fault) {
    const button = html("button", {}, fault.trace ? "Show trace" : "Show in source");
    button.hidden = this.data.states.length === 0 || (!fault.trace && fault.marks.length === 0);
    button.onclick = () => this.go(fault.trace ?? this.trace, fault);
    const heading = html("summary", {},
      html("strong", {}, `${fault.severity}[${fault.code}]`), ` ${fault.message}`);
    return html("div", { class: `callout ${fault.severity}` },
      html("details", {}, heading, html("pre", {}, fault.text)), button);
  }

  openLink() {
    if (!location.hash.startsWith(TRACE_PREFIX)) {
      const errors = this.data.faults.filter((fault) => fault.severity === "error");
      const first = errors.find((fault) => fault.trace) ?? errors.at(0);
      this.show(first?.trace ?? [], first);
      return;
    }
    const list = location.hash.slice(TRACE_PREFIX.length);
    const names = (list ? list.split(",") : []).map((part) => {
      try {
        return decodeURIComponent(part);
      } catch {
        return part; // a damaged link, which then names an unknown event
      }
    });
    const numbers = new Map(this.data.events.map(({ name }, event) => [name, event]));
    this.show(names.map((name) => numbers.get(name) ?? -1));
    const step = this.trace.length;
    if (step === names.length) return;
    byId("notice").textContent =
      `The link was followed for ${step} of its ${counted(names.length, "event")}: ` +
      `“${names[step]}” ${this.whyNot()}.`;
  }

  whyNot() {
    const state = this.automaton.follow(this.trace)[this.trace.length];
    return this.automaton.at(state).isCut ? "leads beyond this page" : "is not allowed here";
  }

  /** @param {number[]} trace @param {Fault} [fault] */
  go(trace, fault) {
    const focused = document.activeElement;
    this.show(trace, fault);
    if (focused && !focused.isConnected && document.activeElement === document.body) {
      const buttons = [...byId("allowed").querySelectorAll("button")];
      const same = buttons.find((each) => each.value === focused.getAttribute("value"));
      (same ?? buttons[0] ?? byId("undo")).focus({ preventScroll: true });
    }
    const names = this.trace.map((event) => encodeURIComponent(this.data.events[event].name));
    history.replaceState(null, "", TRACE_PREFIX + names.join(","));
  }

  /** @param {number[]} wanted @param {Fault} [chosen] */
  show(wanted, chosen) {
    const path = this.automaton.follow(wanted), steps = path.length - 1, state = path[steps];
    const trace = this.trace = wanted.slice(0, steps), key = trace.join();
    const fault = chosen ?? this.data.faults.find((each) => each.trace?.join() === key);
    const { places, locks } = this.automaton.at(state);

    byId("notice").textContent = chosen && steps < wanted.length
      ? `The trace goes on with “${this.data.events[wanted[steps]].name}”, which ${this.whyNot()}.`
      : "";
    byId("undo").ariaDisabled = byId("reset").ariaDisabled = `${steps === 0}`;
    this.showNext(state, fault?.trace ? fault : undefined);
    this.tree.show(state);
    this.source.show([
      ...(fault ? Explorer.marksOf(fault) : []),
      ...places.map((place) => ({ place, kind: "active" })),
      ...locks.map((lock) => ({ place: this.data.locks[lock].place, kind: "locked" })),
    ]);
    this.showChart();
    this.diagram.show(state,
      steps > 0 ? { event: trace[steps - 1], state: path[steps - 1] } : undefined);
  }

  /** @param {number} state @param {Fault} [fault] */
  showNext(state, fault) {
    const { node, canEnd, isCut, isLast, locks } = this.automaton.at(state);
    byId("status").textContent = `state ${node}`;

    const verdicts = [];
    if (fault) verdicts.push(`This trace shows the ${fault.severity} “${fault.code}”.`);
    if (canEnd) verdicts.push(`The protocol ${isLast && !isCut ? "has ended" : "can end here"}.`);
    if (isCut) verdicts.push("The page ends here: it lacks some of what may follow.");
    else if (isLast && !canEnd) verdicts.push("No event is allowed.");
    byId("verdict").textContent = verdicts.join(" ");
    byId("verdict").className =
      `callout ${fault?.severity ?? (canEnd && !isCut ? "good" : "warning")}`;

    byId("allowed").replaceChildren(...this.automaton.stepsFrom(state).map(({ event }, i) => {
      const message = this.data.events[event];
      const button = html("button", { value: event, title: message.detail.join("\n") },
        i < 9 ? html("kbd", {}, `${i + 1}`) : "", html("span", { class: "name" }, message.name),
        html("span", { class: "muted" }, route(this.data.roles, message)));
      button.onclick = () => this.go([...this.trace, event]);
      return button;
    }));
    byId("locked").replaceChildren(...locks.map((lock) => {
      const { name, reason } = this.data.locks[lock];
      return html("li", {},
        html("span", { class: "name" }, name), " ", html("span", { class: "muted" }, reason));
    }));
  }

  showChart() {
    const { length } = this.trace, earlier = Math.max(length - MAX_CHART_ROWS, 0);
    const rows = this.trace.slice(earlier).map((event, i) => {
      const step = earlier + i + 1;
      return { ...this.data.events[event], place: `${step}`, style: step < length ? "" : "latest" };
    });
    const chart = byId("chart");
    byId("length").textContent = length === 0 ? "no events yet" : counted(length, "event");
    update(chart, [sequenceChart(this.data.roles, rows, earlier, 0)]);
    chart.scrollTop = chart.scrollHeight;
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    // A held key would change the URL faster than browsers allow.
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const key = event.key.toLowerCase();
    if (/^[1-9]$/.test(key)) byId("allowed").querySelectorAll("button")[Number(key) - 1]?.click();
    else if (key === "u" || key === "backspace") byId("undo").click();
    else if (key === "r") byId("reset").click();
    else return;
    event.preventDefault();
  }
}

new Explorer(pageData()).start();
