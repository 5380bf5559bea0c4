import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { ask, hottest, test } from "../causette";

test("a conversation is renamed, found after a restart, downloaded and deleted", async ({ page, model, causette }) => {
  model.will("Bonjour.", "Salut.");
  for (const message of ["Parlons de Montélimar.", "Autre chose."]) {
    await page.getByRole("link", { name: "Nouvelle conversation" }).click();
    await ask(page, message);
    await expect(page.locator(".proof")).toBeVisible();
  }
  const openMenu = () => page.getByRole("button", { name: "Options de la conversation" }).click();
  await openMenu();
  await page.getByLabel("Titre", { exact: true }).fill("Bilan d'été");
  await page.getByRole("button", { name: "Renommer" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Bilan d'été");
  await causette.stop();
  await causette.start();
  await page.goto(causette.url);

  const listed = page.locator("#conversations a");
  await expect(listed).toHaveText(["Bilan d'été", "Parlons de Montélimar."]);
  await page.getByRole("searchbox").fill("montelimar");
  await expect(listed).toHaveText(["Parlons de Montélimar."]);
  await listed.click();

  await openMenu();
  const started = page.waitForEvent("download");
  await page.getByRole("link", { name: "Télécharger en Markdown" }).click();
  expect(await readFile(await (await started).path(), "utf8")).toContain("## Parlons de Montélimar.\n\nBonjour.");
  await page.getByText("Supprimer…").click();
  await page.getByRole("button", { name: "Supprimer définitivement" }).click();
  await expect(listed).toHaveText(["Bilan d'été"]);
});

test("an answer is rated with a comment, and asked again", async ({ page, model }) => {
  model.will("Bonjour.", "Rebonjour.");
  await ask(page, "Bonjour");
  await page.getByRole("button", { name: "Mauvaise réponse" }).click();
  await page.getByLabel("Un commentaire").fill("Trop sec.");
  await page.getByRole("button", { name: "Ajouter" }).click();
  await expect(page.getByRole("button", { name: "Modifier" })).toBeFocused();

  await page.reload();

  await expect(page.getByRole("button", { name: "Mauvaise réponse" })).toHaveAttribute("aria-pressed", "true");
  await expect(page.getByLabel("Un commentaire")).toHaveValue("Trop sec.");
  await page.getByRole("button", { name: "Reposer la question" }).click();
  await expect(page.locator(".answer")).toHaveText(["Bonjour.", "Rebonjour."]);
});

test("a saved question is among its owner's starters, and runs with no model", async ({
  page,
  model,
  browser,
  causette,
}) => {
  model.will(hottest("Lyon"), "39,9 °C.");
  await ask(page, "Et pour Lyon ?");
  await page.getByLabel("Enregistrer la question").click();
  await page.getByLabel("telle qu'elle apparaîtra").fill("Le pic de Lyon");
  await page.getByRole("button", { name: "Enregistrer", exact: true }).click();
  await expect(page.getByLabel("Question enregistrée")).toBeVisible();

  const stranger = await browser.newPage();
  await stranger.goto(causette.url);
  await expect(stranger.locator(".saved")).toHaveCount(0);
  await stranger.close();
  await page.goto(causette.url);
  await page.getByRole("button", { name: "Le pic de Lyon", exact: true }).click();
  await expect(page.getByRole("cell", { name: "39,9" })).toBeVisible();

  await page.goto(causette.url);
  await page.getByRole("button", { name: /^Retirer/ }).click();
  await expect(page.getByRole("button", { name: "Annuler" })).toBeVisible();
  await page.goto(causette.url);
  await expect(page.locator(".saved")).toHaveCount(0);
});

test("the data panel describes the data, the model and the privacy mode", async ({ page }) => {
  await page.getByRole("button", { name: "Données" }).click();
  const panel = page.getByRole("complementary");
  for (const text of [
    "345 170 lignes",
    "du 1996-01-01 au 2023-12-31",
    "km/h",
    "Météo-France",
    "OpenAI-compatible",
    "Le modèle voit",
  ]) {
    await expect(panel).toContainText(text);
  }
  await expect(panel.locator("tbody tr")).toHaveCount(3);
  await page.keyboard.press("Escape");
  await expect(panel).toBeHidden();
});
