// Makes a video frame by frame, so that neither the machine's speed nor the window's size matters.

import { INK, toCss } from "./colours.js";
import { element, surfaceOf } from "./dom.js";
import { LEGEND_SIZE, drawLegend } from "./legend.js";
import { mp4File } from "./mp4.js";

/** @import { Footage } from "./mp4.js" */
/** @import { Player } from "./player.js" */
/** @import { View } from "./view.js" */

/**
 * What to film. `from` and `to` are on the page's clock, of which `speed` seconds pass in one of video.
 * @typedef {{width: number, height: number, rate: number, from: number, to: number, speed: number, showsClock: boolean}} Shot
 */

/**
 * H.264 comes first, since slides and editors take it: in the profile that stores frames in the
 * order they show, at the levels for 720p, 1080p, 4K and 8K. Not every browser can write it.
 */
const CODECS = ["avc1.42e01f", "avc1.42e02a", "avc1.42e034", "avc1.42e03e", "vp09.00.51.08"];
/** Enough for a crowd of small figures to stay sharp. */
const BITS_PER_PIXEL = 0.2;
/** A player can jump to a frame about this many seconds apart. */
const KEY_SECONDS = 2;
/** Text is as large in any video as in a window whose shorter side has this many pixels. */
const SHORTER_SIDE = 720;
const LABEL_HEIGHT = 26;
const PLOT_HEIGHT = 98;

/**
 * The frame at `to` is left out, so that a loop closes and eight seconds at 30 are 240 frames.
 * @param {Shot} shot
 */
export function frameCount({ from, to, speed, rate }) {
  // Times are typed with three decimals, whose rounding must not add a frame.
  return Math.max(Math.ceil(((to - from - 1e-3) / speed) * rate), 1);
}

/** Lays some views out on one canvas. */
class Montage {
  /** @param {Player} player @param {View[]} views @param {Shot} shot */
  constructor(player, views, { width, height, showsClock }) {
    this.player = player;
    this.showsClock = showsClock;
    this.views = views;
    this.density = Math.min(width, height) / SHORTER_SIDE;
    this.whole = surfaceOf(
      element("canvas", ""),
      width / this.density,
      height / this.density,
      this.density,
    );
    // The grid whose cells come nearest to a square.
    const count = Math.max(views.length, 1);
    this.rows = Math.min(Math.max(Math.round(Math.sqrt((count * height) / width)), 1), count);
    this.columns = Math.ceil(count / this.rows);
    this.canvases = { view: element("canvas", ""), plot: element("canvas", "") };
  }

  /** @param {View} view */
  sizesOf({ stage, plot }) {
    const [width, cell] = [this.whole.width / this.columns, this.whole.height / this.rows];
    const label = stage.panel.label ? LABEL_HEIGHT : 0;
    const plotHeight = plot ? Math.min(PLOT_HEIGHT, cell / 3) : 0;
    return { width, cell, label, height: Math.max(cell - label - plotHeight, 1), plotHeight };
  }

  /** Draws the player's present moment. */
  draw() {
    const { player, views, density } = this;
    const { context, width: right, height: bottom } = this.whole;
    context.fillStyle = "#fff";
    context.fillRect(0, 0, right, bottom);
    Object.assign(context, { font: "600 14px system-ui, sans-serif", textAlign: "left" });
    const distances = player.fittingDistances(
      views,
      (view) => this.sizesOf(view).width / this.sizesOf(view).height,
    );
    views.forEach((view, index) => {
      const { width, cell, label, height, plotHeight } = this.sizesOf(view);
      const [left, top] = [width * (index % this.columns), cell * Math.floor(index / this.columns)];
      view.paint(surfaceOf(this.canvases.view, width, height, density), player, distances[index]);
      context.drawImage(this.canvases.view, left, top + label, width, height);
      if (plotHeight > 0) {
        view.paintPlot(surfaceOf(this.canvases.plot, width, plotHeight, density), player);
        context.drawImage(this.canvases.plot, left, top + label + height, width, plotHeight);
      }
      context.fillStyle = toCss(INK);
      context.fillText(view.stage.panel.label, left + 10, top + 18, width - 20);
      context.fillStyle = "#fff";
      if (left > 0) context.fillRect(left - 1, top, 2, cell);
    });
    Object.assign(context, { fillStyle: toCss(INK), textAlign: "right" });
    if (this.showsClock) context.fillText(`${player.time.toFixed(2)} s`, right - 12, 18);
    if (player.colouring === "speed")
      drawLegend(context, right - LEGEND_SIZE.width - 90, 4, player.topSpeed());
    return context.canvas;
  }
}

