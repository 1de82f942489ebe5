"""Seeded synthetic inputs, in memory and as files."""

from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

import crispgraph as cg
from benchmarks.completion_scale import problem
from crispgraph.core.eigensolver import MANY
from crispgraph.shapes.synthetic import creatures
from crispgraph.skeleton.data.synthetic import GESTURES, synthetic_gestures, synthetic_session

SEED = 9041
CLIPS = (600, 6000)
NODES = (3000, 30_000)
GRAPHS = (200, 2000)
VERTICES = (6890, 70_000)
RATINGS = (100_000, 1_000_000)
CLASSES, WORDS, LABELLED = 7, 1000, 1000


@cache
def gestures(count):
    """Clips of 21 joints and about 33 frames, and their labels."""
    return synthetic_gestures(count // (5 * len(GESTURES)), 5, SEED + count)[:2]


def session(frames):
    recording = synthetic_session(4 * list(GESTURES), SEED)[0]
    return np.resize(recording, (frames, *recording.shape[1:]))


def points(count, dimensions=2):
    return np.random.default_rng(SEED).random((count, dimensions))


@cache
def cloud(nodes, dimensions=2):
    """Random points, numbered at random, each joined to its 8 nearest: about 9.3 neighbours."""
    return cg.Graph.from_points(points(nodes, dimensions))


def citations(nodes):
    """A graph whose neighbours mostly share a class, 20 words a node, and a tenth of the labels."""
    random, classes = np.random.default_rng(SEED), np.arange(nodes) % CLASSES
    sources, targets = random.integers(nodes - CLASSES, size=(2, 2 * nodes))
    targets += (sources - targets) % CLASSES * (random.random(2 * nodes) < 0.8)
    pairs = np.unique(np.sort(np.column_stack([sources, targets])[sources != targets]), axis=0)
    words = (random.normal(100 * classes[:, None], 200, (nodes, 20)) % WORDS).astype(int).ravel()
    counts = sparse.csr_array((np.ones(len(words)), (np.arange(nodes).repeat(20), words)))
    labels = np.where(random.random(nodes) < 0.1, classes, -1)
    return cg.Graph.from_edges(pairs, n_nodes=nodes), counts, labels


def molecules(count):
    """Small graphs, one-hot node kinds, and whether each graph is planar points or spatial ones."""
    random, labels = np.random.default_rng(SEED), np.arange(count) % 2
    graphs = [
        cg.Graph.from_points(random.random((random.integers(15, 45), 2 + label)), 3)
        for label in labels
    ]
    return (
        graphs,
        [np.eye(CLASSES)[random.integers(CLASSES, size=g.n_nodes)] for g in graphs],
        labels,
    )


@cache
def bodies(count, vertices):
    """Creatures that are each meshed differently, and their labels."""
    return creatures(count, vertices, SEED)


def fresh(mesh):
    """A mesh keeps what is derived from it, so each timed call needs a new one."""
    return cg.Mesh(mesh.vertices, mesh.faces)


def torus(vertices):
    """The points and triangles of a bumpy torus."""
    side = round(vertices**0.5)
    u, v = np.indices((side, side)).reshape(2, -1) * 2 * np.pi / side
    tube = 1 + np.random.default_rng(SEED).random(side**2) / side
    ring = 1.5 + tube * np.cos(v)
    places = np.column_stack([ring * np.cos(u), ring * np.sin(u), tube * np.sin(v)])
    grid = np.arange(side**2).reshape(side, side)
    a, b, c, d = (np.roll(grid, by, (0, 1)).ravel() for by in [(0, 0), (1, 0), (1, 1), (0, 1)])
    return places, np.column_stack([a, b, c, a, c, d]).reshape(-1, 3)


def warm_large_spectra():
    """Only large inputs load that solver's kernel, so a small first case would not."""
    cg.Mesh(*torus(1.1 * MANY)).spectrum(16)


def ratings(count):
    """Training ratings, test ratings and two graphs, with 100 ratings a user as in MovieLens."""
    return problem(count // 100, count // 50, count, SEED)


def write_table(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def write_clips(folder, count):
    """CSV files with a header, in class folders."""
    header = ",".join(f"{axis}{joint}" for joint in range(21) for axis in "xyz")
    for number, (clip, label) in enumerate(zip(*gestures(count), strict=True)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        path, frames = folder / label / f"{number}.csv", clip.reshape(len(clip), -1)
        np.savetxt(path, frames, "%.5f", ",", header=header, comments="")
    return folder


def write_graph(folder, nodes):
    """Three tables, with 16 features a node."""
    graph, _, labels = citations(nodes)
    sources, targets = sparse.triu(graph.adjacency).coords
    ids, known = np.char.add("n", np.arange(nodes).astype(str)), labels >= 0
    features = (points(nodes, 16) + np.eye(16)[np.arange(nodes) % CLASSES] / 2).round(4)
    write_table(folder / "edges.csv", source=ids[sources], target=ids[targets])
    write_table(folder / "features.csv", id=ids, **{f"f{n}": f for n, f in enumerate(features.T)})
    write_table(folder / "labels.csv", id=ids[known], label=labels[known])
    return folder


def write_ratings(path, count):
    users, items, values = ratings(count)[0]
    names = {
        "user": np.char.add("u", users.astype(str)),
        "item": np.char.add("i", items.astype(str)),
    }
    return write_table(path, **names, rating=values.round(1))


def write_bodies(folder, count, vertices):
    folder.mkdir()
    for number, (mesh, labels) in enumerate(zip(*bodies(count, vertices), strict=True)):
        cg.write_mesh(folder / f"{number}.ply", mesh)
        np.save(folder / f"{number}.npy", np.where(labels % (vertices // LABELLED), -1, labels))
    return folder
