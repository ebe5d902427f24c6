// Holds rows still while one is under the pointer or has the keyboard's focus, so that a press hits what was aimed at.

const ROW = "#app :is(li, tr)[data-key]:has(a, button, input)";
const AIMED = [":hover", ":has(:focus-visible, dialog[open])"].map((state) => ROW + state);

let behind = [];

const aimedRows = () => AIMED.map((selector) => document.querySelector(selector)).filter(Boolean);
const rowsOf = (list) => [...list.children].filter((it) => "key" in it.dataset);

// Gives the fresh copy of a list the order that is on screen. New rows go last, and one that is gone stays, disabled.
function keepOrder(list, fresh) {
  const rows = rowsOf(list);
  const twins = rows.map((row) => fresh.getElementById(row.id));
  const freshList = fresh.getElementById(list.id) ?? twins.find(Boolean)?.parentElement;
  if (!freshList) return false;
  const before = rowsOf(freshList);
  freshList.prepend(...rows.map((row, index) => twins[index] ?? goneCopyOf(row)));
  return rowsOf(freshList).some((row, index) => row !== before[index]);
}

function goneCopyOf(row) {
  const copy = row.cloneNode(true);
  copy.dataset.gone = "";
  for (const button of copy.querySelectorAll("button:not(dialog *)")) button.ariaDisabled = "true";
  return copy;
}

const shiftBy = (pixels) => document.documentElement.style.setProperty("--shift", `${pixels}px`);

// What lies above a row may have grown or shrunk. The page scrolls to make up for it, and shifts where it cannot.
function putBack(row, top) {
  const moved = () => Math.round(row.getBoundingClientRect().top - top);
  scrollBy(0, moved());
  const rest = moved();
  shiftBy(-rest);
  return rest !== 0;
}

export function drawSteadily(fresh, draw, hold) {
  const rows = hold ? aimedRows() : [];
  const top = rows[0]?.getBoundingClientRect().top;
  behind = [...new Set(rows.map((row) => row.parentElement))].filter((list) => keepOrder(list, fresh));
  shiftBy(0);
  draw();
  if (rows[0]?.isConnected && putBack(rows[0], top)) behind.push(rows[0].parentElement);
}

// Calls `catchUp` once the reader has left a list that was held.
export function onRelease(catchUp) {
  const check = () => {
    const aimed = aimedRows().map((row) => row.parentElement);
    if (behind.every((list) => aimed.includes(list))) return;
    behind = [];
    catchUp();
  };
  for (const name of ["pointerover", "pointerout", "focusin", "focusout"]) document.addEventListener(name, () => setTimeout(check));
}
