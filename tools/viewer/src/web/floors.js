// A panel's floors, ramps and stairs, which may lie above one another.

import { add, boxAround, cross, dot, smallest, subtract, times, unit } from "./vectors.js";

/**
 * A convex face whose corners go anticlockwise, seen from outside.
 * @typedef {{kind: FaceKind, corners: Vec[], normal: Vec, box: [Vec, Vec]}} Face
 */

/** Ground is of someone's own storey within these metres of their feet. */
const SAME_STOREY = 1;

export class Floors {
  /** @param {FloorsData} data @param {Vec} origin The stage's. */
  constructor(data, origin) {
    const shift = subtract(data.origin, origin);
    const kinds = /** @type {[FaceKind, Vec[][]][]} */ (Object.entries(data.faces));
    /** @type {Face[]} */
    this.faces = kinds.flatMap(([kind, faces]) =>
      faces.map((millimetres) => {
        const corners = millimetres.map((corner) => add(shift, times(corner, 1e-3)));
        const spokes = corners.map((corner) => subtract(corner, corners[0]));
        const areas = spokes.slice(1).map((spoke, index) => cross(spokes[index], spoke));
        return { kind, corners, normal: unit(areas.reduce(add)), box: boxAround(corners) };
      }),
    );
    const tops = this.faces.filter(({ kind }) => kind !== "side");
    /** The height of the lowest ground. */
    this.bottom = tops.length > 0 ? smallest(tops.map(({ box }) => box[0][1])) : 0;
    /** The side of a bucket, which is such that no face is in more than a few. */
    this.spacing = tops.reduce(
      (most, { box: [low, high] }) => Math.max(most, Math.hypot(...subtract(high, low)) / 4),
      0.5,
    );
    /** @type {Map<string, Face[]>} */
    this.buckets = new Map();
    for (const face of tops) {
      for (const key of this.keysOf(...face.box)) {
        const bucket = this.buckets.get(key) ?? [];
        bucket.push(face);
        this.buckets.set(key, bucket);
      }
    }
  }

  /**
   * The buckets that a box lies over.
   * @param {Vec} low
   * @param {Vec} high
   */
  keysOf(low, high) {
    const [from, to] = [low, high].map((end) => times(end, 1 / this.spacing).map(Math.floor));
    const keys = [];
    for (let x = from[0]; x <= to[0]; x++) {
      for (let z = from[2]; z <= to[2]; z++) keys.push(`${x} ${z}`);
    }
    return keys;
  }

  /**
   * The faces to stand on that are around some places, on their own storey.
   * @param {Vec[]} places
   * @param {number} reach The metres over the ground that count as around them.
   */
  near(places, reach) {
    const [from, to] = boxAround(places);
    /** @type {Vec} */
    const slack = [reach, SAME_STOREY, reach];
    const [low, high] = [subtract(from, slack), add(to, slack)];
    const listed = new Set(this.keysOf(low, high).flatMap((key) => this.buckets.get(key) ?? []));
    return [...listed].filter(({ box }) =>
      [0, 1, 2].every((axis) => box[0][axis] <= high[axis] && box[1][axis] >= low[axis]),
    );
  }

  /**
   * The height of the ground at a place's feet, if its storey has any there.
   * @param {Vec} place
   */
  heightAt(place) {
    const face = this.near([place], 0).find(({ corners }) =>
      corners.every((corner, index) => {
        const edge = subtract(corners[(index + 1) % corners.length], corner);
        return cross(edge, subtract(place, corner))[1] >= 0;
      }),
    );
    if (!face || face.normal[1] <= 0) return undefined;
    return place[1] - dot(face.normal, subtract(place, face.corners[0])) / face.normal[1];
  }
}
