// A controller builds November's report, and gets December's.

import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { converse, drop, expectAccessible, hottest, RANKING, test } from "../causette";
import { filesIn, pin, run, uploadExports } from "../controller";

const SALES = `sum("Montant HT")`;
const NOVEMBER = "Date >= DATE '2026-11-01' AND Date < DATE '2026-12-01'";
const RATE = `1 - sum("Coût de revient") / ${SALES} AS taux_marge`;
const ANSWERS = {
  "Quel est le CA de novembre 2026 ?": `SELECT ${SALES} AS ca FROM Ventes WHERE ${NOVEMBER}`,
  "Et le taux de marge de novembre 2026 ?": `SELECT ${RATE} FROM Ventes WHERE ${NOVEMBER}`,
  "Réel contre budget par région en novembre 2026 ?": `WITH reel AS (SELECT replace("Région", 'Ile de France', 'Île-de-France') AS region,
    ${SALES} AS ca FROM Ventes WHERE ${NOVEMBER} GROUP BY 1)
    SELECT region, ca AS reel, b."nov.-26" * 1000 AS budget FROM reel JOIN Budget_CA b ON b."Région" = region ORDER BY 2 DESC`,
  "Les cinq premiers clients de novembre 2026 ?": `SELECT "Code client", ${SALES} AS ca, count(*) AS lignes FROM Ventes
    WHERE year(Date) = 2026 AND month(Date) = 11 GROUP BY 1 ORDER BY 2 DESC LIMIT 5`,
};

test("November's answers make a report, and December's takes one click", async ({ page, model, context }) => {
  await uploadExports(page);
  const dataPage = await page.getByRole("link", { name: "Vérifier la lecture" }).getAttribute("href");
  for (const [question, sql] of Object.entries(ANSWERS)) {
    model.will({ sql }, "Voilà pour novembre.");
    const turn = await converse(page, question);
    if (question.includes("clients")) await turn.getByRole("button", { name: "Tableau" }).click();
    await pin(turn, "Comité mensuel");
  }
  await page.getByRole("list", { name: "Rapports" }).getByRole("link").click();
  model.will("Le CA est de 2 273 334,30 €.", "La marge se tient.", "Les écarts sont faibles.", "Peu de surprises.");
  await run(page, "Comité mensuel · novembre 2026");
  const november = page.url();
  await expect(page.locator(".block .figure")).toHaveText("2 273 334,30");

  await page.goto(new URL(dataPage ?? "", november).href);
  await page.getByLabel("Ajouter des fichiers").setInputFiles(filesIn("suite"));
  await expect(page.locator("#files > ul")).toContainText("Ventes 2026-12.csv");
  await page.goto(november);
  await expect(page.locator(".outdated")).toContainText("Les données ont changé");
  model.will("Le CA est de 1 367 313,95 €.", "La marge se tient.", "Le mois n'est pas fini.", "Peu de surprises.");
  await run(page, "Comité mensuel · décembre 2026");

  const blocks = page.locator(".block");
  await expect(blocks.first().getByRole("heading").first()).toHaveText("Quel est le CA de décembre 2026 ?");
  await expect(blocks.first().getByRole("cell")).toHaveText(/1\s367\s313,95/);
  await expect(page.locator(".caution").filter({ hasText: "18 décembre 2026" })).toHaveCount(4);
  await expect(blocks.nth(2).locator(".chart svg")).toContainText("Réel et budget par région en décembre 2026");
  await expect(blocks.nth(3).getByRole("table")).toBeVisible();
  await expect(page.locator("#thread")).not.toContainText("novembre");
  await expectAccessible(page);

  const started = page.waitForEvent("download");
  await page.getByRole("link", { name: "HTML" }).click();
  const path = test.info().outputPath("report.html");
  await (await started).saveAs(path);
  await page.emulateMedia({ media: "print" });
  await expect(page.getByRole("button")).toHaveCount(0);
  await page.emulateMedia({ media: "screen" });
  await page.getByRole("link", { name: /^novembre 2026/ }).click();
  await expect(blocks.first().getByRole("cell")).toHaveText(/2\s273\s334,30/);

  const file = await context.newPage();
  const requests: string[] = [];
  file.on("request", (request) => requests.push(request.url()));
  await file.goto(pathToFileURL(path).href);
  await expect(file.locator(".chart svg")).toContainText("décembre 2026");
  expect(requests).toHaveLength(1);
});

