// Making elements. Every string from a problem goes in as textContent or as an attribute, so it stays text.
const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const counted = (number) => number.toLocaleString("en");

export function add(parent, tag, attributes = {}, text = "") {
  const isDrawn = tag === "svg" || parent instanceof SVGElement;
  const element = isDrawn ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

export function addButton(parent, text, action, attributes = {}) {
  const button = add(parent, "button", { type: "button", ...attributes }, text);
  button.onclick = action;
  return button;
}

export function addMore(parent, count, ending = "") {
  if (count > 0) add(parent, "p", {}, `and ${counted(count)} more${ending}`);
}

// A table of text, whose columns after the first are numbers.
export function addFigures(parent, heads, rows) {
  const table = add(parent, "table", { class: "figures" });
  const top = add(table, "tr");
  for (const head of heads) add(top, "th", {}, head);
  for (const row of rows) {
    const line = add(table, "tr");
    for (const text of row) add(line, "td", {}, text);
  }
  return table;
}

// A box reads as empty when what was typed is no number. That must not be taken for emptying it.
export function onEntry(field, action) {
  field.onchange = () => (field.validity.badInput ? field.reportValidity() : action(field.value === ""));
}

export function emptied(element) {
  element.replaceChildren();
  return element;
}

// Sets an attribute, or removes it if there is no value.
export function mark(element, name, value) {
  if (value) element.setAttribute(name, value);
  else element.removeAttribute(name);
}
