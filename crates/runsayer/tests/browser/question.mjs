// What a question shows of a call and of a table, and what a report says it left out.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { answer, open, see, serve, withPage } from "./support.mjs";

const { address, exited } = await serve();

await withPage(async (page) => {
  await page.goto(address);
  await see(page, ".text", 'name = "<i id=injected>"');
  await see(page, "h3", "Returned");
  await see(page, ".asked", "Asked because");
  await see(page, ".values .site", "lib.py:");
  await see(page, "th", "qty");
  await see(page, "td", "<i id=injected>");
  await page.getByText("As text").click();
  await see(page, "details .text", "name,qty");
  assert.equal(await page.locator("#injected").count(), 0);
  await answer(page, "q");

  await page.goto(pathToFileURL("report.html").href);
  await open(page, "3", "Runs");
  await see(page, ".variables", "… 2 more variables");
});

assert.deepEqual(await exited, [0, null]);
