// A report's headline, rule, confidence and warnings agree with its labels and its one oracle.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { answer, ask, see, serve, withPage } from "./support.mjs";

await withPage(async (page) => {
  const visit = (file) => page.goto(pathToFileURL(file).href);

  await visit("labels.html");
  await see(page, "h1", "1 of 100 runs fails by label, and no oracle yet");

  for (const file of ["behind.html", "file.html"]) {
    await visit(file);
    await see(page, "h1", "29 of 100 runs fail");
    await see(page, ".conclusion.fail", "runsayer judge fails");
    await see(page, ".sureness", "Behind the labels");
    await see(page, ".card", "learned from 1 failing and 1 passing labels");
    await see(page, ".warnings", "oracle-untested");
    await see(page, ".warnings", "idle-fact");
  }

  await visit("tree.html");
  await see(page, ".card", "it was right in");
  await see(page, ".sureness", "Tested on held-out labels");

  await visit("stale.html");
  await see(page, ".warnings", "stale-labels");
  await see(page, ".warnings", "code-changed");
  assert.equal(await page.locator(".sureness.pass").count(), 0);

  for (const [status, tone] of [
    ["findings", "fail"],
    ["unchecked", "unsure"],
    ["clear", "pass"],
  ]) {
    const conclusion = JSON.stringify({ status, text: "The conclusion", reasons: ["A reason"] });
    const html = readFileSync("same.html", "utf8");
    writeFileSync(
      `${status}.html`,
      html.replace(/"conclusion": ?\{[^}]*\}/, `"conclusion":${conclusion}`),
    );
    await visit(`${status}.html`);
    await see(page, `main > div > .conclusion.${tone}:first-child`, "A reason");
    const headlines = status === "clear" ? ["0 of 100 results changed"] : [];
    assert.deepEqual(await page.locator("h1").allTextContents(), headlines);
    if (status === "clear") await see(page, "main", "Every result is as it was");
    else assert.doesNotMatch(await page.locator("main").textContent(), /0 of|unchanged|as it was/);
  }

  const tree = ask("explain");
  const { address, exited } = await serve();
  await page.goto(address);
  await see(page, ".warnings", "stale-labels");
  await see(page, ".warnings", "--learner tree");
  assert.equal(await page.getByRole("button", { name: "Save the oracle" }).count(), 0);
  await answer(page, "q");
  await see(page, "main", "The sitting is over");
  assert.deepEqual(await exited, [0, null]);
  assert.deepEqual(ask("explain"), tree);
});
