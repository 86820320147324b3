import { ask } from "./api.js";
import { badge, card, dim, empty, h, table, tone, when } from "./dom.js";

const LISTED_POINTS = 50;

/** @param {Point} point */
const scoreOf = (point) => point.score.composite_e4 / 10000;

/** @param {string} tag @param {Record<string, string>} attributes @param {...(Node | string)} children */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Places are percentages, so that marks and labels keep their size at any width. @param {Point[]} points */
function chart(points) {
  const times = points.map((point) => Date.parse(point.ts));
  const [first, last] = [Math.min(...times), Math.max(...times)];
  const y = (/** @type {number} */ score) => `${86 - 82 * score}%`;
  const marks = points.map((point) => ({
    point,
    cx: `${9 + (89 * (Date.parse(point.ts) - first)) / (last - first || 1)}%`,
    cy: y(scoreOf(point)),
  }));
  const grid = [0, 0.5, 1].flatMap((level) => [
    svg("line", { x1: "8%", x2: "100%", y1: y(level), y2: y(level) }),
    svg("text", { x: "0", y: y(level), dy: "4" }, level.toFixed(1)),
  ]);
  const trend = marks.map(({ cx, cy }, index) => {
    const from = marks[index - 1] ?? { cx, cy };
    return svg("line", { class: "trend", x1: from.cx, y1: from.cy, x2: cx, y2: cy });
  });
  const dots = marks.map(({ point, cx, cy }) =>
    svg("circle", { cx, cy, r: "4", class: tone(point.score.verdict) }, svg("title", {}, point.subject)),
  );
  return svg(
    "svg",
    {
      class: "chart",
      role: "img",
      "aria-label": `${points.length} scores from ${when(first)} to ${when(last)}`,
    },
    ...grid,
    ...trend,
    ...dots,
    svg("text", { x: "8%", y: "99%" }, when(first)),
    svg("text", { x: "100%", y: "99%", "text-anchor": "end" }, when(last)),
  );
}

/** @param {Point[]} points */
function latest(points) {
  const rows = points
    .slice(-LISTED_POINTS)
    .reverse()
    .map((point) => [
      dim(when(point.ts)),
      scoreOf(point).toFixed(2),
      badge(point.score.verdict),
      h("code", {}, point.subject),
    ]);
  return table(["Time", "Score", "Verdict", "Action"], rows);
}

/** @type {View} */
export const scores = {
  title: "Scores",
  about: "How closely each action kept to its Purpose Anchor.",
  async open(root) {
    const refresh = async () => {
      const points = (await ask("scores")).points.filter((point) => point.score.verdict);
      if (points.length) root.replaceChildren(card(chart(points)), card(latest(points)));
      else root.replaceChildren(empty("Nothing was scored. Make an anchor with telos anchor init."));
    };
    await refresh();
    return refresh;
  },
};
