// One panel on the page: its elements, its camera, and what is written over its picture.

import { Camera, axesOf, distanceToFit, frameStage } from "./camera.js";
import { badgeOf, drawPlot, tableAndNotes, worstVerdict } from "./card.js";
import { INK, actorPalette, sidePalette, speedPalette, toCss } from "./colours.js";
import { element, fitCanvas } from "./dom.js";
import { drawMatches, matchesOf } from "./matches.js";
import { castShadows, listCapsules, listSkinned } from "./scenery.js";
import { Stage, footLevel } from "./stage.js";
import { drawTakes, takeAt, takePalette } from "./takes.js";
import { add, clamp, dot, mix, smallest, times, vectorAt } from "./vectors.js";

/** @import { Framing, Orbit } from "./camera.js" */
/** @import { Surface } from "./dom.js" */
/** @import { Player } from "./player.js" */
/** @import { Posed } from "./stage.js" */

/** What is more than these metres over a floor can be hidden to show that storey. */
const HEADROOM = 1.9;

export class View {
  /** @param {PanelData} panel @param {PageData} page */
  constructor(panel, page) {
    this.stage = new Stage(panel, page);
    this.board = page.board;
    this.verdict = worstVerdict(panel.card);
    this.canvas = element("canvas", "view");
    this.canvas.setAttribute("role", "img");
    this.canvas.ariaLabel = panel.label || page.title;
    this.plot = panel.card?.curves.length ? element("canvas", "plot") : null;
    this.section = element("section", "", this.canvas);
    this.section.dataset.verdict = this.verdict;
    if (panel.label) this.section.prepend(element("h2", "", panel.label, badgeOf(this.verdict)));
    if (this.plot) this.section.append(this.plot);
    if (panel.card) this.section.append(...tableAndNotes(panel.card, page.terms));
    /**
     * Measured when the panel is first seen.
     * @type {Framing | undefined}
     */
    this.framing = undefined;
    /**
     * What was last drawn.
     * @type {{camera: Camera, posed: Posed[]} | undefined}
     */
    this.shown = undefined;
  }

  isOnScreen() {
    const { top, bottom, width } = this.section.getBoundingClientRect();
    return width > 0 && bottom > 0 && top < innerHeight;
  }

  /**
   * The camera's axes, with yaw counted from the panel's front.
   * @param {Orbit} orbit
   */
  axesFor({ yaw, pitch }) {
    return axesOf(yaw + (this.stage.panel.facing * 180) / Math.PI, pitch);
  }

  /**
   * The distance from which all of the panel is seen.
   * @param {Orbit} home
   * @param {number} aspect The picture's width over its height.
   */
  fittingDistance(home, aspect) {
    this.framing ??= frameStage(this.stage);
    return distanceToFit(this.framing.box, this.axesFor(home), aspect, this.board);
  }

  /**
   * What the camera looks at, and from how far.
   * @param {Player} player
   * @param {number} frame
   * @param {Posed[]} posed
   * @param {number} distance
   */
  aim({ followed }, frame, posed, distance) {
    const { stage } = this;
    const track = stage.tracks.find(({ actor }) => actor.id === followed);
    const held = track ? clamp(frame, track.first, track.last) : frame;
    const points = track?.pointsAt(held);
    if (track && points) {
      const { size } = track.figure;
      const height = stage.floors
        ? track.steadyHeightAt(held, stage.panel.frameRate)
        : stage.heightAt(points[0], points[2]) + size / 2;
      /** @type {Vec} */
      const target = [points[0], height, points[2]];
      return { target, distance: size * (stage.isCrowd ? 5 : 3) };
    }
    const { box, travels } = (this.framing ??= frameStage(stage));
    const middle = mix(...box, 0.5);
    return { target: travels ? add(middle, Stage.centreOf(posed)) : middle, distance };
  }

  /**
   * The height above which floors and people are hidden: that of the chosen storey's ceiling, or
   * else of the followed actor's.
   * @param {Player} player
   * @param {Posed | undefined} followed
   */
  ceilingFor({ storey }, followed) {
    const { panel, origin } = this.stage;
    const storeys = panel.floors?.storeys ?? [];
    if (storeys.length < 2) return Infinity;
    if (storey in storeys) return storeys[storey] - origin[1] + HEADROOM;
    return followed ? footLevel(followed) + HEADROOM : Infinity;
  }

  /** @param {Player} player @param {number} fitting The distance from which all is seen. */
  draw(player, fitting) {
    this.shown = this.paint(fitCanvas(this.canvas), player, fitting);
    if (this.plot) this.paintPlot(fitCanvas(this.plot), player);
    // What is written into the picture is also given to those who cannot see it.
    const lines = matchesOf(this.stage.panel.matches, this.shown.posed).map(({ text }) => text);
    if (lines.length > 0) this.canvas.ariaDescription = lines.join("; ");
  }

