// Axes and scales for the charts.

import { h, svg } from "./dom.js";

function tickText(value) {
  const size = Math.abs(value);
  const isExtreme = size !== 0 && (size >= 1e7 || size < 1e-3);
  const short = Number(value.toPrecision(isExtreme ? 4 : 7));
  return isExtreme
    ? short.toExponential().replace("+", "")
    : short.toLocaleString("en", { maximumFractionDigits: 6 });
}

// A scale takes a value to a share of its axis, and has the values to name along it.
export function evenScale(low, high, { whole = false, text = tickText } = {}) {
  if (!(high > low)) return { share: () => 0.5, ticks: [low], text };
  const rough = high / 5 - low / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(
    whole ? 1 : 0,
    power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10),
  );
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: 7 }, (_, at) => (first + at) * step + 0);
  const share = (value) => (value / 2 - low / 2) / (high / 2 - low / 2);
  return { share, ticks: ticks.filter((tick) => tick <= high + step / 1e6), text };
}

// Values of very different sizes get a scale like a logarithm's, for either sign.
export function scaleFor(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const sizes = values
    .map(Math.abs)
    .filter(Boolean)
    .sort((a, b) => a - b);
  if (!(sizes.at(-1) > 50 * sizes[Math.floor(sizes.length / 3)])) {
    return evenScale(low, high, { whole: values.every(Number.isInteger) });
  }
  const unit = Math.log10(sizes[0]);
  const logarithm = (value) =>
    value === 0 ? 0 : Math.sign(value) * (1 + Math.max(0, Math.log10(Math.abs(value)) - unit));
  const share = (value) => (logarithm(value) - logarithm(low)) / (logarithm(high) - logarithm(low));
  const powers = Array.from(
    { length: Math.log10(sizes.at(-1)) - unit + 1 },
    (_, at) => 10 ** Math.ceil(unit + at),
  );
  const ticks = [];
  for (const value of [0, ...powers.flatMap((power) => [power, -power])]) {
    const isClear = ticks.every((other) => Math.abs(share(other) - share(value)) > 0.1);
    if (value >= low && value <= high && isClear) ticks.push(value);
  }
  return { share, ticks, text: tickText, isLogarithmic: true };
}

export const SHARES = evenScale(0, 1, { text: (share) => `${Math.round(100 * share)}%` });

// `draw` takes the functions from values to positions, and gives the marks.
export function chart({ x, y, height = 240, left = 44, title, across }, draw) {
  const [width, top, bottom, right] = [560, 14, across ? 42 : 26, 22];
  const atX = (value) => left + 8 + x.share(value) * (width - left - right - 8);
  const atY = (value) => height - bottom - y.share(value) * (height - top - bottom);
  const label = (text, properties) => svg("text", properties, text);
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    y.ticks.map((tick) => [
      svg("line", { class: "grid", x1: left, x2: width - right, y1: atY(tick), y2: atY(tick) }),
      label(y.text(tick), { x: left - 6, y: atY(tick) + 4, "text-anchor": "end" }),
    ]),
    x.ticks.map((tick) =>
      label(x.text(tick), { x: atX(tick), y: height - bottom + 17, "text-anchor": "middle" }),
    ),
    across &&
      label(across, { x: (width + left - right) / 2, y: height - 4, "text-anchor": "middle" }),
    draw(atX, atY),
  );
}

// `points` are positions, each with what to say of it.
export function curve(points, kind) {
  return svg(
    "g",
    { class: `curve ${kind}` },
    svg("polyline", { points: points.map(([x, y]) => `${x},${y}`).join(" ") }),
    points.map(([cx, cy, tip]) => svg("circle", { cx, cy, r: 3 }, svg("title", {}, tip))),
  );
}

// Each entry is a kind of mark and its name.
export function chartKey(entries) {
  return h(
    "div.legend",
    entries.map(([kind, name]) => h("span", h(`i.swatch.${kind}`), name)),
  );
}
