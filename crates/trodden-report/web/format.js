// Numbers in words.

/** @param {number} value */
export const count = (value) => Math.round(value).toLocaleString("en");

/** @type {(value: number, noun: string) => string} */
export const counted = (value, noun) =>
  `${count(value)} ${noun}${count(value) === "1" ? "" : noun.endsWith("s") ? "es" : "s"}`;

/** @param {number} value */
const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {number} metres */
export const distance = (metres) => (metres < 1000 ? `${rounded(metres)} m` : `${rounded(metres / 1000)} km`);

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 120) return `${rounded(seconds)} s`;
  if (seconds < 7200) return `${count(seconds / 60)} min`;
  return seconds < 172800 ? `${rounded(seconds / 3600)} h` : `${rounded(seconds / 86400)} days`;
}

/** @param {number} metresPerSecond */
export const speed = (metresPerSecond) =>
  `${rounded(metresPerSecond * 3.6)} km/h (${rounded((metresPerSecond * 3600) / 1852)} kn)`;

/** @param {string | number} time */
export const moment = (time) => `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
