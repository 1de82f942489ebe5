"""Recipes: the size of a recogniser and how it is trained."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from crispgraph.core.errors import InputError


@dataclass(frozen=True)
class Variation:
    """How far training windows depart from the clips.

    Attributes:
        turn: the largest rotation about a random axis, in degrees.
        shear: the spread of a random linear distortion.
        build: the spread of each joint's fixed displacement, in bones.
        vigour: the largest relative change in the reach of the movement.
        trim: the largest share cut from, or added to, each end.
        warp: the strength of uneven changes in pace.
        jitter: the largest spread of the noise on each chunk, in bones.
        strays: the share of windows that miss the gesture, and teach "no gesture".
    """

    turn: float = 30.0
    shear: float = 0.1
    build: float = 0.1
    vigour: float = 0.2
    trim: float = 0.25
    warp: float = 0.15
    jitter: float = 0.04
    strays: float = 0.25


@dataclass(frozen=True)
class Recipe:
    """Change one with `dataclasses.replace(RECIPES["default"], ...)`.

    Attributes:
        architecture: "temporal" or "paper".
        connectivity: a name in `connectivity.BASES`, or a function like those there.
        terms: K, the number of matrices Aₖ; capped at the number of joints.
        chunks: the temporal chunks; for "temporal", one more than a multiple of 4.
        filters: the output channels of the graph convolution.
        pose_width: the features of a whole pose ("temporal" only).
        motion_width: the features of the temporal convolution ("temporal" only).
        anchors: the joints to which distances are measured ("temporal" only).
        steps: the gradient steps for 600 clips. They grow with the root of the number of clips.
        epochs: if given, the passes over the clips, in place of `steps`.
        rehearsal: the share of the steps spent without the held-out clips, to calibrate on them.
            At 1, the rehearsal is a whole training run of its own.
        rate: Adam's learning rate.
        wiring_rate: Adam's learning rate for the connectivity.
        matrix_rate: Muon's learning rate, for the matrices between convolution and head.
        variation: the augmentation, if any.
    """

    name: str
    architecture: str = "temporal"
    connectivity: str | Callable[..., Any] = "learned"
    terms: int = 2
    chunks: int = 21
    filters: int = 12
    pose_width: int = 64
    motion_width: int = 128
    anchors: int = 6
    steps: int = 1000
    epochs: int | None = None
    batch_size: int = 64
    rehearsal: float = 0.3
    rate: float = 0.01
    wiring_rate: float = 0.02
    weight_decay: float = 0.05
    matrix_rate: float = 0.04
    matrix_decay: float = 0.25
    label_smoothing: float = 0.1
    input_dropout: float = 0.2
    dropout: float = 0.2
    variation: Variation | None = Variation()

    def __post_init__(self) -> None:
        if self.architecture == "temporal" and (self.chunks % 4 != 1 or self.chunks < 5):
            raise InputError(f"The temporal network takes 5, 9, 13 … chunks, not {self.chunks}.")

    def steps_for(self, clips: int) -> int:
        if self.epochs is not None:
            return self.epochs * math.ceil(clips / self.batch_size)
        return round(self.steps * math.sqrt(max(clips, 100) / 600))

    def work_for(self, joints: int) -> int:
        """Roughly the multiply-adds of one batch's forward pass."""
        a_chunk = (joints * self.filters + self.motion_width) * self.pose_width
        return 2 * self.batch_size * self.chunks * a_chunk


_DEFAULT = Recipe("default")

RECIPES = {
    "default": _DEFAULT,
    "tiny": replace(
        _DEFAULT,
        name="tiny",
        connectivity="annealed",
        wiring_rate=0.003,
        filters=6,
        pose_width=24,
        motion_width=28,
        steps=2500,
        matrix_decay=0.12,
        input_dropout=0.12,
        dropout=0.05,
        variation=Variation(build=0.07, strays=0.15),
    ),
    "paper": Recipe(
        "paper",
        architecture="paper",
        connectivity="annealed",
        terms=8,
        chunks=4,
        filters=32,
        anchors=0,
        epochs=2800,
        batch_size=600,
        rehearsal=1.0,
        rate=0.005,
        wiring_rate=0.005,
        weight_decay=0.5,
        input_dropout=0.0,
        dropout=0.0,
        variation=None,
    ),
}


def resolve_recipe(recipe: str | Recipe) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    if recipe not in RECIPES:
        raise InputError(f"There is no recipe {recipe!r}. Choose from {', '.join(RECIPES)}.")
    return RECIPES[recipe]
