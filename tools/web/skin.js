// Usage: node skin.js MODEL.gltf POSES.json
//
// Skins a model with the palettes in POSES.json, and again with three.js's own playback of the same
// moments. Prints the furthest that a vertex differs, and the furthest that the clips move one,
// both as shares of the mesh's size.

import { readFileSync } from "node:fs";
import * as THREE from "three";
import { load, vertices } from "./three-models.js";

/**
 * @typedef {object} Pose
 * @property {number} clip An index into the file's animations.
 * @property {number} time Seconds.
 * @property {number[]} position
 * @property {number[]} rotation
 * @property {number[]} palette A 4×4 matrix by columns for each joint of the skin, in world space.
 */

/**
 * A vertex as a shader skins it with a palette.
 * @param {THREE.BufferGeometry} geometry
 * @param {number} vertex
 * @param {number[]} palette
 */
function skinned(geometry, vertex, palette) {
  const { position, skinIndex, skinWeight } = geometry.attributes;
  const sum = new THREE.Vector3();
  for (let influence = 0; influence < 4; influence++) {
    const joint = skinIndex.getComponent(vertex, influence);
    const point = new THREE.Vector3().fromBufferAttribute(position, vertex);
    point.applyMatrix4(new THREE.Matrix4().fromArray(palette, 16 * joint));
    sum.addScaledVector(point, skinWeight.getComponent(vertex, influence));
  }
  return sum;
}

const { scene, animations } = await load(process.argv[2]);
/** @type {Pose[]} */
const poses = JSON.parse(readFileSync(process.argv[3], "utf8"));
const mesh = /** @type {THREE.SkinnedMesh} */ (scene.getObjectByProperty("isSkinnedMesh", true));
const rest = vertices(scene, mesh);
const size = new THREE.Box3().setFromPoints(rest).getSize(new THREE.Vector3()).length();
const mixer = new THREE.AnimationMixer(scene);
let [error, motion] = [0, 0];
for (const { clip, time, position, rotation, palette } of poses) {
  mixer.stopAllAction().clipAction(animations[clip]).play();
  mixer.setTime(time);
  scene.position.fromArray(position);
  scene.quaternion.fromArray(rotation);
  vertices(scene, mesh).forEach((expected, vertex) => {
    error = Math.max(error, expected.distanceTo(skinned(mesh.geometry, vertex, palette)));
    motion = Math.max(motion, scene.worldToLocal(expected).distanceTo(rest[vertex]));
  });
}
console.log(`${error / size} ${motion / size}`);
