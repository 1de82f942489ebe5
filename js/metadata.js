// onnxruntime-web does not expose a model's metadata, so this reads it from the protocol buffer.
import { InputError } from "./errors.js";

const METADATA_PROPS = 14;
const REMEDY = "Write one with: crispgraph export MODEL --live -o model.onnx";

/**
 * @param {Uint8Array} bytes
 * @param {string} name
 * @returns {import("./types.js").About}
 */
export function describe(bytes, name) {
  const refusal = (/** @type {string} */ what) => new InputError(`${name} ${what}. ${REMEDY}`);
  if (text(bytes.subarray(8, 10)) === '{"' && bytes[7] === 0) {
    throw refusal("is a .safetensors model for Python, not a live ONNX file");
  }
  /** @type {any} */
  const about = {};
  try {
    for (const [number, entry] of fields(bytes)) {
      if (number !== METADATA_PROPS) continue;
      const [key, value] = [...fields(entry)].map(([, one]) => text(one));
      about[key] = parsed(value);
    }
  } catch {
    throw refusal("is not an ONNX file, or is cut short");
  }
  if (!about.labels || !about.layout) throw refusal("is not a model that crispgraph exported");
  if (!about.event) throw refusal("classifies whole clips: it was exported without --live");
  if (!about.state_size) throw refusal("comes from another version of crispgraph");
  return about;
}

/** @param {Uint8Array} bytes */
function text(bytes) {
  return new TextDecoder().decode(bytes);
}

/** Other tools add entries that are not JSON. @param {string} value */
function parsed(value) {
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/**
 * The number and contents of each field that has a length.
 * @param {Uint8Array} bytes
 * @returns {Generator<[number, Uint8Array]>}
 */
function* fields(bytes) {
  let at = 0;
  const varint = () => {
    for (let value = 0, scale = 1; at < bytes.length && scale < 2 ** 70; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
    throw new RangeError("a number has no end");
  };
  while (at < bytes.length) {
    const tag = varint();
    const size = varint();
    if (tag % 8 === 0) continue;
    if (tag % 8 !== 2 || at + size > bytes.length) throw new RangeError("not a field");
    yield [tag >> 3, bytes.subarray(at, (at += size))];
  }
}
