// Makes the page look like a fresh copy of itself, less what belongs to the reader: what is typed, opened or scrolled.

import { Idiomorph } from "./idiomorph-0.8.0.js";

const BROWSERS_OWN = new Set(["open", "aria-busy"]);

// Idiomorph tells elements apart by id, so a data-key becomes one, within the nearest element that has an id.
export function identify(root) {
  const taken = new Map();
  for (const element of root.querySelectorAll("[data-key]:not([id], [data-keep] *)")) {
    const id = `${element.parentElement.closest("[id]").id}/${encodeURIComponent(element.dataset.key)}`;
    taken.set(id, (taken.get(id) ?? 0) + 1);
    element.id = `${id}/${taken.get(id)}`;
  }
}

export function isEdited(node) {
  if (node.type === "checkbox" || node.type === "radio") return node.checked !== node.defaultChecked;
  return node.defaultValue !== undefined && node.value !== node.defaultValue;
}

export const isPicked = (select) => [...(select?.options ?? [])].some((it) => it.selected !== it.defaultSelected);

// An open dialog has said what it will do, and to what, so it stays as it was read.
const callbacks = {
  beforeNodeMorphed: (old, fresh) => !(old.matches?.("[data-keep], dialog[open]") || isEdited(old) || old.isEqualNode(fresh)),
  beforeNodeRemoved: (old) => !old.matches?.("dialog[open], :has(dialog[open])"),
  beforeAttributeUpdated: (name, old) => !(BROWSERS_OWN.has(name) || (name === "selected" && isPicked(old.closest("select")))),
};

export const atEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 24;

export function morph(old, fresh) {
  const focused = document.activeElement;
  const readingBack = new Set([...old.querySelectorAll("[data-tail]")].filter((box) => !atEnd(box)));
  Idiomorph.morph(old, fresh, { callbacks });
  for (const box of old.querySelectorAll("[data-tail]")) if (!readingBack.has(box)) box.scrollTop = box.scrollHeight;
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}
