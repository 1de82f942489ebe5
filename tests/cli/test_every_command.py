"""What all commands share: their options' names, JSON, refusals and restraint under torchrun."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import pytest
from PIL import Image

from crispgraph.cli.inspect import MESH_SUFFIXES
from crispgraph.formats.meshes import files
from tests.cli.walking import COMMANDS, flags_of, options_of

STORED = Path(__file__).parents[1] / "stored" / "format-1"
NODES = "edges.csv --features nodes.csv"
# In an order in which they can run. A word with "out" in it is written.
CALLS = {
    "demo": "out",
    "track": "wave.mp4 --output tracked-out",
    "record": "recorded-out --camera wave.mp4 --takes 1 --pause 0 --seconds 0.2",
    "train": "gestures -o out.safetensors",
    "evaluate": "model.safetensors new_gestures --predictions scored-out.csv",
    "predict": "model.safetensors clip.csv -o out.csv",
    "stream": "model.safetensors session.npy --flush",
    "segment": "model.safetensors session.npy -o bouts-out.csv",
    "count": "workout.npy -o count-out.csv",
    "inspect": "gestures --plot out.png",
    "export": "model.safetensors -o out.onnx",
    "store": "gestures -o out.clips",
    "graph train": f"{NODES} --labels labels.csv -o graph-out.safetensors",
    "graph evaluate": f"graph-out.safetensors {NODES} --labels new_labels.csv",
    "graph predict": f"graph-out.safetensors {NODES} -o graph-out.csv",
    "graph spectrum": "edges.csv -k 2 --plot out.png",
    "mesh train": "scans -o mesh-out.safetensors",
    "mesh match": "mesh-out.safetensors sitting.obj standing.ply -o mesh-out.csv",
    "mesh evaluate": "mesh-out.safetensors new_scans",
    "mesh segment": "parts.safetensors sitting.obj -o parts-out.csv",
    "mesh inspect": "sitting.obj",
    "mesh spectrum": "sitting.obj -k 2 --plot out.png",
    "complete train": "ratings.csv --sweeps 5 -o complete-out.safetensors",
    "complete evaluate": "complete-out.safetensors later_ratings.csv",
    "complete predict": "complete-out.safetensors pairs.csv -o pairs-out.csv",
    "complete recommend": "complete-out.safetensors ann -o ann-out.csv",
}
WRITING = ("-o", "--plot", "--predictions")
WRITERS = [name for name, call in CALLS.items() if set(call.split()) & set(WRITING)]


def words_of(name, first=None, output=None):
    """The call, perhaps with another first argument or another output."""
    arguments = CALLS[name].split()
    arguments[0] = first or arguments[0]
    arguments[-1] = output or arguments[-1]
    return [*name.split(), *arguments]


def contents_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def test_every_command_is_called_here():
    assert set(CALLS) == set(COMMANDS)


def test_options_are_explained_and_those_of_one_name_are_alike():
    meanings = {}
    for name, command in COMMANDS.items():
        assert command.help and "--json" in flags_of(command), name
        assert ("-o" in flags_of(command)) == ("--output" in flags_of(command)), name
        for option in options_of(command):
            assert option.help, (name, option.name)
            meanings.setdefault(option.opts[0], set()).add((option.help, option.default))
    for flag in ("--json", "--seed", "--report", "--device", "--checkpoint", "--split"):
        assert len(meanings[flag]) == 1, flag
    for name in ("train", "graph train", "mesh train"):
        assert {"-o", "--seed", "--device", "--checkpoint"} <= flags_of(COMMANDS[name])


def test_standard_output_is_json_alone(crispgraph, stocked, brief_training):
    for name in CALLS:
        printed = crispgraph(*words_of(name), "--json").out
        values = printed.splitlines() if name == "stream" else [printed]
        results = [json.loads(value, parse_constant=refuse_constant) for value in values]
        assert results and all(results), name
        if name.endswith("train"):
            assert {"model", "kind", "weights"} <= set(results[0]), name


def test_a_missing_input_is_named(crispgraph, stocked):
    for name in set(CALLS) - {"demo", "record"}:
        said = crispgraph(*words_of(name, first="absent"), status=2)
        assert not said.out and said.err.startswith("Error: ") and "absent" in said.err, name


def test_a_model_of_another_kind_leads_to_its_command(crispgraph, stocked):
    for name, call in CALLS.items():
        if call.split()[0].endswith(".safetensors"):
            other, command = (
                ("model.safetensors", "predict")
                if " " in name
                else (STORED / "nodes.safetensors", "graph")
            )
            assert (
                f"`crispgraph {command} --help`" in crispgraph(*words_of(name, other), status=2).err
            )


def test_outputs_are_checked_before_anything_is_read(crispgraph, stocked):
    for name in WRITERS:
        output = f"nowhere/{CALLS[name].split()[-1]}"
        # The model is absent or the data is broken, so a later check would not be reached.
        for path in (
            "edges.csv",
            "ratings.csv",
            "sitting.obj",
            "scans/0.ply",
            "gestures/wave/x.npy",
        ):
            Path(path).write_bytes(b"\0")
        assert "cannot be written" in crispgraph(*words_of(name, output=output), status=2).err, name


def test_no_input_is_overwritten(crispgraph, stocked):
    clip = next(Path("gestures").glob("*/*.npy"))
    others = [
        shutil.copy(path, f"{path.parent.name}.npy") for path in Path("gestures").glob("*/*.npy")
    ]
    Path("list.csv").write_text(
        "path,label,start,end\n" + "".join(f"{one},{one[:-4]},0,9\n" for one in set(others))
    )
    Path("bones.json").write_text(
        json.dumps({"joints": list("abcdefghijklmnopqrstu"), "bones": []})
    )
    before = contents_of(stocked)
    for call in (
        f"train gestures -o {clip}",
        f"train new_gestures --test gestures -o m --report {clip}",
        "train list.csv -o wave.npy",
        "train gestures --layout bones.json -o bones.json",
        f"evaluate model.safetensors gestures --predictions {clip}",
        "evaluate model.safetensors list.csv --predictions wave.npy",
        f"predict model.safetensors gestures -o {clip}",
        "predict model.safetensors clip.csv -o clip.csv",
        "export model.safetensors -o model.safetensors",
        f"store gestures -o {clip}",
        f"graph train {NODES} --labels labels.csv -o labels.csv",
        f"graph predict m {NODES} -o nodes.csv",
        "mesh train scans -o scans/0.txt",
        "mesh match sitting.obj standing.ply --landmarks marks.csv -o marks.csv",
        "complete train ratings.csv --user-graph friends.csv -o friends.csv",
        "complete predict m pairs.csv -o pairs.csv",
    ):
        assert "would be overwritten" in crispgraph(*call.split(), status=2).err, call
    assert contents_of(stocked) == before


def test_an_output_replaces_only_its_own_kind(crispgraph, stocked, brief_training):
    calls = [words_of(name) for name in WRITERS] + [
        call.split()
        for call in (
            "evaluate model.safetensors new_gestures --report out.html",
            "mesh evaluate mesh-out.safetensors new_scans --report out.html",
            "inspect gestures --plot out.gif",
            "mesh spectrum sitting.obj -k 2 --plot out.svg",
            "mesh spectrum sitting.obj -k 2 --plot out.pdf",
        )
    ]
    Image.new("RGB", (4, 4)).save("photo.png")
    Path("page.html").write_text("<!doctype html>\n<title>Mine</title>")
    theirs = [path for path in stocked.glob("*.*") if path.suffix != ".safetensors"]
    for *call, name in calls:
        output = Path(name)
        for source in theirs + [stocked / "model.safetensors"] * (call[0] == "export"):
            shutil.copyfile(source, output)
            assert "would be overwritten" in crispgraph(*call, name, status=2).err, (call, source)
            assert output.read_bytes() == source.read_bytes()
        output.write_bytes(b"")
        output.chmod(0o600)
        crispgraph(*call, name)
        crispgraph(*call, name)
        assert output.stat().st_size and output.stat().st_mode & 0o777 == 0o600, call


def test_other_ranks_leave_all_but_shared_training_to_rank_0(crispgraph, stocked, monkeypatch):
    for name, value in {"TORCHELASTIC_RUN_ID": "test", "RANK": "1", "WORLD_SIZE": "2"}.items():
        monkeypatch.setenv(name, value)
    before = contents_of(stocked)
    # tests/training starts two real processes for the commands that share their work.
    for name in set(CALLS) - {"train", "graph train", "mesh train"}:
        assert not crispgraph(*words_of(name)).out, name
    monkeypatch.setenv("RANK", "0")
    assert "without torchrun" in crispgraph("demo", status=2).err
    assert contents_of(stocked) == before


def test_version(crispgraph):
    assert crispgraph("--version").out == f"crispgraph {version('crispgraph')}\n"


def test_inspect_knows_a_mesh(crispgraph, stocked):
    assert MESH_SUFFIXES == files.MESH_SUFFIXES
    assert crispgraph("inspect", "sitting.obj") == crispgraph("mesh", "inspect", "sitting.obj")


def test_predict_writes_what_it_would_print(crispgraph, stocked):
    shutil.copy("clip.csv", "=1+1.csv")
    (row,) = json.loads(crispgraph("predict", "model.safetensors", "=1+1.csv", "--json").out)
    assert not crispgraph("predict", "model.safetensors", "=1+1.csv", "-o", "out.csv").out
    _, written = (line.split(",") for line in Path("out.csv").read_text().splitlines())
    assert written[:2] == ["'=1+1.csv", row["label"]]
    assert written[3] == str(int(row["unfamiliar"]))
    assert list(map(float, written[4:])) == pytest.approx(
        list(row["probabilities"].values()), abs=1e-6
    )


def test_graph_evaluate_counts_as_the_predictions_do(crispgraph, stocked, brief_training):
    crispgraph(*words_of("graph train"))
    asked = ["graph-out.safetensors", *NODES.split(), "--json"]
    guess = {
        row["id"]: row["label"] for row in json.loads(crispgraph("graph", "predict", *asked).out)
    }
    rows = [f"n{node},{guess[f'n{node}']},test" for node in (40, 42, 44)] + [
        "n41,third,test",
        "n43,odd,train",
    ]
    Path("marked.csv").write_text("\n".join(["id,label,split", *rows]))

    def evaluate(*options, **expected):
        return crispgraph("graph", "evaluate", *asked, *options, **expected)

    said = evaluate("--labels", "marked.csv")
    scores, classes = json.loads(said.out), len({guess[id] for id in ("n40", "n42", "n44")})
    assert (scores["tested"], scores["accuracy"]) == (4, 0.75)
    assert scores["balanced_accuracy"] == classes / (classes + 1)
    assert "not taught third" in said.err
    assert json.loads(evaluate("--labels", "marked.csv", "--split", "all").out)["tested"] == 5
    assert "--split all" in evaluate("--labels", "marked.csv", "--split", "tset", status=2).err
    assert "--labels" in evaluate(status=2).err
