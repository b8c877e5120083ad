// The corridors, over all time or one period.
import { timeChart } from "./charts.js";
import { facts, html, listRow, markCurrent, menu, rowList } from "./dom.js";
import { count, counted, distance, moment, speed } from "./format.js";
import { arrows, strokeLayer } from "./layers.js";
import { unpack } from "./projection.js";

/** @import { Corridor, Corridors, Place } from "./data.js" */
/** @import { MapView, Scene } from "./map.js" */

const [THINNEST_PX, WIDEST_PX] = [0.7, 6];

/** @type {(path: Place[], by: number) => Place[]} Keeps the two directions of a road from hiding each other. */
const shiftedRight = (path, by) =>
  path.map(([x, y], at) => {
    const [[x0, y0], [x1, y1]] = [path[at - 1] ?? path[at], path[at + 1] ?? path[at]];
    const share = by / (Math.hypot(x1 - x0, y1 - y0) || 1);
    return [x + (y1 - y0) * share, y - (x1 - x0) * share];
  });

/** @param {Corridor} corridor */
const corridorFacts = ({ row }) => [
  html("h2", {}, `Corridor ${row.corridor}`),
  facts([
    ["Within", row.within],
    ["Traffic", `${counted(row.traffic, "pass")} in all`],
    ["Objects", count(row.objects)],
    ["Length", distance(row.length_m)],
    ["Width", distance(row.width_m)],
    ["Speed", row.speed_mps === null ? null : speed(row.speed_mps)],
    ["First seen", row.first_seen && moment(row.first_seen)],
    ["Last seen", row.last_seen && moment(row.last_seen)],
  ]),
];

export class CorridorsView {
  /** @type {Corridor[]} */
  #shown = [];
  /** @type {Corridor?} */
  #chosen = null;
  #list = rowList();
  #chart = html("div");
  #when = html("small", { role: "status" });

  /**
   * @param {Corridors} data
   * @param {MapView} map
   */
  constructor(data, map) {
    this.data = data;
    this.map = map;
    const sets = [...new Set(data.corridors.map(({ row }) => row.within ?? ""))];
    this.set = menu(
      "Set",
      sets.map((name) => [name, name || "(no value)"]),
      () => this.open(),
    );
    const last = (data.corridors[0]?.periods.length ?? 0) - 1;
    this.period = html("input", {
      type: "range",
      min: -1,
      max: last,
      value: -1,
      "aria-label": "Time",
      input: () => this.#draw(),
    });
    const leftOut = data.summary.corridors - data.corridors.length;
    const head = html(
      "div",
      { class: "block" },
      html(
        "h2",
        {},
        `${counted(data.summary.corridors, "corridor")}${sets.length > 1 ? ` in ${sets.length} sets` : ""}`,
      ),
      sets.length > 1 && this.set,
      !data.corridors.length &&
        html("p", {}, "No way has enough objects and passes. The Method view has the thresholds."),
      ...(data.span ? [this.#chart, this.period, this.#when] : []),
      leftOut > 0 && html("small", {}, `This page leaves out the ${count(leftOut)} with the least traffic.`),
    );
    this.panel = [head, this.#list];
  }

  /** @param {CorridorsView} earlier It showed older data, and the user's choices carry over. */
  succeed(earlier) {
    this.period.value = earlier.period.value;
    this.#fill();
    const id = earlier.#chosen?.row.corridor;
    this.#choose(this.#shown.find(({ row }) => row.corridor === id) ?? null, false);
  }

  open() {
    this.#fill();
    this.#choose(null);
  }

  #fill() {
    this.#shown = this.data.corridors.filter(({ row }) => (row.within ?? "") === this.set.value);
    const rows = this.#shown.map((corridor) => {
      const { row } = corridor;
      const note = [`${counted(row.objects, "object")}, ${distance(row.width_m)} wide`];
      return listRow(
        {
          rank: `${row.corridor}`,
          name: `${distance(row.length_m)} long`,
          figure: counted(row.traffic, "pass"),
          note,
        },
        () => {
          this.#choose(corridor);
          this.map.fit(unpack(corridor.line));
        },
      );
    });
    this.#list.replaceChildren(...rows);
  }

  close() {
    this.#choose(null);
  }

  /** @param {Corridor?} corridor */
  #choose(corridor, scroll = true) {
    this.#chosen = corridor;
    markCurrent(this.#list, corridor ? this.#shown.indexOf(corridor) : -1, scroll);
    this.#draw();
  }

  #draw() {
    const period = this.data.span ? this.period.valueAsNumber : -1;
    this.#showPeriod(period);
    /** @type {(corridor: Corridor, period: number) => number} */
    const passes = ({ row, periods }, period) => row.traffic * (period < 0 ? 1 : periods[period] / 1000);
    // All periods and all sets share one scale, so that they can be compared.
    const peak = (/** @type {Corridor} */ one) =>
      period < 0 ? one.row.traffic : (one.row.traffic * Math.max(...one.periods)) / 1000;
    const most = Math.max(1, ...this.data.corridors.map(peak));
    const widthPx = (/** @type {number} */ amount) =>
      THINNEST_PX + (WIDEST_PX - THINNEST_PX) * Math.sqrt(amount / most);
    const used = this.#shown.filter((corridor) => passes(corridor, period) > 0).reverse();

    /** @param {number} pixel */
    const layers = (pixel) => {
      const strokes = used.map((corridor) => {
        const width = widthPx(passes(corridor, period));
        const path = shiftedRight(unpack(corridor.line), (width / 2 + 0.4) * pixel);
        return {
          path,
          width,
          pick: () => this.#choose(corridor),
          tip: () => html("div", {}, ...corridorFacts(corridor)),
        };
      });
      const chosen = strokes.filter((_, at) => used[at] === this.#chosen);
      return [
        strokeLayer("corridors", strokes, "trip", 0.85),
        strokeLayer("heads", arrows(strokes, pixel), "trip"),
        strokeLayer("chosen", [...chosen, ...arrows(chosen, pixel)], "odd"),
      ];
    };
    /** @type {Scene["legend"]} */
    const legend = [most, most / 10]
      .filter((amount) => amount >= 1 && used.length)
      .map((amount) => [
        `${counted(amount, "pass")}${period < 0 ? "" : " in this period"}`,
        "trip",
        widthPx(amount),
      ]);
    this.map.show({ layers, legend, card: this.#chosen ? corridorFacts(this.#chosen) : undefined });
  }

  /** @param {number} period */
  #showPeriod(period) {
    if (!this.data.span) return;
    const [[first, last], periods] = [this.data.span, this.data.corridors[0].periods];
    const travel = periods.map((_, at) =>
      this.#shown.reduce((sum, { row, periods }) => sum + row.traffic * row.length_m * periods[at], 0),
    );
    this.#chart.replaceChildren(timeChart(travel, period));
    const start = (/** @type {number} */ at) => moment(first + ((last - first) * at) / periods.length);
    this.#when.textContent =
      period < 0
        ? "All times. Slide to see one period."
        : `${start(period)} to ${start(period + 1)}. The list is for all times.`;
    this.period.setAttribute("aria-valuetext", this.#when.textContent);
  }
}
