// The data with which the explorer follows values and keys, and the types that its scripts share.

type ValueType = "bool" | "int" | "float" | "string";
type Scalar = boolean | bigint | number | string;
type Row = Scalar[];
type Value = Scalar | Value[];
/** By the names of blanks or inputs. Null is an optional field that is left out. */
type Values = Map<string, Value | null>;

// The key `monitor` of an export, which docs/reference/exported-automaton.md describes.

interface Part { kind: string; name: string }

/** A node has only the members that its `op` needs. */
interface Expression {
  op: string;
  type: ValueType;
  operands?: Expression[];
  value: unknown;
  number: number;
  part: Part;
  table: number[];
  binder: number;
  column: number;
  tolerant?: boolean;
}

interface Collection {
  name: string;
  kind: "set" | "map" | "list";
  columns: ValueType[];
  key_columns: number;
  sparse_columns: number;
  ordered: boolean;
  part: Part | null;
}

interface Update {
  kind: string;
  collection: number;
  condition: Expression;
  values: Expression[];
  binder: number;
  body: Update[];
}

interface Action {
  condition: Expression;
  assignments: { variable: number; value: Expression }[];
  updates: Update[];
}

type Decision = { symbol?: number; test?: number } | null;
interface ClassifierCase {
  value?: unknown;
  prefix?: string;
  type?: ValueType;
  items?: ValueType | null;
  next: Decision;
}
interface ClassifierTest {
  part: "label" | "sender" | "receiver" | "performative" | "field";
  field?: string;
  cases: ClassifierCase[];
  otherwise: Decision;
}

interface TimerRows {
  first_due: Expression;
  first_keys: { part: Part; value: Expression }[];
  expand: number;
  dismiss: number;
}
interface Timer {
  text: string;
  symbol: number | null;
  nanoseconds: number | bigint | null;
  seconds: Expression | null;
  rows: TimerRows | null;
}
interface TimerEffect { symbol: number; timer: number; arms: boolean; condition: number; action: number }

interface Program {
  classifier: { root: Decision; tests: ClassifierTest[] };
  variables: { name: string; type: ValueType; local: boolean; initial: Expression | null }[];
  collections: Collection[];
  actions: Action[];
  timers: Timer[];
  timer_effects: TimerEffect[];
}

// What backends/html/explorer_values.cpp adds to that.

interface ExampleEvent {
  label: string;
  from: string;
  to: string[];
  performative: string;
  fields: [name: string, value: unknown][];
}

/** A part of an event that the reader fills in. See compiler/pictures/event_forms.h. */
interface Blank {
  name: string;
  part: "field" | "sender" | "receiver" | "receivers";
  field: string;
  types: ValueType[];
  listed: Scalar[];
  array: boolean;
  optional: boolean;
}

/** The events of one symbol that go by one name. */
interface Form {
  /** Unique and stable, so that a link can hold it. */
  name: string;
  symbol: number;
  messages: number[];
  /** What its constraints with keys wait for. */
  awaits: string;
  blanks: Blank[];
  /** It has the parts that are not blanks. It is null for a timeout. */
  example: ExampleEvent | null;
}

/** How to show a state of `main` or of a branch. See compiler/pictures/outline_explorer.h. */
interface Place {
  next: [message: number, place: number][];
  /** These two are absent unless the spec has an outline. */
  nodes?: number[];
  running?: number[];
  /** For a branch, what is left of its type. */
  text?: string;
}

interface Counterexample {
  start: unknown[];
  steps: { symbol: number; event: ExampleEvent; now: number | bigint }[];
}

type ClauseKind = "written" | "next" | "unlocked" | "ended";

/** Actions are indices into `monitor.actions`. */
interface ValueData {
  monitor: Program;
  /** For each action, one for each conjunct of its condition. See compiler/pictures/clauses.h. */
  clauses: [kind: ClauseKind, text: string][][];
  /** Those that the spec declares come first, and then those of the lowering of keys. */
  variable_count: number;
  collection_count: number;
  timed: boolean;
  /** First values of the variables that meet `assumes`, which is an action. It may be empty. */
  start: unknown[];
  assumes: number;
  /** These three go with the page's `faults`, `states` and `events`. */
  runs: (Counterexample | null)[];
  states: (Place & { ending?: number; ruled_out?: number[] })[];
  events: { form: number; action: number; text: string }[];
  forms: Form[];
  /** An `each` comes before the one around it. A row of `map` is the keys, a state and `variables`. */
  eaches: {
    title: string;
    map: number;
    outer: number | null;
    keys: [name: string, columns: number][];
    variables: number[];
    states: Place[];
  }[];
}

// The rest exists only in the scripts.

interface RunEvent extends Omit<ExampleEvent, "fields"> { fields: Map<string, Value> }
interface Reading { state: number; values: Scalar[]; rows: Row[][] }
interface Move { event: number; form: number; symbol: number; action: number; target: number | null }

interface Outcome {
  verdict: "accepted" | "refused" | "overflow" | "undecided";
  run?: Run;
  taken: { move: Move; evaluator: Evaluator }[];
}
/** A timeout that was taken, or a deadline that was missed. The event has its keys. */
interface Firing { timer: Timer; event: RunEvent; taken: Outcome["taken"] }

interface Failure {
  kind: ClauseKind;
  text: string;
  test: Expression;
  overflows: boolean;
  evaluator: Evaluator;
}
/** Values take an event if their cost is 0. */
interface Attempt { cost: number; failures: Failure[] }

interface Branch { keys: [string, Scalar][]; variables: [string, Scalar][]; place: Place }
