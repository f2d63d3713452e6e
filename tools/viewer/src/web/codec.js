// Unpacks the runs of frames that `codec.rs` writes, which describes the format.

const ESCAPE = 12;
const RAW_BITS = 30;
const FIRST_WIDTH = 8;
const FIRST_LOAD = 16;

/**
 * Remembers the few runs that were unpacked last.
 * @template Unpacked
 */
export class RunCache {
  /** @param {number} size @param {(run: RunData) => Unpacked} unpack */
  constructor(size, unpack) {
    this.size = size;
    this.unpack = unpack;
    /** @type {Map<RunData, Unpacked>} */
    this.kept = new Map();
  }

  /** @param {RunData} run */
  get(run) {
    const unpacked = this.kept.get(run) ?? this.unpack(run);
    // A map keeps its order of insertion, so the first key is the one used longest ago.
    this.kept.delete(run);
    this.kept.set(run, unpacked);
    if (this.kept.size > this.size) this.kept.delete([...this.kept.keys()][0]);
    return unpacked;
  }
}

class BitReader {
  /** @param {string} base64 */
  constructor(base64) {
    this.bytes = atob(base64);
    this.position = 0;
  }

  /** @param {number} count */
  bits(count) {
    let value = 0;
    for (let done = 0; done < count;) {
      const skipped = this.position & 7;
      const taken = Math.min(8 - skipped, count - done);
      const byte = this.bytes.charCodeAt(this.position >> 3);
      value |= ((byte >> skipped) & ((1 << taken) - 1)) << done;
      done += taken;
      this.position += taken;
    }
    return value;
  }

  /**
   * Reads one Rice code.
   * @param {number} width
   */
  code(width) {
    let ones = 0;
    while (ones < ESCAPE && this.bits(1)) ones++;
    return ones < ESCAPE ? (ones << width) | this.bits(width) : this.bits(RAW_BITS);
  }
}

/**
 * Reads the whole numbers of each frame in turn.
 * @param {BitReader} reader
 * @param {number} frames
 * @param {number} channels
 */
function readChannels(reader, frames, channels) {
  const values = new Int32Array(frames * channels);
  const velocities = new Int32Array(channels);
  const loads = new Int32Array(channels).fill(FIRST_LOAD);
  for (let frame = 0, at = 0; frame < frames; frame++) {
    for (let channel = 0; channel < channels; channel++, at++) {
      const load = loads[channel];
      const folded = reader.code(frame === 0 ? FIRST_WIDTH : 31 - Math.clz32((load >> 2) | 1));
      const miss = (folded >>> 1) ^ -(folded & 1);
      if (frame === 0) {
        values[at] = miss;
      } else {
        velocities[channel] += miss;
        values[at] = values[at - channels] + velocities[channel];
        loads[channel] = load - (load >> 2) + Math.min(folded, 1 << 20);
      }
    }
  }
  return values;
}

/**
 * Returns x, y and z for each point of each frame.
 * @param {RunData} run
 * @param {FigureData} figure
 * @param {Vec} origin What the positions are to be measured from.
 */
export function unpackRun(run, { anchors, quantum }, origin) {
  const channels = anchors.length * 3;
  const values = readChannels(new BitReader(run.data), run.count, channels);
  const whole = new Float64Array(channels);
  const positions = new Float32Array(values.length);
  for (let at = 0; at < values.length; at++) {
    const [channel, axis] = [at % channels, at % 3];
    const anchor = anchors[(channel - axis) / 3];
    whole[channel] = values[at] + (anchor === null ? 0 : whole[anchor * 3 + axis]);
    positions[at] = run.origin[axis] - origin[axis] + whole[channel] * quantum;
  }
  return positions;
}

/**
 * Returns which numbers of the bones' locals are stored, and their counts of steps in each frame.
 * @param {RunData} run
 * @param {number} channels
 */
export function unpackBones(run, channels) {
  const reader = new BitReader(run.bones ?? "");
  const padded = Array.from({ length: 8 * Math.ceil(channels / 8) }, (_, channel) => channel);
  const stored = padded.filter(() => reader.bits(1));
  return { stored, counts: readChannels(reader, run.count, stored.length) };
}

/** @param {string} base64 */
export function bytesOf(base64) {
  const text = atob(base64);
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}
