// Opens an exported model and runs its step. All recognition is inside that step.
import { InputError } from "./errors.js";
import { describe } from "./metadata.js";
import { Stream } from "./stream.js";

export { InputError };

/** @type {typeof import("./types.js").load} */
export async function load(source, ort) {
  // npm links a package that is installed from a path, so an import here would not find yours.
  if (!ort?.InferenceSession) {
    throw new InputError('Call load(file, ort), after import * as ort from "onnxruntime-web".');
  }
  const name = nameOf(source);
  const bytes = await bytesOf(source);
  const about = describe(bytes, name);
  const session = await ort.InferenceSession.create(bytes).catch((cause) => {
    throw new Error(`onnxruntime could not open ${name}: ${cause?.message ?? cause}`, { cause });
  });

  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  /** @type {import("./stream.js").Engine} */
  const engine = {
    inTurn(work) {
      const done = last.then(work);
      last = done.catch(() => {});
      return done;
    },
    async step(frame, elapsed, state) {
      // Copies, since a runtime in a worker takes the buffers away.
      const { event, current, next_state } = await session.run({
        frame: new ort.Tensor("float32", frame.slice(), about.shape),
        elapsed: new ort.Tensor("float32", Float32Array.of(elapsed), [1]),
        state: new ort.Tensor("float32", state.slice(), [state.length]),
      });
      return { event: event.data, current: current.data, state: next_state.data };
    },
  };
  return {
    about,
    stream: (options = {}) => new Stream(about, engine, options),
    release: () => engine.inTurn(() => session.release()),
  };
}

/** @param {import("./types.js").Source} source */
function nameOf(source) {
  if (typeof source === "string" || source instanceof URL) return String(source);
  return /** @type {File} */ (source)?.name ?? "The file";
}

/**
 * @param {import("./types.js").Source} source
 * @returns {Promise<Uint8Array>}
 */
async function bytesOf(source) {
  if (source instanceof Uint8Array) return source;
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  if (typeof source !== "string" && !(source instanceof URL)) {
    throw new InputError("Give the model's address, its path or its bytes.");
  }
  // Bundlers would trip over an import of Node's own module.
  const files = /** @type {any} */ (globalThis).process?.getBuiltinModule?.("fs/promises");
  if (files && !/^(https?|blob|data):/.test(String(source))) {
    return files.readFile(String(source).startsWith("file:") ? new URL(source) : source);
  }
  const response = await fetch(source);
  if (!response.ok) throw new InputError(`${source} gave ${response.status}. Check the address.`);
  return new Uint8Array(await response.arrayBuffer());
}
