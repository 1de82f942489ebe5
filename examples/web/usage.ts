// Never run: tsc checks that the module's types take what MediaPipe and onnxruntime really give.
import type * as vision from "@mediapipe/tasks-vision";
import { type Event, load } from "crispgraph";
import * as ort from "onnxruntime-web";

declare const result:
  | vision.HandLandmarkerResult
  | vision.GestureRecognizerResult
  | vision.PoseLandmarkerResult
  | vision.FaceLandmarkerResult
  | vision.HolisticLandmarkerResult;
declare const hands: vision.HandLandmarkerResult;

const stream = (await load("model.onnx", ort)).stream({ size: [640, 480] });
const events: Event[] = await stream.push(result, performance.now() / 1000);
await stream.push(hands.landmarks[0], 1, "first");
await stream.push({ wrist: [0.1, 0.2, 0.3], thumb_tip: null });
await stream.pushAll({ ann: new Float32Array(63), bob: null });
await stream.flush(events[0].track);
// @ts-expect-error A time is a number.
await stream.push(result, new Date());
