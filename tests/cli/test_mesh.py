import json
import shutil

import numpy as np
import pytest

import crispgraph as cg
from crispgraph.formats.meshes.files import write_mesh
from crispgraph.formats.meshes.folders import read_meshes
from crispgraph.shapes.synthetic import creatures, sphere

COLOURED = np.dtype([("point", "<f8", 3), ("colour", "u1", 3)])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "herd").mkdir()
    for number, (mesh, labels) in enumerate(zip(*creatures(3, 250), strict=True)):
        write_mesh(f"herd/<{number}>.ply", mesh)
        np.savetxt(f"herd/<{number}>.txt", labels, fmt="%d")
    return tmp_path / "herd"


def colours_in(path):
    return np.frombuffer(path.read_bytes().partition(b"end_header\n")[2], COLOURED, 250)["colour"]


def test_train_evaluate_and_match(crispgraph, folder, tmp_path):
    trained = crispgraph(
        "mesh", "train", "herd", "-o", "m", "--steps", 60, "--test", "herd", "--json"
    )
    scored = crispgraph("mesh", "evaluate", "m", "herd", "--report", "r.html", "--json")
    scores, data = json.loads(scored.out), read_meshes(folder)
    with pytest.warns(UserWarning, match="3 of these meshes were trained on"):
        assert scores == cg.load("m").evaluate(data.meshes, data.labels)
    assert scores == json.loads(trained.out)["test"]
    assert scores["pairs"] == 3 and scores["mean_error"] < 0.1
    page = (tmp_path / "r.html").read_text()
    assert "Princeton curve" in page and "&lt;0&gt;.ply" in page and "<0>" not in page

    crispgraph("mesh", "match", "m", *data.sources[:2], "-o", "map.csv")
    table = np.loadtxt("map.csv", int, delimiter=",", skiprows=1)
    assert np.array_equal(table, np.c_[range(250), cg.load("m").match(*data.meshes[:2])])
    source, target = (colours_in(tmp_path / f"map-{end}.ply") for end in ("source", "target"))
    assert np.array_equal(source, target[table[:, 1]]) and len(np.unique(target, axis=0)) == 250
    assert np.array_equal(cg.read_mesh("map-source.ply").vertices, data.meshes[0].vertices)


def test_training_meshes_are_counted_and_left_out(crispgraph, folder):
    data = read_meshes(folder)
    model = cg.ShapeMatcher(steps=2).fit(data.meshes[:1], data.labels[:1])
    model.save("m")
    scores = json.loads(crispgraph("mesh", "evaluate", "m", "herd", "--json").out)
    fair = model.evaluate(data.meshes[1:], data.labels[1:])
    assert scores == model.evaluate(data.meshes, data.labels) == fair | {"copies": 1, "left_out": 1}
    assert "trained on: 1." in crispgraph("mesh", "evaluate", "m", "herd", "--report", "r.html").out
    assert "&lt;0&gt;.ply" not in (folder.parent / "r.html").read_text()
    (folder / "<2>.ply").unlink()
    assert "no fair test" in crispgraph("mesh", "evaluate", "m", "herd").out


