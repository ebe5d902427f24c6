// Makes the page look like a fresh copy of itself while keeping its nodes, and so what is typed, focused or scrolled.
// An element with an id or data-key is matched by it. The inside of one with data-keep belongs to the browser.

const BROWSERS_OWN = new Set(["open", "aria-busy"]);

const keyOf = (node) => node.getAttribute?.("data-key") ?? node.getAttribute?.("id") ?? null;

function copyAttributes(old, fresh) {
  for (const { name } of [...old.attributes]) {
    if (!BROWSERS_OWN.has(name) && !fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (!BROWSERS_OWN.has(name) && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

function morphChildren(old, fresh) {
  const slot = (node) => `${node.nodeName} ${keyOf(node) ?? ""}`;
  const spare = new Map();
  for (const node of old.childNodes) {
    if (!spare.has(slot(node))) spare.set(slot(node), []);
    spare.get(slot(node)).push(node);
  }
  const pairs = [...fresh.childNodes].map((node) => [spare.get(slot(node))?.shift(), node]);
  for (const node of [...spare.values()].flat()) node.remove();
  // Moving an element closes its dialog and drops its focus, so text is moved around elements and never the reverse.
  let cursor = old.firstChild;
  for (const [kept, node] of pairs) {
    if (kept?.nodeType === Node.ELEMENT_NODE) {
      while (cursor !== kept && cursor.nodeType !== Node.ELEMENT_NODE) {
        const text = cursor;
        cursor = cursor.nextSibling;
        text.remove();
      }
    }
    if (kept && kept === cursor) cursor = cursor.nextSibling;
    else old.insertBefore(kept ?? node, cursor);
    if (kept) morphNode(kept, node);
  }
}

function morphNode(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (!old.hasAttribute("data-keep") && !old.isEqualNode(fresh)) {
    copyAttributes(old, fresh);
    morphChildren(old, fresh);
  }
}

export const atEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 24;

export function morph(old, fresh) {
  const focused = document.activeElement;
  const readingBack = new Set([...old.querySelectorAll("[data-tail]")].filter((box) => !atEnd(box)));
  morphNode(old, fresh);
  for (const box of old.querySelectorAll("[data-tail]")) if (!readingBack.has(box)) box.scrollTop = box.scrollHeight;
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}
