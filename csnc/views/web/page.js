"use strict";
// Every string from the problem goes in through textContent or an attribute, so it stays text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const graph = byId("graph");
const MOST_MATCHES = 40;
const HINT = { title: "Nothing selected", facts: "Click a unit, an edge or a group to see the lines that made it." };

function add(parent, tag, attributes = {}, text = "") {
  const isDrawn = tag === "svg" || parent instanceof SVGElement;
  const element = document.createElementNS(isDrawn ? graph.namespaceURI : document.body.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function stroke([colour, width, dashes, fill]) {
  const pattern = dashes.map((dash) => dash * width).join(" ") || "none";
  return { class: "shape", stroke: colour, "stroke-width": width, "stroke-dasharray": pattern, fill };
}

function triangle(parent, x, y, size) {
  const half = size / 2;
  const points = [x - half, y + half, x + half, y + half, x, y - half];
  add(parent, "polygon", { points, fill: size > 0 ? "#1f6fb2" : "#c8452c" });
}

// The graph

function addPart(kind, part) {
  const element = add(graph, "g", { class: kind, "data-title": part.title });
  add(element, "title", {}, part.title);
  element.addEventListener("click", () => dragged || select(part, element));
  return element;
}

const bands = data.graph.bands.map((band) => {
  const element = addPart("band", band);
  add(element, "polygon", { points: band.points, ...stroke(band.pen) });
  add(element, "text", { x: band.at[0], y: band.at[1], "font-size": 10, "font-weight": "bold" }, band.label);
  return element;
});

const links = data.graph.links.map((link) => {
  const element = addPart("link", link);
  add(element, "polyline", { points: link.points, ...stroke(link.pen) });
  add(element, "polyline", { points: link.points, fill: "none", stroke: "transparent", "stroke-width": 7 });
  return element;
});

const nodes = data.graph.nodes.map((node) => {
  const element = addPart("node", node);
  const [width, height] = node.size;
  const box = { x: node.at[0] - width / 2, y: node.at[1] - height / 2, width, height, rx: node.rounding };
  add(element, "rect", { ...box, fill: "white" });
  add(element, "rect", { ...box, ...stroke(node.pen) });
  add(element, "text", { "font-size": node.font });
  if (node.bias) triangle(element, box.x + width - 1, box.y + 1, node.bias);
  return element;
});

for (const [mark, pen, label] of data.graph.legend) {
  const entry = add(byId("legend"), "span");
  const sample = add(entry, "svg", { width: 28, height: 14 });
  if (mark === "box") add(sample, "rect", { x: 2, y: 2, width: 24, height: 10, ...stroke(pen) });
  else if (mark === "line") add(sample, "polyline", { points: "0,7 28,7", ...stroke(pen) });
  else triangle(sample, 20, 7, mark === "up" ? 9 : -9);
  entry.append(label);
}

let shown = null;

function show(state) {
  shown = state;
  byId("showing").textContent = state?.title ?? "";
  data.graph.nodes.forEach((node, i) => {
    const shape = nodes[i].querySelector(".shape");
    shape.setAttribute("fill", state?.fills[i] ?? node.fill);
    shape.setAttribute("fill-opacity", state?.levels[i] ?? 1);
    nodes[i].classList.toggle("on", state?.on[i] === 1);
    nodes[i].classList.toggle("off", state?.on[i] === 0);
    const label = nodes[i].querySelector("text");
    const lines = (state?.texts[i] || node.text).split("\n");
    label.replaceChildren();
    lines.forEach((line, row) => {
      add(label, "tspan", { x: node.at[0], y: node.at[1] + (row - (lines.length - 1) / 2) * 1.2 * node.font }, line);
    });
  });
  const [idle, broken] = [new Set(state?.idle), new Set(state?.broken)];
  links.forEach((link, i) => link.classList.toggle("idle", idle.has(i)));
  [...nodes, ...links, ...bands].forEach((part, i) => part.classList.toggle("broken", broken.has(i)));
  describe();
}

// Panning and zooming

let view;
let grip = null;
let dragged = false;

function look(box) {
  view = box;
  graph.setAttribute("viewBox", box.join(" "));
}

function fit() {
  const [x, y, width, height] = data.graph.box;
  const spare = Math.max(0, 500 - width);
  look([x - spare / 2, y, width + spare, height]);
}

function zoom(factor, about = { x: view[0] + view[2] / 2, y: view[1] + view[3] / 2 }) {
  const [x, y, width, height] = view;
  if (width / factor < 30 || width / factor > 30000) return;
  look([about.x - (about.x - x) / factor, about.y - (about.y - y) / factor, width / factor, height / factor]);
}

const pointAt = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(graph.getScreenCTM().inverse());

graph.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), pointAt(event));
}, { passive: false });
graph.addEventListener("pointerdown", (event) => {
  grip = { point: pointAt(event), x: event.clientX, y: event.clientY };
  dragged = false;
});
addEventListener("pointermove", (event) => {
  if (!grip) return;
  dragged ||= Math.hypot(event.clientX - grip.x, event.clientY - grip.y) > 4;
  const point = pointAt(event);
  if (dragged) look([view[0] + grip.point.x - point.x, view[1] + grip.point.y - point.y, view[2], view[3]]);
});
for (const ending of ["pointerup", "pointercancel"]) addEventListener(ending, () => { grip = null; });
byId("zoom-in").onclick = () => zoom(1.4);
byId("zoom-out").onclick = () => zoom(1 / 1.4);
byId("fit").onclick = fit;

