"""The same recording gets the same answer from the command, from Python, from a stream and
from ONNX."""

import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest

import crispgraph as cg
from crispgraph.skeleton.data.synthetic import synthetic_gestures

NAMES = [f"{part}_{side}" for part in "abcdefg" for side in ("top", "mid", "end")]
KINDS = {
    "named": {},
    "centred": {},
    "picked": {"joints": "1-13", "dimensions": 2},
    "two people": {},
    "windowed": {"window": 20},
}


def recorded(kind, clip, other):
    """(frames, people, joints, coordinates), as this kind of tracker sees a performance."""
    if kind == "two people":
        return np.stack([clip, np.resize(other, clip.shape) + np.float32([0.8, 0, 0])], axis=1)
    if kind == "windowed":
        return np.tile(clip, (4, 1, 1))[:, None]
    return (clip - clip[:, :1] * (kind == "centred"))[:, None]


def write(path, people, order=None):
    frames, count, joints, _ = people.shape
    order = range(joints) if order is None else order
    prefixes = [f"person{n}_" for n in range(count)] if count > 1 else [""]
    header = [f"{who}{NAMES[j]}_{axis}" for who in prefixes for j in order for axis in "xyz"]
    path.parent.mkdir(exist_ok=True)
    rows = people[:, :, order].reshape(frames, -1)
    np.savetxt(path, rows, "%.9g", ",", header=",".join(header), comments="")
    return path


@pytest.fixture(scope="module", params=KINDS)
def case(request, quick, tmp_path_factory):
    kind, folder = request.param, tmp_path_factory.mktemp("one_answer")
    clips, labels, _ = synthetic_gestures(performers=2, takes=1, seed=0)
    for number, (clip, label) in enumerate(zip(clips, labels, strict=True)):
        write(folder / label / f"{number}.csv", recorded(kind, clip, clips[number - 1]))
    data = cg.read_dataset(folder, **KINDS[kind])
    model = cg.SkeletonClassifier(replace(quick, epochs=10)).fit(data)
    model.save(folder / "m.safetensors")
    model.export(folder / "m.onnx")
    model.export(folder / "live.onnx", live=True, threshold=0)
    return SimpleNamespace(
        kind=kind,
        path=folder / "m.safetensors",
        model=cg.load(folder / "m.safetensors"),
        session=onnxruntime.InferenceSession(folder / "m.onnx"),
        live=onnxruntime.InferenceSession(folder / "live.onnx"),
    )


def spoiled(case, seed, folder):
    """One recording with faults, in every form that a caller might have it in.

    `clean` has NaN for the unseen and the people in order, and so defines the answer. `raw`, with
    the model's joints, and the file at `path`, with all joints shuffled, are as a tracker gave it.
    """
    random, layout = np.random.default_rng(seed), case.model.layout
    clips = synthetic_gestures(performers=1, takes=1, seed=seed + 1)[0]
    people = recorded(case.kind, *(clips[i] for i in random.choice(8, 2)))
    hidden = random.random(people.shape[:3]) < 0.1
    hidden[:, :, :6] = False
    hidden[random.random(people.shape[:2]) < 0.1] = True
    if case.kind == "windowed":
        hidden[15:50] = True
    hidden[0] = False
    hidden = np.broadcast_to(hidden[..., None], people.shape)
    marks = random.choice(np.float32([0, -1, np.nan]), (*people.shape[:3], 1))
    swapped = (random.random(len(people)) < 0.3) & (np.arange(len(people)) > 0)

    def swap(values):
        return np.where(swapped[:, None, None, None], values[:, ::-1], values)

    def for_model(values):
        values = values[:, :, list(layout.picked or range(21)), : case.model.dimensions]
        return values.reshape(len(values), -1, case.model.dimensions)

    raw = swap(np.where(hidden, marks, people))
    return SimpleNamespace(
        clean=for_model(np.where(hidden, np.nan, people)),
        raw=for_model(raw),
        full=raw.reshape(len(raw), -1, 3),
        masked=np.ma.array(for_model(swap(people + 9 * hidden)), mask=for_model(swap(hidden))),
        path=write(folder / "clip.csv", raw, random.permutation(21)),
    )


@pytest.mark.parametrize("seed", range(4))
def test_every_way_gives_the_same_probabilities(case, seed, crispgraph, tmp_path):
    model, clip = case.model, spoiled(case, seed, tmp_path)
    windows = [clip.clean]
    if case.kind == "windowed":
        windows = np.array_split(clip.clean, round(len(clip.clean) / 20))
    seen = [one for one in windows if not np.isnan(one).all()]
    expected = model.predict_proba(seen).mean(axis=0)

    [printed] = json.loads(crispgraph("predict", case.path, clip.path, "--json").out)
    forms = {
        "raw": clip.raw,
        "full": clip.full,
        "masked": clip.masked,
        "read_clip": cg.read_clip(clip.path),
        "frames": list(cg.read_clip(clip.path)),
        "model.read": model.read(clip.path),
    }
    answers = dict(zip(forms, model.predict_proba(forms.values()), strict=True)) | {
        "command": list(printed["probabilities"].values()),
        "onnx": case.session.run(None, {"clip": clip.raw})[0],
    }
    for way, answer in answers.items():
        np.testing.assert_allclose(answer, expected, atol=1e-4, err_msg=way)
    assert set(model.predict(forms.values())) == {printed["label"]}
    assert set(model.is_unfamiliar(forms.values())) == {printed["unfamiliar"]}


@pytest.mark.parametrize("seed", range(2))
def test_every_way_gives_the_same_events(case, seed, crispgraph, tmp_path):
    model, clip = case.model, spoiled(case, seed, tmp_path)

    def streamed(frames):
        stream = model.stream(threshold=0)
        events = [event for frame in frames for event in stream.push(frame)] + stream.flush()
        return [(event.label, event.start, event.end, event.confidence) for event in events]

    def printed(*source, **options):
        given = "stream", case.path, *source, "--threshold", 0, "--flush", "--json"
        lines = crispgraph(*given, **options).out.splitlines()
        return [tuple(json.loads(line).values())[:4] for line in lines]

    exported, state = [], np.zeros(case.live.get_inputs()[2].shape, np.float32)
    steps = [(frame, 1) for frame in clip.raw] + [(clip.raw[0] * np.nan, 90)]
    for (frame, frames), now in zip(steps, np.cumsum([n for _, n in steps]) - 1, strict=True):
        given = {"frame": frame, "elapsed": np.float32([frames / 30]), "state": state}
        (index, confidence, *ages), _, state = case.live.run(None, given)
        if index >= 0:
            ends = [round(now - 30 * age) for age in ages]
            exported.append((model.classes_[int(index)], *ends, confidence))

    lines = "".join(f"{json.dumps(frame)}\n" for frame in clip.full.tolist()).encode()
    forms = [clip.raw, clip.full, clip.masked, cg.read_clip(clip.path), model.read(clip.path)]
    expected = streamed(clip.clean)
    assert expected
    for answer in [*map(streamed, forms), printed(clip.path), printed(stdin=lines), exported]:
        assert answer == [pytest.approx(event, abs=1e-3) for event in expected]
