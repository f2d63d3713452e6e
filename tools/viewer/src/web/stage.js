// Answers where the actors of a panel are at any time.

import { RunCache, unpackRun } from "./codec.js";
import { sunFor } from "./colours.js";
import { Floors } from "./floors.js";
import { Armature } from "./skinning.js";
import { boxAround, clamp, largest, mix, smallest, subtract, vectorAt } from "./vectors.js";

/** Enough unpacked runs for the window that speed is measured over. */
const CACHED_RUNS = 3;
/** Speed is measured over this many seconds, which evens out the sway of a stride. */
const SPEED_WINDOW = 1;
/** A panel with at most this many actors is seen from close by. */
const SMALL_GROUP = 4;

/** One actor's frames. */
export class Track {
  /**
   * @param {ActorData} actor It has at least one run.
   * @param {PageData} page
   * @param {Vec} origin
   * @param {number} index
   */
  constructor(actor, page, origin, index) {
    const figure = page.figures[actor.figure];
    this.actor = actor;
    this.figure = figure;
    this.tint = actor.tint ?? index;
    const lastRun = actor.runs[actor.runs.length - 1];
    this.first = actor.runs[0].first;
    this.last = lastRun.first + lastRun.count - 1;
    this.cache = new RunCache(CACHED_RUNS, (run) => unpackRun(run, figure, origin));
    /** Absent for an actor without a mesh. */
    this.armature =
      figure.skinning && new Armature(figure.skinning, page.meshes[figure.mesh ?? 0], origin);
  }

  /**
   * The run that holds a whole frame, or null if the actor is absent.
   * @param {number} frame
   */
  runOf(frame) {
    if (frame < this.first || frame > this.last) return null;
    const { runs } = this.actor;
    let low = 0;
    for (let high = runs.length - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (runs[middle].first <= frame) low = middle;
      else high = middle - 1;
    }
    return frame < runs[low].first + runs[low].count ? runs[low] : null;
  }

  /**
   * The points of a whole frame, or null if the actor is absent.
   * @param {number} frame
   */
  pointsIn(frame) {
    const run = this.runOf(frame);
    if (!run) return null;
    const positions = this.cache.get(run);
    const length = this.figure.anchors.length * 3;
    return positions.subarray((frame - run.first) * length, (frame - run.first + 1) * length);
  }

  /**
   * The points between two frames, or null if the actor is absent.
   * @param {number} frame
   */
  pointsAt(frame) {
    const whole = Math.floor(frame + 1e-4);
    const before = this.pointsIn(whole);
    if (!before) {
      this.cache.kept.clear();
      this.armature?.cache.kept.clear();
      return null;
    }
    const after = this.pointsIn(whole + 1) ?? before;
    return before.map((value, index) => value + (after[index] - value) * (frame - whole));
  }

  /**
   * The matrices that move its mesh, or null if it is absent or has none.
   * @param {number} frame
   */
  paletteAt(frame) {
    const { armature } = this;
    const whole = Math.floor(frame + 1e-4);
    const [run, next] = [this.runOf(whole), this.runOf(whole + 1)];
    if (!run || !armature) return null;
    const before = armature.localsIn(run, whole);
    return armature.palette(
      before,
      next ? armature.localsIn(next, whole + 1) : before,
      frame - whole,
    );
  }

  /**
   * The height of the first point, without the bob of a stride.
   * @param {number} frame
   * @param {number} frameRate
   */
  steadyHeightAt(frame, frameRate) {
    const heights = [-0.4, -0.2, 0, 0.2, 0.4].flatMap((share) => {
      const then = clamp(frame + share * SPEED_WINDOW * frameRate, this.first, this.last);
      return this.pointsAt(then)?.[1] ?? [];
    });
    return heights.reduce((sum, height) => sum + height / heights.length, 0);
  }

  /**
   * Metres a second over the ground.
   * @param {number} frame
   * @param {number} frameRate
   */
  speedAt(frame, frameRate) {
    const whole = Math.floor(frame + 1e-4);
    const reach = clamp(Math.round((SPEED_WINDOW * frameRate) / 2), 1, 60);
    const [from, to] = [whole - reach, whole + reach]
      .map((end) => clamp(end, this.first, this.last))
      .map((end) => (this.pointsIn(end) ? end : whole));
    const [start, end] = [this.pointsIn(from), this.pointsIn(to)];
    if (!start || !end || from === to) return 0;
    return (Math.hypot(end[0] - start[0], end[2] - start[2]) * frameRate) / (to - from);
  }
}

/** @typedef {{track: Track, frame: number, points: Float32Array}} Posed */

/**
 * The height of an actor's lowest point.
 * @param {Posed} posed
 */
export function footLevel({ points }) {
  return points.reduce((low, value, at) => (at % 3 === 1 ? Math.min(low, value) : low), Infinity);
}

