// The GLSL of the WebGL painter.

import { GRID, SHADOW_OPACITY, SKY, SUN } from "./colours.js";

const PRELUDE = `#version 300 es
precision highp float;
const vec3 SUN = vec3(${SUN}), SKY = vec3(${SKY}), GRID = vec3(${GRID});
uniform mat4 projection;
`;

/** Bends a unit sphere, split in two caps, into a capsule. */
export const CAPSULE_VERTEX = `${PRELUDE}
uniform float shadow;
uniform vec3 back;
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
  gl_Position = projection * vec4(end.xyz + offset, 1);
  // A shadow counts as a little nearer than it is, so that the steps it lies on do not hide it.
  vec4 nearer = projection * vec4(end.xyz + offset + back * 0.4, 1);
  if (shadow > 0.0 && nearer.w > 0.0) gl_Position.z = nearer.z / nearer.w * gl_Position.w;
}`;

export const CAPSULE_FRAGMENT = `${PRELUDE}
uniform float shadow;
uniform vec3 back;
in vec3 normal, paint;
out vec4 pixel;
void main() {
  vec3 n = normalize(normal);
  float light = 0.42 + 0.36 * (0.5 + 0.5 * dot(n, SUN)) + 0.34 * max(dot(n, back), 0.0);
  float gleam = 0.12 * pow(max(dot(n, normalize(SUN + back)), 0.0), 24.0);
  pixel = shadow > 0.0 ? vec4(0, 0, 0, ${SHADOW_OPACITY}) : vec4(paint * light + gleam, 1);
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
  float sun = dot(normal, SUN);
  if (cell == 0.0) {
    pixel = vec4(colour * (0.92 + 0.22 * sun), 1);
    return;
  }
  float grid = max(max(lines(cell), lines(cell * 10.0)), 0.3 * lines(cell / 5.0));
  vec3 lit = mix(colour, GRID, grid) * (1.0 + 0.55 * (sun - SUN.y));
  pixel = vec4(mix(lit, SKY, smoothstep(0.4, 1.0, distance(place.xz, target.xz) / horizon)), 1);
}`;
