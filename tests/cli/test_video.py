"""From videos to a model and back, with a fake tracker, and a video in the camera's place."""

import json
from dataclasses import replace

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.tracking import camera
from tests.tracking.fakes import ACROSS, DOWN, fake_tracker, film, in_pixels

SESSION = [None] * 10 + ACROSS + [None] * 30 + DOWN + [None] * 30


@pytest.fixture(scope="module")
def folder(tmp_path_factory, quick):
    """With videos, and a model that was trained on their tracked files."""
    folder = tmp_path_factory.mktemp("video")
    for take in range(4):
        for label, places in (("across", ACROSS), ("down", DOWN)):
            film(folder / "videos" / label / f"{take}.mp4", [(x + take, y) for x, y in places])
    film(folder / "session.mp4", SESSION)
    with pytest.MonkeyPatch.context() as monkeypatch:
        fake_tracker(monkeypatch)
        cg.track(folder / "videos", folder / "tracked", tracker="hand", track_fps=25)
    data = cg.read_dataset(folder / "tracked")
    cg.SkeletonClassifier(replace(quick, spotter_width=0)).fit(data).save(folder / "model")
    return folder


@pytest.fixture(autouse=True)
def opened(folder, monkeypatch):
    monkeypatch.chdir(folder)
    return fake_tracker(monkeypatch)


def test_a_model_tracks_as_its_training_files_were_tracked(crispgraph, opened):
    assert cg.load("model").reading == {"tracker": "hand", "track_fps": 25}
    rows = json.loads(crispgraph("predict", "model", "videos", "--json").out)
    assert [row["label"] for row in rows] == ["across"] * 4 + ["down"] * 4
    assert cg.load("model").read("session.mp4").shape == (len(SESSION), 21, 3)
    assert set(opened) == {"hand"}


def test_a_model_of_other_recordings_gets_the_tracker_with_its_joints(opened):
    replace(cg.load("model"), reading={}).read("session.mp4")
    assert opened == ["hand"]


def test_train_takes_videos(crispgraph, brief_training, tmp_path):
    crispgraph("train", "videos", "-o", tmp_path / "m", "--weights", "here")
    assert cg.load(tmp_path / "m").reading == {"tracker": "body"}


@pytest.mark.parametrize("call", ["segment model", "count --model model", "stream model"])
def test_a_video_gives_what_its_tracked_file_gives(crispgraph, tmp_path, call):
    tracked = crispgraph("track", "session.mp4", "-o", tmp_path, "--tracker", "hand").out.strip()
    direct, kept = (
        crispgraph(*call.split(), one, "--json").out for one in ("session.mp4", tracked)
    )
    assert direct and direct == kept.replace(tracked, "session.mp4")


def test_the_camera_gives_the_events_of_the_video_in_its_place(crispgraph, monkeypatch):
    expected = crispgraph("stream", "model", "session.mp4").out
    assert [line.split()[0] for line in expected.splitlines()] == ["across", "down"]
    assert crispgraph("stream", "model", "--camera", "session.mp4").out == expected
    monkeypatch.setattr(camera, "_open", lambda av, name: av.open({"0": "session.mp4"}[name]))
    monkeypatch.setattr(camera, "keeping_up", iter)
    assert crispgraph("stream", "model", "--camera").out == expected


def test_record_waits_for_the_hand_and_adds_to_the_folder(crispgraph, tmp_path):
    call = ["record", tmp_path, "--camera", "session.mp4", "--tracker", "hand", "--pause", 0.2]
    crispgraph(*call, "--seconds", 0.4, "--takes", 1)
    saved = crispgraph(*call, "--seconds", 0.4).out.split()
    assert saved == [str(tmp_path / name) for name in ("002.csv", "003.csv")]
    take = cg.read_clip(saved[1])
    np.testing.assert_allclose(in_pixels(take), DOWN[1:], atol=0.3)
    np.testing.assert_allclose(take.times, np.arange(11) / 25)
    assert cg.read_dataset(tmp_path).reading["tracker"] == "hand"
    assert "mostly out of view" in crispgraph(*call, "--seconds", 1.2).err
    assert "ended before a take" in crispgraph(*call, "--seconds", 9, status=2).err
    assert len(list(tmp_path.iterdir())) == 3
