"""The stored models. One that opens must also work."""

import io
import json
from pathlib import Path

import numpy as np

import crispgraph as cg
from crispgraph.core.model_file import ModelFile
from crispgraph.formats.skeletons.lines.frames import read_frame_lines
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.shapes.synthetic import sphere
from tests.damaged.sample import Sample, single

STORED = Path(__file__).parents[1] / "stored" / "format-1"
with np.load(STORED / "expected.npz") as file:
    INPUTS = dict(file)
BALL = sphere(40)


def _use_skeleton(model):
    assert np.isfinite(model.predict_proba([INPUTS["clip"]])).all()
    json.dumps(model.facts())
    stream = model.stream()
    for frame in INPUTS["clip"][:12]:
        stream.push(frame)
    stream.flush()


def _use_nodes(model):
    model.predict(cg.Graph(INPUTS["adjacency"]), INPUTS["features"])


def _use_graphs(model):
    model.predict([cg.Graph(INPUTS["adjacency"])], [INPUTS["features"]])


def _use_shapes(model):
    assert len(model.predict(BALL)) == BALL.n_vertices


def _use_completer(model):
    assert np.isfinite(model.predict("007", model.columns_)).all()
    json.dumps([model.recommend("007"), model.strengths_, model.validation_])
    if model.fitted_.newcomers:
        json.dumps(model.recommend_from(model.columns_[:2]))


USES = {"skeleton": _use_skeleton, "nodes": _use_nodes, "graphs": _use_graphs}
USES |= {"shapes": _use_shapes, "completer": _use_completer}


def _open_and_use(path):
    model = cg.load(path)
    try:
        USES[path.stem.partition("-")[0]](model)
    except cg.InputError as error:
        raise cg.InputError(f"{path}: {error}") from None


def _live_frames():
    model = cg.load(STORED / "skeleton.safetensors")
    frames = enumerate(INPUTS["clip"][:4].astype(float).round(3).tolist())
    lines = (json.dumps({"time": i / 25, "track": 1, "frame": frame}) for i, frame in frames)

    def read(folder):
        stream, path = model.stream(), folder / "live.jsonl"
        expect, lines = Expectation(model.layout, model.dimensions), io.BytesIO(path.read_bytes())
        for _, *pushed in read_frame_lines(lines, expect, lambda number, error: None):
            try:
                stream.push(*pushed)
            except cg.InputError as error:
                raise cg.InputError(f"{path}: {error}") from None

    return Sample({"live.jsonl": "\n".join(lines)}, read)


def samples():
    paths = sorted(STORED.glob("*.safetensors"))
    # The stored files have no checksum, and gain one when saved again.
    stored = {p.stem: single(p.name, ModelFile.read(p).to_bytes(), _open_and_use) for p in paths}
    stored |= {f"old-{p.stem}": single(p.name, p.read_bytes(), _open_and_use) for p in paths}
    live = ModelFile.read(STORED.with_name("format-2") / "skeleton.safetensors").to_bytes()
    # Without its checksum, the damage reaches the checks of the spotter.
    unchecked = live.replace(b"checksum", b"unwanted")
    stored["spotter"] = single("skeleton.safetensors", unchecked, _open_and_use)
    ranking = (STORED.with_name("format-2") / "completer.safetensors").read_bytes()
    unchecked = ranking.replace(b"checksum", b"unwanted")
    stored["ranking"] = single("completer.safetensors", unchecked, _open_and_use)
    return stored | {"live-frames": _live_frames()}
