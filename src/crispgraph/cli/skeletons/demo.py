"""`crispgraph demo`."""

from pathlib import Path
from typing import Annotated

import typer

from crispgraph.cli.arguments import AsJson
from crispgraph.cli.output import note
from crispgraph.cli.paths import check_outputs, open_model
from crispgraph.cli.skeletons.train import train
from crispgraph.core.errors import InputError
from crispgraph.core.file_kinds import ANIMATION, MODEL
from crispgraph.training.ranks import rank_and_count


def demo(
    folder: Annotated[Path, typer.Argument(help="Where to leave the example.")] = Path(
        "crispgraph-demo"
    ),
    as_json: AsJson = False,
) -> None:
    """Train and evaluate on synthetic hand gestures, and leave an example to imitate."""
    from crispgraph.report.demo import claim_folder, write_animation, write_gestures

    if rank_and_count()[1] > 1:
        raise InputError("The demo runs in one process. Start it without torchrun.")
    claim_folder(folder)
    model, animation = folder / "model.safetensors", folder / "live.gif"
    check_outputs((model, MODEL), (animation, ANIMATION))
    note(f"Writing synthetic hand gestures to {folder}. Real recordings are harder than these.")
    write_gestures(folder)

    note(f"crispgraph train {folder / 'train'} --test {folder / 'test'} -o {model}")
    train(
        data=folder / "train",
        output=model,
        test=folder / "test",
        layout="mediapipe-hand",
        as_json=as_json,
    )
    write_animation(animation, open_model(model, "skeleton"))
    note(
        f"Wrote {animation}, which shows this model running live.",
        "Try next:",
        f"  crispgraph predict {model} {folder / 'test' / 'wave'}",
        f"  crispgraph stream {model} {folder / 'session.npy'}",
        f"  crispgraph evaluate {model} {folder / 'test'} --report {folder / 'report.html'}",
        f"  crispgraph export {model} -o {folder / 'model.onnx'}",
    )
