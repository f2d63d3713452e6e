// Starts the page, connects its menus and buttons to the player, and keeps them up to date.

import { Address, settingsInAddress } from "./address.js";
import { glossary } from "./card.js";
import { byId, on, redraw, setText, surfaceOf } from "./dom.js";
import { connectFollowing, showFollowing } from "./following.js";
import { connectKeys } from "./keys.js";
import { LEGEND_SIZE, drawLegend } from "./legend.js";
import { Player } from "./player.js";
import { connectPointer } from "./pointer.js";
import { Recorder } from "./recorder.js";
import { clamp } from "./vectors.js";

/** For this many milliseconds a button says that it has done its work. */
const CONFIRMATION = 1500;

const area = byId("panels", HTMLElement);
const sceneMenu = byId("scene", HTMLSelectElement);
const colourMenu = byId("colour", HTMLSelectElement);
const figureMenu = byId("figure", HTMLSelectElement);
const rateMenu = byId("rate", HTMLSelectElement);
const storeyMenu = byId("storey", HTMLSelectElement);
const scrubber = byId("scrubber", HTMLInputElement);
const failureFilter = byId("filter", HTMLInputElement);
const playButton = byId("play", HTMLButtonElement);

/** @type {PageData} */
const pageData = JSON.parse(byId("data", HTMLScriptElement).text);
const player = new Player(pageData, area, settingsInAddress().get("renderer"));
const storeys = pageData.scenes[0]?.panels[0]?.floors?.storeys ?? [];
fillMenus();
const address = new Address(
  player,
  [...colourMenu.options].map(({ value }) => value),
);
const recorder = new Recorder(player);

function fillMenus() {
  for (const { name } of pageData.scenes) sceneMenu.add(new Option(name));
  sceneMenu.hidden = pageData.scenes.every(({ name }) => !name);
  for (const height of storeys) storeyMenu.add(new Option(`Up to ${height.toFixed(1)} m`));
  storeyMenu.hidden = storeys.length < 2;
  figureMenu.hidden = pageData.meshes.length === 0;
  if (!figureMenu.hidden) colourMenu.add(new Option("Own colours", "own"), 0);
  if (pageData.scenes[0]?.panels[0]?.actors.some(({ takes }) => takes))
    colourMenu.add(new Option("Colour by take", "take"));
}

/** Draws the panels and brings the controls up to date. */
function refresh() {
  if (recorder.running) return;
  redraw.isDue = false;
  showLegend();
  const views = player.draw();
  Object.assign(scrubber, { min: player.start, max: player.end, value: player.time });
  setText(byId("clock", HTMLElement), `${player.time.toFixed(2)} / ${player.end.toFixed(2)} s`);
  setText(byId("frame", HTMLElement), `frame ${player.frame()}`);
  setText(playButton, player.playing ? "Pause" : "Play");
  showFollowing(player);
  const figures = views.reduce((sum, view) => sum + (view.shown?.posed.length ?? 0), 0);
  const renderer = player.painter() === player.flat ? "canvas" : "webgl";
  Object.assign(document.body.dataset, { figures, renderer });
  setText(byId("status", HTMLElement), statusOf(figures));
  // A finger on a picture turns the camera, unless it is needed to reach the other pictures.
  area.classList.toggle("scrolls", area.scrollHeight > area.clientHeight + 1);
}

function showLegend() {
  const legend = byId("legend", HTMLCanvasElement);
  legend.hidden = player.colouring !== "speed";
  if (legend.hidden) return;
  const { context, width, height } = surfaceOf(legend, LEGEND_SIZE.width, LEGEND_SIZE.height, 2);
  context.clearRect(0, 0, width, height);
  drawLegend(context, 0, 0, player.topSpeed());
  legend.ariaLabel = `Speed, from blue at 0 to red at ${player.topSpeed()} m/s`;
}

/** @param {number} figures */
function statusOf(figures) {
  if (player.views.every(({ stage }) => stage.tracks.length === 0))
    return "There is no motion to show";
  const images = player.webGl?.meshes?.allImages() ?? [];
  const remarks = [
    !figureMenu.hidden && !player.webGl && "Meshes need WebGL 2, so mannequins stand in",
    images.some((image) => image.complete && image.naturalWidth === 0) && "A texture is damaged",
    player.isCrowd() && `${figures} on stage`,
  ];
  return remarks.filter(Boolean).join(" · ");
}

