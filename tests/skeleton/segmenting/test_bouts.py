"""From what the two networks say, written by hand, to bouts. A tick is 3 frames."""

from dataclasses import replace

import numpy as np
import pytest

from crispgraph.skeleton.live.detector import Detector
from crispgraph.skeleton.live.stream import Event
from crispgraph.skeleton.model.clip_model import ClipModel
from crispgraph.skeleton.model.readout import Looks
from crispgraph.skeleton.segmenting import bouts
from crispgraph.skeleton.segmenting.sightings import Sightings

LASTING, BACKGROUND, NONE = 6, 7, 8


@pytest.fixture
def found(pair, profiled, monkeypatch):
    """Each frame's coordinates are its row plus 1, so the fake networks know where they are."""

    def find(ticks, lost=slice(0), rate=30, is_always_on=False, edge=-1.0, **looks):
        rows = np.arange(len(ticks) * rate // 10)
        frames = np.float32(1 + rows)[:, None, None] * np.ones((42, 3), np.float32)
        frames[lost] = np.nan

        def sightings(_, __, frames, bounds, ___):
            own = ticks[int(frames[0, 0, 0] - 1) * 10 // rate :][: round(bounds[-1])]
            yield Sightings(0.75 * np.eye(9)[own] + 0.25 * np.eye(9)[NONE], np.full(len(own), edge))

        def look(_, clips):
            find.clips = [(clip[0, 0, 0] - 1, clip[-1, 0, 0] - 1) for clip in clips]
            shares = np.eye(8)[[ticks[int(a) * 10 // rate] for a, _ in find.clips]]
            given = {"wholeness": 1, "familiarity": 2, "movement": 1, "edges": 0} | looks
            return Looks(shares, **{n: np.full((len(clips), 1), one) for n, one in given.items()})

        monkeypatch.setattr(bouts, "sightings", sightings)
        monkeypatch.setattr(ClipModel, "looks", look)
        lasting = [number == LASTING for number in range(8)]
        spotter = replace(pair.spotter, lasting=lasting, power=0.5, is_always_on=is_always_on)
        detector = Detector(profiled(pair), spotter, background=["wave"])
        own = bouts.find_bouts(detector, frames, 50 + rows / rate, "")
        return [(*bout[:3], round(bout.confidence, 2)) for bout in own]

    return find


SURE = round(0.75**0.5, 2)
TICKS = [NONE] * 3 + [0] * 4 + [1] * 3 + [BACKGROUND] * 3 + [2] * 3


@pytest.mark.parametrize("each", [1, 3, 6])
def test_bouts_have_their_ticks_frames_at_any_frame_rate(found, each):
    spans = [(0, 3, 7), (1, 7, 10), (2, 13, 16)]
    expected = [(target, each * a, each * b - 1, SURE) for target, a, b in spans]
    assert found(TICKS, rate=10 * each) == expected


def test_the_clip_network_rejects_what_is_doubtful_or_too_still(found):
    assert found([0] * 5, wholeness=0.49, movement=0.21) == [
        (0, 0, 14, round((0.75 * 0.7) ** 0.5, 2))
    ]
    assert found([0] * 5, wholeness=0.4) == found([0] * 5, movement=0.19) == []


def test_an_ethogram_takes_the_spotters_word_and_no_brief_bout(found):
    assert found([0] * 5 + [1] + [0] * 5, is_always_on=True, movement=0) == [(0, 0, 32, 0.68)]
    assert len(found([0] * 5 + [1] + [0] * 5)) == 3


def test_a_lasting_class_is_judged_by_its_end_and_no_edge_parts_it(found):
    assert found([0] * 30 + [LASTING] * 30) == [(0, 0, 89, SURE), (LASTING, 90, 179, SURE)]
    assert found.clips == [(0, 89), (150, 179)]
    assert [len(found([target] * 4, edge=1.0)) for target in (0, LASTING)] == [4, 1]


@pytest.mark.parametrize(
    ("is_always_on", "frames", "is_broken"),
    [(False, 14, False), (False, 15, True), (True, 147, False), (True, 150, True)],
)
def test_a_lapse_breaks_a_bout_after_half_a_second_or_five_in_an_ethogram(
    found, is_always_on, frames, is_broken
):
    spans = found([0] * 60, lost=slice(9, 9 + frames), is_always_on=is_always_on)
    assert [one[1:3] for one in spans] == ([(0, 8), (9 + frames, 179)] if is_broken else [(0, 179)])


def test_only_touching_bouts_of_a_lasting_class_are_joined():
    given = [
        (1, 0, 4, 0.8),
        (1, 5, 6, 0.9),
        (1, 7, 7, 0.7),
        (1, 9, 9, 1),
        (0, 10, 11, 1),
        (0, 12, 13, 1),
    ]
    joined = bouts._joined([bouts.Bout(*one) for one in given], np.array([0, 1]))
    assert joined == [(1, 0, 7, 0.9), *given[3:]]


def test_without_hindsight_events_become_bouts_that_do_not_overlap(micro, monkeypatch):
    events = [
        ("grab", 49, 50.42),
        ("wave", 50.2, 50.4),
        ("circle", 50.3, 50.5),
        ("grab", 50.76, 60),
    ]
    monkeypatch.setattr(bouts, "detect", lambda *_: [[(Event(*one, 0.8), 0) for one in events]])
    given = Detector(micro, micro.spotter), np.ones((10, 21, 3)), 50 + np.arange(10) / 10, ""
    assert bouts.find_bouts(*given) == [(1, 0, 4, 0.8), (0, 5, 5, 0.8), (1, 8, 9, 0.8)]
