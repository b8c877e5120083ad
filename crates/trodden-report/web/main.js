// Sets the page up, and switches between its views.
import { CorridorsView } from "./corridors.js";
import { report } from "./data.js";
import { byId, html } from "./dom.js";
import { AlertsView, keepFresh } from "./live.js";
import { MapView } from "./map.js";
import { methodPanel } from "./method.js";
import { RoutesView } from "./routes.js";
import { watchTheme } from "./theme.js";
import { objectsPanel, TripsView } from "./trips.js";

/** @typedef {{panel: Node[], open?: () => void, close?: () => void}} View */

const mapView = new MapView();
/** @type {Record<string, View>} */
const views = {};
/** @type {View | undefined} */
let currentView;

/** @param {string} name */
function openView(name) {
  for (const tab of byId("tabs").children) tab.setAttribute("aria-current", String(tab.textContent === name));
  currentView = views[name];
  byId("panel").replaceChildren(...currentView.panel);
  currentView.open?.();
}

if (report.outliers) {
  const trips = new TripsView(report.outliers, mapView);
  const showTripsOf = (/** @type {string} */ object) => {
    trips.searchFor(object);
    openView("Trips");
    trips.focus();
  };
  views.Trips = trips;
  if (report.outliers.all_objects > 1) views.Objects = { panel: objectsPanel(report.outliers, showTripsOf) };
}
if (report.corridors) views.Corridors = new CorridorsView(report.corridors, mapView);
if (report.routes) views.Routes = new RoutesView(report.routes, mapView);
if (report.live) views.Alerts = new AlertsView(mapView);
views.Method = { panel: methodPanel() };

document.title = `${report.title} · Trodden`;
byId("title").textContent = report.title;
byId("tabs").append(
  ...Object.keys(views).map((name) => html("button", { type: "button", click: () => openView(name) }, name)),
);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") currentView?.close?.();
});
watchTheme(() => mapView.repaint());
openView(Object.keys(views)[0]);
mapView.fitAll();

/** Puts fresh corridors in place of the old, and leaves the camera and the scroll where they are. */
function refresh() {
  const earlier = views.Corridors;
  // A slider that is being dragged must not be replaced.
  if (!report.corridors || !(earlier instanceof CorridorsView) || earlier.period.matches(":active")) return;
  const [corridors, method] = [new CorridorsView(report.corridors, mapView), { panel: methodPanel() }];
  corridors.succeed(earlier);
  const shown = currentView === earlier ? corridors : currentView === views.Method ? method : null;
  Object.assign(views, { Corridors: corridors, Method: method });
  if (!shown) return;
  const panel = byId("panel");
  const scrolls = [panel, ...panel.children].map((part) => part.scrollTop);
  currentView = shown;
  panel.replaceChildren(...shown.panel);
  [panel, ...panel.children].forEach((part, at) => {
    part.scrollTop = scrolls[at] ?? 0;
  });
}

if (report.live) keepFresh(refresh, byId("title"));
