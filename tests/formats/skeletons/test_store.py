import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.utils import _safe_indexing

import crispgraph as cg
from crispgraph.formats.skeletons import write as store_writing
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.formats.skeletons.write import write_store
from crispgraph.skeleton.data import stored_clips
from crispgraph.skeleton.learning import chunk_cache


@pytest.fixture
def folder(tmp_path, gestures):
    for number, (clip, label, who) in enumerate(zip(*gestures, strict=True)):
        (tmp_path / "data" / label).mkdir(parents=True, exist_ok=True)
        clip = clip.copy()
        clip[2:5, number % 21] = np.nan
        np.save(tmp_path / "data" / label / f"subject{who}_{number}.npy", clip)
    return tmp_path / "data"


def assert_same(stored, read):
    for name in ("labels", "sources", "subjects", "splits", "layout", "reading"):
        assert getattr(stored, name) == getattr(read, name)
    np.testing.assert_equal(list(stored.clips), read.clips)
    np.testing.assert_equal(stored.times, read.times)
    assert stored.untrimmed == read.untrimmed
    assert_same_recordings(stored.recordings, read.recordings)


def assert_same_recordings(stored, read):
    for ours, theirs in zip(stored, read, strict=True):
        np.testing.assert_equal(vars(ours), vars(theirs))
        np.testing.assert_equal(ours.frames.times, theirs.times)
        assert ours.frames.layout == theirs.frames.layout and not ours.frames.flags.writeable


@pytest.mark.parametrize("part_bytes", [1, 50_000, 1 << 28])
@pytest.mark.parametrize("options", [{}, {"fps": 25, "joints": "0-8"}, {"window": 10}])
def test_a_store_holds_what_reading_gives(folder, tmp_path, monkeypatch, part_bytes, options):
    monkeypatch.setattr(store_writing, "PART_BYTES", part_bytes)
    monkeypatch.setattr(stored_clips, "CLIPS_BETWEEN_RELEASES", 3)
    assert_same(write_store(folder, tmp_path / "s", **options), cg.read_dataset(folder, **options))


@pytest.fixture
def manifest(hand, tmp_path):
    """Of three recordings, only the second has times, and the third has no marks."""
    np.save(tmp_path / "a.npy", hand(30))
    np.savez(tmp_path / "b.npz", keypoints=hand(20, 1), times=np.arange(20) / 10)
    np.save(tmp_path / "c.npy", hand(9, 2))
    (tmp_path / "manifest.csv").write_text(
        "path,label,start,end,subject,split\na.npy,a,1,9,ann,train\na.npy,b,5,12,ann,train\n"
        "b.npz,A,0,7,bob,test\nc.npy,b,,,cy,train\n"
    )
    return tmp_path / "manifest.csv"


@pytest.mark.parametrize("part_bytes", [1, 1 << 28])
@pytest.mark.parametrize("options", [{}, {"fps": 25, "joints": "0-8"}, {"window": 4}])
def test_marked_recordings_are_kept_whole(manifest, tmp_path, monkeypatch, part_bytes, options):
    monkeypatch.setattr(store_writing, "PART_BYTES", part_bytes)
    stored = write_store(manifest, tmp_path / "s", **options)
    assert_same(stored, cg.read_dataset(manifest, **options))
    assert [len(one.frames) for one in stored.recordings] == [30, 20, 9]
    read = cg.read_untrimmed(manifest, **options)
    assert_same_recordings(cg.read_untrimmed(tmp_path / "s"), read)
    assert_same_recordings(pickle.loads(pickle.dumps(stored.recordings[1:])), read[1:])


def test_a_changed_frame_between_marks_is_refused_when_its_recording_is_used(manifest, tmp_path):
    write_store(manifest, tmp_path / "s")
    content = bytearray((tmp_path / "s").read_bytes())
    content[20] ^= 1
    (tmp_path / "bad").write_bytes(content)
    data = cg.read_dataset(tmp_path / "bad")
    assert len(list(data.clips)) == 4 and len(data.recordings[1].frames) == 20
    with pytest.raises(cg.InputError, match="bad is damaged within frames 0 to 29"):
        data.recordings[0]


def test_only_a_store_of_recordings_needs_format_2(folder, manifest, tmp_path):
    for number, data in enumerate((folder, manifest), 1):
        write_store(data, tmp_path / "s")
        assert b'"format": %d' % number in (tmp_path / "s").read_bytes()


def test_broken_clips_of_every_part_are_listed_and_the_old_store_is_kept(
    folder, tmp_path, monkeypatch
):
    monkeypatch.setattr(store_writing, "PART_BYTES", 30_000)
    before = write_store(folder, tmp_path / "s")
    (folder / "circle" / "a.npy").write_bytes(b"x" * 40_000)
    np.save(folder / "wave" / "b.npy", np.ones((9, 7, 3)))
    with pytest.raises(cg.InputError, match=r"(?s)a\.npy.*b\.npy"):
        write_store(folder, tmp_path / "s")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data", "s"]
    assert cg.read_dataset(tmp_path / "s").sources == before.sources
    assert write_store(folder, tmp_path / "s", skip_broken=True).sources == before.sources


def test_mistakes_are_refused(folder, tmp_path):
    data = write_store(folder, path := tmp_path / "s")
    with pytest.raises(cg.InputError, match="not a store"):
        write_store(folder, next(folder.glob("*/*.npy")))
    with pytest.raises(cg.InputError, match="--joints"):
        cg.read_dataset(path, joints="0-4")
    with pytest.raises(cg.InputError, match="other joints"):
        cg.read_dataset(path, expect=Expectation(data.layout, 2))
    whole = path.read_bytes()
    for damaged in (whole[:16], whole[:999], whole[:-1], whole.replace(b"[[0, ", b"[[-9,")):
        (tmp_path / "bad").write_bytes(damaged)
        with pytest.raises(cg.InputError, match="Make it again"):
            cg.read_dataset(tmp_path / "bad")


@pytest.mark.parametrize("value", [np.inf, 0.25])
def test_a_changed_frame_is_refused_when_its_clip_is_used(folder, tmp_path, value):
    sound = np.array(write_store(folder, tmp_path / "s").clips[1])
    content = bytearray((tmp_path / "s").read_bytes())
    content[20:24] = np.float32(value).tobytes()
    (tmp_path / "bad").write_bytes(content)
    clips = cg.read_dataset(tmp_path / "bad").clips
    np.testing.assert_equal(clips[1], sound)
    with pytest.raises(cg.InputError, match="bad is damaged within frames 0 to"):
        clips[0]


def test_folds_and_other_processes_get_positions_and_not_frames(folder, tmp_path):
    clips = write_store(folder, tmp_path / "s").clips
    sent = pickle.dumps(_safe_indexing(clips, np.array([7, 3])))
    assert len(sent) < clips[7].nbytes / 4
    np.testing.assert_equal(list(pickle.loads(sent)), [clips[7], clips[3]])


@pytest.mark.parametrize("name", ["default", "paper"])
def test_training_from_disk_gives_the_model_of_training_in_memory(
    folder, tmp_path, monkeypatch, name
):
    def model_of(data):
        model = cg.SkeletonClassifier(replace(cg.RECIPES[name], epochs=4, batch_size=16))
        return model.fit(data.clips, data.labels).recognizer_.to_file().to_bytes()

    expected = model_of(cg.read_dataset(folder))
    monkeypatch.setattr(chunk_cache, "MOST_KEPT_BYTES", 0)
    assert model_of(write_store(folder, tmp_path / "s")) == expected
