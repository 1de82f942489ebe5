"""Tiny videos of a white square, and a finder that takes the square for a hand or a body."""

from fractions import Fraction

import av
import numpy as np

from crispgraph.tracking import tracker
from crispgraph.tracking.finders import Found
from crispgraph.tracking.regions import Region

WIDTH, HEIGHT = 96, 64
ACROSS = [(10 + 6 * step, 20) for step in range(12)]
DOWN = [(30, 8 + 4 * step) for step in range(12)]


def film(path, places=ACROSS, milliseconds=None, degrees=0, mirrored=False, squeeze=1):
    """A player shows the square at each (x, y), or not at None, however the pixels are stored."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as video:
        stream = video.add_stream("mpeg4", rate=25)
        stream.codec_context.time_base = Fraction(1, 1000)
        stream.codec_context.sample_aspect_ratio = Fraction(squeeze)
        stream.codec_context.height, stream.codec_context.width = (
            (WIDTH, HEIGHT) if degrees % 180 else (HEIGHT, WIDTH // squeeze)
        )
        stream.set_display_rotation(degrees, hflip=mirrored)
        for number, place in enumerate(places):
            shown = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
            if place:
                shown[place[1] - 4 : place[1] + 4, place[0] - 4 : place[0] + 4] = 255
            stored = np.rot90(shown[:, :: -squeeze if mirrored else squeeze], -degrees // 90)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(stored), format="rgb24")
            frame.time_base = Fraction(1, 1000)
            frame.pts = milliseconds[number] if milliseconds else 40 * number
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return path


class SquareFinder:
    """Joint 0 is the square's centre, and the others take a shape that depends on its place."""

    def __init__(self, joints):
        self.joints = joints
        self.shapes = np.random.default_rng(0).normal(size=(3, joints, 3))
        self.shapes[:, 0] = 0

    def search(self, picture):
        yield Region.around(picture)

    def look(self, picture, region):
        rows, columns = np.nonzero(np.asarray(picture)[..., 0] > 128)
        if not len(rows):
            return None
        x, y = columns.mean() + 0.5, rows.mean() + 0.5
        shape = np.tensordot([5, x / 20, y / 20], self.shapes, 1)
        return Found(shape + np.array([x, y, 0]), Region(complex(x, y), -8j))


def fake_tracker(monkeypatch):
    """Returns a list, which gains the tracker's name for each video or camera that is tracked."""
    opened = []

    def open_finder(name, weights):
        opened.append(name)
        return SquareFinder(21 if name.startswith("hand") else 33)

    monkeypatch.setattr(tracker, "open_finder", open_finder)
    return opened


def in_pixels(clip):
    """The square's places."""
    return np.asarray(clip)[:, 0, :2] * HEIGHT / tracker.HEIGHT
