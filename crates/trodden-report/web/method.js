// The account of every row and every parameter, also as a paragraph to paste.
import { report } from "./data.js";
import { html } from "./dom.js";
import { count, counted } from "./format.js";

/** @import { Summary } from "./data.js" */

/** @type {(value: unknown) => string} */
function plain(value) {
  if (typeof value === "number") return value.toLocaleString("en", { maximumFractionDigits: 6 });
  if (Array.isArray(value)) return value.map(plain).join(", ");
  if (typeof value !== "object" || value === null) return String(value ?? "none");
  return Object.entries(value)
    .map(([name, part]) => `${plain(part)} (${name})`)
    .join(", ");
}

/** @type {(title: string, summary: Summary, result: string) => HTMLElement} */
function account(title, summary, result) {
  const { version, rows_read, rows_used, rows_dropped, parameters, ...counts } = summary;
  const dropped = Object.entries(rows_dropped).map(([reason, rows]) => [
    reason.replaceAll("_", " "),
    count(rows),
  ]);
  const settings = Object.entries(parameters).map(([name, value]) => [name, plain(value)]);
  const drops = dropped.length
    ? ` (dropped: ${dropped.map(([reason, rows]) => `${rows} ${reason}`).join("; ")})`
    : "";
  const paragraph = html(
    "p",
    { style: "user-select: all" },
    `We used Trodden ${version} on ${count(rows_used)} of ${count(rows_read)} rows${drops}. ${result} `,
    `The parameters were: ${settings.map((setting) => setting.join(" = ")).join("; ")}.`,
  );
  const rows = [
    ["rows read", count(rows_read)],
    ["rows used", count(rows_used)],
    ...dropped.map(([reason, rows]) => [`dropped: ${reason}`, rows]),
    ...Object.entries(counts).map(([name, value]) => [name.replaceAll("_", " "), plain(value)]),
    ...settings,
  ].map(([name, value]) => html("tr", {}, html("th", { scope: "row" }, name), html("td", {}, value)));
  const copy = html(
    "button",
    { type: "button", click: () => navigator.clipboard.writeText(paragraph.textContent) },
    "Copy this paragraph",
  );
  return html("div", { class: "block" }, html("h2", {}, title), paragraph, copy, html("table", {}, ...rows));
}

export function methodPanel() {
  const { outliers, corridors, routes, backdrop } = report;
  const blocks = [];
  if (outliers) {
    const { trips, scored, groups, flagged } = outliers.summary;
    const result = `Of ${count(trips)} trips, ${count(scored)} were scored in ${counted(groups, "source-destination group")} after MiPo (Yang, Tan and Rahardja 2022), and ${count(flagged)} were flagged.`;
    blocks.push(account("Unusual trips", outliers.summary, result));
  }
  if (corridors) {
    const isBatch = corridors.summary.parameters.method === "traclus";
    const method = isBatch
      ? "TRACLUS (Lee, Han and Whang 2007)"
      : "Micro-clusters after CC_TRS (Riyadh et al. 2017)";
    blocks.push(
      account(
        "Corridors",
        corridors.summary,
        `${method} gave ${counted(corridors.summary.corridors, "corridor")}.`,
      ),
    );
  }
  if (routes) {
    const result = `Clustering features after MiPo (Yang, Tan and Rahardja 2022) gave ${counted(routes.summary.routes, "route")}.`;
    blocks.push(account("Routes", routes.summary, result));
  }
  const limits = `The backdrop shows ${count(backdrop.dots.length / 2)} of ${count(backdrop.fixes)} fixes. Long lines are simplified, and only a sample of each trip's peers is drawn. The page holds real positions.`;
  return [...blocks, html("div", { class: "block" }, html("h2", {}, "This page"), html("p", {}, limits))];
}
