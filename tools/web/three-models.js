// Loads and skins models with three.js, outside a browser.

import { readFileSync } from "node:fs";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

/** @param {string} path */
export function load(path) {
  // The loader reports progress with a browser's event, and materials would need its images.
  Object.assign(globalThis, { ProgressEvent: Event });
  const loader = new GLTFLoader().register(() => ({
    name: "plain materials",
    loadMaterial: async () => new THREE.MeshBasicMaterial(),
  }));
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

/**
 * Every vertex as three.js skins it, in world space.
 * @param {THREE.Object3D} scene
 * @param {THREE.Mesh} mesh
 */
export function vertices(scene, mesh) {
  scene.updateMatrixWorld(true);
  return Array.from({ length: mesh.geometry.attributes.position.count }, (_, vertex) =>
    mesh.localToWorld(mesh.getVertexPosition(vertex, new THREE.Vector3())),
  );
}
