// @ts-check
// Draws the specifications that the server builds. The library is fetched when the first chart is shown.
// An exported report has this file written into it, so it imports nothing.

/** @typedef {{ toImageURL(format: string, scale: number): Promise<string>, finalize(): void }} View */
/** @typedef {(element: Element, specification: object, options: object) => Promise<{ view: View }>} Embed */

/**
 * @typedef {object} Specification
 * @property {string} title
 * @property {{ notes: string[], cautions: string[], fileName: string }} usermeta
 * @property {{ values: { series?: string | null }[] }} data
 * @property {Record<string, object>} config
 */

// These are in pixels.
const TOOLTIP_OFFSET = { x: 12, y: 10 };
const WINDOW_MARGIN = 4;
const TITLE_MARGIN = 12;
const LEGEND_SYMBOL_WIDTH = 34;
const IMAGE_WIDTH = 860;
const IMAGE_PADDING = 20;
/** On screen, the names of bars may take this share of the width. */
const NAMES_SHARE = 0.42;
/** A PNG is drawn at twice the size, so that it is sharp on dense screens. */
const PNG_SCALE = 2;
/** An image is opened away from the page, so it names fonts that every system has. */
const IMAGE_FONT = "Arial, Helvetica, sans-serif";

const LIGHT_COLORS = { background: "#fff", text: "#1c1e26", label: "#5f6472", grid: "#e8e9ed" };
const DARK_COLORS = { background: "#17181c", text: "#e9eaee", label: "#a3a8b6", grid: "#32353e" };

const tooltip = /** @type {HTMLElement} */ (document.getElementById("tooltip"));
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
const darkScheme = matchMedia("screen and (prefers-color-scheme: dark)");

/** @type {Promise<Embed> | undefined} */
let library;
/** @type {WeakMap<Element, { specification: Specification, width: number, view?: View }>} What each area shows. */
const charts = new WeakMap();

/** @returns {Promise<Embed>} */
export function loadLibrary() {
  // An exported report has the library in it.
  if ("vegaEmbed" in window) return Promise.resolve(/** @type {Embed} */ (window.vegaEmbed));
  library ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = document.querySelector("[data-chart-library]")?.getAttribute("data-chart-library") ?? "";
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

/**
 * Vega never breaks a line by itself.
 * @param {string} text
 * @param {string} font
 * @param {number} width
 * @returns {string[]}
 */
function wrap(text, font, width) {
  ruler.font = font;
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && ruler.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/**
 * Lays out the title and the legend for a width, and applies colours and a font.
 * @param {Specification} specification
 * @param {{ width: number, notes: string[], colors: typeof LIGHT_COLORS, font: string, namesWidth: number }} look
 * @returns {object}
 */
function dressed(specification, { width, notes, colors, font, namesWidth }) {
  const room = width - TITLE_MARGIN;
  const text = wrap(specification.title, `600 13px ${font}`, room);
  const subtitle = notes.flatMap((note) => wrap(note, `12px ${font}`, room));
  ruler.font = `12px ${font}`;
  const series = [...new Set(specification.data.values.map((datum) => datum.series ?? ""))];
  const entryWidth = Math.max(...series.map((name) => ruler.measureText(name).width)) + LEGEND_SYMBOL_WIDTH;
  const columns = Math.max(1, Math.floor((room * (1 - NAMES_SHARE / 2)) / entryWidth));

  const { config } = specification;
  const guides = { labelColor: colors.label, titleColor: colors.label, gridColor: colors.grid };
  return {
    ...structuredClone(specification),
    title: { text, subtitle: subtitle.length > 0 ? subtitle : undefined },
    config: {
      ...config,
      background: colors.background,
      font,
      title: { ...config.title, color: colors.text, subtitleColor: colors.label },
      text: { color: colors.text },
      axis: { ...config.axis, ...guides, labelLimit: namesWidth },
      legend: { ...config.legend, ...guides, columns, labelLimit: namesWidth && room - LEGEND_SYMBOL_WIDTH * 2 },
    },
  };
}

/**
 * @param {Element} area
 * @param {object} specification
 * @returns {Promise<View>}
 */
async function embed(area, specification) {
  const refuse = () => Promise.reject(new Error("A chart loads nothing."));
  const { view } = await (await loadLibrary())(area, specification, {
    // Expressions are interpreted, since the page's policy forbids eval.
    ast: true,
    loader: { load: refuse, sanitize: refuse, http: refuse, file: refuse },
    renderer: "svg",
    actions: false,
    defaultStyle: false,
    tooltip: showTooltip,
  });
  return view;
}

/**
 * @param {Element} area
 * @param {Specification} specification
 */
export async function draw(area, specification) {
  const width = area.clientWidth;
  charts.get(area)?.view?.finalize();
  /** @type {{ specification: Specification, width: number, view?: View }} */
  const chart = { specification, width };
  charts.set(area, chart);
  const look = {
    width,
    notes: specification.usermeta.notes,
    colors: darkScheme.matches ? DARK_COLORS : LIGHT_COLORS,
    font: getComputedStyle(document.body).fontFamily,
    namesWidth: width * NAMES_SHARE,
  };
  chart.view = await embed(area, dressed(specification, look));
}

/**
 * The image is drawn anew, since it must be readable on paper and without the answer beside it.
 * @param {Element} area
 * @param {string} format
 */
export async function download(area, format) {
  const specification = charts.get(area)?.specification;
  if (!specification) return;
  const { notes, cautions, fileName } = specification.usermeta;
  const look = {
    width: IMAGE_WIDTH - 2 * IMAGE_PADDING,
    notes: [...notes, ...cautions],
    colors: LIGHT_COLORS,
    font: IMAGE_FONT,
    // No name is cut.
    namesWidth: 0,
  };
  const size = { width: IMAGE_WIDTH, padding: IMAGE_PADDING, autosize: { type: "fit-x", contains: "padding" } };
  const view = await embed(document.createElement("div"), { ...dressed(specification, look), ...size });
  const link = document.createElement("a");
  link.href = await view.toImageURL(format, format === "png" ? PNG_SCALE : 1);
  link.download = `${fileName}.${format}`;
  link.click();
  view.finalize();
}

/** @param {(area: Element, width: number) => boolean} isOutdated */
function redraw(isOutdated) {
  for (const area of document.querySelectorAll(".chart")) {
    const chart = charts.get(area);
    if (chart && area.clientWidth > 0 && isOutdated(area, chart.width)) draw(area, chart.specification);
  }
}

darkScheme.addEventListener("change", () => redraw(() => true));
addEventListener("resize", () => redraw((area, width) => area.clientWidth !== width));
