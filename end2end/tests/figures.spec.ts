import { expect } from "@playwright/test";
import { ask, hottest, test } from "../causette";

test("pointing at a figure, or focusing it, highlights its cell", async ({ page, model }) => {
  const sql = "SELECT ville, max(temperature_max) FROM meteo WHERE year(date) = 2023 GROUP BY 1 ORDER BY 1";
  model.will({ sql }, "Lyon : 39,9 °C.", hottest("Toulouse"), "Toulouse : 42,4 °C.");
  await ask(page, "Les maximums de 2023 ?");
  // Drawing the chart moves the figure.
  await expect(page.locator(".chart svg")).toBeVisible();
  await page.locator(".figure").hover();
  await expect(page.locator("tr:has(.source)")).toHaveText("Lyon39,9");
  await expect(page.locator(".source")).toBeVisible();

  await ask(page, "Et à Toulouse ?");
  await expect(page.locator(".proof")).toHaveCount(2);
  await page.locator(".figure").last().focus();
  await expect(page.locator(".source")).toHaveText("42,4");
  await expect(page.locator(".source")).toBeVisible();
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

test.describe("under --privacy schema", () => {
  test.use({ flags: "--privacy schema" });

  test("the person sees the value, the substitution, and what the model saw instead", async ({ page, model }) => {
    model.will(hottest("tolouse"), "Il a fait {{A1}} °C.");
    await ask(page, "Quel maximum à tolouse ?");
    await expect(page.locator(".answer")).toHaveText("Il a fait 42,4 °C.");
    await expect(page.locator(".scope").first()).toHaveText("« tolouse » a été lu comme « Toulouse » (ville).");

    await page.getByText("1 requête").click();
    await page.getByRole("link", { name: "Ce qui a été envoyé au modèle" }).click();

    await expect(page.locator("#document")).toContainText("maximum = {{A1}}");
    await expect(page.locator("#document")).not.toContainText(/42[.,]4|Toulouse/);
  });
});
