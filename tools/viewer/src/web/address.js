// Keeps the view in the page's address, so that a link, a reload and the Back button all show it.

import { absenceOf } from "./following.js";
import { clamp, vectorAt } from "./vectors.js";

/** @import { Player } from "./player.js" */

/** Browsers refuse an address that changes too often. Safari allows a hundred changes in ten seconds. */
const ADDRESS_MILLISECONDS = 250;
/** A change of these settings is a step that the Back button undoes. */
const STEPS_IN_HISTORY = ["scene", "follow", "colour", "figure"];
/** The slowest and the fastest playback. */
const RATES = /** @type {const} */ ([0.01, 100]);

export const settingsInAddress = () => new URLSearchParams(location.hash.slice(1));

export class Address {
  /** @param {Player} player @param {string[]} colourings Those that the page has. */
  constructor(player, colourings) {
    this.player = player;
    this.colourings = colourings;
    /** The settings of the view that the address last stood for. */
    this.known = new URLSearchParams();
    this.writtenAt = -Infinity;
  }

  /** Shows what the address says. Whatever it leaves out goes back to how the page opens. */
  read() {
    const { player } = this;
    const { scenes } = player.page;
    const settings = settingsInAddress();
    /** @type {(name: string, otherwise: number) => number} */
    const number = (name, otherwise) => {
      const value = parseFloat(settings.get(name) ?? "");
      return Number.isFinite(value) ? value : otherwise;
    };
    const named = scenes.findIndex(({ name }) => name === settings.get("scene"));
    const asked = named >= 0 ? named : Math.floor(number("scene", -1));
    const scene = asked in scenes ? asked : player.openingScene;
    if (scene !== player.scene) player.show(scene);
    player.seek(number("t", player.start));
    player.playing = number("play", settings.has("t") ? 0 : 1) !== 0;
    player.rate = clamp(number("rate", 1), ...RATES);
    player.resetView();
    player.follow(settings.get("follow") ?? undefined);
    if (!settings.has("t")) player.seek(absenceOf(player)?.time ?? player.time);
    const { orbit } = player;
    orbit.yaw = number("yaw", orbit.yaw);
    orbit.pitch = clamp(number("pitch", orbit.pitch), -89.9, 89.9);
    player.zoomBy(number("zoom", 1));
    const pan = (settings.get("pan") ?? "").split(",").map(Number);
    if (pan.length === 3 && pan.every(Number.isFinite)) orbit.pan = vectorAt(pan, 0);
    const colouring = this.colourings.find((known) => known === settings.get("colour"));
    player.colouring = colouring ?? player.usualColouring();
    player.wantsMeshes = settings.get("figure") !== "mannequin";
    player.failedOnly =
      number("failed", 0) !== 0 && player.views.some(({ verdict }) => verdict === "failed");
    player.storey = number("storey", -1);
    this.known = this.settings(false);
  }

  /**
   * The settings in which the view differs from how the page opens.
   * @param {boolean} withTime Whether to give the time even while it runs.
   */
  settings(withTime) {
    const { player } = this;
    const { orbit, home } = player;
    const { scenes } = player.page;
    /** @type {(value: number, digits: number) => string} */
    const rounded = (value, digits) => `${Number(value.toFixed(digits))}`;
    const name = scenes[player.scene]?.name;
    const isNamed = name && scenes.findIndex((scene) => scene.name === name) === player.scene;
    /** @type {[string, unknown, string][]} */
    const all = [
      ["scene", player.scene !== player.openingScene, isNamed ? name : `${player.scene}`],
      // A millionth of a second keeps a frame from turning into the one before it.
      ["t", withTime || !player.playing, rounded(player.time, 6)],
      ["play", withTime && player.playing, "1"],
      ["rate", player.rate !== 1, `${player.rate}`],
      ["follow", player.followed !== undefined, player.followed ?? ""],
      ["yaw", orbit.yaw !== home.yaw, rounded(orbit.yaw, 2)],
      ["pitch", orbit.pitch !== home.pitch, rounded(orbit.pitch, 2)],
      ["zoom", orbit.zoom !== 1, rounded(orbit.zoom, 4)],
      ["pan", orbit.pan.some(Boolean), orbit.pan.map((part) => rounded(part, 6)).join()],
      ["storey", player.storey >= 0, `${player.storey}`],
      ["colour", player.colouring !== player.usualColouring(), player.colouring],
      ["figure", !player.wantsMeshes, "mannequin"],
      ["failed", player.failedOnly, "1"],
      ["renderer", settingsInAddress().has("renderer"), settingsInAddress().get("renderer") ?? ""],
    ];
    return new URLSearchParams(
      all.filter(([, isSet]) => isSet).map(([key, , value]) => [key, value]),
    );
  }

  /**
   * Brings the address up to date, unless it was changed a moment ago.
   * @param {number} now In milliseconds.
   */
  write(now) {
    if (now < this.writtenAt + ADDRESS_MILLISECONDS) return;
    const settings = this.settings(false);
    if (`${settings}` === `${this.known}`) return;
    const isStep = STEPS_IN_HISTORY.some((key) => settings.get(key) !== this.known.get(key));
    [this.known, this.writtenAt] = [settings, now];
    // A frame in another page, such as a notebook's, has no address of its own to change.
    if (self === top) history[isStep ? "pushState" : "replaceState"](null, "", linkWith(settings));
  }

  /** A link to the view as it is at this moment. */
  link() {
    return linkWith(this.settings(true));
  }
}

/** @param {URLSearchParams} settings */
function linkWith(settings) {
  const text = `${settings}`.replaceAll("%2C", ",");
  return location.href.split("#")[0] + (text && `#${text}`);
}
