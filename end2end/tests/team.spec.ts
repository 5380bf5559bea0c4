// Colleagues who sign in with a real OpenID Connect provider, and work on the same data.

import { type Browser, test as base, expect, type Page } from "@playwright/test";
import { Causette, converse, expectAccessible, hottest, ScriptedModel } from "../causette";
import { pin, run, uploadExports } from "../controller";
import { CLIENT, IdentityProvider } from "../provider";

const QUESTION = "Quel est le total des ventes ?";
const TOTAL = { sql: 'SELECT sum("Montant HT") AS total FROM Ventes' };
const NORTH = /2\s163\s320,45/;

type Team = { url: string; model: ScriptedModel; provider: IdentityProvider };

const test = base.extend<{ team: Team }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  team: async ({}, use) => {
    const [model, provider] = [new ScriptedModel(), new IdentityProvider()];
    await provider.listen();
    const causette = new Causette([
      "--base-url",
      await model.start(),
      "--oidc-issuer",
      provider.issuer,
      "--oidc-client-id",
      CLIENT.id,
    ]);
    causette.variables = { CAUSETTE_OIDC_CLIENT_SECRET: CLIENT.secret };
    await causette.start();
    provider.register(causette.url);
    provider.groups = { nora: ["Nord", "managers"], theo: ["nord"] };
    await use({ url: causette.url, model, provider });
    await causette.remove();
    provider.close();
    model.close();
  },
});

async function signIn(page: Page, email: string): Promise<void> {
  await page.getByRole("link", { name: "Se connecter avec" }).click();
  await page.getByLabel("Login").fill(email);
  await page.getByRole("button", { name: "Continue" }).click();
}

/** A browser of their own. */
async function arrive(browser: Browser, url: string, email: string): Promise<Page> {
  const page = await (await browser.newContext()).newPage();
  await page.goto(url);
  await signIn(page, email);
  await expect(page).toHaveURL(url);
  await page.waitForLoadState();
  return page;
}

async function follow(page: Page, name: string | RegExp): Promise<void> {
  await Promise.all([page.waitForEvent("load"), page.getByRole("link", { name }).click()]);
}

async function shareWith(page: Page, kind: string, name: string): Promise<void> {
  await page.getByLabel("Qui").selectOption(kind);
  if (name) await page.getByLabel("nom du groupe").fill(name);
  await page.getByRole("button", { name: "Partager" }).click();
  await expect(page.locator("#grants li").last()).toContainText(name);
}

