// Keeps tracks and times for the step, as skeleton/live/stream.py does.
import { InputError } from "./errors.js";
import { Follower } from "./follower.js";
import { Intake } from "./intake.js";
import { bodiesIn, isResult } from "./mediapipe.js";
import { TimeUnit } from "./time-unit.js";

/** @import * as api from "./types.js" */
/**
 * @typedef {object} Engine
 * @property {<T>(work: () => Promise<T>) => Promise<T>} inTurn Runs after all earlier work.
 * @property {(frame: Float32Array, elapsed: number, state: Float32Array) =>
 *   Promise<Record<"event" | "current" | "state", Float32Array>>} step
 *
 * @typedef {object} Clock
 * @property {number} time The last frame's time, or its number.
 * @property {boolean} isTimed
 *
 * @typedef {object} Memory What the step has made of a track. It lags behind pushes in the queue.
 * @property {Float32Array} state
 * @property {api.Current} current
 */

const MOST_TRACKS = 1000;
// Float32 must still tell an event's ends apart after the gap that settles it.
const LONGEST_GAP = 1e4;
/** @type {api.Current} */
const NOTHING = Object.freeze({ label: null, confidence: 0, since: null });

/**
 * Frames and times are read when a call is made, so the caller may reuse its arrays at once.
 * @implements {api.Stream}
 */
export class Stream {
  /** From the one idle longest. @type {Map<api.Track, Clock & {frame: Float32Array}>} */
  #tracks = new Map();
  /** @type {Map<api.Track, Memory>} */
  #memories = new Map();
  #follower = new Follower();
  #about;
  #engine;
  #options;
  #intake;
  #unit;

  /**
   * @param {api.About} about
   * @param {Engine} engine
   * @param {api.StreamOptions} options
   */
  constructor(about, engine, options) {
    if (options.size && !(options.size[0] > 0 && options.size[1] > 0)) {
      throw new InputError("The size must be [width, height]. Wait until the video has one.");
    }
    this.#about = about;
    this.#engine = engine;
    this.#options = options;
    this.#intake = new Intake(about);
    this.#unit = new TimeUnit(about.period);
  }

