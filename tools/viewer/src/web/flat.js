// Paints pictures on a 2D canvas, from far to near, where there is no fast WebGL.

import { FACE_COLOURS, FLOOR, GRID, SHADOW_OPACITY, SKY, SUN, WALL, toCss } from "./colours.js";
import { CAPSULE_FLOATS, horizonOf, levelGround, unevenGround, wallFaces } from "./scenery.js";
import { clamp, cross, dot, mix, subtract, times, unit, vectorAt } from "./vectors.js";

/** @import { Camera } from "./camera.js" */
/** @import { Face } from "./floors.js" */
/** @import { Picture, Quad } from "./scenery.js" */
/** @import { Stage } from "./stage.js" */

/** @typedef {{x: number, y: number, radius: number}} Disc */
/** @typedef {{capsule: Float32Array, discs: Disc[]}} ShadowOutline */
/**
 * Something to draw once all that is deeper has been.
 * @typedef {{depth: number, draw: () => void}} Sprite
 */

/** Capsules thinner than this many pixels are not shaded across. */
const SHADED_RADIUS = 2.5;

export class FlatPainter {
  constructor() {
    /** @type {WeakMap<Stage, {ground: Quad[], walls: Quad[]}>} */
    this.scenery = new WeakMap();
  }

  /** @param {CanvasRenderingContext2D} context @param {Picture} picture */
  paint(context, picture) {
    const { stage, camera } = picture;
    const scenery = this.scenery.get(stage) ?? {
      ground: unevenGround(stage, 48),
      walls: wallFaces(stage, 0.5),
    };
    this.scenery.set(stage, scenery);
    context.fillStyle = toCss(SKY);
    context.fillRect(0, 0, camera.width, camera.height);
    const showsLevel = stage.isLevel && !camera.isLow;
    if (showsLevel) paintLevel(context, picture);
    else paintSlopes(context, camera, scenery.ground);
    if (showsLevel || stage.panel.ground) {
      paintShadows(context, camera, shadowOutlines(picture), FLOOR);
    }
    const sprites = [
      ...wallSprites(context, camera, scenery.walls),
      ...floorSprites(context, picture),
    ];
    for (let at = 0; at < picture.capsules.length; at += CAPSULE_FLOATS) {
      const capsule = picture.capsules.subarray(at, at + CAPSULE_FLOATS);
      const outline = outlineOf(camera, capsule);
      if (!outline) continue;
      const draw = () => paintCapsule(context, outline.discs, vectorAt(capsule, 12));
      sprites.push({ depth: outline.depth, draw });
    }
    drawInOrder(sprites);
  }
}

/** @param {Sprite[]} sprites */
function drawInOrder(sprites) {
  for (const { draw } of sprites.sort((a, b) => b.depth - a.depth)) draw();
}

/**
 * Adds the part of a polygon that is in front of the camera to the path.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Vec[]} corners
 */
function tracePolygon(context, camera, corners) {
  const kept = corners.flatMap((corner, index) => {
    const next = corners[(index + 1) % corners.length];
    const [here, there] = [corner, next].map((end) => camera.depthOf(end) - camera.near);
    const crossing = here * there < 0 ? [mix(corner, next, here / (here - there))] : [];
    return here >= 0 ? [corner, ...crossing] : crossing;
  });
  kept.forEach((corner, index) => {
    const { x, y } = camera.project(corner);
    if (index === 0) context.moveTo(x, y);
    else context.lineTo(x, y);
  });
}

/** @param {CanvasRenderingContext2D} context @param {Picture} picture */
function paintLevel(context, picture) {
  const { stage, camera } = picture;
  const { corners } = levelGround(picture);
  const [[left, , far], , [right, , near]] = corners;
  context.beginPath();
  tracePolygon(context, camera, corners);
  context.fillStyle = toCss(FLOOR);
  context.fill();
  const cell =
    stage.cell * 10 ** Math.max(Math.ceil(Math.log10((right - left) / stage.cell / 250)), 0);
  context.beginPath();
  for (let x = Math.ceil(left / cell) * cell; x < right; x += cell) {
    tracePolygon(context, camera, [
      [x, 0, far],
      [x, 0, near],
    ]);
  }
  for (let z = Math.ceil(far / cell) * cell; z < near; z += cell) {
    tracePolygon(context, camera, [
      [left, 0, z],
      [right, 0, z],
    ]);
  }
  context.lineWidth = 0.7;
  context.strokeStyle = toCss(GRID);
  context.stroke();
  paintHaze(context, picture);
}

