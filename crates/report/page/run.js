// One run in full: alone, beside the nearest that passes, or before beside after.

import { marked } from "./alignment.js";
import { callTree, callTrees } from "./calls.js";
import { count, h, note, number, prose } from "./dom.js";
import { badge, effectiveVerdict, isDiff, labelWords, runById } from "./state.js";

const STREAMS = [
  ["input", "Input"],
  ["output", "Output"],
  ["stdout", "Stdout"],
  ["stderr", "Stderr"],
];

function textBlock(stream, pieces = stream?.text) {
  if (!stream?.text) return h("div.text.empty", "nothing");
  return h(
    "div.text",
    { tabindex: 0 },
    stream.before > 0 && h("div.note", `after ${count(stream.before, "byte")}`),
    h("pre", pieces),
    stream.after > 0 && h("div.note", `and ${number(stream.after)} more bytes`),
  );
}

export function streamsOf(details) {
  const present = STREAMS.filter(([key]) => details[key]);
  const title = (key, name) => (key === "output" ? `${name} (${details.ended})` : name);
  return present.map(([key, name]) => h("div", h("h3", title(key, name)), textBlock(details[key])));
}

function streamsBeside(left, right) {
  return STREAMS.filter(([key]) => left[key] || right[key]).map(([key, name]) => {
    const texts = [left, right].map((details) => details[key]?.text ?? "");
    if (texts[0] === texts[1] && key === "input") {
      return texts[0] && [h("h3", "Input, the same in both"), textBlock(left[key])];
    }
    const pieces = marked(...texts);
    const blocks = [left, right].map((details, side) => textBlock(details[key], pieces[side]));
    return [h("h3", name), h("div.sides", blocks)];
  });
}

export function siteLine([path, line, source]) {
  return h("div.site", h("span.place", `${path}:${line}`), source && h("code", source));
}

function linesOnlyIn({ lines, count: all }) {
  const more = all > lines.length && note(`and ${number(all - lines.length)} more`);
  return h("div", lines.map(siteLine), all === 0 && note("None."), more);
}

export function runHeading(run, details) {
  const odds = run.odds !== null && `${run.odds}% likely to fail`;
  const isOverruled = run.verdict !== "unsure" && run.verdict !== effectiveVerdict(run);
  const overruled = isOverruled && `the oracle alone says ${run.verdict}`;
  const label = isDiff ? labelWords(run) : details?.label && `label: ${details.label}`;
  return [
    h("div.heading", badge(effectiveVerdict(run)), h("h2", run.name)),
    note([details?.ended, odds, label, overruled].filter(Boolean).join(" · ")),
    run.why && h("p.why", prose(run.why)),
  ];
}

export function runAlone(details) {
  return [streamsOf(details), h("h3", "Calls"), callTree(details)];
}

// `loaded` has a comparison. Without `withCalls`, it is short enough for a summary.
export function runBeside(run, { details, other, comparison }, withCalls) {
  const [left, right] = isDiff ? [other, details] : [details, other];
  const titles = isDiff
    ? [h("b", "Before"), h("b", "After")]
    : [
        [badge(effectiveVerdict(run)), h("b", run.name)],
        [badge("pass"), h("b", runById.get(comparison.other)?.name ?? other.name)],
      ];
  const heads = [left, right].map((details, side) =>
    h("div", titles[side], h("span.note", details.ended)),
  );
  const only = comparison.only?.some((side) => side.count > 0) && [
    h("h3", "Lines that only one of them reached"),
    h("div.sides", comparison.only.map(linesOnlyIn)),
  ];
  return h(
    `div.beside.${isDiff ? "change" : ""}`,
    h("div.sides.heads", heads),
    streamsBeside(left, right),
    withCalls && [only, h("h3", "Calls"), callTrees(left, right)],
  );
}
