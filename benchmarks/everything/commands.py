"""Every command as a whole process, beside the time that Python takes to import torch."""

import json
import os
from functools import cache, partial
from pathlib import Path

import numpy as np

from benchmarks.everything import inputs
from benchmarks.everything.table import Case
from benchmarks.everything.timing import costs, python

MESH_STEPS, SWEEPS = 10, 16


@cache
def importing_torch():
    return min(costs([partial(python, "-c", "import torch")])[0] for _ in range(3))


def case(size, unit, line):
    """The job is named by the command and its options."""
    words = line.split()
    ours = partial(python, "-m", "crispgraph", *words)
    name = words[: 1 + (words[0] in ("graph", "mesh", "complete"))]
    name += ["MODEL"] * (words[len(name) :][:1] == ["MODEL"])
    name += [word for word in words[1:] if word.startswith("--")]
    baseline = {"`import torch`": importing_torch}
    return Case(f"`{' '.join(name)}`", size, unit, ours, baseline, is_warm=True, patience=0.5)


def skeletons(count, is_small):
    inputs.write_clips(Path("data"), count)
    frames = inputs.session(3 * count)
    rows = (json.dumps(frame) for frame in frames.astype(float).round(4).tolist())
    Path("frames.jsonl").write_text("\n".join(rows))
    for line in [
        "inspect data",
        "store data -o all.clips",
        "train data -o MODEL",
        "predict MODEL data",
        "evaluate MODEL data",
        "evaluate MODEL data --report report.html",
    ]:
        yield case(count, "clips", line)
    np.save("session.npy", frames)
    for line in ["stream MODEL frames.jsonl", "segment MODEL session.npy", "count session.npy"]:
        yield case(len(frames), "frames", line)
    if is_small:
        np.save("clip.npy", frames[:33])
        yield case(1, "clip", "predict MODEL clip.npy --json")
        yield case(count, "clips", "inspect data --plot clip.png")
        exports = ["export MODEL -o model.onnx", "export MODEL --live -o model.c"]
        for line in ["--help", "inspect MODEL", *exports, "demo"]:
            yield case(1, "", line)


def graphs(nodes, is_small):
    inputs.write_graph(Path("data"), nodes)
    if is_small:
        yield case(nodes, "nodes", "graph train data -o MODEL")
    yield case(nodes, "nodes", "graph train data -o MODEL --architecture gcn")
    yield case(nodes, "nodes", "graph predict MODEL data -o predicted.csv")
    sources, targets = inputs.cloud(nodes).edge_index
    inputs.write_table(Path("square.csv"), source=sources, target=targets)
    yield case(nodes, "nodes", "graph spectrum square.csv --plot spectrum.png")


def meshes(vertices, _):
    inputs.write_bodies(Path("data"), 2, vertices)
    for line in [
        "mesh inspect data/0.ply",
        "mesh spectrum data/0.ply --plot spectrum.png",
        f"mesh train data -o MODEL --steps {MESH_STEPS}",
        "mesh match data/0.ply data/1.ply -o map.csv",
        "mesh match MODEL data/0.ply data/1.ply -o map.csv",
        "mesh evaluate data --report report.html",
    ]:
        yield case(vertices, "vertices", line)


def ratings(count, _):
    inputs.write_ratings(Path("ratings.csv"), count)
    for line in [
        f"complete train ratings.csv -o MODEL --sweeps {SWEEPS}",
        "complete evaluate MODEL ratings.csv",
        "complete predict MODEL ratings.csv -o predicted.csv",
        "complete recommend MODEL -o lists.csv",
    ]:
        yield case(count, "ratings", line)


def cases(folder):
    for task, sizes in {
        skeletons: inputs.CLIPS,
        graphs: inputs.NODES,
        meshes: inputs.VERTICES,
        ratings: inputs.RATINGS,
    }.items():
        for size in sizes:
            (own := folder / f"{task.__name__}{size}").mkdir()
            os.chdir(own)
            yield from task(size, size == sizes[0])
