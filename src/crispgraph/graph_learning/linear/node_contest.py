"""The linear models of nodes, and which network they show to be worth its cost."""

from typing import cast

import numpy as np

from crispgraph.graph.graph import Graph
from crispgraph.graph_learning.data.targets import Split, Targets
from crispgraph.graph_learning.linear.contest import LinearContest
from crispgraph.graph_learning.linear.models import LINEAR, Fit, RidgeFit, SpreadFit
from crispgraph.graph_learning.linear.node_views import SPREAD, TAUGHT, NodeViews, step_of
from crispgraph.graph_learning.linear.ridge import SAMPLE, Evidence
from crispgraph.graph_learning.linear.views import SpreadView

BASELINES = ("features", "graph", "degrees", "structure")
# The correlation of the beliefs at an edge's two ends, from which neighbours count as alike.
ALIKE = 0.5
NARROW = 24
# Of labels. With fewer, the more flexible model overfits, and too few are held out to show it.
FEWEST_TO_JUDGE, FEWEST_FOR_CURVES, FEWEST_FOR_POWERS = 12, 80, 200
# Nodes times the sample: a walk from each sampled node may reach them all.
MOST_WALK_ENTRIES, SMALLEST_SAMPLE = 10**8, 100


def node_contest(
    views: NodeViews, targets: Targets, split: Split, random: np.random.Generator
) -> LinearContest:
    graph = views.graph
    graph.require("Normalising by degree", undirected=False)
    ways = [":out", ":in"] if graph.is_directed else [":out"]
    walks = [*ways, *(2 * way for way in ways), ":near", 2 * ":near", 4 * ":near"]
    degrees, features, mixed = ["degrees", "degree leaves"], [], []
    if views.features is not None:
        features = ["features"]
        if isinstance(views.features, np.ndarray) and len(split.taught) >= FEWEST_FOR_CURVES:
            features += ["feature leaves"] + ["feature pairs"] * (views.features.shape[1] <= NARROW)
        two_steps = [first + second for first in ways for second in ways]
        mixed = ["features" + walk for walk in (*ways, *two_steps, 2 * ":near")]
    if graph.edge_features is not None:
        mixed += ["edges", "edge leaves"]
    baselines = {
        "features": features,
        "graph": [TAUGHT + walk for walk in walks],
        "degrees": degrees,
        "structure": [*degrees, "structure", *("structure leaves" + way for way in ("", *ways))],
    }
    names = [name for group in (*baselines.values(), mixed) for name in group]
    sample = _sample(graph, split.taught, random)
    evidence = Evidence({name: views[name] for name in names}, targets.matrix, sample)
    are_few = len(sample) == len(split.taught)
    spread = cast(SpreadView, views[SPREAD])
    rivals: dict[str, Fit] = {"graph": SpreadFit(SPREAD, spread, targets, split, are_few)}
    if len(features) > 1:
        rivals["features"] = RidgeFit(evidence, features[:1], targets, split, sift=True)
    return LinearContest(evidence, baselines, targets, [split], rivals)


def _sample(graph: Graph, taught: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Some nodes and those nearest them: scattered ones would not show that neighbours agree."""
    size = int(np.clip(MOST_WALK_ENTRIES // graph.n_nodes, SMALLEST_SAMPLE, SAMPLE))
    if len(taught) <= size:
        return taught
    shuffled, nearness = random.permutation(taught), np.zeros(graph.n_nodes)
    nearness[shuffled[: size // 3]] = 1
    for _ in range(2):
        nearness += step_of(graph, "near").matrix @ nearness
    return np.sort(shuffled[np.argsort(-nearness[shuffled], kind="stable")[:size]])


def network_to_try(contest: LinearContest, views: NodeViews) -> str | None:
    """Diffusion also learns from unlabelled nodes; powers, from how measurements interact."""
    taught = len(contest.splits[0].taught)
    # So few labels cannot show that neighbours differ, and in most graphs they do not.
    if taught < FEWEST_TO_JUDGE:
        return "diffusion"
    # Unchecked, a network is trusted; but without features it has nothing over label propagation.
    if views.features is None and not len(contest.checked):
        return None
    if _agreement(views.graph, contest.beliefs(LINEAR)) > ALIKE:
        return "diffusion"
    has_enough = taught >= FEWEST_FOR_POWERS
    return "powers" if has_enough and isinstance(views.features, np.ndarray) else None


def _agreement(graph: Graph, beliefs: np.ndarray) -> float:
    """The correlation between the nodes' beliefs and their neighbours', each node counting once."""
    links = step_of(graph, "out").matrix + step_of(graph, "in").matrix
    totals = links.sum(axis=1)
    if not totals.any():
        return 0.0
    centred, linked = beliefs - beliefs[totals > 0].mean(axis=0), totals > 0
    around = (links @ centred)[linked] / totals[linked, None]
    return float((centred[linked] * around).sum() / ((centred[linked] ** 2).sum() + 1e-12))
