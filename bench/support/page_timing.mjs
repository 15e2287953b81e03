// Prints how long the page takes in Chromium, as JSON. It is run in a folder that has a store,
// report.html, and truth.json with each run's verdict.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { serve, withPage } from "../../crates/runsayer/tests/browser/support.mjs";

const ANSWERS = 40;
const truth = JSON.parse(readFileSync("truth.json", "utf8"));
const { server, address, exited } = await serve();
const seconds = {};

// From the key to the frame after the page has drawn its answer.
function timeKey(key) {
  const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (async () => {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    await new Promise((resolve) => setTimeout(resolve));
    while (document.querySelector("main[aria-busy=true]"))
      await new Promise((resolve) => setTimeout(resolve, 1));
    await drawn();
    return (performance.now() - start) / 1000;
  })();
}

await withPage(async (page) => {
  const opening = async (url, selector) => {
    const start = performance.now();
    await page.goto(url);
    await page.locator(selector).first().waitFor();
    return (performance.now() - start) / 1000;
  };
  seconds.report = [await opening(pathToFileURL("report.html").href, ".beside")];
  seconds.browsing = [];
  for (const key of "23jjjjjjjjckk451") seconds.browsing.push(await page.evaluate(timeKey, key));
  seconds.review = [await opening(address, "h2.question")];
  seconds.answers = [];
  while (seconds.answers.length < ANSWERS) {
    const run = await page.locator("h2.question").textContent();
    seconds.answers.push(await page.evaluate(timeKey, truth[run][0]));
  }
});
server.kill("SIGKILL");
await exited;
console.log(JSON.stringify(seconds));
