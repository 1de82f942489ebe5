"""A case, and its row of the table."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from benchmarks.everything.timing import PATIENCE, costs

HEADER = ["job", "input", "time", "growth", "× limit", "peak MB"]
HEADER += ["fastest peer or baseline", "its time", "its MB", "speed", "others, and notes"]


class Work(NamedTuple):
    """The least that a job needs: multiply-adds in float32 (one in float64 is two), and bytes."""

    multiply_adds: float = 0
    bytes_moved: float = 0


@dataclass
class Case:
    """`ours` and each of `peers` are called without arguments, on an input of `size` `unit`.

    A job's first case is run once before it is timed, unless it `is_warm`. `note` is called last.
    """

    job: str
    size: int
    unit: str
    ours: Callable
    peers: dict[str, Callable] = field(default_factory=dict)
    work: Work | None = None
    is_warm: bool = False
    patience: float = PATIENCE
    note: Callable[[], str] | None = None


@cache
def paces():
    """What this machine does in a second: a large matrix product, and a copy past its caches."""
    square, source, target = (np.ones(s, np.float32) for s in [(1024, 1024), 1 << 25, 1 << 25])
    product, copy = costs([lambda: square @ square, partial(np.copyto, target, source)])
    return Work(len(square) ** 3 / product.seconds, 2 * source.nbytes / copy.seconds)


def machine():
    arithmetic, memory = (pace / 1e9 for pace in paces())
    return f"Limits: {arithmetic:.0f} billion multiply-adds and {memory:.0f} GB a second."


def rounded(number, digits=2):
    return f"{float(f'{number:.{digits}g}'):,g}"


def duration(seconds):
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{rounded(scale * seconds, 3)} {unit}"


def megabytes(cost):
    return f"{cost.megabytes:,.0f}" if cost.megabytes >= 1 else "<1"


def rows(cases):
    first_paces = {}
    for case in cases:
        actions = [case.ours, *case.peers.values()]
        if not (case.is_warm or case.job in first_paces):
            for action in actions:
                action()
        ours, *theirs = costs(actions, case.patience)
        pace = ours.seconds / case.size
        growth = rounded(pace / first_paces[case.job]) if case.job in first_paces else ""
        first_paces.setdefault(case.job, pace)
        limit = case.work and rounded(ours.seconds / np.divide(case.work, paces()).max())
        ranked = sorted(zip(theirs, case.peers, strict=True))
        speeds = [f"{rounded(cost.seconds / ours.seconds)}×" for cost, _ in ranked]
        fastest = [""] * 4
        if ranked:
            cost, name = ranked[0]
            fastest = [name, duration(cost.seconds), megabytes(cost), speeds[0]]
        notes = [f"{name} {speed}" for (_, name), speed in zip(ranked, speeds, strict=True)][1:]
        notes += [case.note()] if case.note else []
        given = f"{case.size:,} {case.unit}" if case.unit else ""
        own = duration(ours.seconds), growth, limit or "", megabytes(ours)
        yield case.job, given, *own, *fastest, "; ".join(notes)
