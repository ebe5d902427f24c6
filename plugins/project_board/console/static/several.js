// Calls one tool for each ticked feature, as the commands do for a list of ids. One that fails does not stop the rest.

import { Refusal, request } from "../console/api.js";

// Says whether it worked. One that did is unticked, so that sending the form again tries only the others.
async function steer(box, action, text) {
  const body = { ...JSON.parse(box.value), ...JSON.parse(action.values) };
  const row = box.closest("label");
  if (action.text) body[action.text] = text;
  if ("namesCommit" in action) body.commit = row.dataset.commit;
  const outcome = row.querySelector("output");
  try {
    await request("POST", `/api/tools/${action.tool}`, body);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    Object.assign(outcome, { className: "bad", textContent: error.message });
    return false;
  }
  Object.assign(outcome, { className: "good", textContent: "Done." });
  box.checked = false;
  return true;
}

async function steerAll(form) {
  const boxes = [...form.querySelectorAll(".pick:checked")];
  const [action, text] = [form.querySelector("[name=action]:checked").dataset, form.elements.text.value];
  const status = form.querySelector("[data-outcome]");
  let worked = 0;
  form.ariaBusy = "true";
  form.dataset.keep = ""; // The dialog may be closed meanwhile, and drawing must not give its boxes to other features.
  for (const box of boxes) worked += await steer(box, action, text);
  delete form.dataset.keep;
  form.ariaBusy = null;
  const summary = boxes.length ? `It worked for ${worked} of ${boxes.length}.` : "Tick one or more features.";
  const tone = worked && worked === boxes.length ? "good" : "bad";
  Object.assign(status, { className: `toned ${tone}`, textContent: summary });
  if (!form.checkVisibility() && tone === "bad" && form.isConnected) form.closest("dialog").showModal();
}

document.addEventListener("submit", (event) => {
  if (!("several" in event.target.dataset)) return;
  event.preventDefault();
  if (event.target.ariaBusy !== "true") steerAll(event.target);
});
