// The legend of colours by speed. It stands beside the pictures, so that it covers nobody.

import { INK, speedColour, toCss } from "./colours.js";

export const LEGEND_SIZE = { width: 230, height: 18 };

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} left
 * @param {number} top
 * @param {number} topSpeed
 */
export function drawLegend(context, left, top, topSpeed) {
  const [start, end] = [left + 50, left + LEGEND_SIZE.width - 62];
  const ramp = context.createLinearGradient(start, 0, end, 0);
  for (let stop = 0; stop <= 1; stop += 0.25) ramp.addColorStop(stop, toCss(speedColour(stop)));
  context.fillStyle = ramp;
  context.fillRect(start, top + 4, end - start, 10);
  Object.assign(context, { fillStyle: toCss(INK), font: "11px system-ui, sans-serif" });
  context.textAlign = "right";
  context.fillText("speed 0", start - 4, top + 13);
  context.textAlign = "left";
  context.fillText(`≥ ${topSpeed} m/s`, end + 4, top + 13);
}
