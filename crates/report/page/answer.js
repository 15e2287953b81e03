// What the page opens on: the rule, how many runs fail, and how sure that is.

import { card, count, h, note, number, percent, prose, put } from "./dom.js";
import { legend } from "./map.js";
import { runBeside, siteLine } from "./run.js";
import { loadFindings, loadRun } from "./server.js";
import { data, isDiff, isLive, openRun, runs, standing, tally, VERDICTS, WORDS } from "./state.js";

const SURENESS = {
  "one-sided": ["unsure", "Not known"],
  unexplained: ["fail", "Not at all"],
  learning: ["unsure", "Not yet sure"],
  enough: ["pass", "Sure"],
};

export function tallyBar(counts) {
  const part = (it) => counts[it] > 0 && h(`i.${it}`, { style: { flexGrow: counts[it] } });
  return [h("div.bar", VERDICTS.map(part)), legend(counts)];
}

// With a `sample`, each condition says how many of those runs it holds in.
export function ruleText(terms, sample) {
  const condition = ({ says, example, sites, holds }, at) => {
    const shares =
      holds &&
      WORDS.sides.map(
        (word, side) => `${percent(holds[side], sample[side])} of those judged ${word}`,
      );
    return h(
      "div.condition",
      h(
        "p",
        at > 0 && h("span.note", "and "),
        prose(says),
        example && h("span.note", ` (for example ${example})`),
      ),
      sites.map(siteLine),
      shares && sample.every(Boolean) && note(`True in ${shares.join(", and in ")}.`),
    );
  };
  return terms.map((term, at) => [at > 0 && h("h3", "or when"), term.map(condition)]);
}

function headline(counts) {
  const all = count(data.total, isDiff ? "result" : "run");
  if (isDiff) return `${number(counts.fail)} of ${all} changed`;
  if (!isLive && !data.learner) return `${all}, and no oracle yet`;
  const verb = counts.fail === 1 ? "fails" : "fail";
  if (counts.fail > 0) return `${number(counts.fail)} of ${all} ${verb}`;
  return counts.unsure > 0 ? `None of ${all} is known to fail` : `None of ${all} fails`;
}

function ruleCard({ terms, words, rivals, sample }) {
  if (words) return card("The oracle", h("pre.words", words));
  if (terms.length === 0) {
    const how = isLive
      ? "Review some runs"
      : ["Label some runs with ", h("code", "runsayer review")];
    return card(
      "No rule yet",
      note(how, ": a rule needs a failing and a passing one. The map shows the groups of runs."),
    );
  }
  const rival = ([covered, says]) =>
    h("li", h("span.note", `${count(covered, "run")}: `), prose(says));
  const others =
    rivals.length > 0 &&
    h(
      "details",
      h("summary", `The labels fit ${count(rivals.length, "other rule")} as well`),
      h("ul", rivals.map(rival)),
    );
  return card("A run fails when", ruleText(terms, sample), others);
}

function surenessCard(counts) {
  const { state, notes } = data.learning;
  const [failing, passing] = data.labels;
  const decided = `It gives a verdict on ${percent(data.total - counts.unsure, data.total)} of the runs.`;
  const labels = `${count(failing + passing, "label")}: ${number(failing)} fail, ${number(passing)} pass.`;
  const isOfRules = isLive || data.learner === "rules";
  const [kind, word] = SURENESS[state];
  return card(
    "How sure it is",
    isOfRules && h(`p.sureness.${kind}`, word),
    h("p", labels, (isLive || data.learner) && ` ${decided}`),
    isOfRules && notes.map((it) => note(it)),
  );
}

function changeCards() {
  const part = ({ title, runs: size, sites, remarks }) =>
    h(
      "div.condition",
      h("p", h("b", count(size, "run")), " ", prose(title)),
      sites.map(siteLine),
      remarks.length > 0 && note(remarks.join("; ")),
    );
  const parts = data.parts.length ? data.parts.map(part) : note("Every result is as it was.");
  return card(
    "What changed",
    parts,
    data.notes.map((it) => note(it)),
  );
}

async function exampleCard() {
  const hasPair = (run) => standing(run) === "fail" && (isLive || data.comparisons[run.id]);
  const size = (run) => run.input.length + run.output.length;
  const run = runs
    .filter(hasPair)
    .reduce((best, it) => (best && size(best) <= size(it) ? best : it), null);
  const loaded = run && (await loadRun(run.id));
  if (!loaded?.other) return null;
  const more = h("button", { type: "button", onclick: () => openRun(run.id) }, "See their calls");
  const title = isDiff
    ? `One of them: ${run.name}`
    : "A failing run, beside the nearest that passes";
  return card(title, h("div.tools", more), runBeside(run, loaded, false));
}

export function answerView() {
  const counts = data.tally ?? tally(runs);
  const hasVerdicts = isLive || isDiff || data.learner;
  const base = data.base && note(`Against ${data.base.slice(0, 12)}`);
  const top = h("header.answer", h("h1", headline(counts)), base, hasVerdicts && tallyBar(counts));
  const element = h("div", top);
  const open = async () => {
    const [findings, example] = await Promise.all([loadFindings(), exampleCard()]);
    const mixed = data.mixed && card("Tests that fail only sometimes", h("pre.words", data.mixed));
    const cards = isDiff
      ? changeCards()
      : h("div.columns.even", ruleCard(findings), surenessCard(counts));
    const detailed = Object.keys(data.details ?? {}).length;
    const leftOut = `This report lists ${count(runs.length, "run")} and has the ${number(detailed)} most telling in full.`;
    put(element, top, mixed, cards, example, !isLive && detailed < data.total && note(leftOut));
  };
  return { element, open };
}
