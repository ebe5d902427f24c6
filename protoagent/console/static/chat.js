// Streams a turn into the transcript, in the same shapes as chat.html gives a stored one.

import { Refusal, request } from "./api.js";
import { refresh } from "./live.js";
import { atEnd } from "./morph.js";

const form = document.getElementById("composer");
const transcript = document.getElementById("transcript");
let reply;

function add(tag, className, text = "", parent = transcript) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

const SHOW = {
  start(event) {
    history.replaceState(null, "", `?${new URLSearchParams({ id: event.context_id })}`);
  },
  text(event) {
    (reply ??= add("p", "said assistant")).append(event.text);
  },
  retry(event) {
    reply?.remove();
    add("p", "quiet", `${event.detail} Trying again.`);
  },
  tool_call(event) {
    const call = add("details", "call");
    call.dataset.call = event.id;
    const summary = add("summary", "", "", call);
    add("b", "", event.name, summary);
    add("span", "", event.arguments, summary);
  },
  tool_result(event) {
    const call = [...transcript.querySelectorAll(".call")].findLast((it) => it.dataset.call === event.id);
    call?.classList.add(event.failed ? "failed" : "answered");
    if (call) add("pre", "", event.text, call);
  },
  error(event) {
    add("p", "notice bad", event.detail);
  },
  done(event) {
    if (event.text && reply?.textContent.trim() !== event.text.trim()) add("p", "said assistant", event.text);
    if (event.stop === "length") add("p", "notice bad", "The answer was cut short. Ask the agent to go on.");
  },
};

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (rest + chunk.value).split("\n\n");
    rest = frames.pop();
    for (const frame of frames) if (frame.startsWith("data: ")) yield JSON.parse(frame.slice(6));
  }
}

async function converse(text) {
  const context_id = new URLSearchParams(location.search).get("id") ?? "";
  const response = await request("POST", "/api/chat", { text, context_id });
  form.reset();
  transcript.querySelector(".empty")?.remove();
  add("p", "said user", text);
  transcript.scrollTop = transcript.scrollHeight;
  for await (const event of eventsOf(response)) {
    const following = atEnd(transcript);
    SHOW[event.type]?.(event);
    if (event.type !== "text") reply = undefined;
    if (following) transcript.scrollTop = transcript.scrollHeight;
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  await converse(form.elements.text.value).catch((error) => {
    const broken = "The reply broke off; reload to see what was stored.";
    SHOW.error({ detail: error instanceof Refusal ? error.message : broken });
  });
  form.ariaBusy = null;
  refresh();
});

form.elements.text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    form.requestSubmit();
  }
});