// The source, and the lines behind a selection

const addLine = (parent, [number, text]) => add(parent, "div", { class: "line", "data-number": number }, text);
const sourceLines = data.lines.map((line) => addLine(byId("source"), line));
let selection = HINT;

function unmark(name) {
  for (const element of document.querySelectorAll(`.${name}`)) element.classList.remove(name);
}

function select(part, element) {
  selection = part;
  unmark("selected");
  element?.classList.add("selected");
  describe();
  revealMarked();
}

const revealMarked = () => document.querySelector(".marked")?.scrollIntoView({ block: "nearest" });

function describe() {
  const details = byId("details");
  const { title, facts, unit, origins = [], more } = selection;
  details.replaceChildren();
  add(details, "h2", {}, title);
  if (unit < data.firstValue && shown?.bits) {
    const isTrue = atob(shown.bits).charCodeAt(unit >> 3) & (128 >> (unit & 7));
    add(details, "p", {}, `${isTrue ? "true" : "not true"} in ${shown.title}`);
  }
  const value = shown?.values?.[unit - data.firstValue];
  if (value) add(details, "p", {}, `${value} in ${shown.title}`);
  if (facts) add(details, "p", {}, facts);
  unmark("marked");
  const rows = new Set();
  for (const [first, last] of origins.map((origin) => data.spans[origin])) {
    for (let row = first; row <= last; row++) rows.add(row);
  }
  for (const row of rows) {
    addLine(details, data.lines[row]);
    sourceLines[row].classList.add("marked");
  }
  if (more) add(details, "p", {}, `and ${more} more statements`);
}

// Search

const folded = (text) => text.normalize().toLowerCase().replace(/\s/g, "");
const searchable = data.hypotheses.map(([name]) => folded(name));

function search() {
  const query = folded(byId("search").value);
  const found = query ? searchable.flatMap((name, unit) => (name.includes(query) ? [unit] : [])) : [];
  const matches = byId("matches");
  unmark("match");
  matches.replaceChildren();
  for (const unit of found) nodes[data.hypotheses[unit][1]].classList.add("match");
  for (const unit of found.slice(0, MOST_MATCHES)) {
    const [title, node, origins, more] = data.hypotheses[unit];
    add(matches, "button", {}, title).onclick = () => {
      const [x, y] = data.graph.nodes[node].at;
      if (view[2] < data.graph.box[2]) look([x - view[2] / 2, y - view[3] / 2, view[2], view[3]]);
      select({ title, unit, origins, more }, nodes[node]);
    };
  }
  if (query && !found.length) add(matches, "span", {}, "no match");
  if (found.length > MOST_MATCHES) add(matches, "span", {}, `and ${found.length - MOST_MATCHES} more`);
}

byId("search").oninput = search;
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") document.querySelector("#matches button")?.click();
};

// Solutions, families and the replay

const slider = byId("cycle");
let timer = null;

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function choose(state, button) {
  for (const choice of document.querySelectorAll(".choice")) choice.classList.toggle("current", choice === button);
  show(state);
}

function addChoices(section, states) {
  const list = add(section, "div");
  const text = add(section, "pre");
  for (const state of states) {
    const button = add(list, "button", { class: "choice" }, `${state.title}: ${state.facts}`);
    button.onclick = () => {
      pause();
      text.textContent = state.text;
      choose(state, button);
    };
  }
}

function openTab(name) {
  for (const tab of document.querySelectorAll(".tab")) tab.hidden = tab.id !== name;
  for (const button of document.querySelectorAll("nav button")) {
    button.classList.toggle("current", button.dataset.tab === name);
  }
  revealMarked();
}

slider.max = data.frames.length - 1;
slider.oninput = () => {
  pause();
  choose(data.frames[slider.value]);
};
byId("play").onclick = () => {
  if (timer) return pause();
  if (slider.value === slider.max) slider.value = 0;
  byId("play").textContent = "Pause";
  timer = setInterval(() => {
    choose(data.frames[slider.value]);
    if (slider.value === slider.max) pause();
    else slider.stepUp();
  }, 120);
};
byId("clear").onclick = () => {
  pause();
  byId("search").value = "";
  search();
  select(HINT);
  choose(null);
};

byId("summary").textContent = data.summary;
byId("replay").hidden = !data.frames.length;
document.querySelector("[data-tab=reasons]").hidden = !data.reasons;
add(byId("reasons"), "pre", {}, data.reasons);
add(byId("families"), "p", {}, data.grouping);
addChoices(byId("solutions"), data.solutions);
addChoices(byId("families"), data.families);
for (const button of document.querySelectorAll("nav button")) button.onclick = () => openTab(button.dataset.tab);
fit();
openTab("solutions");
document.querySelector(".choice").click();
