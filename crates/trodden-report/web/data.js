// The data that the page is written with. The structs of `../src` have the same shape.

/** @typedef {number[]} Packed A line in grid cells: x and y of the first point, then of each step. */
/** @typedef {[number, number]} Place A point on the flat map. */

/**
 * @typedef {object} Summary
 * @property {string} version
 * @property {number} rows_read
 * @property {number} rows_used
 * @property {Record<string, number>} rows_dropped
 * @property {Record<string, unknown>} parameters
 */

/**
 * @typedef {object} TripRow
 * @property {string} trip
 * @property {string?} object
 * @property {string?} start_time
 * @property {number} points
 * @property {number} length_m
 * @property {number?} duration_s
 * @property {number?} rank
 * @property {number?} score
 * @property {boolean} flagged
 * @property {string?} kind
 * @property {string?} reason
 * @property {number?} extra_length_m
 * @property {number?} group
 * @property {number?} peers
 * @property {string?} [within]
 */

/** @typedef {{row: TripRow, line: Packed, stretch: Packed?, profile: number[]?}} Trip */
/** @typedef {{usual: Packed, peers: Packed[], band: number[][]}} Group */

/**
 * @typedef {object} ObjectRow
 * @property {number} rank
 * @property {string?} object
 * @property {number} judged
 * @property {number} unusual
 * @property {number} expected
 * @property {number} least_share
 * @property {number} data_faults
 */

/**
 * @typedef {object} Outliers
 * @property {Summary & {trips: number, scored: number, flagged: number, groups: number}} summary
 * @property {Trip[]} trips
 * @property {Record<number, Group>} groups
 * @property {Record<string, number>} kinds
 * @property {{low: number, high: number, counts: number[]}} histogram
 * @property {ObjectRow[]} objects
 * @property {number} all_objects
 */

/**
 * @typedef {object} CorridorRow
 * @property {number} corridor
 * @property {string?} [within]
 * @property {number} traffic
 * @property {number} objects
 * @property {number} length_m
 * @property {number} width_m
 * @property {number?} speed_mps
 * @property {string?} first_seen
 * @property {string?} last_seen
 */

/** @typedef {{row: CorridorRow, line: Packed, periods: number[]}} Corridor */
/** @typedef {{summary: Summary & {corridors: number}, corridors: Corridor[], span: number[]?}} Corridors */

/**
 * @typedef {object} RouteRow
 * @property {number} route
 * @property {number} group
 * @property {number} trips
 * @property {number} share
 * @property {string} typical_trip
 * @property {number} length_m
 * @property {number?} duration_s
 */

/** @typedef {{row: RouteRow, line: Packed, sample: Packed[]}} Route */
/** @typedef {{summary: Summary & {routes: number}, routes: Route[]}} Routes */

/**
 * @typedef {object} Alert
 * @property {string} id
 * @property {string} alert
 * @property {string} time
 * @property {string?} object
 * @property {string?} trip
 * @property {string} reason
 * @property {string} [kind]
 * @property {number} [lon]
 * @property {number} [lat]
 * @property {number} [x]
 * @property {number} [y]
 */

/**
 * @typedef {object} Report
 * @property {string} title
 * @property {boolean} geographic
 * @property {Place} origin
 * @property {number} unit
 * @property {{fixes: number, dots: Packed, bounds: Place[]}} backdrop
 * @property {string?} tiles
 * @property {boolean} live
 * @property {Outliers?} outliers
 * @property {Corridors?} corridors
 * @property {Routes?} routes
 */

/** @typedef {{transform: {scale: Place, translate: Place}, arcs: Place[][]}} Land TopoJSON. */

/** @param {string} id */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent || "null");

/** @type {Report} */
export const report = embedded("data");

/** @type {Land?} */
export const land = embedded("land");
