// The state of the page: which scene, at what time, seen how.

import { homeOrbit } from "./camera.js";
import { FlatPainter } from "./flat.js";
import { Stage } from "./stage.js";
import { add, clamp, largest, smallest, subtract, times } from "./vectors.js";
import { View } from "./view.js";
import { WebGlPainter } from "./webgl.js";

/** @import { Camera } from "./camera.js" */

/** A board runs at least this many seconds before all its clips start together again. */
const BOARD_SECONDS = 10;
/** Panels whose contents differ in size by less than this factor are drawn to one scale. */
const SAME_SCALE = 1.6;
/** Emulated WebGL is about ten times slower than the 2D canvas, so it gets only small scenes. */
const MOST_EMULATED_ACTORS = 12;
/** A clip moves if a point strays by this share of the figure's size, which breathing does not. */
const LIVELY = 0.05;
/** The least and the most that can be zoomed. */
const ZOOMS = /** @type {const} */ ([0.05, 500]);

export class Player {
  /** @param {PageData} page @param {HTMLElement} area @param {string | null} renderer */
  constructor(page, area, renderer) {
    this.page = page;
    this.area = area;
    this.insistsOnWebGl = renderer === "webgl";
    this.webGl = renderer === "canvas" ? null : WebGlPainter.create(page.meshes);
    this.flat = new FlatPainter();
    /** @type {View[]} */
    this.views = [];
    this.scene = -1;
    this.openingScene = openingScene(page);
    this.start = 0;
    this.end = 0;
    this.time = 0;
    this.playing = true;
    this.rate = 1;
    this.colouring = "";
    /** Whether those who have a mesh are to be drawn with it, rather than as mannequins. */
    this.wantsMeshes = true;
    /** Whether a board shows only the clips that failed. */
    this.failedOnly = false;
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
    this.scene = scene;
    for (const view of this.views) view.section.remove();
    this.views = (this.page.scenes[scene]?.panels ?? []).map((panel) => new View(panel, this.page));
    this.area.append(...this.views.map((view) => view.section));
    const stages = this.views.map((view) => view.stage).filter((stage) => stage.tracks.length > 0);
    this.time = this.start = stages.length > 0 ? smallest(stages.map((stage) => stage.start)) : 0;
    const length = largest([0, ...stages.map((stage) => stage.end - this.start)]);
    const repeats = this.page.board && length > 0 ? Math.ceil(BOARD_SECONDS / length) : 1;
    this.end = this.start + length * repeats;
    this.legendTop = undefined;
    this.home = homeOrbit(this.page.board, this.isCrowd());
  }

  isCrowd() {
    return this.views.some(({ stage }) => stage.isCrowd);
  }

  /** How figures are coloured until the user chooses. */
  usualColouring() {
    if (this.page.meshes.some(isColourful)) return "own";
    if (this.page.colouring !== "automatic") return this.page.colouring;
    return this.isCrowd() ? "actor" : "side";
  }

  /** Only WebGL draws meshes. */
  showsMeshes() {
    return this.wantsMeshes && !!this.webGl?.meshes;
  }

  painter() {
    const actors = this.views.reduce((sum, { stage }) => sum + stage.tracks.length, 0);
    const isTooSlow = actors > MOST_EMULATED_ACTORS && this.webGl?.isEmulated;
    const isNeeded = this.insistsOnWebGl || this.showsMeshes();
    return this.webGl && (isNeeded || !isTooSlow) ? this.webGl : this.flat;
  }

  resetView() {
    this.orbit = { ...this.home };
    this.followed = undefined;
  }

  /**
   * Zooms, and keeps what is at a pixel of a view where it is. Someone who is followed stays in the
   * middle instead.
   * @param {number} factor
   * @param {{camera: Camera, x: number, y: number}} [pixel]
   */
  zoomBy(factor, pixel) {
    const { orbit } = this;
    const before = orbit.zoom;
    orbit.zoom = clamp(before * factor, ...ZOOMS);
    if (!pixel || this.followed !== undefined) return;
    // The whole camera is scaled about that point. A pan counts in the distance of no zoom.
    const { camera, x, y } = pixel;
    const way = subtract(camera.pointUnder(x, y), camera.target);
    orbit.pan = add(orbit.pan, times(way, (1 / before - 1 / orbit.zoom) / camera.distance));
  }

  /** @param {number} time */
  seek(time) {
    this.time = clamp(time, this.start, this.end);
  }

  /** The frames a second that are stepped in, which are those of the first panel. */
  frameRate() {
    return this.views[0]?.stage.panel.frameRate ?? 1;
  }

  /** The number of the nearest frame, counted from 0 s on the page's clock. */
  frame() {
    return Math.round(this.time * this.frameRate());
  }

  /**
   * Pauses and moves by whole frames.
   * @param {number} frames
   */
  step(frames) {
    const rate = this.frameRate();
    this.playing = false;
    this.seek(this.start + (Math.round((this.time - this.start) * rate) + frames) / rate);
  }

  /**
   * Lets time pass, and starts over at the end.
   * @param {number} seconds
   */
  advance(seconds) {
    const length = this.end - this.start;
    this.time =
      this.start + (length > 0 ? (this.time - this.start + seconds * this.rate) % length : 0);
  }

  /**
   * The actor of an id, with its stage.
   * @param {string | undefined} id
   */
  find(id) {
    const found = this.views.flatMap(({ stage }) =>
      stage.tracks.filter(({ actor }) => actor.id === id).map((track) => ({ stage, track })),
    );
    return found.at(0);
  }

  /**
   * Follows the actor of an id, or nobody if there is none.
   * @param {string | undefined} id
   */
  follow(id) {
    this.followed = this.find(id) && id;
    if (this.followed !== undefined) this.orbit.pan = [0, 0, 0];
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

  /**
   * For each of some views, the distance from which all of it is seen.
   * @param {View[]} views
   * @param {(view: View) => number} aspectOf
   */
  fittingDistances(views, aspectOf) {
    const distances = views.map((view) => view.fittingDistance(this.home, aspectOf(view)));
    const farthest = largest(distances);
    const isShared = !this.page.board && farthest < SAME_SCALE * smallest(distances);
    return isShared ? distances.map(() => farthest) : distances;
  }

  /** Draws the panels that are on screen, and returns them. */
  draw() {
    if (!this.webGl?.works()) this.webGl = null;
    for (const view of this.views)
      view.section.hidden = this.failedOnly && view.verdict !== "failed";
    const views = this.views.filter((view) => view.isOnScreen());
    const distances = this.fittingDistances(
      views,
      ({ canvas }) => Math.max(canvas.clientWidth, 1) / Math.max(canvas.clientHeight, 1),
    );
    views.forEach((view, index) => view.draw(this, distances[index]));
    return views;
  }
}

/**
 * The first scene in which something moves. A library of clips often starts with a T-pose.
 * @param {PageData} page
 */
function openingScene(page) {
  if (page.scenes.length < 2) return 0;
  /** @param {number} least */
  const firstOver = (least) =>
    page.scenes.findIndex(({ panels }) =>
      panels.some((panel) => new Stage(panel, page).liveliness() > least),
    );
  const lively = firstOver(LIVELY);
  return lively >= 0 ? lively : Math.max(firstOver(0), 0);
}

/**
 * Whether a mesh is more than one colour. People with one that is not are better told apart by tints.
 * @param {MeshData} mesh
 */
function isColourful({ images, surfaces, materials }) {
  const colours = new Set(materials.map(({ colour }) => colour.slice(0, 3).join()));
  return images.length > 0 || colours.size > 1 || surfaces.some((surface) => surface.colours);
}
