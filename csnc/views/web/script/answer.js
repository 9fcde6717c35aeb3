// The Answer tab: the solutions, or the conflict and the nearest miss, and what a change has cost.
import { drawChooser, markChoice } from "csnc/chooser.js";
import { add, addFigures, addMore, byId, emptied } from "csnc/dom.js";
import { addStatement, addTrouble } from "csnc/rules.js";
import { announce, change, data, on, view } from "csnc/store.js";

let [chosen, serial] = [0, undefined];

export function chooseSolution(position) {
  chosen = position;
  announce("solution");
}

function addChange(parent, { before, lists }) {
  if (!lists.length) return;
  const box = add(parent, "div", { class: "change" });
  add(box, "h3", {}, `What changed from the answer with ${before}`);
  for (const [kind, names] of lists) add(box, "p", {}, `${kind}: ${names.join(", ")}`);
}

function addAccounts(parent, { statements, more }) {
  const merit = data.problem.merit;
  add(parent, "h3", {}, `${merit[0].toUpperCase()}${merit.slice(1)} by statement`);
  if (!statements.length) {
    return void add(parent, "p", {}, "There are no soft statements, so every valid state is as good as this one.");
  }
  const heads = merit === "cost" ? ["cost", "above the least"] : ["earned", "given up"];
  const rows = statements.map(({ earned, lost }) => ["", earned, lost]);
  const table = addFigures(parent, ["", ...heads], rows);
  statements.forEach((statement, i) => {
    const rule = addStatement(table.rows[i + 1].cells[0], statement);
    if (!statement.rows.length) return;
    const folded = add(rule, "details");
    add(folded, "summary", {}, `${heads[1]} in ${statement.rows.length + statement.more}`);
    for (const [loss, bindings] of statement.rows) add(folded, "p", {}, `${loss}: ${bindings}`);
    addMore(folded, statement.more, ", each no larger");
  });
  addMore(parent, more, " statements, which give up no more");
}

on("answer", () => {
  if (serial !== data.answer?.serial) chosen = 0;
  serial = data.answer?.serial;
  drawChooser("solutions", data.answer?.solutions ?? [], chooseSolution);
  byId("how").textContent = data.answer?.search.join("\n") ?? "";
  byId("longer").hidden = !["valid", "unknown", undefined].includes(data.answer?.status);
});

on("answer solution mode", () => {
  const state = data.answer?.solutions[chosen] ?? null;
  const [verdict, accounts] = [emptied(byId("verdict")), emptied(byId("accounts"))];
  markChoice("solutions", chosen, state);
  if (data.answer?.conflict) addTrouble(verdict, data.answer.conflict);
  if (state?.faults) addTrouble(data.answer.conflict ? accounts : verdict, state.faults);
  if (state?.change) addChange(accounts, state.change);
  if (state?.accounts) addAccounts(accounts, state.accounts);
  if (view.mode === "solutions") change({ shown: state });
});

on("clear", () => chooseSolution(-1));
