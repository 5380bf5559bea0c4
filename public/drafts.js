// @ts-check
// Keeps what is typed in a form until that form is sent, through reloads, links and parts of the page being replaced.
// Drafts stay in the tab's own storage, which goes when the tab is closed.

import { byId } from "./requests.js";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */
/** @typedef {{ value: string, base: string }} Draft `base` is what the field held before it was edited. */

const FIELDS = '[data-draft] :is(input:not([type="hidden"], [type="file"]), textarea, select)';

/** A browser may be set to refuse storage, or have none left. The page then works without drafts. */
export const storage = {
  /** @param {string} key */
  get(key) {
    try {
      return JSON.parse(sessionStorage.getItem(key) ?? "null");
    } catch {
      return null;
    }
  },
  /**
   * @param {string} key
   * @param {unknown} value `null` removes it.
   */
  set(key, value) {
    try {
      if (value === null) sessionStorage.removeItem(key);
      else sessionStorage.setItem(key, JSON.stringify(value));
    } catch (error) {
      console.warn(error);
    }
  },
};

/**
 * @param {ParentNode} root
 * @returns {Field[]}
 */
const fieldsIn = (root) => /** @type {Field[]} */ ([...root.querySelectorAll(FIELDS)]);

/** @param {Field} field */
function keyOf(field) {
  const parts = [field.name];
  for (let part = field.closest("[data-draft]"); part; part = part.parentElement?.closest("[data-draft]") ?? null) {
    parts.unshift(part.getAttribute("data-draft") ?? "");
  }
  return JSON.stringify(parts);
}

/**
 * @param {Field} field
 * @returns {HTMLInputElement[] | null} Its group, if it is a radio button.
 */
function radiosOf(field) {
  if (field.type !== "radio" || !field.form) return null;
  const group = /** @type {RadioNodeList} */ (field.form.elements.namedItem(field.name));
  return [...group].map((radio) => /** @type {HTMLInputElement} */ (radio));
}

/** @param {Field} field */
const typedIn = (field) => radiosOf(field)?.find((radio) => radio.checked)?.value ?? field.value;

/**
 * @param {Field} field
 * @returns {string} What the server put in it.
 */
function renderedIn(field) {
  if (field instanceof HTMLSelectElement) {
    return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0]).value;
  }
  return radiosOf(field)?.find((radio) => radio.defaultChecked)?.value ?? field.defaultValue;
}

/**
 * A form that was refused comes back with the typed text, which is still to be saved.
 * @param {Field} field
 * @param {string} value
 */
const isSaved = (field, value) => value === renderedIn(field) && !field.closest("[data-refused]");

/** @param {Field} field */
export function remember(field) {
  const value = typedIn(field);
  const base = storage.get(keyOf(field))?.base ?? renderedIn(field);
  storage.set(keyOf(field), isSaved(field, value) ? null : { value, base });
  markAsEdited(field);
}

/** @param {Field} field */
export const forget = (field) => storage.set(keyOf(field), null);

/**
 * Call it as a form is sent.
 * @param {HTMLFormElement} form
 * @returns {() => void} Drops the drafts that were sent. What has been typed since is kept.
 */
export function sending(form) {
  const sent = fieldsIn(form).map((field) => ({ key: keyOf(field), value: typedIn(field) }));
  return () => {
    for (const { key, value } of sent) {
      /** @type {Draft | null} */
      const draft = storage.get(key);
      storage.set(key, draft && draft.value !== value ? { ...draft, base: value } : null);
    }
  };
}

/** @param {Field} field */
function markAsEdited(field) {
  const status = field.form?.querySelector(".status");
  if (status instanceof HTMLElement && !field.form?.ariaBusy) status.textContent = status.dataset.edited ?? "";
}

/** @param {Field} field */
function restore(field) {
  /** @type {Draft | null} */
  const draft = storage.get(keyOf(field));
  if (!draft) return;
  if (isSaved(field, draft.value)) return forget(field);

  if (field instanceof HTMLInputElement && field.type === "radio") field.checked = field.value === draft.value;
  else if (field.value !== draft.value) field.value = draft.value;
  markAsEdited(field);
  const notice = field.form?.matches(".notes:not([data-refused])") && field.form.querySelector(".notice");
  if (notice && draft.base !== renderedIn(field)) notice.textContent = byId("notice").dataset.changed ?? "";
}

/** @param {ParentNode} root */
function restoreDrafts(root) {
  for (const field of fieldsIn(root)) restore(field);
}

document.addEventListener("input", ({ target }) => {
  if (target instanceof Element && target.matches(FIELDS)) remember(/** @type {Field} */ (target));
});

// The next person to sign in on this tab must not find them.
document.getElementById("sign-out")?.addEventListener("submit", () => sessionStorage.clear());

new MutationObserver((changes) => {
  for (const node of changes.flatMap((change) => [...change.addedNodes])) {
    if (node instanceof HTMLElement) restoreDrafts(node);
  }
}).observe(document.body, { childList: true, subtree: true });

// Something may have been typed before this script came.
for (const field of fieldsIn(document)) {
  if (typedIn(field) !== renderedIn(field)) remember(field);
  else restore(field);
}