test("a manager sees their region, marks an answer wrong, and a colleague gets the owner's correction", async ({
  browser,
  team: { url, model },
}) => {
  test.slow();
  const owner = await arrive(browser, url, "olga@example.org");
  await uploadExports(owner);
  const [data, dataPage] = [owner.url(), `${url}/data/${new URL(owner.url()).searchParams.get("data")}`];
  model.will(TOTAL, "Le total est de 26 310 539,16 €.");
  await pin(await converse(owner, "Combien avons-nous vendu en tout ?"), "Comité");
  await owner.getByRole("list", { name: "Rapports" }).getByRole("link").click();
  model.will("Le total est de 26 310 539,16 €.");
  await run(owner, "Comité");
  await follow(owner, "Partager");
  await shareWith(owner, "group", "nord");

  await owner.goto(dataPage);
  await follow(owner, "Partager");
  await shareWith(owner, "everyone", "");
  await expectAccessible(owner);
  await follow(owner, "Choisir les lignes de chacun");
  const sales = owner.getByRole("region", { name: "Ventes" });
  await sales.getByLabel("Nouvelle règle sur").selectOption("Région");
  await sales.getByRole("button", { name: "Choisir les valeurs" }).click();
  await sales.getByLabel("Nord", { exact: true }).check();
  await sales.getByRole("button", { name: "Ajouter la règle" }).click();
  await expect(owner.locator("#notice")).toContainText("un seul groupe");
  await expectAccessible(owner);
  await sales.getByLabel("nom du groupe").fill("nord");
  await sales.getByRole("button", { name: "Ajouter la règle" }).click();
  await follow(owner, "le groupe nord");
  await expect(owner.locator("#preview")).toContainText("Nord");
  await expect(owner.locator("#preview")).not.toContainText("Île-de-France");

  const manager = await arrive(browser, url, "Nora@Example.org");
  await expect(manager.locator("#account")).toContainText("nora@example.org");
  await follow(manager, /^Comité/);
  await expect(manager.locator(".block").getByRole("cell")).toHaveText(NORTH);
  await expect(manager.locator("main")).not.toContainText(/26\s310/);
  await follow(manager, "Poser une question");
  await expect(manager.locator("#onlookers")).toContainText("relue, avec sa question, par olga@example.org");
  model.will(TOTAL, "Vous avez vendu 2 163 320,45 €.");
  await expect((await converse(manager, "Combien ai-je vendu ?")).locator(".figure")).toHaveText(NORTH);
  model.will({ sql: 'SELECT sum("Coût de revient") AS total FROM Ventes' }, "Voilà le total.");
  const wrong = await converse(manager, QUESTION);
  await expect(wrong).toContainText("une partie des lignes");
  await wrong.getByRole("button", { name: "Mauvaise réponse" }).click();
  await wrong.getByLabel("Un commentaire").fill("Ce sont les coûts.");
  await wrong.getByLabel("Un commentaire").press("Enter");
  await expect(wrong.locator(".comment input[name=comment]")).toHaveAttribute("value", "Ce sont les coûts.");
  await expectAccessible(manager);

  await owner.goto(url);
  await follow(owner, "Relecture");
  const flagged = owner.locator(".flagged").filter({ hasText: QUESTION });
  for (const part of ["nora@example.org", "Ce sont les coûts.", "Coût de revient"])
    await expect(flagged).toContainText(part);
  await expectAccessible(owner);
  await flagged.getByRole("link", { name: "Corriger" }).click();
  await owner.getByLabel("Requête 1").fill("SELECT nulle_part FROM Ventes");
  await owner.getByRole("button", { name: "Approuver" }).click();
  await expect(owner.locator("#notice")).toContainText("nulle_part");
  await owner.getByLabel("Requête 1").fill(TOTAL.sql);
  await owner.getByRole("button", { name: "Essayer" }).click();
  await expect(owner.getByRole("cell")).toHaveText(/26\s310\s539,16/);
  await expectAccessible(owner);
  await owner.getByRole("button", { name: "Approuver" }).click();
  await expect(owner.locator(".approvals")).toContainText(QUESTION);

  const third = await arrive(browser, data, "theo@example.org");
  const calls = model.requests.length;
  const answer = await converse(third, QUESTION);
  await expect(answer.locator(".approved")).toHaveText("Requête approuvée par olga@example.org");
  await expect(answer.getByRole("cell")).toHaveText(NORTH);
  expect(model.requests).toHaveLength(calls);

  await owner.goto(dataPage);
  await follow(owner, "Partager");
  await owner.getByRole("button", { name: "Retirer l'accès" }).click();
  await expect(owner.locator("#grants")).toContainText("Personne d'autre");
  await third.reload();
  await expect(third.locator("main")).not.toContainText(NORTH);
});

test("a colleague reads a shared conversation, and goes on in a copy", async ({ browser, team: { url, model } }) => {
  const [owner, colleague] = [
    await arrive(browser, url, "olga@example.org"),
    await arrive(browser, url, "theo@example.org"),
  ];
  model.will(hottest("Nice"), "Voilà pour Nice.");
  await converse(owner, "Quel maximum à Nice ?");
  const address = owner.url();
  await owner.getByRole("button", { name: "Options de la conversation" }).click();
  await follow(owner, "Partager");
  await shareWith(owner, "user", "theo@example.org");

  await colleague.reload();
  await follow(colleague, /Quel maximum à Nice/);
  await expect(colleague.locator(".answer")).toHaveText("Voilà pour Nice.");
  await expect(colleague.locator("#question")).toBeHidden();
  await expectAccessible(colleague);
  await Promise.all([
    colleague.waitForEvent("load"),
    colleague.getByRole("button", { name: "Poursuivre dans une copie" }).click(),
  ]);
  model.will(hottest("Lyon"), "Voilà pour Lyon.");
  await converse(colleague, "Et pour Lyon ?");

  expect(model.requests.at(-1)).toContain("Quel maximum à Nice ?");
  await owner.goto(address);
  await expect(owner.locator(".turn")).toHaveCount(1);
  await expect(owner.locator("#onlookers")).toContainText("lue par theo@example.org");
});

