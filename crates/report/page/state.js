// The data that the page came with, and what the user has chosen to see of it.

import { h } from "./dom.js";

export const data = JSON.parse(document.getElementById("data").textContent);
export const isLive = data.kind === "sitting";
export const isDiff = data.kind === "diff";

export const runs = data.runs.map(([id, name, group, input, output, why, verdict, odds, label]) => {
  return { id, name, group, input, output, why: data.whys[why], verdict, odds, label };
});
export const runById = new Map(runs.map((run) => [run.id, run]));

export const VERDICTS = isDiff ? ["fail", "pass"] : ["fail", "unsure", "pass"];
export const WORDS = isDiff
  ? { fail: "changed", pass: "unchanged", sides: ["changed", "unchanged"] }
  : { fail: "fail", unsure: "unsure", pass: "pass", sides: ["failing", "passing"] };
const LABELS = isDiff
  ? { fail: "rejected", pass: "approved" }
  : { fail: "labelled fail", pass: "labelled pass", skip: "skipped" };

export const chosen = { run: null, search: "", verdict: "", group: "", isLabelled: false };

// What a run counts as: a label outweighs the oracle.
export function effectiveVerdict(run) {
  return !isDiff && VERDICTS.includes(run.label) ? run.label : run.verdict;
}

export function tally(some) {
  const counts = { fail: 0, unsure: 0, pass: 0 };
  for (const run of some) counts[effectiveVerdict(run)] += 1;
  return counts;
}

export function badge(verdict) {
  return h(`span.badge.${verdict}`, WORDS[verdict]);
}

export function labelWords(run) {
  return LABELS[run.label] ?? "";
}

export function applyTurn(turn) {
  data.turn = turn;
  data.labels = turn.labels;
  data.learning = turn.learning;
  data.warnings = turn.warnings;
  data.findings = null;
  for (const run of runs) [run.verdict, run.odds, run.label] = turn.standings[run.id];
}

// The view changes at once, so that the next key does not go to the old one.
export function go(view) {
  if (location.hash === `#${view}`) return;
  history.pushState(null, "", `#${view}`);
  dispatchEvent(new Event("hashchange"));
}

export function openRun(id) {
  Object.assign(chosen, { run: id, search: "", verdict: "", group: "", isLabelled: false });
  go("runs");
}
