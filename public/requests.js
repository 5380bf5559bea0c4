// @ts-check
// Asks the server for pages, and says why when none comes.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} html
 * @returns {Document}
 */
export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

const UNAUTHORIZED = 401;
const TOO_LARGE = 413;

/** The reply was not one of Causette's pages. Its message names a `data-` attribute of the page's notice. */
export class NoPage extends Error {}

/**
 * @param {number} status
 * @returns {Promise<NoPage>} Why a request that ended with this status gave no page. It is 0 if there was no reply.
 */
export async function whyNoPage(status) {
  if (status === TOO_LARGE) return new NoPage("tooLarge");
  if (status === UNAUTHORIZED) return new NoPage("signedOut");
  // A sign-in proxy redirects to another site, which a script sees as a fault of the network.
  const probe = await fetch(location.pathname, { method: "HEAD", redirect: "manual" }).catch(() => null);
  const isSignedOut = probe?.type === "opaqueredirect" || probe?.status === UNAUTHORIZED;
  return new NoPage(isSignedOut ? "signedOut" : "offline");
}

/**
 * A page that reports a refusal is a page too.
 * @param {string} address
 * @param {RequestInit} [options]
 * @returns {Promise<{ response: Response, page: Document }>}
 */
export async function fetchPage(address, options) {
  const response = await fetch(address, options).catch(() => null);
  const page = parse((await response?.text().catch(() => "")) ?? "");
  if (!response || !page.querySelector("#thread, #document")) throw await whyNoPage(response?.status ?? 0);
  return { response, page };
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 * @returns {URLSearchParams}
 */
export function bodyOf(form, submitter) {
  return new URLSearchParams([...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]));
}

/**
 * @param {unknown} error
 * @param {Element | null} [notice] By default, the page's own.
 */
export function report(error, notice) {
  if (!(error instanceof NoPage)) throw error;
  const message = byId("notice").dataset[error.message] ?? "";
  const place = notice ?? byId("notice");
  // Writing the same text again would have a screen reader repeat it.
  if (place.textContent !== message) place.textContent = message;
}

/**
 * Shows the notice of a page that the server has just rendered.
 * @param {Document} page
 * @param {Element} place
 */
export function copyNotice(page, place) {
  const notice = page.getElementById("notice");
  place.replaceChildren(...(notice?.textContent?.trim() ? notice.cloneNode(true).childNodes : []));
}
