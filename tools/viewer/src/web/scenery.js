// Turns a stage into the capsules, meshes and faces that the painters draw.

import { footLevel } from "./stage.js";
import { add, clamp, cross, subtract, times, unit, vectorAt } from "./vectors.js";

/** @import { Camera } from "./camera.js" */
/** @import { Posed, Stage } from "./stage.js" */

/**
 * One picture of a panel.
 * @typedef {object} Picture
 * @property {Stage} stage
 * @property {Camera} camera
 * @property {Float32Array} capsules
 * @property {Float32Array} shadows
 * @property {Skinned[]} skinned Those who are drawn with their meshes, in place of capsules.
 * @property {number} ceiling Floors above this height are not drawn.
 */

/**
 * An actor that is drawn with its mesh.
 * @typedef {object} Skinned
 * @property {FigureData} figure
 * @property {MeshData} mesh
 * @property {Float32Array} palette
 * @property {Vec | undefined} tint A colour that takes the place of its own.
 * @property {Vec} ground The plane that its shadow falls on: y at x = z = 0, and its slopes along both.
 */

/** @typedef {{corners: Vec[], normal: Vec}} Quad */

/** A capsule is: an end and its radius, twice; a direction and the stretch along it; a colour. */
export const CAPSULE_FLOATS = 15;
/** Walls are waist-high, so that they hide nobody. */
const WALL_HEIGHT = 0.9;
const WALL_THICKNESS = 0.06;
/** The slope of a shadow is measured this many of a figure's sizes either way, which is about a step. */
const SLOPE_REACH = 0.2;
/** That of steep stairs. Sunlight could graze a plane that is much steeper. */
const STEEPEST_SHADOW = 0.7;

/** @param {Posed[]} posed @param {(posed: Posed) => Palette} paletteOf */
export function listCapsules(posed, paletteOf) {
  const count = posed.reduce((sum, { track }) => sum + track.figure.parts.length, 0);
  const capsules = new Float32Array(count * CAPSULE_FLOATS);
  let at = 0;
  for (const one of posed) {
    const { track, points } = one;
    const palette = paletteOf(one);
    for (const { ends, radii, tone, stretch } of track.figure.parts) {
      const across = stretch?.across ?? ends;
      for (let axis = 0; axis < 3; axis++) {
        capsules[at + axis] = points[ends[0] * 3 + axis];
        capsules[at + 4 + axis] = points[ends[1] * 3 + axis];
        capsules[at + 8 + axis] = points[across[1] * 3 + axis] - points[across[0] * 3 + axis];
        capsules[at + 12 + axis] = palette[tone][axis];
      }
      capsules[at + 3] = radii[0] * track.actor.girth;
      capsules[at + 7] = radii[1] * track.actor.girth;
      capsules[at + 11] = stretch?.factor ?? 1;
      at += CAPSULE_FLOATS;
    }
  }
  return capsules;
}

/**
 * The capsules with their ends moved along the sunlight onto the ground.
 * @param {Float32Array} capsules
 * @param {Posed[]} posed Those whose capsules they are.
 * @param {Stage} stage
 */
export function castShadows(capsules, posed, stage) {
  const shadows = capsules.slice();
  let at = 0;
  for (const one of posed) {
    const level = footLevel(one);
    for (let part = 0; part < one.track.figure.parts.length; part++, at += CAPSULE_FLOATS) {
      for (let end = at; end < at + 8; end += 4) {
        const ground = () => stage.heightNear(shadows[end], shadows[end + 2], level);
        const fall = (shadows[end + 1] - ground()) / stage.sun[1];
        shadows[end] -= stage.sun[0] * fall;
        shadows[end + 2] -= stage.sun[2] * fall;
        shadows[end + 1] = ground();
      }
    }
  }
  return shadows;
}

/**
 * Those of the actors whose meshes or shadows may be in sight.
 * @param {Posed[]} posed
 * @param {Stage} stage
 * @param {Camera} camera
 * @param {(posed: Posed) => Vec | undefined} tintOf
 * @returns {Skinned[]}
 */
