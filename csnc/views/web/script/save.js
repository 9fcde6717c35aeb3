// Saves the live page as a report: this same page as it arrived, with the sections that it now holds.
import { byId } from "csnc/dom.js";
import { sortSolutions } from "csnc/families.js";
import { frames } from "csnc/settling.js";
import { data, view } from "csnc/store.js";

const blank = document.documentElement.cloneNode(true);
const MOST_CHARACTERS = 4_000_000; // Of a run's cycles.

// Evenly spaced, and with the last.
function thinned() {
  const stride = Math.ceil((frames.length * JSON.stringify(frames.at(-1)).length) / MOST_CHARACTERS);
  return frames.filter((_, i) => (frames.length - 1 - i) % stride === 0);
}

byId("save").onclick = async () => {
  await sortSolutions();
  const { problem, source, graph, answer, families, edits } = data;
  const run = frames.length > 1 ? { ...data.run, frames: thinned(), opensAtEnd: true } : null;
  const opens = run && view.mode === "settling" ? "settling" : "solutions";
  const page = blank.cloneNode(true);
  const sections = JSON.stringify({ problem, source, graph, answer, families, edits, run, opens });
  page.querySelector("#data").textContent = sections.replaceAll("<", "\\u003c"); // So that no name can end the element.
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([`<!doctype html>\n${page.outerHTML}`], { type: "text/html" }));
  link.download = `${problem.title.replace(/\.\w+$/, "") || "report"}.html`;
  link.click();
};
