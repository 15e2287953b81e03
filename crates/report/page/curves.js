// How the oracle came on with each label, and what `eval` measured.

import { chart, chartKey, curve, evenScale, SHARES } from "./chart.js";
import { card, h, note, percent, svg } from "./dom.js";
import { data, isLive, openRun, runById } from "./state.js";

const BASELINES = [
  ["tree", "a tree, on random labels"],
  ["crashed", "crashed"],
  ["input_size", "input size"],
];

function labelScale(numbers) {
  return evenScale(0, Math.max(...numbers), { whole: true });
}

function learningCards({ forecasts, decided }) {
  if (forecasts.length === 0) {
    return card(
      "The learning curve",
      note("It starts with the first label after a failing and a passing one."),
    );
  }
  const x = labelScale([...forecasts, ...decided].map((point) => point[0]));
  const decidedChart = chart(
    { x, y: SHARES, title: "Runs with a verdict", across: "labels" },
    (atX, atY) =>
      curve(
        decided.map(([labels, share]) => [
          atX(labels),
          atY(share),
          `${labels} labels: ${percent(share, 1)}`,
        ]),
        "learner",
      ),
  );
  const forecastChart = chart(
    { x, y: SHARES, title: "Forecasts of the answers", across: "labels" },
    (atX, atY) =>
      forecasts.map(([at, id, verdict, odds]) =>
        svg(
          "circle",
          {
            class: `dot solid ${verdict}`,
            cx: atX(at),
            cy: atY(odds),
            r: 4.5,
            onclick: () => runById.has(id) && openRun(id),
          },
          svg(
            "title",
            {},
            `${runById.get(id)?.name ?? ""}: ${percent(odds, 1)}, labelled ${verdict}`,
          ),
        ),
      ),
  );
  return [
    card(
      "The learning curve",
      note("The share of all runs that the rules were sure of, after so many labels."),
      decidedChart,
    ),
    card(
      "Each answer, as it was foreseen",
      note(
        "The chance of failure that earlier labels gave it. The questions are the hardest runs.",
      ),
      forecastChart,
      chartKey([
        ["fail", "labelled fail"],
        ["pass", "labelled pass"],
      ]),
    ),
  ];
}

function evaluationCards(curves) {
  if (!curves) {
    const how = note(
      "On a store with every run labelled, ",
      h("code", "runsayer eval"),
      " measures the learner, and its curves then show here.",
    );
    return card("On runs that it did not learn from", how);
  }
  const { learner, splits, stages } = curves;
  const series = [["learner", learner], ...BASELINES];
  const least = Math.min(0, ...stages.flatMap((stage) => series.map(([key]) => stage[key])));
  const axes = {
    x: labelScale(stages.map((stage) => stage.labels)),
    y: evenScale(least, 1),
    title: "MCC",
    across: "labels",
  };
  const scores = chart(axes, (atX, atY) =>
    series.toReversed().map(([key, name]) =>
      curve(
        stages.map((stage) => [
          atX(stage.labels),
          atY(stage[key]),
          `${name}: ${stage[key].toFixed(2)}`,
        ]),
        key,
      ),
    ),
  );
  const last = stages.slice(-3);
  const kinds = ["crashed", "tree", "learner"].slice(-last.length);
  const tradeOff = chart(
    { x: SHARES, y: SHARES, title: "Precision against recall", across: "recall" },
    (atX, atY) =>
      last.map((stage, at) =>
        curve(
          stage.thresholds.map(([from, recall, precision]) => [
            atX(recall),
            atY(precision),
            `failing from ${from}`,
          ]),
          kinds[at],
        ),
      ),
  );
  return [
    card(
      "On runs that it did not learn from",
      note(`Matthews correlation, where 1 is perfect; the mean of ${splits} splits.`),
      scores,
      chartKey(series),
    ),
    card(
      "Precision against recall",
      note("At each threshold on the chance of failure."),
      tradeOff,
      chartKey(last.map((stage, at) => [kinds[at], `${stage.labels} labels`])),
    ),
  ];
}

export function curvesView() {
  const whose =
    "These curves come from learning anew on the store's labels. They do not rate the oracle of this report.";
  const cards = h("div.grid", learningCards(data.learning), evaluationCards(data.curves));
  return { element: h("div", !isLive && data.learner && note(whose), cards) };
}
