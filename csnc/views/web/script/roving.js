// One tab stop for many things, among which the arrow keys move.
import { all } from "csnc/dom.js";

export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SIDEWAYS = 3; // A step off the line counts this much more than one along it.

function middleOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

function nearest(from, others, [dx, dy]) {
  const [x, y] = middleOf(from);
  let [best, least] = [null, Infinity];
  for (const other of others) {
    const [u, v] = middleOf(other);
    const along = (u - x) * dx + (v - y) * dy;
    const distance = along + SIDEWAYS * Math.abs((u - x) * dy + (v - y) * dx);
    if (along > 1 && distance < least) [best, least] = [other, distance];
  }
  return best;
}

// The things have tabindex -1, but for one with 0. Page Up and Page Down take them in order, so that none is missed.
export function rove(container, selector) {
  container.addEventListener("focusin", ({ target }) => {
    if (!target.matches(selector)) return;
    for (const other of all(`${selector}[tabindex="0"]`, container)) other.tabIndex = -1;
    target.tabIndex = 0;
  });
  container.addEventListener("keydown", (event) => {
    const turn = { PageUp: -1, PageDown: 1 }[event.key];
    if (!event.target.matches(selector) || !(turn || ARROWS[event.key])) return;
    event.preventDefault();
    const things = all(selector, container);
    const next = turn ? things[things.indexOf(event.target) + turn] : nearest(event.target, things, ARROWS[event.key]);
    next?.focus();
  });
}
