"""`crispgraph inspect`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson
from crispgraph.cli.meshes.inspect import inspect as inspect_mesh
from crispgraph.cli.output import cues_line, live_line, score_line, show
from crispgraph.cli.skeletons.reading import with_read_options
from crispgraph.core.errors import InputError
from crispgraph.core.names import listed
from crispgraph.skeleton.recognizer import KIND
from crispgraph.workflows.model_facts import describe_model, is_model, live_title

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
    if not (is_mesh or is_model(path)):
        from crispgraph.cli.skeletons.inspect import inspect_data

        inspect_data(path, test, reading, plot, clip, as_json)
        return
    if test or plot or clip or reading:
        what = "mesh" if is_mesh else "model"
        raise InputError(
            f"{path} is a {what}, and those options are for recordings. Leave them out."
        )
    if is_mesh:
        inspect_mesh(path, as_json)
        return
    facts = describe_model(path)
    if facts["kind"] == KIND:
        show(facts, _lines(facts), as_json)
        return
    rows = {name: value for name, value in facts.items() if name != "settings"} | facts["settings"]
    show(facts, _table({name: value for name, value in rows.items() if value is not None}), as_json)


def _table(rows: dict[str, Any]) -> list[str]:
    def text(value: Any) -> str:
        if isinstance(value, list):
            return ", ".join(map(str, value))
        return format(value, {int: ",", float: ".4g"}.get(type(value), ""))

    width = 1 + max(map(len, rows))
    return [f"{name.replace('_', ' ').capitalize():<{width}} {text(v)}" for name, v in rows.items()]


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
