// What a controller does with the company's exports.

import { readdirSync } from "node:fs";
import { resolve } from "node:path";
import { expect, type Locator, type Page } from "@playwright/test";

const FIXTURES = resolve(import.meta.dirname, "../tests/fixtures/committee");
export const filesIn = (folder: string) =>
  readdirSync(resolve(FIXTURES, folder)).map((name) => resolve(FIXTURES, folder, name));

export async function uploadExports(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Importer un fichier" }).click();
  await page.locator("#upload input[type=file]").setInputFiles(filesIn("exports"));
  await page.getByRole("radio", { name: "La structure et des valeurs" }).check();
  await page.getByRole("button", { name: "Charger" }).click();
  await expect(page.getByRole("link", { name: "Vérifier la lecture" })).toBeVisible();
}

export async function pin(turn: Locator, title: string): Promise<void> {
  await turn.getByLabel("Épingler à un rapport").click();
  const existing = turn.getByRole("button", { name: title });
  if (await existing.isVisible()) {
    await existing.click();
  } else {
    await turn.getByLabel("Titre du nouveau rapport").fill(title);
    await turn.page().keyboard.press("Enter");
  }
  await expect(turn.locator(".pinned")).toContainText(title);
}

export async function run(page: Page, title: string): Promise<void> {
  await page.getByRole("button", { name: "Produire le rapport" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
  await expect(page.getByRole("link", { name: "HTML" })).toBeVisible();
}
