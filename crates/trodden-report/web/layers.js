// What the map draws: the backdrop, lines, and arrows along them.
import { report } from "./data.js";
import { coasts, mercatorOrigin, unpack, WORLD_M } from "./projection.js";
import { colour } from "./theme.js";

/** @import { Place } from "./data.js" */
/** @import { Layer } from "@deck.gl/core" */

/** @typedef {{path: Place[], width: number, pick?: () => void, tip?: () => Node}} Stroke Widths are in pixels. */

const ARROW_SPACING_PX = 110;
/** The outlines are good to about this, so they go when a pixel shows much less. */
const COAST_DETAIL_M = 100;

let [dots, dotPlaces] = [report.backdrop.dots, unpack(report.backdrop.dots)];
const coastStrokes = coasts().map((path) => ({ path, width: 1 }));

/** @type {(id: string, strokes: Stroke[], name: string, opacity?: number) => Layer} */
export const strokeLayer = (id, strokes, name, opacity = 1) =>
  new deck.PathLayer({
    id,
    data: strokes,
    getWidth: (/** @type {Stroke} */ stroke) => stroke.width,
    getColor: colour(name, opacity),
    widthUnits: "pixels",
    jointRounded: true,
    capRounded: true,
    pickable: Boolean(strokes[0]?.pick),
    autoHighlight: true,
    highlightColor: colour("ink"),
  });

/** @type {(id: string, places: Place[], radius: number, name: string, opacity?: number) => Layer} */
export const dotLayer = (id, places, radius, name, opacity = 1) =>
  new deck.ScatterplotLayer({
    id,
    data: places,
    getPosition: (/** @type {Place} */ place) => place,
    getFillColor: colour(name, opacity),
    radiusUnits: "pixels",
    radiusScale: radius,
  });

/** @type {(strokes: Stroke[], pixel: number) => Stroke[]} `pixel` is its size on the map. */
export function arrows(strokes, pixel) {
  return strokes.flatMap(({ path, width }) => {
    const steps = path.slice(1).map(([x, y], at) => Math.hypot(x - path[at][0], y - path[at][1]));
    const length = steps.reduce((sum, step) => sum + step, 0);
    const spacing = length / Math.min(40, Math.round(length / pixel / ARROW_SPACING_PX));
    const size = (3 + 0.7 * width) * pixel;
    /** @type {Stroke[]} */
    const heads = [];
    let ahead = spacing / 2;
    steps.forEach((step, at) => {
      const [[x0, y0], [x1, y1]] = [path[at], path[at + 1]];
      for (; ahead < step; ahead += spacing) {
        const [east, north] = [(x1 - x0) / step, (y1 - y0) / step];
        const [x, y] = [x0 + east * ahead, y0 + north * ahead];
        /** @type {(side: number) => Place} */
        const barb = (side) => [
          x - size * (1.3 * east + side * north),
          y - size * (1.3 * north - side * east),
        ];
        heads.push({
          path: [barb(0.9), [x, y], barb(-0.9)],
          width: Math.min(2.5, Math.max(1.2, 0.6 * width)),
        });
      }
      ahead -= step;
    });
    return heads;
  });
}

/** @param {number} pixel */
export function backdropLayers(pixel) {
  if (dots !== report.backdrop.dots) [dots, dotPlaces] = [report.backdrop.dots, unpack(report.backdrop.dots)];
  const opacity = Math.min(0.7, Math.max(0.25, 110 / Math.sqrt(dotPlaces.length)));
  const coast = strokeLayer("coast", pixel > COAST_DETAIL_M ? coastStrokes : [], "peer", 0.7);
  return [coast, dotLayer("dots", dotPlaces, 0.9, "dots", opacity)];
}

/** @type {Map<string, HTMLImageElement>} */
const tileImages = new Map();

/** @type {(template: string, view: number[], pixel: number, loaded: () => void) => Layer[]} */
export function tileLayers(template, [west, south, east, north], pixel, loaded) {
  const zoom = Math.max(0, Math.min(18, Math.round(Math.log2(WORLD_M / 256 / pixel))));
  const [across, size] = [2 ** zoom, WORLD_M / 2 ** zoom];
  const [left, top] = [-WORLD_M / 2 - mercatorOrigin[0], WORLD_M / 2 - mercatorOrigin[1]];
  const layers = [];
  for (let x = Math.floor((west - left) / size); left + x * size < east; x++) {
    for (let y = Math.max(0, Math.floor((top - north) / size)); y < across && top - y * size > south; y++) {
      const column = ((x % across) + across) % across;
      const src = template.replace("{z}", `${zoom}`).replace("{x}", `${column}`).replace("{y}", `${y}`);
      const image =
        tileImages.get(src) ?? Object.assign(new Image(), { crossOrigin: "anonymous", onload: loaded, src });
      tileImages.set(src, image);
      /** @type {[number, number, number, number]} */
      const bounds = [left + x * size, top - (y + 1) * size, left + (x + 1) * size, top - y * size];
      if (image.naturalWidth)
        layers.push(new deck.BitmapLayer({ id: `${zoom}/${x}/${y}`, image, bounds, opacity: 0.5 }));
    }
  }
  return layers;
}
