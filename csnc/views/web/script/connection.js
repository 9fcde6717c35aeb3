// The line to the explorer's server.
import { isLive, receive } from "csnc/store.js";

const replies = new Map();
let socket = null;
let sent = 0;

export const isConnected = () => socket?.readyState === WebSocket.OPEN;

// Resolves once the page shows what the command did, to whether it was carried out.
export function ask(command, details = {}) {
  if (!isConnected()) return Promise.resolve(false);
  sent += 1;
  socket.send(JSON.stringify({ id: sent, command, details }));
  return new Promise((resolve) => replies.set(sent, resolve));
}

export function connect() {
  if (!isLive) return;
  socket = new WebSocket(`ws://${location.host}/session`);
  socket.onmessage = (event) => {
    const { done, ...sections } = JSON.parse(event.data);
    receive(sections);
    replies.get(done)?.(!sections.notice);
    replies.delete(done);
  };
  socket.onclose = () => {
    const title = "The explorer has stopped. This page can still be read and saved.";
    receive({ search: null, error: { title, text: "" } });
    for (const resolve of replies.values()) resolve(false);
  };
}
