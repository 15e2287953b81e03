// Where details come from: the page itself in a report, and the server in a review session.

import { applyTurn, data, isLive } from "./state.js";

const token = new URLSearchParams(location.search).get("token");
let seen = 0;

export async function call(action, run) {
  const response = await fetch("/api", {
    method: "POST",
    headers: { "x-runsayer-token": token },
    body: JSON.stringify({ action, run, edition: data.edition, seen }),
  }).catch(() => {
    throw new Error("runsayer is no longer running. Every answer that it took is saved.");
  });
  if (!response.ok) throw new Error(await response.text());
  const reply = await response.json();
  // A slow reply must not undo a later one.
  if (reply.turn && reply.seen > seen) {
    seen = reply.seen;
    applyTurn(reply.turn);
  }
  return reply;
}

// `details` is missing for a run that a report has left out.
export async function loadRun(id) {
  if (isLive) return await call("run", id);
  const comparison = data.comparisons[id];
  const other = comparison?.before ?? data.details[comparison?.other];
  return { details: data.details[id], comparison, other };
}

export async function loadFindings() {
  const { turn } = data;
  const findings = data.findings ?? (await call("findings"));
  if (data.turn === turn) data.findings = findings;
  return findings;
}
