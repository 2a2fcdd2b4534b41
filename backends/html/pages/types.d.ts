// The JSON that gtc embeds in each page. Events, roles, states, places (spans of the source) and
// locks (reasons why a message cannot happen yet) are referred to by their indices.

interface Message {
  label: string;
  from: number | null;
  to: number[];
  timeout: boolean;
}

interface SpecEvent extends Message {
  /** Unique and stable, so that a link can hold it. */
  name: string;
  detail: string[];
}

/**
 * Several states may share a node of the diagram. `flags` has 1 if the protocol can end here, and 2
 * if the page lacks some of the state's successors. `edges` is event, target, event, target...
 */
type State = [node: number, flags: number, edges: number[], places: number[], locks: number[]];

interface Fault {
  severity: "error" | "warning";
  code: string;
  message: string;
  text: string;
  trace: number[] | null;
  marks: { place: number; label: string }[];
}

interface ExplorerData {
  title: string;
  captions: string[];
  roles: string[];
  events: SpecEvent[];
  files: { name: string; text: string }[];
  /** In UTF-16 units. Places may overlap. */
  places: [file: number, begin: number, end: number][];
  locks: { name: string; reason: string; place: number }[];
  /** The first is the start. There are none if the spec could not be explored. */
  states: State[];
  /** Has the groups `state-NODE` and `arrow-FROM-TO-K`. It is null for a big automaton. */
  svg: string | null;
  /** The arrows of `svg`, by K. */
  arrows: [from: number, to: number, events: number[]][];
  faults: Fault[];
  /** Only if the spec has data or keys. See values/types.d.ts. */
  values?: ValueData;
}

interface Refusal {
  reason: string;
  message: string;
  notes: string[];
  expected: string[];
}

interface Conversation {
  key: string;
  /** Its index in `violating`, if it has a violation. */
  row: number | null;
  roles: string[];
  /** How many events came before and after those given. */
  earlier: number;
  later: number;
  events: (Message & { place: string; fault: Refusal | null })[];
}

/** The conversations whose first violations are alike. */
interface Kind {
  reason: string;
  rule?: string;
  /** Null for the kind that takes all those past the limit. */
  message: string | null;
  expected: string[];
  conversations: number;
  /** The first of them, and the place of its violation. */
  conversation: string;
  file: string;
  line: number;
  repairs: [text: string, conversations: number][];
  /** Only the commonest kinds have any. */
  examples: Conversation[];
}

interface ReportData {
  title: string;
  logs: string[];
  noun: "conversation" | "enactment";
  summary: string;
  interrupted: boolean;
  /** Whether events were judged, and the run's exit status is 0. */
  passed: boolean;
  /** The labels that `--ignore-unknown` skipped, as one line. */
  skipped_labels: string;
  totals: Record<
    | "events" | "conversations" | "violations" | "violating_conversations" | "incomplete"
    | "malformed" | "skipped" | "undecided" | "doubtful" | "disordered" | "strays" | "idle"
    | "duplicates",
    number>;
  /** The warnings and errors that the terminal has shown. */
  diagnostics: string[];
  /** The commonest is first. */
  kinds: Kind[];
  /** Every conversation with a violation. `repair` counts from 1 in `repairs`, and 0 is none. */
  violating: [key: string, place: string, kind: number, repair: number][];
  repairs: string[];
  /** The conversation that `--conversation` names. */
  chosen: Conversation | null;
  /** The automaton with the log's counts. It is null for BSPL, if `has_each`, or if it is big. */
  svg: string | null;
  has_each: boolean;
  /** These lists are capped; `totals` has their full lengths. */
  incomplete: { key: string; place: string; expected: string[]; open?: string[] }[];
  malformed: { place: string; message: string }[];
  disordered: { place: string; message: string; remedy: string }[];
}

// The rest exists only in the explorer's scripts.

/** One step that the reader takes. */
interface Choice { name: string; values: Values }
interface Route { inputs: Values; choices: Choice[] }

/** A card in the panel of next events. */
interface Offer {
  choice: Choice;
  title: string;
  route: string;
  detail: string[];
  condition: string;
  blanks: Blank[];
  /** Why the choice is blocked, or "". */
  reason: string;
}

interface ChartEvent {
  label: string;
  from: string | null;
  to: string[];
  timeout: boolean;
  /** These mark the rows that are no events: the time, and a missed deadline. */
  isRemark?: boolean;
  isMissed?: boolean;
}

interface Lighting {
  /** The diagram's current nodes, each with the keys of the branches that are there. */
  nodes: Map<number, string[]>;
  /** What the last event did in `main` and in each branch: from which nodes it went. */
  moves: { event: number; from: number[] }[];
  arrival?: Step;
}

/** Where a trace leads. It never changes, and `before` leads back to the start. */
interface Position {
  before: Position | null;
  choice: Choice | null;
  /** What that choice adds to the chart. */
  events: ChartEvent[];
  state: number;
  summary: { node: number; canEnd: boolean; isCut: boolean; isLast: boolean };
  offers(): Offer[];
  /** The next position, or a phrase that says why the choice is refused. */
  after(choice: Choice): Position | string;
  whyNotEnded?(): string;
  locks(): ExplorerData["locks"];
  marks(): Mark[];
  lighting(): Lighting;
}
