// @ts-check
// Shows each result as the chart or the table that its controls ask for.

import { download, draw, loadLibrary } from "./drawing.js";
import { report, whyNoPage } from "./requests.js";

/** @type {WeakSet<Element>} The results that have been shown once. */
const knownResults = new WeakSet();

/**
 * @param {HTMLElement} result
 * @returns {string} The address of the chart that its controls ask for.
 */
function chosenChart(result) {
  const parameters = new URLSearchParams({ type: result.dataset.view ?? "", labels: "true" });
  const measure = result.querySelector("select")?.value;
  if (measure) parameters.set("measure", measure);
  return `${result.querySelector(".chart")?.getAttribute("data-chart")}?${parameters}`;
}

/**
 * @param {HTMLElement} result
 * @param {string} view A kind of chart, `none` for the table, or `folded`.
 */
async function show(result, view) {
  const area = result.querySelector(".chart");
  result.dataset.view = view;
  for (const button of result.querySelectorAll("[data-choose]")) {
    button.setAttribute("aria-pressed", String(button.getAttribute("data-choose") === view));
  }
  if (!area || view === "none" || view === "folded") return;
  const address = chosenChart(result);
  try {
    const [response] = await Promise.all([fetch(address), loadLibrary()]);
    if (response.status === 401) report(await whyNoPage(response.status));
    if (!response.ok) throw new Error(`no chart: ${response.status}`);
    const specification = await response.json();
    // The person may have chosen another view in the meantime.
    if (chosenChart(result) === address) await draw(area, specification);
  } catch (error) {
    console.warn(error);
    // A chart of several results has no table of its own.
    const tables = result.matches(".shared") ? result.parentElement?.querySelectorAll(".result") : [result];
    for (const other of tables ?? []) show(/** @type {HTMLElement} */ (other), "none");
  }
}

/**
 * Offers the kinds that suit the chosen measure, and keeps the current one if it is among them.
 * @param {HTMLElement} result
 * @param {HTMLOptionElement} option
 */
function chooseMeasure(result, option) {
  const kinds = option.dataset.kinds?.split(" ") ?? [];
  for (const button of result.querySelectorAll('[data-choose]:not([data-choose="none"])')) {
    button.toggleAttribute("hidden", !kinds.includes(button.getAttribute("data-choose") ?? ""));
  }
  show(result, kinds.find((kind) => kind === result.dataset.view) ?? kinds[0]);
}

/** @returns {HTMLElement[]} */
const results = () => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".result:has(.chart)"))];

/**
 * @param {Element} turn
 * @returns {{ step: number, type?: string, measure?: number }[]} What each of its results shows now.
 */
export function chosenCharts(turn) {
  const cards = /** @type {HTMLElement[]} */ ([...turn.querySelectorAll(".results .result:has(.chart)")]);
  const shared = cards.find((card) => card.matches(".shared"));
  return cards
    .filter((card) => card !== shared)
    .map((card) => {
      const { dataset } = shared ?? card;
      const measure = (shared ?? card).querySelector("select")?.value;
      return {
        step: Number(card.dataset.step),
        type: dataset.view === "folded" ? undefined : dataset.view,
        measure: measure ? Number(measure) : undefined,
      };
    });
}

function showNewResults() {
  for (const result of results().filter((result) => !knownResults.has(result))) {
    knownResults.add(result);
    show(result, result.dataset.view ?? "none");
  }
}

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  const result = button?.closest(".result");
  if (!button || !(result instanceof HTMLElement)) return;
  const { choose, image } = button.dataset;
  if (choose) show(result, choose);
  else if (image) download(result.querySelector(".chart") ?? result, image);
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLSelectElement) || !target.matches(".measure")) return;
  chooseMeasure(/** @type {HTMLElement} */ (target.closest(".result")), target.selectedOptions[0]);
});

new MutationObserver(showNewResults).observe(document.getElementById("thread") ?? document.body, {
  childList: true,
});
showNewResults();
