// The page in Chromium, against the real binary. `cargo test` runs this with JIG set to it.
//
// A reply shows first as a draft, a result before its buttons, and either some time after the model
// was asked. So a test waits for what it expects, and before a key for what the key acts on. It reads
// once only what is drawn together with something that it has waited for.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { CHECK, becomes, closeBrowser, edit, eventually, finish, setUp } from "./fixture.mjs";
import { close, listen } from "./model.mjs";

after(closeBrowser);

const MARKUP = `<img src="/x" onerror="document.title='run'"><script>document.title='run'</script>`;

test("an empty page leads to an applied patch by keyboard, through reloads", async (t) => {
  const { page, url, origin, model, box, button, read, sees, shows } = await setUp(t, {
    flags: [],
  });
  await page.goto(url);
  await sees("Nothing yet");
  await box("Goal").waitFor();
  await becomes(() => page.url(), `${origin}/#/`);
  await page.keyboard.type("Raise the rate");
  await box("Checks, one command a line").fill(CHECK);
  await page.reload();
  assert.equal(await box("Goal").inputValue(), "Raise the rate");
  await page.keyboard.press("End");
  await page.keyboard.type(" to 3");
  await page.keyboard.press("Control+Enter");

  (await model.asked()).say("First I read it.").end(["read_file", { path: "fees.ini" }]);
  const second = (await model.asked()).say("Half a thought,");
  await sees("Half a thought,");
  await page.reload();
  for (const text of ["Raise the rate to 3", "First I read it.", "Half a thought,", "$0.0005"])
    await sees(text);
  second.say(" now whole.").end(edit("rate=3"));
  const last = await model.asked();
  await sees("Half a thought, now whole.");
  await shows(".step .verb", ["Read", "Edit"]);
  last.end(finish());

  await page.getByRole("heading", { name: "Verified", exact: true }).waitFor();
  await button("Apply").waitFor();
  await shows(".source", ["rate=2", "rate=3"]);
  assert.match(await page.locator(".evidence").innerText(), /Fixed\s+1\s+grep/);
  assert.equal(read(), "rate=2\n");
  await page.keyboard.press("a");
  await page.keyboard.press("Enter");
  await sees("Applied to shop");
  assert.equal(read(), "rate=3\n");

  await page.keyboard.press("h");
  await page.locator(".entry", { hasText: /Raise the rate to 3.*applied/ }).press("Enter");
  await sees("Applied to shop");
  await page.getByRole("button", { name: "Edit and rerun" }).press("Enter");
  assert.equal(await box("Goal").inputValue(), "Raise the rate to 3");
});

test("markup and hidden characters from a model stay text", async (t) => {
  const { page, url, origin, model, start, sees } = await setUp(t);
  const elsewhere = [];
  page.on("request", (request) => request.url().endsWith("/x") && elsewhere.push(request.url()));
  await page.goto(url);
  await start();
  const step = (await model.asked()).say(`So ${MARKUP}`);
  await sees(MARKUP);
  const file = { path: "<b>é.js", content: `let ok = "\u202e\u200b"; // ${MARKUP}\n` };
  step
    .say(` **bold** [go](javascript:alert(1)) ![picture](${origin}/x)`)
    .end(["create_file", file], edit("rate=3"));
  const last = await model.asked();
  await page.locator(".reply strong", { hasText: "bold" }).waitFor();
  assert.ok((await page.locator(".reply").innerText()).includes(MARKUP));
  assert.deepEqual(await page.locator(".reply a").evaluateAll((all) => all.map((a) => a.href)), [
    `${origin}/x`,
  ]);
  last.end(finish(MARKUP));

  await page.locator(".path", { hasText: file.path }).waitFor();
  assert.equal(
    await page.locator("ins").first().innerText(),
    `let ok = "U+202EU+200B"; // ${MARKUP}`,
  );
  assert.equal(await page.locator("ins .keyword").innerText(), "let");
  assert.equal(await page.locator("main :is(img, script, b)").count(), 0);
  await becomes(() => page.title(), "Raise the rate to 3 · Jig");
  assert.deepEqual(elsewhere, []);
});

