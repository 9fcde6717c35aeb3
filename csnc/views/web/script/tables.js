// The shown state as tables. They are built once for a problem, and move to whichever tab chose the state.
import { add, addMore, byId, emptied, mark } from "csnc/dom.js";
import { heldEntries, isHypothesis, isTrue, nameOf, signed, valueIn } from "csnc/entries.js";
import { rove } from "csnc/roving.js";
import { pressEntries } from "csnc/selection.js";
import { data, on, view } from "csnc/store.js";

const [TRUE, NEGATIVE] = ["#a9cff0", "#f07a5e"];
const MOST_WORDS = 4; // In one cell.
const LABELLED = 5; // A map names one row in so many.
const root = Object.assign(document.createElement("div"), { id: "tables" });
let cells = [];

function addCell(parent, table, entries, label, title) {
  const element = add(parent, "button", { type: "button", class: "cell", tabindex: -1, "data-title": title, title });
  element.onclick = () => pressEntries(entries, title);
  cells.push({ element, table, entries, label });
}

function addList(parent, table) {
  const list = add(parent, "div", { class: table.items.some((item) => item[2]) ? "list wordy" : "list" });
  // Equal columns, with room for a number, so that nothing moves as a run goes on.
  const longest = table.items.reduce((most, [, word, about]) => Math.max(most, word.length + about.length), 0);
  list.style.setProperty("--letters", longest + 6);
  for (const [entry, word, description] of table.items) {
    addCell(list, table, [entry], description ? `${word}: ${description}` : word, nameOf(entry));
  }
}

function addHeads(grid, table) {
  const top = add(add(grid, "thead"), "tr");
  for (const column of ["", ...table.columns]) add(top, "th", { scope: "col" }, column);
}

function addSwatches(parent, { words, fills, columns }) {
  const key = add(parent, "p", { class: "chips" }, `Across: ${columns[0]} to ${columns.at(-1)}`);
  for (const [i, word] of words.entries()) add(key, "span", { class: "swatch" }, word).style.background = fills[i];
}

function addGrid(parent, table) {
  const grid = add(add(parent, "div", { class: table.isMap ? "sheet dense" : "sheet" }), "table");
  if (table.isMap) addSwatches(parent, table);
  else addHeads(grid, table);
  const body = add(grid, "tbody");
  table.rows.forEach((row, i) => {
    const line = add(body, "tr");
    add(line, "th", { scope: "row" }, table.isMap && i % LABELLED ? "" : row);
    table.cells[i].forEach((entries, j) => {
      const [place, title] = [add(line, "td"), `${table.name} ${row} ${table.columns[j]}`.trim()];
      if (entries.length) addCell(place, table, entries, "", table.words ? title : nameOf(entries[0]));
    });
  });
}

on("problem", () => {
  const focused = root.contains(document.activeElement) && document.activeElement.dataset.title;
  emptied(root);
  cells = [];
  for (const table of data.problem.tables) {
    const [section, first] = [add(root, "section"), cells.length];
    add(section, "h3", {}, table.title);
    (table.items ? addList : addGrid)(section, table);
    addMore(section, table.more, ", which the search box finds");
    if (cells[first]) cells[first].element.tabIndex = 0;
    rove(section, ".cell");
  }
  cells.find(({ element }) => element.dataset.title === focused)?.element.focus();
});

on("mode", () => byId(view.mode).querySelector(".slot").append(root));

// How strongly an entry shows, up to 1. As on the graph, an activation must be well below 0 to show.
function depthOf(state, entry) {
  if (!isHypothesis(entry)) return Number(isTrue(state, entry));
  if (state.shares) return state.shares[entry] / 100;
  const level = state.activations?.[entry] ?? Number(isTrue(state, entry));
  return level < 0 ? Math.min(0, (level + data.problem.quiet) / (1 - data.problem.quiet)) : level;
}

function figureOf(state, entry) {
  if (!isHypothesis(entry)) return ["true", "false"].includes(valueIn(state, entry)) ? "" : valueIn(state, entry);
  if (state.shares) return `${state.shares[entry]}%`;
  return state.activations ? signed(state.activations[entry]) : "";
}

function ofOne(state, entry, label, table) {
  const [depth, figure] = [depthOf(state, entry), figureOf(state, entry)];
  const text = label ? [label, figure].filter(Boolean).join("  ") : figure || (depth ? "\u25cf" : "");
  const under = state.nets && isHypothesis(entry) ? `net ${signed(state.nets[entry])}` : "";
  return { text, under, depth, fill: depth < 0 ? NEGATIVE : (table.named?.[entry] ?? TRUE) };
}

// A cell of several hypotheses names those that are true, or in a family those that ever are.
function ofSeveral(state, entries, table) {
  const place = (entry) => table.wordOf[entry - table.first];
  const named = entries.filter((entry) => (state.shares ? depthOf(state, entry) > 0 : isTrue(state, entry)));
  named.sort((a, b) => depthOf(state, b) - depthOf(state, a));
  const lines = named.slice(0, MOST_WORDS).map((entry) => {
    const figure = state.shares?.[entry] === 100 ? "" : figureOf(state, entry);
    return [table.words[place(entry)], figure].filter(Boolean).join(" ");
  });
  if (named.length > MOST_WORDS) lines.push(`and ${named.length - MOST_WORDS} more`);
  const depth = named.length ? depthOf(state, named[0]) : 0;
  return { text: lines.join("\n"), depth, fill: table.fills?.[place(named[0])] ?? TRUE };
}

function contentOf(state, { table, entries, label }) {
  if (!state) return { text: label, depth: 0 };
  return table.words ? ofSeveral(state, entries, table) : ofOne(state, entries[0], label, table);
}

on("problem shown", () => {
  const state = view.shown;
  root.classList.toggle("shares", Boolean(state?.shares));
  for (const cell of cells) {
    const { text, under, depth, fill } = contentOf(state, cell);
    const strength = Math.round(100 * Math.min(Math.abs(depth), 1));
    const look = [text, under, strength, fill].join();
    if (look === cell.look) continue;
    cell.look = look;
    if (!cell.table.isMap) cell.element.textContent = text;
    cell.element.style.background = strength ? `color-mix(in srgb, ${fill} ${strength}%, var(--pale))` : "";
    cell.element.classList.toggle("off", depth === 0 && isHypothesis(cell.entries[0]));
    mark(cell.element, "data-under", under);
    mark(cell.element, "aria-label", `${cell.element.title}: ${text || "none"}`);
  }
});

on("problem shown selection matches edits run", () => {
  const held = heldEntries();
  const kinds = Object.entries({
    selected: new Set(view.selection?.part?.kind === "family" ? [] : view.selection?.entries),
    match: view.matches,
    broken: new Set(view.shown?.faults?.entries),
    changed: new Set(view.shown?.change?.entries),
  });
  for (const { element, entries } of cells) {
    for (const [name, own] of kinds) {
      element.classList.toggle(name, own.size > 0 && entries.some((entry) => own.has(entry)));
    }
    mark(element, "data-held", held.size && held.get(entries.find((entry) => held.has(entry))));
  }
});

on("reveal", () => {
  if (getComputedStyle(document.body).display === "block") return; // On a phone that would scroll the graph away.
  root.querySelector(".selected")?.scrollIntoView({ block: "nearest", inline: "nearest" });
});
