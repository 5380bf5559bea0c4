// @ts-check
// Adds streaming to a page that already works as plain forms. It builds no markup: the server renders all of it.

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const composer = /** @type {HTMLFormElement} */ (byId("composer"));
const questionBox = /** @type {HTMLTextAreaElement} */ (byId("question"));

/** @type {Map<string, EventSource>} The open streams, by the id of the element that each one renews. */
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

/**
 * Brings the page up to date with a newly rendered one. Finished turns stay as they are, with whatever is open in them.
 * @param {Document} page
 * @param {string | undefined} changedId A turn to renew even so.
 */
function adopt(page, changedId) {
  document.title = page.title;
  byId("notice").textContent = page.getElementById("notice")?.textContent ?? "";
  for (const region of page.querySelectorAll("[data-region]")) document.getElementById(region.id)?.replaceWith(region);

  const kept = [...(page.getElementById("thread")?.children ?? [])].map((latest) => {
    const shown = latest.id ? document.getElementById(latest.id) : null;
    if (!shown || shown.dataset.stream) return latest;
    // Only what follows the details can have changed, and the chart need not be drawn again.
    if (shown.id === changedId) {
      for (const old of shown.querySelectorAll(".actions, .comment")) old.remove();
      shown.querySelector(".foot")?.append(...latest.querySelectorAll(".actions, .comment"));
    }
    return shown;
  });
  const thread = byId("thread");
  for (const shown of [...thread.children]) if (!kept.includes(shown)) shown.remove();
  kept.forEach((element, index) => {
    if (thread.children[index] !== element) thread.insertBefore(element, thread.children[index] ?? null);
  });
  const last = kept.at(-1);
  if (last?.matches(".turn")) announce(last);
  followStreams();
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function submit(form, submitter) {
  const asked = questionBox.value;
  const fields = [...new FormData(form, submitter)].map(([name, value]) => [name, String(value)]);
  const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(fields) });
  const page = parse(await response.text());
  if (page.getElementById("sign-in")) {
    byId("notice").textContent = byId("notice").dataset.signedOut ?? "";
    return;
  }
  if (!page.getElementById("thread")) throw new Error(`not a page: ${response.status}`);
  const [turn, lastBefore] = [form.closest(".turn"), byId("thread").lastElementChild?.id];
  adopt(page, response.ok ? turn?.id : undefined);
  if (!response.ok) return;
  if (turn?.isConnected && byId("thread").lastElementChild?.id === lastBefore) {
    /** @type {HTMLElement | null} */ (turn.querySelector(`[data-key="${submitter?.dataset.key}"]`))?.focus();
    return;
  }

  if (response.url !== location.href) history.pushState(null, "", response.url);
  // The box is emptied only once the question is stored, and keeps whatever was typed meanwhile.
  if (form === composer && questionBox.value.startsWith(asked))
    questionBox.value = questionBox.value.slice(asked.length);
  byId("thread").parentElement?.scrollTo({ top: 0 });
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
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  if (questionBox.value.trim()) composer.requestSubmit();
});

byId("search").addEventListener("input", async (event) => {
  const box = /** @type {HTMLInputElement} */ (event.target);
  const search = box.value;
  const response = await fetch(`${location.pathname}?${new URLSearchParams({ search })}`).catch(() => null);
  const found = parse((await response?.text()) ?? "").getElementById("conversations");
  // A reply may come after that of a later keystroke.
  if (found && box.value === search) byId("conversations").replaceWith(found);
});

document.addEventListener("click", async (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (button?.hasAttribute("data-print")) {
    byId("conversation-menu").hidePopover();
    print();
  } else if (button?.hasAttribute("data-copy")) {
    const code = button.closest(".step")?.querySelector(".sql");
    if (!code) return;
    // Over plain HTTP there is no clipboard, so the text is selected for the person to copy.
    if (!navigator.clipboard) return getSelection()?.selectAllChildren(code);
    await navigator.clipboard.writeText(code.textContent ?? "");
    button.textContent = byId("announcer").textContent = button.dataset.done ?? "";
  }
});

addEventListener("popstate", () => location.reload());
followStreams();
