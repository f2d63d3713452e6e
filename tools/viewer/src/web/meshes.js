// Paints characters' own meshes: one instanced call for each surface, however many wear it.

import { bytesOf } from "./codec.js";
import { linkProgram, useProgram } from "./programs.js";
import { MESH_FRAGMENT, MESH_VERTEX, PALETTE_WIDTH } from "./shaders.js";

/** @import { Picture, Skinned } from "./scenery.js" */

/** @typedef {{layout: WebGLVertexArrayObject, corners: number, data: SurfaceData}} LoadedSurface */
/**
 * The actors of one figure, whose palettes are in a texture.
 * @typedef {{members: Skinned[], palettes: WebGLTexture}} Troupe
 */

/** The floats before an actor's palette: a texel for its tint, and one for its shadow. */
const HEAD_FLOATS = 8;

export class MeshPainter {
  /** @param {WebGL2RenderingContext} gl @param {MeshData[]} meshes */
  constructor(gl, meshes) {
    this.gl = gl;
    this.program = linkProgram(gl, MESH_VERTEX, MESH_FRAGMENT);
    this.surfaces = new Map(
      meshes.map((mesh) => [mesh, mesh.surfaces.map((own) => this.load(own))]),
    );
    this.images = new Map(
      meshes.map((mesh) => [mesh, mesh.images.map((src) => Object.assign(new Image(), { src }))]),
    );
    /** @type {Map<HTMLImageElement, WebGLTexture>} */
    this.textures = new Map();
    this.white = this.newTexture();
    const white = new Uint8Array(4).fill(255);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, 1, 1, 0, gl.RGBA, gl.UNSIGNED_BYTE, white);
    /** @type {Map<FigureData, Troupe>} */
    this.troupes = new Map();
  }

  /** Every image of every mesh. Each takes a moment to load. */
  allImages() {
    return [...this.images.values()].flat();
  }

  /** @param {SurfaceData} data @returns {LoadedSurface} */
  load(data) {
    const { gl } = this;
    const layout = gl.createVertexArray();
    gl.bindVertexArray(layout);
    /** @type {[string, number, number, boolean][]} */
    const attributes = [
      [data.positions, 3, gl.FLOAT, false],
      [data.normals, 4, gl.BYTE, true],
      [data.joints, 4, gl.UNSIGNED_SHORT, false],
      [data.weights, 4, gl.UNSIGNED_SHORT, true],
      [data.uvs, 2, gl.FLOAT, false],
      [data.colours, 4, gl.UNSIGNED_BYTE, true],
    ];
    attributes.forEach(([base64, size, type, isFraction], location) => {
      if (!base64) return;
      gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
      gl.bufferData(gl.ARRAY_BUFFER, bytesOf(base64), gl.STATIC_DRAW);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, size, type, isFraction, 0, 0);
    });
    const indices = bytesOf(data.triangles);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    return { layout, corners: indices.length / (data.isLarge ? 4 : 2), data };
  }

  /** Makes and binds a texture whose texels are not blended. */
  newTexture() {
    const { gl } = this;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    return texture;
  }

  /**
   * Binds a material's image, or white while there is none.
   * @param {MeshData} mesh
   * @param {MaterialData} material
   */
  bindImage(mesh, { texture: used }) {
    const { gl } = this;
    const image = used && this.images.get(mesh)?.[used.image];
    if (!used || !image?.complete || image.naturalWidth === 0) {
      return gl.bindTexture(gl.TEXTURE_2D, this.white);
    }
    if (!this.textures.has(image)) {
      this.textures.set(image, this.newTexture());
      // glTF has an image's own colour profile ignored.
      gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
      const fitting = shrunkTo(gl.getParameter(gl.MAX_TEXTURE_SIZE), image);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, fitting);
      gl.generateMipmap(gl.TEXTURE_2D);
      gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    }
    gl.bindTexture(gl.TEXTURE_2D, this.textures.get(image) ?? null);
    gl.texParameteri(
      gl.TEXTURE_2D,
      gl.TEXTURE_MAG_FILTER,
      used.isPixelated ? gl.NEAREST : gl.LINEAR,
    );
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, used.wraps[0]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, used.wraps[1]);
  }

  /**
   * Hands the palettes of a picture to the graphics card, for its shadows and its figures alike.
   * @param {Picture} picture
   */
  prepare({ skinned }) {
    const { gl } = this;
    for (const troupe of this.troupes.values()) troupe.members = [];
    for (const one of skinned) {
      const troupe = this.troupes.get(one.figure) ?? { members: [], palettes: this.newTexture() };
      this.troupes.set(one.figure, troupe);
      troupe.members.push(one);
    }
    for (const { members, palettes } of this.troupes.values()) {
      if (members.length === 0) continue;
      const each = HEAD_FLOATS + members[0].palette.length;
      const rows = Math.ceil((each * members.length) / 4 / PALETTE_WIDTH);
      const floats = new Float32Array(4 * PALETTE_WIDTH * rows);
      members.forEach(({ tint, ground, palette }, index) => {
        floats.set([...(tint ? [...tint, 1] : [0, 0, 0, 0]), ...ground], each * index);
        floats.set(palette, each * index + HEAD_FLOATS);
      });
      gl.bindTexture(gl.TEXTURE_2D, palettes);
      gl.texImage2D(
        gl.TEXTURE_2D,
        0,
        gl.RGBA32F,
        PALETTE_WIDTH,
        rows,
        0,
        gl.RGBA,
        gl.FLOAT,
        floats,
      );
    }
  }

  /** @param {Picture} picture @param {boolean} shadow */
  draw({ camera, stage }, shadow) {
    const { gl, program } = this;
    const seen = { projection: camera.toMatrix(), back: camera.axes.back, sun: stage.sun };
    useProgram(gl, program, { ...seen, shadow: +shadow });
    gl.uniform1i(gl.getUniformLocation(program, "palettes"), 1);
    // This is the colour of the vertices that have none.
    gl.vertexAttrib4f(5, 1, 1, 1, 1);
    for (const [{ skinning }, { members, palettes }] of this.troupes) {
      if (members.length === 0 || !skinning) continue;
      const [{ mesh, palette }] = members;
      gl.activeTexture(gl.TEXTURE1);
      gl.bindTexture(gl.TEXTURE_2D, palettes);
      gl.activeTexture(gl.TEXTURE0);
      const stride = (HEAD_FLOATS + palette.length) / 4;
      for (const { layout, corners, data } of this.surfaces.get(mesh) ?? []) {
        const material = mesh.materials[data.material];
        const { colour: factor, cutoff, isDoubleSided } = material;
        useProgram(gl, program, {
          stride,
          firstJoint: skinning.skinStarts[data.skin],
          factor,
          cutoff,
        });
        this.bindImage(mesh, material);
        if (!isDoubleSided && !shadow) gl.enable(gl.CULL_FACE);
        gl.bindVertexArray(layout);
        const type = data.isLarge ? gl.UNSIGNED_INT : gl.UNSIGNED_SHORT;
        gl.drawElementsInstanced(gl.TRIANGLES, corners, type, 0, members.length);
        gl.disable(gl.CULL_FACE);
      }
    }
  }
}

/**
 * An image with no side over so many pixels.
 * @param {number} most
 * @param {HTMLImageElement} image
 */
function shrunkTo(most, image) {
  const [width, height] = [image.naturalWidth, image.naturalHeight];
  if (Math.max(width, height) <= most) return image;
  const canvas = new OffscreenCanvas(Math.min(width, most), Math.min(height, most));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas;
}
