// Nothing that is typed in a conversation is lost, and nothing is done twice.

import { expect, type Locator, type Page } from "@playwright/test";
import { ask, clickTwice, converse, expectAccessible, hottest, test } from "../causette";

const saveMenu = (turn: Locator) => turn.locator('.pop:has(> [data-key="save"])');

async function save(turn: Locator, wording?: string): Promise<void> {
  await saveMenu(turn).locator("summary").click();
  if (wording) await turn.getByLabel("telle qu'elle apparaîtra").fill(wording);
  await turn.getByRole("button", { name: "Enregistrer", exact: true }).click();
}

/** The server gets the next question, and its reply never reaches the page. */
async function loseNextReply(page: Page): Promise<void> {
  await page.route(
    "**/ask",
    async (route) => {
      await route.fetch();
      await route.abort();
    },
    { times: 1 },
  );
}

test("unsent text comes through a reload, a new name, a language and a search", async ({ page, model }) => {
  model.will(hottest("Lyon"), "Voilà.");
  const turn = await converse(page, "Quel maximum à Lyon ?");
  const [box, editor] = [page.locator("#question"), turn.locator(".editor textarea")];
  await turn.locator(".proof > summary").click();
  await turn.locator(".editor summary").click();
  await editor.fill("SELECT 'à finir'");
  await box.fill("Une longue question");

  await page.reload();
  await page.getByRole("button", { name: "Options de la conversation" }).click();
  await page.getByLabel("Titre", { exact: true }).fill("Lyon");
  await page.getByRole("button", { name: "Renommer" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Lyon");
  await page.getByRole("button", { name: "English" }).click();
  await expect(page.locator("html")).toHaveAttribute("lang", "en");
  await page.getByRole("searchbox").fill("lyon");
  await page.keyboard.press("Enter");
  await page.locator('#conversations a[href*="search"]').click();
  await expect(page).toHaveURL(/search=lyon/);

  await expect(box).toHaveValue("Une longue question");
  await expect(editor).toHaveValue("SELECT 'à finir'");
  await page.getByRole("link", { name: "New conversation" }).click();
  await expect(box).toHaveValue("");
});

test("a question that was sent does not come back", async ({ page, model, causette }) => {
  model.will("Bonjour.");
  await converse(page, "Bonjour");
  for (const address of [page.url(), causette.url]) {
    await page.goto(address);
    await expect(page.locator("#question")).toHaveValue("");
  }
});

test("a comment stays when the other thumb is pressed", async ({ page, model }) => {
  model.will("Bonjour.");
  await converse(page, "Bonjour");
  await page.getByRole("button", { name: "Bonne réponse" }).click();
  await page.getByLabel("Un commentaire").fill("Finalement non.");

  await page.getByRole("button", { name: "Mauvaise réponse" }).click();

  await expect(page.getByRole("button", { name: "Mauvaise réponse" })).toHaveAttribute("aria-pressed", "true");
  await expect(page.getByLabel("Un commentaire")).toHaveValue("Finalement non.");
});

test("a second click on Send stops nothing, and one on Stop sends nothing", async ({ page, model }) => {
  model.will("Alors ⏸jamais");
  const [box, turn] = [page.locator("#question"), page.locator(".turn")];
  await box.fill("Raconte.");
  await clickTwice(page.locator(".send"), () => expect(page.locator(".answer")).toHaveText("Alors"));
  await box.fill("Un brouillon");
  await expect(turn).toHaveAttribute("data-status", "running");

  await clickTwice(page.locator(".stop"), async () => {
    await expect(turn).toHaveAttribute("data-status", "cancelled");
    await expect(box).toBeFocused();
  });

  await page.reload();
  await expect(turn).toHaveCount(1);
  await expect(box).toHaveValue("Un brouillon");
});

test("a question that is sent again after a lost reply is asked once", async ({ page, model }) => {
  model.will("Bonjour.", "De rien.");
  for (const [index, question] of ["Bonjour", "Merci"].entries()) {
    await loseNextReply(page);
    await ask(page, question);
    await expect(page.locator("#notice")).toContainText("ne répond pas");
    if (index === 0) await page.reload();
    await page.locator(".send").click();
    await expect(page.locator(".proof")).toHaveCount(index + 1);
  }

  await expect(page.locator(".answer")).toHaveText(["Bonjour.", "De rien."]);
  await expect(page.locator("#conversations a")).toHaveCount(1);
  model.will("Encore ?");
  await expect((await converse(page, "Merci")).locator(".answer")).toHaveText("Encore ?");
});

test("a follow-up is saved whole, never over another, and can be reworded and unsaved", async ({
  page,
  model,
  causette,
}) => {
  model.will(hottest("Nice"), "Voilà.", hottest("Lyon"), "Voilà.");
  const first = await converse(page, "Quel maximum à Nice en 2023 ?");
  const second = await converse(page, "Et pour Lyon ?");
  await expect(second.getByLabel("telle qu'elle apparaîtra")).toHaveValue("Quel maximum à Lyon en 2023 ?");
  await save(first, "Le pic");
  await expect(first.getByLabel("Question enregistrée")).toBeVisible();

  await save(second, "Le pic");
  await expect(second.getByRole("alert")).toContainText("s'appelle déjà « Le pic »");
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(saveMenu(second).locator("form")).toBeHidden();
  await expect(saveMenu(second).locator("summary")).toBeFocused();
  await save(second, "Le pic de Lyon");
  await expect(second.getByLabel("Question enregistrée")).toBeVisible();
  await save(second, "Lyon au plus chaud");
  await expect(saveMenu(second).locator("form")).toBeHidden();
  await saveMenu(first).locator("summary").click();
  await first.getByRole("button", { name: "Retirer des questions" }).click();
  await expect(first.getByLabel("Enregistrer la question")).toBeVisible();

  await page.goto(causette.url);
  await expect(page.locator(".saved li")).toHaveText(["Lyon au plus chaud"]);
});

test("a saved question keeps all its queries, and removing it takes one and can be undone", async ({
  page,
  model,
  causette,
}) => {
  model.will(hottest("Nice"), "Voilà.", hottest("Toulouse"), hottest("Lyon"), "Toulouse : 42,4 °C. Lyon : 39,9 °C.");
  for (const question of ["Quel maximum à Nice ?", "Compare le maximum de Toulouse et de Lyon."]) {
    const turn = await converse(page, question);
    await save(turn);
    await expect(turn.getByLabel("Question enregistrée")).toBeVisible();
  }
  await page.goto(causette.url);
  const remove = page.getByRole("button", { name: /^Retirer/ });

  await clickTwice(remove.first(), () => expect(page.locator(".removed")).toContainText("Retirée : Compare"));
  await expect(remove).toHaveCount(1);
  await expectAccessible(page);
  await page.getByRole("button", { name: "Annuler" }).click();
  await expect(remove).toHaveCount(2);

  await page.getByRole("button", { name: /^Compare/ }).click();
  await expect(page.locator(".large td")).toHaveText(["42,4", "39,9"]);
});

test("an earlier follow-up is asked again after its own question, and not the latest", async ({ page, model }) => {
  model.will(hottest("Nice"), "Voilà.", hottest("Lyon"), "Voilà.", { sql: "SELECT count(*) FROM meteo" }, "Voilà.");
  await converse(page, "Quel maximum à Nice ?");
  const followUp = await converse(page, "Et pour Lyon ?");
  await converse(page, "Combien de relevés en tout ?");

  for (const [index, turn] of [followUp, page.locator(".turn").nth(3)].entries()) {
    model.will(hottest("Lyon"), "Voilà.");
    await turn.getByRole("button", { name: "Reposer la question" }).click();
    await expect(page.locator(".proof")).toHaveCount(4 + index);
    expect(model.requests.at(-1)).toContain("Quel maximum à Nice ?");
    expect(model.requests.at(-1)).not.toContain("Combien de relevés");
  }
});
