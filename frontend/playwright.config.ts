import { defineConfig } from "@playwright/test";
import { findChromium } from "./e2e/support/programs";

export default defineConfig({
  testDir: "e2e",
  globalSetup: "./e2e/support/build.ts",
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  // Deadlines only end a test that would otherwise hang.
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    // The smallest window that the app allows.
    viewport: { width: 900, height: 600 },
    actionTimeout: 20_000,
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findChromium() },
  },
  projects: [
    { name: "flows", testMatch: "*.spec.ts" },
    { name: "benchmarks", testMatch: "*.bench.ts", workers: 1 },
    { name: "screenshots", testMatch: "screenshots.ts" },
  ],
});
