// Finds the tests of a condition that fail, and says why in words.
/* exported failedClauses, explainFailure */
"use strict";

const MOST_ROWS_IN_A_REASON = 8;

/** @param {Rules} rules @param {number} action @param {Evaluator} evaluator @returns {Failure[]} */
function failedClauses({ values, program }, action, evaluator) {
  const clauses = values.clauses[action], { condition } = program.actions[action];
  return clauses.flatMap(([kind, text], i) => {
    const test = clauses.length === 1 ? condition : (condition.operands ?? [])[i];
    const holds = unlessOverflow(() => evaluator.value(test));
    return holds ? [] : [{ kind, text, test, overflows: holds === undefined, evaluator }];
  });
}

/**
 * The name under which a reader knows what a node reads, if it is a name.
 * @param {Rules} rules @param {Expression} node
 */
function nameRead({ values, program }, node) {
  if (node.op === "variable") return program.variables[node.number].name;
  if (node.op === "now") return "now";
  if (node.op === "part") return node.part.kind === "symbol" ? undefined : node.part.name;
  if (node.op === "collection") {
    const { name, part } = program.collections[node.number];
    return part?.name ?? name;
  }
  const map = node.op === "entry" ? node.operands?.[0].number : undefined;
  const each = values.eaches.find((own) => own.map === map);
  if (!each) return undefined;
  const variable = each.variables[node.column - program.collections[each.map].key_columns - 1];
  return program.variables[variable]?.name;
}

/** @param {Evaluator} evaluator @param {Expression} node It has a name. */
function readText(evaluator, node) {
  if (node.op === "now") return durationText(evaluator.at.now);
  const part =
    node.op === "collection" ? evaluator.program.collections[node.number].part : node.part;
  if (part && !["sender", "receiver", "receivers"].includes(part.kind)) {
    const given = evaluator.event.fields.get(part.name);
    return given === undefined ? null : valueText(given);
  }
  const value = evaluator.value(node);
  return node.op === "collection"
    ? rowsText(evaluator.program.collections[node.number], value, MOST_ROWS_IN_A_REASON)
    : valueText(value);
}

/** "amount = 3, high = 5": all that a failed test reads. @param {Rules} rules @param {Failure} _ */
function evidence(rules, { test, evaluator }) {
  /** @type {Set<string>} */
  const found = new Set();
  /** @param {Expression} node */
  const visit = (node) => {
    const name = nameRead(rules, node);
    if (name === undefined) {
      node.operands?.forEach(visit);
      return;
    }
    const text = readText(evaluator, node);
    found.add(text === null ? `there is no ${name}` : `${name} = ${text}`);
  };
  visit(test);
  return [...found].join(", ");
}

/**
 * A phrase such as "needs amount > high, but amount = 3, high = 5".
 * @param {Rules} rules @param {Failure} failure @param {Form} [form] That of the event, if any.
 */
function explainFailure(rules, failure, form) {
  const { kind, text, overflows } = failure;
  if (kind === "next") return form?.example ? "is not next in that branch" : "cannot fire there";
  if (kind === "unlocked") return `waits for ${form?.awaits}`;
  if (kind === "ended") return "waits for the open branches to end";
  const values = evidence(rules, failure);
  if (overflows) return `takes ${text} out of range${values && `, with ${values}`}`;
  return `needs ${text}${values && `, but ${values}`}`;
}
