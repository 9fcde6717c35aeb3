// The heading: the answer's status or the search's progress, and any error or notice.
import { drawChart } from "csnc/chart.js";
import { ask } from "csnc/connection.js";
import { add, addButton, byId, emptied } from "csnc/dom.js";
import { data, on, view } from "csnc/store.js";
import { openTab } from "csnc/tabs.js";

const NOTICE_TIME = 70; // Milliseconds to read a character, after a first two seconds.
let points = [];
let timer = null;

on("problem", () => {
  document.title = data.problem.title;
  document.querySelector("h1").textContent = data.problem.title;
});

on("problem answer search mode run", () => {
  if (!data.problem) return;
  const settling = view.mode === "settling" && data.run?.rule && `settling by ${data.run.rule}`;
  const text = `${data.problem.sizes} \u00b7 ${data.search?.text || settling || data.answer?.headline || "no answer"}`;
  if (byId("summary").textContent !== text) byId("summary").textContent = text;
  document.body.classList.toggle("is-searching", Boolean(data.search));
  byId("stop").hidden = !data.search;
});

on("search", () => {
  points = data.search?.seconds ? [...points, data.search] : [];
  const line = (key, colour) => ({
    points: points.filter((point) => point[key] !== null).map((point) => [point.seconds, point[key]]),
    colour,
  });
  const lines = [line("best", "#1f6fb2"), line("bound", "#98a0a8")];
  if (points.length) drawChart(byId("progress"), lines, { width: 120, height: 30, label: "The best and the bound" });
  else emptied(byId("progress"));
});

on("error", () => {
  const box = emptied(byId("error"));
  box.hidden = !data.error;
  if (!data.error) return;
  const [first, ...rest] = data.error.text.split("\n");
  add(box, "h2", {}, data.error.title);
  for (const text of [first, rest.join("\n")]) if (text) add(box, "pre", {}, text);
  if (data.error.source) addButton(box, "Show it in the source", () => openTab("source"), { class: "plain" });
});

on("notice", () => {
  const box = byId("notice");
  box.textContent = data.notice;
  box.hidden = false;
  clearTimeout(timer);
  timer = setTimeout(() => box.toggleAttribute("hidden", true), 2000 + NOTICE_TIME * data.notice.length);
});

byId("notice").onclick = () => byId("notice").toggleAttribute("hidden", true);
byId("stop").onclick = () => ask("stop");
byId("longer").onsubmit = (event) => {
  event.preventDefault();
  ask("solve", { seconds: byId("seconds").valueAsNumber });
};
