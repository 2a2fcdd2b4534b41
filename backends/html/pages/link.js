// The trace as the fragment of the page's address: "#trace=bid:amount=3,sold&inputs=reserve=2".
/* exported linkTo, readLink */
"use strict";

const TRACE_PREFIX = "#trace=", INPUTS_PREFIX = "&inputs=";

/** A value is JSON, and is empty for a field that is left out. @param {Values} values */
function linkValues(values) {
  return [...values].map(([name, value]) =>
    `${encodeURIComponent(name)}=${value === null ? "" : encodeURIComponent(valueText(value))}`);
}

/** @param {Route} route */
function linkTo({ inputs, choices }) {
  const trace = choices.map(({ name, values }) =>
    [encodeURIComponent(name), ...linkValues(values)].join(":"));
  return TRACE_PREFIX + trace.join(",") +
    (inputs.size > 0 ? INPUTS_PREFIX + linkValues(inputs).join(":") : "");
}

/**
 * Damaged text stays as it is, and then names an unknown event or is a string.
 * @param {(text: string) => any} decode @param {string} text
 */
function decodedOrAsIs(decode, text) {
  try {
    return decode(text);
  } catch {
    return text;
  }
}

/** @param {string[]} parts @returns {Values} */
function readLinkValues(parts) {
  return new Map(parts.filter(Boolean).map((part) => {
    const [name, text = ""] =
      part.split("=").map((each) => decodedOrAsIs(decodeURIComponent, each));
    const value = canonical(decodedOrAsIs(exactJson, text));
    const isValue = [value].flat().every((each) => typeof each !== "object");
    return [name, text === "" ? null : isValue ? value : text];
  }));
}

/** Null if the fragment has no trace. @param {string} fragment @returns {Route | null} */
function readLink(fragment) {
  if (!fragment.startsWith(TRACE_PREFIX)) return null;
  const [trace, inputs = ""] = fragment.slice(TRACE_PREFIX.length).split(INPUTS_PREFIX);
  const choices = (trace ? trace.split(",") : []).map((part) => {
    const [name, ...values] = part.split(":");
    return { name: decodedOrAsIs(decodeURIComponent, name), values: readLinkValues(values) };
  });
  return { inputs: readLinkValues(inputs.split(":")), choices };
}
