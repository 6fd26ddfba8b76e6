// How responsive the page of `jig ui` stays through a run of 5,000 events, live and on a reload.
//
//     node benches/page.mjs target/release/jig
//
// It needs `chromium` and `playwright-core` on PATH. The model is scripted, and answers at once.

/** @import { Page } from "playwright-core" */
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { launchChromium, launchJig } from "../tests/browser/launch.mjs";

const EVENTS = 5000;
const CALLS_A_STEP = 4;
/** A step is asked and replied to, and each call starts and finishes. */
const STEPS = EVENTS / (2 + 2 * CALLS_A_STEP);
const RELOADS = 5;

/** @typedef {{ tasks: number[], delays: number[], elements: number }} Readings */

/** Runs in the page, before its own scripts. */
function watch() {
  /** @type {Readings} */
  const readings = { tasks: [], delays: [], elements: 0 };
  Object.assign(window, { readings });
  new PerformanceObserver((list) =>
    readings.tasks.push(...list.getEntries().map((task) => task.duration)),
  ).observe({ type: "longtask" });
  addEventListener("keydown", (event) => {
    readings.delays.push(performance.now() - event.timeStamp);
    readings.elements = Math.max(readings.elements, document.getElementsByTagName("*").length);
  });
}

/** Presses a key again and again until `work` is done. @param {Page} page @param {Promise<unknown>} work */
async function measure(page, work) {
  const began = performance.now();
  const done = work.then(() => performance.now() - began);
  let ms;
  while (ms === undefined) {
    await page.keyboard.press("x");
    ms = await Promise.race([done, pause(20, undefined)]);
  }
  await page.keyboard.press("x");
  return { ms, .../** @type {Readings} */ (await page.evaluate("readings")) };
}

/** @param {string} name @param {(Readings & { ms: number })[]} runs */
function report(name, runs) {
  /** @param {number[]} numbers @param {number} share */
  const rank = (numbers, share) =>
    Math.round(numbers.toSorted((a, b) => a - b)[Math.round(share * (numbers.length - 1))]);
  const [tasks, delays] = [runs.flatMap((run) => run.tasks), runs.flatMap((run) => run.delays)];
  const cells = [
    name,
    `${(
      rank(
        runs.map((run) => run.ms),
        0.5,
      ) / 1000
    ).toFixed(1)} s`,
    tasks.length > 0 ? `${rank(tasks, 1)} ms` : "under 50 ms",
    `${[0.5, 0.95, 1].map((share) => rank(delays, share)).join(", ")} ms`,
    Math.max(...runs.map((run) => run.elements)),
  ];
  console.log(`| ${cells.join(" | ")} |`);
}

/** @param {Awaited<ReturnType<typeof launchJig>>["model"]} model */
async function play(model) {
  for (let step = 0; step < STEPS;) {
    const asked = await model.asked();
    /** @type {[string, object][]} */
    const reads = Array.from({ length: CALLS_A_STEP }, (_, call) => {
      const line = step * CALLS_A_STEP + call + 1;
      return ["read_file", { path: "rates.py", start_line: line, end_line: line }];
    });
    // A request with no tools asks for a summary of a full context.
    if (!asked.body.tools) asked.say("The rates so far are sound.").end();
    else
      asked
        .say(
          `Step **${++step}** reads more of \`rates.py\`:\n\n\`\`\`python\nrate_${step} = ${step}\n\`\`\``,
        )
        .end(...reads);
  }
  (await model.asked()).end([
    "edit_file",
    { path: "fees.ini", old_string: "rate=2", new_string: "rate=3" },
  ]);
  (await model.asked()).end(["finish", { summary: "Raised the rate." }]);
}

const rates = Array.from({ length: STEPS * CALLS_A_STEP }, (_, at) => `rate_${at} = ${at}\n`).join(
  "",
);
const flags = ["--check", "grep -x rate=3 fees.ini", "--max-steps", String(2 * STEPS)];
const jig = await launchJig(
  resolve(process.argv[2] ?? "target/release/jig"),
  { "shop/fees.ini": "rate=2\n", "shop/rates.py": rates },
  flags,
);
const browser = await launchChromium();
try {
  const page = await browser.newPage();
  await page.addInitScript(watch);
  await page.goto(jig.url);
  await page.getByLabel("Goal").fill("Raise the rate to 3");
  await page.keyboard.press("Control+Enter");
  await page.getByRole("link", { name: "Activity" }).click();
  const ended = () => page.locator(".end .badge.good").waitFor({ timeout: 600_000 });

  console.log(
    "| | Until the last event is shown | Longest task | Input delay: median, 95%, most | Most elements |",
  );
  console.log("| --- | --- | --- | --- | --- |");
  await page.evaluate("readings.tasks = []");
  report("Live", [await measure(page, play(jig.model).then(ended))]);
  const reloads = [];
  while (reloads.length < RELOADS) {
    await page.reload({ waitUntil: "commit" });
    reloads.push(await measure(page, ended()));
  }
  report(`${RELOADS} reloads`, reloads);

  const runs = join(jig.home, ".state/jig/runs");
  const trace = readFileSync(join(runs, readdirSync(runs)[0], "trace.jsonl"), "utf8");
  console.log(`\n${trace.trimEnd().split("\n").length - 1} events, Chromium ${browser.version()}`);
} finally {
  await browser.close();
  await jig.stop();
}