  /** @type {api.Stream["push"]} */
  async push(landmarks, time, track) {
    if (!isResult(landmarks) || track !== undefined || !this.#splits()) {
      return this.#push(new Map([[track ?? null, this.#frame(landmarks)]]), time);
    }
    const bodies = bodiesIn(landmarks, this.#about, this.#options, this.#intake);
    const seen = bodies.map(({ side, rows }) => ({ side, frame: this.#intake.packed([rows]) }));
    const { frames, follower } = this.#follower.next(seen, this.#intake.nobody, this.#about.shape);
    const events = this.#push(frames, time);
    this.#follower = follower;
    return events;
  }

  /** @type {api.Stream["pushAll"]} */
  async pushAll(frames, time) {
    if (isResult(frames)) return this.push(frames, time);
    if (!frames || typeof frames !== "object") {
      throw new InputError("Give {track: frame}, a Map, or an array of frames.");
    }
    const isListed = frames instanceof Map || Array.isArray(frames);
    const given = isListed ? [...frames.entries()] : Object.entries(frames);
    return this.#push(new Map(given.map(([track, one]) => [track, this.#frame(one)])), time);
  }

  /** @type {api.Stream["current"]} */
  current(track) {
    if (track !== undefined) return this.#memories.get(track)?.current ?? NOTHING;
    const all = [...this.#memories.values()].map(({ current }) => current);
    return all.reduce((a, b) => (a.label === null || b.confidence > a.confidence ? b : a), NOTHING);
  }

  /** @type {api.Stream["flush"]} */
  async flush(...tracks) {
    const gap = this.#about.flush;
    const steps = (tracks.length ? tracks : [...this.#tracks.keys()]).flatMap((track) => {
      const clock = this.#tracks.get(track);
      if (!clock) return [];
      this.#tracks.delete(track);
      this.#follower.forget(track);
      return this.#step(track, this.#intake.nobody, gap, clock, gap, true);
    });
    await Promise.all([...steps, this.#engine.inTurn(async () => {})]);
    return (await Promise.all(steps)).flat();
  }

  /** @type {api.Stream["frames"]} */
  frames() {
    return new Map([...this.#tracks].map(([track, { frame }]) => [track, frame.slice()]));
  }

  /** Whether the model is of one hand, face or person, of which a result may hold several. */
  #splits() {
    const parts = new Set(this.#about.mediapipe?.map(([part]) => part));
    const isSingle = parts.size === 1 && !parts.has("left_hand") && !parts.has("right_hand");
    return isSingle && this.#about.layout.people === 1;
  }

  /** @param {api.Frame | api.MediaPipeResult} given */
  #frame(given) {
    if (!isResult(given)) return this.#intake.frame(given);
    const bodies = bodiesIn(given, this.#about, this.#options, this.#intake);
    return this.#intake.packed(bodies.map(({ rows }) => rows));
  }

  /**
   * It throws at once or not at all, and before it changes anything.
   * @param {Map<api.Track, Float32Array>} frames
   * @param {number | null | undefined} time
   */
  #push(frames, time) {
    const isTimed = time !== undefined && time !== null;
    const clocks = [...frames.keys()].map((track) => this.#tracks.get(track));
    if (clocks.some((clock) => clock && clock.isTimed !== isTimed)) {
      throw new InputError("Give a time with every frame of a track, or with none.");
    }
    if (isTimed && (!Number.isFinite(time) || clocks.some((one) => one && time < one.time))) {
      throw new InputError(`The time ${time} is not a number, or is before the previous frame's.`);
    }
    if (isTimed && clocks[0]) this.#unit.note(time - clocks[0].time);
    const steps = [...frames].map(([track, frame], row) => {
      const before = clocks[row]?.time ?? -Infinity;
      const clock = { time: time ?? Math.max(before + 1, 0), isTimed, frame };
      const elapsed = isTimed ? (time - before) * this.#unit.seconds : this.#about.period;
      const gap = Math.min(elapsed, LONGEST_GAP);
      this.#tracks.delete(track);
      this.#tracks.set(track, clock);
      return this.#step(track, frame, gap, clock, gap - elapsed, false);
    });
    const spare = this.#tracks.size - Math.max(MOST_TRACKS, frames.size);
    if (spare > 0) steps.push(this.flush(...[...this.#tracks.keys()].slice(0, spare)));
    return Promise.all(steps).then((events) => events.flat());
  }

  /**
   * @param {api.Track} track
   * @param {Float32Array} frame
   * @param {number} elapsed
   * @param {Clock} clock
   * @param {number} ahead How many seconds later than `clock` the step takes the frame to come.
   * @param {boolean} isLast
   * @returns {Promise<api.Event[]>}
   */
  #step(track, frame, elapsed, clock, ahead, isLast) {
    const { labels, period, state_size } = this.#about;
    const unit = this.#unit.seconds;
    const ago = (/** @type {number} */ seconds) =>
      clock.isTimed
        ? clock.time - seconds / unit
        : Math.max(Math.round(clock.time - seconds / period), 0);
    return this.#engine.inTurn(async () => {
      const before = this.#memories.get(track)?.state ?? new Float32Array(state_size);
      const { event, current: now, state } = await this.#engine.step(frame, elapsed, before);
      const current =
        now[0] < 0 ? NOTHING : { label: labels[now[0]], confidence: now[1], since: ago(now[2]) };
      if (isLast) this.#memories.delete(track);
      else this.#memories.set(track, { state, current });
      if (event[0] < 0) return [];
      const [start, end] = [event[2], event[3]].map((age) => ago(Math.max(age - ahead, 0)));
      return [{ label: labels[event[0]], start, end, confidence: event[1], track }];
    });
  }
}
