"""Beyond whole FAUST shapes: `python -m benchmarks.shapes [maps] [parts] [--pairs N] [--seeds N]`.

CRISPGRAPH_FAUST_REMESHED is as for `benchmarks.faust`, whose model this uses. CRISPGRAPH_TOSCA has
the remeshed david*.off, michael*.off and victoria*.off, and their corres/.
"""

import argparse
import itertools
import os
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree
from scipy.stats import spearmanr

import crispgraph as cg
from benchmarks import faust
from benchmarks.harness import one_thread, percent, print_table, stored
from crispgraph.shapes.matching.correspondence import correspondence

POINTS, FLIPPED_PAIR = 100, 0.1
LABELLED = (0, 13, 26, 39, 52)


def sample(pairs, count):
    return [pairs[n] for n in np.random.default_rng(0).permutation(len(pairs))[:count]]


@cache
def person(name):
    mesh, _, points, mirrored = faust.read_remeshed(Path(os.environ["CRISPGRAPH_TOSCA"]), name)
    return mesh, points, mirrored


def tosca_pairs(count):
    names = sorted(path.stem for path in Path(os.environ["CRISPGRAPH_TOSCA"]).glob("*.off"))
    poses = [[n for n in names if n.startswith(who)] for who in ("david", "michael", "victoria")]
    pairs = [pair for own in poses for pair in itertools.combinations(own, 2)]
    return [(person(source), person(target)) for source, target in sample(pairs, count)]


def faust_pairs(count, cut=None):
    pairs = sample(list(itertools.combinations(faust.TEST, 2)), count)
    for seed, numbers in enumerate(pairs):
        source, target = (faust.disguised(faust.remeshed, number) for number in numbers)
        yield cut_away(*source[:2], cut, seed) if cut else source, target


def by_a_plane(mesh, random):
    return mesh.vertices @ random.normal(size=3)


def round_a_point(mesh, random):
    return mesh.geodesic_distance(random.integers(mesh.n_vertices))


def cut_away(mesh, points, height, seed):
    """Without a fifth to a third of the area, and at another size. All pieces that remain stay."""
    random = np.random.default_rng(seed)
    order = np.argsort(height(mesh, random))
    gone = order[mesh.mass[order].cumsum() < random.uniform(1 / 5, 1 / 3) * mesh.area]
    faces = mesh.faces[~np.isin(mesh.faces, gone).any(axis=1)]
    kept, places = np.unique(faces), np.full(mesh.n_vertices, -1)
    places[kept] = np.arange(len(kept))
    return cg.Mesh(3 * mesh.vertices[kept], places[faces]), places[points], None


def measured(pairs, **settings):
    """For each pair: the error, the share of flips, and the quality."""
    results, random = [], np.random.default_rng(0)
    for (source, starts, _), (target, truth, mirrored) in pairs:
        found = correspondence(source, target, **settings)
        some = random.permutation(np.flatnonzero(starts >= 0))[:POINTS]
        scores = faust.scores(target, found.matches[starts[some]], truth[some], mirrored[some])
        results.append([*scores[1:], found.quality])
    return results


def map_rows(count):
    describe = cache(faust.trained(faust.remeshed, 0, objective="labelling")[0].describe)
    model, alone = {"describe": describe}, {"describe": describe, "refine": False}
    protocols = {
        "TOSCA, no training": (tosca_pairs, {}),
        "TOSCA, a FAUST model": (tosca_pairs, model),
        "TOSCA, that model's own map": (tosca_pairs, alone),
        "FAUST cut by a plane, no training": (partial(faust_pairs, cut=by_a_plane), {}),
        "FAUST cut round a point, no training": (partial(faust_pairs, cut=round_a_point), {}),
        "FAUST, no training": (faust_pairs, {}),
        "FAUST, the model": (faust_pairs, model),
    }
    pooled = []
    for name, (pairs, settings) in protocols.items():
        measure = partial(lambda p, s: measured(p(count), **s), pairs, settings)
        pooled += (results := stored("shapes", [name, count], measure))
        yield map_row(name, results)
    yield map_row("all of these", pooled)


def map_row(name, results):
    errors, flips, qualities = np.transpose(results)
    return [
        name,
        f"{100 * errors.mean():.2f}",
        f"{100 * np.median(errors):.2f}",
        f"{(flips > FLIPPED_PAIR).sum()} of {len(flips)}",
        f"{qualities.mean():.2f}",
        f"{spearmanr(-qualities, errors).statistic:.2f}",
    ]


@cache
def template_parts():
    """Eight parts: each template point goes with the nearest of eight far-apart ones on shape 0."""
    mesh, _, points, _ = faust.remeshed(0)
    return mesh.farthest_points(8)[1][points]


def with_parts(mesh, points):
    return mesh, template_parts()[KDTree(mesh.vertices[points]).query(mesh.vertices)[1]]


def part_rows(seeds):
    taught = [with_parts(faust.remeshed(n)[0], faust.remeshed(n)[2]) for n in LABELLED]
    tested = [with_parts(*faust.disguised(faust.remeshed, n)[:2]) for n in faust.TEST]

    def learned(seed):
        model = cg.ShapeSegmenter(random_state=seed).fit(*zip(*taught, strict=True))
        return model.score(*zip(*tested, strict=True))

    def carried():
        first, known = taught[0]
        return np.mean(
            [
                np.average(known[correspondence(mesh, first).matches] == parts, weights=mesh.mass)
                for mesh, parts in tested
            ]
        )

    shares = [stored("shapes", ["parts", seed], partial(learned, seed)) for seed in range(seeds)]
    yield ["`ShapeSegmenter`", percent(shares)]
    yield [
        "the parts of one shape, through `match`",
        percent([stored("shapes", ["carried"], carried)]),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("jobs", nargs="*", default=["maps", "parts"])
    parser.add_argument("--pairs", type=int, default=30)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    one_thread()
    if "maps" in arguments.jobs:
        header = ["Pairs", "error × 100", "median", "flipped pairs", "quality", "rank correlation"]
        print_table(header, map_rows(arguments.pairs))
    if "parts" in arguments.jobs:
        print_table(["Eight parts", "right, % of the area"], part_rows(arguments.seeds))
