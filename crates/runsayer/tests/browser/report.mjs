// Every view of a store's report and of a diff's, from a file, with no network.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { open, see, withPage } from "./support.mjs";

const rows = (page) => page.locator(".row b").allTextContents();
const background = (page) =>
  page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);

await withPage(
  async (page) => {
    await page.goto(pathToFileURL("unlabelled.html").href);
    await see(page, "h1", "100 runs, and no oracle yet");
    for (const [key, title] of [
      ["2", "Map"],
      ["3", "Runs"],
      ["4", "Source"],
      ["5", "Curves"],
    ])
      await open(page, key, title);

    await page.goto(pathToFileURL("store.html").href);
    await see(page, "h1", "29 of 100 runs fail");
    await see(
      page,
      ".condition",
      "True in 100% of those judged failing, and in 0% of those judged passing",
    );
    await see(page, ".sureness", "Sure");
    const light = await background(page);
    await page.keyboard.press("t");
    assert.notEqual(await background(page), light);

    await open(page, "2", "Map");
    await page.locator(".group button").first().focus();
    await page.keyboard.press("Enter");
    await see(page, ".pane .badge", "fail");
    assert.ok((await rows(page)).length < 30);
    await page.getByLabel("Group").selectOption("");
    await page.getByLabel("Verdict").selectOption("fail");
    await see(page, ".index", "29 of 100 runs");
    await page.getByLabel("Search").fill("N71");
    await page.keyboard.press("Escape");
    assert.equal(await page.getByLabel("Search").inputValue(), "N71");
    assert.deepEqual(await rows(page), ["n71 <i id=injected>"]);
    await see(page, ".heads", "n70");
    assert.deepEqual(
      await page
        .locator(".text mark")
        .allTextContents()
        .then((marks) => marks.slice(0, 2)),
      ["71", "70"],
    );
    await see(page, ".beside .site", "name = name[:-1]");
    await see(page, ".call mark", "71");
    await page.keyboard.press("Enter");
    await page.keyboard.press("c");
    await see(page, ".pane > div > .text", String.raw`\x1b[31m71`);
    await page.getByLabel("Search").fill("");
    await page.keyboard.press("Escape");
    await page.keyboard.press("End");
    await page.keyboard.press("k");
    const last = await rows(page);
    await see(page, ".pane h2", last.at(-2));

    await open(page, "4", "Source");
    await see(page, ".line.rule", "if times > 70:");
    await see(page, "figcaption", "times");
    await page.locator(".dot.fail").last().click({ force: true });
    await see(page, ".pane .badge", "fail");
    await open(page, "5", "Curves");
    await see(page, ".card", "Precision against recall");
    assert.equal(await page.locator(".chart").count(), 4);
    assert.equal(await page.locator("#injected, img").count(), 0);

    await page.goto(pathToFileURL("diff.html").href);
    await see(page, "h1", "29 of 100 results changed");
    await see(page, ".condition", "approved");
    await open(page, "2", "Map");
    await open(page, "3", "Runs");
    await see(page, ".heads", "After");
    await see(page, ".change .text mark", ">");
    await open(page, "4", "Source");
    await see(page, "figcaption", "times");
  },
  { offline: true, colorScheme: "light" },
);
