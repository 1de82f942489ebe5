/**
 * Open a file that `crispgraph export MODEL --live` wrote.
 *
 * @param source its address, its path in Node, or its contents.
 * @param ort the runtime, as in `import * as ort from "onnxruntime-web"`.
 */
export function load(source: Source, ort: Runtime): Promise<Model>;

/** A mistake in a file, a frame or a time. The message says what to do. */
export class InputError extends Error {}

export type Source = string | URL | Blob | ArrayBuffer | Uint8Array;
export type Label = string | number | boolean;
/** The track of frames that are given none is `null`. */
export type Track = string | number | null;

export interface Runtime {
  InferenceSession: { create(model: Uint8Array): Promise<any> };
  Tensor: new (type: "float32", data: Float32Array, shape: readonly number[]) => unknown;
}

export interface Model {
  readonly about: About;
  stream(options?: StreamOptions): Stream;
  /** Free the runtime's memory, once the pushes so far are done. */
  release(): Promise<void>;
}

/** The file's metadata. */
export interface About {
  labels: Label[];
  background: Label[];
  threshold: number;
  layout: Layout;
  /** Whether the layout is one of crispgraph's own. */
  built_in: boolean;
  /** A frame's joints and coordinates. */
  shape: [number, number];
  state_size: number;
  /** The seconds between frames in training. */
  period: number;
  /** An interval that ends any gesture. */
  flush: number;
  reading: { min_confidence?: number; dimensions?: number; tracker?: string };
  /** Where MediaPipe has each of one person's joints, or null if it lacks some. */
  mediapipe: [part: Part, index: number][] | null;
}

export type Part = "hand" | "left_hand" | "right_hand" | "pose" | "face";

export interface Layout {
  name: string;
  joints: string[];
  bones: [number, number][];
  people: number;
  named: boolean;
  picked: number[] | null;
  picked_from: number | null;
}

/** How to read MediaPipe's results, which must be as the training recordings were made. */
export interface StreamOptions {
  /** Take the world landmarks, in metres. */
  world?: boolean;
  /** Turn landmarks from 0 to 1 into the pixels of a picture of this width and height. */
  size?: readonly [number, number];
}

/** Calls take effect in the order they were made, awaited or not. A refused one changes nothing. */
export interface Stream {
  /**
   * Take the next frame, and give the events that it settles, usually none.
   *
   * @param landmarks a frame, or a MediaPipe result. If the model is of one hand or person and
   *   no track is given, each in a result gets a track: "Left", "Right", or 0, 1, …
   * @param time in seconds, never falling; for all of a track's frames or for none. Milliseconds,
   *   as from `performance.now()`, are told by their size, and events then are in milliseconds.
   */
  push(landmarks: Frame | MediaPipeResult, time?: number | null, track?: Track): Promise<Event[]>;
  /** `push` for several tracks. An array holds tracks 0, 1, … */
  pushAll(
    frames: Map<Track, Frame> | Record<string, Frame> | readonly Frame[],
    time?: number | null,
  ): Promise<Event[]>;
  /** What is going on, by the pushes that are done. With no track, the surest of all tracks. */
  current(track?: Track): Current;
  /** End these tracks, or all of them, and give the gestures that were still undecided. */
  flush(...tracks: Track[]): Promise<Event[]>;
  /** Each track's latest frame as the model takes it, flat, with NaN for the unseen. To draw. */
  frames(): Map<Track, Float32Array>;
}

/** `start` and `end` are on the clock given to `push`, or else frame numbers counted from 0. */
export interface Event {
  label: Label;
  start: number;
  end: number;
  confidence: number;
  track: Track;
}

/** With nothing going on, `label` and `since` are null. */
export interface Current {
  label: Label | null;
  confidence: number;
  since: number | null;
}

export interface Landmark {
  x: number | null;
  y: number | null;
  z?: number | null;
  visibility?: number;
  score?: number;
  confidence?: number;
  name?: string;
}

/** An array is x, y, perhaps z, and perhaps a confidence. Null is a joint that is not seen. */
export type Joint = Landmark | ArrayLike<number | null> | null;

/** Joints in order, by name or as flat numbers, or a list for each person. Null is nobody. */
export type Frame =
  | readonly Joint[]
  | readonly (readonly Joint[])[]
  | Record<string, Joint>
  | ArrayLike<number | null>
  | null
  | undefined;

type Landmarks = readonly Landmark[] | readonly (readonly Landmark[])[];

/** Of the Tasks or the legacy Solutions, for hands, gestures, poses, faces or holistic. */
export interface MediaPipeResult {
  landmarks?: Landmarks;
  worldLandmarks?: Landmarks;
  handedness?: readonly (readonly { categoryName: string }[])[];
  handednesses?: readonly (readonly { categoryName: string }[])[];
  multiHandLandmarks?: Landmarks;
  multiHandWorldLandmarks?: Landmarks;
  multiHandedness?: readonly { label: string }[];
  multiFaceLandmarks?: Landmarks;
  poseLandmarks?: Landmarks;
  poseWorldLandmarks?: Landmarks;
  faceLandmarks?: Landmarks;
  leftHandLandmarks?: Landmarks;
  leftHandWorldLandmarks?: Landmarks;
  rightHandLandmarks?: Landmarks;
  rightHandWorldLandmarks?: Landmarks;
  image?: unknown;
}

export {};
