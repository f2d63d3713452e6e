// The dialog in which a video is chosen and made.

import { byId, element, on, redraw, setText } from "./dom.js";
import { film, frameCount } from "./video.js";

/** @import { Player } from "./player.js" */
/** @import { Shot } from "./video.js" */

/** An hour at 60 frames a second. The video waits in memory until it is whole. */
const MOST_VIDEO_FRAMES = 216_000;

export class Recorder {
  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    this.dialog = byId("video", HTMLDialogElement);
    this.form = byId("shot", HTMLFormElement);
    this.line = byId("filming", HTMLOutputElement);
    /**
     * Present while a video is being made.
     * @type {AbortController | undefined}
     */
    this.running = undefined;
    /** The scene whose range the form has. */
    this.scene = -1;
    const button = byId("record", HTMLButtonElement);
    button.disabled = typeof VideoEncoder === "undefined";
    if (button.disabled) button.title = "Needs WebCodecs, and the page as a file or over HTTPS";
    on(button, "click", () => this.open());
    on(this.form, "input", () => this.describe());
    on(this.form, "submit", (event) => {
      event.preventDefault();
      void this.save();
    });
    on(byId("cancel", HTMLElement), "click", () => this.dialog.close());
    on(this.dialog, "close", () => this.running?.abort());
  }

  /** @param {string} name */
  field(name) {
    return byId(`shot-${name}`, HTMLInputElement);
  }

  /** @returns {Shot} */
  shot() {
    const [width, height, rate, from, to] = ["width", "height", "rate", "from", "to"].map(
      (name) => this.field(name).valueAsNumber,
    );
    const showsClock = this.field("clock").checked;
    return { width, height, rate, from, to, speed: this.player.rate, showsClock };
  }

  open() {
    const { player } = this;
    const [min, max] = [player.start, player.end].map((time) => Number(time.toFixed(3)));
    for (const [name, value] of Object.entries({ from: min, to: max })) {
      Object.assign(this.field(name), { min, max }, this.scene === player.scene ? {} : { value });
    }
    this.scene = player.scene;
    this.describe();
    this.dialog.showModal();
  }

  /** Says what the video will be, or what is wrong with its range. */
  describe() {
    const shot = this.shot();
    const count = frameCount(shot);
    const isBackwards =
      shot.to < shot.from || (shot.to === shot.from && this.player.end > this.player.start);
    const fault = isBackwards
      ? "It must end after it starts."
      : count > MOST_VIDEO_FRAMES
        ? `That is ${count} frames, and the limit is ${MOST_VIDEO_FRAMES}.`
        : "";
    this.field("to").setCustomValidity(fault);
    const summary = `${count} frames: ${(count / shot.rate).toFixed(2)} s at ${shot.speed}× speed`;
    setText(this.line, fault || (this.form.checkValidity() ? summary : ""));
  }

  async save() {
    if (this.running) return;
    const { signal } = (this.running = new AbortController());
    const settings = byId("shot-settings", HTMLFieldSetElement);
    const shot = this.shot();
    settings.disabled = byId("save", HTMLButtonElement).disabled = true;
    try {
      const file = await film(this.player, shot, (done, count) => {
        signal.throwIfAborted();
        setText(this.line, `Making frame ${done + 1} of ${count}`);
      });
      signal.throwIfAborted();
      const download = `${this.player.page.title || "throng"}.mp4`;
      Object.assign(element("a", ""), { href: URL.createObjectURL(file), download }).click();
      this.dialog.close();
    } catch (fault) {
      if (!signal.aborted) setText(this.line, fault instanceof Error ? fault.message : `${fault}`);
    } finally {
      settings.disabled = byId("save", HTMLButtonElement).disabled = false;
      this.running = undefined;
      redraw.isDue = true;
    }
  }
}
