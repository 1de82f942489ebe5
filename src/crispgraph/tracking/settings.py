"""Which tracker made a recording, and how: what a model remembers of it."""

import re
from typing import NamedTuple

from crispgraph.skeleton.body.layout import Layout
from crispgraph.skeleton.body.layouts import BUILT_IN

VIDEO_SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".webm", ".wmv")
# Models keep these names, so other weights or other units need a new one.
TRACKERS = {
    "body": BUILT_IN["mediapipe-pose"],
    "bodies": BUILT_IN["mediapipe-pose"].repeated(2),
    "hand": BUILT_IN["mediapipe-hand"],
    "hands": BUILT_IN["mediapipe-hands"],
}
DEFAULT_TRACKER = "body"

STAMP_COLUMN = "made_with"
STAMP_BYTES = 1 << 14  # enough for a header and the first row
_STAMP = re.compile(rf"crispgraph\s--tracker\s({'|'.join(TRACKERS)})\b(?:\s--track-fps\s(\d+))?")


class Tracking(NamedTuple):
    """One of `TRACKERS`, and the most frames a second that it is given."""

    tracker: str = DEFAULT_TRACKER
    track_fps: int | None = None

    @property
    def layout(self) -> Layout:
        return TRACKERS[self.tracker]

    @property
    def stamp(self) -> str:
        """The text by which a recording tells how it was made."""
        rate = f" --track-fps {self.track_fps}" if self.track_fps else ""
        return f"crispgraph --tracker {self.tracker}{rate}"


def stamped_tracking(text: str) -> Tracking | None:
    match = _STAMP.search(text)
    return Tracking(match[1], int(match[2]) if match[2] else None) if match else None


def is_video(path: str) -> bool:
    return path.lower().endswith(VIDEO_SUFFIXES)
