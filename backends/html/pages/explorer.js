// The explorer page's entry point. The reader builds a trace, event by event, and the panels
// follow.
"use strict";

const MAX_CHART_ROWS = 100;

/** Keeps the trace, and shows where it leads in every panel and in the URL. */
class Explorer {
  /** @type {Values} */
  inputs = new Map();
  /** Null while no inputs have met the assumptions. @type {Position | null} */
  position = null;

  /** @param {ExplorerData} data */
  constructor(data) {
    this.data = data;
    this.automaton = new Automaton(data);
    this.rules = data.values && new Rules(data, data.values);
    this.source = new Source(data);
    this.diagram = new Diagram(this.automaton, data);
    this.next = new NextPanel((next) => this.go(next));
    this.tree = new Tree((next) => this.go(next));
    this.values = this.rules && new ValuesPanel(this.rules, (inputs) => this.restart(inputs));
    this.faultRoutes = data.faults.map((fault, number) => this.routeOf(fault, number));
  }

  start() {
    const { title, captions, faults, states } = this.data;
    document.title = byId("title").textContent = title;
    byId("captions").textContent = captions.join("\n");
    byId("faults").append(...faults.map((fault, i) =>
      this.faultNotice(fault, this.faultRoutes[i])));
    if (states.length === 0) {
      document.querySelector("main")?.classList.add("stateless");
      byId("undo").hidden = byId("reset").hidden = true;
      document.querySelector("details")?.setAttribute("open", "");
      this.source.show(faults.flatMap(Explorer.marksOf));
      return;
    }
    byId("undo").onclick = () => this.go(this.position?.before ?? this.position);
    byId("reset").onclick = () => this.go(this.path().at(0) ?? null);
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("hashchange", () => this.openLink());
    new ResizeObserver(() => Explorer.revealLatest()).observe(byId("chart"));
    this.openLink();
  }

  /** @param {Fault} fault @returns {Mark[]} */
  static marksOf(fault) {
    return fault.marks.map((mark) => ({ ...mark, kind: fault.severity }));
  }

  /** @param {Values} inputs @returns {Position | string} Or why no run starts with them. */
  first(inputs) {
    return this.rules ? ValuePosition.start(this.rules, inputs)
      : new TablePosition(this.data, this.automaton, 0);
  }

  /**
   * The way to a fault, if it has one.
   * @param {Fault} fault @param {number} number @returns {Route | null}
   */
  routeOf({ trace }, number) {
    const { rules } = this, run = rules?.values.runs[number];
    if (rules && run) {
      const inputs = ValuePosition.inputsOf(rules, run.start);
      const first = ValuePosition.start(rules, inputs);
      return { inputs, choices: typeof first === "string" ? [] : first.replay(run.steps) };
    }
    /** @param {number} event */
    const nameOf = (event) =>
      (rules?.values.forms[rules.values.events[event].form] ?? this.data.events[event]).name;
    const choices = trace?.map((event) => ({ name: nameOf(event), values: new Map() }));
    return choices ? { inputs: new Map(), choices } : null;
  }

  /** @param {Fault} fault @param {Route | null} way */
  faultNotice(fault, way) {
    const button = html("button", {}, way ? "Show trace" : "Show in source");
    button.hidden = this.data.states.length === 0 || (!way && fault.marks.length === 0);
    button.onclick = () => {
      if (way) this.open(way, fault);
      else this.show(this.position, fault);
      this.updateLink();
    };
    const heading = html("summary", {},
      html("strong", {}, `${fault.severity}[${fault.code}]`), ` ${fault.message}`);
    return html("div", { class: `callout ${fault.severity}` },
      html("details", {}, heading, html("pre", {}, fault.text)), button);
  }

  /** The positions from the start to the present one. */
  path() {
    const path = [];
    for (let at = this.position; at; at = at.before) path.push(at);
    return path.reverse();
  }

  /** @returns {Route} */
  route() {
    return { inputs: this.inputs, choices: this.path().flatMap((each) => each.choice ?? []) };
  }

  openLink() {
    const link = readLink(location.hash), { faults } = this.data;
    if (link) {
      this.open(link);
      return;
    }
    const errors = [...faults.keys()].filter((i) => faults[i].severity === "error");
    const first = errors.find((i) => this.faultRoutes[i]) ?? errors.at(0) ?? -1;
    this.open(this.faultRoutes[first] ?? { inputs: new Map(), choices: [] }, faults[first]);
  }

  /**
   * Inputs that the route lacks are the suggested ones.
   * @param {Route} way @param {Fault} [fault]
   */
  open({ inputs, choices }, fault) {
    const suggested = this.rules ? [...ValuePosition.inputsOf(this.rules)] : [];
    this.inputs = new Map(suggested.map(([name, value]) => [name, inputs.get(name) ?? value]));
    const first = this.first(this.inputs);
    this.values?.showInputs(this.inputs, typeof first === "string" ? first : "");
    if (typeof first !== "string") {
      this.follow(first, choices, fault);
      return;
    }
    this.show(null, fault);
    byId("notice").textContent = `No run starts with these inputs: ${first}.`;
  }

