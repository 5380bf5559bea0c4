import { expect } from "@playwright/test";
import { ask, hottest, test } from "../causette";

test("a starter is answered as it streams, with its proof behind a disclosure", async ({ page, model }) => {
  model.will(hottest("Paris", 2019), "Voici la réponse : ⏸il a fait **41,9 °C**.");
  await page.getByRole("button", { name: /la plus haute/ }).click();

  await expect(page.locator(".answer")).toHaveText("Voici la réponse :");
  await expect(page.getByRole("button", { name: "Arrêter" })).toBeVisible();
  await model.resume();
  await expect(page.locator(".answer strong")).toHaveText("41,9 °C");
  await expect(page.locator(".scope")).toHaveText("maximum de temperature_max · ville = Paris · année = 2019");
  await expect(page.locator(".sql")).toBeHidden();
  await page.getByText("1 requête · 1 ligne").click();
  await expect(page.locator(".sql")).toContainText("'Paris'");
  await expect(page.getByRole("cell", { name: "41,9" })).toBeVisible();
  await expect(page.getByRole("status")).toContainText("41,9 °C");
});

test("a follow-up joins the thread, and a new conversation starts afresh", async ({ page, model }) => {
  model.will(hottest("Toulouse"), "42,4 °C.", hottest("Lyon"), "39,9 °C.");
  await ask(page, "Quel maximum à Toulouse ?");
  await page.getByText("1 requête").click();
  await page.locator("#question").fill("Et pour Lyon ?");
  await page.keyboard.press("Enter");

  await expect(page.locator(".answer")).toHaveText(["42,4 °C.", "39,9 °C."]);
  await expect(page.locator(".sql").first()).toBeVisible();
  await expect(page.locator("#question")).toHaveValue("");
  await page.getByRole("link", { name: "Nouvelle conversation" }).click();
  await expect(page.locator(".turn")).toHaveCount(0);
  await page.getByRole("link", { name: "Quel maximum à Toulouse ?" }).click();
  await expect(page.locator(".turn")).toHaveCount(2);
});

test("reloading in the middle of an answer picks it up", async ({ page, model }) => {
  model.will("Bonjour ⏸à vous.");
  await ask(page, "Bonjour");
  await expect(page.locator(".answer")).toHaveText("Bonjour");

  await page.reload();
  await model.resume();

  await expect(page.locator(".answer")).toHaveText("Bonjour à vous.");
});

test("a turn can be stopped, and one that failed can be retried", async ({ page, model }) => {
  model.will("Alors ⏸jamais", 503, 503, 503, "Me revoilà.");
  await ask(page, "Raconte.");
  await expect(page.locator(".answer")).toHaveText("Alors");
  await page.getByRole("button", { name: "Arrêter" }).click();
  await expect(page.locator(".problem")).toContainText("Réponse arrêtée");

  await page.getByRole("button", { name: "Réessayer" }).click();
  await expect(page.locator(".problem")).toContainText("injoignable");
  await page.getByRole("button", { name: "Réessayer" }).click();

  await expect(page.locator(".answer")).toHaveText("Me revoilà.");
  await expect(page.locator(".question")).toHaveText(["Raconte."]);
});

test("the page comes through a crash of the server, with the question", async ({ page, model, causette }) => {
  model.will("Alors ⏸jamais");
  await ask(page, "Raconte.");
  await expect(page.locator(".answer")).toHaveText("Alors");
  await causette.stop("SIGKILL");
  await page.locator("#question").fill("Tu es là ?");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("ne répond pas");

  await causette.start();

  await expect(page.locator(".problem")).toContainText("s'est arrêtée");
  await expect(page.locator("#question")).toHaveValue("Tu es là ?");
});

test("a second tab is told to wait, and keeps its question", async ({ page, model, context }) => {
  model.will("Bonjour.", "Un ⏸instant.");
  await ask(page, "Bonjour");
  await expect(page.locator(".proof")).toBeVisible();
  const second = await context.newPage();
  await second.goto(page.url());
  await ask(page, "Patiente.");
  await expect(page.locator(".answer").last()).toHaveText("Un");

  await ask(second, "Et moi ?");

  await expect(second.getByRole("alert")).toContainText("déjà en cours");
  await expect(second.locator("#question")).toHaveValue("Et moi ?");
  await model.resume();
  for (const tab of [page, second]) await expect(tab.locator(".answer")).toHaveText(["Bonjour.", "Un instant."]);
});

test("markup in an answer or a cell loads nothing and runs nothing", async ({ page, model }) => {
  const markup = "<img src=//a.example/x onerror=window.ran=true><script>window.ran=true</script>";
  model.will({ sql: `SELECT '${markup}' AS "<b>a</b>" FROM range(2)` }, `![](https://a.example/x) et ${markup}`);
  await ask(page, markup);

  await expect(page.getByRole("cell").first()).toHaveText(markup);
  await expect(page.locator(".turn img, .turn script, .turn b")).toHaveCount(0);
  expect(await page.evaluate(() => "ran" in window)).toBe(false);
});

test.describe("with no JavaScript", () => {
  test.use({ javaScriptEnabled: false });

  test("asking, stopping and the data panel still work", async ({ page, model }) => {
    model.will(hottest("Toulouse"), "Il a fait ⏸42,4 °C.", "Alors ⏸jamais");
    await ask(page, "Quel maximum à Toulouse ?");
    await expect(page.getByRole("button", { name: "Arrêter" })).toBeVisible();
    await model.resume();
    await expect(page.locator(".answer")).toHaveText("Il a fait 42,4 °C.");

    await ask(page, "Raconte.");
    await page.getByRole("button", { name: "Arrêter" }).click();
    await expect(page.locator(".problem")).toContainText("Réponse arrêtée");
    await page.getByRole("button", { name: "Données" }).click();
    await expect(page.getByText("température moyenne du jour")).toBeVisible();
  });
});
