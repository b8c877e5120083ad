// Builds elements. Text always goes in as text, never as markup.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | boolean | ((event: any) => void)>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens for the event of its name.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {[string, string | null | undefined][]} pairs Those with no value are left out. */
export const facts = (pairs) =>
  html(
    "dl",
    {},
    ...pairs.flatMap(([name, value]) => (value ? [html("dt", {}, name), html("dd", {}, value)] : [])),
  );

/** @type {(label: string, options: string[][], change: () => void) => HTMLSelectElement} */
export const menu = (label, options, change) =>
  html(
    "select",
    { "aria-label": label, change },
    ...options.map(([value, text]) => html("option", { value }, text)),
  );

/** A list of `listRow`s that is one stop for the Tab key, and that the arrow keys move through. */
export function rowList() {
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    const item = document.activeElement?.closest("li");
    const next = { ArrowDown: item?.nextElementSibling, ArrowUp: item?.previousElementSibling }[event.key];
    const button = (item ? next : event.key === "ArrowDown" && list.firstElementChild) || null;
    if (!(button?.firstElementChild instanceof HTMLElement)) return;
    event.preventDefault();
    button.firstElementChild.focus();
    if (list.dataset.follows !== "no") button.firstElementChild.click();
  };
  const list = html("ol", { class: "list", tabindex: 0, keydown });
  return list;
}

/** @type {(cells: {rank: string, name: string, figure: string, note: Child[]}, click: () => void) => HTMLElement} */
export const listRow = ({ rank, name, figure, note }, click) =>
  html(
    "li",
    {},
    html(
      "button",
      { class: "row", type: "button", tabindex: -1, click },
      html("span", {}, rank),
      html("span", {}, name),
      html("b", {}, figure),
      html("small", {}, ...note),
    ),
  );

/** @type {(list: HTMLElement, index: number, scroll?: boolean) => void} */
export function markCurrent(list, index, scroll = true) {
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = list.children[index]?.firstElementChild;
  row?.setAttribute("aria-current", "true");
  if (scroll) row?.scrollIntoView({ block: "nearest" });
}
