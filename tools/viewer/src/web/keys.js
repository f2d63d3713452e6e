// The keyboard.

import { byId, on } from "./dom.js";
import { followField } from "./following.js";

/** @import { Player } from "./player.js" */

/**
 * A menu or button keeps the focus after a click, and would take Space and the arrows. So it gets
 * them only if it was reached with Tab, as it is by those who use no pointer.
 * @param {Player} player
 */
export function connectKeys(player) {
  /** @type {Record<string, (frames: number) => unknown>} */
  const keys = {
    " ": () => (player.playing = !player.playing),
    ArrowLeft: (frames) => player.step(-frames),
    ArrowRight: (frames) => player.step(frames),
    "+": () => player.zoomBy(1.25),
    "-": () => player.zoomBy(0.8),
    "?": () => byId("help", HTMLDialogElement).showModal(),
    Escape: () => player.resetView(),
  };
  let isTabbing = false;
  addEventListener("pointerdown", () => (isTabbing = false));
  on(window, "keydown", (event) => {
    const { target, key } = event;
    isTabbing ||= key === "Tab";
    const isControl =
      target instanceof HTMLElement && target.matches("button, select, summary, input");
    const isTaken =
      target === followField || (isControl && isTabbing) || document.querySelector("dialog[open]");
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !keys[key]) return;
    event.preventDefault();
    // Some browsers press a button when Space is let go, whatever was done when it went down.
    if (isControl) target.blur();
    keys[key](event.shiftKey ? 10 : 1);
  });
}
