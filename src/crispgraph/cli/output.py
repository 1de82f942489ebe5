"""Results go to standard output; notes and progress bars go to standard error."""

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from crispgraph.core.names import listed
from crispgraph.training.ranks import is_leader

QUIET_SECONDS = 0.3


def note(*lines: str) -> None:
    for line in lines if is_leader() else ():
        print(line, file=sys.stderr)


def stop_unless_leader() -> None:
    """Call when training ends: under `torchrun`, only the first process writes and prints."""
    if not is_leader():
        sys.exit(0)


def show(result: Any, lines: Iterable[str], as_json: bool) -> None:
    if text := json.dumps(result, indent=2) if as_json else "\n".join(lines):
        print(text, flush=True)


def score_line(what: str, scores: dict[str, Any]) -> str:
    low, high = scores["accuracy_interval"]
    return (
        f"{what}: {scores['accuracy']:.1%} of {scores['clips']} clips right "
        f"(95% interval {low:.1%} to {high:.1%}); {scores['balanced_accuracy']:.1%} per class."
    )


def live_line(what: str, scores: dict[str, Any]) -> str:
    delay = scores["median_delay"]
    return (
        f"{what}: found {scores['found']} of {scores['gestures']} gestures and missed "
        f"{scores['missed']}; {scores['false_alarms_per_minute']:.1f} false alarms a minute, and "
        f"{scores['loose']} events with the right label but loose edges; F1 {scores['f1']:.2f}"
        + (f"; median delay {delay:.2f} s." if delay is not None else ".")
    )


def cues_line(cues: dict[str, list[Any]]) -> str:
    uses = [f"{name}, for {listed(list(map(str, classes)), 12)}" for name, classes in cues.items()]
    return "; ".join(uses) or "shape alone; speed, size and place are ignored"


def draw(figure: Any, plot: Path, **options: Any) -> None:
    from crispgraph.report.saving import save_figure

    save_figure(figure, plot, **options)
    note(f"Wrote {plot}.")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """A function of (done, total). On a terminal, it draws a bar once the work drags on."""
    started, bar = time.monotonic(), None
    on_terminal = sys.stderr.isatty() and is_leader()

    with ExitStack() as stack:

        def report(done: int, total: int) -> None:
            nonlocal bar
            if bar is None and on_terminal and time.monotonic() - started > QUIET_SECONDS:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(title)
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done, total=total)

        yield report
