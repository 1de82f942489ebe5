"""Correspondence on FAUST: `python -m benchmarks.faust [original] [remeshed] [--seeds N]`.

CRISPGRAPH_FAUST is a folder of tr_reg_NNN.ply, or of .mat files with shape/X, Y, Z and TRIV.
CRISPGRAPH_FAUST_REMESHED has tr_reg_NNN.off and corres/tr_reg_NNN.vts. Shapes 0 to 79 train.
Every test mesh is turned, moved and renumbered at random.
"""

import argparse
import itertools
import os
import statistics
import time
from functools import cache, partial
from pathlib import Path

import h5py
import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import crispgraph as cg
from benchmarks.harness import RESULTS, one_thread, percent, print_table, stored
from crispgraph.formats.meshes.labels import read_vertex_labels, read_vts
from crispgraph.shapes.evaluation import geodesic_errors
from crispgraph.shapes.matching.correspondence import correspondence
from crispgraph.shapes.nearest import nearest

TRAINING, TEST = range(80), range(80, 100)
FAR = 0.05
"""A match is a left/right flip if it is this far off, and nearer to the mirrored point."""
POINTS_FOR_POOR_MAPS = 200


@cache
def original(number):
    """The mesh, its labels, and the vertex of each template point and of its mirror image."""
    path = Path(os.environ["CRISPGRAPH_FAUST"]) / f"tr_reg_{number:03}.ply"
    if path.exists():
        mesh = cg.read_mesh(path)
    else:
        with h5py.File(path.with_suffix(".mat")) as file:
            points = np.column_stack([file[f"shape/{axis}"][()].ravel() for axis in "XYZ"])
            mesh = cg.Mesh(points, file["shape/TRIV"][()].T - 1)
    return mesh, np.arange(mesh.n_vertices), np.arange(mesh.n_vertices), None


@cache
def template_mirror():
    """By reflecting the mean of the training subjects' upright poses."""
    points = np.mean([original(number)[0].vertices for number in TRAINING[::10]], axis=0)
    points -= points.mean(axis=0)
    return KDTree(points).query(points * [-1, 1, 1])[1]


@cache
def remeshed(number):
    return read_remeshed(Path(os.environ["CRISPGRAPH_FAUST_REMESHED"]), f"tr_reg_{number:03}")


def read_remeshed(folder, stem):
    mesh, name = cg.read_mesh(folder / f"{stem}.off"), f"corres/{stem}"
    points, mirrored = (
        read_vts(folder / f"{name}{end}.vts", mesh.n_vertices) for end in ("", ".sym")
    )
    return mesh, read_vertex_labels(folder / f"{name}.vts", mesh.n_vertices), points, mirrored


@cache
def disguised(data, number):
    mesh, _, points, mirrored = data(number)
    random = np.random.default_rng(number)
    places = random.permutation(mesh.n_vertices)
    vertices = Rotation.random(random_state=random).apply(mesh.vertices) + random.normal(size=3)
    mesh = cg.Mesh(vertices[np.argsort(places)], random.permutation(places[mesh.faces]))
    return mesh, places[points], places[template_mirror() if mirrored is None else mirrored]


def trained(data, seed, **settings):
    path = RESULTS / "faust" / f"{data.__name__}-{'-'.join(settings.values())}-{seed}.safetensors"

    def fit():
        meshes = [cg.Mesh(data(n)[0].vertices, data(n)[0].faces) for n in TRAINING]
        start = time.process_time()
        model = cg.ShapeMatcher(random_state=seed, **settings)
        model.fit(meshes, [data(number)[1] for number in TRAINING]).save(path)
        return time.process_time() - start

    seconds = stored("faust", [path.stem, "seconds"], fit)
    return cg.load(path), seconds


def scores(target, found, truth, mirrored):
    errors = geodesic_errors(target, found, truth)
    far = errors > FAR
    flips = geodesic_errors(target, found[far], mirrored[far]) < errors[far]
    return [np.mean(found == truth), errors.mean(), flips.sum() / len(errors)]


def match_meshes(source, target, **settings):
    return correspondence(source, target, **settings).matches


