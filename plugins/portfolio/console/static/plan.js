// The plan's pickers, its check of a plan file, and its actions on ticked rows.

import { onScreen, Refusal, request } from "../console/api.js";
import { parse, refresh } from "../console/live.js";
import { toast } from "../console/toasts.js";

const MOST_NAMED = 12;
const call = async (tool, body) => (await request("POST", `/api/tools/${tool}`, body)).json();
const listItem = (text) => Object.assign(document.createElement("li"), { textContent: onScreen(text) });

function listed(texts, between = ", ") {
  const rest = texts.length > MOST_NAMED ? [`and ${texts.length - MOST_NAMED} more`] : [];
  return [...texts.slice(0, MOST_NAMED), ...rest].join(between);
}

// Runs `work` once at a time for a form, and shows a refusal in the form, or else as a toast.
async function attempt(form, work) {
  if (form.ariaBusy === "true") return;
  const problem = form.querySelector(".problem");
  problem?.replaceChildren();
  form.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (problem) problem.textContent = error.message;
    else toast(error.message, "failed");
  } finally {
    form.ariaBusy = null;
  }
}

// Pickers

const searchOf = (picker) => {
  const [board, q] = [...picker.querySelectorAll(".finder > *")].map((it) => it.value);
  return new URLSearchParams({ board, q, but: picker.dataset.but }).toString();
};

// What is ticked stays on top through later searches, so that blockers can come from several boards.
async function showChoices(picker) {
  const search = searchOf(picker);
  const list = picker.querySelector(".choices");
  list.ariaBusy = "true";
  const found = await request("GET", `/console/plan/choices?${search}`).then(
    async (response) => [...parse(await response.text()).querySelector("main").children],
    (error) => [Object.assign(document.createElement("p"), { textContent: error.message, className: "problem" })],
  );
  if (search !== searchOf(picker)) return;
  const focused = list.querySelector(":focus")?.dataset.choice;
  const ticked = [...list.querySelectorAll("label:has(:checked)")];
  const taken = new Set(ticked.map((it) => it.control.dataset.choice));
  list.replaceChildren(...ticked, ...found.filter((it) => !taken.has(it.querySelector("input")?.dataset.choice)));
  list.querySelectorAll("input").forEach((box, index) => {
    if ("one" in picker.dataset) Object.assign(box, { type: "radio", name: "from_feature", value: box.dataset.id });
    else Object.assign(box, { name: JSON.stringify(["blockers", index]), value: box.dataset.choice });
    if (box.dataset.choice === focused) box.focus();
  });
  list.ariaBusy = null;
}

function whatIsMissing(form) {
  const waits = [...form.querySelectorAll("[name*=until]")].some((it) => it.value.trim());
  if (form.querySelector(".picker[data-one]:not(:has(input:checked))")) return "Choose what waits.";
  if (form.querySelector(".picker:not(:has(input:checked))") && !waits) return "Tick a blocker, or give a command or a question to wait for.";
  return "";
}

// A plan file

function effectsOf(result) {
  const kinds = [
    ["Held", result.held],
    ["Links made or kept", result.links],
    ["Links removed", result.removed],
    ["Cancelled, with their specs deleted", result.dropped],
    ["Sent at once", result.sending],
    ["Sent by the next autodispatch", result.due],
    ["No longer on hold, so free to be built and merged", result.freed],
  ];
  const lines = kinds.filter(([, names]) => names?.length).map(([what, names]) => `${what} (${names.length}): ${listed(names)}`);
  return [...(lines.length ? lines : ["It changes nothing."]), ...(result.warnings ?? [])];
}

function checkPlanFile(form) {
  const text = form.elements.text.value;
  return attempt(form, async () => {
    const result = await call("portfolio_edit_plan", { text, dry_run: true });
    if (text === form.elements.text.value) showEffects(form, effectsOf(result));
  });
}

// The button applies only a text whose effects are on show, and checks any other.
function showEffects(form, lines) {
  form.querySelector(".effects").replaceChildren(...lines.map(listItem));
  form.querySelector("button.primary").textContent = lines.length ? "Apply" : "Check";
}

// Ticked rows

const ACTIONS = {
  async release(rows) {
    const failures = [];
    for (const { board, id } of rows) {
      await call("portfolio_release", { board, feature_id: id }).catch((error) => failures.push(`${board}:${id}: ${error.message}`));
    }
    if (failures.length) throw new Refusal(`Released ${rows.length - failures.length} of ${rows.length}. ${listed(failures, " ")}`);
    return `Released ${rows.length}.`;
  },
  async cancel(rows) {
    const { dropped } = await call("portfolio_edit_plan", { drop: rows.map((it) => it.key) });
    return `Cancelled ${dropped.length}.`;
  },
};

async function actOnTicked(form, action) {
  const rows = [...document.querySelectorAll(".waiter:not([data-gone]):has(.pick:checked)")].map((it) => ({ ...it.dataset }));
  await attempt(form, async () => {
    const onBoard = rows.filter((it) => !it[action]).map((it) => it.key);
    if (!rows.length) throw new Refusal("Tick some work first.");
    if (onBoard.length) throw new Refusal(`A feature that is on its board is cancelled from its own page: ${listed(onBoard)}.`);
    if (!confirm(listed(rows.map((it) => it[action]), "\n\n"))) return;
    toast(await ACTIONS[action](rows));
    form.reset();
  });
  refresh();
}

// These come before the console's own handler, which sends a form that they let through.
document.addEventListener(
  "submit",
  (event) => {
    const form = event.target;
    const missing = whatIsMissing(form);
    if (missing) form.querySelector(".problem").textContent = missing;
    else if (form.id === "ticked") actOnTicked(form, event.submitter.name);
    else if (form.querySelector(".effects:empty")) checkPlanFile(form);
    else return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);

document.addEventListener("input", async ({ target }) => {
  const picker = target.closest(".finder")?.parentElement;
  if (picker && target.name === "from_board") picker.querySelector(".choices").replaceChildren();
  if (picker) showChoices(picker);
  if (!target.closest("#plan-file")) return;
  if (target.files?.length) target.form.elements.text.value = await target.files[0].text();
  showEffects(target.form, []);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".finder input, .pick")) event.preventDefault();
});

document.addEventListener("click", ({ target }) => {
  const { open, ticks } = target.closest("button")?.dataset ?? {};
  if (open) document.getElementById(open).querySelectorAll(".picker").forEach(showChoices);
  if (open === "plan-file") showEffects(document.querySelector("#plan-file form"), []);
  if (ticks) for (const box of document.querySelectorAll(".pick")) box.checked = ticks === "all";
});
