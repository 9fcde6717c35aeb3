// The Families tab: how often each hypothesis is true in a family, its members, and what sets it apart.
import { chooseSolution } from "csnc/answer.js";
import { drawChooser, markChoice } from "csnc/chooser.js";
import { ask } from "csnc/connection.js";
import { add, addButton, addFigures, addMore, byId, emptied } from "csnc/dom.js";
import { announce, change, data, isLive, on, view } from "csnc/store.js";
import { openTab } from "csnc/tabs.js";

const slider = byId("vigilance");
let chosen = 0;
let isAsking = false;

function chooseFamily(position) {
  chosen = position;
  announce("family");
}

function addMembers(parent, { members, size }) {
  add(parent, "h3", {}, "Its solutions, best first");
  const list = add(parent, "div", { class: "chips" });
  for (const member of members) {
    const open = () => {
      openTab("solutions");
      chooseSolution(member);
    };
    if (data.answer?.solutions[member]) addButton(list, member + 1, open, { "aria-label": `Solution ${member + 1}` });
    else add(list, "span", {}, member + 1);
  }
  addMore(parent, size - members.length);
}

on("families", () => {
  const grouping = emptied(byId("grouping"));
  const { heading, notes, states, more, vigilance } = data.families ?? { notes: [], states: [] };
  add(grouping, "h3", {}, heading ?? "Waiting for solutions to sort");
  for (const note of notes) add(grouping, "p", {}, note);
  if (more) add(grouping, "p", {}, `The best ${states.length} are shown.`);
  if (vigilance !== undefined && !isAsking) slider.value = vigilance;
  if (chosen >= states.length) chosen = 0;
  drawChooser("families", states, chooseFamily);
});

on("families family mode", () => {
  const state = data.families?.states[chosen] ?? null;
  const about = emptied(byId("family"));
  markChoice("families", chosen, state);
  if (state?.marks.length) {
    add(about, "h3", {}, "What sets it apart");
    addFigures(about, ["", "here", "elsewhere"], state.marks);
  }
  if (state) addMembers(about, state);
  if (view.mode === "families") change({ shown: state });
});

on("clear", () => chooseFamily(-1));

// Sorting waits until it is looked at, so that it never holds up a pin.
export const sortSolutions = () => isLive && data.answer && !data.families && ask("cluster");
on("families mode", () => view.mode === "families" && sortSolutions());

// One request at a time, for wherever the slider has got to.
slider.oninput = async () => {
  if (isAsking) return;
  isAsking = true;
  let asked;
  while (asked !== slider.valueAsNumber) {
    asked = slider.valueAsNumber;
    await ask("cluster", { vigilance: asked });
  }
  isAsking = false;
};
byId("gather").onclick = () => ask("gather");
