// On a live feed: the alerts as they come, and fresh data every few seconds.
import { report } from "./data.js";
import { facts, html, listRow, markCurrent, rowList } from "./dom.js";
import { capitalised, count, counted, moment } from "./format.js";
import { dotLayer } from "./layers.js";
import { placeAt } from "./projection.js";

/** @import { Alert, Report } from "./data.js" */
/** @import { MapView } from "./map.js" */

const REFRESH_MS = 2000;
const MOST_ALERTS = 200;

/** @param {Alert} alert */
const alertPlace = (alert) => placeAt(alert.lon ?? alert.x ?? 0, alert.lat ?? alert.y ?? 0);
/** @param {Alert} alert */
const alertKind = (alert) => capitalised(alert.kind ?? alert.alert.replace("_", " "));

export class AlertsView {
  /** @type {Alert[]} The newest first. */
  #alerts = [];
  /** @type {Alert?} */
  #chosen = null;
  #list = rowList();
  #heading = html("h2", {}, "No alerts yet");
  #isStale = false;

  /** @param {MapView} map */
  constructor(map) {
    this.map = map;
    this.panel = [html("div", { class: "block" }, this.#heading), this.#list];
    // The query holds the token, if there is one.
    new EventSource(`alerts${location.search}`).onmessage = ({ data }) => this.#add(JSON.parse(data));
  }

  /** @param {Alert} alert */
  #add(alert) {
    if (alert.alert === "trip" || this.#alerts.some(({ id }) => id === alert.id)) return;
    this.#alerts = [alert, ...this.#alerts].slice(0, MOST_ALERTS);
    if (!this.#isStale) requestAnimationFrame(() => this.#draw());
    this.#isStale = true;
  }

  close() {
    this.#chosen = null;
    this.#draw();
  }

  #draw() {
    this.#isStale = false;
    const total = this.#alerts.length;
    this.#heading.textContent =
      total === MOST_ALERTS ? `The latest ${count(total)} alerts` : counted(total, "alert");
    const row = (/** @type {Alert} */ alert) =>
      listRow(
        { rank: "", name: alert.object ?? alert.trip ?? "", figure: alertKind(alert), note: [alert.reason] },
        () => {
          this.#chosen = alert;
          this.#draw();
          this.map.centre(alertPlace(alert));
        },
      );
    this.#list.replaceChildren(...this.#alerts.map(row));
    const chosen = this.#chosen;
    if (chosen) markCurrent(this.#list, this.#alerts.indexOf(chosen), false);
    this.map.overlay({
      layers: () => [
        dotLayer("alerts", this.#alerts.map(alertPlace), 3.5, "odd"),
        dotLayer("alert", chosen ? [alertPlace(chosen)] : [], 7, "ink"),
      ],
      legend: total ? [["Alerts", "odd", 0]] : [],
      card: chosen
        ? [
            html("h2", {}, alertKind(chosen)),
            html("p", {}, chosen.reason),
            facts([
              ["Object", chosen.object],
              ["Trip", chosen.trip],
              ["Time", moment(chosen.time)],
            ]),
          ]
        : undefined,
    });
  }
}

/** @type {(refreshed: () => void, status: HTMLElement) => Promise<void>} */
export async function keepFresh(refreshed, status) {
  for (;;) {
    await new Promise((resume) => setTimeout(resume, REFRESH_MS));
    if (document.hidden) continue;
    /** @type {Report?} */
    const fresh = await fetch(`map${location.search}`).then(
      (answer) => (answer.ok ? answer.json() : null),
      () => null,
    );
    status.textContent = `${report.title} · ${fresh ? "live" : "not answering"}`;
    if (!fresh) continue;
    // The first data, or a restart, brings a new grid.
    if (`${[fresh.origin, fresh.unit]}` !== `${[report.origin, report.unit]}`) return location.reload();
    Object.assign(report, fresh);
    refreshed();
  }
}
