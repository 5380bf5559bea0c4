import { expect, type Page } from "@playwright/test";
import { drop, expectAccessible, test } from "../causette";

const MARCH = "Ventes de mars;;\nclient;jour;montant\nZoé;03/04/2024;10,5 €\nAli;05/04/2024;2 €\n";
const csv = (name: string, content: string) => ({ name, mimeType: "text/csv", buffer: Buffer.from(content) });

test("a dropped file is questioned, corrected, replaced and deleted", async ({ page, model }) => {
  await drop(page, "mars.csv", MARCH);
  await expect(page.getByRole("dialog")).toContainText("Vos questions sont envoyées à");
  await expect(page.getByRole("radio", { name: "La structure seulement" })).toBeChecked();
  await expectAccessible(page);
  await page.getByRole("button", { name: "Charger" }).click();

  await expect(page.locator(".summary")).toContainText("Elles ont été lues jour d'abord");
  model.will({ sql: "SELECT sum(montant) FROM mars" }, "En tout, {{A1}} €.");
  await page.getByRole("button", { name: "Quel est le total de montant par client" }).click();
  await expect(page.locator(".answer")).toContainText("En tout, 12,50 €.");
  const conversation = page.url();

  await page.getByRole("button", { name: "Données", exact: true }).click();
  await page.getByRole("link", { name: "Décrire, mettre à jour" }).click();
  await expectAccessible(page);
  await page.getByLabel("jour · Lire comme").selectOption("month-first");
  await page.getByLabel("montant · Description").fill("hors taxes");
  const [headerRow, save] = [page.getByLabel("Ligne d'en-tête"), page.locator("#tables .primary")];
  await headerRow.fill("99");
  await save.click();
  await expect(page.locator("#tables .notice")).toContainText("cette ligne d'en-tête");
  await headerRow.clear();
  await save.click();
  await expect(page.locator(".preview")).toContainText("4 mars 2024");

  await page.getByLabel("Remplacer…").setInputFiles(csv("avril.csv", 'client;jour\nZoé;"oups\n'));
  await expect(page.locator("#files")).toContainText("la ligne 2 ouvre un guillemet");
  await page.getByLabel("Remplacer…").setInputFiles(csv("avril.csv", MARCH.replace("Zoé", "Inès")));
  await expect(page.locator(".preview")).toContainText("Inès");
  await expect(page.getByLabel("montant · Description")).toHaveValue("hors taxes");

  await page.getByText("Supprimer ces données…").click();
  await page.getByRole("button", { name: "Supprimer définitivement" }).click();
  await page.goto(conversation);
  await expect(page.locator("#notice")).toContainText("Ces données ont été supprimées");
  await expect(page.locator(".answer")).toContainText("12,5");
});

test.describe("on the page of the data", () => {
  test.use({ flags: "--provider ollama --model small" });

  async function openData(page: Page): Promise<void> {
    await page.getByRole("button", { name: "Données", exact: true }).click();
    await page.getByRole("link", { name: "Décrire, mettre à jour" }).click();
  }

  test("a change that would cost something waits for an answer, and can be undone", async ({ page, model }) => {
    await drop(page, "ventes.csv", "client,montant\nZoé,10\n");
    model.will({ sql: "SELECT sum(montant) FROM ventes" }, "{{A1}}");
    await page.getByRole("button", { name: "Quel est le total de montant par client" }).click();
    await page.getByLabel("Enregistrer la question").click();
    await page.getByRole("button", { name: "Enregistrer", exact: true }).click();
    await expect(page.getByLabel("Question enregistrée")).toBeVisible();
    await openData(page);
    await page.getByLabel("montant · Description").fill("hors taxes");
    await page.locator("#tables .primary").click();
    const undo = page.getByRole("button", { name: "Annuler la dernière modification" });
    await expect(undo).toBeVisible();

    const [pending, preview] = [page.locator("#pending"), page.locator(".preview")];
    const sendRenamed = () => drop(page, "ventes.csv", "client,ca\nInès,20\n");
    await sendRenamed();
    await expect(pending.getByRole("listitem")).toContainText([
      "ventes.csv sera écrasé",
      "notes sur ventes.montant",
      "ne fonctionnera plus",
    ]);
    await expectAccessible(page);
    await page.getByRole("button", { name: "Ne rien changer" }).click();
    await expect(pending).toHaveCount(0);
    await expect(preview).toContainText("Zoé");

    await sendRenamed();
    await page.getByRole("button", { name: "Confirmer la modification" }).click();
    await expect(preview).toContainText("Inès");
    await undo.click();
    await expect(preview).toContainText("Zoé");
    await undo.click();
    await page.getByLabel("Où déplacer les notes").selectOption("ca");
    await expectAccessible(page);
    await page.getByRole("button", { name: "Y déplacer les notes" }).click();
    await expect(page.getByLabel("ca · Description")).toHaveValue("hors taxes");
  });

  test("next month's file extends the table, whose labels and doubtful rows the owner settles", async ({ page }) => {
    await drop(page, "ventes 01.csv", "zone,ca\nNord,10\nTotal,75\nNord,20\n");
    await expect(page.locator(".welcome")).toContainText("(3 lignes)");
    await openData(page);
    await drop(page, "ventes 02.csv", "zone,ca\nNORD,40\n");
    const tables = page.locator("#tables");
    await expect(tables).toContainText("→ ventes · 4 lignes");
    await page.getByRole("button", { name: "Fusionner les graphies de zone" }).click();
    await expect(tables).toContainText("NORD → Nord");
    await expectAccessible(page);

    await page.getByRole("link", { name: "ventes_01" }).click();
    await page.getByLabel("Total | 75").selectOption("false");
    await expectAccessible(page);
    await page.locator("#tables .primary").click();
    await expect(tables).toContainText("→ ventes_01 · 2 lignes");
  });
});

test.describe("with a model on this machine", () => {
  test.use({ flags: "--provider ollama --model small" });

  test("dropping a file is all it takes", async ({ page }) => {
    await drop(page, "mars.csv", MARCH);
    await expect(page.locator(".welcome")).toContainText("mars (2 lignes)");
  });
});

test.describe("with no script", () => {
  test.use({ javaScriptEnabled: false });

  test("a file is chosen and sent", async ({ page }) => {
    await page.getByRole("button", { name: "Importer un fichier" }).click();
    await page.locator("#upload [type=file]").setInputFiles(csv("mars.csv", MARCH));
    await page.getByRole("button", { name: "Charger" }).click();
    await expect(page.locator(".welcome")).toContainText("mars (2 lignes)");
  });
});
