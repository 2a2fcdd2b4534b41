// Values as gtc has them, and their text. An int is a BigInt of 64 bits, and a float is a Number.
/* exported exactJson, canonical, hasType, typed, compareValues, compareRows, valueText, rowText,
   rowsText, durationText, parseDuration, fitsInt, SECOND, ZEROS */
"use strict";

/** @type {Record<ValueType, Scalar>} */
const ZEROS = { bool: false, int: 0n, float: 0, string: "" };
const SECOND = 1_000_000_000n;
/** @type {[string, bigint][]} */
const UNITS = [["d", 86_400n * SECOND], ["h", 3600n * SECOND], ["min", 60n * SECOND],
  ["s", SECOND], ["ms", 1_000_000n], ["us", 1000n]];

/** @param {bigint} number */
const fitsInt = (number) => BigInt.asIntN(64, number) === number;

/**
 * Like JSON.parse, but an integer that a Number might round becomes a BigInt.
 * @param {string} text
 */
function exactJson(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g,
    (token) => /^-?\d{16,}$/.test(token) ? `{"$int":"${token}"}` : token);
  return JSON.parse(marked, (_, value) => value?.$int ? BigInt(value.$int) : value);
}

/**
 * A value of an event. Its type follows from its value: a whole number of 64 bits is an int,
 * however it was written, and any other number is a float.
 * @param {any} value @returns {any}
 */
function canonical(value) {
  if (Array.isArray(value)) return value.map(canonical);
  if (typeof value !== "bigint" && !Number.isInteger(value)) return value;
  return fitsInt(BigInt(value)) ? BigInt(value) : Number(value);
}

/** @param {unknown} value It must be canonical. @param {ValueType} type */
function hasType(value, type) {
  return typeof value === typeof ZEROS[type] || (type === "float" && typeof value === "bigint");
}

/**
 * What a condition reads: zero, unless the value has the type.
 * @param {any} value @param {ValueType} type @returns {any}
 */
function typed(value, type) {
  const own = canonical(value);
  if (!hasType(own, type)) return ZEROS[type];
  return type === "float" ? Number(own) : own;
}

/**
 * Orders two values of one type. Strings go by their UTF-8 bytes, and so by their code points.
 * @param {any} a @param {any} b
 */
function compareValues(a, b) {
  if (typeof a !== "string") return a < b ? -1 : Number(a > b);
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return Math.sign((a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1));
}

/** @param {Row} a @param {Row} b @param {number} width How many columns count. */
function compareRows(a, b, width) {
  for (let column = 0; column < width; column++) {
    const order = compareValues(a[column], b[column]);
    if (order !== 0) return order;
  }
  return 0;
}

/** The value as JSON, which is also how a spec writes it. @param {Value} value @returns {string} */
function valueText(value) {
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  return typeof value === "string" ? JSON.stringify(value) : `${value}`;
}

/** @param {Row} row */
function rowText(row) {
  return row.length === 1 ? valueText(row[0]) : `(${row.map(valueText).join(", ")})`;
}

/** @param {Collection} shape @param {Row[]} rows @param {number} most How many to show. */
function rowsText({ kind, key_columns: width }, rows, most) {
  const texts = rows.slice(0, most).map((row) => kind === "map"
    ? `${rowText(row.slice(0, width))}: ${rowText(row.slice(width))}` : rowText(row));
  if (rows.length > most) texts.push(`… ${rows.length - most} more`);
  return kind === "list" ? `[${texts.join(", ")}]` : `{${texts.join(", ")}}`;
}

/** "1min 30s" @param {bigint} nanoseconds */
function durationText(nanoseconds) {
  const parts = [];
  let rest = nanoseconds;
  for (const [unit, length] of UNITS) {
    if (rest >= length) parts.push(`${rest / length}${unit}`);
    rest %= length;
  }
  return parts.join(" ") || "0s";
}

/** Nanoseconds, or null if the text is no duration. @param {string} text */
function parseDuration(text) {
  const piece = /(\d+)(?:\.(\d+))?\s*(min|ms|us|d|h|s)/g, lengths = new Map(UNITS);
  if (text.trim() === "" || text.replace(piece, "").trim() !== "") return null;
  let total = 0n;
  for (const [, whole, fraction = "", unit] of text.matchAll(piece)) {
    total += BigInt(whole + fraction) * (lengths.get(unit) ?? 0n) / 10n ** BigInt(fraction.length);
  }
  return total;
}
