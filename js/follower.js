// MediaPipe lists hands and people in any order, and now and then mistakes a hand's side.
// So each keeps the track of whoever was last seen in that place.

/** @import { Track } from "./types.js" */
/** @typedef {{x: number, y: number, size: number, missed: number}} Place */

const MOST_MISSED_FRAMES = 15;

export class Follower {
  #places;

  /** @param {Map<Track, Place>} places */
  constructor(places = new Map()) {
    this.#places = places;
  }

  /** @param {Track} track */
  forget(track) {
    this.#places.delete(track);
  }

  /**
   * A frame for every track so far, and the follower for the next result.
   * @param {{side?: string, frame: Float32Array}[]} bodies
   * @param {Float32Array} nobody
   * @param {[number, number]} shape
   */
  next(bodies, nobody, [, dimensions]) {
    const found = bodies
      .map((body) => ({ ...body, place: placeOf(body.frame, dimensions) }))
      .filter(({ place }) => place.size >= 0);
    const recent = [...this.#places].filter(([, { missed }]) => missed < MOST_MISSED_FRAMES);
    const pairs = found.flatMap((body) =>
      recent.flatMap(([track, { x, y, size }]) => {
        const distance = Math.hypot(x - body.place.x, y - body.place.y);
        // Where two hands meet, their sides tell more than their places.
        const doubt = body.side && body.side !== track ? size / 2 : 0;
        return distance <= size ? [{ body, track, cost: distance + doubt }] : [];
      }),
    );
    pairs.sort((a, b) => a.cost - b.cost);

    /** @type {Map<Track, (typeof found)[number]>} */
    const taken = new Map();
    const waiting = new Set(found);
    for (const { body, track } of pairs) {
      if (!taken.has(track) && waiting.delete(body)) taken.set(track, body);
    }
    for (const body of waiting) {
      const numbers = found.map((_, number) => number);
      const names = [...(body.side ? [body.side, "Left", "Right"] : []), ...numbers];
      taken.set(names.find((name) => !taken.has(name)) ?? null, body);
    }

    /** @type {Map<Track, Float32Array>} */
    const frames = new Map();
    const places = new Map();
    for (const [track, place] of this.#places) {
      frames.set(track, nobody);
      places.set(track, { ...place, missed: place.missed + 1 });
    }
    for (const [track, { frame, place }] of taken) {
      frames.set(track, frame);
      places.set(track, place);
    }
    return { frames, follower: new Follower(places) };
  }
}

/**
 * Its size is NaN if no joint is seen.
 * @param {Float32Array} frame
 * @param {number} dimensions
 * @returns {Place}
 */
function placeOf(frame, dimensions) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const values = frame.filter((value, at) => at % dimensions === axis && !Number.isNaN(value));
    return values.length ? [Math.min(...values), Math.max(...values)] : [NaN, NaN];
  });
  const size = Math.hypot(right - left, bottom - top);
  return { x: (left + right) / 2, y: (top + bottom) / 2, size, missed: 0 };
}
