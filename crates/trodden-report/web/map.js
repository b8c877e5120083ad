// The map: its camera, scale bar, legend, tooltip and card.
import { report } from "./data.js";
import { byId, html } from "./dom.js";
import { distance } from "./format.js";
import { backdropLayers, tileLayers } from "./layers.js";
import { metresPerUnit, placeOf } from "./projection.js";

/** @import { Place } from "./data.js" */
/** @import { Stroke } from "./layers.js" */
/** @import { Layer } from "@deck.gl/core" */

/**
 * @typedef {object} Scene
 * @property {(pixel: number) => Layer[]} layers Given the size of a pixel on the map.
 * @property {[string, string, number][]} legend The meaning, colour and width of each kind of line.
 * @property {Node[]} [card]
 */

const MARGIN_PX = 44;

export class MapView {
  /** @type {Scene} */
  #scene = { layers: () => [], legend: [] };
  /** @type {Scene} It stays when the scene changes. */
  #overlay = { layers: () => [], legend: [] };
  /** @type {{pixel: number, layers: Layer[]}?} */
  #drawn = null;
  /** @type {{target: Place, zoom: number}} */
  #camera = { target: [0, 0], zoom: 0 };
  #showsTiles = Boolean(report.tiles);

  #deck = new deck.Deck({
    parent: /** @type {HTMLDivElement} */ (byId("map")),
    views: new deck.OrthographicView({ flipY: false }),
    controller: true,
    pickingRadius: 5,
    getCursor: ({ isHovering }) => (isHovering ? "pointer" : "grab"),
    onViewStateChange: ({ viewState: { target = [0, 0], zoom } }) =>
      this.#look([target[0], target[1]], Number(zoom)),
    onHover: ({ object, x, y }) => this.#showTip(object, x, y),
    onClick: ({ object }) => object?.pick?.(),
    onError: (error) =>
      byId("map").replaceChildren(html("p", { class: "block" }, `The map needs WebGL 2: ${error.message}`)),
  });

  constructor() {
    /** @type {(text: string, label: string, click: () => void) => HTMLElement} */
    const button = (text, label, click) =>
      html("button", { type: "button", title: label, "aria-label": label, click }, text);
    const toggleTiles = () => {
      this.#showsTiles = !this.#showsTiles;
      this.#draw();
    };
    byId("controls").append(
      button("+", "Zoom in", () => this.#look(this.#camera.target, this.#camera.zoom + 1)),
      button("−", "Zoom out", () => this.#look(this.#camera.target, this.#camera.zoom - 1)),
      button("⌂", "Show all", () => this.fitAll()),
      report.tiles ? button("▦", "Map tiles", toggleTiles) : "",
    );
  }

  /** @param {Scene} scene */
  show(scene) {
    this.#scene = scene;
    const card = scene.card ?? this.#overlay.card;
    byId("card").hidden = !card;
    byId("card").replaceChildren(...(card ?? []));
    const entries = [...scene.legend, ...this.#overlay.legend, ["Fixes", "dots", 0]].map(
      ([text, name, width]) => {
        const style = width
          ? `height: ${width}px; background: var(--${name})`
          : `border-top: 2px dotted var(--${name})`;
        return html("li", {}, html("span", { class: "swatch", style }), `${text}`);
      },
    );
    byId("legend").replaceChildren(...entries);
    this.repaint();
  }

  /** @param {Scene} overlay */
  overlay(overlay) {
    this.#overlay = overlay;
    this.show(this.#scene);
  }

  /** @param {Place} place */
  centre(place) {
    this.#look(place, this.#camera.zoom);
  }

  repaint() {
    this.#drawn = null;
    this.#draw();
  }

  fitAll() {
    this.fit(report.backdrop.bounds.map(placeOf));
  }

  /** @param {Place[]} places They come to fill what the card leaves free. */
  fit(places) {
    const [stage, card] = [byId("stage"), byId("card")];
    const isBeside = card.offsetWidth < stage.clientWidth - 2;
    const covered = isBeside ? [card.offsetWidth, 0] : [0, card.offsetHeight];
    const free = [stage.clientWidth, stage.clientHeight].map((size, axis) =>
      Math.max(50, size - covered[axis] - 2 * MARGIN_PX),
    );
    const [low, high] = [Math.min, Math.max].map((pick) =>
      [0, 1].map((axis) => places.reduce((end, place) => pick(end, place[axis]), places[0][axis])),
    );
    const pixel = Math.max((high[0] - low[0]) / free[0], (high[1] - low[1]) / free[1]) || 1;
    this.#look(
      [(low[0] + high[0] + covered[0] * pixel) / 2, (low[1] + high[1] - covered[1] * pixel) / 2],
      -Math.log2(pixel),
    );
  }

  /** @type {(target: Place, zoom: number) => void} */
  #look(target, zoom) {
    this.#camera = { target, zoom: Math.max(-18, zoom) };
    byId("tip").hidden = true;
    this.#draw();
  }

  #draw() {
    const { target, zoom } = this.#camera;
    // Arrows are laid out for a zoom, but not anew for every frame of a gesture.
    const [pixel, roughPixel] = [2 ** -zoom, 2 ** (-Math.round(2 * zoom) / 2)];
    if (this.#drawn?.pixel !== roughPixel) {
      this.#drawn = {
        pixel: roughPixel,
        layers: [
          ...backdropLayers(roughPixel),
          ...this.#scene.layers(roughPixel),
          ...this.#overlay.layers(roughPixel),
        ],
      };
    }
    const [halfWidth, halfHeight] = [byId("map").clientWidth, byId("map").clientHeight].map(
      (size) => (size * pixel) / 2,
    );
    const view = [
      target[0] - halfWidth,
      target[1] - halfHeight,
      target[0] + halfWidth,
      target[1] + halfHeight,
    ];
    const tiles =
      report.tiles && this.#showsTiles ? tileLayers(report.tiles, view, pixel, () => this.#draw()) : [];
    this.#deck.setProps({ viewState: this.#camera, layers: [...tiles, ...this.#drawn.layers] });

    const pixelM = pixel * metresPerUnit(target[1]);
    const decade = 10 ** Math.floor(Math.log10(130 * pixelM));
    const barM = decade * ([5, 2].find((step) => step * decade <= 130 * pixelM) ?? 1);
    byId("scale").style.width = `${barM / pixelM}px`;
    byId("scale").textContent = distance(barM);
  }

  /** @type {(stroke: Stroke | undefined, x: number, y: number) => void} */
  #showTip(stroke, x, y) {
    const [tip, stage] = [byId("tip"), byId("stage")];
    tip.hidden = !stroke?.tip;
    if (!stroke?.tip) return;
    tip.replaceChildren(stroke.tip());
    tip.style.left = `${x + 14 + tip.offsetWidth < stage.clientWidth ? x + 14 : Math.max(0, x - 14 - tip.offsetWidth)}px`;
    tip.style.top = `${Math.min(y + 14, stage.clientHeight - tip.offsetHeight)}px`;
  }
}
