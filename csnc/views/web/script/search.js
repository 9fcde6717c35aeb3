// Finds entries by name, by their words in any order ("Asha Wed"), or by a pattern ("see[A, *]").
import { add, addButton, byId, counted, emptied } from "csnc/dom.js";
import { isTrue, nameOf } from "csnc/entries.js";
import { selectEntries, selectPart } from "csnc/selection.js";
import { announce, change, data, on, view } from "csnc/store.js";

const MOST_MATCHES = 40;
const box = byId("search");
let index = null;

const folded = (text) => text.normalize().toLowerCase();
const wordsOf = (text) => text.split(/[\s,[\]()"]+/).filter(Boolean);

// The family and then each index. A comma in quotes divides nothing.
function partsOf(text) {
  return (text.match(/"(?:[^"\\]|\\.)*"|[^,[\]"]+/g) ?? []).map((part) => part.replaceAll('"', "").trim());
}

function indexed([name]) {
  const description = data.problem.descriptions[name.split("[")[0]];
  return {
    name: folded(name),
    words: wordsOf(folded(typeof description === "string" ? `${name} ${description}` : name)),
  };
}

function byPattern(query) {
  const wanted = partsOf(query).filter(Boolean);
  const unfinished = /[,\]]\s*$/.test(query) ? -1 : wanted.length - 1;
  return ({ name }) => {
    const parts = partsOf(name);
    return wanted.every(
      (part, i) => part === "*" || (i === unfinished ? parts[i]?.startsWith(part) : parts[i] === part),
    );
  };
}

// Each word of the query takes a word of its own, so that "1 1" needs two.
function byWords(query, fits) {
  const wanted = wordsOf(query).filter((word) => word !== "*");
  return ({ words }) => {
    const left = [...words];
    return wanted.every((word) => {
      const at = left.findIndex((own) => fits(own, word));
      return at >= 0 && left.splice(at, 1);
    });
  };
}

// The strictest reading that finds anything.
function find(query) {
  index ??= data.problem.entries.map(indexed);
  const tests = [byWords(query, (own, word) => own === word), byWords(query, (own, word) => own.includes(word))];
  if (query.includes("[")) tests.unshift(byPattern(query));
  for (const test of tests) {
    const found = index.flatMap((each, entry) => (test(each) ? [entry] : []));
    if (found.length) return found;
  }
  return [];
}

function search() {
  const query = folded(box.value).trim();
  const found = query ? find(query) : [];
  const list = emptied(byId("matches"));
  const offer = (text, select) => {
    addButton(list, text, () => {
      select();
      announce("reveal");
    });
  };
  // What is true is what is printed, so it comes first.
  if (view.shown) found.sort((a, b) => isTrue(view.shown, b) - isTrue(view.shown, a));
  for (const entry of found.slice(0, MOST_MATCHES)) offer(nameOf(entry), () => selectEntries([entry]));
  if (found.length > MOST_MATCHES) add(list, "span", {}, `and ${counted(found.length - MOST_MATCHES)} more`);
  if (query && !found.length) {
    const nodes = data.graph.nodes.filter((node) => folded(node.title).includes(query));
    for (const node of nodes.slice(0, MOST_MATCHES)) offer(node.title, () => selectPart(node));
    const limit = data.problem.isCut ? ` among the first ${counted(index.length)}` : "";
    if (!nodes.length) add(list, "span", {}, `no match${limit}`);
  }
  change({ matches: new Set(found) });
}

box.oninput = search;
box.onkeydown = (event) => {
  if (event.key === "Enter") byId("matches").querySelector("button")?.click();
};
on("problem", () => {
  index = null;
  search();
});
on("clear", () => {
  box.value = "";
  search();
});
