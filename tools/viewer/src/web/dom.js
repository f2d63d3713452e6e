// The page's elements and events. Users' text only ever enters the page as text nodes.

/** @typedef {{context: CanvasRenderingContext2D, width: number, height: number}} Surface */

/** Whether something other than time has changed since the last picture. */
export const redraw = { isDue: true };

/**
 * @template {HTMLElement} Kind
 * @param {string} id @param {new () => Kind} kind @returns {Kind}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(string | Node)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Replacing a button's text between press and release would lose the click.
 * @param {HTMLElement} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/**
 * Listens to an event that changes the picture.
 * @template {keyof WindowEventMap} Name
 * @param {EventTarget} target @param {Name} name @param {(event: WindowEventMap[Name]) => unknown} act
 */
export function on(target, name, act) {
  /** @param {Event} event */
  const listener = (event) => {
    act(/** @type {WindowEventMap[Name]} */ (event));
    redraw.isDue = true;
  };
  target.addEventListener(name, listener, { passive: false });
}

/**
 * Gives a canvas `density` pixels for each of the units that its context then draws in.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 * @param {number} density
 * @returns {Surface}
 */
export function surfaceOf(canvas, width, height, density) {
  const [columns, rows] = [width, height].map((side) => Math.max(Math.round(side * density), 1));
  if (canvas.width !== columns || canvas.height !== rows) {
    Object.assign(canvas, { width: columns, height: rows });
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.setTransform(columns / width, 0, 0, rows / height, 0, 0);
  context.font = "11px system-ui, sans-serif";
  return { context, width, height };
}

/**
 * Sizes a canvas's pixels to its box, to be drawn on in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function fitCanvas(canvas) {
  const [width, height] = [Math.max(canvas.clientWidth, 1), Math.max(canvas.clientHeight, 1)];
  return surfaceOf(canvas, width, height, Math.min(devicePixelRatio, 2));
}
