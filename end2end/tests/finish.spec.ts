import { expect } from "@playwright/test";
import { ask, converse, expectAccessible, hottest, RANKING, test } from "../causette";

for (const colorScheme of ["light", "dark"] as const) {
  test.describe(`in ${colorScheme}`, () => {
    test.use({ colorScheme });

    test("axe finds nothing serious", async ({ page, model }) => {
      await expect(page.locator("body")).toHaveCSS(
        "background-color",
        colorScheme === "dark" ? "rgb(23, 24, 28)" : "rgb(255, 255, 255)",
      );
      await expectAccessible(page);
      model.will(RANKING, "777 mm.", "777 mm.", 400);
      await ask(page, "Les villes les plus arrosées ?");
      await page.getByRole("button", { name: "Bonne réponse" }).click();
      await page.getByText("1 requête").click();
      await expect(page.locator(".chart svg")).toBeVisible();
      await ask(page, "Merci");
      await expect(page.locator(".problem")).toBeVisible();
      await expectAccessible(page);
      await page.getByRole("button", { name: "Tableau" }).click();
      await page.getByRole("button", { name: "Données" }).click();
      await expectAccessible(page);
    });
  });
}

test.describe("in an English browser", () => {
  test.use({ locale: "en-GB" });

  test("the page follows the browser until the person switches", async ({ page, model }) => {
    model.will(hottest("Lyon"), "It reached 39.9 °C.");
    await ask(page, "How hot did Lyon get?");
    await expect(page.locator(".scope")).toHaveText("maximum of temperature_max · ville = Lyon · year = 2023");

    await page.getByRole("button", { name: "Français" }).click();

    await expect(page.locator("html")).toHaveAttribute("lang", "fr");
    await expect(page.locator(".scope")).toHaveText("maximum de temperature_max · ville = Lyon · année = 2023");
  });
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });

  test("nothing overflows, and the history opens from the menu", async ({ page, model }) => {
    model.will(RANKING, "Voilà.");
    await ask(page, "Les villes les plus arrosées ?");
    await expect(page.locator(".chart svg")).toBeVisible();
    await page.getByText("1 requête").click();

    for (const part of await page.locator(".top, .chart svg, .toolbar, .sql, .actions, #composer").all()) {
      const box = await part.boundingBox();
      expect((box?.x ?? 0) + (box?.width ?? Infinity)).toBeLessThanOrEqual(360);
    }
    await page.getByRole("button", { name: "Conversations", exact: true }).click();
    await expect(page.getByRole("link", { name: "Les villes les plus arrosées ?" })).toBeVisible();
  });

  test("the welcome opens at its top, buttons fit a finger, and a table breaks no word", async ({ page, model }) => {
    await expect(page.locator(".welcome h2")).toBeInViewport({ ratio: 1 });
    const row = "| Montpellier | Languedoc | Méditerranéen | Ensoleillement |";
    model.will(`${row}\n|-|-|-|-|\n${row}`);
    await converse(page, "Bonjour");

    for (const button of await page.locator(".top button:visible").all()) {
      const box = await button.boundingBox();
      expect(Math.min(box?.width ?? 0, box?.height ?? 0)).toBeGreaterThanOrEqual(44);
    }
    expect((await page.locator(".answer tbody tr").boundingBox())?.height).toBeLessThan(40);
  });

  test("a search shows its results, and the history has room when the phone is on its side", async ({
    page,
    model,
  }) => {
    model.will("Bonjour.");
    await converse(page, "Parlons de Lyon.");
    await page.setViewportSize({ width: 640, height: 320 });
    await page.getByRole("button", { name: "Conversations", exact: true }).click();
    expect((await page.locator("#conversations").boundingBox())?.height).toBeGreaterThan(150);

    await page.getByRole("searchbox").fill("lyon");
    await page.keyboard.press("Enter");

    await expect(page.locator('#conversations a[href*="search"]')).toBeInViewport({ ratio: 1 });
  });
});

test("Enter sends, but not with Shift or while a word is being composed", async ({ page, model }) => {
  const box = page.locator("#question");
  await box.fill("売上");
  await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await box.press("Shift+Enter");
  await box.pressSequentially("2");
  await expect(box).toHaveValue("売上\n2");

  model.will("はい。");
  await box.press("Enter");

  await expect(page.locator(".answer")).toHaveText(["はい。"]);
  expect(await page.locator(".question").textContent()).toBe("売上\n2");
});

test("the keyboard alone reaches an answer's controls, and progress is announced", async ({ page, model }) => {
  model.will(RANKING, "⏸Voilà.");
  await page.keyboard.type("Les villes les plus arrosées ?\n");
  await expect(page.getByRole("status")).toHaveText("Réflexion…");
  await model.resume();
  await expect(page.getByRole("status")).toHaveText("Voilà.");

  const reached: string[] = [];
  for (let presses = 0; presses < 16; presses++) {
    await page.keyboard.press("Shift+Tab");
    reached.push(
      await page.evaluate(() => document.activeElement?.ariaLabel ?? document.activeElement?.textContent ?? ""),
    );
  }
  expect(reached).toEqual(
    expect.arrayContaining(["Enregistrer la question", "Bonne réponse", "Excel", "PNG", "Tableau"]),
  );
});

test("on paper there is the whole conversation and no control", async ({ page, model }) => {
  model.will(RANKING, "Voilà.");
  await ask(page, "Les villes les plus arrosées ?");
  await expect(page.locator(".chart svg")).toBeVisible();

  await page.emulateMedia({ media: "print" });

  for (const control of ["#sidebar", "#composer", ".actions", ".toolbar"])
    await expect(page.locator(control)).toBeHidden();
  await expect(page.locator(".scroller")).toHaveCSS("overflow-y", "visible");
  await expect(page.locator(".chart svg")).toBeVisible();
});
