import { expect } from "@playwright/test";
import { ask, expectAccessible, test } from "../causette";

test("the password is asked for, and the history stays with the browser", async ({ page, model, causette }) => {
  await causette.stop();
  causette.variables = { CAUSETTE_PASSWORD: "sésame" };
  await causette.start();
  await ask(page, "Coucou");
  await expect(page.locator("#notice")).toContainText("Votre session est fermée");

  const signIn = async (password: string) => {
    await page.getByLabel("Mot de passe").fill(password);
    await page.getByRole("button", { name: "Se connecter" }).click();
  };
  await page.reload();
  await signIn("faux");
  await expect(page.getByRole("alert")).toHaveText("Ce n'est pas le bon mot de passe.");
  await expectAccessible(page);
  await signIn("sésame");
  model.will("Bonjour.");
  await ask(page, "Coucou");
  await expect(page.locator(".answer")).toHaveText("Bonjour.");

  await page.getByRole("button", { name: "Se déconnecter" }).click();
  await signIn("sésame");
  await expect(page.locator("#conversations a")).toHaveText(["Coucou"]);
});
