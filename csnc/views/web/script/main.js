// The one script of the saved report and of the live explorer. Listeners run in the order of these imports.
import "csnc/entries.js";
import "csnc/tabs.js";
import "csnc/selection.js";
import "csnc/answer.js";
import "csnc/families.js";
import "csnc/settling.js";
import "csnc/search.js";
import "csnc/graph.js";
import "csnc/tables.js";
import "csnc/details.js";
import "csnc/rule.js";
import "csnc/edits.js";
import "csnc/status.js";
import "csnc/save.js";
import { connect } from "csnc/connection.js";
import { byId } from "csnc/dom.js";
import { announce, change, data, isLive } from "csnc/store.js";

byId("clear").onclick = () => {
  change({ selection: null });
  announce("clear");
};
document.body.classList.toggle("is-live", isLive);
announce(...Object.keys(data));
connect();
