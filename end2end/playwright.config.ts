import { defineConfig } from "@playwright/test";

export default defineConfig({
  // The program and its browser share the machine's cores with each other.
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  timeout: 60_000,
  expect: { timeout: 20_000 },
  use: {
    locale: "fr-FR",
    // `scripts/test` finds the browser. With none named, Playwright uses its own.
    launchOptions: { executablePath: process.env.CHROMIUM || undefined },
  },
  projects: [
    { name: "scripted", testDir: "tests" },
    { name: "python", testDir: "python" },
    { name: "real-model", testDir: "real-model", timeout: 40 * 60_000, expect: { timeout: 15 * 60_000 } },
  ],
});
