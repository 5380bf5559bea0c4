// The page of an upload loses nothing, overwrites nothing unseen, and says what it is doing.

import { expect, type Page } from "@playwright/test";
import { clickTwice, drop, expectAccessible, hold, test } from "../causette";

const FILES = {
  "ventes.csv": "client,montant\nZoé,10\n",
  "stock.csv": "article,quantite\nVis,3\n",
  "zones.csv": "zone\nNord\n",
};

async function openUpload(page: Page, files: Record<string, string>): Promise<void> {
  for (const [name, content] of Object.entries(files)) await drop(page, name, content);
  await page.getByRole("radio", { name: "La structure et des valeurs" }).check();
  await page.getByRole("button", { name: "Charger" }).click();
  await page.getByRole("link", { name: "Vérifier la lecture" }).click();
  await expect(page.locator(".data-page")).toBeVisible();
  await page.waitForLoadState();
}

async function save(page: Page, section: string): Promise<void> {
  await page.locator(`${section} .primary`).click();
  await expect(page.locator(`${section} .status`)).toHaveText("Enregistré");
}

const glossary = (page: Page) => page.getByLabel("Glossaire");

test("saving one form, or changing tab, leaves what is typed in the others", async ({ page }) => {
  await openUpload(page, FILES);
  const amount = page.getByLabel("montant · Description");
  await page.getByRole("link", { name: "ventes", exact: true }).click();
  await amount.fill("hors taxes");
  await glossary(page).fill("CA = sum(montant)");
  await page.getByRole("link", { name: "stock", exact: true }).click();
  await page.getByLabel("article · Description").fill("la pièce");

  const release = await hold(page, "**/table");
  await page.locator("#tables .primary").click();
  await expect(page.locator("#tables .status")).toHaveText("Enregistrement…");
  release();
  await expect(page.locator("#tables .status")).toHaveText("Enregistré");
  await expect(glossary(page)).toHaveValue("CA = sum(montant)");
  await expect(page.locator("#about .status")).toHaveText("Modifications non enregistrées");

  await page.getByRole("link", { name: "ventes", exact: true }).click();
  await expect(amount).toHaveValue("hors taxes");
  await page.waitForLoadState();
  await save(page, "#about");
  await expect(amount).toHaveValue("hors taxes");
  await expect(page.locator("#about .primary")).toBeFocused();
  await expectAccessible(page);
  await expect(page.locator(".column .tag")).toHaveText(["texte", "nombre entier"]);
});

test("a stale tab saves only what it changed, and is told of a clash", async ({ page, context }) => {
  await openUpload(page, { "ventes.csv": FILES["ventes.csv"] });
  const [stale, staler] = [await context.newPage(), await context.newPage()];
  for (const tab of [stale, staler]) await tab.goto(page.url());
  await page.getByRole("radio", { name: "La structure seulement" }).check();
  await glossary(page).fill("CA = les ventes");
  await save(page, "#about");
  await page.getByLabel("montant · Unité").fill("€");
  await save(page, "#tables");

  await stale.getByRole("textbox", { name: "Nom", exact: true }).fill("Ventes 2026");
  await save(stale, "#about");
  await expect(stale.getByRole("radio", { name: "La structure seulement" })).toBeChecked();
  await expect(glossary(stale)).toHaveValue("CA = les ventes");
  await expect(stale.getByLabel("montant · Unité")).toHaveValue("€");

  await glossary(staler).fill("marge = le reste");
  await staler.locator("#about .primary").click();
  await expect(staler.locator("#about .notice")).toContainText("vaut maintenant « CA = les ventes »");
  await expect(glossary(staler)).toHaveValue("marge = le reste");
  await save(staler, "#about");
  await expect(staler.getByRole("textbox", { name: "Nom", exact: true })).toHaveValue("Ventes 2026");
  await expect(staler.getByRole("radio", { name: "La structure seulement" })).toBeChecked();

  await page.getByRole("button", { name: "Annuler la dernière modification" }).click();
  await expect(page.locator("#notice")).toContainText("modifiées ailleurs");
  await expect(glossary(page)).toHaveValue("marge = le reste");
});

for (const javaScriptEnabled of [true, false]) {
  test.describe(javaScriptEnabled ? "with scripts" : "with no script", () => {
    test.use({ javaScriptEnabled });

    test("a glossary is kept as it was typed, or refused with the reason", async ({ page }) => {
      await page.getByRole("button", { name: "Importer un fichier" }).click();
      const file = { name: "ventes.csv", mimeType: "text/csv", buffer: Buffer.from(FILES["ventes.csv"]) };
      await page.locator("#upload [type=file]").setInputFiles(file);
      await page.getByRole("button", { name: "Charger" }).click();
      await page.getByRole("link", { name: "Vérifier la lecture" }).click();
      for (const [typed, reason] of [
        ["CA = a\nCA = b", "définit deux fois « CA »"],
        ["CA = les ventes\nhors taxes", "« hors taxes » du glossaire n'a pas de signe ="],
      ]) {
        await glossary(page).fill(typed);
        await page.locator("#about .primary").click();
        await expect(page.locator("#about .notice")).toContainText(reason);
        await expect(glossary(page)).toHaveValue(typed);
      }
      await glossary(page).fill("CA = sum(montant)\nWHERE statut = 'payé'");
      await save(page, "#about");
      await expect(glossary(page)).toHaveValue("CA = sum(montant)\n  WHERE statut = 'payé'");
    });
  });
}

test("the values of the months are read as the owner says", async ({ page }) => {
  await openUpload(page, { "budget.csv": "poste;janvier;février;mars\nLoyer;1.200;1.300;1.400\n" });
  await page.getByLabel("Mois en colonnes").selectOption("true");
  await save(page, "#tables");
  await expect(page.getByLabel("mois · Lire comme")).toHaveCount(0);

  for (const [choice, value] of [
    ["decimal-point", "1,2"],
    ["decimal-comma", "1 200"],
    ["text", "1.200"],
  ]) {
    await page.getByLabel("valeur · Lire comme").selectOption(choice);
    await save(page, "#tables");
    await expect(page.locator(".preview tbody tr").first().locator("td")).toHaveText(["Loyer", "janvier", value]);
  }
});

test("removing a file takes one, and can be undone", async ({ page }) => {
  await openUpload(page, FILES);
  const remove = page.getByRole("button", { name: "Retirer" });

  await clickTwice(remove.first(), () => expect(page.locator(".removed")).toContainText("ventes.csv a été retiré"));
  await expect(remove).toHaveCount(2);
  await page.getByRole("button", { name: "Annuler", exact: true }).click();

  await expect(remove).toHaveCount(3);
});
