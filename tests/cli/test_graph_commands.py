import csv
import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import crispgraph as cg
from crispgraph import InputError
from crispgraph.cli.app import app

TEAMS = {"=red": ["=a", "b", "c", "d"], "blue": ["e", "f", "g", "h"]}
TRUTH = {id: team for team, ids in TEAMS.items() for id in ids}


def run(*words):
    result = CliRunner().invoke(app, ["graph", *map(str, words), "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(",".join(map(str, np.atleast_1d(row))) + "\n" for row in rows))
    return path


def labels_of(result):
    return {row["id"]: row["label"] for row in result}


@pytest.fixture
def edges():
    return [(a, b) for ids in TEAMS.values() for a in ids for b in ids if a < b] + [("d", "e")]


@pytest.fixture
def data(tmp_path, edges):
    write(tmp_path / "data" / "edges.csv", edges)
    splits = [(id, TRUTH[id], "train" if id in "bh" else "test") for id in "bhcg"]
    return write(tmp_path / "data" / "labels.csv", [("id", "label", "split"), *splits]).parent


def test_without_features_nodes_are_known_by_id(data, edges, tmp_path):
    model, table = tmp_path / "model", tmp_path / "out.csv"
    result = run("train", data, "-o", model)
    assert (result["taught"], result["tested"], result["accuracy"]) == (2, 2, 1.0)
    grown = write(tmp_path / "grown.csv", [*edges[::-1], ("new", "h")])
    assert labels_of(run("predict", model, grown, "-o", table)) == TRUTH | {"new": "blue"}
    read = cg.read_graph(grown)
    found = dict(zip(read.ids, cg.load(model).predict(read.graph), strict=True))
    assert found == TRUTH | {"new": "blue"}
    scores = run("evaluate", model, data, "--split", "all")
    assert (scores["tested"], scores["copies"]) == (2, 2)
    assert ["'=a", "'=red"] in [row[:2] for row in csv.reader(table.read_text().splitlines())]


def test_features_are_matched_by_name(data, tmp_path):
    rows = [("id", "x", "y"), *((id, i, i % 2) for i, id in enumerate(TRUTH))]
    features, model = write(tmp_path / "f.csv", rows), tmp_path / "model"
    run("train", data, "--features", features, "--architecture", "gcn", "-o", model)
    expected = run("predict", model, data, "--features", features)
    swapped = write(tmp_path / "g.csv", [(id, y, x) for id, x, y in rows])
    assert run("predict", model, data, "--features", swapped) == expected
    with pytest.raises(InputError, match="--features"):
        run("predict", model, data)
    with pytest.raises(InputError, match="'y' is missing"):
        run("predict", model, data, "--features", write(swapped, [row[:2] for row in rows]))


def test_a_tu_folder_may_lack_some_node_labels(data, tmp_path):
    def folder(name, kinds):
        write(tmp_path / name / "S_A.txt", [(2 * i + 1, 2 * i + 2) for i in range(len(kinds))])
        write(tmp_path / name / "S_graph_indicator.txt", np.repeat(range(1, len(kinds) + 1), 2))
        write(tmp_path / name / "S_node_labels.txt", np.repeat(kinds, 2))
        return write(tmp_path / name / "S_graph_labels.txt", kinds).parent

    model = tmp_path / "model"
    # Two graphs, however often repeated, leave nothing to validate on, or to test.
    assert run("train", folder("all", [3, 8] * 5), "-o", model)["validation_accuracy"] is None
    scores = run("evaluate", model, tmp_path / "all")
    assert (scores["tested"], scores["copies"], scores["accuracy"]) == (0, 10, None)
    assert run("evaluate", model, tmp_path / "all", "--split", "train")["accuracy"] == 1
    assert labels_of(run("predict", model, folder("one", [8]))) == {"1": "8"}
    with pytest.raises(InputError, match="a TU folder"):
        run("predict", model, data)
    with pytest.raises(InputError, match="--graph"):
        run("spectrum", tmp_path / "all")


@pytest.mark.parametrize(("step", "options"), [(0.123, []), (1, ["--regress"])])
def test_measurements_train_a_regressor(tmp_path, step, options):
    values = {str(n): round(step * (n % 23) - 1, 3) for n in range(60)}
    edges = write(tmp_path / "edges.csv", [(n, n + 1) for n in range(59)])
    features = ["--features", write(tmp_path / "f.csv", [(n, n % 23) for n in range(60)])]
    rows = [(id, value, "train" if int(id) < 45 else "test") for id, value in values.items()]
    labels, model = ["--labels", write(tmp_path / "l.csv", rows)], tmp_path / "model"
    result = run("train", edges, *features, *labels, *options, "-o", model)
    assert (result["kind"], result["taught"], result["tested"]) == ("node regressor", 45, 15)
    assert result["validation_r2"] >= result["baselines"]["features"] > 0.99
    assert run("evaluate", model, edges, *features, *labels)["rmse"] == result["rmse"]
    for _ in range(2):
        found = run("predict", model, edges, *features, "-o", tmp_path / "out.csv")
    assert {row["id"]: row["value"] for row in found} == pytest.approx(values, abs=step / 2)


def test_train_prints_the_baselines_also_for_a_named_network(tmp_path):
    edges = write(tmp_path / "edges.csv", [(n, n + 2) for n in range(38)])
    labels = write(tmp_path / "l.csv", [(n, "ab"[n % 2]) for n in range(40)])
    words = ["train", edges, "--labels", labels, "--architecture", "gcn", "-o", tmp_path / "m"]
    printed = CliRunner().invoke(app, ["graph", *map(str, words)]).stdout
    assert "commonest class 50.0%, graph alone 100.0%, degrees alone" in printed


def test_spectrum(tmp_path):
    edges, plot = write(tmp_path / "e.csv", [(1, 2), (2, 3), (4, 5)]), tmp_path / "plot.png"
    result = run("spectrum", edges, "--kind", "unnormalised", "--plot", plot)
    assert result["eigenvalues"] == pytest.approx([0, 0, 1, 2, 3])
    assert result["components"] == 2
    assert np.asarray(Image.open(plot)).std() > 0


def test_inputs_are_never_overwritten(data):
    with pytest.raises(InputError, match="overwritten"):
        run("train", data, "-o", data / "labels.csv")


def test_listing_the_commands_imports_nothing_slow():
    code = "import sys, crispgraph.cli.app, crispgraph.loading; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert {"torch", "scipy", "numba", "sklearn", "typer"} & set(loaded.split()) == {"typer"}