/**
 * Fades the far ground into the sky.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 */
function paintHaze(context, picture) {
  const { camera } = picture;
  const away = times(cross([0, 1, 0], camera.axes.right), horizonOf(picture));
  const [x, , z] = camera.target;
  const [clear, hidden] = [0.4, 1].map(
    (share) => camera.project([x + away[0] * share, 0, z + away[2] * share]).y,
  );
  const haze = context.createLinearGradient(0, clear, 0, hidden);
  haze.addColorStop(0, toCss(SKY).replace(")", " / 0)"));
  haze.addColorStop(1, toCss(SKY));
  context.fillStyle = haze;
  context.fillRect(0, 0, camera.width, clear);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Quad} quad
 * @param {string} fill
 * @param {string} edge
 * @returns {Sprite}
 */
function quadSprite(context, camera, { corners }, fill, edge) {
  const draw = () => {
    context.beginPath();
    tracePolygon(context, camera, corners);
    context.closePath();
    Object.assign(context, { fillStyle: fill, strokeStyle: edge, lineWidth: 0.7 });
    context.fill();
    context.stroke();
  };
  return { depth: camera.depthOf(mix(corners[0], corners[2], 0.5)), draw };
}

/** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Quad[]} quads */
function paintSlopes(context, camera, quads) {
  const sprites = quads.map((quad) => {
    const light = 1 + 0.55 * (dot(quad.normal, SUN) - SUN[1]);
    return quadSprite(
      context,
      camera,
      quad,
      toCss(FLOOR, light),
      toCss(mix(FLOOR, GRID, 0.5), light),
    );
  });
  drawInOrder(sprites);
}

/** @param {Camera} camera @param {Quad} face */
function isSeen({ target, axes, distance }, { corners, normal }) {
  return dot(normal, subtract(target, corners[0])) + dot(normal, axes.back) * distance > 0;
}

/**
 * Each face of the floors, with the shadows that fall on it.
 * @param {CanvasRenderingContext2D} context
 * @param {Picture} picture
 * @returns {Sprite[]}
 */
function floorSprites(context, picture) {
  const { stage, camera, ceiling } = picture;
  if (!stage.floors) return [];
  /** @type {Map<Face, ShadowOutline[]>} */
  const shaded = new Map();
  for (const shadow of shadowOutlines(picture)) {
    const ends = [0, 4].map((end) => vectorAt(shadow.capsule, end));
    for (const face of stage.floors.near(ends, Math.max(shadow.capsule[3], shadow.capsule[7]))) {
      shaded.set(face, [...(shaded.get(face) ?? []), shadow]);
    }
  }
  // Floors have no undersides, so they are drawn from below as well.
  const faces = stage.floors.faces.filter(
    (face) => face.box[0][1] <= ceiling && (face.kind !== "side" || isSeen(camera, face)),
  );
  return faces.map((face) => {
    const sun = dot(face.normal, SUN);
    const light = face.kind === "floor" ? 1 + 0.55 * (sun - SUN[1]) : 0.92 + 0.22 * sun;
    const colour = times(FACE_COLOURS[face.kind], light);
    const draw = () => {
      const style = toCss(colour);
      quadSprite(context, camera, face, style, style).draw();
      const shadows = shaded.get(face);
      if (!shadows || !isSeen(camera, face)) return;
      context.save();
      context.clip();
      paintShadows(context, camera, shadows, colour);
      context.restore();
    };
    // At the depth of its farthest corner, it comes before whoever stands on it.
    return { depth: Math.max(...face.corners.map((corner) => camera.depthOf(corner))), draw };
  });
}

/** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Quad[]} faces */
function wallSprites(context, camera, faces) {
  return faces
    .filter((face) => isSeen(camera, face))
    .map((face) => {
      const colour = toCss(WALL, 0.92 + 0.22 * dot(face.normal, SUN));
      return quadSprite(context, camera, face, colour, colour);
    });
}

/**
 * The two discs whose hull a capsule covers; null if it is out of sight.
 * @param {Camera} camera
 * @param {Float32Array} capsule
 */
