// What was done by hand: params, pins, undo, and all of it as statements.
import { ask } from "csnc/connection.js";
import { add, addButton, byId, emptied, onEntry } from "csnc/dom.js";
import { announce, data, isLive, on, receive } from "csnc/store.js";

function addParam({ name, value, isNumber, isLocked }) {
  const label = add(byId("params"), "label", {}, `${name} `);
  const field = add(label, "input", { name, type: isNumber ? "number" : "text", step: "any" });
  field.value = value;
  field.disabled = isLocked;
  if (!isNumber) field.style.width = `${Math.min(value.length + 4, 24)}ch`;
  if (isLocked) label.title = "This may name a file, so it can be changed only in the problem or with -D.";
  onEntry(field, async (isEmpty) => {
    if (!(await ask("param", { name, value: isEmpty ? null : field.value }))) announce("edits");
  });
}

function addPin(list, [name, value]) {
  const text = typeof value === "boolean" ? `${value ? "" : "not "}${name}` : `${name} = ${value}`;
  addButton(list, `${text} \u00d7`, () => ask("pin", { pins: [[name, null]] }), { "aria-label": `Unpin ${name}` });
}

on("edits", () => {
  const { params, pins, canUndo } = data.edits;
  const focused = byId("params").contains(document.activeElement) && document.activeElement.name;
  emptied(byId("params"));
  params.forEach(addParam);
  [...byId("params").querySelectorAll("input")].find(({ name }) => name === focused)?.focus();
  byId("undo").disabled = !canUndo;
  const section = emptied(byId("pins"));
  if (!pins.length) return;
  add(section, "h3", {}, "Pinned");
  const list = add(section, "div", { class: "chips" });
  for (const pin of pins) addPin(list, pin);
  for (const button of list.children) button.disabled = !isLive;
});

on("edits run", () => {
  const lines = [...(data.edits?.statements ?? []), ...(data.run?.statements ?? [])];
  const text = lines.map((line) => `${line}\n`).join("");
  if (byId("statements").textContent !== text) byId("statements").textContent = text;
  byId("statements").hidden = byId("copy").hidden = !text;
  byId("edits").querySelector("p").textContent = text
    ? "Add these to the end of the file. A param or a method goes in place of the file's own."
    : "Pins, params, cues, clamps and lesions appear here as statements.";
  document.querySelector("[data-tab=edits]").hidden = !isLive && !text;
});

byId("copy").onclick = async () => {
  await navigator.clipboard.writeText(byId("statements").textContent);
  receive({ notice: "Copied." });
};
byId("undo").onclick = () => ask("undo");
addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key === "z";
  if (isUndo && !event.target.matches("input")) byId("undo").click();
});
