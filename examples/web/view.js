// Draws skeletons upright, by the rules of crispgraph's reports.
const TOPS = ["head", "nose", "neck", "middlefingermcp", "middlemcp", "middlebase"];
const BOTTOMS = ["hip", "pelvis", "spinebase", "torso", "shoulder", "wrist"];
const [LEFT, RIGHT] = ["#2467a8", "#d9730d"];
const PEOPLE = ["#55606b", "#2e8b57", "#8e44ad", "#b03a48"];
const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const times = (vector, factor) => vector.map((value) => value * factor);
const plus = (a, b) => a.map((value, axis) => value + b[axis]);
const unit = (vector) => times(vector, 1 / Math.hypot(...vector));
const mean = (points) => times(points.reduce(plus, [0, 0, 0]), 1 / points.length);
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];

export class View {
  #pen;
  #about;
  #aspect = 1;
  #sample = [];
  #poses = [];
  #quarters = 0;
  #angle = 0;
  #axes;
  #box;

  constructor(canvas) {
    this.#pen = canvas.getContext("2d");
  }

  /** `frames` are those to come, if they are known. `aspect` stretches x from 0 to 1. */
  reset(about, frames, { aspect = 1 } = {}) {
    [this.#about, this.#aspect, this.#poses] = [about, aspect, []];
    this.#sample = frames.map((frame) => this.#pose(frame));
    this.#aim();
  }

  clear() {
    this.#about = undefined;
    this.#pen.clearRect(0, 0, this.#pen.canvas.width, this.#pen.canvas.height);
  }

  turn() {
    this.#quarters++;
    this.#aim();
  }

  spin(degrees) {
    this.#angle = (degrees * Math.PI) / 180;
    this.#aim();
  }

  show(frames) {
    this.#poses = frames.map((frame) => this.#pose(frame));
    this.#draw();
  }

  /** A point for each joint, or null where it is not seen. */
  #pose(frame) {
    const [joints, dimensions] = this.#about.shape;
    return Array.from({ length: joints }, (_, joint) => {
      const point = frame.subarray(joint * dimensions, (joint + 1) * dimensions);
      const isOrigin = this.#about.layout.origins?.includes(joint);
      const isBlank = [isOrigin ? NaN : 0, -1].some((mark) => point.every((one) => one === mark));
      if (isBlank || point.some(Number.isNaN)) return null;
      return [point[0] * this.#aspect, point[1], (point[2] ?? 0) * this.#aspect];
    });
  }

  #aim() {
    if (!this.#about) return;
    const [front, up] = upright(this.#about, this.#sample);
    const angle = this.#about.shape[1] > 2 ? this.#angle : 0;
    const across = plus(times(front, Math.cos(angle)), times(cross(up, front), Math.sin(angle)));
    this.#axes = [across, times(up, -1)];
    for (let turn = 0; turn < this.#quarters % 4; turn++) {
      this.#axes = [times(this.#axes[1], -1), this.#axes[0]];
    }
    this.#box = [[Infinity, -Infinity], [Infinity, -Infinity]];
    this.#include(this.#sample);
    this.#draw();
  }

  #include(poses) {
    for (const point of poses.flat().filter(Boolean)) {
      this.#box = this.#box.map(([low, high], axis) => {
        const value = dot(point, this.#axes[axis]);
        return [Math.min(low, value), Math.max(high, value)];
      });
    }
  }

  #draw() {
    const [pen, { layout }] = [this.#pen, this.#about];
    const side = pen.canvas.width;
    this.#include(this.#poses);
    const scale = (0.88 * side) / (Math.max(...this.#box.map(([low, high]) => high - low)) || 1);
    const place = (point) =>
      this.#box.map(
        ([low, high], axis) => side / 2 + scale * (dot(point, this.#axes[axis]) - (low + high) / 2),
      );
    pen.clearRect(0, 0, side, side);
    Object.assign(pen, { lineWidth: 5, lineCap: "round" });
    this.#poses.forEach((pose, track) => {
      const colour = (joint) => {
        const [name, { length }] = [layout.joints[joint], layout.joints];
        const person = track + Math.floor((joint * layout.people) / length);
        return /left/i.test(name) ? LEFT : /right/i.test(name) ? RIGHT : PEOPLE[person % 4];
      };
      for (const [from, to] of layout.bones.filter((bone) => bone.every((end) => pose[end]))) {
        pen.strokeStyle = colour(to);
        pen.beginPath();
        pen.moveTo(...place(pose[from]));
        pen.lineTo(...place(pose[to]));
        pen.stroke();
      }
      pose.forEach((point, joint) => {
        if (!point) return;
        pen.fillStyle = colour(joint);
        pen.beginPath();
        pen.arc(...place(point), pose.length < 100 ? 6 : 2, 0, 2 * Math.PI);
        pen.fill();
      });
    });
  }
}

/** The directions that go right and up on the screen. */
export function upright({ layout, shape }, poses) {
  const named = namedUp(layout, poses);
  // Trackers of images count y downwards, and MediaPipe's depth is a guess.
  if (shape[1] === 2 || layout.name.startsWith("mediapipe") || !poses.length) {
    const isHand = layout.name.includes("hand") && !layout.name.includes("pose");
    return [AXES[0], times(AXES[1], !isHand && named?.[1] > 0 ? 1 : -1)];
  }
  const offsets = poses.flatMap((pose) => {
    const seen = pose.filter(Boolean);
    const centre = times(mean(seen), -1);
    return seen.map((point) => plus(point, centre));
  });
  const spread = (axis) => offsets.reduce((sum, offset) => sum + dot(offset, axis) ** 2, 0);
  const most = (axes, measure) => axes.reduce((a, b) => (measure(b) > measure(a) ? b : a));
  let up = named ?? most(AXES, spread);
  // Keep the recording's own vertical, so that leaning and bending show as such.
  const nearest = most(AXES, (axis) => Math.abs(dot(axis, up)));
  if (Math.abs(dot(nearest, up)) > 0.8) up = times(nearest, Math.sign(dot(nearest, up)));
  const level = AXES.filter((axis) => axis !== nearest).map((axis) =>
    unit(plus(axis, times(up, -dot(axis, up)))),
  );
  return [most(level, spread), up];
}

function namedUp(layout, poses) {
  const names = layout.joints.slice(0, layout.joints.length / layout.people);
  const keys = names.map((name) => name.toLowerCase().replace(/[\W_]/g, ""));
  const ends = (pose, word) => pose.filter((point, joint) => point && keys[joint]?.includes(word));
  for (const top of TOPS) {
    for (const bottom of BOTTOMS) {
      const ups = poses.map((pose) => plus(mean(ends(pose, top)), times(mean(ends(pose, bottom)), -1)));
      const up = unit(mean(ups.filter(([x]) => !Number.isNaN(x))));
      if (!Number.isNaN(up[0])) return up;
    }
  }
}
