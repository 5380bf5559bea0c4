// The README's command, with no key, on the real default model.

import { resolve } from "node:path";
import { expect, type Page, test } from "@playwright/test";
import { ask, Causette } from "../causette";

const ROOT = resolve(import.meta.dirname, "../..");

/** A question, something that its query must have, and a figure that its answer must cite. */
type Turn = [question: string, inQuery: string, figure: string];

async function converse(page: Page, flags: string[], turns: Turn[]): Promise<void> {
  const causette = new Causette(flags, resolve(ROOT, "scripts/run"));
  causette.variables.CAUSETTE_ENGINE_CPU = process.env.CAUSETTE_ENGINE_CPU ?? "native";
  await causette.start();
  try {
    await page.goto(causette.url);
    for (const [index, [question, inQuery, figure]] of turns.entries()) {
      await ask(page, question);
      const turn = page.locator(".turn:not([data-stream])").nth(index);
      await turn.locator(".proof > summary").click({ timeout: 30 * 60_000 });
      console.log(await turn.innerText());
      await expect(turn.locator(".answer [data-cell]")).toHaveText(figure, { timeout: 1000 });
      await expect(turn.locator(".sql").last()).toContainText(inQuery, { timeout: 1000 });
    }
  } finally {
    await causette.remove();
  }
}

test("the default model answers a question and its follow-up, each from its own query", async ({ page }) => {
  await converse(
    page,
    [],
    [
      ["Quelle a été la température maximale à Toulouse en 2023 ?", "Toulouse", "42,4"],
      ["Et pour Lyon ?", "Lyon", "39,9"],
    ],
  );
});

test("it answers from files that must be joined", async ({ page }) => {
  await converse(
    page,
    ["--data", resolve(ROOT, "bench/data/negoce")],
    [["Combien de commandes ont passé les clients de Lille ?", "JOIN clients", "116"]],
  );
});
