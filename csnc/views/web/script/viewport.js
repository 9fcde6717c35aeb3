// Panning and zooming the graph, by mouse, touch and keyboard.
import { byId } from "csnc/dom.js";
import { ARROWS } from "csnc/roving.js";
import { announce, data, on } from "csnc/store.js";

const graph = byId("graph");
const LEGIBLE = 0.9; // Pixels to a point, at which a label is 9 px. A graph opens no smaller, and the rest is panned to.
const JUST_LEGIBLE = 0.72; // That is still better than hiding a part.
const ROOMY = 1.6; // A small graph opens no larger.
const [SMALLEST, LARGEST] = [0.03, 12];
const SLIP = 5; // Pixels that a pointer may move in a click.
const KEY_STEP = 60; // Pixels.

const camera = { x: 0, y: 0, scale: 1 };
let isMoved = false; // Until the reader moves it, the camera follows the graph and the window.
let focus;

function look(changes) {
  Object.assign(camera, changes);
  const [width, height] = [graph.clientWidth / camera.scale, graph.clientHeight / camera.scale];
  graph.setAttribute("viewBox", [camera.x - width / 2, camera.y - height / 2, width, height].join(" "));
  announce("camera");
}

function move(changes) {
  isMoved = true;
  look(changes);
}

function whole() {
  const [x, y, width, height] = data.graph.box;
  const scale = Math.min(graph.clientWidth / width, graph.clientHeight / height, ROOMY);
  return { x: x + width / 2, y: y + height / 2, scale };
}

export const isCropped = () => camera.scale > 1.05 * whole().scale;

function settle() {
  if (!data.graph || !graph.clientWidth) return;
  if (isMoved) return look({});
  const start = whole();
  if (start.scale >= JUST_LEGIBLE) return look(start);
  const centre = data.graph.nodes.find((node) => node.isFocus);
  if (centre) return look({ x: centre.at[0], y: centre.at[1], scale: LEGIBLE });
  // Begin at the top left, as one reads, and not in a middle that may hold only links.
  const [x, y] = data.graph.box;
  const [across, down] = [graph.clientWidth / 2 / LEGIBLE, graph.clientHeight / 2 / LEGIBLE];
  look({ x: Math.min(start.x, x + across), y: Math.min(start.y, y + down), scale: LEGIBLE });
}

// Makes a node legible, and centres it unless it is in view.
export function reveal({ at: [x, y], size: [width, height] }) {
  const scale = camera.scale < JUST_LEGIBLE ? LEGIBLE : camera.scale;
  const isAcross = (Math.abs(x - camera.x) + width / 2) * scale < graph.clientWidth / 2;
  const isDown = (Math.abs(y - camera.y) + height / 2) * scale < graph.clientHeight / 2;
  if (!isAcross || !isDown || scale > camera.scale) move({ x, y, scale });
}

const pan = (across, down) => move({ x: camera.x + across / camera.scale, y: camera.y + down / camera.scale });

// The point under `about`, in the window's pixels, stays where it is.
function zoom(factor, about) {
  const box = graph.getBoundingClientRect();
  const [across, down] = about ? [about.x - box.x - box.width / 2, about.y - box.y - box.height / 2] : [0, 0];
  const scale = Math.min(Math.max(camera.scale * factor, SMALLEST), LARGEST);
  const shift = 1 / camera.scale - 1 / scale;
  move({ x: camera.x + across * shift, y: camera.y + down * shift, scale });
}

const pointers = new Map();
let hasDragged = false;

function grip() {
  const [a, b = a] = pointers.values();
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, spread: Math.hypot(a.x - b.x, a.y - b.y) };
}

graph.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  hasDragged = pointers.size > 0;
  pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
});
addEventListener("pointermove", (event) => {
  const last = pointers.get(event.pointerId);
  if (!last) return;
  hasDragged ||= Math.hypot(event.clientX - last.x, event.clientY - last.y) > SLIP;
  if (!hasDragged) return;
  const before = grip();
  pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  const after = grip();
  pan(before.x - after.x, before.y - after.y);
  if (before.spread && after.spread) zoom(after.spread / before.spread, after);
});
for (const ending of ["pointerup", "pointercancel"]) {
  addEventListener(ending, (event) => pointers.delete(event.pointerId));
}
// The end of a drag is no click. One from the keyboard has no detail.
graph.addEventListener("click", (event) => hasDragged && event.detail && event.stopPropagation(), { capture: true });

function roll(event) {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), { x: event.clientX, y: event.clientY });
}
graph.addEventListener("wheel", roll, { passive: false });

const [zoomIn, zoomOut, fit] = [() => zoom(1.4), () => zoom(1 / 1.4), () => move(whole())];
byId("zoom-in").onclick = zoomIn;
byId("zoom-out").onclick = zoomOut;
byId("fit").onclick = fit;

graph.addEventListener("keydown", (event) => {
  const arrow = event.target === graph && ARROWS[event.key];
  const action = { "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit }[event.key];
  if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || action)) return;
  event.preventDefault();
  if (arrow) pan(KEY_STEP * arrow[0], KEY_STEP * arrow[1]);
  else action();
});

new ResizeObserver(settle).observe(byId("stage"));
on("graph", () => {
  if (focus !== data.graph.focus) isMoved = false;
  focus = data.graph.focus;
  settle();
});
