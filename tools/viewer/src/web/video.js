// Records the panels, as they are on screen, into a video file.

import { element } from "./card.js";
import { INK, toCss } from "./colours.js";

/** @import { View } from "./view.js" */

const VIDEO_TYPES = ["video/mp4;codecs=avc1", "video/webm;codecs=vp9", "video/webm", "video/mp4"];

/** The best kind of video that this browser can write, if any. */
export function videoType() {
  if (typeof MediaRecorder === "undefined") return undefined;
  return VIDEO_TYPES.find((type) => MediaRecorder.isTypeSupported(type));
}

export class Recording {
  /** @param {HTMLElement} area @param {string} name The file's name without its extension. */
  constructor(area, name) {
    this.area = area;
    const density = Math.min(devicePixelRatio, 2, 3840 / area.clientWidth);
    // Encoders want even sides.
    const [width, height] = [area.clientWidth, area.clientHeight].map(
      (side) => 2 * Math.ceil((side * density) / 2),
    );
    const canvas = Object.assign(element("canvas", ""), { width, height });
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.context.scale(density, density);
    const options = { mimeType: videoType(), videoBitsPerSecond: 10e6 };
    this.recorder = new MediaRecorder(canvas.captureStream(30), options);
    this.recorder.addEventListener("dataavailable", ({ data }) => {
      const link = element("a", "");
      link.href = URL.createObjectURL(data);
      link.download = `${name || "throng"}.${options.mimeType?.includes("mp4") ? "mp4" : "webm"}`;
      link.click();
    });
    this.recorder.start();
  }

  /** @param {View[]} views @param {string} clock */
  addFrame(views, clock) {
    const { context } = this;
    const area = this.area.getBoundingClientRect();
    context.fillStyle = "#fff";
    context.fillRect(0, 0, area.width + 2, area.height + 2);
    Object.assign(context, { font: "600 14px system-ui, sans-serif", textAlign: "left" });
    context.fillStyle = toCss(INK);
    for (const { canvas, plot, stage } of views) {
      for (const source of plot ? [canvas, plot] : [canvas]) {
        const { left, top, width, height } = source.getBoundingClientRect();
        context.drawImage(source, left - area.left, top - area.top, width, height);
      }
      const { left, top, width } = canvas.getBoundingClientRect();
      context.fillText(stage.panel.label, left - area.left + 10, top - area.top - 9, width - 20);
    }
    context.textAlign = "right";
    context.fillText(clock, area.width - 12, area.height - 12);
  }

  /** Ends the video and offers it as a download. */
  stop() {
    this.recorder.stop();
  }
}
