import { expect } from "@playwright/test";
import { ask, hottest, test } from "../causette";

test("pointing at a figure, or focusing it, shows its row beside it and opens nothing", async ({ page, model }) => {
  const sql = "SELECT ville, max(temperature_max) FROM meteo WHERE year(date) = 2023 GROUP BY 1 ORDER BY 1";
  model.will({ sql }, "Toulouse : 42,4 °C.");
  await ask(page, "Les maximums de 2023 ?");
  // Drawing the chart moves the figure.
  await expect(page.locator(".chart svg")).toBeVisible();
  const figure = page.locator(".figure");
  const note = () => figure.evaluate((element) => getComputedStyle(element, "::after").content);

  await figure.hover();
  expect(await note()).toMatch(/Ville : Toulouse.*▸ Température maximale : 42,4.°C.*année = 2023/);
  await expect(page.locator(".sql")).toBeHidden();
  await expect(page.locator(".grid")).toBeHidden();

  await page.mouse.move(0, 0);
  await figure.focus();
  expect(await note()).toContain("Toulouse");
  await page.keyboard.press("Escape");
  expect(await note()).toBe("none");
});

test("a figure with no source is held back, then marked", async ({ page, model }) => {
  const answer = "Il a fait 45,1 °C à Toulouse, ce qui est considérable pour la saison.";
  model.will(hottest("Toulouse"), `${answer}⏸`, answer);
  await ask(page, "Quel maximum à Toulouse ?");
  await expect(page.locator(".answer")).toHaveText("Il a fait");

  await model.resume();

  await expect(page.locator("mark")).toHaveText("45,1 non vérifié");
  await expect(page.getByRole("cell", { name: "42,4" })).toBeVisible();
});

test("a figure of another row is marked, and a calculated one shows its calculation", async ({ page, model }) => {
  const sql = `SELECT ville, max(temperature_max) FROM meteo WHERE year(date) = 2023 AND ville IN ('Lyon', 'Toulouse') GROUP BY 1`;
  const answer = "Lyon a atteint 42,4 °C. L'écart entre les deux villes est de 2,5 °C.";
  model.will({ sql }, answer, answer);
  await ask(page, "Compare Lyon et Toulouse en 2023.");
  await expect(page.locator(".chart svg")).toBeVisible();
  await expect(page.locator("mark")).toHaveText("42,4 contredit");

  const figure = page.locator(".figure");
  await figure.focus();

  const note = await figure.evaluate((element) => getComputedStyle(element, "::after").content);
  expect(note).toContain("42,4 − 39,9");
});

test("a caution opens the rows concerned in one click", async ({ page, model }) => {
  model.will(
    { sql: "SELECT max(temperature_max) FROM meteo WHERE ville = 'Nice' AND year(date) = 2015" },
    "Voici le maximum.",
  );
  await ask(page, "Quel maximum à Nice en 2015 ?");
  await expect(page.getByRole("note")).toContainText("temperature_max n'est pas renseigné");

  await page.getByRole("button", { name: "Voir les lignes concernées" }).click();

  await expect(page.locator(".question").last()).toHaveText("Lignes concernées : valeurs manquantes");
  await expect(page.locator(".turn").last().locator(".scope")).toContainText("temperature_max non renseigné");
});

test("a near name is offered as a question", async ({ page, model }) => {
  model.will(hottest("Tolouse"), "Cette ville est absente.", hottest("Toulouse"), "Il a fait 42,4 °C.");
  await ask(page, "Quel maximum à Tolouse ?");

  await page.getByRole("button", { name: "Oui, Toulouse" }).click();

  await expect(page.locator(".question").last()).toHaveText("Quel maximum à Toulouse ?");
  await expect(page.locator(".answer").last()).toHaveText("Il a fait 42,4 °C.");
});

test.describe("under --privacy schema", () => {
  test.use({ flags: "--privacy schema" });

  test("the person sees the value, the substitution, and what the model saw instead", async ({ page, model }) => {
    model.will(hottest("toulouse"), "Il a fait {{A1}} °C.");
    await ask(page, "Quel maximum à toulouse ?");
    await expect(page.locator(".answer")).toHaveText("Il a fait 42,4 °C.");
    await expect(page.locator(".scope").first()).toHaveText("« toulouse » a été lu comme « Toulouse » (ville).");

    await page.getByText("1 requête").click();
    await page.getByRole("link", { name: "Ce qui a été envoyé au modèle" }).click();

    await expect(page.locator("#document")).toContainText("maximum = {{A1}}");
    await expect(page.locator("#document")).not.toContainText(/42[.,]4|Toulouse/);
  });
});
