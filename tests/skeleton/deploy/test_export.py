import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest

import crispgraph as cg
from benchmarks.perturbations import bursts


def exported(model, folder):
    model.export(folder / "m.onnx")
    assert [file.name for file in folder.iterdir()] == ["m.onnx"]
    onnx.checker.check_model(folder / "m.onnx", full_check=True)
    assert b"site-packages" not in (folder / "m.onnx").read_bytes()
    return onnxruntime.InferenceSession(folder / "m.onnx")


def awkward_clips(clip, also_long=True):
    generator = np.random.default_rng(0)
    without_thumb, late = clip.copy(), clip.copy()
    without_thumb[:, 1:5], late[:-1] = np.nan, np.nan
    yield from (np.nan_to_num(without_thumb, nan=mark) for mark in (0, -1))
    yield from [clip, clip[:1], clip[:2], bursts(clip, generator), without_thumb, late, 1e3 * clip]
    if also_long:
        yield from (np.tile(one, (1000, 1, 1)) for one in (clip, without_thumb))
        yield np.repeat(clip, 50_000 // len(clip), axis=0)


def test_onnxruntime_agrees_on_any_length_and_with_gaps(trained, new_gestures, tmp_path):
    session = exported(trained, tmp_path)
    for clip in (c for n in (0, 5, 10, 15) for c in awkward_clips(new_gestures[0][n], n == 0)):
        probabilities, _, familiarity, embedding = session.run(None, {"clip": clip})
        np.testing.assert_allclose(probabilities, trained.predict_proba([clip])[0], atol=1e-4)
        np.testing.assert_allclose(familiarity, trained.familiarity([clip]), atol=1e-3)
        np.testing.assert_allclose(embedding, trained.transform([clip])[0], atol=2e-3)
    metadata = session.get_modelmeta().custom_metadata_map
    assert json.loads(metadata["labels"]) == trained.classes_.tolist()
    assert cg.Layout.from_dict(json.loads(metadata["layout"])) == trained.recognizer_.layout


def test_the_papers_network_in_2d_on_chosen_joints(gestures, tmp_path):
    clips = [clip[..., :2].copy() for clip in gestures[0]]
    layout = replace(cg.Layout.numbered(21), key_joints=tuple(range(0, 21, 2)))
    model = cg.SkeletonClassifier(replace(cg.RECIPES["paper"], epochs=20), layout)
    session = exported(model.fit(clips, gestures[1]), tmp_path)
    for clip in awkward_clips(clips[0]):
        found = session.run(None, {"clip": clip})[0]
        assert found == pytest.approx(model.predict_proba([clip])[0], abs=1e-4)


def test_a_model_that_recorded_no_origins_keeps_a_root_at_zero(trained, new_gestures, tmp_path):
    def with_origins(origins):
        model = trained.recognizer_
        return replace(model, layout=replace(model.layout, origins=origins))

    clips = [clip - clip[:, :1] for clip in new_gestures[0]]
    expected, session = (
        with_origins((0,)).predict_proba(clips),
        exported(with_origins(None), tmp_path),
    )
    np.testing.assert_array_equal(with_origins(None).predict_proba(clips), expected)
    found = [session.run(None, {"clip": clip})[0] for clip in clips]
    np.testing.assert_allclose(found, expected, atol=1e-4)
