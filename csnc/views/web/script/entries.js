// An entry is a hypothesis, an integer or a definition, by its number. This reads its value from a state.
import { data, on, view } from "csnc/store.js";

let numbers = new Map();
on("problem", () => {
  numbers = new Map(data.problem.entries.map(([name], entry) => [name, entry]));
});

export const nameOf = (entry) => data.problem.entries[entry][0];
export const entryNamed = (name) => numbers.get(name);
export const isHypothesis = (entry) => entry < data.problem.firstValue;
export const signed = (number) => `${number > 0 ? "+" : ""}${number.toFixed(2)}`;

const unpacked = new WeakMap();

// The text of an integer's or a definition's value.
export const valueIn = (state, entry) => state.values[entry - data.problem.firstValue];

export function isTrue(state, entry) {
  if (!isHypothesis(entry)) return valueIn(state, entry) === "true";
  if (!unpacked.has(state)) unpacked.set(state, atob(state.bits));
  return (unpacked.get(state).charCodeAt(entry >> 3) & (128 >> (entry & 7))) > 0;
}

export function reading(state, entry) {
  if (!state) return "";
  if (!isHypothesis(entry)) return valueIn(state, entry) && `${valueIn(state, entry)} in ${state.title}`;
  if (state.shares) return `true in ${state.shares[entry]}% of ${state.title}`;
  const facts = [`${isTrue(state, entry) ? "true" : "not true"} in ${state.title}`];
  if (state.activations) facts.push(`activation ${signed(state.activations[entry])}`);
  if (state.nets) facts.push(`net input ${signed(state.nets[entry])}`);
  return facts.join(", ");
}

// For each entry that was set by hand, how: "pinned", "cue", "clamp" or "lesion".
export function heldEntries() {
  const pins = (data.edits?.pins ?? []).map(([name]) => [name, "pinned"]);
  const touches = view.mode === "settling" ? (data.run?.held ?? []) : [];
  return new Map([...pins, ...touches].map(([name, how]) => [entryNamed(name), how]));
}
