// Draws the page again whenever the daemon says that something changed.

import { askToSignInAgain } from "./api.js";
import { identify, isEdited, morph } from "./morph.js";
import { drawSteadily, onRelease } from "./steady.js";

const SHORTEST_GAP_MS = 250;
let events, timer, running, wanted, drawnAddress;

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function showConnected(connected) {
  document.documentElement.dataset.live = connected;
  document.getElementById("connection").textContent = connected ? "Live" : "Reconnecting";
}

const hasTyping = () =>
  document.getElementById("sign-in-again") && [...document.querySelectorAll("#app :is(input, textarea)")].some(isEdited);

async function draw() {
  const address = location.href;
  const response = await fetch(address, { headers: { Accept: "text/html" } });
  if (response.status === 401) return hasTyping() ? askToSignInAgain() : location.reload();
  const fresh = parse(await response.text());
  if (address !== location.href || !fresh.getElementById("app")) return;
  // What is being typed outlasts a board that is away for a moment.
  if (!response.ok && document.querySelector("dialog[open]")) return;
  document.title = fresh.title;
  for (const sheet of fresh.querySelectorAll("link[rel=stylesheet]")) {
    if (![...document.styleSheets].some((it) => it.href === sheet.href)) document.head.append(sheet);
  }
  const [app, freshApp] = [document, fresh].map((it) => it.getElementById("app"));
  identify(freshApp);
  // A new address is a new search, whose rows the reader asked to have changed.
  drawSteadily(fresh, () => morph(app, freshApp), address === drawnAddress);
  drawnAddress = address;
  if (events?.readyState === EventSource.CLOSED) connect();
}

export async function refresh() {
  wanted = true;
  if (running) return;
  running = true;
  while (wanted) {
    wanted = false;
    const started = performance.now();
    await draw().catch(() => showConnected(false));
    const gap = Math.max(SHORTEST_GAP_MS, Math.min(2 * (performance.now() - started), 2000));
    await new Promise((resolve) => setTimeout(resolve, gap));
  }
  running = false;
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(refresh, 1000 * document.getElementById("app").dataset.refresh);
}

// A browser opens only six connections to a daemon, so a tab that is out of sight gives its own up.
function connect() {
  events?.close();
  events = undefined;
  if (document.hidden) return;
  events = new EventSource("/console/events");
  events.onmessage = () => {
    showConnected(true);
    refresh();
  };
  events.onerror = () => {
    showConnected(false);
    refresh();
  };
}

export function stayLive() {
  drawnAddress = location.href;
  identify(document.getElementById("app"));
  onRelease(refresh);
  document.addEventListener("close", refresh, true);
  document.addEventListener("visibilitychange", connect);
  for (const box of document.querySelectorAll("[data-tail]")) box.scrollTop = box.scrollHeight;
  connect();
}
