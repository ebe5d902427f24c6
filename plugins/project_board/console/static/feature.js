// A feature's page: comments on lines, files that are sent when opened, and a diff that is replaced.

import { refresh } from "../console/live.js";

// A press on a line's number, or on a file's button, begins a line of the comment with that place.
document.addEventListener("click", ({ target }) => {
  const file = target.closest(".commentable .file");
  const line = target.matches("pre i") && target.textContent;
  if (!file || !(line || target.matches("[data-comment]"))) return;
  const dialog = document.getElementById("send-back");
  const comment = dialog.querySelector("textarea");
  comment.value = `${comment.value.trimEnd()}\n${file.dataset.path}${line ? `:${line}` : ""}: `.trimStart();
  dialog.showModal();
  comment.focus();
});

function askForOpenFiles({ target }) {
  if (!target.matches("[data-lazy]")) return;
  const query = new URLSearchParams(location.search);
  query.set("files", [...document.querySelectorAll("[data-lazy][open]")].map((it) => it.dataset.key).join("-"));
  history.replaceState(null, "", `?${query}`);
  refresh();
}
document.addEventListener("toggle", askForOpenFiles, true);

// The page follows the offer, so a reader is told if the diff that they began on has been replaced.
let firstShown;
function noticeNewCommit() {
  const commit = document.getElementById("diff")?.dataset.offered;
  firstShown ||= commit;
  const hasMoved = commit && commit !== firstShown;
  const text = hasMoved ? `The offer was at ${firstShown} when this page first showed it, and has changed.` : "";
  for (const notice of document.querySelectorAll("[data-moved]")) {
    if (notice.textContent !== text) notice.textContent = text;
  }
}
const watched = { subtree: true, childList: true, attributeFilter: ["data-offered"] };
new MutationObserver(noticeNewCommit).observe(document.body, watched);
noticeNewCommit();
