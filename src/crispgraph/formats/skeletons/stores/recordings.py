"""The whole recordings in a store's index."""

from typing import Any

import numpy as np

from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.data.dataset import Recording, Span
from crispgraph.skeleton.data.stored_clips import MappedFrames, StoredClips
from crispgraph.skeleton.data.stored_recordings import Details, StoredRecordings

Place = tuple[int, int, int]
"""A first frame in the store, the one after the last, and their checksum."""


def entry_of(recording: Recording, place: Place) -> dict[str, Any]:
    entry = {name: getattr(recording, name) for name in ("spans", "source", "subject", "split")}
    return entry | {"frames": place, "timed": recording.times is not None}


def recordings_of(
    entries: list[dict[str, Any]], frames: MappedFrames, layout: Layout, stamps: np.ndarray
) -> StoredRecordings:
    """`stamps` are the times of those recordings that have some, end to end."""
    places = np.array([entry["frames"] for entry in entries], dtype=np.int64)
    times: list[Any] = []
    details, used = [], 0
    for entry, (start, stop, _) in zip(entries, places.tolist(), strict=True):
        if not 0 <= start < stop <= len(frames.array):
            raise ValueError("its recordings do not fit its frames")
        details.append(_details(entry, stop - start))
        times.append(stamps[used : (used := used + stop - start)] if entry["timed"] else None)
    if used != len(stamps):
        raise ValueError("its times do not fit its recordings")
    return StoredRecordings(StoredClips(frames, places, layout, times), details)


def _details(entry: dict[str, Any], length: int) -> Details:
    spans = [Span(*span) for span in entry["spans"]]
    if not (
        all(tuple(map(type, span)) == (str, int, int) for span in spans)
        and all(0 <= span.start <= span.end < length for span in spans)
        and isinstance(entry["source"], str)
        and all(isinstance(entry[name], str | None) for name in ("subject", "split"))
    ):
        raise ValueError("its marks do not fit its recordings")
    return spans, entry["source"], entry["subject"], entry["split"]
