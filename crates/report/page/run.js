// One run in full: alone, beside the nearest that passes, or before beside after.

import { marked } from "./alignment.js";
import { callTree, callTrees } from "./calls.js";
import { count, h, note, number, prose } from "./dom.js";
import { badge, effectiveVerdict, isDiff, labelWords, runById } from "./state.js";

const SECTION_KINDS = ["input", "yielded", "output", "changed", "stdout", "stderr"];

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

function tableBlock({ header, rows, numeric, more }) {
  const line = (tag, cells) =>
    h(
      "tr",
      cells.map((cell, column) => h(`${tag}.${numeric[column] ? "numeric" : ""}`, cell)),
    );
  const body = rows.map((cells) => line("td", cells));
  return h(
    "div.text.table",
    { tabindex: 0 },
    h("table", h("thead", line("th", header)), h("tbody", body)),
    more > 0 && h("div.note", `and ${count(more, "more row")}`),
  );
}

export function sectionsOf(details) {
  const asText = (section) => h("details", h("summary.note", "As text"), textBlock(section));
  const body = (section) =>
    section.table ? [tableBlock(section.table), asText(section)] : textBlock(section);
  return details.sections.map((section) => h("div", h("h3", section.title), body(section)));
}

// Two texts show their differences best, so a table stays text unless both runs have the same.
function sectionsBeside(left, right) {
  return SECTION_KINDS.map((kind) => {
    const sides = [left, right].map(({ sections }) => sections.find((one) => one.kind === kind));
    const titles = [...new Set(sides.filter(Boolean).map((section) => section.title))];
    if (titles.length === 0) return null;
    const texts = sides.map((section) => section?.text ?? "");
    if (texts[0] === texts[1] && kind === "input") {
      const block = sides[0].table ? tableBlock(sides[0].table) : textBlock(sides[0]);
      return texts[0] && [h("h3", `${titles[0]}, the same in both`), block];
    }
    const pieces = marked(...texts);
    const blocks = sides.map((section, side) => textBlock(section, pieces[side]));
    const headings = titles.map((title) => h("h3", title));
    return [titles.length > 1 ? h("div.sides", headings) : headings, h("div.sides", blocks)];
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
    note([details?.ended, details?.origin, odds, label, overruled].filter(Boolean).join(" · ")),
    run.why && h("p.why", prose(run.why)),
  ];
}

export function runAlone(details) {
  return [sectionsOf(details), h("h3", "Calls"), callTree(details)];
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
    sectionsBeside(left, right),
    withCalls && [only, h("h3", "Calls"), callTrees(left, right)],
  );
}
