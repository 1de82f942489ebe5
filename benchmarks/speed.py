"""Speed on one thread, as ratios taken in one run. Use an idle machine, after `make bench-env`.

.venv-bench/bin/python -m benchmarks.speed [prediction] [limits] [commands] [streaming] [training]
"""

import argparse
import sys
import tempfile
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch

import crispgraph as cg
from benchmarks.accuracy import make_model
from benchmarks.harness import command, one_thread, print_table, race, seconds
from benchmarks.protocols import PROTOCOLS, fpha_folder
from crispgraph.skeleton.synthetic import GESTURES, synthetic_gestures, synthetic_session

CRISPGRAPH = Path(sys.executable).with_name("crispgraph")
TRACKS, STREAMED_FRAMES = 100, 450


@cache
def fitted(name, protocol):
    [(train, _)] = PROTOCOLS[protocol]()
    return make_model(name, 0).fit(train.clips, train.labels)


def one_at_a_time(model, clips):
    for clip in clips:
        model.predict([clip])


def prediction(folder):
    yield "from raw frames to a label", "crispgraph, µs a clip", "MiniRocket, µs a clip", "ratio"
    for protocol in ("fpha", "ui-prmd"):
        clips = PROTOCOLS[protocol]()[0][1].clips
        models = [fitted(name, protocol) for name in ("default", "minirocket")]
        one_thread()
        for how, count, actions in [
            ("one clip at a time", 200, [partial(one_at_a_time, m, clips[:200]) for m in models]),
            (f"{len(clips)} clips", len(clips), [partial(m.predict, clips) for m in models]),
            (
                f"{10 * len(clips):,} clips",
                10 * len(clips),
                [partial(m.predict, 10 * clips) for m in models],
            ),
        ]:
            ours, theirs = (1e6 * time / count for time in race(actions, 7))
            yield f"{protocol}, {how}", f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}×"


def limits(folder):
    yield "FPHA", "µs a clip", "times the arithmetic limit"
    model, clips = fitted("default", "fpha").recognizer_, PROTOCOLS["fpha"]()[0][1].clips
    gaps, absent = [clip.copy() for clip in clips], [clip.copy() for clip in clips]
    for with_gap, with_absent in zip(gaps, absent, strict=True):
        with_gap[len(with_gap) // 3 : len(with_gap) // 2, 5:9] = with_absent[:, 10:] = np.nan
    square = np.ones((1024, 1024), np.float32)
    actions = {
        "one clip at a time": partial(one_at_a_time, model, clips),
        "a batch": partial(model.predict, clips),
        "a batch, half of the joints never seen": partial(model.predict, absent),
        "a batch, a gap in every clip": partial(model.predict, gaps),
    }
    product, *times = race([lambda: square @ square, *actions.values()], 7)
    # The network's products, and one addition for each coordinate that is read.
    work = len(clips) * model.network.multiply_adds() + sum(clip.size for clip in clips)
    limit = work * product / len(square) ** 3
    for name, time in [
        ("the limit: a large product's pace", limit),
        *zip(actions, times, strict=True),
    ]:
        yield name, f"{1e6 * time / len(clips):.0f}", f"{time / limit:.1f}"


def commands(folder):
    yield "command", "seconds", "share of `import torch`"
    model, clip, table = folder / "m.safetensors", folder / "clip.npy", folder / "clip.csv"
    frames = PROTOCOLS["fpha"]()[0][1].clips[0]
    fitted("default", "fpha").save(model)
    np.save(clip, frames)
    np.savetxt(table, frames.reshape(len(frames), -1), "%.4f", ",")
    actions = {
        "`python -c 'import torch'`": command(sys.executable, "-c", "import torch"),
        "`predict`, one .npy file": command(CRISPGRAPH, "predict", model, clip),
        "`predict`, one .csv file": command(CRISPGRAPH, "predict", model, table),
    }
    times = dict(zip(actions, race(list(actions.values()), 9), strict=True))
    data = fpha_folder()
    for name, words in {
        "`train` on FPHA": ["train", data, "-o", model],
        "`evaluate` on FPHA": ["evaluate", model, data],
        "`evaluate --report` on FPHA": ["evaluate", model, data, "--report", folder / "r.html"],
        "`export`": ["export", model, "-o", folder / "m.onnx"],
    }.items():
        times[name] = seconds(command(CRISPGRAPH, *words))
    for name, time in times.items():
        yield name, f"{time:.2f}", f"{time / next(iter(times.values())):.2f}"


def streaming(folder):
    yield f"{TRACKS} tracks", "ms a frame of all tracks", "worst frame, ms", "tracks at 30 frames/s"
    hands = cg.SkeletonClassifier().fit(*synthetic_gestures(6, 2, 0))
    sources = {
        "synthetic hands": (hands, synthetic_session(4 * list(GESTURES), 0)[0]),
        "FPHA": (fitted("default", "fpha"), np.concatenate(PROTOCOLS["fpha"]()[0][1].clips)),
    }
    for name, (model, frames) in sources.items():
        stream, starts = model.stream(), np.linspace(0, len(frames) - 2 * STREAMED_FRAMES, TRACKS)

        def push_all(row, stream=stream, frames=frames, starts=starts):
            for track, start in enumerate(starts):
                stream.push(frames[int(start) + row], row / 30, track)

        # The first half only fills the windows.
        laps = [seconds(partial(push_all, row)) for row in range(2 * STREAMED_FRAMES)]
        mean, worst = np.mean(laps[STREAMED_FRAMES:]), max(laps)
        yield name, f"{1000 * mean:.1f}", f"{1000 * worst:.1f}", f"{TRACKS / 30 / mean:.0f}"


def training(folder):
    yield "the whole `fit` on FPHA", "seconds", "share of DD-Net's"
    [(train, _)] = PROTOCOLS["fpha"]()
    # One throwaway fit each, so that nobody is charged for imports or compilation.
    for name in ("default", "minirocket"):
        fitted(name, "fpha")
    times = {
        name: seconds(partial(make_model(name, 0).fit, train.clips, train.labels))
        for name in ("ddnet", "minirocket", "default", "tiny")
    }
    for name, time in times.items():
        yield name, f"{time:.1f}", f"{time / times['ddnet']:.3f}"


def main():
    parts = {part.__name__: part for part in (prediction, limits, commands, streaming, training)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    torch.set_num_threads(1)
    one_thread()
    with tempfile.TemporaryDirectory() as folder:
        for name in parser.parse_args().parts:
            rows = parts[name](Path(folder))
            print_table(next(rows), rows)


if __name__ == "__main__":
    main()
