"""`crispgraph inspect`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson
from crispgraph.cli.output import cues_line, live_line, live_title, score_line, show
from crispgraph.cli.paths import COMMANDS
from crispgraph.cli.skeletons.reading import with_read_options
from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.loading import model_in
from crispgraph.skeleton.body.layout import listed
from crispgraph.skeleton.recognizer import KIND

LONGEST_SETTING = 60
PREFIXED = ("strengths", "validation")  # Their entries' names mislead when they stand alone.
MESH_SUFFIXES = (".obj", ".off", ".ply", ".stl")  # The mesh readers are too slow to import here.


@with_read_options
def inspect(
    path: Annotated[
        Path, typer.Argument(metavar="PATH", help="A model of any kind, recordings or a mesh.")
    ],
    test: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Test clips, to check for leaks.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a clip (.png) or animate it (.gif).")
    ] = None,
    clip: Annotated[
        str | None, typer.Option(help="What to plot: a class, a number or part of a name.")
    ] = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Describe a model, or show what was understood of data and what looks wrong."""
    is_mesh = path.suffix.lower() in MESH_SUFFIXES and not path.is_dir()
    if not (is_mesh or _is_model(path)):
        from crispgraph.cli.skeletons.inspect import inspect_data

        inspect_data(path, test, reading, plot, clip, as_json)
        return
    if test or plot or clip or reading:
        what = "mesh" if is_mesh else "model"
        raise InputError(
            f"{path} is a {what}, and those options are for recordings. Leave them out."
        )
    if is_mesh:
        from crispgraph.cli.meshes.inspect import run

        run(path, as_json)
        return
    file = ModelFile.read(path)
    if file.kind == KIND:
        facts: dict[str, Any] = {"kind": KIND} | model_in(file, path).facts()
        show(facts, _lines(facts), as_json)
        return
    facts = {
        "kind": file.kind,
        "command": COMMANDS.get(str(file.kind)),
        "numbers": sum(array.size for array in file.arrays.values()),
        "bytes": path.stat().st_size,
        "settings": _summary(file.settings),
    }
    rows = {name: value for name, value in facts.items() if name != "settings"} | facts["settings"]
    show(facts, _table({name: value for name, value in rows.items() if value is not None}), as_json)


def _summary(settings: Any, depth: int = 2) -> dict[str, Any]:
    """The settings as one level, with long lists, such as of ids, counted instead of given."""
    found: dict[str, Any] = {}
    for name, value in settings.items() if isinstance(settings, dict) else ():
        if isinstance(value, dict) and depth > 1:
            prefix = f"{name}_" if name in PREFIXED else ""
            inner = {prefix + key: one for key, one in _summary(value, depth - 1).items()}
            found = found | inner | found
        elif isinstance(value, dict | list) and len(str(value)) > LONGEST_SETTING:
            found[name] = f"{len(value):,} entries"
        else:
            found[name] = value
    return found


def _table(rows: dict[str, Any]) -> list[str]:
    def text(value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(str, value))
        return format(value, {int: ",", float: ".4g"}.get(type(value), ""))

    width = 1 + max(map(len, rows))
    return [f"{name.replace('_', ' ').capitalize():<{width}} {text(v)}" for name, v in rows.items()]


def _is_model(path: Path) -> bool:
    if path.suffix.lower() == ".safetensors" or not path.is_file():
        return path.suffix.lower() == ".safetensors"
    with path.open("rb") as file:
        return file.read(23)[8:] == b'{"__metadata__"'


def _lines(facts: dict[str, Any]) -> list[str]:
    used = f", of which it uses {facts['joints_used']}" * (facts["joints_used"] < facts["joints"])
    rows = {
        "Recipe": facts["recipe"],
        "Classes": f"{len(facts['classes'])}: {listed(list(map(str, facts['classes'])), 100)}",
        "Input": f"{facts['layout']}: {facts['joints']} joints in {facts['dimensions']}D{used}",
        "Cues": cues_line(facts["cues"]),
        "Weights": f"{facts['weights']:,}",
        "Bytes": f"{facts['bytes']:,}",
        "Multiply-adds": f"{facts['multiply_adds']:,} a clip",
        "Connectivity": f"{facts['terms']} {'crisp ' * facts['crisp']}matrices, "
        f"sparsity {facts['sparsity']:.1%}",
    }
    held_out = [score_line("Held-out estimate", facts["held_out"])] if facts["held_out"] else []
    live = [live_line(live_title(facts["live"]), facts["live"])] if facts["live"] else []
    return _table(rows) + held_out + live