/** Shows what the address says, in the picture and in the menus. */
function readAddress() {
  recorder.dialog.close();
  address.read();
  sceneMenu.selectedIndex = player.scene;
  colourMenu.value = player.colouring;
  figureMenu.value = player.wantsMeshes ? "mesh" : "mannequin";
  storeyMenu.selectedIndex = player.storey in storeys ? player.storey + 1 : 0;
  failureFilter.checked = player.failedOnly;
  rateMenu.value = `${player.rate}`;
  if (!rateMenu.value) rateMenu.add(new Option(`${player.rate}×`, `${player.rate}`, false, true));
}

/** @param {HTMLElement} button */
async function copyLink(button) {
  const link = address.link();
  try {
    await navigator.clipboard.writeText(link);
    setText(button, "Copied");
    setTimeout(setText, CONFIRMATION, button, "Copy link");
  } catch {
    // A page that is served without HTTPS has no clipboard.
    prompt("Copy this link", link);
  }
}

function connectHeader() {
  document.title = byId("title", HTMLElement).textContent = pageData.title;
  byId("note", HTMLElement).textContent = pageData.note;
  on(sceneMenu, "change", () => player.show(sceneMenu.selectedIndex));
  const failures = player.views.filter(({ verdict }) => verdict === "failed").length;
  byId("failed-only", HTMLElement).hidden = failures === 0;
  byId("failures", HTMLElement).textContent =
    `Show only the ${failures} of ${player.views.length} that failed`;
  on(failureFilter, "change", () => (player.failedOnly = failureFilter.checked));
}

function connectFooter() {
  /** @type {(id: string, act: (button: HTMLElement, event: MouseEvent) => unknown) => void} */
  const onClick = (id, act) => {
    const button = byId(id, HTMLElement);
    on(button, "click", (event) => act(button, event));
  };
  onClick("play", () => (player.playing = !player.playing));
  onClick("earlier", (_, { shiftKey }) => player.step(shiftKey ? -10 : -1));
  onClick("later", (_, { shiftKey }) => player.step(shiftKey ? 10 : 1));
  onClick("home", () => player.resetView());
  onClick("link", copyLink);
  byId("link", HTMLElement).hidden = self !== top;
  onClick("ask", () => byId("help", HTMLDialogElement).showModal());
  on(scrubber, "input", () => {
    player.playing = false;
    player.seek(scrubber.valueAsNumber);
  });
  on(rateMenu, "change", () => (player.rate = Number(rateMenu.value)));
  on(colourMenu, "change", () => (player.colouring = colourMenu.value));
  on(figureMenu, "change", () => (player.wantsMeshes = figureMenu.value === "mesh"));
  on(storeyMenu, "change", () => (player.storey = storeyMenu.selectedIndex - 1));
}

/** @param {number} before @param {number} now In milliseconds. */
function animate(before, now) {
  if (!recorder.running) {
    // A tab that was hidden resumes where it was.
    if (player.playing) player.advance(clamp((now - before) / 1000, 0, 0.5));
    if (redraw.isDue || player.playing) refresh();
    address.write(now);
  }
  requestAnimationFrame((next) => animate(now, next));
}

area.classList.toggle("board", pageData.board);
if (pageData.terms.length > 0) area.append(glossary(pageData.terms));
readAddress();
connectHeader();
connectFooter();
connectFollowing(player);
connectKeys(player);
connectPointer(player);
on(window, "popstate", readAddress);
for (const name of ["scroll", "toggle"])
  area.addEventListener(name, () => (redraw.isDue = true), true);
// Without a graphics card a picture takes seconds, so it is not drawn anew for each image.
const loading = new Set(player.webGl?.meshes?.allImages());
for (const image of loading) {
  image.onload = image.onerror = () => loading.delete(image) && loading.size === 0 && refresh();
}
new ResizeObserver(refresh).observe(area);
refresh();
requestAnimationFrame((now) => animate(now, now));
