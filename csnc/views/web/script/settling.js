// The Settling tab and the controls under the graph. A report replays its run, and the explorer makes one as it goes.
import { drawChart } from "csnc/chart.js";
import { ask } from "csnc/connection.js";
import { all, byId, emptied } from "csnc/dom.js";
import { heldEntries, isHypothesis, nameOf } from "csnc/entries.js";
import { addTrouble } from "csnc/rules.js";
import { announce, change, data, isLive, on, view } from "csnc/store.js";
import { openTab } from "csnc/tabs.js";

const PACE = 90; // Milliseconds to a cycle: slow enough to follow.
const KEPT_NUMBERS = 1_000_000; // Of the cycles that the slider can go back to.
const slider = byId("cycle");
let position = 0;
let playing = null;
let tool = "cue";

export let frames = [];
let serial;

on("run", () => {
  const run = data.run ?? { frames: [] };
  const kept = run.serial === serial ? frames.filter(({ cycle }) => cycle < run.frames[0]?.cycle) : [];
  const most = Math.ceil(KEPT_NUMBERS / (data.problem.entries.length + 3 * data.graph.nodes.length + 200));
  frames = isLive ? [...kept, ...run.frames].slice(-most) : run.frames;
  position = isLive || run.opensAtEnd ? frames.length - 1 : 0;
  serial = run.serial;
  byId("which").textContent = run.caption ?? "";
  byId("release").hidden = !run.held?.length;
});

on("run frame mode tab", () => {
  byId("replay").hidden = isLive ? view.mode !== "settling" : !frames.length;
  slider.max = Math.max(frames.length - 1, 0);
  slider.value = position;
  if (view.mode !== "settling") return;
  const frame = frames[position] ?? null;
  const line = { points: frames.map(({ cycle, height }) => [cycle, height]), colour: "#1f6fb2" };
  const [width, cursor] = [Math.max(byId("height").clientWidth, 100), line.points[position]];
  drawChart(byId("height"), [line], { width, height: 64, margin: 52, cursor, label: `${data.problem.merit} by cycle` });
  slider.setAttribute("aria-valuetext", frame?.title ?? "");
  byId("now").textContent = frame ? `${frame.title}: ${frame.facts}` : "";
  byId("breaks").textContent = frame?.faults ? `breaks ${frame.faults.count}` : "";
  emptied(byId("faults"));
  if (frame?.faults) addTrouble(byId("faults"), frame.faults);
  change({ shown: frame });
});

function goTo(frame) {
  position = frame;
  if (view.mode !== "settling") openTab("settling");
  announce("frame");
}

// Says whether there is more to play.
async function advance() {
  if (position < frames.length - 1) {
    goTo(position + 1);
    return isLive || position < frames.length - 1;
  }
  return isLive && (await ask("step")) && !data.run?.isOver;
}

function pause() {
  playing = null;
  byId("play").textContent = "Play";
}

async function play() {
  const turn = {};
  playing = turn;
  byId("play").textContent = "Pause";
  goTo(!isLive && position === frames.length - 1 ? 0 : position);
  while (playing === turn) {
    const beat = new Promise((resolve) => setTimeout(resolve, PACE));
    if (!(await advance()) && playing === turn) pause();
    await beat;
  }
}

function restart(changes) {
  pause();
  return ask("settle", changes);
}

// Doing the same to a unit again undoes it.
export function touch(entry, how) {
  const isHeld = heldEntries().get(entry) === how;
  if (isHeld) ask("release", { name: nameOf(entry) });
  else ask("touch", { name: nameOf(entry), how, amount: byId("amount").valueAsNumber });
}

function chooseTool(name) {
  tool = name;
  for (const button of all("[data-tool]")) button.setAttribute("aria-pressed", button.dataset.tool === name);
  byId("amount").disabled = name === "lesion" || name === "look";
}

on("pressed", () => {
  const [entry, other] = view.selection.entries;
  const isOneUnit = other === undefined && isHypothesis(entry);
  if (isLive && view.mode === "settling" && tool !== "look" && isOneUnit) touch(entry, tool);
});
on("mode", () => view.mode === "settling" || pause());
on("mode source", () => isLive && view.mode === "settling" && !data.run && restart({}));
on("restart", pause);
on("clear", () => {
  pause();
  position = -1;
  announce("frame");
});

slider.oninput = () => {
  pause();
  goTo(slider.valueAsNumber);
};
byId("play").onclick = () => (playing ? pause() : play());
byId("step").onclick = () => {
  pause();
  advance();
};
byId("reset").onclick = () => restart({ seed: (data.run?.seed ?? -1) + 1 });
byId("release").onclick = () => ask("release");
for (const button of all("[data-tool]")) button.onclick = () => chooseTool(button.dataset.tool);
chooseTool(tool);