def on_pairs(data, match, points=None):
    """Exact share, mean error and flips over the 190 pairs, at all or some template points."""
    results, random = [], np.random.default_rng(0)
    for ends in itertools.combinations(TEST, 2):
        (source, starts, _), (target, truth, mirrored) = (disguised(data, end) for end in ends)
        some = random.permutation(len(truth))[:points]
        results.append(
            scores(target, match(source, target)[starts[some]], truth[some], mirrored[some])
        )
    return np.mean(results, axis=0).tolist()


def on_template(model):
    """The same for each test mesh's labels, measured on shape 0."""
    template, results = original(0)[0], []
    for mesh, points, _ in (disguised(original, number) for number in TEST):
        found = model.predict(mesh)
        results.append(scores(template, found[points], np.arange(len(points)), template_mirror()))
    return np.mean(results, axis=0).tolist()


def model_row(data, protocol, refine, seeds, **settings):
    def measure(seed):
        model, seconds = trained(data, seed, **settings)
        if protocol == "template":
            return [*on_template(model), seconds]
        is_cloud, describe = protocol == "point clouds", cache(model.describe)
        given = cache(lambda mesh: cg.Mesh(mesh.vertices) if is_cloud else mesh)

        def match(source, target):
            return match_meshes(given(source), given(target), describe=describe, refine=refine)

        meshes = original if protocol == "original meshes" else data
        return [*on_pairs(meshes, match, POINTS_FOR_POOR_MAPS if is_cloud else None), seconds]

    key = [
        data.__name__,
        *settings.values(),
        protocol,
        {None: "default", True: "refined", False: "raw"}[refine],
    ]
    runs = [stored("faust", [*key, seed], partial(measure, seed)) for seed in range(seeds)]
    exact, errors, flips, seconds = zip(*runs, strict=True)
    error = (
        f"{100 * statistics.mean(errors):.2f} ± {100 * np.std(errors, ddof=min(seeds - 1, 1)):.2f}"
    )
    return [
        ", ".join(key[1:]),
        percent(exact),
        error,
        percent(flips),
        f"{statistics.mean(seconds):.0f}",
    ]


def untrained_row(name, match):
    exact, error, flips = stored(
        "faust", [name], lambda: on_pairs(remeshed, match, POINTS_FOR_POOR_MAPS)
    )
    return [name, percent([exact]), f"{100 * error:.2f}", percent([flips]), ""]


def by_signature(signature):
    """Nearest neighbours, on meshes scaled to unit area and with each column standardised."""

    @cache
    def describe(mesh):
        values = signature(cg.Mesh(mesh.vertices / np.sqrt(mesh.area), mesh.faces))
        return (values - values.mean(axis=0)) / values.std(axis=0)

    return lambda source, target: nearest(describe(source), describe(target))


def with_landmarks(source, target):
    points = {disguised(remeshed, n)[0]: disguised(remeshed, n)[1] for n in TEST}
    template, _, vertices, _ = remeshed(0)
    tips = [np.argmax(template.geodesic_distance(0)[vertices])]
    while len(tips) < 5:
        tips.append(template.geodesic_distance(vertices[tips]).min(axis=0)[vertices].argmax())
    return match_meshes(source, target, landmarks=np.c_[points[source], points[target]][tips])


def original_rows(seeds):
    for architecture in ("monet", "geodesic"):
        for protocol in ("template", "pairs"):
            yield model_row(original, protocol, False, seeds, architecture=architecture)


def remeshed_rows(seeds):
    for objective, refine in (("labelling", None), ("labelling", True), ("siamese", None)):
        yield model_row(remeshed, "pairs", refine, seeds, objective=objective)
    for protocol in ("original meshes", "point clouds"):
        yield model_row(remeshed, protocol, None, seeds, objective="labelling")
    yield untrained_row("heat signatures", by_signature(lambda m: np.log(m.heat_signature(100))))
    yield untrained_row("wave signatures", by_signature(lambda mesh: mesh.wave_signature(100)))
    yield untrained_row("no training", match_meshes)
    yield untrained_row("no training, 5 landmarks", with_landmarks)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("sets", nargs="*", default=["original", "remeshed"])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    one_thread()
    for name in arguments.sets:
        rows = {"original": original_rows, "remeshed": remeshed_rows}[name](arguments.seeds)
        print_table([f"FAUST {name}", "exact %", "error × 100", "flips %", "training s"], rows)
