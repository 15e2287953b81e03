// What the page opens on: the rule, how many runs fail, and how sure that is.

import { card, count, h, note, number, percent, prose, put } from "./dom.js";
import { legend } from "./map.js";
import { runBeside, siteLine } from "./run.js";
import { loadFindings, loadRun } from "./server.js";
import {
  data,
  effectiveVerdict,
  isDiff,
  isLive,
  openRun,
  runs,
  tally,
  VERDICTS,
  WORDS,
} from "./state.js";
import { warningList } from "./warnings.js";

const SURENESS = {
  "one-sided": ["unsure", "Not known"],
  unexplained: ["fail", "Not at all"],
  learning: ["unsure", "Not yet sure"],
  enough: ["pass", "Sure"],
};

const CONCLUSION_TONES = { clear: "pass", findings: "fail", unchecked: "unsure" };

// Beside any other conclusion, nothing may read as if all were well.
const mayBeClear = !data.conclusion || data.conclusion.status === "clear";

// In a review session, the oracle is always that of today's labels.
function sureness(counts) {
  if (!isLive) return data.sureness;
  const [tone, word] = SURENESS[data.turn.state];
  return { tone, word, decided: data.total - counts.unsure, notes: data.turn.notes };
}

function conclusionBanner({ status, text, reasons }) {
  const reason = (sentence) => h("li", prose(sentence));
  return h(
    `section.conclusion.${CONCLUSION_TONES[status]}`,
    h("h2", prose(text)),
    reasons.length > 0 && h("ul", reasons.map(reason)),
  );
}

export function tallyBar(counts) {
  const part = (verdict) =>
    counts[verdict] > 0 && h(`i.${verdict}`, { style: { flexGrow: counts[verdict] } });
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
  if (counts.fail === 0 && !mayBeClear) return null;
  if (isDiff) return `${number(counts.fail)} of ${all} changed`;
  const lack = sureness(counts) ? "" : ", and no oracle yet";
  const verb = counts.fail === 1 ? "fails" : "fail";
  if (counts.fail > 0)
    return `${number(counts.fail)} of ${all} ${verb}${lack && ` by label${lack}`}`;
  if (lack) return all + lack;
  const isSure = counts.unsure === 0 && sureness(counts).tone === "pass";
  return isSure ? `None of ${all} fails` : `None of ${all} is known to fail`;
}

function ruleCard({ terms, words, rivals, sample }) {
  if (words) return card("The oracle", h("pre.words", words));
  if (terms.length === 0) {
    if (data.labels.every(Boolean) && !isLive) {
      return card("No rule yet", note(prose("The labels can give one: run `runsayer learn`.")));
    }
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
      h("summary", `Its labels fit ${count(rivals.length, "other rule")} as well`),
      h("ul", rivals.map(rival)),
    );
  return card("A run fails when", ruleText(terms, sample), others);
}

function surenessCard(counts) {
  const [failing, passing] = data.labels;
  const labels = `The store has ${count(failing + passing, "label")}: ${number(failing)} fail, ${number(passing)} pass.`;
  if (!sureness(counts)) return card("Labels", h("p", labels));
  const { tone, word, decided, notes } = sureness(counts);
  return card(
    "How sure the oracle is",
    h(`p.sureness.${tone === "pass" && !mayBeClear ? "" : tone}`, word),
    h("p", `It gives a verdict on ${percent(decided, data.total)} of the runs. ${labels}`),
    notes.map((line) => note(prose(line))),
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
  if (data.parts.length + data.notes.length === 0 && !mayBeClear) return null;
  const parts = data.parts.length
    ? data.parts.map(part)
    : mayBeClear && note("Every result is as it was.");
  return card(
    "What changed",
    parts,
    data.notes.map((line) => note(line)),
  );
}

async function exampleCard() {
  const hasPair = (run) => effectiveVerdict(run) === "fail" && (isLive || data.comparisons[run.id]);
  const size = (run) => run.input.length + run.output.length;
  const run = runs
    .filter(hasPair)
    .reduce((best, other) => (best && size(best) <= size(other) ? best : other), null);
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
  const title = headline(counts);
  const base = data.base && note(`Against ${data.base.slice(0, 12)}`);
  const hasVerdicts = isLive || isDiff || data.learner || counts.unsure < data.total;
  const top = [
    data.conclusion && conclusionBanner(data.conclusion),
    h("header.answer", title && h("h1", title), base, title && hasVerdicts && tallyBar(counts)),
    warningList(),
  ];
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
