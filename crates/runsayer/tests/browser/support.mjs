// A real Chromium, and the binary on the project in the working folder.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { chromium } = createRequire(import.meta.url)("playwright-core");

export function runsayer(...words) {
  const options = { encoding: "utf8", maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "ignore"] };
  try {
    return execFileSync(process.env.RUNSAYER, words, options);
  } catch (error) {
    // A finding is a result.
    if (error.status === 1) return error.stdout;
    throw error;
  }
}

export function ask(...words) {
  return JSON.parse(runsayer(...words, "--json"));
}

export async function serve(...words) {
  const server = spawn(process.env.RUNSAYER, ["review", "--web", ...words], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.on("exit", () => server.kill("SIGKILL"));
  const [line] = await once(createInterface(server.stdout), "line");
  return { server, address: line.replace("Open ", ""), exited: once(server, "exit") };
}

// It fails if a page has an error, opens a dialog, breaks its policy or asks another origin for anything.
export async function withPage(work, options = {}) {
  const browser = await chromium.launch({
    executablePath: "/usr/bin/chromium",
    // Chromium's sandbox does not work for root.
    chromiumSandbox: process.getuid() !== 0,
    args: ["--disable-gpu", "--disable-quic"],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, ...options });
    const troubles = [];
    page.on("pageerror", (error) => troubles.push(error.stack));
    page.on("dialog", (dialog) => troubles.push(`a dialog: ${dialog.message()}`));
    page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
    page.on(
      "request",
      (request) =>
        /^(file:|http:\/\/127.0.0.1:)/.test(request.url()) || troubles.push(request.url()),
    );
    try {
      await work(page);
    } finally {
      assert.deepEqual(troubles, []);
    }
  } finally {
    await browser.close();
  }
}

export async function see(page, selector, text) {
  await page.locator(selector, { hasText: text }).first().waitFor();
}

// Presses a key that the server must answer.
export async function answer(page, key) {
  await page.keyboard.press(key);
  await page.locator("main[aria-busy=false]").waitFor();
}

export async function open(page, key, title) {
  await page.keyboard.press(key);
  await see(page, "nav a[aria-current=page]", title);
}
