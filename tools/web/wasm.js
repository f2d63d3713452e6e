// Usage: node wasm.js MODULE.wasm NATIVE.json
//
// Runs the module of tests/wasm, and fails unless its poses are the native ones.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

// The two have different sines and arctangents in their standard libraries. This is 0.1 mm, within
// which the levels of vector instructions agree too.
const TOLERANCE = 1e-4;

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {() => number} poses_start
 * @property {() => number} poses_length
 * @property {() => number} refuses_what_it_cannot_do
 */

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const module = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
/** @type {number[]} */
const native = JSON.parse(readFileSync(process.argv[3], "utf8"));
const [start, length] = [module.poses_start(), module.poses_length()];
assert.equal(length, native.length);
const poses = new Float32Array(module.memory.buffer, start, length);
const furthest = native.reduce(
  (most, number, at) => Math.max(most, Math.abs(Math.fround(number) - poses[at])),
  0,
);
console.log(`${length} numbers differ from the native ones by at most ${furthest}`);
assert.ok(length > 0 && furthest <= TOLERANCE);
assert.equal(module.refuses_what_it_cannot_do(), 1);
