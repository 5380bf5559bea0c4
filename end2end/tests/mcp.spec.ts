// The official clients question Causette: that of the protocol's latest revision, and that of the earlier ones.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as EarlierClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as EarlierStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as EarlierHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect } from "@playwright/test";
import { BINARY, hottest, ScriptedModel, test } from "../causette";

const LATEST_REVISION = "2026-07-28";
const ME = { name: "test", version: "1" };

type Command = { command: string; args: string[]; cwd: string };
type Reply = { answer: string; conversation: string; link: string; figures: object[]; rows: unknown[][] };

async function latestClient(server: URL | Command): Promise<Client> {
  const client = new Client(ME, { versionNegotiation: { mode: { pin: LATEST_REVISION } } });
  await client.connect(
    server instanceof URL ? new StreamableHTTPClientTransport(server) : new StdioClientTransport(server),
  );
  return client;
}

async function earlierClient(server: URL | Command): Promise<EarlierClient> {
  const client = new EarlierClient(ME);
  await client.connect(server instanceof URL ? new EarlierHttp(server) : new EarlierStdio(server));
  return client;
}

/** Returns the link to the conversation. */
async function useEveryTool(client: Client | EarlierClient, model: ScriptedModel): Promise<string> {
  const { tools } = await client.listTools();
  expect(tools.map((tool) => tool.name)).toEqual(["ask", "run_sql", "list_tables", "describe_tables"]);
  const call = async (name: string, given: Record<string, unknown>) => {
    const result = await client.callTool({ name, arguments: given });
    expect(result.isError, JSON.stringify(result)).toBe(false);
    return { text: JSON.stringify(result.content), ...(result.structuredContent as Reply) };
  };
  expect((await call("list_tables", {})).text).toContain("DuckDB");
  expect((await call("describe_tables", { tables: ["meteo"] })).text).toContain("temperature_max");
  expect((await call("run_sql", { sql: "SELECT 1.50 AS n" })).rows).toEqual([["1.50"]]);

  model.will(hottest("Toulouse"), "Il a fait 42,4 °C.", hottest("Lyon"), "Voici Lyon.");
  const first = await call("ask", { question: "Le record de Toulouse en 2023 ?" });
  expect(first).toMatchObject({ answer: "Il a fait 42,4 °C.", figures: [{ verified: true }], cautions: [] });
  const followUp = await call("ask", { question: "Et pour Lyon ?", conversation: first.conversation });
  expect(followUp.link).toBe(first.link);
  expect(model.requests.at(-1)).toContain("Le record de Toulouse");
  await client.close();
  return first.link;
}

for (const [revision, connect] of Object.entries({ latest: latestClient, earlier: earlierClient })) {
  test(`a client of the ${revision} revision asks over HTTP, and its link opens`, async ({ page, causette, model }) => {
    const link = await useEveryTool(await connect(new URL(`${causette.url}/mcp`)), model);

    await page.goto(link);

    await expect(page.locator(".turn")).toContainText(["Il a fait 42,4", "Voici Lyon."]);
  });

  test(`a client of the ${revision} revision asks on standard input and output`, async () => {
    const model = new ScriptedModel();
    const cwd = mkdtempSync(join(tmpdir(), "causette-"));
    const args = ["mcp", "--base-url", await model.start(), "--state-dir", cwd, "--listen", "0.0.0.0:4321"];

    const link = await useEveryTool(await connect({ command: BINARY, args, cwd }), model);

    expect(link).toMatch(/^http:\/\/127\.0\.0\.1:4321\/c\/mcp-/);
    model.close();
    rmSync(cwd, { recursive: true });
  });
}

test("a client hears of progress while the model writes", async ({ causette, model }) => {
  const client = await latestClient(new URL(`${causette.url}/mcp`));
  const messages: unknown[] = [];
  model.will(hottest("Lyon"), "Voici ⏸Lyon.");

  const reply = client.callTool(
    { name: "ask", arguments: { question: "Le record de Lyon en 2023 ?" } },
    { onprogress: ({ message }) => messages.push(message) },
  );

  await expect.poll(() => messages.length).toBeGreaterThan(0);
  await model.resume();
  expect((await reply).structuredContent).toMatchObject({ answer: "Voici Lyon." });
  await client.close();
});

test("a client is greeted while the data is still opening, and its call waits", async () => {
  const model = new ScriptedModel();
  const cwd = mkdtempSync(join(tmpdir(), "causette-"));
  // Nothing can open until this pipe is written to.
  const notes = join(cwd, "notes.toml");
  execFileSync("mkfifo", [notes]);
  const args = ["mcp", "--base-url", await model.start(), "--state-dir", cwd, "--notes", notes];

  const client = await earlierClient({ command: BINARY, args, cwd });
  const reply = client.callTool({ name: "run_sql", arguments: { sql: "SELECT 7" } });
  expect((await client.listTools()).tools).toHaveLength(4);
  await writeFile(notes, "\n");

  expect((await reply).structuredContent).toMatchObject({ rows: [[7]] });
  await client.close();
  model.close();
  rmSync(cwd, { recursive: true });
});
