// Line icons on a grid of 16. They only decorate: the words are beside them.

const CIRCLE = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";
const PATHS = {
  plus: "M8 3v10M3 8h10",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3 8.5l3.25 3.25L13 4.5",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  up: "M8 13V3M4 7l4-4 4 4",
  down: "M8 3v10M4 9l4 4 4-4",
  passed: `${CIRCLE}M5.4 8.2l1.8 1.8 3.4-3.8`,
  failed: `${CIRCLE}M6 6l4 4M10 6l-4 4`,
  stopped: `${CIRCLE}M6.25 6.25h3.5v3.5h-3.5z`,
  doubt: `${CIRCLE}M5.5 8h5`,
  info: `${CIRCLE}M8 7.5V11M8 5v.1`,
  clock: `${CIRCLE}M8 4.75V8l2.25 1.5`,
  theme: `${CIRCLE}v12.5M8 5l3-2.3M8 8.5l5.2-4M8 12l6.2-4.7`,
  spinner: "M8 1.75A6.25 6.25 0 1 1 1.75 8",
  warning: "M8 2.25l6.25 11H1.75zM8 6.5v3M8 11.4v.1",
  folder: "M1.75 3.25h4.25l1.5 1.75h6.75v7.75H1.75z",
  file: "M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5",
  key: "M10.5 2a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7M8 8l-5.75 5.75M3.75 12.25l1.75 1.75M5.75 10.25l1.5 1.5",
  book: "M8 4C6.5 2.75 4 2.75 1.75 3v9.5C4 12.25 6.5 12.25 8 13.5c1.5-1.25 4-1.25 6.25-1V3C12 2.75 9.5 2.75 8 4v9.5",
  chat: "M2 2.75h12v8.5H7.5L4.5 14v-2.75H2z",
  run: "M4.5 2.75L13 8l-8.5 5.25z",
  search: "M7 2.25a4.75 4.75 0 1 0 0 9.5a4.75 4.75 0 0 0 0-9.5M10.5 10.5L14 14",
  edit: "M11 2.25L13.75 5 5.5 13.25 2.25 13.75 2.75 10.5zM9.25 4L12 6.75",
  terminal: "M1.75 2.75h12.5v10.5H1.75zM4.5 6l2 2-2 2M8.5 10.25h3",
  tool: "M8 1.75l5.5 3v6.5l-5.5 3-5.5-3v-6.5zM2.5 4.75L8 7.75l5.5-3M8 7.75v6.5",
  shield: "M8 1.75l5.25 2V8c0 3-2.25 5.25-5.25 6.25C5 13.25 2.75 11 2.75 8V3.75z",
  council:
    "M8 2a2 2 0 1 0 0 4a2 2 0 0 0 0-4M3.75 9.5a2 2 0 1 0 0 4a2 2 0 0 0 0-4M12.25 9.5a2 2 0 1 0 0 4a2 2 0 0 0 0-4",
  keyboard: "M1.5 3.75h13v8.5h-13zM4.25 6.5h.1M6.75 6.5h.1M9.25 6.5h.1M11.75 6.5h.1M5 9.75h6",
  undo: "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
};
const SVG = "http://www.w3.org/2000/svg";

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name, tone = "") {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon icon-${name} ${tone}`);
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
