// Finds the symbol of an event, by the decision diagram that `gtc export` describes.
/* exported classify, receiversOf */
"use strict";

/** Each receiver once, in the order in which they are tested. @param {RunEvent} event */
function receiversOf(event) {
  return [...new Set(event.to)].filter((name) => name !== "").sort(compareValues);
}

/** @param {ClassifierCase} each @param {Value | null} value */
function matchesCase(each, value) {
  if (each.prefix !== undefined) return typeof value === "string" && value.startsWith(each.prefix);
  if (each.type !== undefined) return hasType(value, each.type);
  const { items } = each;
  if (items === undefined) return value === canonical(each.value);
  return Array.isArray(value) && value.every((item) => items !== null && hasType(item, items));
}

/**
 * @param {Program["classifier"]} classifier @param {RunEvent} event
 * @returns {number | null} Null if the event matches no message.
 */
function classify({ root, tests }, event) {
  const receivers = receiversOf(event);
  /** @param {ClassifierTest} test */
  const read = ({ part, field = "" }) => {
    if (part === "field") return event.fields.get(field) ?? null;
    if (part === "receiver") return receivers.shift() ?? null;
    return event[part === "sender" ? "from" : part] || null;
  };
  let node = root;
  while (node?.test !== undefined) {
    const test = tests[node.test], value = read(test);
    const found = test.cases.find((each) => matchesCase(each, value));
    node = found ? found.next : test.otherwise;
  }
  return node?.symbol ?? null;
}
