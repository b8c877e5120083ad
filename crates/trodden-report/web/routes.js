// The distinct routes of each group.
import { facts, html, listRow, markCurrent, rowList } from "./dom.js";
import { count, counted, distance, duration } from "./format.js";
import { arrows, strokeLayer } from "./layers.js";
import { unpack } from "./projection.js";

/** @import { Route, Routes } from "./data.js" */
/** @import { MapView } from "./map.js" */

/** @param {Route} route */
const routeFacts = ({ row }) => [
  html("h2", {}, `Route ${row.route}`),
  facts([
    ["Group", count(row.group)],
    ["Trips", `${count(row.trips)}, ${count(100 * row.share)}% of the group`],
    ["Length", distance(row.length_m)],
    ["Duration", row.duration_s === null ? null : duration(row.duration_s)],
  ]),
  html("p", { style: "overflow-wrap: anywhere" }, html("small", {}, `Typical trip: ${row.typical_trip}`)),
];

export class RoutesView {
  #list = rowList();

  /**
   * @param {Routes} data
   * @param {MapView} map
   */
  constructor(data, map) {
    this.routes = data.routes;
    this.map = map;
    for (const route of data.routes) {
      const { row } = route;
      const note = [`${counted(row.trips, "trip")}, ${distance(row.length_m)} long`];
      const cells = {
        rank: `${row.route}`,
        name: `Group ${row.group}`,
        figure: `${count(100 * row.share)}%`,
        note,
      };
      this.#list.append(listRow(cells, () => this.#choose(route)));
    }
    const leftOut = data.summary.routes - data.routes.length;
    const more =
      leftOut > 0 && html("small", {}, `This page leaves out the ${count(leftOut)} of the smallest groups.`);
    this.panel = [
      html("div", { class: "block" }, html("h2", {}, counted(data.summary.routes, "route")), more),
      this.#list,
    ];
  }

  open() {
    this.#choose(null);
  }

  close() {
    this.#choose(null);
  }

  /** @param {Route?} chosen */
  #choose(chosen) {
    markCurrent(this.#list, chosen ? this.routes.indexOf(chosen) : -1);
    const shown = this.routes.filter(({ row }) => !chosen || row.group === chosen.row.group);
    const strokes = shown.map((route) => ({
      path: unpack(route.line),
      width: 1 + (chosen ? 8 : 2) * route.row.share,
      pick: () => this.#choose(route),
      tip: () => html("div", {}, ...routeFacts(route)),
    }));
    const own = strokes.filter((_, at) => shown[at] === chosen);
    const sample = (chosen?.sample ?? []).map((line) => ({ path: unpack(line), width: 1.2 }));
    this.map.show({
      layers: (pixel) => [
        strokeLayer("sample", sample, "odd", 0.4),
        strokeLayer("routes", strokes, "trip", 0.8),
        strokeLayer("route", [...own, ...arrows(own, pixel)], "odd"),
      ],
      legend: chosen
        ? [
            ["This route", "odd", 5],
            ["Some of its trips", "odd", 1],
            ["The group's other routes, wide by share", "trip", 3],
          ]
        : [["The typical trip of a route", "trip", 2]],
      card: chosen ? routeFacts(chosen) : undefined,
    });
    if (chosen) this.map.fit(strokes.flatMap(({ path }) => path));
  }
}
