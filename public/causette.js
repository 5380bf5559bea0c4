// @ts-check
// The script of a conversation. It sends in place the forms of a page that already works without it.

import "./results.js";
import "./uploads.js";
import { chosenCharts } from "./charts.js";
import { focusSuccessor } from "./controls.js";
import { forget, remember, sending, storage } from "./drafts.js";
import { bodyOf, byId, copyNotice, fetchPage, report } from "./requests.js";
import { searchAgain } from "./sidebar.js";
import { focusComposer, knowingShownTurns, loadEarlierTurns, updateActions, updatePage } from "./thread.js";

/** The key code of a key press that belongs to an input method. */
const INPUT_METHOD_KEY_CODE = 229;
/** How long printing waits for the charts of turns that it has just loaded. */
const CHARTS_WAIT_MS = 10_000;

const composer = /** @type {HTMLFormElement} */ (byId("composer"));
const questionBox = /** @type {HTMLTextAreaElement} */ (byId("question"));

let isSubmitting = false;

/**
 * Sends a form. Until a page comes back, the same form keeps the same key, even through a reload. So if the server got
 * it and only the reply was lost, sending it again starts nothing new.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function send(form, submitter) {
  const body = bodyOf(form, submitter);
  body.delete("key");
  if (body.has("charts")) body.set("charts", JSON.stringify(chosenCharts(form.closest(".turn") ?? form)));
  const content = `${form.action} ${body}`;
  const key = storage.get(content) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  storage.set(content, key);
  body.set("key", key);
  const reply = await fetchPage(form.action, { method: "POST", body, headers: knowingShownTurns() });
  storage.set(content, null);
  return reply;
}

/**
 * What is in the question box belongs to the conversation that the page now shows.
 * @param {Document} page
 * @param {string} text
 */
function moveDraft(page, text) {
  forget(questionBox);
  composer.dataset.draft = page.getElementById("composer")?.dataset.draft;
  questionBox.defaultValue = "";
  if (questionBox.value !== text) questionBox.value = text;
  remember(questionBox);
}

/**
 * Sends a form, and shows the page that comes back without loading it.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function submit(form, submitter) {
  const asked = questionBox.value;
  const dropDrafts = sending(form);
  const { response, page } = await send(form, submitter);
  const ownNotice = form.querySelector(".notice");
  // A page that could not read its conversation has no turns, and must not take the place of those shown.
  if (!response.ok && (ownNotice || response.status >= 500)) return copyNotice(page, ownNotice ?? byId("notice"));

  const turn = form.closest(".turn");
  const previousLastId = byId("thread").lastElementChild?.id;
  if (response.ok && form !== composer) dropDrafts();
  updatePage(page);
  searchAgain();
  if (!response.ok) return;

  const hasNewTurn = byId("thread").lastElementChild?.id !== previousLastId;
  if (turn?.isConnected && !hasNewTurn) {
    await updateActions(turn);
    focusSuccessor(turn, submitter);
    return;
  }
  if (response.redirected && response.url !== location.href) history.pushState(null, "", response.url);
  // The box is emptied only once the question is stored, and keeps whatever was typed meanwhile.
  const isAsked = form === composer && questionBox.value.startsWith(asked);
  moveDraft(page, questionBox.value.slice(isAsked ? asked.length : 0));
  // The thread is laid out from the bottom up, so 0 is its end.
  if (hasNewTurn) byId("thread").parentElement?.scrollTo({ top: 0 });
  if (!focusSuccessor(document, submitter)) focusComposer();
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.hasAttribute("data-in-place")) return;
  event.preventDefault();
  if (isSubmitting) return;
  isSubmitting = true;
  byId("sending").hidden = false;
  try {
    await submit(form, event.submitter);
  } catch (error) {
    report(error, form.querySelector(".notice"));
  } finally {
    isSubmitting = false;
    byId("sending").hidden = true;
  }
});

questionBox.addEventListener("keydown", (event) => {
  // Enter also confirms a word in Japanese or Korean input, which Safari reports by key code alone.
  const isComposing = event.isComposing || event.keyCode === INPUT_METHOD_KEY_CODE;
  if (event.key !== "Enter" || event.shiftKey || isComposing) return;
  event.preventDefault();
  if (questionBox.value.trim()) composer.requestSubmit();
});

async function printConversation() {
  byId("conversation-menu").hidePopover();
  while (byId("earlier")) await loadEarlierTurns(byId("earlier"));
  const deadline = Date.now() + CHARTS_WAIT_MS;
  while (
    document.querySelector('.result:not([data-view="none"], [data-view="folded"]) .chart:empty') &&
    Date.now() < deadline
  ) {
    await new Promise(requestAnimationFrame);
  }
  print();
}

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (button?.hasAttribute("data-print")) printConversation().catch(report);
  // With nothing to send, the browser's own complaint would only be in the way.
  else if (button?.matches(".send") && !questionBox.value.trim()) event.preventDefault();
});

addEventListener("popstate", () => location.reload());
