// The table and the plot under a panel. Users' text only ever enters the page as text nodes.

import { INK, LEFT, RIGHT, toCss } from "./colours.js";
import { largest, smallest } from "./vectors.js";

const MARKS = { unjudged: "", passed: "✓", warned: "!", failed: "✗" };

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(string | Node)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Sizes a canvas's pixels to its box, and returns a context that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function fitCanvas(canvas) {
  const density = Math.min(devicePixelRatio, 2);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.max(side, 1),
  );
  const [columns, rows] = [width, height].map((side) => Math.ceil(side * density));
  if (canvas.width !== columns || canvas.height !== rows) {
    Object.assign(canvas, { width: columns, height: rows });
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(columns / width, 0, 0, rows / height, 0, 0);
  context.font = "11px system-ui, sans-serif";
  return { context, width, height };
}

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

/** @param {CardData} card */
export function tableAndNotes({ rows, notes }) {
  const lines = rows.map(({ label, value, limit, verdict }) => {
    const cells = [element("td", "", value), element("td", "limit", limit)];
    return element(
      "tr",
      verdict,
      element("th", "", label),
      ...cells,
      element("td", "", MARKS[verdict]),
    );
  });
  return [element("table", "", ...lines), ...notes.map((note) => element("p", "remark", note))];
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {CardData} card
 * @param {number} playhead From 0 to 1.
 */
export function drawPlot(canvas, { curves, band }, playhead) {
  const { context, width, height } = fitCanvas(canvas);
  const heights = [0, 0.05, ...(band ?? []), ...curves.flatMap(({ values }) => values)];
  const [low, high] = [smallest(heights), largest(heights)];
  const [left, right, top, bottom] = [46, width - 10, 18, height - 6];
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
