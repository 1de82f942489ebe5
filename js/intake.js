// From a caller's joints to the model's frame: by name or order, with NaN for the unsure.
// Zeros and the people's order are left to the step.
import { InputError } from "./errors.js";

/** @import { About, Frame, Joint, Landmark } from "./types.js" */
/** @typedef {number[]} Row x, y and z. What is missing is not seen. */

const MIN_CONFIDENCE = 0.2;
const HAND_JOINTS = 21;
const LARGEST_COORDINATE = 1e12;

export class Intake {
  /** For each kind of list, the joints that have had a confidence above 0. */
  #scored = /** @type {Map<string, Set<number>>} */ (new Map());
  #about;
  #keys;
  /** How many joints a person may have: before some were picked, and after. */
  #sizes;

  /** @param {About} about */
  constructor(about) {
    const { joints, people, picked_from } = about.layout;
    this.#about = about;
    this.#keys = joints.map(keyOf);
    this.#sizes = [picked_from ?? joints.length / people, joints.length / people];
    this.nobody = new Float32Array(about.shape[0] * about.shape[1]).fill(NaN);
  }

  /** @param {Frame} given */
  frame(given) {
    if (given === null || given === undefined) return this.nobody;
    if (typeof given !== "object") throw this.#misfit(`The frame is a ${typeof given}`);
    if (!isList(given)) {
      return this.packed(this.#named(Object.keys(given), Object.values(given)));
    }
    const items = /** @type {any[]} */ (Array.from(/** @type {ArrayLike<unknown>} */ (given)));
    if (items.every((item) => item === null)) return this.nobody;
    if (!items.some(isObject)) return this.packed(this.#inOrder(this.#unflattened(items)));
    const arePeople = items.some((item) => Array.isArray(item) && item.some(isObject));
    const lists = arePeople ? items.filter(Boolean) : [items];
    return this.packed(lists.flatMap((joints) => this.#listed(joints)));
  }

  /** @param {Row[][]} people Each has the model's joints. */
  packed(people) {
    const { layout, shape } = this.#about;
    if (people.length > layout.people) {
      throw new InputError(
        `The frame holds ${people.length} people or hands, but the model takes ${layout.people}. ` +
          "Give each a track of its own, or let the tracker find fewer.",
      );
    }
    const frame = this.nobody.slice();
    people.flat().forEach((row, joint) => frame.set(row.slice(0, shape[1]), joint * shape[1]));
    if (frame.some((value) => Math.abs(value) > LARGEST_COORDINATE)) {
      throw new InputError("The frame has an infinite value. Use NaN for an unseen joint.");
    }
    return frame;
  }

  /**
   * Rows, without those whose confidence is too low.
   * @param {readonly Joint[]} joints
   * @param {string} kind
   * @returns {Row[]}
   */
  sure(joints, kind = String(joints.length)) {
    const rows = joints.map((joint) => this.#row(joint));
    const scored = this.#scored.get(kind) ?? new Set();
    this.#scored.set(kind, scored);
    rows.forEach((row, at) => row[3] > 0 && scored.add(at));
    // MediaPipe gives hands and faces a visibility of exactly 0 in every frame.
    const never = rows.map((row, at) => !scored.has(at) && row.slice(0, 3).some(Boolean));
    const isUnscored = never.filter(Boolean).length >= Math.min(rows.length, HAND_JOINTS);
    const least = Math.fround(this.#about.reading.min_confidence ?? MIN_CONFIDENCE);
    return rows.map((row, at) =>
      Math.fround(row[3]) < least && !(isUnscored && never[at]) ? [] : row.slice(0, 3),
    );
  }

  /** x, y, z and the confidence. @param {Joint} joint */
  #row(joint) {
    if (joint === null || joint === undefined) return [];
    const { shape, reading } = this.#about;
    /** @type {unknown[]} */
    let row;
    if (isList(joint)) {
      row = Array.from(/** @type {ArrayLike<unknown>} */ (joint));
      if (row.length < shape[1] || row.length > 4) {
        throw this.#misfit(`A joint has ${row.length} numbers`);
      }
      // A 2D model drops z only if its training did. Otherwise a third number is a confidence.
      if (row.length === 3 && shape[1] === 2 && !reading.dimensions) row.splice(2, 0, NaN);
      if (Number(row[3]) < 0) throw this.#misfit("A joint's last number is no confidence");
    } else {
      const { x, y, z, visibility, score, confidence } = /** @type {Landmark} */ (joint);
      if (x === undefined || y === undefined) throw this.#misfit("A joint has no x and y");
      if (z === undefined && shape[1] === 3) throw this.#misfit("A joint has no z");
      row = [x, y, z, visibility ?? score ?? confidence];
    }
    return row.map((value) => {
      const number = value ?? NaN;
      if (typeof number !== "number") throw this.#misfit(`A joint holds a ${typeof number}`);
      return number;
    });
  }

  /** @param {any[]} joints */
  #listed(joints) {
    const names = joints.map((joint) => joint?.name);
    const areNamed = names.every(Boolean) && new Set(names).size === names.length;
    return areNamed ? this.#named(names.map(String), joints) : this.#inOrder(joints);
  }

  /**
   * Some joints may be left out, as long as most names are the model's.
   * @param {string[]} names
   * @param {Joint[]} joints
   * @returns {Row[][]}
   */
  #named(names, joints) {
    if (!names.length) return [];
    const { layout, built_in } = this.#about;
    const size = this.#sizes[1];
    const places = new Map(names.map((name, at) => [keyOf(name), at]));
    // Two people's names end in #1 and #2, which one person's may lack.
    const single = layout.joints.slice(0, size).map((name) => keyOf(name.replace(/#1$/, "")));
    for (const keys of [this.#keys, single]) {
      const order = keys.map((key) => places.get(key) ?? -1);
      if (2 * order.filter((at) => at >= 0).length <= Math.min(names.length, keys.length)) continue;
      const rows = this.sure(joints);
      return chunks(order, size).map((person) => person.map((at) => rows[at] ?? []));
    }
    if (!(built_in || layout.named) || names.every((name) => /^\d+$/.test(name))) {
      return this.#inOrder(joints);
    }
    const few = (/** @type {string[]} */ all) => `${all.slice(0, 4).join(", ")}, …`;
    throw new InputError(
      `The frame's joints are ${few(names)}, but the model's are ${few(layout.joints)} ` +
        `(${layout.name}). Use the skeleton that it was trained on.`,
    );
  }

  /**
   * @param {Joint[]} joints
   * @returns {Row[][]}
   */
  #inOrder(joints) {
    const { people, picked, picked_from } = this.#about.layout;
    const count = joints.length;
    const size = this.#sizes.find((one) => count % one === 0 && count / one <= people);
    if (!size) throw this.#misfit(`The frame has ${count} joints`);
    return chunks(this.sure(joints), size).map((rows) =>
      picked && size === picked_from ? picked.map((at) => rows[at]) : rows,
    );
  }

  /** @param {number[]} numbers */
  #unflattened(numbers) {
    const { layout, shape } = this.#about;
    for (const size of this.#sizes) {
      for (let people = layout.people; people > 0; people--) {
        const width = numbers.length / size / people;
        if ([2, 3, 4].includes(width) && width >= shape[1]) return chunks(numbers, width);
      }
    }
    throw this.#misfit(`The frame has ${numbers.length} numbers`);
  }

  /** @param {string} found */
  #misfit(found) {
    const { layout, shape } = this.#about;
    return new InputError(
      `${found}, but the model takes ${this.#sizes[0] * layout.people} joints in ${shape[1]}D ` +
        `(${layout.name}). Use the skeleton that it was trained on.`,
    );
  }
}

/** What is compared when names are matched: `Left Wrist` is `left_wrist`. */
const keyOf = (/** @type {string} */ name) => name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "");
const isObject = (/** @type {unknown} */ item) => typeof item === "object" && item !== null;
const isList = (/** @type {unknown} */ item) => Array.isArray(item) || ArrayBuffer.isView(item);

/**
 * @template T
 * @param {T[]} items
 * @param {number} size
 */
function chunks(items, size) {
  const length = items.length / size;
  return Array.from({ length }, (_, at) => items.slice(at * size, (at + 1) * size));
}
