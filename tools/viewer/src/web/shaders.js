// The GLSL of the WebGL painter.

import { GRID, SHADOW_OPACITY, SKY } from "./colours.js";

const PRELUDE = `#version 300 es
precision highp float;
const vec3 SKY = vec3(${SKY}), GRID = vec3(${GRID});
uniform mat4 projection;
uniform vec3 sun;
`;

/** The width in texels of the texture that holds palettes. Every WebGL 2 allows this much. */
export const PALETTE_WIDTH = 2048;

/** A shadow counts as a little nearer than it is, so that the steps it lies on do not hide it. */
const PROJECT = `
uniform float shadow;
uniform vec3 back;
vec4 project(vec3 place) {
  vec4 seen = projection * vec4(place, 1), nearer = projection * vec4(place + back * 0.4, 1);
  if (shadow > 0.0 && nearer.w > 0.0) seen.z = nearer.z / nearer.w * seen.w;
  return seen;
}`;

/** Light from the sky, from the sun, and from the camera, which darkens edges. */
const LIGHT = `
uniform float shadow;
uniform vec3 back;
const vec4 SHADOW = vec4(0, 0, 0, ${SHADOW_OPACITY});
float lightOn(vec3 n) {
  return 0.42 + 0.36 * (0.5 + 0.5 * dot(n, sun)) + 0.34 * max(dot(n, back), 0.0);
}`;

/** Bends a unit sphere, split in two caps, into a capsule. */
export const CAPSULE_VERTEX = `${PRELUDE}${PROJECT}
layout(location = 0) in vec3 vertex; // angle around, share of its cap, which cap
layout(location = 1) in vec4 from;
layout(location = 2) in vec4 to;
layout(location = 3) in vec4 stretch;
layout(location = 4) in vec3 colour;
out vec3 normal, paint;
void main() {
  float span = distance(to.xyz, from.xyz);
  vec3 axis = span > 1e-7 ? (to.xyz - from.xyz) / span : vec3(0, 1, 0);
  vec3 wide = stretch.xyz - axis * dot(stretch.xyz, axis);
  bool plain = stretch.w == 1.0 || dot(wide, wide) < 1e-14;
  wide = normalize(plain ? cross(axis, abs(axis.x) < 0.7 ? vec3(1, 0, 0) : vec3(0, 0, 1)) : wide);
  // The caps meet the cone where it touches them, which is off the equator if the radii differ.
  float seam = acos(clamp((to.w - from.w) / max(span, 1e-7), -0.99, 0.99));
  float polar = vertex.z == 0.0 ? seam * vertex.y : mix(seam, 3.14159265, vertex.y);
  vec3 around = wide * cos(vertex.x) + cross(axis, wide) * sin(vertex.x);
  vec3 outward = around * sin(polar) - axis * cos(polar);
  vec4 end = vertex.z == 0.0 ? from : to;
  vec3 offset = (outward + wide * dot(outward, wide) * (stretch.w - 1.0)) * end.w;
  offset.y *= 1.0 - shadow;
  normal = outward + wide * dot(outward, wide) * (1.0 / stretch.w - 1.0);
  paint = colour;
  gl_Position = project(end.xyz + offset);
}`;

export const CAPSULE_FRAGMENT = `${PRELUDE}${LIGHT}
in vec3 normal, paint;
out vec4 pixel;
void main() {
  vec3 n = normalize(normal);
  float gleam = 0.12 * pow(max(dot(n, normalize(sun + back)), 0.0), 24.0);
  pixel = shadow > 0.0 ? SHADOW : vec4(paint * lightOn(n) + gleam, 1);
}`;

/** Each instance has `stride` texels: its tint, the plane of its shadow, and three rows for each joint. */
export const MESH_VERTEX = `${PRELUDE}${PROJECT}
uniform highp sampler2D palettes;
uniform float stride, firstJoint;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 facing;
layout(location = 2) in vec4 joints;
layout(location = 3) in vec4 weights;
layout(location = 4) in vec2 texturePlace;
layout(location = 5) in vec4 colour;
out vec3 place, normal;
out vec2 uv;
out vec4 paint;
flat out vec4 tint;
vec4 own(int texel) {
  int at = gl_InstanceID * int(stride) + texel;
  return texelFetch(palettes, ivec2(at % ${PALETTE_WIDTH}, at / ${PALETTE_WIDTH}), 0);
}
void main() {
  // Stored weights are rounded, and a sum that is not quite 1 would show far from the origin.
  vec4 shares = weights / dot(weights, vec4(1));
  mat3x4 rows = mat3x4(0);
  for (int influence = 0; influence < 4; influence++) {
    if (shares[influence] == 0.0) break;
    int at = 2 + 3 * int(firstJoint + joints[influence]);
    rows += mat3x4(own(at), own(at + 1), own(at + 2)) * shares[influence];
  }
  place = vec4(position, 1) * rows;
  normal = vec4(facing, 0) * rows;
  normal *= inversesqrt(max(dot(normal, normal), 1e-30));
  uv = texturePlace;
  paint = colour;
  tint = own(0);
  vec3 ground = own(1).xyz;
  float fall = (place.y - dot(ground, vec3(1, place.xz))) / (sun.y - dot(ground.yz, sun.xz));
  gl_Position = project(place - sun * fall * shadow);
}`;

export const MESH_FRAGMENT = `${PRELUDE}${LIGHT}
uniform sampler2D picture;
uniform vec4 factor;
uniform float cutoff;
in vec3 place, normal;
in vec2 uv;
in vec4 paint;
flat in vec4 tint;
out vec4 pixel;
void main() {
  vec4 base = texture(picture, uv) * factor * paint;
  if (base.a < cutoff) discard;
  // A tint keeps the lights and darks of the mesh's own colours.
  vec3 tinted = tint.rgb * (0.55 + 0.55 * dot(base.rgb, vec3(0.3, 0.59, 0.11)));
  vec3 n = normalize(gl_FrontFacing ? normal : -normal);
  pixel = shadow > 0.0 ? SHADOW : vec4(mix(base.rgb, tinted, tint.a) * lightOn(n), 1);
}`;

export const SURFACE_VERTEX = `${PRELUDE}
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 facing;
out vec3 place, normal;
void main() {
  place = position;
  normal = facing;
  gl_Position = projection * vec4(position, 1);
}`;

/** Ground with its grid, or a plain face if `cell` is 0. */
export const SURFACE_FRAGMENT = `${PRELUDE}
uniform vec3 target, colour;
uniform float cell, horizon, ceiling;
in vec3 place, normal;
out vec4 pixel;
float lines(float spacing) {
  vec2 at = place.xz / spacing, width = max(fwidth(at), 1e-6);
  vec2 pixels = abs(fract(at - 0.5) - 0.5) / width;
  return (1.0 - min(min(pixels.x, pixels.y), 1.0)) * (1.0 - smoothstep(0.04, 0.3, max(width.x, width.y)));
}
void main() {
  if (place.y > ceiling) discard;
  float light = dot(normal, sun);
  if (cell == 0.0) {
    pixel = vec4(colour * (0.92 + 0.22 * light), 1);
    return;
  }
  float grid = max(max(lines(cell), lines(cell * 10.0)), 0.3 * lines(cell / 5.0));
  vec3 lit = mix(colour, GRID, grid) * (1.0 + 0.55 * (light - sun.y));
  pixel = vec4(mix(lit, SKY, smoothstep(0.4, 1.0, distance(place.xz, target.xz) / horizon)), 1);
}`;
