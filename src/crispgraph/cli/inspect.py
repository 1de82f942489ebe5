"""`crispgraph inspect`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import COMMANDS, AsJson
from crispgraph.cli.output import score_line, show
from crispgraph.cli.reading import with_read_options
from crispgraph.core.errors import InputError
from crispgraph.core.model_file import ModelFile
from crispgraph.formats.skeletons.options import listed
from crispgraph.loading import load
from crispgraph.skeleton.recognizer import KIND

LONGEST_SETTING = 60


@with_read_options
def inspect(
    path: Annotated[Path, typer.Argument(metavar="MODEL | DATA", help="A model or recordings.")],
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
    """Show a model's size, or what was understood of recordings and what looks wrong."""
    if not _is_model(path):
        from crispgraph.cli.inspect_data import inspect_data

        inspect_data(path, test, reading, plot, clip, as_json)
        return
    if test or plot or clip or reading:
        raise InputError(
            f"{path} is a model, and those options are for recordings. Leave them out."
        )
    file = ModelFile.read(path)
    if file.kind == KIND:
        facts: dict[str, Any] = {"kind": KIND} | load(path).facts()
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
            found = found | _summary(value, depth - 1) | found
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
        "Weights": f"{facts['weights']:,}",
        "Bytes": f"{facts['bytes']:,}",
        "Multiply-adds": f"{facts['multiply_adds']:,} a clip",
        "Connectivity": f"{facts['terms']} {'crisp ' * facts['crisp']}matrices, "
        f"sparsity {facts['sparsity']:.1%}",
    }
    held_out = [score_line("Held-out estimate", facts["held_out"])] if facts["held_out"] else []
    return _table(rows) + held_out
