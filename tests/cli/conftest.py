import io
import shutil
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer.main

from crispgraph.cli import main
from tests.docs.stock import stock
from tests.tracking.fakes import fake_tracker, film

# Typer builds every command anew at each call, which takes longer than most refusals do.
built_once = cache(typer.main.get_command)


@pytest.fixture
def crispgraph(monkeypatch, capfd):
    """Runs the command line in this process, and expects the given exit status."""
    monkeypatch.setattr(typer.main, "get_command", built_once)

    def run(*arguments, status=0, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["crispgraph", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capfd.readouterr()
        assert (stop.value.code or 0) == status, err
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def stocked(tmp_path, monkeypatch, model_path):
    """The current folder, with small files for every task and a trained skeleton model."""
    stock(tmp_path)
    shutil.copy(model_path, tmp_path / "model.safetensors")
    shutil.copy(Path(__file__).parents[1] / "stored" / "format-2" / "parts.safetensors", tmp_path)
    film(tmp_path / "wave.mp4")
    fake_tracker(monkeypatch)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def brief_training(monkeypatch, model_path, brief_recipes):
    """Every network takes a few steps only. The shared model is trained before this applies."""
    from crispgraph.graph_learning.networks import graph_trainer, node_trainer
    from crispgraph.shapes.learning import trainer as shapes
    from crispgraph.skeleton.learning import trainer as skeletons
    from crispgraph.training.loop import train

    def briefly(loss_at, optimizers, steps, *others, **options):
        return train(loss_at, optimizers, min(steps, 8), *others, **options)

    for module in (graph_trainer, node_trainer, shapes, skeletons):
        monkeypatch.setattr(module, "train", briefly)
