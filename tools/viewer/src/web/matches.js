// Marks the bones that a pair has matched, and says how far apart they are.

import { INK, toCss } from "./colours.js";
import { subtract, vectorAt } from "./vectors.js";

/** @import { Camera } from "./camera.js" */
/** @import { Posed } from "./stage.js" */

/** A colour for each match, of which there are five at most. */
const MATCH_COLOURS = ["#ffe100", "#00e0ff", "#ff5cf0", "#7dff5c", "#ffffff"];

/**
 * The two ends of each match, with a line of text about it.
 * @param {string[]} labels
 * @param {Posed[]} posed
 */
export function matchesOf(labels, posed) {
  if (posed.length < 2) return [];
  return labels.map((label, match) => {
    const [from, to] = posed.map(({ track, points }) =>
      vectorAt(points, 3 * track.figure.marks[match]),
    );
    const gap = Math.hypot(...subtract(to, from));
    return { ends: [from, to], text: `${label}: ${(100 * gap).toFixed(1)} cm apart` };
  });
}

/**
 * The marks are drawn over the figures, since a hand is often behind one.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {ReturnType<typeof matchesOf>} matches
 */
export function drawMatches(context, camera, matches) {
  /** @type {(x: number, y: number) => void} */
  const dot = (x, y) => {
    context.beginPath();
    context.arc(x, y, 4, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  };
  matches.forEach(({ ends, text }, index) => {
    const top = 8 + 18 * index;
    context.fillStyle = "rgb(255 255 255 / 0.85)";
    context.fillRect(6, top, context.measureText(text).width + 24, 17);
    Object.assign(context, { fillStyle: toCss(INK), strokeStyle: toCss(INK), textAlign: "left" });
    context.fillText(text, 24, top + 12);
    context.fillStyle = MATCH_COLOURS[index % MATCH_COLOURS.length];
    context.lineWidth = 1.5;
    dot(15, top + 8);
    const seen = ends.map((end) => camera.project(end));
    if (seen.some(({ depth }) => depth < camera.near)) return;
    context.beginPath();
    seen.forEach(({ x, y }) => context.lineTo(x, y));
    context.stroke();
    seen.forEach(({ x, y }) => dot(x, y));
  });
}
