// Small arithmetic that the other modules share.

/** @type {(a: Vec, b: Vec) => Vec} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** @type {(a: Vec, b: Vec) => Vec} */
export const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** @type {(a: Vec, factor: number) => Vec} */
export const times = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];

/** @type {(a: Vec, b: Vec) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec, b: Vec) => Vec} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/**
 * The zero vector stays zero.
 * @type {(a: Vec) => Vec}
 */
export const unit = (a) => times(a, 1 / (Math.sqrt(dot(a, a)) || 1));

/** @type {(a: Vec, b: Vec, share: number) => Vec} */
export const mix = (a, b, share) => add(a, times(subtract(b, a), share));

/** @type {(numbers: ArrayLike<number>, at: number) => Vec} */
export const vectorAt = (numbers, at) => [numbers[at], numbers[at + 1], numbers[at + 2]];

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * Spreading a long list into `Math.max` overflows the stack.
 * @type {(list: number[]) => number}
 */
export const largest = (list) => list.reduce((a, b) => Math.max(a, b), -Infinity);

/** @type {(list: number[]) => number} */
export const smallest = (list) => list.reduce((a, b) => Math.min(a, b), Infinity);

/**
 * The lowest and highest corner of the box around some points.
 * @type {(points: Vec[]) => [Vec, Vec]}
 */
export const boxAround = (points) => {
  const [x, y, z] = [0, 1, 2].map((axis) => points.map((point) => point[axis]));
  return [
    [smallest(x), smallest(y), smallest(z)],
    [largest(x), largest(y), largest(z)],
  ];
};
