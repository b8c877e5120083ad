// The small charts, as SVG.
import { html, svg } from "./dom.js";
import { distance } from "./format.js";

/** @import { Outliers } from "./data.js" */

/** @type {(caption: string, width: number, height: number, marks: SVGElement[]) => HTMLElement} */
const figure = (caption, width, height, marks) =>
  html(
    "figure",
    {},
    html("figcaption", {}, caption),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": caption }, ...marks),
  );

/** @type {(x: number, y: number, anchor: string, text: string) => SVGElement} */
const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);

/** @type {(histogram: Outliers["histogram"], threshold: number?) => HTMLElement} */
export function scoreChart({ low, high, counts }, threshold) {
  const [width, base] = [366, 56];
  const across = (/** @type {number} */ score) => ((score - low) / (high - low)) * width;
  const [barWidth, tallest] = [width / counts.length, Math.log1p(Math.max(1, ...counts))];
  const marks = counts.map((trips, bin) => {
    const height = (Math.log1p(trips) / tallest) * (base - 6);
    const fill =
      threshold !== null && (bin + 0.5) * barWidth > across(threshold) ? "var(--odd)" : "var(--peer)";
    return svg("rect", { x: bin * barWidth, y: base - height, width: barWidth - 1, height, fill });
  });
  const step = Math.ceil((high - low) / 10);
  for (let score = Math.ceil(low / step) * step; score <= high; score += step) {
    marks.push(label(across(score), base + 12, "middle", `${score + 0}`));
  }
  if (threshold !== null) {
    const [x, isLeft] = [across(threshold), across(threshold) < 0.7 * width];
    marks.push(svg("line", { x1: x, x2: x, y1: 2, y2: base, stroke: "var(--ink)" }));
    marks.push(
      label(x + (isLeft ? 4 : -4), 10, isLeft ? "start" : "end", `threshold ${threshold.toFixed(2)}`),
    );
  }
  return figure("Trips by score, on a log scale", width, base + 14, marks);
}

/** @type {(profile: number[], band: number[][]) => HTMLElement} */
export function profileChart(profile, band) {
  const [width, top, base] = [284, 16, 84];
  const most = Math.max(1, ...profile, ...band.map((sector) => sector[2]));
  /** @param {number[]} values */
  const points = (values) =>
    values.map(
      (value, at) => `${(at / (values.length - 1)) * width},${base - (value / most) * (base - top)}`,
    );
  const [lows, middles, highs] = [0, 1, 2].map((at) => points(band.map((sector) => sector[at])));
  return figure(
    "MiPo profile: distance from the middle by sector, against the band of 80% of its peers",
    width,
    base + 14,
    [
      svg("polygon", { points: [...lows, ...highs.reverse()].join(" "), fill: "var(--peer)", opacity: 0.35 }),
      svg("polyline", { points: middles.join(" "), fill: "none", stroke: "var(--usual)" }),
      svg("polyline", {
        points: points(profile).join(" "),
        fill: "none",
        stroke: "var(--trip)",
        "stroke-width": 2.5,
      }),
      svg("line", { x1: 0, x2: width, y1: base, y2: base, stroke: "var(--rule)" }),
      label(0, top - 4, "start", distance(most)),
      label(0, base + 12, "start", "source"),
      label(width, base + 12, "end", "destination"),
    ],
  );
}

/** @type {(travel: number[], chosen: number) => HTMLElement} No period is chosen at -1. */
export function timeChart(travel, chosen) {
  const [width, base, most] = [366, 36, Math.max(...travel) || 1];
  const bars = travel.map((amount, period) => {
    const [barWidth, height] = [width / travel.length, (amount / most) * (base - 4)];
    const fill = chosen < 0 || period === chosen ? "var(--trip)" : "var(--rule)";
    return svg("rect", { x: period * barWidth, y: base - height, width: barWidth - 2, height, fill });
  });
  return figure("Travel on the corridors over time", width, base, bars);
}