test("a request with no token or from another origin is refused", async (t) => {
  const { page, url, origin, token, root, sees } = await setUp(t);
  await page.goto(origin);
  await sees("Open the link from your terminal");
  assert.equal(await page.evaluate(async () => (await fetch("/api/sessions")).status), 401);
  // The page reloads itself to take a token, and says the same before and after.
  const tried = page.waitForResponse(
    (it) => it.request().headers().authorization === "Bearer 0bad",
  );
  await page.evaluate(() => void (location.hash = "#token=0bad"));
  assert.equal((await tried).status(), 401);
  await page.waitForURL(`${origin}/#/`);
  await sees("Open the link from your terminal");

  const site = createServer((_, response) => response.end("Another site"));
  t.after(() => close(site));
  const foreign = await listen(site);
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const request = { method: "POST", headers, body: JSON.stringify({ kind: "chat", root }) };
  const api = `${origin}/api/sessions`;
  await page.goto(foreign);
  await assert.rejects(
    page.evaluate(([to, options]) => fetch(to, options), [api, request]),
    /Failed to fetch/,
  );
  // The browser stops at the preflight, so the request itself is sent from here.
  const from = async (Origin) =>
    (await fetch(api, { ...request, headers: { ...headers, Origin } })).status;
  assert.equal(await from(foreign), 403);
  await page.goto(url);
  await sees("Nothing yet");
  assert.equal(await from(origin), 200);
});

test("a command waits for approval, and a cancelled run's patch is applied only with care", async (t) => {
  const { page, url, root, model, start, button, read, sees, shows } = await setUp(t, {
    flags: ["--check", CHECK, "--sandbox", "none"],
  });
  await page.goto(url);
  await start();
  (await model.asked()).end(["run_command", { command: "touch denied #\u202e" }]);
  assert.equal(await page.locator(".question pre").innerText(), "touch denied #U+202E");
  await page.reload();
  await button("Deny").click();
  (await model.asked()).end(["run_command", { command: "touch allowed" }]);
  await page
    .locator(".question", { hasText: "touch allowed" })
    .getByRole("button", { name: "Allow" })
    .click();
  await model.asked();
  // The header is drawn anew when the question goes, which would lose a click that had begun.
  await page.locator(".question").waitFor({ state: "detached" });
  await button("Cancel run").click();

  await page.getByRole("heading", { name: "Stopped", exact: true }).waitFor();
  await shows(".path", ["allowed"]);
  await button("Discard").click();
  await button("Discard").waitFor({ state: "detached" });
  await button("Apply anyway").click();
  await sees("may be incomplete");
  assert.ok(!existsSync(join(root, "allowed")));
  await page.getByRole("dialog").getByRole("button", { name: "Apply anyway" }).click();
  await sees("Applied to shop");
  assert.equal(read("shop/allowed"), "");
});

test("plans stand side by side, and a dropped connection loses and repeats nothing", async (t) => {
  const { page, url, root, model, line, start, button, read, sees } = await setUp(t, {
    withCable: true,
  });
  await page.goto(url);
  await page.getByRole("radio", { name: /^Deep/ }).check();
  await start();
  (await model.asked()).say("The rate is in fees.ini.").end();
  const planners = [await model.asked(), await model.asked()].map((step) =>
    step.say("1. Set the rate,"),
  );
  const lanes = page.locator(".lane", { hasText: "1. Set the rate," });
  await lanes.nth(1).waitFor();
  const [left, right] = await lanes.evaluateAll((all) =>
    all.map((it) => it.getBoundingClientRect().toJSON()),
  );
  assert.ok(left.width > 0 && left.y === right.y && left.right <= right.x);

  line.cut();
  await sees("The connection to Jig is lost");
  for (const step of planners) step.say(" in fees.ini, to 3").end();
  (await model.asked()).say("Written in the dark.").end(edit("rate=3"));
  const last = await model.asked();
  line.mend();
  await sees("Written in the dark.");
  await page.locator(".step .verb", { hasText: "Edit" }).waitFor();
  assert.equal(await page.locator(".reply").count(), 4);
  await becomes(() => page.locator(".offline").innerText(), "");
  last.end(finish());

  await button("Apply").waitFor();
  writeFileSync(join(root, "fees.ini"), "rate=9\n");
  await button("Apply").click();
  await page.getByRole("alert").getByText("fees.ini").waitFor();
  assert.equal(read(), "rate=9\n");
});