function outlineOf(camera, capsule) {
  const [from, to] = [vectorAt(capsule, 0), vectorAt(capsule, 4)];
  const [a, b] = [camera.project(from), camera.project(to)];
  const margin = Math.abs(a.x - b.x) + Math.abs(a.y - b.y) + 2 * capsule[3] * a.scale;
  const outside = Math.max(-a.x, a.x - camera.width, -a.y, a.y - camera.height);
  if (Math.min(a.depth, b.depth) < camera.near || outside > margin) return null;
  let widening = 1;
  if (capsule[11] !== 1) {
    const axis = unit(subtract(to, from));
    const wide = unit(cross(axis, cross(vectorAt(capsule, 8), axis)));
    const seen = dot(wide, unit(cross(axis, camera.axes.back)));
    widening = Math.sqrt(1 + (capsule[11] ** 2 - 1) * seen * seen);
  }
  const discs = [a, b].map(({ x, y, scale }, end) => ({
    x,
    y,
    radius: Math.max(capsule[3 + 4 * end] * scale * widening ** 0.8, 0.4),
  }));
  // The wide parts, such as the chest, cover the thin ones that start inside them.
  return { discs, depth: (a.depth + b.depth) / 2 - (capsule[11] === 1 ? 0 : 0.7 * capsule[3]) };
}

/**
 * Adds the hull of two discs to the path.
 * @param {CanvasRenderingContext2D} context
 * @param {Disc[]} discs
 */
function traceHull(context, [a, b]) {
  const heading = Math.atan2(b.y - a.y, b.x - a.x);
  const span = Math.hypot(b.x - a.x, b.y - a.y) || 1e-6;
  const seam = Math.acos(clamp((a.radius - b.radius) / span, -0.999, 0.999));
  context.moveTo(
    a.x + a.radius * Math.cos(heading + seam),
    a.y + a.radius * Math.sin(heading + seam),
  );
  context.arc(a.x, a.y, a.radius, heading + seam, heading - seam + 2 * Math.PI);
  context.arc(b.x, b.y, b.radius, heading - seam, heading + seam);
  context.closePath();
}

/** @param {CanvasRenderingContext2D} context @param {Disc[]} discs @param {Vec} colour */
function paintCapsule(context, discs, colour) {
  const [a, b] = discs;
  const radius = Math.max(a.radius, b.radius);
  if (radius < SHADED_RADIUS) {
    context.fillStyle = toCss(colour, 0.9);
  } else {
    // The light comes from the upper right.
    const across = unit([b.y - a.y || 1e-6, a.x - b.x, 0]);
    const [x, y] = times(across, across[0] > across[1] ? radius : -radius);
    const shading = context.createLinearGradient(a.x - x, a.y - y, a.x + x, a.y + y);
    shading.addColorStop(0, toCss(colour, 0.58));
    shading.addColorStop(0.62, toCss(colour, 1.05));
    shading.addColorStop(1, toCss(colour, 0.82));
    context.fillStyle = shading;
  }
  context.beginPath();
  traceHull(context, discs);
  context.fill();
}

/**
 * The shadows that are in sight.
 * @param {Picture} picture
 */
function shadowOutlines({ camera, shadows }) {
  /** @type {ShadowOutline[]} */
  const outlines = [];
  for (let at = 0; at < shadows.length; at += CAPSULE_FLOATS) {
    const capsule = shadows.subarray(at, at + CAPSULE_FLOATS);
    const outline = outlineOf(camera, capsule);
    if (outline) outlines.push({ capsule, discs: outline.discs });
  }
  return outlines;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {ShadowOutline[]} outlines
 * @param {Vec} ground The colour that they darken.
 */
function paintShadows(context, camera, outlines, ground) {
  // A disc on the ground is seen as an ellipse, so the hulls are drawn squashed.
  const squash = Math.max(camera.axes.back[1], 0.15);
  context.save();
  context.scale(1, squash);
  context.fillStyle = toCss(ground, 1 - SHADOW_OPACITY);
  for (const { discs } of outlines) {
    context.beginPath();
    traceHull(
      context,
      discs.map((disc) => ({ ...disc, y: disc.y / squash })),
    );
    context.fill();
  }
  context.restore();
}
