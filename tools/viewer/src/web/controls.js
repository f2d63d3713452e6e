// Starts the page, and connects its controls, pointer, keys and address to the player.

import { Player } from "./player.js";
import { add, clamp, times } from "./vectors.js";
import { Recording, videoType } from "./video.js";

/**
 * @template {HTMLElement} Kind
 * @param {string} id @param {new () => Kind} kind @returns {Kind}
 */
function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

const area = byId("panels", HTMLElement);
const statusLine = byId("status", HTMLElement);
const sceneMenu = byId("scene", HTMLSelectElement);
const colourMenu = byId("colour", HTMLSelectElement);
const rateMenu = byId("rate", HTMLSelectElement);
const storeyMenu = byId("storey", HTMLSelectElement);
const scrubber = byId("scrubber", HTMLInputElement);
const followField = byId("follow", HTMLInputElement);
const playButton = byId("play", HTMLButtonElement);
const recordButton = byId("record", HTMLButtonElement);

const address = () => new URLSearchParams(location.hash.slice(1));
/** @type {PageData} */
const pageData = JSON.parse(byId("data", HTMLScriptElement).text);
const player = new Player(pageData, area, address().get("renderer"));
const storeys = pageData.scenes[0]?.panels[0]?.floors?.storeys ?? [];
/** @type {Recording | undefined} */
let recording;
/** Whether something other than time has changed since the last picture. */
let stale = true;

/** Draws the panels and brings the controls up to date. */
function refresh() {
  stale = false;
  const views = player.draw();
  const clock = `${player.time.toFixed(2)} s`;
  recording?.addFrame(views, clock);
  Object.assign(scrubber, { min: player.start, max: player.end, value: player.time });
  setText(byId("clock", HTMLElement), `${player.time.toFixed(2)} / ${player.end.toFixed(2)} s`);
  setText(playButton, player.playing ? "Pause" : "Play");
  setText(recordButton, recording ? "Stop and save" : "Record video");
  const figures = views.reduce((sum, view) => sum + (view.shown?.posed.length ?? 0), 0);
  const renderer = player.painter === player.flat ? "canvas" : "webgl";
  Object.assign(document.body.dataset, { figures, renderer });
  const isCrowd = views.some(({ stage }) => stage.isCrowd);
  const isEmpty = player.views.every(({ stage }) => stage.tracks.length === 0);
  setText(
    statusLine,
    isEmpty ? "There is no motion to show" : isCrowd ? `${figures} on stage` : "",
  );
}

/**
 * Replacing a button's text between press and release would lose the click.
 * @param {HTMLElement} target
 * @param {string} text
 */
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Listens to an event that changes the picture.
 * @template {keyof WindowEventMap} Name
 * @param {EventTarget} target @param {Name} name @param {(event: WindowEventMap[Name]) => unknown} act
 */
function on(target, name, act) {
  /** @param {Event} event */
  const listener = (event) => {
    act(/** @type {WindowEventMap[Name]} */ (event));
    stale = true;
  };
  target.addEventListener(name, listener, { passive: false });
}

/** @param {string | undefined} id */
function follow(id) {
  const found = player.follow(id);
  followField.value = id ?? "";
  followField.setCustomValidity(found || !id ? "" : `Nobody has the id ${id}`);
  if (!followField.hidden) followField.reportValidity();
}

/** @param {number} factor */
function zoomBy(factor) {
  player.orbit.zoom = clamp(player.orbit.zoom * factor, 0.05, 500);
}

function resetView() {
  player.resetView();
  follow(undefined);
}

function toggleRecording() {
  recording?.stop();
  recording = recording ? undefined : new Recording(area, pageData.title);
  if (recording && player.time >= player.end) player.seek(player.start);
  if (recording) player.playing = true;
}

/** Applies the settings after `#`. */
function readAddress() {
  const settings = address();
  /** @type {(name: string, otherwise: number) => number} */
  const number = (name, otherwise) => {
    const value = parseFloat(settings.get(name) ?? "");
    return Number.isFinite(value) ? value : otherwise;
  };
  const named = pageData.scenes.findIndex(({ name }) => name === settings.get("scene"));
  const scene = named >= 0 ? named : Math.floor(number("scene", Math.max(player.scene, 0)));
  const known = scene in pageData.scenes ? scene : 0;
  if (known !== player.scene) player.show(known);
  player.seek(number("t", player.time));
  player.playing = number("play", settings.has("t") ? 0 : 1) !== 0;
  player.orbit.yaw = number("yaw", player.orbit.yaw);
  player.orbit.pitch = clamp(number("pitch", player.orbit.pitch), -89.9, 89.9);
  zoomBy(number("zoom", player.orbit.zoom) / player.orbit.zoom);
  const colouring = [...colourMenu.options].find(({ value }) => value === settings.get("colour"));
  colourMenu.value = player.colouring = colouring?.value ?? player.colouring;
  sceneMenu.selectedIndex = player.scene;
  player.storey = number("storey", player.storey);
  storeyMenu.selectedIndex = player.storey in storeys ? player.storey + 1 : 0;
  if (settings.has("follow")) follow(settings.get("follow") ?? undefined);
}

