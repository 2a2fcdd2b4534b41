// The explorer's source panel.
/* exported Source */
"use strict";

/** @typedef {{place: number, kind: string, label?: string}} Mark */
/** @typedef {Mark & {file: number, begin: number, end: number}} Span */

/** The most lines of a file and characters of a line to show, which bounds the time for layout. */
const SOURCE = { lines: 200, letters: 600 };

/** The text of the spec, with places marked. */
class Source {
  root = byId("source");

  /** @param {ExplorerData} data */
  constructor({ files, places }) {
    this.places = places;
    this.files = files.map(({ name, text }) => {
      const starts = [0];
      for (let at = 0; (at = text.indexOf("\n", at) + 1) > 0 && at < text.length;) starts.push(at);
      return { name, text, starts };
    });
  }

  /** @param {Mark[]} marks Where marks overlap, the earlier one is shown. */
  show(marks) {
    const spans = marks.filter(({ place }) => this.places[place]).map((mark) => {
      const [file, begin, end] = this.places[mark.place];
      return { ...mark, file, begin, end: Math.max(end, begin + 1) };
    });
    update(this.root, this.files.flatMap((_, file) => {
      const own = spans.filter((span) => span.file === file);
      return file === 0 || own.length > 0 ? this.listing(file, own) : [];
    }));
    if (marks.length > 0) this.scrollTo(marks[0].kind);
  }

  /** @param {string} kind */
  scrollTo(kind) {
    const marks = [...this.root.querySelectorAll("mark")].filter((each) => each.className === kind);
    if (marks.length === 0) return;
    const { scrollTop, clientHeight } = this.root;
    const top = marks[0].offsetTop, bottom = marks[marks.length - 1].offsetTop + 60;
    if (top >= scrollTop && bottom <= scrollTop + clientHeight) return;
    this.root.scrollTop = top - Math.max((clientHeight - (bottom - top)) / 2, 24);
  }

  /** @param {number} file @param {Span[]} spans */
  listing(file, spans) {
    const { name, text, starts } = this.files[file];
    /** @param {number} count */
    const gap = (count) => count === 0 ? []
      : [html("div", { class: "gap" }, `… ${counted(count, "line")} not shown`)];
    const rows = this.files.length > 1 ? [html("h3", {}, name)] : [];
    let next = 0;
    for (const line of Source.window(starts, spans)) {
      const row = Source.line(text, starts[line], starts[line + 1] ?? text.length, spans);
      row.dataset.number = `${line + 1}`;
      rows.push(...gap(line - next), row);
      next = line + 1;
    }
    return [...rows, ...gap(starts.length - next)];
  }

  /**
   * The lines to show: all, or those around the spans.
   * @param {number[]} starts @param {Span[]} spans
   */
  static window(starts, spans) {
    if (starts.length <= SOURCE.lines) return [...starts.keys()];
    const centres = new Set(spans.map(({ begin }) => {
      let low = 0;
      for (let high = starts.length; high - low > 1;) {
        const middle = (low + high) >> 1;
        if (starts[middle] <= begin) low = middle;
        else high = middle;
      }
      return low;
    }));
    if (centres.size === 0) centres.add(0);
    const reach = Math.floor((SOURCE.lines / centres.size - 1) / 2);
    const lines = new Set([...centres].slice(0, SOURCE.lines));
    for (const centre of centres) {
      const last = Math.min(centre + reach, starts.length - 1);
      for (let line = Math.max(centre - reach, 0); line <= last; line++) lines.add(line);
    }
    return [...lines].sort((a, b) => a - b);
  }

  /** @param {string} text @param {number} start @param {number} stop @param {Span[]} all */
  static line(text, start, stop, all) {
    const spans = all.filter((span) => span.begin < stop && span.end > start);
    let last = stop;
    while (last > start && "\r\n".includes(text[last - 1])) last--;
    const wanted = (spans[0]?.begin ?? start) - SOURCE.letters / 4;
    const begin = Math.max(start, Math.min(wanted, last - SOURCE.letters));
    const end = Math.min(last, begin + SOURCE.letters);
    const inner = spans.flatMap((span) => [span.begin, span.end])
      .filter((cut) => cut > begin && cut < end);
    const cuts = [...new Set([begin, ...inner, end])].sort((a, b) => a - b);
    const pieces = cuts.slice(1).map((cut, i) => {
      const piece = text.slice(cuts[i], cut);
      const span = spans.find((each) => each.begin <= cuts[i] && each.end >= cut);
      return span ? html("mark", { class: span.kind }, piece) : piece;
    });
    const remarks = spans.filter((span) => span.label && span.begin >= start)
      .map((span) => html("span", { class: `remark ${span.kind}` }, span.label ?? ""));
    return html("div", { class: "line" },
      begin > start ? "…" : "", ...pieces, end < last ? "…" : "", ...remarks);
  }
}
