import json

import numpy as np
import pytest
import typer
from PIL import Image
from typer.testing import CliRunner

from crispgraph.cli.skeletons.inspect import inspect_data
from crispgraph.cli.skeletons.reading import with_read_options
from crispgraph.core.errors import InputError


@pytest.fixture
def folders(tmp_path):
    clips = np.random.default_rng(0).normal(size=(3, 10, 5, 3))
    clips[0, :6, 4] = 0
    for name, clip in {"data/a/1": 0, "data/a/2": 1, "data/b/1": 2, "held/b/1": 2}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(tmp_path / name, clips[clip])
    return tmp_path / "data", tmp_path / "held"


def test_summary_and_leaks(folders, capsys):
    data, held = folders
    inspect_data(data, held, {}, None, None, as_json=True)
    summary = json.loads(capsys.readouterr().out)
    assert (summary["classes"], summary["splits"]) == ({"a": 2, "b": 2}, {"train": 3, "test": 1})
    assert summary["missing_by_joint"] == {"4": 6 / 40}
    assert summary["leaks"] == [[str(data / "b/1.npy"), str(held / "b/1.npy")]]
    inspect_data(data, held, {}, None, None, as_json=False)
    assert f"{data / 'b/1.npy'} = {held / 'b/1.npy'}" in capsys.readouterr().out


def test_plot(folders, tmp_path, capsys):
    inspect_data(folders[0], None, {}, tmp_path / "p.png", "a/2", as_json=False)
    assert "a/2.npy" in capsys.readouterr().err
    with Image.open(tmp_path / "p.png") as picture:
        assert picture.size == (1200, 600)
    for plot, clip, message in [("p.jpg", None, "png"), ("p.png", "zebra", "matches nothing")]:
        with pytest.raises(InputError, match=message):
            inspect_data(folders[0], None, {}, tmp_path / plot, clip, as_json=False)


def test_a_command_gets_only_the_options_that_were_given():
    app, calls = typer.Typer(), []

    @app.command()
    @with_read_options
    def command(path: str, reading: dict) -> None:
        calls.append((path, reading))

    CliRunner().invoke(app, ["here", "--min-confidence", "0", "--interleaved", "--skip-broken"])
    assert calls == [("here", {"min_confidence": 0, "planar": False, "skip_broken": True})]
