from dataclasses import replace

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.skeleton.live.detector import Detector


def test_lengths_are_in_ticks_with_room_for_another_pace(detector):
    assert detector.shortest == pytest.approx([15 / 2.5 / 3] * 8)
    assert detector.longest == pytest.approx([25] * 6 + [10, 25])
    assert (detector.kept, detector.threshold) == (33, 0.7)


@pytest.mark.parametrize(
    ("frames", "rate", "tick"), [(7, None, 1), (32, 30, 2), (160, None, 10), (160, 40, 4)]
)
def test_without_a_spotter_a_tick_is_a_sixteenth_of_a_gesture_or_a_tenth_of_a_second(
    scanner, profiled, frames, rate, tick
):
    model = profiled(scanner, rate, shortest=frames / 2, longest=frames * 2)
    assert Detector(model, None).tick == tick


@pytest.mark.parametrize(
    ("profile", "first", "last", "count"),
    [
        ({}, 6, 75, 9),
        ({"least_movement": 0}, 6, 30, 6),
        ({"shortest": 1, "longest": 1, "least_movement": 0}, 4, 4, 1),
        ({"shortest": 60, "longest": 9000}, 8, 512, 14),
    ],
)
def test_windows_span_every_length_in_steps_of_1_4_at_most(
    scanner, profiled, profile, first, last, count
):
    detector = Detector(profiled(scanner, **profile), None)
    assert detector.windows == pytest.approx(np.geomspace(first, last, count))
    assert detector.power == 1


def test_the_past_that_is_kept_is_bounded_and_shortest_on_a_microcontroller(micro, pair, profiled):
    def kept(model, longest):
        return Detector(profiled(model, longest=longest), model.spotter).kept

    assert (kept(pair, 15), kept(pair, 900), kept(micro, 900)) == (32, 96, 48)


def test_background_classes_are_known_by_name(micro):
    names = ["No gesture", "IDLE", "none", "nonet", "a", "b", "c", "d"]
    model = replace(micro, classes_=np.array(names))
    assert Detector(model, None).audible.tolist() == [0] * 3 + [1] * 5
    assert Detector(model, None, background=[]).audible.all()
    with pytest.raises(cg.InputError, match="no class 'z'"):
        Detector(model, None, background=["a", "z"])


def test_a_threshold_is_from_0_which_rejects_nothing_to_1(micro, profiled):
    assert Detector(profiled(micro), None, 1).least_movement == pytest.approx([0.4] * 8)
    assert not Detector(micro, None, 0).least_movement.any()
    for threshold in (-0.01, 1.01, np.nan):
        with pytest.raises(cg.InputError, match="from 0 to 1"):
            Detector(micro, None, threshold)
