"""Following bodies or hands from picture to picture."""

from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np
from PIL import Image

from crispgraph.core.errors import InputError
from crispgraph.core.progress import Progress
from crispgraph.core.writing import PathLike
from crispgraph.skeleton.data.clip import Clip
from crispgraph.tracking.finders import BodyFinder, Finder, Found, HandFinder
from crispgraph.tracking.libraries import from_extra
from crispgraph.tracking.pictures import Shot, video_shots
from crispgraph.tracking.regions import Region
from crispgraph.tracking.settings import Tracking

# The height of every picture, so that a model does not depend on a camera's resolution.
HEIGHT = 1000
_SAME_ONE = 0.5
_MOST_TRUST = 15


class Tracker:
    """Searches a whole picture only while a slot is empty; otherwise looks where each one was."""

    def __init__(self, finder: Finder, slots: int) -> None:
        self._finder, self._slots, self._trust = finder, slots, 0
        self._unseen = np.full((finder.joints, 3), np.nan)
        self._regions: dict[int, Region] = {}

    def __call__(self, picture: Image.Image) -> np.ndarray:
        """(slots × joints, 3), with NaN for what is not seen."""
        seen: dict[int, Found] = {}
        for slot, region in self._regions.items():
            if found := self._another(picture, region, seen):
                seen[slot] = found
        for region in self._finder.search(picture) if len(seen) < self._slots else ():
            free = [slot for slot in range(self._slots) if slot not in seen]
            if free and _is_new(region, seen) and (found := self._another(picture, region, seen)):
                seen[found.side if found.side in free else free[0]] = found
        if self._slots == 2:
            seen = self._by_side(seen)
        self._regions = {slot: found.region for slot, found in seen.items()}
        blocks = [seen[at].joints if at in seen else self._unseen for at in range(self._slots)]
        return (np.vstack(blocks) * HEIGHT / picture.height).round(2).astype(np.float32)

    def _by_side(self, seen: dict[int, Found]) -> dict[int, Found]:
        """A hand's side is often misjudged for a moment, so slots change only on a run of votes."""
        votes = [
            1 if one.side == slot else -1 for slot, one in seen.items() if one.side is not None
        ]
        self._trust = min(self._trust + sum(votes), _MOST_TRUST) if seen else 0
        if self._trust >= 0:
            return seen
        self._trust = 0
        return {1 - slot: found for slot, found in seen.items()}

    def _another(
        self, picture: Image.Image, region: Region, seen: dict[int, Found]
    ) -> Found | None:
        found = self._finder.look(picture, region)
        return found if found and _is_new(found.region, seen) else None


def _is_new(region: Region, seen: dict[int, Found]) -> bool:
    return all(region.overlap(other.region) < _SAME_ONE for other in seen.values())


def open_finder(tracker: str, weights: PathLike | None) -> Finder:
    from_extra("ai_edge_litert")  # before any weights are fetched for it
    return HandFinder(weights) if tracker in ("hand", "hands") else BodyFinder(weights)


def follow(
    shots: Iterable[Shot], tracking: Tracking, weights: PathLike | None = None
) -> Iterator[tuple[np.ndarray, float]]:
    """The joints and the time of each shot. The networks load once there is a picture."""
    tracker = None
    for picture, time in shots:
        if tracker is None:
            finder = open_finder(tracking.tracker, weights)
            tracker = Tracker(finder, len(tracking.layout.joints) // finder.joints)
        yield tracker(picture), time


def track_video(
    path: str, tracking: Tracking, weights: PathLike | None = None, progress: Progress | None = None
) -> Clip:
    with closing(video_shots(path, tracking.track_fps, progress)) as shots:
        tracked = list(follow(shots, tracking, weights))
    if all(np.isnan(joints).all() for joints, _ in tracked):
        raise InputError(
            f"{path}: --tracker {tracking.tracker} finds nothing in any frame. "
            "Choose --tracker body or hand to suit the video, or remove it."
        )
    frames, times = map(np.array, zip(*tracked, strict=True))
    return Clip(frames, tracking.layout, times)
