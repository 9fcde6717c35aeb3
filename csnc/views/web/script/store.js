// What Python sent, in sections, and what the reader is looking at. Each part of the page listens for what it shows.
import { byId } from "csnc/dom.js";

// A saved report has all its sections in the page. The explorer's arrive as they change.
export const data = JSON.parse(byId("data").textContent);
export const isLive = data.isLive === true;

// `mode` is the last tab that chose a state: solutions, families or settling.
export const view = { tab: "", mode: "", shown: null, selection: null, matches: new Set() };

const listeners = [];

export function on(topics, listener) {
  listeners.push([topics.split(" "), listener]);
}

let waiting = null;

// Listeners run in the order that they were added, and each once for all that changed together.
export function announce(...topics) {
  const isNested = waiting !== null;
  waiting ??= new Set();
  for (const [wanted, listener] of listeners) {
    if (wanted.some((topic) => topics.includes(topic))) waiting.add(listener);
  }
  if (isNested) return;
  try {
    while (waiting.size) {
      const [, listener] = listeners.find(([, each]) => waiting.has(each));
      waiting.delete(listener);
      listener();
    }
  } finally {
    waiting = null;
  }
}

export function receive(sections) {
  Object.assign(data, sections);
  announce(...Object.keys(sections));
}

export function change(changes) {
  Object.assign(view, changes);
  announce(...Object.keys(changes));
}
