"""Speed, size and place: what the network ignores, for classes that differ in nothing else.

Such classes form a *family*. The network gives each family its probability, and the cues share it
out, so every other class keeps its tolerance of frame rates, units and a step aside.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from crispgraph.core.arrays import Array, Namespace
from crispgraph.core.errors import InputError
from crispgraph.skeleton.model.networks.geometry import bones_and_size

CUES = {"speed": slice(0, 1), "size": slice(1, 2), "place": slice(2, None)}
"""The rows that each takes among `cue_values`."""

# Student's t, whose heavy tails leave a clip that is far from every class to the network.
_FREEDOM = 8.0
_FAINT = 1e-6


def checked_choices(choices: Mapping[str, bool] | None) -> dict[str, bool]:
    if not isinstance(choices, Mapping | None):
        raise InputError("Give the cues as a dict, such as {'speed': True, 'place': False}.")
    for name, choice in (choices or {}).items():
        if name not in CUES:
            raise InputError(f"There is no cue {name!r}. Choose from {', '.join(CUES)}.")
        if not isinstance(choice, bool | np.bool_ | None):
            raise InputError(f"The cue {name} is True, False or None, not {choice!r}.")
    return {name: bool(one) for name, one in (choices or {}).items() if one is not None}


def cue_values(xp: Namespace, chunks: Array, anatomy: Mapping[str, Array], seconds: Array) -> Array:
    """(2 + coordinates, clips): the logs of the duration and of the size, and the mean place."""
    usual = anatomy["size"]
    size = bones_and_size(xp, chunks, anatomy)[2] / usual
    logs = [xp.log(xp.reshape(one, (1, -1))) for one in (seconds, size)]
    return xp.concat([*logs, xp.mean(chunks, axis=(1, 2)) / usual], axis=0)


@dataclass(frozen=True)
class Cues:
    """Each array has a row for each class.

    Attributes:
        families: the first class of its family, or −1.
        centres: the mean of its `cue_values`.
        gains: one over their spread within the family's classes, or 0 for a cue that is not used.
        trust: from 0 to 1, how far the network counts within the family.
    """

    families: np.ndarray
    centres: np.ndarray
    gains: np.ndarray
    trust: np.ndarray

    def weigh(self, xp: Namespace, probabilities: Array, values: Array) -> Array:
        """The probabilities (classes, clips), shared out anew within each family."""
        firsts = np.unique(self.families[self.families >= 0])
        members = (self.families == firsts[:, None]).astype(np.float32)
        offsets = (values[None, :, :] - self.centres[:, :, None]) * self.gains[:, :, None]
        surprise = xp.log(1 + xp.minimum(xp.sum(offsets * offsets, axis=1), 1e5) / _FREEDOM)
        odds = xp.exp(self.trust * xp.log(probabilities + _FAINT) - (_FREEDOM + 1) / 2 * surprise)
        factors = members.T @ ((members @ probabilities) / (members @ odds))
        return odds * factors + probabilities * (1 - members.sum(axis=0)[:, None])

    def classes_of(self, cue: str) -> np.ndarray:
        """A mask of those for which this cue counts."""
        return self.gains[:, CUES[cue]].max(axis=1) > 0

    def arrays(self) -> dict[str, np.ndarray]:
        """Only the rows of the `classes` that have a family."""
        own = np.flatnonzero(self.families >= 0).astype(np.int32)
        return {"classes": own} | {name: rows[own] for name, rows in asdict(self).items()}

    @classmethod
    def restore(cls, arrays: dict[str, np.ndarray], classes: int) -> "Cues":
        whole = {}
        for name, blank in {"families": -1, "centres": 0, "gains": 0, "trust": 1}.items():
            whole[name] = np.full((classes, *arrays[name].shape[1:]), blank, arrays[name].dtype)
            whole[name][arrays["classes"]] = arrays[name]
        return cls(**whole)

    def check(self, classes: int, coordinates: int) -> None:
        table = classes, 2 + coordinates
        shapes = [array.shape for array in asdict(self).values()]
        if shapes != [(classes,), table, table, (classes, 1)] or not (
            all((abs(array) < 1e12).all() for array in asdict(self).values())
            and ((self.trust >= 0) & (self.trust <= 1)).all()
        ):
            raise ValueError("its cues do not fit the rest")
