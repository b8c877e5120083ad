// One flat map for all data: Web Mercator about the data's middle, or the data's own plane.
import { land, report } from "./data.js";

/** @import { Packed, Place } from "./data.js" */

const RADIUS_M = 6378137;
const RADIANS = Math.PI / 180;
export const WORLD_M = 2 * Math.PI * RADIUS_M;

/** @param {number} latitude */
const northing = (latitude) =>
  RADIUS_M * Math.asinh(Math.tan(Math.max(-89.9, Math.min(89.9, latitude)) * RADIANS));

/** Where the map's origin lies in Web Mercator. */
export const mercatorOrigin = [report.origin[0] * RADIANS * RADIUS_M, northing(report.origin[1])];

/** @type {(east: number, north: number) => Place} From degrees or planar units off the origin. */
const flatten = (east, north) =>
  report.geographic
    ? [east * RADIANS * RADIUS_M, northing(report.origin[1] + north) - mercatorOrigin[1]]
    : [east, north];

/** @type {(cell: Place) => Place} */
export const placeOf = ([x, y]) => flatten(x * report.unit, y * report.unit);

/** @type {(x: number, y: number) => Place} From a longitude and a latitude, or planar coordinates. */
export const placeAt = (x, y) =>
  flatten(
    report.geographic ? ((x - report.origin[0] + 900) % 360) - 180 : x - report.origin[0],
    y - report.origin[1],
  );

/** @param {Packed} packed */
export function unpack(packed) {
  const places = [];
  for (let at = 0, x = 0, y = 0; at < packed.length; at += 2) {
    x += packed[at];
    y += packed[at + 1];
    places.push(placeOf([x, y]));
  }
  return places;
}

/** @param {number} y The ground distance of one map unit is shorter away from the equator. */
export const metresPerUnit = (y) =>
  report.geographic ? 1 / Math.cosh((y + mercatorOrigin[1]) / RADIUS_M) : 1;

/** The coasts, broken where they cross the far side of the Earth. */
export function coasts() {
  /** @type {Place[][]} */
  const lines = [];
  if (!land) return lines;
  const { scale, translate } = land.transform;
  for (const arc of land.arcs) {
    let [x, y, lastEast] = [0, 0, Number.POSITIVE_INFINITY];
    for (const step of arc) {
      x += step[0];
      y += step[1];
      const east = ((x * scale[0] + translate[0] - report.origin[0] + 900) % 360) - 180;
      if (Math.abs(east - lastEast) > 180) lines.push([]);
      lines[lines.length - 1].push(flatten(east, y * scale[1] + translate[1] - report.origin[1]));
      lastEast = east;
    }
  }
  return lines;
}