test("blocks are titled, moved, held, removed and put back", async ({ page, model }) => {
  model.will(hottest("Toulouse", 2022), "Voilà.", RANKING, "Voilà.");
  await pin(await converse(page, "Le record de Toulouse en 2022 ?"), "Climat");
  await pin(await converse(page, "Où a-t-il plu en 2023 ?"), "Climat");
  await page.locator(".pinned a").first().click();
  await page.getByRole("link", { name: "Modifier" }).click();
  const blocks = page.locator(".edited-block");
  await expect(blocks.first().locator(".timing")).toContainText("2022 → l'année du rapport");

  await page.locator("#new-text").getByLabel("Texte").fill("Un <b>mot</b> **important**.");
  await blocks.first().getByLabel("Titre").fill("Chaleur de 2022");
  await blocks.first().getByRole("button", { name: "Enregistrer" }).click();
  await expect(blocks.first().locator(".status")).toHaveText("Enregistré");
  await page.getByRole("button", { name: "Ajouter" }).click();
  await blocks.nth(2).getByRole("button", { name: "Monter" }).click();
  await blocks.nth(2).filter({ hasText: "plu" }).getByRole("button", { name: "Figer la période" }).click();
  await expect(blocks.nth(2).locator(".timing")).toHaveText("Figé sur 2023.");
  await blocks.first().getByRole("button", { name: "Retirer" }).click();
  await page.getByRole("button", { name: "Annuler" }).click();
  await expect(blocks).toHaveCount(3);
  await expectAccessible(page);

  await page.getByRole("link", { name: "Retour au rapport" }).click();
  await page.getByLabel("Période").fill("2019");
  model.will(401);
  await run(page, "Climat · 2019");
  await expect(page.locator(".block > header h2")).toHaveText(["Chaleur de 2019", "Où a-t-il plu en 2023 ?"]);
  await expect(page.locator(".block").nth(1)).toHaveText("Un <b>mot</b> important.");
  await expect(page.locator(".no-commentary")).toBeVisible();
});

test("« Pourquoi ? » leads from the fall in the margin to its customer and its product", async ({ page, model }) => {
  await uploadExports(page);
  model.will({ sql: `SELECT date_trunc('month', Date) AS mois, ${RATE} FROM Ventes GROUP BY 1 ORDER BY 1` }, "Voilà.");
  await converse(page, "Le taux de marge par mois ?");

  await page.getByRole("button", { name: /^Pourquoi.*août 2026 → septembre 2026/ }).click();

  const turn = page.locator(".turn:not([data-stream])").nth(1);
  await expect(turn.locator(".answer")).toContainText("Batipro 3000");
  await expect(turn.locator(".answer")).toContainText("Câble 3G2.5");
  await expect(turn.locator('[data-view="waterfall"] .chart svg')).toHaveCount(2);
  await turn.locator(".proof > summary").click();
  await expect(turn.locator(".sql").first()).toContainText("Coût de revient");
  await expectAccessible(page);
});

test("a metric is tried when it is saved, and an answer says that it used it", async ({ page, model }) => {
  await drop(page, "ventes.csv", "jour,montant,cout\n2026-05-01,10,4\n");
  await page.getByRole("button", { name: "Charger" }).click();
  await page.getByRole("link", { name: "Vérifier la lecture" }).click();
  const form = page.locator("#definitions");
  await form.getByLabel("Premier mois de l'exercice").selectOption("avril");
  await form.getByLabel("Noms").fill("marge, marge brute");
  await form.getByLabel("Formule").fill("sum(montant) - sum(coup)");
  await form.getByRole("button", { name: "Enregistrer" }).click();
  await expect(form.locator(".notice")).toContainText("pas de colonne « coup »");

  await form.getByLabel("Formule").fill("sum(montant) - sum(cout)");
  await form.getByRole("button", { name: "Enregistrer" }).click();
  await expect(form.locator(".status")).toHaveText("Enregistré");
  await expect(form.locator("legend")).toHaveText(["marge", "Nouvel indicateur"]);
  await expect(form.getByLabel("Formule").last()).toHaveValue("");
  await expect(form.getByLabel("Premier mois de l'exercice")).toHaveValue("4");
  await expectAccessible(page);

  await page.getByRole("link", { name: "Poser une question" }).click();
  model.will({ sql: "SELECT sum(montant - cout) FROM ventes" }, "Elle est de {{A1}}.");
  await expect(await converse(page, "La marge ?")).toContainText("Définition convenue : marge");
});