test("a chat talks, is stopped, codes, and asks a council", async (t) => {
  const { page, url, model, start, box, button, radio, read, sees } = await setUp(t);
  await page.goto(url);
  await radio("Chat").check();
  await start("What is the rate?");
  (await model.asked()).say("It is `2`.").end();
  await page.locator(".reply code", { hasText: "2" }).waitFor();
  const say = async (text) => {
    await page.locator("form:not([aria-busy]) .composer [aria-disabled=false]").waitFor();
    await box("Message").fill(text);
    await page.keyboard.press("Enter");
  };

  await say("Go on for ever");
  await model.asked();
  await button("Stop").click();
  await page.locator(".end", { hasText: "Stopped" }).waitFor();

  await radio("Code").check();
  await box("Message").fill("Raise it");
  await page.reload();
  await say(`${await box("Message").inputValue()} to 3`);
  const step = await model.asked();
  assert.match(JSON.stringify(step.body.messages), /What is the rate.*Raise it to 3/);
  step.end(edit("rate=3"));
  await model.asked();
  await button("Stop").click();
  await page.getByRole("link", { name: "Review changes" }).click();
  await button("Apply anyway").click();
  await sees("may be incomplete");
  await button("Cancel").click();
  await page.keyboard.press("1");
  await say("Finish it");
  (await model.asked()).end(["create_file", { path: "note.txt", content: "Raised.\n" }]);
  (await model.asked()).say("Raised.").end();
  await page.locator(".end", { hasText: "Verified" }).getByText("Review changes").click();
  await button("Apply").click();
  await sees("No changes to review");
  assert.equal(read(), "rate=3\n");

  await page.keyboard.press("1");
  await radio("Talk").check();
  await page.getByRole("button", { name: /^Model/ }).click();
  await button("Make it a council").click();
  await page.keyboard.type("custom/second");
  await page.keyboard.press("Enter");
  await say("And now?");
  for (const member of [await model.asked(), await model.asked()]) member.say("Three.").end();
  await page.locator("summary", { hasText: "2 of 2 members agree" }).click();
  await page.locator(".lane", { hasText: "custom/second" }).getByText("Three.").waitFor();
});

test("a project is chosen, a key is stored unseen, and a skill is approved", async (t) => {
  const { page, url, model, start, button, read, sees } = await setUp(t, {
    files: { "till/fees.ini": "rate=2\n" },
  });
  await page.goto(url);
  await page.getByRole("button", { name: /^Project/ }).click();
  await button("Parent folder").click();
  await page.getByRole("dialog").getByRole("button", { name: /^till/ }).click();
  await page.waitForFunction(() => document.querySelector("dialog input").value.endsWith("till"));
  await button("Use this folder").click();
  await page.getByRole("button", { name: /^Project: till/ }).waitFor();
  await start();
  const skill = {
    action: "create",
    name: "rates",
    description: "Where rates are kept",
    content: "See fees.ini.",
  };
  (await model.asked()).end(["write_skill", skill], edit("rate=3"));
  (await model.asked()).end(finish());
  await button("Apply").click();
  await sees("Applied to till");

  await page.keyboard.press("s");
  await sees("See fees.ini.");
  await button("Approve").click();
  await page.locator(".entry", { hasText: skill.description }).waitFor();
  await eventually(() => assert.match(read(".config/jig/skills/rates/SKILL.md"), /See fees.ini/));

  const key = "not-a-real-key-0123456789";
  await page.keyboard.press("k");
  await button("Add key: deepseek").click();
  await page.keyboard.type(key);
  await page.keyboard.press("Enter");
  await button("Replace: deepseek").waitFor();
  const held = await page.evaluate(() =>
    JSON.stringify([{ ...localStorage }, document.body.innerHTML]),
  );
  assert.ok(!held.includes(key));
});

test("a folder that is typed outlasts a listing that comes late", async (t) => {
  const { page, url, box, button } = await setUp(t);
  await page.goto(url);
  let release;
  const typed = new Promise((resolve) => (release = resolve));
  await page.route("**/api/folders?*", (route) => typed.then(() => route.continue()));
  await page.getByRole("button", { name: /^Project/ }).click();
  await box("Folder").fill("../till");
  release();
  await button("Parent folder").waitFor();
  assert.equal(await box("Folder").inputValue(), "../till");
});

test("what the first release kept in the browser is read whole", async (t) => {
  const { page, url, root, box, radio } = await setUp(t);
  const sample = readFileSync(new URL("../stored/page-1.json", import.meta.url), "utf8");
  const entries = Object.entries(JSON.parse(sample.replaceAll("/project", root)));
  await page.addInitScript((all) => all.forEach((it) => localStorage.setItem(...it)), entries);
  await page.goto(url);
  assert.equal(await box("First message").inputValue(), "Raise the rate");
  assert.ok(await radio("Code").isChecked());
  await radio("Run").check();
  assert.ok(await page.getByRole("radio", { name: /^Deep/ }).isChecked());
  const fields = ["Model", "Checks, one command a line", "Spending cap, in dollars", "Step limit"];
  const valueOf = (name) => page.getByLabel(name, { exact: true }).inputValue();
  assert.deepEqual(await Promise.all(fields.map(valueOf)), ["custom/m", "make test", "2", "9"]);
  assert.equal(await page.locator("html").getAttribute("data-theme"), "light");
});

