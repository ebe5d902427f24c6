// In "Add a schedule", shows the fields of what was chosen.

import { parse } from "./live.js";
import { toast } from "./toasts.js";

const holder = () => document.getElementById("job-fields");

async function showFields(select) {
  const tool = select.value;
  holder().replaceChildren();
  if (!tool) return;
  const address = `${select.dataset.fields}?${new URLSearchParams({ tool })}`;
  const response = await fetch(address, { headers: { Accept: "text/html" } }).catch(() => undefined);
  if (!response?.ok) return toast("Its fields could not be loaded; choose it again.", "failed");
  const page = parse(await response.text());
  for (const number of page.querySelectorAll("[type=number]")) number.step = "any";
  if (select.value === tool) holder().replaceChildren(...page.querySelector("main").children);
}

function checkJson(field) {
  try {
    if (field.value.trim()) JSON.parse(field.value);
    field.setCustomValidity("");
  } catch {
    field.setCustomValidity("This is not JSON.");
  }
}

document.addEventListener("input", ({ target }) => {
  if (target.id === "job-tool") showFields(target);
  else if (target.matches("#job-fields [data-as=json]")) checkJson(target);
});

document.addEventListener("reset", ({ target }) => target.contains(holder()) && holder().replaceChildren());
