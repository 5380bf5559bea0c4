// @ts-check
// Keeps the turns of a conversation up to date. It builds no markup: the server renders all of it.

import { byId, copyNotice, fetchPage, NoPage, parse, report } from "./requests.js";

/** How long to wait before asking again, when a stream is cut or the server does not answer. */
const RECONNECT_MS = 1000;

/** @type {Map<string, EventSource>} The open streams, by the id of the element that each one updates. */
const streams = new Map();
let isReconnecting = false;

/**
 * Tells screen readers of progress and of the finished answer, but not of each word.
 * @param {Element} turn
 */
function announce(turn) {
  const isRunning = turn.hasAttribute("data-stream");
  const text = turn.querySelector(isRunning ? ".activity" : ".answer, .problem p")?.textContent;
  if (text && byId("announcer").textContent !== text) byId("announcer").textContent = text;
}

/** Opens a stream for each element that has one, and closes those that are no longer needed. */
function followStreams() {
  for (const [id, stream] of streams) {
    if (document.getElementById(id)?.dataset.stream) continue;
    stream.close();
    streams.delete(id);
  }
  for (const element of document.querySelectorAll("[data-stream]")) {
    if (!streams.has(element.id)) follow(element.id, element.getAttribute("data-stream") ?? "");
  }
  if (!document.querySelector(".turn[data-stream]")) {
    if (document.querySelector('#notice [data-code="conversation_busy"]')) byId("notice").replaceChildren();
    if (document.activeElement?.matches(".stop")) focusComposer();
  }
}

/**
 * @param {string} id
 * @param {string} address
 */
function follow(id, address) {
  const stream = new EventSource(address);
  stream.onmessage = ({ data }) => {
    const latest = parse(data).getElementById(id);
    const shown = document.getElementById(id);
    // An unchanged element is left alone, so that its animation does not start again.
    if (latest && shown && !latest.isEqualNode(shown)) shown.replaceWith(latest);
    if (latest?.matches(".turn")) announce(latest);
    followStreams();
  };
  // A browser gives up for good on an error status, such as a proxy's 502, and never says which it was.
  stream.onerror = () => {
    stream.close();
    streams.delete(id);
    reconnect();
  };
  streams.set(id, stream);
}

/** Asks for the page until it comes. It has the turn as it stands, or says what became of it. */
async function reconnect() {
  if (isReconnecting) return;
  isReconnecting = true;
  while (isReconnecting) {
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    try {
      const { response, page } = await fetchPage(location.href, { headers: knowingShownTurns() });
      // A page that could not read its conversation has no turns, and must not take the place of those shown.
      isReconnecting = response.status >= 500;
      if (isReconnecting) copyNotice(page, byId("notice"));
      else updatePage(page);
    } catch (error) {
      report(error);
    }
  }
}

/** On a touch screen, the focus on the question box would open the keyboard over the answer. */
export function focusComposer() {
  const control = matchMedia("(pointer: fine)").matches ? byId("question") : document.querySelector(".send");
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
}

/** @param {Element | null | undefined} turn */
const turnId = (turn) => turn?.id.replace("turn-", "");

/**
 * The headers that spare the server rendering a turn, and those before it, again.
 * @param {string | undefined} id
 * @returns {Record<string, string>}
 */
const knowing = (id) => (id ? { "x-causette-known-turn": id } : {});

export const knowingShownTurns = () =>
  knowing(turnId([...document.querySelectorAll(".turn:not([data-stream])")].at(-1)));

/**
 * Brings the page up to date with a newly rendered one, which has only the latest turns.
 * @param {Document} page
 */
export function updatePage(page) {
  document.title = page.title;
  copyNotice(page, byId("notice"));
  for (const region of page.querySelectorAll("[data-region]")) document.getElementById(region.id)?.replaceWith(region);

  const shown = [...byId("thread").children];
  const link = page.getElementById("earlier");
  const earlier = shown.slice(0, shown.findIndex((turn) => turnId(turn) === link?.dataset.turn) + 1);
  if (earlier.length > 0) link?.remove();
  const turns = [...earlier, ...[...(page.getElementById("thread")?.children ?? [])].map(mergeTurn)];
  setChildren(byId("thread"), turns);
  const last = turns.at(-1);
  if (last?.matches(".turn")) announce(last);
  followStreams();
}

/**
 * Chooses the element that shows a turn. A finished turn keeps the one it has, with whatever is open in it.
 * @param {Element} latest The turn as the server has just rendered it.
 * @returns {Element}
 */
function mergeTurn(latest) {
  const shown = latest.matches(".turn") ? document.getElementById(latest.id) : null;
  return !shown || shown.dataset.stream ? latest : shown;
}

/**
 * Replaces only what follows a turn's details, so that its chart need not be drawn again.
 * @param {Element} turn
 */
export async function updateActions(turn) {
  const previous = turn.previousElementSibling;
  const headers = knowing(previous?.getAttribute("data-turn") ?? turnId(previous));
  const { page } = await fetchPage(`${location.pathname}?until=${turnId(turn)}`, { headers });
  const latest = page.getElementById(turn.id);
  if (!latest) return;
  for (const old of turn.querySelectorAll(".actions, .pinned, .comment")) old.remove();
  turn.querySelector(".foot")?.append(...latest.querySelectorAll(".actions, .pinned, .comment"));
}

/**
 * Puts a page of earlier turns in the place of the link to it.
 * @param {HTMLElement} link
 */
export async function loadEarlierTurns(link) {
  const { response, page } = await fetchPage(link.getAttribute("href") ?? "");
  if (!response.ok) throw new NoPage("offline");
  page.getElementById("latest")?.remove();
  link.replaceWith(...(page.getElementById("thread")?.children ?? []));
}

/**
 * Like `replaceChildren`, but does not touch the children that are already in place.
 * @param {Element} parent
 * @param {Element[]} children
 */
function setChildren(parent, children) {
  for (const child of [...parent.children]) {
    if (!children.includes(child)) child.remove();
  }
  for (const [index, child] of children.entries()) {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  }
}

/** @param {HTMLElement} link */
async function followEarlierLink(link) {
  const firstShown = link.nextElementSibling;
  await loadEarlierTurns(link);
  // The link is gone, so the focus goes to the turn that now stands where it was.
  const turn = firstShown?.previousElementSibling;
  if (!(turn instanceof HTMLElement)) return;
  turn.tabIndex = -1;
  turn.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("#earlier") : null;
  if (!(link instanceof HTMLElement) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  followEarlierLink(link).catch(report);
});

followStreams();
