import errno
import os
from pathlib import Path

import numpy as np
import pytest
import torch

from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.training import checkpoint as checkpointing
from crispgraph.training.checkpoint import Checkpoint
from crispgraph.training.loop import train
from crispgraph.training.muon import Muon
from crispgraph.training.optimizer import Adam
from crispgraph.training.rates import LossSpeedRule
from crispgraph.training.rounds import Rounds
from crispgraph.training.selection import BestEpoch

POINTS = torch.randn(12, 3, generator=torch.Generator().manual_seed(0))


@pytest.fixture(autouse=True)
def save_every_step(monkeypatch):
    monkeypatch.setattr(checkpointing, "SECONDS_BETWEEN_SAVES", 0)


def fit(path, seed=0, break_at=None):
    """Two runs with every kind of state. Gives the result, and the steps that it took."""
    torch.manual_seed(seed)
    random, result, taken = np.random.default_rng(seed), [], []

    def run(checkpoint, stop_at):
        nn = torch.nn
        network = nn.Sequential(nn.Linear(3, 4), nn.BatchNorm1d(4), nn.Dropout(), nn.Linear(4, 1))
        batches = Rounds(lambda: random.permutation(12).reshape(3, 4), random)
        best = BestEpoch(network, patience=99)

        def loss_at(done):
            if len(taken) == break_at:
                raise KeyboardInterrupt
            taken.append(done)
            return (network.train()(POINTS[next(batches)]) - random.random()).square().mean()

        def until():
            best.observe(network.eval()(POINTS).square().mean().item())
            return best.epochs == stop_at

        matrix, *others = network.parameters()
        optimizers = [Adam(others, 0.1), Muon([matrix], 0.1, 0.1)]
        resuming = {"checkpoint": checkpoint, "state": [network, batches, best]}
        result.append(train(loss_at, optimizers, 8, LossSpeedRule(), until=until, **resuming))
        best.restore()
        result.extend(value.tolist() for value in network.state_dict().values())

    with Checkpoint(path, POINTS, {"seed": seed}) as checkpoint:
        run(checkpoint, stop_at=5)
        run(checkpoint, stop_at=None)
    return result, len(taken)


@pytest.mark.parametrize("breaks", [[1], [3], [5], [7], [12], [2, 4, 5]])
def test_a_resumed_run_equals_an_unbroken_one_and_repeats_no_step(tmp_path, breaks):
    for step in breaks:
        with pytest.raises(KeyboardInterrupt):
            fit(tmp_path / "state", break_at=step)
    assert fit(tmp_path / "state") == (fit(None)[0], 13 - sum(breaks))
    assert not list(tmp_path.iterdir())


def test_another_runs_checkpoint_and_other_files_are_refused_and_kept(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "state", seed=1, break_at=2)
    (tmp_path / "cut").write_bytes((tmp_path / "state").read_bytes()[:-9])
    ModelFile("skeleton", {}, {}).write(tmp_path / "model")
    for name, message in {"state": "another run", "cut": "damaged", "model": "a model"}.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=message):
            fit(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_a_checkpoint_resumes_only_on_its_kind_of_device(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "state", break_at=2)
    with pytest.raises(InputError, match="only on the device 'cpu'"):
        Checkpoint(tmp_path / "state", POINTS, {"seed": 0}).resume([], "cuda")


def test_a_path_that_cannot_be_written_is_refused_before_training(tmp_path):
    with pytest.raises(InputError, match="cannot be written"):
        fit(tmp_path / "missing" / "state", break_at=0)


def test_training_goes_on_with_one_note_when_saving_fails(tmp_path, monkeypatch, caplog):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    monkeypatch.setattr(Path, "unlink", full_disk)
    assert fit(tmp_path / "state") == fit(None)
    [note] = caplog.messages
    assert "Training goes on" in note and "No space left" in note


def test_an_empty_file_or_a_link_can_be_the_checkpoint(tmp_path):
    (tmp_path / "state").touch()
    (tmp_path / "link").symlink_to("state")
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "link", break_at=3)
    assert fit(tmp_path / "link") == (fit(None)[0], 10)
    assert (tmp_path / "link").is_symlink() and not (tmp_path / "state").exists()
