// Draws the graph that Python laid out, and paints the shown state on it.
import { ask } from "csnc/connection.js";
import { add, byId, emptied } from "csnc/dom.js";
import { heldEntries } from "csnc/entries.js";
import { rove } from "csnc/roving.js";
import { partsOfGraph, selectPart } from "csnc/selection.js";
import { announce, data, on, view } from "csnc/store.js";
import { isCropped, reveal } from "csnc/viewport.js";

const graph = byId("graph");
const TAGS = { pinned: "#22262b", cue: "#1b7a3d", clamp: "#22262b", lesion: "#b03a22" };
const BROKEN = ["line", ["#e0009a", 3.5, [], "none"], "broken"];
let [nodes, links, bands] = [[], [], []];

function stroke([colour, width, dashes, fill]) {
  const pattern = dashes.map((dash) => dash * width).join(" ") || "none";
  return { class: "shape", stroke: colour, "stroke-width": width, "stroke-dasharray": pattern, fill };
}

function triangle(parent, x, y, size) {
  const half = size / 2;
  const points = [x - half, y + half, x + half, y + half, x, y - half];
  add(parent, "polygon", { points, fill: size > 0 ? "#1f6fb2" : "#c8452c" });
}

function addPart(kind, part) {
  const element = add(graph, "g", { class: kind, "data-title": part.title });
  add(element, "title", {}, part.title);
  element.onclick = () => {
    selectPart(part);
    if (part.kind === "unit") announce("pressed");
  };
  return element;
}

function addBand(band) {
  const element = addPart("band", band);
  add(element, "polygon", { points: band.points, ...stroke(band.pen) });
  add(element, "text", { x: band.at[0], y: band.at[1], "font-size": 10, "font-weight": "bold" }, band.label);
  return element;
}

function addLink(link) {
  const element = addPart("link", link);
  add(element, "polyline", { points: link.points, ...stroke(link.pen) });
  if (link.head) add(element, "polygon", { class: "shape head", points: link.head, fill: link.pen[0] });
  add(element, "polyline", { points: link.points, fill: "none", stroke: "transparent", "stroke-width": 7 });
  return element;
}

function addNode(node, position) {
  const element = addPart("node", node);
  const [width, height] = node.size;
  const box = { x: node.at[0] - width / 2, y: node.at[1] - height / 2, width, height, rx: node.rounding };
  add(element, "rect", { ...box, fill: "white" });
  add(element, "rect", { ...box, ...stroke(node.pen) });
  add(element, "text", { "font-size": node.font });
  if (node.bias) triangle(element, box.x + width - 1, box.y + 1, node.bias);
  add(element, "g", { class: "tag", transform: `translate(${box.x - 4} ${box.y - 6})` });
  element.setAttribute("role", "button");
  element.tabIndex = position ? -1 : 0;
  element.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    element.onclick();
  };
  return element;
}

function addKey(parent, [mark, pen, label]) {
  const entry = add(parent, "span");
  const sample = add(entry, "svg", { width: 24, height: 14 });
  if (mark === "box") add(sample, "rect", { x: 2, y: 2, width: 20, height: 10, ...stroke(pen) });
  else if (mark === "line") add(sample, "polyline", { points: "0,7 24,7", ...stroke(pen) });
  else triangle(sample, 17, 7, mark === "up" ? 9 : -9);
  entry.append(label);
}

addKey(byId("broken-key"), BROKEN);

on("graph", () => {
  emptied(graph);
  bands = data.graph.bands.map(addBand);
  links = data.graph.links.map(addLink);
  nodes = data.graph.nodes.map(addNode);
  emptied(byId("legend"));
  for (const key of data.graph.legend) addKey(byId("legend"), key);
  byId("overview").hidden = !data.graph.focus;
});

function write(label, node, text) {
  if (label.dataset.text === text) return;
  label.dataset.text = text;
  const lines = text.split("\n");
  emptied(label);
  lines.forEach((line, row) => {
    add(label, "tspan", { x: node.at[0], y: node.at[1] + (row - (lines.length - 1) / 2) * 1.2 * node.font }, line);
  });
}

on("graph shown", () => {
  const state = view.shown;
  byId("showing").textContent = state ? [state.title, state.cycle >= 0 && state.facts].filter(Boolean).join(": ") : "";
  data.graph.nodes.forEach((node, i) => {
    const shape = nodes[i].querySelector(".shape");
    shape.setAttribute("fill", state?.fills[i] ?? node.fill);
    shape.setAttribute("fill-opacity", state?.levels[i] ?? 1);
    nodes[i].classList.toggle("on", state?.on[i] === 1);
    nodes[i].classList.toggle("off", state?.on[i] === 0 && state.levels[i] < 0.3);
    write(nodes[i].querySelector("text"), node, state?.texts[i] || node.text);
  });
  const [idle, broken] = [new Set(state?.idle), new Set(state?.broken)];
  for (const [i, link] of links.entries()) link.classList.toggle("idle", idle.has(i));
  for (const [i, part] of [...nodes, ...links, ...bands].entries()) part.classList.toggle("broken", broken.has(i));
  byId("broken-key").hidden = !broken.size;
});

on("graph edits run mode", () => {
  const held = new Map([...heldEntries()].map(([entry, how]) => [data.graph.nodeOf[entry], how]));
  nodes.forEach((node, i) => {
    const [tag, how] = [emptied(node.querySelector(".tag")), held.get(i)];
    if (!how) return;
    const width = 5 * how.length + 6;
    add(tag, "rect", { width, height: 9, rx: 4, fill: TAGS[how] });
    add(tag, "text", { x: width / 2, y: 4.2 }, how);
  });
});

const nodesOf = (entries) => new Set([...entries].map((entry) => data.graph.nodeOf[entry]));

on("graph selection matches", () => {
  const [selected, matched] = [nodesOf(view.selection?.entries ?? []), nodesOf(view.matches)];
  const elements = [...nodes, ...links, ...bands];
  partsOfGraph().forEach((part, i) => {
    elements[i].classList.toggle("selected", part === view.selection?.part || selected.has(i));
    elements[i].classList.toggle("match", matched.has(i));
  });
});

on("reveal", () => {
  const { part, entries } = view.selection;
  const node = part ?? data.graph.nodes[data.graph.nodeOf[entries[0]]];
  if (node) reveal(node);
});

on("graph camera", () => {
  byId("caption").textContent = (isCropped() ? "Drag for the rest \u00b7 " : "") + data.graph.caption;
  byId("caption").title = data.graph.caption;
});

rove(graph, ".node");
byId("stage").addEventListener("focusin", ({ target }) => {
  if (target.matches(".node:focus-visible")) reveal(data.graph.nodes[nodes.indexOf(target)]);
});
byId("overview").onclick = () => ask("focus", { name: null });
