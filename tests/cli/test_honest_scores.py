import csv
import json

import numpy as np
import pytest


def save(folder, clips, labels, start=0):
    for number, (clip, label) in enumerate(zip(clips, labels, strict=True), start):
        (folder / label).mkdir(parents=True, exist_ok=True)
        np.save(folder / label / f"{number}.npy", clip)
    return folder


@pytest.mark.usefixtures("brief_training")
def test_copies_of_training_clips_are_counted_and_not_scored(crispgraph, gestures, tmp_path):
    clips, labels, _ = gestures
    data, model = tmp_path / "data", tmp_path / "m.safetensors"
    training = save(data / "train", clips[:24], labels[:24])
    test = save(data / "test", clips[19:32], labels[19:32])
    for command in (
        ["train", training, "--test", test, "-o", model],
        ["train", data, "-o", model],
        ["evaluate", model, data],
    ):
        result = json.loads(crispgraph(*command, "--json").out)
        assert (result["test_copies"], result.get("test", result)["clips"]) == (5, 8)
    assert "5 test clips are copies" in crispgraph("evaluate", model, data).out
    refused = crispgraph("train", training, "--test", training, "-o", model, status=2)
    assert "All 24 clips" in refused.err


def test_windows_of_a_training_recording_are_copies(crispgraph, gestures, tmp_path):
    long = [np.concatenate(gestures[0][start : start + 10]) for start in (0, 10)]
    data = save(tmp_path / "data", long, ["first", "second"])
    assert "copies" in crispgraph("train", data, "--test", data, "-o", tmp_path / "m", status=2).err


def test_predict_says_unfamiliar(crispgraph, model_path, new_gestures, tmp_path):
    noise = np.random.default_rng(0).normal(size=(30, 21, 3))
    folder = save(tmp_path / "clips", [new_gestures[0][0], noise], ["a", "a"])
    lines = crispgraph("predict", model_path, folder).out.splitlines()
    assert [line.split("\t")[3:] for line in lines] == [[], ["unfamiliar"]]
    for _ in range(2):  # the table may replace itself
        found = crispgraph("predict", model_path, folder, "--json", "-o", tmp_path / "t.csv")
    assert [row["unfamiliar"] for row in json.loads(found.out)] == [False, True]
    table = csv.DictReader((tmp_path / "t.csv").read_text().splitlines())
    assert [row["unfamiliar"] for row in table] == ["0", "1"]
