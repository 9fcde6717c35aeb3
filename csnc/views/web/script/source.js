// The source, with the lines behind the selection marked, and those to blame for a conflict, a fault or an error.
import { add, byId, emptied } from "csnc/dom.js";
import { rowsOf, selectedOrigins } from "csnc/selection.js";
import { data, on, view } from "csnc/store.js";

const section = byId("source");
let [lines, drawn] = [[], null];

// While the file has an error, its text as it is now is shown, and not that of the last good network.
const currentSource = () => data.error?.source ?? data.source;

export function addLine(parent, row, source = data.source) {
  const [number, text] = source.lines[row];
  const line = add(parent, "div", { class: "line", "data-number": number }, text);
  for (const [at, note] of source.notes) if (at === row) add(line, "mark", {}, note);
  return line;
}

function blamedRows() {
  if (data.error?.source) return [data.error.row];
  const conflict = view.mode === "solutions" && data.answer?.conflict;
  return rowsOf(((conflict || view.shown?.faults)?.rules ?? []).map((rule) => rule.origin));
}

on("source error tab selection shown", () => {
  if (view.tab !== "source") return; // A long file is slow to lay out.
  if (drawn !== currentSource()) {
    const top = section.scrollTop;
    drawn = currentSource();
    emptied(section);
    lines = drawn.lines.map((_, row) => addLine(section, row, drawn));
    section.scrollTop = top;
  }
  const marked = new Set(drawn === data.source ? rowsOf(selectedOrigins()) : []);
  const blamed = new Set(blamedRows());
  lines.forEach((line, row) => {
    line.classList.toggle("marked", marked.has(row));
    line.classList.toggle("blamed", blamed.has(row));
  });
});

on("error tab selection", () => {
  if (view.tab !== "source") return;
  (section.querySelector(".marked") ?? section.querySelector(".blamed"))?.scrollIntoView({ block: "nearest" });
});
