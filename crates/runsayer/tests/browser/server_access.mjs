// The server answers only its own page, and Ctrl-C ends it well.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { ask, serve } from "./support.mjs";

const { server, address, exited } = await serve();
const { origin, port, search, searchParams } = new URL(address);
const own = { origin, "x-runsayer-token": searchParams.get("token") };
const label = JSON.stringify({ action: "fail", edition: 1, run: 0 });

function send(path, headers = {}, body = undefined) {
  return new Promise((resolve, reject) => {
    const options = { method: body ? "POST" : "GET", headers, agent: false };
    request(origin + path, options, (response) => resolve(response.resume()))
      .on("error", reject)
      .end(body);
  });
}
const status = async (...given) => (await send(...given)).statusCode;

const listening = `:${Number(port).toString(16).toUpperCase().padStart(4, "0")} 00000000:0000 0A`;
assert.ok(readFileSync("/proc/net/tcp", "utf8").includes(`0100007F${listening}`));

const page = await send(`/${search}`);
assert.equal(page.statusCode, 200);
assert.match(
  page.headers["content-security-policy"],
  /^default-src 'none'; script-src 'sha256-[^']+';.*frame-ancestors 'none'/,
);
assert.doesNotMatch(page.headers["content-security-policy"], /unsafe/);
assert.equal(await status(`/${search}`, { host: "localhost:1" }), 200);

for (const path of ["/", "/?token=", `/${search.slice(0, -1)}`, `/${search}0`]) {
  assert.equal(await status(path), 403, path);
}
for (const host of [`elsewhere.example:${port}`, "localhost.example"]) {
  assert.equal(await status(`/${search}`, { host }), 403, host);
}
for (const headers of [
  { origin },
  { "x-runsayer-token": own["x-runsayer-token"] },
  { ...own, origin: "http://elsewhere.example" },
  { ...own, origin: "null" },
]) {
  assert.equal(await status("/api", headers, label), 403, JSON.stringify(headers));
}
for (const body of [
  "{",
  label.replace("0", "99"),
  label.replace("1", "2"),
  label.replace("fail", "burn"),
]) {
  assert.equal(await status("/api", own, body), 400, body);
}
assert.equal(await status("/api", own, " ".repeat(5000)), 413);
assert.equal(await status(`/store.sqlite${search}`), 404);
assert.equal(ask("status").labels, 0);

assert.equal(await status("/api", own, label), 200);
assert.equal(await status("/api", own, label.replace("fail", "pass").replace("0", "1")), 200);
server.kill("SIGINT");
assert.deepEqual(await exited, [0, null]);
assert.ok(ask("explain").rules);
