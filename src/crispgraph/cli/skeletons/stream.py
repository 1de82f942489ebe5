"""`crispgraph stream`."""

import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer

from crispgraph.cli.arguments import AsJson, Model
from crispgraph.cli.output import note
from crispgraph.cli.paths import open_model
from crispgraph.cli.skeletons.reading import read_for, with_read_options
from crispgraph.core.errors import InputError
from crispgraph.formats.skeletons.datasets import read_unlabelled
from crispgraph.formats.skeletons.options import Expectation
from crispgraph.skeleton.recognizer import Recognizer

if TYPE_CHECKING:
    from crispgraph.skeleton.live.stream import Event, Stream


@with_read_options
def stream(
    model_path: Model,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A recording, a .jsonl file, or - for JSON lines on standard input. A line is "
            'a frame [[x, y, z], ...], or {"frame": ..., "time": seconds, "track": id}.',
        ),
    ] = Path("-"),
    threshold: Annotated[
        float | None, typer.Option(help="The least confidence of an event; 0 rejects nothing.")
    ] = None,
    background: Annotated[
        list[str] | None, typer.Option(metavar="CLASS", help="A class that gives no events.")
    ] = None,
    flush: Annotated[
        bool, typer.Option("--flush", help="At the end, also give any gesture still undecided.")
    ] = False,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Detect gestures live. Prints a line an event: label, start, end and confidence."""
    model: Recognizer = open_model(model_path, "skeleton")
    label_of = {str(label): label for label in model.classes_.tolist()}
    silent = background and [label_of.get(name, name) for name in background]
    detector = model.stream(threshold=threshold, background=silent)
    try:
        for event in _events(model, detector, source, reading):
            print(_line(event, as_json), flush=True)
        for event in detector.flush():
            if flush:
                print(_line(event, as_json), flush=True)
            else:
                note(
                    f"The input ended during what may be {event.label}; --flush prints such events."
                )
    except BrokenPipeError:
        # Python would otherwise complain when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _events(
    model: Recognizer, detector: "Stream", source: Path, reading: dict[str, Any]
) -> Iterator["Event"]:
    from crispgraph.skeleton.scoring.detection import replay

    if str(source) == "-":
        yield from _from_lines(
            model.with_reading(**reading), detector, sys.stdin.buffer, "standard input"
        )
    elif source.suffix.lower() in (".jsonl", ".ndjson") and source.exists():
        with source.open("rb") as lines:
            yield from _from_lines(model.with_reading(**reading), detector, lines, str(source))
    else:
        data = read_for(model, read_unlabelled, source, reading | {"whole": True})
        note(*data.notes)
        for index, frames in enumerate(data.clips):
            track = data.sources[index] if len(data.clips) > 1 else None
            times = data.times[index] if data.times else None
            yield from (event for event, _ in replay(detector, frames, times, track))


def _from_lines(
    model: Recognizer, detector: "Stream", file: BinaryIO, name: str
) -> Iterator["Event"]:
    from crispgraph.formats.skeletons.frame_lines import read_frame_lines

    skipped = taken = False

    def skip(number: int, error: InputError) -> None:
        nonlocal skipped
        skipped = True
        note(f"{name}, line {number}, skipped: {error}")

    expect = Expectation(model.layout, model.dimensions)
    for number, frame, time, track in read_frame_lines(file, expect, skip, **model.reading):
        try:
            yield from detector.push(frame, time, track)
            taken |= frame is not None
        except InputError as error:
            skip(number, error)
    if skipped and not taken:
        raise InputError(f"{name} holds no frame that could be read. Correct the lines above.")


def _line(event: "Event", as_json: bool) -> str:
    if as_json:
        return json.dumps(asdict(event))
    fields = [event.label, round(event.start, 3), round(event.end, 3), f"{event.confidence:.3f}"]
    return "\t".join(map(str, fields if event.track is None else [*fields, event.track]))
