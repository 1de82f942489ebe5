import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import crispgraph as cg
from crispgraph.core.model_file import ModelFile


def test_the_saved_model_is_the_trained_one(trained, model_path, new_gestures):
    loaded, clips = cg.load(model_path), new_gestures[0]
    np.testing.assert_array_equal(loaded.predict_proba(clips), trained.predict_proba(clips))
    np.testing.assert_array_equal(loaded.transform(clips), trained.transform(clips))
    stored = safetensors.numpy.load_file(model_path)
    assert stored["wiring"].shape == (2, 21)
    # Six numbers for each of the 8 classes, and seven more, are among the settings.
    assert loaded.n_weights_ == 55 + sum(array.size for array in stored.values())


def test_predicting_and_streaming_import_nothing_heavy(model_path):
    code = f"""
import sys, numpy as np, crispgraph as cg
model, clip = cg.load({str(model_path)!r}), np.random.default_rng(0).random((30, 21, 3))
model.predict([clip]), list(map(model.stream().push, clip))
print(sorted({{"torch", "sklearn", "scipy", "numba"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_a_clip_scores_the_same_alone_and_in_a_batch(trained, new_gestures):
    clips = new_gestures[0]
    alone = np.vstack([trained.predict_proba([clip]) for clip in clips])
    np.testing.assert_allclose(trained.predict_proba(clips), alone, atol=1e-5)
    assert trained.predict_proba([]).shape == (0, 8)


@given(st.integers(1, 80), st.floats(0, 0.97), st.floats(-6, 9))
def test_any_length_gaps_and_scale_give_probabilities(trained, frames, hidden, magnitude):
    generator = np.random.default_rng(frames)
    clip = generator.normal(size=(frames, 21, 3)) * 10**magnitude
    clip[generator.random((frames, 21)) < hidden] = np.nan
    clip[0, 0] = 0
    assert trained.predict_proba([clip]).sum() == pytest.approx(1)


def test_gestures_never_taught_are_less_familiar(gestures, new_gestures):
    taught = [i for i, label in enumerate(gestures[1]) if label not in ("wave", "circle")]
    recipe = replace(cg.RECIPES["default"], spotter_width=0)
    model = cg.SkeletonClassifier(recipe).fit(*([part[i] for i in taught] for part in gestures))
    known = np.isin(new_gestures[1], model.classes_)
    assert roc_auc_score(known, model.familiarity(new_gestures[0])) > 0.95
    assert (model.is_unfamiliar(new_gestures[0]) != known).mean() > 0.95


def test_noise_and_stillness_are_unfamiliar(trained, new_gestures):
    random, clips = np.random.default_rng(0), new_gestures[0]
    assert trained.is_unfamiliar(clips).mean() < 0.03
    assert trained.is_unfamiliar([random.normal(size=clip.shape) for clip in clips]).all()
    assert trained.is_unfamiliar([clip[:1].repeat(30, axis=0) for clip in clips]).all()


def test_clips_that_do_not_fit_are_named(trained, gestures):
    clips = [clip.copy() for clip in gestures[0]]
    clips[35][3, 7, 1] = -np.inf
    with pytest.raises(cg.InputError, match=r"clip 35 has an infinite value.*frame 3, joint 7"):
        trained.predict(clips)
    with pytest.raises(cg.InputError, match="21 joints in 2D, but the model takes 21 joints in 3D"):
        trained.predict([clips[0][..., :2]])
    with pytest.raises(cg.InputError, match=r"Pass \[clip\]"):
        trained.predict(clips[0])


def test_a_file_with_a_missing_or_misshapen_array_is_refused(model_path, tmp_path):
    file = ModelFile.read(model_path)
    for name in ("wiring", "weights.head", "anatomy.parents", "centre"):
        without = {key: array for key, array in file.arrays.items() if key != name}
        for arrays in (without, without | {name: file.arrays[name][:-1]}):
            replace(file, arrays=arrays).write(tmp_path / "m")
            with pytest.raises(cg.InputError, match="damaged"):
                cg.load(tmp_path / "m")


def test_a_model_of_one_point_opens_again(gestures, quick, tmp_path):
    clips = [clip[:, 8:9] for clip in gestures[0]]
    model = cg.SkeletonClassifier(quick).fit(clips, gestures[1])
    model.save(tmp_path / "m")
    np.testing.assert_array_equal(cg.load(tmp_path / "m").predict(clips), model.predict(clips))
