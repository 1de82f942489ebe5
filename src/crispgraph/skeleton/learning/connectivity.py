"""The connectivities that a recipe can name."""

from collections.abc import Callable

import numpy as np
import torch

from crispgraph.core.errors import InputError
from crispgraph.nn.bases.choosing import ChoosingBasis
from crispgraph.nn.bases.crisp import CrispBasis
from crispgraph.nn.bases.dense import DenseBasis, FixedBasis
from crispgraph.nn.bases.free import FreeBasis
from crispgraph.nn.bases.orthogonal import OrthogonalBasis
from crispgraph.nn.bases.power import PowerBasis
from crispgraph.nn.bases.straight_through import StraightThroughBasis
from crispgraph.nn.wiring import operators_of
from crispgraph.skeleton.body.anatomy import Anatomy
from crispgraph.skeleton.learning.recipes import Recipe

MakeBasis = Callable[[Anatomy, int, torch.Generator], DenseBasis]


def _learnable(basis: Callable[..., DenseBasis]) -> MakeBasis:
    return lambda anatomy, terms, generator: basis(len(anatomy.joints), terms, generator=generator)


def _identity(anatomy: Anatomy, terms: int, generator: torch.Generator) -> DenseBasis:
    return FixedBasis(torch.eye(len(anatomy.joints))[None])


def _bones(anatomy: Anatomy, terms: int, generator: torch.Generator) -> DenseBasis:
    wiring = np.stack([np.arange(len(anatomy.joints)), anatomy.parents])[:terms]
    return FixedBasis(torch.from_numpy(operators_of(wiring)))


def _random(anatomy: Anatomy, terms: int, generator: torch.Generator) -> DenseBasis:
    """Where the learned wiring starts, frozen: each joint to itself, then to random others."""
    start = StraightThroughBasis(len(anatomy.joints), terms, generator=generator)
    return FixedBasis(start.operators().detach())


def _powers(anatomy: Anatomy, terms: int, generator: torch.Generator) -> DenseBasis:
    return PowerBasis(torch.from_numpy(anatomy.adjacency / anatomy.adjacency.sum(axis=0)), terms)


BASES: dict[str, MakeBasis] = {
    "learned": _learnable(StraightThroughBasis),
    "annealed": _learnable(CrispBasis),
    "identity": _identity,
    "bones": _bones,
    "random": _random,
    "powers": _powers,
    "free": _learnable(FreeBasis),
    "orthogonal": _learnable(OrthogonalBasis),
}
"""The last three are not crisp."""


def make_basis(recipe: Recipe, anatomy: Anatomy, generator: torch.Generator) -> DenseBasis:
    make, joints = recipe.connectivity, len(anatomy.joints)
    terms = min(recipe.terms, joints)
    if recipe.nodes and make not in ("learned", "random"):
        raise InputError("With `nodes`, the connectivity is 'learned' or 'random'.")
    if recipe.nodes and recipe.nodes < joints:
        choosing = ChoosingBasis(joints, terms, recipe.nodes, generator=generator)
        return choosing if make == "learned" else FixedBasis(choosing.crisp)
    if isinstance(make, str):
        if make not in BASES:
            raise InputError(f"There is no connectivity {make!r}. Choose from {', '.join(BASES)}.")
        make = BASES[make]
    return make(anatomy, terms, generator)
