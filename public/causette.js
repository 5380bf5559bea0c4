// @ts-check
// Adds streaming to a page that already works as plain forms. It builds no markup: the server renders all of it.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The key code of a key press that belongs to an input method. */
const INPUT_METHOD_KEY_CODE = 229;
/** How long printing waits for the charts of turns that it has just loaded. */
const CHARTS_WAIT_MS = 10_000;

const composer = /** @type {HTMLFormElement} */ (byId("composer"));
const questionBox = /** @type {HTMLTextAreaElement} */ (byId("question"));

/** @type {Map<string, EventSource>} The open streams, by the id of the element that each one updates. */
const streams = new Map();
let isSubmitting = false;

/**
 * @param {string} html
 * @returns {Document}
 */
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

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
    if (streams.has(element.id)) continue;
    const stream = new EventSource(element.getAttribute("data-stream") ?? "");
    stream.onmessage = ({ data }) => {
      const latest = parse(data).getElementById(element.id);
      const shown = document.getElementById(element.id);
      // An unchanged element is left alone, so that its animation does not start again.
      if (latest && shown && !latest.isEqualNode(shown)) shown.replaceWith(latest);
      if (latest?.matches(".turn")) announce(latest);
      followStreams();
    };
    stream.onopen = () => setOffline(false);
    stream.onerror = () => setOffline(true);
    streams.set(element.id, stream);
  }
}

/** @param {boolean} isOffline */
function setOffline(isOffline) {
  const notice = byId("notice");
  const message = notice.dataset.offline ?? "";
  if (isOffline) notice.textContent = message;
  else if (notice.textContent === message) notice.textContent = "";
}

/** @param {Element | null | undefined} turn */
const turnId = (turn) => turn?.id.replace("turn-", "");

/**
 * The headers that spare the server rendering a turn, and those before it, again.
 * @param {string | undefined} id
 * @returns {Record<string, string>}
 */
const knowing = (id) => (id ? { "x-causette-known-turn": id } : {});

const knowingShownTurns = () => knowing(turnId([...document.querySelectorAll(".turn:not([data-stream])")].at(-1)));

/**
 * @param {string} address
 * @param {Record<string, string>} headers
 * @returns {Promise<Document>}
 */
async function fetchPage(address, headers) {
  const response = await fetch(address, { headers });
  const page = parse(await response.text());
  if (!response.ok || !page.getElementById("thread")) throw new Error(`not a page: ${response.status}`);
  return page;
}

/**
 * Brings the page up to date with a newly rendered one, which has only the latest turns.
 * @param {Document} page
 */
function updatePage(page) {
  document.title = page.title;
  byId("notice").textContent = page.getElementById("notice")?.textContent ?? "";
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
async function updateActions(turn) {
  const previous = turn.previousElementSibling;
  const headers = knowing(previous?.getAttribute("data-turn") ?? turnId(previous));
  const latest = (await fetchPage(`${location.pathname}?until=${turnId(turn)}`, headers)).getElementById(turn.id);
  if (!latest) return;
  for (const old of turn.querySelectorAll(".actions, .comment")) old.remove();
  turn.querySelector(".foot")?.append(...latest.querySelectorAll(".actions, .comment"));
}

/**
 * Puts a page of earlier turns in the place of the link to it.
 * @param {HTMLElement} link
 */
async function loadEarlierTurns(link) {
  const page = await fetchPage(link.getAttribute("href") ?? "", {});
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

/**
 * Sends a form, and shows the page that comes back without loading it.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function submit(form, submitter) {
  const asked = questionBox.value;
  const fields = [...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]);
  const body = new URLSearchParams(fields);
  const response = await fetch(form.action, { method: "POST", body, headers: knowingShownTurns() });
  const page = parse(await response.text());
  if (page.getElementById("sign-in")) {
    byId("notice").textContent = byId("notice").dataset.signedOut ?? "";
    return;
  }
  if (!page.getElementById("thread")) throw new Error(`not a page: ${response.status}`);
  if (!response.ok) {
    updatePage(page);
    return;
  }

  const turn = form.closest(".turn");
  const previousLastId = byId("thread").lastElementChild?.id;
  updatePage(page);
  const hasNewTurn = byId("thread").lastElementChild?.id !== previousLastId;
  // After a rating or a save, the focus goes to the button that replaced the one that was pressed.
  if (turn?.isConnected && !hasNewTurn) {
    await updateActions(turn);
    const button = turn.querySelector(`[data-key="${submitter?.dataset.key}"]`);
    if (button instanceof HTMLElement) button.focus();
    return;
  }

  if (response.url !== location.href) history.pushState(null, "", response.url);
  // The box is emptied only once the question is stored, and keeps whatever was typed meanwhile.
  if (form === composer && questionBox.value.startsWith(asked)) {
    questionBox.value = questionBox.value.slice(asked.length);
  }
  // The thread is laid out from the bottom up, so 0 is its end.
  byId("thread").parentElement?.scrollTo({ top: 0 });
  // On a touch screen, the focus would open the keyboard over the answer.
  if (matchMedia("(pointer: fine)").matches) questionBox.focus();
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.hasAttribute("data-in-place")) return;
  event.preventDefault();
  if (isSubmitting) return;
  isSubmitting = true;
  try {
    await submit(form, event.submitter);
  } catch {
    setOffline(true);
  } finally {
    isSubmitting = false;
  }
});

questionBox.addEventListener("keydown", (event) => {
  // Enter also confirms a word in Japanese or Korean input, which Safari reports by key code alone.
  const isComposing = event.isComposing || event.keyCode === INPUT_METHOD_KEY_CODE;
  if (event.key !== "Enter" || event.shiftKey || isComposing) return;
  event.preventDefault();
  if (questionBox.value.trim()) composer.requestSubmit();
});

byId("search").addEventListener("input", async (event) => {
  const box = /** @type {HTMLInputElement} */ (event.target);
  const search = box.value;
  const address = `${location.pathname}?${new URLSearchParams({ search })}`;
  const found = (await fetchPage(address, knowingShownTurns()).catch(() => null))?.getElementById("conversations");
  // A reply may come after that of a later keystroke.
  if (found && box.value === search) byId("conversations").replaceWith(found);
});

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
  byId("announcer").textContent = confirmation;
}

async function printConversation() {
  byId("conversation-menu").hidePopover();
  while (byId("earlier")) await loadEarlierTurns(byId("earlier"));
  const deadline = Date.now() + CHARTS_WAIT_MS;
  while (document.querySelector('.result:not([data-view="none"]) .chart:empty') && Date.now() < deadline) {
    await new Promise(requestAnimationFrame);
  }
  print();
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
  const control = event.target instanceof Element ? event.target.closest("button, #earlier") : null;
  if (!(control instanceof HTMLElement)) return;
  if (control.hasAttribute("data-print")) {
    printConversation().catch(() => setOffline(true));
  } else if (control.hasAttribute("data-copy")) {
    copyQuery(control);
  } else if (control.id === "earlier" && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    followEarlierLink(control).catch(() => setOffline(true));
  }
});

addEventListener("popstate", () => location.reload());
followStreams();
