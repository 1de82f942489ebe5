"""`crispgraph stream`."""

import json
import os
import sys
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from crispgraph.cli.arguments import AsJson, Model
from crispgraph.cli.output import note
from crispgraph.cli.paths import open_model
from crispgraph.cli.skeletons.live_options import Background, Threshold, classes_named
from crispgraph.cli.skeletons.reading import read_noting, with_read_options
from crispgraph.formats.skeletons.read import read_unlabelled
from crispgraph.report.recordings import SavingStream
from crispgraph.skeleton.live.stream import Current, Event
from crispgraph.skeleton.recognizer import Recognizer
from crispgraph.workflows.skeleton_feeding import Push, feed_lines, feed_recordings


@with_read_options
def stream(
    model_path: Model,
    source: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="A recording, a video, a .jsonl file, or - for JSON lines on standard input. "
            'A line is a frame [[x, y, z], ...], or {"frame": ..., "time": seconds, "track": id}.',
        ),
    ] = Path("-"),
    camera: Annotated[
        bool,
        typer.Option(
            "--camera", help="Watch the first camera, or the one that FILE names: 1, 2, …"
        ),
    ] = False,
    threshold: Threshold = None,
    background: Background = None,
    current: Annotated[
        bool, typer.Option("--current", help="Also print what is going on, whenever that changes.")
    ] = False,
    flush: Annotated[
        bool, typer.Option("--flush", help="At the end, also give any gesture still undecided.")
    ] = False,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Keep each event's frames, in a folder a class."),
    ] = None,
    as_json: AsJson = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Detect gestures live. Prints a line an event: label, start, end and confidence."""
    model: Recognizer = open_model(model_path, "skeleton")
    plain = model.stream(threshold, classes_named(model, background))
    detector = SavingStream(plain, save) if save else plain
    shown: dict[Hashable, Any] = {}

    def push(frame: Any, time: float | None, track: Hashable) -> None:
        for event in detector.push(frame, time, track):
            print(_line(event, as_json), flush=True)
        if current and (now := detector.current(track)).label != shown.get(track):
            print(_change(now, track, as_json), flush=True)
            shown[track] = now.label
            if now.label is None:
                del shown[track]

    try:
        (_feed_camera if camera else _feed)(model.with_reading(**reading), push, source)
        for event in (detector if flush else plain).flush():
            if flush:
                print(_line(event, as_json), flush=True)
            else:
                note(
                    f"The input ended during what may be {event.label}; --flush prints such events."
                )
    except BrokenPipeError:
        # Python would otherwise complain when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _feed(model: Recognizer, push: Push, source: Path) -> None:
    if str(source) == "-":
        feed_lines(push, model, sys.stdin.buffer, "standard input", note)
    elif source.suffix.lower() in (".jsonl", ".ndjson") and source.exists():
        with source.open("rb") as lines:
            feed_lines(push, model, lines, str(source), note)
    else:
        feed_recordings(push, read_noting(model, read_unlabelled, source, whole=True))


def _feed_camera(model: Recognizer, push: Push, source: Path) -> None:
    from crispgraph.video.live import frames_for

    note("Watching. Ctrl-C stops.")
    with suppress(KeyboardInterrupt):
        for frame, time in frames_for(model, 0 if str(source) == "-" else source):
            push(frame, time, None)


def _line(event: Event, as_json: bool) -> str:
    if as_json:
        return json.dumps(asdict(event))
    times = round(event.start, 3), round(event.end, 3)
    return _tabbed(event.label, *times, f"{event.confidence:.3f}", event.track)


def _change(now: Current, track: Hashable, as_json: bool) -> str:
    if as_json:
        found = {"current": now.label, "since": now.since, "confidence": now.confidence}
        return json.dumps(found | {"track": track})
    if now.since is None:
        return _tabbed("now", "-", "-", "-", track)
    return _tabbed("now", now.label, round(now.since, 3), f"{now.confidence:.3f}", track)


def _tabbed(*fields: Any) -> str:
    return "\t".join(str(field) for field in fields if field is not None)
