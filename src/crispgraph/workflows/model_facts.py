"""What a saved model of any kind says about itself."""

from pathlib import Path
from typing import Any

from crispgraph.core.model_file import ModelFile
from crispgraph.core.writing import PathLike
from crispgraph.loading import model_in
from crispgraph.skeleton.recognizer import KIND

COMMANDS = {
    "skeleton": "crispgraph predict",
    "node classifier": "crispgraph graph",
    "graph classifier": "crispgraph graph",
    "node regressor": "crispgraph graph",
    "graph regressor": "crispgraph graph",
    "shape matcher": "crispgraph mesh",
    "shape segmenter": "crispgraph mesh segment",
    "matrix completer": "crispgraph complete",
}
"""The command that uses each kind of model."""

LONGEST_SETTING = 60
PREFIXED = ("strengths", "validation")  # Their entries' names mislead when they stand alone.


def is_model(path: Path) -> bool:
    if path.suffix.lower() == ".safetensors" or not path.is_file():
        return path.suffix.lower() == ".safetensors"
    with path.open("rb") as file:
        return file.read(23)[8:] == b'{"__metadata__"'


def describe_model(path: PathLike) -> dict[str, Any]:
    """Its kind, size and settings. No torch is imported."""
    file = ModelFile.read(path)
    if file.kind == KIND:
        return {"kind": KIND} | model_in(file, path).facts()
    return {
        "kind": file.kind,
        "command": COMMANDS.get(str(file.kind)),
        "numbers": sum(array.size for array in file.arrays.values()),
        "bytes": Path(path).stat().st_size,
        "settings": _summary(file.settings),
    }


def live_title(estimate: dict[str, Any]) -> str:
    """What a model's estimate of its live quality rests on."""
    whose = "held-out" if estimate["held_out"] else "training"
    basis = f"{whose} {estimate['basis']}"
    if estimate["basis"] == "spliced clips":
        basis = f"{estimate.get('clips') or 'some'} {whose} clips spliced with made-up movement"
    return f"Live estimate, on {estimate['minutes']:.1f} minutes of {basis}"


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
