import { expect } from "@playwright/test";
import { ask, test } from "../causette";

test.use({ flags: "--python" });

test("a trend shows as a chart and a table, with its code", async ({ page, model }) => {
  const code =
    "pente, origine = np.polyfit(df.annee, df.moyenne, 1)\nresult = df.assign(tendance=origine + pente * df.annee)";
  const sql =
    "SELECT year(date) AS annee, avg(temperature_moyenne) AS moyenne FROM meteo WHERE ville = 'Lyon' GROUP BY 1 ORDER BY 1";
  model.will({ sql, code }, "La tendance est à la hausse.");
  await ask(page, "Quelle est la tendance à Lyon ?");

  await expect(page.locator(".chart svg")).toBeVisible();
  await page.getByRole("button", { name: "Tableau" }).click();
  await expect(page.locator(".result th").last()).toContainText("Tendance");
  await page.locator(".proof > summary").click();
  await expect(page.locator(".python")).toHaveText(code);
});
