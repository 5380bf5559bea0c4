// @ts-check
// Sends files with a progress bar, and takes files that are dropped on the page. The forms also work without this.

import { copyNotice, report, whyNoPage } from "./requests.js";

const POLL_MILLISECONDS = 300;

/** @type {File[]} Those of the dialog. Each drop or choice adds to them. */
let chosenFiles = [];
/** @type {File[]} Those that were dropped while others were being sent. They follow them into the same data set. */
let lateFiles = [];

/**
 * @param {HTMLFormElement} form
 * @param {string} selector
 * @returns {HTMLElement}
 */
const part = (form, selector) => /** @type {HTMLElement} */ (form.querySelector(selector));

/**
 * @param {HTMLFormElement} form
 * @param {string | undefined} text
 * @param {number} percent
 */
function showProgress(form, text, percent) {
  part(form, ".progress").hidden = false;
  part(form, "progress").setAttribute("value", String(percent));
  part(form, ".progress span").textContent = text ?? "";
}

/**
 * Asks the server how far it has read, until it has replied.
 * @param {HTMLFormElement} form
 * @param {XMLHttpRequest} request
 */
async function followReading(form, request) {
  const isReading = () => request.readyState !== XMLHttpRequest.DONE;
  const { address = "", reading } = part(form, ".progress").dataset;
  while (isReading()) {
    const progress = await fetch(address)
      .then((response) => response.json())
      .catch(() => null);
    if (isReading()) showProgress(form, `${reading} ${progress?.file ?? ""}`, progress?.percent ?? 0);
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

/**
 * @param {HTMLFormElement} form
 * @returns {HTMLInputElement}
 */
const fileInput = (form) => /** @type {HTMLInputElement} */ (part(form, "[type=file]"));

/**
 * Puts files in a form. The dialog lists them, each with a button that takes it out.
 * @param {HTMLFormElement} form
 * @param {File[]} files
 */
function setFiles(form, files) {
  const transfer = new DataTransfer();
  for (const file of files) transfer.items.add(file);
  fileInput(form).files = transfer.files;
  const template = form.querySelector("template");
  if (!template) return;
  chosenFiles = files;
  const items = files.map((file) => {
    const item = /** @type {HTMLElement} */ (template.content.querySelector("li")?.cloneNode(true));
    item.querySelector("span")?.replaceChildren(file.name);
    item.querySelector("button")?.addEventListener("click", () => {
      const others = chosenFiles.filter((other) => other !== file);
      setFiles(form, others);
      fileInput(form).focus();
    });
    return item;
  });
  part(form, ".chosen-files").replaceChildren(...items);
}

/**
 * @param {File[]} files
 * @param {File[]} added A file that has the name of an earlier one is taken for its correction.
 */
const withFiles = (files, added) => [
  ...files.filter((file) => !added.some(({ name }) => name === file.name)),
  ...added,
];

/**
 * Resolves once the server has read the files, or refused them.
 * @param {HTMLFormElement} form
 * @param {string} address
 * @param {FormData} fields
 * @returns {Promise<XMLHttpRequest>}
 */
function post(form, address, fields) {
  return new Promise((resolve) => {
    // `fetch` does not report how much it has sent.
    const request = new XMLHttpRequest();
    const { sending } = part(form, ".progress").dataset;
    showProgress(form, sending, 0);
    request.upload.onprogress = ({ loaded, total }) => showProgress(form, sending, (100 * loaded) / total);
    request.upload.onload = () => followReading(form, request);
    request.onloadend = () => resolve(request);
    request.open("POST", address);
    request.responseType = "document";
    request.send(fields);
  });
}

/**
 * @param {HTMLFormElement} form
 * @param {XMLHttpRequest} request
 */
async function showRefusal(form, { status, responseXML: page }) {
  const notice = part(form, ".notice");
  if (!page?.querySelector("#thread, #document")) {
    const cause = await whyNoPage(status);
    const ownMessage = form.dataset[cause.message];
    if (ownMessage) notice.textContent = ownMessage;
    else report(cause, notice);
    return;
  }
  copyNotice(page, notice);
  notice.append(page.querySelector(".missing p") ?? "");
}

/** @param {string} address */
function goTo(address) {
  const isThisPage = new URL(address).pathname === location.pathname && document.querySelector(".data-page");
  if (isThisPage || address === location.href) location.reload();
  else location.assign(address);
}

/** @param {HTMLFormElement} form */
async function sendFiles(form) {
  const notice = part(form, ".notice");
  const bytes = [...(fileInput(form).files ?? [])].reduce((sum, file) => sum + file.size, 0);
  notice.textContent = bytes > Number(form.dataset.maxBytes) ? (form.dataset.tooLarge ?? "") : "";
  if (notice.textContent) return endRefused(form);

  form.ariaBusy = "true";
  let request = await post(form, form.action, new FormData(form));
  const destination = request.responseURL;
  while (isAccepted(request) && lateFiles.length > 0) {
    const upload = new URL(destination).searchParams.get("data");
    const fields = new FormData();
    for (const file of lateFiles.splice(0)) fields.append("file", file);
    request = await post(form, upload ? `${form.action}/${upload}/files` : (addingForm()?.action ?? ""), fields);
    // The first files are in, so they must not be sent again.
    if (!isAccepted(request)) setFiles(form, []);
  }
  if (isAccepted(request))
    return goTo(request.responseXML?.getElementById("pending") ? request.responseURL : destination);
  await showRefusal(form, request);
  endRefused(form);
}

/** @param {XMLHttpRequest} request */
const isAccepted = ({ status }) => status >= 200 && status < 400;

/** @param {HTMLFormElement} form */
function endRefused(form) {
  form.ariaBusy = null;
  part(form, ".progress").hidden = true;
  const dialog = /** @type {HTMLElement | null} */ (form.closest("#upload"));
  dialog?.togglePopover(true);
  // Elsewhere, choosing the same file again after correcting it would fire no `change` event.
  setFiles(form, dialog ? withFiles(chosenFiles, lateFiles) : []);
  lateFiles = [];
}

/** A drop starts a new data set, or adds to the one whose page this is. */
function addingForm() {
  const input = document.querySelector("#upload [type=file], #files [type=file][multiple]");
  return input instanceof HTMLInputElement ? input.form : null;
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.matches(".files")) return;
  event.preventDefault();
  if (!form.ariaBusy) sendFiles(form);
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.type !== "file" || !target.form) return;
  if (target.matches(".chooser input")) target.form.requestSubmit();
  else addFiles(target.form, [...(target.files ?? [])]);
});

/**
 * @param {HTMLFormElement} form
 * @param {File[]} files
 * @returns {boolean} Whether they wait in the form.
 */
function addFiles(form, files) {
  if (document.querySelector(".files[aria-busy]")) {
    lateFiles = withFiles(lateFiles, files);
    return false;
  }
  setFiles(form, withFiles(form.closest("#upload") ? chosenFiles : [], files));
  return true;
}

document.addEventListener("dragover", (event) => {
  if (!addingForm() || !event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));

document.addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  const form = addingForm();
  if (!form || !event.dataTransfer?.files.length) return;
  event.preventDefault();
  const dialog = document.getElementById("upload");
  // Files that the person is still gathering in the dialog are theirs to send.
  const isGathering = chosenFiles.length > 0;
  dialog?.togglePopover(true);
  const areWaiting = addFiles(form, [...event.dataTransfer.files]);
  // With a hosted model, the person first chooses what it may see.
  if (areWaiting && (!dialog || (dialog.hasAttribute("data-at-once") && !isGathering))) form.requestSubmit();
});
