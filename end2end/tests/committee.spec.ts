// Results as a committee would get them. The cases are in tests/fixtures/answers/results.jsonl.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, type Locator, type Page } from "@playwright/test";
import { converse, download, drop, hottest, type ScriptedModel, test } from "../causette";

type Case = { id: string; question: string; sql: string[]; answer: string; privacy?: string };

const CASES: Case[] = readFileSync(resolve(import.meta.dirname, "../../tests/fixtures/answers/results.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

type Expectation = {
  /** The kind of chart, then texts that it has. */
  chart?: [string, ...string[]];
  /** Texts that the chart lacks. */
  undrawn?: string[];
  /** How many lines the chart has. */
  lines?: number;
  /** The line under each result. */
  scopes?: RegExp[];
  answer?: string;
  /** For each traced figure with that text, something in its row. */
  rows?: [string, ...string[]][];
  marked?: string[];
};

const EXPECTED: Record<string, Expectation> = {
  rankwin: { chart: ["bar", "Pluie (mm) par ville en 2023", "LimogesBrestBordeaux", "1 231,0"], undrawn: ["Rang"] },
  rankcte: { chart: ["bar", "Température moyenne (°C) par ville en 2023", "17,4"], undrawn: ["ang"] },
  countfirst2: { chart: ["line", "Pluie (mm) par année pour Nice"], lines: 1 },
  top10: { chart: ["bar", "Montpellier · 28 juin 2019"], rows: [["41,8", "4 août 2003", "5 août 2003"]] },
  top20: { chart: ["bar", "Gourdon · 4 août 2003", "Gourdon · 5 août 2003"] },
  "2years": { chart: ["years", "janv.févr.mars", "déc.", "20032022"], lines: 2 },
  quarter: { chart: ["line", "par trimestre pour Brest de 2017 à 2020", "T12017", "T32020"], lines: 1 },
  twochart: { chart: ["line", "ParisLyon"], lines: 2, scopes: [/ville = Paris$/, /ville = Lyon$/] },
  regions: { chart: ["heatmap", "Auvergne-Rhône-Alpes", "Provence-Alpes-Côte d'Azur"] },
  allcities: { chart: ["bar", "(°C)", "Abbeville", "Troyes"], undrawn: ["mm"] },
  winter: { chart: ["line", "oct.nov.déc.janv.févr.mars"] },
  multicte: { chart: ["bar", "(°C)"], undrawn: ["km/h", "%"] },
  mname: { chart: ["line", "janv.", "déc.", "LyonParis"], lines: 2 },
  jourgel: { chart: ["bar", "Le Puy-en-VelayMulhouse"] },
  daily: { chart: ["line", "Graphique incomplet"] },
  trunc: { chart: ["line", "janv.2023", "déc.2023"], undrawn: ["00:00"] },
  minmax: { chart: ["line", "Température minimale en moyenne", "par mois pour Dijon"], undrawn: ["…"], lines: 3 },
  long: { chart: ["line", "(°C)"], undrawn: ["mm"] },
  huge: { chart: ["line", "Graphique incomplet"] },
  sub2: { chart: ["line", "pour une partie du calcul"], scopes: [/par année · pour une partie du calcul/] },
  sub1: { undrawn: ["pour Paris"], scopes: [/par ville · pour une partie du calcul/] },
  joinon: { scopes: [/region = Bretagne · année = 2023$/] },
  selfjoin2: { scopes: [/ville = Lyon · ville = Paris/] },
  twoq: {
    scopes: [/Toulouse/, /Lyon/],
    rows: [
      ["42,4", "Toulouse"],
      ["39,9", "Lyon"],
    ],
  },
  checkq: { chart: ["bar", "pour Bretagne en 2023"], scopes: [/region = Bretagne/] },
  strf: { scopes: [/mois = août 2023$/] },
  hottestyear: { chart: ["bar", "Brest · 2023"], scopes: [/premier rang par ville$/] },
  season: { chart: ["bar", "par saison et par ville"], scopes: [/par ville, saison · ville = Paris ou Nice$/] },
  gel: {
    rows: [
      ["49", "2023"],
      ["57", "2018"],
      ["52", "2019"],
    ],
  },
  wide: { rows: [["23,9", "juillet", "août"]], lines: 2 },
  multi: { rows: [["4,2", "16,6 − 12,4"]], marked: [] },
  inventmonth: { marked: ["3", "12", "8"] },
  inventrank: { marked: ["17", "5"] },
  inventlong: { marked: ["27", "33", "25"] },
  wrongrow: { marked: ["1 231 contredit", "1 153,4 contredit"] },
  s2: { answer: "Mont-de-Marsan et Tarbes, avec respectivement 1 231,0 ; 1 153,4 ; 1 117,1 ; 1 109,1 et 1 015,6 mm" },
  s3: { answer: "a été octobre, avec 77,9 mm" },
  s4: { answer: "a été juillet 2006," },
  s4b: { answer: "a été août 2003," },
  s5: { answer: "2023 : non." },
  s6: { answer: "Perpignan", marked: [] },
  s7: { answer: "sont Ajaccio et Bastia." },
};

async function replay(page: Page, model: ScriptedModel, id: string): Promise<Locator> {
  const { question, sql, answer } = CASES.find((other) => other.id === id) as Case;
  // A wrong figure sends the answer back once. No other answer may cost a further call.
  const answers = EXPECTED[id].marked?.length ? [answer, answer] : [answer];
  model.will(...sql.map((sql) => ({ sql })), ...answers);
  await page.getByRole("link", { name: "Nouvelle conversation" }).click();
  await expect(page.locator(".welcome")).toBeVisible();
  return converse(page, question);
}

async function check(turn: Locator, expected: Expectation): Promise<void> {
  await expect(turn).toHaveAttribute("data-status", "answered");
  const chart = turn.locator(".chart svg");
  const [kind, ...texts] = expected.chart ?? [];
  if (kind) await expect(turn.locator(".result").first()).toHaveAttribute("data-view", kind);
  for (const text of texts) await expect(chart).toContainText(text);
  for (const text of expected.undrawn ?? []) await expect(chart).not.toContainText(text);
  if (expected.lines) await expect(chart.locator(".mark-line path")).toHaveCount(expected.lines);
  if (expected.scopes) await expect(turn.locator(".scope")).toHaveText(expected.scopes);
  if (expected.answer) await expect(turn.locator(".answer")).toContainText(expected.answer);
  if (expected.marked) await expect(turn.locator("mark")).toContainText(expected.marked);
  for (const [figure, ...rows] of expected.rows ?? []) {
    const found = turn.locator(".figure").getByText(figure, { exact: true });
    const notes = await found.evaluateAll((figures) => figures.map((element) => element.dataset.note));
    expect(notes).toEqual(rows.map((row) => expect.stringContaining(row)));
  }
}

for (const privacy of ["results", "schema"]) {
  test.describe(`under --privacy ${privacy}`, () => {
    test.use({ flags: `--privacy ${privacy} --rate-limit 1000` });

    test("each case looks as it should", async ({ page, model }) => {
      test.slow();
      for (const { id } of CASES.filter((other) => (other.privacy ?? "results") === privacy)) {
        await test.step(id, async () => check(await replay(page, model, id), EXPECTED[id]));
      }
    });
  });
}

test("the measure can be chosen, and each result has its own table and exports", async ({ page, model }) => {
  const cities = await replay(page, model, "allcities");
  await cities.getByLabel("Mesure à tracer").selectOption({ label: "Pluie" });
  await expect(cities.locator(".chart svg")).toContainText("Pluie (mm) par ville en 2023");
  await expect(cities.locator(".chart svg")).not.toContainText("°C");

  const lyon = (await replay(page, model, "twochart")).locator(".cited").last();
  await lyon.getByRole("button", { name: "Tableau" }).click();
  await expect(lyon.getByRole("cell", { name: "1996" })).toBeVisible();
  expect((await download(lyon, "CSV")).content.toString()).toContain("\r\n2023;14,4\r\n");
});

test("a table and its export have the same words, and a cut result says what is sorted", async ({ page, model }) => {
  const long = await replay(page, model, "long");
  await long.getByRole("button", { name: "Tableau" }).click();
  await expect(long.locator("tbody td").nth(0)).toHaveText("1er janvier 2023");
  await expect(long.locator("tbody td").nth(0)).toHaveCSS("white-space", "nowrap");
  await expect(long.locator("tbody td").nth(6)).toHaveText("non");
  const csv = (await download(long, "CSV")).content.toString();
  expect(csv).toContain(
    "Date;Ville;Température minimale (°C);Température maximale (°C);Pluie (mm);Amplitude (°C);Gel\r\n",
  );
  expect(csv).toMatch(/;3,9;(oui|non)\r\n/);
  expect(csv).not.toMatch(/\d{7}/);

  const huge = await replay(page, model, "huge");
  await huge.getByRole("button", { name: "Tableau" }).click();
  await huge.getByRole("link", { name: "Température maximale" }).click();
  await expect(huge.locator(".partial-sort")).toContainText("ne porte que sur les 1000 lignes retenues");
});

test.describe("on a narrow, dark screen", () => {
  test.use({ colorScheme: "dark", viewport: { width: 900, height: 700 } });

  test("an image is light and whole, and has the cut and the cautions", async ({ page, model }) => {
    const daily = await replay(page, model, "daily");
    await expect(daily.locator(".chart svg")).toBeVisible();
    const cut = await download(daily, "SVG");
    expect(cut.name).toBe("incomplet-temperature-moyenne-c-par-jour-pour-paris-de-2015-a-2020.svg");
    expect(cut.content.toString()).toMatch(/<rect [^>]*fill="#fff".*Graphique incomplet/);

    const doubtful = await replay(page, model, "countfirst2");
    await expect(doubtful.locator(".chart svg")).toBeVisible();
    const image = await download(doubtful, "SVG");
    expect(image.name).toMatch(/^a-verifier-pluie/);
    expect(image.content.toString()).toContain("Attention. Pour 2008,");
  });
});

test("the model may give a title and labels, but no figure of its own", async ({ page, model }) => {
  const sql =
    "SELECT ville, count(*) AS n FROM meteo WHERE temperature_min <= 0 AND year(date) = 2023 GROUP BY 1 LIMIT 3";
  model.will({ sql, title: "Le gel en 2023", labels: ["Commune", "Jours de gel"] }, "Voilà.");
  model.will({ sql, title: "Le gel recule de 40 %" }, "Voilà.");

  const titled = await converse(page, "Le gel ?");
  await expect(titled.locator(".chart svg")).toContainText(/Le gel en 2023Jours de gel par commune · .* année = 2023/);
  await expect(titled.locator("th")).toHaveText(["Commune", "Jours de gel"]);

  const boastful = await converse(page, "Le gel, encore ?");
  await expect(boastful.locator(".chart svg")).toContainText("Nombre de lignes par ville en 2023");
});

test("money is shortened on a chart, changes make a waterfall, and an order number is a name", async ({
  page,
  model,
}) => {
  await drop(
    page,
    "ventes.csv",
    "commande;zone;an;montant\n1;Nord;2025;900000 €\n2;Nord;2026;2500000 €\n3;Sud;2025;700000 €\n4;Sud;2026;300000 €\n",
  );
  await page.getByRole("radio", { name: "La structure et des valeurs" }).check();
  await page.getByRole("button", { name: "Charger" }).click();
  await expect(page.locator(".welcome")).toContainText("ventes (4 lignes)");
  const change =
    "SELECT zone, sum(montant) FILTER (an = 2026) - sum(montant) FILTER (an = 2025) AS ecart FROM ventes GROUP BY 1";
  const crossed = "SELECT zone, an, sum(montant) AS ca FROM ventes GROUP BY ALL ORDER BY ALL";
  model.will(
    { sql: "SELECT commande, montant FROM ventes" },
    "Voilà.",
    { sql: change },
    "Voilà.",
    { sql: crossed },
    "Voilà.",
  );

  const orders = (await converse(page, "Par commande ?")).locator(".chart svg");
  await expect(orders).toContainText("Montant par commande");
  await expect(orders).toContainText("2,5 M€");
  await expect(orders.locator(".mark-rect path")).toHaveCount(4);

  const changes = (await converse(page, "L'écart ?")).locator(".chart svg");
  for (const text of ["+1,6 M€", "−400 k€", "Total des écarts", "1,2 M€"]) await expect(changes).toContainText(text);

  const stack = await converse(page, "Par zone et par an ?");
  await stack.getByRole("button", { name: "Empilées" }).click();
  await expect(stack.locator(".chart svg")).toContainText("3,5 M€");
});

test("a single value is a large figure, and next questions come with no call to the model", async ({ page, model }) => {
  model.will(hottest("Lyon", 2022), "Voilà.");
  const turn = await converse(page, "Quel maximum à Lyon en 2022 ?");
  await expect(turn.locator(".large td")).toHaveCSS("font-size", "33.6px");
  // The data has no 2021.
  await expect(turn.locator(".next button")).toHaveText(["Et en 2020 ?", "Et par mois ?", /^Et pour .+ \?$/]);
  expect(model.requests).toHaveLength(2);

  model.will(hottest("Lyon", 2020), "Voilà.");
  await turn.getByRole("button", { name: "Et en 2020 ?" }).click();
  await expect(page.locator(".question").last()).toHaveText("Et en 2020 ?");
  await expect(turn.locator(".next")).toBeHidden();
});
