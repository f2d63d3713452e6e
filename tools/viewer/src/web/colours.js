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
/** The direction towards the sun, in a panel whose front is +Z. */
export const SUN = unit([0.35, 1, 0.45]);

/**
 * The sun turns with a panel's front, so that rigs which face different ways are lit alike.
 * @type {(facing: number) => Vec}
 */
export const sunFor = (facing) => {
  const [sine, cosine] = [Math.sin(facing), Math.cos(facing)];
  return [cosine * SUN[0] + sine * SUN[2], SUN[1], cosine * SUN[2] - sine * SUN[0]];
};

const SKIN = fromHex(0xe0c29e);
/** All are light enough for shading to show, and there is a prime number, for ids that go in steps. */
const TINTS = [
  0x4f8fd9, 0xe8585a, 0x5cb552, 0xf2cf45, 0xc07fc4, 0x3fbcbc, 0xf5912c, 0xb98a66, 0xffa3b1,
  0x8486e8, 0xb5d957, 0x9ad4f5, 0xe066a8, 0x8fe0b5, 0xffc78a, 0xcdb5f5, 0xa8a03c,
].map(fromHex);
const TRUNKS = [0x8d99a8, 0x6fae6a, 0xb583b0, 0xd9c25a].map(fromHex);
/** From blue to red. Even the slowest is light, since most of a jam has that colour. */
const SPEEDS = [0x6f9bf0, 0x4fd0d6, 0x8fdc6a, 0xf7cf45, 0xf0603c].map(fromHex);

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
  const limbs = times(colour, 0.82);
  return { trunk: colour, left: limbs, right: limbs, head: SKIN, dark: INK };
};
