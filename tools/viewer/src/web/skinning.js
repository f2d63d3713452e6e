// Turns the stored locals of an actor's bones into the palette that moves its mesh.

import { RunCache, bytesOf, unpackBones } from "./codec.js";
import { subtract, vectorAt } from "./vectors.js";

/** A local is a translation, a rotation and a scale. This says which each of its numbers is of. */
const PARTS = [0, 0, 0, 1, 1, 1, 1, 2, 2, 2];
const LOCAL = PARTS.length;
/** A matrix is three rows of four. */
export const MATRIX = 12;
/** About how many of a surface's vertices are looked at to frame it. */
const FRAMING_VERTICES = 200;

/** The bones of one actor. */
export class Armature {
  /** @param {SkinningData} skinning @param {MeshData} mesh @param {Vec} origin The stage's. */
  constructor(skinning, mesh, origin) {
    this.skinning = skinning;
    this.mesh = mesh;
    this.origin = origin;
    // A frame and the next may be in two runs.
    this.cache = new RunCache(2, (run) => unpackBones(run, LOCAL * skinning.rest.length));
  }

  /** @param {RunData} run @param {number} frame A whole one, in that run. */
  localsIn(run, frame) {
    const { rest, steps, parents } = this.skinning;
    const { stored, counts } = this.cache.get(run);
    const locals = new Float64Array(LOCAL * rest.length);
    const shift = subtract(run.origin, this.origin);
    rest.forEach((own, bone) => {
      locals.set(own, LOCAL * bone);
      if (parents[bone] === null) shift.forEach((by, axis) => (locals[LOCAL * bone + axis] += by));
    });
    const first = (frame - run.first) * stored.length;
    stored.forEach((at, index) => {
      locals[at] += counts[first + index] * steps[Math.floor(at / LOCAL)][PARTS[at % LOCAL]];
    });
    return locals;
  }

  /**
   * A matrix for each joint, a share of the way between two frames of locals.
   * @param {Float64Array} from
   * @param {Float64Array} to
   * @param {number} share
   */
  palette(from, to, share) {
    const { parents, joints, inverseBinds } = this.skinning;
    const worlds = new Float64Array(MATRIX * parents.length);
    const local = new Float64Array(LOCAL);
    const own = new Float64Array(MATRIX);
    parents.forEach((parent, bone) => {
      const first = LOCAL * bone;
      let agreement = 0;
      for (let at = first + 3; at < first + 7; at++) agreement += from[at] * to[at];
      for (let at = 0; at < LOCAL; at++) {
        // q and −q are one rotation, and the nearer of the two takes the short arc.
        const end = PARTS[at] === 1 && agreement < 0 ? -to[first + at] : to[first + at];
        local[at] = from[first + at] + (end - from[first + at]) * share;
      }
      compose(local, own);
      if (parent === null) worlds.set(own, MATRIX * bone);
      else multiply(worlds, MATRIX * parent, own, worlds, MATRIX * bone);
    });
    const palette = new Float32Array(MATRIX * joints.length);
    joints.forEach((bone, joint) => {
      multiply(worlds, MATRIX * bone, inverseBinds[joint], palette, MATRIX * joint);
    });
    return palette;
  }

  /**
   * Roughly where a palette puts some of the vertices: each goes with its heaviest joint alone.
   * @param {Float32Array} palette
   * @returns {Vec[]}
   */
  outline(palette) {
    return sampleOf(this.mesh).map(({ skin, joint, place }) => {
      const first = MATRIX * (this.skinning.skinStarts[skin] + joint);
      const along = [0, 4, 8].map((row) =>
        place.reduce(
          (sum, own, at) => sum + own * palette[first + row + at],
          palette[first + row + 3],
        ),
      );
      return vectorAt(along, 0);
    });
  }
}

/** @type {WeakMap<MeshData, {skin: number, joint: number, place: Vec}[]>} */
const vertexSamples = new WeakMap();

/** @param {MeshData} mesh */
function sampleOf(mesh) {
  const sample =
    vertexSamples.get(mesh) ??
    mesh.surfaces.flatMap(({ skin, positions, joints }) => {
      const places = new Float32Array(bytesOf(positions).buffer);
      const fours = new Uint16Array(bytesOf(joints).buffer);
      const stride = Math.ceil(places.length / 3 / FRAMING_VERTICES);
      return Array.from({ length: Math.ceil(places.length / 3 / stride) }, (_, index) => ({
        skin,
        joint: fours[4 * stride * index],
        place: vectorAt(places, 3 * stride * index),
      }));
    });
  vertexSamples.set(mesh, sample);
  return sample;
}

/**
 * The matrix of a local, whose rotation need not be of unit length.
 * @param {Float64Array} local
 * @param {Float64Array} out
 */
function compose(local, out) {
  const [x, y, z, w] = [local[3], local[4], local[5], local[6]];
  const two = 2 / (x * x + y * y + z * z + w * w);
  out[0] = (1 - two * (y * y + z * z)) * local[7];
  out[1] = two * (x * y - z * w) * local[8];
  out[2] = two * (x * z + y * w) * local[9];
  out[4] = two * (x * y + z * w) * local[7];
  out[5] = (1 - two * (x * x + z * z)) * local[8];
  out[6] = two * (y * z - x * w) * local[9];
  out[8] = two * (x * z - y * w) * local[7];
  out[9] = two * (y * z + x * w) * local[8];
  out[10] = (1 - two * (x * x + y * y)) * local[9];
  for (let axis = 0; axis < 3; axis++) out[4 * axis + 3] = local[axis];
}

/**
 * Writes the product of the matrix at `at` in `left`, and `right`, at `to` in `out`.
 * @param {Float64Array} left @param {number} at @param {ArrayLike<number>} right
 * @param {Float32Array | Float64Array} out @param {number} to
 */
function multiply(left, at, right, out, to) {
  for (let row = 0; row < MATRIX; row += 4) {
    for (let column = 0; column < 4; column++) {
      let sum = column === 3 ? left[at + row + 3] : 0;
      for (let step = 0; step < 3; step++) sum += left[at + row + step] * right[4 * step + column];
      out[to + row + column] = sum;
    }
  }
}
