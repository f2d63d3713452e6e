// Usage: node vertices.js MODEL.glb CLIP SECONDS
//
// Plays a clip in three.js, and prints as JSON where each vertex of each mesh then is, in world
// space. For a skinned mesh it adds the arrays that a host would hand to a skinner.

import * as THREE from "three";
import { load, vertices } from "./three-models.js";

/** @param {THREE.BufferAttribute | THREE.InterleavedBufferAttribute} attribute */
function elements(attribute) {
  return Array.from({ length: attribute.count }, (_, vertex) =>
    Array.from({ length: attribute.itemSize }, (_, at) => attribute.getComponent(vertex, at)),
  );
}

const [path, name, seconds] = process.argv.slice(2);
const { scene, animations, parser } = await load(path);
const clip = animations.find((one) => one.name === name);
if (!clip) throw new Error(`${path} has no clip ${name}`);
const mixer = new THREE.AnimationMixer(scene);
mixer.clipAction(clip).play();
mixer.setTime(Number(seconds));
const skeletons = await parser.getDependencies("skin");
const meshes = /** @type {THREE.Mesh[]} */ (scene.getObjectsByProperty("isMesh", true));
const described = meshes.map((mesh) => {
  const { position, skinIndex, skinWeight } = mesh.geometry.attributes;
  const skinning = mesh instanceof THREE.SkinnedMesh && {
    skin: skeletons.indexOf(mesh.skeleton),
    positions: elements(position),
    joints: elements(skinIndex).flat(),
    weights: elements(skinWeight).flat(),
  };
  return {
    places: vertices(scene, mesh).map((place) => place.toArray()),
    skinning: skinning || null,
  };
});
console.log(JSON.stringify(described));
