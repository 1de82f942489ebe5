import csv
import json
import os
import signal
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.skeleton.data.synthetic import synthetic_session

HOSTILE = {"wave": "=1+1", "grab": "<img src=x onerror=alert(1)> $^$"}

OLD_MODEL = (Path(__file__).parents[1] / "stored" / "format-1" / "nodes.safetensors").read_bytes()


def write_clips(folder, clips, labels):
    for number, (clip, label) in enumerate(zip(clips, labels, strict=True)):
        (folder / label).mkdir(parents=True, exist_ok=True)
        np.save(folder / label / f"{number}.npy", clip)
    return folder


@pytest.fixture
def data(tmp_path, gestures):
    return write_clips(tmp_path / "data", *gestures[:2])


@pytest.fixture
def quickly(monkeypatch, quick):
    monkeypatch.setitem(cg.RECIPES, "default", quick)


def test_the_demo_and_every_command_that_it_suggests(crispgraph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo = crispgraph("demo", "--json")
    assert "synthetic" in demo.err and Path("crispgraph-demo/live.gif").stat().st_size < 150_000
    assert json.loads(demo.out)["test"]["accuracy"] >= 0.97
    predict, stream, evaluate, export = (
        crispgraph(*line.split()[1:]).out for line in demo.err.split("Try next:\n")[1].splitlines()
    )
    assert {line.split("\t")[1] for line in predict.splitlines()} == {"wave"}
    assert len(stream.splitlines()) == 8
    assert "of 64 clips right" in evaluate
    assert "(frames, 21, 3)" in export


def test_the_demo_leaves_other_peoples_folders_alone(crispgraph, data):
    assert "already holds other files" in crispgraph("demo", data, status=2).err


def test_train_reports_the_saved_models_accuracy(crispgraph, data, new_gestures, tmp_path, quickly):
    test, model = write_clips(tmp_path / "test", *new_gestures), tmp_path / "m"
    options = ["--test", test, "--cv", "--folds", 2, "--seeds", 2, "--json"]
    trained = json.loads(crispgraph("train", data, "-o", model, *options).out)
    first, _ = trained["cv"]["accuracy_by_seed"]
    assert first == trained["cv"]["accuracy"]
    evaluated = json.loads(crispgraph("evaluate", model, test, "--json").out)
    right = cg.load(model).predict(new_gestures[0]) == new_gestures[1]
    assert trained["accuracy"] == evaluated["accuracy"] == right.mean()
    assert [trained[part]["clips"] for part in ("held_out", "cv", "test")] == [8, 40, 64]
    facts = json.loads(crispgraph("inspect", model, "--json").out)
    assert (facts["bytes"], facts["sparsity"]) == (model.stat().st_size, pytest.approx(20 / 21))


def test_class_names_stay_text_in_report_and_table(crispgraph, gestures, tmp_path, quickly):
    labels = [HOSTILE.get(label, label) for label in gestures[1]]
    data = write_clips(tmp_path / "data", gestures[0], labels)
    wrong = write_clips(tmp_path / "wrong", gestures[0], labels[1:] + labels[:1])
    model, page, table = (tmp_path / name for name in ("m", "r.html", "p.csv"))
    crispgraph("train", data, "-o", model, "--report", page)
    assert "Held-out estimate" in page.read_text() and "from the rehearsal" in page.read_text()
    crispgraph("evaluate", model, wrong, "--report", page, "--predictions", table)

    parser, tags, texts = HTMLParser(), [], []
    parser.handle_starttag = lambda tag, attributes: tags.append(dict(attributes))
    parser.handle_data = texts.append
    parser.feed(page.read_text())
    assert not any("src" in tag for tag in tags)
    assert HOSTILE["grab"] in texts
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert len(rows) == 40
    assert {row["label"] for row in rows} == {label.replace("=1", "'=1") for label in labels}


def test_whole_recordings_get_event_scores(crispgraph, model_path, tmp_path):
    frames, spans = synthetic_session(["wave", "grab", "circle"], seed=5)
    np.save(tmp_path / "session.npy", frames)
    rows = [f"session.npy,{label},{start},{end}" for label, start, end in spans]
    (tmp_path / "spans.csv").write_text("\n".join(["path,label,start,end", *rows]))
    result = json.loads(crispgraph("evaluate", model_path, tmp_path / "spans.csv", "--json").out)
    assert (result["accuracy"], result["events"]["f1"]) == (1, 1)


def test_holistic_rows_train_with_no_options(crispgraph, shared_data, tmp_path, quickly):
    data, model = shared_data / "recordings" / "mediapipe-holistic", tmp_path / "m"
    crispgraph("train", data, "-o", model)
    assert len(cg.load(model).joints_) == 58
    assert crispgraph("predict", model, data / "thanks" / "0").out.split("\t")[1] == "thanks"


def test_reading_options_are_remembered(crispgraph, shared_data, tmp_path, quickly):
    data, model = shared_data / "recordings" / "mediapipe-hands-npy" / "dataset", tmp_path / "m"
    result = json.loads(crispgraph("train", data, "-o", model, "--columns", "0-83", "--json").out)
    assert result["held_out"]["accuracy"] > 0.9
    labels = [line.split("\t")[1] for line in crispgraph("predict", model, data).out.splitlines()]
    assert labels == ["away", "come", "spin"]


@pytest.mark.parametrize(
    ("clips", "message"),
    [
        ({}, "data"),
        ({"a": np.ones((9, 21, 3))}, "one class"),
        ({"a": np.ones((9, 21, 3)), "b": np.ones((9, 17, 3))}, "joints"),
        ({"a": np.ones((9, 21, 3)), "b": np.full((9, 21, 3), np.inf)}, "1.npy"),
        ({"a": np.ones((9, 21, 3)), "b": np.full((9, 21, 3), np.nan)}, "1.npy"),
    ],
)
def test_bad_data_leaves_the_old_model_whole(crispgraph, tmp_path, clips, message):
    (tmp_path / "data").mkdir()
    (tmp_path / "m").write_bytes(OLD_MODEL)
    data = write_clips(tmp_path / "data", clips.values(), clips)
    assert message in crispgraph("train", data, "-o", tmp_path / "m", status=2).err
    assert (tmp_path / "m").read_bytes() == OLD_MODEL


def test_bad_paths_and_models(crispgraph, model_path, data, tmp_path):
    unwritable = tmp_path / "missing" / "m"
    assert "cannot be written" in crispgraph("train", "no data", "-o", unwritable, status=2).err
    assert "overwritten" in crispgraph("export", model_path, "-o", model_path, status=2).err
    np.save(tmp_path / "body.npy", np.ones((9, 17, 3)))
    assert "body.npy" in crispgraph("predict", model_path, tmp_path / "body.npy", status=2).err
    (tmp_path / "cut").write_bytes(model_path.read_bytes()[:-9])
    assert "cut short" in crispgraph("evaluate", tmp_path / "cut", data, status=2).err


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_ctrl_c_under_the_progress_bar_leaves_the_old_model_whole(data, tmp_path):
    (tmp_path / "m").write_bytes(OLD_MODEL)
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "crispgraph", "train", data, "-o", tmp_path / "m", "--cv"]
    with subprocess.Popen(
        command,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
        # A shell's background jobs inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(terminal)
        shown = b""
        while b"Cross-validating" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"Interrupted" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    assert process.returncode == 130
    assert b"Traceback" not in shown
    assert (tmp_path / "m").read_bytes() == OLD_MODEL


def test_another_kind_of_model_is_described_and_its_command_is_named(crispgraph, model_path):
    nodes = Path(__file__).parents[1] / "stored" / "format-1" / "nodes.safetensors"
    facts = json.loads(crispgraph("inspect", nodes, "--json").out)
    model = cg.load(nodes)
    assert (facts["kind"], facts["numbers"]) == ("node classifier", model.n_weights_)
    assert facts["settings"]["architecture"] == model.architecture_
    assert "node classifier" in crispgraph("inspect", nodes).out
    assert "`crispgraph graph --help`" in crispgraph("predict", nodes, "clip.npy", status=2).err
    assert "`crispgraph predict" in crispgraph("graph", "predict", model_path, ".", status=2).err


def test_a_store_stands_for_its_folder_in_every_command(crispgraph, data, tmp_path, quickly):
    store, model = tmp_path / "all.clips", tmp_path / "m"
    assert json.loads(crispgraph("store", data, "-o", store, "--json").out)["clips"] == 40
    for command in (["train", "-o", model], ["evaluate", model], ["predict", model], ["inspect"]):
        assert crispgraph(*command, store, "--json").out == crispgraph(*command, data, "--json").out
    crispgraph("evaluate", model, store, "--report", tmp_path / "r.html")
    assert "Leaks" in crispgraph("inspect", store, "--test", data).out
    assert len(cg.write_store(data, store).clips) == 40
