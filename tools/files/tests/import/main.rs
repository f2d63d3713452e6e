//! Importing, encoding and exporting, on files that the tests make and on the corpus.

mod binding;
mod bvh;
mod corpus;
mod damage;
mod encode;
mod export;
mod facing;
mod fbx;
mod gltf;
mod meshes;
mod morphs;
mod rates;
mod samples;
mod small_codec;
mod support;
mod work;