/** Lets the page answer its user. Unlike a timer, this is not slowed down in a hidden tab. */
function breathe() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((done) => {
    port1.onmessage = done;
    port2.postMessage(null);
  });
}

/**
 * Encodes every frame, or gives null if the encoder fails or leaves any out.
 * @param {VideoEncoderConfig} config
 * @param {number} count
 * @param {(frame: number) => HTMLCanvasElement} drawFrame
 * @returns {Promise<Footage | null>}
 */
async function encodeFrames(config, count, drawFrame) {
  /** @type {Footage} */
  const footage = { format: { codec: config.codec }, frames: [] };
  let wake = () => {};
  const encoder = new VideoEncoder({
    output(chunk, { decoderConfig } = {}) {
      const bytes = new Uint8Array(chunk.byteLength);
      chunk.copyTo(bytes);
      footage.format = decoderConfig ?? footage.format;
      footage.frames.push({ bytes, isKey: chunk.type === "key" });
    },
    error: () => wake(),
  });
  encoder.addEventListener("dequeue", () => wake());
  const isOpen = () => encoder.state === "configured";
  const rate = config.framerate ?? 1;
  try {
    encoder.configure(config);
    for (let index = 0; index < count && isOpen(); index++) {
      const [timestamp, duration] = [index, 1].map((frames) => Math.round((frames * 1e6) / rate));
      const frame = new VideoFrame(drawFrame(index), { timestamp, duration });
      encoder.encode(frame, { keyFrame: index % Math.ceil(KEY_SECONDS * rate) === 0 });
      frame.close();
      await breathe();
      // Frames that wait for a slow encoder would fill the memory.
      while (isOpen() && encoder.encodeQueueSize > 2)
        await new Promise((done) => (wake = () => done(null)));
    }
    if (isOpen()) await encoder.flush().catch(() => {});
    return footage.frames.length === count ? footage : null;
  } finally {
    if (isOpen()) encoder.close();
  }
}

/**
 * Films the views that are on screen, as an MP4 file. `progress` hears of each frame, and ends the
 * filming if it throws.
 * @param {Player} player
 * @param {Shot} shot
 * @param {(done: number, count: number) => void} progress
 */
export async function film(player, shot, progress) {
  const { width, height, rate } = shot;
  const views = player.views.filter((view) => !player.page.board || view.isOnScreen());
  const montage = new Montage(player, views, shot);
  const [count, resumeAt] = [frameCount(shot), player.time];
  /** @param {number} frame */
  const drawFrame = (frame) => {
    progress(frame, count);
    player.seek(shot.from + (frame / rate) * shot.speed);
    return montage.draw();
  };
  // A slow rate gets the bits of a usual one, since its frames differ more.
  const bitrate = Math.round(BITS_PER_PIXEL * width * height * Math.max(rate, 30));
  try {
    for (const codec of CODECS) {
      const config = { codec, width, height, framerate: rate, bitrate };
      if (!(await VideoEncoder.isConfigSupported(config)).supported) continue;
      const footage = await encodeFrames(config, count, drawFrame);
      if (footage) return mp4File(footage, [width, height], rate);
    }
  } finally {
    player.seek(resumeAt);
  }
  throw new Error(`This browser cannot encode ${width} × ${height}; choose a smaller size.`);
}