/** A panel's actors and ground, measured from an origin near them, since drawing is in `float`. */
export class Stage {
  /** @param {PanelData} panel @param {PageData} page */
  constructor(panel, page) {
    this.panel = panel;
    this.sun = sunFor(panel.facing);
    const actors = panel.actors.filter((actor) => actor.runs.length > 0);
    const corners = actors.flatMap((actor) => actor.bounds ?? []);
    const [low, high] = boxAround(
      corners.length > 0
        ? corners
        : [
            [-1, 0, -1],
            [1, 2, 1],
          ],
    );
    const [x, y, z] = mix(low, high, 0.5).map((middle) => Math.round(middle / 1000) * 1000);
    /** @type {Vec} */
    this.origin = [x, panel.floors && !panel.ground ? y : 0, z];
    this.floors = panel.floors && new Floors(panel.floors, this.origin);
    /** Whether the ground is the plane y = 0. */
    this.isLevel = !panel.ground && !panel.floors;
    /** @type {[Vec, Vec]} */
    this.bounds = [subtract(low, this.origin), subtract(high, this.origin)];
    this.tracks = actors.map((actor, index) => new Track(actor, page, this.origin, index));
    const empty = actors.length === 0;
    this.first = empty ? 0 : smallest(this.tracks.map((track) => track.first));
    this.last = empty ? 0 : largest(this.tracks.map((track) => track.last));
    this.start = this.timeOf(this.first);
    this.end = this.timeOf(this.last);
    /** The size of the largest figure. */
    this.size = empty ? 1.75 : largest(this.tracks.map((track) => track.figure.size));
    /** The side of a grid cell: 1 m under people. */
    this.cell = 10 ** Math.round(Math.log10(this.size / 1.5));
    this.isCrowd = actors.length > SMALL_GROUP || panel.walls.length > 0 || !!panel.floors;
  }

  /** @param {number} frame */
  timeOf(frame) {
    return this.panel.start + frame / this.panel.frameRate;
  }

  /** @param {number} time @param {boolean} repeats Whether time wraps; otherwise the ends hold. */
  frameAt(time, repeats) {
    const since = (time - this.start) * this.panel.frameRate;
    const length = this.last - this.first;
    return (
      this.first + (repeats && length > 0 ? Math.max(since, 0) % length : clamp(since, 0, length))
    );
  }

  /** @param {number} frame @returns {Posed[]} */
  posedAt(frame) {
    return this.tracks.flatMap((track) => {
      const points = track.pointsAt(frame);
      return points ? [{ track, frame, points }] : [];
    });
  }

  /**
   * The mean of the actors' first points, at height 0.
   * @param {Posed[]} posed
   * @returns {Vec}
   */
  static centreOf(posed) {
    const places = posed.map(({ points }) => vectorAt(points, 0));
    /** @param {number} axis */
    const mean = (axis) => places.reduce((sum, place) => sum + place[axis] / places.length, 0);
    return [mean(0), 0, mean(2)];
  }

  /**
   * The height of the ground; beyond a height field, that of its edge. Floors alone give their
   * lowest.
   * @param {number} x
   * @param {number} z
   */
  heightAt(x, z) {
    if (!this.panel.ground) return this.floors?.bottom ?? 0;
    const { corner, spacing, columns, heights } = this.panel.ground;
    const rows = heights.length / columns;
    const across = clamp((x + this.origin[0] - corner[0]) / spacing[0], 0, columns - 1.000001);
    const down = clamp((z + this.origin[2] - corner[1]) / spacing[1], 0, rows - 1.000001);
    const at = Math.floor(down) * columns + Math.floor(across);
    /** @param {number} first */
    const inRow = (first) => heights[first] + (heights[first + 1] - heights[first]) * (across % 1);
    return inRow(at) + (inRow(at + columns) - inRow(at)) * (down % 1);
  }

  /**
   * The height of the ground around someone whose feet are at `level`.
   * @param {number} x
   * @param {number} z
   * @param {number} level
   */
  heightNear(x, z, level) {
    const built = this.floors?.heightAt([x, level, z]);
    return built ?? (this.floors && !this.panel.ground ? level : this.heightAt(x, z));
  }

  /**
   * Metres a second over the ground. A clip that plays in place has the speed of its steps.
   * @param {Track} track
   * @param {number} frame
   */
  speedOf(track, frame) {
    const { frameRate, groundSpeed } = this.panel;
    const speed = track.speedAt(frame, frameRate);
    if (!groundSpeed) return speed;
    const [from, to] = [track.first, track.last].map((end) => track.pointsIn(end) ?? [0, 0, 0]);
    const travel = Math.hypot(to[0] - from[0], to[2] - from[2]);
    const isInPlace = travel < (groundSpeed * (this.end - this.start)) / 2;
    return isInPlace ? Math.max(groundSpeed, speed) : speed;
  }

  /** The furthest that a point of the first actor strays from where it starts, in its own sizes. */
  liveliness() {
    const [track] = this.tracks;
    const start = track?.pointsIn(track.first);
    if (!start) return 0;
    const strays = [0.13, 0.29, 0.47, 0.61, 0.79, 1].map((share) => {
      const points = track.pointsAt(track.first + (track.last - track.first) * share) ?? start;
      return points.reduce((most, value, at) => Math.max(most, Math.abs(value - start[at])), 0);
    });
    return largest(strays) / track.figure.size;
  }

  /** A sample of the actors' speeds, spread over actors and time. */
  sampleSpeeds() {
    const count = this.tracks.length > 0 ? 120 : 0;
    return Array.from({ length: count }, (_, index) => {
      const track = this.tracks[Math.floor((index * this.tracks.length) / count)];
      const frame = track.first + ((index * 0.618) % 1) * (track.last - track.first);
      return this.speedOf(track, frame);
    });
  }
}
