"""Table 1 of Sahbi 2021 on FPHA, with one more column: random crisp wiring, frozen.

python -m benchmarks.table1        It resumes where it was interrupted.
"""

import argparse
import statistics
from dataclasses import replace

import torch

import crispgraph as cg
from benchmarks.accuracy import fit_and_score
from benchmarks.harness import one_thread, percent, print_table, stored
from benchmarks.protocols import PROTOCOLS
from crispgraph.nn import CrispBasis, DenseBasis, FixedBasis, FreeBasis
from crispgraph.skeleton.learning.connectivity import BASES

FINE_TUNING_EPOCHS = 700
COLUMNS = ["H", "L", "L+orth", "L+MP (1/K)", "L+orth+stc", "L+MP (1/n)", "random crisp"]
PUBLISHED = {
    2: [84.17, 83.30, 84.52, 84.52, 83.65, 81.56],
    4: [82.95, 83.82, 85.21, 83.13, 85.73, 82.95],
    8: [72.69, 83.82, 85.04, 83.65, 86.78, 84.00],
}


class Normalised(DenseBasis):
    """Footnote 3's layer: what a node receives is divided by its degree, times a learned gain."""

    def __init__(self, basis):
        super().__init__(basis.nodes, basis.terms)
        self.basis = basis
        self.gains = torch.nn.Parameter(torch.ones(basis.terms, basis.nodes, 1))

    def anneal(self, progress):
        self.basis.anneal(progress)

    def operators(self):
        operators = self.basis.operators()
        return self.gains * operators / operators.abs().sum(dim=2, keepdim=True).clamp(min=1e-6)


class Pruned(Normalised):
    """L until `prune_at` of training. Then its largest entries are kept, and tuned as they are."""

    def __init__(self, nodes, terms, kept, prune_at, generator):
        super().__init__(FreeBasis(nodes, terms, generator=generator))
        self.kept, self.prune_at, self.mask = kept, prune_at, None
        self.survivors = torch.nn.Parameter(torch.zeros(terms, nodes, nodes))

    def anneal(self, progress):
        if progress > self.prune_at and self.mask is None:
            sizes = self.survivors.data.copy_(self.operators().detach()).abs()
            self.mask = sizes >= sizes.flatten().topk(self.kept).values[-1]

    def operators(self):
        return super().operators() if self.mask is None else self.survivors * self.mask


def random_crisp(anatomy, terms, generator):
    basis = CrispBasis(len(anatomy.joints), terms, generator=generator)
    with torch.no_grad():
        basis.scores.normal_(generator=generator)
    return FixedBasis(basis.rounded())


def recipe_of(column, terms, paper=cg.RECIPES["paper"]):
    epochs = paper.epochs + FINE_TUNING_EPOCHS * ("MP" in column)

    def pruned(anatomy, terms, generator):
        nodes = len(anatomy.joints)
        kept = nodes * nodes if "1/K" in column else terms * nodes
        return Pruned(nodes, terms, kept, paper.epochs / epochs, generator)

    def normalised(make):
        return lambda *arguments: Normalised(make(*arguments))

    connectivity = {
        "H": normalised(BASES["powers"]),
        "L": normalised(BASES["free"]),
        "L+orth": normalised(BASES["orthogonal"]),
        "L+orth+stc": paper.connectivity,
        "random crisp": random_crisp,
    }.get(column, pruned)
    return replace(paper, terms=terms, connectivity=connectivity, epochs=epochs, rehearsal=0)


def measure(column, terms, seed):
    model = cg.SkeletonClassifier(recipe_of(column, terms), random_state=seed)
    result = fit_and_score(model, *PROTOCOLS["fpha"]()[0])
    return result | {"zeros": float((model.connectivity_ == 0).mean())}


def rows(terms, seeds):
    runs = [
        [
            stored("table1", (terms, place, s), lambda c=column, s=s: measure(c, terms, s))
            for s in range(seeds)
        ]
        for place, column in enumerate(COLUMNS)
    ]
    yield terms, "published", *(f"{figure:.2f}" for figure in PUBLISHED[terms]), ""
    for name, score in {"per clip": "accuracy", "per class": "balanced_accuracy"}.items():
        yield "", name, *(percent([run[score] for run in column]) for column in runs)
    yield "", "zeros", *(f"{100 * statistics.mean(r['zeros'] for r in c):.1f}" for c in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--terms", type=int, nargs="+", default=list(PUBLISHED))
    arguments = parser.parse_args()
    one_thread()
    table = (row for terms in arguments.terms for row in rows(terms, arguments.seeds))
    print_table(["K", "%", *COLUMNS], table)


if __name__ == "__main__":
    main()
