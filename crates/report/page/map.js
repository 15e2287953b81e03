// A square for each run, by group and verdict.

import { card, count, h, note, number, prose, svg } from "./dom.js";
import {
  chosen,
  data,
  effectiveVerdict,
  go,
  isDiff,
  labelWords,
  openRun,
  runs,
  tally,
  VERDICTS,
  WORDS,
} from "./state.js";

const MAP_WIDTH = 720;

function squares(members, side) {
  const columns = Math.floor(MAP_WIDTH / side);
  const square = (at, inset, size) =>
    `M${(at % columns) * side + inset} ${Math.floor(at / columns) * side + inset}h${size}v${size}h${-size}z`;
  const gap = side > 8 ? 2 : 1;
  const paths = { fail: "", unsure: "", pass: "", label: "" };
  members.forEach((run, at) => {
    paths[effectiveVerdict(run)] += square(at, 0, side - gap);
    if (run.label) paths.label += square(at, (side - gap) / 3, (side - gap) / 3);
  });
  const tip = svg("title", {});
  const runAt = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const cell = (offset) => Math.floor((offset * MAP_WIDTH) / box.width / side);
    const column = cell(event.clientX - box.left);
    return column < columns && members[cell(event.clientY - box.top) * columns + column];
  };
  return svg(
    "svg",
    {
      viewBox: `0 0 ${MAP_WIDTH} ${Math.ceil(members.length / columns) * side}`,
      "aria-hidden": "true",
      onpointermove: (event) => {
        const run = runAt(event);
        tip.textContent = run
          ? `${run.name} ${labelWords(run)}\n${run.input}\n→ ${run.output}`
          : "";
      },
      onclick: (event) => runAt(event) && openRun(runAt(event).id),
    },
    tip,
    Object.entries(paths).map(([kind, d]) => svg("path", { d, class: kind })),
  );
}

export function legend(counts) {
  const entry = (verdict) =>
    h("span", h(`i.swatch.${verdict}`), counts && `${number(counts[verdict])} `, WORDS[verdict]);
  return h("div.legend", VERDICTS.filter((verdict) => counts?.[verdict] !== 0).map(entry));
}

export function mapView() {
  const side = runs.length <= 1000 ? 15 : runs.length <= 4000 ? 10 : runs.length <= 30_000 ? 6 : 3;
  const groups = data.groups.map((why, at) => ({ why, at, members: [] }));
  for (const verdict of VERDICTS) {
    for (const run of runs)
      if (effectiveVerdict(run) === verdict) groups[run.group].members.push(run);
  }
  for (const group of groups) group.counts = tally(group.members);
  const failingShare = ({ counts, members }) => (counts.fail + counts.unsure / 4) / members.length;
  const row = ({ why, at, members, counts }) => {
    const onclick = () => {
      Object.assign(chosen, { group: String(at), search: "", verdict: "", isLabelled: false });
      go("runs");
    };
    const title = h(
      "button.link",
      { type: "button", onclick },
      h("span.note", `${at + 1}. `),
      prose(why),
    );
    return h("div.group", h("div", title, legend(counts)), squares(members, side));
  };
  const present = groups
    .filter((group) => group.members.length > 0)
    .sort((a, b) => failingShare(b) - failingShare(a));
  const how = isDiff
    ? ""
    : " A group shares one fact, and keeps its number from `triage`; the most failing lead.";
  const element = card(
    `${count(runs.length, "run")} in ${count(present.length, "group")}`,
    note(prose(`A square is a run, and a dot is a label.${how}`)),
    present.map(row),
  );
  return { element };
}
