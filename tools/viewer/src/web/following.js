// Following someone: the field for their id, and a notice while they are not on stage.

import { byId, on, setText } from "./dom.js";

/** @import { Player } from "./player.js" */

export const followField = byId("follow", HTMLInputElement);

/**
 * Why the followed actor cannot be seen, and when it can be; undefined while it is on stage.
 * @param {Player} player
 */
export function absenceOf(player) {
  const found = player.find(player.followed);
  if (!found) return undefined;
  const { stage, track } = found;
  const frame = Math.floor(stage.frameAt(player.time, player.page.board) + 1e-4);
  if (track.runOf(frame)) return undefined;
  const next = track.actor.runs.find(({ first }) => first > frame);
  const time = stage.timeOf(next?.first ?? track.first);
  /** @param {number} seconds */
  const at = (seconds) => `${seconds.toFixed(2)} s`;
  const words = !next
    ? `left at ${at(stage.timeOf(track.last))}`
    : `${frame < track.first ? "enters at" : "is away until"} ${at(time)}`;
  return { text: `Person ${track.actor.id} ${words}.`, time, action: `Go to ${at(time)}` };
}

/** @param {Player} player */
export function showFollowing(player) {
  const absence = absenceOf(player);
  byId("notice", HTMLElement).hidden = !absence;
  setText(byId("absence", HTMLElement), absence?.text ?? "");
  setText(byId("arrive", HTMLElement), absence?.action ?? "");
  // What is being typed is left alone.
  if (document.activeElement !== followField) followField.value = player.followed ?? "";
}

/** @param {Player} player */
export function connectFollowing(player) {
  followField.hidden = player.views.every(({ stage }) => stage.tracks.length < 2);
  on(followField, "input", () => followField.setCustomValidity(""));
  on(followField, "change", () => {
    const id = followField.value.trim();
    player.follow(id);
    followField.setCustomValidity(
      id && player.followed === undefined ? `Nobody has the id ${id}` : "",
    );
    if (followField.reportValidity()) followField.blur();
  });
  on(byId("arrive", HTMLElement), "click", () =>
    player.seek(absenceOf(player)?.time ?? player.time),
  );
}
