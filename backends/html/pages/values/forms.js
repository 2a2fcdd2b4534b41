// Turns the values that a reader gives for an event's blanks into an event, and back.
/* exported eventOf, readEvent, valuesIn, blankText, parseBlank */
"use strict";

/** @param {ExampleEvent} example @returns {RunEvent} */
function readEvent(example) {
  const fields = new Map(example.fields.map(([name, value]) => [name, canonical(value)]));
  return { ...example, fields };
}

/**
 * The form's example with these values. Null leaves a part out.
 * @param {Form} form @param {Values} values
 */
function eventOf({ example, blanks }, values) {
  const event = example ? readEvent(example) : blankEvent();
  for (const { name, part, field } of blanks) {
    const value = values.get(name);
    if (value === undefined) continue;
    if (part === "sender") event.from = `${value ?? ""}`;
    else if (part !== "field") event.to = [value ?? []].flat().map(String);
    else if (value === null) event.fields.delete(field);
    else event.fields.set(field, value);
  }
  return event;
}

/** @param {Form} form @param {RunEvent} event @returns {Values} */
function valuesIn({ blanks }, event) {
  return new Map(blanks.map(({ name, part, field }) => {
    if (part === "field") return [name, event.fields.get(field) ?? null];
    if (part === "sender") return [name, event.from];
    return [name, part === "receivers" ? event.to : event.to[0] ?? ""];
  }));
}

/**
 * The value that a reader means by some text, or undefined if the blank takes no such value. A
 * string needs quotes only if it would otherwise be read as something else.
 * @param {Blank} blank @param {string} text @returns {Value | null | undefined}
 */
function parseBlank({ types, array, optional }, text) {
  if (text === "" && optional) return null;
  /** @param {unknown} value */
  const fits = (value) => types.some((type) => hasType(value, type)) &&
    (typeof value !== "number" || Number.isFinite(value));
  let value;
  try {
    value = canonical(exactJson(text));
  } catch {
    value = undefined;
  }
  if (array) return Array.isArray(value) && value.every(fits) ? value : undefined;
  if (fits(value)) return value;
  return types.includes("string") ? text : undefined;
}

/**
 * The shortest text that `parseBlank` reads as the value.
 * @param {Blank} blank @param {Value | null} value
 */
function blankText(blank, value) {
  if (value === null) return "";
  const isPlain = typeof value === "string" && !/[\r\n]/.test(value) &&
    parseBlank(blank, value) === value;
  return isPlain ? value : valueText(value);
}
