// Calls to the daemon's API, and a form's fields as their JSON body.

import { isEdited, isPicked } from "./morph.js";

const KEY = "protoagent-session-key";

export const rememberKey = (key) => (key ? localStorage.setItem(KEY, key) : localStorage.removeItem(KEY));

const FOR_CALLERS = new RegExp(document.querySelector("meta[name=for-callers]").content, "g");

// A message less what is only for a caller of commands and tools.
export const onScreen = (message) => message.replace(FOR_CALLERS, "");

// The page stays, and with it whatever was being typed.
export function askToSignInAgain() {
  const dialog = document.getElementById("sign-in-again");
  if (dialog && !dialog.open) dialog.showModal();
}

export class Refusal extends Error {}

export async function request(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-Console-Key": localStorage.getItem(KEY) ?? "" };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Refusal("The daemon did not answer; check that it is running, and try again.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ detail: `The daemon answered ${response.status}.` }));
  if (response.status === 401 || problem.code === "no_session_key") askToSignInAgain();
  throw new Refusal(onScreen(problem.detail));
}

const pathOf = (field) => (field.name.startsWith("[") ? JSON.parse(field.name) : [field.name]);
const labelOf = (field) => field.labels?.[0]?.querySelector("span")?.textContent;

// A refusal begins each complaint with the key of an argument, which the reader knows by its field's label.
export function withLabels(message, form) {
  const labelled = [...form.elements].filter((it) => it.name && labelOf(it));
  return message.replace(/(?<=^|[;:] )(?:\w+\.)*([a-z_]+)(?= (?:should|must|is|holds|has|needs) )/g, (whole, key) => {
    const field = labelled.find((it) => pathOf(it).at(-1) === key);
    return field ? labelOf(field) : whole;
  });
}

// A line for each field that was filled in, for a question that must say what an action applies to.
export const recited = (form) =>
  [...form.elements]
    .filter((it) => labelOf(it) && it.value.trim())
    .map((it) => `${labelOf(it)}: ${it.type === "password" ? "(hidden)" : (it.selectedOptions?.[0].text ?? it.value)}`);

export function checkJson(field) {
  try {
    if (field.value.trim()) JSON.parse(field.value);
    field.setCustomValidity("");
  } catch {
    field.setCustomValidity("This is not JSON.");
  }
}

const READERS = {
  text: (value) => value,
  json: (value) => JSON.parse(value),
  number: (value) => Number(value),
  lines: (value) => value.split("\n").map((line) => line.trim()).filter(Boolean),
};

function valueOf(field) {
  const as = field.dataset.as ?? "text";
  if (field.dataset.with && !document.getElementById(field.dataset.with).checked) return undefined;
  if ("changes" in field.form.dataset && field.type !== "hidden") {
    if (!isEdited(field) && !isPicked(field)) return undefined;
    if (as === "text" && field.value.trim() === "") return "";
  }
  if (as === "flag") return field.checked;
  if (["checkbox", "radio"].includes(field.type) && !field.checked) return undefined;
  return field.value.trim() === "" ? undefined : READERS[as](field.value);
}

// A name is a key, or a JSON array of keys and places in lists. The gaps in lists are closed.
export function bodyOf(form) {
  const body = Object.create(null);
  for (const field of form.elements) {
    const value = field.name ? valueOf(field) : undefined;
    if (value === undefined) continue;
    const path = pathOf(field);
    let holder = body;
    path.slice(0, -1).forEach((step, index) => {
      if (!Object.hasOwn(holder, step)) holder[step] = typeof path[index + 1] === "number" ? [] : Object.create(null);
      holder = holder[step];
    });
    holder[path.at(-1)] = value;
  }
  return JSON.parse(JSON.stringify(body, (_, value) => (Array.isArray(value) ? value.filter(() => true) : value)));
}