test("a long run and a long diff are drawn in parts, and every part can be reached", async (t) => {
  const { page, url, model, start, button, sees } = await setUp(t);
  const numbers = Array.from({ length: 200 }, (_, at) => String(at));
  await page.goto(url);
  await start();
  const content = `${[...numbers, ...numbers, ...numbers].join("\n")}\nThe end\n`;
  (await model.asked()).end(["create_file", { path: "long.txt", content }], edit("rate=3"));
  for (let from = 0; from < numbers.length; from += 20) {
    const searches = numbers.slice(from, from + 20).map((pattern) => ["search_text", { pattern }]);
    (await model.asked()).end(...searches);
  }
  (await model.asked()).end(finish());

  await button("Apply").waitFor();
  assert.ok((await page.locator("ins").count()) < 600);
  await page.getByRole("button", { name: /^Show more/ }).click();
  await sees("The end");

  await page.keyboard.press("1");
  await page.locator(".end").waitFor();
  const shown = () => page.locator(".step:has(.icon-search) .subject").allTextContents();
  assert.ok((await shown()).length < numbers.length);
  await page.getByRole("button", { name: /^Show earlier/ }).click();
  await becomes(shown, numbers);
});

test("with no key, the page says what it can do, and its errors lead to its own fields", async (t) => {
  const { page, url, start, radio, sees } = await setUp(t, { hasModel: false });
  await page.goto(url);
  await sees("a download of 3.4 GB");
  // A chat is refused before any model is loaded.
  await radio("Chat").check();
  await start("Hello");
  await sees("A chat needs a model that can use tools");
  for (const [model, advice] of [
    ["openai/x", "add one under Keys"],
    ["custom/x", "Flags are given to jig ui"],
  ]) {
    await page.getByRole("combobox", { name: "Model" }).fill(model);
    await start("Hello");
    await sees(advice);
  }
});

test("a run is resumed and given feedback, and a double click decides once", async (t) => {
  const { page, url, model, start, box, button, read, sees } = await setUp(t);
  await page.goto(url);
  await start();
  (await model.asked()).end(edit("rate=3"));
  await model.asked();
  await button("Cancel run").click();
  await button("Resume").click();
  await page.keyboard.press("Enter");
  (await model.asked()).end(finish());
  await page.locator(".end", { hasText: "Verified" }).getByText("Review changes").click();

  await button("Discard").click();
  // The second half of a double click, on the button that has taken the place of the first.
  await button("Apply anyway").hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button("Give feedback").click();
  await page.keyboard.type("Add a note");
  await page.reload();
  await button("Give feedback").click();
  assert.equal(await box("What should be different?").inputValue(), "Add a note");
  assert.equal(read(), "rate=2\n");
  await button("Start run").click();
  await page.locator(".said", { hasText: "Add a note" }).waitFor();
  (await model.asked()).end(["create_file", { path: "note.txt", content: "Raised.\n" }]);
  (await model.asked()).end(finish());
  await button("Apply").click();
  await sees("Applied to shop");
  assert.deepEqual([read(), read("shop/note.txt")], ["rate=3\n", "Raised.\n"]);
});

test("a tab keeps its project, and in the background holds no connection", async (t) => {
  const { page, url, model, start, button } = await setUp(t, {
    files: { "till/fees.ini": "rate=2\n" },
    flags: ["--check", CHECK, "--sandbox", "none"],
  });
  const other = await page.context().newPage();
  await other.goto(url);
  await other.getByRole("button", { name: /^Project: shop/ }).waitFor();
  await page.goto(url);
  await page.getByRole("button", { name: /^Project: shop/ }).waitFor();
  await other.getByRole("button", { name: /^Project/ }).click();
  await other.getByRole("button", { name: "Parent folder" }).waitFor();
  await other.getByRole("textbox", { name: "Folder" }).fill("../till");
  await other.getByRole("button", { name: "Use this folder" }).click();
  await other.getByRole("button", { name: /^Project: till/ }).waitFor();
  await start();
  const step = await model.asked();
  await button("Cancel run").waitFor();
  assert.match(await page.locator(".session-head .facts").innerText(), /^shop/);

  const dropped = page.waitForEvent("requestfailed", (it) => it.url().includes("/events"));
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await dropped;
  step.end(["run_command", { command: "true" }]);
  await page.waitForFunction(() => document.title.startsWith("Approval needed"));
});
