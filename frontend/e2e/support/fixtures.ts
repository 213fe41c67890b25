import { test as base, expect } from "@playwright/test";
import { Machine } from "./machine";
import { Patchbay } from "./patchbay";

// The dev build's overlay, and its socket opening before the page's runtime, cause these. The production window has neither.
const devBridgeNoise = /reading '(nodes|EventsNotify)'|\/wails\/ipc\.js/;

export const test = base.extend<{ machine: Machine; app: Patchbay }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  machine: async ({}, use) => {
    const machine = new Machine();
    try {
      await machine.boot();
      await use(machine);
    } finally {
      await machine.shutDown();
    }
  },

  // Every test also checks that the page throws nothing and breaks no security policy, and that the app ends well.
  app: async ({ machine, page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy"))
        faults.push(`${message.location().url} ${message.text()}`);
    });
    const app = new Patchbay(machine, page);
    await use(app);
    expect(faults.filter((fault) => !devBridgeNoise.test(fault))).toEqual([]);
    await app.quit();
  },
});

export { expect };
