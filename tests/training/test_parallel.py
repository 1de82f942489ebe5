"""Two gloo processes on loopback. This file is also the script that torchrun starts."""

import json
import os
import socket
import subprocess
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import torch

import crispgraph as cg
from crispgraph.cli import main
from crispgraph.skeleton.data.synthetic import synthetic_gestures
from crispgraph.training import checkpoint
from crispgraph.training.optimizer import Optimizer
from crispgraph.training.ranks import my_share

# 15 windows cannot be shared evenly.
RECIPE = replace(cg.RECIPES["default"], epochs=6, batch_size=15)


def fit(seed=0, **options):
    return cg.SkeletonClassifier(RECIPE, random_state=seed).fit(
        *synthetic_gestures(2, 1, 0), **options
    )


def first_gradients():
    found = []

    def keep(optimizer):
        found.append([w.grad.clone() for w in optimizer.weights])

    def stop(*_):
        raise KeyboardInterrupt

    with patch.object(Optimizer, "zero_grad", keep), suppress(KeyboardInterrupt):
        fit(progress=stop)
    return [gradient for gradients in found for gradient in gradients]


def in_each_process(folder, rank):
    def stop_late(done, total):
        if done == total - 2:
            raise KeyboardInterrupt

    np.savez(folder / f"gradients{rank}", *first_gradients())
    checkpoint.SECONDS_BETWEEN_SAVES, steps = 0, []
    with suppress(KeyboardInterrupt):
        fit(progress=stop_late, checkpoint=folder / "state")
    torch.distributed.barrier()
    resumed = fit(checkpoint=folder / "state", progress=lambda done, _: steps.append(done))
    assert len(steps) == 3
    assert resumed.recognizer_.to_file().to_bytes() == fit().recognizer_.to_file().to_bytes()
    with pytest.raises(cg.InputError, match="start differently"):
        fit(seed=rank)

    path, ring = cg.Graph.from_edges([(0, 1), (1, 2)]), cg.Graph(1 - np.eye(3))
    graphs = cg.GraphClassifier(epochs=3).fit([path, ring] * 4, None, [0, 1] * 4)
    np.save(folder / f"graphs{rank}", graphs.predict_proba([path, ring]))

    cg.RECIPES["default"] = RECIPE
    sys.argv = ["crispgraph", "train", str(folder / "data"), "-o", str(folder / f"model{rank}")]
    sys.argv.append("--json")
    with (folder / f"printed{rank}").open("w") as out, redirect_stdout(out), suppress(SystemExit):
        main()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("torchrun")
    for number, (clip, label, _) in enumerate(zip(*synthetic_gestures(2, 1, 0), strict=True)):
        (folder / "data" / label).mkdir(parents=True, exist_ok=True)
        np.save(folder / "data" / label / f"{number}.npy", clip)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    where = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    command = [sys.executable, "-m", "torch.distributed.run", *where, __file__, folder]
    subprocess.run(command, env=os.environ | loopback, check=True, timeout=180)
    return folder


def test_the_gradients_of_two_processes_equal_those_of_one_on_the_same_batch(folder):
    alone = first_gradients()
    assert len(alone) == 9
    for rank in (0, 1):
        together = np.load(folder / f"gradients{rank}.npz").values()
        for shared, own in zip(together, alone, strict=True):
            assert 0 < own.abs().max() > 1e4 * np.abs(shared - own.numpy()).max()


def test_only_the_first_process_writes_and_prints(folder):
    assert json.loads((folder / "printed0").read_text())["clips"] == 16
    assert len(cg.load(folder / "model0").classes_) == 8
    assert (folder / "printed1").read_text() == ""
    assert not [*folder.glob("model1*"), *folder.glob("*.checkpoint"), *folder.glob("state")]


def test_batch_statistics_are_alike_in_all_processes(folder):
    np.testing.assert_array_equal(np.load(folder / "graphs0.npy"), np.load(folder / "graphs1.npy"))


@pytest.mark.parametrize("examples", range(1, 9))
def test_the_mean_over_shares_is_the_mean_over_the_batch(monkeypatch, examples):
    losses, means = np.random.default_rng(0).random(examples), []
    for rank in range(3):
        for name, value in {"TORCHELASTIC_RUN_ID": "x", "RANK": rank, "WORLD_SIZE": 3}.items():
            monkeypatch.setenv(name, str(value))
        mine, factor = my_share(examples)
        means.append(factor * losses[mine].mean())
    assert np.mean(means) == pytest.approx(losses.mean())


if __name__ == "__main__":
    in_each_process(Path(sys.argv[1]), int(os.environ["RANK"]))
