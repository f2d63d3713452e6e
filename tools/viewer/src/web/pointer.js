// The mouse and fingers on the pictures.

import { on, redraw } from "./dom.js";
import { followField } from "./following.js";
import { add, clamp, times } from "./vectors.js";

/** @import { Player } from "./player.js" */

/** A pointer that moves fewer pixels than this while it is down has clicked. */
const CLICK_PIXELS = 5;

/** @param {Player} player @param {Event} event */
const viewAt = (player, { target }) => player.views.find(({ canvas }) => canvas === target);

/**
 * Zooms towards a place in the window, which is in the view that an event came to.
 * @param {Player} player @param {Event} event @param {number} factor @param {number[]} place
 */
function zoomAt(player, event, factor, [x, y]) {
  const view = viewAt(player, event);
  if (!view?.shown) return;
  const { left, top } = view.canvas.getBoundingClientRect();
  player.zoomBy(factor, { camera: view.shown.camera, x: x - left, y: y - top });
}

/**
 * @param {Player} player
 * @param {PointerEvent} event
 * @param {PointerEvent} before
 * @param {PointerEvent | undefined} otherFinger
 */
function drag(player, event, before, otherFinger) {
  const { orbit } = player;
  const [right, down] = [event.clientX - before.clientX, event.clientY - before.clientY];
  const camera = viewAt(player, event)?.shown?.camera;
  if (otherFinger) {
    const { clientX: x, clientY: y } = otherFinger;
    const [now, then] = [event, before].map(({ clientX, clientY }) =>
      Math.hypot(clientX - x, clientY - y),
    );
    zoomAt(player, event, (now + 1) / (then + 1), [
      (event.clientX + x) / 2,
      (event.clientY + y) / 2,
    ]);
  }
  if (camera && (otherFinger || event.shiftKey || event.buttons > 1)) {
    const perPixel =
      (otherFinger ? 0.5 : 1) /
      (camera.project(camera.target).scale * camera.distance * orbit.zoom);
    const move = add(times(camera.axes.right, -right), times(camera.axes.up, down));
    orbit.pan = add(orbit.pan, times(move, perPixel));
  } else {
    orbit.yaw -= right * 0.4;
    orbit.pitch = clamp(orbit.pitch + down * 0.3, 0, 89.9);
  }
}

/** @param {Player} player */
export function connectPointer(player) {
  const { area } = player;
  /**
   * The latest event of each pointer that is down.
   * @type {Map<number, PointerEvent>}
   */
  const pointers = new Map();
  let travel = 0;
  on(area, "pointerdown", (event) => {
    const view = viewAt(player, event);
    if (!view) return;
    view.canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    travel = 0;
  });
  area.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    travel += Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY);
    const otherFinger = [...pointers.values()].find((other) => other !== before);
    drag(player, event, before, otherFinger);
    pointers.set(event.pointerId, event);
    redraw.isDue = true;
  });
  on(area, "pointerup", (event) => pointers.delete(event.pointerId));
  on(area, "pointercancel", (event) => pointers.delete(event.pointerId));
  on(area, "click", (event) => {
    const view = viewAt(player, event);
    if (!view || travel >= CLICK_PIXELS || followField.hidden) return;
    player.follow(view.pick(event.offsetX, event.offsetY));
  });
  on(area, "contextmenu", (event) => viewAt(player, event) && event.preventDefault());
  on(area, "wheel", (event) => {
    // On a board the wheel scrolls.
    if (!viewAt(player, event) || (player.page.board && !event.ctrlKey)) return;
    event.preventDefault();
    const perUnit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.05;
    zoomAt(player, event, Math.exp(-event.deltaY * perUnit), [event.clientX, event.clientY]);
  });
}
