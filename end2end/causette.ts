// Starts the real program for a test, on a scripted model.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { AxeBuilder } from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export const BINARY = process.env.CAUSETTE_BINARY ?? resolve(import.meta.dirname, "../target/debug/causette");

/** Text, which pauses at each `⏸`; a call to `run_sql`, or to `run_python` if it has code; or an HTTP status. */
export type Reply = string | { sql: string; chart?: string; code?: string; title?: string; labels?: string[] } | number;

export class ScriptedModel {
  /** The body of each request, the oldest first. */
  requests: string[] = [];
  private replies: Reply[] = [];
  private paused: (() => void)[] = [];
  private server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    this.requests.push(await text(request));
    this.respond(response);
  });

  async start(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  will(...replies: Reply[]): void {
    this.replies.push(...replies);
  }

  async resume(): Promise<void> {
    await expect.poll(() => this.paused.length).toBeGreaterThan(0);
    this.paused.shift()?.();
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async respond(response: ServerResponse): Promise<void> {
    const reply = this.replies.shift() ?? 418;
    const send = (delta: object, finish_reason?: string) =>
      response.write(`data: ${JSON.stringify({ choices: [{ delta, finish_reason }] })}\n\n`);
    if (typeof reply === "number") {
      response.writeHead(reply, { "retry-after-ms": "1" }).end();
      return;
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (typeof reply === "object") {
      const name = reply.code ? "run_python" : "run_sql";
      send({
        tool_calls: [{ index: 0, id: "call_1", function: { name, arguments: JSON.stringify(reply) } }],
      });
    }
    for (const [index, content] of (typeof reply === "string" ? reply.split("⏸") : []).entries()) {
      if (index > 0) await new Promise<void>((resume) => this.paused.push(resume));
      send({ content });
    }
    send({}, "stop");
    response.end("data: [DONE]\n\n");
  }
}

export class Causette {
  url = "";
  variables: Record<string, string> = {};
  private process?: ChildProcess;
  private folder = mkdtempSync(join(tmpdir(), "causette-"));

  constructor(
    private flags: string[],
    private command = BINARY,
  ) {}

  /** After a stop, it comes back on the same port with the same conversations. */
  async start(): Promise<void> {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^(CAUSETTE|OTEL)_|_API_KEY$/.test(name)),
    );
    Object.assign(env, this.variables);
    const flags = ["--listen", listen, "--state-dir", this.folder, "--grace", "0", ...this.flags];
    const child = spawn(this.command, flags, { cwd: this.folder, env, stdio: ["ignore", "pipe", "inherit"] });
    this.process = child;
    for await (const line of createInterface(child.stdout)) {
      this.url = line.slice(line.indexOf("http://"));
      return;
    }
    throw new Error(`${this.command} did not start`);
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    if (this.process?.kill(signal)) await once(this.process, "exit");
  }

  storedFiles(): string[] {
    return readdirSync(this.folder, { recursive: true, encoding: "utf8" });
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }
}

export const test = base.extend<{ flags: string; model: ScriptedModel; causette: Causette }>({
  flags: ["", { option: true }],
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  model: async ({}, use) => {
    const model = new ScriptedModel();
    await use(model);
    model.close();
  },
  causette: async ({ model, flags }, use) => {
    const causette = new Causette(["--base-url", await model.start(), ...flags.split(" ").filter(Boolean)]);
    await causette.start();
    await use(causette);
    await causette.remove();
  },
  page: async ({ page, causette }, use) => {
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on(
      "console",
      (message) => message.text().includes("Content Security Policy") && problems.push(message.text()),
    );
    page.on(
      "request",
      (request) =>
        /^https?:/.test(request.url()) && !request.url().startsWith(causette.url) && problems.push(request.url()),
    );
    await page.goto(causette.url);
    await use(page);
    expect(problems, "script errors, policy violations and requests to other servers").toEqual([]);
  },
});

export async function ask(page: Page, question: string): Promise<void> {
  await page.locator("#question").fill(question);
  await page.locator("#composer .send").click();
}

/** Asks, and waits for the turn to end. */
export async function converse(page: Page, question: string): Promise<Locator> {
  const count = await page.locator(".turn").count();
  await ask(page, question);
  const turn = page.locator(".turn").nth(count);
  await expect(turn.locator(".proof")).toBeVisible();
  return turn;
}

export async function drop(page: Page, name: string, content: string): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([file.content], file.name));
      return transfer;
    },
    { name, content },
  );
  await page.locator("main").dispatchEvent("drop", { dataTransfer });
}

/** Presses one of a result's download buttons. */
export async function download(result: Locator, label: string): Promise<{ name: string; content: Buffer }> {
  const started = result.page().waitForEvent("download");
  await result.locator(".downloads").getByText(label).first().click();
  const file = await started;
  return { name: file.suggestedFilename(), content: await readFile(await file.path()) };
}

/** Holds back the requests to an address, until the function that it returns is called. */
export async function hold(page: Page, address: string): Promise<() => void> {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(address, async (route) => {
    await released;
    await route.continue();
  });
  return release;
}

/** Two separate clicks on one spot, which is what a double click is once the page has changed between them. */
export async function clickTwice(control: Locator, between: () => Promise<void>): Promise<void> {
  await control.scrollIntoViewIfNeeded();
  const box = await control.boundingBox();
  if (!box) throw new Error("the control is not visible");
  const click = () => control.page().mouse.click(box.x + box.width / 2, box.y + box.height / 2);
  await click();
  await between();
  await click();
}

export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(" ")}`)).toEqual([]);
}

export const hottest = (city: string, year = 2023): Reply => ({
  sql: `SELECT max(temperature_max) AS maximum FROM meteo WHERE ville = '${city}' AND year(date) = ${year}`,
});

export const YEARLY: Reply = {
  sql: "SELECT year(date), avg(temperature_moyenne) FROM meteo WHERE ville = 'Lyon' GROUP BY 1 ORDER BY 1",
};

export const RANKING: Reply = {
  sql: "SELECT ville, sum(precipitations_mm) FROM meteo WHERE year(date) = 2023 GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
};
