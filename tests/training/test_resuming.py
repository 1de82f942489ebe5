"""Every estimator resumes to the model of an unbroken run."""

import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.core.model_file import ModelFile
from crispgraph.skeleton.data.synthetic import synthetic_gestures
from crispgraph.training import checkpoint

CLIPS, LABELS, _ = synthetic_gestures(3, 1, 0)
RANDOM = np.random.default_rng(0)
GRAPHS = [cg.Graph.from_points(RANDOM.random((20, 2)), 3) for _ in range(90)]
NODES = (cg.Graph.from_points(RANDOM.random((40, 2))), RANDOM.random((40, 3)), [0, 1] * 20)
KILLED_COMMAND = """
import os, signal
from dataclasses import replace
import crispgraph as cg
from crispgraph.cli import main
from crispgraph.core.model_file import ModelFile
from crispgraph.training import checkpoint

cg.RECIPES["default"] = replace(cg.RECIPES["default"], epochs=20)
checkpoint.SECONDS_BETWEEN_SAVES, write, writes = 0, ModelFile.write, []

def write_then_die(file, path):
    writes.append(write(file, path))
    if len(writes) == 9:
        os.kill(os.getpid(), signal.SIGKILL)

ModelFile.write = write_then_die
main()
"""


def skeletons(name, **changes):
    return cg.SkeletonClassifier(replace(cg.RECIPES[name], **changes)), (CLIPS, LABELS)


@pytest.mark.parametrize(
    ("model", "data", "breaks"),
    [
        (*skeletons("default", epochs=12), [3, 4]),
        (*skeletons("tiny", epochs=12), [3, 7]),
        (*skeletons("paper", epochs=8), [6, 8]),
        (*skeletons("paper", epochs=3, batch_size=7), [5, 7]),
        (cg.NodeClassifier("diffusion", epochs=8), NODES, [3, 6]),
        (cg.GraphClassifier(epochs=2), (GRAPHS, None, [0, 1] * 45), [2, 4]),
    ],
)
def test_fit_resumes_exactly(tmp_path, monkeypatch, model, data, breaks):
    def saved_after(reports, **options):
        told = []

        def progress(*_):
            told.append(1)
            if len(told) == reports:
                raise KeyboardInterrupt

        model.fit(*data, progress=progress, **options).save(tmp_path / "model")
        return (tmp_path / "model").read_bytes(), len(told)

    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    unbroken, reports = saved_after(None)
    for some in breaks:
        with pytest.raises(KeyboardInterrupt):
            saved_after(some, checkpoint=tmp_path / "state")
    resumed = saved_after(None, checkpoint=tmp_path / "state")
    assert resumed == (unbroken, reports - sum(breaks) + len(breaks))
    assert not (tmp_path / "state").exists()


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
def test_the_same_command_resumes_after_a_kill(tmp_path, monkeypatch, capfd):
    from crispgraph.cli.skeletons.train import train

    for number, (clip, label) in enumerate(zip(CLIPS, LABELS, strict=True)):
        (tmp_path / "data" / label).mkdir(parents=True, exist_ok=True)
        np.save(tmp_path / "data" / label / f"{number}.npy", clip)
    data, model, state = tmp_path / "data", tmp_path / "m", tmp_path / "m.checkpoint"
    killed = subprocess.run([sys.executable, "-c", KILLED_COMMAND, "train", data, "-o", model])
    assert killed.returncode == -signal.SIGKILL
    assert ModelFile.read(state).kind == "checkpoint"
    assert not model.exists()

    monkeypatch.setitem(cg.RECIPES, "default", replace(cg.RECIPES["default"], epochs=20))
    with pytest.raises(cg.InputError, match="another run"):
        train(data=data, output=model, seed=1)
    train(data=data, output=model)
    assert "Found the checkpoint" in capfd.readouterr().err
    assert not state.exists()
    train(data=data, output=tmp_path / "unbroken")
    assert model.read_bytes() == (tmp_path / "unbroken").read_bytes()
