"""Recipes: the size of a recogniser and how it is trained."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from crispgraph.core.errors import InputError, check_whole

_EARLY_GROWTH, _MOST_GROWTH = 1.5, 3.0


def _check_range(owner: object, names: tuple[str, ...], lowest: float, limit: float) -> None:
    for name in names:
        value: Any = getattr(owner, name)
        if not (isinstance(value, Real) and lowest <= float(value) < limit):
            raise InputError(f"{name} must be from {lowest:g} to under {limit:g}, not {value!r}.")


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

    def __post_init__(self) -> None:
        _check_range(self, ("turn",), 0, 181)
        _check_range(self, ("shear", "build", "jitter"), 0, 10)
        _check_range(self, ("vigour", "warp", "strays"), 0, 1)
        _check_range(self, ("trim",), 0, 0.5)


@dataclass(frozen=True)
class Recipe:
    """Change one with `dataclasses.replace(RECIPES["default"], ...)`.

    Attributes:
        architecture: "temporal", "paper", or "paired", which the default takes for two people.
        connectivity: a name in `connectivity.BASES`, or a function like those there.
        terms: K, the number of matrices Aₖ; capped at the number of joints.
        nodes: if not 0, the convolution has only so many nodes, which each choose a joint a term.
        chunks: the temporal chunks; for "temporal", one more than a multiple of 4.
        filters: the output channels of the graph convolution.
        pose_width: the features of a whole pose ("temporal" only).
        motion_width: the features of the temporal convolution ("temporal" only).
        anchors: the joints to which distances are measured ("temporal" only).
        spotter_width: the features of the network that follows a stream. With 0, or with the
            "paper" architecture, there is none, and a stream scans windows instead.
        spotter_layers: its layers.
        hindsight_width: the features of its layer that runs backward, for `segment`. With 0,
            `segment` gives a stream's events.
        spotting: its gradient steps, as a share of the clip network's; twice that for clips that
            were cut from recordings.
        steps: the gradient steps for 600 clips. They grow in proportion from 500 clips to 2,400,
            and then with the root of their number.
        epochs: if given, the passes over the clips, in place of `steps`.
        rehearsal: the share of the steps spent without the held-out clips, to calibrate on them.
            At 1, the rehearsal is a whole training run of its own.
        rate: Adam's learning rate.
        wiring_rate: Adam's learning rate for the connectivity.
        matrix_rate: Muon's learning rate, for the matrices before the head.
        variation: the augmentation, if any.
        grows_from: with more classes than this, the widths grow, and from a third as many, the
            steps. 0 never does.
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
    steps: int = 500
    epochs: int | None = None
    batch_size: int = 64
    rehearsal: float = 0.3
    rate: float = 0.005
    wiring_rate: float = 0.02
    weight_decay: float = 0.05
    matrix_rate: float = 0.04
    matrix_decay: float = 0.25
    label_smoothing: float = 0.1
    input_dropout: float = 0.2
    dropout: float = 0.2
    variation: Variation | None = Variation()
    spotter_width: int = 56
    spotter_layers: int = 3
    spotting: float = 1.0
    nodes: int = 0
    hindsight_width: int = 20
    grows_from: int = 60

    def __post_init__(self) -> None:
        if self.architecture not in ("temporal", "paired", "paper"):
            raise InputError(f"The architecture is temporal or paper, not {self.architecture!r}.")
        counts = ["terms", "chunks", "filters", "pose_width", "motion_width", "spotter_layers"]
        for name in [*counts, "steps", "batch_size", *["epochs"] * (self.epochs is not None)]:
            check_whole(name, getattr(self, name), 1)
        for name in ("spotter_width", "hindsight_width", "anchors", "nodes", "grows_from"):
            check_whole(name, getattr(self, name), 0)
        _check_range(self, ("label_smoothing", "input_dropout", "dropout"), 0, 1)
        _check_range(self, ("wiring_rate", "matrix_rate", "weight_decay", "matrix_decay"), 0, 100)
        _check_range(self, ("rate", "spotting"), 1e-9, 100)
        _check_range(self, ("rehearsal",) * (self.rehearsal != 1), 0, 1)
        if not isinstance(self.variation, Variation | None):
            raise InputError(f"variation must be a Variation or None, not {self.variation!r}.")
        if self.architecture != "paper" and (self.chunks % 4 != 1 or self.chunks < 5):
            raise InputError(f"The temporal network takes 5, 9, 13 … chunks, not {self.chunks}.")

    def suited_to(self, classes: int, is_pair: bool) -> "Recipe":
        """For so many classes, and for a skeleton that may be two of a kind."""
        recipe = self
        if self.architecture == "temporal" and is_pair and not self.nodes:
            recipe = replace(self, architecture="paired", pose_width=2 * -(-self.pose_width // 2))
        if not self.grows_from:
            return recipe
        wider = min(max(math.sqrt(classes / self.grows_from), 1), _MOST_GROWTH)
        longer = max(wider, min(math.sqrt(3 * classes / self.grows_from), _EARLY_GROWTH))
        if longer == 1:
            return recipe
        return replace(
            recipe,
            pose_width=2 * round(recipe.pose_width * wider / 2),
            steps=round(recipe.steps * longer),
            spotting=recipe.spotting / longer,
            grows_from=0,
        )

    def steps_for(self, clips: int) -> int:
        if self.epochs is not None:
            return self.epochs * math.ceil(clips / self.batch_size)
        # A few clips need nearly as many steps as 600: the variations are most of what is learned.
        amount = max(clips, 500) / 600
        return max(round(self.steps * min(amount, 2 * math.sqrt(amount))), 1)

    @property
    def has_spotter(self) -> bool:
        return self.architecture != "paper" and self.spotter_width > 0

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
        spotter_width=22,
        spotter_layers=2,
        hindsight_width=4,
        grows_from=0,
        spotting=0.5,
        steps=1500,
        rate=0.01,
        matrix_decay=0.12,
        input_dropout=0.12,
        dropout=0.05,
        variation=Variation(build=0.07, strays=0.15),
    ),
    "micro": replace(
        _DEFAULT,
        name="micro",
        nodes=4,
        terms=2,
        wiring_rate=0.05,
        chunks=13,
        filters=12,
        pose_width=16,
        motion_width=16,
        spotter_width=11,
        spotter_layers=1,
        hindsight_width=0,
        grows_from=0,
        spotting=0.3,
        steps=4000,
        rate=0.01,
        matrix_decay=0.12,
        input_dropout=0.1,
        dropout=0.0,
        variation=Variation(build=0.05, strays=0.1),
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
        grows_from=0,
    ),
}


def resolve_recipe(recipe: str | Recipe) -> Recipe:
    if isinstance(recipe, Recipe):
        return recipe
    if recipe not in RECIPES:
        raise InputError(f"There is no recipe {recipe!r}. Choose from {', '.join(RECIPES)}.")
    return RECIPES[recipe]