  /** Runs the trace so far with other inputs. @param {Values} inputs */
  restart(inputs) {
    const first = this.first(inputs), { choices } = this.route();
    if (typeof first === "string") return first;
    this.inputs = inputs;
    this.follow(first, choices);
    this.updateLink();
    return "";
  }

  /**
   * Goes as far as the choices are allowed.
   * @param {Position} first @param {Choice[]} choices @param {Fault} [fault]
   */
  follow(first, choices, fault) {
    let at = first, notice = "";
    for (const [done, choice] of choices.entries()) {
      const next = at.after(choice);
      if (typeof next === "string") {
        notice = `The trace was followed for ${done} of its ${counted(choices.length, "event")}: ` +
          `“${withValues(choice.name, choice.values)}” ${next}.`;
        break;
      }
      at = next;
    }
    this.show(at, fault, notice);
  }

  /** @param {Position | null} position */
  go(position) {
    if (!position) return;
    const focused = document.activeElement;
    const name = focused?.closest("form")?.querySelector("button")?.value;
    this.show(position);
    if (focused && !focused.isConnected && document.activeElement === document.body) {
      const buttons = [...byId("allowed").querySelectorAll("button")];
      const same = buttons.find((each) => each.value === name);
      (same ?? buttons[0] ?? byId("undo")).focus({ preventScroll: true });
    }
    this.updateLink();
  }

  updateLink() {
    history.replaceState(null, "", linkTo(this.route()));
  }

  /** @param {Position | null} position @param {Fault} [chosen] */
  show(position, chosen, notice = "") {
    this.position = position;
    byId("notice").textContent = notice;
    byId("undo").ariaDisabled = byId("reset").ariaDisabled = `${!position?.before}`;
    document.querySelector("main")?.classList.toggle("unstarted", !position);
    if (!position) {
      this.source.show(chosen ? Explorer.marksOf(chosen) : []);
      return;
    }
    const link = linkTo(this.route()), { faults } = this.data;
    const fault =
      chosen ?? faults[this.faultRoutes.findIndex((way) => way && linkTo(way) === link)];
    const isShown = !notice && this.faultRoutes[faults.indexOf(fault)];

    this.next.show(position, isShown ? fault : undefined);
    this.tree.show(position);
    if (position instanceof ValuePosition) this.values?.show(position);
    this.source.show([
      ...(fault ? Explorer.marksOf(fault) : []), ...position.marks(),
      ...position.locks().map(({ place }) => ({ place, kind: "locked" })),
    ]);
    this.showChart();
    this.diagram.show(position.state, position.lighting());
  }

  showChart() {
    let count = 0;
    const all = this.path().flatMap((each) => each.events)
      .map((event) => ({ ...event, place: event.isRemark || event.isMissed ? "" : `${++count}` }));
    const shown = all.slice(-MAX_CHART_ROWS);
    const roles = [...new Set([...this.data.roles,
      ...shown.flatMap(({ from, to }) => from === null ? to : [from, ...to])])];
    const rows = shown.map((event, i) => ({
      ...event, from: event.from === null ? null : roles.indexOf(event.from),
      to: event.to.map((name) => roles.indexOf(name)),
      style: event.isMissed ? "refused" : i === shown.length - 1 ? "latest" : "",
    }));
    byId("length").textContent = count === 0 ? "no events yet" : counted(count, "event");
    update(byId("chart"), [sequenceChart(roles, rows, all.length - shown.length, 0)]);
    Explorer.revealLatest();
  }

  /** With many roles, the newest event can also be off to one side. */
  static revealLatest() {
    const chart = byId("chart"), label = chart.querySelector("li:last-child .label");
    chart.scrollTop = chart.scrollHeight;
    if (!label) return;
    const frame = chart.getBoundingClientRect(), box = label.getBoundingClientRect();
    if (box.left < frame.left || box.right > frame.left + chart.clientWidth) {
      chart.scrollLeft += (box.left + box.right - chart.clientWidth) / 2 - frame.left;
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    // A held key would change the URL faster than browsers allow.
    if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    if (event.target instanceof Element && event.target.matches("input, select")) return;
    const key = event.key.toLowerCase();
    if (/^[1-9]$/.test(key)) byId("allowed").querySelectorAll("button")[Number(key) - 1]?.click();
    else if (key === "u" || key === "backspace") byId("undo").click();
    else if (key === "r") byId("reset").click();
    else return;
    event.preventDefault();
  }
}

new Explorer(exactJson(byId("data").textContent ?? "")).start();
