"""`crispgraph count` gives Python's answer, and a manifest that reads back as the same frames."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import crispgraph as cg
from crispgraph.skeleton.data.synthetic import synthetic_session
from tests.docs.stock import write_table

SESSION = synthetic_session(["grab"] * 4 + ["victory"] * 3, seed=0)[0]
HEADER = ",".join(f"{axis}{joint}" for joint in range(21) for axis in "xyz")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("session.npy", SESSION)


def test_it_counts_by_exercise_as_python_does(crispgraph, trained, model_path):
    call = ["count", "session.npy", "--model", model_path, "--fps", 30]
    [result] = json.loads(crispgraph(*call, "--json").out)
    assert result["counts"] == {"grab": 4, "victory": 3}
    found = cg.find_repetitions(SESSION, np.arange(len(SESSION)) / 30, model=trained)
    for key in ("start", "end", "duration", "range_of_motion", "label"):
        assert [one[key] for one in result["repetitions"]] == [getattr(one, key) for one in found]
    assert crispgraph(*call).out.startswith("session.npy: 7 repetitions (4 grab, 3 victory)\n")


def numbered_table():
    rows = [[1000 + 2 * row, *frame.ravel()] for row, frame in enumerate(SESSION)]
    write_table(Path("=drill_1.csv"), f"frame,{HEADER}", rows[:20] + rows[25:])
    return "=drill_1.csv"


def file_a_frame():
    Path("drill_1").mkdir()
    for row in {*range(len(SESSION))} - {20, 21, 22}:
        np.save(f"drill_1/{row}.npy", SESSION[row].ravel())
    return "drill_1"


@pytest.mark.parametrize("write", [lambda: "session.npy", numbered_table, file_a_frame])
@pytest.mark.parametrize("output", ["marks.csv", "elsewhere/marks.csv"])
def test_the_table_is_a_manifest_of_the_same_frames(crispgraph, write, output):
    path = write()
    Path("elsewhere").mkdir()
    crispgraph("count", path, "-o", output)
    found = cg.find_repetitions(cg.read_clip(path))
    [recording] = cg.read_untrimmed(output)
    assert len(found) == 7
    assert [span[1:] for span in recording.spans] == [(one.start, one.end) for one in found]


def test_train_takes_the_table(crispgraph, brief_training):
    for name in ("grab", "point"):
        np.save(f"{name}_1.npy", synthetic_session([name] * 5, seed=1)[0])
    crispgraph("count", "grab_1.npy", "point_1.npy", "-o", "marks.csv")
    crispgraph("train", "marks.csv", "-o", "model.safetensors")
    assert cg.load("model.safetensors").classes_.tolist() == ["grab", "point"]


def test_a_recording_without_repetitions_is_reported_and_drawn(crispgraph):
    np.save("$_$.npy", SESSION[:100])
    said = crispgraph("count", "session.npy", "$_$.npy", "--plot", "p.png", "-o", "marks.csv")
    assert said.out == "session.npy: 7 repetitions\n$_$.npy: 0 repetitions\n"
    assert Image.open("p.png").height > 800


def test_a_users_manifest_is_not_overwritten(crispgraph):
    Path("marks.csv").write_text("path,label,start,end\nsession.npy,grab,1,9\n")
    assert "overwritten" in crispgraph("count", "session.npy", "-o", "marks.csv", status=2).err
