import { expect, type Page } from "@playwright/test";
import { ask, download, hottest, RANKING, test, YEARLY } from "../causette";

const contentOf = async (page: Page, label: string) => (await download(page.locator(".result"), label)).content;

test("the library loads with the first chart, which has a gap, French axes and tooltips", async ({ page, model }) => {
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(request.url()));
  model.will(hottest("Lyon"), "39,9 °C.", YEARLY, "Voici l'évolution.");
  await ask(page, "Quel maximum à Lyon ?");
  await expect(page.locator(".proof")).toBeVisible();
  expect(fetched.join()).not.toContain("vega");

  await ask(page, "Et la moyenne par année ?");

  const chart = page.locator(".chart svg");
  await expect(chart).toContainText("Température moyenne (°C) par année");
  await expect(chart).toContainText(/1\d,\d/);
  const line = await chart.locator(".mark-line path").getAttribute("d");
  expect(line?.match(/M/g), "2021 is missing, so the line has two pieces").toHaveLength(2);
  await chart.locator(".mark-symbol path").first().hover();
  await expect(page.locator("#tooltip")).toHaveText(/^1996 · \d+,\d+\s°C$/);
});

test("a chart changes type, and downloads as PNG and SVG", async ({ page, model }) => {
  model.will(YEARLY, "Voici l'évolution.");
  await ask(page, "La moyenne par année ?");
  await page.getByRole("button", { name: "Barres" }).click();
  await expect(page.locator(".chart .mark-rect path")).toHaveCount(27);

  expect((await contentOf(page, "PNG")).subarray(1, 4).toString()).toBe("PNG");
  expect((await contentOf(page, "SVG")).toString()).toContain("Température moyenne");
  await page.getByRole("button", { name: "Tableau" }).click();
  await expect(page.getByRole("cell", { name: "1996", exact: true })).toBeVisible();
  await expect(page.locator(".chart")).toBeHidden();
});

test("each category is a series, two measures can be a scatter, and names stay text", async ({ page, model }) => {
  const name = "a.b['c'] <img src=x>";
  const series = `SELECT date, ville || '"<b>' AS "${name}", temperature_max FROM meteo
    WHERE ville IN ('Nice', 'Lille') AND date >= '2023-07-01' ORDER BY date`;
  const cloud = "SELECT ville, avg(vent_moyen_kmh), avg(humidite_pct) FROM meteo GROUP BY 1 ORDER BY 1";
  model.will({ sql: series }, "Deux villes.", { sql: cloud }, "Un nuage.");
  await ask(page, "Compare.");
  await expect(page.locator(".chart .mark-line path")).toHaveCount(2);
  await expect(page.locator(".chart")).toContainText(/Nice"<b>/);
  await expect(page.locator(".chart")).toContainText("août");

  await ask(page, "Et le vent ?");
  await page.locator(".turn").nth(1).getByRole("button", { name: "Points" }).click();

  await expect(page.locator(".chart").nth(1).locator(".mark-symbol path")).toHaveCount(35);
});

test("a table sorts and pages in place, and tells a missing value from an empty one", async ({ page, model }) => {
  const sql = "SELECT range * 1000 + 0.5 AS montant, CASE range WHEN 0 THEN NULL ELSE '' END AS note FROM range(30)";
  model.will({ sql }, "Voilà.");
  await ask(page, "Montre.");
  const cells = page.locator("tbody td");
  await expect(cells.nth(1)).toHaveText("—");
  await expect(cells.nth(3)).toHaveText("");

  await page.getByRole("link", { name: "Montant" }).click();
  await expect(page.locator("[aria-sort=ascending]")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(cells.first()).toHaveText("29 000,50");
  await page.getByRole("link", { name: "Page suivante" }).click();

  await expect(page.locator(".pager")).toContainText("13–24 sur 30 lignes");
  await expect(cells.first()).toHaveText("17 000,50");
  await expect(cells.first()).toHaveCSS("text-align", "right");
  await expect(page.locator(".question")).toBeVisible();
});

test("a cut result says so, and its exports hold every row", async ({ page, model }) => {
  model.will({ sql: "SELECT ville, date, temperature_max FROM meteo WHERE ville = 'Nice'" }, "Voilà.");
  await ask(page, "Tout sur Nice.");
  await expect(page.locator(".reply")).toContainText("Résultat coupé à 1000 lignes");

  expect((await contentOf(page, "CSV")).toString().trimEnd().split("\r\n")).toHaveLength(1 + 345_170 / 35);
  expect((await contentOf(page, "Excel")).subarray(0, 2).toString()).toBe("PK");
});

test("SQL is laid out, copied, edited and run again through the guard", async ({ page, model, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  model.will(hottest("Toulouse"), "42,4 °C.");
  await ask(page, "Quel maximum à Toulouse ?");
  await page.getByText("1 requête").click();
  await expect(page.locator(".sql .keyword").first()).toHaveText("SELECT");
  await page.getByRole("button", { name: "Copier" }).click();
  const copied = await page.evaluate(() => navigator.clipboard.readText());
  expect(copied).toContain("\nFROM meteo\nWHERE");

  await page.locator(".editor summary").click();
  await page.locator(".editor textarea").fill("DELETE FROM meteo");
  await page.getByRole("button", { name: "Exécuter" }).click();
  const refused = page.locator(".turn").nth(1);
  await expect(refused.locator(".error")).toContainText("Causette a refusé cette requête");
  await refused.getByText("Détail technique").click();
  await expect(refused.getByText("DELETE is not allowed")).toBeVisible();
  await refused.locator("textarea").fill(copied.replace("Toulouse", "Lyon"));
  await refused.getByRole("button", { name: "Exécuter" }).click();

  await expect(page.getByRole("cell", { name: "39,9" })).toBeVisible();
});

test.describe("with no JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("the table stands in for the chart, and still sorts", async ({ page, model }) => {
    model.will(RANKING, "Voilà.");
    await ask(page, "Les villes les plus arrosées ?");
    await page.getByRole("link", { name: "Ville", exact: true }).click();

    await expect(page.locator("[aria-sort=ascending]")).toBeVisible();
    await page.getByRole("link", { name: "Retour à la conversation" }).click();
    await expect(page.locator(".question")).toBeVisible();
  });
});
