// @ts-check
// Draws the specifications that the server builds. The library is fetched when the first chart is shown.

/** @typedef {{ toImageURL(format: string, scale: number): Promise<string>, finalize(): void }} View */
/** @typedef {(element: Element, specification: object, options: object) => Promise<{ view: View }>} Embed */

// These are in pixels.
const TOOLTIP_OFFSET = { x: 12, y: 10 };
const WINDOW_MARGIN = 4;
const TITLE_MARGIN = 12;
/** A PNG is drawn at twice the size, so that it is sharp on dense screens. */
const PNG_SCALE = 2;

const LIGHT_COLORS = { label: "#5f6472", grid: "#e8e9ed" };
const DARK_COLORS = { label: "#a3a8b6", grid: "#32353e" };

const tooltip = /** @type {HTMLElement} */ (document.getElementById("tooltip"));
const darkScheme = matchMedia("screen and (prefers-color-scheme: dark)");

/** @type {Promise<Embed> | undefined} */
let library;
/** @type {WeakMap<Element, View>} The chart that each result shows. */
const views = new WeakMap();
/** @type {WeakSet<Element>} The results that have been shown once. */
const knownResults = new WeakSet();

/** @returns {Promise<Embed>} */
function loadLibrary() {
  library ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = document.body.dataset.chartLibrary ?? "";
    script.onload = () => resolve(Reflect.get(window, "vegaEmbed"));
    script.onerror = (error) => {
      library = undefined;
      reject(error);
    };
    document.head.append(script);
  });
  return library;
}

/**
 * Vega's own tooltip writes markup and an inline style sheet; this one writes text.
 * @param {unknown} _handler
 * @param {MouseEvent} event
 * @param {unknown} _item
 * @param {unknown} text
 */
function showTooltip(_handler, event, _item, text) {
  tooltip.hidden = !text;
  if (!text) return;
  tooltip.textContent = String(text);
  const maxLeft = innerWidth - tooltip.offsetWidth - WINDOW_MARGIN;
  const left = Math.max(WINDOW_MARGIN, Math.min(event.clientX + TOOLTIP_OFFSET.x, maxLeft));
  tooltip.style.left = `${left}px`;
  tooltip.style.top = `${event.clientY - tooltip.offsetHeight - TOOLTIP_OFFSET.y}px`;
}

/** @returns {object} The page's colours and font, as Vega's configuration. */
function theme() {
  const { color, backgroundColor, fontFamily } = getComputedStyle(document.body);
  const colors = darkScheme.matches ? DARK_COLORS : LIGHT_COLORS;
  const guides = { labelColor: colors.label, titleColor: colors.label, gridColor: colors.grid };
  return { background: backgroundColor, font: fontFamily, title: { color }, axis: guides, legend: guides };
}

/**
 * @param {HTMLElement} result
 * @param {string} kind `none` shows the table.
 */
async function show(result, kind) {
  const chart = result.querySelector(".chart");
  result.dataset.view = kind;
  result.classList.remove("with-rows");
  for (const button of result.querySelectorAll("[data-choose]")) {
    button.setAttribute("aria-pressed", String(button.getAttribute("data-choose") === kind));
  }
  if (!chart || kind === "none") return;
  try {
    const [embed, response] = await Promise.all([
      loadLibrary(),
      fetch(`${chart.getAttribute("data-chart")}?type=${kind}`),
    ]);
    if (!response.ok) throw new Error(`no chart: ${response.status}`);
    const specification = await response.json();
    // The person may have chosen another view in the meantime.
    if (result.dataset.view !== kind) return;
    views.get(result)?.finalize();
    const refuse = () => Promise.reject(new Error("A chart loads nothing."));
    const { view } = await embed(chart, withFittedTitle(specification, chart.clientWidth), {
      // Expressions are interpreted, since the page's policy forbids eval.
      ast: true,
      loader: { load: refuse, sanitize: refuse, http: refuse, file: refuse },
      renderer: "svg",
      actions: false,
      defaultStyle: false,
      tooltip: showTooltip,
      config: theme(),
    });
    views.set(result, view);
  } catch (error) {
    console.warn(error);
    show(result, "none");
  }
}

/**
 * A title that is wider than the chart would push it off a phone's screen.
 * @param {{ config: { title: object } }} specification
 * @param {number} width
 * @returns {object}
 */
function withFittedTitle(specification, width) {
  Object.assign(specification.config.title, { limit: width - TITLE_MARGIN });
  return specification;
}

/** @returns {HTMLElement[]} */
const results = () => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".result:has(.chart)"))];

function showNewResults() {
  for (const result of results().filter((result) => !knownResults.has(result))) {
    knownResults.add(result);
    show(result, result.dataset.view ?? "none");
  }
}

document.addEventListener("click", async (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  const result = button?.closest(".result");
  if (!button || !(result instanceof HTMLElement)) return;
  const { choose, image } = button.dataset;
  const view = views.get(result);
  if (choose) {
    show(result, choose);
  } else if (image && view) {
    const link = document.createElement("a");
    link.href = await view.toImageURL(image, image === "png" ? PNG_SCALE : 1);
    link.download = `causette.${image}`;
    link.click();
  }
});

darkScheme.addEventListener("change", () => {
  for (const result of results()) show(result, result.dataset.view ?? "none");
});
new MutationObserver(showNewResults).observe(/** @type {Node} */ (document.getElementById("thread")), {
  childList: true,
});
showNewResults();

export {};