def test_match_without_training_keeps_the_landmarks(crispgraph, folder, tmp_path):
    (tmp_path / "marks.csv").write_text("Target;Source\n5;0\n200;100\n")
    meshes = "herd/<0>.ply", "herd/<1>.ply"
    crispgraph(
        "mesh", "match", *meshes, "-o", "map.csv", "--landmarks", "marks.csv", "--plot", "p.png"
    )
    assert {"0,5", "100,200"} <= set((tmp_path / "map.csv").read_text().split())
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_match_scores_the_map_and_says_when_it_is_poor(crispgraph, folder, tmp_path):
    write_mesh("ball.ply", sphere(250))
    good = crispgraph("mesh", "match", "herd/<0>.ply", "herd/<1>.ply", "-o", "map.csv", "--json")
    found = cg.ShapeMatcher().correspondence(*read_meshes(folder).meshes[:2])
    assert json.loads(good.out)["quality"] == found.quality > 0.7
    table = np.loadtxt("map-quality.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(table, np.c_[range(250), found.vertex_quality, [1] * 250], atol=1e-3)
    assert "is poor" in crispgraph("mesh", "match", "ball.ply", "herd/<0>.ply", "-o", "map.csv").out


def test_train_on_parts_and_segment(crispgraph, folder, tmp_path):
    data = read_meshes(folder)
    crispgraph("mesh", "train", "herd", "-o", "numbered", "--parts", "--steps", 1)
    assert isinstance(cg.load("numbered"), cg.ShapeSegmenter)
    names = np.where(sphere(250).vertices[:, 1] > 0, "upper body", "=legs")
    for source, labels in zip(data.sources, data.labels, strict=True):
        np.savetxt(source.replace(".ply", ".txt"), names[labels], fmt="%s")
    crispgraph("mesh", "train", "herd", "-o", "m", "--steps", 40)
    assert json.loads(crispgraph("mesh", "evaluate", "m", "herd", "--json").out)["accuracy"] > 0.9

    printed = crispgraph("mesh", "segment", "m", data.sources[0], "-o", "p.csv", "--plot", "p.png")
    found = cg.load("m").predict(mesh := data.meshes[0])
    written = np.loadtxt("p.csv", str, delimiter=",", skiprows=1, usecols=1)
    assert np.array_equal(written, np.where(found == "=legs", "'=legs", found))
    assert f"{np.average(found == '=legs', weights=mesh.mass):.1%}  =legs" in printed.out
    assert len(np.unique(colours_in(tmp_path / "p.ply"), axis=0)) == 2
    assert "name parts" in crispgraph("mesh", "evaluate", "herd", status=2).err
    refused = crispgraph("mesh", "match", "m", *data.sources[:2], "-o", "map.csv", status=2)
    assert "mesh segment" in refused.err


def test_inspect_and_spectrum(crispgraph, tmp_path):
    path = tmp_path / "bowl.ply"
    write_mesh(path, bowl := cg.Mesh(sphere(200).vertices, sphere(200).faces[1:]))
    assert "boundaries: 1 (holes" in crispgraph("mesh", "inspect", path).out
    assert json.loads(crispgraph("mesh", "inspect", path, "--json").out)["area"] == bowl.area
    printed = crispgraph("mesh", "spectrum", path, "-k", 4, "--plot", tmp_path / "s.svg").out
    np.testing.assert_allclose(np.array(printed.split(), float), [0, 2, 2, 2], atol=0.05)
    assert "<svg" in (tmp_path / "s.svg").read_text()


def test_labels_may_lie_in_another_folder_or_be_implied(folder):
    expected = read_meshes(folder).labels
    (folder / "labels").mkdir()
    for path in folder.glob("*.txt"):
        path.rename(folder / "labels" / path.name.upper())
    assert np.array_equal(read_meshes(folder).labels, expected)
    shutil.rmtree(folder / "labels")
    assert np.array_equal(read_meshes(folder).labels, [range(250)] * 3)
    write_mesh(folder / "other.ply", sphere(50))
    with pytest.raises(cg.InputError, match=r"other\.ply does not have the faces"):
        read_meshes(folder)


def test_mistakes_are_named_and_nothing_is_overwritten(crispgraph, folder, model_path):
    def error(*arguments):
        return crispgraph("mesh", *arguments, status=2).err

    assert "would be overwritten" in error("train", "herd", "-o", "herd/<0>.txt")
    assert "--test" in error("train", "herd", "-o", "m", "--report", "r.html")
    assert "skeleton model" in error("evaluate", model_path, "herd")
    assert "SOURCE TARGET" in error("match", "herd/<0>.ply", "-o", "map.csv")
    assert "must end in .csv" in error("match", "herd/<0>.ply", "herd/<1>.ply", "-o", "map.ply")
    (folder / "<1>.txt").write_text("1\n2\n")
    assert "<1>.txt has 2 labels for a mesh of 250" in error("train", "herd", "-o", "m")
    (folder / "<1>.txt").unlink()
    assert "<1>.ply has no labels" in error("evaluate", "herd")
