// @ts-check
// Sends files with a progress bar, and takes files that are dropped on the page. The forms also work without this.

const POLL_MILLISECONDS = 300;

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
 * Asks the server how far it has read, until the form is done.
 * @param {HTMLFormElement} form
 */
async function followReading(form) {
  const { address = "", reading } = part(form, ".progress").dataset;
  while (form.ariaBusy) {
    const progress = await fetch(address)
      .then((response) => response.json())
      .catch(() => null);
    if (form.ariaBusy) showProgress(form, `${reading} ${progress?.file ?? ""}`, progress?.percent ?? 0);
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {string | null | undefined} message
 */
function showRefusal(form, message) {
  form.ariaBusy = null;
  part(form, ".progress").hidden = true;
  part(form, ".notice").textContent = message || (form.dataset.offline ?? "");
  // Otherwise, choosing the same file again after correcting it would fire no `change` event.
  /** @type {HTMLInputElement} */ (part(form, "[type=file]")).value = "";
}

/** @param {string} address */
function goTo(address) {
  if (address === location.href.split("#")[0]) location.reload();
  else location.assign(address);
}

/** @param {HTMLFormElement} form */
function sendFiles(form) {
  const fields = new FormData(form);
  const bytes = fields.getAll("file").reduce((sum, file) => sum + (file instanceof File ? file.size : 0), 0);
  if (bytes > Number(form.dataset.maxBytes)) return showRefusal(form, form.dataset.tooLarge);
  form.ariaBusy = "true";
  part(form, ".notice").textContent = "";

  // `fetch` does not report how much it has sent.
  const request = new XMLHttpRequest();
  const { sending } = part(form, ".progress").dataset;
  request.upload.onprogress = ({ loaded, total }) => showProgress(form, sending, (100 * loaded) / total);
  request.upload.onload = () => followReading(form);
  request.onerror = () => showRefusal(form, null);
  request.onload = () => {
    if (request.status >= 400) return showRefusal(form, request.responseXML?.getElementById("notice")?.textContent);
    goTo(request.responseURL);
  };
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(fields);
}

/**
 * Sends the form without loading a page, so that a refusal leaves what was typed in place.
 * @param {HTMLFormElement} form
 */
async function sendNotes(form) {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(fields) }).catch(() => null);
  if (response?.ok) return goTo(response.url);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  part(form, ".notice").textContent = page.getElementById("notice")?.textContent || (form.dataset.offline ?? "");
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.matches(".notes")) {
    event.preventDefault();
    sendNotes(form);
  } else if (form.matches(".files")) {
    event.preventDefault();
    if (!form.ariaBusy) sendFiles(form);
  }
});

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.matches(".chooser input")) target.form?.requestSubmit();
});

/** @type {HTMLInputElement | null} A drop starts a new data set, or adds to the one whose page this is. */
const dropTarget = document.querySelector("#upload [type=file], #files [type=file][multiple]");

document.addEventListener("dragover", (event) => {
  if (!dropTarget || !event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));

document.addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (!dropTarget || !event.dataTransfer?.files.length) return;
  event.preventDefault();
  dropTarget.files = event.dataTransfer.files;
  const dialog = document.getElementById("upload");
  dialog?.togglePopover(true);
  // With a hosted model, the person first chooses what it may see.
  if (!dialog || dialog.hasAttribute("data-at-once")) dropTarget.form?.requestSubmit();
});
