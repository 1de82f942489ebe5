// Connects the page's controls to a stream.
import { load } from "./node_modules/crispgraph/index.js";
import * as ort from "./node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs";
import { openCamera } from "./camera.js";
import { readRecording, replay } from "./recording.js";
import { View } from "./view.js";

const MOST_EVENTS_SHOWN = 500;
const $ = (id) => document.getElementById(id);
const view = new View(document.querySelector("canvas"));
let model, recording;
let running = new AbortController();
let last = Promise.resolve();

/** Stops what is playing, then does `work` and shows what goes wrong with it. */
function act(work) {
  running.abort();
  const { signal } = (running = new AbortController());
  document.body.dataset.state = "busy";
  last = last.then(async () => {
    $("problem").textContent = "";
    try {
      await work(signal);
    } catch (error) {
      $("problem").textContent = error.message ?? String(error);
      $("problem").scrollIntoView({ block: "nearest" });
    }
    $("sources").disabled = !model;
    $("replay").disabled = !recording;
    $("stop").disabled = true;
    $("now").textContent = model ? "Not running" : "Choose a model";
    if (signal === running.signal) document.body.dataset.state = "idle";
  });
}

async function chooseModel(file) {
  await model?.release();
  model = recording = undefined;
  $("about").textContent = $("recording").value = $("clock").textContent = "";
  $("events").replaceChildren();
  view.clear();
  if (!file) return;
  model = await load(file, ort);
  const { labels, background, layout, shape } = model.about;
  const classes = labels.filter((label) => !background.includes(label)).join(", ");
  $("about").textContent = `${shape[0]} joints in ${shape[1]}D (${layout.name}). Finds: ${classes}`;
  $("spin").hidden = shape[1] < 3;
  // `track` and `record` write pixels.
  if (model.about.reading.tracker) $("units").value = "pixels";
}

async function playRecording(signal) {
  view.reset(model.about, await framesOf(recording));
  const lines = replay(recording, model.about.period, () => Number($("speed").value));
  await play(model.stream(), lines, signal);
}

/** Some frames as the model takes them, so that a misfit shows at once and the view holds still. */
async function framesOf({ name, lines }) {
  const [stream, frames] = [model.stream(), []];
  const every = Math.ceil(lines.length / 200);
  for (const { frame, number } of lines.filter((_, at) => at % every === 0)) {
    await stream.push(frame).catch((error) => {
      recording = undefined;
      throw new Error(`${name}, frame ${number}: ${error.message}`);
    });
    frames.push(...stream.frames().values());
  }
  return frames;
}

async function playCamera(signal) {
  $("now").textContent = "Starting the camera…";
  const camera = await openCamera(model.about);
  try {
    const options = { pixels: { size: camera.size }, world: { world: true } }[$("units").value];
    view.reset(model.about, [], { aspect: options ? 1 : camera.size[0] / camera.size[1] });
    await play(model.stream(options), camera.lines(), signal);
  } finally {
    camera.close();
  }
}

async function play(stream, lines, signal) {
  $("events").replaceChildren();
  $("stop").disabled = false;
  $("stage").scrollIntoView({ block: "nearest" });
  let when = String;
  for await (const { frame, time, track, number, where, format } of lines) {
    if (signal.aborted) break;
    const events = await stream.push(frame, time, track).catch((error) => {
      throw where ? new Error(`${where}, frame ${number}: ${error.message}`) : error;
    });
    when = format;
    events.forEach((event) => list(event, when));
    const frames = stream.frames();
    view.show([...frames.values()]);
    $("now").textContent = goingOn(stream, [...frames.keys()]);
    $("clock").textContent = when(time ?? number);
  }
  (await stream.flush()).forEach((event) => list(event, when));
}

const percent = (confidence) => `${Math.round(100 * confidence)}%`;
const whose = (track) => (track === null ? "" : `${track}: `);

function goingOn(stream, tracks) {
  const parts = tracks.flatMap((track) => {
    const { label, confidence } = stream.current(track);
    return label === null ? [] : `${whose(track)}${label} ${percent(confidence)}`;
  });
  return parts.join(" · ") || "No gesture";
}

function list(event, when) {
  const [row, label, rest] = ["li", "b", "span"].map((tag) => document.createElement(tag));
  label.textContent = whose(event.track) + event.label;
  rest.textContent = `${when(event.start)} to ${when(event.end)}, ${percent(event.confidence)}`;
  row.append(label, rest);
  row.dataset.event = JSON.stringify(event);
  $("events").prepend(row);
  $("events").children[MOST_EVENTS_SHOWN]?.remove();
}

$("model").onchange = () => act(() => chooseModel($("model").files[0]));
$("recording").onchange = () =>
  act(async (signal) => {
    const [file] = $("recording").files;
    recording = undefined;
    $("events").replaceChildren();
    view.clear();
    if (!file) return;
    recording = await readRecording(file);
    $("replay").disabled = false;
    await playRecording(signal);
  });
$("replay").onclick = () => act(playRecording);
$("camera").onclick = () => act(playCamera);
$("stop").onclick = () => running.abort();
$("turn").onclick = () => view.turn();
$("spin").oninput = () => view.spin(Number($("spin").value));
document.body.dataset.state = "idle";