export function listSkinned(posed, stage, camera, tintOf) {
  return posed.flatMap((one) => {
    const { figure, actor, armature } = one.track;
    const hips = vectorAt(one.points, 0);
    const { x, y, depth, scale } = camera.project(hips);
    // Twice its size allows for what it holds, and for its shadow.
    const reach = 2 * figure.size * actor.girth;
    const outside = Math.max(-x, x - camera.width, -y, y - camera.height);
    if (depth < -reach || (depth > reach && outside > reach * scale)) return [];
    const palette = one.track.paletteAt(one.frame);
    if (!palette || !armature) return [];
    const ground = planeUnder(hips, footLevel(one), SLOPE_REACH * figure.size, stage);
    return [{ figure, mesh: armature.mesh, palette, tint: tintOf(one), ground }];
  });
}

/** @param {Vec} place @param {number} level @param {number} reach @param {Stage} stage @returns {Vec} */
function planeUnder([x, , z], level, reach, stage) {
  /** @type {(across: number, down: number) => number} */
  const height = (across, down) => stage.heightNear(x + across, z + down, level);
  const [alongX, alongZ] = [
    height(reach, 0) - height(-reach, 0),
    height(0, reach) - height(0, -reach),
  ].map((rise) => clamp(rise / (2 * reach), -STEEPEST_SHADOW, STEEPEST_SHADOW));
  return [height(0, 0) - alongX * x - alongZ * z, alongX, alongZ];
}

/**
 * How far from the camera's target the ground has faded away.
 * @param {Picture} picture
 */
export function horizonOf({ stage, camera }) {
  return Math.max(camera.distance * 1.6, stage.size * 5);
}

/** @param {Vec[]} corners @returns {Quad} */
function quadOf(corners) {
  const normal = cross(subtract(corners[2], corners[0]), subtract(corners[3], corners[1]));
  return { corners, normal: unit(normal) };
}

/**
 * A level square around the camera's target.
 * @param {Picture} picture
 */
export function levelGround(picture) {
  const [x, , z] = picture.camera.target;
  const reach = horizonOf(picture);
  const signs = [
    [-1, -1],
    [-1, 1],
    [1, 1],
    [1, -1],
  ];
  return quadOf(signs.map(([across, down]) => [x + across * reach, 0, z + down * reach]));
}

/**
 * A stage's height field.
 * @param {Stage} stage
 * @param {number} most The most cells along a side.
 */
export function unevenGround(stage, most) {
  if (!stage.panel.ground) return [];
  const { corner, spacing, columns, heights } = stage.panel.ground;
  const [xs, zs] = [columns - 1, heights.length / columns - 1].map((cells, axis) => {
    const kept = Math.min(cells, most);
    const from = corner[axis] - stage.origin[axis * 2];
    return Array.from(
      { length: kept + 1 },
      (_, line) => from + (spacing[axis] * cells * line) / kept,
    );
  });
  /** @type {(x: number, z: number) => Vec} */
  const at = (x, z) => [xs[x], stage.heightAt(xs[x], zs[z]), zs[z]];
  return zs
    .slice(1)
    .flatMap((_, z) =>
      xs.slice(1).map((_, x) => quadOf([at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)])),
    );
}

/**
 * The faces of a stage's walls.
 * @param {Stage} stage
 * @param {number} longest The longest face, in metres.
 */
export function wallFaces(stage, longest) {
  /** @type {(place: Vec) => Vec} */
  const grounded = ([x, , z]) => [x, stage.heightAt(x, z), z];
  return stage.panel.walls.flatMap((wall) => {
    const places = wall.map(([x, z]) => subtract([x, 0, z], stage.origin));
    return places.slice(1).flatMap((to, index) => {
      const span = subtract(to, places[index]);
      const pieces = Math.min(Math.max(Math.ceil(Math.hypot(...span) / longest), 1), 100);
      /** @param {number} piece */
      const at = (piece) => grounded(add(places[index], times(span, piece / pieces)));
      return Array.from({ length: pieces }, (_, piece) =>
        slabFaces(at(piece), at(piece + 1)),
      ).flat();
    });
  });
}

/** @param {Vec} from @param {Vec} to */
function slabFaces(from, to) {
  const side = times(unit(cross([0, 1, 0], subtract(to, from))), WALL_THICKNESS / 2);
  const base = [add(from, side), subtract(from, side), subtract(to, side), add(to, side)];
  const top = base.map((corner) => add(corner, [0, WALL_HEIGHT, 0]));
  const sides = [1, 2, 3, 0].map((next, index) => [base[index], base[next], top[next], top[index]]);
  return [...sides, top].map(quadOf);
}
