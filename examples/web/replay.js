// Replays a recording, and classifies its latest frames with the exported model.
const FRAME_RATE = Number(new URLSearchParams(location.search).get("fps") ?? 30);
const WINDOWS = [20, 30, 45]; // in frames: about as long as the gestures
const THRESHOLD = 0.8;

// onnxruntime-web does not expose a model's metadata, so this reads it from the protocol buffer.
function* fields(bytes) {
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (!(bytes[at++] & 128)) return value;
    }
  };
  while (at < bytes.length) {
    const tag = varint(), size = varint();
    if ((tag & 7) === 2) yield [tag >> 3, bytes.subarray(at, (at += size))];
  }
}

function metadata(model) {
  const METADATA_PROPS = 14;
  const entries = [...fields(model)]
    .filter(([number]) => number === METADATA_PROPS)
    .map(([, entry]) => [...fields(entry)].map(([, text]) => new TextDecoder().decode(text)));
  return Object.fromEntries(entries.map(([key, value]) => [key, JSON.parse(value)]));
}

async function classify(session, frames) {
  const values = Float32Array.from(frames.flat(2), (value) => value ?? NaN);
  const shape = [frames.length, frames[0].length, frames[0][0].length];
  const outputs = await session.run({ clip: new ort.Tensor("float32", values, shape) });
  return { probabilities: [...outputs.probabilities.data], score: outputs.gesture_score.data[0] };
}

function painter(canvas, recording, bones) {
  const points = recording.flat().filter(([x]) => x !== null);
  const extreme = (pick) => [0, 1].map((axis) => points.map((p) => p[axis]).reduce((a, b) => pick(a, b)));
  const [low, high] = [extreme(Math.min), extreme(Math.max)];
  const scale = (0.9 * canvas.width) / Math.max(high[0] - low[0], high[1] - low[1]);
  const place = (p) => [0, 1].map((i) => canvas.width / 2 + scale * (p[i] - (low[i] + high[i]) / 2));
  const pen = Object.assign(canvas.getContext("2d"), { lineWidth: 3, lineCap: "round" });
  return (frame) => {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.beginPath();
    for (const [from, to] of bones.map((bone) => bone.map((joint) => frame[joint]))) {
      if (from[0] === null || to[0] === null) continue;
      pen.moveTo(...place(from));
      pen.lineTo(...place(to));
    }
    pen.stroke();
  };
}

async function load(name) {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} is missing. Run prepare.py first.`);
  return response;
}

async function replay() {
  const model = new Uint8Array(await (await load("model.onnx")).arrayBuffer());
  const recording = await (await load("recording.json")).json();
  const { labels, layout } = metadata(model);
  const session = await ort.InferenceSession.create(model);
  const paint = painter(document.querySelector("canvas"), recording, layout.bones);
  const meters = labels.map((label) => {
    const row = document.createElement("label");
    row.append(document.createElement("meter"), String(label));
    document.getElementById("classes").append(row);
    return row.firstChild;
  });

  const seen = [];
  for (let end = 1; end <= recording.length; end++) {
    const due = new Promise((resolve) => setTimeout(resolve, 1000 / FRAME_RATE));
    let best;
    for (const length of WINDOWS) {
      const result = await classify(session, recording.slice(Math.max(0, end - length), end));
      if (!best || result.score > best.score) best = result;
    }
    const label = labels[best.probabilities.indexOf(Math.max(...best.probabilities))];
    if (best.score >= THRESHOLD && seen.at(-1) !== label) seen.push(label);
    paint(recording[end - 1]);
    meters.forEach((meter, index) => (meter.value = best.probabilities[index]));
    document.getElementById("gesture").textContent = best.score >= THRESHOLD ? label : "no gesture";
    document.getElementById("seen").textContent = seen.join(", ");
    window.latest = best;
    await due;
  }
}

replay().then(
  () => (document.body.dataset.state = "finished"),
  (error) => {
    document.getElementById("gesture").textContent = error.message;
    document.body.dataset.state = "failed";
  },
);
