// The ranked trips, and the roll-up by object.
import { profileChart, scoreChart } from "./charts.js";
import { facts, html, listRow, markCurrent, menu, rowList } from "./dom.js";
import { capitalised, count, counted, distance, duration, moment } from "./format.js";
import { arrows, dotLayer, strokeLayer } from "./layers.js";
import { unpack } from "./projection.js";

/** @import { Outliers, Trip, TripRow } from "./data.js" */
/** @import { MapView, Scene } from "./map.js" */

/** @type {Record<string, (row: TripRow) => number>} Lowest first. */
const ORDERS = {
  Rank: (row) => row.rank ?? Number.MAX_VALUE,
  "Extra length": (row) => -(row.extra_length_m ?? 0),
  Duration: (row) => -(row.duration_s ?? 0),
  Start: (row) => Date.parse(row.start_time ?? "") || 0,
};

/** @param {TripRow} row */
const kindOf = (row) => row.kind ?? (row.score === null ? "not scored" : "not flagged");

export class TripsView {
  /** @type {Trip[]} */
  #shown = [];
  /** @type {Trip?} */
  #chosen = null;
  #list = rowList();
  #note = html("small", { role: "status" });
  #search = html("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search trips",
    input: () => this.open(),
  });

  /**
   * @param {Outliers} data
   * @param {MapView} map
   */
  constructor(data, map) {
    this.data = data;
    this.map = map;
    const kinds = Object.entries(data.kinds).map(([kind, trips]) => [
      kind,
      `${capitalised(kind)} (${count(trips)})`,
    ]);
    this.kind = menu("Kind", [["", "All kinds"], ...kinds], () => this.open());
    this.order = menu(
      "Sort by",
      Object.keys(ORDERS).map((name) => [name, name]),
      () => this.open(),
    );
    const { flagged, trips, parameters } = data.summary;
    const head = html(
      "div",
      { class: "block" },
      html("h2", {}, `${count(flagged)} of ${count(trips)} trips are unusual`),
      scoreChart(data.histogram, /** @type {number?} */ (parameters.threshold)),
      this.#search,
      html("div", { class: "bar" }, this.kind, this.order),
      this.#note,
    );
    this.panel = [head, this.#list];
  }

  /** @param {string} object */
  searchFor(object) {
    this.#search.value = object;
    this.kind.value = "";
  }

  focus() {
    this.#search.focus();
  }

  open() {
    const words = this.#search.value.trim().toLowerCase();
    const isObject = this.data.trips.some(({ row }) => row.object?.toLowerCase() === words);
    /** @param {TripRow} row An object's whole name finds only its trips: `cab-1` is not `cab-12`. */
    const matches = (row) =>
      isObject
        ? row.object?.toLowerCase() === words
        : [row.trip, row.object, row.within, row.kind, row.reason].join(" ").toLowerCase().includes(words);
    const key = ORDERS[this.order.value];
    this.#shown = this.data.trips
      .filter(({ row }) => matches(row) && [row.kind, ""].includes(this.kind.value))
      .sort((a, b) => key(a.row) - key(b.row));
    const rows = this.#shown.map((trip) => {
      const { rank, score, reason } = trip.row;
      const note = [html("b", {}, capitalised(kindOf(trip.row))), reason && ` · ${reason}`];
      return listRow(
        { rank: `${rank ?? ""}`, name: trip.row.trip, figure: score?.toFixed(2) ?? "", note },
        () => this.#choose(trip),
      );
    });
    this.#list.replaceChildren(...rows);
    const leftOut = this.data.summary.flagged - this.data.trips.filter(({ row }) => row.flagged).length;
    const more = leftOut ? ` This page leaves out ${count(leftOut)} flagged trips of lower rank.` : "";
    this.#note.textContent = `${count(rows.length)} listed, from the top ${count(this.data.trips.length)} that this page holds.${more}`;
    this.#choose(this.#shown.find((trip) => trip === this.#chosen) ?? null);
  }

  close() {
    this.#choose(null);
  }

  /** @param {Trip?} trip */
  #choose(trip) {
    const hadTrip = this.#chosen !== null;
    this.#chosen = trip;
    markCurrent(this.#list, trip ? this.#shown.indexOf(trip) : -1);
    this.map.show(trip ? this.#detail(trip) : this.#overview());
    const usual = this.data.groups[trip?.row.group ?? 0]?.usual ?? [];
    if (trip) this.map.fit([...unpack(trip.line), ...unpack(usual)]);
    else if (hadTrip) this.map.fitAll();
  }

  /** @returns {Scene} */
  #overview() {
    const wantsFaults = this.kind.value === "data fault";
    const strokes = this.#shown
      .filter(({ row }) => row.flagged && (wantsFaults || row.kind !== "data fault"))
      .slice(0, 100)
      .map((trip) => ({
        path: unpack(trip.stretch ?? []),
        width: 1.4,
        pick: () => this.#choose(trip),
        tip: () =>
          html(
            "p",
            {},
            html("b", {}, `${trip.row.rank}. ${capitalised(kindOf(trip.row))}: `),
            trip.row.reason,
          ),
      }));
    const layers = () => [strokeLayer("stretches", strokes, "odd", 0.5)];
    return {
      layers,
      legend: strokes.length ? [[`Odd stretches of ${counted(strokes.length, "top trip")}`, "odd", 2]] : [],
    };
  }

  /** @type {(trip: Trip) => Scene} */
  #detail(trip) {
    const group = this.data.groups[trip.row.group ?? 0];
    /** @type {(lines: (number[] | null | undefined)[], width: number) => {path: [number, number][], width: number}[]} */
    const strokes = (lines, width) => lines.flatMap((line) => (line ? [{ path: unpack(line), width }] : []));
    const own = strokes([trip.line], 3);
    const ends = [own[0].path[0], own[0].path[own[0].path.length - 1]];
    /** @param {number} pixel */
    const layers = (pixel) => [
      strokeLayer("peers", strokes(group?.peers ?? [], 1.3), "peer", 0.55),
      strokeLayer("usual", strokes([group?.usual], 2.5), "usual"),
      strokeLayer("stretch", strokes([trip.stretch], 9), "odd"),
      strokeLayer("trip", [...own, ...arrows(own, pixel)], "trip"),
      dotLayer("ends", ends, 7, "trip"),
      dotLayer("start", ends.slice(0, 1), 4, "paper"),
    ];
    /** @type {Scene["legend"]} */
    const legend = [
      ["This trip, from ○ to ●", "trip", 3],
      ["Its odd stretch", "odd", 8],
      ["The usual route", "usual", 3],
      [`${group?.peers.length ?? 0} similar trips`, "peer", 1],
    ];
    return { layers, legend, card: this.#card(trip) };
  }

  /** @param {Trip} trip */
  #card({ row, profile }) {
    const close = html("button", { type: "button", "aria-label": "Close", click: () => this.close() }, "×");
    const title = html("h2", { style: "flex: 1" }, capitalised(kindOf(row)));
    const band = this.data.groups[row.group ?? 0]?.band;
    return [
      html("div", { class: "bar" }, title, close),
      html("p", {}, `${capitalised(row.reason ?? "it is close enough to its peers")}.`),
      html("p", { style: "overflow-wrap: anywhere" }, html("small", {}, row.trip)),
      facts([
        ["Object", row.object],
        ["Start", row.start_time && moment(row.start_time)],
        ["Length", `${distance(row.length_m)}, ${count(row.points)} fixes`],
        ["Duration", row.duration_s === null ? null : duration(row.duration_s)],
        ["Score", row.score === null ? null : `${row.score.toFixed(2)}, rank ${count(row.rank ?? 0)}`],
        ["Peers", row.peers === null ? null : count(row.peers)],
        ["Within", row.within],
      ]),
      ...(profile && band ? [profileChart(profile, band)] : []),
    ];
  }
}

/** @type {(data: Outliers, choose: (object: string) => void) => Node[]} */
export function objectsPanel(data, choose) {
  const list = rowList();
  list.dataset.follows = "no";
  for (const { rank, object, judged, unusual, expected, least_share, data_faults } of data.objects) {
    const faults = data_faults ? ` · ${count(data_faults)} data faults` : "";
    const note = [`${count(unusual)} unusual of ${count(judged)}, ${expected.toFixed(1)} expected${faults}`];
    const cells = {
      rank: `${rank}`,
      name: object ?? "(unnamed)",
      figure: `${(100 * least_share).toFixed(1)}%`,
      note,
    };
    list.append(listRow(cells, () => choose(object ?? "")));
  }
  const how =
    "Ranked by the share of unusual trips that each record shows at least, so that a few trips count for little.";
  const listed = `${count(data.objects.length)} of ${count(data.all_objects)} listed. Choose one to see which of its trips are near the top.`;
  return [
    html("div", { class: "block" }, html("h2", {}, "Objects"), html("p", {}, how), html("small", {}, listed)),
    list,
  ];
}
