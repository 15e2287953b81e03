// A value in every failing and passing run of a sample, with the rule's threshold.

import { chart, scaleFor } from "./chart.js";
import { h, note, prose, svg } from "./dom.js";
import { openRun, runById, WORDS } from "./state.js";

// Spreads equal values out, in the same way each time.
const GOLDEN = 0.618034;

export function plot({ title, place, threshold, points }) {
  const x = scaleFor([...points.map((point) => point[2]), threshold ?? points[0][2]]);
  const y = { share: (row) => 0.76 - 0.52 * row, ticks: [0, 1], text: (row) => WORDS.sides[row] };
  const dot =
    (atX, atY) =>
    ([id, isFailing, value], at) =>
      svg(
        "circle",
        {
          class: `dot ${isFailing ? "fail" : "pass"}`,
          cx: atX(value),
          cy: atY(Number(!isFailing) + 0.7 * (((at * GOLDEN) % 1) - 0.5)),
          r: 3,
          onclick: () => runById.has(id) && openRun(id),
        },
        svg("title", {}, `${runById.get(id)?.name ?? ""}: ${value}`),
      );
  const drawn = chart({ x, y, height: 150, left: 72, title }, (atX, atY) => [
    points.map(dot(atX, atY)),
    threshold !== null &&
      svg("line", { class: "threshold", x1: atX(threshold), x2: atX(threshold), y1: 8, y2: 126 }),
  ]);
  const remarks = [
    place && `${place[0]}:${place[1]}`,
    threshold !== null && "dashed: the rule's threshold",
    x.isLogarithmic && "logarithmic",
  ];
  return h(
    "figure",
    h("figcaption", prose(title)),
    note(remarks.filter(Boolean).join(" · ")),
    drawn,
  );
}
