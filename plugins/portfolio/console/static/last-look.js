// Puts the end of the reader's last visit into the address, as `since`. It is not a module, so that it runs before
// the page is first drawn again.
{
  const KEY = "protoagent-last-look";
  const NEW_VISIT_AFTER_MS = 10 * 60 * 1000;
  const NOTE_EVERY_MS = 5000;

  // `since` and `drawn` are by the daemon's clock, and `noted` is by this browser's.
  const recall = () => JSON.parse(localStorage.getItem(KEY)) ?? {};
  const remember = (change) => localStorage.setItem(KEY, JSON.stringify({ ...recall(), ...change, noted: Date.now() }));

  function beginVisitIfAway() {
    const last = recall();
    if (document.hidden) return;
    const since = Date.now() - last.noted > NEW_VISIT_AFTER_MS ? last.drawn : last.since;
    remember({ since });
    const address = new URL(location);
    if (since) address.searchParams.set("since", since);
    history.replaceState(null, "", address);
  }

  function noteWhatIsSeen() {
    beginVisitIfAway(); // The computer may have slept with the page open.
    const drawn = document.getElementById("last-look")?.dataset.drawn;
    if (drawn && !document.hidden) remember({ drawn });
  }

  beginVisitIfAway();
  document.addEventListener("DOMContentLoaded", noteWhatIsSeen);
  document.addEventListener("visibilitychange", noteWhatIsSeen);
  setInterval(noteWhatIsSeen, NOTE_EVERY_MS);
}
