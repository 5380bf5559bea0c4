// @ts-check
// Sends files with a progress bar, and takes those that are dropped on the page. The forms also work without it.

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
function refuse(form, message) {
  form.ariaBusy = null;
  part(form, ".progress").hidden = true;
  part(form, ".notice").textContent = message || (form.dataset.offline ?? "");
  // Otherwise, choosing the same file again once it is mended would change nothing.
  /** @type {HTMLInputElement} */ (part(form, "[type=file]")).value = "";
}

/** @param {string} address */
function show(address) {
  if (address === location.href.split("#")[0]) location.reload();
  else location.assign(address);
}

/** @param {HTMLFormElement} form */
function send(form) {
  const fields = new FormData(form);
  const bytes = fields.getAll("file").reduce((sum, file) => sum + (file instanceof File ? file.size : 0), 0);
  if (bytes > Number(form.dataset.maxBytes)) return refuse(form, form.dataset.tooLarge);
  form.ariaBusy = "true";
  part(form, ".notice").textContent = "";

  // `fetch` does not report how much it has sent.
  const request = new XMLHttpRequest();
  const { sending } = part(form, ".progress").dataset;
  request.upload.onprogress = ({ loaded, total }) => showProgress(form, sending, (100 * loaded) / total);
  request.upload.onload = () => followReading(form);
  request.onerror = () => refuse(form, null);
  request.onload = () => {
    if (request.status >= 400) return refuse(form, request.responseXML?.getElementById("notice")?.textContent);
    show(request.responseURL);
  };
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(fields);
}

/**
 * A refusal leaves the form as it was typed.
 * @param {HTMLFormElement} form
 */
async function sendNotes(form) {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  const response = await fetch(form.action, { method: "POST", body: new URLSearchParams(fields) }).catch(() => null);
  if (response?.ok) return show(response.url);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  part(form, ".notice").textContent = page.getElementById("notice")?.textContent || (form.dataset.offline ?? "");
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.matches(".notes")) {
    event.preventDefault();
    sendNotes(form);
  }
  if (!form.matches(".files")) return;
  event.preventDefault();
  if (!form.ariaBusy) send(form);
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
