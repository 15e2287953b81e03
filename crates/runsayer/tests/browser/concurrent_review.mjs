// No answer goes to a run that its giver has not seen, and none takes another person's away.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { answer, ask, open, runsayer, see, serve, withPage } from "./support.mjs";

const truth = (run) => (Number(run.slice(1, 3)) > 70 ? "fail" : "pass");
const labelled = () => ask("runs").filter((run) => run.label);
const labelOf = (name) => ask("runs").find((run) => run.run === name).label;
const nameOf = (times) => `n${times} <i id=injected>`;
const { address, exited } = await serve("--by", "Ada");

await withPage(async (page) => {
  const question = () => page.locator("h2.question").textContent();
  const idle = () => page.locator("main[aria-busy=false]").waitFor();
  await page.goto(address);

  // The second click comes when the next question already takes answers.
  const first = await question();
  await page.getByRole("button", { name: "Pass" }).click();
  await idle();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await idle();
  assert.deepEqual(
    labelled().map((run) => run.run),
    [first],
  );

  // The button has the focus now, so Enter presses it.
  for (const [at, key] of ["Enter", "p"].entries()) {
    for (let repeat = 0; repeat < 4; repeat += 1) {
      await page.keyboard.down(key);
      await idle();
    }
    await page.keyboard.up(key);
    assert.equal(labelled().length, at + 2, key);
  }
  for (let left = 3; left > 0; left -= 1) await answer(page, "u");

  await page.keyboard.type("off");
  await page.keyboard.type("/off");
  assert.equal(await page.getByLabel("Search").inputValue(), "off");
  assert.equal(labelled().length, 0);
  await page.getByLabel("Search").fill("");
  await page.keyboard.press("Escape");
  await sleep(700);

  await open(page, "1", "Review");
  const held = await question();
  const [failing, passing] = [
    [98, 99],
    [10, 11],
  ].map((pair) => pair.map(nameOf).find((name) => name !== held));
  runsayer("label", failing, "fail");
  runsayer("label", passing, "pass");
  await see(page, "h2", "2 labels");
  await see(page, ".warnings", "oracle-untested");
  assert.equal(await question(), held);

  await answer(page, "s");
  runsayer("label", held, truth(held), "--by", "Grace");
  await answer(page, "u");
  await see(page, ".message", "someone else");
  assert.equal(labelOf(held), truth(held));

  const taken = await question();
  runsayer("label", taken, truth(taken));
  await see(page, ".meanwhile", "meanwhile");
  assert.equal(await question(), taken);
  await answer(page, "s");
  assert.notEqual(await question(), taken);
  assert.equal(labelOf(taken), truth(taken));

  await open(page, "4", "Runs");
  await page.getByLabel("Search").fill(passing.slice(0, 4));
  await page.getByLabel("Verdict").selectOption("pass");
  await page.locator(".list").focus();
  await see(page, ".pane h2", passing);
  const counts = () => page.getByLabel("Verdict").locator("option").allTextContents();
  const before = await counts();
  runsayer("label", passing, "fail");
  await see(page, ".pane .heading .badge", "fail");
  assert.notDeepEqual(await counts(), before);
  await answer(page, "p");
  assert.deepEqual(await counts(), before);

  await answer(page, "q");
  await see(page, "main", "Saved the oracle");
});

assert.deepEqual(await exited, [0, null]);
