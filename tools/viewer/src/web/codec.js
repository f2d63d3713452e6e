// Unpacks the runs of frames that `codec.rs` writes, which describes the format.

const ESCAPE = 12;
const RAW_BITS = 30;
const FIRST_WIDTH = 8;
const FIRST_LOAD = 16;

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
 * Returns x, y and z for each point of each frame.
 * @param {RunData} run
 * @param {FigureData} figure
 * @param {Vec} origin What the positions are to be measured from.
 */
export function unpackRun(run, { anchors, quantum }, origin) {
  const reader = new BitReader(run.data);
  const channels = anchors.length * 3;
  const values = new Int32Array(channels);
  const velocities = new Int32Array(channels);
  const loads = new Int32Array(channels).fill(FIRST_LOAD);
  const whole = new Float64Array(channels);
  const positions = new Float32Array(run.count * channels);
  for (let frame = 0; frame < run.count; frame++) {
    for (let channel = 0; channel < channels; channel++) {
      const load = loads[channel];
      const folded = reader.code(frame === 0 ? FIRST_WIDTH : 31 - Math.clz32((load >> 2) | 1));
      const miss = (folded >>> 1) ^ -(folded & 1);
      if (frame === 0) {
        values[channel] = miss;
      } else {
        velocities[channel] += miss;
        values[channel] += velocities[channel];
        loads[channel] = load - (load >> 2) + Math.min(folded, 1 << 20);
      }
      const axis = channel % 3;
      const anchor = anchors[(channel - axis) / 3];
      whole[channel] = values[channel] + (anchor === null ? 0 : whole[anchor * 3 + axis]);
      positions[frame * channels + channel] =
        run.origin[axis] - origin[axis] + whole[channel] * quantum;
    }
  }
  return positions;
}
