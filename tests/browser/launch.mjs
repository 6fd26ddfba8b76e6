// Starts the real `jig ui` on a project of its own, and Chromium.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { PATIENCE_MS, scriptedModel } from "./model.mjs";

/** @param {string} program */
function onPath(program) {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!found) throw new Error(`${program} is not on PATH`);
  return found;
}

export function launchChromium() {
  /** @type {typeof import("playwright-core")} */
  const { chromium } = createRequire(import.meta.url)(
    dirname(realpathSync(onPath("playwright-core"))),
  );
  const quiet = ["background-networking", "component-update", "gpu", "quic", "sync"].map(
    (it) => `--disable-${it}`,
  );
  return chromium.launch({
    executablePath: onPath("chromium"),
    args: ["--no-first-run", ...quiet],
    timeout: 3 * PATIENCE_MS,
  });
}

/**
 * @param {string} binary
 * @param {Record<string, string>} files By their paths in the home folder. The project is `shop`.
 * @param {string[]} flags
 * @param {boolean} hasModel Whether the scripted model is named.
 */
export async function launchJig(binary, files, flags = [], hasModel = true) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "jig-page-")));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const [root, model] = [join(home, "shop"), await scriptedModel()];
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.includes("_KEY")),
  );
  for (const kind of ["config", "state", "cache"])
    env[`XDG_${kind.toUpperCase()}_HOME`] = join(home, `.${kind}`);
  const named = hasModel ? ["--model", "custom/scripted", "--base-url", model.url] : [];
  const words = ["ui", "--no-open", ...named, ...flags];
  const child = spawn(binary, words, { cwd: root, env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");

  async function stop() {
    child.kill();
    model.stop();
    await exited;
    rmSync(home, { recursive: true, force: true });
  }

  for await (const url of createInterface(child.stdout)) {
    const { origin, hash } = new URL(url);
    return { url, origin, token: hash.replace("#token=", ""), home, root, model, stop };
  }
  await stop();
  throw new Error("jig ui printed no link");
}
