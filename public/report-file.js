// @ts-check
// Draws the charts of an exported report. It is written into the file after the module that it imports.

import { draw } from "./drawing.js";

for (const area of document.querySelectorAll("[data-specification]")) {
  draw(area, JSON.parse(area.getAttribute("data-specification") ?? ""));
}
