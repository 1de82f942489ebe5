"""Counting repetitions with no training, against the peaks of the first principal component.

    python -m benchmarks.counting [--validation] [--seeds 3] [--speed]

Set CRISPGRAPH_RECORDINGS to the folder with repcount/. Only --validation may choose a setting: it
takes RepCount's `train` half, and the odd people of UI-PRMD and UTKinect.
"""

import argparse
import csv
import os
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks
from scipy.spatial.transform import Rotation

import crispgraph as cg
from benchmarks.harness import one_thread, percent, print_table
from benchmarks.protocols import skeletons, ui_prmd

# These actions of UTKinect are repetitions in themselves.
CYCLIC = ("walk", "carry", "waveHands", "clapHands")


def ours(frames):
    return [(one.start, one.end) for one in cg.find_repetitions(frames)]


def principal_peaks(frames):
    """The baseline: a repetition for each prominent peak, from one trough to the next."""
    rows = np.flatnonzero(~np.isnan(frames).any(axis=(1, 2)))
    if len(rows) < 3:
        return []
    poses = np.asarray(frames, np.float64)[rows]
    poses = (poses - poses.mean(axis=1, keepdims=True)).reshape(len(rows), -1)
    poses -= poses.mean(axis=0)
    signal = poses @ np.linalg.eigh(poses.T @ poses)[1][:, -1]
    signal = gaussian_filter1d(np.interp(np.arange(len(frames)), rows, signal), 2)
    signal *= -np.sign(signal[0] - signal.mean())  # it starts at rest
    peaks = find_peaks(signal, prominence=signal.std())[0]
    bounds = [0, *peaks, len(signal)]
    troughs = [a + signal[a:b].argmin() for a, b in pairwise(bounds)]
    return list(pairwise(troughs))


COUNTERS = {"crispgraph": ours, "first principal component": principal_peaks}


def repcount(half):
    """Each video's frames and count."""
    if "CRISPGRAPH_RECORDINGS" not in os.environ:
        raise SystemExit("Set CRISPGRAPH_RECORDINGS to the folder with repcount/.")
    folder = Path(os.environ["CRISPGRAPH_RECORDINGS"]) / "repcount"
    rows = csv.DictReader((folder / "counts.txt").read_text().splitlines())
    return [(np.load(folder / r["video"]), int(r["count"])) for r in rows if r["half"] == half]


def workouts(data, seed, disturbed):
    """For each exercise, one person's own takes of it in a row: the frames, and each take's span.

    Disturbed, they have rests, changes of pace, lost frames and a moving camera, and are in 2D.
    """
    generator, made = np.random.default_rng(seed), []
    labels, subjects = np.array(data.labels), np.array(data.subjects)
    for label in np.unique(labels):
        for subject in generator.permutation(np.unique(subjects))[:3]:
            rows = np.flatnonzero((labels == label) & (subjects == subject))
            takes = [data.clips[row] for row in rows[: generator.integers(3, 11)]]
            frames, spans = joined(takes, generator, disturbed)
            made.append((filmed(frames, generator) if disturbed else frames, spans))
    return made


def joined(takes, generator, disturbed):
    parts, spans = [], []
    for take in takes:
        if disturbed:
            length = round(len(take) * generator.uniform(0.6, 1.5))
            places = np.linspace(0, 1, length) ** generator.uniform(0.8, 1.25)
            take = take[np.rint(places * (len(take) - 1)).astype(int)]
            rest = generator.integers(10, 200) * (generator.random() < 0.4)
            parts.append(np.linspace(parts[-1][-1] if parts else take[0], take[0], rest))
        start = sum(map(len, parts))
        parts.append(take)
        spans.append((start, start + len(take) - 1))
    return np.concatenate(parts), spans


