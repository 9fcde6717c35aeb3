// The selection: its values in the shown state, what can be done to it, and the lines that made it.
import { ask } from "csnc/connection.js";
import { add, addButton, addMore, byId, emptied } from "csnc/dom.js";
import { heldEntries, isHypothesis, isTrue, nameOf, reading, valueIn } from "csnc/entries.js";
import { rowsOf, selectEntries, selectedOrigins } from "csnc/selection.js";
import { touch } from "csnc/settling.js";
import { addLine } from "csnc/source.js";
import { announce, change, data, isLive, on, view } from "csnc/store.js";

const [FEW_ENTRIES, MOST_ENTRIES] = [12, 60];
const details = byId("details");
let areLinesOpen = false;
let updates = []; // A run changes the readings many times a second, and must not take a button from under the pointer.

const pinOf = (entry) => data.edits.pins.find(([name]) => name === nameOf(entry))?.[1];
const pin = (entries, value) => ask("pin", { pins: entries.map((entry) => [nameOf(entry), value]) });

function addToggle(parent, text, isOn, action) {
  const button = addButton(parent, text, () => action(isOn()));
  updates.push(() => button.setAttribute("aria-pressed", isOn()));
}

function addTruthPin(parent, text, entries, value) {
  const isOn = () => entries.every((entry) => pinOf(entry) === value);
  addToggle(parent, text, isOn, (wasOn) => pin(entries, wasOn ? null : value));
}

function addNumberPin(parent, entry) {
  const input = add(parent, "input", { type: "number", step: "any", "aria-label": "The value to pin" });
  input.value = pinOf(entry) ?? (view.shown ? valueIn(view.shown, entry) : "");
  const pinTyped = () => input.value && pin([entry], input.valueAsNumber);
  input.onkeydown = (event) => {
    if (event.key === "Enter") pinTyped();
  };
  input.oninput = refresh;
  const isOn = () => pinOf(entry) === input.valueAsNumber;
  addToggle(parent, "Pin", isOn, (wasOn) => (wasOn ? pin([entry], null) : pinTyped()));
}

const hasTruth = (entry) => isHypothesis(entry) || data.problem.truths.some(([a, b]) => a <= entry && entry < b);

function addActions(row, entry) {
  if (view.mode === "settling") {
    if (!isHypothesis(entry)) return;
    const group = add(row, "span", { class: "joined" });
    for (const text of ["Cue", "Clamp", "Lesion"]) {
      const how = text.toLowerCase();
      const isOn = () => heldEntries().get(entry) === how;
      addToggle(group, text, isOn, () => touch(entry, how));
    }
  } else if (hasTruth(entry)) {
    const group = add(row, "span", { class: "joined" });
    addTruthPin(group, "Pin true", [entry], true);
    addTruthPin(group, "Pin false", [entry], false);
  } else {
    addNumberPin(row, entry);
  }
}

function addEntry(entry, isAlone) {
  const row = add(details, "div", { class: isAlone ? "bar alone" : "bar", "data-title": nameOf(entry) });
  const goDown = () => {
    selectEntries([entry]);
    announce("reveal");
    details.querySelector(".bar button")?.focus();
  };
  if (!isAlone || nameOf(entry) !== view.selection.title) addButton(row, nameOf(entry), goDown, { class: "plain" });
  const value = add(row, "span", { class: "reading" });
  updates.push(() => {
    const text = reading(view.shown, entry);
    value.textContent = isAlone || view.shown?.shares ? text : text.replace(` in ${view.shown?.title}`, "");
  });
  if (!isLive) return;
  addActions(row, entry);
  if (isAlone) addButton(row, "Neighbours", () => ask("focus", { name: nameOf(entry) }));
}

// Beside the buttons they start folded, to leave the room to the answer.
function addLines(rows, hasActions) {
  const canFold = isLive && hasActions && rows.length > 0;
  const lines = add(details, canFold ? "details" : "div");
  if (canFold) {
    add(lines, "summary", {}, "The lines behind it");
    lines.open = areLinesOpen;
    lines.ontoggle = () => {
      areLinesOpen = lines.open;
    };
  }
  for (const row of rows) addLine(lines, row);
  return lines;
}

// Of many, the true ones come first.
function mostTelling(entries) {
  if (entries.length <= FEW_ENTRIES || !view.shown) return entries.slice(0, MOST_ENTRIES);
  return entries.toSorted((a, b) => isTrue(view.shown, b) - isTrue(view.shown, a)).slice(0, MOST_ENTRIES);
}

function hint() {
  if (!isLive) return "Click a unit, an edge or a cell to see its value and the lines that made it.";
  if (view.mode === "settling") return "Click a unit to cue, clamp or lesion it, also while it plays.";
  return "Click a unit or a cell to pin it, or to see the lines that made it.";
}

function refresh() {
  for (const update of updates) update();
}

on("selection mode source", () => {
  const focused = [...details.querySelectorAll("button, input")].indexOf(document.activeElement);
  emptied(details).classList.toggle("is-open", Boolean(view.selection));
  updates = [];
  if (!view.selection) return void add(details, "p", {}, hint());
  const { title, facts, entries, part } = view.selection;
  add(details, "h2", {}, title);
  addButton(details, "\u00d7", () => change({ selection: null }), { id: "dismiss", "aria-label": "Select nothing" });
  const description = entries.length && data.problem.descriptions[nameOf(entries[0]).split("[")[0]];
  for (const text of [description, facts]) if (typeof text === "string" && text) add(details, "p", {}, text);
  for (const entry of mostTelling(entries)) addEntry(entry, entries.length === 1);
  addMore(details, entries.length - MOST_ENTRIES, ", which the search box finds");
  if (isLive && view.mode !== "settling" && !part && entries.length > 1 && hasTruth(entries[0])) {
    addTruthPin(add(details, "div", { class: "bar" }), "Pin all false", entries, false);
  }
  const lines = addLines(rowsOf(selectedOrigins()), entries.length > 0);
  addMore(lines, view.selection.more ?? (entries.length === 1 && data.problem.entries[entries[0]][2]), " statements");
  details.querySelectorAll("button, input")[focused]?.focus({ preventScroll: true });
  refresh();
});

on("selection", () => details.scrollTo(0, 0));
on("shown edits run", refresh);
addEventListener("keydown", (event) => {
  if (event.key === "Escape") change({ selection: null });
});
