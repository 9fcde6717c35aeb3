// Lists of statements: a conflict, or what a state breaks.
import { add, addButton, addMore } from "csnc/dom.js";
import { selectStatement } from "csnc/selection.js";

export function addStatement(parent, statement) {
  const rule = add(parent, "div", { class: "rule" });
  addButton(rule, statement.place, () => selectStatement(statement), { class: "plain" });
  rule.append(" ");
  add(rule, "code", {}, statement.text);
  return rule;
}

const FEW_ROWS = 3; // More are folded away, so that the answer stays in view.

export function addTrouble(parent, { title, rules }) {
  const box = add(parent, "div", { class: "trouble" });
  add(box, "h3", {}, title);
  for (const statement of rules) {
    let rule = addStatement(box, statement);
    if (statement.rows.length > FEW_ROWS) {
      rule = add(rule, "details");
      add(rule, "summary", {}, `${statement.rows.length + statement.more} instances`);
    }
    for (const row of statement.rows) add(rule, "p", {}, row);
    addMore(rule, statement.more);
  }
}
