// The tabs beside the graph. Three of them choose the state that is shown, and the others leave it be.
import { all, byId } from "csnc/dom.js";
import { change, data, isLive, on, view } from "csnc/store.js";

const MODES = ["solutions", "families", "settling"];
const buttonOf = (tab) => document.querySelector(`[data-tab=${tab}]`);

export function openTab(tab) {
  for (const section of all(".tab")) section.hidden = section.id !== tab;
  for (const button of all("nav button")) button.setAttribute("aria-current", button.dataset.tab === tab);
  change(MODES.includes(tab) && tab !== view.mode ? { tab, mode: tab } : { tab });
}

on("problem", () => {
  buttonOf("reasons").hidden = !data.reasons;
  buttonOf("settling").hidden = !isLive && !data.run;
  buttonOf("families").hidden = !isLive && !data.families?.states.length;
  buttonOf("edits").hidden = !isLive && !data.edits;
  byId("reasons").firstChild.textContent = data.reasons ?? "";
  if (!view.tab) openTab(data.opens ?? "solutions");
});

for (const button of all("nav button")) button.onclick = () => openTab(button.dataset.tab);
