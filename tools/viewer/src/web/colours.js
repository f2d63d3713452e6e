// Colours are red, green and blue from 0 to 1.

import { clamp, mix, times, unit } from "./vectors.js";

/** @type {(hex: number) => Vec} */
const fromHex = (hex) => times([hex >> 16, (hex >> 8) & 255, hex & 255], 1 / 255);

/** @type {(colour: Vec, brightness?: number) => string} */
export const toCss = (colour, brightness = 1) =>
  `rgb(${times(colour, 255 * brightness)
    .map(Math.round)
    .join(" ")})`;

export const SKY = fromHex(0xeef1f5);
export const FLOOR = fromHex(0xd9dee4);
export const GRID = fromHex(0xa9b2bd);
export const WALL = fromHex(0xa3abb6);
/** @type {Record<FaceKind, Vec>} */
export const FACE_COLOURS = {
  floor: times(FLOOR, 0.96),
  oddTread: fromHex(0xa3adba),
  evenTread: fromHex(0xb2bbc6),
  side: fromHex(0x7f8996),
};
export const INK = fromHex(0x1d242c);
export const LEFT = fromHex(0x3585dd);
export const RIGHT = fromHex(0xf08a30);
export const SHADOW_OPACITY = 0.16;
/** The direction towards the sun. */
export const SUN = unit([0.35, 1, 0.45]);

const SKIN = fromHex(0xe0c29e);
const TINTS = [
  0x4e79a7, 0xe15759, 0x59a14f, 0xedc948, 0xb07aa1, 0x46a8a8, 0xf28e2b, 0x9c755f, 0xff9da7,
  0x6b6ecf,
].map(fromHex);
const TRUNKS = [0x8d99a8, 0x6fae6a, 0xb583b0, 0xd9c25a].map(fromHex);
const SPEEDS = [0x46207a, 0x3b5b9a, 0x21918c, 0x5ec962, 0xfde725].map(fromHex);

/** @type {(tint: number) => Palette} */
export const sidePalette = (tint) => ({
  trunk: TRUNKS[tint % TRUNKS.length],
  left: LEFT,
  right: RIGHT,
  head: SKIN,
  dark: INK,
});

/** @type {(tint: number) => Palette} */
export const actorPalette = (tint) => {
  const trunk = TINTS[tint % TINTS.length];
  return { trunk, left: mix(trunk, SKY, 0.18), right: times(trunk, 0.8), head: SKIN, dark: INK };
};

/**
 * The colour of a share of the legend's top speed.
 * @type {(share: number) => Vec}
 */
export const speedColour = (share) => {
  const place = clamp(share, 0, 1) * (SPEEDS.length - 1);
  const before = Math.min(Math.floor(place), SPEEDS.length - 2);
  return mix(SPEEDS[before], SPEEDS[before + 1], place - before);
};

/** @type {(share: number) => Palette} */
export const speedPalette = (share) => {
  const colour = speedColour(share);
  return { trunk: colour, left: colour, right: colour, head: colour, dark: INK };
};
