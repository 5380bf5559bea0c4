// What the page shows while a Databricks warehouse wakes up.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect, test } from "@playwright/test";
import { ask, Causette, ScriptedModel } from "../causette";

/** The rows of the first statement that contains each text. Any other statement has none. */
const RESULTS: [string, string[][]][] = [
  ["table_type", [["s", "ventes", "VIEW", ""]]],
  ["full_data_type", [["s", "ventes", "montant", "int", ""]]],
  ["sum(montant)", [["42"]]],
];

class Warehouse {
  isAsleep = false;
  cancelled = 0;
  private statements: string[] = [];
  server = createServer(async (request, response) => {
    let [id, action] = request.url?.split("/").slice(5) ?? [];
    id ??= String(this.statements.push(((await json(request)) as { statement: string }).statement) - 1);
    if (action === "cancel") this.cancelled += 1;
    const rows = RESULTS.find(([text]) => this.statements[Number(id)]?.includes(text))?.[1] ?? [];
    const columns = rows[0]?.map((cell) => ({ name: "total", type_name: cell === "42" ? "LONG" : "STRING" }));
    const status = { state: this.isAsleep ? "PENDING" : "SUCCEEDED" };
    response.end(
      JSON.stringify({ statement_id: id, status, manifest: { schema: { columns } }, result: { data_array: rows } }),
    );
  });
}

test("a warehouse that wakes up shows as such, and Stop cancels its statement", async ({ page }) => {
  const warehouse = new Warehouse();
  await once(warehouse.server.listen(0, "127.0.0.1"), "listening");
  const { port } = warehouse.server.address() as AddressInfo;
  const model = new ScriptedModel();
  const causette = new Causette([
    "--base-url",
    await model.start(),
    "--data",
    `databricks://127.0.0.1:${port}/w?catalog=c&schema=s`,
  ]);
  causette.variables.DATABRICKS_TOKEN = "jeton";
  await causette.start();
  await page.goto(causette.url);
  const waking = page.locator(".turn").getByText("L’entrepôt de données se réveille");
  const total = { sql: "SELECT sum(montant) AS total FROM ventes" };
  model.will(total, total, "Le total est de 42.");
  warehouse.isAsleep = true;

  await ask(page, "Quel est le total ?");
  await expect(waking).toBeVisible();
  await page.getByRole("button", { name: "Arrêter" }).click();
  await expect.poll(() => warehouse.cancelled).toBeGreaterThan(0);
  await expect(waking).toBeHidden();

  await ask(page, "Quel est donc le total ?");
  await expect(waking).toBeVisible();
  warehouse.isAsleep = false;
  await expect(page.locator(".turn").last()).toContainText("Le total est de 42.");

  await causette.remove();
  model.close();
  warehouse.server.close().closeAllConnections();
});