def filmed(frames, generator):
    """By a camera that pans, turns and zooms, and a tracker that jitters and loses frames."""

    def wandering(columns):
        noise = gaussian_filter1d(generator.normal(size=(len(frames), columns)), 60, axis=0)
        return noise * 60**0.5 * 2  # a deviation of about 1

    frames = frames - frames.mean(axis=(0, 1))
    frames = frames @ Rotation.from_rotvec(0.1 * wandering(3) + [0, 0.6, 0]).as_matrix()
    frames = frames[..., :2] * np.exp(0.15 * wandering(1))[:, None] + 300 * wandering(2)[:, None]
    frames += generator.normal(0, 8, frames.shape)
    frames[generator.random(frames.shape[:2]) < 0.05] = np.nan
    for start in generator.integers(0, len(frames), len(frames) // 60):
        frames[start : start + generator.integers(1, 12)] = np.nan
    return frames


def without_repetition(data, recordings, seed):
    """Kinds of recording in which nothing should be counted."""
    generator = np.random.default_rng(seed)
    takes = [data.clips[row] for row in generator.permutation(len(data.clips))[:20]]
    still = [np.repeat(take[:1], 600, axis=0) for take in takes]

    def noise(*shape):
        return generator.normal(size=(600, *shape))

    def once(take):
        return np.pad(take, ((90, 90), (0, 0), (0, 0)), "edge")

    def different(recording):
        is_kept = np.ones(len(recording.frames), bool)
        for span in recording.spans:
            is_kept[span.start : span.end + 1] &= span.label not in CYCLIC
        return np.asarray(recording.frames)[is_kept]

    return {
        "jitter": [one + 30 * gaussian_filter1d(noise(22, 3), 1.5, axis=0) for one in still],
        "still, with a moving camera": [filmed(one, generator) for one in still],
        "each joint's random walk": [one + 5 * noise(22, 3).cumsum(axis=0) for one in still],
        "the body's random walk": [one + 50 * noise(1, 3).cumsum(axis=0) for one in still],
        "one movement": [filmed(once(take), generator) for take in takes],
        "UTKinect without its cyclic actions": [different(one) for one in recordings],
        "UTKinect, whole": [np.asarray(one.frames) for one in recordings],
    }


def count_scores(found, counts):
    """The share counted to within one, and the mean error over the count."""
    errors = abs(np.array([len(spans) for spans in found]) - counts)
    return (errors <= 1).mean(), (errors / np.maximum(counts, 1)).mean()


def span_scores(found, truths):
    """The shares of recordings counted exactly and to within one, and F1 at an overlap of 0.5."""
    hits = sum(
        any(min(b, d) - max(a, c) > 0.5 * (max(b, d) - min(a, c)) for c, d in spans)
        for spans, truth in zip(found, truths, strict=True)
        for a, b in truth
    )
    errors = abs(np.array([len(a) - len(b) for a, b in zip(found, truths, strict=True)]))
    return (errors == 0).mean(), (errors <= 1).mean(), 2 * hits / sum(map(len, found + truths))


def workout_rows(data, seeds):
    for disturbed in (False, True):
        made = [workouts(data, seed, disturbed) for seed in range(seeds)]
        for name, counter in COUNTERS.items():
            scores = [
                span_scores([counter(frames) for frames, _ in own], [spans for _, spans in own])
                for own in made
            ]
            kind = "disturbed" if disturbed else "in a row"
            yield kind, name, *map(percent, zip(*scores, strict=True))


def silence_rows(data, recordings, seeds):
    made = [without_repetition(data, recordings, seed) for seed in range(seeds)]
    for kind in made[0]:
        yield (
            kind,
            *(
                percent([np.mean([not counter(frames) for frames in own[kind]]) for own in made])
                for counter in COUNTERS.values()
            ),
        )


def seconds_for_an_hour(data):
    frames = np.concatenate([frames for frames, _ in workouts(data, 0, False)])
    frames = np.resize(frames, (108_000, *frames.shape[1:]))
    for name, counter in COUNTERS.items():
        started = time.process_time()
        counter(frames)
        yield name, f"{time.process_time() - started:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--speed", action="store_true", help="only time an hour at 30 frames/s")
    given = parser.parse_args()
    one_thread()
    half = "train" if given.validation else "test"
    data = ui_prmd().part(half)
    if given.speed:
        return print_table(["an hour", "seconds"], seconds_for_an_hour(data))

    videos, counts = zip(*repcount(half), strict=True)
    rows = (
        (name, *(f"{score:.2f}" for score in count_scores(list(map(counter, videos)), counts)))
        for name, counter in COUNTERS.items()
    )
    print_table([f"RepCount, {len(videos)} videos", "within one", "mean error"], rows)
    header = ["UI-PRMD", "", "exact, %", "within one, %", "F1, %"]
    print_table(header, workout_rows(data, given.seeds))
    rows = silence_rows(data, skeletons("utkinect").recordings_of(half), given.seeds)
    return print_table(["recordings that give none, %", *COUNTERS], rows)


if __name__ == "__main__":
    main()
