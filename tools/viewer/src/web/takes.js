// Shows which take of a motion database each person plays, and when they jump to another.

import { INK, actorPalette, toCss } from "./colours.js";
import { add, mix, vectorAt } from "./vectors.js";

/** @import { Camera } from "./camera.js" */
/** @import { Posed } from "./stage.js" */

/** A person flashes for as many seconds as the fade of a jump lasts. */
const FLASH_SECONDS = 0.3;
/** Takes are named over people who are at least this many pixels tall; smaller ones stand too close. */
const NAMED_HEIGHT = 110;

/** @typedef {{clip: string, label: string, flash: number}} ShownTake */

/**
 * What an actor plays in a frame, if it moves by a database. `flash` falls from 1 at a jump to 0.
 * @param {ActorData} actor
 * @param {number} frame
 * @param {number} frameRate
 * @returns {ShownTake | undefined}
 */
export function takeAt({ takes = [] }, frame, frameRate) {
  const index = takes.findLastIndex(([first]) => first <= frame + 1e-4);
  if (index < 0) return undefined;
  const [first, clip, manner] = takes[index];
  const flash = index > 0 ? Math.max(1 - (frame - first) / frameRate / FLASH_SECONDS, 0) : 0;
  return { clip, label: manner ? `${clip} (${manner})` : clip, flash };
}

/**
 * A colour for the clip, which all its copies share.
 * @param {ShownTake} take
 * @returns {Palette}
 */
export function takePalette({ clip, flash }) {
  const hash = [...clip].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 65521, 0);
  const palette = actorPalette(hash);
  /** @param {Vec} colour */
  const lit = (colour) => mix(colour, [1, 1, 1], 0.85 * flash);
  const [trunk, left, right] = [palette.trunk, palette.left, palette.right].map(lit);
  return { ...palette, trunk, left, right };
}

/**
 * Names the takes of those who are near, the nearest first and none over another, and says what the
 * colours mean.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Posed[]} posed
 * @param {(posed: Posed) => ShownTake | undefined} takeOf
 */
export function drawTakes(context, camera, posed, takeOf) {
  /** @type {{x: number, y: number, width: number}[]} */
  const drawn = [];
  /** @type {(text: string, x: number, y: number) => void} */
  const write = (text, x, y) => {
    const width = context.measureText(text).width + 8;
    const covers = (/** @type {(typeof drawn)[number]} */ other) =>
      Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < 17;
    if (drawn.some(covers)) return;
    drawn.push({ x, y, width });
    context.fillStyle = "rgb(255 255 255 / 0.85)";
    context.fillRect(x - width / 2, y - 12, width, 16);
    Object.assign(context, { fillStyle: toCss(INK), textAlign: "center" });
    context.fillText(text, x, y);
  };
  write("One colour for each take; a flash is a jump", camera.width / 2, camera.height - 10);
  const heads = posed.map((one) => {
    const { size } = one.track.figure;
    const seen = camera.project(add(vectorAt(one.points, 0), [0, 0.55 * size, 0]));
    return { ...seen, one, height: seen.depth > 0 ? seen.scale * size : 0 };
  });
  const near = heads.filter(({ height }) => height >= NAMED_HEIGHT);
  for (const { one, x, y } of near.sort((a, b) => a.depth - b.depth)) {
    const take = takeOf(one);
    if (take) write(take.label, x, y - 7);
  }
}
