"""What the commands do, Python can: with warnings where they print notes."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.skeleton.data.dataset import Dataset
from crispgraph.workflows import graph_models, ratings
from crispgraph.workflows.graph_data import describe_spectrum, read_graph_data
from crispgraph.workflows.mesh_files import describe_mesh, part_shares
from crispgraph.workflows.model_facts import describe_model
from crispgraph.workflows.skeleton_inspection import describe_dataset, with_test
from crispgraph.workflows.skeleton_reading import read_for_training
from crispgraph.workflows.skeleton_scoring import Scores

STORED = Path(__file__).parents[1] / "stored" / "format-2"


def test_test_clips_are_set_apart_without_their_copies(tmp_path):
    clips = np.random.default_rng(0).normal(size=(3, 10, 5, 3))
    for name, clip in {"train/a/1": 0, "train/b/1": 1, "test/a/1": 2, "test/b/1": 1}.items():
        (tmp_path / name).parent.mkdir(parents=True)
        np.save(tmp_path / name, clips[clip])
    with pytest.warns(UserWarning, match="marks 2 clips as test"):
        training, testing, copies = read_for_training(tmp_path)
    assert (training.labels, testing.labels, copies) == (["a", "b"], ["a"], 1)
    summary = describe_dataset(with_test(training, testing))
    assert (summary["splits"], summary["leaks"]) == ({"train": 2, "test": 1}, [])


def test_only_the_test_split_is_scored():
    model, notes = cg.load(STORED / "skeleton.safetensors"), []
    clips = list(np.random.default_rng(0).normal(size=(4, 20, *model.intake.shape)))
    labels = [*map(str, model.predict(clips[:3])), "untaught"]
    data = Dataset(clips, labels, list("abcd"), splits=["train", "test", "test", "test"])
    summary = Scores(model, data, note=notes.append).summary()
    assert (summary["clips"], summary["accuracy"]) == (3, pytest.approx(2 / 3))
    assert ["test split" in notes[0], "not taught untaught" in notes[1]] == [True, True]
    assert Scores(model, replace(data, splits=None), note=notes.append).summary()["clips"] == 4


def test_a_graph_s_labels_choose_the_estimator_and_the_split(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\nc,a\n")
    (tmp_path / "labels.csv").write_text("id,label,split\na,x,train\nb,y,train\nc,x,test\n")
    data = read_graph_data(tmp_path)
    assert type(graph_models.estimator_for(data)) is cg.NodeClassifier
    assert type(graph_models.estimator_for(data, regress=True)) is cg.NodeRegressor
    with pytest.warns(UserWarning, match="test split"):
        assert graph_models.labels_to_score(data).tolist() == [None, None, "x"]
    assert describe_spectrum(data.graph)["eigenvalues"] == pytest.approx([0, 1.5, 1.5])


def test_a_mesh_is_measured():
    mesh = cg.Mesh([[0, 0, 0], [2, 0, 0], [0, 3, 0]], [[0, 1, 2]])
    facts = describe_mesh(mesh)
    assert (facts["area"], facts["size"]) == (pytest.approx(3), [2, 3, 0])
    shares = part_shares(mesh, ["one", "none"], np.tile([0.6, 0.4], (3, 1)))
    assert shares == pytest.approx({"one": 1, "none": 0})


def test_recommendations_are_rows_and_strangers_are_noted():
    model = cg.load(path := STORED / "completer.safetensors")
    with pytest.warns(UserWarning, match="Users that the model does not know.*'stranger'"):
        rows = ratings.recommendations(model, ["stranger"], top=2)
    listed = enumerate(model.recommend(["stranger"], 2)[0], 1)
    assert rows == [("stranger", rank, str(item), rating) for rank, (item, rating) in listed]
    assert describe_model(path)["bytes"] == path.stat().st_size
