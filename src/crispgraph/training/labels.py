"""Labels, and the choice of those that validate."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from torch import Tensor

from crispgraph.core.errors import InputError
from crispgraph.graph.adjacency import as_numpy

UNKNOWN = -1
FOLDS = 5
FEW_CLASSES = 5
MANY_CLASSES = 20
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?")


def as_labels(labels: Iterable[Any], count: int, thing: str) -> list[Any]:
    """Plain strings and numbers, with None for a missing one."""
    values = np.asarray(as_numpy(labels) if isinstance(labels, Tensor) else labels, dtype=object)
    if values.shape != (count,):
        raise InputError(
            f"There are {count:,} {thing}s and labels of shape {values.shape}. "
            f"Give one label for each {thing}."
        )
    plain = [v.item() if isinstance(v, np.generic | Tensor) else v for v in values.tolist()]
    return [v if isinstance(v, str | Real) and v == v and v != "" else None for v in plain]


def as_node_labels(labels: Iterable[Any], count: int) -> list[Any]:
    # NumPy turns the −1 in a list of strings into "-1".
    return [None if v in (UNKNOWN, "-1") else v for v in as_labels(labels, count, "node")]


def encode(labels: list[Any]) -> tuple[np.ndarray, np.ndarray]:
    """The classes, and each label's position among them, or `UNKNOWN`."""
    distinct = set(labels) - {None}
    if len({isinstance(label, str) for label in distinct}) > 1:
        raise InputError("The labels mix strings and numbers. Use one or the other.")
    if len(distinct) < 2:
        raise InputError(
            f"The known labels are {sorted(distinct)}, and a classifier needs at least two "
            "classes. Label examples of another; for a node, −1 means unknown."
        )
    _refuse_measurements(labels)
    classes = sorted(distinct)
    position = {label: index for index, label in enumerate(classes)}
    return np.array(classes), np.array([position.get(label, UNKNOWN) for label in labels])


def look_measured(labels: Iterable[Any]) -> bool:
    counts = Counter(label for label in labels if label is not None)
    numbers = {label: value for label in counts if (value := as_number(label)) is not None}
    # A column of measurements may hold a few remarks, such as "<0.1".
    if not numbers or len(numbers) < 0.8 * len(counts):
        return False
    return _are_measured(np.array([*numbers.values()]), np.array([counts[n] for n in numbers]))


def _refuse_measurements(labels: list[Any]) -> None:
    if look_measured(labels):
        counts = Counter(label for label in labels if label is not None)
        numbers = [label for label in counts if as_number(label) is not None]
        first = numbers[:3]
        raise InputError(
            f"The labels look like measurements, not classes: {len(numbers):,} different numbers "
            f"among {counts.total():,} labels, such as {', '.join(map(str, first))}. Use a "
            "regressor, or group them into ranges, such as low and high. If each is a class, put "
            f"a word before it, as in 'class {first[0]}'."
        )


def as_number(label: Any) -> float | None:
    text = str(label).replace("−", "-").strip(" %")
    value = float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else math.inf
    return value if abs(value) < 2**53 else None


def _are_measured(values: np.ndarray, counts: np.ndarray) -> bool:
    """Classes are few, or repeat, or are numbered in a row. `values` are distinct."""
    seldom_repeat = 2 * len(values) > counts.sum()
    if (values % 1 == 0).all():
        if len(values) <= MANY_CLASSES or not seldom_repeat:
            return False
        steps = (values - values.min()).astype(np.int64)
        return bool(steps.max() > 2 * len(values) * np.gcd.reduce(steps))
    if len(values) > FEW_CLASSES:
        return bool(seldom_repeat or len(values) > MANY_CLASSES)
    finely_written = ~np.isclose(values, values.round(2), rtol=2e-7, atol=0)
    return bool(seldom_repeat and finely_written.mean() > 0.5)


def as_all_labels(labels: Iterable[Any], count: int, thing: str) -> list[Any]:
    """`as_labels`, where no label may be missing and −1 is a class like any other."""
    given = as_labels(labels, count, thing)
    if None in given:
        raise InputError(
            f"{thing.capitalize()} {given.index(None)} has no label. Give it one string or number, "
            "or leave it out."
        )
    return given


def encode_all(labels: Iterable[Any], count: int, thing: str) -> tuple[np.ndarray, np.ndarray]:
    return encode(as_all_labels(labels, count, thing))


def deal(targets: np.ndarray, share: float, random: np.random.Generator) -> np.ndarray:
    """(FOLDS, examples): masks over that share of each class. Up to a fifth, they are disjoint.

    None has an example that is unlabelled, or the only one of its class.
    """
    counts = np.bincount(targets[targets != UNKNOWN])
    spare = random.permutation(np.flatnonzero((targets != UNKNOWN) & (counts[targets] > 1)))
    places = np.arange(-1, len(spare)) - np.arange(FOLDS)[:, None]
    masks = np.zeros((FOLDS, len(targets)), bool)
    # An example is taken wherever the running share passes a whole number.
    is_taken = np.diff(np.floor(places * share + 1e-9)) > 0
    masks[:, spare[np.argsort(targets[spare], kind="stable")]] = is_taken
    return masks


def deal_with_copies(
    targets: np.ndarray, digests: np.ndarray, share: float, random: np.random.Generator
) -> np.ndarray:
    """`deal`, where examples with one digest count once and stay together."""
    _, firsts, groups = np.unique(digests, return_index=True, return_inverse=True)
    originals = np.full(len(targets), UNKNOWN)
    originals[firsts] = targets[firsts]
    return deal(originals, share, random)[:, firsts[groups]]


def validation_loss(probabilities: np.ndarray, targets: np.ndarray) -> float:
    """The error rate plus the Brier score.

    The first alone is too coarse on few examples, and cross-entropy would stop at the first
    confident mistakes, long before accuracy peaks.
    """
    right = probabilities[np.arange(len(targets)), targets]
    brier = ((probabilities**2).sum(axis=1) - 2 * right + 1).mean()
    return float(brier + (probabilities.argmax(axis=1) != targets).mean())
