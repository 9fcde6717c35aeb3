// A row of numbered buttons that stays above the tables, so that a choice and its answer are in view together.
import { add, addButton, all, byId, emptied } from "csnc/dom.js";

export function drawChooser(tab, states, choose) {
  const chooser = emptied(byId(tab).querySelector(".chooser"));
  const row = add(chooser, "div", { class: "chips" });
  states.forEach(({ title, facts }, position) => {
    const label = `${title}: ${facts}`;
    addButton(row, position + 1, () => choose(position), { class: "choice", title: label, "aria-label": label });
  });
  add(chooser, "p");
}

export function markChoice(tab, position, state) {
  const chooser = byId(tab).querySelector(".chooser");
  const choices = all(".choice", chooser);
  for (const [i, choice] of choices.entries()) choice.setAttribute("aria-pressed", i === position);
  const text = chooser.querySelector("p");
  if (!text) return;
  text.textContent = state ? `${state.title}: ${state.facts} ` : "";
  if (state?.change) add(text, "mark", {}, state.change.title);
}
