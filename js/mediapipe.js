// From a result of MediaPipe's Tasks or legacy Solutions to the model's joints.
import { InputError } from "./errors.js";

/** @import { About, Landmark, MediaPipeResult, Part, StreamOptions } from "./types.js" */
/** @import { Intake, Row } from "./intake.js" */
/** @typedef {{part: Part, side?: string, points: readonly Landmark[]}} Found */

/** Where a result keeps each part: in the picture, and in the world. */
const PLACES = /** @type {const} */ ([
  ["hand", "multiHandLandmarks", "multiHandWorldLandmarks"],
  ["pose", "poseLandmarks", "poseWorldLandmarks"],
  ["left_hand", "leftHandLandmarks", "leftHandWorldLandmarks"],
  ["right_hand", "rightHandLandmarks", "rightHandWorldLandmarks"],
  ["face", "faceLandmarks", null],
  ["face", "multiFaceLandmarks", null],
  [null, "landmarks", "worldLandmarks"],
]);
const COUNTS = { hand: 21, left_hand: 21, right_hand: 21, pose: 33, face: 468 };

/**
 * A legacy result in which nobody is seen may hold only the image.
 * @param {unknown} given
 * @returns {given is MediaPipeResult}
 */
export function isResult(given) {
  if (!given || typeof given !== "object") return false;
  return "image" in given || PLACES.some(([, key]) => key in given);
}

/**
 * The model's joints for each hand or person, or for all the parts that it takes together.
 * @param {MediaPipeResult} result
 * @param {About} about
 * @param {StreamOptions} options
 * @param {Intake} intake
 * @returns {{side?: string, rows: Row[]}[]}
 */
export function bodiesIn(result, { mediapipe: sources, layout }, { world, size }, intake) {
  if (!sources) {
    throw new InputError(
      `The model takes the skeleton ${layout.name}, whose joints MediaPipe does not give. ` +
        "Train on recordings from MediaPipe, or push the joints yourself.",
    );
  }
  const found = partsIn(result, Boolean(world));
  const wanted = [...new Set(sources.map(([part]) => part))];
  const kind = (/** @type {Part} */ part) => part.replace(/.*_/, "");
  const isHolistic = "poseLandmarks" in result;
  const strange = found.find(({ part }) => !wanted.map(kind).includes(kind(part)));
  if (strange && (!isHolistic || (strange.part === "pose" && isOnlyPose(result)))) {
    throw new InputError(
      `The result holds a ${kind(strange.part)}, but the model takes: ${wanted.join(", ")}. ` +
        "Use the tracker that made the training recordings.",
    );
  }
  // MediaPipe divides x and z by the picture's width, and y by its height.
  const [width, height] = (!world && size) || [1, 1];
  const rowsOf = (/** @type {Found} */ { part, points }) =>
    intake.sure(points, part).map(([x, y, z]) => [x * width, y * height, z * width]);

  if (wanted.length === 1 && !wanted[0].includes("_")) {
    return found
      .filter(({ part }) => kind(part) === wanted[0])
      .map((one) => {
        const rows = rowsOf(one);
        return { side: one.side, rows: sources.map(([, index]) => rows[index]) };
      });
  }
  /** @type {Map<string, Row[]>} */
  const parts = new Map();
  for (const one of found) {
    // Two hands are sometimes given the same side.
    const sides = one.side === "Right" ? ["right_hand", "left_hand"] : ["left_hand", "right_hand"];
    const part = (one.part === "hand" ? sides : [one.part]).find((name) => !parts.has(name));
    if (part) parts.set(part, rowsOf(one));
  }
  return [{ rows: sources.map(([part, index]) => parts.get(part)?.[index] ?? []) }];
}

/** The legacy Pose, unlike Holistic, names its world landmarks. @param {MediaPipeResult} result */
function isOnlyPose(result) {
  return "poseWorldLandmarks" in result && !("leftHandLandmarks" in result);
}

/**
 * @param {MediaPipeResult} result
 * @param {boolean} world
 * @returns {Found[]}
 */
function partsIn(result, world) {
  const sides =
    (result.handedness ?? result.handednesses)?.map((best) => best[0]?.categoryName) ??
    result.multiHandedness?.map(({ label }) => label);
  return PLACES.flatMap(([named, inPicture, inWorld]) => {
    const key = world ? inWorld : inPicture;
    const given = (key && result[key]) || [];
    const lists = /** @type {Landmark[][]} */ (Array.isArray(given[0]) ? given : [given]);
    return lists.flatMap((points, at) => {
      if (!points.length) return [];
      const part = named ?? (points.length === COUNTS.pose ? "pose" : "hand");
      // A face mesh may end in ten points for the irises.
      if (points.length !== COUNTS[part] && !(part === "face" && points.length > COUNTS.face)) {
        throw new InputError(`MediaPipe gives no ${points.length} ${key}. Push them as an array.`);
      }
      const own = { hand: sides?.[at], left_hand: "Left", right_hand: "Right" };
      return [{ part, side: part === "pose" || part === "face" ? undefined : own[part], points }];
    });
  });
}
