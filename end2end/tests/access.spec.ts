import { expect, type Page } from "@playwright/test";
import { ask, type Causette, converse, drop, expectAccessible, test } from "../causette";

async function restartWithPassword(causette: Causette, password: string): Promise<void> {
  // A server that is asked to stop first tells the page that the answer has ended.
  await causette.stop("SIGKILL");
  causette.variables = { CAUSETTE_PASSWORD: password };
  await causette.start();
}

async function signIn(page: Page, password: string): Promise<void> {
  await page.getByLabel("Mot de passe").fill(password);
  await page.getByRole("button", { name: "Se connecter" }).click();
}

test("the password is asked for, and the link and the typed question come through it", async ({
  page,
  model,
  causette,
}) => {
  model.will("Bonjour.");
  await converse(page, "Bonjour");
  const link = page.url();
  await restartWithPassword(causette, "sésame");
  await ask(page, "Coucou");
  await expect(page.locator("#notice")).toContainText("Votre session est fermée");

  await page.reload();
  await signIn(page, "faux");
  await expect(page.getByRole("alert")).toHaveText("Ce n'est pas le bon mot de passe.");
  await expectAccessible(page);
  await signIn(page, "sésame");

  await expect(page).toHaveURL(link);
  await expect(page.locator("#question")).toHaveValue("Coucou");
});

test("signing in never leads to another site", async ({ page, causette }) => {
  await restartWithPassword(causette, "sésame");
  for (const next of ["//a.example", "/\\a.example", "https://a.example"]) {
    const form = { password: "sésame", next };
    const response = await page.request.post(`${causette.url}/sign-in`, { form, maxRedirects: 0 });
    expect(response.headers().location).toBe("/");
  }
});

test("an ended session is called that, whatever meets it", async ({ page, model, causette }) => {
  model.will({ sql: "SELECT DISTINCT ville FROM meteo" }, "Voilà.", "Alors ⏸jamais");
  await converse(page, "Les villes ?");
  await ask(page, "Raconte.");
  await expect(page.locator(".answer").last()).toHaveText("Alors");
  await restartWithPassword(causette, "sésame");
  const notice = page.locator("#notice");
  await expect(notice).toContainText("Votre session est fermée");

  await drop(page, "a.csv", "a\n1\n");
  await page.getByRole("button", { name: "Charger" }).click();
  await expect(page.locator("#upload .notice")).toContainText("Votre session est fermée");
});

test("signing out says that the data stays with the browser, and offers to forget it", async ({
  page,
  model,
  causette,
}) => {
  await restartWithPassword(causette, "sésame");
  await page.reload();
  await signIn(page, "sésame");
  model.will("Bonjour.");
  await converse(page, "Coucou");
  await drop(page, "paie.csv", "nom,salaire\nZoé,1\n");
  await page.getByRole("button", { name: "Charger" }).click();
  await expect(page.locator(".welcome")).toContainText("paie");
  await page.locator("#question").fill("Un secret");
  const address = page.url();

  await page.getByRole("button", { name: "Se déconnecter" }).click();
  await expect(page.locator("#forgetting")).toContainText("la prochaine personne qui s'y connectera les verra");
  await expectAccessible(page);
  await signIn(page, "sésame");
  await expect(page.locator("#conversations a")).toHaveText(["Coucou"]);
  await page.goto(address);
  await expect(page.locator("#question")).toHaveValue("");

  await page.getByRole("button", { name: "Se déconnecter" }).click();
  await page.getByText("Oublier ce navigateur…").click();
  await page.getByRole("button", { name: "Supprimer définitivement" }).click();
  await expect(page.getByRole("alert")).toContainText("a été oublié");
  await signIn(page, "sésame");
  await expect(page.locator("#conversations a")).toHaveCount(0);
  await expect(page.locator("#datasets a")).toHaveCount(1);
  expect(causette.storedFiles().filter((name) => name.endsWith("upload.json"))).toEqual([]);
});
