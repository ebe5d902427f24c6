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
  if (select.value === tool) holder().replaceChildren(...page.querySelector("main").children);
}

document.addEventListener("input", ({ target }) => target.id === "job-tool" && showFields(target));
document.addEventListener("reset", ({ target }) => target.contains(holder()) && holder().replaceChildren());