test("a token is shown once, acts as its person, and is revoked", async ({ browser, request, team: { url } }) => {
  const page = await arrive(browser, `${url}/account`, "nora@example.org");
  await expect(page.locator("main")).toContainText("managers et nord");
  await page.getByLabel("Usage du nouveau jeton").fill("Classeur");
  await page.getByRole("button", { name: "Créer un jeton" }).click();
  const headers = { authorization: `Bearer ${await page.locator("#token").textContent()}` };
  await expectAccessible(page);

  expect(await (await request.get(`${url}/api/v1/me`, { headers })).json()).toMatchObject({
    name: "nora@example.org",
    groups: ["managers", "nord"],
  });
  await page.reload();
  await expect(page.locator("#token")).toHaveCount(0);
  await page.getByRole("button", { name: "Révoquer" }).click();
  await expect(page.locator("#tokens li")).toHaveCount(0);
  expect((await request.get(`${url}/api/v1/me`, { headers })).status()).toBe(401);
});

test("signing out leaves nothing to the next person, who is asked who they are", async ({
  browser,
  team: { url, model },
}) => {
  const page = await arrive(browser, url, "Olga@example.org");
  model.will("Enchantée.");
  await converse(page, "Bonjour");
  await page.locator("#question").fill("Un brouillon");
  await follow(page, "Nouvelle conversation");
  await page.locator("#question").fill("Un autre brouillon");

  for (const [email, conversations] of [
    ["theo@example.org", 0],
    ["olga@EXAMPLE.org", 1],
  ] as const) {
    await page.getByRole("button", { name: "Se déconnecter" }).click();
    await expect(page.getByRole("link", { name: "Fermer aussi" })).toBeVisible();
    await signIn(page, email);
    await expect(page.locator("#account")).toContainText(email.toLowerCase());
    await page.waitForLoadState();
    await expect(page.locator("#conversations a")).toHaveCount(conversations);
    await expect(page.locator("#question")).toHaveValue("");
  }
});

test("a sign-in is refused if it is not this browser's, is tampered with, or is not verified", async ({
  browser,
  page,
  team: { url, provider },
}) => {
  const notice = page.locator("#notice");
  for (const [email, cause] of [
    ["", "ne vous a pas laissé entrer"],
    ["unverified@example.org", "n'est pas vérifiée"],
  ]) {
    await page.goto(url);
    await signIn(page, email);
    await expect(notice).toContainText(cause);
  }

  // The provider now knows this other browser, and sends it straight back with a code.
  const other = await arrive(browser, url, "olga@example.org");
  const step = async (from: Page, address: string) =>
    (await from.request.get(address, { maxRedirects: 0 })).headers().location;
  const withState = (callback: string, start: string) =>
    callback.replace(/state=[^&]*/, `state=${new URL(start).searchParams.get("state")}`);
  const stolen = await step(other, await step(other, `${url}/sign-in/start`));
  await page.goto(stolen);
  await expect(notice).toContainText("a expiré");
  // Its own state does not help, since the code needs the other browser's verifier.
  await page.goto(withState(stolen, await step(page, `${url}/sign-in/start`)));
  await expect(notice).toContainText("ne répond pas comme prévu");

  const start = await step(page, `${url}/sign-in/start?next=//elsewhere.example`);
  expect(start).toContain(provider.issuer);
  await page.goto(await step(other, start.replace(/nonce=[^&]*/, "nonce=other")));
  await expect(notice).toContainText("ne répond pas comme prévu");
  await page.goto(url);
  await expect(page.locator("#sign-in")).toBeVisible();

  expect(await step(other, await step(other, await step(other, `${url}/sign-in/start?next=//elsewhere.example`)))).toBe(
    "/",
  );
});
