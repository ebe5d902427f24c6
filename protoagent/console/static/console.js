// What the data- attributes in the templates do. docs/console.md lists them.

import { bodyOf, checkJson, recited, Refusal, rememberKey, request, withLabels } from "./api.js";
import { parse, refresh, stayLive } from "./live.js";
import { filled, report, showCarried, toast, toastOnNextPage } from "./toasts.js";

function finish(form, result) {
  if ("session" in form.dataset) {
    rememberKey(result.key);
    if (!form.closest("#sign-in-again")) return location.reload();
  }
  const toasts = report(form, result);
  if (form.dataset.result) document.getElementById(form.dataset.result).textContent = JSON.stringify(result, null, 2);
  form.reset();
  if (form.dataset.go) {
    toastOnNextPage(toasts);
    return location.assign(filled(form.dataset.go, result, encodeURIComponent));
  }
  for (const it of toasts) toast(...it);
  form.closest("dialog")?.close();
  if ("once" in form.dataset) form.remove();
  refresh();
}

const questionOf = (form) => [form.dataset.confirm, ...("recite" in form.dataset ? recited(form) : [])].join("\n");

async function send(form) {
  if (form.ariaBusy === "true" || (form.dataset.confirm && !confirm(questionOf(form)))) return;
  const [method, path] = form.dataset.send.split(" ");
  const problem = form.querySelector(".problem");
  problem?.replaceChildren();
  if (form.dataset.result) document.getElementById(form.dataset.result).replaceChildren();
  form.ariaBusy = "true";
  try {
    finish(form, await (await request(method, path, bodyOf(form))).json());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (problem && form.checkVisibility()) problem.textContent = withLabels(error.message, form);
    else toast(error.message, "failed");
  } finally {
    form.ariaBusy = null;
  }
}

async function load(button) {
  const target = document.getElementById(button.dataset.into);
  button.ariaBusy = "true";
  try {
    const page = parse(await (await fetch(button.dataset.load, { headers: { Accept: "text/html" } })).text());
    target.replaceChildren(...page.querySelector("main").children);
  } catch {
    toast("The daemon did not answer; check that it is running, and try again.", "failed");
  } finally {
    button.ariaBusy = null;
  }
}

function search(form) {
  const given = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", given.length ? `?${new URLSearchParams(given)}` : location.pathname);
  refresh();
}

// What was typed is kept from one opening to the next, but a tick is consent, and is given anew.
function openDialog(dialog) {
  for (const box of dialog.querySelectorAll("[type=checkbox]")) box.checked = box.defaultChecked;
  dialog.querySelector(".problem")?.replaceChildren();
  dialog.showModal();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.dataset.send) send(form);
  else if (form.role === "search") search(form);
  else return;
  event.preventDefault();
});

document.addEventListener("input", ({ target }) => {
  if (target.form?.role === "search") search(target.form);
  if (target.dataset.as === "json") checkJson(target);
  if (target.dataset.with && target.value) document.getElementById(target.dataset.with).checked = true;
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.ariaDisabled === "true") return event.preventDefault();
  const { open, close, load: address, tick } = button.dataset;
  if (open) openDialog(document.getElementById(open));
  if (close !== undefined) button.closest("dialog").close();
  if (address) load(button);
  if (tick) for (const box of button.form.querySelectorAll(".pick")) box.checked = tick === "all" && box.checkVisibility();
});

document.addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (event.key === "/" && box && !event.target.closest("input, textarea, select, dialog")) {
    event.preventDefault();
    box.focus();
  }
});

// A link's code is in the fragment, which a browser sends to no server and puts in no Referer.
async function signInByLink() {
  const code = location.hash.match(/^#sign-in=(.+)/)?.[1];
  if (!code) return false;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    rememberKey((await (await request("POST", "/console/sign-in", { code })).json()).key);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    document.querySelector(".sign-in .problem")?.replaceChildren(error.message);
    return false;
  }
  location.reload();
  return true;
}

showCarried();
window.addEventListener("hashchange", signInByLink);
signInByLink().then((leaving) => !leaving && document.getElementById("app") && stayLive());
