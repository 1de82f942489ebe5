"""Record hand gestures from a webcam, then recognise them live.

    pip install mediapipe
    python examples/webcam.py record gestures/wave      space starts and ends a clip; Esc quits
    crispgraph train gestures -o gestures.safetensors
    python examples/webcam.py live gestures.safetensors

It needs MediaPipe's hand_landmarker.task in the current folder; see docs/export.md.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np

import crispgraph as cg

SPACE, ESCAPE = 32, 27
UNSEEN = np.full((21, 3), np.nan, dtype=np.float32)


def camera(landmarker_path, caption):
    """Yields (hand, seconds, key) for each camera frame, and shows it under `caption[0]`."""
    import cv2
    import mediapipe as mp

    vision = mp.tasks.vision
    options = vision.HandLandmarkerOptions(
        mp.tasks.BaseOptions(model_asset_path=landmarker_path), vision.RunningMode.VIDEO
    )
    capture, start, milliseconds = cv2.VideoCapture(0), time.monotonic(), -1
    with vision.HandLandmarker.create_from_options(options) as landmarker:
        while (picture := capture.read()[1]) is not None:
            milliseconds = max(milliseconds + 1, int(1000 * (time.monotonic() - start)))
            image = mp.Image(mp.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))
            hands = landmarker.detect_for_video(image, milliseconds).hand_landmarks
            cv2.putText(picture, caption[0], (20, 40), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 0, 255), 2)
            cv2.imshow("crispgraph", picture)
            if (key := cv2.waitKey(1)) == ESCAPE:
                return
            # MediaPipe divides x and z by the picture's width, and y by its height.
            height, width = picture.shape[:2]
            points = [(p.x * width, p.y * height, p.z * width) for hand in hands for p in hand]
            yield np.float32(points) if points else UNSEEN, milliseconds / 1000, key
    raise SystemExit("The camera gave no picture.")


def record(frames, folder, caption):
    folder.mkdir(parents=True, exist_ok=True)
    clip = None
    for hand, seconds, key in frames:
        if clip is not None:
            clip.append((hand, seconds))
        if key == SPACE and clip is None:
            clip, caption[0] = [], "recording"
        elif key == SPACE:
            clip, caption[0] = None, save(clip, folder)


def save(clip, folder):
    hands, times = map(np.array, zip(*clip, strict=True))
    if np.isnan(hands).all():
        return "no hand was seen"
    path = next(p for n in itertools.count() if not (p := folder / f"{n:03}.npz").exists())
    np.savez(path, keypoints=hands, times=times)
    return f"saved {path.name}"


def live(frames, model_path, caption):
    stream = cg.load(model_path).stream()
    for hand, seconds, _ in frames:
        for event in stream.push(hand, seconds):
            caption[0] = f"{event.label} ({event.confidence:.0%})"
            print(event, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("mode", choices=["record", "live"])
    parser.add_argument("path", type=Path, help="a class's folder, or a model")
    parser.add_argument("--landmarker", default="hand_landmarker.task")
    arguments = parser.parse_args()
    caption = [arguments.mode]
    run = record if arguments.mode == "record" else live
    run(camera(arguments.landmarker, caption), arguments.path, caption)