  /** @param {Surface} surface @param {Player} player @param {number} fitting */
  paint({ context, ...size }, player, fitting) {
    const { stage } = this;
    const { orbit, colouring } = player;
    const frame = stage.frameAt(player.time, this.board);
    const present = stage.posedAt(frame);
    const followed = present.find(({ track }) => track.actor.id === player.followed);
    const ceiling = this.ceilingFor(player, followed);
    const posed = present.filter((one) => ceiling === Infinity || footLevel(one) <= ceiling);
    const { target, distance } = this.aim(player, frame, posed, fitting);
    const panned = add(target, times(orbit.pan, distance));
    const camera = new Camera(panned, distance / orbit.zoom, this.axesFor(orbit), size, this.board);
    /** @param {Posed} one */
    const takeOf = ({ track }) => takeAt(track.actor, frame, stage.panel.frameRate);
    /** @param {Posed} one */
    const paletteOf = (one) => {
      const take = colouring === "take" && takeOf(one);
      if (take) return takePalette(take);
      if (colouring === "speed")
        return speedPalette(stage.speedOf(one.track, frame) / player.topSpeed());
      const isAlone = colouring === "own" && stage.tracks.length === 1;
      return (colouring === "side" || isAlone ? sidePalette : actorPalette)(one.track.tint);
    };
    const withMeshes = player.showsMeshes() ? posed.filter(({ track }) => track.armature) : [];
    const mannequins = withMeshes.length > 0 ? posed.filter(({ track }) => !track.armature) : posed;
    const capsules = listCapsules(mannequins, paletteOf);
    const shadows = castShadows(capsules, mannequins, stage);
    const isTinted = colouring !== "own" && colouring !== "side";
    const skinned = listSkinned(withMeshes, stage, camera, (one) =>
      isTinted ? paletteOf(one).trunk : undefined,
    );
    player.painter().paint(context, { stage, camera, capsules, shadows, skinned, ceiling });
    if (camera.isLow && stage.isLevel) drawGroundLine(context, camera, stage.cell / 4);
    drawMatches(context, camera, matchesOf(stage.panel.matches, posed));
    const others = posed.filter((one) => one !== followed);
    if (colouring === "take") drawTakes(context, camera, others, takeOf);
    if (followed) {
      drawTag(
        context,
        camera,
        followed,
        stage.speedOf(followed.track, frame),
        takeOf(followed)?.label,
      );
    }
    return { camera, posed };
  }

  /** @param {Surface} surface @param {Player} player */
  paintPlot(surface, { time }) {
    const { stage } = this;
    const playhead =
      (stage.frameAt(time, this.board) - stage.first) / (stage.last - stage.first || 1);
    if (stage.panel.card) drawPlot(surface, stage.panel.card, playhead, stage.end - stage.start);
  }

  /**
   * The id of the nearest actor under a pixel, if any.
   * @param {number} x
   * @param {number} y
   */
  pick(x, y) {
    if (!this.shown) return undefined;
    const { camera, posed } = this.shown;
    const hits = posed.map(({ track, points }) => {
      const seen = track.figure.anchors.map((_, point) =>
        camera.project(vectorAt(points, point * 3)),
      );
      const gap = smallest(seen.map((point) => Math.hypot(point.x - x, point.y - y)));
      const reach = Math.max(0.13 * track.figure.size * seen[0].scale, 8);
      return { id: track.actor.id, gap: seen[0].depth > 0 && gap < reach ? gap : Infinity };
    });
    return hits.filter(({ gap }) => gap < Infinity).sort((a, b) => a.gap - b.gap)[0]?.id;
  }
}

/**
 * The ground seen edge-on, with marks that a planted foot stays beside.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {number} spacing
 */
function drawGroundLine(context, camera, spacing) {
  const { x, y, scale } = camera.project([camera.target[0], 0, camera.target[2]]);
  context.fillStyle = "rgb(120 130 143 / 0.2)";
  context.fillRect(0, y, camera.width, camera.height - y);
  context.fillStyle = toCss(INK);
  context.fillRect(0, y, camera.width, 1);
  const step = spacing * scale;
  if (step < 4) return;
  const zero = x - dot(camera.target, camera.axes.right) * scale;
  for (let mark = zero % step; mark < camera.width; mark += step) context.fillRect(mark, y, 1, 5);
}

/**
 * Names the followed actor.
 * @param {CanvasRenderingContext2D} context
 * @param {Camera} camera
 * @param {Posed} posed
 * @param {number} speed
 * @param {string | undefined} take
 */
function drawTag(context, camera, { track, points }, speed, take) {
  const { x, y } = camera.project(add(vectorAt(points, 0), [0, 0.55 * track.figure.size, 0]));
  const text = `${track.actor.id} · ${speed.toFixed(2)} m/s${take ? ` · ${take}` : ""}`;
  const width = context.measureText(text).width + 12;
  Object.assign(context, { fillStyle: toCss(INK), textAlign: "center" });
  context.fillRect(x - width / 2, y - 20, width, 18);
  context.fillRect(x - 0.5, y - 2, 1, 8);
  context.fillStyle = "#fff";
  context.fillText(text, x, y - 7);
}
