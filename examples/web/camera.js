// The camera, through the MediaPipe tracker that the model needs. Every file is served from here.
const LIBRARY = "./node_modules/@mediapipe/tasks-vision";

export async function openCamera(about) {
  const tracker = await openTracker(about);
  let media;
  const close = () => {
    media?.getTracks().forEach((track) => track.stop());
    tracker.close();
  };
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  try {
    if (!navigator.mediaDevices) throw new Error("it needs https, or localhost");
    video.srcObject = media = await navigator.mediaDevices.getUserMedia({ video: true });
    await video.play();
  } catch (error) {
    close();
    throw new Error(`The camera did not start: ${error.message}. Allow it, or replay a recording.`);
  }

  async function* lines() {
    const start = performance.now();
    const format = (seconds) => `${seconds.toFixed(1)} s`;
    for (let shown = -1, now = 0; media.active; await new Promise(requestAnimationFrame)) {
      // The screen refreshes more often than the camera does.
      const count = video.getVideoPlaybackQuality().totalVideoFrames || video.currentTime;
      if (count === shown) continue;
      shown = count;
      now = Math.max(performance.now() - start, now + 1);
      // MediaPipe counts in milliseconds, and crispgraph in seconds.
      yield { frame: tracker.detectForVideo(video, now), time: now / 1000, format };
    }
    throw new Error("The camera has stopped. Check that it is connected.");
  }
  return { size: [video.videoWidth, video.videoHeight], lines, close };
}

async function openTracker({ mediapipe, layout }) {
  if (!mediapipe) {
    throw new Error(
      `The camera gives MediaPipe's joints, but this model takes ${layout.name}. ` +
        "Replay a recording, or train on recordings from MediaPipe.",
    );
  }
  const kinds = new Set(mediapipe.map(([part]) => part.replace(/.*_/, "")));
  const kind = kinds.size > 1 ? "holistic" : [...kinds][0];
  const [name, options] = {
    hand: ["HandLandmarker", { numHands: Math.max(layout.people, 2) }],
    pose: ["PoseLandmarker", { numPoses: layout.people }],
    face: ["FaceLandmarker", { numFaces: layout.people }],
    holistic: ["HolisticLandmarker", {}],
  }[kind];
  const file = `${kind}_landmarker.task`;
  const response = await fetch(file);
  if (!response.ok) {
    throw new Error(
      `The camera needs MediaPipe's ${kind} landmarker. Download it, and save it beside this ` +
        `page as ${file}: see docs/tutorial.md.`,
    );
  }
  const baseOptions = { modelAssetBuffer: new Uint8Array(await response.arrayBuffer()) };
  const vision = await import(`${LIBRARY}/vision_bundle.mjs`);
  const files = await vision.FilesetResolver.forVisionTasks(`${LIBRARY}/wasm`);
  return vision[name]
    .createFromOptions(files, { baseOptions, runningMode: "VIDEO", ...options })
    .catch((error) => {
      const [why] = String(error.message ?? error).split(/\.?[;\n]/);
      throw new Error(`MediaPipe could not start with ${file}: ${why}. Download it again.`);
    });
}
