// @ts-check
// Loads, sorts and pages tables in place, and shows the cell that a figure came from.

/**
 * Replaces a table by another page of itself, which the server renders.
 * @param {Element} result
 * @param {string} address
 * @returns {Promise<boolean>} Whether that worked.
 */
async function loadPage(result, address) {
  const response = await fetch(address).catch(() => null);
  if (!response?.ok) return false;
  const grid = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".grid");
  const scrolled = result.querySelector(".rows")?.scrollLeft;
  if (grid) keepingInPlace(result, () => result.querySelector(".grid")?.replaceWith(grid));
  result.querySelector(".rows")?.scrollTo({ left: scrolled });
  return grid !== null;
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

document.addEventListener("click", async (event) => {
  const link = event.target instanceof Element ? event.target.closest(".grid a") : null;
  const result = link?.closest(".result");
  if (!(link instanceof HTMLAnchorElement) || !result || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const isLoaded = await loadPage(result, link.href);
  if (!isLoaded) {
    location.assign(link.href);
    return;
  }
  // The link was replaced along with the table, so the focus goes to its new copy.
  const successor = result.querySelector(`[data-key="${link.dataset.key}"]`) ?? result.querySelector(".rows");
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
});

/**
 * Highlights a figure's cell, and brings it into view: it may be behind a chart, in the details, or on another page.
 * @param {Event} event
 */
async function pointAtSource(event) {
  document.querySelector(".source")?.classList.remove("source");
  const figure = event.target instanceof Element ? event.target.closest("[data-cell]") : null;
  const [step, row, column] = (figure?.getAttribute("data-cell") ?? "").split("-");
  const result = figure?.closest(".turn")?.querySelector(`.result[data-step="${step}"]`);
  if (!figure || !result) return;

  const findCell = () => result.querySelector(`[data-row="${row}"]`)?.children[Number(column)];
  if (!findCell()) await loadPage(result, `${result.querySelector(".grid")?.getAttribute("data-page")}&row=${row}`);
  const cell = findCell();
  if (!cell || !figure.matches(":hover, :focus")) return;
  cell.classList.add("source");
  keepingInPlace(figure, () => {
    result.classList.add("with-rows");
    result.closest("details")?.setAttribute("open", "");
  });
  const rows = cell.closest(".rows");
  rows?.scrollBy({ left: cell.getBoundingClientRect().right - rows.getBoundingClientRect().right });
}

/**
 * A large table that the answer does not rest on is fetched only once its turn's details are opened. If that fails,
 * the link stays.
 * @param {Element} link
 */
async function loadRows(link) {
  const response = await fetch(link.getAttribute("href") ?? "").catch(() => null);
  if (!response?.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const parts = page.querySelectorAll(".result, .result + .hint");
  if (parts.length > 0) keepingInPlace(link.closest("details") ?? link, () => link.replaceWith(...parts));
}

/** @param {Event} event */
function loadRowsOfDetails({ target }) {
  if (!(target instanceof HTMLDetailsElement) || !target.open) return;
  for (const link of target.querySelectorAll(".unread-rows")) loadRows(link);
}

// This event does not bubble.
document.addEventListener("toggle", loadRowsOfDetails, { capture: true });
document.addEventListener("pointerover", pointAtSource);
document.addEventListener("focusin", pointAtSource);

export {};
