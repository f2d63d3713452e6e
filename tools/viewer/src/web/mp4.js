// Wraps encoded frames in an MP4 file, as ISO/IEC 14496-12 lays it out. Browsers encode frames, but
// have nothing that does this. All frames last equally long, and are stored in the order they show.

/**
 * @typedef {object} Footage
 * @property {VideoDecoderConfig} format What the encoder said of its output.
 * @property {{bytes: Uint8Array<ArrayBuffer>, isKey: boolean}[]} frames
 */

/** A frame lasts this many ticks, so that a rate such as 29.97 is a whole number of them. */
const FRAME_TICKS = 1000;
/**
 * The numbers that ITU-T H.273 gives to primaries, transfer functions and matrices.
 * @type {Record<string, number>}
 */
const COLOUR_CODES = { rgb: 0, bt709: 1, bt470bg: 5, smpte170m: 6, "iec61966-2-1": 13 };
const UNKNOWN_COLOUR = 2;

/**
 * Numbers of so many bytes each, with the highest byte first.
 * @type {(size: number, numbers: number[]) => number[]}
 */
const bigEndian = (size, numbers) =>
  numbers.flatMap((number) =>
    Array.from({ length: size }, (_, at) => Math.floor(number / 256 ** (size - 1 - at)) % 256),
  );
/** @type {(...numbers: number[]) => number[]} */
const longs = (...numbers) => bigEndian(4, numbers);
/** @type {(...numbers: number[]) => number[]} */
const shorts = (...numbers) => bigEndian(2, numbers);
/** @type {(count: number) => number[]} */
const zeros = (count) => Array(count).fill(0);
/** @type {(text: string) => number[]} */
const letters = (text) => [...new TextEncoder().encode(text)];

/** @type {(kind: string, ...parts: number[][]) => number[]} */
const mp4Box = (kind, ...parts) => {
  const body = parts.flat();
  return longs(8 + body.length).concat(letters(kind), body);
};

/**
 * How the frames are to be decoded: as H.264 or as VP9.
 * @param {VideoDecoderConfig} format
 * @param {number[]} size
 */
function sampleEntry({ codec, description, colorSpace }, size) {
  const { primaries, transfer, matrix, fullRange } = colorSpace ?? {};
  const colours = [primaries, transfer, matrix].map(
    (name) => COLOUR_CODES[name ?? ""] ?? UNKNOWN_COLOUR,
  );
  const [kind, profile, level] = codec.split(".");
  const settings = description
    ? mp4Box("avcC", [...new Uint8Array(/** @type {ArrayBuffer} */ (description))])
    : // Version 1; then 8 bits, with colour at half the resolution.
      mp4Box("vpcC", [1, 0, 0, 0, +profile, +level, 0x82 + (fullRange ? 1 : 0), ...colours, 0, 0]);
  const dotsPerInch = 72 << 16;
  return mp4Box(
    kind,
    [...zeros(6), ...shorts(1), ...zeros(16), ...shorts(...size)],
    [...longs(dotsPerInch, dotsPerInch, 0), ...shorts(1), ...zeros(32), ...shorts(24, 0xffff)],
    settings,
    mp4Box("colr", letters("nclx"), shorts(...colours), [fullRange ? 0x80 : 0]),
  );
}

/**
 * All that is known about the frames, which lie together from `offset` on.
 * @param {Footage} footage @param {number[]} size @param {number} rate @param {number} offset
 */
function movieBox({ format, frames }, size, rate, offset) {
  const [timescale, duration] = [Math.round(rate * FRAME_TICKS), frames.length * FRAME_TICKS];
  // One in fixed point, and the matrix that leaves the picture as it is.
  const one = 1 << 16;
  const upright = longs(one, 0, 0, 0, one, 0, 0, 0, 1 << 30);
  const keys = frames.flatMap(({ isKey }, index) => (isKey ? [index + 1] : []));
  const table = mp4Box(
    "stbl",
    mp4Box("stsd", longs(0, 1), sampleEntry(format, size)),
    mp4Box("stts", longs(0, 1, frames.length, FRAME_TICKS)),
    mp4Box("stss", longs(0, keys.length), bigEndian(4, keys)),
    mp4Box("stsc", longs(0, 1, 1, frames.length, 1)),
    mp4Box(
      "stsz",
      longs(0, 0, frames.length),
      bigEndian(
        4,
        frames.map(({ bytes }) => bytes.length),
      ),
    ),
    mp4Box("stco", longs(0, 1, offset)),
  );
  const inThisFile = mp4Box("dinf", mp4Box("dref", longs(0, 1), mp4Box("url ", longs(1))));
  const noLanguage = 0x55c4;
  const media = mp4Box(
    "mdia",
    mp4Box("mdhd", longs(0, 0, 0, timescale, duration), shorts(noLanguage, 0)),
    mp4Box("hdlr", longs(0, 0), letters("vide"), zeros(13)),
    mp4Box("minf", mp4Box("vmhd", longs(1), zeros(8)), inThisFile, table),
  );
  // Track 1 is enabled and part of the movie.
  const track = mp4Box(
    "tkhd",
    longs(3, 0, 0, 1, 0, duration),
    zeros(16),
    upright,
    shorts(size[0], 0, size[1], 0),
  );
  const movie = mp4Box(
    "mvhd",
    longs(0, 0, 0, timescale, duration, one),
    shorts(256),
    zeros(10),
    upright,
    zeros(24),
    longs(2),
  );
  return mp4Box("moov", movie, mp4Box("trak", track, media));
}

/**
 * The index comes before the frames, so that the file plays while it is downloaded.
 * @param {Footage} footage @param {number[]} size Its width and height. @param {number} rate
 */
export function mp4File(footage, size, rate) {
  const kind = mp4Box("ftyp", letters("isom"), longs(512), letters("isomiso2mp41"));
  const data = footage.frames.map(({ bytes }) => bytes);
  // A length of 1 says that the true one follows in eight bytes.
  const length = data.reduce((sum, bytes) => sum + bytes.length, 16);
  const dataHead = [...longs(1), ...letters("mdat"), ...bigEndian(8, [length])];
  const offset = kind.length + movieBox(footage, size, rate, 0).length + dataHead.length;
  const head = new Uint8Array(kind.concat(movieBox(footage, size, rate, offset), dataHead));
  return new Blob([head, ...data], { type: "video/mp4" });
}
