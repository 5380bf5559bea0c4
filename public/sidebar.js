// @ts-check
// Searches the conversations as the person types, and keeps what is open in view.

import { byId, fetchPage, report } from "./requests.js";
import { knowingShownTurns } from "./thread.js";

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));

async function search() {
  const text = searchBox.value;
  byId("sidebar").classList.toggle("searching", text !== "");
  const address = `${location.pathname}?${new URLSearchParams({ search: text })}`;
  const { page } = await fetchPage(address, { headers: knowingShownTurns() });
  const found = page.getElementById("conversations");
  // A reply may come after that of a later keystroke.
  if (found && searchBox.value === text) byId("conversations").replaceWith(found);
}

/** A page that comes back from a form lists every conversation. */
export function searchAgain() {
  if (searchBox.value) search().catch(report);
}

function showOpenEntries() {
  for (const link of document.querySelectorAll("#sidebar [aria-current]")) {
    const list = link.closest("#datasets ul, #conversations");
    const below = link.getBoundingClientRect().bottom - (list?.getBoundingClientRect().bottom ?? 0);
    if (below > 0) list?.scrollBy({ top: below });
  }
}

searchBox.addEventListener("input", () => search().catch(report));
// Loading a page would close the sidebar of a phone, with the results in it.
searchBox.form?.addEventListener("submit", (event) => {
  event.preventDefault();
  search().catch(report);
});
byId("sidebar").addEventListener("toggle", showOpenEntries);
showOpenEntries();
