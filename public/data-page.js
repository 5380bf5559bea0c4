// @ts-check
// The script of a data set's page, and of a report's editor. It sends forms in place, so that the page stays where it
// is and shows their progress.

import "./uploads.js";
import { focusSuccessor } from "./controls.js";
import { sending } from "./drafts.js";
import { bodyOf, byId, fetchPage, report } from "./requests.js";

let isSubmitting = false;

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function submit(form, submitter) {
  const dropDrafts = sending(form);
  const table = new URLSearchParams(location.search).get("table");
  const { response, page: reply } = await fetchPage(form.action, { method: "POST", body: bodyOf(form, submitter) });
  let page = reply;
  // The data set is gone, which its own address says.
  if (!page.querySelector(".data-page")) return location.reload();

  // The table that is open stays open, whichever form was sent.
  const address = new URL(response.url);
  if (response.ok && table && !address.searchParams.has("table")) {
    address.searchParams.set("table", table);
    ({ page } = await fetchPage(address.href));
  }
  if (response.ok && !page.getElementById("pending")) dropDrafts();

  const top = form.closest("section")?.getBoundingClientRect().top;
  const sectionId = form.closest("section")?.id ?? "";
  document.title = page.title;
  byId("document").replaceWith(page.getElementById("document") ?? "");
  // What appears above the section, such as the button that undoes this, must not move it.
  const moved = (document.getElementById(sectionId)?.getBoundingClientRect().top ?? 0) - (top ?? 0);
  document.querySelector("main")?.scrollBy({ top: moved });
  focusSuccessor(document, submitter);
  document.querySelector("#pending, #notice:has(p), .notes .notice:has(p)")?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.hasAttribute("data-in-place")) return;
  event.preventDefault();
  if (isSubmitting) return;
  isSubmitting = true;
  form.ariaBusy = "true";
  const status = /** @type {HTMLElement | null} */ (form.querySelector(".status"));
  status?.replaceChildren(status.dataset.busy ?? "");
  try {
    await submit(form, event.submitter);
  } catch (error) {
    status?.replaceChildren(status.dataset.edited ?? "");
    const notice = form.querySelector(".notice") ?? byId("notice");
    report(error, notice);
    notice.scrollIntoView({ block: "nearest" });
  } finally {
    isSubmitting = false;
    form.ariaBusy = null;
  }
});

// A reload must not say again that something has just been saved.
const address = new URL(location.href);
address.searchParams.delete("saved");
history.replaceState(null, "", address);
