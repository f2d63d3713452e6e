// The state of the page: which scene, at what time, seen how.

import { homeOrbit } from "./camera.js";
import { FlatPainter } from "./flat.js";
import { clamp, largest, smallest } from "./vectors.js";
import { View } from "./view.js";
import { WebGlPainter } from "./webgl.js";

/** A board runs at least this many seconds before all its clips start together again. */
const BOARD_SECONDS = 10;
/** Panels whose contents differ in size by less than this factor are drawn to one scale. */
const SAME_SCALE = 1.6;
/** Emulated WebGL is about ten times slower than the 2D canvas, so it gets only small scenes. */
const MOST_EMULATED_ACTORS = 12;

export class Player {
  /** @param {PageData} page @param {HTMLElement} area @param {string | null} renderer */
  constructor(page, area, renderer) {
    this.page = page;
    this.area = area;
    this.insistsOnWebGl = renderer === "webgl";
    this.webGl = renderer === "canvas" ? null : WebGlPainter.create();
    this.flat = new FlatPainter();
    /** @type {WebGlPainter | FlatPainter} */
    this.painter = this.flat;
    /** @type {View[]} */
    this.views = [];
    this.scene = -1;
    this.start = 0;
    this.end = 0;
    this.time = 0;
    this.playing = true;
    this.rate = 1;
    this.colouring = page.colouring;
    /** @type {string | undefined} */
    this.followed = undefined;
    /** The highest storey to show, counted from 0 at the lowest; −1 for all. */
    this.storey = -1;
    this.home = homeOrbit(page.board, false);
    this.orbit = { ...this.home };
    /** @type {number | undefined} */
    this.legendTop = undefined;
  }

  /**
   * Shows a scene from its start, and keeps the camera.
   * @param {number} scene
   */
  show(scene) {
    const isFirst = this.scene < 0;
    this.scene = scene;
    this.views = (this.page.scenes[scene]?.panels ?? []).map((panel) => new View(panel, this.page));
    const charts = this.area.querySelectorAll(".chart");
    this.area.replaceChildren(...charts, ...this.views.map((view) => view.section));
    const stages = this.views.map((view) => view.stage).filter((stage) => stage.tracks.length > 0);
    this.time = this.start = stages.length > 0 ? smallest(stages.map((stage) => stage.start)) : 0;
    const length = largest([0, ...stages.map((stage) => stage.end - this.start)]);
    const repeats = this.page.board && length > 0 ? Math.ceil(BOARD_SECONDS / length) : 1;
    this.end = this.start + length * repeats;
    this.legendTop = undefined;
    const isLarge = stages.flatMap((stage) => stage.tracks).length > MOST_EMULATED_ACTORS;
    const isTooSlow = isLarge && this.webGl?.isEmulated && !this.insistsOnWebGl;
    this.painter = this.webGl && !isTooSlow ? this.webGl : this.flat;
    const isCrowd = stages.some((stage) => stage.isCrowd);
    this.home = homeOrbit(this.page.board, isCrowd);
    if (isFirst) this.resetView();
    if (this.colouring === "automatic") this.colouring = isCrowd ? "actor" : "side";
  }

  resetView() {
    this.orbit = { ...this.home };
    this.followed = undefined;
  }

  /** @param {number} time */
  seek(time) {
    this.time = clamp(time, this.start, this.end);
  }

  /**
   * Pauses and moves by whole frames of the first panel.
   * @param {number} frames
   */
  step(frames) {
    const rate = this.views[0]?.stage.panel.frameRate ?? 1;
    this.playing = false;
    this.seek(this.start + (Math.round((this.time - this.start) * rate) + frames) / rate);
  }

  /**
   * Lets time pass, and says whether it has started over.
   * @param {number} seconds
   */
  advance(seconds) {
    const since = this.time - this.start + seconds * this.rate;
    const length = this.end - this.start;
    this.time = this.start + (length > 0 ? since % length : 0);
    return since >= length;
  }

  /**
   * Follows an actor, going to its entrance if it is off stage. Says whether there is one.
   * @param {string | undefined} id
   */
  follow(id) {
    this.followed = undefined;
    for (const { stage } of this.views) {
      const track = stage.tracks.find(({ actor }) => actor.id === id);
      if (!track) continue;
      this.followed = id;
      this.orbit.pan = [0, 0, 0];
      if (!track.pointsAt(stage.frameAt(this.time, false))) this.seek(stage.timeOf(track.first));
      return true;
    }
    return false;
  }

  /** The speed at the top of the legend: a round number that few actors exceed. */
  topSpeed() {
    if (this.legendTop === undefined) {
      const speeds = this.views.flatMap(({ stage }) => stage.sampleSpeeds()).sort((a, b) => a - b);
      const fast = speeds[Math.floor(speeds.length * 0.97)] ?? 0;
      this.legendTop = Math.max(Math.ceil(fast * 2) / 2, 0.5);
    }
    return this.legendTop;
  }

  /** Draws the panels that are on screen, and returns them. */
  draw() {
    if (this.painter === this.webGl && !this.webGl.works()) this.painter = this.flat;
    const views = this.views.filter((view) => view.isOnScreen());
    const distances = views.map((view) => view.fittingDistance(this.home));
    const farthest = largest(distances);
    const shared = !this.page.board && farthest < SAME_SCALE * smallest(distances);
    views.forEach((view, index) => view.draw(this, shared ? farthest : distances[index]));
    return views;
  }
}
