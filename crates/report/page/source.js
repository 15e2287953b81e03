// The source around the rule's lines, and the values that set the failing runs apart.

import { card, h, note, number, percent, put } from "./dom.js";
import { plot } from "./plots.js";
import { loadFindings } from "./server.js";
import { isDiff, WORDS } from "./state.js";

// So many lines around a marked one are always in sight.
const OPEN_CONTEXT = 7;

function sourceLine([at, text, isInRule, isSuspect, reached], sample) {
  const gauge = (kind, side) =>
    h(
      `span.gauge.${kind}`,
      reached[0] + reached[1] > 0 && [
        h("i", { style: { width: `${(100 * reached[side]) / Math.max(sample[side], 1)}%` } }),
        h("span", percent(reached[side], sample[side])),
      ],
    );
  const tag = (isInRule && "rule") || (isSuspect && "suspect");
  return h(
    `div.line.${tag || ""}`,
    ["fail", "pass"].map(gauge),
    h("span.number", at),
    h("code", text),
    tag && h("span.tag", tag),
  );
}

function sourceFile(title, lines, sample, basis) {
  const marks = lines.filter((line) => line[2] || line[3]).map((line) => line[0]);
  const sections = [];
  for (const line of lines) {
    const isNear = marks.some((mark) => Math.abs(mark - line[0]) <= OPEN_CONTEXT);
    const last = sections.at(-1);
    if (last?.isNear !== isNear || last.lines.at(-1)[0] + 1 !== line[0])
      sections.push({ isNear, lines: [] });
    sections.at(-1).lines.push(line);
  }
  const section = ({ isNear, lines: own }) => {
    const drawn = own.map((line) => sourceLine(line, sample));
    if (isNear || own.length < 3) return drawn;
    return h("details.fold", h("summary", `lines ${own[0][0]} to ${own.at(-1)[0]}`), drawn);
  };
  const head = h(
    "div.line.head",
    WORDS.sides.map((word) => h("span.gauge", word)),
  );
  const key = note(`Beside each line: the share of ${basis} that reached it.`);
  return card(title, key, h("div.source", head, sections.map(section)));
}

export function sourceView() {
  const element = h("div", note("Reading a sample of the runs…"));
  const open = async () => {
    const { sources, plots, sample, isOfTheBase } = await loadFindings();
    const [failing, passing] = WORDS.sides;
    const basis = `${number(sample[0])} ${failing} and ${number(sample[1])} ${passing} runs`;
    const noSource = isDiff
      ? "No rule of this diff points at a line of source."
      : "There is no rule that points at a line of source.";
    const version = isOfTheBase ? ", before the change" : "";
    const files = sources.length
      ? sources.map((file) => sourceFile(file.path + version, file.lines, sample, basis))
      : card("Source", note(noSource));
    const values = plots.length
      ? [note(`A dot is one of ${basis}.`), plots.map(plot)]
      : note(`No single number sets the ${failing} runs apart.`);
    put(
      element,
      h("div.columns", h("div", files), card(`Values in ${failing} and ${passing} runs`, values)),
    );
  };
  return { element, open };
}
