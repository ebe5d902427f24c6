// What the reader is told once an action has ended.

import { onScreen } from "./api.js";

const TOAST_MS = 6000;
const MOST_LINES = 3;
const CARRIED = "protoagent-toasts";

// A toast with a tone, "warn" or "failed", stays until it is dismissed.
export function toast(text, tone = "") {
  const note = Object.assign(document.createElement("button"), { textContent: onScreen(text), title: "Dismiss" });
  note.className = `toast ${tone}`;
  note.onclick = () => note.remove();
  const shown = document.getElementById("toasts");
  [...shown.children].find((it) => it.isEqualNode(note))?.remove();
  shown.append(note);
  if (!tone) setTimeout(() => note.remove(), TOAST_MS);
}

export const toastOnNextPage = (toasts) => sessionStorage.setItem(CARRIED, JSON.stringify(toasts));

export function showCarried() {
  if (!document.getElementById("toasts")) return;
  for (const it of JSON.parse(sessionStorage.getItem(CARRIED) ?? "[]")) toast(...it);
  sessionStorage.removeItem(CARRIED);
}

export const filled = (text, result, encode = String) =>
  text.replace(/\{([\w.]+)\}/g, (_, path) => encode(path.split(".").reduce((it, key) => it?.[key], result) ?? ""));

// Tools give messages as a list, or by the name of what each is about. An entry may be a record with an `error`.
function messages(given) {
  return Object.entries(typeof given === "object" ? (given ?? {}) : {}).map(([name, entry]) => {
    const text = [entry.error ?? entry].flat().join(" ");
    return Array.isArray(given) || text.includes(name) ? text : `${name}: ${text}`;
  });
}

function failuresIn(result) {
  const found = [...messages(result.errors), ...messages([result.error].filter(Boolean))];
  if (!found.length && result.failed > 0) found.push(`${Number(result.failed)} failed.`);
  if (!found.length && result.ok === false) found.push("It did not succeed.");
  return found;
}

function joined(texts) {
  const distinct = [...new Set(texts)];
  const left = distinct.length - MOST_LINES;
  return [...distinct.slice(0, MOST_LINES), ...(left > 0 ? [`And ${left} more.`] : [])].join("\n");
}

// The toasts for a result, each as [text, tone]. The form's word of success is said only if nothing in it failed.
export function report(form, result) {
  const done = filled((result.created === false && form.dataset.known) || form.dataset.done || "", result);
  const [failures, remarks] = [failuresIn(result), [...messages(result.warnings), ...messages(result.notes)]];
  return [failures.length ? [joined(failures), "failed"] : [done, ""], [joined(remarks), "warn"]].filter(([text]) => text);
}
