// The form for the settling rule, its seed and its options. A change starts the run again.
import { ask } from "csnc/connection.js";
import { add, byId, emptied, onEntry } from "csnc/dom.js";
import { announce, data, isLive, on } from "csnc/store.js";

let drawn = "";

async function restart(changes) {
  announce("restart");
  if (await ask("settle", changes)) return;
  drawn = ""; // It was refused, so the form goes back to what is in use.
  announce("rule");
}

function addOption({ name, words, value, usual }) {
  const label = add(byId("options"), "label", {}, `${name} `);
  const field = words ? add(label, "select", { name }) : add(label, "input", { name, type: "number", step: "any" });
  if (words) for (const word of ["", ...words]) add(field, "option", { value: word }, word || `(${usual || "usual"})`);
  else field.placeholder = usual;
  field.value = value ?? "";
  onEntry(field, (isEmpty) => {
    const typed = words ? field.value : field.valueAsNumber;
    restart({ options: { [name]: isEmpty ? null : typed } });
  });
}

on("run rule", () => {
  if (!isLive || !data.run) return;
  const { rule, rules, seed, options } = data.run;
  const form = JSON.stringify([rule, seed, options]);
  if (form === drawn) return;
  drawn = form;
  const focused = byId("options").contains(document.activeElement) && document.activeElement.name;
  emptied(byId("rule"));
  for (const name of rules) add(byId("rule"), "option", {}, name);
  byId("rule").value = rule;
  byId("seed").value = seed;
  emptied(byId("options"));
  options.forEach(addOption);
  if (focused) byId("options").querySelector(`[name="${focused}"]`)?.focus();
});

byId("rule").onchange = () => restart({ rule: byId("rule").value });
byId("seed").onchange = () => restart({ seed: byId("seed").valueAsNumber });
