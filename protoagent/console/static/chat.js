// The keyboard and the draft in the chat. The daemon draws everything else.

const message = () => document.querySelector("#composer textarea");

document.addEventListener("keydown", (event) => {
  if (event.target === message() && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

// Stop and Retry go away once they are pressed, and would take the focus with them.
document.addEventListener("submit", ({ target }) => target.closest(".chat") && message().focus());

// What is typed and not sent outlasts a reload.
const DRAFT = `protoagent-draft ${new URLSearchParams(location.search).get("id") ?? ""}`;
if (message()) message().value = sessionStorage.getItem(DRAFT) ?? "";
addEventListener("pagehide", () => sessionStorage.setItem(DRAFT, message()?.value ?? ""));
