// Chooses what a panel shows, and projects it.

import { Stage } from "./stage.js";
import { add, boxAround, cross, dot, largest, mix, subtract, times, vectorAt } from "./vectors.js";

/** One over the tangent of half the vertical field of view, which is 30°. */
const FOCAL = 3.73;
const MARGIN = 1.1;

/**
 * What the user has done to the camera. All panels share it.
 * @typedef {{yaw: number, pitch: number, zoom: number, pan: Vec}} Orbit
 */

/**
 * A box to keep in view. If it `travels`, it is measured from the centre of the actors.
 * @typedef {{box: [Vec, Vec], travels: boolean}} Framing
 */

/** @param {boolean} board @param {boolean} crowd @returns {Orbit} */
export function homeOrbit(board, crowd) {
  const [yaw, pitch] = board ? [-90, 0] : crowd ? [0, 32] : [28, 11];
  return { yaw, pitch, zoom: 1, pan: [0, 0, 0] };
}

/**
 * Frames a whole crowd, or a small group closely.
 * @param {Stage} stage
 * @returns {Framing}
 */
export function frameStage(stage) {
  const stays = stage.tracks.every(
    ({ first, last }) => first === stage.first && last === stage.last,
  );
  if (stage.isCrowd || !stays || stage.tracks.length === 0) {
    return { box: stage.bounds, travels: false };
  }
  const moments = Array.from({ length: 41 }, (_, index) =>
    stage.posedAt(stage.first + ((stage.last - stage.first) * index) / 40),
  ).filter((posed) => posed.length > 0);
  const [from, to] = boxAround(moments.map(Stage.centreOf));
  const travels = Math.hypot(...subtract(to, from)) > 0.4 * stage.size;
  const corners = moments.flatMap((posed) => {
    const places = posed.flatMap(({ track, points, frame }) => {
      const palette = track.paletteAt(frame);
      const onMesh = (palette && track.armature?.outline(palette)) ?? [];
      return onMesh.concat(track.figure.anchors.map((_, point) => vectorAt(points, point * 3)));
    });
    return boxAround(places).map((corner) =>
      subtract(corner, times(Stage.centreOf(posed), +travels)),
    );
  });
  const [low, high] = boxAround(corners);
  // The ground stays in the picture unless the figures are far from it.
  if (!stage.panel.ground && low[1] < stage.size) low[1] = Math.min(low[1], 0);
  // A crouch is drawn to the same scale as a walk.
  high[1] = Math.max(high[1], low[1] + stage.size);
  const pad = times([0.05, 0.06, 0.05], stage.size);
  return { box: [subtract(low, pad), add(high, pad)], travels };
}

/**
 * Directions from the camera: right, up and back.
 * @param {number} yaw
 * @param {number} pitch
 */
export function axesOf(yaw, pitch) {
  const [turn, tilt] = [yaw, pitch].map((degrees) => (degrees * Math.PI) / 180);
  /** @type {Vec} */
  const right = [Math.cos(turn), 0, -Math.sin(turn)];
  /** @type {Vec} */
  const back = [Math.sin(turn) * Math.cos(tilt), Math.sin(tilt), Math.cos(turn) * Math.cos(tilt)];
  return { right, up: cross(back, right), back };
}

/** @typedef {ReturnType<typeof axesOf>} Axes */

/**
 * How far from the middle of a box a camera must be to see all of it.
 * @param {[Vec, Vec]} box @param {Axes} axes @param {number} aspect @param {boolean} parallel
 */
export function distanceToFit([low, high], { right, up, back }, aspect, parallel) {
  const half = subtract(high, mix(low, high, 0.5));
  const needs = [0, 1, 2, 3, 4, 5, 6, 7].map((signs) => {
    const corner = vectorAt(
      half.map((side, axis) => (signs & (1 << axis) ? side : -side)),
      0,
    );
    const reach = Math.max(Math.abs(dot(corner, right)) / aspect, Math.abs(dot(corner, up)));
    return reach * FOCAL * (parallel ? MARGIN : 1) + (parallel ? 0 : dot(corner, back));
  });
  return Math.max(largest(needs), 1e-3);
}

export class Camera {
  /**
   * @param {Vec} target
   * @param {number} distance
   * @param {Axes} axes
   * @param {{width: number, height: number}} picture
   * @param {boolean} parallel Whether there is no perspective.
   */
  constructor(target, distance, axes, { width, height }, parallel) {
    this.target = target;
    this.distance = distance;
    this.axes = axes;
    this.width = width;
    this.height = height;
    this.parallel = parallel;
    this.near = distance / 30;
    /** Whether the ground is seen edge-on or from below, when it would show nothing or hide all. */
    this.isLow = parallel ? axes.back[1] < 0.01 : target[1] + axes.back[1] * distance < 0;
  }

  /**
   * How far a point is in front of the camera.
   * @param {Vec} point
   */
  depthOf(point) {
    return this.distance - dot(subtract(point, this.target), this.axes.back);
  }

  /**
   * A point's pixel, and the pixels to a metre there.
   * @param {Vec} point
   */
  project(point) {
    const offset = subtract(point, this.target);
    const depth = this.depthOf(point);
    const scale = (FOCAL * this.height) / 2 / (this.parallel ? this.distance : depth);
    const x = this.width / 2 + dot(offset, this.axes.right) * scale;
    return { x, y: this.height / 2 - dot(offset, this.axes.up) * scale, depth, scale };
  }

  /**
   * A point that is seen at a pixel: as high as the target if that is not far off, since the figures
   * are there, and otherwise as deep.
   * @param {number} x
   * @param {number} y
   */
  pointUnder(x, y) {
    const { target, distance, axes } = this;
    const { scale } = this.project(target);
    const across = times(axes.right, (x - this.width / 2) / scale);
    const beside = add(target, add(across, times(axes.up, (this.height / 2 - y) / scale)));
    if (this.parallel) return beside;
    const eye = add(target, times(axes.back, distance));
    const share = (target[1] - eye[1]) / (beside[1] - eye[1]);
    return share > 1 / 2 && share < 2 ? mix(eye, beside, share) : beside;
  }

  /** The same projection as a matrix for WebGL, by columns. */
  toMatrix() {
    const { target, distance, near } = this;
    const { right, up, back } = this.axes;
    /** @type {(direction: Vec, factor: number, constant: number) => number[]} */
    const row = (direction, factor, constant) => [
      ...times(direction, factor),
      constant - factor * dot(direction, target),
    ];
    const rows = [
      row(right, (FOCAL * this.height) / this.width, 0),
      row(up, FOCAL, 0),
      // In perspective the far plane is at infinity.
      this.parallel ? row(back, -0.02, 0) : row(back, -1, distance - 2 * near),
      row(back, this.parallel ? 0 : -1, distance),
    ];
    return [0, 1, 2, 3].flatMap((column) => rows.map((numbers) => numbers[column]));
  }
}
