import { expect, type Page } from "@playwright/test";
import { ask, expectAccessible, type ScriptedModel, test, YEARLY } from "../causette";

/** Fills a conversation, and opens it anew. */
async function fill(page: Page, model: ScriptedModel, count: number): Promise<void> {
  for (let number = 1; number <= count; number++) {
    model.will(YEARLY, "Voilà.");
    await ask(page, `Question ${number}`);
    await expect(page.locator('.turn[data-status="answered"]')).toHaveCount(number);
  }
  await page.reload();
}

const numbered = (first: number, last: number): string[] =>
  Array.from({ length: last - first + 1 }, (_, index) => `Question ${first + index}`);

test("earlier turns are loaded on demand, stay after a question, and can be rated", async ({ page, model }) => {
  await fill(page, model, 12);
  await expect(page.locator(".question")).toHaveText(numbered(3, 12));
  await expectAccessible(page);

  await page.getByRole("link", { name: "Afficher les questions précédentes" }).click();
  await expect(page.locator(".question")).toHaveText(numbered(1, 12));
  await expect(page.locator("#earlier, #latest")).toHaveCount(0);
  await expect(page.locator(".turn").first().locator(".chart svg")).toBeAttached();

  model.will("Bonjour.");
  const reply = page.waitForResponse((response) => response.ok() && /\/c\/\w+$/.test(response.url()));
  await ask(page, "Question 13");
  expect(await (await reply).text()).not.toContain("Question 12");
  await expect(page.locator(".question")).toHaveText(numbered(1, 13));

  const thumb = page.locator(".turn").first().getByRole("button", { name: "Bonne réponse" });
  await thumb.click();
  await expect(thumb).toHaveAttribute("aria-pressed", "true");
  await expect(thumb).toBeFocused();
  await expect(page.locator(".question")).toHaveText(numbered(1, 13));
});

test("printing loads the whole conversation first", async ({ page, model }) => {
  await fill(page, model, 11);
  await page.evaluate(() => {
    window.print = () => {
      document.title = `${document.querySelectorAll(".chart svg").length} charts`;
    };
  });

  await page.locator("[popovertarget=conversation-menu]").click();
  await page.locator("[data-print]").click();

  await expect(page).toHaveTitle("11 charts");
});

test("a large table that the answer does not rest on is fetched when the details open", async ({ page, model }) => {
  model.will({ sql: "FROM meteo LIMIT 500" }, YEARLY, "Voilà.");
  await ask(page, "Question");
  await expect(page.locator('.turn[data-status="answered"]')).toHaveCount(1);
  await page.reload();
  await expect(page.locator(".result")).toHaveCount(1);

  await page.locator(".proof > summary").click();

  const result = page.locator(".proof .result");
  await expect(result.locator("tbody tr")).toHaveCount(12);
  await result.locator(".next-page").click();
  await expect(result.locator(".pager")).toContainText("13");
});
