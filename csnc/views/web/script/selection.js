// What is selected. It is kept by name, so that it outlasts a change to the file.
import { entryNamed, nameOf } from "csnc/entries.js";
import { announce, change, data, on, view } from "csnc/store.js";

export function selectEntries(entries, title = nameOf(entries[0])) {
  change({ selection: { title, entries, names: entries.map(nameOf) } });
}

// A click on hypotheses, which may also cue, clamp or lesion one.
export function pressEntries(entries, title) {
  selectEntries(entries, title);
  announce("pressed");
}

export function selectStatement({ origin, place }) {
  change({ selection: { title: place, origins: [origin], entries: [] } });
}

export function selectPart(part) {
  change({ selection: partSelection(part) });
}

function partSelection(part) {
  const node = data.graph.nodes.indexOf(part);
  const entries = node < 0 ? [] : data.graph.nodeOf.flatMap((own, entry) => (own === node ? [entry] : []));
  const { title, facts, origins, more } = part;
  return { title, facts, origins, more, entries, part, names: part.kind === "unit" ? entries.map(nameOf) : null };
}

export const partsOfGraph = () => [...data.graph.nodes, ...data.graph.links, ...data.graph.bands];

on("problem graph", () => {
  const old = view.selection;
  const part = old?.part && partsOfGraph().find(({ title }) => title === old.title);
  const entries = old?.names?.map(entryNamed).filter((entry) => entry !== undefined);
  if (part) selectPart(part);
  else if (entries?.length) selectEntries(entries, old.title);
  else change({ selection: null });
});

// The rows of the source that some statements cover.
export function rowsOf(origins) {
  const rows = new Set();
  for (const [first, last] of origins.map((origin) => data.source.spans[origin] ?? [0, -1])) {
    for (let row = first; row <= last; row++) rows.add(row);
  }
  return [...rows].sort((a, b) => a - b);
}

export function selectedOrigins() {
  const { origins, entries = [] } = view.selection ?? {};
  return origins ?? [...new Set(entries.flatMap((entry) => data.problem.entries[entry][1]))];
}
