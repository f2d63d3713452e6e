// The table and the plot under a panel.

import { INK, LEFT, RIGHT, toCss } from "./colours.js";
import { element } from "./dom.js";
import { largest, smallest } from "./vectors.js";

/** @import { Surface } from "./dom.js" */

const MARKS = { unjudged: "", passed: "✓", warned: "!", failed: "✗" };

/** @param {CardData | null} card @returns {Verdict} */
export function worstVerdict(card) {
  /** @type {Verdict[]} */
  const order = ["failed", "warned", "passed"];
  return order.find((worst) => card?.rows.some(({ verdict }) => verdict === worst)) ?? "unjudged";
}

/** @param {Verdict} verdict */
export function badgeOf(verdict) {
  const words = { unjudged: "", passed: "passed", warned: "warning", failed: "failed" };
  return element("span", `badge ${verdict}`, `${MARKS[verdict]} ${words[verdict]}`);
}

/**
 * Explains the tables and plots of a board.
 * @param {PageData["terms"]} terms
 */
export function glossary(terms) {
  const plot = ["plot", "each foot's height over time; green is where a planted foot should be"];
  const lines = [...terms, plot].map(([term, meaning]) =>
    element("li", "", element("b", "", term), `: ${meaning}`),
  );
  const summary = element("summary", "", "What the figures mean");
  const list = element("details", "terms", summary, element("ul", "", ...lines));
  return Object.assign(list, { open: true });
}

/** @param {CardData} card @param {PageData["terms"]} terms */
export function tableAndNotes({ rows, notes }, terms) {
  const lines = rows.map(({ label, value, limit, verdict }) => {
    const cells = [element("td", "", value), element("td", "limit", limit)];
    const title = terms.find(([term]) => term === label)?.[1] ?? "";
    const head = Object.assign(element("th", "", label), { title });
    return element("tr", verdict, head, ...cells, element("td", "", MARKS[verdict]));
  });
  return [element("table", "", ...lines), ...notes.map((note) => element("p", "remark", note))];
}

/**
 * @param {Surface} surface
 * @param {CardData} card
 * @param {number} playhead From 0 to 1.
 * @param {number} duration In seconds.
 */
export function drawPlot({ context, width, height }, { curves, band }, playhead, duration) {
  const heights = [0, 0.05, ...(band ?? []), ...curves.flatMap(({ values }) => values)];
  const [low, high] = [smallest(heights), largest(heights)];
  const [left, right, top, bottom] = [46, width - 10, 18, height - 20];
  /** @param {number} share */
  const xOf = (share) => left + (right - left) * share;
  /** @param {number} metres */
  const yOf = (metres) => bottom + ((top - bottom) * (metres - low)) / (high - low);
  context.clearRect(0, 0, width, height);
  context.fillStyle = "#e2f1e3";
  if (band) context.fillRect(left, yOf(band[1]), right - left, yOf(band[0]) - yOf(band[1]));
  Object.assign(context, { fillStyle: "#5c6672", textAlign: "right", textBaseline: "middle" });
  context.fillRect(left, yOf(0), right - left, 0.6);
  for (const metres of yOf(0) - top > 12 ? [0, high] : [0, low]) {
    context.fillText(`${Math.round(metres * 100)} cm`, left - 4, yOf(metres));
  }
  for (const seconds of timeMarks(duration)) {
    const x = xOf(seconds / (duration || 1));
    context.fillRect(x - 0.5, bottom + 1, 1, 4);
    // The label is centred on its mark, unless it would be cut off there.
    const end = x + context.measureText(`${seconds} s`).width / 2;
    context.fillText(`${seconds} s`, Math.min(end, width - 1), bottom + 12);
  }
  let legendEnd = right;
  for (const curve of [...curves].reverse()) {
    context.strokeStyle = context.fillStyle = toCss(curve.left ? LEFT : RIGHT, 0.9);
    context.fillText(curve.label, legendEnd, 9);
    legendEnd -= context.measureText(curve.label).width + 10;
    context.beginPath();
    curve.values.forEach((metres, index) => {
      context.lineTo(xOf(index / Math.max(curve.values.length - 1, 1)), yOf(metres));
    });
    context.lineWidth = 1.5;
    context.stroke();
  }
  context.fillStyle = toCss(INK);
  context.fillRect(xOf(playhead) - 0.5, top - 2, 1, bottom - top + 4);
}

/**
 * Up to six round times, from 0.
 * @param {number} duration
 */
function timeMarks(duration) {
  if (duration <= 0) return [0];
  const power = 10 ** Math.floor(Math.log10(duration / 5));
  const step = power * ([1, 2, 5].find((round) => duration < 6 * round * power) ?? 10);
  const length = Math.floor(duration / step + 1e-6) + 1;
  return Array.from({ length }, (_, mark) => Number((mark * step).toPrecision(6)));
}
