// Paints pictures with instanced WebGL 2. Browsers allow few contexts, so all panels share one.

import { FACE_COLOURS, FLOOR, SKY, WALL } from "./colours.js";
import { MeshPainter } from "./meshes.js";
import { linkProgram, useProgram } from "./programs.js";
import { CAPSULE_FLOATS, horizonOf, levelGround, unevenGround, wallFaces } from "./scenery.js";
import { CAPSULE_FRAGMENT, CAPSULE_VERTEX, SURFACE_FRAGMENT, SURFACE_VERTEX } from "./shaders.js";

/** @import { Picture, Quad } from "./scenery.js" */
/** @import { Stage } from "./stage.js" */

/** @typedef {{layout: WebGLVertexArrayObject, count: number}} CapsuleMesh */
/** @typedef {{layout: WebGLVertexArrayObject, buffer: WebGLBuffer, count: number}} SurfaceMesh */
/**
 * A stage's meshes, with one for each kind of face of its floors.
 * @typedef {{ground: SurfaceMesh, walls: SurfaceMesh, floors: [FaceKind, SurfaceMesh][]}} Scenery
 */

/** Above this many capsules each gets fewer triangles. */
const MANY_CAPSULES = 1200;
/** More metres than any scene has. A shader need not know infinity. */
const BOUNDLESS = 1e30;

export class WebGlPainter {
  /**
   * Returns null where the browser has no WebGL 2.
   * @param {MeshData[]} meshes
   */
  static create(meshes) {
    /** @type {WebGLContextAttributes} */
    const options = { alpha: false, stencil: true };
    const gl = document.createElement("canvas").getContext("webgl2", options);
    return gl && new WebGlPainter(gl, meshes);
  }

  /** @param {WebGL2RenderingContext} gl @param {MeshData[]} meshes */
  constructor(gl, meshes) {
    this.gl = gl;
    const debug = gl.getExtension("WEBGL_debug_renderer_info");
    const device = gl.getParameter(debug?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER);
    /** Whether the processor stands in for a graphics card. */
    this.isEmulated = /swiftshader|llvmpipe|software|basic render/i.test(device);
    this.capsuleProgram = linkProgram(gl, CAPSULE_VERTEX, CAPSULE_FRAGMENT);
    this.surfaceProgram = linkProgram(gl, SURFACE_VERTEX, SURFACE_FRAGMENT);
    this.meshes = meshes.length > 0 ? new MeshPainter(gl, meshes) : null;
    this.instances = gl.createBuffer();
    this.fine = this.capsuleMesh(18, 6);
    this.coarse = this.capsuleMesh(8, 2);
    this.level = this.surfaceMesh([]);
    /** @type {WeakMap<Stage, Scenery>} */
    this.scenery = new WeakMap();
  }

  /** Whether the shaders compiled and the browser has not taken the context away since. */
  works() {
    const { gl } = this;
    const programs = [this.capsuleProgram, this.surfaceProgram, this.meshes?.program ?? []].flat();
    return (
      !gl.isContextLost() && programs.every((one) => gl.getProgramParameter(one, gl.LINK_STATUS))
    );
  }

  /**
   * Describes the bound buffer.
   * @param {number} first
   * @param {number[]} sizes
   * @param {number} divisor
   */
  attributes(first, sizes, divisor) {
    const { gl } = this;
    const stride = 4 * sizes.reduce((a, b) => a + b);
    let offset = 0;
    sizes.forEach((size, index) => {
      gl.enableVertexAttribArray(first + index);
      gl.vertexAttribPointer(first + index, size, gl.FLOAT, false, stride, offset);
      gl.vertexAttribDivisor(first + index, divisor);
      offset += 4 * size;
    });
  }

