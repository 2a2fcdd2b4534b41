// Runs the scripts of explorer pages without a browser, for test_page_values.py. It reads a job from
// each line of a file, and writes a line with the result.
import { readFileSync } from "node:fs";
import { argv, stdout } from "node:process";
import { runInThisContext } from "node:vm";

const jobs = readFileSync(argv[2], "utf8").trimEnd().split("\n");
const pageOf = (line) => readFileSync(JSON.parse(line).page, "utf8");

// All pages have the same scripts. The last one starts the page, and so needs a document.
const scripts = [...pageOf(jobs[0]).matchAll(/<script>(.*?)<\/script>/gs)].slice(0, -1);
const { Branches, Rules, Run, ValuePosition, WAIT, canonical, classify, eventOf, exactJson,
  linkTo, readLink, rowsText, valueText, valuesText } =
  runInThisContext(`${scripts.map((match) => match[1]).join("\n")}
    ({ Branches, Rules, Run, ValuePosition, WAIT, canonical, classify, eventOf, exactJson,
       linkTo, readLink, rowsText, valueText, valuesText })`);

const MILLISECOND = 1_000_000n;
const valuesOf = (record) =>
  new Map(Object.entries(record).map(([name, value]) => [name, canonical(value)]));

/** The variables and the branches of the only reading, as text. */
function describe({ rules, readings }) {
  if (readings.length > 1) return null;
  const { program, values } = rules, [reading] = readings;
  return {
    values: [
      ...program.variables.flatMap(({ name, local }, i) =>
        local ? [] : `${name} = ${valueText(reading.values[i])}`),
      ...program.collections.slice(0, values.collection_count).flatMap((shape, i) =>
        shape.part ? [] : `${shape.name} = ${rowsText(shape, reading.rows[i], Infinity)}`)],
    branches: new Branches(rules, reading).started().map(({ keys }) => valuesText(keys)),
  };
}

/** Judges the records of one conversation, and then lets time pass until `end`. */
function judge(rules, records, end) {
  let run = Run.start(rules, valuesOf(records[0])), missed = 0;
  const advance = (time) => {
    const passed = run.advance(BigInt(time) * MILLISECOND);
    missed += passed.firings.filter(({ timer }) => timer.symbol === null).length;
    run = passed.run;
  };
  const steps = records.map((record) => {
    advance(record.time);
    const event = { label: record.label, from: record.from ?? "", to: [record.to ?? []].flat(),
      performative: record.performative ?? "", fields: valuesOf(record) };
    const symbol = classify(rules.program.classifier, event);
    if (symbol === null) return { verdict: "unknown" };
    const offers = new ValuePosition(run).offers();
    const outcome = run.take(symbol, event);
    run = outcome.run ?? run;
    const isOffered = offers.some(({ form, reason }) => form?.symbol === symbol && !reason);
    return { verdict: outcome.verdict, is_offered: isOffered, state: describe(run) };
  });
  advance(end);
  return { steps, missed, can_end: run.canEnd };
}

/** Clicks on what the page offers, and returns those events as a log. Only a wait fires timeouts. */
function click(rules, picks) {
  const inputs = ValuePosition.inputsOf(rules), records = [], choices = [];
  const start = ValuePosition.start(rules, inputs);
  let at = start;
  for (const pick of picks) {
    const offers = at.offers()
      .filter(({ form, choice, reason }) => !reason && (form?.example || choice.name === WAIT));
    if (offers.length === 0) break;
    const { form, choice } = offers[pick % offers.length];
    choices.push(choice);
    at = at.after(choice);
    at.marks();
    if (at.lighting().nodes.size === 0) throw new Error(`nothing is lit after ${choice.name}`);
    if (!form) continue;
    const { fields, ...event } = eventOf(form, choice.values);
    const time = at.run.now / MILLISECOND;
    const members = [...records.length === 0 ? inputs : [], ...Object.entries({ ...event, time }),
      ...fields];
    records.push(`{${members.map(([name, value]) => `${valueText(name)}: ${valueText(value)}`)}}`);
  }
  const linked = readLink(linkTo({ inputs, choices })).choices
    .reduce((position, choice) => position.after(choice), start);
  return { records, names: choices.map(({ name }) => name), state: describe(at.run),
    linked_state: describe(linked.run) };
}

/** Where each counterexample leads. */
function replay(rules) {
  return rules.values.runs.filter(Boolean).map(({ start, steps }) => {
    const first = ValuePosition.start(rules, ValuePosition.inputsOf(rules, start));
    let at = first, length = 0;
    for (const choice of first.replay(steps)) {
      at = at.after(choice);
      if (typeof at === "string") return { refused: `${choice.name} ${at}` };
      length += choice.name.startsWith("@") ? 0 : 1;
    }
    const allowed = at.offers().filter(({ form, reason }) => form && !reason);
    return { length, can_end: at.summary.canEnd, allowed: allowed.map(({ title }) => title) };
  });
}

for (const line of jobs) {
  const { conversations = [], end, walks = [] } = exactJson(line);
  const data = exactJson(/<script id="data".*?>(.*?)<\/script>/s.exec(pageOf(line))[1]);
  const rules = new Rules(data, data.values);
  stdout.write(`${JSON.stringify({
    conversations: conversations.map((records) => judge(rules, records, end)),
    walks: walks.map((picks) => click(rules, picks)),
    faults: replay(rules),
  })}\n`);
}
