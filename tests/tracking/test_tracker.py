"""Geometry and following, with stand-ins for the networks; then the networks, where present."""

import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from crispgraph.tracking.finders import Found
from crispgraph.tracking.networks import Detector
from crispgraph.tracking.pictures import Shot, video_shots
from crispgraph.tracking.regions import Region
from crispgraph.tracking.settings import Tracking
from crispgraph.tracking.tracker import Tracker, follow
from crispgraph.tracking.weights import VARIABLE

BLANK = Image.new("RGB", (2000, 1000))


@given(st.floats(-np.pi, np.pi), st.floats(20, 80))
def test_a_cut_shows_the_places_that_its_region_names(angle, side):
    x, y = np.meshgrid(np.arange(200), np.arange(150))
    picture = Image.fromarray(np.dstack([x, y, x]).astype(np.uint8))
    region, middles = Region(100 + 70j, side * np.exp(1j * angle)), (np.arange(8) + 0.5) / 8
    cut = 255 * region.cut(picture, 8) + 0.5
    places = region.place(middles + 1j * middles[:, None])
    np.testing.assert_allclose(cut[..., 0] + 1j * cut[..., 1], places, atol=1.5)
    assert region.place(0.5) == pytest.approx(region.centre + region.up / 2)


def test_a_detector_merges_the_anchors_that_see_one_object():
    def network(pixels):
        assert pixels.max() == -1
        # Four cells, whose middles are at 4 and 12: x, y, width, height, and one key point.
        boxes = [[4, 0, 4, 4, 4, 1], [-3, 0, 4, 4, -3, 1], [0, 0, 2, 2, 0, 0], [0, 0, 9, 9, 0, 0]]
        return np.array(boxes, float), np.array([[5.0], [5.0], [1.0], [-1.0]])

    network.size = 16
    (side, places), (_, other) = Detector(network, {8: 1}, -1)(Image.new("RGB", (160, 80)))
    np.testing.assert_allclose([side, *places, other[0]], [40, 85, 85 + 10j, 40 + 80j])


class Scene:
    """A finder of `hands`, which maps each one's x to the side that it seems to be."""

    joints, searches = 1, 0

    def search(self, picture):
        self.searches += 1
        return [Region(x, 100j) for x in self.hands]

    def look(self, picture, region):
        near = [x for x in self.hands if abs(x - region.centre) < 50]
        return (
            Found(np.array([[near[0], 0, 0]]), Region(near[0], 100j), self.hands[near[0]])
            if near
            else None
        )


def followed(frames):
    tracker, places = Tracker(scene := Scene(), 2), []
    for scene.hands in frames:
        places.append(np.nan_to_num(tracker(BLANK)[:, 0]).tolist())
    return places, scene.searches


def test_hands_keep_their_slots_and_are_searched_for_only_when_missing():
    places, searches = followed([{500: 1}, {510: 1, 200: 0}, {520: 0, 210: 1}, {220: 0}])
    assert places == [[0, 500], [200, 510], [210, 520], [220, 0]] and searches == 3


def test_a_misjudged_hand_changes_its_slot():
    assert followed([{500: 0}, {500: 1}, {500: 1}])[0] == [[500, 0], [500, 0], [0, 500]]


@pytest.mark.parametrize("tracker", ["body", "hands"])
def test_the_networks_follow_a_real_person_however_the_picture_is_turned(tracker):
    pytest.importorskip("ai_edge_litert", reason="needs the video extra")
    if not (os.environ.get(VARIABLE) and (folder := os.environ.get("CRISPGRAPH_VIDEOS"))):
        pytest.skip(f"set {VARIABLE} to MediaPipe's weights, and CRISPGRAPH_VIDEOS to GMDCSA24")
    shots = list(video_shots(str(Path(folder, "Subject 1", "Fall", "13.mp4")), 5))[:10]
    turned = [Shot(picture.transpose(Image.Transpose.ROTATE_90), time) for picture, time in shots]
    plain, other = (
        np.array([joints for joints, _ in follow(own, Tracking(tracker))])
        for own in (shots, turned)
    )
    width, height = shots[0].picture.size
    back = np.stack([1000 - other[..., 1], other[..., 0]], axis=-1) * width / height
    assert np.nanmedian(np.linalg.norm(back - plain[..., :2], axis=-1)) < 25
