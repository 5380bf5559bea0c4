// @ts-check
// Loads, sorts and pages tables in place, marks the cell that a figure came from, and copies queries.

import { fetchPage, report } from "./requests.js";

/**
 * Replaces a table by another page of itself, which the server renders.
 * @param {Element} result
 * @param {HTMLAnchorElement} link
 */
async function loadPage(result, link) {
  const { page } = await fetchPage(link.href);
  const grid = page.querySelector("#document .grid");
  // That page says why there is no table.
  if (!grid) return location.assign(link.href);
  const scrolled = result.querySelector(".rows")?.scrollLeft;
  keepingInPlace(result, () => result.querySelector(".grid")?.replaceWith(grid));
  result.querySelector(".rows")?.scrollTo({ left: scrolled });
  // The link was replaced along with the table, so the focus goes to its new copy.
  const successor = result.querySelector(`[data-key="${link.dataset.key}"]`) ?? result.querySelector(".rows");
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}

/**
 * Makes a change, then scrolls so that the element has not moved on the screen. The thread grows upwards, which would
 * otherwise move the element from under the pointer.
 * @param {Element} element
 * @param {() => void} change
 */
function keepingInPlace(element, change) {
  const before = element.getBoundingClientRect().top;
  change();
  element.closest(".scroller")?.scrollBy({ top: element.getBoundingClientRect().top - before });
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest(".grid a") : null;
  const result = link?.closest(".result");
  if (!(link instanceof HTMLAnchorElement) || !result || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  loadPage(result, link).catch(report);
});

/**
 * The stylesheet shows a figure's row beside it. If its cell happens to be on the page, that is marked too.
 * @param {Event} event
 */
function pointAtSource(event) {
  document.querySelector(".source")?.classList.remove("source");
  document.querySelector(".dismissed")?.classList.remove("dismissed");
  const figure = event.target instanceof Element ? event.target.closest("[data-cell]") : null;
  const [step, row, column] = (figure?.getAttribute("data-cell") ?? "").split("-");
  const cells = figure?.closest(".turn")?.querySelector(`[data-step="${step}"] [data-row="${row}"]`)?.children;
  cells?.[Number(column)]?.classList.add("source");
}

/** @param {KeyboardEvent} event */
function dismissNote({ key }) {
  if (key === "Escape") document.querySelector(".figure:is(:hover, :focus)")?.classList.add("dismissed");
}

/**
 * A large table that the answer does not rest on is fetched only once its turn's details are opened. If that fails,
 * the link stays.
 * @param {Element} link
 */
async function loadRows(link) {
  const { page } = await fetchPage(link.getAttribute("href") ?? "");
  const parts = page.querySelectorAll("#document :is(.result, .result + .hint)");
  if (parts.length > 0) keepingInPlace(link.closest("details") ?? link, () => link.replaceWith(...parts));
}

/** @param {Event} event */
function loadRowsOfDetails({ target }) {
  if (!(target instanceof HTMLDetailsElement) || !target.open) return;
  for (const link of target.querySelectorAll(".unread-rows")) loadRows(link).catch(report);
}

/** @param {HTMLElement} button */
async function copyQuery(button) {
  const code = button.closest(".step")?.querySelector(".sql");
  if (!code) return;
  // Over plain HTTP there is no clipboard, so the text is selected for the person to copy.
  if (!navigator.clipboard) {
    getSelection()?.selectAllChildren(code);
    return;
  }
  await navigator.clipboard.writeText(code.textContent ?? "");
  const confirmation = button.dataset.done ?? "";
  button.textContent = confirmation;
  document.getElementById("announcer")?.replaceChildren(confirmation);
}

document.addEventListener("click", ({ target }) => {
  const button = target instanceof Element ? target.closest("[data-copy]") : null;
  if (button instanceof HTMLElement) copyQuery(button);
});

// This event does not bubble.
document.addEventListener("toggle", loadRowsOfDetails, { capture: true });
document.addEventListener("pointerover", pointAtSource);
document.addEventListener("focusin", pointAtSource);
document.addEventListener("keydown", dismissNote);
