// @ts-check
// The script of a report. While it runs, each block is shown as soon as it has its result.

import "./charts.js";
import "./controls.js";
import "./results.js";
import { byId, fetchPage, report } from "./requests.js";

const POLL_MS = 700;

async function followRun() {
  let isRunning = document.querySelector("[data-running]") !== null;
  while (isRunning) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    try {
      const { page } = await fetchPage(location.href);
      // The run is gone, which its own address says.
      if (!page.querySelector(".report")) return location.reload();
      byId("notice").replaceChildren();
      for (const block of document.querySelectorAll("[data-pending]")) {
        const latest = page.getElementById(block.id);
        if (latest && !latest.hasAttribute("data-pending")) block.replaceWith(latest);
      }
      isRunning = page.querySelector("[data-running]") !== null;
      if (!isRunning) byId("controls").replaceWith(page.getElementById("controls") ?? "");
    } catch (error) {
      report(error);
    }
  }
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("[data-print]")) print();
});

followRun();
