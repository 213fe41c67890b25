import type { Locator, Page } from "@playwright/test";

/** Returns a reader of the page's main-thread time in milliseconds, which other programs do not inflate. */
export async function processorClock(page: Page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * (metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN);
  };
}

export function report(name: string, times: number[]) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, 95% ${at(0.95)} ms, worst ${at(1)} ms, of ${times.length}`);
}

/** Clicks, and gives the time until the screen has painted some text, and the longest that it went without a frame. */
export function timeClick(target: Locator, awaited: string) {
  return target.evaluate(async (target: HTMLElement, awaited) => {
    const start = performance.now();
    let [last, frozen] = [start, 0];
    const frame = async () => {
      await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
      [last, frozen] = [performance.now(), Math.max(frozen, performance.now() - last)];
    };
    target.click();
    do await frame();
    while (!document.querySelector("main")?.textContent?.includes(awaited));
    return { total: last - start, frozen };
  }, awaited);
}

/** Reports the gaps between frames, and the page's work for each, while a box scrolls by so many pixels a frame. */
export async function reportFrames(name: string, box: Locator, frames: number, pixels = 0) {
  const clock = await processorClock(box.page());
  const before = await clock();
  const gaps = await box.evaluate(
    async (box, { frames, pixels }) => {
      const gaps: number[] = [];
      let last = await new Promise(requestAnimationFrame);
      while (gaps.length < frames) {
        if (pixels) box.scrollBy(0, pixels);
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
      }
      return gaps;
    },
    { frames, pixels },
  );
  report(`${name} (${(((await clock()) - before) / frames).toFixed(1)} ms of page CPU a frame)`, gaps);
}
