// One Chromium for all the tests, and for each a `jig ui` with a page that must raise no error.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer, request as forward } from "node:http";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { launchChromium, launchJig } from "./launch.mjs";
import { PATIENCE_MS, close, listen } from "./model.mjs";

export const CHECK = "grep -x rate=3 fees.ini";
export const edit = (to) => [
  "edit_file",
  { path: "fees.ini", old_string: "rate=2", new_string: to },
];
export const finish = (summary = "Done.") => ["finish", { summary }];

/** Runs `check` until it stops throwing. The page draws a while after the server has acted. */
export async function eventually(check) {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await pause(25);
  }
}

/** Waits until `look` gives `expected`. */
export const becomes = (look, expected) =>
  eventually(async () => assert.deepEqual(await look(), expected));

let browser;
export const closeBrowser = async () => (await browser)?.close();

/** A proxy to `origin` alone, which can be cut as a network can. */
async function cable(t, origin) {
  let isCut = false;
  const server = createServer((request, response) => {
    if (isCut || !request.url.startsWith(`${origin}/`)) return request.socket.destroy();
    const onward = forward(
      request.url,
      { method: request.method, headers: request.headers },
      (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on("error", () => response.destroy()));
    response.on("close", () => onward.destroy());
  });
  t.after(() => close(server));
  const cut = () => {
    isCut = true;
    server.closeAllConnections();
  };
  return { server: await listen(server), cut, mend: () => (isCut = false) };
}

export async function setUp(
  t,
  { files = {}, flags = ["--check", CHECK], withCable = false, hasModel = true } = {},
) {
  const jig = await launchJig(
    process.env.JIG,
    { "shop/fees.ini": "rate=2\n", ...files },
    flags,
    hasModel,
  );
  const line = withCable ? await cable(t, jig.origin) : undefined;
  const context = await (
    await (browser ??= launchChromium())
  ).newContext({
    proxy: line && { server: line.server },
    reducedMotion: "reduce",
  });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on(
    "console",
    (message) => /Content Security|Trusted/i.test(message.text()) && errors.push(message.text()),
  );
  t.after(async () => {
    await context.close();
    await jig.stop();
    assert.deepEqual(errors, []);
  });

  const role = (kind) => (name) => page.getByRole(kind, { name, exact: true });
  return {
    ...jig,
    page,
    line,
    button: role("button"),
    box: role("textbox"),
    radio: role("radio"),
    shows: (selector, texts) => becomes(() => page.locator(selector).allTextContents(), texts),
    read: (path = "shop/fees.ini") => readFileSync(join(jig.home, path), "utf8"),
    sees: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    async start(goal = "Raise the rate to 3") {
      await page.locator(".composer.large textarea").fill(goal);
      await page.keyboard.press("Control+Enter");
    },
  };
}