  /** @param {number} sides @param {number} bands In each cap. @returns {CapsuleMesh} */
  capsuleMesh(sides, bands) {
    const { gl } = this;
    const vertices = [];
    const indices = [];
    for (let ring = 0; ring < 2 * (bands + 1); ring++) {
      for (let side = 0; side < sides; side++) {
        vertices.push((2 * Math.PI * side) / sides, (ring % (bands + 1)) / bands, +(ring > bands));
        const [here, next] = [ring * sides + side, ring * sides + ((side + 1) % sides)];
        if (ring > 0) indices.push(here - sides, next - sides, next, here - sides, next, here);
      }
    }
    const layout = gl.createVertexArray();
    gl.bindVertexArray(layout);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, new Uint16Array(indices), gl.STATIC_DRAW);
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), gl.STATIC_DRAW);
    this.attributes(0, [3], 0);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.instances);
    this.attributes(1, [4, 4, 4, 3], 1);
    return { layout, count: indices.length };
  }

  /** @param {Quad[]} quads @returns {SurfaceMesh} */
  surfaceMesh(quads) {
    const { gl } = this;
    const mesh = { layout: gl.createVertexArray(), buffer: gl.createBuffer(), count: 0 };
    gl.bindVertexArray(mesh.layout);
    this.fill(mesh, quads);
    this.attributes(0, [3, 3], 0);
    return mesh;
  }

  /** @param {SurfaceMesh} mesh @param {Quad[]} quads */
  fill(mesh, quads) {
    const { gl } = this;
    const vertices = quads.flatMap(({ corners, normal }) =>
      corners
        .slice(2)
        .flatMap((corner, index) => [corners[0], corners[index + 1], corner])
        .flatMap((corner) => [...corner, ...normal]),
    );
    gl.bindBuffer(gl.ARRAY_BUFFER, mesh.buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(vertices), gl.DYNAMIC_DRAW);
    mesh.count = vertices.length / 6;
    return mesh;
  }

  /**
   * Without a `cell` there is no grid, and without a `horizon` no haze.
   * @param {SurfaceMesh} mesh
   * @param {Picture} picture
   * @param {{colour: Vec, cell?: number, horizon?: number, ceiling?: number}} look
   */
  drawSurface(mesh, { camera, stage }, look) {
    const { gl } = this;
    const plain = { cell: 0, horizon: BOUNDLESS, ceiling: BOUNDLESS };
    const place = { projection: camera.toMatrix(), target: camera.target, sun: stage.sun };
    useProgram(gl, this.surfaceProgram, { ...place, ...plain, ...look });
    gl.bindVertexArray(mesh.layout);
    gl.drawArrays(gl.TRIANGLES, 0, mesh.count);
  }

  /** @param {Picture} picture @param {boolean} shadow */
  drawFigures(picture, shadow) {
    const { gl } = this;
    const { camera, stage, capsules, shadows } = picture;
    this.meshes?.draw(picture, shadow);
    const count = capsules.length / CAPSULE_FLOATS;
    if (count === 0) return;
    const mesh = count > MANY_CAPSULES ? this.coarse : this.fine;
    const uniforms = { projection: camera.toMatrix(), back: camera.axes.back, sun: stage.sun };
    useProgram(gl, this.capsuleProgram, { ...uniforms, shadow: +shadow });
    gl.bindBuffer(gl.ARRAY_BUFFER, this.instances);
    gl.bufferData(gl.ARRAY_BUFFER, shadow ? shadows : capsules, gl.STREAM_DRAW);
    gl.bindVertexArray(mesh.layout);
    gl.drawElementsInstanced(gl.TRIANGLES, mesh.count, gl.UNSIGNED_SHORT, 0, count);
  }

  /**
   * Darkens each pixel of ground at most once.
   * @param {Picture} picture
   * @param {SurfaceMesh} ground
   * @param {Scenery["floors"]} floors
   */
  drawGround(picture, ground, floors) {
    const { gl } = this;
    const { stage } = picture;
    gl.enable(gl.STENCIL_TEST);
    gl.stencilFunc(gl.ALWAYS, 1, 1);
    gl.stencilOp(gl.KEEP, gl.KEEP, gl.REPLACE);
    const { cell } = stage;
    this.drawSurface(ground, picture, { colour: FLOOR, cell, horizon: horizonOf(picture) });
    const ceiling = Math.min(picture.ceiling, BOUNDLESS);
    for (const [kind, mesh] of floors) {
      const colour = FACE_COLOURS[kind];
      this.drawSurface(mesh, picture, { colour, ceiling, cell: kind === "floor" ? cell : 0 });
    }
    gl.stencilFunc(gl.EQUAL, 1, 1);
    gl.stencilOp(gl.KEEP, gl.KEEP, gl.ZERO);
    // A floor hides the shadows of the storey under it.
    if (!stage.floors) gl.disable(gl.DEPTH_TEST);
    gl.depthMask(false);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    this.drawFigures(picture, true);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
    gl.disable(gl.STENCIL_TEST);
    gl.enable(gl.DEPTH_TEST);
    // A rig that rests with its hips at height 0 would be half hidden by a level floor.
    if (stage.isLevel && stage.bounds[0][1] < -0.1 * stage.size) gl.clear(gl.DEPTH_BUFFER_BIT);
  }

  /** @param {Stage} stage @returns {Scenery} */
  sceneryOf(stage) {
    const faces = stage.floors?.faces ?? [];
    return {
      ground: this.surfaceMesh(unevenGround(stage, Infinity)),
      walls: this.surfaceMesh(wallFaces(stage, stage.panel.ground ? 1 : Infinity)),
      floors: [...new Set(faces.map(({ kind }) => kind))].map((kind) => [
        kind,
        this.surfaceMesh(faces.filter((face) => face.kind === kind)),
      ]),
    };
  }

  /** @param {CanvasRenderingContext2D} context @param {Picture} picture */
  paint(context, picture) {
    const { gl } = this;
    const { stage, camera } = picture;
    const { width, height } = context.canvas;
    // Panels differ by a pixel, and resizing is slow, so the canvas only grows.
    if (gl.canvas.width < width) gl.canvas.width = width;
    if (gl.canvas.height < height) gl.canvas.height = height;
    const scenery = this.scenery.get(stage) ?? this.sceneryOf(stage);
    this.scenery.set(stage, scenery);
    this.meshes?.prepare(picture);
    gl.viewport(0, gl.canvas.height - height, width, height);
    gl.clearColor(...SKY, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT | gl.STENCIL_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    if (!stage.isLevel) this.drawGround(picture, scenery.ground, scenery.floors);
    else if (!camera.isLow)
      this.drawGround(picture, this.fill(this.level, [levelGround(picture)]), []);
    this.drawSurface(scenery.walls, picture, { colour: WALL });
    this.drawFigures(picture, false);
    context.drawImage(gl.canvas, 0, 0, width, height, 0, 0, camera.width, camera.height);
  }
}
