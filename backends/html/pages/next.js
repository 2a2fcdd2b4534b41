// The explorer's panel of the events that can come next, with a box for each value that they take.
/* exported NextPanel, valueForm */
"use strict";

/** What a box takes, in words. @param {Blank} blank */
function blankKind({ types, array }) {
  const kinds = types.join(" or ");
  if (array) return `a list of ${kinds} in brackets`;
  return `${kinds.startsWith("i") ? "an" : "a"} ${kinds}`;
}

/** @param {Blank} blank @param {Value | null} value */
function valueBox(blank, value) {
  const { name, types, array, optional } = blank, text = blankText(blank, value);
  const isChoice = !array && types.join() === "bool";
  const box = /** @type {HTMLInputElement} */ (isChoice
    ? html("select", { name }, ...[...optional ? [""] : [], "true", "false"]
      .map((each) => html("option", { value: each }, each || "left out")))
    : html("input", { name, autocomplete: "off", spellcheck: "false", title: blankKind(blank),
      placeholder: optional ? "left out" : "" }));
  box.value = text;
  return box;
}

/**
 * Boxes for some values. `read` gives those that they hold, or says which box holds none.
 * @param {Blank[]} blanks @param {Values} values
 */
function valueForm(blanks, values) {
  const boxes = blanks.map((blank) => valueBox(blank, values.get(blank.name) ?? null));
  const labels = blanks.map(({ name }, i) => html("label", {}, html("span", {}, name), boxes[i]));
  /** @returns {Values | string} */
  const read = () => {
    const given = blanks.map((blank, i) => parseBlank(blank, boxes[i].value));
    boxes.forEach((box, i) => box.ariaInvalid = `${given[i] === undefined}`);
    const bad = blanks[given.indexOf(undefined)];
    if (bad) return `${bad.name} must be ${blankKind(bad)}`;
    return new Map(blanks.map(({ name }, i) => [name, given[i] ?? null]));
  };
  return { element: html("div", { class: "blanks" }, ...labels), read };
}

class NextPanel {
  /** @param {(next: Position) => void} go */
  constructor(go) {
    this.go = go;
  }

  /** @param {Position} position @param {Fault} [fault] The one whose trace leads here. */
  show(position, fault) {
    const offers = position.offers();
    byId("status").textContent = `state ${position.summary.node}`;
    byId("allowed").replaceChildren(...offers.filter((offer) => !offer.reason)
      .map((offer, i) => this.card(position, offer, i < 9 ? `${i + 1}` : "")));
    byId("blocked").replaceChildren(...offers.filter((offer) => offer.reason)
      .map((offer) => this.card(position, offer, "")));
    byId("locked").replaceChildren(...position.locks().map(({ name, reason }) => html("li", {},
      html("span", { class: "name" }, name), " ", html("span", { class: "muted" }, reason))));
    NextPanel.showVerdict(position, fault);
  }

  /** @param {Position} position @param {Fault} [fault] */
  static showVerdict(position, fault) {
    const { canEnd, isCut } = position.summary;
    const offers = position.offers().filter((offer) => offer.choice.name !== WAIT);
    const isMissed = position.events.some((event) => event.isMissed);
    const whyNot = position.whyNotEnded?.(), verdicts = [];
    if (fault) verdicts.push(`This trace shows the ${fault.severity} “${fault.code}”.`);
    if (isMissed) verdicts.push("A deadline was missed.");
    const hasEnded = offers.length === 0 && !isCut;
    if (canEnd) verdicts.push(`The protocol ${hasEnded ? "has ended" : "can end here"}.`);
    if (isCut) {
      verdicts.push("The page ends here: it lacks some of what may follow.");
    } else if (!canEnd && offers.every((offer) => offer.reason)) {
      const hasBlanks = offers.some((offer) => offer.blanks.length > 0);
      verdicts.push(`No event is allowed${hasBlanks ? " with the values that were tried" : ""}.`);
    }
    if (whyNot) verdicts.push(`Ending ${whyNot}.`);
    byId("verdict").textContent = verdicts.join(" ");
    const canGoOn = offers.some((offer) => !offer.reason);
    const tone = isCut ? "warning" : canEnd ? "good" : canGoOn ? "" : "warning";
    byId("verdict").className = `callout ${fault?.severity ?? (isMissed ? "error" : tone)}`;
  }

  /**
   * The card stays where it is while the reader types, and only says whether it is blocked.
   * @param {Position} position @param {Offer} offer @param {string} key
   */
  card(position, offer, key) {
    const { choice: { name, values }, title, blanks, condition } = offer;
    const button = html("button", { value: name, title: offer.detail.join("\n") },
      key && html("kbd", {}, key), html("span", { class: "name" }, title),
      html("span", { class: "muted" }, offer.route));
    const form = valueForm(blanks, values), reason = html("p", { class: "reason", role: "status" });
    const card = html("form", { class: "offer" }, button,
      condition && html("code", { title: condition }, condition),
      blanks.length > 0 ? form.element : "", reason);
    /** @param {string} why */
    const block = (why) => {
      reason.textContent = why;
      button.ariaDisabled = `${why !== ""}`;
      card.classList.toggle("blocked", why !== "");
    };
    const judge = () => {
      const given = form.read();
      const next = typeof given === "string" ? given : position.after({ name, values: given });
      block(typeof next === "string" ? next : "");
      return next;
    };
    block(offer.reason);
    card.oninput = judge;
    card.onsubmit = (event) => {
      event.preventDefault();
      const next = judge();
      if (typeof next !== "string") this.go(next);
    };
    return card;
  }
}