function connectHeader() {
  document.title = byId("title", HTMLElement).textContent = pageData.title;
  byId("note", HTMLElement).textContent = pageData.note;
  for (const { name } of pageData.scenes) sceneMenu.add(new Option(name));
  sceneMenu.hidden = pageData.scenes.every(({ name }) => !name);
  sceneMenu.selectedIndex = player.scene;
  on(sceneMenu, "change", () => player.show(sceneMenu.selectedIndex));
  const failures = player.views.filter(({ verdict }) => verdict === "failed").length;
  const filter = byId("filter", HTMLInputElement);
  byId("failed-only", HTMLElement).hidden = failures === 0;
  byId("failures", HTMLElement).textContent =
    `Show only the ${failures} of ${player.views.length} that failed`;
  on(filter, "change", () => {
    for (const view of player.views)
      view.section.hidden = filter.checked && view.verdict !== "failed";
  });
}

function connectFooter() {
  on(playButton, "click", () => (player.playing = !player.playing));
  on(scrubber, "input", () => {
    player.playing = false;
    player.seek(scrubber.valueAsNumber);
  });
  rateMenu.value = "1";
  on(rateMenu, "change", () => (player.rate = Number(rateMenu.value)));
  on(colourMenu, "change", () => (player.colouring = colourMenu.value));
  storeyMenu.hidden = storeys.length < 2;
  on(storeyMenu, "change", () => (player.storey = storeyMenu.selectedIndex - 1));
  followField.hidden = player.views.every(({ stage }) => stage.tracks.length < 2);
  on(followField, "change", () => follow(followField.value.trim() || undefined));
  on(byId("home", HTMLElement), "click", resetView);
  on(recordButton, "click", toggleRecording);
  recordButton.disabled = !videoType();
  recordButton.title = videoType()
    ? "Records from now until the end, or until stopped"
    : "This browser cannot record video";
}

function connectKeys() {
  /** @type {Record<string, (frames: number) => unknown>} */
  const keys = {
    " ": () => (player.playing = !player.playing),
    ArrowLeft: (frames) => player.step(-frames),
    ArrowRight: (frames) => player.step(frames),
    "+": () => zoomBy(1.25),
    "-": () => zoomBy(0.8),
    Escape: resetView,
  };
  on(window, "keydown", (event) => {
    const { target, key } = event;
    const isTyping = target === followField || target instanceof HTMLSelectElement;
    const presses = key === " " && target !== document.body && target !== scrubber;
    if (isTyping || presses || event.ctrlKey || event.metaKey || event.altKey || !keys[key]) return;
    event.preventDefault();
    keys[key](event.shiftKey ? 10 : 1);
  });
}

/** @param {EventTarget | null} target */
const viewAt = (target) => player.views.find(({ canvas }) => canvas === target);

/**
 * @param {PointerEvent} event
 * @param {PointerEvent} before
 * @param {PointerEvent | undefined} otherFinger
 */
function drag(event, before, otherFinger) {
  const { orbit } = player;
  const [right, down] = [event.clientX - before.clientX, event.clientY - before.clientY];
  const camera = viewAt(event.target)?.shown?.camera;
  if (otherFinger) {
    const [now, then] = [event, before].map(({ clientX, clientY }) =>
      Math.hypot(clientX - otherFinger.clientX, clientY - otherFinger.clientY),
    );
    zoomBy((now + 1) / (then + 1));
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

function connectPointer() {
  /**
   * The latest event of each pointer that is down.
   * @type {Map<number, PointerEvent>}
   */
  const pointers = new Map();
  let travel = 0;
  on(area, "pointerdown", (event) => {
    const view = viewAt(event.target);
    if (!view) return;
    view.canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
    travel = 0;
  });
  area.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    travel += Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY);
    drag(
      event,
      before,
      [...pointers.values()].find((other) => other !== before),
    );
    pointers.set(event.pointerId, event);
    stale = true;
  });
  on(area, "pointerup", (event) => pointers.delete(event.pointerId));
  on(area, "pointercancel", (event) => pointers.delete(event.pointerId));
  on(area, "click", (event) => {
    const view = viewAt(event.target);
    if (view && travel < 5 && !followField.hidden) follow(view.pick(event.offsetX, event.offsetY));
  });
  on(area, "contextmenu", (event) => viewAt(event.target) && event.preventDefault());
  on(area, "wheel", (event) => {
    // On a board the wheel scrolls.
    if (!viewAt(event.target) || (pageData.board && !event.ctrlKey)) return;
    event.preventDefault();
    zoomBy(
      Math.exp(-event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 0.0015 : 0.05)),
    );
  });
}

/** @param {number} before @param {number} now In milliseconds. */
function animate(before, now) {
  // A tab that was hidden resumes where it was.
  const startedOver = player.playing && player.advance(clamp((now - before) / 1000, 0, 0.5));
  if (startedOver && recording) toggleRecording();
  if (stale || recording || player.playing) refresh();
  requestAnimationFrame((next) => animate(now, next));
}

area.classList.toggle("board", pageData.board);
for (const height of storeys) storeyMenu.add(new Option(`Up to ${height.toFixed(1)} m`));
if (pageData.scenes[0]?.panels[0]?.actors.some(({ takes }) => takes))
  colourMenu.add(new Option("Colour by take", "take"));
readAddress();
connectHeader();
connectFooter();
connectKeys();
connectPointer();
on(window, "hashchange", readAddress);
area.addEventListener("scroll", () => (stale = true));
new ResizeObserver(refresh).observe(area);
refresh();
requestAnimationFrame((now) => animate(now, now));
