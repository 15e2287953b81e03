// From no label to a saved oracle, by keyboard alone, while other commands use the store.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { answer, ask, open, runsayer, see, serve, withPage } from "./support.mjs";

const truth = (run) => (Number(run.slice(1, 3)) > 70 ? "fail" : "pass");
const labels = () => ask("runs").filter((run) => run.label);
const { address, exited } = await serve("--out", "oracle.toml", "--by", "Ada");

await withPage(async (page) => {
  const question = () => page.locator("h2.question").textContent();
  await page.goto(address);
  await see(page, ".sureness", "looking for a first failure");
  assert.equal(await question(), ask("next")[0].run);
  await see(page, ".text", "<b id=injected></script><img src=x onerror=alert(1)>");
  await see(page, ".text", String.raw`\x1b[31m`);
  await page.keyboard.press("d");
  await see(page, ".call", "greet(name=");

  const first = await question();
  await answer(page, "s");
  assert.notEqual(await question(), first);
  await answer(page, "u");
  assert.equal(await question(), first);

  let answers = 0;
  while (!(await page.locator(".sureness").textContent()).includes("you can stop")) {
    assert.doesNotMatch(await page.locator("main .card").first().textContent(), /guess|likely/);
    await answer(page, truth(await question())[0]);
    answers += 1;
    assert.ok(answers < 40);
  }
  await see(page, ".message", "guessed");
  await see(page, ".condition", "times > 70");
  assert.equal(labels().length, answers);
  assert.ok(labels().every((run) => run.by === "Ada" && run.label === truth(run.run)));

  const other = await question();
  runsayer("label", other, truth(other));
  await see(page, "h2", `${answers + 1} labels`);
  assert.equal(await question(), other);
  await answer(page, "n");
  assert.notEqual(await question(), other);

  await open(page, "2", "Answer");
  await see(page, "h1", "29 of 100 runs fail");
  await see(page, ".beside", "Output");
  await open(page, "5", "Source");
  await see(page, ".line.rule", "if times > 70:");
  await open(page, "6", "Curves");
  assert.ok((await page.locator(".chart circle").count()) > answers / 2);

  // A label from the list takes the place of another, and undo brings that one back.
  await open(page, "4", "Runs");
  await page.keyboard.press("/");
  await page.keyboard.type(other.slice(0, 4));
  await page.keyboard.press("Enter");
  await see(page, ".pane h2", other);
  await answer(page, "s");
  assert.equal(ask("runs").find((run) => run.run === other).skipped, true);
  await answer(page, "u");
  assert.equal(labels().length, answers + 1);

  writeFileSync("cases/n05 again", "5 again");
  runsayer("record", "--inputs", "cases", "--", "python3", "card.py");
  await see(page, ".message", "Reload");
  await page.reload();
  await see(page, ".index", "101 of 101 runs");
  assert.equal(await page.locator("#injected, img").count(), 0);
  await answer(page, "q");
  await see(page, "main", "Saved the oracle");
});

assert.deepEqual(await exited, [0, null]);
assert.ok(
  ask("judge", "--oracle", "oracle.toml").every(
    (row) => row.p_fail > 0.5 === (truth(row.run) === "fail"),
  ),
);
