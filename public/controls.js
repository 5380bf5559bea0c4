// @ts-check
// What all buttons and pop-overs have in common.

/**
 * After a part of the page is replaced, the focus goes to the control that took the place of the one that was pressed.
 * @param {ParentNode} root
 * @param {HTMLElement | null} pressed
 * @returns {boolean} Whether there is one.
 */
export function focusSuccessor(root, pressed) {
  const successor = root.querySelector(`[data-key="${pressed?.dataset.key}"]`);
  if (!(successor instanceof HTMLElement)) return false;
  successor.focus({ preventScroll: true });
  return true;
}

// The second click of a double click may land on a button that was not there at the first.
document.addEventListener(
  "click",
  (event) => {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    if (event.detail > 1 && button?.form && button.type === "submit") event.preventDefault();
  },
  { capture: true },
);

/** @returns {HTMLDetailsElement[]} The pop-overs that are made of `<details>`, so that they also work without scripts. */
const openPopOvers = () => /** @type {HTMLDetailsElement[]} */ ([...document.querySelectorAll("details.pop[open]")]);

document.addEventListener("click", ({ target }) => {
  for (const popOver of openPopOvers()) {
    if (target instanceof Node && !popOver.contains(target)) popOver.open = false;
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const popOver of openPopOvers()) {
    if (popOver.contains(document.activeElement)) popOver.querySelector("summary")?.focus();
    popOver.open = false;
  }
});
