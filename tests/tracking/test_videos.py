"""Videos as recordings: pictures, times, and what folders with videos give."""

import sys

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.tracking import camera
from crispgraph.tracking.settings import TRACKERS
from tests.tracking.fakes import ACROSS, DOWN, fake_tracker, film, in_pixels


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    return fake_tracker(monkeypatch)


@pytest.fixture
def videos(tmp_path):
    for take in (1, 2):
        film(tmp_path / "videos" / "across" / f"{take}.mp4", ACROSS[take:])
        film(tmp_path / "videos" / "down" / f"{take}.MOV", DOWN[take:])
    return tmp_path / "videos"


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_joints_are_where_a_player_shows_them(tmp_path, degrees, mirrored):
    clip = cg.read_clip(film(tmp_path / "a.mp4", degrees=degrees, mirrored=mirrored))
    np.testing.assert_allclose(in_pixels(clip), ACROSS, atol=0.3)


def test_pixels_that_are_not_square_are_stretched(tmp_path):
    clip = cg.read_clip(film(tmp_path / "a.mp4", squeeze=2))
    np.testing.assert_allclose(in_pixels(clip), ACROSS, atol=0.6)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "12:30 100%d.mov"])
def test_each_frame_keeps_its_own_time(tmp_path, name):
    stamps = [500, 520, 540, 700, 733, 1500]
    clip = cg.read_clip(film(tmp_path / name, [*ACROSS[:4], None, ACROSS[5]], stamps))
    np.testing.assert_allclose(clip.times, np.subtract(stamps, 500) / 1000)
    assert np.isnan(clip).all(axis=(1, 2)).tolist() == [False] * 4 + [True, False]


def test_a_lower_rate_takes_the_first_frame_of_each_period(tmp_path):
    clip = cg.read_clip(film(tmp_path / "a.mp4"), track_fps=10)
    np.testing.assert_allclose(clip.times, [0, 0.12, 0.2, 0.32, 0.4])


@pytest.mark.parametrize("tracker", TRACKERS)
def test_tracked_files_read_as_their_videos_do(videos, tmp_path, tracker):
    cg.track(videos, tmp_path / "out", tracker=tracker, track_fps=20)
    direct = cg.read_dataset(videos, tracker=tracker, track_fps=20, weights="here")
    kept = cg.read_dataset(tmp_path / "out")
    assert kept.labels == direct.labels == ["across", "across", "down", "down"]
    assert kept.reading == direct.reading == {"tracker": tracker, "track_fps": 20}
    assert kept.layout.joints == direct.layout.joints
    for one, other in zip(kept.clips, direct.clips, strict=True):
        np.testing.assert_array_equal(one, other)
        np.testing.assert_allclose(one.times, other.times)


def test_many_tracked_files_and_a_store_keep_their_tracker(videos, tmp_path):
    first = cg.track(videos, tmp_path / "out", tracker="hand")[0].recording
    for number in range(70):
        first.with_stem(f"copy{number}").write_text(first.read_text())
    assert cg.write_store(tmp_path / "out", tmp_path / "a.clips").reading == {"tracker": "hand"}


def test_videos_beside_recordings_are_passed_over(videos, opened):
    cg.track(videos, videos)
    opened.clear()
    data = cg.read_dataset(videos)
    assert [source[-4:] for source in data.sources] == [".csv"] * 4 and not opened


def test_notes_beside_videos_are_passed_over(videos):
    (videos / "about.csv").write_text("Name,Length,Description\n1.mp4,8,Sitting down on the bed\n")
    assert len(cg.read_dataset(videos).clips) == 4


def test_names_and_manifests_label_videos(tmp_path):
    film(tmp_path / "across_1.mp4"), film(tmp_path / "down_1.mp4", DOWN)
    assert cg.read_dataset(tmp_path).labels == ["across", "down"]
    (tmp_path / "marks.csv").write_text("path,label,start_time,end_time\ndown_1.mp4,dip,0.08,0.2\n")
    (clip,) = cg.read_dataset(tmp_path).clips
    np.testing.assert_allclose(in_pixels(clip), DOWN[2:6], atol=0.3)


def test_only_what_is_not_done_is_tracked(videos, tmp_path, opened):
    cg.track(sorted(videos.glob("*/1.*")), out := tmp_path / "out")
    shares = []
    results = cg.track(videos, out, progress=lambda done, total: shares.append(done / total))
    assert [one.was_done for one in results] == [True, False, True, False] and len(opened) == 4
    assert results[3].recording == out / "down" / "2.csv"
    assert shares == sorted(shares) and 0.9 < shares[-1] <= 1


def test_a_file_from_another_video_or_tracker_is_neither_trusted_nor_replaced(videos, tmp_path):
    (done,) = cg.track(videos / "across" / "1.mp4", tmp_path)
    before = done.recording.read_bytes()
    for video, tracker in ((done.video, "hand"), (videos / "down" / "1.MOV", "body")):
        with pytest.raises(cg.InputError, match="was not made from"):
            cg.track(video, tmp_path, tracker=tracker)
    assert done.recording.read_bytes() == before
    film(done.video.with_suffix(".mov"))
    with pytest.raises(cg.InputError, match="would both become"):
        cg.track(videos, tmp_path)


def test_bad_videos_are_listed_once_the_others_are_written(videos, tmp_path):
    film(videos / "across" / "0.mp4", [None] * 3)
    (videos / "across" / "list.mp4").write_text("ffconcat version 1.0\nfile 1.mp4\n")
    (videos / "across" / "nil.mp4").touch()
    with pytest.raises(cg.InputError, match=r"(?s)3 of 7.*finds nothing.*list.mp4 cannot be read"):
        cg.track(videos, tmp_path / "out")
    assert len(list(tmp_path.glob("out/*/*"))) == 4


def test_the_missing_extra_is_named_once(videos, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    for call in (cg.read_dataset, lambda path: cg.track(path, tmp_path / "out")):
        with pytest.raises(cg.InputError) as error:
            call(videos)
        assert str(error.value).count("crispgraph[video]") == 1


def test_a_slow_tracker_drops_the_cameras_frames(monkeypatch):
    clock = [0]
    monkeypatch.setattr(camera.time, "monotonic", lambda: clock[0])
    taken = []
    for _, seconds in camera.keeping_up((None, seconds) for seconds in range(10)):
        taken.append(seconds)
        clock[0] += 2.5 if seconds < 5 else 0.5
    assert taken == [0, 3, 6, 7, 8, 9]
