// The page says what is going on, in the reader's language.

import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import type { AddressInfo } from "node:net";
import { expect } from "@playwright/test";
import { ask, converse, drop, expectAccessible, hold, test } from "../causette";

/** Answers 502 when the server behind it is down, as nginx does. */
async function startProxy(target: string) {
  let refusals = 0;
  const server = createServer((request, response) => {
    const options = { method: request.method, headers: request.headers, agent: false };
    const upstream = forward(`${target}${request.url}`, options, (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.headers).flushHeaders();
      reply.on("error", () => response.end()).pipe(response);
    });
    upstream.on("error", () => {
      refusals++;
      if (!response.headersSent) response.writeHead(502);
      response.end("Bad Gateway");
    });
    request.pipe(upstream);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, refusals: () => refusals, close: () => server.close().closeAllConnections() };
}

test("the page comes through a restart behind a proxy that answers 502", async ({ context, model, causette }) => {
  const proxy = await startProxy(causette.url);
  const page = await context.newPage();
  await page.goto(proxy.url);
  model.will("⏸jamais");
  await ask(page, "Raconte.");
  await expect(page.locator(".turn .activity")).toHaveText("Réflexion…");

  await causette.stop("SIGKILL");
  await expect.poll(proxy.refusals).toBeGreaterThan(2);
  await expect(page.locator("#notice")).toContainText("ne répond pas");
  await causette.start();

  await expect(page.locator(".problem")).toContainText("s'est arrêtée");
  await expect(page.locator("#notice")).toHaveText("");
  proxy.close();
});

test("a slow send shows, and the notice that an answer is under way ends with it", async ({ page, model }) => {
  model.will("Un ⏸instant.");
  const release = await hold(page, "**/ask");
  await ask(page, "Patiente.");
  await expect(page.locator("#sending")).toHaveCSS("opacity", "1");
  await expect(page.locator("#sending")).toBeVisible();
  release();
  await expect(page.locator(".answer")).toHaveText("Un");
  await expect(page.locator("#sending")).toBeHidden();

  await ask(page, "Et moi ?");
  await expect(page.locator("#notice")).toContainText("déjà en cours");
  await model.resume();

  await expect(page.locator("#notice")).toHaveText("");
  await expect(page.locator("#question")).toHaveValue("Et moi ?");
});

test("faults are told in French, with no offer to retry what would fail again", async ({ page, model }) => {
  model.will(401, { sql: "SELECT chiffre FROM meteo" }, "Je ne sais pas.");
  const refused = await converse(page, "Bonjour");
  expect(await refused.locator(".problem").innerText()).toMatch(
    /refusé la clé d'API.*\s+Détail technique \(en anglais\)$/,
  );
  await expect(refused.getByRole("button", { name: "Réessayer" })).toHaveCount(0);

  const failed = await converse(page, "Le chiffre ?");
  await failed.locator(".proof > summary").click();
  await expect(failed.getByText("La colonne « chiffre » n'existe pas")).toBeVisible();
  await expect(failed.getByText("Binder Error")).toBeHidden();
  await expectAccessible(page);

  await drop(page, "bilan.xlsx", "PK\x03\x04 coupé");
  await page.getByRole("button", { name: "Charger" }).click();
  await expect(page.getByText("bilan.xlsx est endommagé ou incomplet.")).toBeVisible();
  expect(await page.locator("body").innerText()).not.toMatch(/EOCD|zip/i);
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Données", exact: true }).click();
  expect(await page.getByRole("complementary").innerText()).not.toMatch(/varchar|NULL|double/i);
});

test("a link that is not the reader's says so, and shows no other data", async ({ page, causette }) => {
  for (const path of ["/c/0123", "/?data=0123", "/data/0123", "/ailleurs"]) {
    const response = await page.goto(causette.url + path);
    expect(response?.status()).toBe(404);
    await expect(page.getByRole("heading", { name: "Page introuvable" })).toBeVisible();
    expect(await page.locator("main").innerText()).not.toMatch(/météo/i);
    await expect(page.locator("#question")).toBeHidden();
  }
  await expectAccessible(page);
});

test("a search stays once a result is opened, and alike titles can be told apart", async ({ page, model }) => {
  const start = "Quel est le chiffre d'affaires de la région";
  for (const question of [`${start} Nord ?`, `${start} Sud ?`, "Bonjour", "Bonjour"]) {
    model.will("Oui.");
    await page.getByRole("link", { name: "Nouvelle conversation" }).click();
    await expect(page.locator(".welcome")).toBeVisible();
    await converse(page, question);
  }
  const listed = page.locator("#conversations a");
  await expect(listed.locator("small")).toHaveCount(2);
  expect(await listed.evaluateAll((links) => links.some((link) => link.scrollWidth > link.clientWidth))).toBe(false);

  await page.getByRole("searchbox").fill("affaires");
  await expect(listed).toHaveCount(2);
  await listed.last().click();

  await expect(page.locator(".question")).toHaveText(`${start} Nord ?`);
  await expect(page.getByRole("searchbox")).toHaveValue("affaires");
  model.will("De rien.");
  await converse(page, "Merci");
  await expect(listed).toHaveCount(2);
});

test("the upload dialog gathers files, and its progress outlasts it", async ({ page }) => {
  for (const name of ["a", "b", "c"]) await drop(page, `${name}.csv`, `${name}\n1\n`);
  await page.locator(".chosen-files li").nth(1).getByRole("button").click();
  await expect(page.locator(".chosen-files span")).toHaveText(["a.csv", "c.csv"]);
  await expectAccessible(page);

  const release = await hold(page, "**/data");
  await page.getByRole("button", { name: "Charger" }).click();
  await drop(page, "d.csv", "d\n1\n");
  await page.keyboard.press("Escape");
  await expect(page.getByRole("button", { name: "Charger" })).toBeHidden();
  await expect(page.locator("#upload progress")).toBeInViewport();
  release();

  await expect(page.locator(".welcome")).toContainText("a (1 ligne), c (1 ligne), d (1 ligne)");
});

test.describe("with a model on this machine", () => {
  test.use({ flags: "--provider ollama --model small", viewport: { width: 1000, height: 560 } });

  test("uploads of one file get a number, and the open one is in view", async ({ page }) => {
    for (let number = 1; number <= 6; number++) {
      await drop(page, "ventes.csv", "montant\n1\n");
      await expect(page.locator(".welcome h2")).toHaveText(number === 1 ? "ventes.csv" : `ventes.csv (${number})`);
      await page.waitForLoadState();
    }
    await expect(page.locator("#datasets [aria-current]")).toBeInViewport({ ratio: 0.9 });
  });
});
